"""An edit is what a generator proposes; a variant is a reply with one or more edits applied."""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import Enum
from typing import NamedTuple

GENERATORS = ("synonym", "transform", "knowledge")


class Splice(NamedTuple):
    start: int
    end: int
    text: str


class Kind(Enum):
    """Each kind's generator, and how much new wording an edit of it is worth."""

    WORD = ("synonym", 1.0)
    CONTENT_WORD = ("synonym", 0.95)  # a noun, verb or adjective from the shipped thesaurus
    OWN_WORD = ("synonym", 2.0)  # from the user's thesaurus
    STRUCTURE = ("transform", 1.4)
    SUBJECT = ("transform", 0.9)
    FUNCTION_WORD = ("transform", 0.7)
    TRIM = ("transform", 1.1)  # a courtesy, term of address or particle left out
    FORMULA = ("transform", 1.8)  # another set phrase for the same act
    ADDITION = ("transform", 0.8)  # a courtesy put in
    RELATION = ("knowledge", 1.6)
    ALIAS = ("knowledge", 1.5)

    def __init__(self, generator: str, worth: float) -> None:
        self.generator = generator
        self.worth = worth

    @property
    def is_courtesy(self) -> bool:
        """Whether the edit touches only set phrases, whose 不 and 您 state no fact."""
        return self in (Kind.TRIM, Kind.FORMULA, Kind.ADDITION)

    @property
    def may_drift(self) -> bool:
        """Whether the edit may change the meaning, so that Sentence-BERT is asked."""
        return self in (Kind.CONTENT_WORD, Kind.OWN_WORD)


@dataclass(frozen=True, eq=False)
class Edit:
    kind: Kind
    splices: tuple[Splice, ...]

    @property
    def start(self) -> int:
        return self.splices[0].start

    @property
    def end(self) -> int:
        return self.splices[-1].end

    def touches(self, other: "Edit") -> bool:
        """Whether the edits overlap or adjoin, since each was checked beside the other's original words."""
        return any(a.start <= b.end and b.start <= a.end for a in self.splices for b in other.splices)


class Variant(NamedTuple):
    text: str
    edits: tuple[Edit, ...]

    @property
    def source(self) -> str:
        used = {edit.kind.generator for edit in self.edits}
        return "+".join(name for name in GENERATORS if name in used)


def edit(kind: Kind, *splices: tuple[int, int, str]) -> Edit:
    return Edit(kind, tuple(sorted(Splice(*splice) for splice in splices)))


def apply(text: str, edits: Iterable[Edit]) -> str:
    parts, at = [], 0
    for start, end, new in sorted(splice for one in edits for splice in one.splices):
        parts += [text[at:start], new]
        at = end
    return "".join(parts) + text[at:]
