import re

import pytest

from duckprep import variants
from duckprep.paraphrase.guards import Guards


@pytest.mark.parametrize(
    ("text", "kept"),
    [
        ("周末准备大吃特吃", "大吃特吃"),
        ("这是超级大瓶的", "超级大瓶"),
        ("还请多多包含", "多多包含"),
        ("我那盆薄荷长得很好", "那盆薄荷"),
        ("那盆薄荷该浇水了", "那盆薄荷"),
    ],
)
def test_no_edit_falls_inside_a_word(proposals, text, kept):
    assert all(kept in variant for variant in proposals(text))


def test_a_word_that_the_segmenter_cuts_up_stays_whole(proposals):
    assert all("小能手" in variant or "小高手" in variant for variant in proposals("你真是个砍价小能手"))


@pytest.mark.parametrize("text", ["请核对下地址哦", "麻烦提供一下订单号呢", "麻烦发下照片哈"])
def test_a_particle_is_never_carried_along(proposals, text):
    assert not any(re.search(r"[哦呢哈]\w", variant) for variant in proposals(text))


@pytest.mark.parametrize(
    ("original", "variant", "guard"),
    [
        ("请核对下地址哦", "请把地址哦核对一下", "particles"),
        ("再见", "拜拜", "register"),
        ("给您退", "给你退", "register"),
        ("好的，明天到", "行，明天到", "register"),
        ("是什么问题", "是啥问题", "register"),
        ("收到货了吗", "你收到货了吗", "register"),
    ],
)
def test_a_broken_or_less_polite_variant_is_caught(original, variant, guard):
    assert Guards(original).broken(variant) == guard


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("亲亲，这款是纯棉的哦~", "是纯棉的"),
        ("好的亲，已经改成周五配送，祝您生活愉快", "已经改成周五配送"),
        ("亲麻烦提供下订单号哦", "请把订单号发我一下"),
        ("还有其他需要帮忙的吗亲", "您还有别的问题吗"),
        ("请您稍等哦", "麻烦您稍等片刻"),
        ("可以的亲，退货免运费", "是可以的，退货免运费"),
        ("不客气", "不客气，这是我应该做的"),
        ("您好亲请问有什么可以帮您的呢", "您好请问有什么可以帮到您的吗"),
        ("好的亲，已经为您备注了哦", "已经备注了"),
    ],
)
def test_another_agent_would_say(text, expected):
    assert expected in variants([text], count=10)[0]


@pytest.mark.parametrize(
    ("text", "kept"),
    [
        ("可以的亲，但是运费自理", "运费"),
        ("可以的亲，7天内有效", "7天"),
        ("可以的亲，没拆封的话", "拆封"),
        ("是的呢亲，来回运费都由小店承担哦", "运费"),
        ("亲亲请问是什么原因需要换呢", "请问"),
        ("麻烦拍一下快递单，马上给您核实", "核实"),
        ("母亲节给您送花", "母亲节"),
        ("我会亲自给您送去", "亲自"),
        ("亲亲果冻到货了哦", "亲亲果冻"),
    ],
)
def test_trimming_keeps_facts_and_conditions(text, kept):
    assert all(kept in variant for variant in variants([text], count=10, lexicon=["亲亲果冻"])[0])


def test_a_shop_keeps_its_terms(proposals):
    assert all("向导" in variant for variant in proposals("请您跟着向导设置"))
