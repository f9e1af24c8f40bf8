"""Which glass is a pane, and what goes with the view through it."""

import numpy as np
import pytest

from rpca_map_cleaner.cleaning.evidence import Evidence
from rpca_map_cleaner.cleaning.glass import seal_windows
from rpca_map_cleaner.grid import FREE, OCCUPIED, UNKNOWN

PANE, VIEW = np.s_[50:70, 40], np.s_[40:80, 41:80]


def window(resolution=0.05):
    """Return a room left of column 40, with the robot in it and a view through its window."""
    obstacle, floor, sure, glass, driven = np.zeros((5, 120, 200), bool)
    obstacle[:, 40] = sure[:, 40] = floor[:, :40] = floor[VIEW] = driven[60, 20] = True
    obstacle[PANE] = sure[PANE] = False
    glass[PANE] = floor[PANE] = True
    return Evidence(resolution, obstacle, floor, sure, glass, driven)


def put(evidence, place, sure=False):
    evidence.obstacle[place], evidence.floor[place], evidence.sure[place] = True, False, sure


def test_a_pane_is_an_obstacle_and_no_longer_floor():
    sealed = seal_windows(window())
    assert sealed.obstacle[PANE].all()
    assert not sealed.floor[PANE].any()


def test_a_glass_door_stays_open_where_the_robot_drove_through():
    evidence = window()
    evidence.driven[60, 20:60] = True
    assert list(seal_windows(evidence).trinary[[55, 60], 40]) == [OCCUPIED, FREE]


@pytest.mark.parametrize(("width", "view"), [(2, UNKNOWN), (8, FREE)])
def test_a_door_beside_the_window_keeps_the_view_and_a_crack_does_not(width, view):
    evidence, gap = window(), np.s_[72 : 72 + width, 40]
    evidence.obstacle[gap], evidence.floor[gap] = False, True
    assert seal_windows(evidence).trinary[60, 70] == view


def test_a_pane_of_sparse_ragged_glints_still_shuts_out_the_view():
    evidence = window()
    evidence.glass[PANE] = False
    evidence.glass[50:70:6, 40] = evidence.glass[53:70:6, 42] = True
    assert seal_windows(evidence).trinary[60, 70] == UNKNOWN


@pytest.mark.parametrize(("driven", "passage"), [(True, FREE), (False, UNKNOWN)])
def test_a_narrow_passage_behind_glass_stays_if_the_robot_drove_along_it(driven, passage):
    evidence = window(resolution=0.2)
    evidence.floor[VIEW] = False
    evidence.floor[50:70, 41:43], evidence.driven[50:70, 42] = True, driven
    put(evidence, np.s_[50:70, 43])
    assert seal_windows(evidence).trinary[60, 42] == passage


def test_floor_out_of_reach_stays_unless_it_lies_behind_glass():
    evidence = window()
    evidence.floor[40:80, 150:190] = True
    assert list(seal_windows(evidence).trinary[60, [70, 170]]) == [UNKNOWN, FREE]


@pytest.mark.parametrize(
    ("metres", "sure", "cell"), [(2, False, UNKNOWN), (2, True, OCCUPIED), (4, False, OCCUPIED)]
)
def test_only_unsure_marks_near_a_view_go_with_it(metres, sure, cell):
    evidence, place = window(), (60, 80 + 20 * metres)
    put(evidence, place, sure)
    assert seal_windows(evidence).trinary[place] == cell


@pytest.mark.parametrize(("glints", "cell"), [(False, OCCUPIED), (True, UNKNOWN)])
def test_a_nook_just_outside_the_room_stays_unless_it_is_scatter_from_the_pane(glints, cell):
    evidence = window()
    put(evidence, (60, 48))
    evidence.glass[60, 50] = glints
    assert seal_windows(evidence).trinary[60, 48] == cell


def test_a_view_goes_right_up_to_its_pane_and_nothing_becomes_sure():
    sealed = seal_windows(window())
    assert (sealed.trinary[VIEW] == UNKNOWN).all()
    assert not (sealed.sure & ~window().sure).any()


def test_unknown_space_round_the_end_of_a_wall_is_no_way_to_the_view():
    evidence = window()
    evidence.obstacle[:20, 40] = False
    assert seal_windows(evidence).trinary[60, 70] == UNKNOWN


def test_floor_two_metres_from_a_view_does_not_go_with_it():
    evidence = window()
    evidence.floor[40:80, 120:160] = True
    assert seal_windows(evidence).trinary[60, 125] == FREE


def test_a_showcase_is_too_small_to_be_a_view():
    evidence = window()
    evidence.floor[VIEW] = False
    evidence.floor[55:65, 41:50] = True
    assert seal_windows(evidence).trinary[60, 47] == FREE


def test_a_nook_beside_a_view_stays_though_there_are_glints_in_the_room():
    evidence = window()
    put(evidence, (30, 45))
    evidence.glass[30, 43] = True
    assert seal_windows(evidence).trinary[30, 45] == OCCUPIED
