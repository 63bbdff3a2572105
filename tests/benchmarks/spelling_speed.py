"""The corrector against one pass of the same model, on transformers and in int8 ONNX, and the screen's speed.

    python -m tests.benchmarks.spelling_speed CORPORA VENV [STEP]

VENV is as onnx_peers.py describes. One chat message in STEP is read, and a like share of ECSpell.
"""

import sys
import tempfile
import time
from pathlib import Path

import pyarrow as pa
import torch
from tests.benchmarks import onnx_peers
from training.corpora import chat_sets, spelling_sets
from transformers import AutoModelForMaskedLM, AutoTokenizer

from duckprep.core.default_models import BERT
from duckprep.core.threads import threads
from duckprep.engine.local import LocalEngine
from duckprep.models import hub
from duckprep.spelling import corpus_statistics, correct
from duckprep.spelling.screen import Screen


def seconds(work, *arguments):
    start = time.perf_counter()
    work(*arguments)
    return time.perf_counter() - start


def stock_corrector():
    """The least that a corrector on transformers does: one pass, in batches of 32 sorted by length."""
    torch.set_num_threads(threads())
    folder = hub.locate(BERT).folder
    tokenizer, model = AutoTokenizer.from_pretrained(folder), AutoModelForMaskedLM.from_pretrained(folder)

    @torch.inference_mode()
    def run(texts):
        texts = sorted(texts, key=len)
        for start in range(0, len(texts), 32):
            model(**tokenizer(texts[start : start + 32], padding=True, return_tensors="pt")).logits.argmax(-1)

    return run


def main(root, venv, step=60):
    chat = chat_sets.distinct(*(load(root, chat_sets.MEASURE) for load in (chat_sets.kdconv, chat_sets.crosswoz)))
    ecspell = list(dict.fromkeys(typed for typed, _ in spelling_sets.ecspell(root, "*.test")))
    stock = stock_corrector()
    for run in (correct, stock):
        run([*chat[1:9], *ecspell[1:9]])
    sets = {"KdConv and CrossWOZ": chat[:: int(step)], "ECSpell": ecspell[:: int(step) // 5]}
    peers = onnx_peers.run_in(venv, "correct", hub.locate(BERT).folder, threads(), list(sets.values()))
    for (name, texts), peer in zip(sets.items(), peers["fused int8"], strict=True):
        ours, theirs = seconds(correct, texts), seconds(stock, texts)
        print(
            f"{name}, {len(texts)} sentences: {len(texts) / ours:.0f} a second, {theirs / ours:.1f}x transformers, "
            f"{peer['seconds'] / ours:.2f}x ONNX Runtime in int8 (batch {peer['batch']})"
        )

    texts = chat + chat_sets.distinct(chat_sets.cped(root, chat_sets.MEASURE))
    with tempfile.TemporaryDirectory() as folder, LocalEngine(workers=1) as engine:
        statistics = Path(folder, "statistics")
        for some in (texts[:9], texts):
            counting = seconds(corpus_statistics, engine, pa.array, [(some,)], statistics)
            screening = seconds(Screen(statistics).passages, pa.array(some))
    scale = 1e6 / len(texts)
    print(f"A million messages: statistics {counting * scale:.1f} s, screen {screening * scale:.1f} s")


if __name__ == "__main__":
    main(Path(sys.argv[1]), *sys.argv[2:])
