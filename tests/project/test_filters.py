import subprocess
import sys

import pytest
from commands import call


@pytest.mark.parametrize(
    ("command", "text", "printed"),
    [
        ("segment", "\ufeff苹果手机壳\r\n\r\n第3轮\u2028发货", "苹果 手机壳\n\n第3轮 发货\n"),
        ("dialect", "侬今朝吃啥额？\n信用卡的额度\n", "wuu\ncmn\n"),
        ("mandarin", "侬今朝吃啥额？\n\n信用卡的额度\n", "你今天吃什么？\n\n信用卡的额度\n"),
        ("correct", "我想退活\n\n我想退货\n", "我想退货\n\n我想退货\n"),
        ("segment", "", ""),
    ],
)
def test_one_line_in_one_line_out(command, text, printed):
    assert call("duckprep", command, text=text) == printed


def test_variants_are_tab_separated_and_leave_out_the_original():
    reply = "抱歉，我们马上给您重新发货。"
    found, silent = call("duckprep", "variants", "--count", "2", text=f"{reply}\n嗯\n").splitlines()
    assert len(set(found.split("\t")) - {reply}) == 2
    assert silent == ""


def test_files_and_a_lexicon(tmp_path):
    (tmp_path / "words.txt").write_text("苹果手机\n", "gbk")
    (tmp_path / "lines.txt").write_text("苹果手机到了", "utf-8")
    printed = call("duckprep", "segment", tmp_path / "lines.txt", "--lexicon", tmp_path / "words.txt")
    assert printed == "苹果手机 到 了\n"


def test_mistakes_are_named():
    assert "line 2: not UTF-8" in call("duckprep", "dialect", text=b"ok\n" + "你好".encode("gbk"), fails=True)
    assert "missing.txt: no such file" in call("duckprep", "dialect", "missing.txt", fails=True)
    assert "invalid choice" in call("duckprep", "segmnet", fails=True)


def test_version_and_help():
    import duckprep

    assert call("duckprep", "--version") == f"duckprep {duckprep.__version__}\n"
    assert "duckprep run logs/" in call("duckprep")


def test_importing_and_segmenting_need_no_torch():
    code = "import sys, duckprep; duckprep.segment(['你好']); assert 'torch' not in sys.modules"
    subprocess.run([sys.executable, "-c", code], check=True)
