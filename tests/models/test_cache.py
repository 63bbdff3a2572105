import sqlite3
import subprocess
import sys

import pytest

from duckprep.models import cache
from duckprep.models.converted import converted


@pytest.fixture(autouse=True)
def database(tmp_path, monkeypatch):
    monkeypatch.setenv("DUCKPREP_RESULTS_DIR", str(tmp_path / "results"))
    return tmp_path / "results/results.sqlite"


def ask(keys, namespace="n"):
    """What had to be computed. The results are always right."""
    computed = []

    def compute(missing):
        computed.extend(missing)
        return [key.encode() * 100 for key in missing]

    assert cache.remember(namespace, keys, compute) == [key.encode() * 100 for key in keys]
    return computed


def test_each_key_is_computed_once_in_each_namespace():
    assert ask(["a", "b", "a", ""]) == ["", "a", "b"]
    assert ask(["b", "c", ""]) == ["c"]
    assert ask(["b"], "other") == ["b"]
    cache.clear()
    assert ask(["b"]) == ["b"]


def test_a_changed_value_is_computed_again(database):
    ask(["a", "b"])
    with sqlite3.connect(database) as connection:
        connection.execute("UPDATE results SET value = x'00' WHERE rowid = 1")
    assert ask(["a", "b"]) == ["a"]


@pytest.mark.parametrize("kept", [0, 100, 5000])
def test_a_damaged_file_is_started_again(database, kept):
    keys = [str(number) for number in range(500)]
    ask(keys)
    database.write_bytes(database.read_bytes()[:kept] + b"\xff" * 9000)
    assert ask(keys) == keys
    assert ask(keys) == []


def test_a_cache_that_cannot_be_written_is_done_without(database):
    database.parent.write_text("a file where the folder should be")
    assert ask(["a"]) == ask(["a"]) == ["a"]


def test_the_oldest_results_make_room(database, monkeypatch):
    monkeypatch.setenv("DUCKPREP_CACHE_GB", str(2 / 1024))
    for batch in range(20):
        ask([f"{batch}-{number}" for number in range(500)])
    assert database.stat().st_size < 2.5 * 2**20
    assert ask(["0-0", "19-0"]) == ["0-0"]


def test_concurrent_runs_share_it():
    code = """
from duckprep.models.cache import remember
for start in range(0, 3000, 100):
    keys = [str(n) for n in range(start, start + 100)]
    assert remember("n", keys, lambda new: [k.encode() * 100 for k in new]) == [k.encode() * 100 for k in keys]
"""
    assert [run.wait() for run in [subprocess.Popen([sys.executable, "-c", code]) for _ in range(3)]] == [0] * 3
    assert ask([str(number) for number in range(3000)]) == []


def test_a_damaged_conversion_is_made_again(tmp_path, monkeypatch):
    monkeypatch.setenv("DUCKPREP_CACHE_DIR", str(tmp_path))
    made = []

    def make(folder):
        made.append((folder / "weights").write_text("right"))

    folder = converted("key", make)
    assert (converted("key", make), len(made)) == (folder, 1)
    (folder / "weights").write_text("damaged")
    assert (converted("key", make) / "weights").read_text() == "right"
