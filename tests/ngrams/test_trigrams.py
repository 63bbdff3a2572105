from functools import reduce

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from duckprep import DuckprepError, ngrams
from duckprep.text.archives import read_arrays, write_arrays


@pytest.mark.parametrize(
    ("fluent", "clumsy"),
    [
        ("我们明天见面", "面见天明们我"),
        ("请问有什么问题", "请问有什么问提"),
        ("这个问题不难", "问题个这难不"),
    ],
)
def test_fluent_text_is_likelier(fluent, clumsy):
    better, worse = ngrams.log_probabilities([fluent, clumsy])
    assert better > worse + 3


@pytest.mark.parametrize("context", ["我们", "\x02\x02", "龘靐", "的一"])
def test_the_next_character_has_probabilities_that_add_up_to_one(context):
    table = ngrams.shipped_table()
    total = sum(np.exp(ngrams.log_probability(table, *map(ord, context), code)) for code in range(0x10000))
    assert total == pytest.approx(1, abs=0.05)


def test_digits_letters_and_width_make_no_difference():
    first, second = ngrams.log_probabilities(["要12个XL，好吗？", "要９８个ab,好吗?"])
    assert first == second


@given(st.lists(st.none() | st.text(max_size=20), max_size=6))
def test_a_score_is_finite_and_independent_of_the_batch(texts):
    scores = ngrams.log_probabilities(texts)
    assert np.isfinite(scores).all() and (scores <= 0).all()
    assert scores.tolist() == [ngrams.log_probabilities([text])[0] for text in texts]


@given(st.dictionaries(st.text(min_size=1, max_size=4), st.integers(1, 65535), max_size=40))
def test_a_table_gives_back_its_values(values):
    table = ngrams.hashed_table(values)
    for text, value in (values | {"不在表里的词": 0}).items():
        assert ngrams.look_up(table, reduce(ngrams.extend, map(ord, text), 0)) == value


def test_a_model_of_another_format_is_refused(tmp_path):
    write_arrays(tmp_path / "model.npz", 2, table=np.zeros(1))
    with pytest.raises(DuckprepError, match="another version"):
        read_arrays(tmp_path / "model.npz", 1)
