"""Which rows differ between two splits folders. Rows meet by `sample_id`, one bucket on disk at a time."""

from collections import Counter
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from duckprep.core.schemas import SPLITS
from duckprep.engine.addresses import addresses, row_of, shard_of
from duckprep.engine.base import Engine, Outcome
from duckprep.engine.groups import RowGroup
from duckprep.engine.sinks import Exchange
from duckprep.inspection.digests import digest

ROWS_PER_BUCKET = 100_000
_KINDS = ("added", "removed", "changed", "moved", "tokens_only")
# A new segmenter changes these in rows whose text is the same.
_TOKEN_COLUMNS = ("query_tokens", "reply_tokens")
# A line that is added to a log changes these in every row after it.
_SOURCE_COLUMNS = ("source_file", "source_line")


def split_of(group: RowGroup) -> str:
    return group.path.parent.name


def compare_rows(
    engine: Engine, old: list[RowGroup], new: list[RowGroup], columns: list[str], examples: int, folder: Path
) -> tuple[Counter[str], dict[str, list[dict[str, Any]]]]:
    """Counts such as `added/train`, `columns/query` and `moves/train/test`, and examples of each kind."""
    schema = pa.schema(
        {
            "sample_id": pa.string(),
            "split": pa.int8(),
            "address": pa.int64(),
            "hashes": pa.list_(pa.uint64(), len(columns)),
        }
    )
    count = sum(group.size for group in [*old, *new]) // (2 * ROWS_PER_BUCKET) + 1
    exchanges = [Exchange(folder / name, schema, count) for name in ("old", "new")]
    for groups, exchange in zip((old, new), exchanges, strict=True):
        tasks = [(group, number, SPLITS.index(split_of(group))) for number, group in enumerate(groups)]
        engine.run(partial(_hash_rows, columns=columns), tasks, {"rows": exchange}, "diff: read")

    counts: Counter[str] = Counter()
    firsts: dict[str, list[_Example]] = {kind: [] for kind in _KINDS}
    buckets = zip(*(exchange.buckets() for exchange in exchanges), strict=True)
    for part, found in engine.map(partial(_match, columns=columns, most=examples), buckets, "diff: compare"):
        counts.update(part)
        firsts = {kind: sorted([*firsts[kind], *found[kind]])[:examples] for kind in _KINDS}
    return counts, {kind: list(_example_rows(found, old, new, columns)) for kind, found in firsts.items()}


# The old and the new row's address; -1 for none.
_Example = tuple[int, int]


def _hash_rows(rows: pa.Table, group: int, split: int, columns: list[str]) -> Outcome:
    hashes = np.column_stack([digest(rows[name].combine_chunks()) for name in columns])
    table = {
        "sample_id": rows["sample_id"],
        "split": np.full(len(rows), split),
        "address": addresses(group, np.arange(len(rows))),
        "hashes": pa.FixedSizeListArray.from_arrays(hashes.ravel(), len(columns)),
        "bucket": hashes[:, columns.index("sample_id")],
    }
    return Outcome({"rows": pa.table(table)})


def _match(
    old: pa.Table, new: pa.Table, columns: list[str], most: int
) -> tuple[Counter[str], dict[str, list[_Example]]]:
    partner = pc.index_in(new["sample_id"], old["sample_id"].combine_chunks())
    added = new.filter(partner.is_null())
    removed = old.filter(pc.invert(pc.is_in(old["sample_id"], new["sample_id"].combine_chunks())))
    old, new = old.take(partner.drop_null()), new.filter(partner.is_valid())
    before, after = (pc.list_flatten(side["hashes"]).to_numpy().reshape(-1, len(columns)) for side in (old, new))
    differs = before != after
    is_token, is_source = np.isin(columns, _TOKEN_COLUMNS), np.isin(columns, _SOURCE_COLUMNS)
    changed = differs[:, ~is_token & ~is_source].any(axis=1)
    tokens_only = differs[:, is_token].any(axis=1) & ~changed
    source_only = differs[:, is_source].any(axis=1) & ~changed & ~tokens_only
    origin, target = old["split"].to_numpy(), new["split"].to_numpy()
    moved = origin != target

    apart = {"unchanged": ~differs.any(axis=1) & ~moved, "tokens_only": tokens_only, "source_only": source_only}
    counts = Counter({kind: int(rows.sum()) for kind, rows in apart.items()})
    for kind, splits in {
        "added": added["split"].to_numpy(),
        "removed": removed["split"].to_numpy(),
        "changed": target[changed],
    }.items():
        counts.update({f"{kind}/{SPLITS[split]}": int(size) for split, size in enumerate(np.bincount(splits))})
    by_column = (differs[changed] & ~is_source).sum(axis=0)
    counts.update({f"columns/{name}": int(size) for name, size in zip(columns, by_column, strict=True)})
    counts.update(f"moves/{SPLITS[a]}/{SPLITS[b]}" for a, b in zip(origin[moved], target[moved], strict=True))

    examples = np.column_stack([old["address"].to_numpy(), new["address"].to_numpy()])
    found = {
        "added": [(-1, address) for address in np.sort(added["address"].to_numpy())[:most].tolist()],
        "removed": [(address, -1) for address in np.sort(removed["address"].to_numpy())[:most].tolist()],
        "changed": _first_examples(examples[changed], most),
        "moved": _first_examples(examples[moved], most),
        "tokens_only": _first_examples(examples[tokens_only], most),
    }
    return counts, found


def _first_examples(examples: np.ndarray, most: int) -> list[_Example]:
    return [tuple(example) for example in examples[np.lexsort(examples.T[::-1])[:most]].tolist()]


def _example_rows(
    examples: list[_Example], old: list[RowGroup], new: list[RowGroup], columns: list[str]
) -> Iterator[dict[str, Any]]:
    befores, afters = _fetch(old, [e[0] for e in examples]), _fetch(new, [e[1] for e in examples])
    for old_address, new_address in examples:
        before, after = befores.get(old_address, {}), afters.get(new_address, {})
        row = after or before
        yield {
            **{name: row.get(name) for name in ("sample_id", "query", "reply")},
            "old_split": before.get("split"),
            "new_split": after.get("split"),
            "columns": {
                name: {"old": before[name], "new": after[name]}
                for name in columns
                if before and after and name not in _SOURCE_COLUMNS and before[name] != after[name]
            },
        }


def _fetch(groups: list[RowGroup], wanted: list[int]) -> dict[int, dict[str, Any]]:
    """The rows at these addresses."""
    present = np.array([address for address in wanted if address >= 0], np.int64)
    rows = {}
    for number in np.unique(shard_of(present)):
        group, own = groups[number], present[shard_of(present) == number]
        for address, row in zip(own.tolist(), group.load().take(row_of(own)).to_pylist(), strict=True):
            rows[address] = {**row, "split": split_of(group)}
    return rows
