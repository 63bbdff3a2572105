"""A model's reasoning is not its reply. The tags are those of LLaMA-Factory's and ms-swift's chat templates."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from duckprep.core.text.arrays import utf8

_NAME = r"(?:\w+:)?(?:think|thinking)(?::\w+)?"  # also <seed:think> and <think:opensource>
_OPEN = (
    rf"(?:<{_NAME}>|◁think▷|<\|channel>thought|(?:<\|start\|>assistant)?<\|channel\|>analysis|<\|open\|>think<\|sep\|>)"
)
_CLOSE = rf"(?:</{_NAME}>|◁/think▷|<channel\|>|<\|channel\|>final<\|message\|>|<\|close\|>think<\|sep\|>)"
# What is left of gpt-oss's channels when special tokens are skipped in decoding.
_BARE_CHANNELS = r"^analysis.*assistantfinal"
_REMOVED = (
    rf"{_OPEN}.*?{_CLOSE}",
    rf"^.*{_CLOSE}",  # The opening tag was part of the prompt.
    rf"{_OPEN}.*",  # The model ran out of tokens.
    _BARE_CHANNELS,
    r"</?answer>|<\|(?:open|close)\|>response<\|sep\|>|<\|return\|>",  # These enclose the reply that follows.
)


def has_reasoning(texts: pa.StringArray) -> np.ndarray:
    data, bounds = utf8(texts)
    # Every tag has an n, and few Chinese texts do. Finding those bytes is far quicker than the pattern.
    places = np.flatnonzero(data[bounds[0] : bounds[-1]] == ord("n")) + bounds[0]
    found = np.zeros(len(texts), bool)
    found[np.searchsorted(bounds, places, side="right") - 1] = True
    if found.any():
        marked = pc.match_substring_regex(texts.filter(found), f"(?s){_OPEN}|{_CLOSE}|{_BARE_CHANNELS}")
        found[np.flatnonzero(found)] = marked.to_numpy(zero_copy_only=False)
    return found


def without_reasoning(texts: pa.StringArray) -> pa.StringArray:
    """A text that has no reasoning stays exactly as it is."""
    marked = has_reasoning(texts)
    if not marked.any():
        return texts
    replies = texts.filter(marked)
    for pattern in _REMOVED:
        replies = pc.replace_substring_regex(replies, f"(?s){pattern}", "")
    return pc.replace_with_mask(texts, pa.array(marked), pc.utf8_trim_whitespace(replies))
