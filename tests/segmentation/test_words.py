import re
import subprocess
import sys

import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from duckprep import DuckprepError, segment
from duckprep.segmentation import Segmenter, kernel

PIECES = [
    *"我你的了不是发货拍下额度金伊侬第三轮次月日十百五這個𠮷㐀",
    *"aZé7５ \n\u3000，。.,:/%[]…—-+@\0",
    *[
        "👍",
        "🏽",
        "\u200d",
        "\ufe0f",
        "\u20e3",
        "🇨",
        "\u0301",
        "\U000e0067",
        "http://",
        "[PHONE]",
        "物流单号",
    ],
]
TEXTS = st.lists(st.sampled_from(PIECES), max_size=25).map("".join) | st.text(max_size=30)


@pytest.fixture(autouse=True)
def compiled(monkeypatch):
    monkeypatch.setattr(kernel, "_spent", 1 << 40)


def cut(text, **options):
    return segment([text], **options)[0].as_py()


@pytest.mark.parametrize(
    "expected",
    [
        "苹果|手机壳",
        "苹果|手机壳|什么|时候|发货|？",
        "能|帮忙|查|订单|吗|？",
        "拍下|之后|给|我|物流单号",
        "支持|七天无理由|退货",
        "侬|今朝|吃饭|了|伐",
        "伊|明朝|来",
        "吾|夜来|去|额",
        "好|嘞",
        "这|是|第三轮|，|也|是|第12次",
        "2024年|5月20日|到",
        "十二月三十一日|截止",
        "一共|三千零五十六|块",
        "我們|現在|還|沒有|收|到|這|個|東西",
        # The look-alikes of protected words.
        "额度",
        "金额",
        "伊朗",
        "步伐",
        "开发|货源",
        "我们|正在|开发|货源",
        "退款|金额|超过|了|额度",
        "伊朗|加快|了|步伐",
        "出发|货车",
        "半夜|来|了|电话",
        "伊万卡|来|了",
        "讨伐|和|砍伐",
    ],
)
def test_words(expected):
    assert cut(expected.replace("|", "")) == expected.split("|")


@pytest.mark.parametrize(
    "word",
    [
        *[
            "123456",
            "59.9",
            "80%",
            "1,234,567",
            "12:30",
            "2024-05-01",
            "１２３",
            "iPhone15",
            "Wi-Fi",
            "don't",
        ],
        *["café", "C++", "https://example.com/a?b=1&c=%20#d", "www.example.com/x", "duck@example.com"],
        *["[PHONE]", "[EMAIL]", "[ID]", "[CARD]", "[微笑]", "……", "——", "！！！", "..."],
        *["👨‍👩‍👧", "👍🏽", "🇨🇳", "1️⃣", "❤️", "🏴\U000e0067\U000e0062\U000e0065\U000e006e\U000e0067\U000e007f"],
    ],
)
def test_what_is_never_cut(word):
    assert cut(f"就是{word}吗") == ["就", "是", word, "吗"]


@pytest.mark.parametrize(
    "expected",
    [
        "1|,|2|,|3",
        "100|，|200",
        "🇨🇳|🇯🇵|😀|😀",
        "http://a.cn/b|，|ok",
        "http://a.cn|.",
        "[ID]|[CARD]",
        "？|！",
    ],
)
def test_what_is_always_cut(expected):
    assert cut(expected.replace("|", "")) == expected.split("|")


def test_whitespace_cuts_and_is_dropped():
    assert cut(" 手\u3000机\nApple Watch\t") == ["手", "机", "Apple", "Watch"]


@pytest.mark.parametrize("word", ["鸭鸭币", "的是", "满三百减五十", "A/B测试", "VIP会员日", "𠮷野家"])
def test_the_lexicon_stays_whole(word):
    assert word in cut(f"我说{word}很好", lexicon=[word])


def test_the_lexicon_matches_other_scripts_and_cases_but_not_other_latin_words():
    assert "VIP會員日" in cut("今天是VIP會員日", lexicon=["vip会员日"])
    assert "SVIP会员日" not in cut("今天是SVIP会员日", lexicon=["vip会员日"])


def test_the_lexicon_does_not_cut_other_words_apart():
    assert cut("研究生命的起源", lexicon=["究生"]) == ["研究", "生命", "的", "起源"]
    assert cut("银行卡", lexicon=["行卡"]) == ["银行卡"]


def test_the_longest_protected_word_wins():
    assert cut("发货时间表", lexicon=["发货时间", "发货时间表"]) == ["发货时间表"]


@pytest.mark.parametrize("word", ["", "两 个", None, 5, "长" * 101])
def test_what_is_no_word_is_refused(word):
    with pytest.raises(DuckprepError, match="not a word"):
        segment(["好"], lexicon=[word])


@pytest.mark.parametrize(
    "container",
    [
        list,
        iter,
        pd.Series,
        pa.array,
        lambda texts: pa.array(["多余", *texts], pa.large_string())[1:],
        lambda texts: pa.array(["多余", None, *texts])[2:],
        lambda texts: pa.chunked_array([texts[:1], texts[1:]]),
    ],
)
def test_containers_and_nulls(container):
    words = segment(container(["我来了", None, "", " ", "好"]))
    words.validate(full=True)
    assert words.type == pa.list_(pa.string())
    assert words.to_pylist() == [["我", "来", "了"], None, [], [], ["好"]]


def test_no_texts():
    assert segment([]).to_pylist() == []


@pytest.mark.parametrize("texts", ["一句话", [1, 2], ["\ud800"]])
def test_what_is_no_list_of_texts_is_refused(texts):
    with pytest.raises(DuckprepError, match="list"):
        segment(texts)


@given(st.lists(TEXTS, max_size=8), st.lists(TEXTS.filter(lambda text: len(text.split()) == 1), max_size=2))
def test_the_words_join_to_the_text(texts, lexicon):
    words = segment(texts, lexicon=[word[:20] for word in map(str.strip, lexicon)])
    words.validate(full=True)
    for text, parts in zip(texts, words.to_pylist(), strict=True):
        assert "".join(parts) == "".join(text.split())
        assert all(parts)


@given(st.lists(TEXTS, max_size=8))
def test_neither_the_batch_nor_the_compiler_changes_the_words(texts):
    together = segment(texts).to_pylist()
    assert together == [cut(text) for text in texts]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(kernel, "_spent", -(1 << 40))
        assert together == segment(texts).to_pylist()


def test_many_blocks():
    texts = ["物流单号是123，侬晓得伐", None, "", "今天下雨了"]
    assert segment(texts * 5000).to_pylist() == segment(texts).to_pylist() * 5000


@pytest.mark.parametrize("unit", ["哈", "一", "十", "发货", "a.", "a://", "[", "第1", "伐", " 1", "👍\u200d"])
def test_very_long_texts(unit):
    text = unit * 100_000
    assert "".join(cut(text)) == re.sub(r"\s", "", text)


def test_one_sentence_needs_no_heavy_library():
    code = "import sys, duckprep; duckprep.segment(['好']); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert not {"numba", "pandas", "sklearn", "torch", "pydantic"} & set(loaded.split())


def test_the_signature_follows_the_words_but_not_their_order():
    base = Segmenter.load()
    assert base.with_words(["甲乙", "丙丁"]).signature == base.with_words(["丙丁", "甲乙", "甲乙"]).signature
    assert base.with_words(["甲乙"]).signature != base.signature == base.with_words([]).signature
