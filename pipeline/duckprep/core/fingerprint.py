"""Hashes of code and files, so that DVC and the caches notice what changed."""

import ast
import hashlib
import re
import sys
from collections.abc import Iterator
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any, cast

import xxhash

_PACKAGE = Path(__file__).parents[1]
# Every other library that a stage imports is in its fingerprint.
_SHAPING_NO_ROW = {"duckprep", "dulwich", "dvc", "filelock", "huggingface_hub", "platformdirs", "psutil", "pydantic"}
_SHAPING_NO_ROW |= {"pydantic_core", "ray", "ruamel", "tqdm"}
# Libraries that are installed under another name than they are imported by.
_DISTRIBUTIONS = {"dateutil": "python-dateutil", "pycrfsuite": "python-crfsuite", "ufal": "ufal.udpipe"}
# Libraries that leave the work to another.
_ENGINES_OF = {"sklearn_crfsuite": ["pycrfsuite"]}
_IMPORT = re.compile(r"^ *(from [\w.]+ import (?:\([^)]*\)|.*)|import [\w.]+(?: as \w+)?(?= *(?:#|$)))", re.MULTILINE)
_FOR_TYPES_ONLY = re.compile(r"^if TYPE_CHECKING:\n(?: .*\n|\n)*", re.MULTILINE)


def of_file(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, cast(Any, xxhash.xxh3_128)).hexdigest()


def of_text(*parts: object) -> str:
    return xxhash.xxh3_128_hexdigest(repr(parts).encode())


def of_path(path: Path) -> str:
    """A file's content, or the names and content of a folder's files. Where it lies plays no part."""
    if path.is_file():
        return of_file(path)
    return of_text([(file.relative_to(path).as_posix(), of_file(file)) for file in _files_under(path)])


@cache
def of_code(module: str) -> str:
    """A module of this package, with all of the package that it imports, their data files and their libraries."""
    return of_text(_reached([module]))


def of_functions(path: Path) -> dict[str, dict[str, dict[str, str]]]:
    """For each function in a module, the code and libraries that its own imports and the module's reach."""
    body = ast.parse(path.read_bytes()).body
    shared = [name for node in body if not isinstance(node, ast.FunctionDef) for name in _imported_names(node)]
    return {
        node.name: _reached([*shared, *_imported_names(node)]) for node in body if isinstance(node, ast.FunctionDef)
    }


@cache
def library_version(module: str) -> str:
    """The installed release of a library, without a build's mark such as +cpu."""
    return version(_DISTRIBUTIONS.get(module, module)).partition("+")[0]


def _reached(imports: list[str]) -> dict[str, dict[str, str]]:
    names, waiting = set(imports), list(imports)
    modules: set[Path] = set()
    while waiting:
        for path in _module_files(waiting.pop()) - modules:
            modules.add(path)
            waiting.extend(set(_imports(path)) - names)
            names.update(_imports(path))
    data = {file for folder in {path.parent for path in modules} - {_PACKAGE} for file in _data_in(folder)}
    libraries = {name.partition(".")[0] for name in names} - sys.stdlib_module_names - _SHAPING_NO_ROW
    libraries.update(*(_ENGINES_OF.get(name, ()) for name in list(libraries)))
    return {
        "code": {path.relative_to(_PACKAGE).as_posix(): _of_own_file(path) for path in sorted(modules | data)},
        "libraries": {name: library_version(name) for name in sorted(libraries)},
    }


_of_own_file = cache(of_file)


def _files_under(folder: Path) -> list[Path]:
    names = (path.relative_to(folder) for path in folder.rglob("*") if path.is_file())
    return [folder / name for name in sorted(names) if not any(part.startswith(".") for part in name.parts)]


def _data_in(package: Path) -> Iterator[Path]:
    for path in package.iterdir():
        if path.is_file():
            if path.suffix != ".py" and not path.name.startswith("."):
                yield path
        elif path.name != "__pycache__" and not (path / "__init__.py").exists():
            yield from _files_under(path)


@cache
def _module_files(module: str) -> set[Path]:
    """What Python runs to import the name: each package on the way, then the module."""
    top, *parts = module.split(".")
    places = [_PACKAGE.joinpath(*parts[:depth]) for depth in range(len(parts) + 1) if top == _PACKAGE.name]
    return {path for place in places for path in (place / "__init__.py", place.with_suffix(".py")) if path.is_file()}


@cache
def _imports(path: Path) -> list[str]:
    """Only the import statements are parsed, since parsing every module whole takes half a second."""
    source = _FOR_TYPES_ONLY.sub("", path.read_text("utf-8"))
    return list(_imported_names(ast.parse("\n".join(_IMPORT.findall(source)))))


def _imported_names(node: ast.AST) -> Iterator[str]:
    if isinstance(node, ast.Import):
        yield from (alias.name for alias in node.names)
    elif isinstance(node, ast.ImportFrom):
        yield from (f"{node.module}.{alias.name}" for alias in node.names)
    elif not (isinstance(node, ast.If) and getattr(node.test, "id", None) == "TYPE_CHECKING"):
        for child in ast.iter_child_nodes(node):
            if not isinstance(child, ast.expr):
                yield from _imported_names(child)
