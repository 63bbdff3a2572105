"""Whether a unit holds nothing to answer: only greetings, values, links or pieces of a sentence."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from duckprep.core.text.lists import flat, kept
from duckprep.merging.cues import ASKS, WHOLE, cues, wording
from duckprep.merging.fillers import Kind, kinds

# In log odds. A line is a piece when it neither asks nor reads as a whole request, such as a complaint.
ASKS_AT_LEAST, WHOLE_AT_LEAST = -1.5, -1.5


def is_scrap(units: pa.StringArray) -> np.ndarray:
    lines, offsets = flat(pc.split_pattern(units, "\n"))
    marked = pc.match_substring_regex(lines, "[?？]$").to_numpy(zero_copy_only=False)
    worded = (kinds(lines) == Kind.CONTENT) & (pc.binary_length(wording(lines)).to_numpy() > 0)
    stands, unsure = worded & marked, worded & ~marked
    odds = cues(lines.filter(unsure))
    stands[unsure] = (odds[:, ASKS] >= ASKS_AT_LEAST) | (odds[:, WHOLE] >= WHOLE_AT_LEAST)
    return np.diff(kept(offsets, stands)) == 0
