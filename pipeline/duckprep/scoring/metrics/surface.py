"""Metrics of a reply's surface: exact match, variety, and asking back."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from duckprep.core.text.lists import owners
from duckprep.core.text.patterns import matches
from duckprep.scoring.metrics import wordlists
from duckprep.scoring.metrics.measure import Measure, mean
from duckprep.scoring.text.preparation import Replies
from duckprep.scoring.text.tokens import Tokens

# Punctuation goes, except where it is part of a number: 3.5, 8:30, -2, 5%.
_IGNORED = r"((?:\pN*[.:/-])?\pN+%?)|[\pP\pZ\s~～]"
_COMMON_WORD, _FEWEST_HOLDERS, _MOSTLY = 0.2, 3, 0.75


def exact_match(replies: Replies) -> Measure:
    """The reply is one of its references. With folding on, punctuation, spaces and case do not count."""
    given, wanted = replies.folded, replies.references.folded
    if replies.tokenizer.normalize:
        given, wanted = _bare(given), _bare(wanted)
    bounds = replies.references.bounds
    same = pc.equal(given.take(owners(bounds)), wanted)
    return mean(np.maximum.reduceat(same.to_numpy(zero_copy_only=False), bounds[:-1]))


def _bare(texts: pa.StringArray) -> pa.StringArray:
    bare = pc.utf8_lower(pc.replace_substring_regex(texts, _IGNORED, r"\1"))
    # A text that is all punctuation is not the same as every other such text.
    return pc.if_else(pc.equal(bare, ""), pc.utf8_trim_whitespace(texts), bare)


def distinct(tokens: Tokens, rows: np.ndarray, orders: int = 2) -> dict[str, float]:
    """Distinct n-grams over all n-grams, in the chosen rows together."""
    shares = {}
    for order, (hashes, _, texts) in enumerate(tokens.ngrams(orders), 1):
        kept = hashes[rows[texts]]
        shares[f"distinct{order}"] = len(np.unique(kept)) / max(len(kept), 1)
    return shares


def sameness(tokens: Tokens, rows: np.ndarray) -> float:
    """The share of the chosen texts that are mostly made of words which many of them have.

    So a formula counts with a name or number filled in, as do a few formulas taken in turn.
    """
    texts = owners(tokens.offsets)
    keys, texts = tokens.keys[rows[texts]], texts[rows[texts]]
    words = pa.array(keys).dictionary_encode().indices.to_numpy().astype(np.int64)
    holders = np.bincount(pa.array(words * len(rows) + texts).unique().to_numpy() // len(rows))
    common = holders >= max(_FEWEST_HOLDERS, _COMMON_WORD * np.count_nonzero(rows))
    return float(np.mean((np.bincount(texts, common[words], len(rows)) >= _MOSTLY * tokens.lengths)[rows]))


def asks(texts: pa.StringArray) -> np.ndarray:
    """Whether each text asks a question. Folding hides question marks, so this takes them as typed."""
    pattern = "|".join(f"(?:{rule})" for rule in wordlists.entries("questions.txt"))
    return matches(texts, pattern)
