"""How metrics are named and written for people, in the terminal and on the page."""

from typing import Any, NamedTuple


class Label(NamedTuple):
    title: str
    form: str = ".3f"
    meaning: str = ""


LABELS = {
    "bleu": Label("BLEU", ".2f", "Words and phrases shared with the references, 0 to 100"),
    "adversarial_bleu": Label("Adversarial BLEU", ".2f", "Perturbed rows only, forgiving dialect and typos"),
    "adversarial_bleu_dialect": Label("· dialect", ".2f", "Both sides in Mandarin"),
    "adversarial_bleu_typo": Label("· typo", ".2f", "Against the better reference"),
    "adversarial_bleu_ambiguous": Label("· ambiguous", ".2f"),
    "bleu_higher_orders": Label("BLEU, higher orders", ".2f", "Weights 0.1, 0.15, 0.25, 0.5"),
    "chrf": Label("chrF", ".2f", "Shared character sequences, 0 to 100"),
    "blend": Label("Blend", ".2f", "α of BLEU and the rest of chrF"),
    "rouge1": Label("ROUGE-1", meaning="Shared words, F1"),
    "rouge2": Label("ROUGE-2", meaning="Shared word pairs, F1"),
    "rougeL": Label("ROUGE-L", meaning="Shared words in the same order, F1"),
    "bertscore": Label("BERTScore", meaning="Closeness in meaning, F1"),
    "entity_f1": Label("Entity F1", meaning="Names, places, numbers and triple values"),
    "exact_match": Label("Exact match", ".1%", "Equal to a reference"),
    "distinct1": Label("Distinct-1", meaning="Different words over all words"),
    "distinct2": Label("Distinct-2", meaning="Different word pairs over all pairs"),
    "stock_bleu": Label("Stock BLEU", ".2f", "Greetings and other stock rows, which the scores above leave out"),
    "stock_chrf": Label("Stock chrF", ".2f", "The same rows, by character sequences"),
    "affect_agreement": Label("Affect agreement", ".1%", "Exempt rows answered with the same feeling"),
    "question_share": Label("Asks back", ".1%", "Replies that ask a question"),
}

_NOTHING = "–"


def scored_metrics(split: dict[str, Any]) -> list[str]:
    """The metrics that some system has a score for."""
    scores = [system["scores"] for system in split["systems"].values()]
    return [name for name in LABELS if any(own.get(name) is not None for own in scores)]


def format_score(value: float | None, metric: str, signed: bool = False) -> str:
    return _NOTHING if value is None else format(value, f"{'+' * signed}z{LABELS[metric].form}")


def format_floor(split: dict[str, Any], metric: str) -> str:
    return format_score(split["floors"][metric]["score"], metric) if metric in split["floors"] else ""


def format_rows(split: dict[str, Any], metric: str) -> str:
    """How many rows a metric rests on. For Entity F1 that depends on the system."""
    counts = [system["rows_scored"][metric] for system in split["systems"].values()]
    return " to ".join(f"{count:,}" for count in sorted({min(counts), max(counts)}))


def format_interval(interval: list[float] | None, metric: str) -> str:
    return " to ".join(format_score(end, metric) for end in interval or ())


def format_precision_recall(scores: dict[str, float | None], metric: str) -> str:
    """Precision and recall, for a metric that has them."""
    stem = metric.removesuffix("_f1")
    if scores.get(f"{stem}_precision") is None:
        return ""
    return f"P {scores[f'{stem}_precision']:.3f}  R {scores[f'{stem}_recall']:.3f}"


def factor_names(orders: int) -> list[str]:
    return [*(f"{order}-grams" for order in range(1, orders + 1)), "brevity penalty"]
