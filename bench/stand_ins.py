"""The cleaners with something plainer in place of L, to show what Robust PCA contributes."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from unittest.mock import patch

import numpy as np

from rpca_map_cleaner import Grid, clean
from rpca_map_cleaner.arrays import Floats
from rpca_map_cleaner.cleaning import patterns, structure
from rpca_map_cleaner.evidence.scans import split

FULL_ENOUGH = 0.41  # of a line: the share from which the cleaner's sparsity weight keeps it in L


def line_vote(grid: Grid) -> Grid:
    """In the same turned tiles, a row or column that is full enough is wall from end to end.

    Every post that fits a pitch counts, whether or not it fills a block.
    """

    def vote(tiles: Floats) -> Floats:
        rows, columns = (tiles.mean(axis, keepdims=True) > FULL_ENOUGH for axis in (2, 1))
        return (rows | columns).astype(np.float32)

    return _clean_with(vote, np.ones_like, grid)


def size_alone(grid: Grid) -> Grid:
    """Nothing is in L, so only size and shape tell walls from noise."""
    return _clean_with(np.zeros_like, np.zeros_like, grid)


def per_cell_vote() -> AbstractContextManager[object]:
    """Put a majority of each cell's own looks in the place of the decomposition."""
    return patch.object(split, "_low_rank_now", lambda hits, depth: hits.sum(1) - depth / 2)


def _clean_with(of_walls: Callable, of_posts: Callable, grid: Grid) -> Grid:
    with (
        patch.object(structure, "_low_rank", of_walls),
        patch.object(patterns, "_low_rank", of_posts),
    ):
        return clean(grid).grid
