"""Synonyms, from files in the format of HIT's Tongyici Cilin (Extended)."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from duckprep.core.errors import DuckprepError
from duckprep.core.text.files import read_entries
from duckprep.paraphrase.edits import Edit, Kind, edit
from duckprep.paraphrase.grammar import DATA, expression, has, is_a
from duckprep.paraphrase.settings import UserFile
from duckprep.paraphrase.syntax import Reply, Word

SHIPPED = DATA / "thesaurus.txt"
_LINE = re.compile(r"([A-L][a-z]\d\d[A-Z]\d\d)\s*([=#@])(.*)", re.IGNORECASE)
_NOUNS = "ABCD"
# Cilin's first letter gives the part of speech. Taggers confuse Chinese verbs and adjectives.
_TAGS = {
    **dict.fromkeys(_NOUNS, ("NOUN", "PRON")),
    **dict.fromkeys("EFGHIJ", ("ADJ", "VERB", "AUX")),
    "K": ("ADV", "ADP", "CCONJ", "SCONJ", "PART", "DET"),
    "L": ("INTJ", "VERB"),
}
_MOST_WORDS = 4  # that one entry can span
_MOST_SYNONYMS = 12


class Sense(NamedTuple):
    category: str
    synonyms: tuple[str, ...]
    kind: Kind


def read_groups(path: Path) -> list[tuple[str, list[str]]]:
    """The category and words of each `=` group. The words of `#` and `@` lines are not synonyms."""
    groups = []
    for number, line in read_entries(path):
        if not (match := _LINE.fullmatch(unicodedata.normalize("NFKC", line))):
            raise DuckprepError(f"{path}, line {number}: expected a code, a mark and words, as in `Aa01A01= 人 人士`.")
        words = list(dict.fromkeys(re.findall(r"[^\s,;、]+", match[3])))
        groups.append((match[1][0].upper(), words if match[2] == "=" else [], words))
    if not any(len(synonyms) > 1 for _, synonyms, _ in groups):
        raise DuckprepError(f"{path}: has no group of synonyms, that is, no line like `Aa01A01= 人 人士`.")
    # A word on another kind of line has a further sense, in which nothing replaces it.
    return [
        (category, some)
        for category, synonyms, words in groups
        for some in ([synonyms] if synonyms else [[word] for word in words])
    ]


class Thesaurus:
    def __init__(self, own: Path | None = None) -> None:
        self._senses = _senses(SHIPPED, shipped=True) | (_senses(own, shipped=False) if own else {})

    def edits(self, reply: Reply) -> Iterator[Edit]:
        # A shop's nouns and verbs are its own terms, for which a general synonym is wrong or impolite.
        in_service = has("service", reply.text)
        for clause in reply.clauses:
            place = 0
            while place < len(clause.words):
                words = self._longest_entry(clause.words[place : place + _MOST_WORDS])
                sense = self._sense(words)
                is_term = in_service and sense and sense.kind is Kind.CONTENT_WORD
                if sense and not is_term and _stands_free(reply, words, sense):
                    start, end = words[0].start, words[-1].end
                    # A word that the reply repeats, or sets beside a synonym, is there for effect.
                    first, last = (clause.start, clause.end) if sense.kind is Kind.OWN_WORD else (0, None)
                    others = f"{reply.text[first:start]} {reply.text[end:last]}"
                    if not any(word in others for word in (_joined(words), *sense.synonyms)):
                        yield from (edit(sense.kind, (start, end, synonym)) for synonym in sense.synonyms)
                place += len(words)

    def _longest_entry(self, words: list[Word]) -> list[Word]:
        while len(words) > 1 and not any(sense.synonyms for sense in self._senses.get(_joined(words), ())):
            words = words[:-1]
        return words

    def _sense(self, words: list[Word]) -> Sense | None:
        """The one sense that fits the part of speech. Where several do, a choice would be a guess."""
        senses = self._senses.get(_joined(words), [])
        if len(senses) > 1:
            senses = [sense for sense in senses if words[-1].tag in _TAGS[sense.category]]
        return senses[0] if len(senses) == 1 and not any(word.is_name for word in words) else None


@lru_cache(2)
def load_thesaurus(own: UserFile | None) -> Thesaurus:
    return Thesaurus(own.path if own else None)


def _senses(path: Path, *, shipped: bool) -> dict[str, list[Sense]]:
    senses = defaultdict(list)
    for category, words in read_groups(path):
        kind = Kind.OWN_WORD if not shipped else Kind.WORD if category == "K" else Kind.CONTENT_WORD
        for word in words:
            others = tuple(other for other in words[: _MOST_SYNONYMS + 1] if other != word)
            senses[word].append(Sense(category, others, kind))
    return dict(senses)


def _joined(words: list[Word]) -> str:
    return "".join(word.form for word in words)


def _stands_free(reply: Reply, words: list[Word], sense: Sense) -> bool:
    """False within a compound (快捷酒店) or an A-not-A form (喜不喜欢)."""
    start, end, form = words[0].start, words[-1].end, _joined(words)
    before = reply.text[:start]
    if before.endswith((f"{form[0]}不", f"{form[0]}没")):
        return False
    if sense.category not in _NOUNS:
        return True
    left, right = reply.ending.get(start), reply.starting.get(end)
    if sense.kind is Kind.OWN_WORD:
        return not (left and left.tag == "PROPN")
    if left and not expression("{before_noun}$").search(before[-6:]) and left.tag in ("NOUN", "PROPN", "ADJ", "X"):
        return False
    return not (right and right.tag in ("NOUN", "PROPN") and not is_a("after_noun", right.form))
