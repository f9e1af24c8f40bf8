"""The low-rank part of a map's posts: fences, legs of furniture, uprights of racks.

Posts are too sparse for a tile of cells. In a tile whose entries are one pitch apart, a regular
row or a lattice is a full block of rank 1, and Robust PCA tells it from the posts around it.
"""

import numpy as np

from ..arrays import Floats, Integers, Mask, Points
from ..lowrank.pursuit import rpca
from .evidence import Scale
from .marks import STANCE
from .masks import DIAGONAL

NEIGHBOURS = 20  # of a post, in its tiles; each of the nearer half is tried as the pitch
BLOCK = 4  # posts in the smallest pattern: a short row, or the legs of a chair
CHANCE = 1e-4  # that noise as dense as a tile's posts would fill a block as large
SIDE = BLOCK + 1  # entries along a tile, with its post in the middle
FAR = 1e6  # cells
BATCH = 2048  # posts in memory at once


def nearest_posts(posts: Points) -> Integers:
    """Return each post's own index and its neighbours', nearest first; `len(posts)` is none."""
    from scipy.spatial import KDTree  # a slow import, which the other commands do without

    places = np.column_stack([posts.real, posts.imag])
    return np.asarray(KDTree(places).query(places, NEIGHBOURS + 1)[1], np.int32)


def offsets_to(posts: Points, near: Integers) -> Points:
    """Return the step from the first post in each row of `near` to all in that row."""
    places = np.where(near < len(posts), posts.take(near, mode="clip"), FAR * (1 + 1j))
    return np.asarray(places - places[:, :1], np.complex64)


def regular_posts(posts: Points, near: Integers, scale: Scale, floor: Mask) -> Mask:
    """Tell which `posts` on the `floor` L holds, in patterns no tighter than a person's stance."""
    closest = max(1, scale.span(STANCE) - 0.5)
    density = len(posts) / max(int(np.count_nonzero(floor)), 1)
    held = np.zeros(len(posts), bool)
    for first in range(0, len(posts), BATCH):
        batch = near[first : first + BATCH]
        tiles, luck = _tiles(batch, offsets_to(posts, batch), scale.grain, closest, density)
        # In heavy speckle, most tiles fail even with their best-fitting posts as the block.
        best = np.sort(np.where(tiles >= 0, luck, 1).reshape(-1, SIDE**2))
        hopeful = _is_no_accident(best, np.arange(1, SIDE**2 + 1)).any(axis=1)
        if hopeful.any():
            tiles, luck = tiles[hopeful], luck[hopeful]
            block = (tiles >= 0) & (_low_rank(tiles >= 0) > 0.5)
            is_real = _is_no_accident((luck * block).max(axis=(1, 2)), block.sum(axis=(1, 2)))
            held[tiles[block & is_real[:, None, None]]] = True
    return held


def _is_no_accident(luck: Floats, posts: Integers) -> Mask:
    """Any two posts set a pitch. The others must each have had that much `luck`."""
    return np.asarray(luck ** (posts - 2).clip(0) < CHANCE)


def _tiles(
    near: Integers, offsets: Points, grain: float, closest: float, density: float
) -> tuple[Integers, Floats]:
    """Return the post at each entry of each tile, or -1, and the chance of so close a fit."""
    steps = offsets[:, 1 : NEIGHBOURS // 2 + 1, None]
    pitch = np.maximum(abs(steps), 1)
    slack = np.minimum(DIAGONAL * grain, pitch / BLOCK)
    turned = offsets[:, None] * (steps.conj() / pitch)
    along, aside = np.ascontiguousarray(turned.real), np.ascontiguousarray(turned.imag)
    # The pitch across is that of the nearest post that stands squarely beside this one.
    beside = (abs(along) <= slack) & (abs(aside) >= closest)
    across = np.take_along_axis(np.where(beside, aside, FAR), beside.argmax(2)[..., None], 2)
    columns, rows = np.rint(along / pitch), np.rint(aside / across)
    misses = (along - columns * pitch) ** 2 + (aside - rows * across) ** 2
    fits = (misses <= slack**2) & (np.maximum(abs(columns), abs(rows)) <= SIDE // 2)
    fits &= (abs(offsets) < FAR / 2)[:, None] & (pitch >= closest)

    full = fits.sum(axis=2) >= BLOCK
    post, step, neighbour = at = np.nonzero(fits & full[..., None])
    tile = full.cumsum().reshape(full.shape)[post, step] - 1
    entries = tile, *(part[at].astype(int) + SIDE // 2 for part in (rows, columns))
    tiles, luck = np.full((full.sum(), SIDE, SIDE), -1), np.zeros((full.sum(), SIDE, SIDE))
    tiles[entries] = near[post, neighbour]
    # Rounding to cells makes any fit closer than this an accident.
    miss, furthest = np.maximum(misses[at], grain**2 / 2), abs(offsets[post, -1])
    luck[entries] = miss * np.where(furthest < FAR / 2, NEIGHBOURS / furthest**2, np.pi * density)
    return tiles, luck


def _low_rank(tiles: Mask) -> Floats:
    """A block of n posts costs sqrt(n) in L and n times the weight in S, which sets the weight."""
    codes = tiles.reshape(len(tiles), -1) @ (1 << np.arange(SIDE**2))
    _, firsts, kinds = np.unique(codes, return_index=True, return_inverse=True)
    split = rpca(
        tiles[firsts].astype(np.float32),
        sparsity_weight=(BLOCK - 2 / 3) ** -0.5,
        solver="adm",
        tol=1e-3,
        max_iterations=SIDE**2,
        max_rank=1,
    )
    return np.asarray(split.low_rank[kinds])
