"""The YAML half of a map_server map."""

import logging
import math
import os
import unicodedata
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path, PureWindowsPath
from typing import Any

import yaml

from ..errors import InputError
from ..grid import OCCUPIED_FROM, Pose, check_placement
from .pictures import pictures_in
from .reading import reading
from .yaml_text import read_yaml

SUFFIXES = (".yaml", ".yml")
MODES = ("trinary", "scale", "raw")
OCCUPIED_THRESH = OCCUPIED_FROM / 100
FREE_THRESH = 0.196  # just under grey 205, so that every nav2 version reads that as unknown
MAX_BYTES = 2**16  # a map's YAML has about 150

_TRUE, _FALSE = ("1", "true", "yes", "on", "y"), ("0", "false", "no", "off", "n")

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class MapYaml:
    """The keys of nav2's map_server."""

    image: Path
    resolution: float
    origin: Pose
    mode: str = "trinary"
    negate: bool = False
    occupied_thresh: float = OCCUPIED_THRESH
    free_thresh: float = FREE_THRESH

    def __post_init__(self) -> None:
        check_placement(self.resolution, self.origin)
        if self.mode not in MODES:
            raise InputError(f"'mode' must be one of {', '.join(MODES)}, not {self.mode!r}")
        if self.mode != "raw" and not 0 <= self.free_thresh <= self.occupied_thresh <= 1:
            raise InputError(
                f"'free_thresh' ({self.free_thresh:g}) and 'occupied_thresh' "
                f"({self.occupied_thresh:g}) must lie in that order from 0 to 1"
            )

    def encode(self) -> bytes:
        """Return the file's bytes, for a place beside its image."""
        keys = vars(self) | {
            "image": self.image.name,
            "origin": list(self.origin),
            "negate": int(self.negate),
        }
        return yaml.safe_dump(
            keys,
            encoding="utf-8",
            allow_unicode=True,
            sort_keys=False,
            default_flow_style=None,
            width=MAX_BYTES,
        )


def map_yamls_beside(image: Path) -> dict[Path, Path]:
    """Return the map YAMLs that have the name of `image`, each with the image that it describes."""
    found = {}
    for path in map(image.with_suffix, SUFFIXES):
        with suppress(InputError):
            found[path] = read_map_yaml(path).image
    return found


def stated_image(path: Path) -> str | None:
    """Return the name of the image that `path` states, if it is a map's YAML."""
    with suppress(InputError, OSError):
        if path.is_file() and {"image", "resolution", "origin"} <= (keys := _parse(path)).keys():
            return PureWindowsPath(_text(keys, "image")).name
    return None


def read_map_yaml(path: Path) -> MapYaml:
    """Return the checked keys, with `image` as the path of a file that exists."""
    with reading(path):
        keys = _parse(path)
        return MapYaml(
            resolution=_number(keys, "resolution"),
            origin=_origin(keys, path),
            mode=_text(keys, "mode", "trinary").lower(),
            negate=_switch(keys, "negate"),
            occupied_thresh=_number(keys, "occupied_thresh", OCCUPIED_THRESH),
            free_thresh=_number(keys, "free_thresh", FREE_THRESH),
            image=_find_image(_text(keys, "image"), path.parent),
        )


def _parse(path: Path) -> dict[str, Any]:
    # This loader leaves every value as text, and neither copies nor merges aliases.
    keys = read_yaml(path, MAX_BYTES, yaml.BaseLoader)
    if not isinstance(keys, dict):
        raise InputError("is not a map's YAML, which has 'image', 'resolution' and 'origin' keys")
    return {key.lower(): value for key, value in keys.items()}


def _text(keys: dict[str, Any], key: str, default: object = None) -> str:
    value = keys.get(key, "")
    if not isinstance(value, str):
        raise InputError(f"'{key}' must be a single value")
    if not value and default is None:
        raise InputError(f"the '{key}' key is missing or empty")
    return value or str(default)


def _number(keys: dict[str, Any], key: str, default: float | None = None) -> float:
    return _to_float(_text(keys, key, default), key)


def _to_float(text: str, key: str) -> float:
    try:
        return float(text.lower().replace(".nan", "nan"))
    except ValueError as error:
        raise InputError(f"'{key}' must be a number such as 0.05, not {text!r}") from error


def _switch(keys: dict[str, Any], key: str) -> bool:
    word = _text(keys, key, "0").lower()
    if word not in _TRUE + _FALSE:
        raise InputError(f"'{key}' must be 0, 1, true or false, not {word!r}")
    return word in _TRUE


def _origin(keys: dict[str, Any], path: Path) -> Pose:
    match keys.get("origin"):
        case [str(), str(), str()] as texts:
            x, y, yaw = (_to_float(text, "origin") for text in texts)
        case _:
            raise InputError("the 'origin' key must be three numbers, such as [-10.0, -5.0, 0.0]")
    if math.isnan(yaw):  # what ROS 1's saver makes of an all-zero quaternion
        log.warning("%s: the origin's yaw is not a number; read as 0", path)
        yaw = 0.0
    return Pose(x, y, yaw)


def _find_image(stated: str, folder: Path) -> Path:
    """Return the image where the YAML says, or else the one of that name beside the YAML."""
    name = PureWindowsPath(stated).name  # splits at both kinds of slash
    for candidate in (stated, stated.replace("\\", "/"), name):
        if os.path.isfile(folder / candidate):  # noqa: PTH113 - Path's raises on closed folders
            return folder / candidate
    beside = pictures_in(folder)
    alike = [path for path in beside if _portable(path.name) == _portable(name)]
    if len(alike) == 1:
        return alike[0]
    found = f" (found {', '.join(path.name for path in beside[:3])})" if beside else ""
    raise InputError(f"image {name!r} is not in {folder}/{found}; correct the 'image' key")


def _portable(name: str) -> str:
    """Windows and macOS ignore letter case, and macOS spells accents another way."""
    return unicodedata.normalize("NFC", name).casefold()
