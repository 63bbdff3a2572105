"""Other wordings of what a reply says about a triple: an entity's aliases, and a relation's phrasings."""

import re
from collections.abc import Iterator, Sequence
from functools import cache

from duckprep.core.text.files import read_entries
from duckprep.paraphrase.edits import Edit, Kind, edit
from duckprep.paraphrase.grammar import DATA, expression, has, is_a
from duckprep.paraphrase.settings import Triple
from duckprep.paraphrase.syntax import Reply

# Most replies hold these, so a wording that brings one in raises an unrelated reply's BLEU as much as a right one's.
_STOCK_WORDS = "是的"


def knowledge_edits(reply: Reply, triples: Sequence[Triple]) -> Iterator[Edit]:
    for subject, relation, value in triples:
        if is_a("alias_relation", relation):
            yield from _aliases(reply, [subject, *re.split(r"\s*[、，,;；/]\s*", value)])
        if value in reply.text:
            yield from _wordings(reply, relation, value)


def _aliases(reply: Reply, names: list[str]) -> Iterator[Edit]:
    used = [name for name in names if name in reply.names]
    # A reply that gives two of the names, or talks about naming, is about the names themselves.
    if len(used) != 1 or has("naming", reply.text):
        return
    start = reply.text.find(used[0])
    # A name said alone may answer "what else is it called?", which its alias does not.
    before, after = reply.text[:start], reply.text[start + len(used[0]) :]
    if has("before_bare_name", before) and expression("[》”]?{particle}?$").match(after):
        return
    for alias in names:
        if len(alias) > 1 and alias not in reply.text and has("han", alias) == has("han", used[0]):
            yield edit(Kind.ALIAS, (start, start + len(used[0]), alias))


def _wordings(reply: Reply, relation: str, value: str) -> Iterator[Edit]:
    text, start = reply.text, reply.text.find(value)
    end = start + len(value)
    if text[start - 1 : start] + text[end : end + 1] == "《》":
        start, end = start - 1, end + 1
    wordings = _relation_wordings(relation)
    number = reply.clause_number(start)
    clause_start = reply.clauses[min(number, len(reply.clauses) - 1)].start
    # A value said alone, or after 是, is the answer itself, which any wording can spell out.
    leads = all(is_a("assent", one.text) for one in reply.clauses[:number])
    # A name before a comma may be the first of a list.
    is_whole = value[0].isdigit() or (leads and not text.startswith(("，", ","), end))
    answers = is_a("answer_relation", relation) and is_whole
    # 门票是无需门票 would say the relation twice.
    bare = [("是", ""), ("", "")] if answers and relation[:2] not in value else []
    if bare and is_a("date", value):
        bare.append(("是在", ""))
    for before, after in [*sorted(wordings, key=lambda wording: -len("".join(wording))), *bare]:
        if not (text.endswith(before, 0, start) and text.startswith(after, end)):
            continue
        first, last = start - len(before), end + len(after)
        owner = expression("{hedge}?(?:({owner})的?)?").fullmatch(text, clause_start, first)
        if not owner or not expression("{particle}?$").match(text, last) or (owner[1] and (before, after) in bare):
            continue
        first = owner.end(1) if owner[1] else first
        for new_before, new_after in wordings + (bare if leads and first == clause_start else []):
            if owner[1] and expression("{relation_noun}").match(new_before):
                new_before = f"的{new_before}"
            if any(word in new_before + new_after and word not in text for word in _STOCK_WORDS):
                continue
            splices = [(first, start, new_before), (end, last, new_after)]
            if changed := [splice for splice in splices if text[splice[0] : splice[1]] != splice[2]]:
                yield edit(Kind.RELATION, *changed)
        return


def _relation_wordings(relation: str) -> list[tuple[str, str]]:
    """The words before and after the value, for each way to state the relation."""
    if relation in _listed():
        return _listed()[relation]
    return [(f"{relation}是", ""), (f"{relation}为", "")] if is_a("plain_relation", relation) else []


@cache
def _listed() -> dict[str, list[tuple[str, str]]]:
    listed = {}
    for _, line in read_entries(DATA / "relations.txt"):
        relations, _, wordings = line.partition(" = ")
        sides = [wording.partition("_")[::2] for wording in wordings.split()]
        listed.update(dict.fromkeys(relations.split(), sides))
    return listed
