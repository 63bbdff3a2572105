"""Builds a sample for each answered run: its context, its query and what the source says of them."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from duckprep.core.schemas import ENTRIES, TRIPLES
from duckprep.core.text.lists import flat, kept, last_given, nest, offsets_of, owners, spans
from duckprep.core.text.silence import is_exempt
from duckprep.merging.runs import Runs


def build_samples(
    runs: Runs, answered: np.ndarray, in_query: np.ndarray, in_reply: np.ndarray, max_context_rounds: int
) -> pa.Table:
    """`answered` lists the user's runs that give a sample. The two masks mark the samples' messages."""
    bounds = np.append(runs.starts[answered], len(in_query))
    queries, query_offsets = np.flatnonzero(in_query), kept(bounds, in_query)
    replies, reply_offsets = np.flatnonzero(in_reply), kept(bounds, in_reply)
    exchanged = in_query | in_reply
    reply_start = runs.starts[answered + 1]
    utterances = nest(runs.texts.take(queries), query_offsets)
    reply = runs.written.take(answered + 1)
    carried = runs.carried(reply_start, "dialogue_id", "category", "scene", "source_file", "source_line")
    messages, context_rounds = _context(runs, answered, max_context_rounds)
    emotions, rules = runs.turns.field("emotion"), runs.turns.field("dropped_by")
    return pa.table(
        {
            **carried,
            "sample_id": runs.sample_ids(answered + 1),
            "messages": messages,
            "user_utterances": utterances,
            "query": pc.binary_join(utterances, "\n"),
            "reply": reply,
            "user_utterance_count": np.diff(query_offsets),
            "context_rounds": context_rounds,
            "emotion": pc.coalesce(
                last_given(emotions.take(queries), query_offsets),
                last_given(emotions.take(replies), reply_offsets),
            ),
            "response_ms": runs.turns.field("response_ms").take(replies[reply_offsets[:-1]]),
            "knowledge": _knowledge(runs, reply_start, replies, reply_offsets),
            "bleu_exempt": is_exempt(reply),
            "dropped_by": pc.coalesce(
                last_given(rules.take(replies), reply_offsets), last_given(rules.take(queries), query_offsets)
            ),
            "stock": last_given(runs.turns.field("stock").take(replies), reply_offsets),
            "flags": _flags(runs, np.flatnonzero(exchanged), kept(bounds, exchanged)),
            "meta": _meta(runs, np.flatnonzero(exchanged), kept(bounds, exchanged)),
            "overrides": last_given(runs.turns.field("overrides").take(replies), reply_offsets),
            "exchange": (answered - runs.run_of[np.searchsorted(runs.dialogue_of, runs.dialogue_of[reply_start])]) // 2,
            "query_turns": nest(pa.array(runs.place[queries]), query_offsets),
            "reply_turns": nest(pa.array(runs.place[replies]), reply_offsets),
            "reply_utterances": nest(runs.texts.take(replies), reply_offsets),
        }
    )


def _context(runs: Runs, answered: np.ndarray, max_rounds: int) -> tuple[pa.ListArray, np.ndarray]:
    """Each sample's `messages`, and how many user messages they hold. `answered` lists the answered runs."""
    user_messages = offsets_of(runs.sizes * runs.is_user)  # the number of user messages before each run
    dialogue_start = np.maximum.accumulate(np.where(runs.is_first, np.arange(len(runs.starts)), 0))
    first = np.clip(
        np.searchsorted(user_messages, user_messages[answered + 1] - max_rounds), dialogue_start[answered], answered
    )
    first += ~runs.is_user[first]  # a context starts with the user

    # `pool` holds all runs, then all system messages, then the replies. A sample with a system message takes one
    # more entry at its front, which is then pointed at that message, and its last entry is pointed at its reply.
    systems = runs.dialogues["system"].combine_chunks()
    dialogue = runs.dialogue_of[runs.starts[answered]]
    has_system = systems.is_valid().to_numpy(zero_copy_only=False)[dialogue]
    entries, offsets = spans(first - has_system, answered + 2)
    entries[offsets[:-1][has_system]] = len(runs.starts) + dialogue[has_system]
    entries[offsets[1:] - 1] = len(runs.starts) + len(systems) + np.arange(len(answered))
    roles = runs.turns.field("role").take(runs.starts)
    roles = pa.concat_arrays([roles, pa.repeat("system", len(systems)), roles.take(answered + 1)])
    contents = pa.concat_arrays([runs.joined, systems, runs.written.take(answered + 1)])
    pool = pa.StructArray.from_arrays([roles, contents], ["role", "content"])
    return nest(pool.take(entries), offsets), user_messages[answered + 1] - user_messages[first]


def _flags(runs: Runs, messages: np.ndarray, offsets: np.ndarray) -> pa.ListArray:
    """The distinct flags of each sample's messages, sorted."""
    flags, flag_offsets = flat(runs.turns.field("flags").take(messages))
    table = pa.table({"row": owners(flag_offsets[offsets]), "flag": flags}).group_by(["row", "flag"]).aggregate([])
    table = table.sort_by([("row", "ascending"), ("flag", "ascending")])
    return nest(table["flag"].combine_chunks(), np.searchsorted(table["row"], np.arange(len(offsets))))


def _meta(runs: Runs, messages: np.ndarray, offsets: np.ndarray) -> pa.ListArray:
    """The kept fields of each sample's messages, by key. A later message's value wins."""
    entries, entry_offsets = flat(runs.turns.field("meta").take(messages).cast(ENTRIES))
    table = pa.table({"row": owners(entry_offsets[offsets]), "key": entries.field(0), "at": np.arange(len(entries))})
    last = table.group_by(["row", "key"]).aggregate([("at", "max")])
    last = last.sort_by([("row", "ascending"), ("key", "ascending")])
    return nest(entries.take(last["at_max"].to_numpy()), np.searchsorted(last["row"], np.arange(len(offsets))))


def _knowledge(runs: Runs, reply_start: np.ndarray, replies: np.ndarray, reply_offsets: np.ndarray) -> pa.Array:
    shared, shared_offsets = flat(runs.carried(reply_start, "knowledge")["knowledge"])
    own, own_offsets = flat(runs.turns.field("knowledge").take(replies))
    own_offsets = own_offsets[reply_offsets]
    order = np.argsort(np.concatenate([owners(shared_offsets), owners(own_offsets)]), kind="stable")
    offsets = shared_offsets + own_offsets
    triples = nest(pa.concat_arrays([shared, own]).take(order), offsets).cast(TRIPLES)
    return triples.take(pa.array(np.arange(len(triples)), mask=np.diff(offsets) == 0))
