"""How many real replies get three variants, and how much these differ: `variants_coverage.py CORPORA`."""

import json
import sys
from collections import Counter
from pathlib import Path
from statistics import fmean

from tests.benchmarks.variants_replies import CORPORA, rewrite, sample

from duckprep import segment

REPLIES = 300
SHOP = Path(__file__).parents[2] / "data/sample/shop.jsonl"


def new_bigram_share(replies, variants):
    """The share of each variant's word bigrams that its reply lacks."""
    sides = [segment(texts).to_pylist() for texts in (replies, variants)]
    pairs = [[set(zip(["", *words], [*words, ""], strict=True)) for words in side] for side in sides]
    return fmean(len(new - old) / len(new) for old, new in zip(*pairs, strict=True))


def shop_replies():
    """The assistant's replies in the project's own sample, from which rules were written."""
    turns = (turn for line in SHOP.read_bytes().splitlines() for turn in _turns(line))
    texts = dict.fromkeys(turn.get("text") for turn in turns if turn.get("role") == "assistant")
    texts = [text for text in texts if isinstance(text, str) and len(text) >= 8]
    return texts, [None] * len(texts)


def _turns(line):
    try:
        return list(json.loads(line)["turns"])
    except (ValueError, KeyError, TypeError):  # The sample holds broken lines on purpose.
        return []


def coverage(root):
    samples = {name: sample(root, name, REPLIES) for name in CORPORA} | {"Shop sample": shop_replies()}
    for name, (texts, triples) in samples.items():
        found = rewrite(texts, triples)
        pairs = [(text, variant) for text, some in zip(texts, found, strict=True) for variant in some]
        full = [some for some in found if len(some) == 3]
        generators = Counter(generator for _, variant in pairs for generator in variant.source.split("+"))
        new = new_bigram_share([text for text, _ in pairs], [variant.text for _, variant in pairs])
        print(
            f"{name}, {len(texts)}: three {len(full) / len(texts):.1%}, "
            f"at least one {fmean(map(bool, found)):.1%}; "
            f"edits a variant {fmean(len(one.edits) for _, one in pairs):.2f}, new bigrams {new:.1%}; "
            + ", ".join(f"{generator} {count / len(pairs):.0%}" for generator, count in generators.items())
        )


if __name__ == "__main__":
    coverage(sys.argv[1])
