"""Tables: delimited text as people really save it, workbooks and Parquet. Each row becomes a dict."""

import csv
import io
import re
import warnings
from collections import Counter, deque
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from duckprep.ingest.formats.decoding import BAD_BYTES
from duckprep.ingest.formats.entries import Entry, refused
from duckprep.ingest.formats.headers import find_header, has_known_header
from duckprep.ingest.reading.layouts import Layouts
from duckprep.ingest.reasons import MAX_RECORD_BYTES, Reason, Refusal

Row = tuple[int, Sequence[Any] | Entry]

_SEPARATORS = ("\t", ",", ";", "|", "\x01", "，")
_DECLARED = re.compile(r'"?sep=(.)"?\r?\n')
_BLANK = " \t\r\0\u3000\xa0"
_SAMPLE_ROWS = 200
_MAX_CELL_LINES = 2000

csv.field_size_limit(MAX_RECORD_BYTES)


def find_separator(head: str, layouts: Layouts, needs_header: bool) -> str | None:
    """The one that gives a known header, or else the same number of cells on nearly every line."""
    if declared := _DECLARED.match(head):
        return declared[1]
    lines = list(enumerate(head.replace("\r", "").split("\n", _SAMPLE_ROWS)[:_SAMPLE_ROWS]))
    for separator in _SEPARATORS:
        if separator in head and has_known_header(_cells(split_rows(lines[:30], separator)), layouts):
            return separator
    for separator in () if needs_header else _SEPARATORS[:-1]:
        widths = Counter(map(len, _cells(split_rows(lines, separator)))) if separator in head else Counter()
        # Tabs do not occur by chance, so there the rows may differ in length.
        agreeing = [count for width, count in widths.items() if width > 1]
        if agreeing and (sum(agreeing) if separator == "\t" else max(agreeing)) >= 0.7 * widths.total():
            return separator
    return None


def split_rows(lines: Iterable[tuple[int, str | Entry]], separator: str) -> Iterator[Row]:
    """A quote that is never closed is taken as text, so it cannot swallow the rows after it."""
    source = iter(lines)
    ahead: deque[tuple[int, str | Entry]] = deque()

    def continued(first: str) -> Iterator[str]:
        yield first
        size = 0
        for index in range(_MAX_CELL_LINES):
            ahead.extend(islice(source, index + 1 - len(ahead)) if index >= len(ahead) else ())
            if index == len(ahead) or not isinstance(line := ahead[index][1], str) or size > MAX_RECORD_BYTES:
                return
            size += len(line)
            yield line

    while numbered := ahead.popleft() if ahead else next(source, None):
        number, line = numbered
        if isinstance(line, Entry):
            yield number, line
            continue
        cells = line.split(separator)
        if '"' in line:
            ended = (text.replace("\r", "") + "\n" for text in continued(line))
            reader = csv.reader(ended, delimiter=separator, strict=True, skipinitialspace=True)
            try:
                cells = next(reader)
                line = "".join(cells)
                for _ in range(reader.line_num - 1):
                    ahead.popleft()
            except csv.Error:
                cells = _split_loosely(line, separator) or cells
        yield (
            number,
            refused(number, Reason.INVALID_BYTES, separator.join(cells)) if BAD_BYTES in line else cells,
        )


def _split_loosely(line: str, separator: str) -> list[str] | None:
    """For a line whose quotes break the rules: cells wholly in quotes lose them, the rest stay as typed."""
    mark = re.escape(separator)
    cells = re.findall(rf'(?:^|{mark})(?: *"((?:[^"]|"")*+)" *(?={mark}|$)|([^{mark}]*))', line)
    return [quoted.replace('""', '"') or plain for quoted, plain in cells] if line[0] != separator else None


def table_entries(rows: Iterator[Row], layouts: Layouts, notes: Counter[str]) -> Iterator[Entry]:
    sample = list(islice((row for row in rows if isinstance(row[1], Entry) or _has_content(row[1])), _SAMPLE_ROWS))
    readable = [(number, cells) for number, cells in sample if not isinstance(cells, Entry)]
    if not readable:
        yield from (entry for _, entry in chain(sample, rows) if isinstance(entry, Entry))
        return
    header = find_header([cells for _, cells in readable], layouts)
    notes["assumed/columns"] += header.is_inferred
    header_line, header_cells = readable[header.row] if header.row is not None else (0, None)
    names, width = header.names, len(header.names)
    for number, cells in chain(sample, rows):
        if isinstance(cells, Entry):
            yield cells
        elif (
            number <= header_line
            or cells == header_cells
            or not _has_content(cells)
            or (len(cells) == 1 and cells[0] == "```")
        ):
            continue
        elif not names:
            yield Entry(number, [str(cell) for cell in cells if _has_content([cell])])
        elif (len(cells) > width and _has_content(cells[width:])) or len(cells) < header.needed:
            raw = " | ".join(str(cell) for cell in cells if cell is not None)
            yield refused(number, Reason.WRONG_CELL_COUNT, raw, f"{len(cells)} cells for {width} columns")
        else:
            yield Entry(number, dict(zip(names, cells, strict=False)))


def workbook_entries(source: Path | io.BytesIO, layouts: Layouts, notes: Counter[str]) -> Iterator[Entry]:
    """Every sheet that holds dialogue. A row's number stands for the line."""
    import openpyxl  # Late: it is slow to import, and workbooks are rare.

    refusals = []
    try:
        with (
            source.open("rb") if isinstance(source, Path) else source as file,
            warnings.catch_warnings(action="ignore"),
        ):
            sheets = openpyxl.load_workbook(file, read_only=True, data_only=True).worksheets
            for sheet in sheets:
                sheet.reset_dimensions()
                rows = ([_cell_value(cell) for cell in row] for row in sheet.iter_rows(values_only=True))
                try:
                    yield from table_entries(enumerate(rows, 1), layouts, notes)
                except Refusal as refusal:
                    refusals.append(refusal)
    except Exception as error:  # openpyxl lets through whatever its parsers raise.
        raise Refusal(Reason.UNREADABLE, f"not a sound workbook ({type(error).__name__})") from None
    if refusals and len(refusals) == len(sheets):
        raise refusals[0]
    yield from (refused(1, refusal.reason, detail=f"one sheet; {refusal.detail}") for refusal in refusals)


def parquet_entries(source: Path | io.BytesIO) -> Iterator[Entry]:
    """A row's number stands for the line."""
    number = 1
    with pq.ParquetFile(source, buffer_size=1 << 20, pre_buffer=False) as file:
        for batch in file.iter_batches(2048, use_threads=False):
            # Python's datetime has no nanoseconds, and named time zones need a database.
            columns = [column.cast(pa.int64()) if _is_instant(column) else column for column in batch.columns]
            for row in pa.RecordBatch.from_arrays(columns, batch.schema.names).to_pylist():
                yield Entry(number, row)
                number += 1


def _is_instant(column: pa.Array) -> bool:
    return pa.types.is_timestamp(column.type)


def _cell_value(cell: Any) -> Any:
    if isinstance(cell, int | float) and abs(cell) >= 1e15:
        # A spreadsheet keeps 15 digits, and shows so.
        return f"{cell:.14E}"
    return "" if cell is None else cell.isoformat() if hasattr(cell, "isoformat") else cell


def _has_content(cells: Sequence[Any]) -> bool:
    try:
        return bool("".join(cells).strip(_BLANK))
    except TypeError:  # A workbook's numbers.
        return True


def _cells(rows: Iterable[Row]) -> list[Sequence[Any]]:
    return [cells for _, cells in rows if not isinstance(cells, Entry) and _has_content(cells)]
