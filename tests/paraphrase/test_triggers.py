from pathlib import Path

from duckprep.paraphrase import rules
from duckprep.paraphrase.grammar import expression
from duckprep.paraphrase.triggers import triggers


def test_only_what_every_match_needs_is_a_trigger():
    assert triggers("(?<![甲])乙?(?:丙|丁)(?=戊)[^己]") == [{"戊"}, {"丙", "丁"}]
    assert triggers("甲|.") == []


def test_no_rule_that_matches_is_skipped():
    sentences = Path(__file__).parents[2] / "training/segmenter/sentences/shop.txt"
    for line in sentences.read_text("utf-8").splitlines()[::5]:
        text = line.replace(" ", "")
        matching = {rule.source for rule in rules._rules() if expression(rule.source).search(text)}
        assert matching <= {rule.source for rule in rules._possible(text)}
