"""The segment stage: adapts the base model to the corpus, and writes the corpus's segmenter."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from duckprep.params.segment import SegmentParams
from duckprep.segmentation.gold import Sentence, as_typed, read_gold, word_f1
from duckprep.segmentation.lexicon import read_lexicon
from duckprep.segmentation.sample import draw_sample, first_by_lot, lot
from duckprep.segmentation.segmenter import DATA, Segmenter
from duckprep.shards.engine import Engine
from duckprep.shards.storage import whole

HELD_OUT_FILE = DATA / "held-out.txt"

_HELD_OUT_SHARE = 0.2
_MOST_GOLD_CHARACTERS = 500_000
# With fewer held-out words than this, the user's gold alone cannot vouch for a model.
_ENOUGH_WORDS = 500
_LEAST_SAMPLE_CHARACTERS = 2_000


def adapt(engine: Engine, params: SegmentParams, *, dialogues: Path, segmenter: Path) -> dict[str, Any]:
    start = Segmenter.load(Path(params.model) if params.model else None)
    if params.lexicon:
        start = start.with_words(read_lexicon(Path(params.lexicon)))
    pinned = bool(params.model)
    gold, held_out = _divide([sentence for path in params.gold for sentence in read_gold(Path(path))])
    checks = _checks(held_out)
    gold = [] if pinned else gold
    sample = (
        [] if pinned else draw_sample(engine, dialogues, params.sample_share, params.max_sample_characters)
    )

    best, kept_gold, kept_sample = start, False, False
    enough_text = sum(map(len, sample)) >= _LEAST_SAMPLE_CHARACTERS
    if gold or enough_text:
        # Imported here: scikit-learn takes longer to load than a small trial takes to run.
        from duckprep.segmentation.adaptation import learn_from_gold, learn_from_text

        if gold and (kept_gold := _no_worse(taught := learn_from_gold(best, gold), best, checks)):
            best = taught
        if enough_text and (kept_sample := _no_worse(taught := learn_from_text(best, sample), best, checks)):
            best = taught

    with whole(segmenter) as folder:
        best.save(folder)
    return {
        "f1_before": round(_f1(start, checks[0]), 2),
        "f1_after": round(_f1(best, checks[0]), 2),
        "held_out_sentences": len(checks[0]),
        "held_out_is_users": int(bool(held_out)),
        "gold_sentences": len(gold),
        "sample_messages": len(sample),
        "learnt_from_gold": int(kept_gold),
        "learnt_from_sample": int(kept_sample),
        "pinned": int(pinned),
        "lexicon_words": len(best.words),
    }


def _divide(gold: Sequence[Sentence]) -> tuple[list[Sentence], list[Sentence]]:
    """To learn from and to hold out. A sentence keeps its side when others are added."""
    by_text = {as_typed(sentence): sentence for sentence in gold}
    texts = first_by_lot(by_text, _MOST_GOLD_CHARACTERS)
    sides: tuple[list[Sentence], list[Sentence]] = ([], [])
    for text in texts:
        sides[lot(f"held out {text}") < _HELD_OUT_SHARE].append(by_text[text])
    return sides


def _checks(held_out: list[Sentence]) -> list[list[Sentence]]:
    """The sets on which F1 must not fall; the first is reported."""
    if sum(map(len, held_out)) >= _ENOUGH_WORDS:
        return [held_out]
    shipped = read_gold(HELD_OUT_FILE)
    return [held_out, held_out + shipped] if held_out else [shipped]


def _no_worse(new: Segmenter, old: Segmenter, checks: list[list[Sentence]]) -> bool:
    return all(_f1(new, sentences) >= _f1(old, sentences) for sentences in checks)


def _f1(segmenter: Segmenter, gold: Sequence[Sentence]) -> float:
    return word_f1(gold, segmenter.segment([as_typed(sentence) for sentence in gold]).to_pylist())
