"""The characters without which an expression cannot match, so that a reply tries few of the rules."""

import re
from typing import Any

# The standard library's parser, as `regex` has none to call. It lacks only the script classes.
_parser: Any = re._parser  # type: ignore[attr-defined]


def triggers(pattern: str) -> list[frozenset[str]]:
    """Sets of characters, the smallest first. A text that matches holds a character of each."""
    return sorted(_needs(_parser.parse(pattern.replace(r"\p{Han}", r"\w"))), key=len)


def _needs(items: Any) -> list[frozenset[str]]:
    needs = []
    for operation, value in items:
        if operation is _parser.LITERAL:
            needs.append(frozenset(chr(value)))
        elif operation is _parser.IN and all(kind is _parser.LITERAL for kind, _ in value):
            needs.append(frozenset(chr(code) for _, code in value))
        elif operation in (_parser.SUBPATTERN, _parser.ASSERT) or (
            operation in (_parser.MAX_REPEAT, _parser.MIN_REPEAT) and value[0]
        ):
            needs += _needs(value[-1])
        elif operation is _parser.BRANCH and all(branches := [_needs(branch) for branch in value[1]]):
            needs.append(frozenset().union(*(min(branch, key=len) for branch in branches)))
    return needs
