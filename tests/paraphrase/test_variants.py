import re

import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from duckprep import DuckprepError, variants
from duckprep.paraphrase.syntax import Clause

REPLIES = [
    "今天下雨了，带伞了吗？",
    "好的，我马上帮您查一下物流。",
    "这家酒店很不错\n附近有什么餐馆？",
    "明天见",
]
# Synonyms that a careless thesaurus could hold. Only the guards stand between them and a reference.
HOSTILE = """Ca01A01= 明天 后天 昨天
Gc01A01= 可以 不可以
Gb01A01= 喜欢 不喜欢
Dn01A01= 三 五
Dn01A02= 20 30
Aa01A01= 我 他
Aa01A02= 你 她
Kd01A01= 吗 了
Bn01A01= 小黄鸭 大白鹅
"""


@pytest.fixture(scope="module")
def hostile(tmp_path_factory):
    path = tmp_path_factory.mktemp("thesaurus") / "hostile.txt"
    path.write_text(HOSTILE, "utf-8")
    return path


def letters(text):
    return re.sub(r"\W", "", text)


def test_three_distinct_variants_without_the_original():
    for reply, found in zip(REPLIES[:3], variants(REPLIES[:3]), strict=True):
        assert len({letters(text) for text in [reply, *found]}) == 4
        assert all(text.count("\n") == reply.count("\n") for text in found)


@pytest.mark.parametrize(
    ("reply", "wrong"),
    [
        ("您好，这里是木言家居", "这个地方"),
        ("您看还有别的需要协助的吗？", "请问您看"),
        ("商家出餐慢", "卖家"),
        ("你家狗狗多重呀", "小狗"),
        ("这样也还挺好的", "还很好"),
        ("我的朋友们都来了", "我朋友们"),
        ("一般没问题，不过肤质不同", "可是"),
        ("在的在的，您说", "在的我在"),
        ("今晚我带，你去睡", "我今晚"),
        ("这个老板是谁吗", "是不是"),
        ("我要再给他一个面子吗", "要不要"),
        ("您穿M正好", "恰好"),
        ("要是图耐脏就选黑的", "假如"),
        ("可能要几分钟", "也许"),
        ("太好啦亲，还有别的问题吗", "太好，"),
        ("亲发错了是吗 抱歉抱歉", "抱歉不好意思"),
        ("你有没有想过搬家", "想过搬家吗"),
        ("请检查一下水箱是否放到位，浮子有没有卡住哦", "吗"),
    ],
)
def test_a_rewording_that_fits_only_elsewhere_is_not_made(reply, wrong):
    assert not any(wrong in text for text in variants([reply], count=10)[0])


def test_order_and_company_change_nothing():
    together = variants(REPLIES)
    assert variants(pa.array(REPLIES[::-1])) == together[::-1]
    assert [variants([reply])[0] for reply in REPLIES] == together


def test_count_is_a_limit():
    assert [len(variants(REPLIES[1:2], count=count)[0]) for count in (0, 1, 5)] == [0, 1, 5]
    with pytest.raises(DuckprepError, match="count"):
        variants(REPLIES, count=-1)


def test_nothing_to_reword_gives_nothing():
    assert variants([None, "", "嗯嗯", "😀", "hello", "  "]) == [[]] * 6
    assert variants([]) == []


def test_the_similarity_check_turns_variants_down():
    assert variants(["他是著名的画家"]) == [["他是知名的画家"]]
    assert variants(["他是著名的画家"], similarity=1.0) == [[]]


def test_a_very_long_reply_keeps_its_rest():
    reply = "这家酒店很不错，我马上帮您订。" * 20_000
    (found,) = variants([reply])
    assert found
    assert all(text.endswith(reply[200:]) for text in found)


def test_lexicon_words_never_change():
    (found,) = variants(["我马上过去，但是还没找到伞"], lexicon=["马上"])
    assert found
    assert all("马上" in text for text in found)


def test_tomorrow_stays_tomorrow(hostile):
    assert all("明天" in text for text in variants(["明天见"], thesaurus=hostile, similarity=0.0, count=10)[0])


@settings(max_examples=40)
@given(
    st.sampled_from(["我", "你"]),
    st.sampled_from(["明天", "后天", "昨天"]),
    st.sampled_from(["可以", "不可以", "喜欢", "不喜欢"]),
    st.sampled_from(["三", "五", "20", "30"]),
    st.sampled_from(["吗？", "。"]),
)
def test_facts_survive_a_hostile_thesaurus(hostile, person, day, verb, number, end):
    reply = f"{person}{day}{verb}买{number}只小黄鸭{end}"
    triples = [[["小黄鸭", "产地", "扬州"]]]
    for text in variants([reply], triples=triples, thesaurus=hostile, similarity=0.0, count=10)[0]:
        assert day in text and f"{number}只小黄鸭" in text
        assert set(re.findall("[我你他她]", text.replace("您", "你"))) <= {person}
        assert ("不" in re.sub(r"(.)不\1", r"\1", text)) == ("不" in verb)
        assert text.endswith("？") == reply.endswith("？")


@given(st.text("我你他的了吗呢不没是有在把很这个部电影酒店明天看过知道《》（）1-:，。？ \n😀a", max_size=30))
def test_any_text_gives_distinct_variants_with_its_digits(text):
    (found,) = variants([text])
    assert len({letters(one) for one in [text, *found]}) == len(found) + 1
    assert all(one.count("1") == text.count("1") for one in found)


def test_function_words_need_no_model(tmp_path):
    assert variants(["他居然来了"], model=tmp_path / "absent") == [["他竟然来了"]]


def test_courtesies_need_no_parser(monkeypatch):
    monkeypatch.delattr(Clause, "tree")
    assert variants(["亲亲请稍等哦"])[0]


def test_a_rejected_synonym_gives_its_place_to_other_edits():
    (found,) = variants(["我明天去看著名的画展，但是还没找到票"], similarity=1.0)
    assert len(found) == 3
    assert all("著名" in text for text in found)


@pytest.mark.parametrize(
    "text",
    ["还能不能好好说话了", "敢不敢再说一遍？", "我们的信任是相互", "同时祝愿大家事事顺心，因为有我的祝福"],
)
def test_a_taunt_a_predicate_and_a_wish_are_left_as_they_are(text):
    assert variants([text]) == [[]]
