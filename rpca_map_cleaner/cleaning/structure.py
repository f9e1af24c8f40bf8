"""The low-rank part of a map: Robust PCA on small tiles, each turned to its own walls.

A wall is low-rank only along a row or a column, so one decomposition of the whole image erases
every turned or curved wall. Within a small tile that is turned to them, walls have rank 1 to 3.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from ..arrays import Floats, Integers, Mask, Points
from ..lowrank.pursuit import rpca
from .masks import outline_of

SIDE = 24  # entries along a tile; at 0.1 m each, one row holds a wall and its range noise
DIRECTIONS = 24  # tried in a quarter turn; a wall then strays under half a row within its tile
# With +1/-1 coding and k times the usual weight, L keeps a row that is filled to over
# 1 / (1 + k^2) and closes the breaks that are shorter than that share.
SPARSITY_WEIGHT = 1.2 / SIDE**0.5
LINE_SHARE = 0.38  # L counts in full only in a line this much fuller than its side
RIDGE_STEP = 3  # rows from a wall's middle to clear ground, at most
MAX_RANK, ITERATIONS = 3, 5  # L is only compared with a threshold, so a rough solution will do


@dataclass(frozen=True)
class Tiling:
    """Half-overlapping square tiles, each turned about its centre. Lengths are in cells."""

    stride: float
    numbers: Integers  # at [y + 1, x + 1], the tile centred on (x, y) * stride, or -1
    turns: Points  # per tile, the unit number that turns its walls onto the axes

    def locate(self, points: Points) -> Iterator[tuple[Integers, Integers]]:
        """Yield, in rounds, the indices of `points` in a tile and their flat index in the batch."""
        position = (points + (0.5 + 0.5j)) / self.stride  # centres never lie between two rows
        nearest = np.rint(position)
        offset = (position - nearest).astype(np.complex64)
        width = self.numbers.shape[1]
        corner = (nearest.imag * width + nearest.real).astype(np.intp)
        for dy, dx in np.ndindex(3, 3):
            tiles = self.numbers.take(corner + (dy * width + dx), mode="clip")
            local = (offset - complex(dx - 1, dy - 1)) * self.turns.take(tiles)
            reach = np.maximum(abs(local.real), abs(local.imag))
            inside = np.flatnonzero((reach < 1) & (tiles >= 0))
            entry = (local[inside] + (1 + 1j)) * (SIDE / 2 - 1e-4)
            row, column = entry.imag.astype(np.intp), entry.real.astype(np.intp)
            yield inside, (tiles[inside] * SIDE + row) * SIDE + column

    def draw(self, points: Points) -> Floats:
        """Return the batch of tiles, 1 where a point falls and 0 elsewhere."""
        tiles = np.zeros((len(self.turns), SIDE, SIDE), np.float32)
        for _, entries in self.locate(points):
            tiles.put(entries, 1)
        return tiles


@dataclass(frozen=True)
class Structure:
    """L, the low-rank part of a map's obstacles."""

    tiling: Tiling
    tiles: Floats  # 1 is wall, 0 is none

    def at(self, points: Points) -> Floats:
        """Return L at `points`, given in cells: the highest value of the tiles that hold each."""
        values = np.zeros(len(points), np.float32)
        for inside, entries in self.tiling.locate(points):
            values[inside] = np.maximum(values[inside], self.tiles.take(entries))
        return values


def low_rank_structure(occupied: Mask, tile_cells: float) -> Structure:
    """Split the outline of `occupied` into L + S in tiles of side `tile_cells`, and return L."""
    points = outline_of(occupied)
    upright = _tiles_over(points, occupied.shape, tile_cells / 2)
    tiling = replace(upright, turns=_turns_to_walls(upright.draw(points)))
    return Structure(tiling, _lines_only(_low_rank(tiling.draw(points))))


def _low_rank(tiles: Floats) -> Floats:
    split = rpca(
        2 * tiles - 1,
        sparsity_weight=SPARSITY_WEIGHT,
        tol=1e-3,
        max_iterations=ITERATIONS,
        max_rank=MAX_RANK,
    )
    return np.asarray((split.low_rank + 1) / 2)


def _lines_only(low_rank: Floats) -> Floats:
    """Fade what is low-rank but no wall: a dense cloud, or a speck where two walls' lines cross."""
    columns, rows = _ridges(low_rank.mean(axis=1)), _ridges(low_rank.mean(axis=2))
    line = np.maximum(columns[:, None, :], rows[:, :, None])
    return np.asarray(np.minimum(low_rank, line / LINE_SHARE))


def _ridges(profiles: Floats) -> Floats:
    """Return how far each entry stands above the emptier of its two sides."""
    padded = np.pad(profiles, ((0, 0), (RIDGE_STEP, RIDGE_STEP)), mode="edge")
    sides = (padded[:, 1:] + padded[:, :-1]) / 2
    return np.asarray(profiles - np.minimum(sides[:, :SIDE], sides[:, -SIDE:]).clip(0))


def _tiles_over(points: Points, shape: tuple[int, ...], stride: float) -> Tiling:
    """Lay upright tiles wherever there are points, so that the cost follows the wall length."""
    used = np.zeros([int(side / stride) + 4 for side in shape], bool)
    used[1, 1] = True  # a map with no obstacle still gets a batch to solve
    rows, columns = (points.imag / stride).astype(np.intp), (points.real / stride).astype(np.intp)
    for dy, dx in np.ndindex(2, 2):
        used[rows + 1 + dy, columns + 1 + dx] = True
    numbers = np.where(used, used.cumsum().reshape(used.shape) - 1, -1)
    return Tiling(stride, numbers, np.ones(used.sum(), np.complex64))


def _turns_to_walls(tiles: Floats) -> Points:
    """Find the direction in which each tile's row and column sums are most concentrated."""
    disc, projections = _projections()
    entries = tiles.reshape(len(tiles), -1).compress(disc, axis=1)
    sums = (entries @ projections).reshape(len(tiles), DIRECTIONS, -1)
    sums *= sums
    sharpness = np.einsum("tdr,tdr->td", sums, sums)
    best = sharpness.argmax(axis=1)
    before, peak, after = (
        sharpness[np.arange(len(tiles)), (best + step) % DIRECTIONS] for step in (-1, 0, 1)
    )
    vertex = (after - before) / (2 * (2 * peak - before - after) + 1e-6)
    return np.asarray(np.exp(-0.5j * np.pi * (best + vertex) / DIRECTIONS), np.complex64)


@cache
def _projections() -> tuple[Mask, Floats]:
    """Return a flat tile's inscribed disc, and the matrix from it to its line sums."""
    steps = np.arange(SIDE, dtype=np.float32) - (SIDE - 1) / 2
    entries = (steps + 1j * steps[:, None]).reshape(-1, 1)
    disc = abs(entries[:, 0]) <= SIDE / 2
    turned = entries[disc] * np.exp(-0.5j * np.pi * np.arange(DIRECTIONS) / DIRECTIONS)
    across = np.stack([turned.real, turned.imag], axis=-1).astype(np.float32)[..., None]
    # A bell wider than one entry, or the axes would always look sharpest.
    weights = np.maximum(1 - ((across - steps) / 1.4) ** 2, 0) ** 2
    return disc, np.asarray(weights.reshape(len(turned), -1), np.float32)
