"""Command-line flags made from declared settings."""

from argparse import ArgumentParser, BooleanOptionalAction, Namespace
from itertools import takewhile
from typing import Any, TypeVar

from ..declaration import SettingGroup

Group = TypeVar("Group", bound=SettingGroup)


def add_settings(parser: ArgumentParser, group: type[SettingGroup], title: str) -> None:
    """Add a flag for each setting of `group`, under `title` in the help."""
    section = parser.add_argument_group(title)
    for name, declared in group.declarations().items():
        options: dict[str, Any] = {"default": declared.default, "help": declared.help}
        if isinstance(declared.default, bool):
            options["action"] = BooleanOptionalAction
        else:
            options["type"] = type(declared.default)
            options["choices"] = declared.choices or None
            options["metavar"] = {"m": "METRES", "s": "SECONDS"}.get(declared.unit)
            options["help"] += " (default: %(default)s)" if declared.default != "" else ""
        section.add_argument("--" + name.replace("_", "-"), **options)


def read_settings(arguments: Namespace, group: type[Group]) -> Group:
    """Return the checked settings that the flags of `add_settings` gave."""
    return group(**{name: getattr(arguments, name) for name in group.declarations()})


def with_numbers_joined(words: list[str], flag: str) -> list[str]:
    """Make one value of the numbers after `flag`. argparse would take the next word for one too."""
    if flag not in words:
        return words
    at = words.index(flag)
    numbers = list(takewhile(is_number, words[at + 1 :]))
    rest = with_numbers_joined(words[at + 1 + len(numbers) :], flag)
    return [*words[:at], f"{flag}={' '.join(numbers)}", *rest]


def is_number(word: str) -> bool:
    """Say whether `float` takes `word`."""
    try:
        float(word)
    except ValueError:
        return False
    return True
