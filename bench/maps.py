"""How fast one map is cleaned, as the map grows."""

import tracemalloc
from functools import partial
from pathlib import Path

import cv2
import numpy as np
from threadpoolctl import threadpool_limits

from rpca_map_cleaner import Grid, Settings, clean
from rpca_map_cleaner.cleaning.edits.entries import NO_EDITS
from rpca_map_cleaner.evidence.source import Source
from rpca_map_cleaner.grid import FREE, OCCUPIED, UNKNOWN
from rpca_map_cleaner.review.workbench import Workbench
from rpca_map_cleaner.sim.buildings import random_building
from rpca_map_cleaner.sim.survey import surveyed_map

from .measure import best_seconds, print_table

CELL, SPECKLE = 0.05, 0.02
FINISH = Settings(finish=True)
UNSAVED = Path("never_saved.yaml")


def main() -> None:
    buildings = [surveyed_map(random_building(seed), seed=seed).cells for seed in range(4)]
    site = campus(buildings, 1000)
    cv2.setNumThreads(1)
    lone = np.full((4000, 4000), UNKNOWN, np.int8)
    lone[:1000, :1000] = site.cells
    maps = {f"{side} x {side}, full": campus(buildings, side) for side in (500, 1000, 2000, 4000)}
    maps["1000 x 1000 on a canvas of 4000 x 4000"] = Grid(lone, CELL)
    for side in (1000, 4000):
        cells = campus(buildings, side).cells
        cells[np.random.default_rng(0).random(cells.shape) < SPECKLE] = OCCUPIED
        maps[f"{side} x {side}, with {SPECKLE:.0%} of speckle"] = Grid(cells, CELL)
    maps["1000 x 1000 of 0.5 m"] = Grid(site.cells, 0.5)
    print_table(
        "As the map grows, on one thread",
        ["Cells", "Occupied cells", "Seconds", "With finish", "Peak bytes a cell"],
        ([name, *_cost(grid)] for name, grid in maps.items()),
    )
    print_table(
        "An edit in review, from the request to the cells, on one thread",
        ["Cells", "Seconds for a floor", "For an outside point"],
        (
            [name, *_edit_seconds(grid)]
            for name, grid in maps.items()
            if "full" in name or "canvas" in name
        ),
    )


def _edit_seconds(grid: Grid) -> list[float]:
    bench, edits = Workbench("", Source(grid), NO_EDITS, UNSAVED, UNSAVED), []
    x, y = grid.to_world(np.argwhere(grid.cells == FREE)[500, ::-1]).tolist()

    def add(entry: object) -> None:
        edits.append(entry)
        bench.cells({"edits": edits, "settings": {}})

    entries = {"floor": [(x, y), (x + 1, y), (x, y + 1)]}, {"outside": (x, y)}
    return [best_seconds(partial(add, entry)) for entry in entries]


def campus(buildings: list[np.ndarray], side: int) -> Grid:
    """Fill a square canvas with the buildings, in rows."""
    cells = np.full((side, side), UNKNOWN, np.int8)
    pitch = 333  # cells: about one building and its fans
    for number, (row, column) in enumerate(np.ndindex(-(-side // pitch), -(-side // pitch))):
        building = buildings[number % len(buildings)]
        top, left = (np.array(building.shape) - pitch) // 2
        place = cells[row * pitch :, column * pitch :][:pitch, :pitch]
        place[:] = building[top:, left:][: place.shape[0], : place.shape[1]]
    return Grid(cells, CELL)


@threadpool_limits.wrap(1)
def _cost(grid: Grid) -> list[object]:
    seconds = best_seconds(lambda: clean(grid), repeats=2)
    finishing = best_seconds(lambda: clean(grid, FINISH), repeats=2)
    tracemalloc.start()
    clean(grid, FINISH)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    occupied = np.count_nonzero(grid.cells == OCCUPIED)
    return [occupied, seconds, finishing, round(peak / grid.cells.size)]


if __name__ == "__main__":
    main()
