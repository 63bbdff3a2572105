from itertools import permutations

import pytest

from duckprep.paraphrase.guards import Guards
from duckprep.paraphrase.thesaurus import SHIPPED, read_groups


@pytest.mark.parametrize(
    ("text", "expected", "generator"),
    [
        ("他是著名的画家", "他是知名的画家", "synonym"),
        ("他居然来了", "他竟然来了", "synonym"),
        ("带伞了吗？", "你带伞了吗？", "transform"),
        ("你看过那场球吗？", "看过那场球吗？", "transform"),
        ("这双鞋可以换大一码吗？", "这双鞋可不可以换大一码？", "transform"),
        ("能不能换成蓝色？", "能换成蓝色吗？", "transform"),
        ("带伞了吗？", "带伞了没有？", "transform"),
        ("我明天去南京", "明天我去南京", "transform"),
        ("我看完了这本书", "我把这本书看完了", "transform"),
        ("我把票买好了", "票我买好了", "transform"),
        ("我看过这部电影", "这部电影我看过", "transform"),
        ("因为下雨，所以我没去。", "我没去，因为下雨。", "transform"),
        ("电话是1234567，地址是和平路5号。", "地址是和平路5号，电话是1234567。", "transform"),
        ("帮我查一下余额", "请帮我查一下余额", "transform"),
    ],
)
def test_each_kind_of_rewording(proposals, text, expected, generator):
    assert proposals(text).get(expected) == generator


@pytest.mark.parametrize(
    ("text", "kept"),
    [
        ("我住在杭州西溪花园酒店", "杭州西溪花园酒店"),
        ("《我们一起去旅游》很好看", "《我们一起去旅游》"),
        ("你看过非常开心的一天这部电影吗？", "非常开心的一天"),
        ("我们再商量商量", "商量"),
        ("马上给[PHONE]回电话", "[PHONE]"),
        ("详情见https://example.com/a?b=1，很方便", "https://example.com/a?b=1"),
    ],
)
def test_names_and_compounds_stay_whole(proposals, text, kept):
    assert all(kept in variant for variant in proposals(text))


def test_a_synonym_never_cuts_a_word(proposals):
    assert not any("总共" in variant for variant in proposals("统一共识很难"))


def test_a_relation_is_reworded_around_its_value(proposals):
    found = proposals("产地是江苏扬州。", [["小黄鸭", "产地", "江苏扬州"]])
    assert found["产自江苏扬州。"] == "knowledge"
    assert all("江苏扬州" in variant for variant in found)


@pytest.mark.parametrize(
    ("text", "triple", "expected"),
    [
        ("知道，90元。", ["故宫", "门票", "90元"], "知道，门票90元。"),
        ("1983年。", ["老王", "出生日期", "1983年01月19日"], "出生于1983年。"),
        ("电话是1234567。", ["故宫", "电话", "1234567"], "1234567。"),
        ("我记得它的产地是扬州呢", ["小黄鸭", "产地", "扬州"], "我记得它产自扬州呢"),
    ],
)
def test_an_answer_is_spelt_out_or_left_bare(proposals, text, triple, expected):
    assert proposals(text, [triple])[expected] == "knowledge"


def test_a_value_that_names_its_relation_is_not_spelt_out(proposals):
    assert "knowledge" not in proposals("无需门票。", [["公园", "门票", "无需门票"]]).values()


def test_a_value_is_never_reworded(proposals):
    assert not any("知名" in one for one in proposals("标语是著名的酒店", [["甲", "标语", "著名的酒店"]]))


def test_an_alias_stands_in_unless_the_reply_is_about_names(proposals):
    triples = [["小黄鸭（玩具）", "别名", "黄鸭子、鸭鸭"]]
    assert proposals("小黄鸭已经到货了", triples)["黄鸭子已经到货了"] == "knowledge"
    assert "knowledge" not in proposals("它也叫黄鸭子", triples).values()


def test_a_name_said_alone_gets_no_alias(proposals):
    triples = [["土豆", "别名", "马铃薯"]]
    for reply in ("马铃薯。", "就是马铃薯啊", "我知道，好像是马铃薯吧。"):
        assert "knowledge" not in proposals(reply, triples).values()
    assert proposals("我想吃马铃薯。", triples)["我想吃土豆。"] == "knowledge"


def test_every_shipped_synonym_can_pass_the_guards():
    for _, words in read_groups(SHIPPED):
        assert all(Guards(a).broken(b) is None for a, b in permutations(words, 2)), words
