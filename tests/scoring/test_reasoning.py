"""Reasoning is not the reply."""

import json

import pytest
from scoring.samples import TEST

import duckprep
from duckprep import scoring

REPLY = "您的订单已经发货了"


def scored_text(text):
    return scoring.Scorer([[REPLY]], tokenizer="char").sentences([text])["hypothesis"][0].as_py()


@pytest.mark.parametrize(
    "form",
    [
        "<think></think>{}",
        "<think>\n\n</think>\n\n{}",
        "<think>\n先查订单。\n</think>\n{}",
        "先查订单。\n</think>\n\n{}",
        "<think>一</think><think>二</think>{}<think>还有",
        "<think>\n想\n</think>\n<answer>\n{}\n</answer>",
        "<seed:think>想</seed:think>{}",
        "<think:opensource></think:opensource>{}",
        "<thinking>想</thinking>{}",
        "◁think▷想◁/think▷{}",
        "<|channel>thought\n想<channel|>{}",
        "<|channel|>analysis<|message|>想<|end|><|start|>assistant<|channel|>final<|message|>{}<|return|>",
        "analysis想assistantfinal{}",
        "想<|close|>think<|sep|><|open|>response<|sep|>{}<|close|>response<|sep|>",
    ],
)
def test_only_the_reply_is_scored(form):
    assert scored_text(form.format(REPLY)) == REPLY
    assert duckprep.bleu([form.format(REPLY)], [[REPLY]], "char").score == pytest.approx(100)
    assert duckprep.bleu([REPLY], [[form.format(REPLY)]], "char").score == pytest.approx(100)


@pytest.mark.parametrize("text", [" I think so ", "<thinkpad>有货", "analysis 是分析", "<answer>是</answer>"])
def test_other_text_stays(text):
    assert scored_text(text) == text


def test_files_and_the_scorer_agree_and_an_unclosed_block_is_an_empty_reply(splits, tmp_path, command):
    replies = [f"<think>\n\n</think>\n\n{row['reply']}" for row in TEST[:3]] + ["<think>哈哈"]
    (tmp_path / "a.jsonl").write_text("".join(json.dumps({"predict": text}) + "\n" for text in replies))
    results = json.loads(command("score", splits / "test", tmp_path / "a.jsonl", "--json", "--tokenizer", "char"))
    scores = scoring.Scorer.load(splits / "test", tokenizer="char").score(replies)
    assert results["bleu"] == scores["bleu"] == pytest.approx(100)
    assert "left out of 4 of the replies. Nothing followed it in 1" in " ".join(results["notes"])
    assert scored_text("<think>" + REPLY) == ""
    assert scoring.distinct(["<think>好好</think>是的"], "char")["distinct1"].score == 1
