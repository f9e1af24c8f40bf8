"""Two runs of SLAM bend a building differently. A smooth field of shifts takes that out."""

from typing import Any, NamedTuple

import numpy as np

from ..arrays import Floats, Integers, Points
from .matching import CLOSE, TOUCH
from .planar import Planar
from .surfaces import Surfaces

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
    from scipy.sparse import csr_matrix, hstack  # slow to import
    from scipy.sparse.linalg import spsolve

    if not (len(moving) and len(known)):
        return Placement(pose)
    stride = 1 + len(moving) // POINTS
    moving = moving[::stride].moved(pose)
    corner, sides = extent_of(moving.points)
    mesh = max(MESH, float(sides.max()) / NODES)
    field = Placement(pose, corner, mesh, np.zeros((sides // mesh + 2).astype(int), complex))
    nodes, weights = field.nodes_around(moving.points)
    layout = nodes.T.ravel(), np.arange(0, nodes.size + 1, 4)
    blend = csr_matrix((weights.T.ravel(), *layout), (len(moving), field.shifts.size))
    stiffness, shifts = _membrane(*field.shifts.shape) / (STRAIN * mesh) ** 2, field.shifts.ravel()
    for scale in np.geomspace(2 * TOUCH + WIDEST * sides.max(), 1.5 * CLOSE, ROUNDS):
        places = moving.points + blend @ shifts
        nearest, found = known.nearest(places, TOUCH + 2 * scale)
        normals, targets = known.normals[nearest], known.points[nearest]
        found &= (normals * moving.normals.conj()).real > 0.7
        misses, gaps = (((targets - at) * normals.conj()).real for at in (places, moving.points))
        roots = found * stride**0.5 / (3 * scale * (1 + (misses / scale) ** 2))
        rows = hstack([blend.multiply((roots * n)[:, None]) for n in (normals.real, normals.imag)])
        x, y = spsolve((rows.T @ rows + stiffness).tocsc(), rows.T @ (roots * gaps)).reshape(2, -1)
        shifts = x + 1j * y
    return field._replace(shifts=shifts.reshape(field.shifts.shape))


def nearest_pose(points: Points, places: Points) -> Planar:
    """Return the rigid motion that takes `points` nearest to `places`."""
    turn = float(np.angle(np.vdot(points - points.mean(), places - places.mean())))
    return Planar(places.mean() - points.mean() * np.exp(1j * turn), turn)


def extent_of(points: Points) -> tuple[complex, Floats]:
    """Return the lowest corner of the box around `points`, and its height and width."""
    return complex(points.real.min(), points.imag.min()), np.ptp([points.imag, points.real], axis=1)


def _membrane(rows: int, columns: int) -> Any:
    """Return the matrix that sums the squared differences of neighbouring nodes, in x and in y."""
    from scipy.sparse import block_diag, eye, kronsum  # slow to import

    down, across = (eye(count - 1, count, 1) - eye(count - 1, count) for count in (rows, columns))
    loose = 1e-4 * eye(rows * columns)  # or a bare corridor could slide without end
    return block_diag([kronsum(across.T @ across, down.T @ down) + loose] * 2)
