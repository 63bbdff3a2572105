"""The whole pipeline, through DVC, on the sample and on small logs."""

import json
import os
import shutil
import signal
import subprocess
import sys

import pytest
from commands import call, git, rows, stages_run

LOGS = [
    [
        ("user", "在吗？", 0),
        ("user", "能帮忙查订单吗？", 300),
        ("user", "订单号是123456", 700),
        ("assistant", "查到了", 2000),
    ],
    [("user", "我的号码是13912345678", 0), ("assistant", "已经登记，稍后联系您。", 1500)],
    [
        ("user", "羽绒服会钻毛吗？", 0),
        ("user", "会员积分怎么查？", 400),
        ("assistant", "积分在个人中心里查。", 2500),
    ],
]


@pytest.fixture
def copy(project, tmp_path):
    return shutil.copytree(project, tmp_path / "copy")


def test_the_sample_gives_four_splits_and_the_counts_add_up(project):
    splits = rows(project)
    report = json.loads((project / "data/report/metrics/report.json").read_bytes())
    lines = sum(bool(line.strip()) for path in project.glob("data/sample/*") for line in path.read_bytes().split(b"\n"))
    samples = [sample for split in splits.values() for sample in split]
    assert all(splits.values())
    assert (report["records"]["total"], report["unaccounted"]) == (lines, 0)
    assert len({sample["sample_id"] for sample in samples}) == len(samples) == report["samples"]["exported"]
    assert {sample["adversarial_kind"] for sample in splits["adversarial"]} >= {
        "dialect",
        "typo",
        "ambiguous",
    }
    assert all(sample["references"][0] == sample["reply"] for sample in samples)
    assert all("".join(sample["reply_tokens"]) == "".join(sample["reply"].split()) for sample in samples)
    assert any(len(sample["references"]) == 4 for sample in splits["test"])


def test_a_run_from_scratch_with_no_cache_gives_the_same_rows(project, tmp_path, monkeypatch):
    monkeypatch.setenv("DUCKPREP_RESULTS_DIR", str(tmp_path / "empty"))
    call("duckprep", "run", "-o", tmp_path / "again", "-S", "workers=1")
    assert rows(tmp_path / "again") == rows(project)


def test_only_what_a_change_affects_runs_again(copy):
    assert stages_run(call("dvc", "repro", cwd=copy)) == set()
    printed = call("duckprep", "run", "-o", copy, "-S", "variants.count=1")
    assert stages_run(printed) == {"variants", "export", "report", "score"}
    assert max(len(sample["references"]) for sample in rows(copy)["test"]) == 2


def test_a_killed_run_leaves_nothing_partial_and_the_next_goes_on(copy, project):
    command = [sys.executable, "-m", "duckprep", "run", "-o", copy, "-S", "variants.count=0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, start_new_session=True) as run:
        next(line for line in run.stdout if b"] export: " in line)
        os.killpg(run.pid, signal.SIGKILL)
    assert not (copy / "data/splits").exists()
    call("duckprep", "run", "-o", copy, "-S", "variants.count=3")
    assert rows(copy) == rows(project)


def test_a_kill_while_dvc_writes_its_own_files_is_recovered_from(copy, project):
    record = (copy / "dvc.lock").read_bytes()
    (copy / "dvc.lock").write_bytes(record[: record.rindex(b"cmd") + 2])
    (copy / ".dvc/tmp/rwlock").write_bytes(b"")
    call("duckprep", "run", "-o", copy)
    assert rows(copy) == rows(project)


def test_a_clone_pulls_the_splits_and_an_experiment_shows_in_the_metrics(copy, tmp_path):
    call("dvc", "remote", "add", "--default", "store", tmp_path / "remote", cwd=copy)
    git(copy, "add", "--all")
    git(copy, "commit", "--message", "Splits")
    call("dvc", "push", cwd=copy)
    git(tmp_path, "clone", copy, "clone")
    clone = tmp_path / "clone"
    call("dvc", "pull", cwd=clone)
    assert rows(clone) == rows(copy)
    assert stages_run(call("dvc", "repro", cwd=clone)) == set()

    git(clone, "config", "user.name", "Test")
    git(clone, "config", "user.email", "test@example.com")
    ran = stages_run(call("dvc", "exp", "run", "-S", "merge.similarity=0.5", cwd=clone))
    assert "merge" in ran
    assert not ran & {"ingest", "segment", "adversarial"}
    change = json.loads(call("dvc", "metrics", "diff", "--json", cwd=clone))["data/report/metrics/merge.json"]
    assert change["merged_samples"]["diff"] > 0
    assert "index.html" in call("dvc", "plots", "show", cwd=clone)


def test_a_small_log_in_the_project_s_parent_folder(tmp_path):
    keys = ("role", "text", "timestamp")
    records = [{"turns": [dict(zip(keys, turn, strict=True)) for turn in log]} for log in LOGS]
    (tmp_path / "日志 ${x} 13912345678.jsonl").write_text("\n".join(map(json.dumps, records)))
    call("duckprep", "run", ".", next(tmp_path.iterdir()), "-o", "输出 $x", "--limit", "50", cwd=tmp_path)
    folder = tmp_path / "输出 $x"
    found = {
        s["query"]: (s["user_utterance_count"], s["context_rounds"]) for split in rows(folder).values() for s in split
    }
    assert found == {
        "在吗？\n能帮忙查订单吗？\n订单号是123456": (3, 3),
        "我的号码是[PHONE]": (1, 1),
        "会员积分怎么查？": (1, 2),
    }
    assert "limit: null" in (folder / "params.yaml").read_text("utf-8")
    published = [*folder.glob("data/splits/*.*"), folder / "data/report/index.html"]
    for path in published:
        assert str(tmp_path) not in path.read_text("utf-8")
        assert "13912345678" not in path.read_text("utf-8")
    assert "split: adversarial" not in (folder / "data/splits/README.md").read_text("utf-8")
