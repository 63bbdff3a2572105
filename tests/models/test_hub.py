"""The hub's real client, on a cache of our own and with its two network calls replaced."""

from types import SimpleNamespace

import pytest
from huggingface_hub import HfApi, _snapshot_download, constants
from huggingface_hub.errors import OfflineModeIsEnabled
from huggingface_hub.hf_api import RepoFile

from duckprep import DuckprepError
from duckprep.core.default_models import REVISIONS, SENTENCE_BERT
from duckprep.models import hub

COMMIT = REVISIONS[SENTENCE_BERT]
FETCHED_BY_AUTOMODEL = ["config.json", "model.safetensors"]
NEEDED = [*FETCHED_BY_AUTOMODEL, "sentence_bert_config.json", "tokenizer.json"]


@pytest.fixture(params=[SENTENCE_BERT, "someone/unpinned"])
def model(request, tmp_path, monkeypatch):
    """A model of which `AutoModel.from_pretrained` has left two files in the cache."""
    cached = tmp_path / f"models--{request.param.replace('/', '--')}"
    model = SimpleNamespace(name=request.param, folder=cached / "snapshots" / COMMIT, online=False)
    model.folder.mkdir(parents=True)
    for name in FETCHED_BY_AUTOMODEL:
        (model.folder / name).touch()
    (cached / "refs").mkdir()
    (cached / "refs" / "main").write_text(COMMIT)

    def answer(value):
        if not model.online:
            raise OfflineModeIsEnabled("offline")
        return value

    def download(_, filename, **__):
        if not (model.folder / filename).exists():
            answer(model.folder / filename).touch()

    files = [RepoFile(path=name, size=0, oid="0") for name in [*NEEDED, "pytorch_model.bin", "onnx/model.onnx"]]
    info = SimpleNamespace(sha=COMMIT, siblings=files)
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path))
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)  # so that no other call reaches a network
    monkeypatch.setattr(HfApi, "repo_info", lambda *_, **__: answer(info))
    monkeypatch.setattr(HfApi, "list_repo_tree", lambda *_, **__: answer(files))
    monkeypatch.setattr(_snapshot_download, "hf_hub_download", download)
    return model


locate = hub.locate.__wrapped__


def test_a_partial_snapshot_is_completed_and_then_serves_offline(model):
    model.online = True
    assert sorted(path.name for path in locate(model.name).folder.iterdir()) == NEEDED
    model.online = False
    assert locate(model.name).folder == model.folder


def test_a_download_counts_although_the_client_saves_no_list_of_its_files(model):
    model.online = True
    (model.folder.parents[1] / "trees").touch()
    assert sorted(path.name for path in locate(model.name).folder.iterdir()) == NEEDED
    model.online = False
    assert locate(model.name).folder == model.folder


def test_a_partial_snapshot_is_refused_offline(model):
    with pytest.raises(DuckprepError, match=r"(?s)may be incomplete.*HF_ENDPOINT.*HF_HUB_DISABLE_XET"):
        locate(model.name)


def test_a_snapshot_that_has_lost_a_file_is_refused_offline(model):
    model.online = True
    (locate(model.name).folder / "sentence_bert_config.json").unlink()
    model.online = False
    with pytest.raises(DuckprepError, match="could not be downloaded"):
        locate(model.name)
