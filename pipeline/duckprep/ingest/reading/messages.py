"""Reads the messages of many records at once, a field at a time, which is far faster than one by one."""

import re
from collections import Counter
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from duckprep.ingest.reading.names import Names, Side, folded, is_placeholder, is_value
from duckprep.ingest.reading.shapes import FLAGS, Shapes
from duckprep.ingest.reading.times import milliseconds, unit_in_name
from duckprep.ingest.reading.values import (
    TEXT_PARTS,
    column,
    label,
    mapped,
    number,
    part_types,
    scalar,
    text_of,
    triples,
)

# Where the side is not known, what the log calls the speaker comes with it.
Speaker = Side | tuple[Side, str]

_DAY_MS = 86_400_000
_MAX_CANDIDATES = 100
_HOLDS_CODES = re.compile("role|type|side|party|identity|角色|类型|身份")


@dataclass
class Messages:
    """Columns of equal length; None stands for one that is all missing."""

    speakers: list[Speaker]
    texts: list[str]
    times: np.ndarray | None = None
    response_ms: list[int | None] | None = None
    emotions: list[str | None] | None = None
    perturbations: list[str | None] | None = None
    knowledge: list[list[list[str]] | None] | None = None
    textless: list[int] = field(default_factory=list)
    # What was left out of a message that is kept: its place, the field, and the kind of edit.
    omitted: list[tuple[int, str, str]] = field(default_factory=list)


def read_messages(turns: list, shapes: Shapes, notes: Counter[str]) -> Messages:
    names = shapes.names
    if set(map(type, turns)) - {dict}:
        turns = [turn if isinstance(turn, dict) else {} for turn in turns]
    keys = keys_of(turns)
    shape = shapes.of(dict.fromkeys(keys))
    if shape.paths or any(dict in map(type, column(turns, [key]) or ()) for key in shape.nests):
        turns = [shapes.flattened(turn) for turn in turns]
        keys = keys_of(turns)

    def values(concept: str) -> list[Any] | None:
        return column(turns, names.keys(concept, keys))

    messages = Messages(_speakers(turns, keys, names, notes), values("text") or [None] * len(turns))  # type: ignore[list-item]
    _read_texts(messages, turns, keys, names)
    messages.times = _times(turns, keys, names, notes)
    if found := values("response_ms"):
        scale = 1000 if unit_in_name(names.keys("response_ms", keys)[0]) == "s" else 1
        messages.response_ms = mapped(found, lambda value: _duration(value, scale))
    if found := values("emotion"):
        messages.emotions = mapped(found, lambda value: label(value, "emotions"))
    if found := values("perturbation"):
        messages.perturbations = mapped(found, lambda value: label(value, "perturbations"))
    if found := values("knowledge"):
        messages.knowledge, partial = read_knowledge(found, names)
        messages.omitted += [(at, "knowledge", "not_triples_dropped") for at in partial]
    return messages


def keys_of(records: list[dict]) -> tuple[str, ...]:
    return tuple(sorted(set().union(*records)))


def read_knowledge(values: list[Any], names: Names) -> tuple[list[list[list[str]] | None], list[int]]:
    """The triples, and the places of the values that held something else."""
    found = [triples(value, names) if value else (None, True) for value in values]
    return [kept for kept, _ in found], [at for at, (_, whole) in enumerate(found) if not whole]


def _read_texts(messages: Messages, turns: list[dict], keys: tuple[str, ...], names: Names) -> None:
    texts: list[Any] = messages.texts
    calls = column(turns, names.keys("tool_calls", keys))
    if not calls and set(map(type, texts)) == {str}:
        return
    for at, value in enumerate(texts):
        calling = bool(calls and calls[at])
        if type(value) is str and not calling:
            continue
        parts = part_types(value)
        text = text_of(value, names)
        texts[at] = text or ""
        if messages.speakers[at] in (Side.TOOL, Side.TOOL_CALL):
            continue
        if calling or "tool_use" in parts:
            if texts[at].strip():
                messages.omitted.append((at, "text", "tool_call_dropped"))
            else:
                messages.speakers[at] = Side.TOOL_CALL
        elif "tool_result" in parts and not text:
            messages.speakers[at] = Side.TOOL
        elif text is None or (value is None and not names.keys("text", tuple(turns[at]))):
            messages.textless.append(at)
        elif any(kind not in TEXT_PARTS for kind in parts):
            messages.omitted.append((at, "text", "attachment_dropped"))


def _speakers(turns: list[dict], keys: tuple[str, ...], names: Names, notes: Counter[str]) -> list[Speaker]:
    """The first field that gives a side wins; failing that, the first that gives a name."""
    speakers: list[Any] = [Side.ABSENT] * len(turns)
    concepts = ("role", *FLAGS, "maybe_role", "speaker")
    candidates = [(concept, key) for concept in concepts for key in names.keys(concept, keys)]
    if "role" in names.named and names.named["role"] in keys:
        candidates = candidates[:1] + [("role", "role")] * (candidates[0][1] != "role")
    for index, (concept, key) in enumerate(candidates):
        found = _speakers_under(key, concept, turns, names)
        if concept == "owner_flag" and names.params.sender == "auto" and Side.ASSISTANT in found:
            notes["assumed/sender_is_agent"] += 1
        speakers = list(map(_surer, speakers, found)) if index else found
        distinct = set(speakers)
        if not any(speaker is Side.ABSENT or isinstance(speaker, tuple) for speaker in distinct):
            return speakers
    unnamed = [turn for turn, speaker in zip(turns, speakers, strict=True) if speaker is Side.ABSENT]
    if unusual := _unusual_role_key(unnamed, names):
        speakers = list(map(_surer, speakers, _speakers_under(unusual, "unusual", turns, names)))
    return speakers


def _surer(old: Speaker, new: Speaker) -> Speaker:
    return (
        new
        if old is Side.ABSENT or (isinstance(old, tuple) and isinstance(new, Side) and new is not Side.ABSENT)
        else old
    )


def _speakers_under(key: str, concept: str, turns: list[dict], names: Names) -> list[Speaker]:
    coded = concept == "unusual" or bool(_HOLDS_CODES.search(folded(key)))
    return mapped([turn.get(key) for turn in turns], lambda value: _speaker(value, concept, coded, names))


def _speaker(value: Any, concept: str, coded: bool, names: Names) -> Speaker:
    if isinstance(value, dict):
        inner = [key for other in ("role", "maybe_role", "speaker", "id") for key in names.keys(other, tuple(value))]
        value = (column([value], inner) or [None])[0]
    if (word := scalar(value)) is None:
        return Side.ABSENT
    if concept in FLAGS:
        if not (is_value(word, "true") or is_value(word, "false")):
            return Side.ABSENT
        true_for_user = concept == "user_flag" or (concept == "owner_flag" and names.params.sender == "user")
        return Side.USER if is_value(word, "true") == true_for_user else Side.ASSISTANT
    if concept == "maybe_role" and not names.is_role(word):
        return Side.ABSENT
    if (side := names.side_of(word)) is not None:
        return side
    is_name = is_placeholder(word) or not (coded or (word.isascii() and len(word) < 3))
    return Side.NAMED if is_name else Side.CODED, word


def _unusual_role_key(turns: list[dict], names: Names) -> str | None:
    """An unknown field that holds roles, or has two values and so might: to alternate would be a guess."""
    keys = tuple(turns[0])[:_MAX_CANDIDATES] if turns else ()
    for key in (*names.unknown(keys), *names.keys("maybe_role", keys)):
        values = [turn.get(key) for turn in turns]
        if set(map(type, values)) <= {str, int, bool}:
            distinct = set(values)
            if len(distinct) == 2 or any(
                names.is_role(str(value)) and not is_placeholder(value)
                for value in list(distinct)[:5]
                if len(distinct) <= 5
            ):
                return key
    return None


def _times(turns: list[dict], keys: tuple[str, ...], names: Names, notes: Counter[str]) -> np.ndarray | None:
    times = None
    dates = names.keys("date", keys)
    for key in names.keys("time", keys):
        if times is not None and key in dates:
            break
        values = [turn.get(key) for turn in turns]
        if dates and key not in dates:
            values = [_dated(value, turn.get(dates[0])) for value, turn in zip(values, turns, strict=True)]
        unit = unit_in_name(key) if names.params.time_unit == "auto" else names.params.time_unit
        found = milliseconds(values, unit, notes)
        times = found if times is None else np.where(np.isnan(times), found, times)
        if not np.isnan(times).any():
            break
    return times


def _dated(time: Any, date: Any) -> Any:
    """Joins a column of dates and a column of times of day."""
    is_time_of_day = isinstance(time, str) and ":" in time[:3]
    return f"{date.partition('T')[0]} {time}" if is_time_of_day and isinstance(date, str) else time


def _duration(value: Any, scale: int) -> int | None:
    found = number(value)
    return None if found is None or not 0 <= found * scale < 10 * _DAY_MS else round(found * scale)
