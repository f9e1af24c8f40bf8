"""Walls as one closed mesh."""

import numpy as np

from ..arrays import Floats, Integers
from ..grid import Grid
from .triangulation import triangulate

STL_HEADER = b"Walls in map-frame metres, from rpca_map_cleaner".ljust(80)
STL_FACET = np.dtype([("normal", "<f4", 3), ("corners", "<f4", (3, 3)), ("spare", "<u2")])


def extrude(outline: Integers, grid: Grid, height: float) -> Floats:
    """Return the (n, 3, 3) outward-wound triangles of walls that stand on `outline` of `grid`."""
    cap = triangulate(outline)
    faces = [
        (cap, (1, 1, 1)),
        (cap[:, ::-1], (0, 0, 0)),
        (outline[:, [0, 1, 1]], (0, 0, 1)),
        (outline[:, [0, 1, 0]], (0, 1, 1)),
    ]
    # Each corner is placed once, so that the faces which share it agree to the last bit.
    plan = np.concatenate([corners for corners, _ in faces]) @ np.array([1, 1j])
    distinct, index = np.unique(plan.ravel(), return_inverse=True)
    placed = grid.to_world(np.column_stack([distinct.real, distinct.imag]))
    raised = np.concatenate([np.tile(up, (len(corners), 1)) for corners, up in faces])
    return np.dstack([placed[index].reshape(-1, 3, 2), height * raised])


def encode_stl(triangles: Floats) -> bytes:
    """Return the bytes of a binary STL file."""
    normals = np.cross(triangles[:, 1] - triangles[:, 0], triangles[:, 2] - triangles[:, 0])
    facets = np.zeros(len(triangles), STL_FACET)
    facets["normal"] = normals / np.linalg.norm(normals, axis=1, keepdims=True)
    facets["corners"] = triangles
    return STL_HEADER + len(facets).to_bytes(4, "little") + facets.tobytes()
