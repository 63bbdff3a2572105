"""Intervals and significance. Whole dialogues are drawn, since the samples of one are not independent."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from duckprep.scoring.metrics.measure import Measure

LEVEL = 0.05
# From fewer dialogues an interval would look far surer than it is: from one, it has no width.
_FEWEST_DIALOGUES = 5
_CELLS_AT_ONCE = 4_000_000


class Resampler:
    """Every call makes the same draws, so the scores of two systems are paired."""

    def __init__(self, dialogues: np.ndarray, resamples: int, seed: int) -> None:
        self._dialogues, self._resamples, self._seed = dialogues, resamples, seed
        self._count = int(dialogues.max()) + 1

    def bootstrap(self, measures: dict[str, Measure]) -> dict[str, np.ndarray]:
        """Each metric's score in each resample; NaN where it applies to too few rows."""
        random, totals = np.random.default_rng([self._seed, 0]), self._totals(measures)
        parts = []
        for size in self._batches():
            draws = [
                np.bincount(random.integers(self._count, size=self._count), minlength=self._count) for _ in range(size)
            ]
            parts.append(np.array(draws, np.float64) @ totals)
        scores = _scores(measures, np.concatenate(parts))
        for name, measure in measures.items():
            if len(np.unique(self._dialogues[measure.applies])) < _FEWEST_DIALOGUES:
                scores[name][:] = np.nan
        return scores

    def p_values(self, system: dict[str, Measure], baseline: dict[str, Measure]) -> dict[str, float]:
        """Approximate randomisation, two-sided: how often swapping dialogues gives as wide a gap."""
        random = np.random.default_rng([self._seed, 1])
        ours, theirs = self._totals(system), self._totals(baseline)
        change = theirs - ours
        swapped = [random.integers(2, size=(size, self._count)).astype(np.float64) @ change for size in self._batches()]
        # The first row swaps nothing: it is the gap that was observed, and counts as one of the trials.
        moved = np.concatenate([np.zeros_like(change[:1]), *swapped])
        left, right = _scores(system, ours.sum(axis=0) + moved), _scores(baseline, theirs.sum(axis=0) - moved)
        gaps = {name: np.abs(np.nan_to_num(left[name]) - np.nan_to_num(right[name])) for name in system}
        return {name: float(np.mean(gap >= gap[0] - 1e-9)) for name, gap in gaps.items()}

    def _totals(self, measures: dict[str, Measure]) -> np.ndarray:
        """By dialogue: each metric's statistics, then how many rows it applies to."""
        columns = (column for measure in measures.values() for column in (*measure.statistics.T, measure.applies))
        return np.column_stack([np.bincount(self._dialogues, column, self._count) for column in columns])

    def _batches(self) -> Iterator[int]:
        step = max(1, _CELLS_AT_ONCE // self._count)
        return (min(step, self._resamples - done) for done in range(0, self._resamples, step))


def interval(scores: np.ndarray) -> list[float] | None:
    """The 95% percentile interval."""
    scores = scores[~np.isnan(scores)]
    return np.quantile(scores, [LEVEL / 2, 1 - LEVEL / 2]).tolist() if len(scores) else None


def is_significant(gain: dict[str, Any]) -> bool:
    return gain["p_value"] is not None and gain["p_value"] < LEVEL


def holm(p_values: list[float]) -> list[float]:
    """Raises p-values for there being several, so that one of many checkpoints does not win by luck."""
    order = np.argsort(p_values, kind="stable")
    adjusted = np.empty(len(order))
    adjusted[order] = np.maximum.accumulate(np.array(p_values)[order] * np.arange(len(order), 0, -1))
    return np.minimum(adjusted, 1).tolist()


def _scores(measures: dict[str, Measure], sums: np.ndarray) -> dict[str, np.ndarray]:
    edges = np.cumsum([measure.statistics.shape[1] + 1 for measure in measures.values()])
    return {
        name: np.where(own[:, -1] > 0, measure.formula(own[:, :-1]), np.nan)
        for (name, measure), own in zip(measures.items(), np.split(sums, edges[:-1], axis=1), strict=True)
    }
