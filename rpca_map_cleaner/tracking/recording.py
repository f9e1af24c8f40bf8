"""Track a whole recording, close its loops, and only then place its scans."""

import math
from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from ..arrays import Floats, Mask
from ..errors import InputError
from .anchoring import Route, agree, filled
from .body import Body, without_body
from .graph import largest_part
from .loops import Loops, Station
from .notes import UPSIDE_DOWN, Notes
from .odometry import Reading
from .planar import AT_REST, Planar
from .sweep import Sweep
from .tracker import Fix, Tracker

MEMORY = 15.0  # metres of travel; a longer way back is a loop, and left to the pose graph
STATION_METRES, STATION_REACH = 1.0, 15.0
SOONEST, SECONDS = 0.045, 0.35  # between two scans that are matched: at least, and at most
METRES = 0.6  # by which a typical return may have moved in between
BLIND = 6.0  # metres of slack that are worth a warning
KEYFRAMES = 0.5  # metres or radians between the scans that SLAM keeps
LOST_SCANS = 8  # in a row, after which tracking starts afresh and a loop must join the two parts
LEAST_PLACED = 0.85  # share of the scans; with fewer, the rest cannot be trusted either
SKIPPED = Sweep(AT_REST, np.zeros(0, np.complex64), 1.0)


class Entry(NamedTuple):
    """A scan, and its tracked pose if it was matched and placed."""

    reading: Reading
    pose: Planar | None = None
    motion: Planar = AT_REST
    station: int = 0  # the last one before it


class Track(NamedTuple):
    """The leading lidar's poses in `frame`, at the stamps of the scans that could be placed."""

    frame: str
    stamps: Floats
    poses: Planar
    placed: int  # scans, of all lidars


class Recording:
    """Takes readings in order. It holds the returns of three to five scans for each second."""

    def __init__(self, notes: Notes) -> None:
        self._notes, self._tracker = notes, Tracker(MEMORY)
        self._start_over()

    def _start_over(self) -> None:
        self._tracker.start_over()
        self._lost = 0
        self._entries: list[Entry] = []
        self._stations: list[Station] = []
        self._matched_at: dict[str, float] = {}

    @property
    def lidars(self) -> Collection[str]:
        """The frames of the scans so far."""
        return self._tracker.lidars

    def add(self, reading: Reading) -> None:
        """Track the next scan."""
        if reading.sweep is SKIPPED or self._adds_little(reading):
            self._entries.append(Entry(reading._replace(sweep=SKIPPED)))
            return
        fix = self._track_next(reading)
        if fix and (fix.shows_mirror or fix.shows_timing):
            if fix.shows_mirror:
                self._notes.add(UPSIDE_DOWN)
            entries = self._entries
            self._start_over()
            for entry in entries:
                self.add(entry.reading)

    def solve(self) -> tuple[Track, Iterator[tuple[str, Sweep, float]]]:
        """Return the track, and each placed sweep between its lidar and its time."""
        entries, poses, is_given = self._as_keyframes() or self._as_tracked()
        return self._track(entries, poses), self._sweeps(entries, poses, is_given)

    def _as_keyframes(self) -> tuple[list[Entry], Planar, bool] | None:
        """Return SLAM's poses if the scans lie so far apart that matching could only spoil them."""
        entries = [e for e in self._entries if e.reading.sweep is not SKIPPED and e.reading.located]
        if (
            len(entries) < max(LEAST_PLACED * len(self._entries), 2)
            or not entries[-1].reading.frames.is_slam
        ):
            return None
        poses = Planar.stack([entry.reading.located or AT_REST for entry in entries])
        steps = poses.pick(slice(-1)).to(poses.pick(slice(1, None)))
        return (entries, poses, True) if np.median(steps.size(1)) > KEYFRAMES else None

    def _as_tracked(self) -> tuple[list[Entry], Planar, bool]:
        self._add_station()
        loops, entries = Loops(self._stations), [entry for entry in self._entries if entry.pose]
        is_joined = largest_part(loops.steps, [e.station for e in entries], len(self._stations))
        entries = [entry for entry, joined in zip(entries, is_joined, strict=True) if joined]
        share = len(entries) / sum(entry.reading.sweep is not SKIPPED for entry in self._entries)
        if share < LEAST_PLACED:
            raise InputError(
                f"the lidar cannot be tracked: only {share:.0%} of the scans fit together. "
                "Record more scans a second, move more slowly, or add odometry"
            )
        slack = self._tracker.slack.trace()
        if (
            not entries[-1].reading.frames.moves
            and self._tracker.travelled > BLIND
            and slack > BLIND
        ):
            self._notes.warn(
                f"for about {slack:.0f} m the scans showed no motion along the way, as in a bare "
                "corridor; check its length in the map, or record odometry"
            )
        tracked = Planar.stack([entry.pose or AT_REST for entry in entries])
        chain = Planar.stack([station.pose for station in self._stations])
        route = Route(
            tracked, np.array([e.station for e in entries]), chain, loops.poses, loops.steps
        )
        return entries, *self._anchored(route, [entry.reading for entry in entries])

    def _adds_little(self, reading: Reading) -> bool:
        seconds = reading.time - self._matched_at.get(reading.lidar, -math.inf)
        period = reading.time * len(self._matched_at) / max(len(self._entries), 1)  # stamps jitter
        if seconds + period > SECONDS or period > SECONDS / 2:
            return False
        step, _, doubt, _ = self._tracker.guesses(reading)[0]
        return bool(seconds < SOONEST or step.size() + Planar(*doubt[:2]).size() < METRES)

    def _track_next(self, reading: Reading) -> Fix | None:
        if self._lost == LOST_SCANS:
            self._add_station()
            self._tracker.forget()
        fix = self._tracker.add(reading)
        self._matched_at[reading.lidar] = reading.time
        compact = replace(reading.sweep, points=reading.sweep.points.astype(np.complex64))
        if fix is None:
            self._lost += 1
            self._entries.append(Entry(reading._replace(sweep=compact)))
            return None
        is_fresh_start, self._lost = self._lost >= LOST_SCANS, 0
        last = self._stations[-1].pose if self._stations else None
        if is_fresh_start or not last or last.to(fix.pose).size(1) > STATION_METRES:
            self._add_station(is_fresh_start=is_fresh_start)
        self._entries.append(
            Entry(reading._replace(sweep=compact), fix.pose, fix.motion, len(self._stations) - 1)
        )
        return fix

    def _add_station(self, *, is_fresh_start: bool = False) -> None:
        tracker, since = self._tracker, self._stations[-1].travelled if self._stations else 0
        seen = tracker.landmarks.seen_since(since).moved(tracker.pose.inverse())
        seen = seen[abs(seen.points) < STATION_REACH]
        self._stations.append(
            Station(tracker.pose, tracker.travelled, tracker.slack, seen, is_fresh_start)
        )

    def _anchored(self, route: Route, readings: list[Reading]) -> tuple[Planar, bool]:
        """Return the poses in the last scan's frame, and whether they are TF's own."""
        frames, mount = readings[-1].frames, self._tracker.guesser.mount
        told = {
            index: self._tracker.lidars[reading.lidar].halfway(pose, reading)
            for index, reading in enumerate(readings)
            if (pose := reading.located if frames.world else reading.odometry)
            and reading.frames.has_odometry_of(frames)
        }
        if not told:
            return route.poses, False
        if mount != AT_REST:
            self._notes.add(
                f"the scans show the lidar {abs(mount.shift):.1f} m and "
                f"{math.degrees(mount.turn):.0f} degrees from where TF has it"
            )
        known, given = np.array(list(told)), Planar.stack(list(told.values())) @ mount
        route = route.drawn_to(known, given) if frames.is_slam else route.starting_at(known, given)
        poses = route.poses
        given = filled(poses, known, given)
        is_given = mount == AT_REST and agree(given, poses)
        return given if is_given else poses, is_given

    def _upright(self, reading: Reading) -> Sweep:
        sweep = replace(reading.sweep, points=reading.sweep.points.astype(complex))
        return sweep.mirrored() if self._tracker.is_upside_down else sweep

    def _sweeps(
        self, entries: list[Entry], poses: Planar, is_given: bool
    ) -> Iterator[tuple[str, Sweep, float]]:
        def bodies(order: range) -> list[Mask | None]:
            seen, readings = defaultdict[str, Body](Body), (entries[i].reading for i in order)
            return [
                seen[r.lidar].add(self._upright(r), poses.pick(i))
                for i, r in zip(order, readings, strict=True)
            ]

        # A part of the robot shows only once it has moved, so look from both ends of the recording.
        before, after = bodies(range(len(entries))), bodies(range(len(entries))[::-1])[::-1]
        for index, (reading, _, motion, _) in enumerate(entries):
            sweep = without_body(without_body(self._upright(reading), before[index]), after[index])
            if is_given:
                motion = self._tracker.lidars[reading.lidar].motion(reading.rate or AT_REST)
            yield reading.lidar, sweep.placed(poses.pick(index), motion), reading.time

    def _track(self, entries: list[Entry], poses: Planar) -> Track:
        """Interpolate at the stamp of each scan, but for those that were lost."""
        kept, placed, is_placed = set(map(id, entries)), [], False
        for entry in self._entries:
            is_placed = is_placed if entry.reading.sweep is SKIPPED else id(entry) in kept
            placed += [entry.reading] * is_placed
        lead = [reading for reading in placed if reading.lidar == reading.frames.lidar]
        lidars, times = self._tracker.lidars, [reading.time for reading in lead]
        middles = np.array([r.time + abs(lidars[r.lidar].sweep_time) / 2 for r, *_ in entries])
        shifts, turns = poses.pick(middles.argsort(kind="stable"))
        at_stamps = (_along(times, np.sort(middles), part) for part in (shifts, np.unwrap(turns)))
        stamps = np.array([reading.stamp for reading in lead])
        return Track(placed[-1].frames.fixed, stamps, Planar(*at_stamps), len(placed))


def _along(times: list[float], known: Floats, values: Any) -> Any:
    """Interpolate. The first stamp lies half a sweep before the first pose, so go on past that."""
    if len(known) > 1 and known[1] - known[0] > SOONEST:
        known, values = (np.append(2 * each[0] - each[1], each) for each in (known, values))
    return np.interp(times, known, values)
