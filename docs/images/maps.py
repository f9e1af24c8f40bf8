"""Draw the pictures of the README and the manual from simulated surveys.

It also writes the example map. Run it as `python -m docs.images.maps`.
"""

from dataclasses import replace
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

import cv2
import numpy as np

from bench.days import bent, days, mapped
from bench.recording import drive, write_bag
from rpca_map_cleaner import Settings, clean, load_map, save_map
from rpca_map_cleaner.cli.main import main
from rpca_map_cleaner.formats.shades import to_shades
from rpca_map_cleaner.grid import Pose
from rpca_map_cleaner.sim.buildings import BORDER, DEPOT, build, office
from rpca_map_cleaner.sim.lidar import BUSY_DAY, sweeps
from rpca_map_cleaner.sim.routes import tour
from rpca_map_cleaner.sim.survey import dead_reckoned, slam_map, surveyed_map

FOLDER = Path(__file__).parent
EXAMPLE = FOLDER.parents[1] / "examples/office.yaml"
RED, FONT = (30, 40, 200), cv2.FONT_HERSHEY_SIMPLEX
PLAN = replace(DEPOT, windows=[(13, 0)], clear_windows=[(22, 6)], yard=4.0)
# The place of each thing in the plan, and of its label.
LABELS = {
    "1 break": ((9, 0), (9.2, -1.7)),
    "2 fence": ((13.5, 10.7), (14, 11.8)),
    "3 chairs": ((3.5, 4.3), (4.2, 5.4)),
    "4 rack": ((11.7, 7.3), (12.2, 8.7)),
    "5 streaks": ((1, 13), (2, 14.8)),
    "6 fan": ((13.4, -1), (15.3, -1.5)),
    "7 view": ((24.5, 6), (24.8, 10)),
}


def enlarged(pixels):
    return cv2.cvtColor(pixels.repeat(2, axis=0).repeat(2, axis=1), cv2.COLOR_GRAY2BGR)


def titled(panel, title):
    panel = np.pad(panel, ((44, 6), (6, 6), (0, 0)), constant_values=255)
    cv2.putText(panel, title, (8, 32), FONT, 0.95, (0, 0, 0), 2, cv2.LINE_AA)
    return panel


def side_by_side(grids):
    x, y, width, height = cv2.boundingRect(np.uint8(next(iter(grids.values())).cells >= 0))
    window = np.s_[y : y + height, x : x + width]
    return np.hstack([titled(enlarged(to_shades(g.cells[window])), t) for t, g in grids.items()])


def example():
    """Return the pictures of the README and of clean.md."""
    source = load_map(EXAMPLE)
    cleaned, finished = clean(source).grid, clean(source, Settings(finish=True)).grid
    return (
        side_by_side({"SLAM map": source, "rpca-map clean --finish": finished}),
        side_by_side({"SLAM map": source, "Cleaned": cleaned, "With --finish": finished}),
    )


def live():
    world = office(angle=np.radians(12))
    route = tour(world)
    scans = islice(sweeps(world, route, faults=BUSY_DAY, interval=0.5), int(route.duration * 0.6))
    growing = slam_map(list(scans), world.blank_map())
    return side_by_side({"/map": growing, "/map_clean": clean(growing).grid})


def method():
    world = build(PLAN, np.radians(4))
    grid = surveyed_map(world)
    result, finished = clean(grid), clean(grid, Settings(finish=True))
    source = enlarged(to_shades(grid.cells))
    for text, places in LABELS.items():
        x, y = 2 * grid.to_cells(world.grid.origin.apply(np.add(places, BORDER))).T
        thing, label = np.column_stack([x, len(source) - y]).astype(int).tolist()
        cv2.line(source, thing, label, RED, 2, cv2.LINE_AA)
        cv2.putText(source, text, (label[0] + 4, label[1] - 4), FONT, 0.9, RED, 2, cv2.LINE_AA)
    low_rank = enlarged(np.uint8(255 * (1 - result.low_rank[::-1])))
    top = titled(source, "Input"), titled(low_rank, "L: the structure")
    cleaned, closed = (enlarged(to_shades(each.grid.cells)) for each in (result, finished))
    bottom = titled(cleaned, "Cleaned"), titled(closed, "Cleaned with --finish")
    return np.vstack([np.hstack(top), np.hstack(bottom)])


def tracking():
    world = office(angle=np.radians(12))
    route = tour(world)
    with TemporaryDirectory() as scratch:
        bag, output = Path(scratch, "bag"), Path(scratch, "clean.yaml")
        write_bag(bag, drive(world, route, route.duration, faults=BUSY_DAY))
        main(["clean", str(bag), "-o", str(output)])
        cleaned = load_map(output)
    by_odometry = slam_map(dead_reckoned(world), cleaned)
    x, y, width, height = cv2.boundingRect(np.uint8(cleaned.cells == 0))
    window = np.s_[max(y - 40, 0) : y + height + 40, max(x - 40, 0) : x + width + 40]
    grids = {"By odometry": by_odometry, "Tracked and cleaned": cleaned}
    return np.hstack([titled(enlarged(to_shades(g.cells[window])), t) for t, g in grids.items()])


def update():
    first, later = days(8, 1, as_bags=False)
    visit = mapped(bent(later.tour, np.random.default_rng(0)), Pose(5, -3, 2), later.world)
    with TemporaryDirectory() as scratch:
        base, new, out = (str(Path(scratch, f"{name}.yaml")) for name in ("base", "new", "out"))
        save_map(clean(slam_map(first.tour, first.world.blank_map())).grid, base)
        save_map(visit.grid, new)
        main(["update", base, new, "-o", out, "--report", str(FOLDER / "update.png")])


save_map(surveyed_map(office(angle=np.radians(12))), EXAMPLE.with_suffix(".png"))
update()
cv2.imwrite(str(FOLDER / "tracking.png"), tracking())
for name, picture in zip(("finished.png", "clean.png"), example(), strict=True):
    cv2.imwrite(str(FOLDER / name), picture)
cv2.imwrite(str(FOLDER / "live.png"), live())
cv2.imwrite(str(FOLDER / "method.png"), method())
