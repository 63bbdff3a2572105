"""The dictionary behind the features: jieba's words, and how the labelled text treats them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path

import numpy as np

from duckprep.segmentation.features import FIXED_ROWS, PARTS, SLOTS, fixed_traits
from duckprep.segmentation.grams import (
    COST_SCALE,
    EXEMPLARS,
    LONGEST,
    Grams,
    keys_of,
    lengths_of,
    look_up,
    pack,
    text_keys,
)
from duckprep.segmentation.model import Model
from duckprep.segmentation.symbols import SYMBOL_BITS, Alphabet, scan
from duckprep.segmentation.training import Design, Labelled

# jieba's tags, by their start, in groups; 0 is for a word that it lacks.
PARTS_OF_SPEECH = [
    "",
    "nrt",
    "nr",
    "ns",
    "nt nz j",
    "n",
    "v",
    "a b z",
    "d",
    "m",
    "q",
    "r",
    "f s t",
    "i l",
    "p c",
]
# Words rarer than this in jieba's counts are mostly noise from its own training.
LEAST_FREQUENCY = 3
# An entry that the teacher splits is worth its place only if it is common.
LEAST_IF_SPLIT = 10
SURELY_WHOLE, LIKELY_WHOLE, LIKELY_SPLIT = 1, 2, 10
# How far a word's probability rests on the labelled text and not on jieba's counts.
LABELLED_SHARE = 0.5


def jieba_words() -> list[tuple[str, int, str]]:
    spec = find_spec("jieba")
    assert spec and spec.origin, "Install jieba: its dictionary is an input."
    lines = Path(spec.origin).with_name("dict.txt").read_text("utf-8").splitlines()
    entries = ((word, int(count), tag) for word, count, tag in map(str.split, lines))
    return [entry for entry in entries if len(entry[0]) <= LONGEST and entry[1] >= LEAST_FREQUENCY]


def verdict(chances: np.ndarray) -> int:
    """How the teacher cuts a word: one of the three names above or, if it surely does, 2 + a bit a cut."""
    inner = chances[1:].tolist()
    if max(inner) > 242:
        return 2 + sum(1 << place for place, chance in enumerate(inner) if chance > 127)
    return SURELY_WHOLE if max(inner) < 13 else LIKELY_WHOLE if max(inner) < 128 else LIKELY_SPLIT


def _part(tag: str) -> int:
    groups = (number for number, group in enumerate(PARTS_OF_SPEECH) if tag.startswith(tuple(group.split())))
    return next(groups, PARTS - 1)


@dataclass(frozen=True)
class Listing:
    """jieba's words by key. `verdicts` is how the teacher cuts each on its own; 0 where it was not asked."""

    keys: np.ndarray
    counts: np.ndarray
    parts: np.ndarray
    verdicts: np.ndarray

    @classmethod
    def read(cls, alphabet: Alphabet, verdicts: Mapping[str, int]) -> "Listing":
        useful = (e for e in jieba_words() if e[1] >= LEAST_IF_SPLIT or verdicts.get(e[0], 0) <= LIKELY_WHOLE)
        words, counts, tags = zip(*sorted(useful, key=lambda entry: -entry[1]), strict=True)
        stream = scan(words, alphabet)
        # A word with Latin letters or digits would stand for all that have any.
        plain = np.diff(stream.firsts) - 2 == np.array([len(word) for word in words])
        keys, firsts = np.unique(text_keys(stream) * plain, return_index=True)
        part_of = {tag: _part(tag) for tag in set(tags)}
        columns = (counts, [part_of[tag] for tag in tags], [verdicts.get(word, 0) for word in words])
        return cls(keys[keys > 0], *(np.array(column)[firsts][keys > 0] for column in columns))


def _span_keys(labelled: Labelled) -> np.ndarray:
    """Every run of whole words that is short enough, single words included."""
    keys, cuts = keys_of(labelled.stream.symbols), labelled.cuts
    return np.concatenate([keys[n - 1, :-n][cuts[:-n] & cuts[n:]] for n in range(1, LONGEST + 1)])


def _count(keys: np.ndarray, occurrences: Sequence[np.ndarray]) -> np.ndarray:
    return look_up(*np.unique(np.concatenate(occurrences), return_counts=True), keys)


def _character_habits(keys: np.ndarray, listing: Listing, whole: np.ndarray) -> list[np.ndarray]:
    """For single characters: how readily each stands alone, begins words, ends them, and spells names."""
    lengths = lengths_of(listing.keys)
    first, last = listing.keys >> SYMBOL_BITS * (lengths - 1), listing.keys & (1 << SYMBOL_BITS) - 1
    single = np.where(keys < 1 << SYMBOL_BITS, keys, 0)

    def tally(symbols: np.ndarray, weights: np.ndarray) -> np.ndarray:
        return np.bincount(symbols, weights, 1 << SYMBOL_BITS)[single]

    def odds(one: np.ndarray, other: np.ndarray) -> np.ndarray:
        return np.where(single > 0, np.rint(np.log((one + 0.5) / (other + 0.5))).clip(-5, 5) + 6, 0)

    long, name = lengths > 1, np.isin(listing.parts, [1, 2])
    inside = tally(first, listing.counts * long) + tally(last, listing.counts * long)
    return [
        odds(tally(first, listing.counts * ~long), inside),
        odds(tally(first, long & whole), tally(last, long & whole)),
        odds(tally(last, (lengths == 3) & whole), tally(last, (lengths == 2) & whole)),
        odds(tally(first, long & name), tally(first, long & ~name)),
        odds(tally(last, long & name), tally(last, long & ~name)),
    ]


def design(alphabet: Alphabet, listing: Listing, labelled: Sequence[Labelled]) -> Design:
    """An unfitted model whose dictionary has jieba's words and those of the labelled text."""
    words = [part.word_keys() for part in labelled]
    # The exemplars pass for words that were seen a few times.
    words.append(np.repeat(EXEMPLARS, 3))
    keys = np.unique(np.concatenate([listing.keys, *words]))
    listed, parts, verdicts = (
        look_up(listing.keys, column, keys) for column in (listing.counts, listing.parts, listing.verdicts)
    )
    lengths = lengths_of(keys)
    whole, spanned = _count(keys, words), _count(keys, [*map(_span_keys, labelled), words[-1]])
    share = whole / np.maximum(spanned, 1)
    seen = np.select(
        [
            spanned == 0,
            (whole == 0) & (spanned == 1),
            share < 0.1,
            share < 0.5,
            share < 0.9,
            whole == 1,
            whole < 5,
        ],
        range(7),
        7,
    )
    doubted = verdicts > LIKELY_WHOLE
    unseen = np.select([doubted, verdicts == LIKELY_WHOLE], [1, 2])
    standings = np.where(spanned == 0, unseen, np.array([0, 3, 4, 4, 5, 6, 7, 7])[seen])

    # What jieba lists but the standard splits, such as 这个, should not win the dictionary's path.
    kept = (whole + np.where(doubted, 0.1, 1)) / (spanned + 1)
    probability = (1 - LABELLED_SHARE) * kept * listed / listed.sum() + LABELLED_SHARE * whole / whole.sum()
    costs = np.rint(-np.log(probability) * COST_SCALE).clip(1, 255)

    frequency = np.ceil(np.log(np.maximum(listed, 1)) / np.log(4)).clip(0, 8)
    habits = _character_habits(keys, listing, listing.verdicts <= LIKELY_WHOLE)
    columns = np.stack([lengths, frequency, parts, seen, verdicts, *habits], axis=1).astype(np.uint8)
    _, firsts, rows = np.unique(columns.view(f"V{columns.shape[1]}").ravel(), True, True)
    traits = fixed_traits() + [_traits(*profile) for profile in columns[firsts].tolist()]
    grams = Grams(keys, pack(FIXED_ROWS + rows, costs, standings * PARTS + parts))
    weights = np.zeros((len(traits), SLOTS, 3), np.int16)
    return Design(Model(alphabet, grams, weights, np.zeros((4, 4), np.int64)), traits)


def _traits(length: int, frequency: int, part: int, seen: int, verdict: int, *habits: int) -> tuple[str, ...]:
    if length == 1:
        return (f"g1p{part}", *(f"h{kind}_{habit}" for kind, habit in enumerate(habits)))
    evidence = f"g{length}s{seen}v{verdict}"
    return (evidence, f"g{length}f{frequency}s{min(seen, 1)}", f"g{length}p{part}s{min(seen, 1)}")
