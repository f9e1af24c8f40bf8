"""Lay out a recording once its poses are settled: the sweeps to map, and the lidar's track."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from ..arrays import Floats, Mask
from .body import Body, without_body
from .odometry import Reading
from .planar import AT_REST, Planar
from .sweep import Sweep, Timed
from .tracker import Tracker

SOONEST = 0.045  # seconds between two scans of a lidar that are worth matching
SKIPPED = Sweep(AT_REST, np.zeros(0, np.complex64), 1.0)  # stands for one that was not


class Entry(NamedTuple):
    """A scan, and its tracked pose if it was matched and placed."""

    reading: Reading
    pose: Planar | None = None
    motion: Planar = AT_REST
    station: int = 0  # the last one before it
    is_confirmed: bool = False  # by its returns, and not only by the odometry

    def upright(self, tracker: Tracker) -> Sweep:
        """Return the stored sweep in full precision, and right side up."""
        sweep = replace(self.reading.sweep, points=self.reading.sweep.points.astype(complex))
        return sweep.mirrored() if tracker.is_upside_down else sweep


class Track(NamedTuple):
    """The leading lidar's poses in `frame`, at the stamps of the scans that could be placed."""

    frame: str
    stamps: Floats
    poses: Planar
    placed: int  # scans, of all lidars


class Placing(NamedTuple):
    """The entries that have a place, and their final poses in `frame`."""

    entries: list[Entry]
    poses: Planar
    frame: str
    is_given: bool  # the poses are TF's own

    def sweeps(self, tracker: Tracker) -> Iterator[Timed]:
        """Yield each placed sweep, between its lidar and its time."""
        readings = [entry.reading for entry in self.entries]

        def upright(index: int) -> Sweep:
            return self.entries[index].upright(tracker)

        def bodies(order: range) -> dict[int, Mask | None]:
            seen = defaultdict[str, Body](Body)
            return {i: seen[readings[i].lidar].add(upright(i), self.poses.pick(i)) for i in order}

        # A part of the robot shows only once it has moved, so look from both ends of the recording.
        order = range(len(readings))
        before, after = bodies(order), bodies(order[::-1])
        for index, (reading, _, motion, *_) in enumerate(self.entries):
            sweep = without_body(without_body(upright(index), before[index]), after[index])
            if self.is_given:
                motion = tracker.lidars[reading.lidar].motion(reading.rate or AT_REST)
            yield reading.lidar, sweep.placed(self.poses.pick(index), motion), reading.time

    def track(self, everything: list[Entry], tracker: Tracker) -> Track:
        """Interpolate at the stamp of each scan in `everything`, but for those that were lost."""
        kept, placed, is_placed = set(map(id, self.entries)), [], False
        for entry in everything:
            is_placed = is_placed if entry.reading.sweep is SKIPPED else id(entry) in kept
            placed += [entry.reading] * is_placed
        lead = [reading for reading in placed if reading.lidar == reading.frames.lidar]
        halves = {name: abs(lidar.sweep_time) / 2 for name, lidar in tracker.lidars.items()}
        middles = np.array([each.time + halves[each.lidar] for each, *_ in self.entries])
        shifts, turns = self.poses.pick(middles.argsort(kind="stable"))
        times, stamps = np.reshape([(each.time, each.stamp) for each in lead], (-1, 2)).T
        at_stamps = (_along(times, np.sort(middles), part) for part in (shifts, np.unwrap(turns)))
        return Track(self.frame, stamps, Planar(*at_stamps), len(placed))


def _along(times: Floats, known: Floats, values: Any) -> Any:
    """Interpolate. The first stamp lies half a sweep before the first pose, so go on past that."""
    if len(known) > 1 and known[1] - known[0] > SOONEST:
        known, values = (np.append(2 * each[0] - each[1], each) for each in (known, values))
    return np.interp(times, known, values)
