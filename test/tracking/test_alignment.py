"""Finding one map, or a recording, in another map."""

from contextlib import nullcontext
from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest
from scan_rig import Robot, drifting, moved, room, shuttle, straightness
from scenes import Scene

from rpca_map_cleaner import Grid, MapCleanerError, Settings, clean
from rpca_map_cleaner.cleaning.masks import points_of
from rpca_map_cleaner.evidence.scans.recorded import map_recording
from rpca_map_cleaner.evidence.scans.settings import ScanSettings
from rpca_map_cleaner.grid import UNKNOWN
from rpca_map_cleaner.sim.buildings import random_building
from rpca_map_cleaner.sim.routes import Route, tour
from rpca_map_cleaner.sim.survey import slam_map, survey
from rpca_map_cleaner.tracking import alignment
from rpca_map_cleaner.tracking.alignment import Candidate, Target, align
from rpca_map_cleaner.tracking.bending import Placement, bent_onto
from rpca_map_cleaner.tracking.planar import AT_REST, Planar
from rpca_map_cleaner.tracking.reference import Fit, Reference
from rpca_map_cleaner.tracking.surfaces import Surfaces

WORLD = random_building(3)


def mapped(world, seed=0, resolution=0.05, share=1.0):
    sweeps = survey(world, seed=seed)
    return clean(slam_map(sweeps[: int(share * len(sweeps))], world.blank_map(resolution))).grid


@pytest.fixture(scope="module")
def base():
    return Reference(mapped(WORLD))


def seen_from(grid, pose):
    """Return `grid` in a frame that lies at `pose` in its own."""
    shift, turn = pose.inverse() @ Planar(complex(*grid.origin[:2]), grid.origin.yaw)
    return Reference(Grid(grid.cells, grid.resolution, (shift.real, shift.imag, turn)))


def miss(placement, pose, moving):
    return abs(placement.apply(moving.walls.points) - pose.apply(moving.walls.points)).max()


@pytest.mark.parametrize(
    ("pose", "resolution", "share"),
    [
        (Planar(3 - 8j, 0.7), 0.05, 1.0),
        (Planar(-40 + 2j, -2.9), 0.03, 1.0),
        (Planar(1j, 1.9), 0.1, 1.0),
        (Planar(5 + 5j, 3.1), 0.05, 0.4),
        (Planar(5e5 + 4e6j, -1.0), 0.05, 1.0),
    ],
    ids=["turned", "finer", "coarser", "a part", "in UTM"],
)
def test_a_map_is_found_with_no_hint(base, pose, resolution, share):
    moving = seen_from(mapped(WORLD, 1, resolution, share), pose)
    assert miss(align(moving, Target(base)), pose, moving) < 0.12


def test_a_stretched_map_is_bent_onto_the_base(base):
    stretched = Reference(replace(base.grid, resolution=0.0515))
    placed = align(stretched, Target(base)).apply(stretched.walls.points)
    assert base.holds(base.near_walls, placed).mean() > 0.99


@pytest.mark.parametrize("seed", [4, 5, 6])
def test_another_building_is_refused(base, seed):
    other = Reference(mapped(random_building(seed)))
    with pytest.raises(MapCleanerError, match=r"another place|ambiguous"):
        align(other, Target(base))


def test_a_building_that_shares_only_one_wing_is_refused(base):
    cells, other = base.grid.cells.copy(), base.grid.cells[::-1]
    half = cells.shape[1] // 2
    cells[:, half:] = np.roll(other, 20, axis=0)[:, half:]
    with pytest.raises(MapCleanerError, match="shows another place"):
        align(Reference(base.grid.with_cells(cells)), Target(base))


def test_a_small_part_in_common_proves_nothing():
    def junction_with_rows(pitch, slope, side):
        scene = Scene(side=40)
        scene.area(corners := [(-3, -1), (3, -1), (3, 1), (1.5, 3), (-1, 2.5), (-3, 1), (-3, -1)])
        for ends in pairwise(corners):
            scene.line(*ends)
        scene.area([(5 * side, -15), (19 * side, -15), (19 * side, 15), (5 * side, 15)])
        for y in np.arange(-12, 12, pitch):
            for x in range(7, 18, 4):
                scene.line((x * side, y), ((x + 0.9) * side, y + slope))
        return Reference(scene.grid)

    with pytest.raises(MapCleanerError, match="shows another place"):
        align(junction_with_rows(1.3, 0.2, 1), Target(junction_with_rows(1.7, 0.9, -1)))


def test_a_guess_picks_one_of_many_like_bays():
    def bays(count, sign):
        scene = Scene(side=24)
        scene.area([(-10, -2), (count - 10, -2), (count - 10, 2), (-10, 2)])
        for y in -2, 2:
            scene.line((-10, y), (count - 10, y))
        for x in range(-10, count - 9):
            scene.line((x, -2), (x, -1))
        scene.line((sign - 10, 1), (sign - 9.3, 1))
        return Reference(scene.grid)

    moving = bays(6, 2)  # its sign would fit one bay further on
    assert miss(align(moving, Target(bays(20, 4), Planar(1.1))), Planar(1), moving) < 0.1


def test_a_guess_at_which_nothing_fits_is_refused(base):
    with pytest.raises(MapCleanerError, match="near that pose"):
        align(base, Target(base, Planar(30j)))


def test_a_guess_does_not_make_a_room_of_another_size_fit():
    large, small = (Reference(Scene().room(-6, -4, *far).grid) for far in ((6, 4), (0, 0)))
    with pytest.raises(MapCleanerError, match="near that pose"):
        align(small, Target(large, AT_REST))


def test_a_guess_that_is_a_bay_off_is_overruled_by_a_clearly_better_fit():
    room = Reference(ell(Scene()).grid)
    assert miss(align(room, Target(room, Planar(1.3 + 1.3j))), AT_REST, room) < 0.1


def test_a_thin_wall_is_not_bent_onto_its_other_face():
    wall = Surfaces(np.arange(0, 4, 0.05) + 0j, np.full(80, 1j))
    back = Surfaces(wall.points + 0.1j, -wall.normals)
    for known in back, back[:0]:
        assert bent_onto(known, wall, AT_REST).apply(wall.points) == pytest.approx(wall.points)


def test_a_guess_is_refused_if_another_pose_is_clearly_right():
    scene = Scene().room(-7, -5, 7, 5)
    for ends in ((-2, -5), (-2, -1)), ((-7, 2), (-3, 2)):
        scene.line(*ends)
    flat = Reference(Grid(scene.cells, 0.05, (-10, -10, 0)))
    with pytest.raises(MapCleanerError, match="far better elsewhere"):
        align(flat, Target(flat, Planar(0j, np.pi)))


@pytest.mark.parametrize(("disputed", "is_refused"), [(1, True), (8, False)])
def test_a_guess_is_overruled_only_by_a_place_that_few_walls_dispute(
    monkeypatch, disputed, is_refused
):
    here = Candidate(Placement(AT_REST), Fit(40, 10), Fit(30), 9)
    there = Candidate(Placement(Planar(9)), Fit(70, disputed), Fit(30), 9)
    monkeypatch.setattr(alignment, "candidates", lambda _, to: [here if to.guess else there])
    flat = Reference(ell(Scene()).grid)
    with pytest.raises(MapCleanerError, match="far better") if is_refused else nullcontext():
        assert align(flat, Target(flat, AT_REST)) is here.placement


def test_a_guess_that_is_an_aisle_off_gives_way_to_the_true_place():
    scene = Scene().room(-6, -4, 6, 4)
    for y in np.arange(-2.8, 3, 1.4):
        scene.line((-4, y), (4, y))
    depot = Reference(Grid(scene.cells, 0.05, (-10, -10, 0)))
    assert miss(align(depot, Target(depot, Planar(1.4j))), AT_REST, depot) < 0.1


def test_a_room_that_fits_both_ways_round_needs_a_guess():
    room = Reference(Grid(Scene().room(-4, -2, 4, 2).cells, 0.05, (-10, -10, 0)))
    with pytest.raises(MapCleanerError, match=r"ambiguous.*--pose"):
        align(room, Target(room))
    for pose in AT_REST, Planar(0.05 + 0.05j, np.pi):
        guess = Planar(pose.shift + 0.6 - 0.4j, pose.turn + 0.2)
        assert miss(align(room, Target(room, guess)), pose, room) < 0.05


def test_bare_aisles_are_ambiguous():
    scene = Scene()
    scene.area([(-8, -3), (8, -3), (8, 6), (-8, 6)])
    for y in -3, -2, 0, 3, 6:
        scene.line((-8, y), (8, y))
    with pytest.raises(MapCleanerError, match="ambiguous"):
        align(Reference(scene.grid), Target(Reference(scene.grid)))


def test_a_map_without_walls_is_refused(base):
    with pytest.raises(MapCleanerError, match="walls to align"):
        align(Reference(Grid(np.full((40, 40), UNKNOWN), 0.05)), Target(base))


def test_a_drifting_recording_is_tracked_in_the_frame_of_the_base(base):
    odometry = drifting(3.0)
    robot = Robot(live=False).mount()
    robot.run(WORLD, tour(WORLD), 90, tf=lambda pose: odometry(moved(pose, 7, -2, 2.0)))
    recorded = map_recording(robot.messages, ScanSettings(), target=Target(base))
    assert straightness(recorded.snapshot.solve().grid, WORLD) > 0.99
    assert (recorded.moved @ Planar(7 - 2j, 2.0)).size() < 0.3


def test_a_recording_does_not_leap_into_a_like_room_when_its_own_has_changed():
    fronts = [(0, 2, 4.5, 2.1), (5.5, 2, 9.5, 2.1), (10.5, 2, 14, 2.1)]
    walls = [*fronts, (2.9, 2, 3, 6), (7.9, 2, 8, 6), (12.9, 2, 13, 6)]
    before, after = room(*walls, (3.5, 5, 5.7, 6), width=14), room(*walls, width=14)
    stops = [(1, 1), (10, 1), (10, 4), (10, 1), (5, 1), *[(5, 3), (7, 3.5), (4, 4)] * 5]
    lengths = np.hypot(*np.diff(stops, axis=0, prepend=[stops[0]]).T)
    route = Route(2 * lengths.cumsum(), np.pad(stops, ((0, 0), (0, 1))))
    old, new = (Robot(live=False).mount().run(w, route, route.duration) for w in (before, after))
    target = Target(Reference(old.recorded().snapshot.solve().grid))
    snapshot = map_recording(new.messages, ScanSettings(), target=target).snapshot
    driven = snapshot.source().evidence(Settings()).driven
    track = snapshot.source().grid.places(points_of(driven))
    assert not ((track.real > 10.5) & (track.imag > 2)).any()


def test_a_recording_finds_the_end_of_a_corridor_that_the_base_has_stretched():
    world = room((0, 2, 1, 3), (3, 2, 37, 3), (38.5, 0, 40, 0.6), width=40, depth=3)
    robot = Robot(live=False).mount().run(world, shuttle((2, 1.2), (38, 1.2), 60), 60)
    grid = robot.recorded().snapshot.solve().grid
    longer = Reference(
        grid.with_cells(np.insert(grid.cells, [400] * 30, grid.cells[:, 400:401], 1))
    )
    held = map_recording(robot.messages, ScanSettings(), target=Target(longer, AT_REST))
    walls = Reference(held.snapshot.solve().grid).walls.points
    assert longer.holds(longer.near_walls, walls[abs(walls.real - 20) > 16]).mean() > 0.95


def test_walls_are_straight_faces_and_those_with_no_floor_behind_them_are_the_shell():
    scene = Scene().room(-4, -3, 4, 3)
    scene.line((-1, 0), (1, 0))
    scene.block((2, 2))
    known = Reference(Grid(scene.cells, 0.05, (-10, -10, 0)))
    assert abs(known.walls.points - (2 + 2j)).min() > 0.5
    assert np.array_equal(known.is_shell, abs(known.walls.points) > 2)


def ell(scene, x=0.0, size=1.0):
    """Draw a room that fits itself at no turn."""
    corners = size * np.array([(0, 0), (5, 0), (5, 1.5), (2, 2), (2, 4), (0, 3), (0, 0)]) + (x, 0)
    scene.area(corners)
    for ends in pairwise(corners):
        scene.line(*ends)
    return scene


def test_a_room_that_the_base_has_twice_is_ambiguous():
    with pytest.raises(MapCleanerError, match="ambiguous"):
        align(Reference(ell(Scene()).grid), Target(Reference(ell(ell(Scene()), -8).grid)))


@pytest.mark.parametrize("turn", [0.4, 1.3, 2.5])
def test_a_tiny_arena_is_found(turn):
    arena, pose = ell(Scene(0.02, side=8), size=0.35).grid, Planar(1 + 1j, turn)
    moving = seen_from(arena, pose)
    assert miss(align(moving, Target(Reference(arena))), pose, moving) < 0.05


def test_dense_shelves_do_not_hide_the_true_place():
    scene = ell(Scene(side=50)).room(-22, -10, -2, 10)
    for y in np.arange(-9.5, 10, 0.4):
        scene.line((-21, y), (-3, y))
    moving = Reference(ell(Scene(side=50)).grid)
    assert miss(align(moving, Target(Reference(scene.grid))), AT_REST, moving) < 0.1


def test_two_large_maps_that_share_a_whole_hall_are_joined(monkeypatch):
    monkeypatch.setattr(alignment, "_anywhere", lambda *_: [AT_REST])  # clutter can hide the hall

    def site(side):
        scene, luck = ell(Scene(0.1, side=110), size=2.5), np.random.default_rng(side + 1)
        for x, y in luck.uniform((25, -20), (45, 20), (115, 2)):
            scene.area(corners := np.add((side * x, y), luck.uniform(-1.2, 1.2, (3, 2))))
            for ends in pairwise([*corners, corners[0]]):
                scene.line(*ends)
        return Reference(scene.grid)

    assert miss(align(site(1), Target(site(-1))), AT_REST, site(1)) < 0.5


def test_the_far_wing_of_a_large_map_is_bent_by_more_than_that_of_a_small_one():
    def site(length):
        return Reference(Scene(0.1, side=110).room(-50, -10, length, 10).grid).walls

    placed = bent_onto(site(50), site(48.8), AT_REST).apply(site(48.8).points)
    assert placed.real.max() == pytest.approx(site(50).points.real.max(), abs=0.15)


def test_a_wall_counts_only_from_its_floor_and_only_on_the_canvas():
    scene = Scene(side=8)
    scene.area([(-4, -4), (4, -4), (4, 0), (-4, 0)])
    scene.line((-3, 0), (3, 0))
    known = Reference(Grid(scene.cells, 0.05, (-4, -4, 0)))
    front = known.walls[abs(known.walls.points.real) < 2]
    assert front.normals == pytest.approx(-1j)
    assert known.fit_of(front.moved(Planar(-0.08j)), 1) == (len(front), 0)
    assert known.fit_of(Surfaces(front.points, -front.normals), 1) == (0, 0)
    assert known.fit_of(front.moved(Planar(-9j)), 1) == (0, 0)
