"""Dialogues to samples."""

from duckprep.merging.stage import merge
from duckprep.stage import run_stage

if __name__ == "__main__":
    run_stage(lambda stage: merge(stage.engine, stage.params.merge, **stage.paths))
