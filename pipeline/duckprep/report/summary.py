"""The lines that end a run. They come from its metrics alone, so a run that reran nothing has them too."""

from pathlib import Path
from typing import TYPE_CHECKING

from duckprep.report.figures import Figures

if TYPE_CHECKING:
    from duckprep.project.layout import Layout


def summary(layout: "Layout") -> str:
    return describe(Figures.read(layout.splits, layout.metrics), layout.splits, layout.audit, layout.page)


def describe(figures: Figures, splits: Path, audit: Path, page: Path) -> str:
    rows = [f"  {name:12}{row['samples']:>10,}" for name, row in figures.manifest["splits"].items()]
    return "\n".join([*rows, f"Splits  {splits}", f"Report  {page}", f"Audit   {audit}"])
