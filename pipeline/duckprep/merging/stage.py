"""The merge stage: dialogues in, samples out."""

from functools import partial
from pathlib import Path

from duckprep.core.params.merge import MergeParams
from duckprep.core.schemas import MERGED, MERGES, UNANSWERED
from duckprep.engine.base import Engine
from duckprep.engine.counts import Metrics, nested
from duckprep.engine.sinks import File, Folder
from duckprep.engine.sources import shards
from duckprep.merging import histograms
from duckprep.merging.associations import adapted, draw
from duckprep.merging.calibration import check_threshold
from duckprep.merging.shard import merge_shard


def merge(
    engine: Engine,
    params: MergeParams,
    *,
    dialogues: Path,
    samples: Path,
    unanswered: Path,
    merges: Path,
    plots: Path,
) -> Metrics:
    check_threshold(params.model, params.similarity)
    sinks = {
        "samples": Folder(samples, MERGED),
        "unanswered": File(unanswered, UNANSWERED),
        "merges": File(merges, MERGES),
    }
    associations = adapted(engine.map(draw, zip(shards(dialogues, ["turns"])), "merge: sample"))
    task = partial(merge_shard, params=params, associations=associations)
    metrics = nested(engine.run(task, zip(shards(dialogues)), sinks, "merge"))
    histograms.write(metrics.pop("histograms"), plots)
    return metrics
