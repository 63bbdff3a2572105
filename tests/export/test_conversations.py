"""The weights and the cuts of the conversations."""

import shutil

import pyarrow as pa
import pytest
from dialogues import agent, as_table, dialogue, user
from hypothesis import given
from hypothesis import strategies as st

from duckprep.core.default_models import SENTENCE_BERT
from duckprep.core.errors import DuckprepError
from duckprep.core.params.export import ExportParams
from duckprep.core.params.merge import MergeParams
from duckprep.core.schemas import CONVERSATIONS, MERGED
from duckprep.export.conversations import conversations
from duckprep.export.lengths import text_lengths
from duckprep.merging.shard import merge_shard
from duckprep.models import hub


def samples_of(dialogues, rounds=6):
    """A reply that starts with x gets no row."""
    table = merge_shard(as_table(dialogues), MergeParams(max_context_rounds=rounds)).tables["samples"]
    table = table.select(MERGED.names).cast(MERGED)
    return table.filter(pa.array([not reply.startswith("x") for reply in table["reply"].to_pylist()], pa.bool_()))


def pieces(samples, **params):
    table = conversations(samples, ExportParams(**{"message_overhead": 0, **params}))
    return table.select(CONVERSATIONS.names).cast(CONVERSATIONS).to_pylist()


def spelled(rows):
    return [" ".join(message["content"] + "*" * message["weight"] for message in row["messages"]) for row in rows]


@pytest.mark.parametrize(
    ("turns", "rounds", "params", "wanted"),
    [
        ("a A b B c", 6, {}, ["a A* b B*"]),
        ("a x b B c x d D e x", 6, {}, ["a x b B* c x d D*"]),
        ("a x b x", 6, {}, []),
        ("a A a A a x a A", 2, {}, ["a A* a A* a x a A*"]),
        ("a A b B", 1, {}, ["a A* b B*"]),
        ("a A b x c x d D", 2, {}, ["a A*", "c x d D*"]),
        ("a A b B c C d D e E", 6, {"max_length": 6, "context_exchanges": 1}, ["a A* b B* c C*", "c C d D* e E*"]),
        ("a A b B c C", 6, {"max_length": 4, "context_exchanges": 0}, ["a A* b B*", "c C*"]),
        ("a A b x c C", 6, {"max_length": 4}, ["a A*", "b x c C*"]),
        ("a A b BBBBB c C", 6, {"max_length": 4}, ["a A*", "b BBBBB*", "c C*"]),
        ("a A b B", 6, {"max_length": 7, "message_overhead": 1}, ["a A*", "b B*"]),
    ],
)
def test_cuts(turns, rounds, params, wanted):
    assert spelled(pieces(samples_of([dialogue("d", *turns.split())], rounds), **params)) == wanted


def test_every_piece_has_the_system_message_and_pays_for_it():
    rows = pieces(samples_of([dialogue("d", "a", "A", "b", "B", system="SS")]), max_length=5)
    assert spelled(rows) == ["SS a A*", "SS b B*"]
    assert [row["length"] for row in rows] == [4, 4]


def test_notices_and_placeholders_are_never_taught():
    picture, notice = agent("[图片]", kind="attachment"), agent("已转接", kind="notice")
    turns = [agent("hi"), user("a"), notice, agent("A"), picture, agent("B"), user("c"), picture, user("d"), agent("D")]
    assert spelled(pieces(samples_of([dialogue("d", *turns)]))) == ["a A\nB* c [图片] d D*"]


_EXCHANGE = st.tuples(st.text("问吗😀", min_size=1, max_size=6), st.text("答x", min_size=1, max_size=9))
_DIALOGUE = st.tuples(st.sampled_from([None, "", "系统"]), st.booleans(), st.lists(_EXCHANGE, min_size=1, max_size=14))


@given(st.lists(_DIALOGUE, min_size=1, max_size=5), st.integers(1, 6), st.integers(1, 90), st.integers(0, 3))
def test_every_reply_with_a_row_has_weight_one_exactly_once(drawn, rounds, budget, context):
    dialogues = [
        dialogue(f"d{n}", *[agent("您好")] * greets, *(t for q, r in pairs for t in (user(q), agent(r))), system=system)
        for n, (system, greets, pairs) in enumerate(drawn)
    ]
    params = {"max_length": budget, "context_exchanges": context, "message_overhead": 1}
    samples = samples_of(dialogues, rounds)
    rows = pieces(samples, **params)
    assert [name for row in rows for name in row["sample_ids"]] == samples["sample_id"].to_pylist()
    for row in rows:
        system, greets, pairs = drawn[int(row["dialogue_id"][1:])]
        places = [(int(name.split(":")[1]) - greets) // 2 for name in row["sample_ids"]]
        # An unbroken part of the dialogue that ends with the last of its rows.
        shown = range(places[-1] + 1 - len(row["messages"]) // 2, places[-1] + 1)
        wanted = [("system", system, 0)] * (system is not None)
        for place in shown:
            wanted += [("user", pairs[place][0], 0), ("assistant", pairs[place][1], int(place in places))]
        assert [(m["role"], m["content"], m["weight"]) for m in row["messages"]] == wanted
        assert set(places) <= set(shown)
        assert all(m["loss"] == m["weight"] for m in row["messages"])
        assert row["length"] == sum(len(m["content"]) + 1 for m in row["messages"])
        assert row["length"] <= budget or len(shown) == 1
    # Where the shards are cut plays no part.
    assert rows == [row for one in dialogues for row in pieces(samples_of([one], rounds), **params)]


def test_a_budget_in_tokens():
    samples = samples_of([dialogue("d", "hello", "world", "hello", "world")])
    assert len(pieces(samples, max_length=10)) == 2
    assert [row["length"] for row in pieces(samples, max_length=10, tokenizer="google-bert/bert-base-chinese")] == [4]


def test_a_tokenizer_s_own_truncation_and_padding_are_ignored(tmp_path):
    shutil.copy(hub.locate_tokenizer(SENTENCE_BERT).folder / "tokenizer.json", tmp_path)
    assert text_lengths(pa.array(["the " * 600, "", "the", ""]), str(tmp_path)).tolist() == [600, 0, 1, 0]


def test_a_folder_is_known_by_its_tokenizer_alone_and_a_bad_one_is_named(tmp_path):
    with pytest.raises(DuckprepError, match="not a folder that holds a tokenizer"):
        hub.locate_tokenizer(str(tmp_path))
    for name, content in {"a": "{}", "b": "{}", "c": "[]"}.items():
        (tmp_path / name).mkdir()
        (tmp_path / name / "tokenizer.json").write_text(content)
        (tmp_path / name / "model.safetensors").write_text(name)
    a, b, c = (hub.locate_tokenizer(str(tmp_path / name)).identity for name in "abc")
    assert a == b != c
    with pytest.raises(DuckprepError, match="cannot be read as a tokenizer"):
        text_lengths(pa.array(["好"]), str(tmp_path / "a"))
