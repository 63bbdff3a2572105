"""params.yaml: reading it, checking it, changing it and writing the default one."""

import difflib
import io
import json
import re
from collections.abc import Container, Mapping
from contextlib import suppress
from functools import reduce
from operator import getitem
from pathlib import Path
from typing import Any

from pydantic import ValidationError
from ruamel.yaml import YAML, YAMLError
from ruamel.yaml.comments import CommentedSeq
from ruamel.yaml.reader import ReaderError

from duckprep.core.errors import DuckprepError
from duckprep.core.params import Params
from duckprep.core.params.listing import settings


def parse(text: str | bytes, where: str) -> Any:
    """YAML 1.2, by the library that DVC reads the same file with. Comments are kept."""
    try:
        return YAML().load(text)
    except ReaderError:
        raise DuckprepError(f"{where}: holds bytes that are not UTF-8 text. Save it as UTF-8.") from None
    except (YAMLError, RecursionError, ValueError) as error:
        # A key with no colon is noticed only on the next line.
        unfinished = getattr(error, "context", None) == "while scanning a simple key"
        mark = getattr(error, "context_mark" if unfinished else "problem_mark", None)
        line = f", line {mark.line + 1}" if mark else ""
        cause = getattr(error, "problem", None) or str(error).split("\n")[0]
        raise DuckprepError(f"{where}{line}: not valid YAML ({cause}).") from None


def read(path: Path) -> Any:
    return parse(path.read_bytes(), str(path)) or {}


def dump(document: Any) -> str:
    yaml, text = YAML(), io.StringIO()
    yaml.width = 4096
    yaml.representer.add_representer(type(None), lambda to, _: to.represent_scalar("tag:yaml.org,2002:null", "null"))
    yaml.dump(document, text)
    # A comment keeps the line end that it was read with.
    return text.getvalue().replace("\r\n", "\n")


def assignment(text: str) -> tuple[str, Any]:
    """The name and the value in a command line's `-S name=value`."""
    known = {setting.name: setting for setting in settings(Params())}
    name, equals, value = text.partition("=")
    if not equals:
        raise DuckprepError(f"-S {text}: write it as name=value, such as merge.similarity=0.6.")
    if name not in known:
        raise DuckprepError(f"-S: {unknown(name)}")
    if (known[name].names or name.endswith("_field")) and value != "null" and not value.startswith(("[", '"')):
        return name, value
    return name, parse(value, f"-S {name}")


def assign(document: Any, name: str, value: Any) -> None:
    """Sets the parameter with this dotted name."""
    *groups, last = name.split(".")
    if isinstance(value, list):
        # On one line, since a list of several lines would come after the next parameter's comment.
        value = CommentedSeq(value)
        value.fa.set_flow_style()
    try:
        for group in groups:
            document = document.setdefault(group, {})
        document[last] = value
    except (AttributeError, TypeError):
        raise DuckprepError(f"params.yaml: {name} cannot be set, since it is not in a group of parameters.") from None


def validate(document: Any, where: str, typed: Container[str] = ()) -> Params:
    """`typed` names the parameters that came from the command line."""
    try:
        return Params.model_validate(json.loads(json.dumps(document, default=str)))
    except ValidationError as error:
        problems = [_problem(problem, document, where, typed) for problem in error.errors()]
        raise DuckprepError("\n".join(problems)) from None
    except (TypeError, ValueError) as error:
        raise DuckprepError(f"{where}: not a plain mapping of parameters ({error}).") from None


def load(path: Path) -> Params:
    return validate(read(path), str(path))


def unknown(name: str) -> str:
    known = [setting.name for setting in settings(Params())]
    close = [other for other in known if other.endswith(f".{name}")] or difflib.get_close_matches(name, known, 1)
    return f"unknown parameter {name}. " + (f"Did you mean {close[0]}?" if close else "params.yaml lists them all.")


def _problem(problem: Mapping[str, Any], document: Any, where: str, typed: Container[str]) -> str:
    name = ".".join(map(str, problem["loc"]))
    # Only what was read from a file has lines.
    with suppress(AttributeError, LookupError, TypeError, ValueError):
        *groups, key = problem["loc"]
        where += f", line {reduce(getitem, groups, document).lc.key(key)[0] + 1}"
    if ".".join(map(str, problem["loc"][:2])) in typed:
        where = "the command line"
    if problem["type"] == "extra_forbidden":
        return f"{where}: {unknown(name)}"
    if problem["type"] == "model_type":
        return f"{where}: {name or 'the file'} must be a group of parameters, with one `name: value` a line."
    cause = problem["msg"].removeprefix("Value error, ").replace("Input should", "it should")
    if isinstance(problem["input"], dict):
        return f"{where}: {name}: {cause}."
    return f"{where}: {name} is {json.dumps(problem['input'], ensure_ascii=False)}, but {cause}."


def default_text() -> str:
    lines = ["# Every parameter of the pipeline, at its default until you change it."]
    group = ""
    for setting in settings(Params()):
        section, _, name = setting.name.rpartition(".")
        if section != group:
            lines += ["", f"{section}:"]
            group = section
        indent = "  " * bool(section)
        lines += [f"{indent}# {setting.description}", f"{indent}{name}: {spelled(setting.value)}"]
    return "\n".join(lines) + "\n"


def default_document() -> Any:
    return parse(default_text(), "")


def spelled(value: Any) -> str:
    """A default as YAML: JSON, without the quotes that a plain word does not need."""
    return re.sub(r'"([a-zA-Z][\w/.-]*)"', r"\1", json.dumps(value, ensure_ascii=False))
