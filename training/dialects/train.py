"""Rebuilds the classifiers of Wu and Cantonese: `python -m training.dialects.train CORPORA`."""

import random
import re
import sys
from pathlib import Path

import numpy as np
import pyarrow as pa
from scipy.sparse import csr_matrix
from sklearn.linear_model import LogisticRegression

from duckprep.core.npz import write_arrays
from duckprep.core.text.files import read_entries
from duckprep.dialects import DECISIVE, DIALECTS, Transcriber
from duckprep.dialects.classifier import CLASSIFIED, FORMAT, MODEL_FILE, SLOTS, STEPS_PER_NAT, features
from duckprep.dialects.entries import MANDARIN, shipped
from duckprep.dialects.script import fold
from duckprep.dialects.transcriber import LEAST_GAIN
from training.corpora import dialect_sets
from training.masker.train import weibo
from training.ngrams.texts import dictionary, sources

_HERE = Path(__file__).parent
_STUDIED_POSTS = _HERE.parents[1] / "tests/benchmarks/dialect_dev.tsv"
# The share of unseen Mandarin that may pass, before the check on its transcription.
_FALSE_ALARMS = {"wuu": 0.012, "yue": 0.001}
_LONGEST_CHAT = 40


def swapped(texts: list[str], name: str, *, only_shared: bool = False) -> list[str]:
    """The texts that change when the words of the file `name` are put in."""
    rules = [line.split() for _, line in read_entries(_HERE / f"{name}.txt")]
    chance, results = random.Random(0), texts
    for source, *words in rules:
        if words[-1] == "*" or not only_shared:
            pattern, choices = re.compile(source), [word for word in words if word != "*"]
            results = [pattern.sub(chance.choice(choices), text) if pattern.search(text) else text for text in results]
    return [result for result, text in zip(results, texts, strict=True) if result != text]


def evidence(texts: list[str], least: int = 0) -> np.ndarray:
    return Transcriber.load().evidence(pa.array(texts), least, words_only=True)


def undecided(texts: list[str]) -> list[str]:
    """The texts that the lexicons leave open, which are the only ones that the model is asked about."""
    return [text for text, found in zip(texts, evidence(texts, DECISIVE).max(axis=1), strict=True) if found < DECISIVE]


def transcribed(texts: list[str], code: str) -> list[str]:
    results = Transcriber.load().transcribe(pa.array(texts), np.full(len(texts), DIALECTS.index(code))).to_pylist()
    return [result or text for text, result in zip(texts, results, strict=True)]


def matrix(texts: list[str]) -> csr_matrix:
    slots, starts = features(pa.array(texts))
    counts = csr_matrix((np.ones(len(slots)), slots, starts), (len(texts), SLOTS))
    counts.sum_duplicates()
    return counts


def parts(texts: list[str], shortest: int = 4) -> list[str]:
    """Clauses: a short text is likelier to lack a telling word."""
    return [part for text in texts for part in re.findall(r"\w+", text) if len(part) >= shortest]


def own_texts(code: str) -> list[str]:
    return [text for _, line in read_entries(_HERE / f"{code}.txt") for text in line.split()]


def studied_posts(code: str) -> list[str]:
    rows = (line.split("\t") for line in _STUDIED_POSTS.read_text("utf-8").splitlines())
    return [text for label, text, _ in rows if label == code]


def mandarin_chat(root: Path, *, kept_back: bool) -> list[str]:
    texts = (text for group in sources(root, kept_back=kept_back).values() for text in group)
    return undecided([text for text in texts if len(text) <= _LONGEST_CHAT])


def mandarin_posts(root: Path, *, kept_back: bool) -> list[str]:
    """Weibo's posts that show little sign of dialect. Every fourth is kept back."""
    posts = ["".join(text for text, _ in pieces) for pieces in weibo(root, "train")]
    plain = evidence(posts).max(axis=1) < 2
    return [post for index, post in enumerate(posts) if plain[index] and (index % 4 == 0) == kept_back]


def wu_examples(written: list[str], studied: dict[str, list[str]]) -> tuple[list[str], list[str]]:
    """Texts that are Wu, and texts that are not."""
    clauses = sorted({*parts(written), *written})
    real = parts(studied["tatoeba wuu"])
    # A clause with no more than one shared word, such as 昨日, is also good Mandarin.
    real = [text for text, found in zip(real, evidence(real)[:, 0], strict=True) if found > 1] + parts(own_texts("wuu"))
    pairs = [(text, result) for text, result in zip(real, transcribed(real, "wuu"), strict=True) if result != text]
    wu = undecided(swapped(clauses, "wuu_swaps") + [text for text, _ in pairs] * 3)
    shared = swapped(clauses, "wuu_swaps", only_shared=True)
    others = written + shared[::2] + [result for _, result in pairs] * 3 + clauses[::2] + own_texts("cmn") * 8
    plain = set(shared)
    return [text for text in wu if text not in plain], others


def unlike_mandarin(clauses: list[str]) -> list[str]:
    """Cantonese clauses, without those that are also good Mandarin."""
    texts = sorted(set(map(fold, clauses)))
    gains = Transcriber.load().gains(pa.array(texts), DIALECTS.index("yue"))
    found = evidence(texts)[:, DIALECTS.index("yue")]
    return [text for text, kept in zip(texts, (gains >= LEAST_GAIN) | (found > 1), strict=True) if kept]


def cantonese_examples(root: Path, written: list[str], studied: dict[str, list[str]]) -> tuple[list[str], list[str]]:
    """Texts that are Cantonese, and texts that are not."""
    posts = mandarin_posts(root, kept_back=False)
    spoken = unlike_mandarin(parts(dialect_sets.hkcancor(root, study=True) + studied["ud yue"], 3))
    typed = unlike_mandarin(parts(studied["tatoeba yue"] + studied_posts("yue"), 3)) + parts(own_texts("yue"), 2)
    clauses = sorted(set(parts(written[::2] + posts)))
    shared = swapped(clauses, "yue_swaps", only_shared=True)
    made_up = sorted({*swapped(clauses, "yue_swaps"), *swapped(spoken + typed, "yue_spellings")} - set(shared))
    # Words teach that the 系 of 系统 and the 仲 of 仲夏 prove nothing.
    words = undecided([word for word, (count, _) in dictionary().items() if count >= 20 and len(word) > 1])
    look_alikes = own_texts("cmn") + studied_posts("cmn") + [one.word for one in shipped() if one.dialect == MANDARIN]
    # The speech ends in particles far more often than the written Mandarin does.
    casual = [clause + random.Random(clause).choice("啊啊啊呀啦") for clause in (clauses + shared)[::4]]
    others = written + clauses + shared[::2] + casual + words + look_alikes * 6 + posts + parts(posts, 2) * 2
    others += undecided(studied["ud cmn"]) + studied["tatoeba wuu"] * 3 + swapped(clauses[::4], "wuu_swaps")
    return spoken + typed * 4 + unlike_mandarin(made_up), others


def fit(code: str, texts: list[str], others: list[str], unseen: list[str]) -> tuple[np.ndarray, int]:
    """The weights, and the threshold that `_FALSE_ALARMS` of the unseen Mandarin reaches."""
    counts = matrix(texts + others)
    used = np.flatnonzero(counts.getnnz(axis=0) >= 3)
    model = LogisticRegression(C=0.5, solver="liblinear", random_state=0, tol=0.001)
    model.fit(counts[:, used], np.arange(counts.shape[0]) < len(texts))
    weights = np.zeros(SLOTS, np.int8)
    weights[used] = np.clip(np.rint(model.coef_[0] * STEPS_PER_NAT), -127, 127)
    unseen = [text for text in unseen if len(text) <= CLASSIFIED[code].longest]
    by_words = evidence(unseen)[:, DIALECTS.index(code)] * CLASSIFIED[code].per_point * STEPS_PER_NAT
    threshold = int(np.ceil(np.quantile(matrix(unseen) @ weights + by_words, 1 - _FALSE_ALARMS[code])))
    log_odds = threshold / STEPS_PER_NAT + model.intercept_[0]
    print(f"{code}: {len(texts)} texts against {len(others)} others; the threshold is at log-odds {log_odds:.1f}")
    return weights, threshold


def main(root: Path) -> None:
    studied = dialect_sets.load(root, study=True).sentences
    written = mandarin_chat(root, kept_back=False) + studied["tatoeba cmn"]
    unseen = mandarin_chat(root, kept_back=True) + mandarin_posts(root, kept_back=True)
    examples = {"wuu": wu_examples(written, studied), "yue": cantonese_examples(root, written, studied)}
    weights, thresholds = zip(*(fit(code, *examples[code], unseen) for code in CLASSIFIED), strict=True)
    write_arrays(MODEL_FILE, FORMAT, weights=np.stack(weights, axis=1), thresholds=np.array(thresholds))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
