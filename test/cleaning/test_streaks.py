"""Which unknown cells become floor."""

import numpy as np
import pytest
from scenes import Scene

from rpca_map_cleaner import Settings
from rpca_map_cleaner.grid import FREE, OCCUPIED, UNKNOWN


@pytest.mark.parametrize("resolution", [0.025, 0.05, 0.1])
@pytest.mark.parametrize("finish", [False, True])
@pytest.mark.parametrize("length", [0.4, 3])
def test_the_limit_is_thirty_centimetres(resolution, finish, length):
    scene = Scene(resolution).room(-6, -2.5, 0, 2.5)
    (x, y), cells = scene.index((-5, -1.5))[0], round(0.3 / resolution)
    narrow = np.s_[y : y + round(length / resolution), x : x + cells]
    wide = np.s_[narrow[0], x + 5 * cells : x + 6 * cells + 1]
    scene.cells[narrow] = scene.cells[wide] = UNKNOWN
    cleaned = scene.cleaned(Settings(finish=finish))
    assert (cleaned[narrow] == FREE).all()
    assert (cleaned[wide] != FREE).all()


def test_floor_between_rays_is_filled_and_not_lost(fine):
    tidy = fine.cells.copy()
    for y in np.arange(-2, 2, 0.2):
        fine.line((-5.5, y), (-0.5, y), UNKNOWN)
    assert np.array_equal(fine.cleaned(), tidy)


@pytest.mark.parametrize("length", [0.8, 1.5, 2])
def test_a_dark_stretch_of_an_inner_wall_does_not_become_a_door(fine, length):
    fine.room(0, -2.5, 3, 2.5).opening(0, length, UNKNOWN)
    assert not fine.connects(fine.cleaned() == FREE, (-1, 0), (1, 0), 0.1)


def test_a_dark_stretch_of_a_short_wall_does_not_become_a_door():
    scene = Scene().room(-6, -2.5, 0, 2.5)
    scene.area([(-3, -0.7), (-2.9, -0.7), (-2.9, 0.7), (-3, 0.7)], OCCUPIED)
    scene.area([(-3, -0.35), (-2.9, -0.35), (-2.9, 0.35), (-3, 0.35)], UNKNOWN)
    assert scene.read(scene.cleaned(), (-2.95, 0)) != FREE


def test_a_streak_across_a_corridor_is_filled(fine):
    fine.room(0, -0.5, 5, 0.5).opening(0, 0.8)
    fine.area([(2, -0.42), (2.1, -0.42), (2.1, 0.42), (2, 0.42)], UNKNOWN)
    assert fine.connects(fine.cleaned() == FREE, (1, 0), (4, 0), 0.2)


def test_streaks_in_a_door_do_not_close_it(fine):
    fine.room(0, -2.5, 3, 2.5).opening(0, 0.8)
    for y in (-0.2, 0, 0.2):
        fine.line((-1, y), (1, y), UNKNOWN)
    assert fine.connects(fine.cleaned() == FREE, (-1.5, 0), (1.5, 0), 0.2)


def test_the_inside_of_a_thin_pillar_does_not_become_floor():
    scene = Scene().room(-6, -2.5, 0, 2.5)
    scene.block((-3, 0), 5)
    scene.block((-2.95, 0.05), 3, UNKNOWN)
    assert np.array_equal(scene.cleaned(), scene.cells)
