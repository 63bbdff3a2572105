"""From texts to likely edits: BERT suggests, and a ranker weighs."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np

from duckprep.core.text.files import read_entries
from duckprep.spelling import evidence
from duckprep.spelling.bert import Bert, Suggestions
from duckprep.spelling.confusions import DATA, confusions
from duckprep.spelling.habits import habits
from duckprep.spelling.ranker import log_odds, ranker
from duckprep.spelling.windows import Windows

# `odds` are log odds that the edit is right. The byte order is fixed because edits are cached.
EDIT = np.dtype([("position", "<i4"), ("character", "<i4"), ("odds", "<f4")])
_CHARACTERS_A_ROUND = 400_000


@dataclass(frozen=True)
class Method:
    """How one kind of model is used. All numbers are log odds."""

    name: str
    least_odds: float  # BERT's odds that a suggestion needs to reach the ranker
    doubt: tuple[float, float]  # a position whose ranker odds lie in this range is masked and read again


ADAPTED = Method("adapted", least_odds=-9, doubt=(-3.5, 4))
PLAIN = Method("plain", least_odds=-17, doubt=(-4, 4))


class Corrector:
    """Nothing is loaded until a text needs it."""

    def __init__(self, model: str, adapt: bool = True) -> None:
        self._bert = Bert(model, adapt)

    def edits(self, texts: Sequence[str], bar: float = 0.0) -> list[np.ndarray]:
        """For each text, the edits that are likelier right than wrong, in order.

        A caller who wants only the texts with an edit above `bar` spares the hopeless ones their second look.
        """
        rounds = np.cumsum([len(text) for text in texts]) // _CHARACTERS_A_ROUND
        bounds = [*np.unique(rounds, return_index=True)[1], len(texts)]
        return [edits for start, end in pairwise(bounds) for edits in self._edits(texts[start:end], bar)]

    def _edits(self, texts: Sequence[str], bar: float) -> list[np.ndarray]:
        windows = Windows.of(texts)
        if not len(windows.codes):
            return [np.empty(0, EDIT)] * len(texts)
        suggestions, odds = self._fine_tuned_odds(windows) if self.is_fine_tuned else self._ranker_odds(windows, bar)
        chosen = evidence.best_by_position(suggestions.positions, odds)
        chosen = chosen[odds[chosen] > 0]
        suggestions = suggestions.take(chosen)
        window = windows.containing(suggestions.positions)
        edits = np.empty(len(chosen), EDIT)
        edits["position"] = suggestions.positions - windows.offsets[window] + windows.starts[window]
        edits["character"], edits["odds"] = evidence.intended_codes(suggestions), odds[chosen]
        return np.split(edits, np.searchsorted(windows.texts[window], range(1, len(texts))))

    def _ranker_odds(self, windows: Windows, bar: float) -> tuple[Suggestions, np.ndarray]:
        method = ADAPTED if self._bert.adapted else PLAIN
        suggestions = self._bert.suggest(windows, method.least_odds)
        first = np.hstack(
            [evidence.text_evidence(windows, suggestions), evidence.habit_evidence(habits(), windows, suggestions)]
        )
        odds = log_odds(ranker(f"{method.name}.first"), first)
        rows, masked = second_look(self._bert, method.doubt, windows, suggestions, odds, bar)
        odds[rows] = log_odds(ranker(f"{method.name}.second"), np.hstack([first[rows], masked]))
        return suggestions, odds

    def _fine_tuned_odds(self, windows: Windows) -> tuple[Suggestions, np.ndarray]:
        """BERT's odds without the cost of each typo, since a fine-tuned model has learnt which typos are likely."""
        suggestions = self._bert.suggest(windows, PLAIN.least_odds)
        return suggestions, suggestions.odds + confusions().costs[suggestions.pairs]

    @cached_property
    def is_fine_tuned(self) -> bool:
        """Whether the model, unaided, mends typos that a plain language model copies."""
        if self._bert.adapted:
            return False
        typed, meant = zip(*(line.split() for _, line in read_entries(DATA / "probes.txt")), strict=True)
        windows = Windows.of(typed)
        wanted = Windows.of(meant).codes
        mended = evidence.drafted(windows, *self._fine_tuned_odds(windows)) == wanted
        return mended[windows.codes != wanted].mean() >= 0.5


def second_look(
    bert: Bert,
    doubt: tuple[float, float],
    windows: Windows,
    suggestions: Suggestions,
    odds: np.ndarray,
    bar: float = 0.0,
) -> tuple[np.ndarray, np.ndarray]:
    """The suggestions at positions in doubt, and their evidence once the other likely edits are made."""
    best = evidence.best_by_position(suggestions.positions, odds)
    texts = windows.texts[windows.containing(suggestions.positions[best])]
    # The higher the bar, the fewer texts a second look can lift over it. Half of it leaves a wide margin.
    may_clear_bar = np.isin(texts, texts[odds[best] > doubt[0] + bar / 2])
    doubtful = best[may_clear_bar & (doubt[0] < odds[best]) & (odds[best] < doubt[1])]
    rows = np.flatnonzero(np.isin(suggestions.positions, suggestions.positions[doubtful]))
    scores = bert.fill(windows, evidence.drafted(windows, suggestions, odds), suggestions.take(rows))
    return rows, np.column_stack([scores, scores[:, 0] - scores[:, 1], scores[:, 0] - scores[:, 2]]).astype(np.float32)
