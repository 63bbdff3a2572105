"""Prints each line's dialect: cmn (Mandarin), wuu, yue, nan, sichuan or dongbei.

echo 侬今朝吃啥额？ | duckprep dialect
"""

import argparse

from duckprep.cli import lines
from duckprep.dialects import dialect


def add_arguments(parser: argparse.ArgumentParser) -> None:
    lines.add_input(parser)
    lines.add_dialect_entries(parser)


def run(args: argparse.Namespace) -> None:
    lines.filter_lines(args, lambda texts: dialect(texts, lexicon=args.lexicon))
