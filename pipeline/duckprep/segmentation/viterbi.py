"""From scores to the best cuts. All in integers, so every machine finds the same ones."""

import numpy as np

from duckprep.segmentation.kernel import Kernel
from duckprep.segmentation.symbols import CUT, JOIN

# A symbol begins a word, is in its middle, ends it, or is a word by itself.
TAGS = "BMES"
B, M, E, S = range(4)
# Weights are whole multiples of 1 / SCALE.
SCALE = 1024

# Only differences between tags matter, so S scores 0, and the other three share one 64-bit addition.
_LANE = 21
_HALF = 1 << _LANE - 1
_BIAS = _HALF | _HALF << _LANE | _HALF << 2 * _LANE
_MASK = (1 << _LANE) - 1
_BARRED = 1 << 40
# By rule: what is taken from the tags that begin a word, and from those that do not.
_BARS = np.array([[0, _HALF]] * 3)
_BARS[JOIN, 0] += _BARRED
_BARS[CUT, 1] += _BARRED


def pack_lanes(weights: np.ndarray) -> np.ndarray:
    wide = weights.astype(np.int64)
    return wide[..., B] + (wide[..., M] << _LANE) + (wide[..., E] << 2 * _LANE)


def unpack_lanes(scores: np.ndarray) -> np.ndarray:
    return np.stack([(scores + _BIAS >> tag * _LANE & _MASK) - _HALF for tag in (B, M, E)], -1)


@Kernel
def find_cuts(
    scores: np.ndarray, rules: np.ndarray, transitions: np.ndarray, spans: np.ndarray, cuts: np.ndarray
) -> None:
    """Sets `cuts` where a word begins, within each span. A span runs from a pad to a pad."""
    e_b, s_b, e_s, s_s = transitions[E, B], transitions[S, B], transitions[E, S], transitions[S, S]
    b_m, m_m, b_e, m_e = transitions[B, M], transitions[M, M], transitions[B, E], transitions[M, E]
    # For each tag, a bit says whether the symbol before it began a word.
    choices = np.empty(len(scores), np.uint8)
    for span in range(len(spans)):
        first, last = np.uint32(spans[span, 0]), np.uint32(spans[span, 1])
        b, m, e, s = -_BARRED, -_BARRED, -_BARRED, 0
        for at in range(first, last + np.uint32(1)):
            choices[at] = (
                int(s + s_b >= e + e_b) << B
                | int(b + b_m >= m + m_m) << M
                | int(b + b_e >= m + m_e) << E
                | int(s + s_s >= e + e_s) << S
            )
            lanes = scores[at] + _BIAS
            opening, going_on = _BARS[rules[at], 0], _BARS[rules[at], 1]
            b, m, e, s = (
                max(s + s_b, e + e_b) + ((lanes & _MASK) - _HALF - opening),
                max(b + b_m, m + m_m) + ((lanes >> _LANE & _MASK) - going_on),
                max(b + b_e, m + m_e) + ((lanes >> 2 * _LANE & _MASK) - going_on),
                max(s + s_s, e + e_s) - opening,
            )
        begins, ends = 1, 1
        for back in range(last - first + 1):
            here = np.uint32(last - back)
            cuts[here] = begins
            begins, ends = int(choices[here]) >> 2 * ends + (begins ^ ends ^ 1) & 1, begins


def tags_of(cuts: np.ndarray) -> np.ndarray:
    ends = np.append(cuts[1:], True)
    return 2 * ends + (cuts == ends)
