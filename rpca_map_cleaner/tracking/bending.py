"""Two runs of SLAM bend a building differently. A smooth field of shifts takes that out."""

from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Integers, Points
from .matching import CLOSE, TOUCH
from .planar import Planar
from .surfaces import Surfaces, extent_of

MESH, NODES = 2.0, 20  # metres between the nodes of the field; more, if a side would have more
STRAIN = 0.06  # the usual share by which SLAM stretches or shears a building
WIDEST, ROUNDS = 0.01, 8  # share of the map's size by which a wall may be off at first
POINTS = 3000  # that are matched, at most


class Placement(NamedTuple):
    """Takes points into another frame: by `pose`, then by `shifts` at the nodes of a mesh there."""

    pose: Planar
    corner: complex = 0j
    mesh: float = MESH
    shifts: Points = np.zeros((2, 2), complex)

    def apply(self, points: Points) -> Points:
        """Return where `points` lie in the other frame."""
        moved = self.pose.apply(points)
        return moved + self._shift_at(moved)

    def undo(self, points: Points) -> Points:
        """Invert `apply`. The field changes so slowly that two steps do."""
        return self.pose.inverse().apply(points - self._shift_at(points - self._shift_at(points)))

    def moved(self, surfaces: Surfaces) -> Surfaces:
        """Return `surfaces` in the other frame."""
        return Surfaces(self.apply(surfaces.points), surfaces.normals * np.exp(1j * self.pose.turn))

    def moved_back(self, surfaces: Surfaces) -> Surfaces:
        """Invert `moved`."""
        return Surfaces(self.undo(surfaces.points), surfaces.normals / np.exp(1j * self.pose.turn))

    def nodes_around(self, points: Points) -> tuple[Integers, Floats]:
        """Return the four nodes around each point, and their weights, as (4, n)."""
        (rows, columns), at = self.shifts.shape, (points - self.corner) / self.mesh
        (row, y), (column, x) = (
            np.divmod(part.clip(0, count - 1 - 1e-9), 1)
            for part, count in ((at.imag, rows), (at.real, columns))
        )
        nodes = np.add.outer([0, 1, columns, columns + 1], (row * columns + column).astype(int))
        return nodes, np.array([(1 - x) * (1 - y), x * (1 - y), (1 - x) * y, x * y])

    def _shift_at(self, points: Points) -> Points:
        nodes, weights = self.nodes_around(points)
        return np.asarray((self.shifts.take(nodes) * weights).sum(axis=0))


def bent_onto(known: Surfaces, moving: Surfaces, pose: Planar) -> Placement:
    """Return the placement near `pose` at which the walls `moving` lie on the walls `known`.

    The field starts stiff and matches from afar, so whole wings move but no moved cupboard does.
    """
    from scipy.linalg import solveh_banded  # slow to import

    if not (len(moving) and len(known)):
        return Placement(pose)
    stride = 1 + len(moving) // POINTS
    moving = moving[::stride].moved(pose)
    corner, sides = extent_of(moving.points)
    mesh = max(MESH, float(sides.max()) / NODES)
    field = Placement(pose, corner, mesh, np.zeros((sides // mesh + 2).astype(int), complex))
    nodes, weights = field.nodes_around(moving.points)
    unknowns = (2 * nodes[:, None] + [[0], [1]]).reshape(8, -1)  # the x and the y of each node
    stiffness, shifts = _membrane(*field.shifts.shape) / (STRAIN * mesh) ** 2, field.shifts.ravel()
    for scale in np.geomspace(2 * TOUCH + WIDEST * sides.max(), 1.5 * CLOSE, ROUNDS):
        places = moving.points + (shifts[nodes] * weights).sum(axis=0)
        nearest, found = known.nearest(places, TOUCH + 2 * scale)
        normals, targets = known.normals[nearest], known.points[nearest]
        found &= (normals * moving.normals.conj()).real > 0.7
        misses, gaps = (((targets - at) * normals.conj()).real for at in (places, moving.points))
        roots = found * stride**0.5 / (3 * scale * (1 + (misses / scale) ** 2))
        rows = (weights[:, None] * [roots * normals.real, roots * normals.imag]).reshape(8, -1)
        pulls = np.bincount(unknowns.ravel(), (rows * roots * gaps).ravel(), 2 * len(shifts))
        bands = stiffness + _gram_bands(rows, unknowns, stiffness.shape)
        shifts = solveh_banded(bands, pulls, lower=True).view(complex)
    return field._replace(shifts=shifts.reshape(field.shifts.shape))


def nearest_pose(points: Points, places: Points) -> Planar:
    """Return the rigid motion that takes `points` nearest to `places`."""
    turn = float(np.angle(np.vdot(points - points.mean(), places - places.mean())))
    return Planar(places.mean() - points.mean() * np.exp(1j * turn), turn)


def _membrane(rows: int, columns: int) -> Floats:
    """Return the bands of the sum of the squared differences of neighbouring nodes."""
    grid = np.arange(2 * rows * columns).reshape(rows, columns, 2)
    pairs = np.array([np.append(grid[ends], grid[:, ends]) for ends in (np.s_[:-1], np.s_[1:])])
    bands = _gram_bands(np.ones(pairs.shape) * [[1], [-1]], pairs, (2 * columns + 4, grid.size))
    bands[0] += 1e-4  # or a bare corridor could slide without end
    return bands


def _gram_bands(entries: Floats, unknowns: Integers, shape: tuple[int, ...]) -> Floats:
    """Return the lower bands of J'J. Each column has the `entries` of a row of J, in order."""
    later, earlier = np.tril_indices(len(entries))
    places = (unknowns[later] - unknowns[earlier]) * shape[1] + unknowns[earlier]
    products = entries[later] * entries[earlier]
    return np.bincount(places.ravel(), products.ravel(), shape[0] * shape[1]).reshape(shape)
