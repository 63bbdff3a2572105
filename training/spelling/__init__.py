"""Builds the spelling corrector's data files."""

import training.ngrams  # noqa: F401  (puts the corpora's loaders on the path)
