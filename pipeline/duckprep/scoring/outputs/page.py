"""The evaluation as one HTML page."""

from typing import Any

from duckprep.core.pages import render
from duckprep.scoring.evaluation.resampling import is_significant
from duckprep.scoring.outputs import labels

# A slice with fewer rows than this is too small to colour.
FEW_ROWS = 10


def page(results: dict[str, Any]) -> str:
    return render(
        "duckprep.scoring.outputs",
        "score.html",
        splits=results["splits"],
        labels=labels,
        is_significant=is_significant,
        heat=_heat,
        few_rows=FEW_ROWS,
    )


def _heat(score: float | None, overall: float | None) -> str:
    """Blue above the system's overall score and orange below, strongest where the gap is half of that score or more."""
    if score is None or not overall:
        return ""
    distance = max(-1.0, min(1.0, 2 * (score / overall - 1)))
    return f"background: rgb({'47 125 225' if distance > 0 else '235 110 30'} / {0.6 * abs(distance):.2f})"
