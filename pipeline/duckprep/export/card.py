"""The files that describe the splits: Hugging Face's dataset card and LLaMA-Factory's dataset list."""

import json
import re
from collections.abc import Mapping
from typing import Any

from duckprep.core.markdown import column_table, table
from duckprep.core.schemas import CONVERSATIONS, SAMPLES, SPLITS

_MOST_INPUTS_LISTED = 50

_LIMITS = """\
- Names, addresses, phone numbers, e-mail addresses, documents, bank cards, accounts, plates and passwords are
  masked, unless the parameters above turn that off. Some are missed: read the data before you publish it.
- Variants, Mandarin transcriptions and corrections are made by rules and models, and some are wrong. The
  first reference is always the reply as it was written.
- Where the logs have no times, the text alone decides which messages are merged.
- Scores are comparable only on the same rows and the same `segmenter/`.
- duckprep does not know the licence of the logs."""


def _filled(manifest: Mapping[str, Any]) -> list[str]:
    """Loaders fail on a listed split that has no rows."""
    return [split for split in SPLITS if manifest["splits"][split]["samples"]]


def _filled_conversations(manifest: Mapping[str, Any]) -> list[str]:
    return [split for split, counts in manifest["conversations"].items() if counts["rows"]]


def _config(name: str, folder: str, splits: list[str]) -> str:
    files = "".join(f"  - split: {split}\n    path: {folder}{split}/*.parquet\n" for split in splits)
    return f"- config_name: {name}\n  data_files:\n{files}"


def _code(value: object) -> str:
    """Users' text as a code span, whatever it holds."""
    text = json.dumps(value, ensure_ascii=False).replace("|", r"\|")
    fence = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    return f"{fence}{text}{fence}"


def dataset_card(manifest: Mapping[str, Any]) -> str:
    configs = _config("default", "", _filled(manifest))
    if filled := _filled_conversations(manifest):
        configs += _config("conversations", "conversations/", filled)
    conversations = [
        (split, *(f"{row[name]:,}" for name in ("rows", "replies", "over_budget")))
        for split, row in manifest["conversations"].items()
    ]
    counts = [(split, f"{row['samples']:,}", f"{row['dialogues']:,}") for split, row in manifest["splits"].items()]
    inputs = [(_code(file["name"]), f"{file['dialogues']:,}", file["masked_hash"]) for file in manifest["inputs"]]
    unlisted = max(0, len(inputs) - _MOST_INPUTS_LISTED)
    return f"""\
---
language:
- zh
task_categories:
- text-generation
tags:
- duckprep
configs:
{configs}---

# Chinese chat splits

Made by duckprep {manifest["duckprep"]}, in format {manifest["format"]}. A row is one reply, with what led up to it.

{table(["Split", "Samples", "Dialogues"], counts)}

Load them with `datasets.load_dataset(FOLDER)`, or one with `pandas.read_parquet("FOLDER/train")`.

## Columns

{column_table(SAMPLES)}

## Conversations

`datasets.load_dataset(FOLDER, "conversations")` gives the same replies with one row a conversation, or a piece of a
long one. Train only on messages of `weight` 1: the other replies were dropped, or are repeated as context. ms-swift
does so by itself, through `loss`. TRL and LLaMA-Factory read neither field, and train on every reply unless you make
the mask yourself.

{table(["Split", "Rows", "Replies of weight 1", "Rows over `export.max_length`"], conversations)}

{column_table(CONVERSATIONS)}

## Parameters

{table(["Parameter", "Value"], [(f"`{name}`", _code(value)) for name, value in manifest["parameters"].items()])}

## Models

{table(["Used for", "Model and revision"], [(f"`{use}`", _code(name)) for use, name in manifest["models"].items()])}

## Inputs

{table(["File", "Dialogues", "Hash of their masked text and times"], inputs[:_MOST_INPUTS_LISTED])}
{f"{chr(10)}`manifest.json` lists {unlisted:,} more.{chr(10)}" if unlisted else ""}
## Limits

{_LIMITS}
"""


def llama_factory_datasets(manifest: Mapping[str, Any]) -> dict[str, Any]:
    tags = {
        "role_tag": "role",
        "content_tag": "content",
        "user_tag": "user",
        "assistant_tag": "assistant",
        "system_tag": "system",
    }
    shape = {"formatting": "sharegpt", "columns": {"messages": "messages"}, "tags": tags}
    folders = {f"duckprep_{split}": split for split in _filled(manifest)}
    # This list has no way to name a weight, so the name that users type carries the warning.
    for split in _filled_conversations(manifest):
        folders[f"duckprep_conversations_{split}_ignoring_weights"] = f"conversations/{split}"
    return {name: {"file_name": folder, **shape} for name, folder in folders.items()}
