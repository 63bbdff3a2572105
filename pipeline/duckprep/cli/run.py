"""Turns chat logs into Parquet splits in DIR/data/splits/, by `dvc repro` in the project DIR.

DIR is made a project if it is not one. Inputs and -S values are kept in DIR/params.yaml, so a later run
need not repeat them, and only the stages that a change affects run again.

  duckprep run -o demo
  duckprep run logs/ 'more/*.csv' -o chat --limit 10
  duckprep run -o chat -S merge.max_gap_ms=1500 -S ingest.group_field=user_id
"""

import argparse
import gc
from pathlib import Path

from duckprep.core.layout import Layout
from duckprep.project import running
from duckprep.report import summary


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "inputs",
        metavar="INPUT",
        nargs="*",
        help="files, folders or globs; with none, the project's own (the sample, in a new project)",
    )
    parser.add_argument("-o", "--output", metavar="DIR", type=Path, required=True, help="the project folder")
    parser.add_argument(
        "-S",
        "--set",
        metavar="NAME=VALUE",
        action="append",
        default=[],
        help="set a parameter of params.yaml",
    )
    parser.add_argument("--limit", metavar="N", type=int, help="try only the first N dialogues, for this run")
    parser.add_argument("-v", "--verbose", action="store_true", help="show DVC's own messages and commands")


def run(args: argparse.Namespace) -> None:
    running.run(args.output, args.inputs, args.set, args.limit, args.verbose)
    print(summary(Layout.of(args.output)))
    # Or Python would spend a third of a second at exit, looking for garbage among DVC's objects.
    gc.freeze()
