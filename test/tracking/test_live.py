"""Frames, and all that goes wrong with TF, time and drivers."""

import math
import re
from dataclasses import replace

import numpy as np
import pytest
from scan_rig import (
    EAST_WALL,
    Robot,
    cells_in,
    covered,
    drifting,
    flat,
    moved,
    no_tf,
    room,
    shuttle,
    standing,
    straightness,
    upside_down,
)

from rpca_map_cleaner.errors import InputError
from rpca_map_cleaner.evidence.scans.cleaner import ScanCleaner
from rpca_map_cleaner.evidence.scans.mapper import Mapper
from rpca_map_cleaner.evidence.scans.settings import ScanSettings
from rpca_map_cleaner.grid import FREE, Grid
from rpca_map_cleaner.sim.buildings import office
from rpca_map_cleaner.sim.lidar import Faults, Lidar
from rpca_map_cleaner.sim.routes import tour
from rpca_map_cleaner.tracking.planar import Planar
from rpca_map_cleaner.tracking.reference import Reference
from rpca_map_cleaner.tracking.sweep import Sweep
from rpca_map_cleaner.transforms import Rigid, Transform

WORLD = room((4.02, 1, 4.4, 1.6))
BOX_FRONT = (3.9, 1, 4.1, 1.6)
DRIVE = shuttle((2, 3), (3, 4), 2)


def slam(x):
    return lambda pose: {("odom", "base"): pose, ("map", "odom"): flat(x, 0)}


def shifted(metres):
    return lambda pose: {("odom", "base"): moved(pose, metres, metres)}


def test_the_grid_is_in_odom_until_map_appears_and_then_starts_over():
    robot = Robot().mount().run(WORLD, DRIVE, 4)
    assert robot.cleaner.snapshot().frame == "odom"
    assert robot.notes() == ""
    grid = robot.run(WORLD, DRIVE, 4, tf=slam(20)).solve().grid
    assert robot.cleaner.snapshot().frame == "map"
    assert robot.notes() == "TF now places 'laser' in 'map': the grid starts over"
    assert covered(grid, EAST_WALL) == 0
    assert covered(grid, (27.9, 1, 28.1, 5)) > 0.9


def test_a_chosen_frame_is_kept_and_waited_for():
    assert (
        Robot(grid_frame="/odom").mount().run(WORLD, DRIVE, 2, tf=slam(1)).cleaner.frame == "odom"
    )
    cleaner = Robot(grid_frame="map").mount().run(WORLD, DRIVE, 4).cleaner
    assert cleaner.snapshot() is None
    assert "from 'map' to 'laser'" in str(cleaner.problem)
    cleaner = Robot(grid_frame="map").run(WORLD, DRIVE, 6, tf=no_tf).cleaner
    assert cleaner.snapshot() is None
    assert "from 'map' to 'laser'" in str(cleaner.problem)


def test_there_is_no_frame_before_the_first_scan():
    assert ScanCleaner().frame == ""


def test_scans_are_left_out_while_tf_names_the_map_but_has_no_recent_pose_in_it():
    robot = Robot().mount()
    robot.send(Transform(robot.time - 60, "map", "odom", flat(0, 0)))
    cleaner = robot.run(WORLD, standing(), 3).cleaner
    assert (cleaner.frame, cleaner.scans_mapped) == ("map", 0)


def test_with_a_base_map_no_note_says_that_the_grid_starts_over():
    robot, base = Robot(), Robot().mount().run(WORLD, standing(), 1).solve().grid
    robot.cleaner = ScanCleaner(base=Reference(base))
    robot.mount().run(WORLD, standing(), 3).run(WORLD, standing(), 1, tf=slam(0))
    assert robot.cleaner.frame == "map"
    assert "starts over" not in robot.notes()


def test_odometry_of_another_name_is_used():
    robot = Robot().mount().run(WORLD, DRIVE, 4, tf=lambda pose: {("r1/odom", "base"): pose})
    assert robot.cleaner.frame == "r1/odom"
    assert covered(robot.solve().grid, BOX_FRONT) > 0.9


def test_an_upside_down_lidar_gives_the_same_map():
    upright = Robot().mount().run(WORLD, DRIVE, 4).solve().grid
    hanging = Robot().mount(Rigid.from_euler(0, 0, 1, roll=math.pi))
    assert (
        np.mean(hanging.run(WORLD, DRIVE, 4, edit=upside_down).solve().grid.cells != upright.cells)
        < 1e-3
    )


@pytest.mark.parametrize(("is_mounted", "frame"), [(False, "laser"), (True, "base")])
def test_a_still_lidar_does_not_wander_even_in_a_crowd(is_mounted, frame):
    robot = Robot().mount() if is_mounted else Robot()
    robot.run(WORLD, standing(), 20, faults=Faults(people=15), tf=no_tf)
    assert (robot.cleaner.link, robot.cleaner.frame) == (None, frame)
    assert robot.notes().startswith("TF has no motion for 'laser'")
    assert covered(robot.solve().grid, (-2.1, -2, -1.9, 2)) > 0.9


def test_a_carried_lidar_maps_a_flat_with_no_tf():
    world = office(0.3)
    route = tour(world, 1.0, turn_rate=1.5)
    robot = Robot().run(world, route, route.duration, Lidar(rate=5.5), Faults(), tf=no_tf)
    assert "upright" in robot.notes()
    link, grid = robot.cleaner.link, robot.solve().grid
    assert (link.parent, link.child, robot.cleaner.frame) == ("laser", "map_clean", "map_clean")
    start = robot.sweeps[0].pose
    corner = start.apply(np.array(grid.origin[:2]))
    assert straightness(Grid(grid.cells, 0.05, (*corner, start.yaw)), world, 4) > 0.9
    here = start.apply(np.linalg.inv(link.pose.matrix)[:2, 3])
    assert math.dist(here, robot.sweeps[-1].pose[:2]) < 0.3


def test_good_odometry_keeps_its_frame_and_drift_gets_a_leaf_of_its_own():
    world = office(0.3)
    route = tour(world, 1.0, turn_rate=1.5)
    assert Robot().mount().run(WORLD, DRIVE, 20).cleaner.frame == "odom"
    robot = Robot().mount().run(world, route, route.duration, faults=Faults(), tf=drifting(3))
    assert robot.cleaner.link[1:3] == ("odom", "map_clean")
    assert straightness(robot.solve().grid, world) > 0.97
    as_given = Robot(grid_frame="odom").mount().run(world, route, route.duration, tf=drifting(3))
    assert as_given.cleaner.link is None
    assert straightness(as_given.solve().grid, world) < 0.8


def test_the_odometry_shows_that_a_lidar_hangs_upside_down():
    robot = Robot().mount().run(WORLD, standing(turn_rate=0.8), 12, edit=upside_down)
    assert "upside down" in robot.notes()
    assert straightness(robot.solve().grid, WORLD) > 0.97


def test_a_missing_mount_is_named_and_a_late_one_is_taken():
    robot = Robot().run(WORLD, DRIVE, 4)
    assert "does not link 'laser' to 'odom'" in robot.notes()
    assert covered(robot.solve().grid, BOX_FRONT) > 0.9
    robot.mount(flat(1, 0)).run(WORLD, DRIVE, 4)
    assert covered(robot.solve().grid, np.add(BOX_FRONT, (1, 0, 1, 0))) > 0.9


def test_scans_that_come_just_before_the_first_transform_are_not_worth_a_note():
    robot = Robot().mount().run(WORLD, standing(), 0.4, tf=no_tf).run(WORLD, standing(), 4)
    assert (robot.cleaner.frame, robot.notes()) == ("odom", "")


@pytest.mark.parametrize(
    ("tf", "words"),
    [
        (no_tf, "late or has stopped"),
        (shifted(math.nan), "NaN"),
        (shifted(1e9), "m long"),
        (shifted(1e5), ""),
        (shifted(0.7), ""),
    ],
)
def test_the_map_outlasts_a_spell_of_bad_odometry(tf, words):
    robot = Robot().mount().run(WORLD, DRIVE, 8).run(WORLD, DRIVE, 4, tf=tf).run(WORLD, DRIVE, 4)
    assert words in robot.notes()
    assert (robot.cleaner.problem, robot.cleaner.scans_skipped) == (None, 0)
    assert straightness(robot.solve().grid, WORLD) > 0.99


def test_a_lost_lidar_is_left_out_until_it_is_back():
    robot = Robot().run(WORLD, DRIVE, 12, tf=no_tf)
    before = robot.solve().grid
    robot.run(room(width=1.5, depth=2), standing(0.7, 1, 0.3), 15, tf=no_tf)
    assert "fit nowhere" in str(robot.cleaner.problem)
    assert robot.solve().grid == before
    robot.run(WORLD, standing(6, 2), 30, tf=no_tf)
    assert robot.cleaner.problem is None
    assert covered(robot.solve().grid, (5.9, -2, 6.1, 2)) > 0.9


def test_a_lidar_that_is_lost_at_once_starts_over_and_says_so():
    small = room(width=1.5, depth=2)
    robot = Robot().run(WORLD, DRIVE, 3, tf=no_tf).run(small, standing(0.7, 1), 10, tf=no_tf)
    assert "the grid starts over" in robot.notes()
    assert robot.cleaner.problem is None
    assert max(robot.solve().grid.cells.shape) < 60


def test_a_map_that_is_given_up_is_not_shown_until_the_next_scan_replaces_it():
    small, robot = room(width=1.5, depth=2), Robot().run(WORLD, DRIVE, 1, tf=no_tf)
    for _ in range(20):
        if "starts over" in robot.run(small, standing(0.7, 1), 0.2, tf=no_tf).notes():
            break
    assert robot.cleaner.snapshot() is None


def test_localisation_that_starts_late_and_finds_its_place_gives_no_warning():
    robot = Robot().mount().run(WORLD, DRIVE, 8).run(WORLD, DRIVE, 4, tf=slam(0))
    grid = robot.run(WORLD, DRIVE, 8, tf=slam(3)).solve().grid
    assert not any(note.is_warning for note in robot.cleaner.take_notes())
    assert covered(grid, EAST_WALL) == 0
    assert covered(grid, (10.9, 1, 11.1, 5)) > 0.9


def test_scans_with_no_valid_return_name_the_range_limits():
    robot = Robot().mount().run(WORLD, DRIVE, 4, edit=lambda scan: replace(scan, range_max=0.0))
    assert "range_min 0.15 and range_max 0" in str(robot.cleaner.problem)


def test_a_lasting_problem_is_named_once_and_not_at_every_scan():
    robot = Robot().mount().run(WORLD, DRIVE, 4, edit=lambda scan: replace(scan, range_max=0.0))
    assert len(robot.cleaner.take_notes()) == 1


def test_a_loop_closure_is_reported_and_revisits_correct_the_map():
    robot = Robot().mount().run(WORLD, DRIVE, 40, tf=slam(0)).run(WORLD, DRIVE, 4, tf=slam(0.1))
    assert robot.notes() == ""
    grid = robot.run(WORLD, DRIVE, 20, tf=slam(0.7)).solve().grid
    assert "input: map" in robot.notes()
    assert (cells_in(grid, EAST_WALL) == FREE).all()
    assert covered(grid, (8.6, 2, 8.8, 5)) > 0.9


def test_time_jumping_back_resets_the_map_but_keeps_the_mount():
    robot = Robot().mount().run(WORLD, DRIVE, 4)
    robot.time -= 4
    robot.run(room(), DRIVE, 4)
    assert robot.notes() == "time jumped back: starting over"
    assert covered(robot.solve().grid, BOX_FRONT) == 0
    assert covered(robot.solve().grid, EAST_WALL) > 0.9


@pytest.mark.parametrize("stamp", [0.0, 1030.0, 2e9])
@pytest.mark.parametrize("tf", [None, slam(0)])
def test_one_wrong_stamp_costs_neither_the_map_nor_a_note(stamp, tf):
    robot = Robot().mount().run(WORLD, DRIVE, 4, tf=tf)
    robot.run(WORLD, standing(), 0.2, tf=tf, edit=lambda scan: replace(scan, stamp=stamp))
    grid = robot.run(room((3.5, 0, 3.6, 6)), DRIVE, 12, tf=tf).solve().grid
    assert robot.notes() == ""
    assert covered(grid, EAST_WALL) > 0.9
    assert covered(grid, (3.4, 1, 3.6, 5)) > 0.9


def test_a_drive_past_the_size_limit_is_refused_and_the_map_stays():
    mapper, sweep = Mapper(ScanSettings()), Sweep(Planar(), np.exp(1j * np.arange(6)), 1.0)
    mapper.add("laser", sweep, 0)
    mapper.add("laser", sweep, 2)
    with pytest.raises(InputError, match="past the limit"):
        mapper.add("laser", sweep.placed(Planar(5000 + 5000j)), 4)
    assert max(mapper.snapshot("odom", 0).solve().grid.cells.shape) < 50


def test_reset_forgets_the_map_and_loses_no_scan():
    robot = Robot().mount().run(WORLD, DRIVE, 4).run(WORLD, DRIVE, 0.2, tf=no_tf)
    robot.cleaner.reset()
    assert robot.cleaner.snapshot() is None
    assert len(robot.cleaned) == 21
    assert covered(robot.run(room(), DRIVE, 4).solve().grid, BOX_FRONT) == 0


def test_reset_takes_new_settings():
    robot = Robot().mount()
    robot.cleaner.reset(ScanSettings(cell_size=0.1))
    assert robot.run(WORLD, standing(), 1).solve().grid.resolution == 0.1


def test_scans_whose_stamps_never_advance_are_mapped():
    robot = Robot().run(WORLD, standing(), 4, tf=no_tf, edit=lambda scan: replace(scan, stamp=0.0))
    assert covered(robot.solve().grid, (-2.1, -2, -1.9, 2)) > 0.9


def test_beam_counts_may_vary_or_be_zero():
    robot = Robot().mount()
    for beams in (360, 1, 723, 2, 90):
        robot.run(WORLD, DRIVE, 4, Lidar(beams, rate=1, sweep_share=0))
        robot.run(WORLD, DRIVE, 4, Lidar(rate=1), edit=lambda s: replace(s, ranges=s.ranges[:0]))
    assert covered(robot.solve().grid, BOX_FRONT) > 0.9
    assert all(len(clean.ranges) == len(clean.scan.ranges) for clean in robot.cleaned)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("seed", range(6))
def test_mutated_messages_raise_nothing_and_every_scan_comes_back_in_order(seed):
    rng, sent = np.random.default_rng(seed), []
    odd = [math.nan, math.inf, -math.inf, 0.0, -1.0, 1e-30, 1e30, 3.0]
    names = [
        "stamp",
        "angle_min",
        "angle_increment",
        "range_min",
        "range_max",
        "time_increment",
        "scan_time",
    ]
    robot = Robot().mount()

    def mutate(scan):
        if rng.random() < 0.3:
            scan = replace(scan, **{str(rng.choice(names)): float(rng.choice(odd))})
        if rng.random() < 0.2:
            noise = rng.choice(odd, len(scan.ranges)).astype(np.float32)
            ranges = np.where(rng.random(len(noise)) < rng.random(), noise, scan.ranges)
            scan = replace(scan, ranges=ranges, range_min=0.0, range_max=math.inf)
        if rng.random() < 0.1:
            pose = Rigid(tuple(rng.choice(odd, 3).tolist()), tuple(rng.normal(size=4).tolist()))
            frames = rng.choice(["map", "odom", "base", "laser", ""], 2).tolist()
            robot.cleaner.add_transform(Transform(scan.stamp, *frames, pose))
        if rng.random() < 0.1 and (snapshot := robot.cleaner.snapshot()):
            snapshot.solve()
        sent.append(scan)
        return scan

    robot.run(WORLD, DRIVE, 20, edit=mutate).cleaner.flush()
    assert [clean.scan for clean in robot.cleaned] == sent


def test_a_live_lidar_that_tf_does_not_place_is_named_and_passed_on():
    robot = Robot().mount().run(WORLD, DRIVE, 3)
    robot.run(WORLD, DRIVE, 1, edit=lambda scan: replace(scan, frame="rear")).cleaner.flush()
    assert "from 'laser' to 'rear'" in robot.notes()
    assert len(robot.cleaned) == 20


def test_a_cleaner_without_a_leaf_only_filters():
    robot = Robot()
    robot.cleaner = ScanCleaner(on_clean=robot.cleaned.append, leaf=None)
    robot.run(WORLD, DRIVE, 3, tf=no_tf)
    assert robot.cleaned
    assert (robot.cleaner.link, robot.cleaner.snapshot()) == (None, None)


def test_scans_from_before_the_odometry_began_make_no_wall_move():
    robot = Robot().mount().run(WORLD, standing(), 4, tf=no_tf)
    robot.run(WORLD, standing(), 1, tf=lambda pose: {("odom", "base"): flat(0.5, 0)})
    assert not any(clean.moving.any() for clean in robot.cleaned)


def test_odometry_that_drifts_under_slam_gets_no_leaf():
    def tf(pose):
        x, y, _ = pose.translation
        return {("odom", "base"): flat(1.5 * x, y), ("map", "odom"): flat(-0.5 * x, 0)}

    cleaner = Robot().mount().run(WORLD, DRIVE, 3, tf=tf).cleaner
    assert (cleaner.link, cleaner.frame) == (None, "map")


def test_odometry_that_overstates_each_step_moves_the_grid_to_the_leaf():
    def tf(pose):
        x, y, _ = pose.translation
        return {("odom", "base"): flat(1.5 * x, y)}

    assert Robot().mount().run(WORLD, DRIVE, 3, tf=tf).cleaner.frame == "map_clean"


def test_each_lack_in_tf_is_named_when_the_frames_change():
    robot = Robot().run(WORLD, standing(), 3, tf=no_tf).run(WORLD, standing(), 3)
    assert re.search("has no motion.*does not link", robot.notes(), re.DOTALL)
