"""Command-line flags made from declared settings."""

from argparse import SUPPRESS, ArgumentParser, BooleanOptionalAction, Namespace
from dataclasses import replace
from itertools import takewhile
from typing import Any, TypeVar

from ..declaration import SettingGroup
from ..grid import is_number

Group = TypeVar("Group", bound=SettingGroup)


def add_settings(parser: ArgumentParser, group: type[SettingGroup], title: str) -> None:
    """Add a flag for each setting of `group`, under `title` in the help."""
    section = parser.add_argument_group(title)
    for name, declared in group.declarations().items():
        options: dict[str, Any] = {"default": SUPPRESS, "help": declared.help}
        if isinstance(declared.default, bool):
            options["action"] = BooleanOptionalAction
        else:
            options["type"] = type(declared.default)
            options["choices"] = declared.choices or None
            options["metavar"] = {"m": "METRES", "s": "SECONDS"}.get(declared.unit)
            options["help"] += f" (default: {declared.default})" if declared.default != "" else ""
        section.add_argument("--" + name.replace("_", "-"), **options)


def read_settings(arguments: Namespace, group: type[Group], base: Group | None = None) -> Group:
    """Return `base`, or the defaults, with the flags of `add_settings` that were given."""
    given = {name: getattr(arguments, name) for name in group.declarations() if name in arguments}
    return replace(base or group(), **given)


def with_numbers_joined(words: list[str], flag: str) -> list[str]:
    """Make one value of the numbers after `flag`. argparse would take the next word for one too."""
    if flag not in words:
        return words
    at = words.index(flag)
    numbers = list(takewhile(is_number, words[at + 1 :]))
    rest = with_numbers_joined(words[at + 1 + len(numbers) :], flag)
    return [*words[:at], f"{flag}={' '.join(numbers)}", *rest]
