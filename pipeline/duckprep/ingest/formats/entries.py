"""What every format gives."""

from typing import Any, NamedTuple

from duckprep.ingest.reasons import Reason

EXCERPT_SOURCE = 600


class Entry(NamedTuple):
    """One record, or the refusal of one."""

    line: int
    value: Any = None  # None where `raw` is JSON that is still to be parsed
    raw: str = ""
    key: str | None = None  # its name, in an object keyed by id
    refused: str | None = None  # the name of a Reason
    detail: str = ""


def refused(line: int, reason: Reason, raw: str = "", detail: str = "") -> Entry:
    return Entry(line, None, raw[:EXCERPT_SOURCE], None, reason.name, detail)
