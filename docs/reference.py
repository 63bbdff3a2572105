"""Writes params.yaml and the reference pages from the declarations: `make reference`."""

import re
from itertools import groupby
from pathlib import Path

from duckprep.core import schemas
from duckprep.core.markdown import column_table, table
from duckprep.core.params import Params, file
from duckprep.core.params.listing import settings
from duckprep.ingest.sources.catalogue import shipped_sources

PARAMETERS = """\
# Parameters

Set them in `params.yaml`, or with `duckprep run -S NAME=VALUE`, which writes them there. An unknown or
out-of-range parameter is an error before any work starts. Paths in `params.yaml` are relative to the project;
paths on the command line are relative to where you type them. A model is a name on Hugging Face, with or
without `@revision`, or a folder.
"""

COLUMNS = f"""\
# Columns

Every file has `{schemas.FORMAT_KEY.decode()}`, now {schemas.FORMAT_VERSION}, in its Parquet metadata.
Files are compressed with zstd.

## The splits

`data/splits/train/`, `validation/`, `test/` and `adversarial/` share one schema, and hold only Parquet files.
An empty split is one file with no rows. `sample_id` is the dialogue's id, a colon and the place of the reply's
first message.
"""

CONVERSATIONS = """\
## The conversations

`data/splits/conversations/train/` and `validation/` hold the same replies with
[one row a conversation](training.md#conversations), or a piece of a long one.
"""

AUDIT = {
    "rejects": ("Records that could not be used.", schemas.REJECTS),
    "edits": ("What was repaired or masked.", schemas.EDITS),
    "cleaning": ("What each rule of the clean stage did to each message.", schemas.CLEANING),
    "merges": ("One row for each user message that follows another.", schemas.MERGES),
    "unanswered": ("Messages that are in no row's query or reply.", schemas.UNANSWERED),
    "dropped": ("Duplicates, leaks, and rows that a rule, an override or the cap dropped.", schemas.DROPPED),
}


def sources() -> str:
    """The page is written by hand, but for its first table."""
    rows = [(f"`{name}`", source.about, source.checked or "–") for name, source in shipped_sources().items()]
    listed = table(["Source", "What it reads", "Checked against"], rows)
    page = Path(__file__).with_name("sources.md").read_text("utf-8")
    return re.sub(r"(?m)(^\|.*\n)+", lambda _: f"{listed}\n", page, count=1)


def pages() -> dict[str, str]:
    parameters = PARAMETERS
    for group, members in groupby(settings(Params()), lambda setting: setting.name.rpartition(".")[0]):
        rows = [(f"`{s.name}`", f"`{file.spelled(s.value)}`", s.description.replace("|", r"\|")) for s in members]
        parameters += f"\n## {group or 'All stages'}\n\n{table(['Parameter', 'Default', 'Meaning'], rows)}\n"
    columns = f"{COLUMNS}\n{column_table(schemas.SAMPLES)}\n"
    columns += f"\n{CONVERSATIONS}\n{column_table(schemas.CONVERSATIONS)}\n"
    for name, (meaning, schema) in AUDIT.items():
        columns += f"\n## `data/audit/{name}.parquet`\n\n{meaning}\n\n{column_table(schema)}\n"
    return {
        "params.yaml": file.default_text(),
        "docs/parameters.md": parameters,
        "docs/columns.md": columns,
        "docs/sources.md": sources(),
    }


if __name__ == "__main__":
    for name, text in pages().items():
        (Path(__file__).parents[1] / name).write_text(text, "utf-8", newline="\n")
