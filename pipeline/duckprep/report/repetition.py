"""Exact counts of the replies and queries that repeat, within the splits and between them."""

from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa

from duckprep.core.hashing import text_hashes
from duckprep.core.mixing import GOLDEN
from duckprep.core.schemas import SPLITS
from duckprep.core.storage import shard_paths
from duckprep.engine.base import Engine, Outcome
from duckprep.engine.counts import Metrics, nested
from duckprep.engine.groups import RowGroup, row_groups
from duckprep.engine.sinks import Exchange
from duckprep.report.counting import in_tasks

_SHOWN = 10
_ROWS_PER_BUCKET = 250_000
_PARTS = ("query", "reply", "pair")
# Texts travel as hashes. `place` is the first row that has the text, counted through all the splits.
_COUNTS = pa.schema({"part": pa.int8(), "hash": pa.uint64(), **dict.fromkeys(("place", *SPLITS), pa.int64())})


@dataclass(frozen=True)
class Repeated:
    text: str
    by_split: list[int]


@dataclass(frozen=True)
class Repetition:
    commonest: dict[str, list[Repeated]]  # for `query` and `reply`
    metrics: Metrics


@dataclass(frozen=True)
class _Rows:
    """Where a row group lies among the rows of all the splits."""

    split: str
    start: int


def count_repetition(engine: Engine, splits: Path, scratch: Path) -> Repetition:
    pieces, total = [], 0
    for split in SPLITS:
        for group in row_groups(shard_paths(splits / split), ["query", "reply"]):
            pieces.append((_Rows(split, total), group))
            total += group.size
    exchange = Exchange(scratch / "texts", _COUNTS, total // _ROWS_PER_BUCKET + 1)
    engine.run(_count_texts, zip(filter(None, in_tasks(pieces))), {"counts": exchange}, "report")

    counts: Counter[str] = Counter()
    commonest = _COUNTS.empty_table().to_pandas()
    most_in_train = 0
    for found, in_train, most in engine.map(_read_bucket, zip(exchange.buckets()), "report"):
        commonest = _commonest(pd.concat([commonest, found]))
        counts.update(in_train)
        most_in_train = max(most_in_train, most)

    def repeated(part: str) -> list[Repeated]:
        rows = commonest[commonest["part"] == _PARTS.index(part)].to_dict("records")
        return [Repeated(_text_at(pieces, row["place"], part), [row[split] for split in SPLITS]) for row in rows]

    metrics = {**nested(counts), "commonest_train_reply": most_in_train}
    return Repetition({part: repeated(part) for part in ("reply", "query")}, metrics)


def _count_texts(pieces: list[tuple[_Rows, RowGroup]]) -> Outcome:
    """Sums before the exchange, so that a reply that fills the corpus does not fill a bucket."""
    frames = []
    for rows, group in pieces:
        table = group.load()
        query, reply = text_hashes(table["query"]), text_hashes(table["reply"])
        columns = {"place": rows.start + np.arange(len(table)), **{split: int(split == rows.split) for split in SPLITS}}
        for part, hashes in enumerate((query, reply, query * GOLDEN + reply)):
            frames.append(pd.DataFrame({"part": part, "hash": hashes, **columns}))
    counts = _summed(pd.concat(frames))
    return Outcome({"counts": pa.Table.from_pandas(counts.assign(bucket=counts["hash"]))})


def _read_bucket(table: pa.Table) -> tuple[pd.DataFrame, dict[str, int], int]:
    """The commonest texts, the evaluation rows that train repeats, and the rows of train's commonest reply."""
    counts = _summed(table.to_pandas(use_threads=False))
    in_train = {
        part: counts[(counts["part"] == _PARTS.index(part)) & (counts["train"] > 0)] for part in ("reply", "pair")
    }
    seen = {
        f"{part}_in_train/{split}": int(rows[split].sum()) for part, rows in in_train.items() for split in SPLITS[1:]
    }
    return _commonest(counts), seen, int(in_train["reply"]["train"].to_numpy().max(initial=0))


def _summed(counts: pd.DataFrame) -> pd.DataFrame:
    groups = counts.groupby(["part", "hash"], sort=False, as_index=False)
    return groups.agg({"place": "min", **dict.fromkeys(SPLITS, "sum")})


def _commonest(counts: pd.DataFrame) -> pd.DataFrame:
    counts = counts.assign(total=counts[list(SPLITS)].sum(axis=1))
    repeated = counts[counts["total"] > 1].sort_values(["total", "place"], ascending=[False, True])
    return repeated.groupby("part").head(_SHOWN).drop(columns="total")


def _text_at(pieces: list[tuple[_Rows, RowGroup]], place: int, column: str) -> str:
    rows, group = next(piece for piece in reversed(pieces) if piece[0].start <= place)
    return group.load()[column][place - rows.start].as_py()
