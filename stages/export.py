"""Samples and references to the splits folder."""

from duckprep.export.stage import export
from duckprep.stage import run_stage

if __name__ == "__main__":
    run_stage(lambda stage: export(stage.engine, stage.params, **stage.paths))
