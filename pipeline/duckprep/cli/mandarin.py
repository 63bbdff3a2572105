"""Prints each line in Mandarin. Mandarin comes through unchanged.

echo 侬今朝吃啥额？ | duckprep mandarin
"""

import argparse

from duckprep.cli import lines
from duckprep.dialects import mandarin


def add_arguments(parser: argparse.ArgumentParser) -> None:
    lines.add_input(parser)
    lines.add_dialect_entries(parser)


def run(args: argparse.Namespace) -> None:
    lines.filter_lines(args, lambda texts: mandarin(texts, lexicon=args.lexicon))
