"""Builds the tables that ingest writes, for the tests of later stages."""

import pyarrow as pa

from duckprep.schemas import DIALOGUES
from duckprep.shards.storage import shard_name, write_table


def user(text, time_ms=None, **more):
    return {"role": "user", "text": text, "time_ms": time_ms, **more}


def agent(text, time_ms=None, **more):
    return {"role": "assistant", "text": text, "time_ms": time_ms, **more}


def dialogue(name, *turns, **more):
    """Plain strings alternate, the user first."""
    turns = [
        (agent if at % 2 else user)(turn) if isinstance(turn, str) else turn for at, turn in enumerate(turns)
    ]
    return {"dialogue_id": name, "turns": turns, "source_file": "log.jsonl", "source_line": 1, **more}


def as_table(dialogues):
    return pa.Table.from_pylist(dialogues, DIALOGUES)


def write_shards(folder, tables):
    folder.mkdir(parents=True)
    for index, table in enumerate(tables):
        write_table(table, folder / shard_name(index))
    return folder
