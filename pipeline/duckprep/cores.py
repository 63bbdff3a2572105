"""How much of the machine this process may use."""

import os

THREADS_VARIABLE = "DUCKPREP_THREADS"


def threads() -> int:
    """All the cores in a lone process; in a worker, the share that the engine gave it."""
    if share := os.environ.get(THREADS_VARIABLE):
        return int(share)
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
