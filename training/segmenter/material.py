"""The sentences that the base model is built from, and the folds that measure the recipe."""

import random
import re
import zlib
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from pathlib import Path

from training.corpora import chat_sets, spelling_sets
from training.masker.train import weibo

from duckprep.segmentation.gold import Sentence, read_gold

FOLDS = 3
# UD Chinese-HK and Cantonese-HK mark no documents. Two films and a council meeting start at these ids.
HK_DOCUMENTS = (411, 548, 651)
# One of this many of the project's sentences is never trained on; the segment stage checks itself on them.
HELD_OUT_EVERY = 12
# HKCanCor is ten times the size of the rest of the Cantonese.
HKCANCOR_SENTENCES = 2000
# One of this many medical questions is read, since they would be twice all the other text.
MEDICAL_EVERY = 5
_PIECE = re.compile(r"[^\s。！？!?]{1,120}[。！？!?]{0,3}")


@dataclass(frozen=True)
class Material:
    root: Path

    def treebank(self, name: str) -> list[Sentence]:
        return read_gold(self._path(name))

    def folds(self, name: str) -> list[list[Sentence]]:
        """A treebank in `FOLDS` parts that share no document."""
        ids = re.findall(r"^# sent_id = (\S+)", self._path(name).read_text("utf-8"), re.MULTILINE)
        if name == "cfl":
            essays = [essay for essay, _ in groupby(id.split("-")[0] for id in ids)]
            places = [essays.index(id.split("-")[0]) % FOLDS for id in ids]
        else:
            places = [sum(int(id) >= start for start in HK_DOCUMENTS[1:]) for id in ids]
        placed = list(zip(places, self.treebank(name), strict=True))
        return [[sentence for place, sentence in placed if place == fold] for fold in range(FOLDS)]

    def without(self, name: str, fold: int | None) -> list[Sentence]:
        return [one for place, part in enumerate(self.folds(name)) if place != fold for one in part]

    def own(self, held_out: bool = False) -> list[Sentence]:
        # Other models learn from the top folder's sentences too.
        paths = sorted(Path(__file__).with_name("sentences").rglob("*.txt"), key=lambda path: path.name)
        sentences = (sentence for path in paths for sentence in read_gold(path))
        return [s for s in sentences if (zlib.crc32("".join(s).encode()) % HELD_OUT_EVERY == 0) == held_out]

    def standard(self, fold: int | None) -> list[Sentence]:
        """What follows the word standard. People's labels count twice."""
        return self.own() + 2 * (self.without("hk", fold) + self.without("cfl", fold))

    def hkcancor(self) -> list[Sentence]:
        return read_gold(self.root / "segmentation/hkcancor/hkcancor.seg.txt")[:HKCANCOR_SENTENCES]

    def cantonese(self, fold: int | None) -> list[Sentence]:
        """The Cantonese treebank translates the Chinese one, so it leaves out the same fold."""
        return self.without("cantonese", fold) + self.hkcancor()[: HKCANCOR_SENTENCES // 2]

    def for_teacher(self, fold: int | None) -> list[tuple[Sentence, int]]:
        standard = self.standard(fold)
        # Scraps of one or two words prepare it for judging dictionary entries.
        choose = random.Random(0)
        scraps = [s[(at := choose.randrange(len(s))) : at + choose.choice((1, 1, 2))] for s in standard]
        # PUD and GSDSimp stay out: even marked as other standards, they teach it 成/为 and 2012/年.
        others = [self.without("cantonese", fold), self.hkcancor()]
        return [(one, number) for number, part in enumerate([standard + scraps, *others]) for one in part]

    @cached_property
    def unlabelled(self) -> dict[str, list[str]]:
        """Distinct sentences by source, from the build side of each corpus."""
        typed = sorted((self.root / "typos/ecspell").glob("*.train"))
        sources = {
            "cped": chat_sets.distinct(chat_sets.cped(self.root, chat_sets.BUILD)),
            "kdconv": chat_sets.distinct(chat_sets.kdconv(self.root, chat_sets.BUILD)),
            "crosswoz": chat_sets.distinct(chat_sets.crosswoz(self.root, chat_sets.BUILD)),
            "news": ["".join(s) for name in ("pud", "gsdsimp") for s in self.treebank(name)],
            "ecspell": [row.split("\t")[-1] for path in typed for row in path.read_text("utf-8").splitlines()],
            "medical": chat_sets.distinct(chat_sets.medical(self.root)[::MEDICAL_EVERY]),
            "weibo": ["".join(text for text, _ in pieces) for pieces in weibo(self.root, "train")],
            "cscd": [meant for _, meant in spelling_sets.cscd(self.root, "train")],
        }
        return {
            name: list(dict.fromkeys(piece for text in texts for piece in _PIECE.findall(text)))
            for name, texts in sources.items()
        }

    def _path(self, name: str) -> Path:
        """GSDSimp has two files; the first is used."""
        return min((self.root / f"segmentation/ud-{name}").glob("*.conllu"))
