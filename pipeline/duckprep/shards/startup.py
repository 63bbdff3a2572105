"""What a process of the pipeline's own does before its first table."""

import sys

import pyarrow as pa


class _NoPandas:
    def find_spec(self, name: str, path: object = None, target: object = None) -> None:
        if name == "pandas":
            raise ModuleNotFoundError(name)


def skip_pandas() -> None:
    """Arrow imports pandas to ask whether a list is a Series, which costs each process a quarter of a second.

    It asks once, so pandas is hidden for that moment only, and can still be imported. Not for a user's process.
    """
    sys.meta_path.insert(0, finder := _NoPandas())
    try:
        pa.array([])
    finally:
        sys.meta_path.remove(finder)
