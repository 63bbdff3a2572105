"""How well questions are recognised when the question mark is left out.

    python tests/benchmarks/score_questions.py CORPORA [build]

A message counts as a question if its author typed a question mark. The marks are then replaced by full stops.
"""

import sys

import corpora
import pyarrow as pa
import pyarrow.compute as pc

from duckprep.scoring.metrics.surface import asks


def main(root, side=corpora.MEASURE):
    for read in (corpora.kdconv, corpora.crosswoz):
        texts = pa.array(corpora.distinct(read(root, side)))
        marked = pc.match_substring_regex(texts, "[?？]").to_numpy(zero_copy_only=False)
        found = asks(pc.replace_substring_regex(texts, "[?？]", "。"))
        right = (found & marked).sum()
        print(
            f"{read.__name__:10}{len(texts):7,} messages  "
            f"precision {right / found.sum():.3f}  recall {right / marked.sum():.3f}"
        )


if __name__ == "__main__":
    main(*sys.argv[1:])
