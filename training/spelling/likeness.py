"""How alike characters sound and look."""

import bz2
import re
from collections import defaultdict
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFilter, ImageFont
from pypinyin import Style, pinyin
from scipy import sparse

from duckprep.spelling.confusions import SOUNDS

# Where Debian's unicode-data and fonts-wqy-microhei put them, under /usr/share.
_UNIHAN = "unicode/Unihan_DictionaryLikeData.txt.bz2"
_FONT = "fonts/truetype/wqy/wqy-microhei.ttc"
# What accents merge, and input methods offer to merge.
_FUZZY = [("^([zcs])h", r"\1"), ("^[nr]", "l"), ("^f", "h"), ("ng$", "n"), ("v", "u"), ("uo$", "o")]


def sounds(characters: list[str]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each character's syllable and tone, and each pair's index into SOUNDS."""
    readings = [
        pinyin(character, Style.TONE3, heteronym=True, neutral_tone_with_five=True)[0] for character in characters
    ]
    names = sorted({reading[:-1] for some in readings for reading in some})
    syllables = np.array([names.index(some[0][:-1]) for some in readings])
    tones = np.array([int(some[0][-1]) for some in readings])
    likeness = np.array([[_sound(a, b) for a in names] for b in names], np.uint8)[syllables][:, syllables]
    likeness[(likeness == SOUNDS.index("same syllable")) & (tones[:, None] == tones)] = SOUNDS.index("same tone")
    for rank, some in enumerate(_readings_in_use(characters)):
        alike = np.isin(syllables, [names.index(name) for name in some if name in names])
        likeness[rank, alike] = np.maximum(likeness[rank, alike], SOUNDS.index("other reading"))
    return syllables, tones, np.maximum(likeness, likeness.T)


def shapes(characters: list[str], share: Path) -> np.ndarray:
    """From 0 to 1 for each pair: the look of the glyphs, shared Cangjie strokes and a shared sound part."""
    fields: defaultdict[str, dict[str, str]] = defaultdict(dict)
    with bz2.open(share / _UNIHAN, "rt", encoding="utf-8") as file:
        for code, field, value in re.findall(r"^U\+(\w+)\t(\w+)\t(.*)$", file.read(), re.M):
            fields[field][chr(int(code, 16))] = value
    strokes = _overlap([_cangjie_parts(fields["kCangjie"].get(character, "")) for character in characters])
    series = _overlap([re.findall(r"\d+", fields["kPhonetic"].get(character, "")) for character in characters])
    glyphs = _glyphs(characters, share / _FONT)
    return np.clip(0.75 * (glyphs @ glyphs.T) + 0.5 * strokes + 0.2 * (series > 0), 0, 1, dtype=np.float32)


def _readings_in_use(characters: list[str]) -> list[set[str]]:
    """pypinyin lists archaic readings too; its phrases show which ones people type."""
    from pypinyin.contrib.tone_convert import to_normal
    from pypinyin.phrases_dict import phrases_dict

    found = defaultdict(set)
    for phrase, readings in phrases_dict.items():
        for character, reading in zip(phrase, readings, strict=False):
            found[character].add(reading[0])
    return [set(map(to_normal, found[character])) for character in characters]


def _sound(first: str, second: str) -> int:
    if first == second:
        return SOUNDS.index("same syllable")
    if _blurred(first) == _blurred(second):
        return SOUNDS.index("fuzzy")
    short, long = sorted((first, second), key=len)
    if len(short) == len(long):
        near = sum(a != b for a, b in zip(short, long, strict=True)) == 1 or sorted(short) == sorted(long)
    else:
        near = any(long[:at] + long[at + 1 :] == short for at in range(len(long)))
    return SOUNDS.index("one letter off" if near else "unlike")


def _blurred(syllable: str) -> str:
    for pattern, merged in _FUZZY:
        syllable = re.sub(pattern, merged, syllable)
    return syllable


def _cangjie_parts(code: str) -> list[str]:
    marked = f"^{code}$" if code else ""
    return [marked[at : at + size] for size in (2, 3) for at in range(len(marked) - size + 1)] + list(code)


def _overlap(parts: list[list[str]]) -> np.ndarray:
    numbers: dict[str, int] = {}
    cells = [(row, numbers.setdefault(part, len(numbers))) for row, some in enumerate(parts) for part in some]
    counts = sparse.csr_array((np.ones(len(cells), np.float32), np.transpose(cells)), (len(parts), len(numbers)))
    unit = counts.toarray()
    unit /= np.linalg.norm(unit, axis=1, keepdims=True) + 1e-9
    return (sparse.csr_array(unit) @ sparse.csr_array(unit.T)).toarray()


def _glyphs(characters: list[str], font_file: Path) -> np.ndarray:
    font = ImageFont.truetype(font_file, 44)
    pictures = []
    for character in characters:
        picture = Image.new("L", (48, 48))
        ImageDraw.Draw(picture).text((24, 24), character, 255, font, anchor="mm")
        pictures.append(np.ravel(picture.filter(ImageFilter.GaussianBlur(1.3)).resize((24, 24))))
    pixels = np.array(pictures, np.float32)
    pixels -= pixels.mean(axis=0)
    return pixels / np.linalg.norm(pixels, axis=1, keepdims=True)
