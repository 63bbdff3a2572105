"""What every stage's process is given: its paths, the parameters, an engine and a metrics file."""

import glob
import json
import os
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from duckprep.core.atomic import atomic_write
from duckprep.core.exits import plain_errors
from duckprep.core.layout import FORGOTTEN
from duckprep.core.params import Params, file
from duckprep.core.params.listing import settings
from duckprep.core.private_paths import real_paths
from duckprep.engine.base import Engine
from duckprep.engine.counts import Metrics
from duckprep.engine.local import LocalEngine
from duckprep.project.processes import ERROR_VARIABLE, TRIAL_VARIABLE, dvc_processes, exit_with


@dataclass(frozen=True)
class Stage:
    params: Params
    engine: Engine
    paths: dict[str, Path]

    @property
    def lexicon(self) -> Path | None:
        """The user's protected words, which three stages respect."""
        name = self.params.segment.lexicon
        return Path(name).expanduser().absolute() if name else None


def run_stage(work: Callable[[Stage], Metrics]) -> None:
    started = time.perf_counter()
    with plain_errors(os.environ.get(ERROR_VARIABLE)):
        params, paths = start_stage()
        metrics_file = paths.pop("metrics")
        with _engine(params) as engine:
            metrics = work(Stage(params, engine, paths))
        metrics["seconds"] = round(time.perf_counter() - started, 1)
        with atomic_write(metrics_file) as draft:
            draft.write_text(json.dumps(metrics, ensure_ascii=False, indent=2) + "\n", "utf-8")


def start_stage() -> tuple[Params, dict[str, Path]]:
    """The parameters, and the `name=path` pairs from dvc.yaml, so that no path is written in code too."""
    if "DVC_STAGE" in os.environ:
        # A stage that outlived a killed DVC would write beside the run that comes next.
        exit_with(dvc_processes(Path()))
    paths = {name: Path(path).absolute() for name, path in (pair.split("=", 1) for pair in sys.argv[1:])}
    return _parameters(), paths


def forgotten_files() -> list[Path]:
    """An experiment's copy of the project obeys the project's deletion requests too, committed or not."""
    return [Path(FORGOTTEN), workspace() / FORGOTTEN]


def _parameters() -> Params:
    document = file.read(Path("params.yaml"))
    inputs = file.validate(document, "params.yaml").ingest.inputs
    file.assign(document, "ingest.inputs", real_paths(workspace(), inputs))
    for setting in settings(file.validate(document, "params.yaml")):
        if setting.names and setting.values:
            found = [_in_workspace(value, setting.path_in(value)) for value in setting.values]
            file.assign(document, setting.name, found if isinstance(setting.value, list) else found[0])
    if limit := os.environ.get(TRIAL_VARIABLE):
        file.assign(document, "ingest.limit", int(limit))
    return file.validate(document, "params.yaml")


def workspace() -> Path:
    """The project, also where `dvc exp run --temp` runs the stage in a copy of it."""
    return Path(os.environ.get("DVC_ROOT", "."))


def _in_workspace(value: str, name: str) -> str:
    """`dvc exp run --temp` copies only tracked files. Others are read from the project, which DVC_ROOT names."""

    def is_under(folder: str) -> bool:
        return Path(folder, name).exists() or any(glob.iglob(name, root_dir=folder, recursive=True))

    project = str(workspace())
    if not name or os.path.samefile(project, ".") or is_under(".") or not is_under(project):
        return value
    return os.path.join(project, value)


def _engine(params: Params) -> Engine:
    if params.engine == "local":
        return LocalEngine(params.workers)
    from duckprep.engine.cluster import RayEngine

    return RayEngine(params.workers)
