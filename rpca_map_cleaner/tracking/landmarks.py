"""The surfaces that have stayed, against which each new scan is matched."""

import numpy as np

from ..arrays import Mask
from .surfaces import SPACING, Surfaces
from .sweep import Sweep

SETTLED = 20  # sightings that a point averages over, and that it takes to lose it again
POST_SIGHTINGS = 3  # a walker's leg is not seen in one place so often
NEARBY = 30.0  # metres


class Landmarks:
    """Forgets what it has not seen for `memory` metres of travel, and what it has seen through."""

    def __init__(self, memory: float) -> None:
        self._memory = memory
        self._all = Surfaces(np.zeros(0, complex), np.zeros(0, complex))
        self._sightings, self._seen_at = np.zeros((2, 0))
        self._near = np.zeros(0, int)
        self.steady = self._all  # those nearby that scans are matched against

    def add(self, seen: Surfaces, sweep: Sweep, travelled: float) -> None:
        """Take in what was `seen` in `sweep`."""
        new = self._merge(seen, sweep, travelled) if len(self._near) else seen
        kept = (self._sightings > 0) & (self._seen_at >= travelled - self._memory)
        self._all = Surfaces.joined([self._all[kept], new])
        self._sightings = np.append(self._sightings[kept], np.ones(len(new)))
        self._seen_at = np.append(self._seen_at[kept], np.full(len(new), travelled))
        self._near = np.flatnonzero(abs(self._all.points - sweep.origin) < NEARBY)
        self.steady = self._all[self._near[self._is_steady[self._near]]]
        self.steady.tree  # noqa: B018 - built now, while no scan is waiting

    def _merge(self, seen: Surfaces, sweep: Sweep, travelled: float) -> Surfaces:
        """Average what is `seen` into the points that it falls on, and return the rest."""
        near, points, normals = self._all[self._near], self._all.points, self._all.normals
        nearest, found = near.nearest(seen.points, SPACING)
        is_facing = (near.normals[nearest] * seen.normals.conj()).real >= 0
        # A thin wall has two faces, but they need no more points than a thick one.
        is_new = ~found | ~is_facing & (abs(seen.points - near.points[nearest]) > SPACING / 3)
        again, seen_again = self._near[nearest[found & is_facing]], seen[found & is_facing]
        offsets, old = seen_again.points - points[again], normals[again]
        share = 1 / (self._sightings[again] + 1)
        points[again] += share * np.where(old == 0, offsets, old * (offsets * old.conj()).real)
        blend = old + share * (seen_again.normals - old * abs(seen_again.normals))
        normals[again] = blend / np.maximum(abs(blend), 1e-9)
        self._sightings[self._near[sweep.sees_through(near.points)]] -= 2
        self._sightings[again] = np.clip(self._sightings[again] + 1, 1, SETTLED)
        self._seen_at[again] = travelled
        return seen[is_new]

    def seen_since(self, travelled: float) -> Surfaces:
        """Return the steady surfaces that were in view at or after `travelled` metres."""
        return self._all[self._is_steady & (self._seen_at >= travelled)]

    @property
    def _is_steady(self) -> Mask:
        enough = min(POST_SIGHTINGS, self._sightings.max(initial=0))
        return np.asarray((self._all.normals != 0) | (self._sightings >= enough))
