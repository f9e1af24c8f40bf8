"""Put a recording's tracked poses into a frame of TF, and keep TF's own where they are as good."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ..arrays import Integers
from .contradictions import SIGHT
from .graph import Step, optimised
from .matching import Doubt
from .planar import AT_REST, Planar

LOCATED = Doubt(0.03, 0.01)  # of a pose from SLAM
AFAR, NEARBY = 100, 2  # standard deviations within which it pulls, at first and at last
FIRST_POSES, ASKEW = 7, 0.05  # that set the first heading; radians by which they may move it
JUMP = 0.3  # metres by which SLAM's frame must move a typical return to show as doubled walls
SAMPLES = 500  # poses compared
BEND = 0.025  # radians by which their headings may part over the whole route
AGREED = 0.08  # metres by which they may misplace a typical return


class Trajectory(NamedTuple):
    """Tracked poses, the stations that they follow, and those as tracked and with loops closed."""

    tracked: Planar
    stations: Integers
    chain: Planar
    solved: Planar
    steps: list[Step]

    @property
    def poses(self) -> Planar:
        """Each pose, moved with the stations before and after it by how near it is to each."""
        ends = self.stations, self.stations + 1
        offsets = [self.chain.pick(end).to(self.tracked) for end in ends]
        before, after = (self.solved.pick(e) @ o for e, o in zip(ends, offsets, strict=True))
        near, far = (offset.size(1) for offset in offsets)
        return before @ before.to(after).times(near / (near + far + 1e-9))

    def through(self, index: int, pose: Planar) -> "Trajectory":
        """Return the route moved as a whole, so that its pose at `index` is `pose`."""
        return self._replace(solved=pose @ self.poses.pick(index).to(self.solved))

    def starting_at(self, known: Integers, odometry: Planar) -> "Trajectory":
        """Return the route from the first pose of the `odometry`."""
        known = known[:FIRST_POSES]
        offsets = odometry.turn[: len(known)] - self.poses.turn[known]
        return self.through(known[0], steadied(odometry.pick(0), offsets))

    def drawn_to(self, known: Integers, located: Planar) -> "Trajectory":
        """Return the route bent towards SLAM's poses at `known`, in its frame as it last stood."""
        start, origin = self.through(known[-1], located.pick(-1)), len(self.chain.turn)
        stations, firsts = np.unique(self.stations[known], return_index=True)
        places = located.pick(firsts) @ self.tracked.pick(known[firsts]).to(
            self.chain.pick(stations)
        )
        pulls = [
            Step(origin, at, places.pick(i), LOCATED.information, True)
            for i, at in enumerate(stations.tolist())
        ]
        # Before a jump, SLAM's poses may be in another frame. They pull only where they agree.
        told, tracked = places.steps(), self.chain.pick(stations).steps()
        since = np.flatnonzero(np.append(True, told.to(tracked).size() > JUMP))[-1]
        solved = start.solved.appended(AT_REST)
        solved = optimised(solved, self.steps + pulls[since:], AFAR, origin)
        solved = optimised(solved, self.steps + pulls, NEARBY, origin)
        route = self._replace(solved=solved.pick(slice(-1)))
        has_jumped = route.poses.pick(known[-1]).to(located.pick(-1)).size() > JUMP
        return route.through(known[-1], located.pick(-1)) if has_jumped else route


def steadied(first: Planar, offsets: ArrayLike) -> Planar:
    """Return the `first` pose, turned as the first few `offsets` of heading agree: one may err."""
    turns = np.unwrap(np.asarray(offsets, float))
    usual = np.median(turns)
    do_agree = np.median(abs(turns - usual)) < ASKEW / 5 and abs(usual - turns[0]) < ASKEW
    return first @ Planar(0j, float(usual - turns[0])) if do_agree else first


def filled(poses: Planar, known: Integers, given: Planar) -> Planar:
    """Return the `given` poses at `known`, and between them go by `poses` from the nearest."""
    nearest = np.rint(np.interp(np.arange(len(poses.turn)), known, np.arange(len(known)))).astype(
        int
    )
    return given.pick(nearest) @ poses.pick(known[nearest]).to(poses)


def agree(given: Planar, tracked: Planar) -> bool:
    """Say whether two routes have one shape wherever the lidar could compare two places."""
    chosen = np.linspace(0, len(given.turn) - 1, SAMPLES).astype(int)
    places = tracked.shift[chosen]
    first, second = chosen[np.array(np.nonzero(abs(places - places[:, None]) < SIGHT))]
    told, found = (poses.pick(first).to(poses.pick(second)) for poses in (given, tracked))
    usual, worst = np.percentile(told.to(found).size(), [90, 99.5])
    bend = np.ptp(np.percentile(np.unwrap(given.turn - tracked.turn), [10, 90]))
    return bool(usual < AGREED and worst < JUMP and bend < BEND)
