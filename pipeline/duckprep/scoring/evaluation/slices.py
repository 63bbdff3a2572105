"""Where a system fails: the scores, missed n-grams and worst replies of each part of a split."""

from typing import Any

import numpy as np
import pandas as pd

from duckprep.scoring.evaluation.missed_ngrams import MissedNgrams
from duckprep.scoring.evaluation.scorer import ScoredSystem, Scorer
from duckprep.scoring.settings import SLICE_METRICS

# Each column to slice by, and what its nulls are called.
DIMENSIONS = {
    "scene": "(none)",
    "dialect": "(Mandarin)",
    "adversarial_kind": "(plain)",
    "category": "(none)",
    "context_rounds": "(none)",
    "user_utterance_count": "(none)",
}

_MOST_VALUES = 30
_WORST = 3


class Slicer:
    def __init__(self, scorer: Scorer) -> None:
        samples = scorer.split.samples.select(["sample_id", "query", *DIMENSIONS]).to_pandas(types_mapper=pd.ArrowDtype)
        self._examples = samples[["sample_id", "query"]].assign(reference=scorer.references.originals.to_pylist())
        self._apart = {"exempt_rows": scorer.exempt, "stock_rows": scorer.stock}
        self._missed = MissedNgrams(scorer.references, scorer.counted)
        self._groups = {
            name: _groups(samples[name], unset) for name, unset in DIMENSIONS.items() if samples[name].notna().any()
        }

    def analyse(self, scored: ScoredSystem) -> dict[str, Any]:
        """The system's missed n-grams and worst replies, and those with the scores for each slice."""
        ranked = self._worst_first(scored)
        slices = {
            dimension: [
                {"value": value, **self._sizes(rows), **_scores(scored, rows), **self._failures(scored, ranked, rows)}
                for value, rows in groups
            ]
            for dimension, groups in self._groups.items()
        }
        return {**self._failures(scored, ranked, scored.counted), "slices": slices}

    def _sizes(self, rows: np.ndarray) -> dict[str, int]:
        return {"rows": int(rows.sum()), **{name: int((rows & apart).sum()) for name, apart in self._apart.items()}}

    def _worst_first(self, scored: ScoredSystem) -> pd.DataFrame:
        """The counted rows, by BLEU and then chrF. A perturbed row takes its Adversarial BLEU."""
        scores = pd.DataFrame(scored.by_row)
        examples = self._examples.assign(
            hypothesis=scored.replies.texts.to_pylist(),
            bleu=scores.get("adversarial_bleu", scores["bleu"]).fillna(scores["bleu"]),
            chrf=scores["chrf"],
        )
        return examples[scored.counted].sort_values(["bleu", "chrf"], kind="stable")

    def _failures(self, scored: ScoredSystem, ranked: pd.DataFrame, rows: np.ndarray) -> dict[str, Any]:
        worst = ranked.index[rows[ranked.index]][:_WORST]
        return {"missed": self._missed.most_missed(scored.overlap, rows), "worst": ranked.loc[worst].to_dict("records")}


def _scores(scored: ScoredSystem, rows: np.ndarray) -> dict[str, Any]:
    measures = {name: scored.measures[name] for name in SLICE_METRICS if name in scored.measures}
    counts = {name: int(np.count_nonzero(measure.applies & rows)) for name, measure in measures.items()}
    return {**{name: measure.score(rows) for name, measure in measures.items()}, "rows_scored": counts}


def _groups(column: pd.Series, unset: str) -> list[tuple[str, np.ndarray]]:
    """Each value with a mask of its rows: numbers in their order, names by size. The rarest values are pooled."""
    codes, values = pd.factorize(column, use_na_sentinel=False)
    sizes = pd.Series(codes).value_counts(sort=False).sort_values(ascending=False, kind="stable")
    kept = pd.Series(values).loc[sizes.index[:_MOST_VALUES]]
    if pd.api.types.is_integer_dtype(column):
        kept = kept.sort_values(na_position="first")
    groups = [(unset if pd.isna(name) else str(name), codes == code) for code, name in kept.items()]
    if pooled := len(sizes) - len(kept):
        groups.append((f"({pooled:,} more)", ~np.isin(codes, kept.index)))
    return groups
