"""Pauses in the scans, and robots that are carried: the track is true, or is refused."""

import math
from dataclasses import replace

import numpy as np
import pytest
from scan_rig import Robot, room, shuttle, standing
from sweep_rig import CORRIDOR, HERE, ROOM, SLAM, WHEELS, reading, scanned, seen

from rpca_map_cleaner.errors import InputError
from rpca_map_cleaner.sim.lidar import Lidar
from rpca_map_cleaner.tracking.gaps import is_possible, is_vouched_for
from rpca_map_cleaner.tracking.live import LiveTracker, LostError
from rpca_map_cleaner.tracking.matching import Match
from rpca_map_cleaner.tracking.notes import Notes
from rpca_map_cleaner.tracking.planar import AT_REST, Planar
from rpca_map_cleaner.tracking.recording import Recording
from rpca_map_cleaner.tracking.surfaces import Surfaces
from rpca_map_cleaner.tracking.tracker import Tracker

HALL = scanned(room((9, 2, 11, 4), width=16, depth=13), 7 + 6j)  # it sees through ROOM's walls


def drive(veer=0.0, frames=WHEELS):
    """Return readings of 2.4 m through ROOM, with wheels that `veer` so many radians a metre."""
    return [
        reading(x, scanned(ROOM, 2 + 3j + x), Planar(1, veer).times(x), frames, located=Planar(x))
        for x in np.arange(13) / 5
    ]


def then(readings, seconds, view, step=AT_REST):
    """Return the fix of `view`, which the wheels put a `step` on from the last of `readings`."""
    tracker, last = Tracker(math.inf), readings[-1]
    assert all(map(tracker.add, readings))
    located = last.located and last.located @ Planar(30)
    return tracker.add(
        reading(last.time + seconds, view, last.odometry @ step, last.frames, located=located)
    )


def solved(readings):
    recording = Recording(Notes(0))
    for each in readings:
        recording.add(each)
    return recording.solve()


def test_scans_that_come_slowly_keep_their_odometry():
    robot = Robot(live=False).mount()
    robot.run(room(), shuttle((2, 3), (3, 4), 60), 100, Lidar(rate=0.1, sweep_share=0))
    assert robot.recorded().notes == []


def test_a_scan_that_sees_through_the_walls_is_not_placed_by_the_wheels():
    assert then(drive(), 20, HALL) is None


@pytest.mark.parametrize(("opened", "is_placed"), [(70, True), (200, False)])
def test_after_a_gap_a_scan_must_fit_more_walls_than_it_sees_through(opened, is_placed):
    ranges = abs(drive()[-1].sweep.points) + 0.6 * (np.arange(360) < opened)
    assert bool(then(drive(), 20, seen(ranges))) == is_placed


def test_a_scan_with_too_few_returns_to_object_is_placed_by_any_wheels():
    assert then(drive(0.03), 20, HERE.without(np.arange(360) > 5), Planar(3))


def carried(*views, frames=WHEELS):
    """Return where the node places each of `views`, which follow a pause with the wheels still."""
    live, places = LiveTracker(Notes(0)), []
    for each in drive(frames=frames):  # stretched, as a young map would start over
        live.add(each._replace(time=5 * each.time))
    for time, view in views:
        try:
            placed = live.add(reading(time, view, Planar(2.4), frames, located=Planar(2.4)))
            places.append(placed.smooth.origin)
        except LostError:
            places.append(None)
    return places


def test_the_node_maps_nothing_after_a_carry_until_it_knows_the_place():
    known = scanned(ROOM, 3 + 4j, 2.5)
    views = (60, HALL), (61, seen(0.7)), (61.2, known), (62, known), (62.2, seen(0.7))
    *lost, found, by_wheels = carried(*views)
    assert lost == [None] * 3  # the third comes too soon for another search
    assert [found, by_wheels] == pytest.approx([1 + 1j] * 2, abs=0.2)


def test_beside_slam_the_node_goes_on_after_a_carry():
    assert None not in carried((60, HALL), (61, HALL), frames=WHEELS._replace(world="map"))


@pytest.mark.parametrize("live", [False, True])
def test_a_door_that_flies_open_before_a_lidar_that_sees_little_else_tears_nothing(live):
    def ahead(scan):
        return replace(scan, angle_min=-math.pi / 2, ranges=scan.ranges[90:270])

    robot, sides = Robot(live=live).mount(), [(0, 0, 3, 2.2), (0, 3.8, 3, 6)]
    robot.run(room(*sides, (2.9, 2, 3, 4)), shuttle((1.5, 3), (2.5, 3), 2), 2, edit=ahead)
    robot.run(room(*sides), standing(2.5, 3), 4, edit=ahead)
    assert (robot.cleaner.scans_mapped if live else robot.recorded().track.placed) == 30


@pytest.mark.parametrize(("veer", "is_placed"), [(0.001, True), (0.02, False)])
def test_only_wheels_that_have_run_true_place_a_scan_that_shares_no_view(veer, is_placed):
    assert bool(then(drive(veer), 60, HALL, Planar(30))) == is_placed


def test_wheels_that_have_not_run_yet_place_no_such_scan():
    assert not then(drive()[:3], 60, HALL, Planar(30))


def test_poor_wheels_place_a_scan_that_shares_a_little():
    ranges = np.where(abs(np.arange(360) - 270) < 24, 1, 0.5) * abs(HERE.points)
    fix = then(drive(0.03), 9, seen(ranges), Planar(-2.4))
    assert not fix.is_confirmed


def test_slam_bridges_a_gap_that_poor_wheels_cannot():
    fix = then(drive(0.02, SLAM), 60, HALL, Planar(28, 0.5))
    assert fix.pose.is_near(Planar(32.4), 0.5, 0.02)


def test_after_a_gap_the_wheels_count_though_coasting_was_better_before():
    tracker = Tracker(math.inf)
    for index, each in enumerate(drive()):
        tracker.add(each._replace(odometry=each.odometry @ Planar(0j, 0.25 * (index % 2))))
    soon, late = (tracker.guesses(reading(time, HERE, Planar(3)))[0] for time in (2.6, 9))
    assert (soon.is_odometry, late.is_odometry) == (False, True)


def test_after_a_gap_a_corridor_does_not_hold_the_lidar_where_it_was():
    bare = scanned(CORRIDOR, 7 + 1j, reach=4)
    fix = then([reading(i / 5, bare, Planar(i / 100)) for i in range(20)], 9, bare, Planar(6))
    assert fix.pose.shift.real == pytest.approx(6.2, abs=0.3)


def test_odometry_that_restarts_during_a_gap_does_not_move_a_lidar_that_stood():
    fix = then(drive(), 20, drive()[-1].sweep, Planar(-2.4))
    assert fix.pose.shift == pytest.approx(2.4, abs=0.05)


@pytest.mark.parametrize(
    ("place", "fit", "pinned", "is_true"),
    [(2.5, 0.3, 0, True), (6, 0.9, 9, True), (6, 0.6, 9, False), (6, 0.9, 0, False)],
)
def test_a_match_is_near_the_wheels_or_clearly_at_a_known_place(place, fit, pinned, is_true):
    found = Match(Planar(place), 0.0, fit, np.array([pinned, 99]), np.eye(2))
    assert is_possible(found, AT_REST, Planar(3)) == is_true


def test_a_recording_in_which_only_the_odometry_places_the_scans_is_refused():
    far = [reading(9 * i, view, Planar(30 * i)) for i, view in enumerate([HALL, HERE] * 4, 1)]
    with pytest.raises(InputError, match="it takes 70%"):
        solved(drive() + far)


def test_a_robot_that_is_carried_off_is_refused_though_a_later_scan_fits_by_chance():
    later = [HALL, drive()[-1].sweep, drive()[-1].sweep]
    stood = [reading(20 + i / 5, view, Planar(2.4)) for i, view in enumerate(later)]
    with pytest.raises(InputError, match="breaks off 20 s in"):
        solved(drive() + stood)


@pytest.mark.parametrize(
    ("place", "normal", "is_vouched"), [(3, -1, False), (3, 0, True), (10, -1, True)]
)
def test_only_near_walls_that_are_seen_through_count_against_the_wheels(place, normal, is_vouched):
    known = Surfaces(place + 1j * np.linspace(-1, 1, 30), np.full(30, normal + 0j))
    found = Match(AT_REST, 0.0, 0.0, np.zeros(2), np.eye(2))
    assert is_vouched_for(found, seen(12.0), 100, known, 0.0) == is_vouched


def test_between_scans_that_follow_closely_a_hop_of_slam_is_no_guess():
    tracker, (*readings, last) = Tracker(math.inf), drive(frames=SLAM)
    assert all(map(tracker.add, readings))
    assert tracker.guesses(last._replace(located=Planar(4)))[0].step.size() < 0.3


def test_between_scans_that_follow_closely_a_jump_of_the_odometry_is_overruled():
    fix = then(drive(), 0.2, scanned(ROOM, 4.8 + 3j), Planar(2.5))
    assert fix.pose.shift == pytest.approx(2.8, abs=0.05)


def without_wheels(readings):
    return [reading(each.time, each.sweep) for each in readings]


@pytest.mark.parametrize("time", [6, 1e7])
def test_without_wheels_a_lidar_is_searched_for_after_a_gap_of_any_length(time):
    tracker = Tracker(math.inf)
    assert all(map(tracker.add, without_wheels(drive())))
    assert tracker.add(reading(time, HERE)).pose.size() < 0.05


def test_without_wheels_one_stray_scan_after_a_gap_does_not_tear_the_track():
    views = enumerate([HALL, *[drive()[-1].sweep] * 4])
    readings = without_wheels(drive()) + [reading(5 + i / 5, view) for i, view in views]
    assert solved(readings)[0].placed == len(readings) - 1
