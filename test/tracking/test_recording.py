"""Whole recordings: whatever the odometry does, the track is true or the recording is refused."""

import math
from collections import deque
from dataclasses import replace
from functools import cache
from itertools import count

import numpy as np
import pytest
from scan_rig import (
    Robot,
    covered,
    drifting,
    flat,
    moved,
    no_tf,
    planar,
    room,
    shuttle,
    standing,
    straightness,
    upside_down,
)

from rpca_map_cleaner.errors import InputError
from rpca_map_cleaner.evidence.scans.recorded import map_recording
from rpca_map_cleaner.grid import OCCUPIED
from rpca_map_cleaner.sim.buildings import office, random_building
from rpca_map_cleaner.sim.lidar import Faults, Lidar
from rpca_map_cleaner.sim.routes import Route, tour
from rpca_map_cleaner.tracking import loops
from rpca_map_cleaner.tracking.alignment import Target
from rpca_map_cleaner.tracking.planar import AT_REST
from rpca_map_cleaner.tracking.reference import Reference
from rpca_map_cleaner.transforms import Transform

OFFICE = office(0.3)
SHORT_SIGHT = Lidar(rate=5, range_max=4)


@cache
def office_tour():
    return tour(OFFICE, 1.0, turn_rate=1.5)


def toured(seconds=40, **options):
    robot = Robot(live=False).mount(options.pop("mount", flat(0, 0)))
    return robot.run(OFFICE, office_tour(), seconds, faults=Faults(people=6), **options)


def through(*corners, speed=1.0):
    """Return a route that drives to each corner, and turns there on the spot."""
    poses = [(*corners[0], 0.0)]
    for corner in corners[1:]:
        x, y, yaw = poses[-1]
        yaw += math.remainder(math.atan2(corner[1] - y, corner[0] - x) - yaw, math.tau)
        poses += [(x, y, yaw), (*corner, yaw)]
    seconds = abs(np.diff(poses, axis=0)).sum(axis=1) / speed + 0.2
    return Route(np.append(0, seconds.cumsum()), np.array(poses))


def from_time(seconds, change):
    """Return odometry that `change` spoils after `seconds`."""
    ticks = count()
    return lambda pose: {("odom", "base"): change(pose) if next(ticks) >= 20 * seconds else pose}


def lagging(seconds=0.4):
    poses = deque(maxlen=round(20 * seconds) + 1)
    return lambda pose: poses.append(pose) or {("odom", "base"): poses[0]}


def slipping():
    """The wheels spin for two seconds, and count a metre."""
    ticks = count()
    return lambda pose: {("odom", "base"): moved(pose, np.clip(next(ticks) - 200, 0, 40) / 40)}


def frozen():
    return lambda _: {("odom", "base"): flat(*office_tour().at(0))}


ODOMETRY = {
    "drifts": lambda: drifting(3),
    "slips": slipping,
    "jumps": lambda: from_time(15, lambda pose: moved(pose, 1.5, -0.5, 0.4)),
    "resets": lambda: from_time(15, lambda pose: moved(pose, -40, 9, 2)),
    "lags": lagging,
    "is frozen": frozen,
}


@pytest.mark.parametrize("fault", ODOMETRY)
def test_the_track_is_true_when_the_odometry(fault):
    robot = toured(tf=ODOMETRY[fault]())
    snapshot, track, notes, _ = robot.recorded()
    assert (track.frame, track.placed, len(notes)) == ("odom", 200, fault == "is frozen")
    assert_true(robot, track)
    assert straightness(snapshot.solve().grid, OFFICE, 5) > 0.97


@pytest.mark.parametrize(("building", "seconds"), [(0, 0.2), (6, 0.2), (4, 0.8)])
def test_lagging_odometry_spoils_neither_the_sweeps_timing_nor_which_side_is_up(building, seconds):
    world, robot = random_building(building), Robot(live=False).mount()
    route = tour(world, 1.0, turn_rate=1.5)
    robot.run(world, route, 40, faults=Faults(people=6), tf=lagging(seconds))
    _, track, notes, _ = robot.recorded()
    assert notes == []
    assert shape_error(robot, track) < 0.15


def test_good_poses_are_kept_exactly():
    robot = toured(lidar=Lidar(rate=5, sweep_share=0))
    assert robot.misses(robot.recorded().track).max() < 1e-6


def shape_error(robot, track):
    """Return how far the track is from the truth, once it is turned and moved onto it."""
    truth = np.array([robot.truth[stamp] for stamp in track.stamps])
    truth, found = truth - truth.mean(), track.poses.shift - track.poses.shift.mean()
    return abs(found * np.exp(1j * np.angle(truth @ found.conj())) - truth).max()


def assert_true(robot, track):
    assert shape_error(robot, track) < 0.15
    assert robot.misses(track).max() < 0.4


def test_the_scans_alone_give_the_track():
    robot = toured(tf=no_tf, lidar=Lidar(rate=7))
    _, track, notes, _ = robot.recorded()
    assert "upright" in notes[0].text
    assert track.placed > 0.95 * 280
    assert shape_error(robot, track) < 0.15


def test_odometry_that_runs_backwards_gives_the_same_shape():
    def backwards(pose):
        x, y, yaw = planar(pose)
        return {("odom", "base"): flat(-x, -y, yaw)}

    robot = toured(tf=backwards)
    assert shape_error(robot, robot.recorded().track) < 0.15


@pytest.mark.parametrize("yaw", [math.pi, -1.2])
def test_a_wrong_mount_is_found_and_named(yaw):
    robot = toured(mount=flat(0, 0, yaw))
    snapshot, _, (note,), _ = robot.recorded()
    assert "degrees from where TF has it" in note.text
    assert straightness(snapshot.solve().grid, OFFICE) > 0.8


def test_an_upside_down_lidar_does_not_mirror_the_map():
    robot = toured(tf=drifting(), edit=upside_down)
    _, track, (note,), _ = robot.recorded()
    assert "upside down" in note.text
    assert_true(robot, track)


def test_a_bare_corridor_is_as_long_as_the_odometry_says():
    corridor, route = room(width=60, depth=2), through((10, 1), (25, 1), (25.01, 1), (50, 1))
    robot = Robot(live=False).mount()
    robot.run(corridor, route, route.duration, SHORT_SIGHT, Faults(people=8), tf=drifting(0.5))
    assert robot.misses(robot.recorded().track).max() < 0.02 * 40


@pytest.mark.parametrize("live", [False, True])
@pytest.mark.parametrize("lidar", [SHORT_SIGHT, Lidar(rate=10, range_max=12)])
def test_far_returns_on_a_corridors_walls_do_not_hold_a_slow_robot_back(lidar, live):
    corridor, route = room(width=40, depth=2), shuttle((13, 1.2), (17, 1.2), 20)
    robot = Robot(live=live).mount().run(corridor, route, 15, lidar, Faults(people=0))
    assert robot.cleaner.link is None if live else robot.misses(robot.recorded().track).max() < 0.05


def test_wheels_that_spun_at_the_start_still_measure_a_corridor():
    corridor, route = room((0, 0, 1, 0.5), width=40, depth=2), through((2, 1), (30, 1))
    ticks, robot = count(), Robot(live=False).mount()

    def spinning(pose):
        return {("odom", "base"): moved(pose, min(next(ticks), 399) / 20)}

    lidar = replace(SHORT_SIGHT, sweep_share=0)
    robot.run(corridor, standing(2, 1), 20, lidar, tf=spinning)
    robot.run(corridor, route, route.duration - 0.2, lidar, tf=spinning)
    assert shape_error(robot, robot.recorded().track) < 0.3


@pytest.mark.parametrize("slip", [1, 2])
def test_wheels_that_slip_in_a_bare_corridor_do_not_double_the_hall_at_its_end(slip):
    hall = room((8, 0, 40, 3), (8, 5, 40, 8), (2, 2, 2.5, 2.5), (5, 5, 6, 5.5), width=40, depth=8)
    out = through((7, 4), (7, 7), (1, 7), (1, 1), (7, 1), (7, 4), (19, 4))
    back = through((19, 4), (19.01, 4), (7, 4), (7, 7), (4, 7), (4, 4))
    ticks, robot = count(), Robot(live=False).mount()

    def slipping(pose):
        return {("odom", "base"): moved(pose, -slip * np.clip(next(ticks) / 60 - 1.5, 0, 1))}

    robot.run(hall, out, out.duration - 0.2, SHORT_SIGHT)
    robot.run(hall, back, back.duration - 0.2, SHORT_SIGHT, tf=slipping)
    assert robot.misses(robot.recorded().track)[-30:].max() < 0.1


@pytest.mark.parametrize("guess", [None, AT_REST])
def test_a_base_map_takes_out_a_slip_of_any_length(guess):
    marks = (2, 2, 2.5, 2.5), (5, 5, 6, 5.5), (27, 4.8, 28, 6), (29, 2, 29.6, 2.6)
    halls = room((8, 0, 24, 3), (8, 5, 24, 8), *marks, width=32, depth=8)
    route = through((1, 7), (1, 1), (7, 1), (7, 4), (25, 4), (25, 1), (31, 1), (31, 7), speed=1.5)

    def slipping(pose):
        return {("odom", "base"): moved(pose, 1.5 * np.clip(planar(pose)[0] - 13, 0, 6))}

    robot = Robot(live=False).mount()
    robot.run(halls, route, route.duration - 0.2, SHORT_SIGHT, tf=slipping)
    target = Target(Reference(halls.truth(halls.blank_map())), guess)
    snapshot = map_recording(robot.messages, robot.cleaner.settings, target=target).snapshot
    assert straightness(snapshot.solve().grid, halls) > 0.99
    assert covered(snapshot.solve().grid, (31.9, 1, 32.1, 7)) > 0.9


@pytest.mark.parametrize("laps", [1, 9])
def test_a_stretch_that_other_scans_see_through_is_never_mapped(laps):
    """Odometry alone carries the lidar into another room, as a lift does."""
    lap, robot = through(*[(2, 2), (6, 2), (6, 4), (2, 4)] * laps, (2, 2)), Robot(live=False)
    world = room((3.5, 0, 4.5, 0.5))
    robot.mount().run(world, lap, lap.duration - 0.2, tf=drifting(3))
    upstairs, walk = room(width=5, depth=1.6), through((0.6, 0.8), (4.4, 0.8), (0.6, 0.81))
    lift = planar(robot.messages[-2].pose)
    robot.run(
        upstairs,
        walk,
        walk.duration - 0.2,
        tf=lambda pose: {("odom", "base"): moved(moved(pose, -0.6, -0.8), *lift)},
    )
    if laps == 1:
        with pytest.raises(InputError, match="cannot be tracked"):
            robot.recorded()
    else:
        snapshot, _, notes, _ = robot.recorded()
        assert notes[-1].text.endswith("scans could not be placed")
        assert straightness(snapshot.solve().grid, world, 3) > 0.99


def test_a_still_lidar_stays_exactly_still_in_a_crowd():
    robot = Robot(live=False).run(room(), standing(), 30, faults=Faults(people=15), tf=no_tf)
    assert not robot.recorded().track.poses.shift.any()


@pytest.mark.parametrize("seed", range(3))
def test_walkers_do_not_drag_a_still_lidar_along_a_bare_corridor(seed):
    corridor, robot = room(width=20 + seed, depth=4), Robot(live=False)
    robot.run(corridor, standing(10, 2), 60, SHORT_SIGHT, Faults(people=8), tf=no_tf)
    assert abs(robot.recorded().track.poses.shift).max() < 0.05


def doors(length, *walls, pitch=3.0):
    """Return boxes that stand at even steps along each wall at y, as doors and radiators do."""
    return [
        (x, y - 0.15, x + 0.6, y + 0.15)
        for x in np.arange(2, length - 2, pitch)
        for y in walls
        if y > 0.15
    ]


def test_a_long_loop_is_closed(monkeypatch):
    ring = room((2, 2, 28, 18), (0, 5, 0.4, 5.6), *doors(30, 2, 18, pitch=7), width=30, depth=20)
    route = through((1, 1), (29, 1), (29, 19), (1, 19), (1, 1), (12, 1), speed=1.5)
    robot = Robot(live=False).mount().run(ring, route, route.duration, SHORT_SIGHT, tf=drifting(2))

    def gap_at_the_loop():
        track = robot.recorded().track
        errors = track.poses.shift - [robot.truth[stamp] for stamp in track.stamps]
        return abs(errors[-1] - errors[np.abs(track.poses.shift[:60] - 12 - 1j).argmin()])

    assert gap_at_the_loop() < 0.05
    monkeypatch.setattr(loops, "SHORTEST", math.inf)
    assert gap_at_the_loop() > 0.1


@pytest.mark.parametrize("has_odometry", [True, False])
def test_corridors_that_look_alike_are_not_taken_for_one(has_odometry):
    walls = [(2.2 * (i % 2), 2.4 * i + 2.2, 27.8 + 2.2 * (i % 2), 2.4 * i + 2.4) for i in range(4)]
    aisles = room(*walls, *doors(30, 2.3, 4.7, 7.1, 9.5), width=30, depth=11.8)
    corners = [(x, 2.4 * i + 1.1) for i in range(5) for x in (1, 29)[:: 1 - 2 * (i % 2)]]
    route = through(*corners, speed=1.5)
    robot = Robot(live=False).mount()
    robot.run(aisles, route, route.duration, SHORT_SIGHT, tf=drifting() if has_odometry else no_tf)
    assert shape_error(robot, robot.recorded().track) < 0.6


def test_the_map_lies_in_slams_frame_as_it_last_stood():
    def slam(before, after, seconds):
        ticks = count()

        def tf(pose):
            correction = before if next(ticks) < 20 * seconds else after
            return {("odom", "base"): pose} | ({("map", "odom"): correction} if correction else {})

        return tf

    for before in (None, flat(3, 1, 0.5), flat(0.5, 0)):
        robot = toured(tf=slam(before, flat(0, 0), 32))
        snapshot, track, notes, _ = robot.recorded()
        assert (track.frame, track.placed, notes) == ("map", 200, [])
        assert_true(robot, track)
        assert straightness(snapshot.solve().grid, OFFICE) > 0.97


def test_slams_keyframes_are_too_far_apart_to_be_doubted():
    robot = Robot(live=False).mount()
    lidar = Lidar(rate=0.25, sweep_share=0)
    robot.run(OFFICE, office_tour(), 80, lidar, tf=lambda pose: {("map", "base"): pose})
    assert robot.misses(robot.recorded().track).max() < 1e-6


def test_scans_that_fit_nowhere_are_left_out_and_counted():
    robot = Robot(live=False).run(OFFICE, office_tour(), 20, tf=no_tf)
    robot.run(room(width=1, depth=1.5), standing(0.5, 0.5), 2, tf=no_tf)
    later = Route(office_tour().times - 20, office_tour().poses)
    robot.run(OFFICE, replace(office_tour(), poses=later.poses), 20, tf=no_tf)
    _, track, notes, _ = robot.recorded()
    assert notes[-1].text.endswith("of 210 scans could not be placed")
    assert 190 <= track.placed <= 200
    assert shape_error(robot, track) < 0.15


def test_a_recording_that_cannot_be_tracked_is_refused():
    robot = Robot(live=False).run(OFFICE, office_tour(), 150, Lidar(rate=0.15), tf=no_tf)
    with pytest.raises(InputError, match="cannot be tracked"):
        robot.recorded()


def test_odometry_does_not_vouch_for_scans_that_never_fit():
    robot = Robot(live=False).mount()
    robot.run(OFFICE, office_tour(), 90, Lidar(rate=0.3), tf=drifting(60))
    with pytest.raises(InputError, match="cannot be tracked"):
        robot.recorded()


def test_a_map_frame_on_another_clock_is_not_claimed():
    robot = toured(8)
    robot.messages.insert(0, Transform(9000, "map", "odom", flat(5, 5)))
    _, track, (note,), _ = robot.recorded()
    assert (track.frame, note.is_warning) == ("odom", True)
    assert robot.misses(track).max() < 0.25


def test_a_mount_that_is_repeated_on_tf_is_no_odometry():
    robot = Robot(live=False).run(
        OFFICE, office_tour(), 8, tf=lambda _: {("base", "laser"): flat(0, 0)}
    )
    assert "upright" in robot.recorded().notes[0].text


def test_a_step_of_the_clock_loses_nothing():
    robot = Robot(live=False).mount().run(room((4, 1, 4.4, 1.6)), shuttle((2, 3), (3, 4), 2), 8)
    robot.time -= 5
    robot.run(room((4, 1, 4.4, 1.6)), standing(), 0.6)
    assert robot.recorded().track.placed == 43


@pytest.mark.parametrize("parked", [0, 25])
def test_the_robots_own_posts_are_not_mapped(parked):
    def with_posts(scan):
        is_post = abs(np.sin(2 * scan.angles + 1)) < 0.1
        return replace(scan, ranges=np.where(is_post, np.float32(0.25), scan.ranges))

    world, route = room(), through((2, 2), (6, 2), (6, 4), (2, 4))
    robot = Robot(live=False).mount().run(world, standing(2, 2), parked, edit=with_posts)
    robot.run(world, route, route.duration - 0.2, edit=with_posts)
    robot.run(world, Route(np.array([0.0, 1]), route.poses[[-1, -1]]), parked, edit=with_posts)
    assert straightness(robot.recorded().snapshot.solve().grid, world) == 1


def test_a_wall_that_the_robot_follows_is_not_its_body():
    world, route = room(width=20), through((1, 0.3), (19, 0.3))
    robot = Robot(live=False).mount().run(world, route, route.duration, faults=Faults(people=0))
    assert (robot.recorded().snapshot.solve().grid.cells[:6] == OCCUPIED).any(axis=0).mean() > 0.97


@pytest.mark.parametrize("live", [False, True])
def test_two_lidars_with_half_the_view_each_make_one_map(live):
    def halves(scan):
        rear = replace(scan, frame="rear", ranges=scan.ranges[:180], angle_min=0.0)
        return [replace(scan, ranges=scan.ranges[180:], angle_min=0.0), rear]

    robot = Robot(live=live).mount().mount(flat(0, 0, math.pi), "rear")
    lidar = Lidar(rate=5, sweep_share=0)
    robot.run(OFFICE, office_tour(), 30, lidar, tf=drifting(2), edit=halves)
    grid = robot.solve().grid if live else robot.recorded().snapshot.solve().grid
    whole = toured(30, lidar=lidar).recorded().snapshot.solve().grid
    assert straightness(grid, OFFICE) > 0.97
    assert (grid.cells == OCCUPIED).sum() > 0.9 * (whole.cells == OCCUPIED).sum()


@pytest.mark.parametrize("live", [False, True])
def test_two_lidars_that_share_no_view_stand_still(live):
    def ends(scan):
        front = replace(scan, ranges=scan.ranges[90:270], angle_min=-math.pi / 2)
        return [front, replace(front, frame="rear", ranges=np.roll(scan.ranges, 90)[:180])]

    world, robot = room(width=10), Robot(live=live).mount().mount(flat(0, 0, math.pi), "rear")
    robot.run(world, standing(2, 1.5), 10, edit=ends)
    grid = robot.solve().grid if live else robot.recorded().snapshot.solve().grid
    assert straightness(grid, world) > 0.99
    assert covered(grid, (-0.1, 1, 0.1, 5)) > 0.9


def test_a_second_lidar_that_tf_does_not_place_is_named():
    robot = toured(4, edit=lambda scan: [scan, replace(scan, frame="rear")])
    with pytest.raises(InputError, match="from 'laser' to 'rear'"):
        robot.recorded()


def test_a_stray_scan_that_tf_does_not_place_is_left_out():
    robot = Robot(live=False).mount().run(room(), standing(), 1)
    robot.run(room(), standing(), 0.2, edit=lambda scan: replace(scan, frame="rear"))
    assert [note.text for note in robot.recorded().notes] == ["1 of 6 scans could not be placed"]


def test_transforms_that_were_recorded_seconds_late_still_place_their_scans():
    robot = Robot(live=False).mount()
    robot.run(room(), shuttle((2, 3), (3, 4), 2), 4, Lidar(rate=5, sweep_share=0))
    robot.messages.sort(key=lambda each: each.stamp + 3 * isinstance(each, Transform))
    assert robot.misses(robot.recorded().track).max() < 1e-6


@pytest.mark.parametrize(
    ("settings", "edit", "words"),
    [
        ({"grid_frame": "site"}, None, "TF never reaches it"),
        ({"max_range": 1.0}, None, "no return is within max_range"),
        ({}, lambda scan: replace(scan, range_max=0.0), "no valid return"),
    ],
)
def test_a_recording_with_nothing_to_map_says_why(settings, edit, words):
    robot = Robot(live=False, **settings).mount().run(room(), standing(), 0.4, edit=edit)
    with pytest.raises(InputError, match=words):
        robot.recorded()
