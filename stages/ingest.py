"""Raw logs to clean dialogues."""

from duckprep.ingest.stage import ingest
from duckprep.stage import run_stage

if __name__ == "__main__":
    run_stage(lambda stage: ingest(stage.engine, stage.params.ingest, **stage.paths))
