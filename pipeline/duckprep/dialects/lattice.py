"""Kernels that cut text into its likeliest words, and report the dialect words among them."""

import numpy as np

from duckprep.core.kernels import inline_kernel, kernel
from duckprep.core.mixing import mix

PAIR_SLOTS = 1 << 20
_UNKNOWN_COST = 16.0
_LONGEST_TITLE, _LONGEST_HANDLE = 40, 16
TITLE_OPEN, TITLE_CLOSE = ord("《"), ord("》")
_AT, _HANDLE_ENDS, _HANDLE_MARKS = ord("@"), tuple(map(ord, ":： \u2005")), tuple(map(ord, "_-"))
_EDGE, _NUMBER, _LATIN, _OTHER = b"xmeo"


@kernel
def fold_codes(codes: np.ndarray, folding: np.ndarray) -> np.ndarray:
    for at in range(len(codes)):
        if codes[at] < len(folding):
            codes[at] = folding[codes[at]]
    return codes


@inline_kernel
def _extend(key: np.uint64, code: int) -> np.uint64:
    return mix(key + np.uint64(code + 1))


@inline_kernel
def _slot(keys: np.ndarray, key: np.uint64) -> int:
    slot = np.int64(key >> np.uint64(33)) & (len(keys) - 1)
    while keys[slot] != 0 and keys[slot] != key:
        slot = (slot + 1) & (len(keys) - 1)
    return int(slot)


@inline_kernel
def _pair(first: int, second: int) -> int:
    return (first * 40_503 + second) & (PAIR_SLOTS - 1)


@kernel
def insert(codes: np.ndarray, offsets: np.ndarray, keys: np.ndarray, ids: np.ndarray) -> np.ndarray:
    """Fills a hash table with words and their prefixes. A word's id is the index of its first copy."""
    found = np.empty(len(offsets) - 1, np.int32)
    for word in range(len(found)):
        key, slot = np.uint64(0), -1
        for at in range(offsets[word], offsets[word + 1]):
            key = _extend(key, codes[at])
            slot = _slot(keys, key)
            keys[slot] = key
        if slot >= 0 and ids[slot] < 0:
            ids[slot] = word
        found[word] = ids[slot] if slot >= 0 else word
    return found


@kernel
def openings(codes: np.ndarray, offsets: np.ndarray, wanted: np.ndarray) -> np.ndarray:
    """Marks the first two characters of each wanted word, so that clauses with none can be skipped."""
    marks = np.zeros(PAIR_SLOTS, np.bool_)
    for word in np.flatnonzero(wanted):
        at = offsets[word]
        marks[_pair(codes[at], codes[at + 1] if at + 1 < offsets[word + 1] else 0)] = True
    return marks


@inline_kernel
def _class_of(code: int) -> int:
    if 0x3400 <= code < 0xA000 or 0x20000 <= code < 0x32400:
        return _OTHER
    code -= 0xFEE0 if 0xFF10 <= code <= 0xFF5A else 0
    return _NUMBER if 0x30 <= code <= 0x39 else _LATIN if 0x61 <= code | 0x20 <= 0x7A else _EDGE


@inline_kernel
def _past_quoted(text: np.ndarray, start: int) -> int:
    """The place after the title or the @handle that opens at `start`, or else after that one character."""
    if start < len(text) and text[start] in (TITLE_OPEN, _AT):
        title = text[start] == TITLE_OPEN
        for at in range(start + 1, min(start + 1 + (_LONGEST_TITLE if title else _LONGEST_HANDLE), len(text))):
            if text[at] == TITLE_CLOSE if title else text[at] in _HANDLE_ENDS:
                return at + 1
            if not title and _class_of(text[at]) == _EDGE and text[at] not in _HANDLE_MARKS:
                break
            if not title and at + 1 == len(text):
                return len(text)
    return start + 1


@kernel
def _cut(
    clause: np.ndarray,
    keys: np.ndarray,
    ids: np.ndarray,
    costs: np.ndarray,
    best: np.ndarray,
    steps: np.ndarray,
) -> None:
    """Viterbi from the right: `steps[i]` is the end and the id of the word to take at i."""
    best[len(clause)] = 0
    for start in range(len(clause) - 1, -1, -1):
        best[start] = best[start + 1] + _UNKNOWN_COST
        steps[start, 0], steps[start, 1] = start + 1, -1
        key = np.uint64(0)
        for at in range(start, len(clause)):
            key = _extend(key, clause[at])
            slot = _slot(keys, key)
            if keys[slot] == 0:
                break
            word = ids[slot]
            if word >= 0 and costs[word] + best[at + 1] <= best[start]:
                best[start] = costs[word] + best[at + 1]
                steps[start, 0], steps[start, 1] = at + 1, word


@kernel
def find(
    codes: np.ndarray,
    offsets: np.ndarray,
    keys: np.ndarray,
    ids: np.ndarray,
    costs: np.ndarray,
    classes: np.ndarray,
    wanted: np.ndarray,
    marks: np.ndarray,
    common: float,
) -> np.ndarray:
    """A row for each wanted word: its text, start, end and id, and the classes of its two neighbours.

    Titles in 《》 and @handles are quoted, not spoken, and are passed over. So is a word whose first character
    was taken from one that costs less than `common`, as in 价/格个.
    """
    hits = np.empty((len(codes), 6), np.int32)
    best, steps = np.empty(len(codes) + 1), np.empty((len(codes), 2), np.int32)
    count = 0
    for row in range(len(offsets) - 1):
        text = codes[offsets[row] : offsets[row + 1]]
        start = 0
        while start < len(text):
            end, marked = start, False
            while end < len(text) and _class_of(text[end]) != _EDGE:
                following = text[end + 1] if end + 1 < len(text) else 0
                marked |= marks[_pair(text[end], 0)] | marks[_pair(text[end], following)]
                end += 1
            if marked:
                _cut(text[start:end], keys, ids, costs, best, steps)
                at, before, pending, after_single = 0, _EDGE, False, False
                while at < end - start:
                    stop, word = steps[at, 0], steps[at, 1]
                    kind = classes[word] if word >= 0 else _class_of(text[start + at])
                    if pending:
                        hits[count - 1, 5] = kind
                    pending = 0 <= word < len(wanted) and wanted[word]
                    if pending and after_single and stop - at > 1:
                        pair = ids[_slot(keys, _extend(_extend(np.uint64(0), text[start + at - 1]), text[start + at]))]
                        pending = pair < len(wanted) or costs[pair] >= common
                    if pending:
                        for column, value in enumerate((row, start + at, start + stop, word + 0, before, _EDGE)):
                            hits[count, column] = value
                        count += 1
                    at, before, after_single = stop, kind, stop - at == 1
            start = _past_quoted(text, end)
    return hits[:count].copy()


@kernel
def add_up(hits: np.ndarray, bounds: np.ndarray, divisors: np.ndarray) -> np.ndarray:
    """The least and the most evidence of each text for each dialect: its words' `Cues.bounds`, over its divisor."""
    totals = np.zeros((2, len(divisors), bounds.shape[2]))
    for hit in range(len(hits)):
        text, word = hits[hit, 0], hits[hit, 3]
        most = 2 if hits[hit, 5] == _EDGE else 1
        for dialect in range(bounds.shape[2]):
            totals[0, text, dialect] += bounds[word, 0, dialect]
            totals[1, text, dialect] += bounds[word, most, dialect]
        if divisors[text] != 1 and (hit + 1 == len(hits) or hits[hit + 1, 0] != text):
            totals[:, text] /= divisors[text]
    return totals


@kernel
def count_owned(codes: np.ndarray, offsets: np.ndarray, owners: np.ndarray, dialects: int) -> np.ndarray:
    """For each text and dialect, the characters before any title or handle that `owners` gives to that dialect."""
    counts = np.zeros((len(offsets) - 1, dialects), np.int32)
    for row in range(len(counts)):
        for code in codes[offsets[row] : offsets[row + 1]]:
            if code in (TITLE_OPEN, _AT):
                break
            if code < len(owners) and owners[code] >= 0:
                counts[row, owners[code]] += 1
    return counts
