"""Linear classifiers of Wu and Cantonese over character n-grams, for texts in which the lexicons find too little.

They see a 个 or a 未 where Mandarin would not put one, and also the 的, 他 or 不 that the dialect would not write.
"""

from functools import cache
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from duckprep.core.kernels import kernel
from duckprep.core.mixing import GOLDEN
from duckprep.core.npz import read_arrays
from duckprep.dialects.contexts import DATA
from duckprep.dialects.lattice import TITLE_CLOSE, TITLE_OPEN
from duckprep.dialects.script import folded_codepoints
from duckprep.models.ngrams import END, START

MODEL_FILE = DATA / "classifier.npz"
FORMAT = 2
SLOTS = 1 << 20
STEPS_PER_NAT = 16


class Bars(NamedTuple):
    """How a dialect's margins are read. They are in nats."""

    longest: int  # in characters; the training texts are no longer
    per_point: float  # what each point of the words' evidence adds to the margin
    certain: float  # from here, a confirmed verdict counts as a word that Mandarin never has
    trusted: float  # where the margin and the most that the words could give reach this, nothing more is checked


# In the order of the model's columns.
# Wu's verdict is never certain, since it often rests on a 个 that is Mandarin's measure word.
CLASSIFIED = {"wuu": Bars(40, 0, np.inf, np.inf), "yue": Bars(140, 1, 3.0, 8.0)}
_COLUMNS = len(CLASSIFIED)


@cache
def _model() -> dict[str, np.ndarray]:
    return read_arrays(MODEL_FILE, FORMAT)


def margins(texts: pa.StringArray) -> np.ndarray:
    """A column for each of `CLASSIFIED`: the dialect's log-odds, less a threshold that few Mandarin texts reach."""
    model = _model()
    codes, offsets = folded_codepoints(texts)
    found = (_total_weights(*_slots(codes, offsets), model["weights"]) - model["thresholds"]) / STEPS_PER_NAT
    for column, bars in zip(found.T, CLASSIFIED.values(), strict=True):
        column[np.diff(offsets) > bars.longest] = -np.inf
    return found


def features(texts: pa.StringArray) -> tuple[np.ndarray, np.ndarray]:
    """The slots of all texts' n-grams, and where each text's begin."""
    return _slots(*folded_codepoints(texts))


@kernel
def _slots(codes: np.ndarray, offsets: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    slots, starts = np.empty(3 * (len(codes) + len(offsets)), np.int32), np.zeros(len(offsets), np.int64)
    count = 0
    for row in range(len(offsets) - 1):
        first = second = START
        in_title = False
        for at in range(offsets[row], offsets[row + 1] + 1):
            # Only Han characters are told apart, so that a corpus's habits of punctuation are not learnt.
            third = int(codes[at]) if at < offsets[row + 1] else END
            in_title = third == TITLE_OPEN or (in_title and third != TITLE_CLOSE)
            if in_title:
                third = END
            elif not (0x3400 <= third < 0xA000 or third >= 0x20000):
                half = third - 0xFEE0 if third > 0xFF00 else third
                third = 0x30 if 0x30 <= half <= 0x39 else 0x61 if 0x61 <= half | 0x20 <= 0x7A else END
            # A drawn-out sound, as in 咩咩咩咩, proves nothing more.
            if (third == END and second == START) or third == second == first:
                continue
            for key in (
                third,
                np.int64(second) << 21 | third,
                (np.int64(first) << 21 | second) << 21 | third,
            ):
                slots[count] = (np.uint64(key) * GOLDEN >> np.uint64(40)) % SLOTS
                count += 1
            first, second = (START, START) if third == END else (second, third)
        starts[row + 1] = count
    return slots[:count], starts


@kernel
def _total_weights(slots: np.ndarray, starts: np.ndarray, weights: np.ndarray) -> np.ndarray:
    totals = np.zeros((len(starts) - 1, _COLUMNS), np.int64)
    for row in range(len(totals)):
        for slot in slots[starts[row] : starts[row + 1]]:
            for column in range(_COLUMNS):
                totals[row, column] += weights[slot, column]
    return totals
