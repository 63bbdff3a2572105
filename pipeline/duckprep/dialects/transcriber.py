"""Identification by the evidence of a text's words and n-grams, and transcription word by word."""

import re
from bisect import bisect
from collections.abc import Sequence
from functools import lru_cache, reduce
from itertools import accumulate, groupby
from operator import itemgetter

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from duckprep.core.errors import DuckprepError
from duckprep.core.text.arrays import Texts, strings
from duckprep.dialects import classifier, lattice
from duckprep.dialects.classifier import CLASSIFIED
from duckprep.dialects.cues import Cues
from duckprep.dialects.entries import (
    CERTAIN,
    DECISIVE,
    DIALECTS,
    MANDARIN,
    Entry,
    Lexicon,
    read_lexicon,
    reorderings,
    shipped,
)
from duckprep.dialects.script import fold, folded_codepoints, folding_array, restore
from duckprep.dialects.vocabulary import Vocabulary
from duckprep.models.ngrams import log_probabilities

# Chance matches pile up in a long text, so evidence is scaled down in texts longer than this.
_ORDINARY_LENGTH = 40
_BATCH = 16_384
_CLASSIFIED = [(DIALECTS.index(code), bars) for code, bars in CLASSIFIED.items()]
# In nats. A text that the classifier calls dialect must become `LEAST_GAIN` likelier as Mandarin when transcribed.
# If the classifier's margin reaches `_CLEAR_MARGIN`, any change by the transcription is enough.
LEAST_GAIN, _CLEAR_MARGIN = 2.0, 3.5
# Casual Mandarin has these too, so a change to them confirms nothing.
_CASUAL_PARTICLES = re.compile(r"[啊呀啦咯嘞了吧吗呢]+(?![一-鿿])")
_CASUAL_WORDS = {"好": "很", "今日": "今天", "一齐": "一起", "犀利": "厉害", "唔，": "嗯，"}


class Transcriber:
    """Dialects go in and out as indices into `DIALECTS`; -1 is Mandarin."""

    def __init__(self, entries: Sequence[Entry] = ()) -> None:
        self._vocabulary = Vocabulary(entries, shipped())
        self._cues = [Cues(code, self._vocabulary.entries) for code in DIALECTS]
        self._bounds = np.zeros((max(self._vocabulary.entries) + 1, 3, len(DIALECTS)), np.int8)
        for index, cues in enumerate(self._cues):
            self._bounds[list(cues.bounds), :, index] = list(cues.bounds.values())
        self._owners = self._find_owners([*entries, *shipped()])
        protected = sorted({fold(entry.word) for entry in entries if entry.dialect == MANDARIN}, key=len, reverse=True)
        self._protected = re.compile("|".join(map(re.escape, protected))) if protected else None

    @staticmethod
    @lru_cache(maxsize=2)
    def load(entries: tuple[Entry, ...] = ()) -> "Transcriber":
        """With the user's entries, which come before the shipped ones. Loaded once a process."""
        return Transcriber(entries)

    def evidence(self, texts: pa.StringArray, least: float = 0, *, words_only: bool = False) -> np.ndarray:
        """Each text's evidence for each dialect, counted only as far as it matters.

        A figure under `least` may be given as 0, and so may the rivals of a dialect that has clearly won.
        Where the words decide nothing, the classifier's verdict counts as `DECISIVE` or `CERTAIN`.
        """
        evidence = np.zeros((len(texts), len(DIALECTS)))
        for at in range(0, len(texts), _BATCH):
            evidence[at : at + _BATCH] = self._evidence(texts[at : at + _BATCH].fill_null(""), least, words_only)
        return evidence

    def identify(self, texts: pa.StringArray, least: float = DECISIVE) -> np.ndarray:
        """The dialect with the most evidence, where that reaches `least`."""
        evidence = self.evidence(texts, least)
        best = evidence.argmax(axis=1)
        return np.where(evidence[np.arange(len(best)), best] >= least, best, -1)

    def transcribe(self, texts: pa.StringArray, dialects: np.ndarray) -> pa.StringArray:
        """Each text read as the dialect given for it, in Mandarin; null where that changes nothing."""
        results: list[str | None] = [None] * len(texts)
        for index in range(len(DIALECTS)):
            rows = np.flatnonzero(dialects == index)
            for at in range(0, len(rows), _BATCH):
                batch = rows[at : at + _BATCH]
                typed = texts.take(batch).fill_null("").to_pylist()
                folded = [fold(text) for text in typed]
                for row, text, plain, read in zip(
                    batch.tolist(), typed, folded, self._to_mandarin(folded, index), strict=True
                ):
                    result = restore(read, text, plain)
                    # A message that is one particle is better kept than emptied.
                    if result != text and any(map(str.isalnum, result)):
                        results[row] = result
        return pa.array(results, pa.string())

    def gains(self, texts: pa.StringArray, index: int) -> np.ndarray:
        """How much likelier as Mandarin, in nats, each text becomes when read as the dialect; 0 if it is the same."""
        folded = [fold(text) for text in texts.to_pylist()]
        both = [_without_casual_words(text) for text in folded + self._to_mandarin(folded, index)]
        before, after = np.split(log_probabilities(both), 2)
        return after - before

    def _find_owners(self, entries: Sequence[Entry]) -> np.ndarray:
        """For each character, the dialect that it proves wherever it stands, or -1."""
        owners = np.full(len(folding_array()), -1, np.int8)
        for index, cues in enumerate(self._cues):
            others = (entry.word for entry in entries if entry.dialect != DIALECTS[index] and entry.evidence)
            shared = set(fold("".join(others)))
            owners[[code for code in cues.characters if chr(code) not in shared and code < len(owners)]] = index
        return owners

    def _evidence(self, texts: pa.StringArray, least: float, words_only: bool) -> np.ndarray:
        """From the quickest test to the slowest, each on the texts that are still open."""
        codes, offsets = folded_codepoints(texts)
        dilution = np.maximum(1, np.diff(offsets) / _ORDINARY_LENGTH)
        counts = lattice.count_owned(codes, offsets, self._owners, len(DIALECTS))
        evidence = counts * (CERTAIN / dilution)[:, None]
        enough = max(least, DECISIVE)
        rows = np.flatnonzero(_highest(evidence) < enough)
        texts, dilution = texts.take(rows), dilution[rows]
        classified = least <= CERTAIN and not words_only
        margins = self._margins(texts) if classified else np.full((len(rows), len(CLASSIFIED)), -np.inf)
        by_words = self._by_words(texts, dilution, least, margins)
        self._add_verdicts(texts, by_words, margins, enough)
        evidence[rows] = by_words
        return evidence

    def _margins(self, texts: pa.StringArray) -> np.ndarray:
        """The classifier's margins, to which the user's protected words add nothing."""
        margins = classifier.margins(texts)
        if self._protected:
            rows = np.flatnonzero(_highest(margins) >= -CERTAIN)
            blanked = [self._protected.sub(" ", fold(text)) for text in texts.take(rows).to_pylist()]
            margins[rows] = np.minimum(margins[rows], classifier.margins(pa.array(blanked, pa.string())))
        return margins

    def _by_words(self, texts: pa.StringArray, dilution: np.ndarray, least: float, margins: np.ndarray) -> np.ndarray:
        hits = self._vocabulary.find(texts, None)
        floor, ceiling = lattice.add_up(hits, self._bounds, dilution)
        enough = max(least, DECISIVE)
        wanted = ceiling >= least if least > 0 else ceiling > 0
        for margin, (index, bars) in zip(margins.T, _CLASSIFIED, strict=True):
            most = ceiling[:, index]
            if bars.per_point:
                wanted[:, index] |= (most > 0) & (margin + bars.per_point * most >= 0)
            trusted = np.flatnonzero((most > 0) & (margin + np.minimum(most, CERTAIN) >= bars.trusted))
            floor[trusted, index] = np.maximum(floor[trusted, index], CERTAIN)
            ceiling[trusted] = floor[trusted]
        # Most dialect is settled by words that need no context, and most Mandarin by having too few.
        evidence = np.zeros(floor.shape)
        rows = np.flatnonzero(_highest(floor) >= enough)
        won = (floor[rows] >= enough) & (floor[rows] > np.sort(ceiling[rows], axis=1)[:, -2:-1])
        evidence[rows] = np.where(won, floor[rows], 0)
        wanted[rows[won.any(axis=1)]] = False
        hits = hits[_highest(wanted)[hits[:, 0]]]
        for index, cues in enumerate(self._cues):
            if len(rows := np.flatnonzero(wanted[:, index])):
                telling = wanted[hits[:, 0], index] & (self._bounds[hits[:, 3], 1, index] > 0)
                groups = groupby(hits[telling].tolist(), itemgetter(0))
                found = zip(texts.take(rows).to_pylist(), groups, strict=True)
                totals = [cues.evidence(fold(text), words) for text, (_, words) in found]
                evidence[rows, index] = np.maximum(totals / dilution[rows], floor[rows, index])
        return evidence

    def _add_verdicts(self, texts: pa.StringArray, evidence: np.ndarray, margins: np.ndarray, enough: float) -> None:
        """Raises the evidence of open texts that the classifier calls dialect, where a transcription confirms it."""
        undecided = _highest(evidence) < enough
        for margin, (index, bars) in zip(margins.T, _CLASSIFIED, strict=True):
            scores = margin + bars.per_point * evidence[:, index]
            rows = np.flatnonzero(undecided & (scores >= (0 if enough == DECISIVE else bars.certain)))
            clear = scores[rows] >= _CLEAR_MARGIN
            # Words that gave evidence are sure to be changed, which spares the transcription.
            confirmed = clear & (evidence[rows, index] >= 2)
            if not confirmed.all():
                gains = self.gains(texts.take(rows[~confirmed]), index)
                confirmed[~confirmed] = (gains >= LEAST_GAIN) | ((gains != 0) & clear[~confirmed])
            rows = rows[confirmed]
            verdicts = np.where(scores[rows] >= bars.certain, CERTAIN, DECISIVE)
            evidence[rows, index] = np.maximum(evidence[rows, index], verdicts)

    def _respelled(self, folded: list[str], index: int) -> list[str]:
        texts, cues = folded.copy(), self._cues[index]
        if cues.respellings:
            hits = self._vocabulary.find(pa.array(texts, pa.string()), DIALECTS[index])
            for row, words in groupby(hits[np.isin(hits[:, 3], list(cues.respellings))].tolist(), itemgetter(0)):
                texts[row] = cues.respell(texts[row], words)
        return texts

    def _to_mandarin(self, folded: list[str], index: int) -> list[str]:
        texts = self._respelled(folded, index)
        # One search of all the texts is much quicker than a search of each.
        joined, ends = "\n".join(texts), list(accumulate(len(text) + 1 for text in texts))
        for sign, pattern, replacement in reorderings(DIALECTS[index]):
            for row in {bisect(ends, found.start()) for found in sign.finditer(joined)}:
                texts[row] = pattern.sub(replacement, texts[row])
        hits = self._vocabulary.find(pa.array(texts, pa.string()), DIALECTS[index])
        for row, words in groupby(hits.tolist(), itemgetter(0)):
            texts[row] = self._cues[index].transcribe(texts[row], words)
        return texts


def _without_casual_words(text: str) -> str:
    for word, plain in _CASUAL_WORDS.items():
        text = text.replace(word, plain)
    return _CASUAL_PARTICLES.sub("", text)


def _highest(evidence: np.ndarray) -> np.ndarray:
    # Several times as fast as `max(axis=1)` on rows this short.
    return reduce(np.maximum, evidence.T)


def dialect(texts: Texts, *, lexicon: Lexicon = None) -> list[str]:
    """For each text `cmn`, `wuu`, `yue`, `nan`, `sichuan` or `dongbei`.

    `lexicon` is the user's own entries: a file, or its lines, such as `wuu 侬 你`.
    """
    texts = strings(texts)
    names = np.array([*DIALECTS, MANDARIN], object)
    return names[Transcriber.load(read_lexicon(lexicon)).identify(texts)].tolist()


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
