"""The one place where a character set is detected."""

import chardet

_CHINESE = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "gb18030", "big5hkscs"]


def detect(data: bytes) -> str:
    """The codec of Chinese text."""
    found = chardet.detect(data, include_encodings=_CHINESE, no_match_encoding="utf-8", compat_names=False)
    return found["encoding"] or "utf-8"
