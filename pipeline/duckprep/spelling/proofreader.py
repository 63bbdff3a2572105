"""Corrected texts: for the filter, and cached and screened for the pipeline."""

import math
from collections.abc import Iterable
from functools import cache, cached_property, partial
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from duckprep.core import fingerprint
from duckprep.core.default_models import BERT
from duckprep.core.text.arrays import Texts, strings
from duckprep.dialects import dialect
from duckprep.models import hub
from duckprep.models.cache import remember
from duckprep.spelling.corrector import EDIT, Corrector
from duckprep.spelling.protection import Protection
from duckprep.spelling.screen import Screen

# The log odds that one edit must reach for a text to change; its other likely edits then go with it.
LIKELY = 0.0  # a text that is known to hold a typo
CONFIDENT = 0.75  # any text, since most are clean; less for a short one
CERTAIN = 2.0  # a detection, which takes a whole dialogue out of train

_corrector = cache(Corrector)


def correct(texts: Texts, *, model: str = BERT, lexicon: Iterable[str] = ()) -> list[str]:
    """Each text with its typos corrected, character for character. A null gives an empty text.

    `model` is a Chinese masked language model or a checkpoint fine-tuned to correct spelling, by name or
    folder. The words of `lexicon` are never changed.
    """
    typed, protection = strings(texts).fill_null("").to_pylist(), Protection(lexicon)
    distinct = list(dict.fromkeys(typed))
    # The threshold is lower for a short text, which has fewer places for a false alarm.
    thresholds = [min(CONFIDENT, 1.5 * math.log(max(len(text) / 3, 1))) for text in distinct]
    corrected = _corrected(distinct, _corrector(str(model)).edits(distinct), protection, thresholds)
    return [corrected.get(text, text) for text in typed]


class Proofreader:
    """Both methods give null where nothing changes. `passed` counts the texts that have gone to BERT,
    whether or not its answer was cached.
    """

    def __init__(self, model: str = BERT, lexicon: Iterable[str] = (), statistics_folder: Path | None = None) -> None:
        self._model, self._protection, self._statistics = model, Protection(lexicon), statistics_folder
        self.passed = 0

    def correct(self, texts: pa.StringArray) -> pa.StringArray:
        """For texts that are known to hold typos: BERT reads them all, whole."""
        texts = strings(texts).fill_null("")
        lengths = pc.utf8_length(texts).to_numpy()
        return self._read(texts, np.column_stack([np.zeros_like(lengths), lengths]), LIKELY)

    def detect(self, texts: pa.StringArray) -> pa.StringArray:
        """For any texts: BERT reads the passages that the screen suspects, and only a certain typo counts."""
        texts = strings(texts).fill_null("")
        return self._read(texts, self._screen.passages(texts), CERTAIN)

    @cached_property
    def _screen(self) -> Screen:
        return Screen(self._statistics)

    def _read(self, texts: pa.StringArray, spans: np.ndarray, threshold: float) -> pa.StringArray:
        rows = np.flatnonzero(spans[:, 1])
        self.passed += len(rows)
        corrected = {}
        if by_text := dict(zip(texts.take(rows).to_pylist(), spans[rows].tolist(), strict=True)):
            namespace = f"spelling {hub.identity(self._model)} {fingerprint.of_code('duckprep.spelling')} {threshold}"
            passages = [text[start:end] for text, (start, end) in by_text.items()]
            encoded = remember(namespace, passages, partial(self._encoded_edits, threshold))
            edits = [np.frombuffer(value, EDIT).copy() for value in encoded]
            for found, (start, _) in zip(edits, by_text.values(), strict=True):
                found["position"] += start
            corrected = _corrected(list(by_text), edits, self._protection, [threshold] * len(edits))
        before, after = (pa.array(list(side), pa.string()) for side in (corrected, corrected.values()))
        return after.take(pc.index_in(texts, before))

    def _encoded_edits(self, threshold: float, texts: list[str]) -> list[bytes]:
        return [edits.tobytes() for edits in _corrector(self._model).edits(texts, threshold)]


def _corrected(
    texts: list[str], edits: list[np.ndarray], protection: Protection, thresholds: list[float]
) -> dict[str, str]:
    """The texts that change, each with what it becomes."""
    corrected = {}
    for text, found, threshold in zip(texts, edits, thresholds, strict=True):
        if len(found) and (allowed := protection.allowed(text, found))["odds"].max(initial=0) > threshold:
            characters = list(text)
            for position, character, _ in allowed.tolist():
                characters[position] = chr(character)
            corrected[text] = "".join(characters)
    # BERT mistakes dialect words for typos, so texts in dialect are left as they are.
    kinds = dialect(list(corrected))
    return {text: corrected[text] for text, kind in zip(corrected, kinds, strict=True) if kind == "cmn"}
