"""Which column of a table of replies holds the sample ids, and which the replies."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from duckprep.core.errors import DuckprepError
from duckprep.core.schemas import SAMPLES

if TYPE_CHECKING:
    import pandas as pd

KEYS = ("sample_id", "sampleid", "id")
# An earlier group wins: a table made from a split keeps the reference in `reply`, beside the model's column.
_REPLY_NAMES = (
    ("hypothesis", "hyp", "prediction", "predict", "pred", "generated", "generated_text", "generation"),
    ("model_reply", "model_output", "output", "completion", "response", "answer"),
    ("reply", "text", "content"),
)
REPLIES = sum(_REPLY_NAMES, ())
UNNAMED_INDEX = "(unnamed index)"
# pandas' index: as it is written to CSV, as it is once read and written again, and in Parquet.
_INDEX = re.compile(rf"{re.escape(UNNAMED_INDEX)}|unnamed:_0|_index_level_0_")
_LIKE_A_KEY = re.compile(r"(?:.*_)?(?:q?id|idx|index|key|no|row|line)|.*(?:编号|序号)")


def key_column(path: Path, table: "pd.DataFrame", ids: Sequence[str]) -> str | None:
    """The column that holds the sample ids, whatever its name. None where the rows are to be taken in order."""
    stripped = {name: table[name].dropna().str.strip() for name in table}
    for name in sorted(table, key=lambda name: name not in KEYS):
        found = stripped[name][stripped[name].isin(ids)]
        # Where the ids are line numbers, any column of numbers holds some.
        if len(found) * 2 > min(len(table), len(ids)) and (name in KEYS or not found.iloc[0].isdigit()):
            return name
    return next((name for name in KEYS if name in table), None)


def numbered_order(table: "pd.DataFrame") -> tuple[str, list[int]] | None:
    """A column that numbers the rows in another order than they stand in, and the rows in its order."""
    for name in table:
        if _INDEX.fullmatch(name) or _LIKE_A_KEY.fullmatch(name):
            values = table[name].dropna().str.strip()
            numbers = [int(value) for value in values if value.isdecimal() and len(value) < 10]
            if len(set(numbers)) < len(table) or numbers == sorted(numbers):
                continue
            # An index keeps its gaps when rows are filtered. Other numbers with gaps need not count rows.
            if _INDEX.fullmatch(name) or max(numbers) - min(numbers) < len(table):
                return name, sorted(range(len(table)), key=numbers.__getitem__)
    return None


def reply_column(path: Path, table: "pd.DataFrame", key: str | None, chosen: str | None) -> str:
    present = [name for name in table if name != key and not _INDEX.fullmatch(name)]
    if chosen is not None:
        found = [chosen] if chosen in present else []
    else:
        found = next(filter(None, ([name for name in present if name in tier] for tier in _REPLY_NAMES)), present)
    if len(found) != 1:
        problem = f"has no column `{chosen}`" if chosen else "does not show which column holds the replies"
        raise _unclear(path, problem, present)
    return found[0]


def refuse_references(path: Path, table: "pd.DataFrame", key: str | None, column: str) -> None:
    """For a column that turned out to hold the references: an error if another may hold the replies."""
    if column not in _REPLY_NAMES[-1]:
        return
    others = [name for name in table if name not in (key, column, *SAMPLES.names)]
    for name in others:
        if sum(not text.isascii() for text in table[name].dropna().unique()) * 2 > len(table):
            raise _unclear(path, f"`{column}` holds the references", [column, *others])


def _unclear(path: Path, problem: str, present: list[str]) -> DuckprepError:
    listed = ", ".join(name[:80] for name in present[:12]) or "none"
    return DuckprepError(
        f"{path}: {problem}. Beside the key it has {listed}. Call the "
        "replies' column `hypothesis`, or name it with --column (`score.column` in params.yaml)."
    )
