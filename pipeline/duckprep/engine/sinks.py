"""Where the tables that tasks return are written."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pyarrow as pa

from duckprep.core.atomic import atomic_write, scratch
from duckprep.core.storage import ROW_GROUP_ROWS, parquet_writer, read_table, shard_name, shard_paths, write_table
from duckprep.core.text.lists import offsets_of
from duckprep.engine.sources import Source


@dataclass(frozen=True)
class Sink(ABC):
    path: Path
    schema: pa.Schema

    @contextmanager
    def staging(self) -> Iterator[Path]:
        """The folder that tasks write into; it is published if the block succeeds."""
        with atomic_write(self.path) as folder:
            folder.mkdir()
            yield folder

    @abstractmethod
    def write(self, table: pa.Table, folder: Path, task: int) -> None: ...

    def conform(self, table: pa.Table) -> pa.Table:
        return table.select(self.schema.names).cast(self.schema)


class Folder(Sink):
    """One shard for each task, with or without rows, so that it lines up with the task's inputs."""

    def write(self, table: pa.Table, folder: Path, task: int) -> None:
        _write_shard(self.conform(table), folder / shard_name(task))


class File(Sink):
    """One Parquet file with the rows of all tasks, in task order."""

    def write(self, table: pa.Table, folder: Path, task: int) -> None:
        if len(table):
            _write_shard(self.conform(table), folder / shard_name(task))

    @contextmanager
    def staging(self) -> Iterator[Path]:
        with scratch(self.path) as folder:
            yield folder
            with atomic_write(self.path) as draft, parquet_writer(draft, self.schema) as writer:
                # Full row groups, since a reader pays for each one however few rows it has.
                waiting = self.schema.empty_table()
                for path in shard_paths(folder):
                    waiting = pa.concat_tables([waiting, read_table(path).cast(self.schema)])
                    while len(waiting) >= ROW_GROUP_ROWS:
                        writer.write_table(waiting[:ROW_GROUP_ROWS])
                        waiting = waiting[ROW_GROUP_ROWS:]
                if len(waiting):
                    writer.write_table(waiting)


def _write_shard(table: pa.Table, path: Path) -> None:
    # Atomic, so that a retried task never finds a half-written file from its first attempt.
    with atomic_write(path) as draft:
        write_table(table, draft)


@dataclass(frozen=True)
class Exchange(Sink):
    """Regroups rows: each goes to the bucket that its extra column `bucket` names, modulo `count`."""

    count: int

    def write(self, table: pa.Table, folder: Path, task: int) -> None:
        if not len(table):
            return
        buckets = (table["bucket"].to_numpy().astype(np.uint64) % np.uint64(self.count)).astype(np.int64)
        rows = self.conform(table).take(np.argsort(buckets, kind="stable")).combine_chunks()
        bounds = offsets_of(np.bincount(buckets, minlength=self.count))
        with atomic_write(folder / f"{task:08d}.arrow") as draft, pa.ipc.new_file(draft, self.schema) as writer:
            batch = rows.to_batches()[0]
            for start, size in zip(bounds[:-1], np.diff(bounds), strict=True):
                writer.write_batch(batch.slice(start, size))

    def buckets(self) -> list["Bucket"]:
        """The buckets, as inputs for later tasks. A bucket's rows keep the order of the tasks that wrote them."""
        return [Bucket(self.path.absolute(), self.schema, index) for index in range(self.count)]


@dataclass(frozen=True)
class Bucket(Source):
    folder: Path
    schema: pa.Schema
    index: int

    def load(self) -> pa.Table:
        batches = []
        for path in sorted(self.folder.glob("*.arrow")):
            with pa.OSFile(str(path)) as file:
                batches.append(pa.ipc.open_file(file).get_batch(self.index))
        return pa.Table.from_batches(batches, self.schema).combine_chunks()
