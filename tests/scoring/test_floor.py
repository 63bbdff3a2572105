"""The floor, and what keeps a system from winning."""

import json

import numpy as np
import pytest
from scoring.samples import sample, write_split

from duckprep import scoring
from duckprep.core.params.score import ScoreParams
from duckprep.scoring.evaluation.verdict import judge
from duckprep.scoring.stage import score

GREETING = "您好，很高兴为您服务，请问还有其他还可以帮到您的吗?"
RANDOM = np.random.default_rng(0)


def noise(length):
    return "".join(chr(0x5000 + code) for code in RANDOM.integers(2000, size=length))


# Each reference has a piece of the greeting, so the greeting beats them all.
REFERENCES = [GREETING[at % 18 : at % 18 + 9] + noise(16) for at in range(60)]
WEAK = [text[9:13] + noise(20) for text in REFERENCES]
GOOD = [text[:22] + noise(3) for text in REFERENCES]


@pytest.fixture
def shop(tmp_path):
    write_split(tmp_path / "splits/train", [sample(text) for text in [noise(9), GREETING, GREETING]])
    return write_split(tmp_path / "splits/test", [sample(text) for text in REFERENCES])


@pytest.mark.parametrize("seed", range(4))
def test_the_floor_is_the_best_of_trying_every_reference(seed):
    random, shares = np.random.default_rng(seed), 1 / np.arange(1, 31)

    def sentence():
        return " ".join(f"w{word}" for word in random.choice(30, random.integers(4, 12), p=shares / shares.sum()))

    references = [[sentence()] for _ in range(50)]
    floors = scoring.Scorer(references, tokenizer="whitespace").floors
    for name, metric in {
        "bleu": lambda replies: scoring.bleu(replies, references, "whitespace").score,
        "chrf": lambda replies: scoring.chrf(replies, references).score,
        "rouge1": lambda replies: scoring.rouge(replies, references, "whitespace")["rouge1"].f1,
    }.items():
        assert floors[name].score == pytest.approx(max(metric(row * 50) for row in references))


def test_each_floor_is_what_its_reply_scores_as_a_system(splits):
    scorer = scoring.Scorer.load(splits / "adversarial")
    assert {"bleu", "adversarial_bleu", "chrf", "rougeL"} <= set(scorer.floors)
    for name, floor in scorer.floors.items():
        scores = scorer.score([floor.reply] * 3)
        assert scores[name] == floor.score == scores["floor" if name == "bleu" else f"{name}_floor"]


def test_a_large_split_is_sampled_for_the_search_and_scored_whole():
    references = [[GREETING if at % 50 == 7 else noise(20)] for at in range(6000)]
    floor = scoring.Scorer(references, tokenizer="char").floors["bleu"]
    assert floor.reply == GREETING
    assert floor.score == pytest.approx(scoring.bleu([GREETING] * 6000, references, "char").score)


def test_the_floor_comes_from_train_too_and_is_shown_everywhere(shop, lines, command, tmp_path):
    floor = scoring.bleu([GREETING] * 60, [[text] for text in REFERENCES], "char").score
    arguments = ("score", shop, lines(GOOD), "--tokenizer", "char")
    results = json.loads(command(*arguments, "--json", "--html", tmp_path / "page.html"))
    assert (results["floor"], results["barred"], results["rows_scored"]["bleu"]) == (pytest.approx(floor), [], 60)
    assert results["splits"]["test"]["floors"]["bleu"]["reply"] == GREETING
    assert f"floor {floor:.2f} · 60 rows" in (tmp_path / "page.html").read_text("utf-8")
    assert f"BLEU 60 {floor:.2f} {results['bleu']:.2f}" in " ".join(command(*arguments).split())
    params = ScoreParams(replies=[str(lines(GOOD))], splits=["test"], tokenizer="char")
    metrics = score(params, splits=shop.parent, scores=tmp_path / "scores")
    assert metrics["floor"] == metrics["test"]["floors"]["bleu"] == round(floor, 4)


@pytest.mark.parametrize(
    "bot",
    [
        [GREETING] * 60,
        [f"{GREETING}{noise(2)}" for _ in range(60)],
        [GREETING, GREETING[3:], GREETING[:-4] + "东西吗"] * 20,
    ],
)
def test_a_bot_that_repeats_itself_never_wins(shop, bot):
    for systems in ({"weak": WEAK, "bot": bot}, {"bot": bot, "weak": WEAK}):
        (found,) = scoring.compare(shop, systems, tokenizer="char", resamples=100)
        assert found["winner"] is None
        assert "bot says nearly the same thing every time" in found["verdict"]
        assert "weak does not clear the floor" in found["verdict"]
        assert "BLEU above weak does not make it better" in found["verdict"]


def test_a_good_system_wins_though_it_always_greets(shop):
    systems = {"bot": [GREETING] * 60, "good": ["亲，您好，" + text for text in GOOD]}
    (found,) = scoring.compare(shop, systems, tokenizer="char", resamples=100)
    assert found["winner"] == "good"


@pytest.mark.parametrize(
    ("bleu_p", "chrf_gain", "chrf_p", "new", "old", "winner"),
    [
        (0.01, 1, 0.01, [], [], "new"),
        (0.30, 1, 0.01, [], [], None),
        (0.01, -1, 0.30, [], [], "new"),
        (0.01, -1, 0.01, [], [], None),
        (0.01, 1, 0.01, ["same_reply"], [], None),
        (0.01, -1, 0.30, ["same_reply"], [], None),
        (0.01, -1, 0.01, ["same_reply"], [], "old"),
        (0.01, -1, 0.01, ["under_floor"], ["under_floor"], None),
    ],
)
def test_who_wins_when_new_leads_on_bleu(bleu_p, chrf_gain, chrf_p, new, old, winner):
    metrics = {"bleu": {"gain": 2, "p_value": bleu_p}, "chrf": {"gain": chrf_gain, "p_value": chrf_p}}
    found = {"system": "new", "baseline": "old", "metrics": metrics, "unigram_only": False, "gain_from_brevity": 0}
    judged = judge(found, {"new": new, "old": old})
    assert judged["winner"] == winner
    assert judged["verdict"].startswith(f"{winner} wins" if winner else "No winner")
    assert ("BLEU and chrF disagree" in judged["verdict"]) == judged["metrics_disagree"] == (chrf_gain < 0)


def test_each_figure_has_its_own_count_of_rows(tmp_path):
    rows = [sample("明天发货"), sample("后天到货"), sample("请您稍等", flags=["stock"]), sample("嗯", bleu_exempt=True)]
    results = scoring.evaluate(write_split(tmp_path / "test", rows), {"a": ["好"] * 4}, tokenizer="char").results
    names = ("bleu", "stock_bleu", "affect_agreement", "question_share")
    assert [results["rows_scored"][name] for name in names] == [2, 1, 1, 4]
    assert results["stock_bleu_floor"] == pytest.approx(100)
    assert "(2) 0.00" in scoring.describe(results, slices=True)
