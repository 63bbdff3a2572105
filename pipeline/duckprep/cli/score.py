"""Score model replies on a split, compare systems, and show where they fail.

  duckprep score data/splits/test replies.txt
  duckprep score data/splits old.jsonl new.jsonl --html scores.html

The floor beside a score is what the best constant reply gets.
With several files, each is compared with the first.
"""

import sys
from argparse import SUPPRESS, ArgumentParser, Namespace
from pathlib import Path

from duckprep.cli import scoring_options


def add_arguments(parser: ArgumentParser) -> None:
    scoring_options.add_arguments(parser)
    add = parser.add_argument
    add("--json", action="store_true", help="print everything as JSON; top-level bleu and floor are 0 to 100")
    add("--slices", action="store_true", help="print the scores by scene, dialect, category and context too")
    add("--html", metavar="FILE", type=Path, help="write a page with the heat map and the worst replies")
    add("-o", "--output", metavar="DIR", type=Path, help="write the page, the slices and each row's scores")
    add(
        "--resamples",
        metavar="N",
        type=int,
        default=SUPPRESS,
        help="for intervals; 0 for none (default: 1000)",
    )


def run(args: Namespace) -> None:
    from duckprep import scoring

    evaluation = scoring_options.evaluate(args, [args.html, args.output])
    if args.html:
        scoring.write_page(evaluation, args.html)
    if args.output:
        scoring.write_folder(evaluation, args.output)
    if args.json:
        sys.stdout.buffer.write(scoring.as_json(evaluation.results))
    else:
        print(scoring.describe(evaluation.results, args.slices))
    if page := args.html or (args.output and args.output / "index.html"):
        print(f"The page is {page}", file=sys.stderr)
