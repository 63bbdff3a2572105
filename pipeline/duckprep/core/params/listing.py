"""Parameters one by one, under their dotted names."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from duckprep.core import fingerprint
from duckprep.core.params.section import Section


@dataclass(frozen=True)
class Setting:
    name: str
    value: Any
    description: str
    declared: str | None  # what the parameter may name: a value of `names`, or "path or name"

    @property
    def names(self) -> str | None:
        """What this value names, if anything: "path", "model", "rules" or "plugin"."""
        if self.declared == "path or name":
            return "path" if isinstance(self.value, str) and self.value.endswith(".toml") else None
        return self.declared

    @property
    def values(self) -> list[Any]:
        return self.value if isinstance(self.value, list) else [] if self.value is None else [self.value]

    def path_in(self, value: str) -> str:
        """The start of the value that may be a path. Empty for a ready set of rules, and for a plugin's module."""
        if self.names == "plugin":
            source = value.rpartition(":")[0]
            return source if source.endswith(".py") else ""
        return "" if self.names == "rules" and not value.lower().endswith(".toml") else value


def settings(section: Section, prefix: str = "") -> Iterator[Setting]:
    for name, field in type(section).model_fields.items():
        value = getattr(section, name)
        if isinstance(value, Section):
            yield from settings(value, f"{prefix}{name}.")
        else:
            extra: Any = field.json_schema_extra or {}
            yield Setting(prefix + name, value, field.description or "", extra.get("names"))


def digest(section: Section, groups: tuple[str, ...]) -> str:
    """A hash of the values in these groups. Paths are left out, since only the content that they name matters."""
    return fingerprint.of_text(
        [(s.name, s.value) for s in settings(section) if s.name.startswith(groups) and not s.names]
    )
