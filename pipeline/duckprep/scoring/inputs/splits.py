"""What replies are scored against: splits, or a plain file of references."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from duckprep.core import side_files
from duckprep.core.errors import DuckprepError
from duckprep.core.schemas import SAMPLES, SPLITS
from duckprep.core.storage import open_parquet, read_table, shard_paths
from duckprep.core.text.arrays import strings
from duckprep.core.text.files import read_lines
from duckprep.core.text.lists import flat, kept
from duckprep.core.text.silence import is_exempt

DEFAULT_SPLITS = ("test", "adversarial")
SEPARATOR = "|||"

_COMMONEST = 500
_TRAIN_FILES, _TRAIN_ROWS = 20, 200_000
_UNUSED = (
    "user_utterances",
    "query_tokens",
    "reply_tokens",
    "reference_sources",
    "source_file",
    "source_line",
    "meta",
)
_SCHEMA = pa.schema(field for field in SAMPLES if field.name not in _UNUSED)


@dataclass(frozen=True)
class Split:
    """One split. A plain file's rows have their line numbers as `sample_id`, and nulls for what it lacks."""

    name: str
    samples: pa.Table
    segmenter: Path | None = None
    root: Path | None = None  # the folder that holds this split and the others

    def flagged(self, flag: str) -> np.ndarray:
        flags, offsets = flat(self.samples["flags"])
        return np.diff(kept(offsets, pc.is_in(flags, pa.array([flag])).to_numpy(zero_copy_only=False))) > 0

    def train_replies(self) -> list[str]:
        """The commonest replies of the train split beside this one, from a bounded part of it."""
        paths = self._beside("train")
        paths = paths[:: len(paths) // _TRAIN_FILES + 1]
        parts = [strings([])]
        for path in paths:
            with open_parquet(path) as file:
                if "reply" in file.schema_arrow.names:
                    batches = file.iter_batches(_TRAIN_ROWS // len(paths), columns=["reply"])
                    parts += [strings(batch["reply"]) for batch in islice(batches, 1)]
        return commonest(pa.concat_arrays(parts).drop_null())

    def held_out_ids(self) -> set[str]:
        """The sample ids of every split beside this one but train."""
        paths = [path for name in SPLITS if name != "train" for path in self._beside(name)]
        return {sample for path in paths for sample in read_table(path, ["sample_id"])["sample_id"].to_pylist()}

    def _beside(self, name: str) -> list[Path]:
        return shard_paths(self.root / name) if self.root else []


def commonest(texts: pa.StringArray) -> list[str]:
    """The commonest texts first. Of two that are as common, the earlier comes first."""
    values, counts = texts.value_counts().flatten()
    return values.take(pc.array_sort_indices(counts, order="descending")[:_COMMONEST]).to_pylist()


def describe_splits(splits: Sequence[Split]) -> str:
    return " and then ".join(f"the {split.samples.num_rows:,} rows of {split.name}" for split in splits)


def load_splits(path: Path, names: Sequence[str] = DEFAULT_SPLITS) -> list[Split]:
    """`path` is a split's folder, a file of references, or the splits folder, of which `names` are read."""
    if not path.exists():
        raise DuckprepError(f"{path}: no such file or folder. Name a split, such as data/splits/test.")
    if path.is_file() and path.suffix.lower() != ".parquet":
        splits = [_plain(path)]
    elif path.is_file() or shard_paths(path):
        splits = [_split(path)]
    else:
        root = next((at for at in (path, path / "data/splits") if any((at / s).is_dir() for s in SPLITS)), None)
        if root is None:
            raise DuckprepError(f"{path}: holds no splits. Name data/splits, or one split in it.")
        splits = [_split(root / name) for name in dict.fromkeys(names) if shard_paths(root / name)]
    if not any(split.samples.num_rows for split in splits):
        raise DuckprepError(f"{path}: has no rows to score. A corpus of few dialogues can leave a split empty.")
    return [split for split in splits if split.samples.num_rows]


def split_from_references(references: pa.ListArray, name: str = "references") -> Split:
    """Bare references, at least one a row."""
    replies = references.values.take(references.offsets[:-1])
    numbers = pa.array(range(1, len(references) + 1)).cast(pa.string())
    columns = {
        "sample_id": numbers,
        "reply": replies,
        "references": references,
        "bleu_exempt": is_exempt(replies),
    }
    return Split(name, _complete(pa.table(columns)))


def _plain(path: Path) -> Split:
    if path.suffix.lower() in side_files.SUFFIXES:
        raise DuckprepError(
            f"{path}: references are a split, or plain lines with {SEPARATOR} between them. "
            "The split comes first, then the replies."
        )
    if not (lines := read_lines(path)):
        raise DuckprepError(f"{path}: is empty.")
    # An empty reference would be the closest in length to a short reply, and waive its brevity penalty.
    rows = [[*filter(None, map(str.strip, line.split(SEPARATOR)))] or [""] for line in lines]
    return split_from_references(pa.array(rows, SAMPLES.field("references").type))


def _split(path: Path) -> Split:
    folder = path.resolve() if path.is_dir() else path.resolve().parent
    parts = [_read(file) for file in (shard_paths(path) if path.is_dir() else [path])]
    segmenter = folder.parent / "segmenter"
    name = folder.name if path.is_dir() else path.stem
    samples = pa.concat_tables(parts).combine_chunks()
    return Split(name, samples, segmenter if segmenter.is_dir() else None, folder.parent)


def _read(path: Path) -> pa.Table:
    with open_parquet(path) as file:
        present = [name for name in _SCHEMA.names if name in file.schema_arrow.names]
        for needed in ("sample_id", "references"):
            if needed not in present:
                raise DuckprepError(
                    f"{path}: has no `{needed}` column, so it cannot be scored. Name a split such as data/splits/test."
                )
        try:
            return _complete(file.read(present))
        except (OSError, pa.ArrowException) as error:
            raise DuckprepError(f"{path}: cannot be read as a split ({error}).") from None


def _complete(table: pa.Table) -> pa.Table:
    columns = [
        table[field.name].cast(field.type) if field.name in table.schema.names else pa.nulls(len(table), field.type)
        for field in _SCHEMA
    ]
    return pa.table(columns, schema=_SCHEMA)
