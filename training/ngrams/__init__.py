"""Builds the character trigram model, and holds the text that the spelling corrector is built from too."""

import sys
from pathlib import Path

# The corpora's loaders, which keep the build side apart from the measuring side, live with the benchmarks.
sys.path.append(str(Path(__file__).parents[2] / "tests" / "benchmarks"))
