"""The engine for a Ray cluster. Tasks travel through Ray Data; tables stay on the storage that nodes share."""

import logging
import os
import pickle
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from duckprep.cores import use_threads
from duckprep.errors import DuckprepError
from duckprep.shards.engine import Engine, Result, Task


class RayEngine(Engine):
    """Joins the cluster that RAY_ADDRESS or `ray start` names, or else starts one on this machine."""

    def __init__(self, workers: int | None = None) -> None:
        self._workers = workers
        self._ray: Any = None

    def _execute(self, call: Callable[[Task], Result], tasks: list[Task]) -> Iterator[Result]:
        if not tasks:
            return
        ray = self._connect()
        rows = [{"index": index, "task": pickle.dumps(task)} for index, task in enumerate(tasks)]
        # Ray keeps its worker processes between tasks, and with them the models that they have loaded.
        results = ray.data.from_items(rows, override_num_blocks=len(rows)).map(
            partial(_run, pickle.dumps(call), os.getcwd()),
            compute=ray.data.TaskPoolStrategy(size=self._workers),
            num_cpus=1,
            max_retries=3,
        )
        finished, done = {}, 0
        try:
            for block in results.iter_batches(batch_size=None, batch_format="pyarrow", prefetch_batches=0):
                finished.update(zip(block["index"].to_pylist(), block["result"].to_pylist(), strict=True))
                while done in finished:
                    result = pickle.loads(finished.pop(done))
                    if isinstance(result, Exception):
                        raise result
                    yield result
                    done += 1
        except (
            ray.exceptions.WorkerCrashedError,
            ray.exceptions.OutOfMemoryError,
            ray.exceptions.NodeDiedError,
        ):
            raise DuckprepError(
                "A Ray worker died four times on one shard, most often for lack of memory."
            ) from None

    def _connect(self) -> Any:
        if self._ray is None:
            os.environ["RAY_USAGE_STATS_ENABLED"] = "0"
            try:
                import ray.data
            except ImportError:
                raise DuckprepError(
                    "engine is ray, but Ray is missing. Install duckprep's `ray` extra."
                ) from None
            try:
                ray.init(include_dashboard=False, log_to_driver=False, logging_level=logging.ERROR)
            except ConnectionError as error:
                raise DuckprepError(f"Cannot reach the Ray cluster: {error}") from None
            logging.getLogger("ray.data").setLevel(logging.ERROR)
            ray.data.DataContext.get_current().enable_progress_bars = False
            self._ray = ray
        return self._ray

    def close(self) -> None:
        if self._ray is not None:
            self._ray.shutdown()
            self._ray = None


def _run(call: bytes, project: str, row: dict[str, Any]) -> dict[str, Any]:
    try:
        if not os.path.isdir(project):
            raise DuckprepError(f"A Ray node has no {project}. Every node must see the project at that path.")
        os.chdir(project)
        use_threads(1)
        result = pickle.loads(call)(pickle.loads(row["task"]))
    except (DuckprepError, OSError) as error:
        # Handed back as a value, so that the user sees the message and not Ray's traceback.
        result = error
    return {"index": row["index"], "result": pickle.dumps(result)}
