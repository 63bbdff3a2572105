"""Keeps personal details in the paths of inputs out of params.yaml and dvc.lock."""

import logging
from pathlib import Path
from typing import Any

from duckprep.core import private_paths
from duckprep.core.params import file

_log = logging.getLogger(__name__)


def hide_inputs(project: Path, document: Any) -> dict[str, str]:
    """Puts an alias into the document of params.yaml for each such path. Gives the aliases by path."""
    from duckprep.masking import pseudonym  # Late: a run first starts the process that forks its stages.

    params = file.validate(document, str(project / "params.yaml")).ingest
    aliases = {
        path: private_paths.alias_for(project, path, masked)
        for path in params.inputs
        if params.mask and not path.startswith(private_paths.PREFIX) and (masked := pseudonym(path)) != path
    }
    if aliases:
        file.assign(document, "ingest.inputs", [aliases.get(path, path) for path in params.inputs])
        _log.warning(f"An input's path holds a personal detail. It is kept in {private_paths.FILE}, which git ignores.")
    return aliases


def without_paths(content: bytes, aliases: dict[str, str]) -> bytes:
    """A YAML file that was written before the paths had aliases, with those in their place."""

    def replace(node: Any) -> None:
        for key, value in list(node.items() if isinstance(node, dict) else enumerate(node)):
            if isinstance(value, dict | list):
                replace(value)
            elif isinstance(value, str) and value in aliases:
                node[key] = aliases[value]

    if not aliases or not (document := file.parse(content, "an earlier params.yaml or dvc.lock")):
        return content
    replace(document)
    return file.dump(document).encode()
