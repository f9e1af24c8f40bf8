"""The review page in real Chromium: `make test-page`."""

import signal
from contextlib import ExitStack

import numpy as np
import pytest
from scenes import Scene

from rpca_map_cleaner import Grid, load_map, save_map
from rpca_map_cleaner.cli.main import main
from rpca_map_cleaner.formats.edits import load_edits
from rpca_map_cleaner.review.layers import REACH_COLOURS
from rpca_map_cleaner.sim import buildings, routes

pytestmark = pytest.mark.page

FLOOR, WALL, UNSEEN, REMOVED = (254,) * 3, (0,) * 3, (205,) * 3, (225, 40, 30)
SPECK, TABLE, FAN, GLIMPSE = (-4, 1), (-2, -1), (2.5, 0.3), (-3, 4.5)
NAME = "<img src=x onerror=alert(1)> & map.yaml"


@pytest.fixture(scope="module")
def browser():
    from page_rig import chromium

    with chromium() as running:
        yield running


@pytest.fixture
def review(browser, tmp_path):
    """Open a room with a speck, a table, a fan through a window and one through a crack."""
    from page_rig import reviewing

    scene = Scene(side=14).room(-6, -2.5, 0, 2.5)
    scene.fan(0, 1.2)
    scene.area([(-3, 2.4), (-3.7, 5), (-2.3, 5)])
    scene.dots([SPECK])
    scene.block((-2.2, -1.2), 8)
    save_map(Grid(scene.cells, 0.05, (-7.025, -7.025, 0)), tmp_path / NAME)
    with ExitStack() as stack:

        def start(source=tmp_path / NAME):
            stack.close()
            return stack.enter_context(reviewing(browser, source, "-o", tmp_path / "out.yaml"))

        yield start


def is_near(colour, wanted):
    """Edits tint what lies under them."""
    return np.abs(np.subtract(colour, wanted)).max() < 36


def test_the_views_show_the_input_the_result_the_changes_and_the_robots_reach(review):
    page = review()
    assert page.text("#name").endswith(NAME)
    assert not page.tab.locator("img").count()
    colours = {}
    for key in "1234":
        page.press(key)
        colours[key] = page.colour(SPECK)
    assert colours == {"1": WALL, "2": FLOOR, "3": REMOVED, "4": REACH_COLOURS[0]}
    assert page.colour(FAN) == REACH_COLOURS[0]
    page.tab.fill("#radius", "0.7")
    page.press("Enter", "2", "4")
    assert page.tab.input_value("#radius") == "0.7"
    page.tab.fill("#radius", "99")
    page.press("Enter")
    assert (page.tab.input_value("#radius"), "from 0.02" in page.text("#status")) == ("0.7", True)
    assert page.colour(FAN) != REACH_COLOURS[0]


def test_pan_and_zoom_keep_the_scale_and_the_coordinates_true(review):
    page = review()
    (pixel,) = page.pixels(TABLE)
    page.tab.mouse.move(*pixel)
    before = page.text("#scale")
    page.tab.mouse.wheel(0, -600)
    page.tab.wait_for_selector(f"#scale:not(:text-is('{before}'))")
    assert page.place_at(pixel) == pytest.approx(TABLE, abs=0.03)
    page.drag(TABLE, (-1.5, -1.2))
    assert page.place_at(pixel) == pytest.approx((-2.5, -0.8), abs=0.03)
    page.press("ArrowLeft", "-")
    assert page.colour(TABLE) == WALL
    (left, _), (right, _) = page.pixels((0, 0), (float(page.text("#scale").split()[0]), 0))
    assert page.tab.locator("#scale").bounding_box()["width"] == pytest.approx(right - left, 0.02)
    page.press("0")
    assert page.pixels(TABLE)[0] == pytest.approx(pixel, abs=1)
    assert page.edits == []


def test_a_click_cuts_a_fan_and_undo_and_redo_take_it_back_and_forth(review):
    page = review()
    page.use("#tools [value=outside]")
    page.click((1.5, -0.3))
    states = [page.colour(FAN)]
    for key in ("Control+z", "Control+Shift+z", "Control+z", "Control+y"):
        page.press(key)
        states.append(page.colour(FAN))
    assert states == [UNSEEN, FLOOR, UNSEEN, FLOOR, UNSEEN]
    page.use("#undo")
    assert (page.edits, page.tab.is_disabled("#undo")) == ([], True)


def test_a_click_restores_a_removed_obstacle_or_lost_floor(review):
    page = review()
    page.press("r")
    page.click((-5, -1.5))
    assert "changed nothing there" in page.text("#status.error")
    page.click(np.add(SPECK, 0.08), (-3, 4))
    page.press("2")
    assert page.edits == ["keep", "inside"]
    assert page.colour(GLIMPSE) == FLOOR
    assert max(page.colour(SPECK)) < 120


def test_a_wall_snaps_to_the_windows_sides_and_takes_the_fan_along(review, tmp_path):
    page = review()
    page.press("w")
    page.click((0.08, -0.7), (-0.07, 0.72))
    assert page.colour(FAN) == UNSEEN
    page.tab.keyboard.down("Shift")
    page.drag((-0.08, 1), (-1, 1))
    page.tab.keyboard.up("Shift")
    page.use("#save")
    snapped, free = load_edits(tmp_path / "out_edits.yaml").entries
    assert [x for x, _ in snapped.points] == [0, 0]
    assert free.points[0][0] == pytest.approx(-0.08, abs=0.03)


def test_each_area_is_drawn_by_a_drag_or_by_its_corners(review, tmp_path):
    page = review()
    page.press("f")
    page.drag((-2.6, -1.6), (-1.4, -0.4))
    page.press("u")
    page.click((-5.5, -2), (-4.5, -2), (-4.5, -1), (-5.5, -2))
    page.press("k")
    page.click((-4.5, 0.5), (-3.5, 0.5), (-4, -2))
    page.press("Control+z")
    page.click((-4, 1.6))
    page.use("#fit")
    page.press("Enter", "o")
    page.click((-3, 0), (-2, 0))
    page.press("Escape")
    page.drag((-2, 1), (-1, 2))
    page.drag((-3, 0), (-2.5, 0), button="right")
    page.press("i")
    page.click((-3, 4))
    assert page.edits == ["floor", "unknown", "keep", "keepout", "inside"]
    assert is_near(page.colour(TABLE), FLOOR)
    assert is_near(page.colour((-4.7, -1.8)), UNSEEN)
    assert is_near(page.colour(SPECK), WALL)
    assert page.colour(GLIMPSE) == FLOOR
    page.press("Control+s")
    assert (load_map(tmp_path / "out_keepout.yaml").cells > 0).sum() == pytest.approx(440, abs=45)


def test_an_edit_is_selected_on_the_map_or_in_the_list_and_deleted(review):
    page = review()
    page.press("f")
    page.drag((-2.6, -1.6), (-1.4, -0.4))
    page.press("x")
    page.click((1.5, -0.3))
    page.press("v", "Delete")
    page.click(TABLE)
    page.press("Delete")
    assert (page.edits, page.colour(TABLE)) == (["outside"], WALL)
    page.use("#edits button")
    page.use("#delete")
    assert (page.edits, page.colour(FAN)) == ([], FLOOR)


def test_saving_gives_what_the_command_gives_and_the_page_resumes(review, tmp_path):
    page = review()
    page.use("#finish")
    assert page.colour(FAN) == UNSEEN
    page.press("o")
    page.drag((-2, 1), (-1, 2))
    page.press("r")
    page.click(SPECK)
    page.tab.fill("#radius", "0.25")
    page.press("Control+s")
    edits, again = tmp_path / "out_edits.yaml", tmp_path / "again.yaml"
    assert main(["clean", str(tmp_path / NAME), "-o", str(again), "--edits", str(edits)]) == 0
    for suffix in ("", "_keepout"):
        assert load_map(tmp_path / f"out{suffix}.yaml") == load_map(
            tmp_path / f"again{suffix}.yaml"
        )
    assert load_edits(edits).fingerprint

    page = review()
    assert (page.edits, page.colour(FAN)) == (["keepout", "keep"], UNSEEN)
    assert (page.tab.is_checked("#finish"), page.tab.input_value("#radius")) == (True, "0.25")


def test_leaving_warns_only_while_edits_are_unsaved(review):
    page = review()
    page.press("x")
    page.click(FAN)
    warnings = []
    page.tab.on("dialog", lambda dialog: warnings.append(dialog.type) or dialog.dismiss())
    page.tab.evaluate("location.reload()")
    page.use("#save")
    assert warnings == ["beforeunload"]
    page.tab.reload()
    page.settle()
    assert (page.edits, len(warnings)) == (["outside"], 1)


def test_a_failed_save_or_a_stopped_server_is_told_and_the_edits_stay(review, tmp_path):
    page = review()
    (tmp_path / "out.yaml").mkdir()
    page.press("x")
    page.click(FAN)
    page.use("#save")
    assert "out.yaml" in page.text("#status.error")
    page.server.send_signal(signal.SIGINT)
    page.server.wait(60)
    page.use("#save.unsaved")
    assert "has stopped" in page.text("#status.error")
    assert page.edits == ["outside"]


def test_a_large_map_with_a_turned_origin_is_shown_in_its_own_frame(review, tmp_path):
    cells = np.full((4000, 4000), -1, np.int8)
    cells[100:400, 100:300] = cells[3600:3900, 3700:3900] = 100
    cells[102:398, 102:298] = cells[3602:3898, 3702:3898] = 0
    save_map(grid := Grid(cells, 0.05, (5e5, 4e6, 0.5)), tmp_path / "large.yaml")
    page, corner = review(tmp_path / "large.yaml"), grid.to_world(np.array([3898, 3898]))
    page.tab.mouse.move(*page.pixels(corner)[0])
    before = page.text("#scale")
    page.tab.mouse.wheel(0, -1500)
    page.tab.wait_for_selector(f"#scale:not(:text-is('{before}'))")
    places = grid.to_world(np.array([(3894, 3894), (3899, 3894), (3903, 3894)]))
    assert list(map(page.colour, places)) == [FLOOR, WALL, UNSEEN]


def test_a_bag_is_reviewed_as_a_map_is(review, tmp_path):
    from bench.recording import drive, write_bag

    world = buildings.office()
    bag = write_bag(tmp_path / "bag", drive(world, routes.tour(world), 6))
    page = review(bag)
    page.use("#finish")
    assert page.text("#status") == "0.0% of the outline is open"
    page.use("#save")
    again, edits = str(tmp_path / "again.yaml"), str(tmp_path / "out_edits.yaml")
    assert main(["clean", str(bag), "-o", again, "--edits", edits]) == 0
    assert load_map(again) == load_map(tmp_path / "out.yaml")
