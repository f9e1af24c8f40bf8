"""Declare a setting once; flags, ROS parameters and the reference page are made from that."""

from dataclasses import dataclass, field, fields
from typing import Any, NamedTuple, TypeVar

from .errors import InputError

Value = TypeVar("Value", bool, int, float, str)


class Declaration(NamedTuple):
    """What a user needs to know about one setting."""

    default: Any
    help: str
    unit: str
    limits: tuple[float, float] | None
    choices: tuple[str, ...]

    def check(self, name: str, value: Any) -> None:
        """Refuse a value of the wrong type or outside the declared range."""
        kind = type(self.default)
        fits = isinstance(value, (int, float) if kind is float else kind)
        if not fits or isinstance(value, bool) != (kind is bool):
            raise InputError(f"{name} must be of type {kind.__name__}, not {value!r}")
        if self.limits and not self.limits[0] <= value <= self.limits[1]:
            span = f"{self.limits[0]:g} to {self.limits[1]:g} {self.unit}".rstrip()
            raise InputError(f"{name} must be from {span}, not {value:g}")
        if self.choices and value not in self.choices:
            raise InputError(f"{name} must be one of {', '.join(self.choices)}, not {value!r}")


def setting(
    default: Value,
    help: str,
    *,
    unit: str = "",
    limits: tuple[float, float] | None = None,
    choices: tuple[str, ...] = (),
) -> Value:
    """Declare a field of a `SettingGroup`."""
    declaration = Declaration(default, help, unit, limits, choices)
    return field(default=default, metadata={"declaration": declaration})


@dataclass(frozen=True)
class SettingGroup:
    """A frozen dataclass of `setting` fields, checked when it is made."""

    @classmethod
    def declarations(cls) -> dict[str, Declaration]:
        """Return each setting's declaration by its name."""
        return {entry.name: entry.metadata["declaration"] for entry in fields(cls)}

    def __post_init__(self) -> None:
        for name, declaration in self.declarations().items():
            declaration.check(name, getattr(self, name))
