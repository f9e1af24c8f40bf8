"""How well maps are cleaned, on random simulated buildings, beside the usual filters."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from rpca_map_cleaner import Grid, Settings, clean
from rpca_map_cleaner.evidence.scans.recorded import map_recording
from rpca_map_cleaner.evidence.scans.settings import ScanSettings
from rpca_map_cleaner.scan import Scan
from rpca_map_cleaner.sim.buildings import depot, random_building
from rpca_map_cleaner.sim.lidar import BUSY_DAY, NO_FAULTS, Lidar, SimulatedScan
from rpca_map_cleaner.sim.survey import KEY_SCAN_INTERVAL, slam_map, survey
from rpca_map_cleaner.sim.world import World
from rpca_map_cleaner.transforms import Rigid, Transform

from . import baselines, stand_ins
from .measure import print_table
from .scores import COLUMNS, Judge, Tally, percentages

SEEDS = range(4)  # each is another building, at another angle, with other people
LIDAR = Lidar(rate=5, sweep_share=0)  # one pose a scan, as a recording with SLAM poses has
KEY_SCANS = slice(None, None, round(KEY_SCAN_INTERVAL * LIDAR.rate))

MAP_CLEANERS: dict[str, Callable[[Grid], Grid]] = {
    "nav2 denoise rule": baselines.denoise_rule,
    "3 x 3 median": baselines.median,
    "filter chain": baselines.filter_chain,
    "rpca-map without L": stand_ins.size_alone,
    "rpca-map, a line vote for L": stand_ins.line_vote,
    "rpca-map, from the map": lambda grid: clean(grid).grid,
    "rpca-map, from the map, finished": lambda grid: clean(grid, Settings(finish=True)).grid,
}


class Condition(NamedTuple):
    title: str
    resolution: float = 0.05
    fault_rate: float = 1.0  # times the people, dust and dropouts of a busy day
    share: float = 1.0  # of the tour
    with_scans: bool = False
    building: Callable[[int], World] = random_building
    interval: float = KEY_SCAN_INTERVAL  # seconds between the scans of the map


CONDITIONS = [
    Condition("The whole tour", with_scans=True),
    Condition("The first fifth of the tour", share=0.2, with_scans=True),
    Condition("Half the people, dust and dropouts", fault_rate=0.5),
    Condition("Twice the people, dust and dropouts", fault_rate=2),
    Condition("2.5 cm cells", resolution=0.025),
    Condition("10 cm cells", resolution=0.1),
    Condition("Along the axes", building=lambda seed: random_building(seed, angle=0)),
    Condition("One scan in eight", interval=8 * KEY_SCAN_INTERVAL),
    Condition("A depot with chairs, a fence and racks", building=lambda seed: depot(0.4 * seed)),
]


def main() -> None:
    for condition in CONDITIONS:
        tallies: dict[str, Tally] = defaultdict(Tally)
        for seed in SEEDS:
            for name, judge, cleaned in trials(condition, seed):
                tallies[name].update(judge.tally(cleaned))
        rows = ([name, *(f"{x:.1f}" for x in percentages(t))] for name, t in tallies.items())
        print_table(condition.title, ["Cleaner", *COLUMNS], rows)


def trials(condition: Condition, seed: int) -> Iterator[tuple[str, Judge, Grid]]:
    """Survey one building, and yield each cleaner's map of it."""
    world = condition.building(seed)
    blank, faults = world.blank_map(condition.resolution), BUSY_DAY.scaled(condition.fault_rate)
    interval = 1 / LIDAR.rate if condition.with_scans else condition.interval
    recording = survey(world, faults, LIDAR, seed=seed, share=condition.share, interval=interval)
    uncleaned = slam_map(recording[KEY_SCANS] if condition.with_scans else recording, blank)
    faultless = slam_map(survey(world, NO_FAULTS, LIDAR, seed=seed, share=condition.share), blank)
    judge = Judge(world, recording, uncleaned, faultless)
    for name, cleaner in MAP_CLEANERS.items():
        yield name, judge, cleaner(uncleaned)
    if condition.with_scans:
        with stand_ins.per_cell_vote():
            voted = _clean_scans(recording)
        yield "rpca-map, from the scans, a vote for L", judge, voted
        yield "rpca-map, from the scans", judge, _clean_scans(recording)
    yield "a survey without faults", judge, faultless


def _clean_scans(recording: Sequence[SimulatedScan]) -> Grid:
    messages: list[Scan | Transform] = []
    for sweep in recording:
        x, y, yaw = sweep.pose
        pose = Rigid.from_euler(x, y, yaw=yaw)
        messages += [Transform(sweep.scan.stamp, "map", sweep.scan.frame, pose), sweep.scan]
    return map_recording(messages, ScanSettings()).snapshot.solve().grid


if __name__ == "__main__":
    main()
