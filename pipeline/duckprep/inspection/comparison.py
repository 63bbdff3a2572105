"""What changed between two splits folders: their rows, and what they were made from."""

import filecmp
import tempfile
from pathlib import Path
from typing import Any

from duckprep.core.errors import DuckprepError
from duckprep.core.manifest import read_manifest
from duckprep.core.schemas import SPLITS
from duckprep.core.storage import open_parquet, shard_paths
from duckprep.engine.base import Engine
from duckprep.engine.counts import nested
from duckprep.engine.groups import RowGroup, row_groups
from duckprep.inspection.row_changes import compare_rows, split_of


def compare(engine: Engine, old: Path, new: Path, examples: int = 3) -> dict[str, Any]:
    """Plain values, fit for JSON. A row that both moved and changed counts as both."""
    before, after = read_manifest(old), read_manifest(new)
    (old_groups, old_columns), (new_groups, new_columns) = _groups_and_columns(old), _groups_and_columns(new)
    # A sample is in one file only, so files with the same bytes need not be read as rows.
    equal = {
        name
        for name in (path.relative_to(old) for path in {group.path for group in old_groups})
        if (new / name).is_file() and filecmp.cmp(old / name, new / name, shallow=False)
    }
    old_rest = [group for group in old_groups if group.path.relative_to(old) not in equal]
    new_rest = [group for group in new_groups if group.path.relative_to(new) not in equal]
    columns = [name for name in new_columns if name in old_columns]
    with tempfile.TemporaryDirectory(prefix="duckprep-diff-") as folder:
        counts, found = compare_rows(engine, old_rest, new_rest, columns, examples, Path(folder))

    moves = nested(+counts).get("moves", {})
    splits = {
        split: {
            "old": _size(old_groups, split),
            "new": _size(new_groups, split),
            **{kind: counts[f"{kind}/{split}"] for kind in ("added", "removed", "changed")},
            "moved_in": sum(counts[f"moves/{other}/{split}"] for other in SPLITS),
            "moved_out": sum(moves.get(split, {}).values()),
        }
        for split in SPLITS
    }
    rows = {kind: sum(split[kind] for split in splits.values()) for kind in ("added", "removed", "changed")}
    rows["moved"] = sum(split["moved_in"] for split in splits.values())
    apart = {kind: counts[kind] for kind in ("tokens_only", "source_only")}
    only_old, only_new = ([name for name in side if name not in columns] for side in (old_columns, new_columns))
    return {
        "same_rows": not any([*rows.values(), *apart.values(), only_old, only_new]),
        "rows": {**rows, "unchanged": counts["unchanged"] + _size(new_groups) - _size(new_rest), **apart},
        "splits": splits,
        "moves": [{"from": a, "to": b, "rows": moves[a][b]} for a in SPLITS for b in SPLITS if b in moves.get(a, ())],
        "changed_columns": {name: counts[f"columns/{name}"] for name in columns if counts[f"columns/{name}"]},
        "removed_columns": only_old,
        "added_columns": only_new,
        "examples": found,
        **{name: _differing(before.get(name, {}), after.get(name, {})) for name in ("parameters", "models")},
        "versions": _differing(*({key: side.get(key) for key in ("duckprep", "format")} for side in (before, after))),
        "inputs": _inputs(before, after),
    }


def _groups_and_columns(folder: Path) -> tuple[list[RowGroup], list[str]]:
    """The row groups of the four splits, and their columns."""
    groups: list[RowGroup] = []
    columns: list[str] = []
    for split in SPLITS:
        if not (paths := shard_paths(folder / split)):
            raise DuckprepError(f"{folder / split} holds no Parquet file. Name a complete splits folder.")
        for path in paths:
            with open_parquet(path) as file:
                columns = columns or file.schema_arrow.names
                if "sample_id" not in columns or file.schema_arrow.names != columns:
                    raise DuckprepError(f"{path}: its columns are not those that duckprep wrote.")
        groups += row_groups(paths)
    return groups, columns


def _size(groups: list[RowGroup], split: str | None = None) -> int:
    return sum(group.size for group in groups if split in (None, split_of(group)))


def _differing(old: dict[str, Any], new: dict[str, Any]) -> dict[str, dict[str, Any]]:
    return {key: {"old": old.get(key), "new": new.get(key)} for key in old | new if old.get(key) != new.get(key)}


def _differ(old: dict[str, Any], new: dict[str, Any]) -> bool:
    """Format 1 describes a file by other fields, which cannot be compared with today's."""
    return any(old[key] != new[key] for key in old.keys() & new.keys())


def _inputs(*manifests: dict[str, Any]) -> dict[str, list[str]]:
    old, new = ({file["name"]: file for file in manifest.get("inputs", [])} for manifest in manifests)
    return {
        "added": [name for name in new if name not in old],
        "removed": [name for name in old if name not in new],
        "changed": [name for name in new if name in old and _differ(old[name], new[name])],
    }
