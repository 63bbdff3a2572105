"""Puts a dialogue's samples together again, so that a trainer reads each message once.

The samples are all that is read, so a conversation holds no text that the split's own rows do not.
"""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from duckprep.core.kernels import kernel
from duckprep.core.params.export import ExportParams
from duckprep.core.schemas import CONVERSATIONS
from duckprep.core.text.lists import flat, nest, offsets_of, owners, spans
from duckprep.export.lengths import text_lengths

_CARRIED = ["dialogue_id", "category", "scene", "source_file", "source_line"]


@dataclass(frozen=True)
class _Exchanges:
    """Each exchange that the samples show, once and in order. Messages are numbered through all samples."""

    user: np.ndarray  # the user's message; the reply is the next
    system: np.ndarray  # the system message, or -1
    sample: np.ndarray  # the first sample that shows it
    trained: np.ndarray  # its reply is that sample's
    opens: np.ndarray  # it does not follow on from the exchange before


def conversations(samples: pa.Table, params: ExportParams) -> pa.Table:
    """`samples` are rows of `ASSIGNED` from one split, in their order."""
    if not len(samples):
        return CONVERSATIONS.empty_table()
    messages, offsets = flat(samples["messages"])
    exchanges = _exchanges(samples, offsets)
    contents = messages.field("content")

    def lengths(numbers: np.ndarray) -> np.ndarray:
        return text_lengths(contents.take(numbers), params.tokenizer) + params.message_overhead

    # A dialogue has one system message, so it is measured only where a stretch of exchanges opens.
    systems = exchanges.system[exchanges.opens]
    system_lengths = np.zeros(len(systems), np.int64)
    system_lengths[systems >= 0] = lengths(systems[systems >= 0])
    first, first_trained, end, length = _cut(
        offsets_of(lengths(exchanges.user) + lengths(exchanges.user + 1)),
        exchanges.trained,
        np.append(np.flatnonzero(exchanges.opens), len(exchanges.opens)),
        system_lengths,
        params.max_length,
        params.context_exchanges,
    ).T

    # Two messages for each exchange, and one more at the front where there is a system message.
    has_system = exchanges.system[first] >= 0
    slots, slot_offsets = spans(2 * first - has_system, 2 * end)
    exchange, is_reply = np.divmod(slots, 2)
    numbers = exchanges.user[exchange] + is_reply
    numbers[slot_offsets[:-1][has_system]] = exchanges.system[first][has_system]
    trained = (is_reply == 1) & exchanges.trained[exchange] & (exchange >= first_trained[owners(slot_offsets)])
    fields = {
        "role": messages.field("role").take(numbers),
        "content": contents.take(numbers),
        "weight": pa.array(trained.astype(np.int32)),
        "loss": pa.array(trained),
    }
    starts = exchanges.sample[first_trained]
    return (
        samples.select(_CARRIED)
        .take(starts)
        .append_column("messages", nest(pa.StructArray.from_arrays(fields.values(), list(fields)), slot_offsets))
        .append_column("sample_ids", nest(samples["sample_id"].combine_chunks(), np.append(starts, len(samples))))
        .append_column("length", pa.array(length))
    )


def _exchanges(samples: pa.Table, offsets: np.ndarray) -> _Exchanges:
    shown, has_system = np.divmod(np.diff(offsets), 2)
    ids = samples["dialogue_id"]
    same_dialogue = np.append(False, pc.equal(ids[1:], ids[:-1]).to_numpy())
    since_previous = np.diff(samples["exchange"].to_numpy(), prepend=0)
    # After many replies with no row, a sample's context no longer reaches back to the sample before.
    follows = same_dialogue & (since_previous <= shown)
    new = np.where(follows, since_previous, shown)
    from_end, bounds = spans(-new, np.zeros_like(new))
    sample = owners(bounds)
    return _Exchanges(
        user=offsets[1:][sample] + 2 * from_end,
        system=np.where(has_system, offsets[:-1], -1)[sample],
        sample=sample,
        trained=from_end == -1,
        opens=(from_end == -new[sample]) & ~follows[sample],
    )


@kernel
def _cut(
    before: np.ndarray, trained: np.ndarray, stretches: np.ndarray, systems: np.ndarray, budget: int, context: int
) -> np.ndarray:
    """A row for each piece: its first exchange, its first trained one, its end and its length.

    `before` is the length of all that comes before each exchange. Every stretch ends with a trained exchange.
    """
    pieces = np.empty((len(trained), 4), np.int64)
    count = 0
    for stretch in range(len(systems)):
        start, stop, room = stretches[stretch], stretches[stretch + 1], budget - systems[stretch]
        end = start
        while end < stop:
            first_trained = end
            while not trained[first_trained]:
                first_trained += 1
            first = start if end == start else max(start, first_trained - context)
            end = first_trained + 1
            while first < first_trained and before[end] - before[first] > room:
                first += 1
            while end < stop and before[end + 1] - before[first] <= room:
                end += 1
            while not trained[end - 1]:
                end -= 1
            pieces[count] = first, first_trained, end, before[end] - before[first] + systems[stretch]
            count += 1
    return pieces[:count]
