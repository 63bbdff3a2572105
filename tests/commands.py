"""Runs duckprep and DVC as a user would."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pyarrow.parquet as pq

from duckprep.core.schemas import SPLITS


def call(module, *arguments, cwd=None, text=None, fails=False):
    """What the command printed. The environment counts as activated for all but duckprep itself."""
    environment = dict(os.environ)
    if module != "duckprep":
        environment["PATH"] = os.pathsep.join([str(Path(sys.executable).parent), environment["PATH"]])
    data = text.encode() if isinstance(text, str) else text
    command = [sys.executable, "-m", module, *map(str, arguments)]
    done = subprocess.run(command, cwd=cwd, input=data or b"", capture_output=True, env=environment)
    printed = (done.stdout + done.stderr).decode()
    assert bool(done.returncode) == fails, printed
    assert "Traceback" not in printed
    return printed


def git(folder, *arguments):
    identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com"]
    subprocess.run(["git", *identity, *map(str, arguments)], cwd=folder, check=True, capture_output=True)


def stages_run(printed):
    by_dvc = re.findall(r"Running stage '(\w+)'", printed)
    return {*by_dvc, *re.findall(r"\[\d+/\d+\] (\w+): (?!unchanged|restored)", printed)} - {"check"}


def rows(project):
    return {split: pq.read_table(project / "data/splits" / split).to_pylist() for split in SPLITS}
