"""Rebuilds the spelling corrector's data files: `python -m training.spelling.train CORPORA`.

Each step needs those before it, and the trigram model. On a CPU the adapter takes about an hour; a GPU is used if
there is one.
"""

import argparse
import warnings
from pathlib import Path

from duckprep.core.default_models import BERT
from duckprep.core.npz import write_arrays
from duckprep.models import hub
from duckprep.spelling.bert import ADAPTER_FILE, Bert
from duckprep.spelling.confusions import FORMAT
from duckprep.spelling.corrector import ADAPTED, PLAIN
from duckprep.spelling.habits import HABITS_FILE
from duckprep.spelling.ranker import RANKERS_FILE
from training.corpora import spelling_sets
from training.spelling import channel, dictionary, habits, rankers, sets

STEPS = ("confusions", "dictionary", "habits", "adapter", "rankers")


def fit_adapter(root: Path) -> None:
    import torch

    from training.spelling.adapter import Recipe, Student

    device = "cuda" if torch.cuda.is_available() else "cpu"
    student = Student(hub.locate(BERT).folder, Recipe(), device)
    student.study(sets.lessons(root), workers=10 if device == "cuda" else 0)
    write_arrays(ADAPTER_FILE, FORMAT, **student.arrays())


def fit_rankers(root: Path) -> None:
    trials = sets.trials(root)
    # Without the adapter far more is in doubt, and each doubt costs a pass of BERT.
    steps = {"cscd": 6, "ecspell": 6, "idioms": 6, "clean": 3}
    fewer = {name: pairs[:: steps.get(name, 1)] for name, pairs in trials.items()}
    arrays = {}
    for bert, method, some in ((Bert(BERT), ADAPTED, trials), (Bert(BERT, adapt=False), PLAIN, fewer)):
        read = [rankers.read(bert, method, name, pairs, trials["cscd"]) for name, pairs in some.items()]
        with warnings.catch_warnings(action="ignore"):  # The rankers are stopped early on purpose.
            arrays |= rankers.fit(bert, method, read)
    write_arrays(RANKERS_FILE, FORMAT, **arrays)


def main(root: Path, steps: list[str], share: Path) -> None:
    if "confusions" in steps:
        channel.build(root, share)
    if "dictionary" in steps:
        dictionary.build()
    if "habits" in steps:
        write_arrays(HABITS_FILE, FORMAT, counts=habits.counted(spelling_sets.cscd(root, "train")))
    if "adapter" in steps:
        fit_adapter(root)
    if "rankers" in steps:
        fit_rankers(root)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("root", type=Path, metavar="CORPORA")
    parser.add_argument("--steps", nargs="+", choices=STEPS, default=STEPS)
    parser.add_argument("--share", type=Path, default=Path("/usr/share"), help="where Unihan and the font are")
    main(**vars(parser.parse_args()))
