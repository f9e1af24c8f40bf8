"""Find where a route returns to itself.

A false closure is worse than none. One that is searched for must lie within the drift that the way
round allows, fit clearly better than any other place there, hold in every direction, and be
confirmed from a second place if it moves the route.
"""

import math
from array import array
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from ..arrays import Floats, Integers
from .graph import Step, into_frame, optimised
from .matching import EXACT, PINNED, Doubt, Match, match
from .planar import Planar
from .search import search
from .surfaces import Surfaces

SHORTEST = 10.0  # metres of travel that make a loop
SIGHT = 3.0  # metres between two stations that see the same place
FURTHEST = 30.0  # metres of a search
NEAR = 0.7  # metres of drift that matching bridges without a search
GOOD, DISTINCT = 0.45, 0.85  # the least fit; the most that another place may reach of it
JOINING = 0.65  # the fit that one closure must have between parts that could lie anywhere
CHAIN, LOOP = Doubt(0.015, 0.003), Doubt(0.02, 0.004)
UNKNOWN_WAY = 1000.0  # metres whose drift stands for a stretch in which the lidar was lost
SEARCH_EVERY, RECENT = 3, 40  # stations
STRAIN = 0.25  # metres of misfit at which the graph is solved at once


class Station(NamedTuple):
    """A tracked pose, about every metre, with the surfaces seen on the way to it in its frame."""

    pose: Planar
    travelled: float
    slack: Floats  # (2, 2): the metres of that in which nothing held the pose, by direction
    surfaces: Surfaces
    is_fresh_start: bool = False


class Closure(NamedTuple):
    """The station `new` as matched from the station `old`."""

    old: int
    new: int
    found: Match


class Drifted(NamedTuple):
    """The most that tracking goes wrong over a way, and how far it may have slid besides."""

    metres: Any
    radians: Any
    slack: Any

    @classmethod
    def over(cls, metres: Any, slack: Any) -> "Drifted":
        """An error of heading grows with the root of the way, and is carried along all of it."""
        return cls(0.3 + 0.018 * metres + 0.0004 * metres**1.5, 0.03 + 0.012 * metres**0.5, slack)

    @property
    def reach(self) -> Any:
        """The metres within which to search."""
        return np.minimum(self.metres + self.slack, FURTHEST)


class Loops:
    """Walks along the stations, and keeps `poses` in agreement with the `steps` found so far."""

    def __init__(self, stations: list[Station]) -> None:
        self._stations = stations
        self._parts = np.cumsum([station.is_fresh_start for station in stations])
        self._travelled = np.array([s.travelled for s in stations]) + UNKNOWN_WAY * self._parts
        self._slid = np.array([station.slack.trace() for station in stations])
        self._submap = lru_cache(maxsize=64)(self._surfaces_around)
        self._ways = array("d")  # rows of two stations, metres and slack
        self._unconfirmed: list[Closure] = []
        self.is_closed = np.zeros(len(stations), bool)  # another visit pins it in every direction
        self.poses, self.steps = Planar.stack([stations[0].pose]), list[Step]()
        for new in range(1, len(stations)):
            self._extend(new)
            self._close(new)
        if self.steps:
            self.poses = optimised(self.poses, self.steps)

    def _extend(self, new: int) -> None:
        before, station = self._stations[new - 1 : new + 1]
        step = before.pose.to(station.pose)
        self.poses = self.poses.appended(self.poses.pick(-1) @ step)
        metres, slid = (each[new] - each[new - 1] + EXACT for each in (self._travelled, self._slid))
        self._ways.extend((new - 1, new, metres, slid))
        if not station.is_fresh_start:
            spread = CHAIN.metres * np.eye(2) + self._slack(new - 1, new) / 2
            information = CHAIN.information
            information[:2, :2] = np.linalg.inv(spread @ spread)
            self.steps.append(Step(new - 1, new, step, information))

    def _close(self, new: int) -> None:
        if any(s.is_doubtful and s.second == new - 1 for s in self.steps[-2:]):
            return  # every second station is enough to hold two visits together
        closures = []
        for old, drifted in self._candidates(new):
            if drifted.reach < NEAR:
                closures += self._matched(old, new, drifted)
            elif new % SEARCH_EVERY == 0:
                closures += self._confirmed(self._searched(old, new, drifted))
        for old, station, found in closures:
            self.steps.append(Step(old, station, found.pose, found.softened(LOOP), True))
            if found.pinned > PINNED:
                self._ways.extend((old, station, 1.0, EXACT))
                self.is_closed[[old, station]] = True
        if any(self._strain(closure) > STRAIN for closure in closures):
            steps = [
                s._replace(is_doubtful=s.is_doubtful and s.second < new - RECENT)
                for s in self.steps
            ]
            self.poses = optimised(self.poses, steps)

    def _candidates(self, new: int) -> list[tuple[int, Drifted]]:
        """Return the nearest station of up to three earlier visits, and the drift since each."""
        from scipy.sparse import csgraph, csr_matrix  # slow to import

        apart = abs(self.poses.shift - self.poses.shift[new])
        gaps, slid = (each[new] - each[: new + 1] for each in (self._travelled, self._slid))
        if not ((gaps > SHORTEST) & (apart < SIGHT + Drifted.over(gaps, slid).reach)).any():
            return []
        rows = np.array(self._ways).reshape(-1, 4).T

        def shortest(lengths: Floats) -> Floats:
            graph = csr_matrix((lengths, rows[:2].astype(np.int32)), (new + 1, new + 1))
            return np.asarray(csgraph.dijkstra(graph, False, new))

        ways, slid = shortest(rows[2]), shortest(rows[3]) if slid[0] > STRAIN else slid
        near = np.flatnonzero((gaps > SHORTEST) & (apart < SIGHT + Drifted.over(ways, slid).reach))
        if not len(near):
            return []
        breaks = np.flatnonzero((np.diff(near) > 1) | (np.diff(self._parts[near]) > 0))
        visits: Integers = np.array(
            [run[apart[run].argmin()] for run in np.split(near, breaks + 1)]
        )
        chosen = {visits[0], visits[ways[visits].argmax()], visits[apart[visits].argmin()]}
        return [(int(old), Drifted.over(ways[old], slid[old])) for old in sorted(chosen)]

    def _matched(self, old: int, new: int, drifted: Drifted) -> list[Closure]:
        moving, known = self._stations[new].surfaces[::2], self._submap(old, 2, 2)
        if not (len(moving) and len(known)):
            return []
        closure = Closure(old, new, match(moving, known, self._guess(old, new), Doubt(0.1, 0.01)))
        return [closure] * (closure.found.fit > GOOD and self._is_within_drift(closure, drifted))

    def _searched(self, old: int, new: int, drifted: Drifted) -> Closure | None:
        span, is_apart = int(drifted.reach) + 6, self._parts[old] != self._parts[new]
        moving = self._submap(new, 5, 2).thinned(0.15)
        known = self._submap(old, span, span if is_apart else min(span, new - old - 8))
        fits = search(
            moving,
            known,
            self._guess(old, new),
            drifted.reach,
            math.pi if is_apart else drifted.radians,
        )
        if not fits or fits[0].fit < GOOD or fits[0].pinned < PINNED:
            return None
        closure = Closure(old, new, fits[0])
        is_distinct = all(other.fit < DISTINCT * fits[0].fit for other in fits[1:])
        return closure if is_distinct and self._is_within_drift(closure, drifted) else None

    def _confirmed(self, closure: Closure | None) -> list[Closure]:
        """Return `closure` with the earlier ones that agree with it, or keep it until one does."""
        if closure is None:
            return []
        old, new, found = closure
        here = self.poses.pick(old) @ found.pose

        def agrees(other: Closure) -> bool:
            there = self.poses.pick(other.old) @ other.found.pose @ self._guess(other.new, new)
            gap = self._travelled[new] - self._travelled[other.new]
            return bool(
                0 < gap < RECENT and there.to(here).size() < STRAIN + Drifted.over(gap, 0).reach
            )

        agreeing = [other for other in self._unconfirmed[-RECENT:] if agrees(other)]
        is_apart = self._parts[old] != self._parts[new]
        is_clear = not is_apart or any(each.found.fit > JOINING for each in (*agreeing, closure))
        if is_clear and (agreeing or self._strain(closure) < STRAIN):
            self._unconfirmed = []
            return [*agreeing, closure]
        self._unconfirmed.append(closure)
        return []

    def _slack(self, old: int, new: int) -> Floats:
        """Return the slack between two stations, in the frame of the first."""
        turn = into_frame(self._stations[old].pose.turn)[:2, :2]
        return np.asarray(turn @ (self._stations[new].slack - self._stations[old].slack) @ turn.T)

    def _is_within_drift(self, closure: Closure, drifted: Drifted) -> bool:
        miss = closure.found.pose.shift - self._guess(closure.old, closure.new).shift
        slack = self._slack(closure.old, closure.new)
        bounds = drifted.metres * np.eye(2) + slack * drifted.slack / (slack.trace() + EXACT)
        return bool(np.hypot(*np.linalg.solve(bounds, [miss.real, miss.imag])) < 1)

    def _guess(self, old: int, new: int) -> Planar:
        return self.poses.pick(old).to(self.poses.pick(new))

    def _strain(self, closure: Closure) -> float:
        return float(self._guess(closure.old, closure.new).to(closure.found.pose).size())

    def _surfaces_around(self, centre: int, before: int, after: int) -> Surfaces:
        around = range(
            max(centre - before, 0), min(centre + max(after, 0) + 1, len(self._stations))
        )
        nearest_first = sorted(around, key=lambda index: abs(index - centre))
        stations = [
            self._stations[i] for i in nearest_first if self._parts[i] == self._parts[centre]
        ]
        return Surfaces.joined(
            [s.surfaces.moved(stations[0].pose.to(s.pose)) for s in stations]
        ).thinned()
