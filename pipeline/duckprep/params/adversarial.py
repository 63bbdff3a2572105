"""Parameters of the adversarial stage."""

from duckprep.models.names import BERT
from duckprep.params.section import Section, model_field


class AdversarialParams(Section):
    model: str = model_field(BERT, "The spelling corrector: a masked language model or a fine-tuned one")
