"""Updating: simulated buildings over many visits, beside "newest visit wins" and a vote.

The two baselines cannot align, so they are told the true frame.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from rpca_map_cleaner import Grid, MapCleanerError, clean, save_map
from rpca_map_cleaner.cleaning.masks import Groups, grow
from rpca_map_cleaner.cleaning.settings import DEFAULTS
from rpca_map_cleaner.evidence.visits.upkeep import Upkeep
from rpca_map_cleaner.evidence.visits.visit import Visit
from rpca_map_cleaner.grid import FREE, OCCUPIED, UNKNOWN, Pose
from rpca_map_cleaner.sim.buildings import DOOR, random_building
from rpca_map_cleaner.sim.survey import slam_map, survey, surveyed_map
from rpca_map_cleaner.sim.world import Surface
from rpca_map_cleaner.tracking.alignment import Target, align

from .command import COMMAND, run
from .days import SIZE, Box, Day, bent, cells_of, days, mapped, recorded
from .measure import print_table

ROBOT_RADIUS = 0.22  # metres
OURS = "rpca-map update"
COLUMNS = {
    "put": "Put down",
    "taken": "Taken away",
    "walls": "Walls kept",
    "doors": "Doors kept open",
    "ghosts": "Ghosts let in",
    "girth": "Wall cells",
    "astray": "Of those, over a cell off",
}


def main() -> None:
    for title, seeds, count, as_bags in (
        ("Ten maps of each of 24 buildings", range(200, 224), 10, False),
        ("Twenty maps of each of 6 buildings", range(224, 230), 20, False),
        ("Ten bags of each of 4 buildings", range(230, 234), 10, True),
    ):
        totals: dict[str, Counter] = defaultdict(Counter)
        for seed in seeds:
            for name, tally in judged(list(days(seed, count, as_bags)), as_bags).items():
                totals[name].update(tally)
        print_table(
            title,
            ["Method", *COLUMNS.values(), "Refused"],
            ([n, *shares(t)] for n, t in totals.items()),
        )
    print_table("The whole command on two maps", ["Cells", "Seconds"], timings())


def judged(history: list[Day], as_bags: bool) -> dict[str, Counter]:
    """Update the first day's map from each later day, and judge each method after each."""
    first, *later = history
    blank, rng = first.world.blank_map(), np.random.default_rng(0)
    base = clean(slam_map(first.tour, blank)).grid
    walls = first.world.mark(np.isin(first.world.surfaces, [Surface.WALL, Surface.DARK]), blank)
    stood = base.cells == OCCUPIED
    shown = {box: cells_of(first, box, blank) & stood for box in first.plan.boxes}
    upkeep, newest, votes = Upkeep.of(base), base.cells, _votes(base)
    tallies, earlier = defaultdict(Counter), defaultdict(lambda: stood)
    for day in later:
        keys = day.tour[:: 4 if as_bags else 1]
        true, drifted = slam_map(keys, blank), bent(keys, rng)
        frame = Pose(*rng.uniform(-20, 20, 2), rng.uniform(-np.pi, np.pi))
        try:
            source = recorded(day, frame, upkeep) if as_bags else mapped(drifted, frame, day.world)
            visit = Visit.of(source, DEFAULTS)
            upkeep = upkeep.after(visit, align(visit.cleaned, Target(upkeep.current)), DEFAULTS)
        except MapCleanerError:
            tallies[OURS]["refused"] += 1
            continue
        told = slam_map(drifted, blank)
        newest, votes = np.where(told.cells == UNKNOWN, newest, told.cells), votes + _votes(told)
        results = {
            "newest visit wins": newest == OCCUPIED,
            "a vote of each cell": (votes >= 0) & (newest != UNKNOWN),
            OURS: _on_canvas(upkeep.current.grid, blank) == OCCUPIED,
        }
        put, taken = _changes_seen(day, true, shown)
        things = [day.world.truth(blank).cells != FREE, *shown.values(), *taken]
        clear, shut = ~grow(np.any(things, axis=0), 4), set(first.plan.doors) - set(day.plan.doors)
        doorways = [cells_of(day, (Pose(*door), (DOOR, DOOR)), blank) for door in shut]
        for name, occupied in results.items():
            near, tally = grow(occupied, 2), tallies[name]
            _count(tally, "put", [near[box].mean() >= 0.8 for box in put])
            _count(tally, "taken", [occupied[box].mean() <= 0.1 for box in taken])
            _count(tally, "walls", grow(occupied)[walls & stood])
            _count(
                tally,
                "doors",
                [
                    _passes(day, occupied, way, blank)
                    for way in doorways
                    if _passes(day, stood, way, blank)
                ],
            )
            tally["ghosts"] += (clear & (true.cells == OCCUPIED)).sum()
            tally["ghosts_part"] += (clear & occupied & ~earlier[name]).sum()
        earlier = results
    boxes = [cells_of(first, box, blank) for box in {b for day in history for b in day.plan.boxes}]
    beside = grow(walls, 4) & ~grow(np.any(boxes, axis=0), 4)
    rightly = grow(stood | (first.world.truth(blank).cells == OCCUPIED))
    for name, occupied in results.items():
        tallies[name].update(girth=(stood & beside).sum(), girth_part=(occupied & beside).sum())
        _count(tallies[name], "astray", ~rightly[occupied & beside])
    return {name: tallies[name] for name in results}


def _passes(day: Day, occupied: np.ndarray, doorway: np.ndarray, like: Grid) -> bool:
    """Say whether a robot gets from one side of the day's shut door to the other."""
    sides = Groups.of(doorway & (day.world.truth(like).cells == FREE), 4)
    ways = Groups.of(doorway & ~grow(occupied, ROBOT_RADIUS / like.resolution))
    return any(sides.touching(ways.labels == way)[1:].sum() > 1 for way in range(1, ways.count))


def _count(tally: Counter, name: str, outcomes: Sequence[bool]) -> None:
    tally.update({name: len(outcomes), f"{name}_part": np.count_nonzero(outcomes)})


def _on_canvas(grid: Grid, like: Grid) -> np.ndarray:
    left, bottom = np.rint(grid.to_cells(np.array(like.origin[:2]))).astype(int)
    return grid.cut(bottom, left, *np.add((bottom, left), like.cells.shape)).cells


def _changes_seen(day: Day, true: Grid, shown: dict[Box, np.ndarray]) -> tuple[list, list]:
    """Return the cells of the boxes first seen today, and of those first seen to be gone."""
    put, taken, hit = [], [], true.cells == OCCUPIED
    boxes = {box: cells_of(day, box, true) for box in day.plan.boxes}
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


def _votes(grid: Grid) -> np.ndarray:
    return (grid.cells == OCCUPIED).astype(int) - (grid.cells == FREE)


def shares(tally: Counter) -> list[str]:
    percents = (100 * tally[f"{name}_part"] / max(tally[name], 1) for name in COLUMNS)
    return [
        *(f"{each:.2f}" if 99 < each < 100 or each < 1 else f"{each:.1f}" for each in percents),
        tally["refused"],
    ]


def timings() -> Iterator[list[object]]:
    for size in SIZE, (46, 46):
        world = random_building(0, size, angle=0)
        with TemporaryDirectory() as name:
            base, new, out = (Path(name) / f"{stem}.yaml" for stem in ("base", "new", "out"))
            save_map(grid := surveyed_map(world), base)
            save_map(mapped(survey(world, seed=1), Pose(3, 4, np.pi / 2), world).grid, new)
            seconds = min(run(COMMAND, "update", base, new, "-o", out)[0] for _ in range(3))
        yield ["{1} x {0}".format(*grid.cells.shape), seconds]


if __name__ == "__main__":
    main()
