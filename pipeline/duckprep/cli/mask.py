"""Prints each line with its personal details replaced by tokens such as [PHONE].

echo 我叫赵敏，电话13812340061 | duckprep mask
"""

import argparse
from pathlib import Path

from duckprep.cli import lines
from duckprep.masking import KINDS, Masker


def add_arguments(parser: argparse.ArgumentParser) -> None:
    lines.add_input(parser)
    parser.add_argument(
        "--off", metavar="KINDS", action="append", default=[], help=f"kinds to leave, of {','.join(KINDS)}"
    )
    for name, content in (
        ("words", "further words to mask"),
        ("patterns", "further regular expressions to mask"),
        ("keep", "texts that are never masked"),
    ):
        parser.add_argument(
            f"--{name}", metavar="FILE", type=Path, action="append", default=[], help=f"{content}, one a line"
        )


def run(args: argparse.Namespace) -> None:
    off = [kind.strip().lower() for kinds in args.off for kind in kinds.split(",")]
    masker = Masker(off, args.words, args.patterns, args.keep)
    lines.filter_lines(args, lambda texts: masker.lines(texts).to_pylist())
