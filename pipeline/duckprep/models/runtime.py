"""Runs a transformer on ONNX Runtime, in int8 or fp32."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from duckprep import fingerprint
from duckprep.cores import threads
from duckprep.models.converted import converted

# A batch's activations should stay in the processor's cache.
_TOKENS_A_THREAD = 256


class Network:
    """`build` gives a torch module from `input_ids` to a tensor or a tuple of them.

    It is called only when this machine has no conversion for `key`, which must change with the module.
    """

    def __init__(self, key: str, build: Callable[[], Any], exact: bool = False) -> None:
        self._key = f"{key} {conversion_version()}"
        self._build = build
        self._graph = "fp32.onnx" if exact else "int8.onnx"
        self._session: Any = None
        self._threads = 0

    def run(self, sequences: Sequence[Sequence[int]]) -> Iterator[tuple[np.ndarray, list[np.ndarray]]]:
        """Yields the rows of each batch and its outputs. Batches hold one length, so nothing is padded."""
        by_length = defaultdict(list)
        for row, sequence in enumerate(sequences):
            by_length[len(sequence)].append(row)
        for length, rows in sorted(by_length.items()):
            session = self._open()
            size = max(1, _TOKENS_A_THREAD * self._threads // max(length, 1))
            for start in range(0, len(rows), size):
                batch = rows[start : start + size]
                ids = np.array([sequences[row] for row in batch], np.int64)
                yield np.array(batch), session.run(None, {"input_ids": ids})

    def _open(self) -> Any:
        if self._session is None or self._threads != threads():
            import onnxruntime

            onnxruntime.disable_telemetry_events()
            options = onnxruntime.SessionOptions()
            options.intra_op_num_threads = self._threads = threads()
            options.log_severity_level = 3
            # A pattern is planned for each shape, and shapes seldom repeat.
            options.enable_mem_pattern = False
            options.add_session_config_entry("session.force_spinning_stop", "1")
            graph = converted(self._key, self._convert) / self._graph
            self._session = onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])
        return self._session

    def _convert(self, folder: Path) -> None:
        from duckprep.models import conversion

        conversion.export(self._build(), folder / "fp32.onnx")
        conversion.quantize(folder / "fp32.onnx", folder / "int8.onnx")


@cache
def conversion_version() -> str:
    return fingerprint.of_file(Path(__file__).with_name("conversion.py"))
