"""The cheap screen: which passages would be likelier with one character changed."""

from collections.abc import Callable, Iterable
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from duckprep.core.atomic import atomic_write
from duckprep.core.kernels import kernel
from duckprep.core.mixing import extend_key
from duckprep.core.text.arrays import strings
from duckprep.core.text.codepoints import codepoints
from duckprep.engine.base import Engine, Task
from duckprep.models.ngrams import END, START, Counts, look_up, probability, shipped_table, symbols
from duckprep.spelling.confusions import Confusions, confusions, rank_of
from duckprep.spelling.habits import SLIP, habits, key_of

# In nats: how much likelier the changed text must be, after subtracting the cost of making that typo.
THRESHOLD = 1.0
# A passage is this many characters to either side of the suspect ones.
_REACH = 8
_CANDIDATES = 16
# A character is looked into only if it and the next one are this unlikely together.
_UNLIKELY_PAIR = np.exp(-11.0)
# The corpus makes a character at most this much likelier than the shipped model does, so that a typo is not
# learnt by repetition. A name still shows itself by the next character, if that is mostly the same one.
_MOST_TRUST = 8.0
_STATISTICS, _STOCK = "trigrams.npy", "stock.npy"
# A stock message always passes: BERT reads it once for all its copies. These limits are for a shard.
_LEAST_COPIES, _MOST_STOCK = 10, 200
# More text than this changes the statistics little, and costs time.
_MOST_SHARDS = 32
_MOST_SHARD_CHARACTERS = 2_000_000


def corpus_statistics(engine: Engine, texts_of: Callable[..., Any], tasks: Iterable[Task], folder: Path) -> None:
    """Writes what the screen knows of this corpus. `texts_of(*task)` gives a shard's texts."""
    tasks = list(tasks)
    spread = tasks[:: max(1, -(-len(tasks) // _MOST_SHARDS))]
    counts, stock = Counts(), np.zeros(0, np.int64)
    for more_counts, more_stock in engine.map(partial(_count, texts_of), spread, "Counting characters"):
        counts, stock = counts + more_counts, np.union1d(stock, more_stock)
    with atomic_write(folder) as draft:
        draft.mkdir()
        np.save(draft / _STATISTICS, counts.table())
        np.save(draft / _STOCK, stock)


def _count(texts_of: Callable[..., Any], *task: Any) -> tuple[Counts, np.ndarray]:
    """A shard's trigrams, from one copy of each message, and the keys of its stock messages."""
    texts, copies = strings(texts_of(*task)).drop_null().value_counts().flatten()
    commonest = np.argsort(-copies.to_numpy(), kind="stable")[:_MOST_STOCK]
    stock = texts.take(commonest[copies.to_numpy()[commonest] >= _LEAST_COPIES])
    counted = texts.filter(np.cumsum(pc.utf8_length(texts)) <= _MOST_SHARD_CHARACTERS)
    return Counts.of(counted), _keys(*codepoints(stock))


class Screen:
    def __init__(self, statistics_folder: Path | None = None) -> None:
        self._corpus = np.load(statistics_folder / _STATISTICS) if statistics_folder else Counts().table()
        self._stock = np.load(statistics_folder / _STOCK) if statistics_folder else np.zeros(0, np.int64)

    def passages(self, texts: pa.StringArray, threshold: float = THRESHOLD) -> np.ndarray:
        """A row for each text: where its suspect passage starts and ends. Both are 0 if it has none."""
        distinct = texts.dictionary_encode(null_encoding="encode")
        codes, offsets = codepoints(distinct.dictionary)
        spans = _passages(shipped_table(), self._corpus, _channel(), symbols(codes), offsets, np.exp(threshold))
        stock = np.isin(_keys(codes, offsets), self._stock)
        spans[stock, 0], spans[stock, 1] = 0, np.diff(offsets)[stock]
        return spans[distinct.indices.to_numpy()]


@cache
def _channel() -> Confusions:
    """The confusion table, with a lower cost for the slips that people were seen to make."""
    return confusions()._replace(costs=_lowered_costs(confusions(), habits()))


@kernel
def _lowered_costs(table: Confusions, counts: np.ndarray) -> np.ndarray:
    costs = table.costs.copy()
    for rank, typed in enumerate(table.characters):
        for pair in range(table.starts[rank], min(table.starts[rank + 1], table.starts[rank] + _CANDIDATES)):
            seen = look_up(counts, key_of(SLIP, typed, table.characters[table.intended[pair]], 0))
            costs[pair] -= np.log1p(min(seen, 5))
    return costs


@kernel
def _keys(codes: np.ndarray, offsets: np.ndarray) -> np.ndarray:
    keys = np.zeros(len(offsets) - 1, np.int64)
    for row in range(len(keys)):
        for code in codes[offsets[row] : offsets[row + 1]]:
            keys[row] = extend_key(keys[row], code)
    return keys


@kernel
def _passages(
    shipped: np.ndarray,
    corpus: np.ndarray,
    table: Confusions,
    codes: np.ndarray,
    offsets: np.ndarray,
    factor: float,
) -> np.ndarray:
    spans = np.zeros((len(offsets) - 1, 2), np.int64)
    longest = np.diff(offsets).max() if len(spans) else 0
    text, chances = np.full(longest + 4, START, np.int64), np.ones((2, longest + 4))
    for row in range(len(spans)):
        end = offsets[row + 1] - offsets[row] + 2
        for at in range(2, end):
            text[at] = codes[offsets[row] + at - 2]
        text[end] = END
        first, last = _suspects(shipped, corpus, table, text, end, chances[0], chances[1], factor)
        if last:
            spans[row] = max(first - 2 - _REACH, 0), min(last - 1 + _REACH, end - 2)
    return spans


@kernel
def _suspects(
    shipped: np.ndarray,
    corpus: np.ndarray,
    table: Confusions,
    text: np.ndarray,
    end: int,
    chances: np.ndarray,
    wary_chances: np.ndarray,
    factor: float,
) -> tuple[int, int]:
    """The first and the last place in `text` where a change gains enough. The last is 0 if there is none."""
    earliest, latest = end, 0
    for at in range(2, end + 1):
        first, second, third = text[at - 2], text[at - 1], text[at]
        usual, local = probability(shipped, first, second, third), probability(corpus, first, second, third)
        wary_chances[at] = min((usual + local) / 2, _MOST_TRUST * usual)
        chances[at] = (usual + local) / 2 if local > 0.5 else wary_chances[at]
    chances[end + 1] = 1
    for at in range(2, end):
        if wary_chances[at] * chances[at + 1] >= _UNLIKELY_PAIR:
            continue
        # Only now, since handing over the table counts a reference to each of its arrays.
        rank = rank_of(table, text[at])
        if rank < 0:
            continue
        bar = factor * wary_chances[at] * chances[at + 1] * chances[at + 2]
        before, after = text[at - 1], text[at + 1]
        for pair in range(table.starts[rank], min(table.starts[rank + 1], table.starts[rank] + _CANDIDATES)):
            rival = np.int64(table.characters[table.intended[pair]])
            left, right = extend_key(extend_key(0, before), rival), extend_key(extend_key(0, rival), after)
            if not (look_up(shipped, left) or look_up(shipped, right) or look_up(corpus, left)):
                continue
            chance = np.exp(-table.costs[pair]) * _mean_probability(shipped, corpus, text[at - 2], before, rival)
            if chance > bar:
                chance *= _mean_probability(shipped, corpus, before, rival, after)
            if chance > bar and at + 1 < end:
                chance *= _mean_probability(shipped, corpus, rival, after, text[at + 2])
            if chance > bar:
                earliest, latest = min(earliest, at), at
                break
    return earliest, latest


@kernel
def _mean_probability(shipped: np.ndarray, corpus: np.ndarray, first: int, second: int, third: int) -> float:
    return (probability(shipped, first, second, third) + probability(corpus, first, second, third)) / 2
