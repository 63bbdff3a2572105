import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from duckprep.spelling import Proofreader, corpus_statistics
from duckprep.spelling.corrector import Corrector
from duckprep.spelling.screen import Screen

TEXTS = pa.array(["在吗？", "请问这个问提怎么解决", None, "好的，谢谢你", "请问这个问提怎么解决", ""])
MENDED = [None, "请问这个问题怎么解决", None, None, "请问这个问题怎么解决", None]


def statistics(engine, folder, *shards):
    corpus_statistics(engine, pa.array, [(shard,) for shard in shards], folder)
    return folder


@pytest.mark.parametrize(("method", "passed"), [("correct", 4), ("detect", 2)])
def test_results_are_null_where_nothing_changes(method, passed):
    proofreader = Proofreader()
    assert getattr(proofreader, method)(TEXTS).to_pylist() == MENDED
    assert proofreader.passed == passed


def test_a_null_that_still_holds_its_characters_is_not_read():
    hidden = pa.StringArray.from_buffers(len(TEXTS), *TEXTS.buffers()[1:], pa.py_buffer(bytes(1)))
    assert Proofreader().detect(hidden).null_count == len(TEXTS)


def test_the_cache_serves_another_corpus_and_another_lexicon(engine, tmp_path, monkeypatch):
    Proofreader().correct(TEXTS)
    monkeypatch.delattr(Corrector, "edits")
    folder = statistics(engine, tmp_path / "statistics", ["你好"])
    assert Proofreader(statistics_folder=folder).detect(TEXTS).to_pylist() == MENDED
    assert Proofreader(lexicon=["问提"]).correct(TEXTS).null_count == len(TEXTS)


def test_no_model_is_needed_when_nothing_passes_the_screen():
    proofreader = Proofreader("no/such-model")
    assert proofreader.detect(pa.array(["在吗？", "好的，谢谢你"])).null_count == 2
    assert len(proofreader.correct(pa.array([], pa.string()))) == 0


def test_a_name_that_the_corpus_often_uses_is_no_suspect(engine, tmp_path):
    text = "我想买问提宝"
    named = [f"{verb}问提宝{ending}" for verb in ("我想买", "请买", "你们的") for ending in ("", "吗", "吧", "。")]
    assert Screen().passages(pa.array([text])).tolist() == [[0, 6]]
    assert Screen(statistics(engine, tmp_path / "named", named)).passages(pa.array([text])).tolist() == [[0, 0]]
    assert Screen(statistics(engine, tmp_path / "pasted", [text] * 50)).passages(pa.array([text])).tolist() == [[0, 6]]


def test_only_the_passage_around_a_typo_is_read_and_the_whole_text_comes_back():
    text = "你好，我想问一下，今天可以去吗？我有一个问提想问你，你知道怎么去吗？谢谢你了"
    at = text.index("提")
    assert Screen().passages(pa.array([text])).tolist() == [[at - 8, at + 9]]
    assert Proofreader().detect(pa.array([text])).to_pylist() == [text.replace("提", "题")]


def test_a_typo_that_the_corpus_repeats_is_still_found(engine, tmp_path):
    stock = "给您带来不便，请多多包含"
    varied = [f"{start}问提{end}" for start in ("这个", "有个", "你的") for end in ("怎么解决", "很难", "是什么", "。")]
    folder = statistics(engine, tmp_path / "statistics", *[[stock] * 37 + varied] * 3)
    found = Proofreader(statistics_folder=folder).detect(pa.array([stock, varied[0]]))
    assert found.to_pylist() == ["给您带来不便，请多多包涵", "这个问题怎么解决"]


def test_an_empty_corpus_has_statistics(engine, tmp_path):
    for shards in ([], [[]], [[None]]):
        screen = Screen(statistics(engine, tmp_path / "statistics", *shards))
        assert np.array_equal(screen.passages(TEXTS), Screen().passages(TEXTS))


@given(st.lists(st.text("请问提题这个我门们，a😀", max_size=12), max_size=6))
def test_the_screen_judges_each_text_alone(texts):
    screen = Screen()
    alone = [screen.passages(pa.array([text]))[0].tolist() for text in texts]
    assert screen.passages(pa.array(["前", *texts])[1:]).tolist() == alone
