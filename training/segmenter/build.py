"""Rebuilds the base segmenter: python -m training.segmenter.build CORPORA

A BERT teacher learns the word standard and cuts dialogue text and jieba's dictionary. The CRF then learns
from the labelled sentences and from the teacher's. With --fold N, neither sees that fold of the treebanks,
and the model goes into the work folder for tests/benchmarks/segment_quality.py.
"""

import argparse
from collections import Counter
from collections.abc import Sequence
from itertools import accumulate, pairwise
from pathlib import Path

import numpy as np
from training.segmenter.alphabet import build_alphabet
from training.segmenter.dictionary import Listing, design, jieba_words, verdict
from training.segmenter.material import FOLDS, Material

from duckprep.segmentation.gold import Sentence
from duckprep.segmentation.grams import COST_SHIFT, LONGEST, keys_of, lengths_of
from duckprep.segmentation.model import Model
from duckprep.segmentation.sample import first_by_hash
from duckprep.segmentation.segmenter import DATA, MODEL_FILE, Segmenter
from duckprep.segmentation.stage import HELD_OUT_FILE
from duckprep.segmentation.symbols import CUT, JOIN, Alphabet
from duckprep.segmentation.training import Labelled, fit

# Characters of the teacher's text that the CRF is fitted on. The dictionary draws on all of it.
TAUGHT = {
    "cped": 90_000,
    "kdconv": 130_000,
    "crosswoz": 30_000,
    "news": 56_000,
    "ecspell": 30_000,
    "medical": 60_000,
    "weibo": 75_000,
    "cscd": 100_000,
}
# Each part is fitted with the dictionary of the others, so that the CRF meets unknown words.
PARTS = 6
L1, L2, ITERATIONS = 0.1, 0.5, 60


def ask_teacher(material: Material, fold: int | None, alphabet: Alphabet, saved: Path) -> list[dict[str, np.ndarray]]:
    """The chance of a cut before each character: of the unlabelled texts, and of jieba's words."""
    questions = {
        "texts": [text for texts in material.unlabelled.values() for text in texts],
        "words": sorted(word for word, _, _ in jieba_words() if len(word) > 1),
    }
    if not saved.exists():
        from training.segmenter.teacher import Teacher

        from duckprep.core.default_models import BERT
        from duckprep.models.hub import locate

        folding = {code: int(plain) for code, plain in enumerate(alphabet.folded) if chr(code).isalnum()}
        teacher = Teacher(locate(BERT).folder)
        teacher.learn([([w.translate(folding) for w in words], n) for words, n in material.for_teacher(fold)])
        folded = {name: [text.translate(folding) for text in texts] for name, texts in questions.items()}
        np.savez_compressed(
            saved, texts=teacher.cut_chances(folded["texts"]), words=teacher.cut_chances(folded["words"])
        )
    with np.load(saved) as answers:
        return [
            dict(zip(texts, np.split(answers[name], list(accumulate(map(len, texts)))[:-1]), strict=True))
            for name, texts in questions.items()
        ]


def _cut(text: str, chances: np.ndarray) -> Sentence:
    return [text[start:end] for start, end in pairwise([*np.flatnonzero(chances > 127), len(text)])]


def _corrected(taught: Sequence[Sentence], gold: Sequence[Sentence]) -> list[Sentence]:
    """Where the gold nearly always cuts a string one way (可是, 这/个), it overrules the teacher."""
    whole = Counter(word for sentence in gold for word in sentence)
    apart = Counter(pair for sentence in gold for pair in pairwise(sentence))
    splits = {a + b: (a, b) for (a, b), count in apart.items() if count >= 4 + 8 * whole[a + b]}
    corrected: list[Sentence] = []
    for sentence in taught:
        words: list[str] = []
        for word in sentence:
            if words and whole[words[-1] + word] >= 4 + 8 * apart[words[-1], word]:
                words[-1] += word
            else:
                words += splits.get(word, (word,))
        corrected.append(words)
    return corrected


def _in_parts(sentences: Sequence[Sentence], rules: Segmenter) -> list[Labelled]:
    """Neighbours stay together, since they share rare words. 第一/次 and the like are joined."""
    places: dict[str, int] = {}
    parts: list[list[Sentence]] = [[] for _ in range(PARTS)]
    for index, sentence in enumerate(sentences):
        parts[places.setdefault("".join(sentence), index // 150 % PARTS)].append(sentence)
    labelled = [Labelled.of(part, rules.model.alphabet) for part in parts]
    for stream, cuts in labelled:
        all_words = np.full((LONGEST, len(cuts)), 1 << COST_SHIFT)
        rules.protection.constrain(stream, all_words, cuts)
        cuts[:] = (cuts | (stream.rules == CUT)) & (stream.rules != JOIN)
    return labelled


def _grams_with_weights(parts: Sequence[Labelled]) -> np.ndarray:
    """Characters and pairs that recur, and longer words that are common."""
    short = np.concatenate([keys_of(part.stream.symbols)[:2, :-1].ravel() for part in parts])
    words = np.concatenate([part.word_keys() for part in parts])
    counted = (np.unique(keys, return_counts=True) for keys in (short, words[lengths_of(words) > 2]))
    return np.concatenate([keys[counts >= least] for (keys, counts), least in zip(counted, (2, 5), strict=True)])


def build(material: Material, fold: int | None, work: Path) -> Model:
    alphabet = build_alphabet()
    texts, words = ask_teacher(material, fold, alphabet, work / f"teacher-{'all' if fold is None else fold}.npz")
    listing = Listing.read(alphabet, {word: verdict(chances) for word, chances in words.items()})
    chosen = {text for name, size in TAUGHT.items() for text in first_by_hash(material.unlabelled[name], size)}
    gold = material.standard(fold)
    sentences = _corrected([_cut(text, chances) for text, chances in texts.items()], gold)
    taught = [words for text, words in zip(texts, sentences, strict=True) if text in chosen]
    rest = [words for text, words in zip(texts, sentences, strict=True) if text not in chosen]

    rules = Segmenter(design(alphabet, listing, []).model)
    parts = _in_parts(gold + material.cantonese(fold) + taught, rules)
    unfitted = _in_parts(rest, rules)
    own_rows = _grams_with_weights(parts)
    others = [parts[:n] + parts[n + 1 :] + unfitted[:n] + unfitted[n + 1 :] for n in range(PARTS)]
    designs = [design(alphabet, listing, labelled).with_own_rows(own_rows) for labelled in others]
    crf = fit(zip(designs, parts, strict=True), l1=L1, l2=L2, iterations=ITERATIONS)
    return design(alphabet, listing, parts + unfitted).with_own_rows(own_rows).fitted(crf)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("--fold", type=int, choices=range(FOLDS))
    parser.add_argument("--work", type=Path, default=Path(".segmenter_cache"), help="keeps the teacher's answers")
    args = parser.parse_args()
    args.work.mkdir(parents=True, exist_ok=True)
    material = Material(args.corpora)
    model = build(material, args.fold, args.work)
    if args.fold is None:
        model.save(DATA / MODEL_FILE)
        HELD_OUT_FILE.write_text("".join(" ".join(s) + "\n" for s in material.own(held_out=True)), "utf-8")
    else:
        Segmenter(model).save(args.work / f"fold-{args.fold}")


if __name__ == "__main__":
    main()
