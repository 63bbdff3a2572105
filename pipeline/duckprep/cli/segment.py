"""Prints each line's words, separated by spaces.

echo 苹果手机壳发货了吗 | duckprep segment
"""

import argparse
from pathlib import Path

from duckprep.cli import lines
from duckprep.segmentation import Segmenter

# Below this many lines, importing Arrow's kernels takes longer than joining in Python.
_FEW_LINES = 1000


def add_arguments(parser: argparse.ArgumentParser) -> None:
    lines.add_input(parser)
    lines.add_protected_words(parser)
    parser.add_argument("--model", metavar="DIR", type=Path, help="a corpus's segmenter, such as data/splits/segmenter")


def run(args: argparse.Namespace) -> None:
    segmenter = Segmenter.load(args.model).with_words(lines.protected_words(args))

    def work(texts: list[str]) -> list[str]:
        words = segmenter.segment(texts)
        if len(texts) < _FEW_LINES:
            return [" ".join(row) for row in words.to_pylist()]
        import pyarrow.compute as pc

        return pc.binary_join(words, " ").to_pylist()

    lines.filter_lines(args, work)
