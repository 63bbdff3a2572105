"""Reads the chat logs that people really have into one table of dialogues, and accounts for the rest."""

from duckprep.ingest.cleaning.masking import pseudonym
from duckprep.ingest.inputs import find_inputs
from duckprep.ingest.reasons import HARMLESS, Reason

__all__ = ["HARMLESS", "Reason", "find_inputs", "pseudonym"]
