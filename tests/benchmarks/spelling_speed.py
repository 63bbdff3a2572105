"""The corrector against one fp32 pass of the same model through transformers, and the screen's speed.

python -m tests.benchmarks.spelling_speed CORPORA
"""

import sys
import tempfile
import time
from pathlib import Path

import pyarrow as pa
import torch
from training.corpora import chat_sets, spelling_sets
from transformers import AutoModelForMaskedLM, AutoTokenizer

from duckprep.core.default_models import BERT
from duckprep.core.threads import threads
from duckprep.engine.local import LocalEngine
from duckprep.models import hub
from duckprep.spelling import corpus_statistics, correct
from duckprep.spelling.screen import Screen

# With one thread, CPU time is fair even on a busy machine.
clock = time.process_time if threads() == 1 else time.perf_counter


def seconds(work, *arguments):
    start = clock()
    work(*arguments)
    return clock() - start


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


def main(root):
    chat = chat_sets.distinct(*(load(root, chat_sets.MEASURE) for load in (chat_sets.kdconv, chat_sets.crosswoz)))
    ecspell = list(dict.fromkeys(typed for typed, _ in spelling_sets.ecspell(root, "*.test")))
    stock = stock_corrector()
    for run in (correct, stock):
        run([*chat[1:9], *ecspell[1:9]])
    for name, texts in (("KdConv and CrossWOZ", chat[::24]), ("ECSpell", ecspell[::5])):
        ours, theirs = seconds(correct, texts), seconds(stock, texts)
        print(f"{name}: {len(texts) / ours:.0f} sentences a second, {theirs / ours:.1f}x transformers")

    texts = chat + chat_sets.distinct(chat_sets.cped(root, chat_sets.MEASURE))
    with tempfile.TemporaryDirectory() as folder, LocalEngine(workers=1) as engine:
        statistics = Path(folder, "statistics")
        for some in (texts[:9], texts):
            counting = seconds(corpus_statistics, engine, pa.array, [(some,)], statistics)
            screening = seconds(Screen(statistics).passages, pa.array(some))
    scale = 1e6 / len(texts)
    print(f"A million messages: statistics {counting * scale:.1f} s, screen {screening * scale:.1f} s")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
