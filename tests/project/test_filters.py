import io
import os
import subprocess
import sys

import pytest
from commands import call
from hypothesis import given
from hypothesis import strategies as st

from duckprep.cli import lines
from duckprep.cli.main import main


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


@pytest.fixture
def piped(monkeypatch):
    """Runs a filter in this process, between the pipes that Python makes on Windows with this code page."""

    def run(code_page, data, *arguments):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(data), code_page))
        monkeypatch.setattr(sys, "stdout", io.TextIOWrapper(io.BytesIO(), code_page))
        main(list(map(str, arguments)))
        return sys.stdout.buffer.getvalue()

    return run


@pytest.mark.parametrize(
    ("code_page", "given_in", "options", "answered_in"),
    [
        ("cp936", "gbk", [], "gbk"),
        ("cp936", "utf-8-sig", ["--encoding", "UTF-8"], "gbk"),
        ("cp936", "utf-16", ["--encoding", "utf-16"], "gbk"),
        ("utf-8", "gbk", ["--encoding", "gbk"], "utf-8"),
        ("cp1252", "utf-8", [], "utf-8"),
    ],
)
def test_the_answer_is_in_the_encoding_of_the_shell(piped, code_page, given_in, options, answered_in):
    printed = piped(code_page, "苹果手机壳 \r\n发货\r\n".encode(given_in), "segment", *options)
    assert printed.decode(answered_in).splitlines() == ["苹果 手机壳", "发货"]


def test_pythonioencoding_is_honoured():
    command = [sys.executable, "-m", "duckprep", "segment", "-", "没有.txt"]
    environment = os.environ | {"PYTHONIOENCODING": "gbk"}
    done = subprocess.run(command, input="苹果手机壳\n", capture_output=True, encoding="gbk", env=environment)
    assert done.stdout == "苹果 手机壳\n"
    assert "没有.txt: no such file" in done.stderr


def test_a_file_is_utf_8_unless_told_otherwise(piped, tmp_path):
    path = tmp_path / "lines.txt"
    path.write_text("发货\n", "utf-8")
    assert piped("cp936", b"", "segment", path).decode("gbk").split() == ["发货"]
    path.write_text("发货\n", "utf-16")
    with pytest.raises(SystemExit, match=r"line 1: not UTF-8.*--encoding.*utf-16"):
        piped("cp936", b"", "segment", path)
    assert piped("cp936", b"", "segment", path, "--encoding", "utf-16").decode("gbk").split() == ["发货"]


def test_what_an_encoding_cannot_hold_is_refused(piped):
    with pytest.raises(SystemExit, match=r"has no U\+1F600.*PYTHONIOENCODING"):
        piped("cp936", "好😀".encode(), "segment", "--encoding", "utf-8")
    # One byte of 上 is that of a line feed.
    with pytest.raises(SystemExit, match="line 2: not UTF-16"):
        piped("cp936", "上\n上\udc00上".encode("utf-16", "surrogatepass"), "segment", "--encoding", "utf-16")
    assert "ansi2 is no encoding" in call("duckprep", "segment", "--encoding", "ansi2", fails=True)


@pytest.mark.parametrize("command", ["mask", "segment", "dialect", "mandarin", "correct", "variants"])
def test_a_lone_cr_ends_no_line(piped, command):
    assert piped("utf-8", "你好\r在吗\n\r嗯\r\n".encode(), command).count(b"\n") == 2


@given(st.text("上a\r\n😀"), st.sampled_from(["utf-8", "utf-8-sig", "gb18030", "utf-16"]), st.integers(1, 9))
def test_lines_are_the_same_however_the_bytes_arrive(text, encoding, size):
    stream = io.BytesIO(text.encode(encoding))
    stream.read1 = lambda _: stream.read(size)
    found = [line for batch in lines._batches(stream, "", encoding.removesuffix("-sig")) for line in batch]
    assert found == [line.removesuffix("\r\n").removesuffix("\n") for line in io.StringIO(text, newline="\n")]


@pytest.mark.skipif(os.name == "nt", reason="needs a POSIX shell")
@pytest.mark.parametrize(
    ("ending", "printed", "error"),
    [
        ("<&-", "", "Standard input is closed"),
        ("lines.txt >&-", "", "Standard output is closed"),
        ("lines.txt | head -1", "发货\n", ""),
    ],
)
def test_closed_input_and_output(tmp_path, ending, printed, error):
    (tmp_path / "lines.txt").write_text("发货\n" * 30_000, "utf-8")
    command = ["sh", "-c", f'"$0" -m duckprep segment {ending}', sys.executable]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, encoding="utf-8")
    assert done.stdout == printed
    assert done.stderr.partition(".")[0].removeprefix("duckprep: error: ") == error


def test_version_and_help():
    import duckprep

    assert call("duckprep", "--version") == f"duckprep {duckprep.__version__}\n"
    assert "duckprep run logs/" in call("duckprep")


def test_importing_and_segmenting_need_no_torch():
    code = "import sys, duckprep; duckprep.segment(['你好']); assert 'torch' not in sys.modules"
    subprocess.run([sys.executable, "-c", code], check=True)
