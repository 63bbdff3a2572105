"""Makes DIR a DVC project for the installed package, with the synthetic sample as its input.

Then edit DIR/params.yaml and run `dvc repro` there, or `duckprep run -o DIR`.
"""

import argparse
from pathlib import Path

from duckprep.project.creation import create


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", metavar="DIR", type=Path, help="made if it does not exist")


def run(args: argparse.Namespace) -> None:
    create(args.folder)
    print(f"{args.folder} is a duckprep project. Name your logs under ingest.inputs in its params.yaml,")
    print("then run `dvc repro` there.")
