"""A whole evaluation: every system on every split, with intervals, slices and comparisons."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from duckprep.core.errors import DuckprepError
from duckprep.scoring.evaluation import notes, verdict
from duckprep.scoring.evaluation.comparison import compare_with_first
from duckprep.scoring.evaluation.floor import flat_floors
from duckprep.scoring.evaluation.resampling import Resampler, interval
from duckprep.scoring.evaluation.scorer import ScoredSystem, Scorer
from duckprep.scoring.inputs.replies import ReplySource, read_replies
from duckprep.scoring.inputs.splits import DEFAULT_SPLITS, load_splits
from duckprep.scoring.metrics import bleu, surface


@dataclass(frozen=True)
class ScoredSplit:
    """Every system on one split."""

    scorer: Scorer
    systems: dict[str, ScoredSystem]

    def results(self) -> dict[str, Any]:
        from duckprep.scoring.evaluation.slices import Slicer  # It imports pandas, which is slow to load.

        scorer, settings = self.scorer, self.scorer.settings
        resampler, slicer = None, Slicer(scorer)
        if settings.resamples:
            resampler = Resampler(scorer.dialogues, settings.resamples, settings.seed)
        resampled = {
            name: resampler.bootstrap(scored.measures) if resampler else {} for name, scored in self.systems.items()
        }
        barred = {name: verdict.bars(scorer, scored) for name, scored in self.systems.items()}
        return {
            "rows": len(scorer.counted),
            "exempt_rows": int(np.count_nonzero(scorer.exempt)),
            "stock_rows": int(np.count_nonzero(scorer.stock)),
            "dialogues": int(scorer.dialogues.max()) + 1,
            "reference_question_share": float(surface.asks(scorer.references.originals).mean()),
            "floors": {name: asdict(floor) for name, floor in scorer.floors.items()},
            "signature": scorer.signature,
            "notes": notes.on_split(scorer),
            "systems": {
                name: self._system(scored, resampled[name], barred[name]) | slicer.analyse(scored)
                for name, scored in self.systems.items()
            },
            "comparisons": compare_with_first(self.systems, resampled, barred, resampler, settings),
        }

    def _system(self, scored: ScoredSystem, resampled: dict[str, np.ndarray], barred: list[str]) -> dict[str, Any]:
        details = asdict(bleu.explain(scored.measures["bleu"].summed(), self.scorer.settings, ""))
        del details["score"], details["signature"]
        return {
            "scores": scored.scores(),
            "intervals": {name: interval(scores) for name, scores in resampled.items()},
            "rows_scored": scored.rows_scored(),
            "barred": barred,
            "bleu_details": details,
            "notes": notes.on_system(self.scorer, scored, barred),
        }


@dataclass(frozen=True)
class Evaluation:
    scored_splits: dict[str, ScoredSplit]

    @cached_property
    def results(self) -> dict[str, Any]:
        """What `--json` prints: the first system's scores on the first split, and all under `splits`."""
        splits = {name: scored_split.results() for name, scored_split in self.scored_splits.items()}
        split_name, split = next(iter(splits.items()))
        system_name, system = next(iter(split["systems"].items()))
        return {
            **system["scores"],
            "bleu": system["scores"]["bleu"] or 0.0,
            **flat_floors({"bleu": 0.0} | {name: floor["score"] for name, floor in split["floors"].items()}),
            **{key: system[key] for key in ("barred", "rows_scored")},
            **system["bleu_details"],
            "system": system_name,
            "split": split_name,
            **{key: split[key] for key in ("rows", "exempt_rows", "stock_rows", "signature")},
            "notes": split["notes"] + system["notes"],
            "splits": splits,
        }

    def rows(self) -> pa.Table:
        """Every reply's own scores."""
        tables = []
        for split, scored_split in self.scored_splits.items():
            for system, scored in scored_split.systems.items():
                table = scored_split.scorer.row_table(scored)
                for name, value in (("split", split), ("system", system)):
                    table = table.add_column(0, name, pa.repeat(value, len(table)))
                tables.append(table)
        return pa.concat_tables(tables, promote_options="default")


def evaluate(
    splits: "str | PathLike[str] | Scorer",
    systems: Mapping[str, ReplySource],
    *,
    column: str | None = None,
    only: Sequence[str] = DEFAULT_SPLITS,
    **options: Any,
) -> Evaluation:
    """Scores named systems and compares each with the first.

    `splits` is a path as `duckprep score` takes it, or a `Scorer`; `only` picks from a splits folder.
    `column` names the replies' column in tables. The other keywords are those of `Scorer`.
    """
    if not isinstance(systems, Mapping) or not systems:
        raise DuckprepError('Name at least one system, as in {"mine": replies}.')
    if isinstance(splits, Scorer) and options:
        raise DuckprepError(f"A Scorer has its settings already: give {', '.join(options)} when making it.")
    scorers = (
        [splits]
        if isinstance(splits, Scorer)
        else [Scorer(split, **options) for split in load_splits(Path(splits), only)]
    )
    # Every file is checked before any is scored.
    replies = {
        name: read_replies(source, [scorer.split for scorer in scorers], column) for name, source in systems.items()
    }
    return Evaluation(
        {
            scorer.split.name: ScoredSplit(scorer, {name: scorer.measure(parts[at]) for name, parts in replies.items()})
            for at, scorer in enumerate(scorers)
        }
    )


def compare(
    splits: "str | PathLike[str] | Scorer", systems: Mapping[str, ReplySource], **options: Any
) -> list[dict[str, Any]]:
    """Each later system against the first, on each split: gains, intervals, p-values and a verdict."""
    results = evaluate(splits, systems, **options).results["splits"]
    return [{"split": name, **found} for name, split in results.items() for found in split["comparisons"]]
