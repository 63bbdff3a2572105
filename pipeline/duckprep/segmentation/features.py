"""The CRF's features, defined once for training and for decoding.

At each symbol, each template names one row of the weight table (0: none). A row has a slot for each of
the symbols around, from `REACH[template].start` on, and a slot has a weight for each tag. Training hands
the rows and slots to crfsuite as attributes; decoding adds up their weights.
"""

import numpy as np

from duckprep.segmentation.grams import BYTE, COST_SCALE, COST_SHIFT, LONGEST, ROW_SHIFT
from duckprep.segmentation.kernel import Kernel
from duckprep.segmentation.symbols import MARGIN, STOP

# Templates: the 1, 2, 3 and 4 symbols from here on; then the word that the dictionary alone would start
# here, its part of speech with that of the word before, how sure that cut is, and repeated characters.
WORD, PAIR, DOUBT, REPEAT = range(LONGEST, LONGEST + 4)
# No reach may cross the two pads between texts.
REACH = tuple(range(*ends) for ends in [(-2, 3), (-1, 3), (-1, 4), (0, 4), (-1, 3), (-1, 2), (-1, 1), (0, 4)])
SLOTS = 5
_FIRST = tuple(reach.start for reach in REACH)
_WIDTH = tuple(len(reach) for reach in REACH)

# A word's group is its part of speech, and how the word standard treats it.
PARTS, STANDINGS = 16, 8
_GROUPS = PARTS * STANDINGS
_DOUBTS = 12
_WORD_ROWS = 1
_PAIR_ROWS = _WORD_ROWS + LONGEST * _GROUPS
_DOUBT_ROWS = _PAIR_ROWS + (2 * PARTS) ** 2
_REPEAT_ROWS = _DOUBT_ROWS + 2 * _DOUBTS + 2
FIXED_ROWS = _REPEAT_ROWS + 8

_UNKNOWN_COST = 18 * COST_SCALE
_NEVER = 2000 * COST_SCALE


def fixed_traits() -> list[tuple[str, ...]]:
    """What the rows that belong to no gram stand for. Rows that share a trait share its weights."""
    traits: list[tuple[str, ...]] = [()]
    for length in range(1, LONGEST + 1):
        traits += [(f"w{length}p{group % PARTS}", f"w{length}s{group // PARTS}") for group in range(_GROUPS)]
    return traits + [(f"r{row}",) for row in range(_PAIR_ROWS, FIXED_ROWS)]


@Kernel
def feature_rows(symbols: np.ndarray, found: np.ndarray) -> np.ndarray:
    """`rows[template, symbol]`, from what `Grams.find` found."""
    size = len(symbols)
    rows = np.zeros((REPEAT + 1, size), np.uint32)
    costs = np.empty((LONGEST, size), np.int16)
    for extra in range(LONGEST):
        absent = _NEVER if extra else _UNKNOWN_COST
        for at in range(size):
            rows[extra, at] = found[extra, at] >> ROW_SHIFT
            cost = found[extra, at] >> COST_SHIFT & BYTE
            costs[extra, at] = cost if cost else absent

    # The cheapest way through dictionary words up to each place, and from it on.
    before = np.zeros(size, np.int64)
    after = np.zeros(size + LONGEST, np.int64)
    steps = np.ones(size, np.uint8)
    for at in range(size - LONGEST):
        longer = min(before[at] + costs[3, at], before[at + 1] + costs[2, at + 1])
        longer = min(longer, before[at + 2] + costs[1, at + 2])
        before[at + 4] = min(longer, before[at + 3] + costs[0, at + 3])
    for back in range(size):
        here = np.uint32(size - 1 - back)
        longer = min((after[here + 4] + costs[3, here]) * 4 + 3, (after[here + 3] + costs[2, here]) * 4 + 2)
        longer = min(longer, (after[here + 2] + costs[1, here]) * 4 + 1)
        best = min(longer, (after[here + 1] + costs[0, here]) * 4)
        after[here], steps[here] = best >> 2, (best & 3) + 1

    start, previous = 0, 0
    while start < size:
        length = int(steps[start])
        group = found[length - 1, start] & BYTE
        part = group % PARTS * 2 + int(length > 1)
        rows[WORD, start] = (_WORD_ROWS + (length - 1) * _GROUPS + group) * int(symbols[start] != STOP)
        rows[PAIR, start] = _PAIR_ROWS + previous * 2 * PARTS + part
        start, previous = start + length, part

    for at in range(size - MARGIN):
        across = min(after[at + 4] + costs[1, at + 2], after[at + 5] + costs[2, at + 2])
        across = min(across, after[at + 6] + costs[3, at + 2]) + before[at + 2]
        earlier = min(after[at + 4] + costs[2, at + 1], after[at + 5] + costs[3, at + 1]) + before[at + 1]
        across = min(across, earlier, before[at] + costs[3, at] + after[at + 4])
        lead = (across - before[at + 3] - after[at + 3]) // COST_SCALE
        doubt = min(max(lead, -_DOUBTS), _DOUBTS) + _DOUBTS + int(lead > 1000)
        rows[DOUBT, at + 3] = _DOUBT_ROWS + doubt

    for at in range(size - MARGIN):
        first, second, third, fourth = symbols[at], symbols[at + 1], symbols[at + 2], symbols[at + 3]
        inside = (first != STOP) & (second != STOP)
        twice, around = inside & (first == second), inside & (first == third)
        pairs = (twice & (third == fourth) & (third != STOP)) | (around & (second == fourth))
        shape = int(twice) + 2 * int(around) + 4 * int(pairs)
        rows[REPEAT, at] = (_REPEAT_ROWS + shape) * int(shape > 0)
    return rows


@Kernel
def add_weights(rows: np.ndarray, lanes: np.ndarray) -> np.ndarray:
    """Each symbol's scores, packed."""
    scores = np.zeros(rows.shape[1], np.int64)
    # The sums for the next symbols are carried along, so that each score is written once.
    one, two, three, four = 0, 0, 0, 0
    for at in range(rows.shape[1] - 2):
        now, one, two, three, four = one, two, three, four, 0
        for template in range(len(_FIRST)):
            row = rows[template, np.uint32(at - _FIRST[template])]
            now, one = now + lanes[row, 0], one + lanes[row, 1]
            two += lanes[row, 2] if _WIDTH[template] > 2 else 0
            three += lanes[row, 3] if _WIDTH[template] > 3 else 0
            four += lanes[row, 4] if _WIDTH[template] > 4 else 0
        scores[at] = now
    return scores
