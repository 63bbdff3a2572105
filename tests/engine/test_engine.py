import os
import socket
from functools import partial

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from tasks import NUMBERS, die_once, fail_on_two, numbers, passed_on

from duckprep.core.atomic import atomic_write
from duckprep.core.errors import DuckprepError
from duckprep.core.storage import open_parquet
from duckprep.engine.cluster import RayEngine
from duckprep.engine.local import LocalEngine
from duckprep.engine.sinks import Exchange, File, Folder


@pytest.fixture(scope="module", params=["one process", "two processes", "ray"])
def any_engine(request):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PYTHONPATH", os.path.dirname(os.path.dirname(__file__)))
        patch.delenv("RAY_ADDRESS", raising=False)
        engines = {"one process": LocalEngine(1), "two processes": LocalEngine(2), "ray": RayEngine()}
        with engines[request.param] as engine:
            yield engine


def test_rows_keep_their_order_through_files_folders_and_exchanges(any_engine, tmp_path):
    exchange = Exchange(tmp_path / "exchange", NUMBERS, 3)
    sinks = {"a": Folder(tmp_path / "a", NUMBERS), "b": File(tmp_path / "b.parquet", NUMBERS), "c": exchange}
    counts = any_engine.run(numbers, [(0, 4), (4, 4), (4, 9)], sinks, "numbers")
    any_engine.run(passed_on, zip(exchange.buckets()), {"a": File(tmp_path / "d.parquet", NUMBERS)}, "buckets")

    def read(name):
        return pq.read_table(tmp_path / name)["n"].to_pylist()

    assert counts == {"rows": 9}
    assert read("a") == read("b.parquet") == list(range(9))
    assert read("d.parquet") == [0, 3, 6, 1, 4, 7, 2, 5, 8]
    assert len(list((tmp_path / "a").iterdir())) == 3
    assert sorted(path.name for path in tmp_path.iterdir()) == ["a", "b.parquet", "d.parquet", "exchange"]


def test_a_file_has_full_row_groups_whatever_the_tasks_give(monkeypatch, tmp_path):
    monkeypatch.setattr("duckprep.engine.sinks.ROW_GROUP_ROWS", 4)
    with LocalEngine(1) as engine:
        engine.run(numbers, [(0, 1), (1, 3), (3, 13), (13, 14)], {"a": File(tmp_path / "a", NUMBERS)}, "numbers")
    with pq.ParquetFile(tmp_path / "a") as file:
        assert [len(file.read_row_group(at)) for at in range(file.num_row_groups)] == [4, 4, 4, 2]
        assert file.read()["n"].to_pylist() == list(range(14))


def test_a_failure_keeps_its_message_and_publishes_nothing(any_engine, tmp_path):
    sinks = {"a": Folder(tmp_path / "a", NUMBERS), "b": File(tmp_path / "b.parquet", NUMBERS)}
    with pytest.raises(DuckprepError, match=r"^shard 2 is bad$"):
        any_engine.run(fail_on_two, zip(range(4)), sinks, "failing")
    assert [path.name for path in tmp_path.iterdir() if not path.name.startswith(".")] == []


def test_a_killed_worker_is_replaced_by_ray_and_reported_by_the_local_engine(any_engine, tmp_path):
    work, tasks = partial(die_once, tmp_path / "died"), [(n,) for n in range(4)]
    if isinstance(any_engine, LocalEngine):
        with LocalEngine(2) as engine, pytest.raises(DuckprepError, match="worker process died"):
            list(engine.map(work, tasks, "dying"))
    assert list(any_engine.map(work, tasks, "dying")) == [0, 1, 4, 9]
    assert (tmp_path / "died").exists()


def test_a_cluster_that_is_not_running_is_named(monkeypatch):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        monkeypatch.setenv("RAY_ADDRESS", f"127.0.0.1:{unused.getsockname()[1]}")
        with pytest.raises(DuckprepError, match=r"Cannot reach the Ray cluster at 127\.0\.0\.1"):
            list(RayEngine().map(abs, [(1,)], "test"))


def test_an_unfinished_output_leaves_the_old_one(tmp_path):
    path = tmp_path / "out.txt"
    path.write_text("old")
    with pytest.raises(KeyboardInterrupt), atomic_write(path) as draft:
        draft.write_text("half")
        raise KeyboardInterrupt
    assert [(file.name, file.read_text()) for file in tmp_path.iterdir()] == [("out.txt", "old")]


def test_a_later_format_is_refused(tmp_path):
    pq.write_table(pa.table({"n": [1]}, metadata={"duckprep.format": "3"}), tmp_path / "new.parquet")
    with pytest.raises(DuckprepError, match="newer than this duckprep"):
        open_parquet(tmp_path / "new.parquet")
