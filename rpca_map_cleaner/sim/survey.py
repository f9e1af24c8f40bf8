"""Drive through a world and map it as SLAM would, faults and all."""

from collections.abc import Iterable
from dataclasses import replace
from itertools import islice

import numpy as np

from ..grid import FREE, OCCUPIED, UNKNOWN, Grid
from .lidar import BUSY_DAY, RPLIDAR, Faults, Lidar, SimulatedScan, sweeps
from .odometry import Odometer
from .routes import tour
from .world import World

KEY_SCAN_INTERVAL = 0.8  # seconds: SLAM keeps a scan about every half metre
POSE_ERROR = (0.008, 0.008, 0.002)  # standard deviations of a matched pose, in metres and radians
# slam_toolbox's cell rule: known above this many beams, occupied above this share of hits.
MIN_PASSES, OCCUPIED_SHARE = 2, 0.1


def survey(
    world: World,
    faults: Faults = BUSY_DAY,
    lidar: Lidar = RPLIDAR,
    *,
    seed: int = 0,
    share: float = 1.0,
    interval: float = KEY_SCAN_INTERVAL,
) -> list[SimulatedScan]:
    """Return the sweeps of the first `share` of a tour, with poses as SLAM would estimate them."""
    route = tour(world)
    stream = sweeps(world, route, lidar, faults, seed=seed, interval=interval)
    errors = np.random.default_rng(seed)
    return [
        replace(sweep, beam_poses=sweep.beam_poses + errors.normal(0, POSE_ERROR))
        for sweep in islice(stream, 1 + int(share * route.duration / interval))
    ]


def dead_reckoned(world: World, faults: Faults = BUSY_DAY) -> list[SimulatedScan]:
    """Return the sweeps of a tour, with poses as drifting odometry alone would have them."""
    route, odometer = tour(world), Odometer()
    stream = sweeps(world, route, faults=faults, interval=KEY_SCAN_INTERVAL)
    lap = islice(stream, int(route.duration / KEY_SCAN_INTERVAL))
    return [replace(sweep, beam_poses=odometer.read(sweep.beam_poses)) for sweep in lap]


def slam_map(recording: Iterable[SimulatedScan], like: Grid, min_passes: int = MIN_PASSES) -> Grid:
    """Return the uncleaned map of `recording` in the cells of `like`."""
    height, width = like.cells.shape
    passes, hits = np.zeros((2, height * width), np.intp)
    stream = iter(recording)
    while batch := list(islice(stream, 32)):
        starts = like.to_cells(np.vstack([s.beam_poses[s.scan.valid, :2] for s in batch]))
        ends = like.to_cells(np.vstack([s.points() for s in batch]))
        # Walk back from each beam's end, one cell at a time along its longer axis.
        spans = abs(starts - ends).max(axis=1)
        lengths = spans.astype(np.intp) + 1
        steps = np.arange(lengths.sum()) - np.repeat(lengths.cumsum() - lengths, lengths)
        x, y = (
            np.repeat(end, lengths) + steps * np.repeat((start - end) / spans, lengths)
            for start, end in zip(starts.T, ends.T, strict=True)
        )
        inside = (x >= 0) & (x < width) & (y >= 0) & (y < height)
        cells = y.astype(np.intp) * width + x.astype(np.intp)
        passes += np.bincount(cells[inside], minlength=len(passes))
        hits += np.bincount(cells[inside & (steps == 0)], minlength=len(hits))
    known = np.where(hits > OCCUPIED_SHARE * passes, OCCUPIED, FREE)
    return like.with_cells(np.where(passes > min_passes, known, UNKNOWN).reshape(height, width))


def surveyed_map(
    world: World,
    faults: Faults = BUSY_DAY,
    *,
    resolution: float = 0.05,
    seed: int = 0,
    share: float = 1.0,
) -> Grid:
    """Return the SLAM map of a `survey`. With `NO_FAULTS` it is the map to hope for."""
    return slam_map(survey(world, faults, seed=seed, share=share), world.blank_map(resolution))
