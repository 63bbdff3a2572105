"""How much more or less natural each edit makes its reply, by the shared character model."""

from collections.abc import Sequence

import numpy as np

from duckprep.paraphrase.edits import Edit, Kind, apply

# Edits that lose more than this, in nats, are dropped. The model knows no names, nor the user's words.
AWKWARD = {
    Kind.WORD: -11.0,
    Kind.OWN_WORD: -np.inf,
    Kind.STRUCTURE: -14.0,
    Kind.SUBJECT: -8.0,
    Kind.FUNCTION_WORD: -8.0,
    Kind.PARTICLE: -6.0,
    Kind.RELATION: -20.0,
    Kind.ALIAS: -np.inf,
}
# What a well-placed character costs, so that the shorter wording does not always win.
_CHARACTER = 2.0


def fluency_gains(replies: Sequence[tuple[str, Sequence[Edit]]]) -> list[list[float]]:
    from duckprep.ngrams import log_probabilities

    texts = [one for text, edits in replies for one in (text, *(apply(text, [edit]) for edit in edits))]
    scores = log_probabilities(texts) + _CHARACTER * np.array([len(text) for text in texts])
    ends = np.cumsum([1 + len(edits) for _, edits in replies])
    return [(some[1:] - some[0]).tolist() for some in np.split(scores, ends[:-1])]
