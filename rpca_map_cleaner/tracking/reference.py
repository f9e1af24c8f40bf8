"""A map as something to match against: its walls, and the floor on which none may lie."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..arrays import Mask, Points
from ..cleaning.evidence import Scale
from ..cleaning.masks import grow, rims_of, sample, shrink
from ..grid import FREE, OCCUPIED, Grid
from .surfaces import Surfaces

FACE, STRAIGHT = 0.5, 0.8  # metres of an outline, and the share of that which a wall's chord spans
BEHIND = 0.4, 0.8, 1.2  # metres; with floor at any of these depths, a wall may be furniture


class Fit(NamedTuple):
    """The metres of wall that lie on a wall of the other side, and those on its open floor."""

    agreed: float = 0.0
    disputed: float = 0.0

    def plus(self, other: "Fit") -> "Fit":
        return Fit(self.agreed + other.agreed, self.disputed + other.disputed)

    @property
    def net(self) -> float:
        return self.agreed - self.disputed

    @property
    def share(self) -> float:
        """The share that agrees. With nothing to dispute, that is all."""
        return 1 - self.disputed / max(self.agreed + self.disputed, 1)


@dataclass(frozen=True)
class Reference:
    """Places are x + iy in metres, in the frame of the trinary `grid`."""

    grid: Grid

    @property
    def scale(self) -> Scale:
        return Scale(self.grid.resolution)

    @cached_property
    def walls(self) -> Surfaces:
        """The straight faces that have floor before them. Clutter says little of a place."""
        scale = self.scale
        (cells, sizes), span = rims_of(self.obstacle), scale.cells(FACE / 2)
        cells = cells.astype(complex)
        starts, sizes = (sizes.cumsum() - sizes).repeat(sizes), sizes.repeat(sizes)
        along = np.arange(len(cells)) - starts
        chords = cells[starts + (along + span) % sizes] - cells[starts + (along - span) % sizes]
        normals = 1j * np.exp(1j * np.angle(chords))
        is_wall = abs(chords) > STRAIGHT * 2 * span
        is_wall &= sample(self.floor, cells + 2 * scale.grain * normals)
        # The two faces of a thin wall must not coincide, or half of the matches meet the wrong one.
        places = self.grid.places(cells + normals / 4)
        normals *= np.exp(1j * self.grid.origin.yaw)
        return Surfaces(places, normals)[is_wall][:: round(scale.grain)]

    @property
    def step(self) -> float:
        """The metres between two points of `walls`."""
        return round(self.scale.grain) * self.grid.resolution

    @property
    def length(self) -> float:
        """The metres of `walls`."""
        return self.step * len(self.walls)

    @cached_property
    def is_shell(self) -> Mask:
        """Tell which points of `walls` bound the building, and so stay when furniture moves."""
        behind = self.walls.points - np.outer(BEHIND, self.walls.normals)
        return np.asarray(~self.holds(self.floor, behind).any(axis=0))

    def fit_of(self, walls: Surfaces, step: float) -> Fit:
        """Judge points that are `step` metres apart. A wall seen from behind counts for nothing."""
        before = walls.points + 1.5 * self.scale.wobble * self.grid.resolution * walls.normals
        agreed = self.holds(self.near_walls, walls.points) & self.holds(self.floor, before)
        return Fit(step * agreed.sum(), step * self.holds(self.open_floor, walls.points).sum())

    def holds(self, mask: Mask, places: Points) -> Mask:
        """Tell which `places` lie in a cell of `mask`."""
        cells, (height, width) = self.grid.cells_at(places), mask.shape
        off_centre = cells - complex(width - 1, height - 1) / 2
        is_within = (abs(off_centre.real) < width / 2) & (abs(off_centre.imag) < height / 2)
        return np.asarray(is_within & sample(mask, cells))

    @cached_property
    def obstacle(self) -> Mask:
        return np.asarray(self.grid.cells == OCCUPIED)

    @cached_property
    def floor(self) -> Mask:
        return np.asarray(self.grid.cells == FREE)

    @cached_property
    def near_walls(self) -> Mask:
        """The cells in which another run of SLAM may put these obstacles."""
        return grow(self.obstacle, self.scale.wobble)

    @cached_property
    def open_floor(self) -> Mask:
        """The floor that is clear of obstacles, and more than a ray."""
        return shrink(self.floor) & ~self.near_walls
