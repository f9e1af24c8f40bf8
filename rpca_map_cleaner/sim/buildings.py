"""Buildings to simulate: an office, a depot, and random ones. Lengths are in metres."""

import math
from dataclasses import dataclass, field

import cv2
import numpy as np

from ..arrays import Floats, Integers
from ..grid import FREE, OCCUPIED, UNKNOWN, Grid, Pose
from .world import Surface, World

Point = tuple[float, float]
Box = tuple[float, float, float, float]  # left, bottom, right, top

DETAIL = 0.0125  # metres a cell: finer than any map made of the building
BORDER = 0.25
OUTER_WALL, INNER_WALL = 0.2, 0.12
DOOR, WINDOW, DARK_PATCH = 0.95, 1.0, 0.5
LEG, CHAIR_LEG, FENCE_POST, UPRIGHT = 0.07, 0.03, 0.04, 0.08
TABLE_LEGS = np.array([[-0.6, -0.35], [0.6, -0.35], [0.6, 0.35], [-0.6, 0.35]])
CHAIR_LEGS = np.array([[-0.21, -0.21], [0.21, -0.21], [0.21, 0.21], [-0.21, 0.21]])
SQUARE = np.array([[-0.5, -0.5], [0.5, -0.5], [0.5, 0.5], [-0.5, 0.5]])
FENCE_PITCH, RACK_PITCH, RACK_DEPTH = 0.3, 2.7, 1.1
SMALLEST_ROOM, LARGEST_ROOM = 2.8, 7.0
OUTLINE_PER_WINDOW, WALL_PER_DARK_PATCH = 9.0, 7.0


@dataclass
class Plan:
    """A floor plan within (0, 0) and `size`, with one corner cut off and the next one rounded."""

    size: Point
    cut: float
    radius: float
    walls: list[tuple[Point, Point]] = field(default_factory=list)
    doors: list[Point] = field(default_factory=list)
    windows: list[Point] = field(default_factory=list)
    dark_patches: list[Point] = field(default_factory=list)
    pillars: list[tuple[Point, float]] = field(default_factory=list)  # centre and width
    tables: list[Pose] = field(default_factory=list)
    boxes: list[tuple[Pose, Point]] = field(default_factory=list)  # centre, and the two sides
    chairs: list[Pose] = field(default_factory=list)
    fences: list[tuple[Point, Point]] = field(default_factory=list)
    racks: list[tuple[Point, Point]] = field(default_factory=list)  # the ends of each front
    clear_windows: list[Point] = field(default_factory=list)
    unvisited: list[Box] = field(default_factory=list)
    yard: float = 0.0  # if any, a wall stands this far outside the right side

    def outline(self) -> Floats:
        """Return the corners of the outer wall, anticlockwise."""
        width, depth = self.size
        angles = np.linspace(0, math.pi / 2, 32)
        arc = self.radius * (np.column_stack([np.cos(angles), np.sin(angles)]) - 1) + self.size
        return np.vstack([[(0, 0), (width - self.cut, 0), (width, self.cut)], arc, [(0, depth)]])

    def thin_posts(self) -> list[tuple[Floats, float]]:
        """Return the centre and width of each leg of a chair, post of a fence and upright."""
        posts = [(leg, CHAIR_LEG) for chair in self.chairs for leg in chair.apply(CHAIR_LEGS)]
        posts += [(post, FENCE_POST) for ends in self.fences for post in _row(ends, FENCE_PITCH)]
        fronts = [upright for ends in self.racks for upright in _row(ends, RACK_PITCH)]
        return posts + [
            (np.add(at, (0, back)), UPRIGHT) for at in fronts for back in (0, RACK_DEPTH)
        ]


OFFICE = Plan(
    size=(16, 10),
    cut=2.2,
    radius=3.6,
    walls=[
        ((0, 6.4), (10.5, 6.4)),
        ((3.5, 6.4), (3.5, 10)),
        ((7, 6.4), (7, 10)),
        ((10.5, 6.4), (10.5, 10)),
        ((0, 4.2), (7, 4.2)),
        ((4.2, 0), (4.2, 4.2)),
        ((7, 0), (7, 4.2)),
    ],
    doors=[(2.5, 6.4), (4.6, 6.4), (8.2, 6.4), (3.1, 4.2), (7, 2.9)],
    windows=[(1.7, 10), (8.8, 10), (0, 2.0), (10.2, 0), (16, 4.2)],
    dark_patches=[(5.3, 10), (1.4, 4.2), (10.5, 8.4), (2.2, 0), (8.2, 0), (14.9, 1.1), (5.7, 4.2)],
    pillars=[((9.8, 2.4), 0.4), ((12.8, 2.4), 0.4), ((12.8, 5.2), 0.4)],
    tables=[Pose(1.8, 1.8, 0), Pose(5.3, 8.6, 0), Pose(13.2, 7.6, -math.pi / 4)],
)

DEPOT = Plan(
    size=(22, 14),
    cut=1.5,
    radius=2.0,
    walls=[((0, 10), (8, 10)), ((4, 10), (4, 14)), ((8, 10), (8, 14))],
    doors=[(2, 10), (6, 10)],
    dark_patches=[(9, 0), (0, 5)],
    chairs=[Pose(x, y, 0.1 * x * y) for x in (2, 3.5, 5) for y in (2, 4)] + [Pose(3, 7.5, 0.5)],
    fences=[((11, 13.7), (11, 10.7)), ((11.3, 10.7), (15.8, 10.7))],
    racks=[((9, 2.5), (17.1, 2.5)), ((9, 6.2), (17.1, 6.2))],
    clear_windows=[(22, 4), (22, 9)],
    unvisited=[(0, 10, 4, 14)],
    yard=3.0,
)


def depot(angle: float = 0.0) -> World:
    """Return a hall of 22 x 14 m with racks, chairs, a fence, clear glass and an unvisited room."""
    return build(DEPOT, angle)


def office(angle: float = 0.0) -> World:
    """Return the built-in office of 16 x 10 m, turned by `angle` radians about its centre."""
    return build(OFFICE, angle)


def random_building(seed: int, size: Point = (16, 11), angle: float | None = None) -> World:
    """Return furnished rooms joined by doors. The seed picks the angle too, unless it is given."""
    rng = np.random.default_rng(seed)
    drawn_angle = rng.uniform(-math.pi, math.pi)
    return build(random_plan(rng, size), drawn_angle if angle is None else angle)


def random_plan(rng: np.random.Generator, size: Point) -> Plan:
    """Return the plan of a `random_building`."""
    plan = Plan(size, cut=rng.uniform(1.2, 2.0), radius=rng.uniform(1.8, SMALLEST_ROOM))
    for room in _divide(plan, (0, 0, *size), rng):
        _furnish(plan, room, rng)
    outline = plan.outline()
    outer = np.stack([outline, np.roll(outline, -1, axis=0)], axis=1)
    plan.windows = _scatter(outer, OUTLINE_PER_WINDOW, rng)
    every_wall = np.vstack([outer, np.reshape(plan.walls, (-1, 2, 2))])
    plan.dark_patches = _scatter(every_wall, WALL_PER_DARK_PATCH, rng)
    return plan


def build(plan: Plan, angle: float = 0.0) -> World:
    """Draw `plan`. The angle goes into the grid's origin, so that straight walls stay straight."""
    extent = np.add(plan.size, (2 * BORDER + plan.yard, 2 * BORDER))
    surfaces = np.zeros(np.round(extent / DETAIL).astype(int)[::-1], np.uint8)
    indoors, outline = surfaces.copy(), _pixels(plan.outline())
    cv2.fillPoly(indoors, [outline], (1,))
    for wall in plan.walls:
        cv2.polylines(surfaces, [_pixels(wall)], False, (Surface.WALL,), round(INNER_WALL / DETAIL))
    for door in plan.doors:
        _repaint(surfaces, door, DOOR, Surface.NONE)
    cv2.polylines(surfaces, [outline], True, (Surface.WALL,), round(OUTER_WALL / DETAIL))
    for patch in plan.dark_patches:
        _repaint(surfaces, patch, DARK_PATCH, Surface.DARK)
    for window in plan.windows:
        _repaint(surfaces, window, WINDOW, Surface.GLASS)
    for window in plan.clear_windows:
        _repaint(surfaces, window, WINDOW, Surface.CLEAR)
    if plan.yard:
        surfaces[:, _pixels(np.add(plan.size, plan.yard))[0] :] = Surface.WALL
    legs = [(leg, LEG) for table in plan.tables for leg in table.apply(TABLE_LEGS)]
    kinds = (Surface.PILLAR, plan.pillars), (Surface.LEG, legs), (Surface.POST, plan.thin_posts())
    for surface, posts in kinds:
        for centre, width in posts:
            cv2.circle(
                surfaces, _pixels(centre).tolist(), round(width / 2 / DETAIL), (surface,), -1
            )
    for pose, sides in plan.boxes:
        cv2.fillPoly(surfaces, [_pixels(pose.apply(SQUARE * sides))], (Surface.PILLAR,))
    cells = np.where(surfaces > 0, OCCUPIED, np.where(indoors > 0, FREE, UNKNOWN))
    x, y = Pose(yaw=angle).apply(-extent / 2)
    unvisited = np.zeros(surfaces.shape, bool)
    for left, bottom, right, top in map(_pixels, np.array(plan.unvisited)):
        unvisited[bottom:top, left:right] = True
    return World(Grid(cells, DETAIL, (x, y, angle)), surfaces, unvisited)


def _row(ends: tuple[Point, Point], pitch: float) -> Floats:
    return np.linspace(*ends, round(math.dist(*ends) / pitch) + 1)


def _pixels(points: Floats | Point | tuple[Point, Point]) -> Integers:
    return np.asarray(np.round(np.add(points, BORDER) / DETAIL), np.int32)


def _repaint(surfaces: Integers, centre: Point, width: float, surface: Surface) -> None:
    """Turn the plain wall within a square into `surface`."""
    half = round(width / 2 / DETAIL)
    column, row = _pixels(centre)
    square = surfaces[max(row - half, 0) : row + half, max(column - half, 0) : column + half]
    square[square == Surface.WALL] = surface


def _divide(plan: Plan, room: Box, rng: np.random.Generator) -> list[Box]:
    """Split `room` across its longer side by a wall with a door, again and again."""
    low, high = np.array(room[:2], float), np.array(room[2:], float)
    axis = int(np.argmax(high - low))
    places = np.arange(low[axis] + SMALLEST_ROOM, high[axis] - SMALLEST_ROOM, 0.1)
    for door in plan.doors:
        if low[1 - axis] <= door[1 - axis] <= high[1 - axis]:
            places = places[abs(places - door[axis]) > DOOR]
    if places.size == 0 or (high - low)[axis] < LARGEST_ROOM:
        return [room]
    start, end = low.copy(), high.copy()
    start[axis] = end[axis] = rng.choice(places)
    margin = DOOR / (high - low)[1 - axis]
    x, y = start + (end - start) * rng.uniform(margin, 1 - margin)
    plan.walls.append(((start[0], start[1]), (end[0], end[1])))
    plan.doors.append((x, y))
    halves = (low[0], low[1], end[0], end[1]), (start[0], start[1], high[0], high[1])
    return [part for half in halves for part in _divide(plan, half, rng)]


def _furnish(plan: Plan, room: Box, rng: np.random.Generator) -> None:
    """Put a table or a pillar, in turn, in the middle of a room that leaves a way round it."""
    left, bottom, right, top = room
    if min(right - left, top - bottom) < 3.4:
        return
    x, y = rng.uniform(-0.2, 0.2, 2) + np.array([left + right, bottom + top]) / 2
    if len(plan.tables) <= len(plan.pillars):
        plan.tables.append(Pose(x, y, rng.uniform(0, math.pi)))
    else:
        plan.pillars.append(((x, y), rng.uniform(0.25, 0.5)))


def _scatter(walls: Floats, spacing: float, rng: np.random.Generator) -> list[Point]:
    """Return random points on (n, 2, 2) `walls`, one for every `spacing` metres."""
    lengths = np.linalg.norm(walls[:, 1] - walls[:, 0], axis=1)
    chosen = rng.choice(walls, round(lengths.sum() / spacing), p=lengths / lengths.sum())
    shares = rng.random((len(chosen), 1))
    return [(x, y) for x, y in chosen[:, 0] * shares + chosen[:, 1] * (1 - shares)]
