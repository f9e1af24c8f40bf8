"""Point-to-line matching: move a scan or a submap until it lies on known surfaces."""

import math
from typing import NamedTuple

import numpy as np

from ..arrays import Floats
from .planar import Planar
from .surfaces import Surfaces

CLOSE = 0.04  # metres; the robust weight's final scale. Much further off is another object.
TOUCH = 0.15  # metres from a point within which its line holds
NOISE = 0.05  # metres of error for each point; more than the range noise, as neighbours err alike
ROUGHNESS = 0.01  # share of the points' weight that noisy normals give to any direction
HELD, PINNED = 2.0, 6.0  # points that fix a pose in one direction, and that leave no doubt
EXACT = 1e-6


class Match(NamedTuple):
    """Where the points fit, and how well."""

    pose: Planar
    skew: float  # radians by which the lidar turned during the sweep, beyond what was taken out
    fit: float  # the share of the points that lie on a surface, each counted by how closely
    holds: Floats  # how many points resist a shift in the weakest and the firmest direction
    directions: Floats  # those two, as columns

    @property
    def pinned(self) -> float:
        """The points that hold the pose in its weakest direction. A bare corridor has none."""
        return float(self.holds[0])

    def firmly(self, guess: Planar) -> "Match":
        """Return this match, but as `guess` in a direction that a few legs could have pulled."""
        loose = complex(*self.directions[:, 0]) * (self.pinned < PINNED)
        slide = loose * ((self.pose.shift - guess.shift) * loose.conjugate()).real
        return self._replace(pose=self.pose._replace(shift=self.pose.shift - slide))

    def softened(self, doubt: "Doubt") -> Floats:
        """Return the (3, 3) information on the pose, if `doubt` adds to that of the points."""
        information = doubt.information
        variances = NOISE**2 / np.maximum(self.holds, NOISE**2) + doubt.metres**2
        information[:2, :2] = self.directions / variances @ self.directions.T
        return information


class Doubt(NamedTuple):
    """Standard deviations of a guess."""

    metres: float
    radians: float
    skew: float = EXACT

    @property
    def information(self) -> Floats:
        """The (3, 3) inverse covariance of x, y and turn."""
        return np.diag(np.array([self.metres, self.metres, self.radians]) ** -2.0)


def match(
    scan: Surfaces, known: Surfaces, guess: Planar, doubt: Doubt, phases: Floats | None = None
) -> Match:
    """Refine `guess`. `phases` say when each point was measured, from -0.5 to 0.5 of a sweep."""
    prior = np.array([doubt.metres, doubt.metres, doubt.radians, doubt.skew]) ** -2.0
    phases = np.zeros(len(scan)) if phases is None else phases
    state, rows = np.zeros(4), np.empty((5, len(scan)))
    scale = min(max(doubt.metres + 3 * doubt.radians, 1.5 * CLOSE), 0.4)
    for _ in range(12):
        turns = np.exp(1j * (guess.turn + state[2] + state[3] * phases))
        arms = scan.points * turns
        places = arms + (guess.shift + complex(state[0], state[1]))
        nearest, found = known.nearest(places, TOUCH + 2 * scale)
        normals, offsets = known.normals[nearest], places - known.points[nearest]
        found &= (normals * (scan.normals * turns).conj()).real >= 0  # not a wall's other face
        is_post = normals == 0
        normals[is_post] = offsets[is_post] / (abs(offsets[is_post]) + EXACT)
        rows[0], rows[1], rows[2] = normals.real, normals.imag, (arms.conj() * normals).imag
        rows[3], misses = rows[2] * phases, (offsets * normals.conj()).real
        worth, step = found / NOISE**2, np.zeros(4)
        for _ in range(2):  # a lookup costs more than a solution
            rows[4] = misses + step @ rows[:4]
            weights = worth / (1 + (rows[4] / scale) ** 2) ** 2
            sums = (rows * weights) @ rows.T
            step -= np.linalg.solve(
                sums[:4, :4] + np.diag(prior), sums[:4, 4] + prior * (state + step)
            )
        state += step
        moved = math.hypot(step[0], step[1]) + 5 * abs(step[2]) + 2 * abs(step[3])
        if scale == CLOSE and moved < CLOSE / 4:
            break
        scale = max(CLOSE, min(0.85 * scale, max(2 * moved, scale / 2)))
    fit = float(np.mean(found / (1 + (rows[4] / (1.5 * CLOSE)) ** 2) ** 2))
    # A curved corridor resists a shift, but not one with a turn.
    hold = sums[:2, :2] - np.outer(sums[:2, 2], sums[:2, 2]) / (sums[2, 2] + prior[2])
    holds, directions = np.linalg.eigh(hold * NOISE**2)
    holds -= ROUGHNESS * holds.sum()
    # Along a bare corridor only noise has pulled, so there the guess stands.
    slide = directions @ (np.clip(1 - holds / HELD, 0, 1) * (state[:2] @ directions))
    turn = state[2] + slide @ sums[:2, 2] / (sums[2, 2] + prior[2])
    pose = Planar(guess.shift + complex(*(state[:2] - slide)), guess.turn + turn)
    return Match(pose, float(state[3]), fit, holds, directions)
