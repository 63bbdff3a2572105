"""Takes out the spaces or slashes that a corpus put between its words, as LCCC and Xiaohuangji do."""

import re

_WIDE = "\u2010-\u2027\u3001-\u303f\u4e00-\u9fff\uff01-\uffef"
_SIGN = r"!-/:-@\[-`{-~"
# Between Latin words or numbers a space is the writer's own.
_SPACE = re.compile(
    f"(?<=[{_WIDE}]) ++|(?<! ) ++(?=[{_WIDE}])|(?<=[{_SIGN}]) (?=[{_SIGN}])"
    r"|(?<=\d) (?=[.,:] \d)|(?<=\d [.,:]) (?=\d)"
)
_SLASH = re.compile("([^/]++|/)/?", re.DOTALL)
_HAN = re.compile("[\u4e00-\u9fff]")
_SAMPLE = 2000


def without_separators(texts: list[str]) -> list[str] | None:
    """None unless the texts as a whole are cut into words: people put in far fewer spaces themselves."""
    sample = "\n".join(text[:200] for text in texts[:_SAMPLE])
    han = len(_HAN.findall(sample))
    long_runs = len(re.findall("[\u4e00-\u9fff]{6}", sample))
    for separator in "/ ":
        between = len(re.findall(f"(?<=[{_WIDE}]){separator}(?=[{_WIDE}])", sample))
        if between >= 2 and between > 0.3 * han and long_runs * 20 < between:
            if separator == "/":
                return [_SLASH.sub(r"\1", text) if "//" in text else text.replace("/", "") for text in texts]
            return [_SPACE.sub("", text) for text in texts]
    return None
