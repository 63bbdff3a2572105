"""Metrics, audit files and splits to one page."""

from duckprep.report.stage import report
from duckprep.stage import run_stage

if __name__ == "__main__":
    run_stage(lambda stage: report(stage.engine, **stage.paths))
