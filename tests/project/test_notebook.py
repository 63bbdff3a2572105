import re
import subprocess

import numpy as np
import pandas as pd
import pytest
from commands import call

import duckprep
from duckprep import DuckprepError

PHONE = "13812345678"


@pytest.fixture(scope="module")
def frame():
    texts = [
        ("客户", f"我的电话是{PHONE}，什么时候发货"),
        ("客服", "明天上午发出"),
        ("客户", 12),
        ("客服", "十二件都有货"),
    ]
    rows = [(chat, role, text) for chat in (7, 8) for role, text in texts[: 2 * (chat - 6)]]
    frame = pd.DataFrame(rows, columns=["session_id", "role", "text"])
    frame["time"] = pd.date_range("2026-03-01", periods=len(frame), freq="2s", tz="Asia/Shanghai")
    return frame.astype({"session_id": float}).set_index("session_id")


@pytest.fixture(scope="module")
def splits(frame, tmp_path_factory):
    params = {"split": {"validation": 0, "test": 0}, "merge.similarity": np.float64(0.6), "ingest.text_field": "text"}
    return duckprep.run(frame, out=tmp_path_factory.mktemp("notebook") / "聊天", params=params)


def test_a_frame_gives_frames(splits):
    assert sorted(splits.train["sample_id"]) == ["7:1", "8:1", "8:3"]
    assert set(splits.train["query"]) == {"我的电话是[PHONE]，什么时候发货", "12"}
    assert splits.test.empty
    assert list(splits.test) == list(splits.train)
    assert {"rejects", "unanswered", "dropped", "edits"} <= splits.audit.keys()
    assert len(splits.audit["edits"]) == 2
    assert splits.report.is_file()
    assert "train 3, validation 0" in repr(splits)
    assert "similarity: 0.6\n" in (splits.folder.parents[1] / "params.yaml").read_text("utf-8")


def test_the_frame_is_kept_only_where_neither_git_nor_dvc_takes_it(splits):
    project = splits.folder.parents[1]
    holders = [path for path in project.rglob("*") if path.is_file() and PHONE.encode() in path.read_bytes()]
    assert [path for path in holders if "sample" not in path.parts] == [project / "data/raw/dataframe.jsonl"]
    subprocess.run(["git", "check-ignore", "-q", "data/raw/dataframe.jsonl"], cwd=project, check=True)
    assert "dataframe.jsonl" in call("dvc", "check-ignore", "data/raw/dataframe.jsonl", cwd=project)


def test_a_run_prints_one_line_a_stage_and_verbose_prints_dvcs(splits, capsys):
    project = splits.folder.parents[1]
    duckprep.run(out=project)
    progress, summary = capsys.readouterr().out.split("\n\n", 1)
    assert re.fullmatch(r"\[1/11] check: Checks .*(\n\[\d+/11] \w+: unchanged){10}", progress)
    assert "dvc" not in summary.lower()
    assert "> python stages/check.py" in call("duckprep", "run", "-o", project, "--verbose")


def test_a_stage_that_fails_gives_one_error(tmp_path):
    (log := tmp_path / "log.csv").write_text("甲,乙\n1,2\n", "utf-8")
    printed = call("duckprep", "run", log, "-o", tmp_path / "chat", fails=True)
    assert re.findall(r"(?i)\berror\b", printed) == ["error"]
    assert "log.csv" in printed.partition("duckprep: error: ")[2]


@pytest.mark.parametrize(
    ("inputs", "params", "message"),
    [
        (None, {"merge": {"similarty": 1}}, "merge.similarity"),
        (None, {"merge.similarity": object()}, "expected a text"),
        ("-no-such-file", None, "-no-such-file"),
        ([{"turns": []}], None, "but got dict"),
        ([], None, "empty"),
        (pd.DataFrame({"text": [PHONE]}), {"merge.similarty": 1}, "merge.similarity"),
        (pd.DataFrame({"text": [PHONE]}), {"merge.similarity": 7}, "merge.similarity"),
        (pd.DataFrame({"text": [PHONE]}), {"ingest.source": "absent.toml"}, "absent.toml"),
        (pd.DataFrame(), None, "empty"),
        (pd.DataFrame([[1, 2]], columns=["text", "text"]), None, "two columns named 'text'"),
    ],
)
def test_mistakes_raise_the_commands_error(inputs, params, message, tmp_path):
    with pytest.raises(DuckprepError, match=message):
        duckprep.run(inputs, tmp_path / "chat", params)
    assert not (tmp_path / "chat").exists()
