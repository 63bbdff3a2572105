"""Reads pieces into plain columns, one value a record or a message, before any text is cleaned."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from xxhash import xxh3_64_intdigest

from duckprep.ingest.cleaning.spacing import without_separators
from duckprep.ingest.formats.entries import Entry
from duckprep.ingest.pieces import Piece
from duckprep.ingest.reading.layouts import DIALOGUE, PAIR, ROW, STRINGS, Layouts
from duckprep.ingest.reading.messages import Messages, keys_of, read_knowledge, read_messages
from duckprep.ingest.reading.values import column, label, mapped, number, scalar
from duckprep.ingest.reasons import MAX_MESSAGES, Reason, Refusal, seen

_ROUNDED = re.compile(r"\d[.,]\d+E\+\d\d")
_REFUSED = "refused"
_MAX_ID = 1000


@dataclass
class Draft:
    """The records of one piece. One that is refused keeps its place, with or without messages."""

    name: str
    entries: list[Entry]

    sizes: list[int]
    messages: Messages
    refusals: dict[int, Refusal]
    # By column of RECORDS; one that is all missing is left out.
    heads: dict[str, list[Any]] = field(default_factory=dict)
    partial_knowledge: list[int] = field(default_factory=list)


def read_draft(piece: Piece, layouts: Layouts, counts: Counter[str]) -> Draft:
    encodings: Counter[str] = Counter()
    entries: list[Entry] = []
    kinds, heads, sizes = [], [], []
    turns: list = []
    refusals = {}
    for at, (entry, found) in enumerate(_records(piece.entries(encodings), layouts)):
        if piece.only is not None and at not in piece.only:
            continue
        if isinstance(found, Refusal):
            refusals[len(entries)] = found
            found = _REFUSED, {}, []
        entries.append(entry)

        kinds.append(found[0])
        heads.append(found[1])
        sizes.append(len(found[2]))
        turns += found[2]
    counts["records"] += len(entries)
    counts.update({f"encodings/{codec}": count for codec, count in encodings.items()})
    counts.update({f"layouts/{kind}": count for kind, count in Counter(kinds).items() if kind != _REFUSED})
    draft = Draft(piece.name, entries, sizes, read_messages(turns, layouts.shapes, counts), refusals)
    owners = np.repeat(np.arange(len(sizes)), sizes)
    for at in draft.messages.textless:
        fields = turns[at] if isinstance(turns[at], dict) else None
        refusals.setdefault(int(owners[at]), Refusal(Reason.NO_TEXT, seen("fields", fields)))
    if set(kinds) <= {STRINGS, PAIR, _REFUSED} and (joined := without_separators(draft.messages.texts)):
        counts["assumed/cut_into_words"] += sum(map(str.__ne__, joined, draft.messages.texts))
        draft.messages.texts = joined
    _read_heads(draft, heads, kinds, piece, layouts)
    return draft


def _records(entries: list[Entry], layouts: Layouts) -> Iterator[tuple[Entry, tuple[str, dict, list] | Refusal]]:
    for entry in entries:
        if entry.refused:
            yield entry, Refusal(Reason[entry.refused], entry.detail)
            continue
        found = _read(entry.value, layouts)
        if type(found) is tuple and (found[0] is not DIALOGUE or found[1]):
            yield entry, found
        elif layouts.is_collection(entry.value, entry.key):
            for key, value in layouts.unfolded(entry.value, entry.key):
                yield Entry(entry.line, value, key=key), _read(value, layouts)
        else:
            yield entry, found


def _read(value: Any, layouts: Layouts) -> tuple[str, dict, list] | Refusal:
    try:
        found = layouts.read(value)
    except Refusal as refusal:
        return refusal.with_traceback(None)
    return Refusal(Reason.TOO_MANY_MESSAGES) if len(found[2]) > MAX_MESSAGES else found


def _read_heads(draft: Draft, heads: list[dict], kinds: list[str], piece: Piece, layouts: Layouts) -> None:
    names, keys = layouts.names, keys_of(heads)
    # What a row says of knowledge or perturbation is about its own message.
    wholes = [{} if kind is ROW else head for kind, head in zip(kinds, heads, strict=True)] if ROW in kinds else heads
    for name, records, convert in (
        ("group", heads, scalar),
        ("order", heads, number),
        ("scene", heads, label),
        ("category", heads, lambda value: label(value, "categories")),
        ("perturbation", wholes, lambda value: label(value, "perturbations")),
    ):
        if found := column(records, names.keys(name, keys)):
            draft.heads[name] = mapped(found, convert)
    if found := column(wholes, names.keys("knowledge", keys)):
        draft.heads["knowledge"], draft.partial_knowledge = read_knowledge(found, names)

    grouping = _ids(heads, names.keys("conversation", keys))
    own = _ids(heads, names.keys("id", keys)) if None in grouping else grouping
    draft.heads["dialogue_id"] = [
        first or (None if kind is ROW else second or entry.key)
        for first, second, kind, entry in zip(grouping, own, kinds, draft.entries, strict=True)
    ]
    if ROW in kinds or PAIR in kinds:
        _group_rows(draft, heads, kinds, grouping, piece, layouts)


def _ids(heads: list[dict], keys: tuple[str, ...]) -> list[str | None]:
    ids: list[str | None] = [None] * len(heads)
    for key in keys:
        ids = [found or _id(head.get(key)) for found, head in zip(ids, heads, strict=True)]
    return ids


def _id(value: Any) -> str | None:
    """A field such as `conversation` may hold the id, or the turns."""
    if type(value) is str:
        is_turns = "\n" in value.strip() or len(value) > _MAX_ID or value[:2] in ("[{", '["', "['")
    else:
        is_turns = isinstance(value, list) or (isinstance(value, dict) and len(value) != 1)
    return None if is_turns else scalar(value)


def _group_rows(
    draft: Draft,
    heads: list[dict],
    kinds: list[str],
    grouping: list[str | None],
    piece: Piece,
    layouts: Layouts,
) -> None:
    params = layouts.names.params
    scope = "" if params.ids_span_files else piece.name
    ids = draft.heads["dialogue_id"]
    conversations: list[str | None] = [None] * len(heads)
    for at, (kind, value) in enumerate(zip(kinds, grouping, strict=True)):
        if kind is ROW and not value:
            parts = [scalar(heads[at].get(key)) or "" for key in piece.grouped_by or ()]
            if piece.grouped_by is None or not all(parts):
                draft.refusals.setdefault(at, Refusal(Reason.NO_ID, seen("fields", heads[at])))
                continue
            conversations[at] = "\0".join(sorted(parts)) or f"\0{piece.name}"
            ids[at] = parts[0] if len(parts) == 1 else None
        elif kind is ROW or kind is PAIR:
            conversations[at] = value
    sizes = Counter(conversations)
    refused = {
        value: Refusal(Reason.ROUNDED_ID if _ROUNDED.fullmatch(value) else Reason.TOO_MANY_MESSAGES)
        for value, size in sizes.items()
        # Refused here, so that one endless conversation never has to fit in a worker's memory.
        if value and (_ROUNDED.fullmatch(value) or (size > MAX_MESSAGES and not params.max_idle_minutes))
    }
    if refused:
        draft.refusals.update({at: refused[value] for at, value in enumerate(conversations) if value in refused})
    draft.heads["conversation"] = mapped(
        conversations,
        lambda value: value and xxh3_64_intdigest(f"{scope}\0{value}".encode(errors="backslashreplace")),
    )
