"""Parameters of the score stage."""

from duckprep.params.section import Section, path_field


class ScoreParams(Section):
    replies: list[str] = path_field([], "Files of model replies to score")
