"""Reads a file of triples, and finds the triples that bear on a reply."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from typing import Any

from duckprep.core.errors import DuckprepError
from duckprep.core.side_files import Columns, read_side_file
from duckprep.core.triples import TRIPLE_PART_NAMES
from duckprep.paraphrase.grammar import expression, is_a
from duckprep.paraphrase.settings import Request, Triple, UserFile
from duckprep.paraphrase.vocabulary import Vocabulary

_COLUMNS = Columns(required=list(TRIPLE_PART_NAMES.values()), in_order=list(TRIPLE_PART_NAMES))
_MOST_TRIPLES = 32  # for one reply
_DISAMBIGUATION = re.compile(r"(?<=.)[（(][^（()）]*[）)]$")


class KnowledgeBase:
    def __init__(self, triples: Iterable[Triple]) -> None:
        self._by_name: dict[str, list[Triple]] = defaultdict(list)
        self._by_value: dict[str, dict[str, Triple]] = defaultdict(dict)
        for triple in sorted(set(triples)):
            self._by_name[triple[0]].append(triple)
            self._by_value[triple[2]].setdefault(triple[1], triple)
        self._vocabulary = Vocabulary([*self._by_name, *self._by_value])

    def about(self, text: str) -> Iterator[Triple]:
        """The triples of the entities that the text names, and of values that only one relation has."""
        for found in self._vocabulary.found_in(text):
            yield from self._by_name.get(found, ())
            if len(relations := self._by_value.get(found, {})) == 1:
                # A short value on its own is an ordinary word.
                yield from (one for one in relations.values() if len(found) > 4 or is_a("alias_relation", one[1]))


def requests_for(
    texts: Sequence[str], triples: Sequence[Any], wanted: Sequence[int], knowledge: UserFile | None
) -> list[Request]:
    """A request holds only what can change its result, so that its cached result is found again."""
    base = read_knowledge_base(knowledge) if knowledge else None
    requests = []
    for text, own, count in zip(texts, triples, wanted, strict=True):
        known = [*filter(None, map(_triple, () if own is None else own)), *(base.about(text) if base else ())]
        bearing = {one for triple in known if (one := _bearing_on(text, triple))}
        requests.append(Request(text, tuple(sorted(bearing)[:_MOST_TRIPLES]), count))
    return requests


def _bearing_on(text: str, triple: Triple) -> Triple | None:
    subject, relation, value = triple
    if value not in text and (date := _same_date(text, value)):
        return (subject, relation, date)
    if value in text or (subject in text and is_a("alias_relation", relation)):
        return triple
    return (subject, "", subject) if subject in text else None


def _same_date(text: str, value: str) -> str | None:
    """The text's own way to give the date that a value starts with: 1983年1月 or 1983年 for 1983年01月19日."""
    if not expression("{date}").match(value):
        return None
    parts = _numbers(value)
    dates = expression("{date}").findall(text)
    return next((date for date in dates if _numbers(date) == parts[: len(_numbers(date))]), None)


def _numbers(text: str) -> list[str]:
    return [digits.lstrip("0") for digits in re.findall(r"\d+", text)]


def _triple(record: Any) -> Triple | None:
    if isinstance(record, dict):
        record = _in_order(record)
    if isinstance(record, str) or not hasattr(record, "__len__") or len(record) != 3:
        return None
    if not all(isinstance(part, str | int | float) for part in record):
        return None
    subject, relation, value = (str(part).strip() for part in record)
    value = value.rstrip("。")
    return (_DISAMBIGUATION.sub("", subject), relation, value) if subject and value else None


def _in_order(record: dict[str, Any]) -> list[Any] | None:
    fields = {key.strip().lower(): value for key, value in record.items()}
    parts = [[fields[name] for name in names if name in fields] for names in TRIPLE_PART_NAMES.values()]
    return [values[0] for values in parts] if all(parts) else None


@lru_cache(1)
def read_knowledge_base(file: UserFile) -> KnowledgeBase:
    table = read_side_file(file.path, _COLUMNS)
    # JSON records may each use other names, so every row takes the first name that it has a value for.
    parts = table.reindex(columns=list(TRIPLE_PART_NAMES))
    for part, names in TRIPLE_PART_NAMES.items():
        for name in (name for name in names if name in table):
            parts[part] = table[name].where(parts[part].isna(), parts[part])
    if len(incomplete := parts.index[parts.isna().any(axis=1)]):
        raise DuckprepError(f"{file.path}, {incomplete[0]}: expected a subject, a relation and a value.")
    rows = parts.to_numpy().tolist()
    # Three columns under a header such as id,名称,别名 are a table of entities, and not triples.
    if rows and rows[0][0].strip().lower() in ("id", "编号", "序号"):
        raise DuckprepError(f"{file.path}: needs one triple a row, under the headers subject, relation and object.")
    # A row with an empty subject or value says nothing, and is skipped.
    if not (triples := list(filter(None, map(_triple, rows)))):
        raise DuckprepError(f"{file.path}: holds no triple of a subject, a relation and a value.")
    return KnowledgeBase(triples)
