"""The command `update`."""

import json
import math
import shutil
from itertools import permutations, product
from pathlib import Path

import cv2
import numpy as np
import pytest
from scenes import Scene

from rpca_map_cleaner import Grid, load_map, save_map
from rpca_map_cleaner.cleaning.edits.entries import NO_EDITS, Edits
from rpca_map_cleaner.cleaning.edits.fingerprint import fingerprint_of
from rpca_map_cleaner.cleaning.masks import grow
from rpca_map_cleaner.cli.main import main
from rpca_map_cleaner.evidence.source import Source
from rpca_map_cleaner.formats.edits import encode_edits, own_edits
from rpca_map_cleaner.grid import FREE, OCCUPIED, UNKNOWN
from rpca_map_cleaner.review.workbench import Workbench

CHEST, CRATE = (-2.0, 1.0), (2.0, -1.5)
TURN = 50  # degrees of the visit's frame


def flat_with(box, resolution=0.05, degrees=0, origin=(0, 0)):
    """Return a flat with a `box` of 0.8 m, in a frame that has the flat's centre at `origin`."""
    scene = Scene(resolution, degrees, side=16).room(-5, -3, 5, 3)
    for ends in ((0, -3), (0, 0)), ((3, 3), (3, 1)), ((-5, -1), (-3.5, -1)):
        scene.line(*ends)
    scene.room(*np.subtract(box, 0.4), *np.add(box, 0.4))
    scene.area(box + 0.33 * np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)]), UNKNOWN)
    return Grid(scene.cells, resolution, (*np.subtract(origin, 8 + resolution / 2), 0))


@pytest.fixture(autouse=True)
def maps(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    save_map(flat_with(CHEST), "base.yaml")
    save_map(flat_with(CRATE, 0.04, TURN, (3, -7)), "new.yaml")


@pytest.fixture
def run(capsys):
    def run_command(words, *paths, code=0):
        assert main(["update", *map(str, paths), *words.split()]) == code
        output = capsys.readouterr()
        return output.err if code else json.loads(output.out) if "--json" in words else output.out

    return run_command


def at(name, x, y):
    column, row = (grid := load_map(name)).to_cells(np.array([x, y])).astype(int)
    return grid.cells[row, column]


def places(things):
    return [(pytest.approx(t["x"], abs=0.1), pytest.approx(t["y"], abs=0.1)) for t in things]


def test_the_result_has_the_frame_of_the_base_and_the_changes_of_the_visit(run):
    summary = run("base.yaml new.yaml -o out.yaml --json")
    out, wanted = load_map("out.yaml"), flat_with(CRATE)
    assert (out.resolution, out.origin) == (wanted.resolution, wanted.origin)
    assert (out.cells == wanted.cells)[~grow(wanted.cells == OCCUPIED)].all()
    assert (places(summary["appeared"]), places(summary["went"])) == ([CRATE], [CHEST])
    assert summary["keepout"] is None
    (pose,) = summary["transforms"]
    assert pose["yaw"] == pytest.approx(-math.radians(TURN), abs=0.005)
    assert abs(complex(pose["x"], pose["y"]) + (3 - 7j) * np.exp(1j * pose["yaw"])) < 0.05


def test_the_summary_and_the_report_show_each_change(run):
    text = run("base.yaml new.yaml -o out.yaml --report changes.png")
    assert "1 appeared:\n    1.2 m long at (2.0, -1.5)" in text
    assert "1 went:\n    1.2 m long at (-2.0, 1.0)" in text
    assert len(np.unique(cv2.imread("changes.png").reshape(-1, 3), axis=0)) > 5
    assert "nothing appeared, and nothing went" in run("base.yaml base.yaml -o out.yaml")


def test_a_long_list_of_changes_is_cut_short(run):
    new = load_map("base.yaml")
    for row, column in product((110, 135, 185), (170, 185, 200, 240)):
        new.cells[row : row + 6, column : column + 6] = OCCUPIED
    save_map(new, "new.yaml")
    text = run("base.yaml new.yaml -o out.yaml")
    assert text.count("m long") == 10
    assert "and 2 smaller" in text


def test_later_visits_win_and_the_permanent_map_has_neither(run):
    assert len(run("base.yaml new.yaml base.yaml -o out.yaml --json")["transforms"]) == 2
    assert (at("out.yaml", -2.4, 1), at("out.yaml", *CRATE)) == (OCCUPIED, FREE)
    run("base.yaml new.yaml base.yaml -o out.yaml --permanent")
    assert (at("out.yaml", -2.4, 1), at("out.yaml", 2.4, -1.5)) == (FREE, FREE)
    assert at("out.yaml", 0, -1) == OCCUPIED


def test_edits_win_over_the_visit_and_give_their_mask(run):
    Path("edits.yaml").write_text(
        "version: 1\nedits:\n  - wall: [[-4, 2], [-3, 2]]\n"
        "  - floor: [[1, -2.5], [3, -2.5], [3, -0.5], [1, -0.5]]\n"
        "  - keepout: [[0, 1], [1, 1], [1, 2]]\n"
    )
    summary = run("base.yaml new.yaml -o out.yaml --edits edits.yaml --json")
    assert (at("out.yaml", -3.5, 2), at("out.yaml", 2.4, -1.5)) == (OCCUPIED, FREE)
    assert not summary["appeared"]
    assert at(summary["keepout"], 0.8, 1.2) == OCCUPIED
    assert "keep-outs in out_keepout.yaml" in run(
        "base.yaml new.yaml -o out.yaml --edits edits.yaml"
    )
    assert not Path("out_edits.yaml").exists()  # only the base's own are handed on


def test_edits_of_another_frame_are_refused(run, capsys):
    Path("edits.yaml").write_bytes(
        encode_edits(Edits(fingerprint=fingerprint_of(load_map("new.yaml"))))
    )
    message = run("base.yaml new.yaml -o out.yaml --edits edits.yaml", code=1)
    assert "base.yaml: the edits do not fit" in message
    assert main(["export", "base.yaml", "-o", "out", "--edits", "edits.yaml"]) == 1
    assert "base.yaml: the edits do not fit" in capsys.readouterr().err


def test_a_wall_drawn_in_review_outlasts_every_update(run, caplog):
    drawn = {"edits": [{"wall": [[-4, -2], [-3, -2]]}], "settings": {}, "revision": ""}
    paths = Path("final.yaml"), Path("final_edits.yaml")
    Workbench("flat", Source(load_map("base.yaml")), NO_EDITS, *paths).save(drawn)
    assert not main(["clean", "base.yaml", "-o", "final.yaml", "--edits", "final_edits.yaml"])
    run("final.yaml new.yaml -o monday.yaml")
    run("monday.yaml new.yaml -o tuesday.yaml")
    assert at("monday.yaml", -3.5, -2) == at("tuesday.yaml", -3.5, -2) == OCCUPIED

    Path("other_edits.yaml").write_text("mine")
    run("final.yaml new.yaml -o other.yaml")
    assert Path("other_edits.yaml").read_text() == "mine"
    assert "other_edits.yaml: holds other edits" in caplog.text
    paths[1].unlink()
    run("final.yaml new.yaml -o bare.yaml")
    assert at("bare.yaml", -3.5, -2) == FREE  # no visit can tell it from furniture that went


def test_a_review_kept_in_another_file_brings_back_no_earlier_edits(run):
    Path("final_edits.yaml").write_text("edits: [wall: [[-4, -2], [-3, -2]]]")
    bench = Workbench(
        "flat", Source(load_map("base.yaml")), NO_EDITS, Path("final.yaml"), Path("b")
    )
    bench.save({"edits": [], "settings": {}, "revision": ""})
    run("final.yaml new.yaml -o monday.yaml")
    assert at("monday.yaml", -3.5, -2) == FREE


def test_edits_beside_a_map_with_other_settings_are_not_its_own():
    Path("given.yaml").write_text("edits: []")
    Path("a_edits.yaml").write_text("edits: []\nsettings: {robot_radius: 0.4}")
    assert not main(["clean", "base.yaml", "-o", "a.yaml", "--edits", "given.yaml"])
    assert own_edits(Path("a.yaml")) is None


def test_finish_closes_the_outline(run):
    base = load_map("base.yaml")
    base.cells[150:170, 260] = FREE
    for name in "base.yaml", "new.yaml":
        save_map(base, name)
    for flag, is_open in ("", True), ("--finish", False):
        run(f"base.yaml new.yaml -o out.yaml {flag}")
        cells = load_map("out.yaml").cells
        assert (grow(cells == FREE, 1) & (cells == UNKNOWN))[:, 240:].any() == is_open


def test_an_ambiguous_visit_writes_nothing_until_it_has_a_pose(run):
    save_map(Grid(Scene().room(-4, -2, 4, 2).cells, 0.05, (-10, -10, 0)), "room.yaml")
    assert "room.yaml: the fit is ambiguous" in run("room.yaml room.yaml -o out.yaml", code=1)
    assert not Path("out.yaml").exists()
    (pose,) = run("room.yaml room.yaml -o out.yaml --pose -0.3 0.2 -3 --json")["transforms"]
    assert abs(pose["yaw"]) == pytest.approx(math.pi, abs=0.01)


@pytest.mark.parametrize(
    ("poses", "turns"), [("--pose 0 0 3", [1, 1]), ("--pose 0 0 3 --pose 0 0 0", [1, 0])]
)
def test_a_pose_is_given_for_all_visits_or_for_each(run, poses, turns):
    save_map(Grid(Scene(side=6).room(-2, -1, 2, 1).cells, 0.05, (-3, -3, 0)), "room.yaml")
    found = run(f"room.yaml room.yaml room.yaml -o out.yaml {poses} --json")["transforms"]
    assert [abs(pose["yaw"]) / math.pi for pose in found] == pytest.approx(turns, abs=0.01)


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("new.yaml -o base.yaml", "base."),
        ("new.yaml -o new.pgm", "new."),
        ("new.yaml lost.yaml -o out.yaml", "lost.yaml"),
        ("new.yaml -o out.yaml --pose 1 2", "X Y YAW"),
        ("new.yaml -o out.yaml --pose 1 nan 2", "X Y YAW"),
        ("new.yaml -o out.yaml --pose 1 2 3 --pose 1 2 3", "once for each NEW"),
        ("new.yaml -o out.yaml --report picture.xyz", "picture.xyz"),
    ],
)
def test_bad_input_is_named_and_no_file_changes(run, words, cause):
    before = {path: path.read_bytes() for path in Path().iterdir()}
    assert cause in run(f"base.yaml {words}", code=1)
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


@pytest.fixture
def public(shared_data):
    """Copies a public map, some of whose YAMLs name an image that was never published."""

    def copy(pattern):
        (found,) = (shared_data / "visits").glob(f"{pattern}.yaml")
        name = f"{found.parent.name}_{found.stem}"
        shutil.copy(found.with_suffix(".pgm"), f"{name}.pgm")
        keys = [line for line in found.read_text().splitlines() if not line.startswith("image")]
        Path(f"{name}.yaml").write_text("\n".join([f"image: {name}.pgm", *keys]))
        return f"{name}.yaml"

    return copy


@pytest.mark.parametrize(
    "pair",
    [("arips*/*1", "arips*/*3"), ("elsabot*/*s", "elsabot*/*2"), ("robor*/*oct", "robor*/*924")],
)
def test_real_visits_align_the_same_from_either_side(run, public, pair):
    there, back = (
        run("-o out.yaml --json", *paths)["transforms"][0]
        for paths in permutations(map(public, pair))
    )
    assert there["yaw"] == pytest.approx(-back["yaw"], abs=0.02)
    shifts = [complex(pose["x"], pose["y"]) for pose in (there, back)]
    assert abs(shifts[0] + shifts[1] * np.exp(1j * there["yaw"])) < 0.15


def test_a_real_map_that_is_not_clean_is_no_news_to_itself(run, shared_data):
    path = shared_data / "maps/linorobot_lab/lab.yaml"
    run("-o out.yaml", path, path)
    assert np.array_equal(load_map("out.yaml").cells, load_map(path).trinary().cells)


def test_five_other_runs_through_a_real_maze_change_nothing(run, public, shared_data):
    pytest.importorskip("rosbags")
    base = public("tb3_maze/saved/*")
    visits = [public(f"tb3_maze/{name}*/*") for name in ("Rory", "emilia", "khaid", "ting")]
    text = run("-o out.yaml", base, *visits, shared_data / "bags/tb3_maze")
    assert "nothing appeared, and nothing went" in text


def test_a_real_bag_fits_its_saved_map_which_tore_when_the_robot_was_carried(
    run, public, shared_data
):
    pytest.importorskip("rosbags")
    bag = shared_data / "bags/raspimouse_jan17_expt10"
    summary = run("-o out.yaml --json", public("raspimouse*/saved/*"), bag)
    assert list(summary["transforms"][0].values()) == pytest.approx([0, 0, 0], abs=0.1)
    assert summary["appeared"] == summary["unfit"] == []


def test_real_maps_of_different_places_are_refused(run, public):
    names = map(public, ["arips*/*1", "elsabot*/*s", "robor*/*oct", "tb3_maze/saved/*"])
    for pair in permutations(names, 2):
        assert "--pose" in run("-o out.yaml", *pair, code=1)
