"""Parameters of the segment stage."""

from duckprep.params.section import Section, path_field


class SegmentParams(Section):
    lexicon: str | None = path_field(None, "Words that are always whole, one a line")
