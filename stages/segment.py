"""Dialogues to the corpus's own segmenter."""

from duckprep.segmentation.stage import adapt
from duckprep.stage import run_stage

if __name__ == "__main__":
    run_stage(lambda stage: adapt(stage.engine, stage.params.segment, **stage.paths))
