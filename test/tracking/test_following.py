"""Holding a route to a saved map."""

import numpy as np
import pytest
from scan_rig import room
from sweep_rig import (
    scanned,
    seen,
)

from rpca_map_cleaner.errors import InputError
from rpca_map_cleaner.tracking.alignment import Candidate
from rpca_map_cleaner.tracking.bending import Placement
from rpca_map_cleaner.tracking.following import _best_way, _starts, follow
from rpca_map_cleaner.tracking.localising import Localiser
from rpca_map_cleaner.tracking.notes import Notes
from rpca_map_cleaner.tracking.planar import AT_REST, Planar
from rpca_map_cleaner.tracking.reference import Fit, Reference

FLAT = room((5, 0, 6, 1), (9, 4.5, 10.5, 6), (13, 0, 13.5, 2), width=16)


@pytest.fixture(scope="module")
def flat():
    return Reference(FLAT.truth(FLAT.blank_map()))


def followed_through(known, told, *places, notes=None):
    """Return how far off each kept sweep ends up, if a drive along y = 3 was tracked as `told`."""
    truth = np.linspace(1, 15, len(told)) + 3j
    sweeps = [
        ("laser", scanned(FLAT, place).placed(Planar(at)), float(time))
        for time, (place, at) in enumerate(zip(truth, truth + told, strict=True))
    ]
    candidates = [Candidate(Placement(Planar(at)), Fit(wall), Fit(), 9) for at, wall in places]
    frame, held = follow(known, lambda: sweeps, candidates, notes or Notes(0))
    return frame, np.array([abs(sweep.origin - truth[int(time)]) for _, sweep, time in held])


@pytest.mark.parametrize(
    ("tear", "metres_of_wall", "is_mended"),
    [(-2 + 2j, 30, True), (-2 + 2j, 5, False), (-7 + 2j, 30, True)],
)
def test_a_torn_route_is_mended_if_much_fits_aside(flat, tear, metres_of_wall, is_mended):
    _, misses = followed_through(
        flat, tear * (np.arange(24) >= 12), (0, 40), (-tear, metres_of_wall)
    )
    assert (len(misses) == 24 and misses.max() < 0.1) == is_mended


def test_the_route_past_a_tear_that_is_not_mended_is_left_out_with_a_warning(flat):
    notes = Notes(0)
    _, misses = followed_through(flat, (1.5 + 1.5j) * (np.arange(24) >= 18), (0, 40), notes=notes)
    assert len(misses) == 18
    assert misses.max() < 0.1
    assert "25% of its route does not fit" in notes.take()[0].text


def test_a_route_that_is_mostly_astray_is_refused(flat):
    with pytest.raises(InputError, match="75% of its route does not fit"):
        followed_through(flat, (1.5 + 1.5j) * (np.arange(24) >= 6), (0, 40))


def test_a_route_among_furniture_that_has_all_been_moved_is_not_astray():
    before = room(*((x, y, x + 1, y + 0.6) for x in range(1, 15, 2) for y in (1.4, 4)), width=16)
    _, misses = followed_through(Reference(before.truth(before.blank_map())), np.zeros(24), (0, 40))
    assert len(misses) == 24


def test_a_lidar_that_stands_in_a_crowd_is_not_astray_however_long_that_lasts(flat):
    driven = [scanned(FLAT, x + 3j).placed(Planar(x + 3j)) for x in range(1, 5)]
    crowded = [seen(1.0).placed(Planar(5 + 3j))] * 40
    sweeps = [("laser", sweep, float(time)) for time, sweep in enumerate(driven + crowded)]
    place = Candidate(Placement(AT_REST), Fit(40), Fit(), 9)
    assert len(list(follow(flat, lambda: sweeps, [place], Notes(0))[1])) == len(sweeps)


def test_a_drifting_route_is_held_to_the_map_and_its_frame_is_that_of_its_start(flat):
    drift = 0.1j * np.arange(-12, 12).clip(0)
    frame, misses = followed_through(flat, drift, (0, 40))
    assert misses.max() < 0.05
    assert frame.size() < 0.05


def test_a_route_is_followed_from_where_it_fits_best_and_not_from_its_start(flat):
    _, misses = followed_through(flat, 0.2j * np.arange(-12, 12).clip(max=0), (0, 40))
    assert misses.max() < 0.1


def test_a_view_that_fits_a_little_better_elsewhere_is_no_tear():
    nets = np.array([[9.0, 9, 9, 9, 9, 0, 0, 0, 0, 0, 0], [0, 0, 12, 0, 0, 9, 9, 9, 9, 9, 9]]) * 2
    assert _best_way(nets).tolist() == [0] * 5 + [1] * 6


def test_a_sweep_that_stops_fitting_the_base_is_refused_though_its_pose_is_steady(flat):
    localiser, here = Localiser(flat), Planar(2 + 3j)
    fitting, other = scanned(FLAT).placed(here), seen(1.5).placed(here)
    assert [bool(localiser.placed(fitting, fitting, time)) for time in (0, 3)] == [False, True]
    with pytest.raises(InputError, match="do not fit the base map"):
        localiser.placed(other, other, 3.2)


def test_a_base_without_walls_is_named():
    localiser, sweep = Localiser(Reference(FLAT.blank_map())), scanned(FLAT)
    with pytest.raises(InputError, match="has no walls"):
        localiser.placed(sweep, sweep, 0.0)


def test_a_tear_is_neither_a_turn_nor_the_same_place_again():
    poses = AT_REST, Planar(0.1), Planar(2, 1.5), Planar(3)
    places = [Candidate(Placement(pose), Fit(40), Fit(), 9) for pose in poses]
    assert [start.pose for start in _starts(places, AT_REST)] == [AT_REST, Planar(3)]
