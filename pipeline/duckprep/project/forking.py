"""Starts the shipped stages as forks of one process that has imported them, which saves each about a second.

DVC still decides what runs, and any other command goes to the shell as usual.
"""

import multiprocessing
import os
import re
import runpy
import sys
from functools import cache
from multiprocessing import forkserver
from pathlib import Path
from typing import Any

from duckprep.core.threads import use_one_library_thread
from duckprep.project.creation import TEMPLATE

_SHIPPED_COMMAND = re.compile(r"python (stages/\w+\.py)(?: [\w=./-]+)*")
_SERVER = forkserver._forkserver  # type: ignore[attr-defined]


@cache
def start_server() -> bool:
    """Whether stages can be forked. Call it early: the imports go on beside this process."""
    # macOS's libraries are not safe to fork, and Windows has no fork.
    if sys.platform != "linux":
        return False
    forkserver.set_forkserver_preload(["duckprep.preloaded"])
    before = dict(os.environ)
    # Without a safe path, a file in the working folder could take the place of a module.
    os.environ.update(PYTHONSAFEPATH="1", PYTHONUTF8="1")
    use_one_library_thread()
    try:
        forkserver.ensure_running()
    except OSError:  # There is no socket under a very long TMPDIR.
        return False
    finally:
        _set_environment(before)
    return True


def fork_stages() -> None:
    from dvc.stage import run as commands
    from dvc.stage.exceptions import StageCmdFailedError

    in_shell = commands._run

    def run(executable: str | None, command: str, **options: Any) -> None:
        shipped = _SHIPPED_COMMAND.fullmatch(command)
        if not (shipped and _is_unchanged(Path(options["cwd"]), shipped[1])):
            return in_shell(executable, command, **options)
        arguments = (command.split()[1:], options["cwd"], options["env"], _server_address())
        process = multiprocessing.get_context("forkserver").Process(target=_run_script, args=arguments)
        process.start()
        try:
            process.join()
        finally:
            # Ctrl-C reaches the stage too, which then clears up.
            process.join()
        if process.exitcode:
            raise StageCmdFailedError(command, process.exitcode)

    commands._run = run


def _is_unchanged(project: Path, script: str) -> bool:
    ours, theirs = TEMPLATE / script, project / script
    return ours.is_file() and theirs.is_file() and ours.read_bytes() == theirs.read_bytes()


def _server_address() -> dict[str, Any]:
    return {name: value for name, value in vars(_SERVER).items() if name.endswith(("_address", "_authkey"))}


def _set_environment(environment: dict[str, str]) -> None:
    os.environ.clear()
    os.environ.update(environment)


def _run_script(arguments: list[str], folder: str, environment: dict[str, str], server: dict[str, Any]) -> None:
    # The stage's workers come from the same server. Left alone, multiprocessing would start another.
    vars(_SERVER).update(server, ensure_running=lambda: None)
    os.chdir(folder)
    _set_environment(environment)
    sys.argv = arguments
    runpy.run_path(os.path.abspath(arguments[0]), run_name="__main__")
