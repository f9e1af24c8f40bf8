"""Where the robot and the people are at any time."""

import math
from dataclasses import dataclass
from itertools import pairwise

import cv2
import numpy as np

from ..arrays import Floats, Integers, Mask
from ..errors import InputError
from ..grid import FREE, Pose
from .world import World, clearance

PLANNING_CELL = 0.1  # metres
BODY_RADIUS = 0.3  # metres kept clear of everything solid
STOP_SPACING = 2.4  # metres; puts a stop in every room
SMOOTHING = np.array([1, 2, 3, 2, 1]) / 9  # cuts corners by less than a planning cell
WALKING_SPEED = (0.6, 1.3)  # metres a second
STOPS_PER_WALKER = 8


@dataclass(frozen=True, eq=False)
class Route:
    """Timed poses that end where they began, and so repeat for ever. Yaw is not wrapped."""

    times: Floats
    poses: Floats

    @classmethod
    def standing(cls, pose: Pose, turn_rate: float = 0.0) -> "Route":
        """Return a route that stays at `pose`, turning at `turn_rate` radians a second."""
        return cls(np.array([0.0, 1.0]), np.array([pose, pose._replace(yaw=pose.yaw + turn_rate)]))

    @property
    def duration(self) -> float:
        """Seconds for one lap."""
        return float(self.times[-1])

    def at(self, times: Floats | float) -> Floats:
        """Return x, y and yaw along a new last axis."""
        laps, within = np.divmod(times, self.duration)
        x, y, yaw = (np.interp(within, self.times, values) for values in self.poses.T)
        return np.stack([x, y, yaw + laps * (self.poses[-1, 2] - self.poses[0, 2])], axis=-1)


def open_spot(world: World) -> Pose:
    """Return the place with the most room around it. A `tour` starts there."""
    floor = _Floor(world)
    x, y = floor.points(floor.stops[:1])[0]
    return Pose(float(x), float(y))


def tour(world: World, speed: float = 0.6, turn_rate: float = 1.2) -> Route:
    """Return a robot's round trip through every room, always to the nearest unvisited stop."""
    floor = _Floor(world)
    path, waiting = floor.stops[:1], floor.stops[1:]
    while waiting:
        path += floor.way(path[-1], waiting)
        waiting.remove(path[-1])
    if len(path) == 1:
        return Route.standing(open_spot(world), turn_rate)
    path += floor.way(path[-1], path[:1])
    return _timed(floor.points(path), speed, turn_rate, np.zeros(len(path) - 1))


def walkers(world: World, count: int, linger: float, rng: np.random.Generator) -> list[Route]:
    """Return routes of people who walk between random places, standing up to `linger` s."""
    if count == 0:
        return []
    floor, routes = _Floor(world), []
    for _ in range(count if len(floor.cells) > 1 else 0):
        stops = rng.permutation(floor.cells)[:STOPS_PER_WALKER].tolist()
        path, pauses = stops[:1], []
        for start, goal in pairwise([*stops, stops[0]]):
            way = floor.way(start, [goal])
            path += way
            pauses += [0.0] * (len(way) - 1) + [rng.uniform(0, linger)]
        speed = rng.uniform(*WALKING_SPEED)
        routes.append(_timed(floor.points(path), speed, math.inf, np.array(pauses)))
    return routes


def _timed(loop: Floats, speed: float, turn_rate: float, pauses: Floats) -> Route:
    """Round off a closed path, and give each step the time that its length and turn need."""
    half = len(SMOOTHING) // 2
    points = sum(w * np.roll(loop[:-1], k - half, axis=0) for k, w in enumerate(SMOOTHING))
    points = np.vstack([points, np.asarray(points)[:1]])
    dx, dy = np.diff(points, axis=0).T
    headings = np.arctan2(dy, dx)
    yaw = np.unwrap(np.append(headings, headings[0]))
    seconds = np.maximum(np.hypot(dx, dy) / speed, abs(np.diff(yaw)) / turn_rate) + pauses
    return Route(np.append(0, np.cumsum(seconds + 1e-6)), np.column_stack([points, yaw]))


class _Floor:
    """The largest connected floor that a body fits on, in coarse cells numbered row by row."""

    def __init__(self, world: World) -> None:
        self._grid = world.grid
        self._stride = max(1, round(PLANNING_CELL / world.grid.resolution))
        floor = np.where(world.unvisited, False, world.grid.cells == FREE)
        room = clearance(np.pad(floor, 1))[1:-1, 1:-1] * world.grid.resolution
        room = np.pad(room[:: self._stride, :: self._stride], 1)
        count, parts = cv2.connectedComponents((room >= BODY_RADIUS).view(np.uint8))
        if count == 1:
            raise InputError(f"the map has no free place {2 * BODY_RADIUS:g} m wide for the robot")
        self._open: Mask = parts == 1 + np.bincount(parts.astype(int).ravel())[1:].argmax()
        self._room = np.where(self._open, room, 0)
        across = np.array([-1, 0, 1])
        self._neighbours = np.add.outer(across * room.shape[1], across).ravel()
        self.cells = np.flatnonzero(self._open)
        self.stops = self._spread_stops()

    def points(self, cells: list[int]) -> Floats:
        """Return the map-frame places of `cells`."""
        rows, columns = np.divmod(cells, self._open.shape[1])
        return self._grid.to_world((np.column_stack([columns, rows]) - 1) * self._stride + 0.5)

    def way(self, start: int, goals: list[int]) -> list[int]:
        """Return the cells after `start` on the roomiest shortest way to the nearest goal."""
        steps: Integers = np.where(self._open.ravel(), -1, -2)
        steps[start], front, count = 0, np.array([start]), 0
        while steps[goals].max() < 0:
            around = np.add.outer(front, self._neighbours).ravel()
            front, count = np.unique(around[steps[around] == -1]), count + 1
            steps[front] = count
        way = [goals[steps[goals].argmax()]]
        for step in range(count - 1, 0, -1):
            around = way[-1] + self._neighbours
            way.append(int(around[(self._room.ravel()[around] * (steps[around] == step)).argmax()]))
        return way[::-1]

    def _spread_stops(self) -> list[int]:
        """Pick the roomiest cell, rule out its surroundings, and repeat."""
        left = self._room.copy()
        stops: list[int] = []
        spacing = round(STOP_SPACING / (self._stride * self._grid.resolution))
        while left.flat[best := int(left.argmax())] > (1.5 * BODY_RADIUS if stops else 0):
            stops.append(best)
            cv2.circle(left, divmod(best, left.shape[1])[::-1], spacing, (0,), -1)
        return stops
