"""Changes to this process's copy of DVC."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from copy import deepcopy
from functools import cache
from pathlib import Path
from typing import IO, Any

from duckprep.core.atomic import atomic_write


def parse_parameters_once() -> None:
    """DVC parses params.yaml some ten times for each stage, which is a tenth of a small run."""
    from dvc.utils.serialize import _yaml

    parse, remembered = _yaml.parse_yaml, cache(_yaml.parse_yaml)

    def parse_yaml(text: str, path: str, typ: str = "safe") -> Any:
        return deepcopy(remembered(text, path)) if typ == "safe" else parse(text, path, typ)

    _yaml.parse_yaml = parse_yaml


def write_records_atomically() -> None:
    """DVC rewrites these two files in place, so a kill at that moment would leave them cut short."""
    from dvc_objects.fs.local import FsspecLocalFileSystem

    plain_open = FsspecLocalFileSystem.open

    def open_file(self: Any, path: str, mode: str = "r", encoding: str | None = None, **options: Any) -> Any:
        if mode.startswith("w") and os.path.basename(path) in ("dvc.lock", "rwlock"):
            return _open_atomically(Path(path), mode, encoding)
        return plain_open(self, path, mode, encoding, **options)

    FsspecLocalFileSystem.open = open_file


@contextmanager
def _open_atomically(path: Path, mode: str, encoding: str | None) -> Iterator[IO[Any]]:
    with atomic_write(path) as draft, draft.open(mode, encoding=encoding) as file:
        yield file
