from collections import Counter
from itertools import chain

import pytest
from dialogues import agent, as_table, dialogue, user
from hypothesis import given
from hypothesis import strategies as st

from duckprep.core.params.merge import MergeParams
from duckprep.merging import reasons, shard, similar, units
from duckprep.models.embedder import Embedder


def merged(*turns, system=None, knowledge=None, **params):
    table = as_table([dialogue("d", *turns, system=system, knowledge=knowledge)])
    outcome = shard.merge_shard(table, MergeParams(**params))
    return [outcome.tables[name].to_pylist() for name in ("samples", "unanswered", "merges")]


ORDER = [
    user("在吗？", 0),
    user("能帮忙查订单吗？", 300),
    user("订单号是123456", 700),
    agent("查到了，下午发货", 3000),
]
PARCEL, HIRING = "我的包裹哪天能送到？", "你们公司还招会计吗？"


def test_a_greeting_a_request_and_its_number_are_one_unit():
    (sample,), unanswered, merges = merged(*ORDER)
    assert sample["query"] == "在吗？\n能帮忙查订单吗？\n订单号是123456"
    assert (sample["user_utterance_count"], sample["context_rounds"], unanswered) == (3, 3, [])
    assert [row["reason"] for row in merges] == [units.FILLER, units.FRAGMENT]


def test_the_bare_rule_leaves_the_greeting_out():
    (sample,), (left,), merges = merged(*ORDER, attach_fragments=False)
    assert (sample["user_utterance_count"], left["utterances"]) == (2, ["在吗？"])
    assert [row["reason"] for row in merges] == [units.UNLIKE, units.SIMILAR]
    assert merges[1]["similarity"] == pytest.approx(0.671, abs=0.001)


@pytest.mark.parametrize(("time", "count"), [(1799, 2), (1800, 1), (None, 2), (0, 2)])
def test_only_a_known_gap_of_800_ms_cuts(time, count):
    (sample,), unanswered, _ = merged(user("我要取消订单。", 1000), user("请帮我取消这个订单。", time), agent("已取消"))
    assert (sample["user_utterance_count"], sample["context_rounds"], len(unanswered)) == (
        count,
        2,
        2 - count,
    )


@pytest.mark.parametrize("questions", [(PARCEL, HIRING), (HIRING, PARCEL)])
def test_the_reply_goes_to_the_question_that_it_answers(questions):
    (sample,), (left,), _ = merged(*map(user, questions), agent("您的包裹后天就能送到。"))
    assert (sample["query"], left["utterances"], left["reason"]) == (PARCEL, [HIRING], reasons.OTHER_UNIT)
    assert sample["messages"][0]["content"] == "\n".join(questions)


def test_a_late_filler_does_not_take_the_reply():
    (sample,), _, _ = merged(user(PARCEL, 0), user("在吗", 900_000), agent("在的"))
    assert sample["query"] == PARCEL


def test_fillers_do_not_bridge_two_topics():
    turns = map(user, [PARCEL, "急", "对了", HIRING])
    (sample,), (left,), _ = merged(*turns, agent("我们目前不招会计。"))
    assert (left["utterances"], sample["user_utterances"]) == ([PARCEL, "急"], ["对了", HIRING])


def spaced(texts, gap_ms=3000):
    return [user(text, place * gap_ms) for place, text in enumerate(texts)]


@pytest.mark.parametrize("gap_ms", [800, 3000, 599_999])
@pytest.mark.parametrize(
    "pieces",
    [
        ["我想订一个包间", "最好靠窗", "人均不要超过两百"],
        ["那条围巾", "还有没有", "灰色的"],
        ["这个风扇要插电吗？", "还是用电池的"],
        ["寄回去的邮费谁出", "人还在吗"],
        ["宽带又掉线了", "这个月第四回了"],
        ["这个插座", "https://example.com/item/7?from=购物车", "能用手机控制吗"],
        ["55017", "这一单到哪了", "麻烦了"],
    ],
)
def test_pieces_of_one_request_join_whatever_the_gap(pieces, gap_ms):
    (sample,), _, _ = merged(*spaced(pieces, gap_ms), agent("好的"))
    assert sample["user_utterances"] == pieces


def test_pieces_of_one_sentence_join_without_times():
    pieces = ["我想订一个包间", "最好靠窗", "人均不要超过两百"]
    (sample,), _, _ = merged(*map(user, pieces), agent("好的"))
    assert sample["user_utterances"] == pieces


def test_a_long_silence_cuts_even_a_fragment():
    _, _, merges = merged(*spaced(["我想订一个包间", "最好靠窗"], 5000), agent("好的"), max_silence_s=5)
    assert [(row["joined"], row["reason"]) for row in merges] == [(False, units.SILENCE)]


@pytest.mark.parametrize("scrap", ["8842", "https://example.com/7", "红色的", "上周买的", "就是那个", "有点着急用"])
@pytest.mark.parametrize("marks", ["？", ""])
def test_a_scrap_between_two_requests_joins_one_of_them(scrap, marks):
    _, _, merges = merged(*spaced([PARCEL[:-1] + marks, scrap, HIRING[:-1] + marks]), agent("好的"))
    assert sorted(row["joined"] for row in merges) == [False, True]


def test_the_whole_run_can_be_the_query_and_needs_no_model():
    turns = spaced([PARCEL, HIRING], 10**7)
    (sample,), unanswered, _ = merged(*turns, agent("后天"), query="run", model="no/such-model")
    assert (sample["user_utterances"], unanswered) == ([PARCEL, HIRING], [])


def test_the_query_is_one_request_by_default():
    turns = spaced([PARCEL, HIRING], 10**7)
    named = merged(*turns, agent("后天"), query="request")
    assert named == merged(*turns, agent("后天"))
    (sample,), unanswered, _ = named
    assert (len(sample["user_utterances"]), len(unanswered)) == (1, 1)


def test_old_exchanges_are_trimmed_but_never_the_current_run():
    turns = [text for number in range(8) for text in (f"问{number}", f"答{number}")]
    samples, _, _ = merged(*turns, *[user("喂")] * 7, agent("在"), system="你是客服")
    assert [sample["context_rounds"] for sample in samples] == [1, 2, 3, 4, 5, 6, 6, 6, 7]
    assert [message["content"] for message in samples[7]["messages"][:2]] == ["你是客服", "问2"]
    assert [message["role"] for message in samples[8]["messages"]] == ["system", "user", "assistant"]


def test_labels_and_triples_are_carried():
    shared, own = [["鸭", "产地", "扬州"]], [["鸭", "价格", "9元"]]
    reply = [agent("", response_ms=900), agent("九元", knowledge=own)]
    samples, _, _ = merged(user("多少钱", emotion="消极"), *reply, user("好"), agent("嗯"), knowledge=shared)
    carried = [(s["reply"], s["emotion"], s["response_ms"], s["knowledge"], s["bleu_exempt"]) for s in samples]
    assert carried == [("九元", "消极", 900, shared + own, False), ("嗯", None, None, shared, True)]


def test_no_model_is_loaded_where_no_decision_needs_one():
    (sample,), _, _ = merged(user("你好"), user(PARCEL), agent("明天"), model="no/such-model")
    assert sample["user_utterance_count"] == 2


TEXTS = [
    "在吗",
    "谢谢",
    "8842",
    "？",
    "最好是红色的",
    PARCEL,
    HIRING,
    "包裹什么时候到？",
    "我想退货。",
    "我要申请退货。",
]


def test_a_large_burst_gives_the_units_that_listing_its_pairs_gives(monkeypatch):
    turns = [user(TEXTS[(step * 7) % len(TEXTS)]) for step in range(40)]
    by_matrix = merged(*turns, attach_fragments=False)[1]
    monkeypatch.setattr(similar, "_SMALL_BURST", 100)
    assert by_matrix == merged(*turns, attach_fragments=False)[1]
    assert 1 < len(by_matrix) < len(TEXTS)


turns = st.builds(
    lambda make, text, time: make(text, time),
    st.sampled_from([user, user, agent]),
    st.sampled_from(TEXTS),
    st.none() | st.integers(0, 2000),
)


@given(st.lists(st.lists(turns, min_size=1, max_size=14), max_size=4), st.integers(1, 6), st.booleans())
def test_every_message_is_in_one_place_and_counts_match_their_definitions(logs, rounds, attach):
    table = as_table([dialogue(str(number), *log) for number, log in enumerate(logs)])
    outcome = shard.merge_shard(table, MergeParams(max_context_rounds=rounds, attach_fragments=attach))
    samples, unanswered = (outcome.tables[name].to_pylist() for name in ("samples", "unanswered"))
    used = Counter((row["dialogue_id"], turn) for row in unanswered for turn in row["turns"])
    for sample in samples:
        log = logs[int(sample["dialogue_id"])]
        used.update((sample["dialogue_id"], turn) for turn in sample["query_turns"] + sample["reply_turns"])
        roles = [message["role"] for message in sample["messages"]]
        assert roles == ["user", "assistant"] * (len(roles) // 2)
        said = [message["content"].split("\n") for message in sample["messages"]]
        end = sample["reply_turns"][-1] + 1
        assert list(chain(*said)) == [turn["text"] for turn in log[end - sum(map(len, said)) : end]]
        assert sample["context_rounds"] == sum(map(len, said[::2])) <= max(rounds, len(said[-2]))
        assert sample["user_utterances"] == [log[turn]["text"] for turn in sample["query_turns"]]
        assert sample["reply_utterances"] == [log[turn]["text"] for turn in sample["reply_turns"]]
        assert sample["user_utterance_count"] == len(sample["user_utterances"]) > 0
        assert sample["reply"] == sample["messages"][-1]["content"]
    assert used == Counter((str(number), turn) for number, log in enumerate(logs) for turn in range(len(log)))
    assert len({sample["sample_id"] for sample in samples}) == len(samples)


def test_without_attachment_units_are_exactly_the_single_linkage_clusters():
    texts = TEXTS[5:]
    linked = {(a, b) for a in texts for b in texts if Embedder().compare([a], [b], 0.65)[0] >= 0.65}
    clusters = {frozenset(b for b in texts if (a, b) in linked) for a in texts}
    _, unanswered, _ = merged(*map(user, texts), attach_fragments=False)
    assert {frozenset(row["utterances"]) for row in unanswered} == clusters
    assert len(clusters) == 3
