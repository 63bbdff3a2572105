"""Identification and transcription on the measuring side: python dialect_quality.py CORPORA [--study]"""

import sys
from collections import defaultdict
from pathlib import Path

import pyarrow as pa
from sacrebleu import CHRF
from training.corpora import chat_sets, dialect_sets
from training.corpora.dialect_sets import bare

from duckprep import dialect, mandarin
from duckprep.core.params.adversarial import AdversarialParams
from duckprep.dialects import Transcriber

PLACES = {"Suzhou": "wuu", "Guangzhou": "yue", "Xiamen": "nan", "Chengdu": "sichuan", "Shenyang": "dongbei"}


def share(count, total):
    return f"{count}/{total} = {count / total:.2%}"


def detected(texts):
    return int((Transcriber.load().identify(pa.array(texts), AdversarialParams().dialect_evidence) >= 0).sum())


def recall(name, texts, code):
    found = dialect(texts)
    right, other = found.count(code), len(texts) - found.count(code) - found.count("cmn")
    print(f"{name}: recall {share(right, len(texts))}, {other} as another dialect, stage {detected(texts)}")


def false_alarms(name, texts):
    flagged = len(texts) - dialect(texts).count("cmn")
    changed = sum(before != after for before, after in zip(texts, mandarin(texts), strict=True))
    print(f"{name}: flagged {share(flagged, len(texts))}, changed {changed}, stage {detected(texts)}")


def transcription(name, pairs):
    spoken, written = zip(*pairs, strict=True)
    before, after = (
        CHRF(char_order=3).corpus_score(list(map(bare, texts)), [list(map(bare, written))]).score
        for texts in (spoken, mandarin(spoken))
    )
    print(f"{name}: chrF {before:.1f} to {after:.1f} ({after - before:+.1f}) on {len(pairs)} pairs")


def posts(study):
    """Model-written and model-labelled: Cantonese as it is typed on Weibo, and Mandarin that looks like dialect."""
    path = Path(__file__).with_name("dialect_dev.tsv" if study else "dialect_test.tsv")
    rows = [line.split("\t") for line in path.read_text("utf-8").splitlines()]
    pairs = [(text, written) for code, text, written in rows if code == "yue"]
    recall("posts yue", [text for text, _ in pairs], "yue")
    false_alarms("posts cmn", [text for code, text, _ in rows if code == "cmn"])
    transcription("posts yue", pairs)


def word_lists(root):
    """Each place's words that Beijing does not have, and that are not their own gloss."""
    words = defaultdict(dict)
    for line in Path(root, "dialect/beida/words.tsv").read_text("utf-8").splitlines():
        place, word, gloss = line.split("\t")
        words[place].setdefault(word, set()).add(gloss)
    for place, code in PLACES.items():
        own = [word for word, glosses in words[place].items() if word not in glosses | words["Beijing"].keys()]
        read = zip(own, mandarin(own, dialect=code), strict=True)
        glossed = sum(result in words[place][word] for word, result in read)
        named = dialect(own).count(code)
        print(f"Beida {place}: identified {share(named, len(own))}, gives the gloss {share(glossed, len(own))}")


def main(root, study):
    side, chat = dialect_sets.load(root, study), chat_sets.BUILD if study else chat_sets.MEASURE
    for name, texts in side.sentences.items():
        false_alarms(name, texts) if name.endswith("cmn") else recall(name, texts, name[-3:])
    recall("hkcancor", dialect_sets.hkcancor(root, study), "yue")
    for load in (chat_sets.kdconv, chat_sets.crosswoz, chat_sets.cped):
        false_alarms(load.__name__, [text for dialogue in load(root, chat) for text in dialogue])
    for name, pairs in side.pairs.items():
        transcription(name, pairs)
    posts(study)
    word_lists(root)


if __name__ == "__main__":
    main(sys.argv[1], "--study" in sys.argv)
