"""A second opinion on where words end, from jieba's dictionary."""

from functools import lru_cache


@lru_cache(1)
def inside_words(text: str) -> set[int]:
    """The places that fall within a word of the dictionary."""
    import rjieba

    return {place for _, start, end in rjieba.tokenize(text, hmm=False) for place in range(start + 1, end)}
