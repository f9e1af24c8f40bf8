"""The rules of tracking from scan to scan, each on a small case in which it alone decides."""

import math
from contextlib import suppress

import numpy as np
import pytest
from scan_rig import room
from sweep_rig import (
    AISLE,
    BEARINGS,
    BLIND,
    BOOTH,
    CORRIDOR,
    HALL,
    HERE,
    NOTHING,
    ROOM,
    SLAM,
    WHEELS,
    both,
    reading,
    scanned,
    seen,
    turning,
    walls,
)

from rpca_map_cleaner.tracking.body import Body, without_body
from rpca_map_cleaner.tracking.guessing import Guess, Guesser
from rpca_map_cleaner.tracking.landmarks import Landmarks
from rpca_map_cleaner.tracking.live import LiveTracker, LostError
from rpca_map_cleaner.tracking.matching import Doubt, Match, match
from rpca_map_cleaner.tracking.notes import Notes
from rpca_map_cleaner.tracking.placing import SKIPPED, Entry, Placing, _along
from rpca_map_cleaner.tracking.planar import AT_REST, Planar
from rpca_map_cleaner.tracking.recording import Recording
from rpca_map_cleaner.tracking.search import search
from rpca_map_cleaner.tracking.surfaces import Surfaces, _grazed_normals, surfaces_of
from rpca_map_cleaner.tracking.sweep import Sweep
from rpca_map_cleaner.tracking.sweep_timing import SweepTimer, View
from rpca_map_cleaner.tracking.tracker import Tracker


def tracked(*readings):
    tracker = Tracker(math.inf)
    fixes = [tracker.add(each) for each in readings]
    tracker.catch_up()
    return tracker, fixes[-1]


@pytest.mark.parametrize(("radians", "is_confirmed"), [(0.5, True), (4, False)])
def test_a_few_stray_returns_do_not_speak_against_the_odometry(radians, is_confirmed):
    stray = seen(np.where(abs(BEARINGS) < radians, 1, np.nan))
    _, fix = tracked(reading(0, HERE, AT_REST), reading(0.2, stray, Planar(0.1)))
    assert fix.is_confirmed == is_confirmed


@pytest.mark.parametrize(
    ("hidden", "seconds", "is_learned"), [(0.3, 0.2, False), (0.3, 3, True), (1.2, 0.2, True)]
)
def test_a_still_lidar_learns_a_new_wall_soon_and_a_new_view_at_once(hidden, seconds, is_learned):
    tracker, _ = tracked(reading(0, HERE.without(abs(BEARINGS) < hidden)), reading(seconds, HERE))
    assert tracker.landmarks.steady.nearest(np.array([6]), 0.2)[1][0] == is_learned


@pytest.mark.parametrize("has_wheels", [False, True])
def test_the_way_is_in_doubt_along_a_bare_corridor_but_not_in_a_room(has_wheels):
    def slack(world, reach):
        views = [(x, scanned(world, 5 + x + 1.2j, reach=reach)) for x in np.arange(5) / 4]
        return tracked(*(reading(4 * x, v, Planar(x) if has_wheels else None) for x, v in views))[
            0
        ].slack.trace()

    assert slack(CORRIDOR, 4) > 0.05
    assert slack(ROOM, 12) == 0


@pytest.mark.parametrize(
    ("metres", "frame", "is_used"), [(1, "odom", True), (40, "odom", False), (1, "other", False)]
)
def test_odometry_that_resets_or_changes_its_frame_gives_no_guess(metres, frame, is_used):
    tracker, _ = tracked(reading(0, HERE, AT_REST))
    guesses = tracker.guesses(reading(0.2, HERE, Planar(metres), WHEELS._replace(odom=frame)))
    assert any(guess.is_odometry for guess in guesses) == is_used


@pytest.mark.parametrize(("told", "taken"), [(1.5, 1.5), (20, 1)])
def test_a_jump_of_the_odometry_during_a_sweep_does_not_skew_it(told, taken):
    guess = Guesser().guesses(Planar(0.2), Planar(told), 0.2)[0]
    assert guess.rate.shift == pytest.approx(taken)


def test_empty_scans_in_a_turn_say_nothing_of_the_sweeps_timing():
    readings = [each._replace(sweep=BLIND) for each in turning(12)]
    assert tracked(*turning(2), *readings[2:])[1].is_untested


@pytest.mark.parametrize(
    ("is_round", "turns", "is_settled"), [(False, 14, True), (True, 14, False), (True, 38, True)]
)
def test_a_sweeps_timing_is_settled_once_it_is_clear_or_has_long_been_tried(
    is_round, turns, is_settled
):
    lidar = SweepTimer(turning(1)[0]._replace(is_timed=False))
    for i in range(turns + 25):
        skew = 0.2 * HERE.phases * (i >= turns)
        sweep = seen(2) if is_round and i < turns else scanned(ROOM, turn=0.7 * i + skew)
        lidar.try_timings(View(sweep, Planar(0j, 0.7 * i), Planar(0j, 1)), 0.2)
    assert lidar.sweep_time == (0 if is_settled else 0.2)


@pytest.mark.parametrize(
    ("poses", "first_rate", "is_tested"),
    [
        ([(0, 0), (0, 0.7), (0, 1.4)], 1, True),
        ([(0, 0), (0, 0.7), (0, 1.4)], 0, False),
        ([(0, 0), (0, 0.7), (0, 0.8)], 1, False),
        ([(0, 0), (0, 0.7), (2, 1.1), (2, 1.5)], 1, False),
    ],
    ids=["two turns", "no rate at first", "one turn", "too far apart"],
)
def test_a_sweeps_timing_is_trusted_after_two_turns_in_one_place(poses, first_rate, is_tested):
    lidar = SweepTimer(reading(0, HERE)._replace(duration=0.2))
    for i, (x, turn) in enumerate([*poses, poses[-1]]):
        rate = Planar(0j, 1 if i else first_rate)
        lidar.try_timings(View(scanned(ROOM, 2 + x + 3j, turn), Planar(x, turn), rate), 0.2)
    assert lidar.is_untested(Planar(0j, 1)) != is_tested
    assert not lidar.is_untested(Planar(1, 0.01))


def test_a_slow_stream_does_not_stretch_the_sweeps_that_are_tried():
    lidar = SweepTimer(reading(0, HERE))
    for i in range(8):
        sweep = scanned(ROOM, turn=0.7 * i + 0.25 * HERE.phases)
        lidar.try_timings(View(sweep, Planar(0j, 0.7 * i), Planar(0j, 1)), 2.0)
    assert lidar.sweep_time == pytest.approx(0.25)


def test_a_timing_is_not_settled_by_the_first_few_turns():
    lidar = SweepTimer(turning(1)[0]._replace(is_timed=False))
    for i in range(20):
        sweep = scanned(ROOM, turn=0.7 * i + 0.4 * HERE.phases * (i >= 5))
        lidar.try_timings(View(sweep, Planar(0j, 0.7 * i), Planar(0j, 2)), 0.2)
    assert lidar.sweep_time == 0.2


def test_a_turn_too_slow_to_skew_a_sweep_does_not_test_its_timing():
    lidar = SweepTimer(reading(0, HERE)._replace(duration=0.2))
    for i in range(6):
        lidar.try_timings(
            View(scanned(ROOM, turn=0.7 * i), Planar(0j, 0.7 * i), Planar(0j, 0.05)), 0.2
        )
    assert lidar.is_untested(Planar(0j, 1))


def test_a_wall_is_not_matched_to_its_other_face():
    assert match(walls(0, 4), walls(0.1j, 4 + 0.1j), AT_REST, Doubt(0.2, 0.02)).fit > 0.9
    assert match(walls(0, 4), walls(4 + 0.1j, 0.1j), AT_REST, Doubt(0.2, 0.02)).fit == 0


def test_boxes_along_a_wall_do_not_pull_the_match():
    scan = both(HALL, walls(-2 - 1.88j, 3 - 1.88j))
    for guess in np.linspace(-0.1j, 0, 11):
        assert abs(match(scan, HALL, Planar(guess), Doubt(0.2, 0.1)).pose.shift) < 0.005


def rough(surfaces, radians, seed):
    noise = np.random.default_rng(seed).normal(size=(2, len(surfaces)))
    normals = surfaces.normals * np.exp(1j * radians * noise[0])
    return Surfaces(surfaces.points + 0.01j * noise[1], normals)


def test_noise_neither_pins_nor_moves_a_match_along_a_bare_corridor():
    aisle = both(walls(-15 - 1j, 15 - 1j), walls(15 + 1j, -15 + 1j))
    found = match(rough(aisle, 0.08, 0), rough(aisle, 0.08, 1), Planar(0.03), Doubt(0.2, 0.02))
    assert found.pinned < 1
    assert found.pose.shift.real == pytest.approx(0.03, abs=1e-3)


def test_three_points_across_a_corridor_do_not_pull_the_match_far_along_it():
    legs = Surfaces(3 + 0.3j * np.arange(3), np.full(3, -1 + 0j))
    known = both(AISLE, legs.moved(Planar(0.04)))
    assert abs(match(both(AISLE, legs), known, AT_REST, Doubt(0.2, 0.02)).pose.shift) < 0.025


def test_a_few_legs_do_not_move_a_lidar_along_a_corridor_that_may_be_standing():
    legs = walls(2, 2 + 0.3j)
    found = match(
        both(AISLE, legs), both(AISLE, legs.moved(Planar(0.1))), AT_REST, Doubt(0.2, 0.02)
    )
    assert abs(found.firmly(AT_REST).pose.shift) < 0.005 < abs(found.pose.shift)


def test_a_match_goes_all_the_way_from_a_guess_that_was_too_sure():
    assert match(HALL, HALL, Planar(0j, 0.1), Doubt(0.03, 0.01)).pose.size() < 0.025


@pytest.mark.parametrize(
    ("along", "is_wall"), [([0, 0.3, 0.6], True), ([0, 0.1, 0.8], False), ([0, 1.5, 3], False)]
)
def test_things_that_merely_stand_in_a_line_are_no_wall(along, is_wall):
    surfaces, _ = surfaces_of(Sweep(AT_REST, np.add(along, 2j), 0.1), AT_REST)
    assert surfaces.normals.any() == is_wall


@pytest.mark.parametrize(
    ("wall", "point", "is_clear"), [(2, 1.9, False), (15, 14.6, False), (15, 14, True)]
)
def test_a_point_is_seen_through_only_beyond_the_error_of_range_and_pose(wall, point, is_clear):
    assert seen(wall).sees_through(np.array([point + 0.01j]))[0] == is_clear


def test_range_noise_does_not_break_a_near_wall_into_pieces():
    assert seen(0.6 + 0.05 * (np.arange(360) % 2)).surface_lengths().min() > 1.2


def learned(*views):
    landmarks = Landmarks(memory=10)
    for metres, view in enumerate(views):
        landmarks.add(view, BLIND, metres)
    return landmarks


def test_surfaces_long_out_of_view_are_left_to_the_loops():
    assert len(learned(HALL, *[NOTHING] * 8).seen_since(0)) == len(HALL)
    assert len(learned(HALL, *[NOTHING] * 8).seen_since(1)) == 0
    assert len(learned(HALL, *[NOTHING] * 12).steady) == 0


def test_what_stood_for_long_is_soon_forgotten_once_it_is_seen_through():
    landmarks = Landmarks(memory=10)
    for view, sweep in [(BOOTH.moved(Planar(2)), BLIND)] * 60 + [(NOTHING, seen(6))] * 12:
        landmarks.add(view, sweep, 0)
    assert len(landmarks.steady) == 0


@pytest.mark.parametrize(("sightings", "posts"), [(2, 0), (3, 1)])
def test_a_post_counts_once_seen_three_times(sightings, posts):
    with_post = both(HALL, Surfaces(np.array([1j]), np.array([0j])))
    assert len(learned(HALL, *[with_post] * sightings).steady) == len(HALL) + posts


@pytest.mark.parametrize(("thickness", "faces"), [(0.05, 2), (0.01, 1)])
def test_the_back_of_a_thin_wall_does_not_move_its_front(thickness, faces):
    front = walls(0, 4)
    steady = learned(front, Surfaces(front.points - 1j * thickness, -front.normals)).steady
    assert len(steady) == faces * len(front)
    assert steady.points[: len(front)] == pytest.approx(front.points)


def test_a_search_finds_a_place_at_any_turn_but_only_within_its_bounds():
    long = walls(-5 - 1j, 5 - 1j, 5 + 1j, 1 + 1j, 1 + 3j, -5 + 3j, -5 - 1j)
    corner, guess = long[long.points.imag > 0], Planar(0.5 + 0.5j, 2.5)
    assert search(corner, long, guess, 1, math.pi)[0].pose.size() < 0.05
    assert all(abs(fit.pose.turn - 2.5) < 0.5 for fit in search(corner, long, guess, 1, 0.2))


def test_a_search_also_names_the_place_that_looks_alike_when_turned_round():
    best, rival, *_ = search(HALL, HALL, AT_REST, 2, math.pi)
    assert best.pose.size() < 0.05
    assert abs(rival.pose.turn) == pytest.approx(math.pi, abs=0.05)


def test_a_search_finds_nothing_where_nothing_is_in_reach():
    assert search(walls(3, 5), walls(-5, -3), AT_REST, 1, 0.1) == []
    assert search(HALL, walls(0, 0.5), AT_REST, 0.5, 0.1) == []


@pytest.mark.parametrize(
    ("step", "is_body"), [(Planar(1), True), (Planar(0j, 0.3), True), (Planar(0.01), False)]
)
def test_only_what_goes_along_with_the_lidar_is_its_body(step, is_body):
    body, post = Body(), np.where(abs(BEARINGS) < 0.1, 0.3, 5)
    for i in range(10):
        body.add(seen(post), step.times(i))
    kept = without_body(seen(np.where(BEARINGS > 2, 0.5, post)), body.cells).returned
    assert (~kept).tolist() == ((post < 1) & is_body).tolist()


def followed(*readings):
    notes = Notes(0)
    live, placed = LiveTracker(notes), []
    for each in readings:
        placed.append(None)
        with suppress(LostError):
            placed[-1] = live.add(each)
    return live, placed, " ".join(note.text for note in notes.take())


@pytest.mark.parametrize(
    ("age", "metres", "is_kept", "is_told"),
    [(12, 0.1, True, False), (12, 2, True, True), (12, 20, False, False), (3, 2, False, False)],
)
def test_a_jump_of_slam_costs_only_a_young_map_or_one_left_far_behind(
    age, metres, is_kept, is_told
):
    before = [reading(time, HERE, AT_REST, SLAM, located=AT_REST) for time in (0, age)]
    live, placed, said = followed(
        *before, reading(age + 2, HERE, AT_REST, SLAM, located=Planar(metres))
    )
    assert placed[-1].mapped.origin == pytest.approx(metres)
    assert (live.maps == followed(*before)[0].maps, "jumped" in said) == (is_kept, is_told)


def test_a_jump_of_slam_that_does_not_last_is_ignored():
    told = (0, 0), (12, 0), (12.2, 2), (12.4, 0)
    _, placed, said = followed(
        *(reading(t, HERE, AT_REST, SLAM, located=Planar(x)) for t, x in told)
    )
    assert (placed[2].mapped.origin, said) == (pytest.approx(0, abs=0.01), "")


def test_the_noise_of_matching_does_not_move_a_lidar_that_stands():
    ranges = abs(HERE.points) + np.random.default_rng(0).normal(0, 0.01, (5, 360))
    _, placed, _ = followed(*(reading(i / 5, seen(each)) for i, each in enumerate(ranges)))
    assert len({each.smooth.pose for each in placed}) == 1


def test_far_from_the_start_the_odometry_may_differ_by_more():
    world, way = room((6, 0, 7, 1), width=18), np.arange(60) / 4
    views = (reading(x, scanned(world, 1 + x + 3j, reach=20), Planar(1.008 * x)) for x in way)
    assert followed(*views)[0].correction is None


@pytest.mark.parametrize(("age", "is_told"), [(1, False), (5, True)])
def test_a_new_frame_is_worth_a_note_unless_the_map_has_just_begun(age, is_told):
    late = reading(age + 1, HERE, AT_REST)
    assert ("starts over" in followed(reading(0, HERE), reading(age, HERE), late)[2]) == is_told


def test_one_bad_scan_costs_neither_a_young_map_nor_the_next_scan():
    _, placed, said = followed(reading(0, HERE), reading(0.1, seen(0.7)), reading(0.2, HERE))
    assert ([bool(each) for each in placed], said) == ([True, False, True], "")


def test_a_lost_lidar_is_searched_for_twice_a_second():
    views = (0, HERE), (12, HERE), (13, seen(0.7)), (13.3, HERE), (13.6, HERE)
    _, placed, _ = followed(*(reading(*view) for view in views))
    assert [bool(each) for each in placed] == [True, True, False, False, True]


@pytest.mark.parametrize(("scans", "has_drifted"), [(3, False), (6, True)])
def test_odometry_is_overruled_for_good_only_if_it_stays_wrong(scans, has_drifted):
    told = [0] * 8 + [0.12] * scans + [0.01]
    live, placed, _ = followed(*(reading(i / 5, HERE, Planar(x)) for i, x in enumerate(told)))
    assert (live.correction is not None) == has_drifted
    assert placed[-1].smooth.origin == pytest.approx(0 if has_drifted else 0.01, abs=0.003)


def test_odometry_that_turns_later_does_not_turn_the_map():
    told = [0] * 8 + [0.04] * 12
    _, placed, _ = followed(*(reading(i / 5, HERE, Planar(0j, a)) for i, a in enumerate(told)))
    assert abs(placed[-1].smooth.points - HERE.points).max() < 0.03


def test_a_sweep_in_a_turn_is_held_back_until_its_timing_has_been_tried():
    placed = followed(*turning(16))[1]
    assert (placed[0], bool(placed[-1])) == (None, True)


def test_a_new_world_frame_costs_the_map_but_not_the_tracking():
    before = [reading(0, HERE, AT_REST)]
    live, later = followed(*before)[0], followed(*before, reading(1, HERE, AT_REST, SLAM))[0]
    assert (later.tracks, later.maps) == (live.tracks, live.maps + 1)


def test_a_chosen_odometry_frame_is_followed_through_a_jump():
    chosen = WHEELS._replace(world="odom")
    told = (0, 0), (12, 0), (12.2, 2)
    _, placed, _ = followed(
        *(reading(t, HERE, AT_REST, chosen, located=Planar(x)) for t, x in told)
    )
    assert placed[-1].mapped.origin == pytest.approx(2)


def test_a_moment_of_wrong_odometry_does_not_move_the_sweep():
    told = [0] * 8 + [0.12]
    placed = followed(*(reading(i / 5, HERE, Planar(x)) for i, x in enumerate(told)))[1]
    assert abs(placed[-1].smooth.origin) < 0.02


def test_a_lost_lidar_with_odometry_is_placed_as_soon_as_that_speaks():
    views = (0, HERE, AT_REST), (12, HERE, AT_REST), (13, seen(0.7), None), (13.2, HERE, AT_REST)
    placed = followed(*(reading(*view, WHEELS) for view in views))[1]
    assert [bool(each) for each in placed] == [True, True, False, True]


@pytest.mark.parametrize(("age", "is_kept"), [(1, False), (12, True)])
def test_a_timing_that_shows_late_does_not_cost_the_map(age, is_kept):
    readings = turning(1) + turning(10, age)
    assert (followed(*readings)[0].maps == followed(readings[0])[0].maps) == is_kept


def recorded(readings):
    notes = Notes(0)
    recording = Recording(notes)
    for each in readings:
        recording.add(each)
    return [sweep for _, sweep, _ in recording.solve()[1]()], notes.take()


@pytest.mark.parametrize(
    ("rate", "turn_rate", "least", "most"), [(10, 0, 6, 14), (10, 2, 20, 20), (100, 20, 4, 6)]
)
def test_more_scans_are_mapped_in_a_fast_turn(rate, turn_rate, least, most):
    turns = [(i / rate, turn_rate * i / rate) for i in range(20)]
    sweeps, _ = recorded(reading(t, scanned(ROOM, turn=a), Planar(0j, a)) for t, a in turns)
    assert least <= len(sweeps) <= most


def test_a_slow_lidar_that_stands_loses_no_scan_to_jitter_and_needs_no_note():
    sweeps, notes = recorded(reading(i / 5 + 0.08 * (i % 2), HERE) for i in range(12))
    assert (len(sweeps), notes) == (12, [])


def test_a_scan_that_was_skipped_stays_so_when_tracking_starts_over():
    sweeps, _ = recorded(reading(i, sweep) for i, sweep in enumerate([HERE, SKIPPED, HERE]))
    assert len(sweeps) == 2


def test_slam_that_hops_about_a_still_lidar_is_not_taken_for_keyframes():
    hops = [reading(i / 10, HERE, AT_REST, SLAM, located=Planar(i % 2)) for i in range(20)]
    assert np.std([sweep.origin for sweep in recorded(hops)[0]]) < 0.05


def test_slams_keyframes_are_placed_though_they_share_no_view():
    views = [HERE, seen(0.7)] * 3
    sweeps, _ = recorded(
        reading(i, view, AT_REST, SLAM, located=Planar(20 * i)) for i, view in enumerate(views)
    )
    assert [sweep.origin for sweep in sweeps] == pytest.approx(20 * np.arange(6))


def test_scans_are_tracked_afresh_when_the_lidar_stays_lost():
    views = [seen(0.7)] * 2 + [HERE] * 80
    sweeps, _ = recorded(reading(i / 5, view) for i, view in enumerate(views))
    assert len(sweeps) > 70


def test_a_long_way_that_only_coasting_measured_gets_a_warning():
    world = room(width=30, depth=2)
    _, notes = recorded(
        reading(x, scanned(world, 1 + x + 1.2j, reach=4)) for x in np.arange(60) / 5
    )
    assert "showed no motion along the way" in notes[-1].text


def test_the_first_sweeps_of_a_recording_get_the_timing_that_is_found_later():
    late = [
        reading(
            t,
            scanned(ROOM, turn=2 * t + 0.4 * HERE.phases),
            Planar(0j, 2.2 * t),
            rate=Planar(0j, 2),
        )
        for t in np.arange(14) / 5
    ]
    sweeps, _ = recorded(late)
    first, last = sweeps[0], Surfaces(sweeps[-1].points, 0 * sweeps[-1].points)
    assert last.nearest(first.points, 0.12)[1].mean() > 0.95


def test_sparse_poses_in_an_odometry_frame_are_no_keyframes():
    chosen, views = WHEELS._replace(world="odom"), [scanned(ROOM, x + 3j) for x in range(1, 7)]
    told = [Planar(1.1 * i) for i in range(6)]
    sweeps, _ = recorded(reading(i, views[i], at, chosen, located=at) for i, at in enumerate(told))
    assert sweeps[-1].origin == pytest.approx(5, abs=0.1)


def test_a_wrong_mount_does_not_skew_the_sweeps():
    places = [(t, 1 + t + 3j) for t in np.arange(28) / 5]
    backwards = [
        reading(
            t,
            scanned(ROOM, place + 0.1 + 0.2 * HERE.phases),
            Planar(place, math.pi),
            rate=Planar(-1),
        )._replace(duration=0.2, is_timed=True)
        for t, place in places
    ]
    last = recorded(backwards)[0][-1].points
    assert np.ptp(last.real[np.r_[:15, -15:0]]) < 0.05


@pytest.mark.parametrize(("middle", "is_wall"), [(1 / np.sin(0.11), True), (8.6, False)])
def test_far_returns_are_a_grazed_wall_only_if_their_ranges_fit_one(middle, is_wall):
    bearings = np.array([0.13, 0.11, 0.09])
    ranges = np.array([1 / np.sin(0.13), middle, 1 / np.sin(0.09)])
    surfaces, _ = surfaces_of(Sweep(AT_REST, ranges * np.exp(1j * bearings), -0.02), AT_REST)
    assert surfaces.normals.all() == is_wall


def test_a_note_is_repeated_once_it_has_long_been_quiet():
    notes = Notes(60)
    for notes.now in 0, 30, 70:
        notes.add("late")
    assert len(notes.take()) == 2


def skewed_drive(seconds, frames=WHEELS):
    """Return readings of a lidar that drives at 1 m/s in sweeps of 0.2 s, with true odometry."""
    return [
        reading(
            t,
            scanned(ROOM, 1.1 + t + 3j + 0.2 * HERE.phases),
            Planar(1 + t + 3j),
            frames,
            rate=Planar(1),
        )._replace(duration=0.2, is_timed=True)
        for t in seconds
    ]


def test_the_track_is_at_the_stamps_and_not_halfway_through_the_sweeps():
    recording = Recording(Notes(0))
    for each in skewed_drive(np.arange(10) / 5):
        recording.add(each)
    track, _ = recording.solve()
    assert track.poses.shift == pytest.approx(1 + 3j + track.stamps, abs=0.01)


def test_keyframes_are_unskewed_by_their_odometry_and_need_a_pose_from_slam():
    readings = [
        each._replace(located=each.odometry) for each in skewed_drive(np.arange(8) * 0.6, SLAM)
    ]
    sweeps, _ = recorded([*readings[:-1], readings[-1]._replace(located=None)])
    assert len(sweeps) == 7
    assert np.ptp(sweeps[0].points.real[np.r_[:15, -15:0]]) < 0.05


def test_odometry_of_an_earlier_frame_does_not_place_the_map():
    early = [reading(i, HERE, Planar(9), WHEELS._replace(odom="other")) for i in range(3)]
    sweeps, _ = recorded([*early, *(reading(i, HERE, Planar(2)) for i in range(3, 6))])
    assert [sweep.origin for sweep in sweeps] == pytest.approx([2] * 6, abs=0.01)


def test_odometry_is_carried_on_through_a_silence():
    moved = scanned(ROOM, 2.2 + 3j)
    views = (0, HERE, AT_REST), (0.2, moved, None)
    tracker, _ = tracked(*(reading(*view, WHEELS) for view in views))
    guesses = tracker.guesses(reading(0.4, moved, Planar(0.5)))
    assert [each.step.shift for each in guesses if each.is_odometry] == [
        pytest.approx(0.3, abs=0.02)
    ]


def test_odometry_counts_from_halfway_through_one_sweep_to_halfway_through_the_next():
    standing, driving = skewed_drive([0, 0.2])
    tracker, _ = tracked(standing._replace(rate=AT_REST))
    assert tracker.guesses(driving)[0].step.shift == pytest.approx(0.3)


def test_a_lidar_that_was_carried_a_metre_is_found_by_search():
    _, fix = tracked(reading(0, HERE), reading(0.2, HERE), reading(1, scanned(ROOM, 3.2 + 4j)))
    assert fix.pose.shift == pytest.approx(1.2 + 1j, abs=0.03)


def legs_at(x):
    """Return a bare corridor, in which a few beams meet something `x` metres ahead."""
    ranges = abs(scanned(CORRIDOR, 7 + 1j, reach=4).points)
    return seen(np.where(abs(BEARINGS) < 0.09, x / np.cos(BEARINGS), ranges))


@pytest.mark.parametrize("has_moved", [False, True])
def test_a_few_points_lead_the_lidar_along_a_corridor_only_once_it_has_moved(has_moved):
    aside = [(0.25 * has_moved, 0.2), (0, 1.5), (0, 3)]
    views = [
        (0, legs_at(2)),
        *((t, legs_at(2).placed(Planar(0j, -turn * 0.4))) for turn, t in aside),
    ]
    _, fix = tracked(*(reading(*view) for view in [*views, (3.2, legs_at(1.95))]))
    assert (abs(fix.pose.shift) > 0.015) == has_moved


def test_a_place_that_fits_only_a_little_better_does_not_overrule_the_odometry():
    still = [reading(i / 5, HERE, Planar(i / 1000)) for i in range(20)]
    is_aside = (np.arange(360) // 20 % 2 == 0) | (np.arange(360) < 40)
    ranges = np.where(is_aside, abs(scanned(ROOM, 2.4 + 3.4j).points), abs(HERE.points))
    _, fix = tracked(*still, reading(4, seen(ranges), Planar(0.02)))
    assert abs(fix.pose.shift) < 0.05


def test_two_lidars_that_fire_together_give_no_speed_to_go_back_by():
    times, shifts = np.array([0.1, 0.101, 0.3]), np.array([0, 0.02, 0.02])
    assert _along(np.array([0.0999, 0.099]), times, shifts) == pytest.approx(0, abs=1e-3)


def test_poses_from_tf_are_unskewed_by_its_motion_and_not_by_that_of_the_tracker():
    readings = skewed_drive([0, 0.2])
    entries = [Entry(readings[0], motion=Planar(-0.3))]
    placing = Placing(entries, Planar.stack([AT_REST]), "odom", is_given=True)
    [(_, sweep, _)] = placing.sweeps(tracked(*readings)[0])
    assert np.ptp(sweep.points.real[np.r_[:15, -15:0]]) < 0.05


def test_range_noise_on_a_near_wall_is_not_taken_for_a_grazed_one():
    rays = np.array([0.97, 1.0, 1.03]) * np.exp(1j * np.array([-0.004, 0, 0.004]))
    assert not _grazed_normals(rays).any()


def test_a_lidar_without_odometry_keeps_the_heading_of_its_first_scan():
    live = LiveTracker(Notes(0))
    live.add(reading(0, HERE))
    placed = [live.add(reading(i / 5, scanned(ROOM, turn=0.04))) for i in range(1, 9)]
    assert HERE.pose.to(placed[-1].smooth.pose).turn == pytest.approx(0.04, abs=0.01)


def test_wheels_that_have_fallen_still_do_not_stop_a_lidar_in_a_bare_corridor():
    bare = scanned(CORRIDOR, 7 + 1.2j, reach=4)
    tracker, _ = tracked(reading(0, bare, AT_REST))
    doubt = Doubt(0.1, 0.01)
    guesses = [Guess(Planar(0.2), Planar(1), doubt, False), Guess(AT_REST, AT_REST, doubt, True)]
    best = tracker._best(bare, guesses, tracker.lidars["laser"], 0.2)
    assert best.found.pose.shift == pytest.approx(0.2, abs=0.03)


@pytest.mark.parametrize(
    ("points", "by_wheels", "is_in_doubt"), [(1, False, True), (4, False, False), (4, True, True)]
)
def test_a_few_points_confirm_coasting_but_not_the_wheels(points, by_wheels, is_in_doubt):
    tracker, _ = tracked(reading(0, HERE))
    found = Match(Planar(0.2), 0.0, 0.9, np.array([points, 50]), np.eye(2))
    guess = Guess(Planar(0.2), Planar(1), Doubt(0.1, 0.01), by_wheels)
    tracker._move(found, guess, reading(0.2, HERE))
    assert (tracker.slack.trace() > 0) == is_in_doubt


def test_a_track_that_began_in_a_silence_of_the_odometry_does_not_jump_when_that_ends():
    live = LiveTracker(Notes(0))
    live.add(reading(0, HERE, Planar(9)))
    live._restart()
    before = live.add(reading(0.2, HERE, None, WHEELS))
    after = live.add(reading(0.4, HERE, Planar(9)))
    assert after.smooth.origin == pytest.approx(before.smooth.origin, abs=0.05)
