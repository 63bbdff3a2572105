"""Reads a system's replies and lines them up with the samples. Nothing is ever dropped or padded."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import Any, TypeAlias

import pyarrow as pa

from duckprep.errors import DuckprepError
from duckprep.scoring import tables
from duckprep.scoring.exams import Exam
from duckprep.scoring.preparation import reply_texts
from duckprep.text.arrays import Texts, strings
from duckprep.text.files import read_lines

# A file; or texts in the samples' order; or texts by `sample_id`.
ReplySource: TypeAlias = "str | PathLike[str] | Mapping[str, str] | Texts"

_KEYS = ("sample_id", "sampleid", "id")
# In order of trust: a table made from a split keeps the reference in `reply`, beside the model's column.
_COLUMNS = (
    ("hypothesis", "hyp", "prediction", "predict", "pred", "generated", "generated_text", "generation"),
    ("model_reply", "model_output", "output", "completion", "response", "answer"),
    ("reply", "text", "content"),
)
_NAMED = 5


def name_systems(paths: Sequence[Path]) -> dict[str, Path]:
    """Names each file by as much of its path as sets it apart. A folder stands for the files in it."""
    files = [file for path in paths for file in (_files_in(path) if path.is_dir() else [path])]
    whole = [file.absolute() for file in files]
    if repeated := [file for file, count in Counter(whole).items() if count > 1]:
        raise DuckprepError(f"{repeated[0]}: is named twice among the replies.")
    for depth in range(1, max((len(file.parts) for file in whole), default=0) + 1):
        for spelled in ([file.with_suffix("") for file in whole], whole):
            names = ["/".join(file.parts[-depth:]) for file in spelled]
            if len(set(names)) == len(files):
                return dict(zip(names, files, strict=True))
    return {}


def read_replies(source: ReplySource, exams: Sequence[Exam], column: str | None = None) -> list[pa.StringArray]:
    """The replies to each exam, in its order."""
    ids = [sample for exam in exams for sample in exam.samples["sample_id"].to_pylist()]
    if isinstance(source, str | PathLike):
        texts = _from_file(Path(source), ids, exams, column)
    elif isinstance(source, Mapping):
        texts = _by_id("The replies", [(str(key), "", text) for key, text in source.items()], ids, exams)
    else:
        texts = reply_texts(source)
        _check_count("The list", len(texts), "replies", exams)
    parts, at = [], 0
    for exam in exams:
        parts.append(texts[at : (at := at + exam.samples.num_rows)])
    return parts


def _files_in(folder: Path) -> list[Path]:
    files = [file for file in folder.iterdir() if file.is_file() and not file.name.startswith(".")]
    if not files:
        raise DuckprepError(f"{folder}: holds no files of replies.")
    # step-900 comes before step-1000.
    return sorted(files, key=lambda file: re.sub(r"\d+", lambda digits: digits[0].zfill(20), file.name))


def _from_file(path: Path, ids: list[str], exams: Sequence[Exam], column: str | None) -> pa.StringArray:
    if path.suffix.lower() not in tables.SUFFIXES:
        lines = read_lines(path)
        if not (lines and re.match(r'\s*\{.*"sample_id"\s*:', lines[0])):
            blank = len(lines) > len(ids) and not "".join(lines[len(ids) :]).strip()
            advice = "The extra lines at the end are blank: remove them." if blank else _LINE_ADVICE
            _check_count(str(path), len(lines), "lines", exams, advice)
            return strings(lines)
    column = column and tables.heading(column)
    records = tables.read_records(path, [*_KEYS, *([column] if column else sum(_COLUMNS, ()))])
    present = list(dict.fromkeys(name for record in records for name in record.fields))
    key = next((name for name in _KEYS if name in present), None)
    if not records or key is None:
        _check_count(str(path), len(records), "replies and no `sample_id`" if records else "replies", exams)
    column = _reply_column(path, [name for name in present if name != key], column)
    texts = [_text(path, record, column) for record in records]
    if key is None:
        return strings(texts)
    keyed = [(_text(path, record, key).strip(), record.place) for record in records]
    return _by_id(str(path), [(*pair, text) for pair, text in zip(keyed, texts, strict=True)], ids, exams)


_LINE_ADVICE = "Write one line a sample, with a space for any line break, or use JSONL keyed by `sample_id`."


def _reply_column(path: Path, present: list[str], chosen: str | None) -> str:
    if chosen is not None:
        found = [chosen] if chosen in present else []
    else:
        found = next(filter(None, ([name for name in present if name in tier] for tier in _COLUMNS)), present)
    if len(found) != 1:
        problem = f"has no column `{chosen}`" if chosen else "does not show which column holds the replies"
        raise DuckprepError(
            f"{path}: {problem}. Beside the key it has {_some(present, 12) or 'none'}. Call the "
            "replies' column `hypothesis`, or name it with --column (`score.column` in params.yaml)."
        )
    return found[0]


def _text(path: Path, record: tables.Record, column: str) -> str:
    value = record.fields.get(column)
    if isinstance(value, bool) or not isinstance(value, str | int | float):
        found = "missing" if value is None else f"a {type(value).__name__}, not a text"
        raise DuckprepError(f"{path}, {record.place}: `{column}` is {found}.")
    return str(value)


def _by_id(source: str, keyed: list[tuple[str, str, Any]], ids: list[str], exams: Sequence[Exam]) -> pa.StringArray:
    wanted, given = set(ids), Counter(key for key, _, _ in keyed)
    places = [(key, f"{key or 'an empty id'} ({place})" if place else key) for key, place, _ in keyed]
    faults = {
        "missing": [sample for sample in ids if sample not in given],
        "not in the split": [place for key, place in places if key not in wanted],
        "repeated": [place for key, place in places if given[key] > 1],
    }
    if any(faults.values()):
        listed = "".join(f"\n  {len(found):,} {fault}: {_some(found)}" for fault, found in faults.items() if found)
        raise DuckprepError(f"{source}: the sample ids do not match {_describe(exams)}.{listed}{_one_split(exams)}")
    texts = {key: text for key, _, text in keyed}
    return reply_texts([texts[sample] for sample in ids])


def _check_count(source: str, count: int, unit: str, exams: Sequence[Exam], advice: str = "") -> None:
    if count != sum(exam.samples.num_rows for exam in exams):
        raise DuckprepError(
            f"{source}: has {count:,} {unit} for {_describe(exams)}. {advice}".rstrip() + _one_split(exams)
        )


def _describe(exams: Sequence[Exam]) -> str:
    return " and then ".join(f"the {exam.samples.num_rows:,} rows of {exam.name}" for exam in exams)


def _one_split(exams: Sequence[Exam]) -> str:
    advice = "\nTo score one split alone, name its folder (`score.splits` in params.yaml)."
    return advice if len(exams) > 1 else ""


def _some(names: Sequence[str], most: int = _NAMED) -> str:
    return ", ".join(name[:80] for name in names[:most]) + (", …" if len(names) > most else "")
