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
    data = utf8(texts)[0].tobytes()
    # Searching the bytes is far quicker than the pattern, and most files have none of these words.
    if not any(word in data for word in (b"think", b"channel", b"analysis")):
        return np.zeros(len(texts), bool)
    return pc.match_substring_regex(texts, f"(?s){_OPEN}|{_CLOSE}|{_BARE_CHANNELS}").to_numpy(zero_copy_only=False)


def without_reasoning(texts: pa.StringArray) -> pa.StringArray:
    """A text that has no reasoning stays exactly as it is."""
    marked = has_reasoning(texts)
    if not marked.any():
        return texts
    replies = texts.filter(marked)
    for pattern in _REMOVED:
        replies = pc.replace_substring_regex(replies, f"(?s){pattern}", "")
    return pc.replace_with_mask(texts, pa.array(marked), pc.utf8_trim_whitespace(replies))
