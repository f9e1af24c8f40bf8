"""The rules that close a route's loops, anchor it in TF, and find where it is wrong."""

import numpy as np
import pytest
from scan_rig import room
from sweep_rig import (
    AISLE,
    BEARINGS,
    BOOTH,
    HALL,
    NOTHING,
    ROOM,
    both,
    scanned,
    seen,
)

from rpca_map_cleaner.tracking.anchoring import Trajectory, agree, steadied
from rpca_map_cleaner.tracking.contradictions import contradicted
from rpca_map_cleaner.tracking.graph import Step, optimised
from rpca_map_cleaner.tracking.loops import CHAIN, LOOP, Loops, Station
from rpca_map_cleaner.tracking.planar import Planar

CRAMMED = both(HALL, *(BOOTH.moved(Planar(x + 5j, x)) for x in range(-8, 9, 2)))


def station(pose, travelled, surfaces=NOTHING, **more):
    return Station(Planar(pose + 0j), travelled, np.zeros((2, 2)), surfaces, **more)


def visits(first, *returns):
    """Return the stations of visits to one place; each return has its metres, drift and view."""
    stations = [station(0, 0, first)]
    for metres, drift, view in returns:
        away = station(50j * len(stations), stations[-1].travelled)
        stations += [away] * 11 + [station(drift, metres, view)]
    return stations


def closures(stations):
    return {(s.first // 12, s.second // 12) for s in Loops(stations).steps if s.is_doubtful}


@pytest.mark.parametrize("metres", [12, 100])
def test_a_loop_is_closed_only_where_most_of_the_view_fits(metres):
    assert closures(visits(HALL, (metres, 0.1, HALL))) == {(0, 1)}
    assert not closures(visits(HALL, (metres, 0.1, CRAMMED)))


def test_a_bare_corridor_closes_no_long_loop():
    assert not closures(visits(AISLE, (100, 0.1j, AISLE)))


@pytest.mark.parametrize(("twin", "closed"), [(2, set()), (6, {(0, 1), (0, 2)})])
def test_a_place_with_a_twin_within_the_drift_closes_no_loop(twin, closed):
    booths = both(BOOTH, BOOTH[5:].moved(Planar(twin)))
    assert closures(visits(booths, (100, 0.1, BOOTH), (103, 0.1, BOOTH))) == closed


def test_a_closure_that_moves_the_route_needs_a_second_that_is_near_and_agrees():
    first = 100, 1.5, HALL
    assert closures(visits(HALL, first, (103, 1.5, HALL))) == {(0, 1), (0, 2)}
    assert not closures(visits(HALL, first))
    assert not closures(visits(HALL, first, (103, -1.5, HALL)))
    assert closures(visits(HALL, first, (145, 1.5, HALL))) == {(1, 2)}


@pytest.mark.parametrize(
    ("metres", "drift", "is_closed"),
    [
        (100, 2.2 + 2.2j, False),
        (140, 2.2 + 2.2j, True),
        (10.1, 0.38 + 0.38j, False),
        (16, 0.38 + 0.38j, True),
    ],
)
def test_a_closure_moves_the_route_no_further_than_it_can_have_drifted(metres, drift, is_closed):
    stations = visits(HALL, (metres, drift, HALL), (metres + 0.1, drift, HALL))
    assert bool(closures(stations)) == is_closed


def test_the_route_is_solved_at_a_closure_so_that_the_next_visit_needs_no_search():
    stations = visits(HALL, (100, 1.5, HALL), (103, 1.5, HALL), (115, 1.5, HALL))
    assert (0, 3) in closures([*stations[:-1], *stations[-2:]])


def test_a_third_visit_is_tied_to_both_earlier_ones():
    assert closures(visits(HALL, (100, 0.1, HALL), (200, 0.1, HALL))) == {(0, 1), (0, 2), (1, 2)}


def test_the_place_where_the_lidar_was_lost_is_found_again():
    stations = visits(HALL, (100, 0.1, HALL))
    stations[1] = station(0.1, 0, is_fresh_start=True)
    assert closures(stations) == {(0, 1)}


def test_a_part_that_could_lie_anywhere_must_fit_better_than_a_loop():
    changed = both(HALL, CRAMMED[len(HALL) :][::3])
    assert closures(visits(HALL, (100, 0.1, changed))) == {(0, 1)}
    for first, closed in (changed, set()), (HALL, {(0, 1), (0, 2)}):
        stations = visits(HALL, (12, 8, first), (15, 8, changed))
        stations[1] = station(8, 0, is_fresh_start=True)
        assert closures(stations) - {(1, 2)} == closed


def test_a_lidar_that_was_lost_may_be_found_far_from_where_it_was_guessed():
    stations = visits(HALL, (12, 8, HALL), (15, 8, HALL))
    stations[1] = station(8, 0, is_fresh_start=True)
    assert (0, 1) in closures(stations)


def test_a_return_that_passes_two_metres_aside_closes_the_loop():
    assert closures(visits(HALL, (12, 2, HALL.moved(Planar(-2))))) == {(0, 1)}


def test_a_short_loop_is_closed_at_any_station():
    stations = visits(HALL, (12, 0.1, HALL))
    assert closures([*stations[:2], *stations[1:]]) == {(0, 1)}


def chain(count):
    """Return poses a metre apart along x, and the steps between them."""
    steps = [Step(i, i + 1, Planar(1), CHAIN.information) for i in range(count - 1)]
    return Planar(np.arange(count) + 0j, np.zeros(count)), steps


def test_a_false_closure_does_not_bend_the_route():
    poses, steps = chain(20)
    solved = optimised(poses, [*steps, Step(0, 19, Planar(16), LOOP.information, True)])
    assert abs(solved.shift - poses.shift).max() < 0.05


def test_slams_poses_take_a_slow_bend_out_of_a_long_route():
    (poses, steps), known = chain(101), np.arange(100)
    route = Trajectory(poses.pick(known), known, poses, poses, steps)
    located = Planar(np.cumsum(np.exp(0.005j * known)), 0.005 * (known + 1))
    assert abs(route.drawn_to(known, located).poses.shift - located.shift).max() < 0.05


def test_one_wrong_first_heading_does_not_turn_the_whole_route():
    (poses, steps), known = chain(21), np.arange(20)
    route = Trajectory(poses.pick(known), known, poses, poses, steps)
    odometry = Planar(known + 0j, 0.03 * (known == 0))
    assert abs(route.starting_at(known, odometry).poses.shift - known).max() < 0.01


WAY = np.linspace(0, 100, 500)
ROUTES = {
    "lie in another frame": (Planar(5j, 1.0) @ Planar(WAY, 0 * WAY), True),
    "are slightly long": (Planar(1.003 * WAY, 0 * WAY), True),
    "are too long": (Planar(1.02 * WAY, 0 * WAY), False),
    "leap aside for a moment": (Planar(WAY + 0.5j * (abs(WAY - 50) < 0.5), 0 * WAY), False),
    "bend slowly": (Planar(1, 0.0005).times(WAY), False),
}


@pytest.mark.parametrize("fault", ROUTES)
def test_a_bags_own_poses_are_kept_only_if_they_have_the_tracked_shape(fault):
    given, is_kept = ROUTES[fault]
    assert agree(given, Planar(WAY, 0 * WAY)) == is_kept


@pytest.mark.parametrize(
    ("offsets", "turn"),
    [
        ([0, 0.03, 0.03, 0.03, 0.03], 0.03),
        ([0, 0.02, 0.04, 0.06, 0.08], 0),
        ([0, 0.2, 0.2, 0.2, 0.2], 0),
    ],
    ids=["one errs", "they drift", "they jump"],
)
def test_the_first_heading_is_mended_only_by_a_little_and_if_the_next_agree(offsets, turn):
    assert steadied(Planar(2j, 1.0), offsets) == pytest.approx((2j, 1 + turn))


def drive(world, y=3j):
    return [scanned(world, x + y).placed(Planar(x + y)) for x in range(1, 8)]


def test_a_stretch_whose_walls_other_scans_see_through_is_contradicted():
    astray = [view.placed(Planar(2j)) for view in drive(room(depth=2), 1j)]
    alone, in_stretch = contradicted(2 * drive(ROOM) + astray + 2 * drive(ROOM))
    assert np.flatnonzero(alone).tolist() == list(range(14, 21))
    assert in_stretch[13:21].all()
    assert not in_stretch[[0, 7, -7, -1]].any()


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ([(0, 3.5, 8, 3.6)], [(0, 3.5, 3.4, 3.6), (4.6, 3.5, 8, 3.6)]),
        ([(2, 3.4, 3.2, 4.2)], [(5, 1.8, 6.2, 2.6)]),
    ],
    ids=["door", "cart"],
)
def test_an_opened_door_or_a_moved_cart_is_no_contradiction(before, after):
    assert not np.any(contradicted(drive(room(*before)) + drive(room(*after))))


def test_one_wrong_view_costs_no_stretch_and_one_witness_proves_nothing():
    alone, in_stretch = contradicted([seen(5)] * 5 + [seen(2)] + [seen(5)] * 5)
    assert (np.flatnonzero(alone).tolist(), in_stretch.any()) == ([5], False)
    assert not np.any(contradicted([seen(2)] * 5 + [seen(5)] + [seen(2)] * 5))


@pytest.mark.parametrize(("witness", "is_contradicted"), [(-2, True), (-8, False)])
def test_only_near_walls_and_near_witnesses_count(witness, is_contradicted):
    view = seen(np.where(abs(BEARINGS) < 0.7, 3, 20))
    assert contradicted([view, *[seen(14, witness + 0j)] * 2])[0][0] == is_contradicted


def test_a_view_with_hardly_any_wall_is_not_contradicted():
    glimpse = seen(np.where(abs(BEARINGS) < 0.07, 3, np.nan))
    assert not contradicted([glimpse, seen(8), seen(8)])[0][0]


def test_a_small_closure_at_the_very_end_still_moves_the_route():
    stations = visits(HALL, (12, 0.1, HALL))
    assert abs(Loops(stations).poses.shift[-1]) < 0.05
