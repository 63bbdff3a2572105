import json
import os
import subprocess
import sys
from itertools import combinations
from pathlib import Path

import numpy as np
import pytest

from duckprep.core.default_models import SENTENCE_BERT
from duckprep.models import hub
from duckprep.models.embedder import Embedder
from duckprep.models.sentences import SentenceModel, StockModel

SAMPLE = Path(__file__).parents[2] / "data/sample/shop.jsonl"
LINES = SAMPLE.read_bytes().split(b"\n")[:40]
TEXTS = [
    json.loads(line.replace(b"\0", b""), strict=False)["turns"][0]["text"] for line in LINES if line.endswith(b"}")
]
TEXTS += ["", " 在吗 ", "好" * 2000, "OK!"]


@pytest.fixture(scope="module")
def stock():
    return StockModel(SENTENCE_BERT, "cpu")


def test_decisions_are_those_of_stock_sentence_transformers(stock):
    vectors = stock.model.encode(TEXTS, normalize_embeddings=True)
    left, right = np.array(list(combinations(range(len(TEXTS)), 2))).T
    wanted = np.einsum("ij,ij->i", vectors[left], vectors[right])
    embedder = Embedder(cached=True)
    for threshold in (0.2, 0.35, 0.5, 0.65):
        cosines = embedder.compare([TEXTS[i] for i in left], [TEXTS[i] for i in right], threshold)
        assert np.array_equal(cosines >= threshold, wanted >= threshold)
    leads = embedder.leads([TEXTS[0]] * len(left), [TEXTS[i] for i in left], [TEXTS[i] for i in right], 0.1)
    assert np.array_equal(leads, (vectors[left] - vectors[right]) @ vectors[0] >= 0.1)


def test_a_fast_vector_does_not_depend_on_its_batch():
    model = SentenceModel(SENTENCE_BERT)
    assert model.margin > 0
    alone = np.concatenate([model.encode([text], exact=False) for text in TEXTS])
    assert np.array_equal(model.encode(TEXTS, exact=False), alone)


def test_a_model_that_cannot_be_converted_runs_as_it_is(stock, tmp_path, monkeypatch):
    from sentence_transformers import SentenceTransformer
    from sentence_transformers.sentence_transformer.modules import StaticEmbedding

    monkeypatch.setenv("DUCKPREP_CACHE_DIR", str(tmp_path / "cache"))
    static = SentenceTransformer(modules=[StaticEmbedding(stock.model.tokenizer, embedding_dim=8)])
    static.save(str(tmp_path / "static"), create_model_card=False)
    one, other = static.encode(TEXTS[:2], normalize_embeddings=True)
    cosines = Embedder(str(tmp_path / "static")).compare(TEXTS[:1], TEXTS[1:2], None)
    assert cosines == pytest.approx([one @ other], abs=1e-6)
    assert str(tmp_path) not in hub.identity(str(tmp_path / "static"))


def test_a_model_that_cannot_be_downloaded_says_how_to_name_a_folder(tmp_path):
    empty = {"HF_HUB_OFFLINE": "1", "HF_HUB_CACHE": str(tmp_path), "DUCKPREP_CACHE_DIR": str(tmp_path)}
    command = [sys.executable, "-m", "duckprep", "variants"]
    text = "他是著名的画家。"
    done = subprocess.run(command, input=text, capture_output=True, text=True, env={**os.environ, **empty})
    assert done.returncode == 1
    assert "merge.model=FOLDER" in done.stderr
    assert "Traceback" not in done.stderr
