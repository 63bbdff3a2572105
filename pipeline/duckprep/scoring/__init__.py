"""Scores a chatbot's replies, compares systems, and shows where they fail.

Each part imports only those below it:

    stage.py       the DVC stage
    ratings/       blind sheets for people to rate, and what their ratings say
    outputs/       the terminal's text, the page and the files
    evaluation/    `Scorer` and `evaluate`: floors, intervals, comparisons and slices
    functions.py   one call a metric, such as `bleu`
    inputs/        reading splits and replies
    metrics/       one module a metric
    text/          reasoning, folding, tokens and shared n-grams
    settings.py    what a user may choose
"""

from duckprep.scoring.evaluation.results import Evaluation, compare, evaluate
from duckprep.scoring.evaluation.scorer import Scorer
from duckprep.scoring.functions import (
    FScore,
    Score,
    bertscore,
    bleu,
    chrf,
    distinct,
    entity_f1,
    exact_match,
    rouge,
    sentence_bleu,
)
from duckprep.scoring.inputs.replies import name_systems
from duckprep.scoring.metrics.bleu import BleuScore
from duckprep.scoring.outputs.files import as_json, write_folder, write_page
from duckprep.scoring.outputs.terminal import describe
from duckprep.scoring.ratings import describe_ratings, export_sheet, key_path, read_ratings
from duckprep.scoring.settings import HIGHER_ORDERS, BertScoreSettings, Settings

__all__ = [
    "HIGHER_ORDERS",
    "BertScoreSettings",
    "BleuScore",
    "Evaluation",
    "FScore",
    "Score",
    "Scorer",
    "Settings",
    "as_json",
    "bertscore",
    "bleu",
    "chrf",
    "compare",
    "describe",
    "describe_ratings",
    "distinct",
    "entity_f1",
    "evaluate",
    "exact_match",
    "export_sheet",
    "key_path",
    "name_systems",
    "read_ratings",
    "rouge",
    "sentence_bleu",
    "write_folder",
    "write_page",
]
