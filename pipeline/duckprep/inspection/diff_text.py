"""What `duckprep diff` prints."""

import json
from collections.abc import Iterator
from typing import Any

from duckprep.core.text.visible import start_to_show, visible

_SHOWN = 60
_MOST_INPUTS = 10
_COLUMNS = ("old", "new", "added", "removed", "moved_in", "moved_out", "changed")
_KINDS = ("added", "removed", "changed", "moved")


def format_diff(changes: dict[str, Any]) -> str:
    parts = [
        _totals(changes),
        _causes(changes),
        _by_split(changes),
        _columns(changes),
        *(_examples(changes, kind) for kind in changes["examples"]),
        _source_only(changes),
    ]
    return "\n\n".join(filter(None, ("\n".join(map(visible, part)) for part in parts)))


def _totals(changes: dict[str, Any]) -> Iterator[str]:
    rows = changes["rows"]
    if changes["same_rows"]:
        yield f"The rows are the same ({rows['unchanged']:,})."
    elif any(rows[kind] for kind in _KINDS):
        yield "Rows: " + ", ".join(f"{rows[kind]:,} {kind}" for kind in _KINDS) + "."
    else:
        yield "No row was added, removed, changed or moved."
    if "segmenter" in changes["models"]:
        yield "The segmenter changed, so scores on the old and the new splits are not comparable."
    if rows["tokens_only"]:
        yield f"Rows that differ in their tokens alone: {rows['tokens_only']:,}."


def _source_only(changes: dict[str, Any]) -> Iterator[str]:
    if count := changes["rows"]["source_only"]:
        yield f"Rows that differ in source_file or source_line alone: {count:,}."


def _causes(changes: dict[str, Any]) -> Iterator[str]:
    lines = [
        f"  {prefix}{name}: {_json(values['old'])} → {_json(values['new'])}"
        for group, prefix in {"parameters": "", "models": "model of ", "versions": "version of "}.items()
        for name, values in changes[group].items()
    ]
    for kind, names in changes["inputs"].items():
        if names:
            more = f" and {len(names) - _MOST_INPUTS:,} more" * (len(names) > _MOST_INPUTS)
            lines.append(f"  inputs {kind}: {', '.join(names[:_MOST_INPUTS])}{more}")
    if lines:
        yield from ["What they were made from", *lines]
    elif changes["same_rows"]:
        yield "So are the parameters, models and inputs."
    else:
        yield "Parameters, models and inputs are the same. A file that a parameter names may have changed."


def _by_split(changes: dict[str, Any]) -> Iterator[str]:
    if not any(changes["rows"][kind] for kind in _KINDS):
        return
    yield " " * 11 + "".join(f"{name.replace('_', ' '):>11}" for name in _COLUMNS)
    for split, counts in changes["splits"].items():
        yield f"{split:<11}" + "".join(f"{counts[name]:>11,}" for name in _COLUMNS)


def _columns(changes: dict[str, Any]) -> Iterator[str]:
    groups = {
        "Changed columns": [f"{name} {count:,}" for name, count in changes["changed_columns"].items()],
        "Added columns": changes["added_columns"],
        "Removed columns": changes["removed_columns"],
        "Moves": [f"{move['from']} → {move['to']} {move['rows']:,}" for move in changes["moves"]],
    }
    return (f"{title}: {', '.join(items)}" for title, items in groups.items() if items)


def _examples(changes: dict[str, Any], kind: str) -> Iterator[str]:
    if examples := changes["examples"][kind]:
        yield f"{kind.replace('_', ' ').capitalize()} ({len(examples)} of {changes['rows'][kind]:,})"
    for example in examples:
        splits = " → ".join(dict.fromkeys(filter(None, (example["old_split"], example["new_split"]))))
        yield f"  {example['sample_id']}  {splits}"
        if kind not in ("changed", "tokens_only"):
            yield "    " + "  →  ".join(visible(example[side] or "", _SHOWN) for side in ("query", "reply"))
            continue
        for name, values in example["columns"].items():
            old, new = _from_where_they_part(_json(values["old"]), _json(values["new"]))
            yield f"    {name}: {old} → {new}"


def _from_where_they_part(old: str, new: str) -> list[str]:
    start = start_to_show(old, new, _SHOWN)
    return ["…" * bool(start) + visible(text[start:], _SHOWN) for text in (old, new)]


def _json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)
