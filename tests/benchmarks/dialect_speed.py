"""Identification and transcription against peers, in CPU time: python dialect_speed.py CORPORA"""

import sys
import time

import jieba
from cantofilter import judge
from training.corpora import chat_sets, dialect_sets

from duckprep import dialect, mandarin
from duckprep.dialects import contexts
from duckprep.dialects.entries import shipped
from duckprep.dialects.script import fold


def rate(work, texts):
    """Messages a second."""
    contexts._gain.cache_clear()
    start = time.process_time()
    work(texts)
    return len(texts) / (time.process_time() - start)


def compare(name, texts, ours, peer_name, peer, runs=3):
    """The best run of each. They take turns, so that a busy machine slows both."""
    mine, theirs = map(max, zip(*((rate(ours, texts), rate(peer, texts)) for _ in range(runs)), strict=True))
    print(f"{name}, {len(texts):,} distinct messages: {mine:,.0f}/s, {mine / theirs:.1f}x {peer_name}")


def main(root):
    loaders = (chat_sets.kdconv, chat_sets.crosswoz, chat_sets.cped)
    chat = chat_sets.distinct(*(load(root, chat_sets.MEASURE) for load in loaders))
    studied, unseen = (list(map(fold, dialect_sets.hkcancor(root, study))) for study in (True, False))
    cantonese, unseen = list(dict.fromkeys(studied + unseen)), list(dict.fromkeys(unseen))
    table = {entry.word: entry.mandarin for entry in shipped() if entry.dialect == "yue"}
    for word in table:
        jieba.add_word(word)

    def filtered(texts):
        return [judge(text) for text in texts]

    def looked_up(texts):
        return ["".join(table.get(word, word) for word in jieba.cut(text, HMM=False)) for text in texts]

    compare("Identifying Mandarin chat", chat, dialect, "canto-filter", filtered)
    compare("Identifying Cantonese", cantonese, dialect, "canto-filter", filtered, runs=30)
    compare("Identifying Cantonese unseen by the classifier", unseen, dialect, "canto-filter", filtered, runs=30)
    compare("Transcribing Mandarin chat", chat, mandarin, "jieba and a word table", looked_up)
    compare("Transcribing Cantonese", cantonese, mandarin, "jieba and a word table", looked_up)


if __name__ == "__main__":
    main(sys.argv[1])
