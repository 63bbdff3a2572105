"""Which of two systems won, if either did, and why."""

from typing import Any

import numpy as np

from duckprep.scoring.evaluation.resampling import is_significant
from duckprep.scoring.evaluation.scorer import ScoredSystem, Scorer
from duckprep.scoring.metrics.surface import sameness
from duckprep.scoring.settings import HIGHER_ORDERS

# What keeps a system from winning.
BARS = {"same_reply": "says nearly the same thing every time", "under_floor": "does not clear the floor"}

_NEARLY_ALWAYS = 0.8
_TIE = 1e-9


def bars(scorer: Scorer, scored: ScoredSystem) -> list[str]:
    score = scored.measures["bleu"].score()
    if score is None:
        return []
    originals = np.zeros(len(scorer.references.texts), bool)
    originals[scorer.references.bounds[:-1][scorer.counted]] = True
    # Where the references themselves hardly vary, a system is right not to.
    same = sameness(scored.replies.words, scorer.counted) >= _NEARLY_ALWAYS and (
        sameness(scorer.references.words, originals) < _NEARLY_ALWAYS
    )
    found = {"same_reply": same, "under_floor": score <= scorer.floors["bleu"].score + _TIE}
    return [name for name in BARS if found[name]]


def in_words(barred: list[str]) -> str:
    return " and ".join(BARS[name] for name in barred)


def judge(found: dict[str, Any], barred: dict[str, list[str]]) -> dict[str, Any]:
    """The `winner`, `metrics_disagree` and `verdict` of a comparison."""
    if "bleu" not in found["metrics"]:
        return {"winner": None, "metrics_disagree": False, "verdict": "BLEU applies to none of these rows."}
    bleu, chrf = found["metrics"]["bleu"], found["metrics"]["chrf"]
    pair = [found["system"], found["baseline"]]
    leader, other = pair if bleu["gain"] > 0 else pair[::-1]
    tied = abs(bleu["gain"]) < _TIE
    disagree = not tied and abs(chrf["gain"]) >= _TIE and (bleu["gain"] > 0) != (chrf["gain"] > 0)
    chrf_objects = disagree and is_significant(chrf)
    if barred[leader]:
        # The other does not win by default: it has to be ahead on something.
        winner = other if chrf_objects and not barred[other] else None
    else:
        winner = leader if is_significant(bleu) and not chrf_objects else None

    sentences = [f"{name} {in_words(barred[name])}, so it cannot win" for name in (leader, other) if barred[name]]
    if tied:
        sentences.append(f"{pair[0]} has the same BLEU as {pair[1]}")
    elif barred[leader]:
        sentences.append(f"That {leader} is {abs(bleu['gain']):.2f} BLEU above {other} does not make it better")
    else:
        sentences += _bleu_gain(found)
    if disagree:
        sentences.append(
            f"BLEU and chrF disagree: {other} is {abs(chrf['gain']):.2f} chrF above {leader}{_chance(chrf)}"
        )
    if winner:
        sentences.insert(0, f"{winner} wins" + " on chrF" * (winner == other))
    elif barred[leader] or bleu["p_value"] is not None:
        sentences.insert(0, "No winner")
    return {"winner": winner, "metrics_disagree": disagree, "verdict": ". ".join(sentences) + "."}


def _bleu_gain(found: dict[str, Any]) -> list[str]:
    gain = found["metrics"]["bleu"]
    side = "above" if gain["gain"] > 0 else "below"
    sentences = [f"{found['system']} is {abs(gain['gain']):.2f} BLEU {side} {found['baseline']}{_chance(gain)}"]
    if found["unigram_only"]:
        higher = found["metrics"]["bleu_higher_orders"]["gain"]
        sentences += [
            "The gain comes from unigrams alone: more right words, but no more right phrases",
            f"With the weights {', '.join(map(str, HIGHER_ORDERS))} it is {higher:+.2f}",
        ]
    elif gain["gain"] > 0 and found["gain_from_brevity"] > gain["gain"] / 2:
        sentences.append("Most of the gain comes from longer replies, through the brevity penalty")
    return sentences


def _chance(gain: dict[str, Any]) -> str:
    if gain["p_value"] is None:
        return ""
    return f", {'more than chance' if is_significant(gain) else 'which may be chance'} (p = {gain['p_value']:.3f})"
