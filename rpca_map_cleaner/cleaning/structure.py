"""The low-rank part of a map's walls: Robust PCA on small tiles, each turned to its own walls.

A wall is low-rank only along a row or a column, so one decomposition of the whole image erases
every turned or curved wall. Within a small tile that is turned to them, walls have rank 1 to 3.
"""

import math
from dataclasses import dataclass, replace
from functools import cache

import cv2
import numpy as np

from ..arrays import Floats, Integers, Mask, Pixels, Points
from ..lowrank.pursuit import rpca
from .masks import points_of, sample, shrink

SIDE = 24  # entries along a tile, and directions tried; one row holds a wall and its range noise
# With +1/-1 coding and k times the usual weight, L keeps a row that is filled to over
# 1 / (1 + k^2) and closes the breaks that are shorter than that share.
SPARSITY_WEIGHT = 1.2 / SIDE**0.5
LINE_SHARE = 0.38  # L counts in full only in a line this much fuller than its side
RIDGE_STEP = SIDE // 8  # rows from a wall's middle to clear ground, at most
MAX_RANK, ITERATIONS = 3, 5  # L is only compared with a threshold, so a rough solution will do
RUNS_ON, HELD = 0.5, 0.9  # levels of L: a wall that runs on, and one that holds the mark in it
BATCH = 256  # tiles in memory at once
FULL = 255  # the byte that stands for L = 1


@dataclass(frozen=True)
class Structure:
    """L, the low-rank part of a map's obstacles. Points are in cells."""

    levels: Pixels  # a byte a cell: the highest L of the tiles that hold it
    turns: Points  # at [y, x], the wall direction of the tile centred on (x, y) * stride, or 0
    stride: float

    def at(self, points: Points) -> Floats:
        """Return L at `points`: 1 is wall and 0 is none."""
        return np.asarray(sample(self.levels, points) / np.float32(FULL))

    def above(self, level: float) -> Mask:
        """Return the cells in which L is over `level`."""
        return np.asarray(self.levels > int(level * FULL))

    def holding(self, cells: Mask) -> "Structure":
        """Return this structure with `cells` wholly in L."""
        return replace(self, levels=np.where(cells, np.uint8(FULL), self.levels))

    def direction_at(self, points: Points) -> Points:
        """Return the direction of the walls near `points`, up to quarter turns, or 0."""
        return np.asarray(sample(self.turns, points / self.stride))


def low_rank_structure(occupied: Mask, tile_cells: float) -> Structure:
    """Split the outline of `occupied` into L + S in tiles of side `tile_cells`, and return L."""
    tile_cells = max(tile_cells, SIDE)  # an entry smaller than a cell would only cost memory
    entry, margin = math.ceil(round(tile_cells / SIDE, 3)), 2 * math.ceil(tile_cells)
    outline = occupied & ~shrink(occupied)
    image = np.pad(_widened(outline.view(np.uint8), entry), margin)
    levels = np.zeros_like(image)
    used = _tiles_over(outline, tile_cells / 2)
    centres = points_of(used) * tile_cells / 2 + margin * (1 + 1j)
    turns = np.ones(len(centres), np.complex64)

    def cells_of(batch: slice) -> Integers:
        return _flat_cells(centres[batch], turns[batch] * (tile_cells / SIDE), image.shape[1])

    for batch in (slice(first, first + BATCH) for first in range(0, len(centres), BATCH)):
        turns[batch] = _turns_to_walls(image.take(cells_of(batch)).astype(np.float32))
        cells = cells_of(batch)
        _raise_levels(levels, cells, _lines_only(_low_rank(image.take(cells).astype(np.float32))))
    directions = np.zeros(used.shape, np.complex64)
    directions[used] = turns
    inner = levels[margin:-margin, margin:-margin]
    return Structure(_widened(inner, entry + 1), directions, tile_cells / 2)


def _widened(image: Pixels, side: int) -> Pixels:
    """Give each cell the highest value of the square around it."""
    return cv2.dilate(image, np.ones((side, side), np.uint8))


def _tiles_over(outline: Mask, stride: float) -> Mask:
    """Choose the half-overlapping tiles that hold a wall, so that the cost follows its length."""
    points = points_of(outline) / stride
    height, width = (int(side / stride) + 2 for side in outline.shape)
    corners = points.imag.astype(np.intp) * width + points.real.astype(np.intp)
    tiles = np.add.outer(corners, [0, 1, width, width + 1]).ravel()
    return np.asarray(np.bincount(tiles, minlength=height * width).reshape(height, -1) > SIDE / 4)


def _flat_cells(centres: Points, steps: Points, width: int) -> Integers:
    """Return the flat index of the cell under each entry of each tile."""
    line = np.arange(SIDE, dtype=np.float32) - (SIDE - 1) / 2
    across = (steps[:, None] * line)[:, None, :]
    down = (1j * steps[:, None] * line + centres[:, None] + (0.51 + 0.51j))[:, :, None]
    return np.asarray(
        (across.imag + down.imag).astype(np.intp) * width
        + (across.real + down.real).astype(np.intp)
    )


def _raise_levels(levels: Pixels, cells: Integers, low_rank: Floats) -> None:
    values = (low_rank.clip(0, 1) * FULL).astype(np.uint8)
    higher = values > levels.take(cells)
    cells, values = cells[higher], values[higher]
    order = values.argsort(kind="stable")  # where tiles overlap, the highest is written last
    levels.put(cells[order], values[order])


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


def _turns_to_walls(tiles: Floats) -> Points:
    """Find the direction in which each tile's row and column sums are most concentrated."""
    disc, projections = _projections()
    entries = tiles.reshape(len(tiles), -1).compress(disc, axis=1)
    sums = (entries @ projections).reshape(len(tiles), SIDE, -1)
    sums *= sums
    sharpness = np.einsum("tdr,tdr->td", sums, sums)
    best = sharpness.argmax(axis=1)
    before, peak, after = (
        sharpness[np.arange(len(tiles)), (best + step) % SIDE] for step in (-1, 0, 1)
    )
    vertex = (after - before) / (2 * (2 * peak - before - after) + 1e-6)
    return np.asarray(np.exp(0.5j * np.pi * (best + vertex) / SIDE), np.complex64)


@cache
def _projections() -> tuple[Mask, Floats]:
    """Return a flat tile's inscribed disc, and the matrix from it to its line sums."""
    steps = np.arange(SIDE, dtype=np.float32) - (SIDE - 1) / 2
    entries = (steps + 1j * steps[:, None]).reshape(-1, 1)
    disc = abs(entries[:, 0]) <= SIDE / 2
    turned = entries[disc] * np.exp(-0.5j * np.pi * np.arange(SIDE) / SIDE)
    across = np.stack([turned.real, turned.imag], axis=-1).astype(np.float32)[..., None]
    # A bell wider than one entry, or the axes would always look sharpest.
    weights = np.maximum(1 - ((across - steps) / 1.4) ** 2, 0) ** 2
    return disc, np.asarray(weights.reshape(len(turned), -1), np.float32)
