"""Reads the tables that users supply beside the corpus, such as replies, ratings and triples.

Whatever the format, the result is a DataFrame of text, indexed by each row's place in the file. pandas is imported
inside the functions because it is slow to load.
"""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

import orjson

from duckprep.core.errors import DuckprepError
from duckprep.core.storage import read_table
from duckprep.core.text.files import read_text

if TYPE_CHECKING:
    import pandas as pd

_JSON_SUFFIXES = (".jsonl", ".ndjson", ".json")
SUFFIXES = (*_JSON_SUFFIXES, ".csv", ".tsv", ".xlsx", ".parquet")

_ROWS_SEARCHED = 20  # for the header, which may stand below a title


@dataclass(frozen=True)
class Columns:
    """What a kind of file holds, with names spelled as `column_name` spells them.

    `required` has the accepted names for each column that marks the header row. `in_order` names the cells of
    rows that come without names; where it is empty, the file needs a header. `index` names a first column
    that has no name, as pandas writes its index; where it is empty, that column is dropped.
    """

    required: Sequence[Sequence[str]]
    in_order: Sequence[str] = ()
    index: str = ""

    def found_in(self, cells: Iterable[object]) -> bool:
        names = set(map(column_name, cells))
        return all(names.intersection(accepted) for accepted in self.required)


@lru_cache(1024)
def column_name(cell: object) -> str:
    """One spelling for `Sample ID`, `sample-id` and `sample_id`."""
    return re.sub(r"[\s_-]+", "_", str(cell).strip().lower())


def read_side_file(path: Path, columns: Columns) -> "pd.DataFrame":
    """The rows of a CSV, TSV, JSON, JSONL, XLSX or Parquet file, without titles and empty rows.

    The index holds each row's place for messages, such as `line 3`. An empty cell is "". A value that is absent,
    null, a list, an object or a spreadsheet error is NaN.
    """
    suffix = path.suffix.lower()
    if suffix == ".parquet":
        return _from_records(path, _numbered("row", read_table(path).to_pylist()), columns)
    if suffix == ".xlsx":
        return _from_grids(path, _worksheets(path), columns)
    text = read_text(path)
    if suffix in _JSON_SUFFIXES or (suffix not in SUFFIXES and text.lstrip().startswith(("[", "{"))):
        return _from_records(path, _json_records(path, text, columns), columns)
    return _from_grids(path, [_delimited(path, text, _separator(text, columns, suffix))], columns)


def _numbered(unit: str, records: Iterable[Any]) -> list[tuple[str, Any]]:
    return [(f"{unit} {number}", record) for number, record in enumerate(records, 1)]


def _json_records(path: Path, text: str, columns: Columns) -> list[tuple[str, Any]]:
    """From one record a line, one array, or one object that holds a record or an array of them under each key."""
    try:
        document = orjson.loads(text)
    except orjson.JSONDecodeError as error:
        return list(_json_lines(path, text, error))
    if isinstance(document, list):
        is_one_row = columns.in_order and document and not isinstance(document[0], list | dict)
        return _numbered("item", [document] if is_one_row else document)
    if not isinstance(document, dict) or columns.found_in(document):
        return _numbered("item", [document])
    records = []
    for key, value in document.items():
        for place, record in _numbered(f"{key} item", value) if isinstance(value, list) else [(f"key {key}", value)]:
            records.append((place, {"id": key} | _fields(path, place, record, columns)))
    return records


def _json_lines(path: Path, text: str, document_error: orjson.JSONDecodeError) -> Iterator[tuple[str, Any]]:
    lines = [(number, line) for number, line in enumerate(text.split("\n"), 1) if line.strip()]
    for number, line in lines:
        try:
            yield f"line {number}", orjson.loads(line)
        except orjson.JSONDecodeError as error:
            # If even the first line is no JSON value, the file is one broken document and not JSONL.
            at, cause = (document_error.lineno, document_error.msg) if number == lines[0][0] else (number, error.msg)
            raise DuckprepError(f"{path}, line {at}: not valid JSON ({cause}).") from None


def _fields(path: Path, place: str, record: Any, columns: Columns) -> dict[str, Any]:
    if isinstance(record, dict):
        return {column_name(name): value for name, value in record.items()}
    if not columns.in_order:
        if isinstance(record, str):
            return {"text": record}
        raise DuckprepError(f"{path}, {place}: expected a JSON object or a text.")
    if not isinstance(record, list) or len(record) != len(columns.in_order):
        raise _wrong_length(path, place, columns)
    return {name: "" if value is None else value for name, value in zip(columns.in_order, record, strict=True)}


def _from_records(path: Path, records: list[tuple[str, Any]], columns: Columns) -> "pd.DataFrame":
    import pandas as pd

    rows = [_fields(path, place, record, columns) for place, record in records]
    # As objects, whole numbers beside a null do not turn into 1.0.
    frame = pd.DataFrame(rows, index=[place for place, _ in records], dtype=object)
    is_plain = frame.map(lambda value: isinstance(value, str | int | float))
    return _as_text(frame.where(is_plain)).drop(columns="", errors="ignore")


def _as_text(frame: "pd.DataFrame") -> "pd.DataFrame":
    # pandas 2 would turn a missing value into the text "nan".
    return frame.astype("str").where(frame.notna())


def _csv_reader(text: str, separator: str, strict: bool) -> Any:
    # pandas.read_csv cannot say on which line a row starts, and its default parser hides unpaired quotation marks.
    csv.field_size_limit(max(csv.field_size_limit(), len(text)))
    return csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True, strict=strict)


def _separator(text: str, columns: Columns, suffix: str) -> str:
    """The one under which a header shows, or else the one that gives the most rows enough cells."""
    start = "\n".join(text.split("\n", _ROWS_SEARCHED)[:_ROWS_SEARCHED])

    def fit(separator: str) -> tuple[int, int]:
        rows = list(_csv_reader(start, separator, strict=False))
        header_cells = next((len(row) for row in rows if columns.found_in(row)), 0)
        return header_cells, sum(len(row) >= len(columns.in_order) for row in rows)

    # A tie goes to the first, which is the usual one for the suffix.
    return max(",\t;|" if suffix == ".csv" else "\t,;|", key=fit)


def _delimited(path: Path, text: str, separator: str) -> "pd.DataFrame":
    import pandas as pd

    reader, rows, line = _csv_reader(text, separator, strict=True), {}, 1
    try:
        for cells in reader:
            rows[f"line {line}"] = cells
            line = reader.line_num + 1
    except csv.Error as error:
        raise DuckprepError(f"{path}, line {line}: its quotation marks do not pair up ({error}).") from None
    width = max(map(len, rows.values()), default=0)
    return pd.DataFrame([cells + [""] * (width - len(cells)) for cells in rows.values()], list(rows), dtype="str")


def _worksheets(path: Path) -> "list[pd.DataFrame]":
    import pandas as pd

    try:
        sheets = pd.read_excel(path, sheet_name=None, header=None, dtype=object, na_filter=False, engine="openpyxl")
    except OSError as error:
        raise DuckprepError(f"{path}: {error.strerror or error}.") from None
    except Exception as error:  # A damaged workbook raises whatever its zip and XML parsers do.
        raise DuckprepError(f"{path}: cannot be read as an Excel workbook ({error}).") from None
    return [_as_text(sheet).rename(index=lambda at: f"row {at + 1}") for sheet in sheets.values()]


def _from_grids(path: Path, grids: "list[pd.DataFrame]", columns: Columns) -> "pd.DataFrame":
    """Takes the first grid of cells (a worksheet, or the whole CSV) that has a header."""
    grids = [grid.loc[_filled(grid).any(axis=1)] for grid in grids]
    for grid in grids:
        for at, cells in enumerate(grid.head(_ROWS_SEARCHED).to_numpy()):
            if columns.found_in(cells):
                return _below_header(path, grid.iloc[at], grid.iloc[at + 1 :], columns.index)
    if columns.in_order:
        return _without_header(path, max(grids, key=len), columns)
    wanted = " and ".join(f"`{accepted[0]}`" for accepted in columns.required)
    raise DuckprepError(f"{path}: found no header row with a column named {wanted}.")


def _below_header(path: Path, header: "pd.Series", rows: "pd.DataFrame", index: str) -> "pd.DataFrame":
    names = header.map(column_name)
    names.iloc[0] = names.iloc[0] or index
    names = names[names != ""]
    if len(repeated := names[names.duplicated()]):
        raise DuckprepError(f"{path}: has two columns named `{repeated.iloc[0]}`.")
    # Files that were joined end to end repeat their header.
    rows = rows.loc[rows.ne(header).any(axis=1)]
    if len(too_long := rows.index[_filled(rows.loc[:, names.index[-1] + 1 :]).any(axis=1)]):
        raise DuckprepError(
            f"{path}, {too_long[0]}: has cells to the right of the header's last name. Put quotation marks around "
            "a text that holds the separator, or name the column."
        )
    return rows[names.index].set_axis(names.tolist(), axis=1)


def _without_header(path: Path, grid: "pd.DataFrame", columns: Columns) -> "pd.DataFrame":
    width, filled = len(columns.in_order), _filled(grid)
    counts = filled.sum(axis=1)
    below_title = (counts > 1).cummax()
    if len(wrong := grid.index[below_title & ((counts == 1) | filled.iloc[:, width:].any(axis=1))]):
        raise _wrong_length(path, wrong[0], columns)
    return grid.loc[below_title].reindex(columns=range(width), fill_value="").set_axis(columns.in_order, axis=1)


def _filled(grid: "pd.DataFrame") -> "pd.DataFrame":
    return grid.map(str.strip, na_action="ignore").ne("")


def _wrong_length(path: Path, place: str, columns: Columns) -> DuckprepError:
    count, names = len(columns.in_order), ", ".join(columns.in_order)
    return DuckprepError(f"{path}, {place}: expected {count} values ({names}), or a header or keys that name them.")
