"""Parameters of the merge stage."""

from typing import Literal

from pydantic import Field

from duckprep.core.default_models import SENTENCE_BERT
from duckprep.core.params.section import Section, model_field


class MergeParams(Section):
    max_gap_ms: int = Field(800, ge=0, description="A gap this long or longer parts messages that stand alone")
    similarity: float = Field(0.65, ge=0, le=1, description="A cosine this high or higher links two messages")
    attach_fragments: bool = Field(True, description="What cannot stand alone joins its neighbour, whatever the gap")
    max_silence_s: int = Field(600, ge=1, description="A silence this long or longer parts any two messages")
    query: Literal["request", "run"] = Field(
        "request", description="The request that the reply answers, or the whole run"
    )
    max_context_rounds: int = Field(6, ge=1, description="Old exchanges are trimmed to this many user messages")
    model: str = model_field(SENTENCE_BERT, "Any sentence-transformers model")
