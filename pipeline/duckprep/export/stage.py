"""The export stage: the four splits, the conversations, their description and the corpus's segmenter."""

import json
import logging
import shutil
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import Any

from duckprep.core import fingerprint
from duckprep.core.atomic import atomic_write
from duckprep.core.errors import DuckprepError
from duckprep.core.params import SHAPING, Params
from duckprep.core.params.listing import Setting, digest, settings
from duckprep.core.schemas import CONVERSATION_SPLITS, CONVERSATIONS, FORMAT_VERSION, SAMPLES, SPLITS
from duckprep.core.storage import open_parquet, shard_name, shard_paths
from duckprep.engine.base import Engine
from duckprep.engine.counts import Metrics, nested
from duckprep.engine.sinks import File, Folder, Sink
from duckprep.engine.sources import shards
from duckprep.export.card import dataset_card, llama_factory_datasets
from duckprep.export.rows import finish_rows
from duckprep.masking import pseudonym
from duckprep.segmentation import Segmenter

_log = logging.getLogger(__name__)


def export(
    engine: Engine,
    params: Params,
    *,
    samples: Path,
    references: Path,
    segmenter: Path,
    provenance: Path,
    inputs: Path,
    splits: Path,
) -> Metrics:
    origins = json.loads(provenance.read_bytes())
    if origins["parameters"] != digest(params, SHAPING):
        raise DuckprepError("params.yaml was changed during the run. Run again, to use the new values throughout.")
    signature = Segmenter.load(segmenter).signature
    with atomic_write(splits) as draft:
        # Evaluation splits are small, and are one file each.
        sinks: dict[str, Sink] = {split: File(draft / split / shard_name(0), SAMPLES) for split in SPLITS}
        sinks["train"] = Folder(draft / "train", SAMPLES)
        conversations = draft / "conversations"
        sinks["conversations/train"] = Folder(conversations / "train", CONVERSATIONS)
        sinks["conversations/validation"] = File(conversations / "validation" / shard_name(0), CONVERSATIONS)
        work = partial(finish_rows, segmenter=segmenter, signature=signature, params=params.export)
        metrics = nested(engine.run(work, zip(shards(samples), shards(references), strict=True), sinks, "export"))
        _drop_empty_shards(draft / "train")
        _drop_empty_shards(conversations / "train")
        shutil.copytree(segmenter, draft / "segmenter")

        manifest = {
            "format": FORMAT_VERSION,
            "duckprep": version("duckprep"),
            "splits": {split: _described(draft / split, metrics) for split in SPLITS},
            "conversations": {
                split: {**metrics["conversations"][split], "files": _hashes(conversations / split)}
                for split in CONVERSATION_SPLITS
            },
            "parameters": {s.name: _published(s) for s in settings(params) if s.name.startswith(SHAPING)},
            "models": {**origins["models"], "segmenter": signature},
            "inputs": json.loads(inputs.read_bytes()),
        }
        _write(draft / "README.md", dataset_card(manifest))
        for name, content in {"manifest": manifest, "dataset_info": llama_factory_datasets(manifest)}.items():
            _write(draft / f"{name}.json", json.dumps(content, ensure_ascii=False, indent=2) + "\n")
    if over := sum(counts["over_budget"] for counts in metrics["conversations"].values()):
        _log.warning(
            f"Exchanges that alone exceed export.max_length ({params.export.max_length:,}): {over:,}. Each is a row of "
            "conversations/, uncut, and a trainer may shorten or skip it. The column `length` finds them."
        )
    return metrics


def _published(setting: Setting) -> Any:
    """The value without personal details, and of a file or folder only its last name."""

    def shown(value: Any) -> Any:
        if not isinstance(value, str):
            return value
        is_path = setting.names and (setting.names != "model" or Path(value).expanduser().is_dir())
        return pseudonym(Path(value).name if is_path else value)

    return list(map(shown, setting.value)) if isinstance(setting.value, list) else shown(setting.value)


def _drop_empty_shards(folder: Path) -> None:
    paths = shard_paths(folder)
    empty = [path for path in paths if not open_parquet(path).metadata.num_rows]
    for path in empty[1:] if empty == paths else empty:
        path.unlink()


def _described(folder: Path, metrics: Metrics) -> dict[str, Any]:
    return {
        **{name: metrics[name][folder.name] for name in ("samples", "dialogues")},
        "files": _hashes(folder),
    }


def _hashes(folder: Path) -> dict[str, str]:
    return {path.name: fingerprint.of_file(path) for path in shard_paths(folder)}


def _write(path: Path, text: str) -> None:
    path.write_text(text, "utf-8", newline="\n")
