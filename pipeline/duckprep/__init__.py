"""Chinese chat logs to Parquet splits, and scores for model replies on them."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from duckprep.core.errors import DuckprepError

if TYPE_CHECKING:
    from duckprep.dialects import dialect, mandarin
    from duckprep.masking import mask
    from duckprep.paraphrase import variants
    from duckprep.project.notebook import run
    from duckprep.scoring import bleu
    from duckprep.segmentation import segment
    from duckprep.spelling import correct

__all__ = ["DuckprepError", "bleu", "correct", "dialect", "mandarin", "mask", "run", "segment", "variants"]

# Each name loads on first use, so that `import duckprep` costs nothing.
_HOMES = {
    "bleu": "scoring",
    "correct": "spelling",
    "dialect": "dialects",
    "mandarin": "dialects",
    "mask": "masking",
    "run": "project.notebook",
    "segment": "segmentation",
    "variants": "paraphrase",
}


def __getattr__(name: str) -> Any:
    if name == "__version__":
        return import_module("importlib.metadata").version("duckprep")
    if name in _HOMES:
        return getattr(import_module(f"duckprep.{_HOMES[name]}"), name)
    raise AttributeError(f"module 'duckprep' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
