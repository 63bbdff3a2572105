"""Turns a model's name into a folder on this machine."""

import json
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from duckprep.core import fingerprint
from duckprep.core.default_models import REVISIONS
from duckprep.core.errors import DuckprepError

TOKENIZER_FILE = "tokenizer.json"
_OTHER_RUNTIMES = ["*.onnx*", "onnx/*", "openvino/*", "coreml/*", "*.h5", "*.msgpack", "*.ot", "*.gguf"]


@dataclass(frozen=True)
class Model:
    folder: Path
    identity: str  # changes with the weights, and holds no path


@cache
def locate(name: str) -> Model:
    """`name` is a folder, or a model on Hugging Face with or without `@revision`."""
    if Path(name).expanduser().is_dir():
        folder = Path(name).expanduser().resolve()
        return Model(folder, f"folder@{fingerprint.of_path(folder)}")
    if name.startswith((".", "~")) or Path(name).is_absolute():
        raise DuckprepError(f"The model {name} is not a folder.")
    repository, revision = _repository_and_revision(name)
    folder = _download(repository, revision)
    return Model(folder, f"{repository}@{folder.name}")


def identity(name: str) -> str:
    """The same as `locate(name).identity`, with no download where the revision is known."""
    if name in REVISIONS and not Path(name).is_dir():
        return f"{name}@{REVISIONS[name]}"
    return locate(name).identity


@cache
def locate_tokenizer(name: str) -> Model:
    """As `locate`, but only the tokenizer's file is fetched and hashed: a chat model's weights are gigabytes."""
    path = Path(name).expanduser()
    if path.exists() or path.is_absolute() or name.startswith((".", "~")):
        if not (path / TOKENIZER_FILE).is_file():
            raise DuckprepError(f"The tokenizer {name} is not a folder that holds a {TOKENIZER_FILE}.")
        return Model(path.resolve(), f"folder@{fingerprint.of_file(path / TOKENIZER_FILE)}")
    from huggingface_hub import hf_hub_download

    repository, revision = _repository_and_revision(name)
    try:
        file = hf_hub_download(repository, TOKENIZER_FILE, revision=revision)
    except Exception as error:  # As in `_download`.
        raise DuckprepError(
            f"The tokenizer {_not_downloaded(repository, error)}\n"
            f"Name a folder that holds its {TOKENIZER_FILE} instead: `-S export.tokenizer=FOLDER`."
        ) from None
    return Model(Path(file).parent, f"{repository}@{Path(file).parent.name}")


def _repository_and_revision(name: str) -> tuple[str, str | None]:
    """A default model that is named without a revision gets its pinned one."""
    repository, _, revision = name.partition("@")
    return repository, revision or REVISIONS.get(repository)


def _not_downloaded(repository: str, error: Exception) -> str:
    cause = str(error).strip().split("\n")[0]
    return f"{repository} is not a folder here and could not be downloaded ({cause})."


def _download(repository: str, revision: str | None) -> Path:
    from huggingface_hub import snapshot_download

    def fetch(ignored: list[str], offline: bool = False) -> Path:
        folder = snapshot_download(repository, revision=revision, ignore_patterns=ignored, local_files_only=offline)
        if not _is_complete(repository, Path(folder), ignored, offline):
            raise FileNotFoundError("the copy in Hugging Face's cache may be incomplete")
        return Path(folder)

    # Many models hold the same weights twice; the pickled ones are fetched only if there are no others.
    lean = [*_OTHER_RUNTIMES, "*.bin"]
    if revision in REVISIONS.values():
        with suppress(OSError):
            if any((folder := fetch(lean, offline=True)).glob("*.safetensors")):
                return folder
    try:
        folder = fetch(lean)
        return folder if any(folder.rglob("*.safetensors")) else fetch(_OTHER_RUNTIMES)
    except Exception as error:  # The hub's client raises types of its own and of its HTTP library.
        raise DuckprepError(
            f"The model {_not_downloaded(repository, error)}\n"
            f"Fetch it where there is a network, with `hf download {repository} --local-dir FOLDER`, and "
            "name that folder instead: `-S merge.model=FOLDER`, `-S variants.model=FOLDER` or "
            "`-S adversarial.model=FOLDER` for a run (or in params.yaml), `--model FOLDER` for a filter. "
            "To use a mirror, set HF_ENDPOINT to its address and HF_HUB_DISABLE_XET to 1."
        ) from None


def _is_complete(repository: str, snapshot: Path, ignored: list[str], offline: bool) -> bool:
    """Whether the snapshot is known to hold all of the model's files, except the ignored ones.

    When the hub's client has no list of those files, it returns whatever is in its cache, such as the few
    files that `AutoModel.from_pretrained` fetches.
    """
    from huggingface_hub.utils import filter_repo_objects

    try:
        files = _saved_list(repository, snapshot) if offline else _list(repository, snapshot)
    except Exception:  # As in `_download`.
        return False
    return all((snapshot / file).is_file() for file in filter_repo_objects(files, ignore_patterns=ignored))


def _list(repository: str, snapshot: Path) -> list[str]:
    from huggingface_hub import HfApi

    with suppress(Exception):
        return _saved_list(repository, snapshot)
    files = HfApi().list_repo_files(repository, revision=snapshot.name)
    with suppress(OSError):  # The cache may be read-only.
        _own_list(snapshot).write_text(json.dumps(files))
    return files


def _saved_list(repository: str, snapshot: Path) -> list[str]:
    """The model's files, without a network. Raises if no list of them was saved."""
    with suppress(OSError, ValueError):
        return json.loads(_own_list(snapshot).read_bytes())
    from huggingface_hub import get_cached_repo_tree

    return [file.path for file in get_cached_repo_tree(repository, revision=snapshot.name)]


def _own_list(snapshot: Path) -> Path:
    """Stands in for the client's list, which the releases that go with transformers 4 do not keep."""
    return snapshot.parents[1] / f"duckprep-files-{snapshot.name}.json"
