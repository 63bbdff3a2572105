"""Times each feature at a usual size and at ten times that. A ratio well over 10 is growth faster than the input.

    python -m tests.benchmarks.features CORPORA [--scale 0.1] [--only mask telegram]

`run` and `forget` use all cores, and start with an empty cache of results. The others run in this process,
after a first small call that loads their code. A source's time is that of ingest, with masking.
"""

import argparse
import os
import random
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

import pandas
from tests.benchmarks import source_files
from tests.benchmarks.generate import Generator

import duckprep
from duckprep.cleaning.stage import clean
from duckprep.core.params.clean import CleanParams
from duckprep.core.params.ingest import IngestParams
from duckprep.core.params.split import SplitParams
from duckprep.engine.local import LocalEngine
from duckprep.ingest import peek
from duckprep.ingest.sources.catalogue import shipped_sources
from duckprep.ingest.stage import ingest

MESSAGES = 10_000
PIPELINE_MESSAGES = 1_000
PLUGIN = """
def asks(messages):
    return messages.assign(flag=messages.text.str.contains("吗"))[["flag"]]
"""
WORD_RULE = '[rival]\naction = "flag"\nword_file = "words.txt"\n'

# Each feature is given an empty folder, the messages' texts and a size. It prepares, and returns the work to time.


def ingesting(folder, source, path):
    outputs = {name: folder / name for name in ("dialogues", "draws", "inputs", "rejects", "edits")}
    agents = ["店长"] if source in ("memotrace", "whatsapp") else []
    idle = 360 if source in source_files.CHAT_APPS else None
    params = IngestParams(inputs=[str(path)], source=source, assistant_roles=agents, max_idle_minutes=idle)
    return partial(ingest, LocalEngine(1), params, SplitParams(), **outputs)


def read_source(source, folder, texts, size):
    work = ingesting(folder, source, source_files.write(source, texts[:size], folder))

    def read_all():
        if (read := work()["messages"]) < 0.99 * size:
            sys.exit(f"{source}: only {read:,} of {size:,} messages were read")

    return read_all


def peeking(paths):
    def work():
        for is_readable, description in peek(IngestParams(inputs=list(map(str, paths)))):
            if not is_readable:
                sys.exit(description)

    return work


def peek_file(source, folder, texts, size):
    return peeking([source_files.write(source, texts[:size], folder)])


def peek_files(folder, texts, size):
    for number in range(size):
        source_files.write("native", texts[100 * number :][:100], folder).rename(folder / f"{number}.jsonl")
    return peeking([folder])


def word_list(folder, texts, size):
    """Words that seldom occur, as most of a list's do."""
    chance, characters = random.Random(0), [each for each in "".join(texts[:1000]) if each.isalpha()]
    words = ("".join(chance.sample(characters, 4)) for _ in range(size))
    (folder / "words.txt").write_text("\n".join(words), "utf-8")
    return folder / "words.txt"


def mask_lines(folder, texts, size):
    return partial(duckprep.mask, texts[:size])


def mask_one_line(folder, texts, size):
    return partial(duckprep.mask, ["，".join(texts[:size])])


def mask_words(folder, texts, size):
    return partial(duckprep.mask, texts[:MESSAGES], words=word_list(folder, texts, size))


def cleaning(folder, texts, size, **params):
    ingesting(folder, "native", source_files.write("native", texts[:size], folder))()
    paths = {"ingested": folder / "dialogues", "dialogues": folder / "cleaned", "audit": folder / "audit"}
    return partial(clean, LocalEngine(1), CleanParams(**params), **paths)


def clean_with_words(folder, texts, size):
    word_list(folder, texts, size)
    (folder / "rules.toml").write_text(WORD_RULE)
    return cleaning(folder, texts, MESSAGES, rules=[str(folder / "rules.toml")])


def clean_with_rules(folder, texts, size):
    rules = (f"[r{n}]\naction = 'replace'\npattern = '{n}(元|块)'\nwith = '{n}\\1整'\n" for n in range(size))
    (folder / "rules.toml").write_text("".join(rules), "utf-8")
    return cleaning(folder, texts, MESSAGES, rules=[str(folder / "rules.toml")])


def clean_with_plugin(folder, texts, size):
    (folder / "plugin.py").write_text(PLUGIN, "utf-8")
    return cleaning(folder, texts, size, plugins=[f"{folder / 'plugin.py'}:asks"])


FEATURES = [
    ("peek", "messages in JSONL", MESSAGES, partial(peek_file, "native")),
    ("peek", "messages in one document", MESSAGES, partial(peek_file, "chatgpt")),
    ("peek", "files", 10, peek_files),
    ("mask", "lines", MESSAGES, mask_lines),
    ("mask", "messages on one line", 1000, mask_one_line),
    ("mask", "listed words", 1000, mask_words),
    ("clean", "messages, with no rules", MESSAGES, cleaning),
    ("rules", "messages, with `weibo`", MESSAGES, partial(cleaning, rules=["weibo"])),
    ("rules", "rules", 20, clean_with_rules),
    ("rules", "listed words", 1000, clean_with_words),
    ("plugins", "messages", MESSAGES, clean_with_plugin),
    *((source, "messages", MESSAGES, partial(read_source, source)) for source in sorted(shipped_sources())),
]


def seconds(work):
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def run_and_forget(root, size):
    """The seconds that `duckprep.run` takes on a DataFrame, and then `duckprep forget` for one customer."""
    generator, rows = Generator(root), []
    while len(rows) < size:
        talk = generator.dialogue()
        rows += [{"session_id": talk["id"], "customer_id": f"c{talk['id']}", **turn} for turn in talk["turns"]]
    with tempfile.TemporaryDirectory() as folder:
        # `forget` empties this cache, so it must not be the user's own.
        os.environ["DUCKPREP_RESULTS_DIR"] = str(Path(folder, "results"))
        project = Path(folder, "project")
        forget = [sys.executable, "-m", "duckprep", "forget", "-o", project, "--customer", rows[0]["customer_id"]]
        return {
            "run": seconds(partial(duckprep.run, pandas.DataFrame(rows), out=project)),
            "forget": seconds(partial(subprocess.run, forget, check=True, stdout=subprocess.DEVNULL)),
        }


def show(name, unit, size, usual, tenfold):
    warning = "  faster than its input" if tenfold > 12 * usual else ""
    print(f"{name:11}{size:7,} {unit:26}{usual:7.2f} s{tenfold:8.2f} s{tenfold / usual:6.1f}x{warning}", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpora")
    parser.add_argument("--scale", type=float, default=1, help="multiplies every size")
    parser.add_argument("--only", nargs="+", help="features or sources; `run` includes `forget`")
    args = parser.parse_args()
    generator, texts = Generator(args.corpora), []
    while len(texts) < max(10 * args.scale, 1) * MESSAGES:
        texts += [turn["text"] for turn in generator.dialogue()["turns"]]

    def timed(prepare, size):
        with tempfile.TemporaryDirectory() as folder:
            return seconds(prepare(Path(folder), texts, size))

    print(f"{'':11}{'Usual size':34}{'Usual':>9}{'Tenfold':>10}{'Ratio':>7}")
    for name, unit, usual, prepare in FEATURES:
        if not args.only or name in args.only:
            # Even, so that every question has its answer.
            size = 2 * max(1, round(usual * args.scale / 2))
            timed(prepare, min(size, 200))
            show(name, unit, size, timed(prepare, size), timed(prepare, 10 * size))
    if not args.only or "run" in args.only:
        size = round(PIPELINE_MESSAGES * args.scale)
        usual, tenfold = run_and_forget(args.corpora, size), run_and_forget(args.corpora, 10 * size)
        for name in usual:
            show(name, "messages", size, usual[name], tenfold[name])


if __name__ == "__main__":
    main()
