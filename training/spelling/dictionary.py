"""Builds the hashed dictionary."""

import math

import numpy as np
from pypinyin.phrases_dict import phrases_dict

from duckprep.ngrams import hashed_table, keys_of
from duckprep.spelling import words
from duckprep.spelling.confusions import FORMAT
from duckprep.text.archives import write_arrays
from training.ngrams import texts

_FLAGS = dict.fromkeys(("nr", "nrt", "nrfg", "ns", "nt", "nz"), words.NAME) | {"i": words.IDIOM}


def build() -> None:
    # jieba's rare words include common misspellings; pypinyin's phrases are a second opinion.
    entries = dict.fromkeys(phrases_dict, (3, "")) | texts.dictionary()
    values = {
        word: round(math.log(count + 1) * words.STEPS_PER_NAT)
        | _FLAGS.get(tag, 0)
        | words.IN_BOTH_DICTIONARIES * (word in phrases_dict)
        for word, (count, tag) in entries.items()
        if len(word) <= words.LONGEST_WORD
    }
    write_arrays(
        words.WORDS_FILE, FORMAT, table=hashed_table(keys_of(values), np.array(list(values.values())))
    )
