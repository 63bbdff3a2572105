"""Dialogues to the messages in them that are dialect, mistyped or ambiguous."""

from duckprep.adversarial.stage import find_perturbations
from duckprep.stage import run_stage

if __name__ == "__main__":
    run_stage(
        lambda stage: find_perturbations(stage.engine, stage.params.adversarial, lexicon=stage.lexicon, **stage.paths)
    )
