"""Prints each line's words, separated by spaces.

echo 苹果手机壳发货了吗 | duckprep segment
"""

import argparse
from pathlib import Path

import pyarrow.compute as pc

from duckprep.cli import lines
from duckprep.segmentation import Segmenter


def add_arguments(parser: argparse.ArgumentParser) -> None:
    lines.add_input(parser)
    lines.add_protected_words(parser)
    parser.add_argument(
        "--model", metavar="DIR", type=Path, help="a corpus's segmenter, such as data/splits/segmenter"
    )


def run(args: argparse.Namespace) -> None:
    segmenter = Segmenter.load(args.model).with_words(lines.protected_words(args))
    lines.filter_lines(args.files, lambda texts: pc.binary_join(segmenter.segment(texts), " ").to_pylist())
