import pyarrow as pa
import pytest
from dialogues import agent, as_table, dialogue, user
from hypothesis import given, settings
from hypothesis import strategies as st

from duckprep.merging import associations
from duckprep.merging.affinity import affinity
from duckprep.merging.pairing import choose_units
from duckprep.models.embedder import Embedder

NO_MODEL = "no/such-model"
QUESTIONS = ["这把伞多少钱", "你们早上几点开门", "门店在什么地方", "雨靴是什么材质的"]
REPLIES = ["三十五元", "八点半", "人民路地铁口旁边", "天然橡胶的"]


@pytest.mark.parametrize("turn", range(4))
def test_a_reply_finds_its_question_in_any_place_with_no_word_in_common(turn):
    units = QUESTIONS[turn:] + QUESTIONS[:turn]
    assert [units[place] for place in choose_units([units] * 4, REPLIES, Embedder())] == QUESTIONS


def test_a_clear_case_loads_no_model():
    units = ["我的包裹哪天能送到？", "你们公司还招会计吗？"]
    assert choose_units([units, units[::-1]], ["您的包裹后天就能送到。"] * 2, Embedder(NO_MODEL)) == [0, 1]


def test_a_tie_goes_to_the_last_unit():
    assert choose_units([[QUESTIONS[0]] * 3], REPLIES[:1], Embedder()) == [2]
    assert choose_units([QUESTIONS], [""], Embedder(NO_MODEL)) == [3]


def test_no_runs_and_runs_of_one_unit():
    assert choose_units([], [], Embedder(NO_MODEL)) == []
    assert choose_units([["？"], [""]], ["好", "！"], Embedder(NO_MODEL)) == [0, 0]


@settings(deadline=None, derandomize=True)
@given(st.lists(st.tuples(*[st.text("多少钱元几点吗可以12aB𠀀？ 😀", max_size=90)] * 2), min_size=1, max_size=5))
def test_a_pairs_affinity_does_not_depend_on_its_batch(pairs):
    questions, replies = (pa.array(side) for side in zip(*pairs, strict=True))
    alone = [affinity(questions[at : at + 1], replies[at : at + 1])[0] for at in range(len(pairs))]
    assert affinity(questions, replies).tolist() == alone


@pytest.mark.parametrize("scrap", ["https://example.com/item/7", "你好", "在吗？", "55017", "灰色的", "那条围巾\n谢谢"])
def test_a_scrap_never_takes_the_reply_from_a_question(scrap):
    runs = [["运费谁出", scrap], [scrap, "运费谁出"]] * 2
    assert choose_units(runs, [scrap, scrap, "", ""], Embedder(NO_MODEL)) == [0, 1, 0, 1]


def test_a_complaint_is_no_scrap():
    units = ["我们家的宽带今天又掉线了", "发票怎么开"]
    assert choose_units([units], ["抱歉，马上安排师傅上门检修宽带"], Embedder()) == [0]


def adapted(*shards):
    return associations.adapted(associations.draw(as_table(shard)) for shard in shards)


def test_a_corpus_teaches_its_own_pairs_however_it_is_cut(monkeypatch):
    monkeypatch.setattr(associations, "MOST", 250)
    pairs = [("麒麟有吗", "翡翠"), ("凤凰有吗", "琥珀")] * 150
    logs = [dialogue(str(at), user(f"{at}{asked}"), agent(said)) for at, (asked, said) in enumerate(pairs)]
    learned = adapted(logs)
    assert (learned == adapted(logs[70:], [], logs[:90])).all()
    assert choose_units([["麒麟有吗", "凤凰有吗"]] * 2, ["翡翠", "琥珀"], Embedder(NO_MODEL), learned) == [0, 1]
    assert adapted(logs[:20]) is None
