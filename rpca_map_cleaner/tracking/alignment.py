"""Find where one map lies in another, or refuse: a wrong merge is worse than none."""

import math
from typing import NamedTuple

import cv2
import numpy as np

from ..arrays import Points
from ..cleaning.masks import points_of
from ..errors import InputError
from .bending import Placement, bent_onto
from .matching import HELD, Doubt, match
from .planar import Planar
from .reference import Fit, Reference
from .search import CELL, ELSEWHERE, blurred, likely_turns, picture_of, search
from .surfaces import extent_of

TURNS, SHIFTS, CANDIDATES = 12, 4, 8
MOST_CELLS = 120  # across the smaller map, in the search
CLASH = 0.4  # what a wall on the other map's floor costs there; one on a wall gains 1
POINTS = 600  # that are matched
GUESSED = Doubt(1.5, 0.35)  # by which the user's guess may be off
SHELL, SHELL_IF_GUESSED = 0.85, 0.7  # the share of the outer walls that must agree
OVERLAP, LONG_OVERLAP = 0.25, 30.0  # the share of the smaller map's walls that agree, or metres
LEAD, LEAD_SHARE = 3.0, 0.7  # over any other place: metres of wall, and share of what has changed


class Target(NamedTuple):
    """A map to align with, and the rough pose in it of the other's frame, if that is known."""

    known: Reference
    guess: Planar | None = None


class Candidate(NamedTuple):
    """A placement, and how the walls of both maps fit there."""

    placement: Placement
    fit: Fit
    shell: Fit
    pinned: float

    def beats(self, other: Fit) -> bool:
        """Say whether this fit is better than moved furniture could have made it."""
        return self.fit.net - other.net > LEAD + LEAD_SHARE * self.fit.disputed


def align(moving: Reference, target: Target) -> Placement:
    """Return the one place at which `moving` fits, or say why there is none."""
    best, *others = candidates(moving, target)
    if target.guess:
        if best.shell.share < SHELL_IF_GUESSED or best.fit.net < LEAD:
            raise InputError(f"it does not fit the base near that pose: {_figures(best)}")
        if best.fit.disputed > LEAD:
            free = candidates(moving, Target(target.known))[0]
            if free.beats(best.fit) and free.fit.disputed < best.fit.disputed / 2:
                raise InputError("it fits the base far better elsewhere; try without --pose")
        return best.placement
    shorter = min(moving.length, target.known.length)
    hint = "give its frame's rough pose in the base's with --pose X Y YAW"
    if best.shell.share < SHELL or best.fit.agreed < min(OVERLAP * shorter, LONG_OVERLAP):
        raise InputError(
            f"it shows another place than the base, or is bent too much: at best {_figures(best)}. "
            f"If it is the same place, {hint}"
        )
    points = moving.walls.points[:: 1 + len(moving.walls) // POINTS]
    rivals = [
        each.fit
        for each in others
        if np.median(abs(each.placement.apply(points) - best.placement.apply(points))) > ELSEWHERE
    ]
    if best.pinned < HELD or not all(map(best.beats, [Fit(), *rivals])):
        raise InputError(f"the fit is ambiguous: it lies about as well in another place; {hint}")
    return best.placement


def candidates(moving: Reference, target: Target) -> list[Candidate]:
    """Return the places at which `moving` may lie, the likeliest first."""
    known, guess = target
    if min(moving.length, known.length) < LEAD:
        raise InputError(f"it or the base has under {LEAD:g} m of walls to align them by")
    poses = _near(guess, moving, known) if guess else _anywhere(moving, known)
    found = [_refined(pose, moving, known) for pose in poses]
    ranked = sorted(found, key=lambda each: -each.fit.net)
    return found if guess and not ranked[0].beats(found[0].fit) else ranked


def _figures(found: Candidate) -> str:
    return f"{found.fit.agreed:.0f} m of walls agree, and {found.fit.disputed:.0f} m do not"


def _refined(guess: Planar, moving: Reference, known: Reference) -> Candidate:
    walls, pinned = moving.walls.moved(guess), 0.0
    shared = walls[known.walls.nearest(walls.points, GUESSED.metres)[1]]
    if len(shared):
        centre = Planar(shared.points.mean())
        shared = shared[:: 1 + len(shared) // POINTS].moved(centre.inverse())
        found = match(shared, known.walls, centre, Doubt(CELL, 0.03))
        guess, pinned = found.pose @ centre.inverse() @ guess, found.pinned
    placement = bent_onto(known.walls, moving.walls, guess)
    there, back = placement.moved(moving.walls), placement.moved_back(known.walls)
    fit, shell = (
        known.fit_of(there[own], moving.step / 2).plus(moving.fit_of(back[other], known.step / 2))
        for own, other in ((..., ...), (moving.is_shell, known.is_shell))
    )
    return Candidate(placement, fit, shell, pinned)


def _near(guess: Planar, moving: Reference, known: Reference) -> list[Planar]:
    """Return `guess`, and then the places around it that fit."""
    centre = Planar(moving.walls.points[abs(moving.walls.points).argmin()])
    walls = moving.walls.moved(centre.inverse()).thinned(CELL)
    fits = search(walls, known.walls, guess @ centre, GUESSED.metres, GUESSED.radians)
    return [guess, *(fit.pose @ centre.inverse() for fit in fits)]


def _anywhere(moving: Reference, known: Reference) -> list[Planar]:
    """Return the poses at which most walls meet, and fewest lie on the other's floor."""
    from scipy.fft import irfft2, next_fast_len, rfft2  # slow to import

    (corner, sides), own_sides = extent_of(known.walls.points), extent_of(moving.walls.points)[1]
    cell = max(CELL, min(sides.max(), own_sides.max()) / MOST_CELLS)
    shape, reach = [int(each / cell) + 2 for each in sides], int(np.hypot(*own_sides) / cell) + 2
    size = [next_fast_len(each + reach, True) for each in shape]
    walls = picture_of(known.walls.points - corner, shape, cell)
    near = blurred(walls)
    floor = picture_of(_floor_points(known, cell) - corner, shape, cell) * (near == 0)
    for_walls, for_floor = rfft2(near - CLASH * floor, size), rfft2(-CLASH * walls, size)

    own_floor, peaks = _floor_points(moving, cell), []
    for turn in likely_turns(moving.walls.normals, known.walls.normals, 0, math.pi, TURNS):
        points, clear = (each * np.exp(1j * turn) for each in (moving.walls.points, own_floor))
        own = extent_of(points)[0]
        walls, floor = (picture_of(each - own, [reach] * 2, cell) for each in (points, clear))
        floor *= 1 - cv2.dilate(walls, np.ones((5, 5), np.uint8))
        product = for_walls * rfft2(walls, size).conj() + for_floor * rfft2(floor, size).conj()
        scores = np.roll(irfft2(product, size), (reach, reach), (0, 1))
        for _ in range(SHIFTS):
            _, score, _, (x, y) = cv2.minMaxLoc(scores)
            cv2.circle(scores, (x, y), 4, (-math.inf,), -1)
            peaks.append((score, Planar(corner - own + complex(x - reach, y - reach) * cell, turn)))
    return [pose for _, pose in sorted(peaks, key=lambda peak: -peak[0])[:CANDIDATES]]


def _floor_points(reference: Reference, cell: float) -> Points:
    """Return enough points to fill the open floor in a turned picture with cells of that side."""
    step = max(1, int(cell / 1.5 / reference.grid.resolution))
    return reference.grid.places(step * points_of(reference.open_floor[::step, ::step]))
