"""From replies to variants: propose edits, check them cheaply, combine them, then ask Sentence-BERT."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import chain, compress, islice
from typing import TYPE_CHECKING

import pyarrow as pa

from duckprep.paraphrase.dictionary import inside_words
from duckprep.paraphrase.edits import Edit, Kind, Variant, apply
from duckprep.paraphrase.grammar import STOPS
from duckprep.paraphrase.guards import Guards
from duckprep.paraphrase.knowledge import knowledge_edits
from duckprep.paraphrase.passages import passages
from duckprep.paraphrase.proper_nouns import find_names
from duckprep.paraphrase.rules import rule_edits
from duckprep.paraphrase.selection import candidates, most_covering
from duckprep.paraphrase.settings import Request, Settings
from duckprep.paraphrase.syntax import SHIPPED, Parser, Reply
from duckprep.paraphrase.thesaurus import load_thesaurus
from duckprep.paraphrase.transforms import tree_edits
from duckprep.paraphrase.vocabulary import Vocabulary

if TYPE_CHECKING:
    from duckprep.models.embedder import Embedder

# Only the start of a longer reply is rewritten, which bounds the work on it.
LONGEST = 160
_BATCH = 2048
_RISK = 0.85  # what each edit that could change the meaning leaves of a variant's quality
_ROUNDS = 3  # how often variants that Sentence-BERT rejects are replaced with others


@dataclass
class Draft:
    """A reply with the edits that pass the guards."""

    reply: Reply
    guards: Guards
    edits: list[Edit]
    wanted: int


class Rewriter:
    def __init__(self, settings: Settings) -> None:
        from duckprep.segmentation import Segmenter

        self._settings = settings
        self._thesaurus = load_thesaurus(settings.thesaurus)
        self._lexicon = Vocabulary(settings.lexicon)
        self._segmenter = Segmenter.load().with_words(settings.lexicon)

    @cached_property
    def _parser(self) -> Parser:
        return Parser(self._settings.parser.path if self._settings.parser else SHIPPED)

    @cached_property
    def _embedder(self) -> "Embedder":
        from duckprep.models.embedder import Embedder

        return Embedder(self._settings.model)

    def rewrite(self, requests: Sequence[Request]) -> list[list[Variant]]:
        """A request's variants depend on nothing but the request and the settings."""
        found: list[list[Variant]] = [[] for _ in requests]
        rows = [row for row, request in enumerate(requests) if request.wanted and request.text.strip()]
        for start in range(0, len(rows), _BATCH):
            some = rows[start : start + _BATCH]
            drafts = self.drafts([requests[row] for row in some])
            for row, draft, chosen in zip(some, drafts, self._choose(drafts), strict=True):
                rest = requests[row].text[len(draft.reply.text) :]
                found[row] = [Variant(variant.text + rest, variant.edits) for variant in chosen]
        return found

    def drafts(self, requests: list[Request]) -> list[Draft]:
        texts = [_opening(request.text) for request in requests]
        segmented = self._segmenter.segment(pa.array(texts, pa.string())).to_pylist()
        drafts = []
        for request, text, tokens in zip(requests, texts, segmented, strict=True):
            known = [part for triple in request.triples for part in triple[::2] if len(part) > 1]
            reply = self._parser.read(text, tokens, find_names(text, known + self._lexicon.found_in(text)))
            proposed = chain(
                knowledge_edits(reply, request.triples),
                self._thesaurus.edits(reply),
                tree_edits(reply),
                rule_edits(reply),
            )
            edits: dict[str, Edit] = {}
            for edit in proposed:
                if edit.kind is Kind.ALIAS or _on_words(reply, edit):
                    edits.setdefault(apply(text, [edit]), edit)
            guards = Guards(text, reply.names)
            kept = [edit for new, edit in edits.items() if _passes(reply, guards, Variant(new, (edit,)))]
            drafts.append(Draft(reply, guards, kept, request.wanted))
        return drafts

    def _choose(self, drafts: list[Draft]) -> list[list[Variant]]:
        chosen: list[list[Variant]] = [[] for _ in drafts]
        passed: set[Edit] = set()
        rows = list(range(len(drafts)))
        for _ in range(_ROUNDS):
            doubts: dict[Edit, int] = {}
            for row in rows:
                chosen[row] = list(islice(_queue(drafts[row]), drafts[row].wanted))
                edits = (edit for variant in chosen[row] for edit in variant.edits if edit not in passed)
                doubts.update((edit, row) for edit in edits if edit.kind.may_drift)
            if not doubts:
                break
            pairs = [passages(drafts[row].reply, edit) for edit, row in doubts.items()]
            cosines = self._embedder.compare([old for old, _ in pairs], [new for _, new in pairs], None)
            passed.update(compress(doubts, cosines >= self._settings.similarity))
            failed = {edit: row for edit, row in doubts.items() if edit not in passed}
            for edit, row in failed.items():
                drafts[row].edits.remove(edit)
                chosen[row] = [variant for variant in chosen[row] if edit not in variant.edits]
            rows = sorted(set(failed.values()))
        return chosen


@lru_cache(1)
def rewriter_for(settings: Settings) -> Rewriter:
    return Rewriter(settings)


def _opening(text: str) -> str:
    if len(text) <= LONGEST:
        return text
    return text[: max(text.rfind(stop, 0, LONGEST) for stop in STOPS) + 1]


def _on_words(reply: Reply, edit: Edit) -> bool:
    """A replaced word must be whole by the dictionary too, since the segmenter cuts up words that it has not seen."""
    ends = {place for splice in edit.splices for place in splice[:2]}
    is_word = edit.kind in (Kind.WORD, Kind.CONTENT_WORD)
    return ends <= reply.boundaries and not (is_word and ends & inside_words(reply.text))


def _passes(reply: Reply, guards: Guards, variant: Variant) -> bool:
    """Whether the variant passes the guards. Aliases from triples are exempt: 五 or 不 in a name means nothing."""
    edits = [edit for edit in variant.edits if edit.kind is not Kind.ALIAS]
    if edits and guards.broken_form(apply(reply.text, edits)):
        return False
    edits = [edit for edit in edits if not edit.kind.is_courtesy]
    return not edits or guards.broken_fact(apply(reply.text, edits)) is None


def _queue(draft: Draft) -> Iterator[Variant]:
    """The candidates that pass the guards, the most covering first."""
    # A variant is as good as its weakest edit.
    pool = {
        variant: (0.3 + min(edit.kind.worth for edit in variant.edits) ** 0.5)
        * _RISK ** sum(not edit.kind.is_courtesy for edit in variant.edits)
        for variant in candidates(draft.reply, draft.edits, draft.wanted)
        if len(variant.edits) == 1 or _passes(draft.reply, draft.guards, variant)
    }
    return most_covering(draft.reply.text, pool)
