"""Samples to samples with a split, less duplicates and leaks."""

from duckprep.splitting.stage import split
from duckprep.stage import run_stage

if __name__ == "__main__":
    run_stage(lambda stage: split(stage.engine, stage.params.split, **stage.paths))
