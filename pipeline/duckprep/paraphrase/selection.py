"""Combines a reply's edits into candidates, and orders them so that the first few cover the most new wording."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

from duckprep.paraphrase.edits import Edit, Kind, Variant, apply
from duckprep.paraphrase.guards import letters
from duckprep.paraphrase.syntax import Reply

# Every edit is a chance of error, so a variant takes few. Courtesies do not count.
_MOST_EDITS = 2
_ONE_IN_A_CLAUSE = (Kind.STRUCTURE, Kind.RELATION, Kind.SUBJECT)
_RESHAPING = (Kind.STRUCTURE, Kind.RELATION)
# The new n-grams that halving the shortest reference is worth: BLEU penalises a reply that is shorter than all.
_BREVITY = 120


def candidates(reply: Reply, proposed: Sequence[Edit], wanted: int) -> list[Variant]:
    """Bundles that share as few edits as they can, and the best edits alone: each as it is, and trimmed."""
    trims = sorted((edit for edit in proposed if edit.kind is Kind.TRIM), key=lambda edit: edit.start - edit.end)
    best = sorted((edit for edit in proposed if edit.kind is not Kind.TRIM), key=lambda edit: -edit.kind.worth)
    uses: Counter[Edit] = Counter()
    places: Counter[int] = Counter()
    bundles: list[tuple[Edit, ...]] = []
    for _ in range(wanted + 1):
        bundle: list[Edit] = []
        for edit in sorted(best, key=lambda edit: uses[edit] + 0.25 * places[edit.start] - edit.kind.worth):
            has_room = edit.kind.is_courtesy or sum(not one.kind.is_courtesy for one in bundle) < _MOST_EDITS
            if has_room and not (bundle and uses[edit]) and _fits(reply, edit, bundle):
                bundle.append(edit)
        uses.update(bundle)
        places.update(edit.start for edit in bundle)
        bundles.append(tuple(bundle))
    bundles += [(edit,) for edit in best[: wanted + 2]]
    bare = _joined((), trims)
    trimmed = [_joined(bare, bundle) for bundle in bundles]
    trimmed += [_joined(bundle, trims) for bundle in bundles if all(edit.kind is not Kind.ADDITION for edit in bundle)]
    texts: dict[str, Variant] = {}
    for edits in filter(None, [bare, *bundles, *trimmed]):
        text = apply(reply.text, edits)
        if letters(text):
            texts.setdefault(letters(text), Variant(text, edits))
    return list(texts.values())


def _joined(first: Sequence[Edit], more: Sequence[Edit]) -> tuple[Edit, ...]:
    """The first edits, and as many of the others as overlap none. No courtesy is added where one is trimmed."""
    edits = list(first)
    for edit in more:
        if edit.kind is not Kind.ADDITION and all(edit.end <= one.start or one.end <= edit.start for one in edits):
            edits.append(edit)
    return tuple(edits)


def _fits(reply: Reply, edit: Edit, others: Sequence[Edit]) -> bool:
    new = {splice.text for splice in edit.splices if splice.text}
    for other in others:
        if edit.touches(other) or (edit.kind.may_drift and other.kind.may_drift):
            return False
        alike = edit.kind is other.kind or (edit.kind in _RESHAPING and other.kind in _RESHAPING)
        if alike and edit.kind in _ONE_IN_A_CLAUSE:
            apart = edit.end < other.start or other.end < edit.start
            same_clause = not apart or reply.clause_number(edit.start) == reply.clause_number(other.start)
            if same_clause or edit.kind not in _RESHAPING:
                return False
        # Two edits must not bring in the same word, which would sound repetitive.
        if any(splice.text in new for splice in other.splices):
            return False
    return True


def most_covering(original: str, pool: Mapping[Variant, float]) -> Iterator[Variant]:
    """Yields next the variant that adds most to the original and those yielded, times its quality in `pool`.

    A variant adds its new n-grams, and a length below theirs. A change of courtesy that adds nothing is left out.
    """
    left = {variant: _ngrams(variant.text) for variant in pool}
    covered, shortest = _ngrams(original), len(original)
    while left:
        gains = {
            variant: pool[variant] * (len(ngrams - covered) + 2 * _BREVITY * max(1 - len(variant.text) / shortest, 0))
            for variant, ngrams in left.items()
        }
        chosen = max(gains, key=gains.__getitem__)
        covered |= left.pop(chosen)
        shortest = min(shortest, len(chosen.text))
        if gains[chosen] or all(not edit.kind.is_courtesy for edit in chosen.edits):
            yield chosen


def _ngrams(text: str) -> set[str]:
    return {text[at : at + size] for size in (1, 2, 3, 4) for at in range(len(text))}
