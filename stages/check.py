"""Checks the parameters, and fingerprints what DVC cannot see."""

import sys
from pathlib import Path

try:
    from duckprep.project.check import run_check
except ModuleNotFoundError as error:
    # DVC runs whichever `python` is on PATH, and not its own.
    sys.exit(f"{error} in {sys.executable}. Activate duckprep's environment, or use `duckprep run`.")

if __name__ == "__main__":
    run_check(Path(__file__).parent)
