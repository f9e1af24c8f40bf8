"""How many of a rendered scan's dots are kept, by what the beam really met."""

from collections.abc import Iterator
from itertools import islice

import cv2
import numpy as np

from rpca_map_cleaner.evidence.pictures.cleaner import HISTORY, ImageCleaner
from rpca_map_cleaner.sim import buildings, routes
from rpca_map_cleaner.sim.lidar import Faults, Label, SimulatedScan, sweeps
from rpca_map_cleaner.sim.pictures import beam_pixels, render

from .measure import print_table

SEEDS = range(100, 108)
FAULTS = Faults(people=8, dust=0.01)


def single_scans(seed: int) -> Iterator[list[SimulatedScan]]:
    world = buildings.random_building(seed)
    route = routes.tour(world)
    stream = sweeps(world, route, faults=FAULTS, seed=seed, interval=route.duration / 20)
    return ([sweep] for sweep in islice(stream, 20))


def still_streams(seed: int) -> Iterator[list[SimulatedScan]]:
    world = buildings.random_building(seed)
    stream = sweeps(world, routes.Route.standing(routes.open_spot(world)), faults=FAULTS, seed=seed)
    return (list(islice(stream, HISTORY)) for _ in range(4))


def shares(cases: Iterator[list[SimulatedScan]], dot_size: int) -> list[float]:
    """Return the percent of static dots kept, and of stray and moving dots dropped."""
    labels, kept = [], []
    for case in cases:
        cleaner = ImageCleaner()
        for sweep in case:
            cleaner.add(cv2.erode(render(sweep.scan), np.ones((dot_size, dot_size))))
        rows, columns = beam_pixels(case[-1].scan).T
        labels.append(case[-1].labels[rows >= 0])
        kept.append((cleaner.snapshot().solve().picture[rows, columns] == 0)[rows >= 0])
    label, is_kept = np.concatenate(labels), np.concatenate(kept)
    static, stray, moving = (
        100 * is_kept[label == kind].mean() for kind in (Label.STATIC, Label.STRAY, Label.MOVING)
    )
    return [static, 100 - stray, 100 - moving]


if __name__ == "__main__":
    print_table(
        "Rendered scans: 360 beams at 0.05 m a pixel, 8 buildings",
        ["Input", "Dot, pixels", "Static kept %", "Stray dropped %", "People dropped %"],
        (
            [name, size, *shares((case for seed in SEEDS for case in cases(seed)), size)]
            for name, cases in (("single scan", single_scans), ("still stream", still_streams))
            for size in (1, 3)
        ),
    )
