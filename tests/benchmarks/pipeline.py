"""Times three lines, a cold run and a regeneration, beside stock sentence-transformers on the user's messages alone.

python -m tests.benchmarks.pipeline CORPORA MESSAGES FOLDER [--release CHECKOUT] [--verify]

FOLDER must not exist. The cache of results starts empty; the models are already downloaded and converted.
--release times another checkout of duckprep on the same logs.
--verify then changes a threshold, runs that state cold too, and compares the rows.
"""

import argparse
import json
import os
import random
import subprocess
import sys
from itertools import islice
from pathlib import Path

from tests.benchmarks.generate import Generator
from tests.benchmarks.watching import contents, run_command, show, watch

STOCK = """
import json, sys, time
from duckprep.core.default_models import SENTENCE_BERT
from duckprep.models.sentences import StockModel
texts, model = json.load(sys.stdin), StockModel(SENTENCE_BERT, "cpu").model
model.encode(texts[:64])
started = time.perf_counter()
model.encode(texts)
print(len(texts) / (time.perf_counter() - started))
"""


def stock_seconds(log):
    with log.open("rb") as lines:
        texts = [turn["text"] for line in lines for turn in json.loads(line)["turns"] if turn["role"] == "user"]
    some = json.dumps(random.Random(0).sample(texts, min(5000, len(texts))))
    speed = float(subprocess.run([sys.executable, "-c", STOCK], input=some, text=True, capture_output=True).stdout)
    print(f"stock encode: {speed:.0f} messages/s, so {len(texts) / speed:.0f} s for {len(texts):,} user messages")
    return len(texts) / speed


def main(root, messages, folder, release, verify):
    folder = folder.absolute()
    folder.mkdir(parents=True)
    generator = Generator(root)
    generator.write(folder / "logs/first.jsonl", messages)
    print(f"{generator.dialogues:,} dialogues; {generator.repeats / generator.messages:.0%} of the messages repeat")
    stock = stock_seconds(folder / "logs/first.jsonl")

    def run(title, project, *more, logs="logs", checkout=None):
        environment = {**os.environ, "DUCKPREP_RESULTS_DIR": str(folder / f"{project}-cache")}
        if checkout:
            environment["PYTHONPATH"] = str(checkout.absolute() / "pipeline")
        seconds, stages = watch(run_command(folder / logs, folder / project, *more), env=environment)
        show(title, seconds, stages, messages)
        return seconds

    def compare(title, project, logs="logs"):
        seconds = run(title, project, logs=logs)
        if release:
            theirs = run(f"{title}, {release.name}", f"{project}-release", logs=logs, checkout=release)
            print(f"{title} / {release.name}: {seconds / theirs:.3f}", flush=True)
        return seconds

    with (folder / "logs/first.jsonl").open("rb") as lines:
        (folder / "three.jsonl").write_bytes(b"".join(islice(lines, 3)))
    for attempt in range(2):
        compare("three lines", f"three-{attempt}", "three.jsonl")
    cold = compare("cold", "project")
    print(f"cold / stock: {cold / stock:.3f}")
    generator.write(folder / "logs/second.jsonl", messages // 100)
    compare("1% more dialogues", "project")
    if verify:
        changed = "merge.similarity=0.6"
        run("merge.similarity changed", "project", changed)
        run("the same, cold", "again", changed)
        print("the same rows:", contents(folder / "project") == contents(folder / "again"))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("root", metavar="CORPORA")
    parser.add_argument("messages", type=int)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--release", type=Path, metavar="CHECKOUT")
    parser.add_argument("--verify", action="store_true")
    main(**vars(parser.parse_args()))
