"""The first stage: refuses bad parameters before any work, and fingerprints what DVC cannot see."""

import hashlib
import json
import os
from importlib.metadata import version
from pathlib import Path

from duckprep.cleaning import check_custom, read_overrides
from duckprep.core import fingerprint
from duckprep.core.atomic import atomic_write
from duckprep.core.errors import DuckprepError
from duckprep.core.exits import plain_errors
from duckprep.core.layout import Layout
from duckprep.core.marker import PROJECT_FORMAT, project_format
from duckprep.core.params import SHAPING, Params, file
from duckprep.core.params.listing import Setting, digest, settings
from duckprep.ingest import find_inputs
from duckprep.models import hub
from duckprep.project import tracked_files
from duckprep.project.input_aliases import hide_inputs
from duckprep.project.processes import ERROR_VARIABLE
from duckprep.project.stage_process import forgotten_files, start_stage, workspace
from duckprep.project.untracked_logs import keep_untracked

_STAGES = Path(__file__).parents[1] / "stages.py"
_INPUTS = "ingest.inputs"
# Stages that read a file which another stage's parameter names.
_ALSO_READ_BY = {
    "segment.lexicon": ("adversarial", "variants"),
    **dict.fromkeys(["overrides", "ingest.mask_words", "ingest.mask_patterns", "ingest.mask_keep"], ("clean",)),
}
_ALSO_READS = {"ingest": ("split.seed", "split.validation", "split.test"), "clean": ("ingest.mask",)}


def run_check(*_: object) -> None:
    """The check.py of a format-1 project calls this by name, and is told how to upgrade."""
    with plain_errors(os.environ.get(ERROR_VARIABLE)):
        if project_format(Path()) not in (None, PROJECT_FORMAT):
            raise DuckprepError("An earlier duckprep made this project. To upgrade it, run here: duckprep run -o .")
        params, paths = start_stage()
        _hide_personal_paths()
        check(params, **paths)


def check(params: Params, *, fingerprints: Path, provenance: Path) -> None:
    files = find_inputs(params.ingest.inputs)
    keep_untracked(Path(), [Path(name).expanduser() for name in params.ingest.inputs], [path for path, _ in files])
    named = [setting for setting in settings(params) if setting.names and setting.name != _INPUTS]
    contents = {setting.name: [_identify(setting, path) for path in _paths(setting)] for setting in named}
    contents |= check_custom(params.clean, params.ingest.keep_fields)
    if params.overrides:
        read_overrides(Path(params.overrides).expanduser())
    models = {s.name: contents[s.name][0] for s in named if s.names == "model" and s.value}
    contents[_INPUTS] = [_hash_of_logs(files, params)]
    if requests := {fingerprint.of_file(path) for path in forgotten_files() if path.exists()}:
        contents["ingest.forgotten"] = sorted(requests)
    if not params.ingest.limit:
        used = [Path(value).expanduser() for setting in named for value in _paths(setting)]
        tracked_files.refresh(Path(), [*used, *(path for path, _ in files)])
    with atomic_write(fingerprints) as folder:
        folder.mkdir()
        for stage, code in fingerprint.of_functions(_STAGES).items():
            own = {name: found for name, found in contents.items() if stage in _readers(name)}
            # DVC sees params.yaml, but neither a trial's limit nor an edit that is made while a stage runs.
            parameters = digest(params, (f"{stage}.", *_ALSO_READS.get(stage, ())))
            record = {"duckprep": version("duckprep"), "parameters": parameters, "named": own, **code}
            _write(folder / f"{stage}.json", record)
    with atomic_write(provenance) as draft:
        _write(draft, {"models": models, "parameters": digest(params, SHAPING)})


def _paths(setting: Setting) -> list[str]:
    return list(filter(None, map(setting.path_in, setting.values)))


def _readers(parameter: str) -> tuple[str, ...]:
    return parameter.split(".")[0], *_ALSO_READ_BY.get(parameter, ())


def _hide_personal_paths() -> None:
    """For inputs that were written into params.yaml. DVC reads it again before it records a stage in dvc.lock."""
    document = file.read(path := Path("params.yaml"))
    if hide_inputs(workspace(), document):
        with atomic_write(path) as draft:
            draft.write_bytes(file.dump(document).encode())


def _hash_of_logs(files: list[tuple[Path, str]], params: Params) -> str:
    """One hash of all names and bytes, so that a guess can be tested only by someone who has the rest of every log."""
    outputs = tuple(os.path.join(os.path.realpath(path), "") for path in Layout.of(Path()).outputs)
    parts = []
    for path, name in files:
        if os.path.join(os.path.realpath(path), "").startswith(outputs):
            raise DuckprepError(f"{path} lies where the pipeline writes. Move it, say to data/raw/.")
        status = path.stat()
        # A trial must not wait for a large corpus to be read through.
        trial = params.ingest.limit and status.st_size > 2**26
        parts.append((name, (status.st_size, status.st_mtime_ns) if trial else fingerprint.of_file(path)))
    # Slow on purpose, against trying every phone number.
    return hashlib.scrypt(fingerprint.of_text(parts).encode(), salt=b"duckprep", n=2**14, r=8, p=1, dklen=16).hex()


def _identify(setting: Setting, value: str) -> str:
    if setting.name == "export.tokenizer":
        return hub.locate_tokenizer(value).identity
    if setting.names == "model":
        return hub.identity(value)
    return fingerprint.of_path(Layout.of(Path()).named_file(setting.name, Path(value).expanduser()))


def _write(path: Path, content: object) -> None:
    path.write_text(json.dumps(content, ensure_ascii=False, indent=1) + "\n", "utf-8", newline="\n")
