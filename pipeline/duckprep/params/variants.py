"""Parameters of the variants stage."""

from pydantic import Field

from duckprep.models.names import SENTENCE_BERT
from duckprep.params.section import Section, model_field


class VariantsParams(Section):
    count: int = Field(3, ge=0, le=10, description="The most variants of one reply")
    model: str = model_field(SENTENCE_BERT, "The sentence-transformers model that checks the meaning")
