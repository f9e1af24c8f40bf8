"""Track a whole recording, close its loops, and only then place its scans."""

import math
from collections.abc import Callable, Collection, Iterator
from dataclasses import replace
from functools import partial
from itertools import compress

import numpy as np

from ..arrays import Mask
from ..errors import InputError
from .anchoring import Trajectory, agree, filled
from .contradictions import contradicted
from .graph import largest_part
from .loops import Loops, Station
from .notes import UPSIDE_DOWN, Notes
from .odometry import Reading
from .placing import SKIPPED, SOONEST, Entry, Placing, Track
from .planar import AT_REST, Planar
from .sweep import Timed
from .tracker import Fix, Tracker

MEMORY = 15.0  # metres of travel; a longer way back is a loop, and left to the pose graph
STATION_METRES, STATION_REACH = 1.0, 15.0
SECONDS = 0.35  # between two scans that are matched, at most
METRES = 0.6  # by which a typical return may have moved in between
BLIND = 6.0  # metres of slack that are worth a warning
KEYFRAMES = 0.5  # metres or radians between the scans that SLAM keeps
LOST_SCANS = 8  # in a row, after which tracking starts afresh and a loop must join the two parts
LEAST_PLACED = 0.85  # share of the scans; with fewer, the rest cannot be trusted either
LEAST_CONFIRMED = 0.7  # share of those; odometry that places the rest may be anywhere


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
            entries = self._entries
            self._start_over()
            for entry in entries:
                self.add(entry.reading)

    def solve(self) -> tuple[Track, Callable[[], Iterator[Timed]]]:
        """Return the track, and what yields each placed sweep between its lidar and its time."""
        if self._tracker.is_upside_down:
            self._notes.add(UPSIDE_DOWN)
        placing = self._as_keyframes() or self._as_tracked()
        return placing.track(self._entries, self._tracker), partial(placing.sweeps, self._tracker)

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
        self._tracker.catch_up()
        self._matched_at[reading.lidar] = reading.time
        compact = replace(reading.sweep, points=reading.sweep.points.astype(np.complex64))
        reading = reading._replace(sweep=compact)
        if fix is None:
            self._lost = LOST_SCANS if self._tracker.is_torn else self._lost + 1
            self._entries.append(Entry(reading))
            return None
        is_fresh_start, self._lost = self._lost >= LOST_SCANS, 0
        last = self._stations[-1].pose if self._stations else None
        if is_fresh_start or not last or last.to(fix.pose).size(1) > STATION_METRES:
            self._add_station(is_fresh_start=is_fresh_start)
        station = len(self._stations) - 1
        self._entries.append(Entry(reading, fix.pose, fix.motion, station, fix.is_confirmed))
        return fix

    def _add_station(self, *, is_fresh_start: bool = False) -> None:
        tracker, since = self._tracker, self._stations[-1].travelled if self._stations else 0
        seen = tracker.landmarks.seen_since(since).moved(tracker.pose.inverse())
        seen = seen[abs(seen.points) < STATION_REACH]
        self._stations.append(
            Station(tracker.pose, tracker.travelled, tracker.slack, seen, is_fresh_start)
        )

    def _as_keyframes(self) -> Placing | None:
        """Return SLAM's poses if the scans lie so far apart that matching could only spoil them."""
        entries = [e for e in self._entries if e.reading.sweep is not SKIPPED and e.reading.located]
        frames = self._entries[-1].reading.frames
        if len(entries) < max(LEAST_PLACED * len(self._entries), 2) or not frames.is_slam:
            return None
        poses = Planar.stack([entry.reading.located or AT_REST for entry in entries])
        is_sparse = np.median(poses.steps().size(1)) > KEYFRAMES
        return Placing(entries, poses, frames.world, True) if is_sparse else None

    def _as_tracked(self) -> Placing:
        self._add_station()
        loops, entries = Loops(self._stations), [entry for entry in self._entries if entry.pose]
        is_joined = largest_part(loops.steps, [e.station for e in entries], len(self._stations))
        entries = list(compress(entries, is_joined))
        self._check(entries)
        tracked = Planar.stack([entry.pose or AT_REST for entry in entries])
        chain = Planar.stack([station.pose for station in self._stations])
        stations = np.array([entry.station for entry in entries])
        placing = self._anchored(
            Trajectory(tracked, stations, chain, loops.poses, loops.steps), entries
        )
        self._note_blindness(entries[-1].reading)
        return placing if placing.is_given else self._uncontradicted(placing, loops.is_closed)

    def _uncontradicted(self, placing: Placing, is_closed: Mask) -> Placing:
        """Leave out what other scans contradict, as far as the loop closure on either side."""
        entries, poses = placing.entries, placing.poses
        stations = np.array([entry.station for entry in entries])
        firsts = np.flatnonzero(np.diff(stations, prepend=-1))
        views = [
            entries[i].upright(self._tracker).placed(poses.pick(i), entries[i].motion)
            for i in firsts
        ]
        alone, in_stretch = (firsts[chosen] for chosen in contradicted(views))
        stretches = is_closed.cumsum()[stations]
        is_kept = ~np.isin(stretches, stretches[in_stretch])
        is_kept[alone] = False
        entries = list(compress(entries, is_kept))
        self._check(entries)
        return placing._replace(entries=entries, poses=poses.pick(is_kept))

    def _check(self, placed: list[Entry]) -> None:
        """Refuse what would be a smear."""
        tried = sum(entry.reading.sweep is not SKIPPED for entry in self._entries)
        confirmed = sum(entry.is_confirmed for entry in placed)
        for count, least in (len(placed), LEAST_PLACED), (confirmed, LEAST_CONFIRMED):
            if count < least * tried:
                raise InputError(
                    f"the lidar cannot be tracked: only {count / tried:.0%} of the scans fit "
                    f"together, and it takes {least:.0%}. {self._first_break()}"
                    "Record more scans a second, move more slowly, or provide better odometry"
                )

    def _first_break(self) -> str:
        times = [e.reading.time for e in self._entries if self._stations[e.station].is_fresh_start]
        return f"It breaks off {times[0]:.0f} s in. " if times else ""

    def _note_blindness(self, last: Reading) -> None:
        tracker, slack = self._tracker, self._tracker.slack.trace()
        if tracker.guesser.has_odometry or tracker.travelled < STATION_METRES:
            return
        self._notes.add(last.frames._replace(moves=False).lack)
        if min(tracker.travelled, slack) > BLIND:
            self._notes.warn(
                f"for about {slack:.0f} m the scans showed no motion along the way, as in a bare "
                "corridor; check its length in the map, or record odometry"
            )

    def _anchored(self, route: Trajectory, entries: list[Entry]) -> Placing:
        """Put the route in the last scan's frame, or in the odometry's if SLAM placed no scan."""
        readings, mount = [entry.reading for entry in entries], self._tracker.guesser.mount
        frames = readings[-1].frames
        if frames.world and not any(reading.located for reading in readings):
            self._notes.warn(
                f"TF has '{frames.world}' at no scan's time, so the map is in '{frames.odom}'"
            )
            frames = frames._replace(world="", is_slam=False)
        told = {
            index: self._tracker.lidars[reading.lidar].halfway(pose, reading)
            for index, reading in enumerate(readings)
            if (pose := reading.located if frames.world else reading.odometry)
            and reading.frames.has_odometry_of(frames)
        }
        if not told:
            return Placing(entries, route.poses, frames.lidar, False)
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
        return Placing(entries, given if is_given else poses, frames.fixed, is_given)
