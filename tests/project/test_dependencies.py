import tomllib
from pathlib import Path

import pytest
from packaging.requirements import Requirement

PROJECT = tomllib.loads((Path(__file__).parents[2] / "pyproject.toml").read_text("utf-8"))["project"]
BOUNDS = {requirement.name: requirement.specifier for requirement in map(Requirement, PROJECT["dependencies"])}

# The newest releases that each trainer allows, itself or through its own dependencies.
TRAINERS = {
    "LLaMA-Factory 0.9.5": "transformers=5.6.0 tokenizers=0.22.2 huggingface-hub=1.33.0 pandas=2.3.3 pydantic=2.12.3",
    "ms-swift 4.6": "transformers=5.19.0 huggingface-hub=1.33.0",
}


@pytest.mark.parametrize("trainer", TRAINERS)
def test_the_bounds_admit_what_a_trainer_installs(trainer):
    releases = dict(release.split("=") for release in TRAINERS[trainer].split())
    assert [name for name, version in releases.items() if version not in BOUNDS[name]] == []


def test_each_dependency_has_a_lower_bound_where_make_test_lowest_reads_it():
    for line, name in zip(PROJECT["dependencies"], BOUNDS, strict=True):
        assert line.startswith(f"{name}>=")
