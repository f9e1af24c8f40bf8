"""Cleaning keeps its promises on seeded random buildings and on real maps."""

from dataclasses import replace

import numpy as np
import pytest
from scenes import regions

from rpca_map_cleaner import Grid, Settings, clean, load_map
from rpca_map_cleaner.cleaning.masks import Groups, distance_to, grow
from rpca_map_cleaner.grid import FREE, OCCUPIED, UNKNOWN
from rpca_map_cleaner.sim.buildings import random_building
from rpca_map_cleaner.sim.lidar import BUSY_DAY, NO_FAULTS
from rpca_map_cleaner.sim.survey import slam_map, survey, surveyed_map
from rpca_map_cleaner.sim.world import Surface


def drivable(grid, radius=0.15):
    labels = regions(grid.cells == FREE, radius / grid.resolution)
    return labels == 1 + np.bincount(labels.ravel())[1:].argmax()


def changed_share(grid):
    return clean(grid).changed.sum() / (grid.cells != UNKNOWN).sum()


@pytest.mark.parametrize(
    ("seed", "resolution", "share"),
    [(1, 0.05, 1), (2, 0.05, 1), (3, 0.05, 0.2), (4, 0.025, 1), (5, 0.1, 1), (6, 0.05, 0.4)],
)
def test_random_buildings_come_to_no_harm(seed, resolution, share):
    world = random_building(seed)
    before = surveyed_map(world, resolution=resolution, seed=seed, share=share)
    after, truth = clean(before).grid, world.truth(before).cells
    was, now = before.cells == OCCUPIED, after.cells == OCCUPIED

    assert (after.resolution, after.origin) == (before.resolution, before.origin)
    glass = world.mark(world.surfaces == Surface.GLASS, before)
    assert grow(now)[was & (truth == OCCUPIED) & ~glass].mean() > 0.995
    indoors = drivable(before) & (truth == FREE)
    assert grow(drivable(after))[indoors].mean() > 0.995
    assert not (after.cells == FREE)[distance_to(before.cells != UNKNOWN) * resolution > 0.16].any()
    assert (now & (truth == FREE)).sum() <= 1.03 * (was & (truth == FREE)).sum()


@pytest.mark.parametrize("seed", [1, 2, 3])
def test_a_second_pass_finds_almost_nothing(seed):
    # Scatter through a window too wide to seal is the exception.
    noisy = surveyed_map(random_building(seed), replace(BUSY_DAY, glass=0), seed=seed)
    assert changed_share(clean(noisy).grid) < 0.005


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


@pytest.mark.parametrize("seed", range(30))
def test_any_cells_and_settings_give_a_valid_map(seed):
    random = np.random.default_rng(seed)
    cells = random.choice(
        [-1, 0, 40, 100], random.integers(1, 90, 2), p=random.dirichlet([0.5] * 4)
    )
    grid = Grid(cells, 10 ** random.uniform(-3, 1))
    limits = {
        name: declared.limits
        for name, declared in Settings.declarations().items()
        if declared.limits
    }
    result = clean(grid, Settings(**{name: random.uniform(*span) for name, span in limits.items()}))
    assert set(np.unique(result.grid.cells)) <= {UNKNOWN, FREE, OCCUPIED}
    assert result.low_rank.shape == result.grid.cells.shape == cells.shape


def test_real_maps_keep_their_walls_and_ways(shared_data):
    paths = sorted(shared_data.glob("maps/*/*.yaml"))
    assert paths
    for path in paths:
        result = clean(load_map(path))
        assert changed_share(result.grid) < 0.005, path
        was = result.source.cells == OCCUPIED
        marks = Groups.of(was)
        walls = marks.paint(marks.tally(was) * result.grid.resolution >= 0.5)
        assert (result.grid.cells[walls] == OCCUPIED).all(), path
        if "exhibition" not in str(path) and (result.source.cells == FREE).sum() > 1000:
            assert grow(drivable(result.grid))[drivable(result.source)].mean() > 0.99, path
