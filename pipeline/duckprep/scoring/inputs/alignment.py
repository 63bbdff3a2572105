"""What a table's other columns say about the row that each reply answers.

LLaMA-Factory writes `prompt` (the whole dialogue in its chat template) and `label`, and ms-swift writes `labels`.
Neither writes an id, and both can drop or reorder rows.
"""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from difflib import SequenceMatcher
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from duckprep.core.errors import DuckprepError
from duckprep.core.text.arrays import strings
from duckprep.scoring.inputs import columns
from duckprep.scoring.inputs.splits import Split, describe_splits
from duckprep.scoring.text.reasoning import without_reasoning

if TYPE_CHECKING:
    import pandas as pd

_KINDS = {
    **dict.fromkeys(("label", "labels", "reference", "ref", "target", "gold", "ground_truth", "reply"), "reference"),
    **dict.fromkeys(("query", "question"), "query"),
    "prompt": "prompt",
}
# Decoding changes white space and may leave special tokens in.
_IGNORED = re.compile(r"<[|｜][^<>]*[|｜]>|</?s>|<unk>|<eos>|<end_of_turn>|[\s\ufffd]")
_ALIKE = 0.8  # A tokenizer drops the characters that it does not know.
_OPENING = 10  # characters
_ADVICE = "Make the replies again from these rows, or give each its `sample_id`."


class Clue(NamedTuple):
    """A column that repeats something of each row. Both lists are in plain form."""

    name: str
    kind: str
    given: list[str]  # by row of the table
    wanted: list[str]  # by row of the splits
    known: set[str]  # all that is wanted


def row_order(path: Path, table: "pd.DataFrame", column: str, splits: Sequence[Split]) -> list[int]:
    """For a table with no ids and the right number of rows: the table's row for each row of the splits."""
    clues = _clues(table, column, splits)
    as_written = list(range(len(table)))
    name, numbered = columns.numbered_order(table) or ("", as_written)
    if not clues and name:
        place = table.index[next(at for at in as_written if numbered[at] != at)]
        raise DuckprepError(
            f"{path}, {place}: there is no `sample_id`, and `{name}` shows that its rows are shuffled. "
            "Add `sample_id` or `query`, or put the rows in the split's order and leave that column out."
        )
    openings = _openings(splits) if {"prompt", "reference"} <= {clue.kind for clue in clues} else None
    for order in [numbered, as_written] if name else [as_written]:
        if all(_agrees(clue, at, row, openings) for clue in clues for row, at in enumerate(order)):
            return order
    return _realign(path, table, column, clues, splits)


def check_ids(path: Path, table: "pd.DataFrame", column: str, splits: Sequence[Split]) -> None:
    """For a table put in order by its ids: refuses ids that were pasted beside other rows' replies."""
    for clue in _clues(table, column, splits):
        for row, text in enumerate(clue.given):
            if text in clue.known and clue.kind != "prompt" and not _agrees(clue, row, row, None):
                raise DuckprepError(
                    f"{path}, {table.index[row]}: its `{clue.name}` belongs to another row than its id does. "
                    "Make the replies again from these rows, or leave out the column that is wrong."
                )


def _plain(texts: Sequence[str | None]) -> list[str]:
    return [_IGNORED.sub("", unicodedata.normalize("NFKC", text or "")).casefold() for text in texts]


def _plain_replies(texts: list[str]) -> list[str]:
    return _plain(without_reasoning(strings(texts)).to_pylist())


def _column(splits: Sequence[Split], name: str) -> list:
    return [value for split in splits for value in split.samples[name].to_pylist()]


def _clues(table: "pd.DataFrame", column: str, splits: Sequence[Split]) -> list[Clue]:
    # A column of numbers, or of one value, repeats nothing of the rows.
    telling = [
        name
        for name in table
        if name not in (column, "query_standard", *columns.KEYS)
        and table[name].nunique() > 1
        and not table[name].dropna().str.fullmatch(r"[-\d.]*").all()
    ]
    if not telling:
        return []
    queries = _plain(_column(splits, "query"))
    asked, clues = set(queries) - {""}, []
    for name in telling:
        texts = table[name].fillna("").tolist()
        kind = _KINDS.get(name)
        given = _plain_replies(texts) if kind == "reference" else _plain(texts)
        if kind is None and sum(text in asked for text in given) * 2 > len(given):
            kind = "query"
        if kind == "reference":
            wanted = _plain_replies([row[0] for row in _column(splits, "references")])
            clues.append(Clue(name, kind, given, wanted, set(wanted)))
        elif kind and asked:
            clues.append(Clue(name, kind, given, queries, asked))
    return clues


def _openings(splits: Sequence[Split]) -> list[str]:
    firsts = [next((m["content"] for m in row or () if m["role"] == "user"), "") for row in _column(splits, "messages")]
    return [text[:_OPENING] for text in _plain(firsts)]


def _agrees(clue: Clue, at: int, row: int, openings: list[str] | None) -> bool:
    """Whether the table's row `at` can be the splits' `row`. A trainer cuts the end off a long prompt or label."""
    given, wanted = clue.given[at], clue.wanted[row]
    if clue.kind == "prompt":
        return wanted in given or (openings is not None and openings[row] in given)
    if given == wanted:
        return True
    if clue.kind == "query" or given in clue.known:
        return False
    return (bool(given) and wanted.startswith(given)) or SequenceMatcher(None, given, wanted).ratio() >= _ALIKE


def _last_queries(clue: Clue) -> list[str]:
    """The query that each prompt ends with: the one that ends latest, and of those the longest."""
    by_ending = defaultdict(list)
    for query in sorted(clue.known, key=len, reverse=True):
        by_ending[query[-2:]].append(query)

    def last(prompt: str) -> str:
        for end in range(len(prompt), 0, -1):
            for ending in (prompt[max(end - 2, 0) : end], prompt[end - 1]):
                for query in by_ending.get(ending, ()):
                    if prompt.endswith(query, 0, end):
                        return query
        return prompt

    return list(map(last, clue.given))


def _realign(path: Path, table: "pd.DataFrame", column: str, clues: list[Clue], splits: Sequence[Split]) -> list[int]:
    references, replies = _column(splits, "references"), table[column].tolist()
    labelled = [clue for clue in clues if clue.kind != "prompt"]
    # Beside a label, a prompt only has to hold its row's query. Alone, it has to name the row.
    prompts = [clue for clue in clues if clue.kind == "prompt" and labelled]
    keys = labelled or [clue._replace(given=_last_queries(clue)) for clue in clues]
    free: dict[tuple[str, ...], list[int]] = defaultdict(list)
    for row, key in enumerate(zip(*(clue.wanted for clue in keys), strict=True)):
        free[key].append(row)
    unclear = {key for key, rows in free.items() if len({references[row][0] for row in rows}) > 1}
    if any(clue.kind == "reference" for clue in keys):
        unclear.clear()
    names = " and ".join(f"`{clue.name}`" for clue in clues)
    order, first_reply = [0] * len(table), dict[tuple[str, ...], str]()
    for at, key in enumerate(zip(*(clue.given for clue in keys), strict=True)):
        where, rows = f"{path}, {table.index[at]}", free.get(key)
        if key in unclear and first_reply.setdefault(key, replies[at]) != replies[at]:
            raise DuckprepError(f"{where}: the rows are out of order, and several have this {names}. {_ADVICE}")
        if prompts and rows:
            prompt = prompts[0].given[at]
            ends = {
                row: prompt.rfind(query) + len(query) for row in rows if (query := prompts[0].wanted[row]) in prompt
            }
            fitting = max(ends, key=lambda row: (ends[row], len(prompts[0].wanted[row])), default=None)
        else:
            fitting = rows[0] if rows else None
        if fitting is None:
            which = "only rows that earlier replies answer" if rows == [] else f"none of {describe_splits(splits)}"
            raise DuckprepError(f"{where}: by its {names}, this reply fits {which}. {_ADVICE}")
        free[key].remove(fitting)
        order[fitting] = at
    return order
