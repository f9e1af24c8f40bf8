"""Edits as the user writes them, checked."""

import math
import reprlib
from collections.abc import Callable
from dataclasses import asdict, dataclass
from typing import Any, NamedTuple

import numpy as np

from ...arrays import Floats
from ...errors import InputError
from ...grid import MAX_COORDINATE
from ..settings import DEFAULTS, Settings

VERSION = 1
LEAST_POINTS = {"wall": 2, "floor": 3, "unknown": 3, "keep": 3, "keepout": 3}
POINT_KINDS = ("inside", "outside")
KEYS = ("version", "edits", "settings", "fingerprint")

Place = tuple[float, float]


class Edit(NamedTuple):
    """A line, a polygon or a point."""

    kind: str
    points: tuple[Place, ...]

    @classmethod
    def of(cls, entry: Any) -> "Edit":
        """Read `{kind: points}`."""
        if not (isinstance(entry, dict) and len(entry) == 1):
            raise InputError("must be one kind with its points, such as '- wall: [[0, 0], [1, 0]]'")
        ((kind, value),) = entry.items()
        if kind in POINT_KINDS:
            return cls(kind, (_place(value),))
        if kind not in LEAST_POINTS:
            raise InputError(f"the kind must be one of {', '.join([*LEAST_POINTS, *POINT_KINDS])}")
        points = _places(value)
        if len(set(points)) < LEAST_POINTS[kind]:
            raise InputError(f"needs at least {LEAST_POINTS[kind]} different points")
        return cls(kind, points)

    @property
    def entry(self) -> dict[str, Any]:
        """What `of` reads."""
        points = [list(point) for point in self.points]
        return {self.kind: points[0] if self.kind in POINT_KINDS else points}


@dataclass(frozen=True)
class Edits:
    """Edits in order, the settings that they were made under, and that map's fingerprint."""

    entries: tuple[Edit, ...] = ()
    settings: Settings = DEFAULTS
    fingerprint: tuple[Place, ...] = ()

    @classmethod
    def of(cls, document: Any) -> "Edits":
        """Read what an edits file holds."""
        if not (isinstance(document, dict) and "edits" in document):
            raise InputError("is not an edits file, which has the keys 'version' and 'edits'")
        if _number(version := document.get("version", VERSION)) != VERSION:
            raise InputError(f"has version {reprlib.repr(version)}, but only {VERSION} is known")
        _refuse_other_keys(document, KEYS, "key")
        entries, settings = document["edits"] or [], document.get("settings") or {}
        if not (isinstance(entries, list) and isinstance(settings, dict)):
            raise InputError("'edits' must be a list, and 'settings' names with their values")
        _refuse_other_keys(settings, tuple(Settings.declarations()), "setting")
        try:
            fingerprint = _places(document.get("fingerprint") or [])
            if len(fingerprint) % 2:
                raise InputError("has lost a point; delete the key to do without it")
        except InputError as error:
            raise InputError(f"'fingerprint': {error}") from error
        edits = tuple(_numbered(number, entry) for number, entry in enumerate(entries, 1))
        return cls(edits, Settings(**settings), fingerprint)

    def moved(self, move: Callable[[Floats], Floats]) -> "Edits":
        """Return the edits in the frame into which `move` takes (n, 2) points."""
        entries = (Edit(kind, _places(move(np.array(at)).tolist())) for kind, at in self.entries)
        return Edits(tuple(entries), self.settings)

    @property
    def document(self) -> dict[str, Any]:
        """What `of` reads. Settings at their defaults are left out."""
        chosen = {k: v for k, v in asdict(self.settings).items() if v != getattr(DEFAULTS, k)}
        extras = {"settings": chosen, "fingerprint": [list(place) for place in self.fingerprint]}
        document = {"version": VERSION, "edits": [edit.entry for edit in self.entries]}
        return document | {key: value for key, value in extras.items() if value}


NO_EDITS = Edits()


def _numbered(number: int, entry: Any) -> Edit:
    try:
        return Edit.of(entry)
    except InputError as error:
        raise InputError(f"edit {number}, {reprlib.repr(entry)}: {error}") from error


def _refuse_other_keys(keys: dict[Any, Any], known: tuple[str, ...], noun: str) -> None:
    for key in keys:
        if key not in known:
            raise InputError(f"{reprlib.repr(key)} is no {noun}; there are {', '.join(known)}")


def _places(value: Any) -> tuple[Place, ...]:
    if not isinstance(value, list | tuple):
        raise InputError("needs a list of points, such as [[0, 0], [1.5, 0], [1.5, 2]]")
    return tuple(map(_place, value))


def _place(value: Any) -> Place:
    is_pair = isinstance(value, list | tuple) and len(value) == 2
    x, y = map(_number, value) if is_pair else (math.nan, math.nan)
    if not math.hypot(x, y) <= MAX_COORDINATE:
        raise InputError(f"{reprlib.repr(value)} is not a point in metres, such as [1.5, -2.0]")
    return x, y


def _number(value: Any) -> float:
    try:
        return math.nan if isinstance(value, bool) else float(value)  # YAML reads 1e-3 as text
    except (TypeError, ValueError, OverflowError):
        return math.nan
