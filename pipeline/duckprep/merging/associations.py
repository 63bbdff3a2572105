"""Learns which n-grams of a question go with which of a reply, from exchanges in which the user sent one message."""

from collections.abc import Iterable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import xxhash

from duckprep.core.kernels import kernel
from duckprep.merging.affinity import association, grams, pair_slot, shipped
from duckprep.merging.runs import Runs

FEWEST, MOST = 200, 5000
_ROUNDS = 4
_LONGEST = 200
_RATE, _DAMPING = 0.3, 0.01
# The weights are stored as whole multiples of this.
_STEP = 0.04


# The distinct exchanges with the lowest hashes, by hash. They are the same however the corpus is cut or ordered.
Sample = dict[int, tuple[str, str]]


def draw(dialogues: pa.Table) -> Sample:
    """One shard's sample."""
    return _lowest({_hash(exchange): exchange for exchange in _exchanges(dialogues)})


def adapted(samples: Iterable[Sample]) -> np.ndarray | None:
    """The shipped associations after they have seen a sample of all shards. None if there are too few exchanges."""
    sample: Sample = {}
    for more in samples:
        sample = _lowest(sample | more)
    if len(sample) < FEWEST:
        return None
    questions, replies = (pa.array(side, pa.string()) for side in zip(*sample.values(), strict=True))
    right = np.tile(np.arange(len(sample)), _ROUNDS)
    # The sample is in the order of its hashes, so a neighbour's question is a random one.
    wrong = (right + np.repeat(np.arange(_ROUNDS) + 1, len(sample))) % len(sample)
    return learn(shipped().associations, questions, replies, right, wrong)


def learn(
    start: np.ndarray, questions: pa.StringArray, replies: pa.StringArray, right: np.ndarray, wrong: np.ndarray
) -> np.ndarray:
    """Each step shows the reply of exchange `right` its own question and that of exchange `wrong`."""
    weights = _descend(start * _STEP, *grams(questions), *grams(replies), right, wrong)
    return np.asarray(np.clip(np.round(weights / _STEP), -127, 127), np.int8)


def _lowest(sample: Sample) -> Sample:
    return {key: sample[key] for key in sorted(sample)[:MOST]}


def _hash(exchange: tuple[str, str]) -> int:
    return xxhash.xxh3_128_intdigest("\0".join(exchange).encode())


def _exchanges(dialogues: pa.Table) -> Iterable[tuple[str, str]]:
    runs = Runs(dialogues)
    lengths = pc.utf8_length(runs.written).to_numpy()
    usable = (lengths > 0) & (lengths <= _LONGEST)
    asked = np.flatnonzero((runs.is_user & usable & (runs.written_sizes == 1))[:-1] & (usable & ~runs.is_first)[1:])
    return zip(runs.written.take(asked).to_pylist(), runs.written.take(asked + 1).to_pylist(), strict=True)


@kernel
def _descend(
    start: np.ndarray,
    questions: np.ndarray,
    question_at: np.ndarray,
    replies: np.ndarray,
    reply_at: np.ndarray,
    right: np.ndarray,
    wrong: np.ndarray,
) -> np.ndarray:
    """AdaGrad on the logistic loss of the right question against the wrong one."""
    # Side by side, so that one fetch from memory brings both.
    both = np.full((len(start), 2), _DAMPING)
    weights, squares = both[:, 0], both[:, 1]
    weights[:] = start
    for step in range(len(right)):
        own = questions[question_at[right[step]] : question_at[right[step] + 1]]
        other = questions[question_at[wrong[step]] : question_at[wrong[step] + 1]]
        said = replies[reply_at[right[step]] : reply_at[right[step] + 1]]
        error = 1 / (1 + np.exp(association(own, said, weights) - association(other, said, weights)))
        for asked, push in ((own, error), (other, -error)):
            gradient = push / np.sqrt(len(asked) * len(said))
            for one in asked:
                for gram in said:
                    slot = pair_slot(one, gram)
                    squares[slot] += gradient**2
                    weights[slot] += _RATE * gradient / np.sqrt(squares[slot])
    return weights
