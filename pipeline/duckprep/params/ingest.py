"""Parameters of the ingest stage."""

from pydantic import Field

from duckprep.params.section import Section, path_field


class IngestParams(Section):
    inputs: list[str] = path_field(["data/sample"], "Files, folders or globs to read")
    limit: int | None = Field(None, ge=1, description="Read only this many dialogues, for a trial")
    encoding: str = Field("auto", description="The encoding of the input; auto detects it")
    max_reject_share: float = Field(0.05, ge=0, le=1, description="Fail past this share of bad records")
    group_field: str | None = Field(None, description="Dialogues that agree in this field share a split")
