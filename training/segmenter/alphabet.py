"""The kind and the folded form of every character."""

import unicodedata

import numpy as np
import regex
from opencc import OpenCC

from duckprep.segmentation import symbols
from duckprep.segmentation.symbols import TABLE_SIZE, Alphabet

# Later patterns win.
KINDS = {
    symbols.LETTER: r"\p{L}",
    symbols.DIGIT: r"\p{Nd}",
    symbols.HAN: r"[\p{Han}&&[\p{L}\p{Nl}]]",
    symbols.EMOJI: r"\p{Extended_Pictographic}",
    symbols.FLAG: r"\p{Regional_Indicator}",
    symbols.EXTENDER: r"[\p{M}\p{Emoji_Modifier}\u200d]",
    symbols.STOP_MARK: r"[,，;；:：]",
    symbols.RUN_MARK: r"[-_=*－]",
    symbols.RUN_STOP_MARK: r"[.。．!！?？~～…⋯—─]",
}
# Variants that OpenCC leaves, or converts only inside phrases, and marks that behave alike.
ALIKE = dict(zip("著祇妳牠〇“”‘「」『』《》〈〉【】", "着只你它零()(()()()()()", strict=True))


def build_alphabet() -> Alphabet:
    characters = "".join(map(chr, range(TABLE_SIZE)))
    kinds = np.full(TABLE_SIZE, symbols.MARK, np.uint8)
    for kind, pattern in KINDS.items():
        kinds[[match.start() for match in regex.finditer(pattern, characters, regex.V1)]] = kind
    kinds[[ord(character) for character in characters if character.isspace()]] = symbols.SPACE

    simplify = OpenCC("t2s").convert
    folded = np.arange(1 << 16, dtype=np.uint16)
    for code, character in enumerate(characters[: 1 << 16]):
        if kinds[code] == symbols.HAN:
            plain = simplify(unicodedata.normalize("NFKC", character))
        elif 0xFF01 <= code <= 0xFF5E or kinds[code] == symbols.LETTER:
            plain = unicodedata.normalize("NFKC", character).lower()
        else:
            plain = character
        plain = ALIKE.get(character, plain)
        if len(plain) == 1 and ord(plain) < len(folded):
            folded[code] = ord(plain)
    return Alphabet(kinds, folded)
