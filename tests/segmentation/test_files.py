import numpy as np
import pytest

from duckprep import DuckprepError, segment
from duckprep.segmentation import Segmenter, read_lexicon
from duckprep.segmentation.gold import as_typed, read_gold, word_f1


def conllu(*rows):
    return "".join(f"{number}\t{word}" + "\t_" * 8 + "\n" for number, word in rows)


@pytest.fixture
def write(tmp_path):
    def write(text, name="file.txt", encoding="utf-8"):
        (tmp_path / name).write_bytes(text.encode(encoding))
        return tmp_path / name

    return write


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("小黄鸭\n会员积分\n", "utf-8"),
        ("# 品牌\r\n 小黄鸭 \r\n\r\n会员积分\r\n小黄鸭", "utf-8-sig"),
        ("小黄鸭\r\n会员积分\r\n", "gbk"),
        ("小黄鸭\r\n会员积分\r\n", "utf-16"),
        ("小黄鸭 10 nz\n会员积分\tn\n", "utf-8"),
        ('"小黄鸭",10\n,\n会员积分,\n', "utf-8"),
    ],
)
def test_lexicons_as_people_save_them(write, text, encoding):
    assert read_lexicon(write(text, encoding=encoding)) == ["小黄鸭", "会员积分"]


@pytest.mark.parametrize(
    "line", ["小黄鸭 会员", "小黄鸭、会员", "小黄鸭,会员", "小黄鸭，会员", '["小黄鸭"]', "Apple Watch", "长" * 500]
)
def test_a_lexicon_line_that_is_not_one_word_is_named(write, line):
    with pytest.raises(DuckprepError, match=r"file\.txt, line 2"):
        read_lexicon(write(f"好词\n{line}\n"))


def test_a_lexicon_can_be_a_path(write):
    assert segment(["的是的"], lexicon=write("的是的\n")).to_pylist() == [["的是的"]]


def test_both_gold_formats_give_the_same(write):
    rows = conllu(("1-2", "我们走"), (1, "我们"), (2, "走"), ("2.1", "空")) + "\n" + conllu((1, "好"))
    expected = [["我们", "走"], ["好"]]
    assert read_gold(write("我们  走\r\n\r\n好\u3000\r\n")) == expected
    assert read_gold(write(f"# text = 我们走\n{rows}")) == expected


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("\n", "no sentences"),
        ("今天天气真的很不错\n我们一起出去玩吧\n", "not cut into words"),
        ("我们/r 走/v\n", "carry tags"),
        ("我\tB\n们\tE\n\n走\tS\n", "carry tags"),
        (conllu((1, "好")) + "2\t坏\n", "line 2"),
    ],
)
def test_unusable_gold_is_explained(write, text, cause):
    with pytest.raises(DuckprepError, match=cause):
        read_gold(write(text))


def test_f1_counts_words_with_both_ends_right():
    assert word_f1([["我", "爱", "北京"]], [["我", "爱北", "京"]]) == pytest.approx(100 / 3)
    assert word_f1([["哈", "哈哈"]], [["哈哈", "哈"]]) == 0
    assert as_typed(["买", "Apple", "Watch", "吗"]) == "买Apple Watch吗"


def test_a_saved_segmenter_is_the_same_and_is_reread_when_it_changes(tmp_path):
    for words in (["的是的", "#话题#"], ["了不了"]):
        segmenter = Segmenter.load().with_words(words)
        segmenter.save(tmp_path / "segmenter")
        assert Segmenter.load(tmp_path).signature == segmenter.signature
        assert segment(words, model=tmp_path / "segmenter").to_pylist() == [[word] for word in words]


def test_unusable_models_are_explained(tmp_path):
    with pytest.raises(DuckprepError, match="not a folder with a segmenter"):
        Segmenter.load(tmp_path)
    Segmenter.load().save(tmp_path)
    path = tmp_path / "model.crf"
    arrays = dict(np.load(path))
    for change, cause in [({"format": 99}, "Upgrade"), ({"weights": arrays["weights"][:9]}, "damaged")]:
        with path.open("wb") as file:
            np.savez(file, **arrays | change)
        with pytest.raises(DuckprepError, match=cause):
            Segmenter.load(tmp_path)
    path.write_bytes(path.read_bytes()[:1000])
    with pytest.raises(DuckprepError, match="damaged"):
        Segmenter.load(tmp_path)
