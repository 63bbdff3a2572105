"""Model replies to scores."""

from duckprep.scoring.stage import score
from duckprep.stage import run_stage

if __name__ == "__main__":
    run_stage(lambda stage: score(stage.params.score, **stage.paths))
