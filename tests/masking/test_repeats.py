import random

import numpy as np
import pyarrow as pa

from duckprep.masking.repeats import Known


def test_each_of_many_values_is_found_wherever_it_is_repeated():
    chance = random.Random(0)

    def text(length):
        return "".join(chance.choices("赵钱孙李周", k=length))

    values = {text(chance.randint(2, 5)) for _ in range(200)}
    texts = [text(12) for _ in range(50)]
    known = Known()
    for value in values:
        known.add(0, value, "name")
    spans = known.spans(pa.array(texts), np.zeros(len(texts), int))
    found = {(span.row, texts[span.row][span.start : span.end]) for span in spans}
    assert found == {(row, value) for row, said in enumerate(texts) for value in values if value in said}
