import json
import shutil
import tempfile
from pathlib import Path
from unittest.mock import patch

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from dulwich import porcelain
from hypothesis import given, settings
from hypothesis import strategies as st

from duckprep.core.schemas import MESSAGES, SAMPLES, SPLITS, TRIPLES
from duckprep.inspection import compare, row_changes
from duckprep.inspection.digests import digest

MANIFEST = {"duckprep": "1", "parameters": {"merge.similarity": 0.65}, "models": {}, "inputs": []}


def write(folder, rows, schema=SAMPLES, **manifest):
    """`rows` gives each sample's split and columns, by its id."""
    for split in SPLITS:
        (folder / split).mkdir(parents=True)
        own = [{"sample_id": name, **columns} for name, (where, columns) in rows.items() if where == split]
        pq.write_table(pa.Table.from_pylist(own, schema), folder / split / "part-0.parquet", row_group_size=3)
    (folder / "manifest.json").write_text(json.dumps(MANIFEST | manifest))
    return folder


@pytest.fixture
def pair(tmp_path):
    long = "很长" * 200
    old = {
        "same:1": ("adversarial", {"query": "侬好"}),
        "gone:1": ("train", {"query": "在吗", "reply": "在\x1b[2J"}),
        "shifted:1": ("train", {"source_line": 1}),
        "recut:1": ("train", {"reply_tokens": ["手机壳"], "source_line": 3}),
        "edited:1": ("train", {"query": long + "退活", "source_line": 5}),
        "moved:1": ("train", {"query": "包邮吗"}),
    }
    new = {
        "same:1": old["same:1"],
        "shifted:1": ("train", {"source_line": 2}),
        "recut:1": ("train", {"reply_tokens": ["手机", "壳"], "source_line": 4}),
        "edited:1": ("train", {"query": long + "退货", "source_line": 6}),
        "moved:1": ("test", {"query": "包邮吗"}),
        "new:1": ("validation", {"query": "几点发货"}),
    }
    files = [{"name": name, "masked_hash": content} for name, content in ["a1", "b1", "b2", "c1"]]
    return (
        write(tmp_path / "old", old, inputs=files[:2]),
        write(tmp_path / "new", new, inputs=files[2:], parameters={"merge.similarity": 0.5}),
    )


def test_each_kind_of_change_as_json(duckprep, pair):
    found = duckprep("diff", *pair, "--json")
    assert not found["same_rows"]
    assert found["rows"] == {
        "added": 1,
        "removed": 1,
        "changed": 1,
        "moved": 1,
        "unchanged": 1,
        "tokens_only": 1,
        "source_only": 1,
    }
    assert found["changed_columns"] == {"query": 1}
    assert found["moves"] == [{"from": "train", "to": "test", "rows": 1}]
    assert found["parameters"] == {"merge.similarity": {"old": 0.65, "new": 0.5}}
    assert found["inputs"] == {"added": ["c"], "removed": ["a"], "changed": ["b"]}
    assert {kind: [row["sample_id"] for row in rows] for kind, rows in found["examples"].items()} == {
        "added": ["new:1"],
        "removed": ["gone:1"],
        "changed": ["edited:1"],
        "moved": ["moved:1"],
        "tokens_only": ["recut:1"],
    }


def test_each_kind_of_change_as_text(duckprep, pair):
    text = duckprep("diff", *pair)
    assert text.startswith("Rows: 1 added, 1 removed, 1 changed, 1 moved.\nRows that differ in their tokens alone: 1.")
    assert text.endswith("Rows that differ in source_file or source_line alone: 1.\n")
    assert text.count("source_line") == 1
    assert "segmenter" not in text
    for part in (
        "merge.similarity: 0.65 → 0.5",
        "inputs changed: b",
        "moved:1  train → test",
        '退活" → …',
        "\\x1b",
    ):
        assert part in text
    assert max(map(len, text.splitlines())) < 110
    assert "moved:1" not in duckprep("diff", *pair, "--examples", 0)


def test_rows_that_only_stand_elsewhere_in_the_logs_are_not_changed(duckprep, tmp_path):
    old = write(tmp_path / "old", {f"d:{n}": ("train", {"source_line": n + 16}) for n in range(5)})
    new = write(tmp_path / "new", {f"d:{n}": ("train", {"source_line": n, "source_file": "b"}) for n in range(5)})
    first, *_, last = duckprep("diff", old, new).splitlines()
    assert first == "No row was added, removed, changed or moved."
    assert last == "Rows that differ in source_file or source_line alone: 5."
    assert not duckprep("diff", old, new, "--json")["same_rows"]


def test_a_new_segmenter_is_said_at_the_top(duckprep, tmp_path):
    old, new = (
        write(tmp_path / name, {"d:1": ("test", {"query_tokens": tokens})}, models={"segmenter": name})
        for name, tokens in {"crf1-a": ["手机壳"], "crf1-b": ["手机", "壳"]}.items()
    )
    text = duckprep("diff", old, new)
    assert text.startswith("No row was added, removed, changed or moved.\nThe segmenter changed")
    assert 'query_tokens: ["手机壳"] → ["手机", "壳"]' in text


def test_the_same_rows(duckprep, project):
    text = duckprep("diff", project, project / "data/splits")
    assert "The rows are the same" in text
    assert "So are the parameters" in text


def test_a_column_that_only_one_side_has(duckprep, tmp_path):
    rows = {"d:1": ("train", {"query": "在吗"})}
    older = write(tmp_path / "old", rows, SAMPLES.remove(SAMPLES.get_field_index("scene")))
    found = duckprep("diff", older, write(tmp_path / "new", rows), "--json")
    assert (found["added_columns"], found["rows"]["unchanged"], found["same_rows"]) == (["scene"], 1, False)


TEXTS = st.sampled_from(["", "a", "b", "ab", "\0"])
VALUES = {
    "reply": st.sampled_from([None, "a"]),
    "references": st.sampled_from([None, []]),
    "reply_tokens": st.sampled_from([["ab"], ["a", "b"]]),
    "source_line": st.integers(1, 2),
}
SIDES = st.dictionaries(
    st.sampled_from("abcdefghij"), st.tuples(st.sampled_from(SPLITS), st.fixed_dictionaries(VALUES))
)


@settings(max_examples=25)
@given(SIDES, SIDES, SIDES)
def test_the_counts_are_those_of_a_plain_comparison(engine, shared, old, new):
    old, new = shared | old, shared | new
    with tempfile.TemporaryDirectory() as folder, patch.object(row_changes, "ROWS_PER_BUCKET", 3):
        found = compare(engine, write(Path(folder, "old"), old), write(Path(folder, "new"), new), examples=10)
    both = old.keys() & new.keys()
    differing = {name: {key for key in VALUES if old[name][1][key] != new[name][1][key]} for name in both}
    expected = {
        "added": new.keys() - both,
        "removed": old.keys() - both,
        "changed": {name for name in both if differing[name] & {"reply", "references"}},
        "tokens_only": {name for name in both if differing[name] - {"source_line"} == {"reply_tokens"}},
        "moved": {name for name in both if old[name][0] != new[name][0]},
    }
    assert {kind: {row["sample_id"] for row in rows} for kind, rows in found["examples"].items()} == expected
    unchanged = sum(old[name] == new[name] for name in both)
    counts = {kind: len(names) for kind, names in expected.items()}
    source_only = list(differing.values()).count({"source_line"})
    assert found["rows"] == {**counts, "unchanged": unchanged, "source_only": source_only}
    for row in found["splits"].values():
        assert row["old"] + row["added"] - row["removed"] + row["moved_in"] - row["moved_out"] == row["new"]


@pytest.mark.parametrize(
    ("kind", "values"),
    [
        (TRIPLES, st.lists(st.none() | st.lists(st.none() | TEXTS, max_size=2), max_size=2)),
        (MESSAGES, st.lists(st.fixed_dictionaries({"role": TEXTS, "content": TEXTS}), max_size=2)),
        (pa.int64(), st.integers(-2, 12)),
        (pa.bool_(), st.booleans()),
    ],
)
@given(data=st.data())
def test_digests_are_equal_just_when_values_are(kind, values, data):
    column = pa.array(data.draw(st.lists(st.none() | values, min_size=2, max_size=30)), kind)[1:]
    hashes, spelled = digest(column).tolist(), list(map(repr, column.to_pylist()))
    assert len(set(hashes)) == len(set(spelled)) == len(set(zip(hashes, spelled, strict=True)))


@pytest.fixture(params=["its own repository", "a larger repository"])
def committed(request, project, tmp_path, monkeypatch):
    """A copy of the sample's project with its run committed, as the current folder."""
    ignored = shutil.ignore_patterns(".git")
    folder = shutil.copytree(project, tmp_path / "chat", ignore=ignored, copy_function=shutil.copyfile)
    monkeypatch.chdir(folder)
    with porcelain.init(folder if request.param == "its own repository" else tmp_path) as git:
        for names in (["dvc.yaml", "params.yaml", ".dvc/config"], ["dvc.lock"]):
            porcelain.add(git, [str(folder / name) for name in names])
            porcelain.commit(git, b"Run", author=b"A <a@example.com>", committer=b"A <a@example.com>")
    return folder


def test_a_git_revision_against_the_project_as_it_is_now(duckprep, committed, monkeypatch):
    (path,) = (committed / "data/splits/test").iterdir()
    rows = pq.read_table(path)
    pq.write_table(rows[2:], path)
    removed = duckprep("diff", "HEAD", "--json")["examples"]["removed"]
    assert [row["sample_id"] for row in removed] == rows["sample_id"][:2].to_pylist()
    monkeypatch.chdir(committed.parent)
    assert duckprep("diff", "chat", "HEAD", "-o", "chat", "--json")["rows"]["added"] == 2


def test_revisions_that_have_no_splits_to_give(duckprep, committed):
    with pytest.raises(SystemExit, match="v9 is not a project, a splits folder or a git revision"):
        duckprep("diff", "v9")
    with pytest.raises(SystemExit, match=r"HEAD~1 has no splits\. Commit dvc\.lock"):
        duckprep("diff", "HEAD~1")
    shutil.rmtree(committed / ".dvc/cache")
    with pytest.raises(SystemExit, match="not in DVC's cache"):
        duckprep("diff", "HEAD")


def test_folders_that_cannot_be_compared(duckprep, pair, tmp_path, monkeypatch):
    old, new = pair
    monkeypatch.chdir(tmp_path)
    with pytest.raises(SystemExit, match="Name NEW too"):
        duckprep("diff", old)
    with pytest.raises(SystemExit, match="train is not a project or a splits folder"):
        duckprep("diff", old / "train", new)
    (new / "test/part-0.parquet").write_text("cut short")
    with pytest.raises(SystemExit, match="cannot be read as Parquet"):
        duckprep("diff", old, new)
    shutil.rmtree(new / "test")
    with pytest.raises(SystemExit, match="holds no Parquet file"):
        duckprep("diff", old, new)
