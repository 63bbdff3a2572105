"""Reads a system's replies and lines them up with the samples. No sample goes without its reply."""

import re
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

import pyarrow as pa

from duckprep.core import side_files
from duckprep.core.errors import DuckprepError
from duckprep.core.text.arrays import Texts, strings
from duckprep.core.text.files import read_lines
from duckprep.scoring.inputs import alignment, columns
from duckprep.scoring.inputs.splits import SEPARATOR, Split, describe_splits
from duckprep.scoring.text.preparation import reply_texts

if TYPE_CHECKING:
    import pandas as pd

# A file; or texts in the samples' order; or texts by `sample_id`.
ReplySource: TypeAlias = "str | PathLike[str] | Mapping[str, str] | Texts"

_JSON_OBJECT = re.compile(r'\s*\{\s*".*\}\s*')
_BETWEEN_CELLS = re.compile(r'[\s,;|"]')
_IDS_IN_A_MESSAGE = 5


def name_systems(paths: Sequence[Path]) -> dict[str, Path]:
    """Names each file by as much of its path as sets it apart. A folder stands for the files in it."""
    files = [file for path in paths for file in (_files_in(path) if path.is_dir() else [path])]
    absolute = [file.absolute() for file in files]
    if repeated := [file for file, count in Counter(absolute).items() if count > 1]:
        raise DuckprepError(f"{repeated[0]}: is named twice.")
    for depth in range(1, max((len(file.parts) for file in absolute), default=0) + 1):
        for spelled in ([file.with_suffix("") for file in absolute], absolute):
            names = ["/".join(file.parts[-depth:]) for file in spelled]
            if len(set(names)) == len(files):
                return dict(zip(names, files, strict=True))
    return {}


def read_replies(source: ReplySource, splits: Sequence[Split], column: str | None = None) -> list[pa.StringArray]:
    """The replies to each split, in its order."""
    ids = [sample for split in splits for sample in split.samples["sample_id"].to_pylist()]
    if isinstance(source, str | PathLike):
        texts = _from_file(Path(source), ids, splits, column)
    elif isinstance(source, Mapping):
        texts = _by_id("The replies", [(str(key), "", text) for key, text in source.items()], ids, splits)
    else:
        texts = reply_texts(source)
        _check_count("The list", len(texts), "replies", splits)
    parts, at = [], 0
    for split in splits:
        parts.append(texts[at : (at := at + split.samples.num_rows)])
    return parts


def _files_in(folder: Path) -> list[Path]:
    files = [file for file in folder.iterdir() if file.is_file() and not file.name.startswith(".")]
    if not files:
        raise DuckprepError(f"{folder}: holds no files of replies.")
    # step-900 comes before step-1000.
    return sorted(files, key=lambda file: re.sub(r"\d+", lambda digits: digits[0].zfill(20), file.name))


def _from_file(path: Path, ids: list[str], splits: Sequence[Split], column: str | None) -> pa.StringArray:
    if path.suffix.lower() not in side_files.SUFFIXES:
        lines = read_lines(path)
        if not _most_lines(lines, _JSON_OBJECT.fullmatch):
            return _from_lines(path, lines, ids, splits)
    chosen = column and side_files.column_name(column)
    header_names = [*columns.KEYS, *([chosen] if chosen else columns.REPLIES)]
    table = side_files.read_side_file(path, side_files.Columns(required=[header_names], index=columns.UNNAMED_INDEX))
    key = columns.key_column(path, table, ids)
    if not len(table) or key is None:
        unit = "replies and no `sample_id`" if len(table) else "replies"
        _check_count(str(path), len(table), unit, splits, "Empty rows do not count: an empty reply needs its id.")
    column = columns.reply_column(path, table, key, chosen)
    texts = _texts(path, table[column])
    if key is None:
        replies = strings(texts).take(alignment.row_order(path, table, column, splits))
    else:
        keys = [text.strip() for text in _texts(path, table[key])]
        replies = _by_id(str(path), list(zip(keys, table.index, texts, strict=True)), ids, splits)
        places = {sample: at for at, sample in enumerate(keys)}
        alignment.check_ids(path, table.iloc[[places[sample] for sample in ids]], column, splits)
    if not chosen and replies.equals(pa.concat_arrays([strings(split.samples["reply"]) for split in splits])):
        columns.refuse_references(path, table, key, column)
    return replies


def _from_lines(path: Path, lines: list[str], ids: list[str], splits: Sequence[Split]) -> pa.StringArray:
    if _most_lines(lines, lambda line: SEPARATOR in line):
        raise DuckprepError(f"{path}: holds {SEPARATOR}, as references do. They come first, then the replies.")
    wanted = set(ids)
    # Lines may be `ID reply`. Where the ids are numbers, only a tab may follow one: a reply can begin with a number.
    for mark in "\t" if ids[0].isdigit() else "\t ,":
        rows = [(number, *line.partition(mark)) for number, line in enumerate(lines, 1) if line.strip()]
        if sum(bool(found) and key in wanted for _, key, found, _ in rows) * 2 > min(len(rows), len(ids)) or (
            # What stands before a tab is an id even if no row has it: it must not be scored as text.
            mark == "\t" and _most_lines(lines, lambda line: "\t" in line.strip())
        ):
            if _most_lines(lines, lambda line: line.rstrip().count("\t") > 1):
                raise DuckprepError(f"{path}: has more than two columns. Give it a header and name it .tsv.")
            return _by_id(str(path), [(key, f"line {number}", text) for number, key, _, text in rows], ids, splits)
    if not ids[0].isdigit() and _most_lines(lines, lambda line: wanted.intersection(_BETWEEN_CELLS.split(line))):
        raise DuckprepError(f"{path}: its lines hold sample ids, but not as ID<tab>reply.")
    _check_count(str(path), len(lines), "lines", splits, _line_advice(lines, splits))
    return strings(lines)


def _most_lines(lines: list[str], test: Callable[[str], object]) -> bool:
    filled = [line for line in lines if line.strip()]
    return sum(bool(test(line)) for line in filled) * 2 > len(filled)


def _line_advice(lines: list[str], splits: Sequence[Split]) -> str:
    references = [text or "" for split in splits for text in split.samples["reply"].to_pylist()]
    for name, texts, others in (("", lines, references), (" of the references", references, lines)):
        if others and not "".join(texts[len(others) :]).strip() and len(texts) > len(others):
            return f"The extra lines at the end{name} are blank: remove them."
    return "Write one line a sample, with a space for any line break, or use JSONL keyed by `sample_id`."


def _texts(path: Path, column: "pd.Series") -> list[str]:
    if column.hasnans:
        raise DuckprepError(f"{path}, {column.isna().idxmax()}: `{column.name}` is missing, or is not a text.")
    return column.tolist()


def _by_id(source: str, keyed: list[tuple[str, str, Any]], ids: list[str], splits: Sequence[Split]) -> pa.StringArray:
    wanted = set(ids)
    if any(key not in wanted for key, _, _ in keyed):
        # A file may also answer the other held-out splits.
        others = splits[0].held_out_ids() - wanted
        keyed = [entry for entry in keyed if entry[0] not in others]
    given = Counter(key for key, _, _ in keyed)
    places = [(key, f"{key or 'an empty id'} ({place})" if place else key) for key, place, _ in keyed]
    faults = {
        "missing": [sample for sample in ids if sample not in given],
        "not in the split": [place for key, place in places if key not in wanted],
        "repeated": [place for key, place in places if given[key] > 1],
    }
    if any(faults.values()):
        listed = "".join(f"\n  {len(found):,} {fault}: {_first_few(found)}" for fault, found in faults.items() if found)
        raise DuckprepError(
            f"{source}: the sample ids do not match {describe_splits(splits)}.{listed}{_one_split_advice(splits)}"
        )
    texts = {key: text for key, _, text in keyed}
    return reply_texts([texts[sample] for sample in ids])


def _check_count(source: str, count: int, unit: str, splits: Sequence[Split], advice: str = "") -> None:
    if count != sum(split.samples.num_rows for split in splits):
        raise DuckprepError(
            f"{source}: has {count:,} {unit} for {describe_splits(splits)}. {advice}".rstrip()
            + _one_split_advice(splits)
        )


def _one_split_advice(splits: Sequence[Split]) -> str:
    advice = "\nTo score one split alone, name its folder (`score.splits` in params.yaml)."
    return advice if len(splits) > 1 else ""


def _first_few(names: Sequence[str]) -> str:
    return ", ".join(name[:80] for name in names[:_IDS_IN_A_MESSAGE]) + (
        ", …" if len(names) > _IDS_IN_A_MESSAGE else ""
    )
