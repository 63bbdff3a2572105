"""The floor: what the best constant reply scores on a split's rows.

A table of how many rows hold each n-gram ranks thousands of candidates at once. That ranking only picks the
finalists: each is then scored on every row by the same code as a system, so a floor is a score that a bot can get.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from duckprep.core.mixing import mix
from duckprep.core.text.arrays import strings
from duckprep.scoring.inputs.splits import commonest
from duckprep.scoring.metrics import bleu, chrf
from duckprep.scoring.metrics.measure import Measure, f_score, ratio
from duckprep.scoring.settings import Settings
from duckprep.scoring.text.overlap import ngram_counts
from duckprep.scoring.text.preparation import ConstantReplies, References, Replies, TokenizedTexts
from duckprep.scoring.text.tokens import Tokens

METRICS = (
    "bleu", "adversarial_bleu", "bleu_higher_orders", "chrf", "blend", "rouge1", "rouge2", "rougeL", "stock_bleu",
    "stock_chrf",
)  # fmt: skip

_RANKING_ROWS = 2000
_DRAWN_CANDIDATES = 2000
_LONGEST_CANDIDATE = 500  # characters
# Each ranking sends as many finalists as can be scored in this many rows, within the limits below.
_FINAL_ROWS = 10_000
_FEWEST_FINALISTS, _MOST_FINALISTS = 1, 30


@dataclass(frozen=True)
class Floor:
    score: float
    reply: str


def find_floors(
    references: References,
    groups: Sequence[np.ndarray],
    train_replies: list[str],
    measure: Callable[[Replies], dict[str, Measure]],
    settings: Settings,
) -> dict[str, Floor]:
    """`groups` has a mask for each set of rows that some metric is summed over."""
    drawn = references.texts.take(_draw(np.arange(len(references.texts)), _DRAWN_CANDIDATES)).to_pylist()
    pool = dict.fromkeys([*train_replies, *commonest(references.originals), *drawn])
    texts = [text for text in pool if len(text) <= _LONGEST_CANDIDATE] or [drawn[0][:_LONGEST_CANDIDATE]]
    candidates = TokenizedTexts(strings(texts), references.tokenizer)
    each = min(max(_FINAL_ROWS // len(references), _FEWEST_FINALISTS), _MOST_FINALISTS)
    finalists = {
        at
        for rows in groups
        if rows.any()
        for estimates in _estimates(candidates, references, _draw(np.flatnonzero(rows), _RANKING_ROWS), settings)
        for at in np.argsort(-estimates, kind="stable")[:each].tolist()
    }
    floors: dict[str, Floor] = {}
    for at in sorted(finalists):
        for name, found in measure(ConstantReplies(texts[at], references)).items():
            score = found.score() if name in METRICS else None
            if score is not None and (name not in floors or score > floors[name].score):
                floors[name] = Floor(score, texts[at])
    return floors


def flat_floors(scores: dict[str, float]) -> dict[str, float]:
    """As they stand among scores: `floor` is BLEU's, and the others are named like `chrf_floor`."""
    return {"floor" if name == "bleu" else f"{name}_floor": score for name, score in scores.items()}


def _draw(items: np.ndarray, most: int) -> np.ndarray:
    return items if len(items) <= most else np.sort(np.random.default_rng(0).choice(items, most, replace=False))


def _estimates(
    candidates: TokenizedTexts, references: References, rows: np.ndarray, settings: Settings
) -> Iterator[np.ndarray]:
    """Roughly each candidate's BLEU, ROUGE-1, ROUGE-2 and chrF on these rows, against their first references."""
    wanted = TokenizedTexts(references.originals.take(rows), references.tokenizer)
    orders = len(settings.weights)
    matches, given, needed = _sums(candidates.words, wanted.words, max(orders, 2))
    counts = bleu.Counts(matches[:, :orders], given[:, :orders], given[:, 0], needed[:, 0])
    yield bleu.formula(np.column_stack(counts), settings)
    yield from f_score(ratio(matches, given), ratio(matches, needed)).T[:2]
    yield chrf.formula(np.hstack(_sums(candidates.characters, wanted.characters, chrf.ORDERS)), settings.beta)


def _sums(candidates: Tokens, wanted: Tokens, orders: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """By candidate and order, over all the rows: the clipped matches, its n-grams, and the references' n-grams."""
    matches = np.zeros((len(candidates.lengths), orders))
    for order, (ours, theirs) in enumerate(
        zip(_occurrences(candidates, orders), _occurrences(wanted, orders), strict=True)
    ):
        held = np.sort(theirs[0])
        holders = np.searchsorted(held, ours[0], "right") - np.searchsorted(held, ours[0])
        matches[:, order] = np.bincount(ours[1], holders, len(matches))
    given = ngram_counts(candidates.lengths, orders) * len(wanted.lengths)
    return matches, given, np.broadcast_to(ngram_counts(wanted.lengths, orders).sum(axis=0), given.shape)


def _occurrences(tokens: Tokens, orders: int) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Each order's n-grams and their texts. A text's second 的 has another key than its first, which clips matches."""
    for hashes, _, texts in tokens.ngrams(orders):
        in_text = mix(hashes) + texts.astype(np.uint64)
        order = np.argsort(in_text)
        earlier = np.arange(len(order)) - np.searchsorted(in_text[order], in_text[order])
        yield mix(hashes[order]) + earlier.astype(np.uint64), texts[order]
