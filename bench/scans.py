"""Scan cleaning: what scan_clean keeps, what RPCA adds to a vote, and the cost of a scan."""

import time
import tracemalloc
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import nullcontext
from dataclasses import replace
from itertools import islice

import numpy as np

from rpca_map_cleaner.evidence.scans.cleaner import CleanScan, ScanCleaner
from rpca_map_cleaner.grid import OCCUPIED, Grid
from rpca_map_cleaner.scan import Scan
from rpca_map_cleaner.sim.buildings import office, random_building
from rpca_map_cleaner.sim.lidar import Faults, Label, Lidar, SimulatedScan, sweeps
from rpca_map_cleaner.sim.odometry import Odometer
from rpca_map_cleaner.sim.routes import Route, open_spot, tour
from rpca_map_cleaner.sim.world import World
from rpca_map_cleaner.transforms import Rigid, Transform

from .measure import print_table
from .stand_ins import per_cell_vote

Message = Scan | Transform

TF_RATE = 50
WARM_UP = 5.0  # seconds; before that, most space has not been seen yet
MEDIAN_SECONDS, MEDIAN_MARGIN = 15, 0.1  # the running median's window, and metres nearer than it


def main() -> None:
    columns = ["Lidar", "Method", "Static kept, %", "Moving removed, %"]
    print_table("scan_clean among walkers", columns, filter_rows())
    columns = ["Change", "Masked RPCA, s", "Per-cell vote, s"]
    print_table("Time until the map shows a change", columns, change_rows())
    columns = ["Work", "Times real time", "Slowest 1% of scans, ms", "Memory held, MB"]
    print_table("Cost at 720 beams with TF at 50 Hz, one thread", columns, cost_rows())


def messages(recording: Iterable[SimulatedScan], route: Route) -> Iterator[Message]:
    """Yield each scan after the odometry up to its last beam, as a robot does."""
    tick, odometer = 0, Odometer()
    for sweep in recording:
        while (stamp := tick / TF_RATE) <= sweep.scan.stamp + sweep.scan.scan_time + 1e-6:
            x, y, yaw = odometer.read(route.at([stamp]))[0].tolist()
            yield Transform(stamp, "odom", sweep.scan.frame, Rigid.from_euler(x, y, yaw=yaw))
            tick += 1
        yield sweep.scan


def feed(cleaner: ScanCleaner, stream: Iterable[Message]) -> None:
    for message in stream:
        if isinstance(message, Scan):
            cleaner.add_scan(message)
        else:
            cleaner.add_transform(message)


def filter_rows() -> Iterator[list[object]]:
    drives = [
        ("still, 10 Hz", lambda world: Route.standing(open_spot(world)), Lidar()),
        (
            "turning at 1.5 rad/s, 5.5 Hz",
            lambda w: Route.standing(open_spot(w), 1.5),
            Lidar(rate=5.5),
        ),
        ("driving at 0.6 m/s, 10 Hz", tour, Lidar()),
        ("driving at 2 m/s, 40 Hz", lambda world: tour(world, 2.0), Lidar(1080, rate=40)),
    ]
    for title, route_in, lidar in drives:
        recording: list[SimulatedScan] = []
        cleaned: list[CleanScan] = []
        by_median = []
        for seed in range(3):
            world = random_building(seed)
            route, count = route_in(world), min(round(60 * lidar.rate), 1000)
            part = list(islice(sweeps(world, route, lidar, Faults(people=8), seed=seed), count))
            cleaner = ScanCleaner(on_clean=cleaned.append)
            feed(cleaner, messages(part, route))
            cleaner.flush()
            recording += part
            by_median += running_median(part, lidar) if title.startswith("still") else []
        yield [title, "rpca-map", *kept_and_removed(recording, [c.moving for c in cleaned])]
        if by_median:
            yield [title, "per-beam running median", *kept_and_removed(recording, by_median)]


def running_median(recording: list[SimulatedScan], lidar: Lidar) -> list[np.ndarray]:
    """Flag the returns that are well short of their beam's median of late."""
    window: deque[np.ndarray] = deque(maxlen=round(MEDIAN_SECONDS * lidar.rate))
    flags = []
    for sweep in recording:
        window.append(sweep.scan.ranges)
        ordered = np.sort(window, axis=0)  # inf sorts last, and is left out
        middle = np.isfinite(ordered).sum(axis=0) // 2
        median = ordered[middle, np.arange(lidar.beams)]
        flags.append(sweep.scan.ranges < median - MEDIAN_MARGIN)
    return flags


def kept_and_removed(
    recording: list[SimulatedScan], flags: list[np.ndarray]
) -> tuple[float, float]:
    pairs = [(s.labels, f) for s, f in zip(recording, flags, strict=True) if s.scan.stamp > WARM_UP]
    labels, moving = (np.concatenate(arrays) for arrays in zip(*pairs, strict=True))
    return 100 - 100 * moving[labels == Label.STATIC].mean(), 100 * moving[
        labels == Label.MOVING
    ].mean()


def change_rows() -> Iterator[list[object]]:
    for name, width in [("box, 0.3 m", 0.3), ("cart, 1 m", 1.0), ("partition, 3 m", 3.0)]:
        for appears in (True, False):
            times = []
            for method in (nullcontext(), per_cell_vote()):
                with method:
                    times.append(seconds_to_show(width, appears))
            yield [f"{name}, {'put down' if appears else 'taken away'}", *times]


def seconds_to_show(width: float, appears: bool) -> int:
    """Change a room that a still lidar has watched for long, and time the map."""
    rooms = []
    for has_thing in (not appears, appears):
        cells = np.pad(np.zeros((400, 400), np.int8), 4, constant_values=OCCUPIED)
        cells[50 : 50 + round(width / 0.02), 300:310] = OCCUPIED * has_thing
        rooms.append(World.from_grid(Grid(cells, 0.02)))
    route = Route.standing(open_spot(rooms[0])._replace(x=3.0, y=2.0))
    before, after = (sweeps(room, route, Lidar(rate=5), Faults(people=0)) for room in rooms)
    cleaner = ScanCleaner()
    feed(cleaner, (sweep.scan for sweep in islice(before, 200)))
    for second in range(1, 60):
        feed(cleaner, (replace(s.scan, stamp=s.scan.stamp + 40) for s in islice(after, 5)))
        grid = cleaner.snapshot().solve().grid
        (left, low), (right, high) = grid.to_cells(np.array([[2.9, -1], [3.1, width - 1]])).astype(
            int
        )
        covered = (grid.cells[low:high, left:right] == OCCUPIED).any(axis=1).mean()
        if covered > 0.5 if appears else covered == 0:
            return second
    raise RuntimeError("the change never showed")


def cost_rows() -> Iterator[list[object]]:
    world = office()
    route = tour(world)
    for title, rate, filters in [
        ("map", 10, False),
        ("map and scan_clean", 10, True),
        ("map and scan_clean", 40, True),
    ]:
        stream = list(messages(islice(sweeps(world, route, Lidar(720, rate)), 1500), route))
        cleaner = ScanCleaner(on_clean=(lambda _: None) if filters else None)
        costs = []
        for message in stream:
            start = time.thread_time()
            feed(cleaner, [message])
            costs.append(time.thread_time() - start)
        start = time.thread_time()
        cleaner.snapshot().solve()
        total = sum(costs) + time.thread_time() - start
        of_scans = [cost for cost, m in zip(costs, stream, strict=True) if isinstance(m, Scan)]
        slowest = 1000 * np.percentile(of_scans, 99)
        yield [f"{title}, {rate} Hz", 1500 / rate / total, slowest, held_megabytes(stream, filters)]


def held_megabytes(stream: list[Message], filters: bool) -> float:
    tracemalloc.start()
    cleaner = ScanCleaner(on_clean=(lambda _: None) if filters else None)
    feed(cleaner, stream)
    held = tracemalloc.get_traced_memory()[0]
    tracemalloc.stop()
    return held / 1e6


if __name__ == "__main__":
    main()
