"""A small character trigram model of Mandarin, and the hashed tables that it is stored in."""

from duckprep.ngrams.model import END, START, log_probabilities, log_probability, shipped_table, symbols
from duckprep.ngrams.table import extend, hashed_table, look_up, scramble

__all__ = [
    "END",
    "START",
    "extend",
    "hashed_table",
    "log_probabilities",
    "log_probability",
    "look_up",
    "scramble",
    "shipped_table",
    "symbols",
]
