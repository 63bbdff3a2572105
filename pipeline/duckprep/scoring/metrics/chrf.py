"""chrF, as sacrebleu defines it: character 1- to 6-grams, without white space, against the best reference."""

from functools import partial

import numpy as np

from duckprep.scoring.metrics.measure import Measure, all_rows, f_score, ratio
from duckprep.scoring.text.overlap import ngram_counts, overlap
from duckprep.scoring.text.preparation import Replies

ORDERS = 6


def measure(replies: Replies, beta: float) -> Measure:
    found = overlap(replies.characters, replies.references.characters, replies.references.bounds, ORDERS)
    wanted = ngram_counts(found.reference_lengths, ORDERS)
    # N-grams longer than the reference are not held against the reply.
    given = ngram_counts(found.pair_reply_lengths, ORDERS) * (wanted > 0)
    best = found.best_pairs(_chrf(found.pair_matches, given, wanted, beta))
    statistics = np.hstack([found.pair_matches[best], given[best], wanted[best]])
    return Measure(statistics, partial(formula, beta=beta), all_rows(statistics))


def formula(sums: np.ndarray, beta: float) -> np.ndarray:
    matches, given, wanted = np.split(sums, 3, axis=-1)
    return _chrf(matches, given, wanted, beta)


def _chrf(matches: np.ndarray, given: np.ndarray, wanted: np.ndarray, beta: float) -> np.ndarray:
    orders = np.count_nonzero(given, axis=-1)
    precision = ratio(ratio(matches, given).sum(axis=-1), orders)
    recall = ratio(ratio(matches, wanted).sum(axis=-1), orders)
    return 100 * f_score(precision, recall, beta)


def blend(bleu: Measure, chrf: Measure, alpha: float) -> Measure:
    """`alpha` of BLEU and the rest of chrF."""
    edge = bleu.statistics.shape[1]

    def blended(sums: np.ndarray, sentence: bool = False) -> np.ndarray:
        of_bleu = bleu.row_formula if sentence and bleu.row_formula else bleu.formula
        return alpha * of_bleu(sums[..., :edge]) + (1 - alpha) * chrf.formula(sums[..., edge:])

    statistics = np.hstack([bleu.statistics, chrf.statistics])
    return Measure(statistics, blended, bleu.applies & chrf.applies, partial(blended, sentence=True))
