"""The promises of docs/method.md, on seeded random buildings and on real maps."""

from functools import cache

import numpy as np
import pytest
from scenes import Scene, regions

from rpca_map_cleaner import Grid, Settings, clean, load_map
from rpca_map_cleaner.cleaning.masks import Groups, distance_to, grow, wide_parts
from rpca_map_cleaner.grid import FREE, OCCUPIED, UNKNOWN
from rpca_map_cleaner.reports.changes import open_share
from rpca_map_cleaner.sim.buildings import depot, random_building
from rpca_map_cleaner.sim.lidar import NO_FAULTS
from rpca_map_cleaner.sim.survey import slam_map, survey, surveyed_map
from rpca_map_cleaner.sim.world import Surface, cells_holding

FINISH = Settings(finish=True)
# Seed, cell size, and share of the tour. Seed 0 is the depot.
WHOLE = [(0, 0.05, 1), (1, 0.05, 1), (2, 0.05, 1), (4, 0.025, 1), (5, 0.1, 1)]
SURVEYS = [*WHOLE, (0, 0.05, 0.3), (3, 0.05, 0.2), (6, 0.05, 0.4)]


@cache
def surveyed(seed, resolution, share):
    world = random_building(seed) if seed else depot(0.4)
    return world, surveyed_map(world, resolution=resolution, seed=seed, share=share)


@pytest.fixture(
    scope="module",
    params=[(*each, False) for each in SURVEYS] + [(*each, True) for each in WHOLE],
    ids=str,
)
def trial(request):
    """A world, the settings, and the map before and after cleaning."""
    *which, finish = request.param
    (world, before), settings = surveyed(*which), Settings(finish=finish)
    return world, settings, before, clean(before, settings).grid


def drivable(grid, radius=0.15):
    labels = regions(grid.cells == FREE, radius / grid.resolution)
    return labels == 1 + np.bincount(labels.ravel())[1:].argmax()


def changed_share(grid, *settings):
    return clean(grid, *settings).changed.sum() / (grid.cells != UNKNOWN).sum()


def test_walls_stay_and_are_not_thickened(trial):
    world, settings, before, after = trial
    truth = world.truth(before).cells
    was, now = before.cells == OCCUPIED, after.cells == OCCUPIED
    glass = world.mark(np.isin(world.surfaces, (Surface.GLASS, Surface.CLEAR)), before)
    # A window's returns are scatter, and finishing draws walls across floor that was never mapped.
    walls = was & (truth == OCCUPIED) & ~glass & grow(truth == FREE, 0.3 / before.resolution)
    assert grow(now)[walls].mean() > 0.995
    if not settings.finish:
        assert (now & (truth == FREE)).sum() <= 1.03 * (was & (truth == FREE)).sum()


def test_pillars_and_the_legs_of_tables_stay(trial):
    world, _, before, after = trial
    solids = np.isin(world.surfaces, (Surface.PILLAR, Surface.LEG))
    things = Groups.of(grow(world.mark(solids, before)))
    was, now = (things.touching(grid.cells == OCCUPIED) for grid in (before, after))
    assert now[was].all()


def test_every_way_indoors_stays(trial):
    world, _, before, after = trial
    indoors = drivable(before) & (world.truth(before).cells == FREE)
    assert grow(drivable(after))[indoors].mean() > 0.99


def test_nothing_unexplored_becomes_floor(trial):
    _, _, before, after = trial
    unexplored = wide_parts(before.cells == UNKNOWN, round(0.3 / before.resolution) + 1)
    assert not (after.cells[unexplored] == FREE).any()
    assert (after.resolution, after.origin) == (before.resolution, before.origin)
    assert after.cells.shape == before.cells.shape


def test_a_second_pass_finds_almost_nothing(trial):
    """Mended walls change L a little, which tips a few marks that were in doubt."""
    _, settings, _, after = trial
    assert changed_share(after, settings) < 0.002


@pytest.mark.parametrize("which", WHOLE[1:], ids=str)  # the depot's yard passes for a room
def test_finishing_closes_the_outline_and_drops_the_outdoors(which):
    world, before = surveyed(*which)
    after = clean(before, FINISH).grid
    outdoors = distance_to(world.truth(before).cells == FREE) * before.resolution > 0.5
    assert open_share(after) == 0
    assert (after.cells[outdoors] == FREE).sum() < 0.5 * (before.cells[outdoors] == FREE).sum()


@pytest.mark.parametrize("which", SURVEYS, ids=str)
def test_a_wider_robot_brings_no_fan_back(which):
    _, before = surveyed(*which)
    radii = (0.02, 0.05, 0.1, 0.15, 0.2, 0.3, 0.5)
    maps = np.array([clean(before, Settings(robot_radius=r)).grid.cells for r in radii])
    returned = (maps[:-1] == UNKNOWN) & (maps[1:] == FREE)
    assert returned.sum(axis=(1, 2)).max() * before.resolution**2 < 0.3


@pytest.mark.parametrize("seed", range(12))
def test_the_building_is_the_same_for_every_small_robot(seed):
    random = np.random.default_rng(seed)
    scene = Scene(random.choice([0.05, 0.1]), random.uniform(0, 90), 18).room(-6, -2.5, 0, 2.5)
    scene.fan(0, random.uniform(0.8, 1.4), 3.1, 1.2)
    scene.line((3.1, -1.2), (3.1, 1.2))
    maps = [scene.cleaned(Settings(finish=True, robot_radius=r)) for r in (0.02, 0.05, 0.1)]
    assert len({int(scene.read(cells, (2, 0))[0]) for cells in maps}) == 1


@pytest.mark.parametrize("seed", range(12))
def test_doors_frontiers_and_dotted_far_walls_stay(seed):
    random = np.random.default_rng(seed)
    scene = Scene(random.choice([0.025, 0.05, 0.1]), random.uniform(0, 360)).room(-6, -2.5, 0, 2.5)
    door, depth, pitch = random.uniform((0.6, 1.5, 0.1), (1.5, 6, 0.3))
    scene.opening(-6, door, random.choice([FREE, UNKNOWN]))
    scene.fan(0, door, depth)
    far_wall = [(depth, y) for y in np.arange(-1.4, 1.4, pitch)]
    scene.dots(far_wall)
    cells = scene.cleaned()
    assert scene.connects(cells != OCCUPIED, (-5, 0), (-7, 0), 0.2)
    assert scene.connects(cells == FREE, (-1, 0), (depth - 0.5, 0), 0.2)
    assert (scene.read(cells, *far_wall) == OCCUPIED).all()


@pytest.mark.parametrize("seed", [7, 8])
def test_a_faultless_survey_is_all_but_untouched(seed):
    assert changed_share(surveyed_map(random_building(seed), NO_FAULTS)) < 0.002


@pytest.mark.parametrize("scans", [1, 2, 5, 15])
def test_the_robot_and_its_frontiers_stay_reachable_from_the_first_scan(scans):
    world = random_building(9)
    sweeps = survey(world, share=0.2)[:scans]
    before = slam_map(sweeps, world.blank_map(0.05))
    column, row = before.to_cells(np.array(sweeps[-1].pose[:2])).astype(int)
    ways = [regions(grid.cells == FREE, 2) for grid in (before, clean(before).grid)]
    could, can = (labels == labels[row, column] for labels in ways)
    assert ways[1][row, column] > 0
    assert can[could].mean() > 0.995


@pytest.mark.parametrize("interval", [6, 12])
def test_sparse_scans_keep_their_floor_and_the_robots_path(interval):
    world = depot(0.3)
    sweeps = survey(world, interval=interval)
    before = slam_map(sweeps, world.blank_map())
    after = clean(before).grid
    floor = (before.cells == FREE) & (world.truth(before).cells == FREE)
    path = cells_holding(np.array([sweep.pose[:2] for sweep in sweeps]), before)
    assert (after.cells[floor] == FREE).mean() > 0.98
    assert drivable(after)[path & drivable(before)].all()


@pytest.mark.parametrize("seed", range(60))
def test_any_cells_and_settings_give_a_valid_map(seed):
    random = np.random.default_rng(seed)
    cells = random.choice(
        [-1, 0, 40, 100], random.integers(1, 90, 2), p=random.dirichlet([0.5] * 4)
    )
    grid = Grid(cells, 10 ** random.uniform(-3, 1))
    declared = Settings.declarations().items()
    chosen = {name: random.uniform(*each.limits) for name, each in declared if each.limits}
    result = clean(grid, Settings(finish=seed % 2 == 1, **chosen))
    assert set(np.unique(result.grid.cells)) <= {UNKNOWN, FREE, OCCUPIED}
    assert result.low_rank.shape == result.grid.cells.shape == cells.shape


def test_real_maps_keep_their_walls_and_ways(shared_data):
    paths = sorted(shared_data.glob("maps/*/*.yaml"))
    assert paths
    for path in paths:
        result = clean(load_map(path, faint_marks=True))
        assert changed_share(result.grid) < 0.002, path
        assert changed_share(clean(result.source, FINISH).grid, FINISH) < 0.002, path
        was = result.source.cells == OCCUPIED
        marks = Groups.of(was)
        walls = marks.paint(marks.tally(was) * result.grid.resolution >= 0.5)
        assert (result.grid.cells[walls & grow(result.grid.cells == FREE)] == OCCUPIED).all(), path
        assert grow(drivable(result.grid))[drivable(result.source)].mean() > 0.99, path
