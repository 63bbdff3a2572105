"""Rewordings that hold in a stated context, from the rule files in data/. rewordings.txt gives the format."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

import regex

from duckprep.core.text.files import read_entries
from duckprep.paraphrase.edits import Edit, Kind, edit
from duckprep.paraphrase.grammar import DATA, expand, expression
from duckprep.paraphrase.syntax import Reply
from duckprep.paraphrase.triggers import triggers

_FILES = ("rewordings.txt", "courtesies.txt")
_CONDITION = re.compile(r"reply(!?)=(\S+)")


class Rule(NamedTuple):
    kind: Kind
    source: str
    triggers: list[frozenset[str]]
    templates: list[list[str]]  # literal text and group numbers, in turn
    conditions: list[tuple[str, str]]  # "!" or nothing, and an expression


def rule_edits(reply: Reply) -> Iterator[Edit]:
    for rule in _possible(reply.text):
        for match in expression(rule.source).finditer(reply.text):
            on_words = match.start() in reply.boundaries and match.end() in reply.boundaries
            if on_words and all(_holds(reply.text, *condition) for condition in rule.conditions):
                for template in rule.templates:
                    if splices := _splices(match, template):
                        yield edit(rule.kind, *splices)


def _possible(text: str) -> list[Rule]:
    """In their order, the rules whose triggers the text holds."""
    rules, index, characters = _rules(), _index(), set(text)
    numbers = sorted({number for key in ("", *characters) for number in index.get(key, ())})
    return [rules[at] for at in numbers if not any(map(characters.isdisjoint, rules[at].triggers))]


@cache
def _index() -> dict[str, list[int]]:
    index = defaultdict(list)
    for number, rule in enumerate(_rules()):
        for key in rule.triggers[0] if rule.triggers else [""]:
            index[key].append(number)
    return dict(index)


def _holds(text: str, negated: str, wanted: str) -> bool:
    return bool(expression(wanted).search(text)) != bool(negated)


def _splices(match: regex.Match[str], template: list[str]) -> list[tuple[int, int, str]]:
    """Groups that keep their order stay out of the splices, so that other edits can work inside them."""
    splices, at, pending = [], match.start(), template[0]
    for group, literal in zip(template[1::2], template[2::2], strict=True):
        start, end = match.span(int(group))
        if at <= start < end:
            splices.append((at, start, pending))
            at, pending = end, literal
        else:
            pending += (match[int(group)] or "") + literal
    splices.append((at, match.end(), pending))
    return [(start, end, text) for start, end, text in splices if match.string[start:end] != text]


@cache
def _rules() -> list[Rule]:
    rules = []
    for name in _FILES:
        for _, line in read_entries(DATA / name):
            if heading := re.fullmatch(r"== (\w+)", line):
                kind = Kind[heading[1].upper()]
                continue
            source, _, rest = line.partition(" => ")
            replacements, _, conditions = rest.partition(" if ")
            templates = [re.split(r"\\(\d)", one.strip("∅")) for one in replacements.split()]
            rules.append(Rule(kind, source, triggers(expand(source)), templates, _CONDITION.findall(conditions)))
    return rules
