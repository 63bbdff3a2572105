"""The `duckprep` command. Only the module of the command that is asked for is imported."""

import argparse
import io
import sys
from collections.abc import Sequence
from importlib import import_module

import duckprep
from duckprep.core.exits import plain_errors

_COMMANDS = {
    "run": "turn chat logs into splits",
    "peek": "show how each file would be read",
    "init": "make a folder a DVC project, without running it",
    "score": "score model replies on the splits",
    "ratings": "export a sheet for people to rate, and read it back",
    "explain": "follow one dialogue from its raw line to its rows",
    "diff": "say what changed between two regenerations",
    "forget": "remove a customer or a dialogue from a project and its caches",
    "mask": "filter: mask each line's personal details",
    "segment": "filter: cut each line into words",
    "correct": "filter: correct each line's typos",
    "dialect": "filter: name each line's dialect",
    "mandarin": "filter: transcribe each line to Mandarin",
    "variants": "filter: paraphrase each line",
    "cache": "show or clear the cache of model results",
}

_EXAMPLES = """\
examples:
  duckprep run -o demo                       the synthetic sample, into demo/data/splits/
  duckprep peek logs/                        see how your own logs would be read
  duckprep run logs/ -o chat --limit 10      try ten of their dialogues
  duckprep run logs/ -o chat -S merge.similarity=0.6
  duckprep score chat/data/splits/test replies.txt
  echo 苹果手机壳发货了吗 | duckprep segment

`duckprep COMMAND --help` says more."""


def main(arguments: Sequence[str] | None = None) -> None:
    arguments = sys.argv[1:] if arguments is None else arguments
    # A filter answers in the encoding of the shell's pipes.
    is_filter = bool(arguments) and _COMMANDS.get(arguments[0], "").startswith("filter:")
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding=None if is_filter else "utf-8", errors="backslashreplace")
    with plain_errors():
        if arguments and arguments[0] in _COMMANDS:
            module = import_module(f"duckprep.cli.{arguments[0]}")
            parser = _parser(f"duckprep {arguments[0]}", module.__doc__)
            module.add_arguments(parser)
            module.run(parser.parse_args(arguments[1:]))
        else:
            _overview(arguments)


def _parser(name: str, description: str | None) -> argparse.ArgumentParser:
    return argparse.ArgumentParser(name, description=description, formatter_class=argparse.RawDescriptionHelpFormatter)


def _overview(arguments: Sequence[str]) -> None:
    parser = _parser("duckprep", duckprep.__doc__)
    parser.epilog = _EXAMPLES
    parser.add_argument("--version", action="version", version=f"duckprep {duckprep.__version__}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND")
    for name, summary in _COMMANDS.items():
        commands.add_parser(name, help=summary)
    parser.parse_args(arguments)
    parser.print_help()
