"""Says what changed between two regenerations: rows added, removed, changed or moved to another split, and
the parameters, models and inputs that differ. Rows that differ only in their tokens, or in their place in
the logs, are counted apart.

OLD and NEW are each a project, a splits folder, or a git revision of the project. A revision needs its
dvc.lock committed, and its splits in DVC's cache or remote. Rows are matched by sample_id.

  duckprep diff HEAD                the last commit against this project as it is now
  duckprep diff v1 v2 -o chat       two revisions of the project in chat/
  duckprep diff old-chat chat       two folders
"""

import argparse
import json
from pathlib import Path

from duckprep.core.errors import DuckprepError

_MOST_EXAMPLES = 1000


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("old", metavar="OLD", help="a project, a splits folder or a git revision")
    add("new", metavar="NEW", nargs="?", help="the same (default: the project as it is now)")
    add("-o", "--output", metavar="DIR", type=Path, default=Path(), help="the project (default: this folder)")
    add("--examples", metavar="N", type=int, default=3, help="rows to show of each kind (default: 3)")
    add("--json", action="store_true", help="print the counts and the examples, uncut, as JSON")


def run(args: argparse.Namespace) -> None:
    from duckprep.core.marker import is_project
    from duckprep.engine.local import LocalEngine
    from duckprep.inspection import compare, format_diff, splits_of

    if not 0 <= args.examples <= _MOST_EXAMPLES:
        raise DuckprepError(f"--examples must be from 0 to {_MOST_EXAMPLES:,}.")
    if "" in (args.old, args.new):
        raise DuckprepError("OLD or NEW is empty. Name a project, a splits folder or a git revision.")
    if args.new is None and not is_project(args.output):
        raise DuckprepError("Name NEW too, or run this in a project, or name the project with -o.")
    with (
        splits_of(args.old, args.output) as old,
        splits_of(args.new or str(args.output), args.output) as new,
        LocalEngine(workers=1) as engine,
    ):
        changes = compare(engine, old, new, args.examples)
    print(json.dumps(changes, ensure_ascii=False, indent=2) if args.json else format_diff(changes))
