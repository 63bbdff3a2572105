"""Identification by the evidence of a text's words, and transcription word by word."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import groupby
from operator import itemgetter

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from duckprep.dialects.cues import Cues
from duckprep.dialects.entries import (
    DECISIVE,
    DIALECTS,
    MANDARIN,
    Entry,
    Lexicon,
    read_lexicon,
    reorderings,
    shipped,
)
from duckprep.dialects.script import fold, restore
from duckprep.dialects.vocabulary import Vocabulary
from duckprep.errors import DuckprepError
from duckprep.text.arrays import Texts, strings

# Chance matches pile up in a long text, so past this length evidence counts by its density.
_ORDINARY_LENGTH = 40
_BATCH = 16_384


class Transcriber:
    """Dialects go in and out as indices into `DIALECTS`; -1 is Mandarin."""

    def __init__(self, entries: Sequence[Entry] = ()) -> None:
        self._vocabulary = Vocabulary(entries, shipped())
        self._cues = [Cues(code, self._vocabulary.entries) for code in DIALECTS]
        self._most = np.zeros((max(self._vocabulary.entries) + 1, len(DIALECTS)), np.int8)
        for index, cues in enumerate(self._cues):
            self._most[list(cues.most), index] = list(cues.most.values())

    @staticmethod
    @lru_cache(maxsize=2)
    def load(entries: tuple[Entry, ...] = ()) -> "Transcriber":
        """With the user's entries, which come before the shipped ones. Loaded once a process."""
        return Transcriber(entries)

    def evidence(self, texts: pa.StringArray, least: float = 0) -> np.ndarray:
        """Each text's evidence for each dialect. A figure under `least` may be given as 0, to save time."""
        parts = [self._evidence(texts[at : at + _BATCH], least) for at in range(0, len(texts), _BATCH)]
        return np.concatenate([np.zeros((0, len(DIALECTS))), *parts])

    def identify(self, texts: pa.StringArray, least: float = DECISIVE) -> np.ndarray:
        """The dialect with the most evidence, where that reaches `least`."""
        evidence = self.evidence(texts, least)
        return np.where(evidence.max(axis=1) >= least, evidence.argmax(axis=1), -1)

    def transcribe(self, texts: pa.StringArray, dialects: np.ndarray) -> pa.StringArray:
        """Each text read as the dialect given for it, in Mandarin; null where that changes nothing."""
        results: list[str | None] = [None] * len(texts)
        for index in range(len(DIALECTS)):
            rows = np.flatnonzero(dialects == index)
            for at in range(0, len(rows), _BATCH):
                batch = rows[at : at + _BATCH]
                typed = texts.take(batch).fill_null("").to_pylist()
                for row, text, result in zip(batch.tolist(), typed, self._read(typed, index), strict=True):
                    result = restore(result, text)
                    # A message that is one particle is better kept than emptied.
                    if result != text and any(map(str.isalnum, result)):
                        results[row] = result
        return pa.array(results, pa.string())

    def _evidence(self, texts: pa.StringArray, least: float) -> np.ndarray:
        texts = texts.fill_null("")
        hits = self._vocabulary.find(texts, None)
        dilution = np.maximum(1, pc.utf8_length(texts).to_numpy() / _ORDINARY_LENGTH)
        evidence = np.zeros((len(texts), len(DIALECTS)))
        for index, cues in enumerate(self._cues):
            most = self._most[hits[:, 3], index]
            ceiling = np.bincount(hits[:, 0], most, len(texts)) / dilution
            possible = (ceiling >= least) & (ceiling > 0)
            rows = np.flatnonzero(possible)
            groups = groupby(hits[possible[hits[:, 0]] & (most > 0)].tolist(), itemgetter(0))
            found = zip(texts.take(rows).to_pylist(), groups, strict=True)
            evidence[rows, index] = [cues.evidence(fold(text), words) for text, (_, words) in found]
        return evidence / dilution[:, None]

    def _read(self, typed: list[str], index: int) -> list[str]:
        texts = [fold(text) for text in typed]
        for pattern, replacement in reorderings(DIALECTS[index]):
            texts = [pattern.sub(replacement, text) if pattern.search(text) else text for text in texts]
        hits = self._vocabulary.find(pa.array(texts, pa.string()), DIALECTS[index])
        for row, words in groupby(hits.tolist(), itemgetter(0)):
            texts[row] = self._cues[index].transcribe(texts[row], words)
        return texts


def dialect(texts: Texts, *, lexicon: Lexicon = None) -> list[str]:
    """For each text `cmn`, `wuu`, `yue`, `nan`, `sichuan` or `dongbei`.

    `lexicon` is the user's own entries: a file, or its lines, such as `wuu 侬 你`.
    """
    texts = strings(texts)
    names = (*DIALECTS, MANDARIN)
    return [names[index] for index in Transcriber.load(read_lexicon(lexicon)).identify(texts).tolist()]


def mandarin(texts: Texts, *, lexicon: Lexicon = None, dialect: str | None = None) -> list[str]:
    """Each text in Mandarin, in the script that it came in. Mandarin comes back unchanged.

    `dialect` reads every text as that dialect instead of identifying it. A missing text gives "".
    """
    if dialect is not None and dialect not in DIALECTS:
        raise DuckprepError(f"Unknown dialect {dialect!r}. Use one of {', '.join(DIALECTS)}.")
    texts = strings(texts).fill_null("")
    transcriber = Transcriber.load(read_lexicon(lexicon))
    dialects = np.full(len(texts), DIALECTS.index(dialect)) if dialect else transcriber.identify(texts)
    return pc.coalesce(transcriber.transcribe(texts, dialects), texts).to_pylist()
