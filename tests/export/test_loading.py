"""The splits, opened by the clients that trainers use."""

import json

import pyarrow.parquet as pq
import pytest
from commands import rows

from duckprep.core.schemas import CONVERSATION_SPLITS, SAMPLES, SPLITS
from duckprep.export.card import dataset_card


@pytest.fixture(scope="module")
def splits(project):
    return project / "data/splits"


@pytest.mark.parametrize("split", SPLITS)
def test_pandas_polars_and_duckdb(project, splits, split):
    import duckdb
    import pandas
    import polars

    wanted = rows(project)[split]
    assert polars.read_parquet(splits / split).to_dicts() == wanted
    assert duckdb.read_parquet(str(splits / split / "*.parquet")).arrow().read_all().to_pylist() == wanted
    frame = pandas.read_parquet(splits / split)
    assert list(frame.columns) == SAMPLES.names
    assert [list(messages) for messages in frame["messages"]] == [sample["messages"] for sample in wanted]


def test_files_share_one_versioned_schema_and_are_compressed(splits):
    for path in (path for split in SPLITS for path in (splits / split).iterdir()):
        file = pq.ParquetFile(path)
        assert file.schema_arrow.equals(SAMPLES)
        assert file.schema_arrow.metadata[b"duckprep.format"] == b"2"
        assert file.metadata.row_group(0).column(0).compression == "ZSTD"


def test_hugging_face_datasets_finds_exactly_the_four_splits(project, splits, tmp_path):
    import datasets

    loaded = datasets.load_dataset(str(splits), cache_dir=tmp_path)
    assert {name: split.to_list() for name, split in loaded.items()} == rows(project)


def test_the_second_config_holds_each_reply_once(project, splits, tmp_path):
    import datasets

    loaded = datasets.load_dataset(str(splits), "conversations", cache_dir=tmp_path)
    described = json.loads((splits / "manifest.json").read_bytes())["conversations"]
    assert tuple(loaded) == tuple(described) == CONVERSATION_SPLITS
    for name, split in loaded.items():
        replies = [message["content"] for row in split for message in row["messages"] if message["weight"]]
        assert replies == [sample["reply"] for sample in rows(project)[name]]
        assert (described[name]["rows"], described[name]["replies"]) == (len(split), len(replies))
        assert list(described[name]["files"]) == [path.name for path in (splits / "conversations" / name).iterdir()]


def test_the_card_leaves_out_an_empty_split_and_keeps_names_as_text(splits):
    manifest = json.loads((splits / "manifest.json").read_bytes())
    manifest["splits"]["adversarial"]["samples"] = 0
    manifest["inputs"][0]["name"] = "a|b`\n<i>.jsonl"
    manifest["conversations"]["validation"]["rows"] = 0
    card = dataset_card(manifest)
    assert "path: conversations/train/" in card
    assert "path: conversations/validation/" not in card
    assert "split: test" in card
    assert "split: adversarial" not in card
    assert '| ``"a\\|b`\\n<i>.jsonl"`` |' in card


def test_llama_factory_s_list_describes_rows_that_alternate(project, splits):
    listed = json.loads((splits / "dataset_info.json").read_bytes())
    for split in CONVERSATION_SPLITS:
        assert listed.pop(f"duckprep_conversations_{split}_ignoring_weights")["file_name"] == f"conversations/{split}"
    assert [entry["file_name"] for entry in listed.values()] == list(SPLITS)
    for entry in listed.values():
        tags = entry["tags"]
        for sample in rows(project)[entry["file_name"]]:
            roles = [message[tags["role_tag"]] for message in sample[entry["columns"]["messages"]]]
            assert roles == [tags["user_tag"], tags["assistant_tag"]] * (len(roles) // 2)
