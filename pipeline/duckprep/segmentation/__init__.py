"""Cuts Chinese text into words with a character CRF."""

from duckprep.segmentation.lexicon import read_lexicon
from duckprep.segmentation.segmenter import Segmenter, segment

__all__ = ["Segmenter", "read_lexicon", "segment"]
