"""The engine for one machine: a process a core."""

import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool

from duckprep.core.errors import DuckprepError
from duckprep.core.threads import threads, use_one_library_thread, use_threads
from duckprep.engine.base import Engine, Result, Task

# ProcessPoolExecutor refuses more on Windows.
_MOST_WINDOWS_WORKERS = 61


class LocalEngine(Engine):
    def __init__(self, workers: int | None = None) -> None:
        self._workers = workers or threads()
        if sys.platform == "win32":
            self._workers = min(self._workers, _MOST_WINDOWS_WORKERS)
        self._pool: ProcessPoolExecutor | None = None

    def warm_up(self, load: Callable[[], object], tasks: int) -> None:
        if (count := min(self._workers, tasks)) > 1:
            for _ in range(count):
                self._started().submit(load)

    def _started(self) -> ProcessPoolExecutor:
        if self._pool is None:
            use_one_library_thread()
            # Never plain "fork": forking a process that runs Arrow's threads can deadlock.
            has_server = multiprocessing.get_start_method(allow_none=True) == "forkserver"
            context = multiprocessing.get_context("forkserver" if has_server else "spawn")
            self._pool = ProcessPoolExecutor(self._workers, context, _start_worker, (dict(os.environ),))
        return self._pool

    def _execute(self, call: Callable[[Task], Result], tasks: list[Task]) -> Iterator[Result]:
        if self._workers == 1 or len(tasks) <= 1:
            yield from map(call, tasks)
            return
        share = max(1, threads() // min(self._workers, len(tasks)))
        try:
            # Not `Executor.map`: when it cancels tasks of a pool that is then killed, the pool's thread crashes.
            pending = [self._started().submit(_with_threads, share, call, task) for task in tasks][::-1]
            while pending:
                yield pending.pop().result()
        except BaseException as error:
            self.close()
            if isinstance(error, BrokenProcessPool):
                raise DuckprepError(
                    "A worker process died, most often for lack of memory. "
                    "Run again to go on from the finished model work, with fewer `workers` if it recurs."
                ) from None
            raise

    def close(self) -> None:
        if self._pool is not None:
            # Killed, so that a failure or Ctrl-C does not wait for the running tasks.
            for process in list(self._pool._processes.values()):
                process.kill()
            self._pool.shutdown()
            self._pool = None


def _start_worker(environment: dict[str, str]) -> None:
    os.environ.update(environment)
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_die_with_parent, daemon=True).start()


def _die_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _with_threads(count: int, call: Callable[[Task], Result], task: Task) -> Result:
    use_threads(count)
    return call(task)
