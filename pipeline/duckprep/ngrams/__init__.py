"""Character trigram models of Mandarin, shipped or counted from a corpus, and their hashed tables."""

from duckprep.ngrams.counts import Counts
from duckprep.ngrams.model import END, START, log_probabilities, probability, shipped_table, symbols
from duckprep.ngrams.table import extend, hashed_table, keys_of, look_up

__all__ = [
    "END",
    "START",
    "Counts",
    "extend",
    "hashed_table",
    "keys_of",
    "log_probabilities",
    "look_up",
    "probability",
    "shipped_table",
    "symbols",
]
