"""The rules that turn scans and pictures into evidence, each on the least input that shows it."""

from dataclasses import replace

import cv2
import numpy as np
import pytest

from rpca_map_cleaner import Settings
from rpca_map_cleaner.cleaning.masks import points_of
from rpca_map_cleaner.errors import InputError
from rpca_map_cleaner.evidence.pictures.cleaner import ImageCleaner
from rpca_map_cleaner.evidence.pictures.dots import Rendering
from rpca_map_cleaner.evidence.pictures.settings import IMAGE_DEFAULTS
from rpca_map_cleaner.evidence.pictures.single import longest_wall
from rpca_map_cleaner.evidence.scans.history import History
from rpca_map_cleaner.evidence.scans.lasting import evidence_of
from rpca_map_cleaner.evidence.scans.looks import Look
from rpca_map_cleaner.evidence.scans.mapper import SLAM_SHARE, Mapper
from rpca_map_cleaner.evidence.scans.settings import SCAN_DEFAULTS
from rpca_map_cleaner.evidence.scans.split import split
from rpca_map_cleaner.evidence.scans.survey import Survey
from rpca_map_cleaner.evidence.scans.witnesses import Witnesses
from rpca_map_cleaner.grid import Pose
from rpca_map_cleaner.tracking.planar import Planar
from rpca_map_cleaner.tracking.sweep import Sweep

CELL, DEGREE = 0.05, np.radians(1)
SPOT, WALL = (20, 20), np.s_[:, 10]
FIRM = {"stays": True, "looks": 10, "returns": 100, "passes": 0}
ONCE = {"stays": True, "looks": 1, "returns": 3, "passes": 0}
PASSED = {"lately": True, "looks": 1, "returns": 1}


def evidence(*marks):
    """Return the evidence of well-seen floor with `marks`: each a place and its layers."""
    survey = Survey.blank((40, 40), CELL, Pose(0, 0))
    survey.passes[:] = 50
    for place, layers in marks:
        for name, value in layers.items():
            getattr(survey, name)[place] = value
    return evidence_of(survey)


def test_nothing_stands_where_the_robot_drove():
    assert evidence((SPOT, FIRM)).obstacle[SPOT]
    assert not evidence((SPOT, {**FIRM, "track": True})).obstacle[SPOT]


def test_floor_is_sure_except_right_beside_an_obstacle():
    assert list(evidence((WALL, FIRM)).sure[20, 10:13]) == [True, False, True]


@pytest.mark.parametrize(("cleared", "is_kept"), [(1, True), (2, False)])
def test_a_brief_stay_was_a_visitor_once_near_beams_have_found_the_place_empty(cleared, is_kept):
    stay = {**FIRM, "passes": 50, "brief": True, "cleared": cleared}
    assert evidence((SPOT, stay)).obstacle[SPOT] == is_kept


@pytest.mark.parametrize(("passes", "is_kept"), [(5, True), (50, False)])
def test_weak_returns_thicken_a_wall_only_if_few_beams_pass_them(passes, is_kept):
    beside = (20, 11), {**FIRM, "returns": 10, "passes": passes}
    assert evidence((WALL, FIRM), beside).obstacle[20, 11] == is_kept


@pytest.mark.parametrize("is_anchored", [True, False])
def test_a_surface_hit_lately_is_mapped_if_part_of_it_stays(is_anchored):
    surface = WALL, {**PASSED, "returns": 30}
    found = evidence(surface, ((0, 10), FIRM if is_anchored else {}))
    assert found.obstacle[30, 10] == is_anchored


def test_a_post_seen_once_is_mapped_but_not_as_sure():
    found = evidence((SPOT, ONCE))
    assert found.obstacle[SPOT]
    assert not found.sure[SPOT]


def test_a_mark_seen_once_is_left_out_if_most_beams_passed_it():
    assert not evidence((SPOT, {**ONCE, "passes": 4})).obstacle[SPOT]


@pytest.mark.parametrize(
    ("around", "is_kept"),
    [
        ([(np.s_[16:25:4, 15], PASSED)], False),
        ([(np.s_[16:25:4, 15], ONCE)], True),
        ([(np.s_[16:25:4, 15], PASSED), (np.s_[:, 14], FIRM)], True),
    ],
    ids=["a trail", "other posts", "the fringe of a wall"],
)
def test_only_a_walkers_trail_discredits_a_mark_seen_once(around, is_kept):
    assert evidence((SPOT, ONCE), *around).obstacle[SPOT] == is_kept


@pytest.mark.parametrize(("marks", "is_kept"), [(2, True), (3, False)])
def test_a_stray_return_or_two_are_no_trail(marks, is_kept):
    assert evidence((SPOT, ONCE), (np.s_[16 : 16 + marks, 15], PASSED)).obstacle[SPOT] == is_kept


def test_an_obstacle_is_no_floor_and_is_sure_only_near_floor():
    found = evidence((np.s_[:, 10:], {"passes": 0}), (WALL, {**FIRM, "passes": 5}), (SPOT, FIRM))
    assert not found.floor[WALL].any()
    assert (found.sure[20, 10], found.obstacle[SPOT], found.sure[SPOT]) == (True, True, False)


def test_a_short_surface_is_extended_where_pose_error_has_spread_its_hits():
    assert evidence((SPOT, FIRM), ((22, 20), {**PASSED, "returns": 30})).obstacle[22, 20]


def test_a_surface_is_not_extended_by_old_hits_or_from_a_cell_that_does_not_stay():
    often = {"looks": 5, "returns": 30}
    assert not evidence((SPOT, FIRM), ((22, 20), often)).obstacle[22, 20]
    assert not evidence((SPOT, {**PASSED, **often})).obstacle[SPOT]


def test_a_long_stay_is_no_visit_though_the_place_was_once_empty():
    assert evidence((SPOT, {**FIRM, "cleared": 5})).obstacle[SPOT]


def test_a_faint_surface_is_no_fringe_unless_a_stronger_one_is_beside_it():
    assert evidence((SPOT, {**FIRM, "returns": 10, "passes": 50})).obstacle[SPOT]


def test_a_place_that_the_robot_drove_over_is_not_sure_for_what_stood_there():
    assert not evidence((SPOT, {**FIRM, "passes": 5, "track": True})).sure[SPOT]


def test_floor_that_few_beams_crossed_is_not_sure():
    found = evidence((SPOT, {"passes": 5}))
    assert (found.floor[SPOT], found.sure[SPOT]) == (True, False)


@pytest.mark.parametrize(
    ("glints", "returns", "passes", "is_glass"),
    [(3, 3, 50, True), (3, 3, 400, False), (3, 20, 50, False), (1, 1, 20, False)],
    ids=["a pane", "dust", "passing legs", "one stray return"],
)
def test_glass_returns_lone_beams_again_and_again(glints, returns, passes, is_glass):
    found = evidence((SPOT, {"glints": glints, "returns": returns, "passes": passes}))
    assert found.glass[SPOT] == is_glass
    assert found.glass.sum() == is_glass


def watched(*spells, width=1):
    """Survey a square from the cell (0, 0). A spell is a range in metres, and a letter a look.

    x is a hit, . is seen through, r is crossed at the rim of the view, d is driven over
    and - is out of view. Also with the square out of view, t is driven over and w hits a wall.
    """
    history = History(CELL)
    for metres, letters in spells:
        for letter in letters:
            hits, crossed, track, glints = np.zeros((4, 10, 10), np.uint8)
            square = np.s_[:width, :width]
            hits[square], track[square] = letter == "x", letter in "dt"
            hits[7] = letter == "w"
            crossed[square], crossed[-1, -1] = letter in ".rd", 1
            layers = hits, hits > 0, glints, crossed, (crossed > 0) & (letter != "r"), track
            history = history.after(Look(0, 0, *layers, -metres / CELL + 0j, DEGREE))
    return history.survey()


@pytest.mark.parametrize(("looks", "is_track"), [("dxx", True), ("dxxx", False), ("xdxxx", False)])
def test_a_thing_put_down_on_the_robots_track_overrules_it(looks, is_track):
    assert watched((1, looks)).track[0, 0] == is_track


def test_only_a_new_hit_overrules_the_robots_track():
    assert watched((1, "xxxt-")).track[0, 0]


def test_floor_that_was_watched_for_long_is_still_known_to_be_empty():
    survey = watched((1, "." * 256 + "x"))
    assert not survey.stays[0, 0]
    assert survey.cleared[0, 0] > 1


def test_a_hit_on_open_floor_does_not_age_while_out_of_view():
    assert watched((1, "." * 10 + "x" + "-" * 10)).lately[0, 0]
    assert not watched((1, "." * 10 + "x" + "." * 10)).lately[0, 0]


def test_a_hit_is_still_recent_after_a_few_looks():
    assert watched((1, "." * 10 + "x...")).lately[0, 0]


def test_beams_at_the_rim_of_a_view_clear_a_walker_but_no_wall():
    assert not watched((1, "r" * 10 + "x" + "rrr")).stays[0, 0]
    assert watched((1, "x" * 10 + "r" * 30)).stays[0, 0]


def test_old_beams_do_not_outweigh_new_returns_for_ever():
    assert watched((0.3, "." * 300 + "x" * 100)).share[0, 0] > SLAM_SHARE


def test_one_sweep_proves_no_floor_even_at_the_lidar():
    assert not evidence_of(watched((0, "."))).sure[0, 0]


def test_a_hit_is_no_proof_that_the_place_was_empty():
    assert watched((1, "xxx")).cleared[0, 0] == 0


def test_beams_that_leave_no_gap_clear_a_thin_post_found_from_nearer():
    assert not watched((1, "x" * 5), (2, "." * 20)).stays[0, 0]


def test_only_near_beams_prove_that_no_post_is_there():
    assert [watched((metres, "...")).cleared[0, 0] for metres in (1, 8)] == [3, 0]


@pytest.mark.parametrize(
    ("width", "found_from", "stays"), [(1, 2, True), (2, 2, True), (1, 8, False), (6, 2, False)]
)
def test_beams_from_afar_clear_all_but_a_thin_post_found_from_nearer(width, found_from, stays):
    assert watched((found_from, "x" * 5), (8, "." * 20), width=width).stays[0, 0] == stays


def test_a_wall_out_of_view_does_not_age_while_a_thin_post_is_spared():
    assert watched((2, "www" + "x" * 5), (8, "." * 20)).stays[7, 0]


def test_beams_at_the_rim_of_a_view_count_as_passing_even_a_thin_post():
    assert watched((2, "x" * 5), (8, "r")).passes[0, 0] > 0


def verdict(looks, cells=1):
    """Judge `cells` that share their `looks`, oldest first: x is a hit and . is seen through."""
    bits = int(looks.replace("x", "1").replace(".", "0"), 2)
    return split(np.full(cells, bits, np.uint32), np.full(cells, len(looks), np.uint8))


@pytest.mark.parametrize(
    ("looks", "stays"),
    [
        ("x" * 24 + "." * 7 + "x", True),
        ("x" * 24 + "." * 8, False),
        ("." * 24 + "x" * 8, True),
        ("." * 23 + "x" * 8 + ".", False),
    ],
)
def test_the_last_look_settles_a_large_change_that_is_in_doubt(looks, stays):
    assert (verdict(looks, cells=200).stays == stays).all()


def test_one_misplaced_look_does_not_erase_a_building():
    assert verdict("x" * 31 + ".", cells=2000).stays.all()


def test_the_steady_cells_of_a_tile_do_not_delay_a_change_in_it():
    history = np.repeat(np.uint32([0xFFFFFF00, 0xFFFFFFFF]), [200, 4000])
    assert split(history, np.full(4200, 32, np.uint8)).stays.sum() == 4000


@pytest.mark.parametrize("looks", [".x", "x.", "..x"])
def test_one_hit_is_not_enough_where_a_look_saw_through(looks):
    assert not verdict(looks).stays[0]


@pytest.mark.parametrize(
    ("looks", "is_brief"),
    [
        ("..xxx", True),
        ("xxx.", True),
        ("xxx", False),
        (".xxx", False),
        ("..xx.xx", False),
        (".." + "x" * 20, False),
    ],
)
def test_a_stay_is_brief_if_it_is_unbroken_and_the_place_was_seen_empty(looks, is_brief):
    assert verdict(looks).brief[0] == is_brief


def sweep(wall, thing=np.nan, beams=(), at=0j, turn=0.0):
    """Return a beam for each degree, which ends at `wall` metres, or on `beams` at `thing`."""
    ranges = np.full(360, wall, float)
    ranges[list(beams)] = thing
    rays = ranges * np.exp(1j * (turn + DEGREE * np.arange(360)))
    return Sweep(Planar(at, turn), at + rays, DEGREE)


@pytest.mark.parametrize(("wall", "metres", "glints"), [(9, 2, 1), (9, 6, 0), (np.nan, 6, 1)])
def test_a_lone_return_is_no_glint_where_it_may_be_a_distant_leg(wall, metres, glints):
    assert Look.of([sweep(wall, metres, [45])], CELL).glints.sum() == glints


@pytest.mark.parametrize(
    ("near", "far", "is_surface"), [(0.5, 0.54, True), (9, 9.2, True), (2, 3, False)]
)
def test_beams_clear_space_in_spite_of_range_noise_but_not_amid_scatter(near, far, is_surface):
    assert (Look.of([sweep(far, near, range(0, 360, 2))], CELL).crossings.sum() > 1) == is_surface


def test_a_passer_by_before_open_space_is_no_hit():
    walker = sweep(np.nan, 2, range(5))
    assert not Look.of([replace(walker, passing=walker.returned)], CELL).hits.any()


def test_a_covered_lidar_clears_nothing_behind_it():
    covered = sweep(np.nan, 0.01, range(-30, 30), at=0.05 + 0.25j)
    assert Look.of([covered], 0.5).crossings.sum() <= 1


def test_the_cells_at_a_hit_are_not_seen_through_in_the_same_look():
    look = Look.of([sweep(3), sweep(3, 2, range(40, 50))], CELL)
    assert look.seen_through.any()
    assert not look.seen_through[look.hits].any()


def witnesses(*sweeps):
    heard = Witnesses()
    for number, each in enumerate(sweeps):
        heard.add(each, number / 10)
    return heard


@pytest.mark.parametrize(
    ("at", "beams", "moving"), [(0j, 40, 40), (0.1 + 0j, 40, 0), (0.1 + 0j, 8, 8), (0j, 300, 0)]
)
def test_what_a_wrong_pose_may_explain_stays_in_scan_clean(at, beams, moving):
    assert witnesses(sweep(5)).moving(sweep(5, 3, range(beams), at)).sum() == moving


@pytest.mark.parametrize(
    ("pose", "is_new"), [({"at": 0.4j}, True), ({"turn": 0.5}, True), ({"at": 0.1j}, False)]
)
def test_a_new_view_shows_walkers_without_waiting_a_second(pose, is_new):
    heard = witnesses(sweep(np.nan), sweep(5, **pose))
    assert heard.moving(sweep(5, 3, range(8), **pose)).any() == is_new


@pytest.mark.parametrize(("silent", "is_moving"), [([20], True), (range(40), False)])
def test_a_dropped_beam_hides_no_walker_but_open_space_proves_nothing(silent, is_moving):
    assert witnesses(sweep(5, np.nan, silent)).moving(sweep(5, 3, [20]))[20] == is_moving


@pytest.mark.parametrize(("metres", "is_moving"), [(2.87, False), (2.7, True)])
def test_a_witness_from_afar_is_allowed_its_drift(metres, is_moving):
    assert witnesses(sweep(5)).moving(sweep(9, metres, [0], at=2 + 0j))[0] == is_moving


@pytest.mark.parametrize(("beam", "is_moving"), [(21, False), (23, True)])
def test_a_post_does_not_move_with_a_small_error_of_heading(beam, is_moving):
    now = sweep(5, 3, [beam], turn=0.7 * DEGREE)
    assert witnesses(sweep(5, 3, [20])).moving(now)[beam] == is_moving


@pytest.mark.parametrize(("beams", "is_passing"), [(10, True), (30, False)])
def test_what_is_wider_than_a_walker_is_mapped_even_before_open_space(beams, is_passing):
    heard = witnesses(sweep(9, np.nan, range(-60, 60)))
    assert heard.passing(sweep(np.nan, 2, range(beams)))[0] == is_passing


@pytest.mark.parametrize(("furthest", "is_passing"), [(9, True), (2.1, False)])
def test_silence_from_a_step_back_counts_only_within_the_lidars_range(furthest, is_passing):
    heard = witnesses(sweep(furthest, np.nan, range(-40, 40), -0.3 + 0j))
    assert heard.passing(sweep(np.nan, 2, [0]))[0] == is_passing


@pytest.mark.parametrize(("at", "is_passing"), [(0j, True), (-3 + 0j, False)])
def test_a_faint_post_is_no_passer_by_for_having_been_silent_from_afar(at, is_passing):
    heard = witnesses(sweep(9, np.nan, range(-40, 40), at))
    assert heard.passing(sweep(np.nan, 2, [0]))[0] == is_passing


def open_look(poses):
    """Return the sweeps of the newest look, after one at each of `poses` within half a second."""
    mapper = Mapper(SCAN_DEFAULTS)
    for number, (at, turn) in enumerate(poses):
        mapper.add("laser", sweep(2, at=at, turn=turn), number / 100)
    return mapper.snapshot("map", 0).open_looks[0]


@pytest.mark.parametrize(("pose", "sweeps"), [((0.05j, 0.1), 1), ((0.2j, 0), 2), ((0j, 0.4), 2)])
def test_a_fast_lidars_sweep_is_mapped_only_if_its_view_is_new(pose, sweeps):
    assert len(open_look([(0j, 0), pose])) == sweeps


def test_a_sweep_with_no_return_in_range_is_no_look():
    mapper = Mapper(SCAN_DEFAULTS)
    for second, metres in enumerate([2, 30, 30]):
        mapper.add("laser", sweep(metres), second)
    assert [len(look) for look in mapper.snapshot("map", 0).open_looks] == [1]


def test_there_is_no_map_before_the_first_sweep():
    assert Mapper(SCAN_DEFAULTS).snapshot("map", 0) is None


def test_the_noise_of_an_empty_room_is_empty():
    mapper = Mapper(SCAN_DEFAULTS)
    for second in range(3):
        mapper.add("laser", sweep(2), second)
    assert not mapper.snapshot("map", 0).solve().noise.cells.any()


def test_half_a_metre_of_driving_starts_a_new_look():
    assert [len(open_look([(0j, 0), (at, 0)])) for at in (0.4j, 0.6j)] == [2, 1]


def test_a_robot_that_spins_does_not_pile_up_sweeps():
    assert len(open_look((0j, 0.4 * number) for number in range(45))) < 40


def test_the_uncleaned_map_leaves_out_what_few_beams_ended_on_as_slam_does():
    mapper = Mapper(SCAN_DEFAULTS)
    for second in range(20):
        mapper.add("laser", sweep(3, 2, range(40, 50) if second == 10 else ()), second)
    grid = mapper.snapshot("map", 0).source().grid
    assert abs(grid.places(points_of(grid.cells == 100))).min() > 2.5


def test_scans_for_a_very_fine_map_get_cells_of_a_centimetre():
    assert [SCAN_DEFAULTS.as_fine_as(each).cell_size for each in (0.002, 0.1)] == [0.01, 0.05]


def picture_of(places):
    picture = np.full((200, 200), 255, np.uint8)
    picture[tuple(np.transpose(places))] = 0
    return picture


def frames(*dots):
    """Return a stream of pictures, each with a dot at its pairs of row and column."""
    cleaner = ImageCleaner()
    for places in dots:
        cleaner.add(picture_of(places))
    return cleaner.snapshot()


POSTS = [(20, 30), (45, 150), (90, 20), (130, 175), (170, 60), (185, 120)]


@pytest.mark.parametrize(("moved", "is_across_time"), [(1, True), (4, False)])
def test_the_view_has_moved_if_many_dots_have_even_with_no_wall(moved, is_across_time):
    newest = [(row + 8, column) for row, column in POSTS[:moved]] + POSTS[moved:]
    assert frames(*[POSTS] * 7, newest).solve().is_across_time == is_across_time


def test_a_rare_wobble_does_not_thicken_a_dot():
    result = frames([*POSTS, (21, 30)], *[POSTS] * 7).solve()
    assert list(result.picture[20:22, 30]) == [0, 255]


def test_a_pictures_noise_holds_only_the_dots_that_went():
    noise = frames(*[POSTS] * 7, [*POSTS, (70, 70)]).solve().noise
    assert np.argwhere(noise.cells[::-1]).tolist() == [[70, 70]]


def test_a_picture_with_no_floor_at_the_lidar_marks_no_place_as_inside():
    angles = DEGREE * np.arange(360)
    ring = (100 + 60 * np.column_stack([np.sin(angles), np.cos(angles)])).astype(int)
    sources = (frames(dots).source(IMAGE_DEFAULTS)[0] for dots in (ring, [(20, 30)]))
    assert [source.evidence(Settings()).driven.sum() for source in sources] == [1, 0]


def test_a_crooked_fence_in_one_picture_stays_and_a_stray_dot_goes():
    fence = [(40 + round(7 * np.sin(step * 0.4)), 30 + 3 * step) for step in range(16)]
    picture = frames([*fence, (150, 150)]).solve().picture
    assert {tuple(place) for place in np.argwhere(picture == 0)} == set(fence)


def test_a_ragged_row_of_passers_by_is_not_taken_for_a_wall():
    zigzag = [(40 + round(4 * np.sin(step * 1.3)), 30 + 4 * step) for step in range(10)]
    line = [(40, column) for _, column in zigzag]
    ragged, straight = (longest_wall(picture_of(dots) == 0, CELL) for dots in (zigzag, line))
    assert ragged < 1 < straight


def test_a_wall_in_a_picture_ends_at_a_gap_though_l_runs_on():
    dots = [(40, column) for column in (*range(20, 80, 2), *range(86, 140, 2))]
    assert longest_wall(picture_of(dots) == 0, CELL) < 4


def test_a_dot_that_wobbles_stays():
    result = frames(*([*POSTS, (row, 100)] for row in [60, 64, 62] * 3)).solve()
    assert (result.is_across_time, result.picture[62, 100]) == (True, 0)


def test_a_far_wall_with_a_dot_every_quarter_metre_is_a_wall():
    slanted = [(round(40 + 2.24 * step), round(20 + 4.47 * step)) for step in range(23)]
    assert longest_wall(picture_of(slanted) == 0, CELL) > 4


def test_one_small_piece_does_not_make_fat_strays_solid():
    picture = cv2.erode(picture_of([*POSTS, *np.add(POSTS, (9, 17))]), np.ones((3, 3)))
    picture[100, 100] = 0
    cleaner = ImageCleaner()
    cleaner.add(picture)
    assert cleaner.snapshot().solve().picture.all()


def test_compression_noise_is_neither_dots_nor_a_photograph():
    rendering = Rendering.of(np.random.default_rng(0).integers(247, 256, (50, 50), np.uint8))
    assert rendering.is_plain()
    assert not rendering.dots.any()


@pytest.mark.parametrize(
    ("dots", "ranges", "is_scan"),
    [(36, [60], True), (6, [60], False), (36, [80, 90], True), (36, [40, 90], False)],
    ids=["a room", "a few marks", "a rough wall", "a wall behind a wall"],
)
def test_a_scan_has_many_pieces_and_none_hides_another(dots, ranges, is_scan):
    places = np.outer(ranges, np.exp(2j * np.pi * np.arange(dots) / dots)).ravel() + 99.5 + 99.5j
    picture = picture_of(np.column_stack([places.imag, places.real]).round().astype(int))
    assert Rendering.of(picture).is_surely_scan() == is_scan


def test_a_plan_whose_walls_are_one_piece_is_no_scan():
    angles = DEGREE * np.arange(0, 270, 0.5), DEGREE * np.arange(275, 360, 5)
    places = 80 * np.exp(1j * np.concatenate(angles)) + 100 + 100j
    picture = picture_of(np.column_stack([places.imag, places.real]).astype(int))
    assert not Rendering.of(picture).is_surely_scan()


def test_a_picture_of_another_size_starts_the_stream_over():
    cleaner = ImageCleaner()
    with pytest.raises(InputError, match="no picture"):
        cleaner.snapshot()
    for picture in [picture_of(POSTS)] * 3 + [picture_of(POSTS)[:150]]:
        cleaner.add(picture)
    assert len(cleaner) == 1


def test_a_dot_that_the_newest_picture_lacks_is_drawn_in():
    assert frames(*[POSTS] * 7, POSTS[1:]).solve().picture[POSTS[0]] == 0


def test_a_lone_return_before_open_space_is_counted():
    survey = History(CELL).after(Look.of([sweep(np.nan, 8, [45])], CELL)).survey()
    assert survey.returns.sum() == 1


def test_dots_on_a_shaded_picture_are_no_scan():
    places = 60 * np.exp(10j * DEGREE * np.arange(36)) + 100 + 100j
    picture = picture_of(np.column_stack([places.imag, places.real]).astype(int))
    picture[:70] = picture[:70].clip(max=225)
    assert not Rendering.of(picture).is_surely_scan()


@pytest.mark.filterwarnings("error")
def test_a_sweep_that_met_only_the_robots_body_has_nothing_moving():
    assert not witnesses(sweep(5)).moving(sweep(np.nan)).any()
