"""A BERT spelling corrector, and the cheap screen that spares it most of a corpus."""

from duckprep.spelling.proofreader import Proofreader, correct
from duckprep.spelling.screen import corpus_statistics

__all__ = ["Proofreader", "corpus_statistics", "correct"]
