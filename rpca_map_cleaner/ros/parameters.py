"""ROS parameters made from declared settings."""

import os
from collections.abc import Callable, Iterable
from dataclasses import replace
from difflib import get_close_matches
from pathlib import Path
from typing import TypeVar, cast

from rcl_interfaces.msg import (
    FloatingPointRange,
    IntegerRange,
    ParameterDescriptor,
    SetParametersResult,
)
from rclpy.exceptions import InvalidParameterValueException
from rclpy.node import Node
from rclpy.parameter import Parameter

from ..declaration import Declaration, SettingGroup
from ..errors import InputError

Group = TypeVar("Group", bound=SettingGroup)


class Parameters:
    """Declares a parameter for each setting. `parameters[Group]` gives the current values.

    `on_change` gets the groups that a request changed. Without it the parameters are read-only.
    """

    def __init__(
        self,
        node: Node,
        groups: Iterable[type[SettingGroup]],
        on_change: Callable[[set[type[SettingGroup]]], None] | None = None,
    ) -> None:
        self._on_change = on_change
        self._groups = {group: _declare(node, group, on_change is None) for group in groups}
        self.misspelt = _report_unknown(node)
        node.add_on_set_parameters_callback(self._set)

    def __getitem__(self, group: type[Group]) -> Group:
        return cast(Group, self._groups[group])

    def _set(self, parameters: list[Parameter]) -> SetParametersResult:
        changed = {}
        for group, current in self._groups.items():
            values = {p.name: p.value for p in parameters if p.name in group.declarations()}
            try:
                wanted = replace(current, **values)
            except InputError as error:
                return SetParametersResult(successful=False, reason=str(error))
            if wanted != current:
                changed[group] = wanted
        if changed and self._on_change:
            self._groups.update(changed)
            self._on_change(set(changed))
        return SetParametersResult(successful=True)


def path_of(value: str) -> Path:
    """Return the path that a parameter names. Path's own `expanduser` raises at `~maps/x`."""
    return Path(os.path.expanduser(value))  # noqa: PTH111


def _report_unknown(node: Node) -> str:
    """Warn of each parameter that was given in vain. Return a warning that looks like a slip.

    It is no error: under `/**`, a file may hold the parameters of other nodes too.
    """
    known, slip = node.get_parameters_by_prefix(""), ""
    given = node._parameter_overrides  # rclpy has no public way to list them
    for name in sorted(given.keys() - known.keys()):
        warning = f"the parameter {name} is unknown, so it has no effect"
        if meant := get_close_matches(name, known, 1, cutoff=0.8):
            slip = warning = f"{warning}; did you mean {meant[0]}?"
        if not name.startswith("qos_overrides."):
            node.get_logger().warning(warning)
    return slip


def _declare(node: Node, group: type[SettingGroup], read_only: bool) -> SettingGroup:
    values = {}
    for name, declared in group.declarations().items():
        descriptor = _descriptor(declared, read_only)
        try:
            values[name] = node.declare_parameter(name, declared.default, descriptor).value
        except InvalidParameterValueException as error:
            raise InputError(str(error)) from error
    return group(**values)


def _descriptor(declared: Declaration, read_only: bool) -> ParameterDescriptor:
    descriptor = ParameterDescriptor(
        description=declared.help + (f" ({declared.unit})" if declared.unit else ""),
        additional_constraints=", ".join(declared.choices),
        read_only=read_only,
        dynamic_typing=True,  # the group checks the type itself, and takes 2 for 2.0
    )
    if declared.limits:
        low, high = map(type(declared.default), declared.limits)
        if isinstance(declared.default, float):
            descriptor.floating_point_range = [FloatingPointRange(from_value=low, to_value=high)]
        else:
            descriptor.integer_range = [IntegerRange(from_value=low, to_value=high)]
    return descriptor
