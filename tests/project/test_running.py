"""Runs that meet: a second run, a kill, a bare environment, and logs that DVC tracks or cannot see."""

import json
import os
import shutil
import signal
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import psutil
import pytest
from commands import call, git, rows

from duckprep.project.creation import create

PIPELINE = """
stages:
  check:
    cmd: python stages/check.py fingerprints=${fingerprints} provenance=${provenance}
    always_changed: true
    outs: ["${fingerprints}", "${provenance}"]
  own:
    cmd: python own.py metrics=own.json
    deps: ["${fingerprints}"]
    metrics: [{own.json: {cache: false}}]
"""
# A stage that reports what it was given, and waits while a file named `hold` exists.
OWN = """
import os, sys, time
from duckprep.project.stage_process import run_stage

def work(stage):
    print("working", os.getpid(), flush=True)
    while os.path.exists("hold"):
        time.sleep(0.05)
    return {"limit": stage.params.ingest.limit, "python": sys.prefix}

run_stage(work)
"""
RUN = [sys.executable, "-m", "duckprep", "run", "-o", "."]
REPRO = [sys.executable, "-m", "dvc", "repro"]


def write_log(path, *questions):
    records = [{"turns": [{"role": "user", "text": q}, {"role": "assistant", "text": "可以的"}]} for q in questions]
    path.write_text("\n".join(map(json.dumps, records)))


@pytest.fixture
def small(tmp_path):
    """A project with the real check stage, and one quick stage in place of the rest."""
    create(folder := tmp_path / "small")
    (folder / "dvc.yaml").write_text((folder / "dvc.yaml").read_text().partition("\nstages:")[0] + PIPELINE)
    (folder / "own.py").write_text(OWN)
    (folder / "params.yaml").write_text("ingest:\n  inputs: [data/raw]\n")
    write_log(folder / "data/raw/a.jsonl", "能开发票吗")
    git(folder, "config", "user.name", "Test")
    git(folder, "config", "user.email", "test@example.com")
    return folder


@contextmanager
def held(command, folder, path=None):
    """A run that is in the middle of the stage, with no SHELL, as in Docker. Gives it and the stage's process."""
    (folder / "hold").touch()
    environment = {name: value for name, value in os.environ.items() if name != "SHELL"}
    environment["PATH"] = path or os.pathsep.join([str(Path(sys.executable).parent), os.defpath])
    with subprocess.Popen(command, cwd=folder, env=environment, stdout=subprocess.PIPE, start_new_session=True) as run:
        try:
            yield run, psutil.Process(int(next(line for line in run.stdout if b"working" in line).split()[1]))
        finally:
            (folder / "hold").unlink()
            run.communicate()


def own_metrics(folder):
    return json.loads((folder / "own.json").read_bytes())


@pytest.mark.parametrize("first", [RUN, REPRO], ids=["duckprep", "dvc"])
def test_a_second_run_is_refused_before_it_writes(small, first):
    before = (small / "params.yaml").read_bytes()
    with held(first, small):
        assert "Another run" in call("duckprep", "run", "-o", small, "-S", "split.test=0.5", fails=True)
    assert (small / "params.yaml").read_bytes() == before


def test_a_trial_is_never_stored_and_plain_dvc_goes_on_after_its_kill(small):
    with held([*RUN, "--limit", "3"], small):
        assert "limit" not in (small / "params.yaml").read_text()
    assert own_metrics(small)["limit"] == 3
    with held([*RUN, "--limit", "4"], small) as (run, _):
        os.killpg(run.pid, signal.SIGKILL)
    call("dvc", "repro", cwd=small)
    assert own_metrics(small)["limit"] is None


def test_a_kill_while_dvc_writes_its_record_leaves_the_old_one(tmp_path):
    (tmp_path / "dvc.lock").write_text("schema: '2.0'\n")
    script = """
import os
from dvc.fs import localfs
from dvc.utils.serialize import modify_yaml
from ruamel.yaml import YAML
from duckprep.project.dvc_patches import write_records_atomically
write_records_atomically()
YAML.dump = lambda *_: os._exit(9)
with modify_yaml("dvc.lock", fs=localfs) as record:
    record["stages"] = {}
"""
    assert subprocess.run([sys.executable, "-c", script], cwd=tmp_path).returncode == 9
    assert (tmp_path / "dvc.lock").read_text() == "schema: '2.0'\n"


@pytest.mark.parametrize("command", [RUN, REPRO], ids=["duckprep", "dvc"])
def test_a_stage_ends_with_the_command_that_was_killed(small, command):
    with held(command, small) as (run, stage):
        run.kill()
        # The pipe closes when the last process that holds it has ended.
        run.communicate(timeout=60)
        assert not stage.is_running() or stage.status() == psutil.STATUS_ZOMBIE
    assert not (small / "own.json").exists()


def test_a_python_that_is_only_called_python3(small, tmp_path):
    (tmp_path / "env/bin").mkdir(parents=True)
    (tmp_path / "env/bin/python3").symlink_to(sys.executable)
    shutil.copy(Path(sys.prefix, "pyvenv.cfg"), tmp_path / "env")
    (tmp_path / "env/lib").symlink_to(Path(sys.prefix, "lib"))
    with held([tmp_path / "env/bin/python3", *RUN[1:]], small, path=str(tmp_path / "env/bin")):
        pass
    assert own_metrics(small)["python"] == str(tmp_path / "env")


def test_added_logs_are_recorded_anew_and_reach_a_clone(small, tmp_path):
    call("dvc", "add", "data/raw", cwd=small)
    write_log(small / "data/raw/b.jsonl", "能改地址吗")
    call("dvc", "repro", cwd=small)
    call("dvc", "remote", "add", "--default", "store", tmp_path / "remote", cwd=small)
    git(small, "add", "--all")
    git(small, "commit", "--message", "More logs")
    call("dvc", "push", cwd=small)
    git(tmp_path, "clone", small, "clone")
    call("dvc", "pull", cwd=tmp_path / "clone")
    assert sorted(path.name for path in (tmp_path / "clone/data/raw").iterdir()) == ["a.jsonl", "b.jsonl"]


def test_an_experiment_in_a_temporary_copy_reads_the_ignored_logs(tmp_path):
    create(tmp_path)
    write_log(tmp_path / "data/raw/a.jsonl", "能开发票吗", "能改地址吗")
    git(tmp_path, "config", "user.name", "Test")
    git(tmp_path, "config", "user.email", "test@example.com")
    git(tmp_path, "add", "--all")
    git(tmp_path, "commit", "--message", "Start")
    call("dvc", "exp", "run", "--temp", "--name", "mine", "-S", "ingest.inputs=[data/raw]", cwd=tmp_path)
    call("dvc", "exp", "apply", "mine", cwd=tmp_path)
    assert {row["query"] for split in rows(tmp_path).values() for row in split} == {"能开发票吗", "能改地址吗"}


def test_export_refuses_parameters_that_the_earlier_stages_did_not_use(project, tmp_path):
    copy = shutil.copytree(project, tmp_path / "copy")
    (copy / "params.yaml").write_text((copy / "params.yaml").read_text().replace("test: 0.05", "test: 0.5"))
    assert "changed during the run" in call("dvc", "repro", "--single-item", "export", cwd=copy, fails=True)
