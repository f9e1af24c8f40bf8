"""Track a stream as it comes, and tie its poses to a frame of TF."""

import math
from typing import NamedTuple

from ..errors import InputError
from .anchoring import FIRST_POSES, JUMP, steadied
from .frames import FrameChain
from .notes import UPRIGHT, UPSIDE_DOWN, Notes
from .odometry import Reading
from .planar import AT_REST, Planar
from .sweep import Sweep
from .tracker import Fix, Tracker

# Metres by which a pose moves a typical return:
JITTER = 0.015  # matching alone, while the lidar stands
DRIFT = 0.06  # odometry that is no longer good enough
FAR_JUMP = 10.0  # a jump after which the old map has nothing to do with the new poses

JUMP_DOUBT = 1.0  # seconds for which a jump of SLAM's frame must last
MISSES = 4  # scans in a row; a sudden turn can spoil the match of a few
DRIFT_SHARE = 0.01  # of the distance from the start, by which tracking may err too
YOUNG = 10.0  # seconds of tracking that are given up, rather than kept in the wrong place
SEARCH_PERIOD = 0.5  # seconds between searches for a lidar that is lost


class Placed(NamedTuple):
    """One sweep, twice."""

    smooth: Sweep  # in a frame that never jumps
    mapped: Sweep | None  # in the map's frame, once TF has said where that is


class LiveTracker:
    """SLAM's poses are taken as they are. So are the odometry's, until the scans prove them wrong.

    `tracks` and `maps` count how often the smooth frame and the map's frame have begun anew.
    """

    def __init__(self, notes: Notes) -> None:
        self._notes = notes
        self.frames: FrameChain | None = None
        self.tracks = self.maps = 0
        self.reset()

    def reset(self) -> None:
        """Forget everything."""
        self._tracker, self._has_odometry = Tracker(math.inf), False
        self._restart()

    def _restart(self) -> None:
        self._tracker.start_over()
        self._in_odom, self._firsts = AT_REST, list[Planar]()  # the tracker's frame
        self._smooth, self._has_drifted, self._misses = AT_REST, False, 0
        self._began, self._lost_at = math.inf, -math.inf
        self.correction: Planar | None = None  # the smooth frame in the odometry's, if they differ
        self.tracks += 1
        self._restart_map()

    def _restart_map(self) -> None:
        self._in_world: Planar | None = None  # the tracker's frame
        self._located_since = self._located_at = math.inf
        self.maps += 1

    def add(self, reading: Reading) -> Placed | None:
        """Place the next scan, or raise a `LostError`. One that may be skewed gives None."""
        self._follow(reading.frames)
        if reading.odometry and not self._has_odometry:  # what went before has no place in TF
            self._has_odometry = True
            self._restart()
        fix = self._fix(reading)
        lidar = self._tracker.lidars[reading.lidar]
        odometry, located = (
            pose and lidar.halfway(pose, reading) for pose in (reading.odometry, reading.located)
        )
        by_odometry = lidar.motion(reading.rate or AT_REST)
        pose, motion = self._smoothed(fix, odometry, by_odometry)
        if fix.is_untested:
            return None
        smooth = fix.sweep.placed(pose, motion)
        if not reading.frames.world:
            return Placed(smooth, smooth)
        in_world = self._locate(fix.pose, located, reading)
        return Placed(smooth, in_world and fix.sweep.placed(in_world, motion))

    def catch_up(self) -> None:
        """Do the work on the last scan that need not delay it."""
        self._tracker.catch_up()

    def _follow(self, frames: FrameChain) -> None:
        before, self.frames = self.frames, frames
        if before is None or before == frames:
            return
        last = self._tracker.last
        if last and last.time - self._began > YOUNG / 5:
            self._notes.add(
                f"TF now places '{frames.lidar}' in '{frames.fixed}': the grid starts over"
            )
        if before.has_odometry_of(frames):
            self._restart_map()
        else:
            self.reset()

    def _fix(self, reading: Reading) -> Fix:
        has_wheels = reading.frames.moves and not self._tracker.is_torn
        is_due = reading.time - self._lost_at >= SEARCH_PERIOD or has_wheels
        is_located = bool(reading.frames.world)  # then the map has its poses from TF
        fix = self._tracker.add(reading, trusts_wheels=is_located) if is_due else None
        if fix and (fix.shows_mirror or (fix.shows_timing and reading.time - self._began < YOUNG)):
            if fix.shows_mirror:
                self._notes.add(UPSIDE_DOWN if self._tracker.is_upside_down else UPRIGHT)
            self._restart()
            fix = self._tracker.add(reading)
        if fix:
            self._began, self._lost_at = min(self._began, reading.time), -math.inf
            return fix
        last = self._tracker.last
        if last and is_due and reading.time - last.time > SEARCH_PERIOD:
            self._lost_at = reading.time
            if last.time - self._began < min(YOUNG, reading.time - last.time):
                self._notes.warn("the lidar was lost soon after the start: the grid starts over")
                self._restart()
        raise LostError

    def _smoothed(
        self, fix: Fix, odometry: Planar | None, by_odometry: Planar
    ) -> tuple[Planar, Planar]:
        """Return the pose in the smooth frame, and the motion during the sweep."""
        if len(self._firsts) < FIRST_POSES and (odometry or not self._firsts):
            self._firsts.append((odometry or AT_REST) @ fix.pose.inverse())
            self._in_odom = steadied(self._firsts[0], [first.turn for first in self._firsts])
        pose, motion = self._in_odom @ fix.pose, fix.motion
        allowed = DRIFT + DRIFT_SHARE * abs(fix.pose.shift)
        self._misses = (self._misses + 1) * bool(odometry and pose.to(odometry).size() > allowed)
        self._has_drifted |= self._misses > MISSES
        is_good = odometry and not (self._has_drifted or self._misses)
        if odometry and is_good:
            pose, motion = odometry, by_odometry
        if self._smooth.to(pose).size() < (JITTER / 5 if is_good else JITTER):
            pose, motion = self._smooth, AT_REST
        if odometry and self._has_drifted:
            self.correction = odometry @ pose.inverse()
        self._smooth = pose
        return pose, motion

    def _locate(self, tracked: Planar, located: Planar | None, reading: Reading) -> Planar | None:
        """Follow SLAM. Where it is silent or has just jumped, go on from its last word."""
        pose = self._in_world and self._in_world @ tracked
        if located is None:
            return pose
        if pose and reading.frames.is_slam and (miss := pose.to(located).size()) > JUMP:
            if reading.time - self._located_at < JUMP_DOUBT:
                return pose
            # Localisation that has just started moves its frame as it finds its place.
            if miss > FAR_JUMP or self._located_at - self._located_since < YOUNG:
                self._restart_map()
            else:
                self._notes.warn(
                    f"'{reading.frames.world}' jumped, as at a loop closure. Places correct "
                    "themselves when seen again; cleaning the SLAM map (input: map) avoids this"
                )
        self._in_world, self._located_at = located @ tracked.inverse(), reading.time
        self._located_since = min(self._located_since, reading.time)
        return located


class LostError(InputError):
    """A scan fits nowhere."""

    def __init__(self) -> None:
        super().__init__(
            "the scans fit nowhere in the map, so they are left out; "
            "take the lidar back to where it was lost, or start over"
        )
