"""Prints each line's paraphrases, separated by tabs and without the line itself.

A line with no faithful paraphrase gives an empty line.

  echo 您的快递明天上午就能送到。 | duckprep variants
"""

import argparse
from pathlib import Path

from duckprep.cli import lines
from duckprep.core.default_models import SENTENCE_BERT
from duckprep.paraphrase import variants


def add_arguments(parser: argparse.ArgumentParser) -> None:
    lines.add_input(parser)
    lines.add_protected_words(parser)
    parser.add_argument("--count", metavar="N", type=int, default=3, help="the most for a line (default: 3)")
    parser.add_argument("--thesaurus", metavar="FILE", type=Path, help="further synonyms, in Cilin's format")
    parser.add_argument("--knowledge", metavar="FILE", type=Path, help="a knowledge base of triples")
    parser.add_argument("--parser", metavar="FILE", type=Path, help="a UDPipe model in place of the shipped one")
    parser.add_argument("--model", default=SENTENCE_BERT, help="the sentence-transformers model or its folder")


def run(args: argparse.Namespace) -> None:
    options = {name: getattr(args, name) for name in ("count", "thesaurus", "knowledge", "parser", "model")}
    words = lines.protected_words(args)

    def work(texts: list[str]) -> list[str]:
        found = variants(texts, lexicon=words, **options)
        # A tab inside a variant would read as the start of the next.
        return ["\t".join(text.replace("\t", " ") for text in row) for row in found]

    lines.filter_lines(args, work)
