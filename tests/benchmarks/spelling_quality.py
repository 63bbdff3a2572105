"""Quality of the corrector and its screen on the measuring side.

python -m tests.benchmarks.spelling_quality CORPORA [--model NAME]
"""

import argparse
import os
import tempfile
from pathlib import Path

import pyarrow as pa
from training.corpora import chat_sets, spelling_sets
from training.spelling.sets import mistyped

from duckprep.core.default_models import BERT
from duckprep.engine.local import LocalEngine
from duckprep.spelling import Proofreader, corpus_statistics, correct
from duckprep.spelling.screen import Screen


def with_clean_twins(pairs):
    return pairs + [(meant, meant) for _, meant in pairs]


def report_correction(name, pairs, model):
    outputs = correct([typed for typed, _ in pairs], model=model)
    precision, recall, f1 = spelling_sets.sentence_scores(pairs, outputs)
    print(f"{name} ({len(pairs):,}): F1 {f1:.3f}, precision {precision:.3f}, recall {recall:.3f}", flush=True)


def report_detection(clean, typos, model, folder):
    """The statistics come from the clean messages and the mistyped ones together, as they would in a run."""
    sets = {name: [(text, text) for text in texts] for name, texts in clean.items()} | typos
    with LocalEngine(workers=1) as engine:
        corpus_statistics(engine, pa.array, [([typed for pairs in sets.values() for typed, _ in pairs],)], folder)
    for name, pairs in sets.items():
        texts = pa.array([typed for typed, _ in pairs])
        detected = Proofreader(model, (), folder).detect(texts).to_pylist()
        mended = sum(text == meant for text, (_, meant) in zip(detected, pairs, strict=True))
        print(
            f"{name} ({len(texts):,}): the screen passes {Screen(folder).passages(texts).any(axis=1).mean():.2%}, "
            f"{sum(map(bool, detected)) / len(texts):.2%} are detected, "
            f"and {mended / len(texts):.2%} mended",
            flush=True,
        )


def main(root, model):
    chat = {
        name: chat_sets.distinct(load(root, chat_sets.MEASURE))
        for name, load in (("KdConv", chat_sets.kdconv), ("CrossWOZ", chat_sets.crosswoz), ("CPED", chat_sets.cped))
    }
    real = spelling_sets.cscd(root, "report")
    written = spelling_sets.marked(Path(__file__).with_name("spelling_chat.txt"))
    blind = [
        tuple(line.split("\t"))
        for line in Path(__file__).with_name("spelling_blind.tsv").read_text("utf-8").splitlines()
    ]
    report_correction("CSCD-NS", real, model)
    report_correction("A third of ECSpell", spelling_sets.ecspell(root, "*.test")[::3], model)
    report_correction("Written typos and their clean twins", with_clean_twins(written), model)
    report_correction("Blind typos and their clean twins", with_clean_twins(blind), model)
    for name, texts in chat.items():
        texts = texts[:: len(texts) // 1000][:1000]
        changed = sum(before != after for before, after in zip(texts, correct(texts, model=model), strict=True))
        print(f"{name} as it is ({len(texts):,}): {changed / len(texts):.2%} changed", flush=True)

    # A mistyped message must not have its original beside it in the corpus.
    made_up = mistyped(root, [text for texts in chat.values() for text in texts[:: len(texts) // 100]], seed=7)
    originals = {meant for _, meant in made_up}
    clean = {name: [text for text in texts if text not in originals][:3000] for name, texts in chat.items()}
    typos = {
        name: [(typed, meant) for typed, meant in pairs if typed != meant]
        for name, pairs in (
            ("Written typos", written),
            ("Blind typos", blind),
            ("Made-up typos", made_up),
            ("CSCD-NS's typos", real),
        )
    }
    with tempfile.TemporaryDirectory() as folder:
        os.environ["DUCKPREP_RESULTS_DIR"] = folder
        report_detection(clean, typos, model, Path(folder, "statistics"))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("root", type=Path)
    parser.add_argument("--model", default=BERT)
    main(**vars(parser.parse_args()))
