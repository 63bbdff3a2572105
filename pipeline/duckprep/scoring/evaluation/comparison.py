"""Systems against a baseline: the gain, whether it is more than chance, and where it comes from."""

from typing import Any

import numpy as np

from duckprep.scoring.evaluation.resampling import Resampler, holm, interval
from duckprep.scoring.evaluation.scorer import ScoredSystem
from duckprep.scoring.evaluation.verdict import judge
from duckprep.scoring.metrics import bleu
from duckprep.scoring.settings import Settings

# A gain counts as from unigrams alone when all longer n-grams add less than this share of what unigrams add.
_NEGLIGIBLE = 0.1


def compare_with_first(
    systems: dict[str, ScoredSystem],
    resampled: dict[str, dict[str, np.ndarray]],
    barred: dict[str, list[str]],
    resampler: Resampler | None,
    settings: Settings,
) -> list[dict[str, Any]]:
    first, *others = systems
    baseline = systems[first].measures
    comparisons: list[dict[str, Any]] = []
    for name in others:
        measures, gains = systems[name].measures, {}
        p_values = resampler.p_values(measures, baseline) if resampler else {}
        for metric, measure in measures.items():
            ours, theirs = measure.score(), baseline[metric].score()
            if ours is not None and theirs is not None:
                spread = interval(resampled[name][metric] - resampled[first][metric]) if resampler else None
                gains[metric] = {"gain": ours - theirs, "interval": spread, "p_value": p_values.get(metric)}
        *orders, brevity = gain_by_order(baseline["bleu"].summed(), measures["bleu"].summed(), settings)
        comparisons.append(
            {
                "system": name,
                "baseline": first,
                "metrics": gains,
                "gain_by_order": orders,
                "gain_from_brevity": brevity,
                "unigram_only": _unigram_only(orders, brevity),
            }
        )
    for metric in baseline if resampler else ():
        tested = [found["metrics"][metric] for found in comparisons if metric in found["metrics"]]
        for gain, adjusted in zip(tested, holm([gain["p_value"] for gain in tested]), strict=True):
            gain["p_value"] = adjusted
    return [found | judge(found, barred) for found in comparisons]


def gain_by_order(before: np.ndarray, after: np.ndarray, settings: Settings) -> list[float]:
    """The gain in BLEU points, as the Shapley share of each order and then of the brevity penalty."""
    start, end = bleu.factors(before, settings), bleu.factors(after, settings)
    # BLEU is a product. A factor's Shapley share is its change times the product of the other factors, averaged on
    # the straight line from `start` to `end`. Gauss-Legendre quadrature gives that average exactly.
    nodes, weights = np.polynomial.legendre.leggauss(len(start))
    along = start + (nodes[:, None] + 1) / 2 * (end - start)
    others = [weights @ np.delete(along, at, axis=1).prod(axis=1) / 2 for at in range(len(start))]
    return (100 * (end - start) * others).tolist()


def _unigram_only(orders: list[float], brevity: float) -> bool:
    unigrams, longer = orders[0], sum(orders[1:])
    gained = unigrams + longer + brevity > 0
    return len(orders) > 1 and gained and unigrams > max(brevity, 0) and longer < _NEGLIGIBLE * unigrams
