from itertools import islice

import cv2
import numpy as np
import pytest

from rpca_map_cleaner import Settings
from rpca_map_cleaner.errors import InputError
from rpca_map_cleaner.evidence.pictures.cleaner import HISTORY, ImageCleaner
from rpca_map_cleaner.reports.changes import open_share
from rpca_map_cleaner.sim import buildings, routes
from rpca_map_cleaner.sim.lidar import Faults, Label, sweeps
from rpca_map_cleaner.sim.pictures import beam_pixels, render

WORLD = buildings.random_building(11)
STILL = routes.Route.standing(routes.open_spot(WORLD))


def solved(pictures):
    cleaner = ImageCleaner()
    for picture in pictures:
        cleaner.add(picture)
    return cleaner.snapshot().solve()


def kept(sweep, result, label):
    rows, columns = beam_pixels(sweep.scan)[sweep.labels == label].T
    return result.picture[rows[rows >= 0], columns[rows >= 0]] == 0


def test_single_scans_keep_walls_and_drop_strays():
    stream = sweeps(WORLD, routes.tour(WORLD), faults=Faults(dust=0.02), interval=7)
    pairs = [(sweep, solved([render(sweep.scan)])) for sweep in islice(stream, 20)]
    assert np.concatenate([kept(*pair, Label.STATIC) for pair in pairs]).mean() >= 0.95
    assert np.concatenate([kept(*pair, Label.STRAY) for pair in pairs]).mean() <= 0.2


@pytest.mark.parametrize("size", [1, 2, 3])
def test_far_dotted_wall_and_a_table_leg_stay_at_any_dot_size(size):
    picture = np.full((480, 480), 255, np.uint8)
    along = np.arange(0, 120, 4)
    picture[30 + along // 3, 300 + along] = 0  # 10 m away, a dot every 0.2 m
    picture[260:262, 200:202] = 0
    wanted = cv2.erode(picture, np.ones((size, size)))
    picture[[100, 300, 400], [90, 350, 120]] = 0
    assert np.array_equal(solved([cv2.erode(picture, np.ones((size, size)))]).picture, wanted)


def test_colours_change_the_picture_and_not_the_grid():
    dots = render(next(sweeps(WORLD, STILL)).scan) == 0
    plain = solved([np.where(dots, 0, 255).astype(np.uint8)])
    for ink, paper in [((0, 0, 255), (48, 48, 48)), ((0, 0, 0, 255), (0, 0, 0, 0)), ([255], [0])]:
        result = solved([np.where(dots[..., None], ink, paper).astype(np.uint8)])
        assert result.grid == plain.grid
        expected = np.where(plain.picture[..., None] == 0, ink, paper)
        assert np.array_equal(result.picture, expected.squeeze())


def test_grid_is_in_the_lidars_frame():
    sweep = next(sweeps(WORLD, STILL))
    grid, scan = solved([render(sweep.scan)]).uncleaned, sweep.scan
    ends = scan.ranges[scan.valid] * np.exp(1j * scan.angles[scan.valid])
    columns, rows = grid.to_cells(np.column_stack([ends.real, ends.imag])).astype(int).T
    assert (grid.cells[rows, columns] == 100).mean() > 0.98
    assert (grid.cells[240, 240], grid.cells[0, 0]) == (0, -1)


def test_a_picture_can_be_finished():
    cleaner = ImageCleaner()
    cleaner.add(render(next(sweeps(WORLD, STILL)).scan))
    live, finished = (
        cleaner.snapshot().solve(cleaning=Settings(finish=f)).grid for f in (False, True)
    )
    assert open_share(live) > open_share(finished) == 0
    assert (finished.cells == 0).sum() > 0.5 * (live.cells == 0).sum()


def test_a_still_stream_loses_its_people():
    stream = list(islice(sweeps(WORLD, STILL, faults=Faults(people=12)), HISTORY))
    result = solved(render(sweep.scan) for sweep in stream)
    people = kept(stream[-1], result, Label.MOVING)
    assert result.is_across_time
    assert len(people) > 5
    assert people.mean() < 0.1
    assert kept(stream[-1], result, Label.STATIC).mean() > 0.97
    assert result.noise.cells.any()


def test_a_thing_put_down_appears_once_it_is_in_half_the_history():
    before = render(next(sweeps(WORLD, STILL)).scan)
    after = before.copy()
    after[250:252, 250:252] = 0
    assert solved([before] * HISTORY + [after] * (HISTORY // 3)).picture[250, 250] == 255
    assert solved([before] * HISTORY + [after] * (HISTORY * 3 // 5)).picture[250, 250] == 0


def test_driving_along_a_corridor_does_not_erase_its_end():
    frames = np.full((20, 200, 480), 255, np.uint8)
    frames[:, [85, 115]] = 0
    for step, frame in enumerate(frames):
        frame[85:115, 400 - 5 * step] = 0
    result = solved(frames)
    assert not result.is_across_time
    assert np.array_equal(result.picture, frames[-1])


@pytest.mark.parametrize("shape", [(1, 1), (40, 30)])
def test_blank_pictures_give_an_unknown_grid(shape):
    for count in (1, 5):
        assert (solved([np.zeros(shape, np.uint8)] * count).grid.cells == -1).all()


def test_a_photograph_is_refused():
    with pytest.raises(InputError, match="not a rendered scan"):
        ImageCleaner().add(np.random.default_rng(0).integers(0, 256, (48, 64, 3), np.uint8))
