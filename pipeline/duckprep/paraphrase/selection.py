"""Combines a reply's edits into candidates, and orders them so that the first few differ most."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations

from duckprep.paraphrase.edits import Edit, Kind, Variant, apply
from duckprep.paraphrase.syntax import Reply

# Every edit is a chance of error, so a variant takes few.
_MOST_EDITS = 3
_MOST_SLIGHT = 2
_ONE_IN_A_CLAUSE = (
    Kind.STRUCTURE,
    Kind.RELATION,
    Kind.SUBJECT,
    Kind.TOPIC_PAUSE,
    Kind.POLITENESS,
    Kind.PARTICLE,
)
_RESHAPING = (Kind.STRUCTURE, Kind.RELATION)


def candidates(reply: Reply, values: Mapping[Edit, float], wanted: int) -> list[Variant]:
    """Bundles that share as few edits as they can, then the best edits alone and in pairs."""
    best = sorted(values, key=lambda edit: -values[edit])
    uses: Counter[Edit] = Counter()
    places: Counter[int] = Counter()
    bundles: list[tuple[Edit, ...]] = []
    for _ in range(wanted + 1):
        bundle: list[Edit] = []
        for edit in sorted(best, key=lambda edit: uses[edit] + 0.25 * places[edit.start] - values[edit]):
            adds_little = bundle and (uses[edit] or edit.kind.slight)
            if len(bundle) < _MOST_EDITS and not adds_little and _fits(reply, edit, bundle):
                bundle.append(edit)
        uses.update(bundle)
        places.update(edit.start for edit in bundle)
        bundles.append(tuple(bundle))
    few = best[: wanted + 2]
    bundles += [(edit,) for edit in few]
    bundles += [pair for pair in combinations(few, 2) if _fits(reply, pair[0], pair[1:])][: 2 * wanted]
    texts: dict[str, tuple[Edit, ...]] = {}
    for edits in filter(None, bundles):
        texts.setdefault(apply(reply.text, edits), edits)
    return [Variant(*item) for item in texts.items()]


def _fits(reply: Reply, edit: Edit, others: Sequence[Edit]) -> bool:
    new = {splice.text for splice in edit.splices if splice.text}
    for other in others:
        # Stacking particles would pad the count without new wording.
        if edit.touches(other) or (edit.kind.slight and other.kind.slight):
            return False
        alike = edit.kind is other.kind or (edit.kind in _RESHAPING and other.kind in _RESHAPING)
        if alike and edit.kind in _ONE_IN_A_CLAUSE:
            apart = edit.end < other.start or other.end < edit.start
            same_clause = not apart or reply.clause_number(edit.start) == reply.clause_number(other.start)
            if same_clause or edit.kind not in _RESHAPING:
                return False
        # The same new word twice reads as a tic.
        if any(splice.text in new for splice in other.splices):
            return False
    return True


def most_different(original: str, pool: Mapping[Variant, float]) -> Iterator[Variant]:
    """Farthest first, each weighted by its quality. No two differ only in their choice of particle."""
    shapes = {variant: _shape(variant.text) for variant in pool}
    gists = {variant: _gist(variant) for variant in pool}
    last = _shape(original)
    gaps = dict.fromkeys(pool, 1.0)
    slight = 0
    while gaps:
        for variant, gap in gaps.items():
            gaps[variant] = min(gap, len(last ^ shapes[variant]) / len(last | shapes[variant]))
        chosen = max(gaps, key=lambda variant: gaps[variant] * pool[variant])
        del gaps[chosen]
        last = shapes[chosen]
        yield chosen
        gaps = {variant: gap for variant, gap in gaps.items() if gists[variant] != gists[chosen]}
        slight += is_slight(chosen)
        if slight == _MOST_SLIGHT:
            gaps = {variant: gap for variant, gap in gaps.items() if not is_slight(variant)}


def is_slight(variant: Variant) -> bool:
    """It changes nothing but a particle, or 你 and 您."""
    return all(edit.kind.slight for edit in variant.edits)


def _gist(variant: Variant) -> tuple[frozenset[Edit], bool]:
    weighty = frozenset(edit for edit in variant.edits if edit.kind is not Kind.PARTICLE)
    return weighty, len(weighty) < len(variant.edits)


def _shape(text: str) -> frozenset[str]:
    return frozenset(text[at : at + size] for size in (1, 2) for at in range(len(text)))
