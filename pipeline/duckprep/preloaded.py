"""Importing this does the start-up work that the stages share. See project/forking.py."""

import gc
from importlib import import_module

_LIBRARIES = ("pandas", "pyarrow.dataset", "pyarrow.acero")
_STAGES = "ingest cleaning segmentation merging adversarial splitting paraphrase export report scoring"


def _preload() -> None:
    from duckprep.core.kernels import warm_up
    from duckprep.core.text.charset import detect

    for name in (*_LIBRARIES, "duckprep.project.check", *(f"duckprep.{name}.stage" for name in _STAGES.split())):
        import_module(name)
    warm_up()
    # Every word list is read through it, and its first call loads a model.
    detect("你好".encode())


# Imports make little garbage. Frozen, their objects are not scanned again, so forks go on sharing their pages.
gc.disable()
_preload()
gc.freeze()
gc.enable()
