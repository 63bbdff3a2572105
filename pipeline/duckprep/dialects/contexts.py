"""The conditions that a lexicon entry puts on the words around it. data/README.md gives the notation."""

import re
from collections.abc import Callable
from functools import cache
from pathlib import Path

from duckprep.dialects.script import fold

DATA = Path(__file__).with_name("data")
# How many characters a condition sees, which keeps the time linear in the length of a text.
_BEFORE, _AFTER = 12, 32
_CONDITION = re.compile(r"(!?)([<>])(?::([a-zN]+)|([^:].*))")

# Takes the text, the word's start and end, and the classes of the words before and after it.
Test = Callable[[str, int, int, str, str], bool]


def data_lines(name: str) -> list[tuple[int, str]]:
    """The numbered lines of a shipped file, without comments."""
    lines = (DATA / name).read_text("utf-8").splitlines()
    return [(number, line) for number, line in enumerate(lines, 1) if line and not line.startswith("#")]


@cache
def _sets() -> dict[str, str]:
    return {
        name: "|".join(members) for name, *members in (line.split() for _, line in data_lines("sets.txt"))
    }


def pattern(source: str, suffix: str = "") -> re.Pattern[str]:
    """A regular expression in which `{name}` is a set, and `^` and `$` are the ends of a clause."""
    try:
        source = re.sub(r"\{([a-z]+)\}", lambda name: f"(?:{_sets()[name[1]]})", source)
        source = re.sub(r"(?<!\[)\^", r"(?<!\\w)", source).replace("$", r"(?!\w)")
        return re.compile(f"(?:{fold(source)}){suffix}")
    except KeyError as error:
        raise ValueError(f"there is no set {error}; the sets are {', '.join(_sets())}") from None
    except re.error as error:
        raise ValueError(f"not a regular expression ({error.msg})") from None


@cache
def condition(source: str) -> Test:
    """Raises ValueError, with the cause, for a condition that is not well formed."""
    parts = _CONDITION.fullmatch(source)
    if not parts:
        raise ValueError(f"{source!r} is neither evidence from 0 to 4 nor a condition such as <我 or !>:v")
    negated, before, classes = bool(parts[1]), parts[2] == "<", parts[3]
    if classes:
        return lambda text, start, end, left, right: ((left if before else right) in classes) != negated
    if before:
        search = pattern(parts[4], r"\Z").search
        return lambda text, start, end, left, right: (
            (not search(text, max(0, start - _BEFORE), start)) == negated
        )
    match = pattern(parts[4]).match
    return lambda text, start, end, left, right: (not match(text, end, end + _AFTER)) == negated
