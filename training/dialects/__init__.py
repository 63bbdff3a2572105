"""Builds the dialect identifier's model."""

# For its side effect: it puts the corpora's loaders on the path.
import training.ngrams  # noqa: F401
