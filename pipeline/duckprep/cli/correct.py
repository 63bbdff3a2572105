"""Prints each line with its typos corrected by BERT.

echo 我想退活 | duckprep correct
"""

import argparse

from duckprep.cli import lines
from duckprep.core.default_models import BERT
from duckprep.spelling import correct


def add_arguments(parser: argparse.ArgumentParser) -> None:
    lines.add_input(parser)
    lines.add_protected_words(parser)
    parser.add_argument("--model", default=BERT, help="a name on Hugging Face or a folder (default: %(default)s)")


def run(args: argparse.Namespace) -> None:
    words = lines.protected_words(args)
    lines.filter_lines(args, lambda texts: correct(texts, model=args.model, lexicon=words))
