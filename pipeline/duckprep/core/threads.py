"""How much of the machine this process may use."""

import os

_THREADS_VARIABLE = "DUCKPREP_THREADS"


def threads() -> int:
    """All the cores in a lone process; in a worker, the share that the engine gave it."""
    if share := os.environ.get(_THREADS_VARIABLE):
        return int(share)
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def use_threads(count: int) -> None:
    import pyarrow as pa

    os.environ[_THREADS_VARIABLE] = str(count)
    pa.set_cpu_count(count)


def use_one_library_thread() -> None:
    """For the processes that start after this. NumPy and the tokenizers would each start a thread a core."""
    for name in ("OPENBLAS_NUM_THREADS", "RAYON_NUM_THREADS"):
        os.environ.setdefault(name, "1")
