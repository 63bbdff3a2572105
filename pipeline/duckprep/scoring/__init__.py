"""Scores a chatbot's replies, compares systems, and shows where they fail."""

from duckprep.scoring.evaluation import Evaluation, compare, evaluate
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
from duckprep.scoring.metrics.bleu import BleuScore
from duckprep.scoring.outputs import as_json, write_folder, write_page
from duckprep.scoring.replies import name_systems
from duckprep.scoring.scorer import Scorer
from duckprep.scoring.settings import HIGHER_ORDERS, BertScoreSettings, Settings
from duckprep.scoring.terminal import describe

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
    "distinct",
    "entity_f1",
    "evaluate",
    "exact_match",
    "name_systems",
    "rouge",
    "sentence_bleu",
    "write_folder",
    "write_page",
]
