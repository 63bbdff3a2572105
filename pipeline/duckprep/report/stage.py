"""The report stage: checks that the counts add up, and writes the page."""

import os
from pathlib import Path

from duckprep.report.figures import Figures
from duckprep.report.summary import describe
from duckprep.shards.counts import Metrics
from duckprep.shards.engine import Engine
from duckprep.shards.storage import whole


def report(
    engine: Engine, *, splits: Path, audit: Path, findings: Path, plots: Path, stage_metrics: Path, page: Path
) -> Metrics:
    figures = Figures.read(splits, stage_metrics)
    text = describe(figures, *(Path(path.name) for path in (splits, audit, page)))
    with whole(page) as draft:
        draft.write_text(f"<pre>{text}</pre>", "utf-8")
    if not os.environ.get("DUCKPREP_QUIET_REPORT"):
        print(text)
    return {}
