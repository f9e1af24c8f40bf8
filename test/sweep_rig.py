"""Drawn walls, single sweeps and readings, for the rules of tracking."""

import math
from itertools import pairwise

import numpy as np
from scan_rig import room

from rpca_map_cleaner.tracking.frames import FrameChain
from rpca_map_cleaner.tracking.odometry import Reading
from rpca_map_cleaner.tracking.planar import Planar
from rpca_map_cleaner.tracking.surfaces import Surfaces
from rpca_map_cleaner.tracking.sweep import Sweep


def walls(*corners):
    """Return the walls from corner to corner, as seen from their left."""
    lines = [np.linspace(a, b, round(abs(b - a) / 0.07), False) + 0j for a, b in pairwise(corners)]
    return Surfaces.joined(
        [Surfaces(p, 1j * (p[-1] - p[0]) / abs(p[-1] - p[0]) + 0 * p) for p in lines]
    )


def both(*parts):
    return Surfaces.joined(list(parts))


def seen(ranges, origin=0j):
    """Return the sweep of 360 beams that begins straight behind."""
    return Sweep(Planar(origin, -math.pi), origin + ranges * np.exp(1j * BEARINGS), math.tau / 360)


def scanned(world, place=2 + 3j, turn=0.0, reach=12):
    starts = place + 0 * BEARINGS
    ranges, _ = world.cast(np.column_stack([starts.real, starts.imag]), BEARINGS + turn, reach)
    return seen(np.where(ranges < reach, ranges, np.nan))


def reading(time, sweep, odometry=None, frames=None, **more):
    frames = frames or (WHEELS if odometry else WHEELS._replace(moves=False))
    return Reading("laser", time, time, sweep, 0.0, False, frames, odometry, **more)


def turning(count, since=0):
    """Return readings of a lidar whose driver claims 0.2 s for sweeps that take no time."""
    rate = Planar(0j, 2.0)
    return [
        reading(since + t, scanned(ROOM, turn=2 * t), rate.times(t), rate=rate)._replace(
            duration=0.2, is_timed=True
        )
        for t in np.arange(count) / 5
    ]


BEARINGS = np.radians(np.arange(-180, 180))
WHEELS = FrameChain("laser", "odom", True, "", False, "")
SLAM = WHEELS._replace(world="map", is_slam=True)
ROOM, CORRIDOR = room((5, 0, 6, 1)), room(width=14, depth=2)
HERE, BLIND = scanned(ROOM), seen(np.nan)
HALL = walls(-3 - 2j, 4 - 2j, 4 + 1j, 2 + 3j, -3 + 3j, -3 - 2j)
NOTHING, AISLE = HALL[:0], both(walls(-4 - 1j, 4 - 1j), walls(4 + 1j, -4 + 1j))
BOOTH = walls(0, 1, 1 + 1j, 1j, 0)
