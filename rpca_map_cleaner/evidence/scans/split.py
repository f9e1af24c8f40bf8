"""What stays is low-rank across time and what passes is sparse: masked Robust PCA on a tile.

Rows are cells and columns are each cell's last looks, newest first: +1 where it was hit, -1 where
it was seen through, and masked where it has not been seen that often. The first component of L
weighs each cell's looks against each other. Cells that change together, such as a door or a parked
cart, get a component of their own, so L follows them before most of their looks are new.
"""

from typing import NamedTuple

import numpy as np

from ...arrays import Floats, Integers, Mask
from ...lowrank.pursuit import rpca

LOOKS = 32  # remembered for each cell, as the bits of a uint32
NOW = 4  # looks over which L is read, so that one misplaced look changes nothing
LATELY = 8  # looks
# A block of a cells by b looks costs 2ab x weight in S and about 2 sqrt(ab) in L, so L takes a
# change once a x b passes this. A person's two legs would have to stand for over twenty looks.
SHARED_CHANGE = 400
STEADY_ROWS = 128  # stand in for the cells that were always hit, which need no decision
MAX_RANK, ITERATIONS = 4, 12  # only the sign of L is read, so a rough solution will do


class Persistence(NamedTuple):
    """What time says of each cell."""

    stays: Mask
    looks: Integers  # in which it was hit
    lately: Mask  # hit in one of its last few looks
    brief: Mask  # hit in one unbroken spell, too short to settle, and seen empty before or after


def split(history: Integers, depth: Integers) -> Persistence:
    """Judge cells by the bits of their last `depth` looks; the newest is lowest, and 1 is a hit."""
    octets = history.astype("<u4").view(np.uint8).reshape(-1, 4)
    hits = np.unpackbits(octets, axis=1, bitorder="little").view(np.bool_)
    looks = hits.sum(axis=1, dtype=np.uint8)
    stays = looks == depth
    # One hit among misses is sparse whatever the other rows do, and so are a few that have ended.
    contested = ~stays & (looks > 1) & (hits[:, 0] | (looks > depth // 4))
    if contested.any():
        stays[contested] = _low_rank_now(hits[contested], depth[contested]) > 0
    stays |= hits[:, 0] & (looks > depth // 2)  # in doubt, an obstacle is kept
    spell_starts = history & ~(history >> 1)
    one_spell = spell_starts & (spell_starts - 1) == 0
    seen_empty = (depth - looks > 1) | ~hits[:, 0]
    brief = one_spell & seen_empty & (looks < LOOKS // 2)
    return Persistence(stays, looks, history % 2**LATELY > 0, brief)


def _low_rank_now(hits: Mask, depth: Integers) -> Floats:
    matrix = np.ones((len(hits) + STEADY_ROWS, LOOKS), np.float32)
    seen = np.ones(matrix.shape, bool)
    matrix[: len(hits)] = np.where(hits, 1, -1)
    seen[: len(hits)] = np.arange(LOOKS) < depth[:, None]
    decomposition = rpca(
        matrix,
        mask=seen,
        sparsity_weight=max(len(matrix), SHARED_CHANGE) ** -0.5,
        tol=1e-3,
        max_iterations=ITERATIONS,
        max_rank=MAX_RANK,
    )
    return np.asarray(decomposition.low_rank[: len(hits), :NOW].mean(axis=1))
