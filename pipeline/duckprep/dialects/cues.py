"""A dialect's entries by word, and the choice among them that a word's context makes."""

from collections.abc import Iterable, Iterator, Mapping, Sequence

from duckprep.dialects.contexts import condition
from duckprep.dialects.entries import CERTAIN, DECISIVE, Entry

_PAUSES = "，,、… "
_STOPS = tuple("。！？!?")


class Cues:
    """`words` are rows of `lattice.find` for one text, which is in Simplified script."""

    def __init__(self, code: str, entries: Mapping[int, Sequence[Entry]]) -> None:
        own = {word: [entry for entry in listed if entry.dialect == code] for word, listed in entries.items()}
        own = {word: listed for word, listed in own.items() if listed}
        self._entries = {word: [entry for entry in listed if not entry.respells] for word, listed in own.items()}
        respellings = {word: [entry for entry in listed if entry.respells] for word, listed in own.items()}
        self.respellings = {word: listed for word, listed in respellings.items() if listed}
        self._by_evidence = {
            word: sorted((entry for entry in listed if entry.evidence), key=lambda entry: -entry.evidence)
            for word, listed in own.items()
        }
        # Characters that are dialect in any word, for a longer word none of whose entries fits.
        self.characters = {
            ord(entry.word): entry.mandarin
            for *_, entry in filter(None, self._entries.values())
            if len(entry.word) == 1 and entry.evidence == CERTAIN and not entry.conditions
        }
        # The least and the most evidence that each word gives, whatever its context, and the most at a clause's end.
        self.bounds = {word: self._bounds(listed) for word, listed in self._by_evidence.items() if listed}

    def _bounds(self, listed: Sequence[Entry]) -> tuple[int, int, int]:
        certain = CERTAIN * self._is_certain(listed[0].word)
        last = next((entry.evidence for entry in listed if not entry.conditions), certain)
        least = min(last, listed[-1].evidence) if certain else last
        at_end = next((entry.evidence for entry in listed if "!>$" not in entry.conditions), 0)
        return least * (least >= DECISIVE), max(listed[0].evidence, certain), max(at_end, certain)

    def _is_certain(self, word: str) -> bool:
        return not self.characters.keys().isdisjoint(map(ord, word))

    def evidence(self, text: str, words: Iterable[list[int]]) -> int:
        strong, weak = 0, {}
        for start, end, entry in _choices(text, words, self._by_evidence):
            if entry is None:
                strong += CERTAIN * self._is_certain(text[start:end])
            elif entry.evidence >= DECISIVE:
                strong += entry.evidence
            else:
                # Repeating a word that Mandarin also has proves nothing more.
                weak[entry.word] = entry.evidence
        return strong + sum(weak.values())

    def respell(self, text: str, words: Iterable[list[int]]) -> str:
        """The text in the dialect's usual spellings. Each of `words` is in `respellings`."""
        pieces, done = [], 0
        for start, end, entry in _choices(text, words, self.respellings):
            if entry:
                pieces += [text[done:start], entry.mandarin]
                done = end
        return "".join(pieces) + text[done:]

    def transcribe(self, text: str, words: Iterable[list[int]]) -> str:
        pieces, done = [], 0
        for start, end, entry in _choices(text, words, self._entries):
            mandarin = entry.mandarin if entry else text[start:end].translate(self.characters)
            pieces += [text[done:start], mandarin]
            done = end
            # A filler that was a clause of its own is dropped with the punctuation after it.
            if not mandarin and not text[start - 1 : start].isalnum():
                while done < len(text) and text[done] in _PAUSES:
                    done += 1
                if text.startswith(_STOPS, done):
                    pieces[-2] = pieces[-2].rstrip("，,、")
        return "".join(pieces) + text[done:]


def _choices(
    text: str, words: Iterable[list[int]], entries: Mapping[int, Sequence[Entry]]
) -> Iterator[tuple[int, int, Entry | None]]:
    """Each word's place, and its first entry whose conditions all hold."""
    for _, start, end, word, left, right in words:
        chosen = None
        for entry in entries[word]:
            for source in entry.conditions:
                if not condition(source)(text, start, end, left, right, entry.mandarin):
                    break
            else:
                chosen = entry
                break
        yield start, end, chosen
