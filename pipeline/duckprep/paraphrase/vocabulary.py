"""Finds any of many known names in a text, in time that does not grow with their number."""

from collections import defaultdict
from collections.abc import Iterable


class Vocabulary:
    def __init__(self, names: Iterable[str]) -> None:
        # One character alone is part of too many other words.
        self._names = {name for name in names if len(name) > 1}
        self._lengths: dict[str, set[int]] = defaultdict(set)
        for name in self._names:
            self._lengths[name[:2]].add(len(name))

    def found_in(self, text: str) -> list[str]:
        pieces = {text[at : at + size] for at in range(len(text)) for size in self._lengths.get(text[at : at + 2], ())}
        return sorted(pieces & self._names)
