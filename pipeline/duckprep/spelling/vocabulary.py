"""Characters as a model's tokens, one for one, so that a position in the text is a position in the model."""

from pathlib import Path

import numpy as np
from tokenizers import Tokenizer
from tokenizers.models import WordPiece

from duckprep.spelling.confusions import confusions

# Chinese BERTs lack curly quotes and dashes, and know no spaces; in chat a space is a pause.
_STAND_INS = dict(zip("“”‘’—… \t\n\u3000", "「」「」-.，，，，", strict=True))
_LAST = 0xFFFF


class Vocabulary:
    def __init__(self, folder: Path) -> None:
        if (folder / "vocab.txt").is_file():
            tokens = WordPiece.read_file(str(folder / "vocab.txt"))
        else:
            tokens = Tokenizer.from_file(str(folder / "tokenizer.json")).get_vocab()
        self.start, self.end, self.mask, self.unknown = (tokens[name] for name in ("[CLS]", "[SEP]", "[MASK]", "[UNK]"))
        self._ids = np.full(_LAST + 1, self.unknown, np.int64)
        for token, number in tokens.items():
            if len(token) == 1 and ord(token) < _LAST:
                self._ids[ord(token)] = number
        for character, stand_in in (_STAND_INS | {chr(code): chr(code).lower() for code in range(65, 91)}).items():
            if self._ids[ord(character)] == self.unknown:
                self._ids[ord(character)] = self._ids[ord(stand_in)]
        self.character_ids = self.ids(confusions().characters)
        self.known = self.character_ids != self.unknown

    def ids(self, codes: np.ndarray) -> np.ndarray:
        return self._ids[np.minimum(codes, _LAST)]
