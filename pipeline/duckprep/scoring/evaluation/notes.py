"""What a reader should know before trusting a score."""

import numpy as np
import pyarrow.compute as pc

from duckprep.scoring.evaluation.scorer import ScoredSystem, Scorer
from duckprep.scoring.evaluation.verdict import in_words
from duckprep.scoring.text.reasoning import has_reasoning

_MANY_SHORT = 0.25
_MANY_EMPTY = 0.05
_FEW_DIALOGUES = 20


def on_split(scorer: Scorer) -> list[str]:
    notes = []
    if not scorer.counted.any() and scorer.stock.any():
        return ["Every row is stock or exempt, so BLEU says nothing here. Read the stock rows' own scores."]
    if not scorer.counted.any():
        return ["Every row is exempt, so BLEU says nothing here. Read the affect agreement."]
    lengths = scorer.references.words.lengths[scorer.references.bounds[:-1]][scorer.counted]
    notes += _too_short("references", lengths, scorer)
    if scorer.settings.tokenizer == "whitespace" and _share(lengths == 1) > 0.5:
        notes.append("Most references have no spaces, so each is one token. Use the crf or char tokenizer.")
    if scorer.references.tokenizer.uses_base_model and scorer.split.samples["dialogue_id"][0].is_valid:
        notes.append("There is no segmenter folder beside this split, so the base model cut the words.")
    if scorer.settings.resamples and (count := int(scorer.dialogues.max()) + 1) < _FEW_DIALOGUES:
        notes.append(f"With only {count} dialogue{'s' * (count > 1)}, intervals and p-values are rough.")
    return notes


def on_system(scorer: Scorer, scored: ScoredSystem, barred: list[str]) -> list[str]:
    if not scorer.counted.any():
        return []
    lengths = scored.overlap.reply_lengths[scorer.counted]
    notes = [f"It {in_words(barred)}."] if barred else []
    if (reasoned := has_reasoning(scored.replies.written)).any():
        unanswered = np.count_nonzero(reasoned & (scored.overlap.reply_lengths == 0))
        notes.append(
            f"Reasoning was left out of {np.count_nonzero(reasoned):,} of the replies."
            + f" Nothing followed it in {unanswered:,}: allow the model more tokens." * bool(unanswered)
        )
    notes += _too_short("replies", lengths, scorer)
    orders = len(scorer.settings.weights)
    if scorer.settings.smoothing == "add-k" and scorer.settings.k and 0 < lengths.max() < orders:
        notes.append(f"No reply has a {orders}-gram. Add-k counts that precision as 100%, which raises BLEU.")
    if (empty := _share(lengths == 0)) >= _MANY_EMPTY:
        notes.append(f"{empty:.0%} of the replies are empty.")
    sides = (scored.replies.texts, scorer.references.originals)
    if pc.all(pc.equal(*(pc.replace_substring(texts, "\n", " ") for texts in sides))).as_py():
        notes.append("Every reply is its own reference. Was the right file, and the right column, read?")
    return notes


def _too_short(what: str, lengths: np.ndarray, scorer: Scorer) -> list[str]:
    orders = len(scorer.settings.weights)
    if orders < 3 or (short := _share(lengths < orders)) < _MANY_SHORT:
        return []
    return [
        f"{short:.0%} of the {what} have fewer than {orders} tokens, too short for {orders}-grams to mean "
        "much. Read chrF or the blend, or use BLEU-2 (weights 0.5,0.5)."
    ]


def _share(rows: np.ndarray) -> float:
    return float(rows.mean())
