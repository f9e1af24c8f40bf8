"""A pose graph: the poses that agree best with all measured steps between them."""

from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Mask
from .planar import Planar

OUTLIER = 3.0  # standard deviations at which a doubtful step counts for a quarter


class Step(NamedTuple):
    """Pose `second` as measured from pose `first`, with (3, 3) information in that frame."""

    first: int
    second: int
    motion: Planar
    information: Floats
    is_doubtful: bool = False


def optimised(
    poses: Planar, steps: list[Step], tolerance: float = OUTLIER, fixed: int = 0
) -> Planar:
    """Return `poses` after Gauss-Newton steps. The pose `fixed` stays."""
    from scipy.sparse import bsr_matrix, diags  # slow to import
    from scipy.sparse.linalg import spsolve

    firsts, seconds, motions, informations, doubtful = zip(*steps, strict=True)
    ends, measured = np.column_stack([firsts, seconds]), Planar.stack(list(motions))
    roots, count = np.linalg.cholesky(informations).transpose(0, 2, 1), len(poses.turn)
    # A little holds every pose, since a part may hang loose.
    stiffness = diags(np.where(np.arange(count) == fixed, 1e12, 1e-6).repeat(3))
    for _ in range(10):
        first = poses.pick(ends[:, 0])
        found = first.to(poses.pick(ends[:, 1]))
        shifts = found.shift - measured.shift
        misses = (
            roots @ np.column_stack([shifts.real, shifts.imag, measured.to(found).turn])[..., None]
        )
        weights = 1 / (
            1 + np.array(doubtful)[:, None, None] * (misses**2).sum(1, keepdims=True) / tolerance**2
        )
        slopes = np.stack([into_frame(first.turn)] * 2, axis=1)
        slopes[:, 0] *= -1
        slopes[:, 0, 0, 2], slopes[:, 0, 1, 2] = found.shift.imag, -found.shift.real
        blocks = ((weights * roots)[:, None] @ slopes).reshape(-1, 3, 3)
        layout = ends.ravel(), np.arange(0, ends.size + 1, 2)
        jacobian = bsr_matrix((blocks, *layout), (3 * len(ends), 3 * count)).tocsr()
        normal = jacobian.T @ jacobian + stiffness
        change = spsolve(
            normal.tocsc(), -(jacobian.T @ (weights * misses).ravel()), "MMD_AT_PLUS_A"
        )
        x, y, turn = change.reshape(-1, 3).T
        poses = Planar(poses.shift + x + 1j * y, poses.turn + turn)
        if abs(change).max() < 0.005:
            break
    return poses


def largest_part(steps: list[Step], members: list[int], count: int) -> Mask:
    """Tell which `members`, of `count` poses, lie in the connected part that holds most of them."""
    from scipy.sparse import csgraph, csr_matrix  # slow to import

    ends = np.array([step[:2] for step in steps], int).reshape(-1, 2).T
    parts = csgraph.connected_components(csr_matrix((np.ones(len(steps)), ends), (count, count)))[1]
    return np.asarray(parts[members] == np.bincount(parts[members], minlength=1).argmax())


def into_frame(turns: Floats | float) -> Floats:
    """Return the (..., 3, 3) matrices that take a small motion into frames of these `turns`."""
    matrices = np.zeros((*np.shape(turns), 3, 3))
    matrices[..., 0, 0] = matrices[..., 1, 1] = np.cos(turns)
    matrices[..., 0, 1], matrices[..., 1, 0], matrices[..., 2, 2] = np.sin(turns), -np.sin(turns), 1
    return matrices
