"""The score stage: every file in `score.replies`, scored and compared with the first."""

from pathlib import Path
from typing import Any

from duckprep.core.atomic import atomic_write
from duckprep.core.params.score import ScoreParams
from duckprep.scoring.evaluation.results import evaluate
from duckprep.scoring.inputs.replies import name_systems
from duckprep.scoring.outputs.files import write_folder
from duckprep.scoring.outputs.labels import scored_metrics
from duckprep.scoring.settings import BertScoreSettings


def score(params: ScoreParams, *, splits: Path, scores: Path) -> dict[str, Any]:
    with atomic_write(scores) as draft:
        draft.mkdir()
        if params.replies:
            return _score(params, splits, draft)
        # DVC warns of an empty output on every run.
        (draft / "README.txt").write_text("Name a model's replies in score.replies, and their scores appear here.\n")
        return {"systems": 0}


def _score(params: ScoreParams, splits: Path, folder: Path) -> dict[str, Any]:
    systems = name_systems([Path(name) for name in params.replies])
    bertscore = None
    if params.bertscore:
        bertscore = BertScoreSettings(
            params.bertscore_model, params.bertscore_layer, params.bertscore_idf, params.bertscore_baseline
        )
    options = params.model_dump(exclude={name for name in type(params).model_fields if "bertscore" in name})
    del options["replies"]
    evaluation = evaluate(splits, systems, only=options.pop("splits"), bertscore=bertscore, **options)
    write_folder(evaluation, folder)
    results = evaluation.results["splits"]
    # Systems are named after their files. A plain `bleu` lets `dvc metrics diff` compare runs on different files.
    headline = {"systems": len(systems)} | {name: round(evaluation.results[name], 4) for name in ("bleu", "floor")}
    return headline | {name: _metrics(split) for name, split in results.items()}


def _metrics(split: dict[str, Any]) -> dict[str, Any]:
    systems = {
        name: {metric: own["scores"][metric] for metric in scored_metrics(split)}
        for name, own in split["systems"].items()
    }
    for found in split["comparisons"]:
        if gain := found["metrics"].get("bleu"):
            systems[found["system"]] |= {"bleu_gain": gain["gain"], "bleu_p_value": gain["p_value"]}
    rounded = {
        name: {metric: round(value, 4) for metric, value in scores.items() if value is not None}
        for name, scores in systems.items()
    }
    floors = {metric: round(floor["score"], 4) for metric, floor in split["floors"].items()}
    return {
        **{name: split[name] for name in ("rows", "exempt_rows", "stock_rows")},
        "floors": floors,
        "scores": rounded,
    }
