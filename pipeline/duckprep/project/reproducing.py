"""Has DVC reproduce a project.

DVC runs in this process, so that a kill ends it and frees the project's lock together, and leaves no orphan
that the next `dvc repro` would take for a live run.
"""

import logging
import os
import shlex
import sys
from contextlib import chdir
from pathlib import Path

from duckprep.core.atomic import atomic_write
from duckprep.core.errors import DuckprepError
from duckprep.project.dvc_patches import parse_parameters_once, write_records_atomically
from duckprep.project.forking import fork_stages, start_server
from duckprep.project.processes import ERROR_VARIABLE, TRIAL_VARIABLE
from duckprep.project.progress import Progress

# Relative to the project, where the stages run, since PATH cannot hold a name with a colon.
_LAUNCHERS = ".dvc/tmp/bin"
_ERROR_FILE = ".dvc/tmp/duckprep-error"
# How DVC's message ends for a stage that Ctrl-C stopped.
_INTERRUPTED = ("exited with 130", "exited with -2")


def reproduce(folder: Path, limit: int | None, verbose: bool = False) -> None:
    """This changes the process's environment and its copy of DVC, so it is for a command's own process."""
    error_file = folder.absolute() / _ERROR_FILE
    error_file.unlink(missing_ok=True)
    os.environ.update(
        {
            "PATH": os.pathsep.join([*_python_folders(folder), os.environ.get("PATH", os.defpath)]),
            "DVC_NO_ANALYTICS": "1",
            "DVC_ROOT": str(folder.absolute()),
            "PYTHONUTF8": "1",
            "DUCKPREP_QUIET_REPORT": "1",
            ERROR_VARIABLE: str(error_file),
            TRIAL_VARIABLE: str(limit or ""),
        }
    )
    if start_server():
        fork_stages()
    from dvc.config import ConfigError
    from dvc.exceptions import DvcException
    from dvc.repo import Repo
    from dvc.stage.exceptions import StageCmdFailedError

    write_records_atomically()
    parse_parameters_once()
    try:
        with chdir(folder), Repo() as repo:
            progress = Progress({stage.addressing: stage.desc for stage in repo.index.stages if stage.cmd}, verbose)
            for handler in logging.getLogger("dvc").handlers:
                if handler.level == logging.INFO:
                    handler.addFilter(progress)
            repo.reproduce()
    except (DvcException, ConfigError) as error:
        if not isinstance(error.__cause__, StageCmdFailedError):
            raise _dvc_error(folder, error) from None
        message = error_file.read_text("utf-8") if error_file.exists() else ""
        error_file.unlink(missing_ok=True)
        if str(error.__cause__).endswith(_INTERRUPTED):
            raise KeyboardInterrupt from None
        raise DuckprepError(
            f"{message or f'The stage {progress.stages[-1]} {error.__cause__}.'}\n"
            f"The next run in {folder} goes on from there, with the inputs and parameters that are now in params.yaml."
        ) from None


def _dvc_error(folder: Path, error: BaseException | None) -> BaseException:
    """DVC's message with its causes. An error of the system is given as it is, so that it gets its advice."""
    causes = []
    while error:
        if isinstance(error, OSError) and error.strerror:
            return error
        causes.append(str(error))
        error = error.__cause__
    return DuckprepError(f"DVC stopped in {folder}: {': '.join(filter(None, causes))}")


def _python_folders(folder: Path) -> list[str]:
    """Folders for PATH that make dvc.yaml's `python` this Python, which may only be installed as python3."""
    own = str(Path(sys.executable).parent)
    if os.name == "nt":
        return [own]
    with atomic_write(folder / _LAUNCHERS / "python") as draft:
        draft.write_bytes(os.fsencode(f'#!/bin/sh\nexec {shlex.quote(sys.executable)} "$@"\n'))
        draft.chmod(0o755)
    return [_LAUNCHERS, own]
