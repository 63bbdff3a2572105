"""Users' text on one line, with what cannot be seen spelled out. It cannot steer a terminal."""

import re

# Controls, line separators, the marks that turn text around, the BOM and lone surrogates.
_UNSEEN = re.compile("[\0-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ufeff\ud800-\udfff]")


def visible(text: str, length: int | None = None) -> str:
    """A line break becomes ⏎, and a NUL `\\x00`. Text past `length` characters is cut."""
    if length is not None and len(text) > length:
        text = text[:length] + "…"
    return _UNSEEN.sub(lambda found: found[0].encode("unicode_escape").decode(), text.replace("\n", "⏎"))
