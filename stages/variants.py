"""Replies to their references."""

from duckprep.paraphrase.stage import add_references
from duckprep.stage import run_stage

if __name__ == "__main__":
    run_stage(lambda stage: add_references(stage.engine, stage.params.variants, lexicon=stage.lexicon, **stage.paths))
