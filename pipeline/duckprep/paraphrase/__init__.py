"""Paraphrases that keep a reply's meaning, to stand beside it as references."""

from duckprep.paraphrase.api import variants

__all__ = ["variants"]
