"""A split's references, prepared once, and any number of systems scored against them."""

from dataclasses import dataclass, replace
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from duckprep.core.errors import DuckprepError
from duckprep.core.hashing import short_hash
from duckprep.scoring.evaluation.floor import Floor, find_floors, flat_floors
from duckprep.scoring.inputs.replies import ReplySource, read_replies
from duckprep.scoring.inputs.splits import Split, load_splits, split_from_references
from duckprep.scoring.metrics import affect, bleu, chrf, entities, rouge, surface
from duckprep.scoring.metrics.measure import Measure, mean
from duckprep.scoring.settings import HIGHER_ORDERS, Settings
from duckprep.scoring.text.overlap import Overlap
from duckprep.scoring.text.preparation import References, Replies, SegmenterSource, TextLists, Tokenizer

if TYPE_CHECKING:
    from duckprep.dialects import Entry
    from duckprep.scoring.metrics.adversarial import PerturbedRows
    from duckprep.scoring.metrics.bertscore import BertScorer

KINDS = ("dialect", "typo", "ambiguous")


@dataclass(frozen=True)
class ScoredSystem:
    """One system on one split: the per-row statistics that scores, slices and resamples are sums of."""

    replies: Replies
    overlap: Overlap
    measures: dict[str, Measure]
    counted: np.ndarray  # the rows that are neither exempt nor stock

    def scores(self) -> dict[str, float | None]:
        scores = {name: measure.score() for name, measure in self.measures.items()}
        return {**scores, **surface.distinct(self.replies.words, self.counted)}

    def rows_scored(self) -> dict[str, int]:
        """How many rows each score rests on."""
        counts = {name: int(np.count_nonzero(measure.applies)) for name, measure in self.measures.items()}
        return counts | dict.fromkeys(("distinct1", "distinct2"), counts["bleu"])

    @cached_property
    def by_row(self) -> dict[str, np.ndarray]:
        return {name: measure.by_row() for name, measure in self.measures.items()}


class Scorer:
    """References prepared once, for a training loop: `Scorer.load("data/splits/validation").score(replies)`.

    Keywords are those of `Settings`. `lexicon` is a file of the user's own dialect words. Rows whose first
    reference is exempt are left out of every metric but affect agreement and the share of questions. Rows
    flagged `stock` are left out likewise, and have `stock_bleu` and `stock_chrf`.
    """

    def __init__(
        self,
        references: "TextLists | Split",
        *,
        segmenter: SegmenterSource = None,
        lexicon: str | PathLike[str] | None = None,
        **settings: Any,
    ) -> None:
        self.settings = Settings(**settings)
        if isinstance(references, Split):
            self.split = references
            tokenizer = Tokenizer(self.settings, segmenter or self.split.segmenter)
            self.references = References(self.split.samples["references"], tokenizer)
        else:
            self.references = References(references, Tokenizer(self.settings, segmenter))
            self.split = split_from_references(pa.ListArray.from_arrays(self.references.bounds, self.references.texts))
        self.exempt = self.split.samples["bleu_exempt"].fill_null(False).to_numpy()
        self.stock = self.split.flagged("stock") & ~self.exempt
        self.counted = ~self.exempt & ~self.stock
        self._lexicon: tuple[Entry, ...] = ()
        if lexicon is not None:
            from duckprep.dialects import read_lexicon

            self._lexicon = read_lexicon(lexicon)

    @classmethod
    def load(cls, path: str | PathLike[str], **options: Any) -> "Scorer":
        """From one split's folder, with the corpus's segmenter, or from a plain file of references."""
        splits = load_splits(Path(path))
        if len(splits) > 1:
            raise DuckprepError(f"{path}: holds several splits. Name one, such as {Path(path, splits[0].name)}.")
        return cls(splits[0], **options)

    @cached_property
    def signature(self) -> str:
        settings = self.settings
        parts = [settings.bleu_signature, f"beta:{settings.beta:g}|alpha:{settings.alpha:g}"]
        if self._lexicon:
            parts.append(f"lexicon:{short_hash(repr(self._lexicon))}")
        if self._bert:
            parts.append(self._bert.signature)
        parts.append(f"exempt:{np.count_nonzero(self.exempt)}")
        if self.stock.any():
            parts.append(f"stock:{np.count_nonzero(self.stock)}")
        return "|".join([*parts, self.references.signature])

    def bleu(self, replies: ReplySource) -> bleu.BleuScore:
        """BLEU alone, which is the quickest."""
        overlap = self._line_up(replies).word_overlap(len(self.settings.weights))
        sums = bleu.row_statistics(overlap, self.settings)[self.counted].sum(axis=0)
        return bleu.explain(sums, self.settings, self.signature)

    def score(self, replies: ReplySource) -> dict[str, float]:
        """Every metric that applies and the floors, as plain numbers, ready for a trainer's `compute_metrics`."""
        scores = {name: value for name, value in self.measure(replies).scores().items() if value is not None}
        return scores | flat_floors({name: floor.score for name, floor in self.floors.items()})

    def sentences(self, replies: ReplySource) -> pa.Table:
        """Each row's own scores."""
        return self.row_table(self.measure(replies))

    def row_table(self, scored: ScoredSystem) -> pa.Table:
        scores = {name: pa.array(values, from_pandas=True) for name, values in scored.by_row.items()}
        return pa.table({"sample_id": self.split.samples["sample_id"], "hypothesis": scored.replies.texts, **scores})

    @cached_property
    def floors(self) -> dict[str, Floor]:
        """For each metric of overlap, the best constant reply that was found, and its score on these rows."""
        groups = [self.counted, self.stock]
        if self._perturbed is not None:
            groups.append(self.counted & (self._perturbed.kinds != ""))
        train = self.split.train_replies()
        return find_floors(self.references, groups, train, lambda replies: self._overlaps(replies)[1], self.settings)

    def measure(self, source: ReplySource) -> ScoredSystem:
        replies = self._line_up(source)
        overlap, measures = self._overlaps(replies)
        others = {
            **(self._bert.measures(replies) if self._bert else {}),
            **entities.measures(replies, self._entities),
            "exact_match": surface.exact_match(replies),
        }
        measures |= {name: measure.only(self.counted) for name, measure in others.items()}
        measures["affect_agreement"] = affect.measure(replies, self.exempt)
        measures["question_share"] = mean(surface.asks(replies.texts))
        return ScoredSystem(replies, overlap, measures, self.counted)

    @cached_property
    def dialogues(self) -> np.ndarray:
        """Each row's dialogue, numbered from 0."""
        names = pc.coalesce(self.split.samples["dialogue_id"], self.split.samples["sample_id"])
        return names.combine_chunks().dictionary_encode().indices.to_numpy()

    def _line_up(self, source: ReplySource) -> Replies:
        return Replies(read_replies(source, [self.split])[0], self.references)

    def _overlaps(self, replies: Replies) -> tuple[Overlap, dict[str, Measure]]:
        """The metrics that count shared n-grams, which are quick enough to search a floor for."""
        settings = self.settings
        overlap = replies.word_overlap(max(len(settings.weights), len(HIGHER_ORDERS)))
        higher = replace(settings, weights=HIGHER_ORDERS)
        of_bleu = bleu.measure(bleu.row_statistics(overlap, settings), settings)
        of_chrf = chrf.measure(replies, settings.beta)
        measures = {
            "bleu": of_bleu,
            **self._adversarial(replies, overlap),
            "bleu_higher_orders": bleu.measure(bleu.row_statistics(overlap, higher), higher),
            "chrf": of_chrf,
            "blend": chrf.blend(of_bleu, of_chrf, settings.alpha),
            **rouge.measures(replies, overlap),
        }
        measures = {name: measure.only(self.counted) for name, measure in measures.items()}
        if self.stock.any():
            measures |= {"stock_bleu": of_bleu.only(self.stock), "stock_chrf": of_chrf.only(self.stock)}
        return overlap, measures

    def _adversarial(self, replies: Replies, overlap: Overlap) -> dict[str, Measure]:
        if self._perturbed is None:
            return {}
        kinds = self._perturbed.kinds
        measure = bleu.measure(self._perturbed.statistics(replies, overlap, self.settings), self.settings)
        by_kind = {f"adversarial_bleu_{kind}": measure.only(kinds == kind) for kind in KINDS if kind in kinds}
        return {"adversarial_bleu": measure.only(kinds != ""), **by_kind}

    @cached_property
    def _perturbed(self) -> "PerturbedRows | None":
        if self.split.samples["adversarial_kind"].null_count == len(self.references):
            return None
        from duckprep.scoring.metrics.adversarial import PerturbedRows

        return PerturbedRows(self.split.samples, self.references.tokenizer, self._lexicon)

    @cached_property
    def _entities(self) -> entities.ReferenceEntities:
        return entities.ReferenceEntities(self.references, self.split.samples["knowledge"].to_pylist())

    @cached_property
    def _bert(self) -> "BertScorer | None":
        if self.settings.bertscore is None:
            return None
        from duckprep.scoring.metrics.bertscore import BertScorer

        return BertScorer(self.references, self.settings.bertscore)
