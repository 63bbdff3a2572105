"""Completes a shard's samples with their words and references, parts them by split and adds the conversations."""

from collections import Counter
from functools import cache
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from duckprep.core.params.export import ExportParams
from duckprep.core.schemas import CONVERSATION_SPLITS, SPLITS
from duckprep.engine.base import Outcome
from duckprep.export.conversations import conversations
from duckprep.segmentation import Segmenter


@cache
def _segmenter(folder: Path, signature: str) -> Segmenter:
    return Segmenter.load(folder)


def finish_rows(
    samples: pa.Table, references: pa.Table, segmenter: Path, signature: str, params: ExportParams
) -> Outcome:
    assert samples["sample_id"].equals(references["sample_id"]), "the shards do not line up"
    segment = _segmenter(segmenter, signature).segment
    rows = (
        samples.append_column("query_tokens", segment(samples["query"]))
        .append_column("reply_tokens", segment(samples["reply"]))
        .append_column("references", references["references"])
        .append_column("reference_sources", references["reference_sources"])
    )
    tables = {split: rows.filter(pc.equal(rows["split"], split)) for split in SPLITS}
    counts: Counter[str] = Counter()
    for split, table in tables.items():
        counts[f"samples/{split}"] = len(table)
        counts[f"dialogues/{split}"] = pc.count_distinct(table["dialogue_id"]).as_py()
        counts[f"bleu_exempt/{split}"] = pc.sum(table["bleu_exempt"], min_count=0).as_py()
    for split in CONVERSATION_SPLITS:
        name = f"conversations/{split}"
        table = tables[name] = conversations(tables[split], params)
        counts[f"{name}/rows"] = len(table)
        counts[f"{name}/replies"] = len(pc.list_flatten(table["sample_ids"]))
        counts[f"{name}/over_budget"] = int((table["length"].to_numpy() > params.max_length).sum())
    return Outcome(tables, counts)
