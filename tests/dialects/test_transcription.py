import pytest
from hypothesis import given
from hypothesis import strategies as st

from duckprep import DuckprepError, dialect, mandarin
from duckprep.dialects import DIALECTS


@pytest.mark.parametrize(
    ("spoken", "written"),
    [
        ("侬今朝吃啥额？", "你今天吃什么？"),
        ("侬个额度是多少", "你的额度是多少"),
        ("伊勿晓得伊朗垃海阿里搭", "他不知道伊朗在哪里"),
        ("吾伐晓得，侬晓得伐？", "我不知道，你知道吗？"),
        ("侬是个好人，我个朋友", "你是个好人，我的朋友"),
        ("我拿钥匙还拨侬", "我把钥匙还给你"),
        ("佢哋嘅关系系真嘅", "他们的关系是真的"),
        ("我喺度食紧饭", "我在吃饭"),
        ("佢高过我", "他比我高"),
        ("唔该话俾我知", "请告诉我"),
        ("你可唔可以帮我呀？", "你可以帮我吗？"),
        ("嗱，我唔去", "我不去"),
        ("我钟意《你知唔知》", "我喜欢《你知唔知》"),
        ("我唔去//@好靓嘅_猫仔:你呢", "我不去//@好靓嘅_猫仔:你呢"),
        ("我唔去 @好靓嘅_猫仔", "我不去 @好靓嘅_猫仔"),
        ("@小王你食咗饭，好 啊", "@小王你吃了饭，好 啊"),
        ("佢好认真甘讲", "他很认真地说"),
        ("稳悟到你", "找不到你"),
        ("我-我唔會去嘅。", "我不會去。"),
        ("我唔要辣嘅。", "我不要辣的。"),
        ("佢哋1-1打和", "他们1-1打和"),
        ("好正㗎，嗱。", "很棒的。"),
        ("我祇係唔明", "我祇是不明白"),
        ("佢系靓妹", "他是美女"),
        ("好似话佢唔嚟", "听说他不来"),
        # Characters typed for their sound, beside the same characters in Mandarin words.
        ("双十一买左一堆冇用既野", "双十一买了一堆没用的东西"),
        ("你食左饭未", "你吃了饭没有"),
        ("距唔知左边既距离", "他不知道左边的距离"),
        ("我系地铁站等紧你", "我在地铁站等你"),
        ("快D攞张DVD黎", "快点拿张DVD来"),
        ("歹势，我毋知影", "不好意思，我不知道"),
        ("你啷个还不发货", "你怎么还不发货"),
        ("这衣服埋汰了", "这衣服脏了"),
        ("侬好😀 [PHONE] OK", "你好😀 [PHONE] OK"),
        # The script that was typed comes back, down to the forms of characters.
        ("佢哋嘅頭髮喺臺燈裏面", "他們的頭髮在臺燈裏面"),
        ("侬晓得乾隆老著名个伐", "你知道乾隆很著名的吗"),
    ],
)
def test_transcribes(spoken, written):
    assert mandarin([spoken]) == [written]


def test_a_named_dialect_is_read_without_evidence():
    assert mandarin(["我晓得"]) == ["我晓得"]
    assert mandarin(["我晓得"], dialect="wuu") == ["我知道"]
    with pytest.raises(DuckprepError, match="Unknown dialect 'hak'"):
        mandarin(["我晓得"], dialect="hak")


def test_a_lone_filler_is_not_emptied():
    assert mandarin(["嗱！"]) == ["嗱！"]


PIECES = [
    "侬",
    "伊",
    "个",
    "伐",
    "勿",
    "额",
    "唔",
    "係",
    "嘅",
    "佢",
    "紧",
    "过",
    "俾",
    "我",
    "你",
    "好",
    "《",
    "》",
    "，",
    "？",
    "啥子",
    "𠮶",
    "😀",
    "a",
    "1",
    "髮",
    "先",
]
TEXTS = st.lists(st.lists(st.sampled_from(PIECES) | st.text(max_size=2), max_size=12).map("".join), max_size=6)


@given(TEXTS)
def test_a_text_gives_the_same_alone_as_in_a_batch(texts):
    assert dialect(texts) == [dialect([text])[0] for text in texts]
    assert mandarin(texts) == [mandarin([text])[0] for text in texts]


@given(TEXTS)
def test_only_dialect_changes(texts):
    for text, code, result in zip(texts, dialect(texts), mandarin(texts), strict=True):
        assert code != "cmn" or result == text


@given(TEXTS, st.sampled_from(DIALECTS))
def test_digits_and_emoji_survive_any_reading(texts, code):
    for text, result in zip(texts, mandarin(texts, dialect=code), strict=True):
        assert [result.count(mark) for mark in "1😀"] == [text.count(mark) for mark in "1😀"]
