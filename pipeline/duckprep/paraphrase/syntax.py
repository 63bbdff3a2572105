"""A reply as clauses, each with a dependency tree from UDPipe."""

from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any

from ufal import udpipe

from duckprep.core.errors import DuckprepError
from duckprep.paraphrase.grammar import DATA, STOPS, expression, has
from duckprep.paraphrase.proper_nouns import Span

SHIPPED = DATA / "parser.udpipe"
_HEADER = b"\x12morphodita_parsito"


@dataclass(eq=False, slots=True)
class Node:
    """A word's place in its clause's tree."""

    tag: str = "X"
    relation: str = "dep"
    head: "Word | None" = None
    children: list["Word"] = field(default_factory=list)


@dataclass(eq=False, slots=True)
class Word:
    """Reading its tag or its place in the tree has its clause parsed, which is slow: test its text first."""

    form: str
    start: int
    end: int
    is_name: bool
    clause: "Clause" = field(init=False, repr=False)

    @property
    def tag(self) -> str:
        return self.clause.tree[self].tag

    @property
    def relation(self) -> str:
        return self.clause.tree[self].relation

    @property
    def head(self) -> "Word | None":
        return self.clause.tree[self].head

    @property
    def children(self) -> list["Word"]:
        return self.clause.tree[self].children

    def child(self, *relations: str) -> "Word | None":
        return next((word for word in self.children if word.relation in relations), None)

    def span(self) -> Span:
        """Where the word and all that depends on it stand."""
        spans = [(self.start, self.end), *(word.span() for word in self.children)]
        return min(start for start, _ in spans), max(end for _, end in spans)


@dataclass
class Clause:
    words: list[Word]
    text: str
    stop: str  # the mark after it; empty at the end of the reply
    parser: "Parser"

    def __post_init__(self) -> None:
        for word in self.words:
            word.clause = self

    @cached_property
    def tree(self) -> dict[Word, Node]:
        names = tuple(place for place, word in enumerate(self.words) if word.is_name)
        # The treebanks' sentences end with a mark, so the parser expects one.
        parsed = self.parser.parse((*(word.form for word in self.words), "。"), names)
        nodes = {word: Node() for word in self.words}
        for (word, node), (tag, head, relation) in zip(nodes.items(), parsed, strict=False):
            node.tag, node.relation = tag, relation.replace("nmod:tmod", "obl:tmod")
            if 0 < head <= len(self.words):
                node.head = self.words[head - 1]
                nodes[node.head].children.append(word)
        return nodes

    @property
    def start(self) -> int:
        return self.words[0].start

    @property
    def end(self) -> int:
        return self.words[-1].end

    @cached_property
    def root(self) -> Word:
        return next(word for word in self.words if word.head is None)

    @cached_property
    def unnamed(self) -> str:
        """The text with a dot for each name, since 《不能说的秘密》 negates nothing."""
        return "".join("·" if word.is_name else word.form for word in self.words)

    @cached_property
    def asks(self) -> bool:
        return self.stop in ("？", "?") or has("question_word", self.unnamed)


class Reply:
    """The text that is rewritten, and what the generators know of it."""

    def __init__(self, text: str, clauses: list[Clause], names: list[Span]) -> None:
        self.text = text
        self.clauses = clauses
        self.names = [text[start:end] for start, end in names]
        self.starting = {word.start: word for clause in clauses for word in clause.words}
        self.ending = {word.end: word for clause in clauses for word in clause.words}
        # The segmenter keeps 8:00-17:00 as one word, but the rules need its dash as a word of its own.
        dashes = [place for match in expression("{range_mark}").finditer(text) for place in match.span()]
        self.boundaries = {*self.starting, *self.ending, *dashes, len(text)}

    def clause_number(self, place: int) -> int:
        return sum(clause.end < place for clause in self.clauses)


class Parser:
    def __init__(self, path: Path = SHIPPED) -> None:
        self._path = path
        with path.open("rb") as file:
            # Checked here, since UDPipe can abort the process on a file that is not a model.
            is_model = file.read(len(_HEADER)) == _HEADER
        self._model: Any = udpipe.Model.load(str(path)) if is_model else None
        if self._model is None:
            raise DuckprepError(f"{path}: is not a UDPipe 1 model (a .udpipe file).")
        # Chat repeats its short clauses.
        self.parse = lru_cache(4096)(self._parse)

    def _parse(self, forms: tuple[str, ...], names: tuple[int, ...] = ()) -> list[tuple[str, int, str]]:
        """Each word's tag, head (from 1; 0 is the root) and relation. `names` are places of proper nouns."""
        sentence, error = udpipe.Sentence(), udpipe.ProcessingError()
        for form in forms:
            sentence.addWord(form)
        tagged = self._model.tag(sentence, "", error)
        words = sentence.words
        for place in names:
            words[place + 1].upostag = "PROPN"
        if not (tagged and self._model.parse(sentence, "", error)):
            raise DuckprepError(f"{self._path}: needs a tagger and a parser ({error.message}).")
        return [(word.upostag, word.head, word.deprel) for word in map(words.__getitem__, range(1, len(words)))]

    def read(self, text: str, tokens: list[str], names: list[Span]) -> Reply:
        """Clause by clause, since a small parser links clauses badly and chat strings them loosely."""
        clauses: list[Clause] = []
        words: list[Word] = []
        for word in [*_words(text, tokens, names), None]:
            if words and (word is None or word.start > words[-1].end or _is_stop(word)):
                start, end = words[0].start, words[-1].end
                clauses.append(Clause(words, text[start:end], text[end : end + 1], self))
                words = []
            if word and not _is_stop(word):
                words.append(word)
        return Reply(text, clauses, names)


def _is_stop(word: Word) -> bool:
    return not word.form.strip(STOPS)


def _words(text: str, tokens: list[str], names: list[Span]) -> list[Word]:
    """The segmenter's words with their places. A name is one word, with any word that it overlaps."""
    inside = {place for start, end in names for place in range(start + 1, end)}
    covered = {place for start, end in names for place in range(start, end)}
    words: list[Word] = []
    at = 0
    for token in tokens:
        if (start := text.find(token, at)) < 0 or not token.strip():
            continue
        at = start + len(token)
        if words and start in inside:
            start = words.pop().start
        words.append(Word(text[start:at], start, at, not covered.isdisjoint(range(start, at))))
    return words
