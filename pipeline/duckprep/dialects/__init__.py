"""Tells which dialect a message is written in, and transcribes it to Mandarin."""

from duckprep.dialects.entries import DECISIVE, DIALECTS, Entry, protect, read_lexicon
from duckprep.dialects.transcriber import Transcriber, dialect, mandarin

__all__ = ["DECISIVE", "DIALECTS", "Entry", "Transcriber", "dialect", "mandarin", "protect", "read_lexicon"]
