"""Replies and references, folded and tokenised when first needed and only once."""

from collections.abc import Iterable
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

import duckprep
from duckprep.core.errors import DuckprepError
from duckprep.core.hashing import short_hash
from duckprep.core.text.arrays import Texts, strings, utf8
from duckprep.core.text.lists import flat, kept, offsets_of
from duckprep.scoring.settings import Settings
from duckprep.scoring.text.folding import fold
from duckprep.scoring.text.overlap import Overlap, overlap
from duckprep.scoring.text.reasoning import without_reasoning
from duckprep.scoring.text.tokens import Tokens, cut

if TYPE_CHECKING:
    from duckprep.segmentation import Segmenter

TextLists: TypeAlias = "Iterable[Iterable[str | None]] | pa.Array | pa.ChunkedArray"
SegmenterSource: TypeAlias = "Segmenter | str | PathLike[str] | None"

# Arrow's converter imports pandas, which takes far longer than scoring this many rows.
_FEW_ROWS = 1000
_SPACE = strings([" "])[0]  # A Python string would go through that converter too.


class Tokenizer:
    """How replies and references are cut. `segmenter` is a `Segmenter`, its folder, or None for the base model."""

    def __init__(self, settings: Settings, segmenter: SegmenterSource = None) -> None:
        self.name, self.normalize, self._source = settings.tokenizer, settings.normalize, segmenter

    @cached_property
    def segmenter(self) -> "Segmenter":
        from duckprep.segmentation import Segmenter

        if isinstance(self._source, Segmenter):
            return self._source
        return Segmenter.load(None if self._source is None else Path(self._source))

    @property
    def uses_base_model(self) -> bool:
        return self.name == "crf" and self._source is None

    @property
    def signature(self) -> str:
        name = self.segmenter.signature if self.name == "crf" else self.name
        return f"tok:{name}|fold:{'yes' if self.normalize else 'no'}"


class TokenizedTexts:
    """Texts with their tokens."""

    def __init__(self, texts: pa.StringArray, tokenizer: Tokenizer) -> None:
        self.texts, self.tokenizer = texts, tokenizer

    @cached_property
    def folded(self) -> pa.StringArray:
        return fold(self.texts) if self.tokenizer.normalize else self.texts

    @cached_property
    def characters(self) -> Tokens:
        return cut(self.folded, by_character=True)

    @cached_property
    def words(self) -> Tokens:
        if self.tokenizer.name == "char":
            return self.characters
        if self.tokenizer.name == "whitespace":
            return cut(self.folded)
        return cut(pc.binary_join(self.tokenizer.segmenter.segment(self.folded), _SPACE))


class References(TokenizedTexts):
    """Every row's references, end to end: row i has those from `bounds[i]` to `bounds[i + 1]`."""

    def __init__(self, references: TextLists, tokenizer: Tokenizer) -> None:
        texts, self.bounds = _flatten(references)
        if texts.null_count:
            # None pads a short list, as in sacrebleu. It is no reference.
            self.bounds = kept(self.bounds, texts.is_valid().to_numpy(False))
            texts = texts.drop_null()
        if len(bare := np.flatnonzero(np.diff(self.bounds) == 0)):
            raise DuckprepError(f"references[{bare[0]}] is empty. Every hypothesis needs at least one reference.")
        # Labels that a trainer decodes carry its template's empty reasoning block.
        super().__init__(without_reasoning(texts), tokenizer)

    def __len__(self) -> int:
        return len(self.bounds) - 1

    @cached_property
    def originals(self) -> pa.StringArray:
        """Each row's first reference."""
        return self.texts.take(self.bounds[:-1])

    @cached_property
    def signature(self) -> str:
        data, offsets = utf8(self.texts)
        digest = short_hash(data[offsets[0] : offsets[-1]].data, np.diff(offsets).tobytes(), self.bounds.tobytes())
        counts = np.diff(self.bounds)
        spread = "-".join(map(str, sorted({counts.min(), counts.max()})))
        return (
            f"{self.tokenizer.signature}|rows:{len(self)}|refs:{spread}|data:{digest}|duckprep:{duckprep.__version__}"
        )


class Replies(TokenizedTexts):
    """One system's replies, lined up with the references. `written` still has any reasoning."""

    def __init__(self, replies: Texts, references: References) -> None:
        self.written = reply_texts(replies)
        super().__init__(without_reasoning(self.written), references.tokenizer)
        if len(self.texts) != len(references):
            raise DuckprepError(
                f"There are {len(self.texts):,} hypotheses but {len(references):,} lists of references. "
                "Give one list of references for each hypothesis, in the same order."
            )
        self.references = references

    def word_overlap(self, orders: int) -> Overlap:
        return overlap(self.words, self.references.words, self.references.bounds, orders)


class ConstantReplies(Replies):
    """The same reply to every row, folded and segmented once."""

    def __init__(self, reply: str, references: References) -> None:
        once = TokenizedTexts(strings([reply]), references.tokenizer)
        super().__init__(pa.repeat(once.texts[0], len(references)), references)
        self.folded = pa.repeat(once.folded[0], len(references))
        if references.tokenizer.name == "crf":
            self.words = cut(pa.repeat(once.words.texts[0], len(references)))


def reply_texts(replies: Texts) -> pa.StringArray:
    texts = strings(replies)
    if texts.null_count:
        first = pc.index(texts.is_null(), True).as_py()
        raise DuckprepError(f'hypotheses[{first}] is missing. Write "" for a reply that is empty.')
    return texts


def _flatten(references: TextLists) -> tuple[pa.StringArray, np.ndarray]:
    """All the texts, and the offset at which each row's texts begin."""
    shape = "Expected one list of reference texts for each hypothesis, such as [[a, b], [c]]"
    if isinstance(references, pa.ChunkedArray):
        references = references.combine_chunks()
    if not isinstance(references, pa.Array):
        references = list(references)
        # Arrow would take a text for a list of its characters.
        if any(issubclass(kind, str | bytes) for kind in set(map(type, references))):
            raise DuckprepError(f"{shape}, but got a text in place of a list.")
        if 0 < len(references) < _FEW_ROWS and all(isinstance(row, list | tuple) for row in references):
            rows = [list(row) for row in references]
            texts = [text for row in rows for text in row]
            if all(type(text) is str for text in texts):
                return strings(texts), offsets_of([len(row) for row in rows])
    try:
        lists = pa.array(references, pa.list_(pa.string()), from_pandas=True)
    except (pa.ArrowException, TypeError, UnicodeError) as error:
        raise DuckprepError(f"{shape}: {error}") from None
    if not len(lists):
        raise DuckprepError("There is nothing to score: the list of references is empty.")
    values, bounds = flat(lists)
    return strings(values), bounds
