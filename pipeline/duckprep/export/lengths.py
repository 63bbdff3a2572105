"""The lengths of texts, in characters or in a model's tokens."""

from functools import cache
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from duckprep.core.errors import DuckprepError
from duckprep.models import hub

if TYPE_CHECKING:
    from tokenizers import Tokenizer


def text_lengths(texts: pa.StringArray, tokenizer: str | None) -> np.ndarray:
    if tokenizer is None:
        return pc.utf8_length(texts).to_numpy().astype(np.int64)
    distinct = texts.dictionary_encode()
    encoded = _load(tokenizer).encode_batch_fast(distinct.dictionary.to_pylist(), add_special_tokens=False)
    return np.array([len(tokens) for tokens in encoded], np.int64)[distinct.indices.to_numpy()]


@cache
def _load(name: str) -> "Tokenizer":
    from tokenizers import Tokenizer

    path = hub.locate_tokenizer(name).folder / hub.TOKENIZER_FILE
    try:
        tokenizer = Tokenizer.from_file(str(path))
    except Exception as error:  # The library raises no narrower type.
        raise DuckprepError(f"export.tokenizer: {path} cannot be read as a tokenizer ({error}).") from None
    # Some files ask for these, which would falsify the counts.
    tokenizer.no_truncation()
    tokenizer.no_padding()
    return tokenizer
