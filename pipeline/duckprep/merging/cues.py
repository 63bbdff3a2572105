"""What one message's wording says of its place in a request: logistic models over its characters and word classes."""

from functools import cache, lru_cache
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy.sparse import csr_matrix

from duckprep.core.kernels import kernel
from duckprep.core.text.codepoints import codepoints
from duckprep.core.text.letters import letters

SLOTS = 2**16
WEIGHTS = Path(__file__).with_name("data") / "cues.npy"
# The first columns of the weights: the message asks, and is a whole request. The next two: it opens one, closes one.
ASKS, WHOLE = 0, 1
# Of a longer message, half of this is read from each end.
_REACH = 48
_LINK = r"https?://[!-~]+"


def cues(texts: pa.StringArray) -> np.ndarray:
    """Log odds, a row for each text. Punctuation is not read, since most people type none."""
    return np.asarray(features(texts) @ _weights())


def wording(texts: pa.StringArray) -> pa.StringArray:
    """The letters that the models read."""
    bare = letters(pc.replace_substring_regex(texts, _LINK, ""))
    bare = pc.replace_substring_regex(pc.replace_substring_regex(bare, "[0-9]+", "0"), "[a-z]+", "a")
    return pc.replace_substring_regex(bare, f"^(.{{{_REACH // 2}}}).+(.{{{_REACH // 2}}})$", r"\1\2")


def features(texts: pa.StringArray) -> csr_matrix:
    bare = wording(texts)
    classes = list(map(_classes, bare.to_pylist()))
    slots, offsets = _slots(*codepoints(bare), *codepoints(pa.array(classes, pa.string())))
    return csr_matrix((np.ones(len(slots), np.float32), slots, offsets), (len(texts), SLOTS))


# A shard's messages are read twice: to join them, and to choose among the units.
@lru_cache(2**14)
def _classes(text: str) -> str:
    """One character for each word's class, so that they are read as a text is."""
    import rjieba

    return "".join([_class_letter(tag) for _, tag in rjieba.tag(text)])


@cache
def _class_letter(tag: str) -> str:
    return tag[0].upper() if tag in ("nr", "ns", "nt", "nz", "ul") else tag[0]


@cache
def _weights() -> np.ndarray:
    return np.load(WEIGHTS).astype(np.float32)


@kernel
def slot(template: int, codes: np.ndarray) -> int:
    value = template
    for code in codes:
        value = (value * 1_000_003 + code) % 2_147_483_647
    return (value * 2_654_435_761 >> 11) % SLOTS


@kernel
def _add_ngrams(template: int, text: np.ndarray, longest: int, slots: np.ndarray, count: int) -> int:
    slots[count] = slot(template + 10 + (len(text) if len(text) < 12 else 9 + len(text) // 4), text[:0])
    count += 1
    for size in range(1, 4):
        slots[count] = slot(template + size, text[:size])
        slots[count + 1] = slot(template + 3 + size, text[max(0, len(text) - size) :])
        count += 2
    for size in range(1, longest + 1):
        for at in range(len(text) - size + 1):
            slots[count] = slot(template, text[at : at + size])
            count += 1
    return count


@kernel
def _slots(
    codes: np.ndarray, code_at: np.ndarray, classes: np.ndarray, class_at: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    offsets = np.zeros(len(code_at), np.int64)
    slots = np.empty(2 * len(codes) + 3 * len(classes) + 14 * len(code_at), np.int32)
    for row in range(len(code_at) - 1):
        count = _add_ngrams(100, codes[code_at[row] : code_at[row + 1]], 2, slots, offsets[row])
        offsets[row + 1] = _add_ngrams(200, classes[class_at[row] : class_at[row + 1]], 3, slots, count)
    return slots[: offsets[-1]], offsets
