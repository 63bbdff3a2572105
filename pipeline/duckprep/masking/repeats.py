"""A value that is masked once is masked wherever its dialogue repeats it."""

import re
from collections import defaultdict
from collections.abc import Iterator
from operator import itemgetter

import numpy as np
import pyarrow as pa

from duckprep.masking.cues import fold
from duckprep.masking.nicknames import is_common_word, is_used_as_name, may_be_a_name
from duckprep.masking.recognisers.digits import DIGIT, GAP, as_digits
from duckprep.masking.recognisers.passages import Place
from duckprep.masking.spans import Span

_NUMBER_KINDS = ("phone", "id", "card")
# Anything shorter, such as a surname or the 138 of a number in two messages, recurs by chance.
_FEWEST_DIGITS = 7
_FEWEST_CHARACTERS = 2
_FEWEST_ASCII = 3
_CHAIN = re.compile(f"{DIGIT}(?:{GAP}{DIGIT}){{{_FEWEST_DIGITS - 1},}}")
_AREA_CODE = re.compile(r"^(?:(?:00)?86(?=\d{10}))?(?:0(?:10|2\d|[3-9]\d\d)(?=\d{7,8}$))?")


class _Values:
    """Values and their kinds. A search takes no longer for there being many, as there are in a chat of years."""

    def __init__(self) -> None:
        self._order_and_kind: dict[str, tuple[int, str]] = {}
        self._lengths_by_initial: dict[str, set[int]] = defaultdict(set)

    def add(self, value: str, kind: str) -> None:
        self._order_and_kind.setdefault(value, (len(self._order_and_kind), kind))
        self._lengths_by_initial[value[0]].add(len(value))

    def within(self, text: str) -> list[tuple[str, str]]:
        """The values that the text holds, each with its kind, in the order in which they were added."""
        found = {
            value: self._order_and_kind[value]
            for initial in self._lengths_by_initial.keys() & set(text)
            for at in _starts(text, initial)
            for length in self._lengths_by_initial[initial]
            if (value := text[at : at + length]) in self._order_and_kind
        }
        return [(value, kind) for value, (_, kind) in sorted(found.items(), key=itemgetter(1))]


class Known:
    """The details of each dialogue."""

    def __init__(self) -> None:
        self._words: dict[int, _Values] = defaultdict(_Values)
        self._numbers: dict[int, _Values] = defaultdict(_Values)
        self._customers: dict[int, set[str]] = defaultdict(set)

    def add(self, dialogue: int, value: str, kind: str) -> None:
        value = fold(value)
        if kind in _NUMBER_KINDS and not re.search("[a-wyz]", value):
            digits = digits_of(value)
            for form in (digits, _AREA_CODE.sub("", digits, 1)) if kind == "phone" else (digits,):
                if len(form) >= _FEWEST_DIGITS:
                    self._numbers[dialogue].add(form, kind)
        elif len(value) >= (_FEWEST_ASCII if value.isascii() else _FEWEST_CHARACTERS):
            self._words[dialogue].add(value, kind)

    def add_customer(self, dialogue: int, name: str) -> None:
        """A remark may be a name with more: 张伟-杭州, 张伟🌙."""
        name = fold(name).strip()
        first = re.search(r"[^\W\d_a-z]{2,}|[a-z]{3,}(?= [a-z])", name)
        self._customers[dialogue].update(filter(may_be_a_name, (name, first[0] if first else "")))

    def spans(self, texts: pa.StringArray, dialogues: np.ndarray) -> list[Span]:
        rows = np.flatnonzero(np.isin(dialogues, [*self._words, *self._numbers, *self._customers]))
        if not len(rows):
            return []
        spans = []
        for row, dialogue, text in zip(
            rows.tolist(), dialogues[rows].tolist(), texts.take(rows).to_pylist(), strict=True
        ):
            found = sorted(self._find(dialogue, fold(text)), key=lambda one: one[0] - one[1])
            spans += [Span(row, *one) for one in found]
        return spans

    def _find(self, dialogue: int, text: str) -> Iterator[tuple[int, int, str]]:
        for value, kind in self._words[dialogue].within(text) if dialogue in self._words else ():
            yield from ((*place, kind) for place in _occurrences(text, value))
        for name in sorted(self._customers.get(dialogue, ())):
            for place in _occurrences(text, name):
                if is_used_as_name(text, *place) or not is_common_word(name):
                    yield *place, "name"
        for chain in _CHAIN.finditer(text) if dialogue in self._numbers else ():
            places = [at for at in range(*chain.span()) if as_digits(text[at]).isdigit()]
            digits = digits_of(chain[0])
            for value, kind in self._numbers[dialogue].within(digits):
                for first in _starts(digits, value):
                    start, end = places[first], places[first + len(value) - 1] + 1
                    if len(value) >= 11 or not (text[start - 1 : start].isdigit() or text[end : end + 1].isdigit()):
                        yield start, end, kind


def digits_of(text: str) -> str:
    return re.sub("[^0-9]", "", as_digits(text))


def stands_alone(text: str, start: int, end: int) -> bool:
    """Whether neither end lies inside a Latin word or a number."""
    return not any(re.fullmatch("[a-z]{2}|[0-9]{2}", text[max(at - 1, 0) : at + 1]) for at in (start, end))


def _occurrences(text: str, value: str) -> list[Place]:
    return [(at, at + len(value)) for at in _starts(text, value) if stands_alone(text, at, at + len(value))]


def _starts(text: str, value: str) -> Iterator[int]:
    at = text.find(value)
    while at >= 0:
        yield at
        at = text.find(value, at + len(value))
