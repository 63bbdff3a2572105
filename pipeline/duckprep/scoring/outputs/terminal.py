"""Results as text for a terminal."""

import unicodedata
from collections.abc import Iterator, Sequence
from typing import Any

from duckprep.core.text.visible import visible
from duckprep.scoring.evaluation.resampling import is_significant
from duckprep.scoring.outputs.labels import (
    LABELS,
    factor_names,
    format_floor,
    format_interval,
    format_precision_recall,
    format_rows,
    format_score,
    scored_metrics,
)
from duckprep.scoring.settings import SLICE_METRICS


def describe(results: dict[str, Any], slices: bool = False) -> str:
    return printable(line for name, split in results["splits"].items() for line in _split(name, split, slices))


def printable(lines: Iterator[str]) -> str:
    return "\n".join(visible(line).rstrip() for line in lines).rstrip()


def table(rows: Sequence[Sequence[str]], align: str) -> Iterator[str]:
    """`align` has < or > for each column; its last mark goes on for the rest."""
    widths = [max(map(_width, column)) for column in zip(*rows, strict=True)]
    marks = align.ljust(len(widths), align[-1])
    for row in rows:
        gaps = (" " * (width - _width(cell)) for cell, width in zip(row, widths, strict=True))
        yield "  ".join(c + gap if mark == "<" else gap + c for c, gap, mark in zip(row, gaps, marks, strict=False))


def _width(text: str) -> int:
    return sum(1 + (unicodedata.east_asian_width(character) in "WF") for character in text)


def _split(name: str, split: dict[str, Any], slices: bool) -> Iterator[str]:
    sizes = "{rows:,} rows from {dialogues:,} dialogues, {exempt_rows:,} exempt".format_map(split)
    yield f"{name}: {sizes}" + (f", {split['stock_rows']:,} stock" if split["stock_rows"] else "")
    yield ""
    yield from _scores(split)
    yield ""
    if floor := split["floors"].get("bleu"):
        yield f"The floor is the score of the best constant reply. For BLEU that is: {visible(floor['reply'], 60)}"
    for system, own in split["systems"].items():
        details = own["bleu_details"]
        yield (
            f"{system}: precisions {' / '.join(f'{part:.1f}' for part in details['precisions'])}, "
            f"brevity penalty {details['brevity_penalty']:.3f} "
            f"({details['hypothesis_length']:,} tokens against {details['reference_length']:,})"
        )
    yield f"{split['reference_question_share']:.1%} of the references ask back."
    for found in split["comparisons"]:
        yield ""
        yield from _comparison(split, found)
    for system, own in split["systems"].items() if slices else ():
        yield ""
        yield from _slices(system, own)
    yield ""
    yield from (f"Note: {note}" for note in split["notes"])
    yield from (f"Note on {system}: {note}" for system, own in split["systems"].items() for note in own["notes"])
    yield f"Signature: {split['signature']}"
    yield ""


def _scores(split: dict[str, Any]) -> Iterator[str]:
    systems = split["systems"]
    rows = [
        [
            "",
            "rows",
            "floor",
            *(cell for name, own in systems.items() for cell in (name, "95% interval" * bool(own["intervals"]))),
        ]
    ]
    for metric in scored_metrics(split):
        rows.append([LABELS[metric].title, format_rows(split, metric), format_floor(split, metric)])
        for own in systems.values():
            rows[-1] += [
                format_score(own["scores"][metric], metric),
                format_interval(own["intervals"].get(metric), metric),
            ]
    if len(systems) == 1:
        (own,) = systems.values()
        rows = [
            [*row, format_precision_recall(own["scores"], metric)]
            for row, metric in zip(rows, ["", *scored_metrics(split)], strict=True)
        ]
    return table(rows, "<>>" + "><" * len(systems))


def _comparison(split: dict[str, Any], found: dict[str, Any]) -> Iterator[str]:
    yield found["verdict"]
    shares = [*found["gain_by_order"], found["gain_from_brevity"]]
    parts = zip(factor_names(len(shares) - 1), shares, strict=True)
    yield "By order: " + ", ".join(f"{name} {share:+z.2f}" for name, share in parts)
    rows = [["", "rows", "gain", "95% interval", "p"]]
    for metric in LABELS:
        if gain := found["metrics"].get(metric):
            p = "" if gain["p_value"] is None else f"{gain['p_value']:.3f}{' *' * is_significant(gain)}"
            rows.append(
                [
                    LABELS[metric].title,
                    format_rows(split, metric),
                    format_score(gain["gain"], metric, True),
                    format_interval(gain["interval"], metric),
                    p,
                ]
            )
    yield from table(rows, "<>><")


def _slice_score(part: dict[str, Any], metric: str) -> str:
    """With the number of rows behind it in brackets, where that is not all of the slice's."""
    count = part["rows_scored"][metric]
    return f"({count:,}) " * (count not in (0, part["rows"])) + format_score(part[metric], metric)


def _slices(system: str, own: dict[str, Any]) -> Iterator[str]:
    metrics = [metric for metric in SLICE_METRICS if metric in own["scores"]]
    rows = [[system, "", "rows", *(LABELS[metric].title for metric in metrics), "most missed"]]
    everything = {"all": [{**own, **own["scores"], "value": "", "rows": None}]}
    for dimension, parts in (everything | own["slices"]).items():
        for at, part in enumerate(parts):
            words = [visible(missed["ngram"], 20) for missed in part["missed"] if missed["order"] == 1]
            size = "" if part["rows"] is None else f"{part['rows']:,}"
            scores = (_slice_score(part, metric) for metric in metrics)
            rows.append([dimension * (at == 0), visible(part["value"], 30), size, *scores, " ".join(words[:5])])
    return table(rows, "<<>" + ">" * len(metrics) + "<")
