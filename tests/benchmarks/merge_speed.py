"""Decisions and speed against sentence-transformers, on torch and on its ONNX backend.

    python -m tests.benchmarks.merge_speed CORPORA VENV [PAIRS]

VENV is as onnx_peers.py describes. The pairs are messages one or two apart in dialogues of the measuring side.
Each side embeds a distinct text once, with nothing cached, and no time includes loading a model.
"""

import sys
import time
from itertools import compress

import numpy as np
from tests.benchmarks import onnx_peers
from training.corpora import chat_sets

from duckprep.core.default_models import SENTENCE_BERT
from duckprep.core.threads import threads
from duckprep.merging.screen import hopeless
from duckprep.models import hub
from duckprep.models.embedder import Embedder
from duckprep.models.sentences import StockModel

THRESHOLD = 0.65
ALL_PAIRS = 50_000


def message_pairs(root, count):
    """Stretches of 100 pairs, spread evenly over the corpora."""
    dialogues = [
        texts
        for load in (chat_sets.crosswoz, chat_sets.kdconv, chat_sets.cped)
        for texts in load(root, chat_sets.MEASURE)
    ]
    pairs = ((text, other) for texts in dialogues for at, text in enumerate(texts) for other in texts[at + 1 : at + 3])
    pairs = list(dict.fromkeys(pairs))
    starts = np.linspace(0, ALL_PAIRS, count // 100, endpoint=False, dtype=int)
    return zip(*(pair for start in starts for pair in pairs[start : start + 100]), strict=True)


def timed(work, *arguments):
    start = time.perf_counter()
    result = work(*arguments)
    return time.perf_counter() - start, result


def screened(left, right):
    """As the stage compares pairs. One that the screen rules out has no cosine."""
    asked, cosines = ~hopeless(left, right, THRESHOLD, SENTENCE_BERT), np.full(len(left), np.nan)
    cosines[asked] = Embedder().compare(list(compress(left, asked)), list(compress(right, asked)), THRESHOLD)
    return cosines


def main(root, venv, count=3000):
    left, right = message_pairs(root, int(count))
    rows = {text: row for row, text in enumerate(dict.fromkeys(left + right))}

    def cosines_of(vectors):
        first, second = (np.asarray(vectors)[[rows[text] for text in side]] for side in (left, right))
        return np.einsum("ij,ij->i", first, second)

    warming = ["能帮忙查订单吗？"], ["订单号是123456"]
    for load in (screened, Embedder().exact, lambda *pair: Embedder().compare(*pair, None)):
        load(*warming)
    results = {
        "duckprep": timed(screened, left, right),
        "without its screen": timed(Embedder().compare, left, right, THRESHOLD),
    }
    model = StockModel(SENTENCE_BERT, "cpu")
    model.encode(["你好"], exact=True)
    seconds, vectors = timed(model.encode, list(rows), True)
    results["torch fp32"] = seconds, (stock := cosines_of(vectors))
    peers = onnx_peers.run_in(venv, "embed", hub.locate(SENTENCE_BERT).folder, threads(), [list(rows)])
    for form, (result,) in peers.items():
        results[f"ONNX {form}, batch {result['batch']}"] = result["seconds"], cosines_of(result["output"])

    print(f"{len(left):,} pairs of {len(rows):,} texts; {(stock >= THRESHOLD).sum():,} link on torch")
    for name, (seconds, cosines) in results.items():
        print(
            f"{name:28}{seconds:6.1f} s{seconds / results['duckprep'][0]:6.2f}x duckprep's time, "
            f"{((cosines >= THRESHOLD) != (stock >= THRESHOLD)).sum()} decisions differ, "
            f"largest error {np.nanmax(np.abs(cosines - stock)):.3f}"
        )
    some = range(len(left) // 100)
    singly = [Embedder().compare([left[row]], [right[row]], THRESHOLD)[0] for row in some]
    changed = (singly != results["without its screen"][1][some]).sum()
    print(f"cosines of {len(some)} pairs that differ in batches of one: {changed}")


if __name__ == "__main__":
    main(*sys.argv[1:])
