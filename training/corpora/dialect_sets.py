"""The public dialect sentences, divided into a side to study and a side only to measure on."""

import csv
import re
from dataclasses import dataclass
from pathlib import Path

import opencc

_simplify = opencc.OpenCC("t2s").convert


@dataclass
class Side:
    sentences: dict[str, list[str]]
    pairs: dict[str, list[tuple[str, str]]]


def bare(text):
    """In Simplified script, without punctuation or spaces."""
    return re.sub(r"[\W_]", "", _simplify(text))


def _studied(index):
    return index // 4 % 2 == 0


def hkcancor(corpora, study):
    """Real Cantonese speech. Every fourth block of 200 utterances is only to measure on."""
    lines = Path(corpora, "segmentation/hkcancor/hkcancor.seg.txt").read_text("utf-8").splitlines()
    return [line.replace(" ", "") for index, line in enumerate(lines) if (index // 200 % 4 < 3) == study]


def load(corpora, study):
    """Blocks of four lines go to the two sides in turn. A sentence of a parallel row follows that row."""
    folder = Path(corpora) / "dialect"
    with (folder / "tatoeba/parallel.csv").open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    twins = {bare(text): _studied(index) for index, row in enumerate(rows) for text in row.values()}
    rows = [row for index, row in enumerate(rows) if _studied(index) == study]
    sentences, pairs = {}, {}
    for code in ("wuu", "yue", "cmn"):
        lines = (folder / f"tatoeba/{code}.txt").read_text("utf-8").splitlines()
        sentences[f"tatoeba {code}"] = [
            line for index, line in enumerate(lines) if twins.get(bare(line), _studied(index)) == study
        ]
    for code in ("wuu", "yue"):
        pairs[f"tatoeba {code}"] = [(row[f"{code}_sentence"], row["cmn_sentence"]) for row in rows]
    lines = (folder / "ud-parallel/yue_cmn.tsv").read_text("utf-8").splitlines()
    rows = [line.split("\t") for index, line in enumerate(lines) if _studied(index) == study]
    pairs["ud yue"] = [(spoken, written) for _, spoken, written in rows]
    # Up to sentence 650 the Mandarin is film subtitles; after it, a council's edited minutes.
    for part, films in (("films", True), ("council", False)):
        pairs[f"ud yue, {part}"] = [(row[1], row[2]) for row in rows if (int(row[0][3:]) <= 650) == films]
    sentences["ud yue"] = [spoken for spoken, _ in pairs["ud yue"]]
    sentences["ud cmn"] = [written for _, written in pairs["ud yue"]]
    return Side(sentences, pairs)
