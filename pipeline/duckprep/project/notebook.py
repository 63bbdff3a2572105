"""`duckprep.run`: the command of that name, for a notebook or a script."""

import json
import os
import subprocess
import sys
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from duckprep.core.atomic import atomic_write
from duckprep.core.errors import DuckprepError
from duckprep.core.exits import ERROR_PREFIX
from duckprep.core.layout import Layout
from duckprep.core.schemas import SPLITS
from duckprep.project.creation import add_ignore_rules, create
from duckprep.project.locking import locked
from duckprep.project.running import check_assignments

# .gitignore and .dvcignore both cover it.
FRAME_FILE = "data/raw/dataframe.jsonl"

PathName = str | os.PathLike[str]


@dataclass(frozen=True, repr=False, eq=False)
class Splits:
    train: pd.DataFrame
    validation: pd.DataFrame
    test: pd.DataFrame
    adversarial: pd.DataFrame
    audit: dict[str, pd.DataFrame]  # by the file's name: rejects, unanswered, dropped, edits, cleaning, merges
    folder: Path  # data/splits
    report: Path

    def __repr__(self) -> str:
        sizes = ", ".join(f"{split} {len(getattr(self, split)):,}" for split in SPLITS)
        return f"<Splits in {self.folder}: {sizes}>"


def run(
    inputs: pd.DataFrame | PathName | Iterable[PathName] | None = None,
    out: PathName | None = None,
    params: Mapping[str, Any] | None = None,
    *,
    limit: int | None = None,
    verbose: bool = False,
) -> Splits:
    """Runs the project in the folder `out`, which is made if need be, and reads its splits.

    `inputs` is a DataFrame, or files, folders or globs; with none, the project's own. `params` has the names of
    params.yaml, dotted or nested, and they stay set there. `limit` tries only that many dialogues.
    """
    if out is None:
        raise DuckprepError('Name the project\'s folder: duckprep.run(inputs, out="chat").')
    project = Path(out).expanduser().absolute()
    assignments = [f"{name}={_as_yaml(name, value)}" for name, value in _flattened(params or {})]
    options = [f"--set={assignment}" for assignment in assignments]
    options += [f"--limit={limit}"] * (limit is not None) + ["--verbose"] * verbose
    if isinstance(inputs, pd.DataFrame):
        # First, so that a mistake neither replaces the project's frame nor leaves unmasked logs in a new folder.
        check_assignments(project, assignments + [f"ingest.limit={limit}"] * (limit is not None))
        inputs = _save_frame(inputs, project)
    _run_command([f"--output={project}", *options, "--", *_names(inputs)])
    layout = Layout.of(project)
    return Splits(
        **{split: pd.read_parquet(layout.splits / split) for split in SPLITS},
        audit={path.stem: pd.read_parquet(path) for path in sorted(layout.audit.glob("*.parquet"))},
        folder=layout.splits,
        report=layout.page,
    )


def _names(inputs: Any) -> list[str]:
    if inputs is None:
        return []
    is_one = isinstance(inputs, str | os.PathLike) or not isinstance(inputs, Iterable)
    names = [inputs] if is_one else list(inputs)
    if not names:
        raise DuckprepError("The list of inputs is empty.")
    if others := [name for name in names if not isinstance(name, str | os.PathLike)]:
        raise DuckprepError(f"Expected a pandas DataFrame or paths as the inputs, but got {type(others[0]).__name__}.")
    return list(map(os.fspath, names))


def _flattened(params: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for name, value in params.items():
        if isinstance(value, Mapping):
            yield from _flattened(value, f"{prefix}{name}.")
        else:
            yield f"{prefix}{name}", value


def _as_yaml(name: str, value: Any) -> str:
    def plain(other: Any) -> Any:
        return other.tolist() if hasattr(other, "tolist") else os.fspath(other)

    try:
        return json.dumps(value, ensure_ascii=False, default=plain)
    except TypeError:
        raise DuckprepError(f"{name}: expected a text, number, path or list, but got {value!r}.") from None


def _save_frame(frame: pd.DataFrame, project: Path) -> Path:
    """Row n becomes line n + 1. As JSON, since a column of a log often mixes types, which Parquet cannot hold."""
    if frame.empty:
        raise DuckprepError("The DataFrame is empty.")
    named = [name for name in frame.index.names if name is not None and name not in frame.columns]
    frame = frame.reset_index(named) if named else frame
    if frame.columns.has_duplicates:
        raise DuckprepError(f"The DataFrame has two columns named {frame.columns[frame.columns.duplicated()][0]!r}.")
    # One missing value makes a column of ids floats, which would be written as 7.0.
    frame = frame.convert_dtypes()
    create(project)
    with locked(project):
        add_ignore_rules(project)
        with atomic_write(project / FRAME_FILE) as draft:
            draft.touch(0o600)
            frame.to_json(draft, orient="records", lines=True, date_format="iso", default_handler=str)
    return project / FRAME_FILE


def _run_command(arguments: list[str]) -> None:
    """In a process of its own, since DVC changes the working folder, the signals and the logging."""
    command = [sys.executable, "-m", "duckprep", "run", *arguments]
    pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    error = ""
    with subprocess.Popen(command, **pipes, encoding="utf-8", errors="replace") as process:  # type: ignore[call-overload]
        try:
            for line in process.stdout:
                if error or line.startswith(ERROR_PREFIX):
                    error += line
                else:
                    print(line, end="", flush=True)
        except BaseException:
            # A notebook's stop button interrupts this process alone.
            process.kill()
            raise
    if process.returncode:
        raise DuckprepError(
            error.removeprefix(ERROR_PREFIX).strip() or f"The run ended with status {process.returncode}."
        )
