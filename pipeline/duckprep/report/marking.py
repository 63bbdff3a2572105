"""Shows where one text differs from another."""

from difflib import SequenceMatcher
from os.path import commonprefix

from duckprep.text.visible import visible

_SHOWN = 120


def marked(text: str, other: str | None) -> list[tuple[str, bool]]:
    """`text` in pieces, each with whether `other` lacks it. Long texts are cut around their first difference."""
    if other is None:
        return [(visible(text, _SHOWN), False)]
    start = (
        max(0, len(commonprefix([text, other])) - _SHOWN // 3) if max(len(text), len(other)) > _SHOWN else 0
    )
    own, theirs = text[start : start + _SHOWN], other[start : start + _SHOWN]
    pieces = [
        (visible(own[low:high]), kind != "equal")
        for kind, low, high, _, _ in SequenceMatcher(None, own, theirs, autojunk=False).get_opcodes()
        if high > low
    ]
    return [("…", False)] * bool(start) + pieces + [("…", False)] * (len(text) > start + _SHOWN)
