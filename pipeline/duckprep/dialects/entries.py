"""The lexicons: the shipped ones, one a dialect, and the user's own."""

import re
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import product
from math import prod
from os import PathLike
from pathlib import Path
from typing import NamedTuple, TypeAlias

from duckprep.core.errors import DuckprepError
from duckprep.dialects.contexts import condition, data_lines, pattern
from duckprep.dialects.script import fold

MANDARIN = "cmn"
DIALECTS = ("wuu", "yue", "nan", "sichuan", "dongbei")
# Points of evidence: enough to identify a dialect, and what a word that Mandarin never uses is worth.
DECISIVE, CERTAIN = 4, 5
_MAX_WORD, _MAX_SPELLINGS = 32, 1000
_SEPARATOR = re.compile(r"""["']?[\s,;，；]+["']?""")


class Entry(NamedTuple):
    """A word of a dialect. An entry whose dialect is Mandarin protects its word from being read as dialect."""

    dialect: str
    word: str
    mandarin: str
    evidence: int = CERTAIN
    conditions: tuple[str, ...] = ()
    # `mandarin` is then the dialect's usual spelling of the word, which is transcribed in its turn.
    respells: bool = False


Lexicon: TypeAlias = str | PathLike[str] | Iterable[str | Entry] | None


def read_lexicon(lexicon: Lexicon) -> tuple[Entry, ...]:
    """The entries of a user's file, or of its lines: `dialect word mandarin [evidence] [conditions]`.

    A line with one word, or `cmn` and a word, protects that word.
    """
    lines: Iterable[tuple[int, str | Entry]]
    if isinstance(lexicon, str | PathLike):
        # Imported here: the encoding detector is slow to load, and most calls have no lexicon.
        from duckprep.core.text.files import read_entries

        name, lines = str(lexicon), read_entries(Path(lexicon))
    else:
        name, lines = "The dialect lexicon", enumerate(() if lexicon is None else lexicon, 1)
    entries: list[Entry] = []
    for number, line in lines:
        try:
            entries += [line] if isinstance(line, Entry) else _users_line(str(line))
        except ValueError as error:
            raise DuckprepError(
                f"{name}, line {number}: {error}. Write the dialect, the word and its Mandarin: wuu 侬 你"
            ) from None
    return tuple(entries)


def protect(words: Iterable[str]) -> tuple[Entry, ...]:
    """Entries that keep these words from being read as dialect."""
    return tuple(Entry(MANDARIN, word, word) for word in words)


def _users_line(line: str) -> list[Entry]:
    # Commas may part the first columns, as a spreadsheet saves them, but belong to a condition's pattern.
    head, *conditions = re.split(r"[\s,;]+(?=!?[<>?])", line.strip().strip(",;，；\"'"))
    fields = [field for field in _SEPARATOR.split(head) if field]
    if not fields or fields[0].startswith("#"):
        return []
    code = fields[0].lower()
    if len(fields) == 1 and code not in DIALECTS:
        if re.search("[|=:：→`]|->", code):
            raise ValueError("columns are parted by spaces, tabs or commas")
        return list(protect(fields))
    if code == MANDARIN:
        return list(protect(fields[1:]))
    if code not in DIALECTS:
        raise ValueError(f"{fields[0][:20]!r} is not one of {', '.join(DIALECTS)} or {MANDARIN}")
    if len(fields) < 3:
        raise ValueError("the word or its Mandarin is missing")
    if not fields[2].isprintable():
        raise ValueError("the Mandarin holds a control character")
    entries = list(_entries(code, fields[1:] + conditions))
    for source in entries[0].conditions:
        condition(source)
    if not all(entry.word.isalnum() and len(entry.word) <= _MAX_WORD for entry in entries):
        raise ValueError(f"a word has 1 to {_MAX_WORD} characters, and no punctuation")
    return entries


def _entries(code: str, fields: list[str]) -> Iterator[Entry]:
    words, mandarin, *rest = fields
    evidence = int(rest.pop(0)) if rest and rest[0] in list("012345") else CERTAIN
    respells = mandarin.startswith("=") and mandarin != "="
    for word in _spellings(words):
        result = fold(mandarin[1:]) if respells else {"-": "", "=": word}.get(mandarin, mandarin)
        yield Entry(code, word, result, evidence, tuple(rest), respells)


def _spellings(words: str) -> Iterator[str]:
    for word in fold(words).split("/"):
        if "[" not in word:
            yield word
            continue
        places = [choice or single for choice, single in re.findall(r"\[([^]]+)\]|(.)", word)]
        if prod(map(len, places)) > _MAX_SPELLINGS:
            raise ValueError(f"more than {_MAX_SPELLINGS} spellings of one word")
        yield from map("".join, product(*places))


@cache
def shipped() -> tuple[Entry, ...]:
    guards = (word for _, line in data_lines(f"{MANDARIN}.txt") for word in line.split())
    entries = list(protect(guards))
    for code in DIALECTS:
        for _, line in data_lines(f"{code}.txt"):
            if not line.startswith("~"):
                entries += _entries(code, line.split())
    return tuple(entries)


@cache
def reorderings(code: str) -> list[tuple[re.Pattern[str], re.Pattern[str], str]]:
    """A dialect's changes of word order: a quick sign that one may apply, its pattern and its replacement."""
    rules = (line.split() for _, line in data_lines(f"{code}.txt") if line.startswith("~"))
    return [
        (re.compile(fold(sign)), pattern(source), "" if result == "-" else fold(result))
        for _, sign, source, result in rules
    ]
