"""Each metric in one call: a list of hypotheses, and one list of references for each."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from duckprep.core.default_models import BERT
from duckprep.core.text.arrays import Texts
from duckprep.scoring.metrics import bleu as bleu_metric
from duckprep.scoring.metrics import chrf as chrf_metric
from duckprep.scoring.metrics import rouge as rouge_metric
from duckprep.scoring.metrics import surface
from duckprep.scoring.metrics.bleu import BleuScore
from duckprep.scoring.metrics.measure import Measure
from duckprep.scoring.settings import EVEN, BertScoreSettings, Settings
from duckprep.scoring.text.preparation import (
    References,
    Replies,
    SegmenterSource,
    TextLists,
    TokenizedTexts,
    Tokenizer,
    reply_texts,
)
from duckprep.scoring.text.reasoning import without_reasoning


class Score(NamedTuple):
    score: float
    signature: str


class FScore(NamedTuple):
    precision: float
    recall: float
    f1: float
    signature: str


def bleu(
    hypotheses: Texts,
    references: TextLists,
    tokenizer: str = "crf",
    k: float = 0.1,
    normalize: bool = True,
    *,
    smoothing: str = "add-k",
    weights: Sequence[float] = EVEN,
    segmenter: SegmenterSource = None,
) -> BleuScore:
    """Corpus BLEU, from 0 to 100.

    `tokenizer` is `crf`, `char` or `whitespace`. `smoothing` is `add-k`, `exp`, `floor`, `nltk` or `none`,
    and `k` its constant. `normalize` folds punctuation first. `segmenter` is a corpus's own, or its folder.
    """
    settings = Settings(tokenizer, k, normalize, smoothing, weights)
    return _bleu(_line_up(hypotheses, references, settings, segmenter), settings, sentence=False)


def sentence_bleu(
    hypothesis: str,
    references: Sequence[str],
    tokenizer: str = "crf",
    k: float = 0.1,
    normalize: bool = True,
    *,
    smoothing: str = "add-k",
    weights: Sequence[float] = EVEN,
    segmenter: SegmenterSource = None,
) -> BleuScore:
    """BLEU of one reply, on the n-gram orders that it is long enough to have."""
    settings = Settings(tokenizer, k, normalize, smoothing, weights)
    return _bleu(_line_up([hypothesis], [references], settings, segmenter), settings, sentence=True)


def chrf(hypotheses: Texts, references: TextLists, beta: float = 2.0, normalize: bool = True) -> Score:
    """Corpus chrF, from 0 to 100. Recall counts `beta` times as much as precision."""
    replies = _line_up(hypotheses, references, Settings("char", normalize=normalize, beta=beta))
    score = chrf_metric.measure(replies, beta).score()
    return Score(score or 0.0, f"beta:{beta:g}|{replies.references.signature}")


def rouge(
    hypotheses: Texts,
    references: TextLists,
    tokenizer: str = "crf",
    normalize: bool = True,
    *,
    segmenter: SegmenterSource = None,
) -> dict[str, FScore]:
    """`rouge1`, `rouge2` and `rougeL`, each a mean over the rows, from 0 to 1."""
    replies = _line_up(hypotheses, references, Settings(tokenizer, normalize=normalize), segmenter)
    measures = rouge_metric.measures(replies, replies.word_overlap(rouge_metric.ORDERS))
    signature = replies.references.signature
    return {name: _f_score(measures, name, signature) for name in ("rouge1", "rouge2", "rougeL")}


def exact_match(hypotheses: Texts, references: TextLists, normalize: bool = True) -> Score:
    """The share of replies that equal a reference. `normalize` ignores punctuation, spaces and case."""
    replies = _line_up(hypotheses, references, Settings("char", normalize=normalize))
    return Score(surface.exact_match(replies).score() or 0.0, replies.references.signature)


def distinct(
    hypotheses: Texts, tokenizer: str = "crf", normalize: bool = True, *, segmenter: SegmenterSource = None
) -> dict[str, Score]:
    """`distinct1` and `distinct2`: different n-grams over all n-grams, in all the replies together."""
    texts = without_reasoning(reply_texts(hypotheses))
    side = TokenizedTexts(texts, Tokenizer(Settings(tokenizer, normalize=normalize), segmenter))
    shares = surface.distinct(side.words, np.ones(len(side.texts), bool))
    return {name: Score(share, side.tokenizer.signature) for name, share in shares.items()}


def entity_f1(
    hypotheses: Texts,
    references: TextLists,
    knowledge: Sequence[Sequence[Sequence[str]] | None] | None = None,
) -> FScore:
    """Names, places, titles and numbers against each first reference. `knowledge` is each row's triples."""
    from duckprep.scoring.metrics import entities

    replies = _line_up(hypotheses, references, Settings("char"))
    measures = entities.measures(replies, entities.ReferenceEntities(replies.references, knowledge))
    return _f_score(measures, "entity_f1", replies.references.signature)


def bertscore(
    hypotheses: Texts,
    references: TextLists,
    model: str = BERT,
    *,
    layer: int | None = None,
    idf: bool = False,
    baseline: bool | Sequence[float] = False,
    normalize: bool = True,
) -> FScore:
    """Mean BERTScore. `baseline` rescales it: True measures one on the references, or give its P, R and F."""
    from duckprep.scoring.metrics.bertscore import BertScorer

    replies = _line_up(hypotheses, references, Settings("char", normalize=normalize))
    scorer = BertScorer(replies.references, BertScoreSettings(model, layer, idf, baseline))
    return _f_score(scorer.measures(replies), "bertscore", f"{scorer.signature}|{replies.references.signature}")


def _line_up(
    hypotheses: Texts, references: TextLists, settings: Settings, segmenter: SegmenterSource = None
) -> Replies:
    return Replies(hypotheses, References(references, Tokenizer(settings, segmenter)))


def _bleu(replies: Replies, settings: Settings, sentence: bool) -> BleuScore:
    sums = bleu_metric.row_statistics(replies.word_overlap(len(settings.weights)), settings).sum(axis=0)
    signature = f"{settings.bleu_signature}|{replies.references.signature}"
    return bleu_metric.explain(sums, settings, signature, sentence)


def _f_score(measures: dict[str, Measure], name: str, signature: str) -> FScore:
    stem = name.removesuffix("_f1")
    precision, recall, f1 = (measures[key].score() or 0.0 for key in (f"{stem}_precision", f"{stem}_recall", name))
    return FScore(precision, recall, f1, signature)
