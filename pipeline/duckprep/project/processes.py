"""The processes of a run: which DVC is at work in a project, and ending a process when its owner has gone."""

import json
import os
import threading
import time
from pathlib import Path

import psutil

# How `duckprep run --limit` reaches the stages, since a trial is never written to params.yaml.
TRIAL_VARIABLE = "DUCKPREP_TRIAL_LIMIT"
# Names the file in which a stage leaves its error, so that `duckprep run` can show that one alone.
ERROR_VARIABLE = "DUCKPREP_ERROR_FILE"
# While a stage runs, DVC lists here the paths that it reads and writes, each with its own process id.
CLAIMS = ".dvc/tmp/rwlock"


def dvc_processes(project: Path) -> list[psutil.Process]:
    """The live processes that are running a stage of the project."""
    try:
        claims = json.loads((project / CLAIMS).read_bytes())
        written = (project / CLAIMS).stat().st_mtime
    except (FileNotFoundError, ValueError):
        return []
    readers = [reader for readers in claims.get("read", {}).values() for reader in readers]
    processes = []
    for pid in {holder["pid"] for holder in (*claims.get("write", {}).values(), *readers)}:
        try:
            process = psutil.Process(pid)
            # A process that began well after the claim only has the same id, as is usual in a new container.
            if _is_alive(process) and process.create_time() < written + 60:
                processes.append(process)
        except psutil.Error:
            continue
    return processes


def exit_with(owners: list[psutil.Process]) -> None:
    """Ends this process as soon as none of the owners is alive."""

    def watch() -> None:
        while any(map(_is_alive, owners)):
            time.sleep(0.1)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


def _is_alive(process: psutil.Process) -> bool:
    try:
        # A killed process is a zombie until it is reaped, which in a container may be never.
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False
