"""Updating: simulated buildings over many visits, beside "newest visit wins" and a vote.

Between visits, boxes of 0.3 to 1.2 m are moved and a door may be shut. Each visit tours a half
or more of the building among people. Its map is bent, and lies in a frame of its own. The two
baselines cannot align, so they are told the true frame.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import numpy as np

from rpca_map_cleaner import Grid, MapCleanerError, clean, save_map
from rpca_map_cleaner.cleaning.masks import grow
from rpca_map_cleaner.cleaning.settings import DEFAULTS
from rpca_map_cleaner.evidence.scans.recorded import map_recording
from rpca_map_cleaner.evidence.scans.settings import ScanSettings
from rpca_map_cleaner.evidence.source import Source
from rpca_map_cleaner.evidence.visits.upkeep import Upkeep
from rpca_map_cleaner.evidence.visits.visit import Visit
from rpca_map_cleaner.grid import FREE, OCCUPIED, UNKNOWN, Pose, trinary_cells
from rpca_map_cleaner.sim.buildings import DOOR, Plan, build, random_building, random_plan
from rpca_map_cleaner.sim.lidar import BUSY_DAY, Lidar, Sweep, sweeps
from rpca_map_cleaner.sim.odometry import Odometer
from rpca_map_cleaner.sim.routes import tour
from rpca_map_cleaner.sim.survey import slam_map, survey, surveyed_map
from rpca_map_cleaner.sim.world import Surface, World, cells_holding, clearance
from rpca_map_cleaner.tracking.alignment import Target, align
from rpca_map_cleaner.transforms import Rigid, Transform

from .command import COMMAND, run
from .measure import print_table

SIZE, BOXES, MOVED = (16, 11), 10, 3
BEND = 0.1  # metres by which a visit's map is off, in waves as long as the building
LIDAR = Lidar(rate=5)
COLUMNS = "put down", "taken away", "walls", "doors open", "ghosts", "girth", "refused"

Box = tuple[Pose, tuple[float, float]]


class Day(NamedTuple):
    """The building on one visit, and what was recorded there."""

    plan: Plan
    world: World
    tour: list[Sweep]


def main() -> None:
    for title, seeds, count, as_bags in (
        ("Ten maps of each of eight buildings", range(8), 10, False),
        ("Twenty maps of each of four buildings", range(8, 12), 20, False),
        ("Ten bags of each of three buildings", range(12, 15), 10, True),
    ):
        totals: dict[str, Counter] = defaultdict(Counter)
        for seed in seeds:
            for name, tally in judged(list(days(seed, count, as_bags)), as_bags).items():
                totals[name].update(tally)
        print_table(title, ["Method", *COLUMNS], ([n, *shares(t)] for n, t in totals.items()))
    print_table("The whole command on two maps", ["Cells", "Seconds"], timings())


def days(seed: int, count: int, as_bags: bool) -> Iterator[Day]:
    """Yield the day of the base map, and `count` later ones."""
    rng = np.random.default_rng(seed)
    plan, angle = random_plan(rng, SIZE), rng.uniform(-np.pi, np.pi)
    for day in range(count + 1):
        plan = replace(
            plan, boxes=[plan.boxes[i] for i in rng.permutation(len(plan.boxes))[MOVED:]]
        )
        while len(plan.boxes) < BOXES:
            plan.boxes.append(_free_place(plan, rng))
        shut = rng.integers(2 * len(plan.doors)) if day else -1
        today = replace(plan, doors=[door for i, door in enumerate(plan.doors) if i != shut])
        world, lidar_seed = build(today, angle), 100 * seed + day
        if as_bags and day:
            stream = sweeps(world, route := tour(world), LIDAR, BUSY_DAY, seed=lidar_seed)
            whole = list(islice(stream, int(route.duration * LIDAR.rate)))
        else:
            whole = survey(world, seed=lidar_seed)
        length = int(len(whole) * (rng.uniform(0.5, 1) if day else 1))
        start = rng.integers(len(whole) - length + 1)
        yield Day(today, world, whole[start : start + length])


def _free_place(plan: Plan, rng: np.random.Generator) -> Box:
    """Return a box that stands free or against a wall, and leaves the doors and the ways clear."""
    world = build(plan)
    room = clearance(world.grid.cells == FREE) * world.grid.resolution
    while True:
        x, y = rng.uniform(0, SIZE)
        sides, yaw = rng.uniform(0.3, 1.2, 2), rng.uniform(0, np.pi)
        free = room[
            tuple(world.grid.to_cells(np.array([x, y]) - np.divide(SIZE, 2)).astype(int)[::-1])
        ]
        if min(np.hypot(x - a, y - b) for a, b in plan.doors) < 2 * DOOR:
            continue
        if free > np.hypot(*sides) / 2 + 0.1:
            return Pose(x, y, yaw), tuple(sides)
        walls = [(x, (0.1 + sides[1] / 2)), (0.1 + sides[0] / 2, y)]
        if y < 0.5 and 1 < x < SIZE[0] - 3 and room_for(plan, walls[0]):
            return Pose(*walls[0]), tuple(sides)
        if x < 0.5 and 1 < y < SIZE[1] - 1 and room_for(plan, walls[1]):
            return Pose(*walls[1]), tuple(sides)


def room_for(plan: Plan, place: tuple[float, float]) -> bool:
    ends = [end for wall in plan.walls for end in wall]
    others = [*ends, *plan.windows, *(pose[:2] for pose, _ in plan.boxes)]
    return np.hypot(*np.subtract(others, place).T).min() > 1.7


def judged(history: list[Day], as_bags: bool) -> dict[str, Counter]:
    """Update the first day's map from each later day, and judge each method after each."""
    first, *later = history
    blank, rng = first.world.blank_map(), np.random.default_rng(0)
    base = clean(slam_map(first.tour, blank)).grid
    walls = first.world.mark(np.isin(first.world.surfaces, [Surface.WALL, Surface.DARK]), blank)
    upkeep, newest, votes = Upkeep.of(base), base.cells, _votes(base)
    tallies, earlier = defaultdict(Counter), defaultdict(lambda: base.cells)
    shown = {
        box: _cells_of(first, box, blank) & (base.cells == OCCUPIED) for box in first.plan.boxes
    }
    for day in later:
        keys = day.tour[:: 4 if as_bags else 1]
        true, bent = slam_map(keys, blank), _bent(keys, rng)
        frame = Pose(*rng.uniform(-20, 20, 2), rng.uniform(-np.pi, np.pi))
        try:
            source = (
                _recorded(day.tour, frame, upkeep) if as_bags else _mapped(bent, frame, day.world)
            )
            visit = Visit.of(source, DEFAULTS)
            upkeep = upkeep.after(visit, align(visit.cleaned, Target(upkeep.current)), DEFAULTS)
        except MapCleanerError:
            tallies["rpca-map update"]["refused"] += 1
            continue
        told = slam_map(bent, blank)
        newest, votes = np.where(told.cells == UNKNOWN, newest, told.cells), votes + _votes(told)
        left, bottom = np.rint(upkeep.base.to_cells(np.array(blank.origin[:2]))).astype(int)
        height, width = blank.cells.shape
        results = {
            "newest visit wins": newest,
            "a vote of each cell": trinary_cells((votes >= 0) & (newest != UNKNOWN), votes < 0),
            "rpca-map update": upkeep.current.grid.cut(
                bottom, left, bottom + height, left + width
            ).cells,
        }
        put, taken = _changes_seen(day, true, shown)
        clear = ~grow(day.world.truth(blank).cells != FREE, 4)
        clear &= ~grow(np.any([np.zeros_like(clear), *shown.values(), *taken], axis=0), 4)
        for name, cells in results.items():
            occupied, tally = cells == OCCUPIED, tallies[name]
            kept, near = walls & (base.cells == OCCUPIED), grow(occupied, 2)
            tally.update(
                put=len(put),
                put_right=sum(near[box].mean() >= 0.8 for box in put),
                taken=len(taken),
                taken_right=sum(occupied[box].mean() <= 0.1 for box in taken),
                walls=kept.sum(),
                walls_right=(kept & grow(occupied)).sum(),
                ghosts=(clear & (true.cells == OCCUPIED)).sum(),
                ghosts_right=(clear & occupied & (earlier[name] != OCCUPIED)).sum(),
            )
            for door in set(first.plan.doors) - set(day.plan.doors):
                way = _cells_of(day, (Pose(*door), (DOOR / 2, DOOR / 2)), blank)
                tally.update(doors=1, doors_right=int(not (occupied & way).any()))
        earlier = results
    beside = grow(walls, 4) & ~grow(
        np.any([_cells_of(d, b, blank) for d in history for b in set(d.plan.boxes)], axis=0), 4
    )
    for name, cells in results.items():
        before, after = (((each == OCCUPIED) & beside).sum() for each in (base.cells, cells))
        tallies[name].update(girth=before, girth_right=after)
    return {name: tallies[name] for name in results}


def _changes_seen(day: Day, true: Grid, shown: dict[Box, np.ndarray]) -> tuple[list, list]:
    """Return the cells of the boxes first seen today, and of those first seen to be gone."""
    put, taken, hit = [], [], true.cells == OCCUPIED
    boxes = {box: _cells_of(day, box, true) for box in day.plan.boxes}
    others = grow(hit | (day.world.truth(true).cells == OCCUPIED), 2)  # as where someone stood
    for box, cells in list(shown.items()):
        if box not in boxes and (true.cells[cells] == FREE).sum() >= 0.7 * cells.sum():
            taken += [cells & ~others] * bool((shown.pop(box) & ~others).sum() >= 6)
    for box, cells in boxes.items():
        if box not in shown and (cells & hit).sum() >= 6:  # 0.3 m of its outline
            put.append(cells & hit)
        if (cells & hit).sum() >= 6:
            shown[box] = shown.get(box, False) | cells & hit
    return put, taken


def _cells_of(day: Day, box: Box, like: Grid) -> np.ndarray:
    pose, sides = box
    steps = [np.linspace(-side / 2, side / 2, 50) for side in sides]
    points = pose.apply(np.dstack(np.meshgrid(*steps)).reshape(-1, 2)) - np.divide(SIZE, 2)
    return cells_holding(Pose(yaw=day.world.grid.origin.yaw).apply(points), like)


def _votes(grid: Grid) -> np.ndarray:
    return (grid.cells == OCCUPIED).astype(int) - (grid.cells == FREE)


def _bent(tour: list[Sweep], rng: np.random.Generator) -> list[Sweep]:
    """Move each sweep as SLAM's drift would, by a smooth field and its turn."""
    waves, phases = rng.normal(0, 0.2, (2, 2)), rng.uniform(0, 2 * np.pi, 2)

    def moved(sweep: Sweep) -> Sweep:
        angles = waves @ sweep.pose[:2] + phases
        turn = (np.cos(angles[1]) * waves[1, 0] - np.cos(angles[0]) * waves[0, 1]) / 2
        return replace(sweep, beam_poses=sweep.beam_poses + BEND * np.append(np.sin(angles), turn))

    return list(map(moved, tour))


def _in_frame(poses: np.ndarray, frame: Pose) -> np.ndarray:
    return np.column_stack([frame.apply(poses[:, :2]), poses[:, 2] + frame.yaw])


def _mapped(tour: list[Sweep], frame: Pose, world: World) -> Source:
    x, y, yaw = _in_frame(np.array([world.grid.origin]), frame)[0]
    blank = replace(
        world, grid=Grid(world.grid.cells, world.grid.resolution, (x, y, yaw))
    ).blank_map()
    moved = [replace(sweep, beam_poses=_in_frame(sweep.beam_poses, frame)) for sweep in tour]
    return Source(slam_map(moved, blank))


def _recorded(tour: list[Sweep], frame: Pose, upkeep: Upkeep) -> Source:
    odometer, messages = Odometer(), []
    for sweep in tour:
        x, y, yaw = _in_frame(odometer.read(np.array([sweep.pose])), frame)[0]
        pose = Rigid.from_euler(x, y, yaw=yaw)
        messages += [Transform(sweep.scan.stamp, "odom", sweep.scan.frame, pose), sweep.scan]
    return map_recording(messages, ScanSettings(), target=Target(upkeep.current)).snapshot.source()


def shares(tally: Counter) -> list[str]:
    names = "put", "taken", "walls", "doors", "ghosts", "girth"
    percents = (100 * tally[f"{name}_right"] / max(tally[name], 1) for name in names)
    return [*(f"{each:.2f}" if each > 99 else f"{each:.1f}" for each in percents), tally["refused"]]


def timings() -> Iterator[list[object]]:
    for size in SIZE, (46, 46):
        world = random_building(0, size, angle=0)
        with TemporaryDirectory() as name:
            base, new, out = (Path(name) / f"{stem}.yaml" for stem in ("base", "new", "out"))
            save_map(grid := surveyed_map(world), base)
            save_map(_mapped(survey(world, seed=1), Pose(3, 4, np.pi / 2), world).grid, new)
            seconds = min(run(COMMAND, "update", base, new, "-o", out)[0] for _ in range(3))
        yield ["{1} x {0}".format(*grid.cells.shape), seconds]


if __name__ == "__main__":
    main()
