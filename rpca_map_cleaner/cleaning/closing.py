"""Replace the ragged open stretches of an outline with straight walls.

Each stretch becomes one wall, or two that meet in a square corner. If neither fits, it is split at
its worst point, and its halves are tried.
"""

from dataclasses import dataclass

import numpy as np

from ..arrays import Floats, Integers, Mask, Points
from .evidence import NEAR, Evidence
from .masks import DIAGONAL, Groups, draw_lines, grow, sample
from .openings import Openings
from .structure import Structure


def square_off(
    floor: Mask, ways: Mask, evidence: Evidence, structure: Structure, radius: float
) -> Mask:
    """Return `floor` with straight edges wherever it is open. It gains only floor that was seen."""
    stretches, seen = Openings.of(floor, evidence.obstacle), grow(evidence.floor)
    at_starts, at_ends = map(structure.direction_at, stretches.chords.T)
    directions = np.where(at_starts != 0, at_starts, at_ends)
    done, corners = stretches[np.zeros(len(directions), bool)], np.zeros(0, complex)
    while len(directions):
        trial = Trial.of(stretches)
        corner, fits = trial.best_wall(directions, floor, seen, evidence, radius)
        done, corners = done + stretches[fits], np.append(corners, corner[fits])
        stretches = stretches[~fits].split(trial.worst_points(seen)[~fits])
        directions = np.tile(directions[~fits], 2)[stretches.lengths > 2]
        stretches = stretches[stretches.lengths > 2]
    moved = done.enclosed(floor.shape, corners)
    walls = draw_lines(floor.shape, np.insert(done.chords, 1, corners, axis=1))
    floor = Groups.of((floor | moved & evidence.floor) & ~walls, 4).joined_to(ways & ~moved)
    rest = Groups.of(~floor)  # an island of seen floor needs no wall
    return floor | rest.paint(~rest.touching(~evidence.floor))


@dataclass(frozen=True)
class Trial:
    """The cells of all stretches, each as seen from the chord of its own."""

    start: Points
    end: Points
    heading: Points
    owners: Integers
    indices: Integers
    offsets: Integers
    shares: Floats  # of the way along the stretch
    outward: Floats  # how far a cell lies outside the chord, or past one of its ends
    inward: Floats

    @classmethod
    def of(cls, stretches: Openings) -> "Trial":
        """Measure the cells of `stretches`."""
        (start, end), (owners, indices, offsets) = stretches.chords.T, stretches.cells()
        length = abs(end - start)
        heading = np.where(length > 0, (end - start) / np.maximum(length, 1), 1)
        local = (stretches.loops[indices] - start[owners]) / heading[owners]
        overhang = np.maximum(-local.real, local.real - length[owners])
        outward = np.where(length[owners] > 0, np.maximum(local.imag, overhang), abs(local))
        shares = (indices - stretches.firsts[owners]) / stretches.lengths[owners]
        return cls(start, end, heading, owners, indices, offsets, shares, outward, -local.imag)

    def best_wall(
        self, directions: Points, floor: Mask, seen: Mask, evidence: Evidence, radius: float
    ) -> tuple[Points, Mask]:
        """Return the corner or middle of each stretch's wall, and whether that wall will do."""
        start, end, trim = self.start, self.end, evidence.span(NEAR)
        length, bulge = abs(end - start), np.maximum.reduceat(self.outward, self.offsets)
        # Of the two corners that follow the neighbouring walls, the outer one loses no floor.
        corner = start + ((end - start) * directions.conj()).real * directions
        height = ((corner - start) / self.heading).imag
        corner, height = np.where(height > 0, corner, start + end - corner), abs(height)
        cornered = (height > trim) & (bulge <= height + trim) & self._stays_in(seen, corner)

        # A chord that carries on from wall to wall may cut off all that bulges through it.
        carries_on = sample(evidence.obstacle, start) & sample(evidence.obstacle, end)
        carries_on &= (directions != 0) & (height <= trim)
        middle, lane = (start + end) / 2, evidence.span(NEAR + 3 * radius)
        leaves_lane = self._stays_in(floor, middle, lane) & self._stays_in(floor, middle, lane / 2)
        may_cut = np.where(carries_on, np.maximum(length / 2, trim), trim) * leaves_lane
        straight = (bulge <= np.maximum(may_cut, DIAGONAL * evidence.grain)) & (length > 0)
        return np.where(cornered, corner, middle), cornered | straight & self._stays_in(
            seen, middle
        )

    def worst_points(self, seen: Mask) -> Integers:
        """Return where to split: at the notch that a chord must clear, or else the furthest out."""
        notched = ~self._stays_in(seen, (self.start + self.end) / 2)
        notched &= np.maximum.reduceat(self.inward, self.offsets) > 0.5
        badness = np.where(notched[self.owners], self.inward, self.outward)
        badness[(self.shares == 0) | (self.shares == 1)] = -np.inf
        return np.asarray(self.indices[np.lexsort((-badness, self.owners))[self.offsets]])

    def _stays_in(self, mask: Mask, corners: Points, inward: float = 0) -> Mask:
        """Tell which walls lie in `mask`; if moved `inward`, only their middle half counts."""
        shares = self.shares.clip(0.25, 0.75) if inward else self.shares
        tips = np.where(shares < 0.5, self.start[self.owners], self.end[self.owners])
        corners = corners[self.owners]
        places = corners + (tips - corners) * abs(2 * shares - 1)
        inside = sample(mask, places - 1j * inward * self.heading[self.owners])
        return np.asarray(np.logical_and.reduceat(inside, self.offsets))
