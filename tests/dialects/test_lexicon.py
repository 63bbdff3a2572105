import pytest

from duckprep import DuckprepError, dialect, mandarin
from duckprep.dialects import DIALECTS, Entry, read_lexicon
from duckprep.dialects.contexts import condition
from duckprep.dialects.entries import reorderings, shipped


def test_every_shipped_rule_is_well_formed():
    assert [entry for entry in shipped() if not entry.word.isalnum() or "/" in entry.mandarin] == []
    assert all(callable(condition(source)) for entry in shipped() for source in entry.conditions)
    for code in DIALECTS:
        for _, pattern, replacement in reorderings(code):
            assert pattern.sub(replacement, "") == ""


def test_the_users_entries_add_replace_and_protect():
    lexicon = ["wuu 霞飞 漂亮", "yue 佢 她", "侬好便利店", "wuu 叮咚 门铃 5 <[按揿]", "dongbei 唠嗑 聊天 0"]
    texts = ["真霞飞", "佢唔去", "我在侬好便利店", "按叮咚", "泉水叮咚", "一起唠嗑"]
    assert dialect(texts, lexicon=lexicon) == ["wuu", "yue", "cmn", "wuu", "cmn", "cmn"]
    assert mandarin(texts, lexicon=lexicon) == ["真漂亮", "她不去", texts[2], "按门铃", *texts[4:]]
    assert mandarin(texts[:2]) == ["真霞飞", "他不去"]


@pytest.mark.parametrize(
    "saved",
    [
        "# 我的词表\nwuu 霞飞 漂亮\n\n便利店\n".encode(),
        "WUU\t霞飛\t漂亮\r\n便利店\r\n".encode("utf-8-sig"),
        "wuu,霞飞,漂亮\r\n,,\r\n便利店,,\r\n".encode("gbk"),
        '"wuu";"霞飞";"漂亮"\ncmn;便利店\n'.encode("utf-16"),
    ],
)
def test_reads_a_file_as_people_save_it(tmp_path, saved):
    (path := tmp_path / "mine.txt").write_bytes(saved)
    assert read_lexicon(path) == (Entry("wuu", "霞飞", "漂亮"), Entry("cmn", "便利店", "便利店"))


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("侬 你", "not one of wuu"),
        ("wuu 侬", "missing"),
        ("侬=你", "parted by"),
        ("wuu 侬 你 9", "neither evidence"),
        ("wuu 侬 你 <(", "not a regular expression"),
        ("wuu 侬 你 <{nobody}", "no set"),
        ("wuu 侬！ 你", "no punctuation"),
        ("wuu [] 你", "no punctuation"),
        ("wuu " + "[甲乙丙丁]" * 9 + " 你", "spellings"),
    ],
)
def test_a_bad_line_is_named(tmp_path, line, cause):
    (path := tmp_path / "mine.txt").write_text(f"wuu 霞飞 漂亮\n{line}\n", "utf-8")
    with pytest.raises(DuckprepError, match=f"mine.txt, line 2: .*{cause}"):
        dialect(["你好"], lexicon=path)


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(DuckprepError, match="absent"):
        mandarin(["你好"], lexicon=tmp_path / "absent")


def test_the_users_entry_does_not_cut_a_mandarin_word():
    assert mandarin(["侬额额度"], lexicon=["wuu 度 大"]) == ["你的额度"]
