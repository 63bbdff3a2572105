"""BLEU and chrF at their defaults against sacrebleu and bleuscore, from lists of uncut text to the score.

    python -m tests.benchmarks.score_speed CORPORA [ROWS]

The replies are distinct, and each has four references: three are the reply with words dropped, replaced and swapped,
and one is another message. Each time is the best of three, on newly made strings, and the peers keep their own threads.
The BLEU scores differ, since each tool cuts the text in its own way: sacrebleu's `zh` into characters.
"""

import json
import random
import sys
import time

import bleuscore
import rjieba
import sacrebleu
from sacrebleu.tokenizers.tokenizer_re import TokenizerRegexp
from training.corpora import chat_sets

from duckprep import scoring

RUNS = 3


def rows(root, count):
    readers = (chat_sets.kdconv, chat_sets.crosswoz, chat_sets.cped)
    texts = chat_sets.distinct(*(read(root, side) for read in readers for side in (chat_sets.BUILD, chat_sets.MEASURE)))
    sentences = [words for text in texts if (words := rjieba.cut(text))]
    chance = random.Random(0)
    sentences = chance.sample(sentences, count)

    def vary(words):
        kept = [word for word in words if chance.random() > 0.1] or words
        varied = [word if chance.random() > 0.2 else chance.choice(chance.choice(sentences)) for word in kept]
        cut = chance.randrange(len(varied)) * (chance.random() < 0.3)
        return varied[cut:] + varied[:cut]

    references = [[vary(words), vary(words), vary(words), chance.choice(sentences)] for words in sentences]
    print(f"{count:,} rows of {sum(map(len, sentences)) / count:.1f} words, four references each")
    return json.dumps([list(map("".join, sentences)), [list(map("".join, row)) for row in references]])


def timed(name, data, score):
    score(["明天发货"], [["明天就发货"] * 4])
    seconds = []
    for _ in range(RUNS):
        # Python keeps a string's UTF-8 once it has been asked for, which would flatter a second call.
        hypotheses, references = json.loads(data)
        start = time.perf_counter()
        result = score(hypotheses, references)
        seconds.append(time.perf_counter() - start)
    print(f"{name:24}{result:10.4f}{len(hypotheses) / min(seconds):12,.0f} rows/s")
    return min(seconds)


def with_sacrebleu(scorer):
    def score(hypotheses, references):
        if isinstance(scorer, sacrebleu.BLEU):
            # Its tokenizers remember lines for the whole process, which would flatter a second run.
            type(scorer.tokenizer).__call__.cache_clear()
            TokenizerRegexp.__call__.cache_clear()
        return scorer.corpus_score(hypotheses, list(zip(*references, strict=True))).score

    return score


def with_bleuscore(hypotheses, references):
    def cut(texts):
        return [" ".join(rjieba.cut(text)) for text in texts]

    return 100 * bleuscore.compute(list(map(cut, references)), cut(hypotheses), ref_len_method="closest")["bleu"]


def main(root, count=10_000):
    data = rows(root, int(count))
    bleu_peers = {"rjieba and bleuscore": with_bleuscore, "sacrebleu zh": with_sacrebleu(sacrebleu.BLEU(tokenize="zh"))}
    for name, ours, peers in [
        ("duckprep BLEU", lambda *texts: scoring.bleu(*texts).score, bleu_peers),
        (
            "duckprep chrF",
            lambda *texts: scoring.chrf(*texts).score,
            {"sacrebleu chrF": with_sacrebleu(sacrebleu.CHRF())},
        ),
    ]:
        our_seconds = timed(name, data, ours)
        for peer, score in peers.items():
            print(f"  {name} is {timed(peer, data, score) / our_seconds:.1f}x {peer}")


if __name__ == "__main__":
    main(*sys.argv[1:])
