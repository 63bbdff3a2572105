"""Sets a project's parameters from the command line, and has DVC reproduce it."""

import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from duckprep.core.atomic import atomic_write
from duckprep.core.layout import Layout
from duckprep.core.marker import is_project
from duckprep.core.params import Params, file
from duckprep.core.params.listing import Setting, settings
from duckprep.ingest import find_inputs
from duckprep.project.creation import TEMPLATE, create, refuse_clashes
from duckprep.project.forking import start_server
from duckprep.project.input_aliases import hide_inputs
from duckprep.project.locking import locked
from duckprep.project.reproducing import reproduce
from duckprep.project.untracked_logs import keep_untracked
from duckprep.project.upgrading import current_parameters, upgrade


def run(folder: Path, inputs: Sequence[str], assignments: Sequence[str], limit: int | None, verbose: bool) -> None:
    """Inputs and assignments stay in params.yaml, so that `dvc repro` does the same. A limit does not."""
    changes = _changes(folder, inputs, assignments)
    logs = [path for path, _ in find_inputs(list(inputs))] if inputs else []
    if limit is not None:
        file.validate({"ingest": {"limit": limit}}, "the command line")
    if not is_project(folder):
        # Before the lock too, so that a mistake leaves no folder behind.
        refuse_clashes(folder)
        _changed_parameters(folder, changes)
    with locked(folder):
        parameters = _changed_parameters(folder, changes)
        start_server()
        create(folder)
        # The first stage does this too, but the run may stop before it.
        keep_untracked(folder, [Path(name).expanduser() for name in inputs], logs)
        upgrade(folder, parameters)
        hide_inputs(folder, parameters)
        _save(folder / "params.yaml", file.dump(parameters))
        reproduce(folder, limit, verbose)


def check_assignments(folder: Path, assignments: Sequence[str]) -> None:
    """Refuses those that `run` would, and writes nothing."""
    if not is_project(folder):
        refuse_clashes(folder)
    _changed_parameters(folder, _changes(folder, (), assignments))


def _changes(folder: Path, inputs: Sequence[str], assignments: Sequence[str]) -> dict[str, Any]:
    changes = dict(map(file.assignment, assignments))
    if inputs:
        changes["ingest.inputs"] = list(inputs)
    known = {setting.name: setting for setting in settings(Params())}
    return {name: _from_project(value, known[name], folder) for name, value in changes.items()}


def _changed_parameters(folder: Path, changes: dict[str, Any]) -> Any:
    """The document of params.yaml with the changes, if they are valid."""
    document = current_parameters(folder)
    for name, value in changes.items():
        file.assign(document, name, value)
    params = file.validate(document, str(folder / "params.yaml"), changes)
    layout = Layout.of(folder) if is_project(folder) else Layout.of(TEMPLATE, folder)
    for setting in settings(params):
        if setting.names == "path" and setting.name in changes and setting.name != "ingest.inputs":
            for value in setting.values:
                layout.named_file(setting.name, folder / Path(value).expanduser())
    return document


def _from_project(value: Any, setting: Setting, folder: Path) -> Any:
    """A path typed from here, as the project must spell it."""
    if isinstance(value, list):
        return [_from_project(item, setting, folder) for item in value]
    if not isinstance(value, str) or not replace(setting, value=value).names:
        return value
    if not (typed := setting.path_in(value)):
        return value
    path, root = Path(os.path.abspath(Path(typed).expanduser())), Path(os.path.abspath(folder))
    if not path.exists() and (setting.names == "model" or (root / typed).exists()):
        return value
    return (path.relative_to(root).as_posix() if path.is_relative_to(root) else str(path)) + value.removeprefix(typed)


def _save(path: Path, text: str) -> None:
    if path.read_bytes() != text.encode():
        with atomic_write(path) as draft:
            draft.write_bytes(text.encode())
