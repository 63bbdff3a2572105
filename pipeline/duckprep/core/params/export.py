"""Parameters of the export stage."""

from pydantic import Field

from duckprep.core.params.section import Section, model_field


class ExportParams(Section):
    max_length: int = Field(
        2048, ge=1, lt=2**31, description="The budget of a row of conversations/, in characters or tokens"
    )
    tokenizer: str | None = model_field(None, "The model whose tokenizer.json counts tokens; null counts characters")
    message_overhead: int = Field(
        5, ge=0, le=1000, description="What each message costs besides its text, for the chat template's marks"
    )
    context_exchanges: int = Field(
        2, ge=0, le=1000, description="The most exchanges that are repeated, with weight 0, after a cut"
    )
