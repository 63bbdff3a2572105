"""What every group of parameters is built from."""

from typing import Any

from pydantic import BaseModel, ConfigDict, Field


class Section(BaseModel):
    """A group in params.yaml. Each field has a default and a one-line description."""

    model_config = ConfigDict(extra="forbid", frozen=True, strict=True, allow_inf_nan=False)


def path_field(default: Any, description: str) -> Any:
    """Names files or folders that must exist. A change in their content reruns the stage."""
    return Field(default, description=description, json_schema_extra={"names": "path"})


def model_field(default: str | None, description: str) -> Any:
    """Names a model: on Hugging Face as `name` or `name@revision`, or a folder."""
    return Field(default, description=description, json_schema_extra={"names": "model"})
