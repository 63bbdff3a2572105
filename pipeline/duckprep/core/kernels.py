"""The decorators that compile a loop with Numba, and keep the machine code on disk between runs.

Numba's own `cache=True` fails at import where no folder is writable. It also notices edits to the
kernel's own file only, although the kernels and constants of other files are compiled into the code.
"""

from collections.abc import Callable
from contextlib import suppress
from types import CodeType, ModuleType
from typing import Any

import numpy as np
from numba import njit
from numba.core.caching import FunctionCache
from numba.core.registry import cpu_target
from numba.extending import is_jitted

from duckprep.core import fingerprint


def kernel(function: Callable[..., Any], inline: str = "never") -> Any:
    """Compiles `function` at its first call. It runs without the GIL."""
    compiled = njit(nogil=True, inline=inline)(function)
    # Numba raises this when it finds no writable folder. The kernel is then compiled in each process.
    with suppress(RuntimeError):
        compiled._cache = _KernelCache(function)
    return compiled


def inline_kernel(function: Callable[..., Any]) -> Any:
    """A small kernel whose body is copied into the kernels that call it."""
    return kernel(function, inline="always")


def warm_up() -> None:
    """Does the set-up that Numba otherwise does when the first kernel is called."""
    cpu_target.target_context.refresh()


class _KernelCache(FunctionCache):
    def _index_key(self, signature: Any, codegen: Any) -> tuple[Any, ...]:
        used = _describe_function(self._py_func, callers=())
        return *super()._index_key(signature, codegen), fingerprint.of_text(used)

    def save_overload(self, signature: Any, compiled: Any) -> None:
        # A full disk costs the next process a compilation, and need not stop this one.
        with suppress(OSError):
            super().save_overload(signature, compiled)


def _describe_function(function: Any, callers: tuple[Any, ...]) -> object:
    """A function's code and the global values that it reads, in a form whose `repr` is the same in every process."""
    if function in callers:
        return function.__qualname__
    names = _names_in(function.__code__)

    def describe(value: Any, modules: tuple[ModuleType, ...] = ()) -> object:
        if is_jitted(value):
            return _describe_function(value.py_func, (*callers, function))
        if isinstance(value, ModuleType):
            # For `module.CONSTANT`. Other libraries are left out, since their attributes load lazily.
            is_ours = value.__name__.partition(".")[0] == function.__module__.partition(".")[0]
            return describe_used(vars(value), (*modules, value)) if is_ours and value not in modules else value.__name__
        if isinstance(value, CodeType):
            return value.co_code, value.co_names, describe(value.co_consts)
        if isinstance(value, np.ndarray):
            return value.dtype, value.shape, value.tobytes()
        if isinstance(value, tuple):
            return getattr(value, "_fields", None), [describe(item) for item in value]
        if callable(value):
            return getattr(value, "__name__", None), getattr(value, "_fields", None)
        return value

    def describe_used(namespace: dict[str, Any], modules: tuple[ModuleType, ...] = ()) -> object:
        return [(name, describe(namespace[name], modules)) for name in names if name in namespace]

    return describe(function.__code__), describe(function.__defaults__), describe_used(function.__globals__)


def _names_in(code: CodeType) -> list[str]:
    """The globals and attributes that the code names, with those of its inner functions."""
    inner = [name for constant in code.co_consts if isinstance(constant, CodeType) for name in _names_in(constant)]
    return [*code.co_names, *inner]
