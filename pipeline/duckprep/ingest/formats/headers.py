"""Finds a table's header below any title rows, or works out its columns where it has none."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from duckprep.ingest.reading.layouts import Layouts
from duckprep.ingest.reading.times import is_time
from duckprep.ingest.reasons import Reason, Refusal, seen

Rows = Sequence[Sequence[Any]]

_TITLE_ROWS = 20
_MAX_COLUMNS = 1000
_HAN = re.compile("[\u4e00-\u9fff]")
_IDENTIFIER = re.compile(r"[A-Za-z_][\w .-]{0,30}", re.ASCII)


@dataclass(frozen=True)
class Header:
    names: list[str]  # none where every cell is a message
    row: int | None = None
    needed: int = 0  # a row with fewer cells has lost its text
    is_inferred: bool = False


def has_known_header(rows: Rows, layouts: Layouts) -> bool:
    return _known_header(rows, layouts) is not None


def find_header(rows: Rows, layouts: Layouts) -> Header:
    if header := _known_header(rows, layouts):
        return header
    if given := layouts.names.params.columns:
        if (needed := layouts.columns_needed(given)) is None:
            raise Refusal(Reason.NOT_DIALOGUE, seen("fields", given))
        return Header(given, None, needed)
    width = Counter(map(len, rows)).most_common(1)[0][0]
    full = [[str(cell).strip() for cell in row] for row in rows if len(row) == width]
    # An unknown header must not pass for a message.
    is_header = all(map(_IDENTIFIER.fullmatch, full[0])) and len(full) > 1
    columns = list(zip(*full, strict=True))
    if not is_header and (names := _message_columns(columns, layouts)):
        return Header(names, None, names.index("text") + 1, is_inferred=True)
    chinese = [_mostly(_HAN.search, column, 0.5) for column in columns]
    if not is_header and chinese == [False, True, True] and _is_talk(columns[1:]):
        # A first column that repeats may be a label, where 0 marks a wrong answer.
        if len(set(columns[0])) == len(full) and set(columns[0]) != {"0", "1"}:
            return Header(["id", "question", "answer"], None, 3, is_inferred=True)
    elif not is_header and width > 1 and all(chinese) and _is_talk(columns):
        if all(len(row) <= 2 for row in rows) or (width == 2 and len(full) >= 0.95 * len(rows)):
            return Header(["question", "answer"], None, 2, is_inferred=True)
        return Header([], is_inferred=True)
    raise Refusal(Reason.NOT_DIALOGUE, seen("fields", [cell for cell in full[0] if cell]))


def _known_header(rows: Rows, layouts: Layouts) -> Header | None:
    """The row with the most known names, since a title such as 聊天记录 can be one too."""
    best, most = None, 0
    for index, row in enumerate(rows[:_TITLE_ROWS]):
        cells = [str(cell).strip(" \t\r\0\u3000\xa0\ufeff") for cell in row[:_MAX_COLUMNS]]
        names = [f"{name} ({at + 1})" if name in cells[:at] else name for at, name in enumerate(cells)]
        known = len(names) - len(layouts.names.unknown(names))
        if known > most and len(names) > 1:
            needed = layouts.columns_needed(names)
            if needed is not None and not _is_a_message(row, rows[index + 1 :], layouts):
                best, most = Header(names, index, needed), known
    return best


def _is_a_message(row: Sequence[Any], later: Rows, layouts: Layouts) -> bool:
    """`用户,回复` is a header, unless the rows below it also begin with 用户 or 客服."""
    for at, cell in enumerate(map(str, row)):
        below = [str(other[at]) for other in later if len(other) > at] if layouts.names.is_role(cell) else []
        if cell in below and _mostly(layouts.names.is_role, below):
            return True
    return False


def _message_columns(columns: list[tuple[str, ...]], layouts: Layouts) -> list[str] | None:
    """Names for one message a row: a column of roles must be there, and at most one that could be the id."""
    names = [f"column {at + 1}" for at in range(len(columns))]
    rest = [at for at, column in enumerate(columns) if any(column)]

    def take(name: str, candidates: list[int]) -> bool:
        for at in candidates[:1]:
            names[at] = name
            rest.remove(at)
        return bool(candidates)

    roles = [at for at in rest if _mostly(layouts.names.is_role, columns[at])]
    # Customers by name, and the agent by role.
    named = [at for at in rest if _mostly(layouts.names.is_role, columns[at], 0.3)]
    if not (take("role", roles) or take("speaker", named)):
        return None
    # A column of long numbers that repeat is an id, though each could be a time.
    times = [at for at in rest if _mostly(is_time, columns[at])]
    take("time", sorted(times, key=lambda at: -len(set(columns[at]))))
    if not take("text", sorted(rest, key=lambda at: -len(_HAN.findall("".join(set(columns[at])))))):
        return None
    ids = [at for at in rest if len(set(columns[at])) < len(columns[at])]
    take("session_id", ids)
    return names


def _is_talk(columns: list[tuple[str, ...]]) -> bool:
    """Not a word list or a table of labels: the messages vary, and are longer than words."""
    cells = [cell for column in columns for cell in column]
    varied = all(len(set(column)) > 10 for column in columns)
    return len(columns[0]) < 20 or (varied and sum(map(len, cells)) > 3 * len(cells))


def _mostly(test: Callable[[str], object], cells: Sequence[str], share: float = 0.9) -> bool:
    return bool(cells) and sum(bool(test(cell)) for cell in cells) >= share * len(cells)
