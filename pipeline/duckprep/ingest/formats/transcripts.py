"""One message a line: Xiaohuangji's .conv, and transcripts with blank lines between their dialogues."""

import re
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from duckprep.ingest.formats.decoding import BAD_BYTES
from duckprep.ingest.formats.entries import Entry, refused
from duckprep.ingest.reading.names import Names
from duckprep.ingest.reading.values import labelled_turn, transcript_turns
from duckprep.ingest.reasons import MAX_MESSAGES, Reason

Lines = Iterable[tuple[int, str | Entry]]

_CONV_LINE = re.compile(r"E\s*$|M(?:[ \t]|$)")
_RULE = re.compile(r"\s*(?:[-=*_]{3,}\s*)?")
_HAN = re.compile("[\u4e00-\u9fff]")


def _head_lines(head: str) -> list[str]:
    return [line for line in head.split("\n", 400)[:400] if not _RULE.fullmatch(line)]


def is_conv(head: str) -> bool:
    lines = _head_lines(head)
    marked = [line for line in lines if _CONV_LINE.match(line)]
    return len(marked) >= 0.7 * len(lines) and any(line[0] == "M" for line in marked)


def is_labelled(head: str, names: Names) -> bool:
    """Most lines begin with a speaker, as in 用户：在吗, and few speakers recur."""
    lines = _head_lines(head)
    speakers = [turn["role"] for line in lines if (turn := labelled_turn(line))]
    known = sum(names.side_of(speaker) is not None for speaker in speakers)
    recurring = len(speakers) >= 0.9 * len(lines) and len(set(speakers)) <= max(2, len(speakers) // 4)
    return len(speakers) > 1 and (known >= 0.3 * len(lines) or recurring)


def is_unlabelled(head: str) -> bool:
    """Groups of short Chinese lines with blank lines between them."""
    groups = [group.strip().split("\n") for group in re.split(r"\n\s*\n", head.strip())[:100]]
    talks = [group for group in groups if len(group) > 1 and sum(map(len, group)) < 80 * len(group)]
    chinese = [group for group in talks if sum(bool(_HAN.search(line)) for line in group) >= 0.5 * len(group)]
    return len(groups) > 1 and len(chinese) >= 0.8 * len(groups)


def conv_entries(lines: Lines) -> Iterator[Entry]:
    """`E` begins a dialogue and `M` a message."""

    def messages(group: list[str]) -> list[str] | None:
        found: list[str] = []
        for line in group:
            if line[0] == "M" and _CONV_LINE.match(line):
                found.append(line[2:])
            elif found:
                found[-1] += f"\n{line}"
            else:
                return None
        return found

    return _grouped(lines, lambda line: line.strip(" \t\r\0") == "E", messages, starts_at_divider=True)


def labelled_entries(lines: Lines, names: Names) -> Iterator[Entry]:
    return _grouped(lines, _RULE.fullmatch, lambda group: transcript_turns(group, names))


def unlabelled_entries(lines: Lines) -> Iterator[Entry]:
    return _grouped(lines, _RULE.fullmatch, list)


def _grouped(
    lines: Lines,
    is_divider: Callable[[str], object],
    messages: Callable[[list[str]], list[Any] | None],
    starts_at_divider: bool = False,
) -> Iterator[Entry]:
    start = 0
    group: list[str] = []
    failure: Entry | None = None

    def finished() -> Iterator[Entry]:
        raw = "\n".join(group)
        if failure:
            yield failure
        elif len(group) > MAX_MESSAGES:
            yield refused(start, Reason.TOO_MANY_MESSAGES, raw)
        elif BAD_BYTES in raw:
            yield refused(start, Reason.INVALID_BYTES, raw)
        elif group:
            found = messages(group)
            yield Entry(start, found) if found else refused(start, Reason.STRAY_LINE, raw)

    for number, line in lines:
        if isinstance(line, Entry):
            if line.refused == Reason.CUT_SHORT.name:
                yield from finished()
            failure = line
        elif is_divider(line):
            yield from finished()
            start, group, failure = number if starts_at_divider else 0, [], None
        elif line.strip() and len(group) <= MAX_MESSAGES:
            start = start or number
            group.append(line)
    yield from finished()
