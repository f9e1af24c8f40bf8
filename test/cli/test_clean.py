import json
import re
import subprocess
import sys
from itertools import islice, product
from pathlib import Path

import cv2
import numpy as np
import pytest

from rpca_map_cleaner import Grid, clean, load_map, save_map
from rpca_map_cleaner.cli.main import main
from rpca_map_cleaner.evidence.pictures.cleaner import HISTORY
from rpca_map_cleaner.sim import buildings, pictures, routes
from rpca_map_cleaner.sim.lidar import sweeps

LOW_SPECK, HIGH_SPECK = (30, 40), (70, 85)


@pytest.fixture(autouse=True)
def room(tmp_path, monkeypatch):
    """Work in a folder that holds map.yaml: a room with two specks."""
    cells = np.full((100, 120), -1, np.int8)
    cells[10:90, 10:110] = 100
    cells[12:88, 12:108] = 0
    cells[LOW_SPECK] = cells[HIGH_SPECK] = 100
    monkeypatch.chdir(tmp_path)
    save_map(Grid(cells, 0.05, (-3, 1, 0.3)), "map.yaml")
    return load_map("map.yaml")


@pytest.fixture
def run(capsys):
    def run_clean(words, code=0):
        assert main(["clean", *words.split()]) == code
        output = capsys.readouterr()
        return output.err if code else output.out

    return run_clean


def write_frames(count):
    world = buildings.office()
    Path("frames").mkdir()
    stream = sweeps(world, routes.Route.standing(routes.open_spot(world)), interval=1)
    for index, sweep in enumerate(islice(stream, count)):
        cv2.imwrite(f"frames/{index}.png", pictures.render(sweep.scan))


def test_result_is_the_librarys_and_the_changes_are_told(run, room):
    assert "2 cells changed" in run("map.yaml -o clean.yaml --report report.png")
    assert load_map("clean.yaml") == clean(room).grid
    assert cv2.imread("report.png").shape[1] > 1200
    summary = json.loads(run("map.yaml -o clean.yaml --json"))
    assert (summary["changed"], summary["obstacles_removed"], summary["width"]) == (2, 2, 120)


@pytest.mark.parametrize("name", ["report.png", "report.jpg"])
def test_a_report_replaces_only_a_report(run, name):
    for flag in ("--finish", "--no-finish"):
        run(f"map.yaml -o a.yaml --report {name} {flag}")
    for photo in (np.full((900, 900), 255, np.uint8), np.zeros((9, 9), np.uint8), None):
        content = b"notes" if photo is None else cv2.imencode(name[-4:], photo)[1].tobytes()
        Path(name).write_bytes(content)
        assert f"{name}: is not a report" in run(f"map.yaml -o a.yaml --report {name}", code=1)
        assert Path(name).read_bytes() == content


def test_bare_image_states_its_resolution(run):
    assert "0.1 m (--resolution)" in run("map.pgm -o a.yaml --resolution 0.1")
    assert load_map("a.yaml").resolution == 0.1
    Path("map.yaml").write_text("camera: front\n")
    assert "0.05 m (--resolution)" in run("map.pgm -o a.yaml")


def test_an_image_with_a_map_yaml_beside_it_is_a_map(run):
    trunks = np.zeros((400, 500), np.uint8)
    for x, y in product(range(50, 500, 60), range(50, 400, 80)):
        cv2.circle(trunks, (x, y), 3, 100, -1)
    orchard = Grid(trunks, 0.04, (5, -2, 0))
    save_map(orchard, "orchard.yaml")
    assert "as orchard.yaml describes it" in run("orchard.pgm -o a.yaml")
    assert load_map("a.yaml") == orchard
    cv2.imwrite("orchard.png", cv2.imread("orchard.pgm"))
    assert "map image," in run("orchard.png -o a.yaml")


def test_the_summary_tells_what_is_open_and_what_finishing_removed(run, room):
    cells = np.pad(room.cells, ((0, 0), (0, 60)), constant_values=-1)
    cells[40:60, 100:170] = 0  # a door, and a view of 3 m2 through it
    save_map(room.with_cells(cells), "door.yaml")
    assert re.search(r"2\d\.\d% of the outline is open.*--finish", run("door.yaml -o a.yaml"))
    assert "m2 of floor removed; 0.0% of the" in run("door.yaml -o a.yaml --finish")
    summary = json.loads(run("door.yaml -o a.yaml --finish --json"))
    assert summary["floor_area_removed"] == pytest.approx(3, abs=0.15)
    assert summary["floor_area"] == pytest.approx(21.3, abs=0.1)


@pytest.mark.parametrize(("shade", "value"), [(140, 100), (205, 0)], ids=["wall", "streak"])
@pytest.mark.parametrize("negate", [0, 1])
def test_a_faint_wall_is_no_streak(run, shade, value, negate):
    pixels = cv2.imread("map.pgm", cv2.IMREAD_GRAYSCALE)
    pixels[20:60, 60] = shade
    cv2.imwrite("map.pgm", ~pixels if negate else pixels)
    Path("map.yaml").write_text(
        Path("map.yaml").read_text().replace("negate: 0", f"negate: {negate}")
    )
    run("map.yaml -o a.yaml")
    assert (load_map("a.yaml").cells[45:75, 60] == value).all()


def test_several_maps_keep_apart_and_outlast_a_bad_one(run, room):
    for folder in "ab":
        save_map(room, f"{folder}/map.yaml")
    assert "1 of 3" in run("a/map.yaml gone.yaml b/map.yaml -o out --report out/r.png", code=1)
    assert {path.name for path in Path("out").iterdir()} == {
        name.format(folder)
        for folder in "ab"
        for name in ("{}_map.yaml", "{}_map.pgm", "r_{}_map.png")
    }
    assert len(json.loads(run("a/map.yaml b/map.yaml -o out --json"))) == 2


def test_an_existing_folder_may_be_named_like_a_map(run, room):
    save_map(room, "other.yaml")
    Path("all.yaml").mkdir()
    run("map.yaml other.yaml -o all.yaml")
    assert Path("all.yaml/other.yaml").exists()


def test_a_folder_may_have_a_dot_in_its_name(run, room):
    save_map(room, "other.yaml")
    run("map.yaml other.yaml -o maps.v2")
    Path("maps.v2/map.yaml").unlink()
    run("map.yaml -o maps.v2")
    assert load_map("maps.v2/map.yaml") == load_map("maps.v2/other.yaml")


@pytest.mark.parametrize(
    ("paper", "paint"),
    [([0], [255]), ([0, 0, 0, 255], [255] * 4), ([0] * 4, [0, 0, 0, 255])],
    ids=["white on black", "the same with alpha", "paint on a clear layer"],
)
def test_protect(run, paper, paint):
    mask = np.full((100, 120, len(paper)), paper, np.uint8)
    mask[50:] = paint  # the picture's lower half
    cv2.imwrite("mask.png", mask)
    assert "6,000 cells protected" in run("map.yaml -o clean.yaml --protect mask.png")
    cells = load_map("clean.yaml").cells
    assert (cells[LOW_SPECK], cells[HIGH_SPECK]) == (100, 0)


@pytest.mark.parametrize(
    ("shape", "shade", "cause"),
    [((10, 20), 255, "is 20 x 10, but the map 120 x 100"), ((100, 120), 0, "protects nothing")],
)
def test_a_mask_that_cannot_be_meant_is_refused(run, shape, shade, cause):
    cv2.imwrite("mask.png", np.full(shape, shade, np.uint8))
    assert cause in run("map.yaml -o a.yaml --protect mask.png", code=1)


def test_straighten_prints_the_transform(run):
    summary = json.loads(run("map.yaml -o clean.yaml --straighten --json"))
    assert summary["transform"]["yaw"] == pytest.approx(-0.3, abs=0.005)
    assert load_map("clean.yaml").origin.yaw == 0
    assert "degrees" in run("map.yaml -o clean.yaml --straighten")


@pytest.mark.parametrize(
    "words",
    [
        "map.yaml -o map.yaml",
        "map.yaml -o map.yml",
        "map.yaml -o .",
        "map.yaml -o link.yaml",
        "map.pgm -o map.yaml",
        "map.yaml -o out.yaml --report map.pgm",
        "map.yaml -o out.yaml --protect mask.png --report mask.png",
        "map.yaml -o out.png --report out.png",
        "other/plan.yaml -o map.yaml",
    ],
)
def test_never_writes_over_an_input(run, words):
    Path("link.pgm").symlink_to("map.pgm")
    cv2.imwrite("mask.png", np.full((100, 120), 255, np.uint8))
    Path("other").mkdir()
    Path("other/plan.yaml").write_text(
        Path("map.yaml").read_text().replace("map.pgm", "../map.pgm")
    )
    before = {path: path.read_bytes() for path in Path().rglob("*.*")}
    run(words, code=1)
    assert {path: path.read_bytes() for path in Path().rglob("*.*")} == before


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("gone.yaml -o a.yaml", "gone.yaml: cannot be read (No such file"),
        ("gone.mcap -o a.yaml", "gone.mcap"),
        (f"{'long' * 99} -o a.yaml", "too long"),
        ("empty -o a.yaml", "empty: holds neither"),
        (". -o empty/a.yaml", "is a map"),
        ("map.yaml -o a.txt", "a.txt: a map's name must end in"),
        ("map.yaml -o map.pgm/a.yaml", "cannot be written"),
        (f"map.yaml -o {'long' * 99}.yaml", "too long"),
        ("map.yaml -o a.yaml --report a.pdf", "a.pdf"),
        ("map.yaml -o a.yaml --protect empty/../gone.png", "gone.png"),
        ("map.yaml -o a.yaml --write-bag copy", "needs a bag"),
        ("map.pgm -o a.yaml --resolution 0", "resolution must be from"),
        ("map.yaml map.pgm -o a.yaml", "-o names a folder"),
        ("map.yaml gone.yaml -o out --write-bag copy", "with several inputs"),
        ("map.yaml gone.yaml -o out --trajectory poses", "with several inputs"),
        ("map.pgm -o a.yaml --picture scan", "map.pgm: the picture is not a rendered scan"),
    ],
    ids=lambda value: value[:30],
)
def test_bad_input_gets_one_line(run, words, cause):
    Path("empty").mkdir()
    (line,) = run(words, code=1).splitlines()
    assert cause in line
    assert not list(Path().rglob("a.*"))


def test_rendered_scans_are_told_from_maps(run, caplog):
    write_frames(6)
    assert "rendered scans," in run("frames -o a.yaml")
    assert "rendered scan," in run("frames/0.png -o a.yaml")
    assert "the view moves" not in caplog.text
    assert "map image," in run("frames/0.png -o a.yaml --picture map")
    cv2.imwrite("walls.png", np.minimum(cv2.imread("frames/0.png"), 205))  # the grey of unknown
    assert "map image," in run("walls.png -o a.yaml")
    plan = np.where(cv2.imread("map.pgm", cv2.IMREAD_GRAYSCALE) == 0, 0, 255).astype(np.uint8)
    plan[20:80:5, 20:100:9] = 0
    cv2.imwrite("plan.png", plan)
    assert "map image," in run("plan.png -o a.yaml")


def test_of_a_view_that_moves_only_the_last_picture_is_used(run, caplog):
    write_frames(5)
    cv2.imwrite("frames/5.png", np.rot90(cv2.imread("frames/4.png")))
    assert "rendered scan," in run("frames -o a.yaml")
    assert "the view moves" in caplog.text


def test_of_a_long_stream_the_end_is_used(run):
    Path("frames").mkdir()
    for index in range(HISTORY + 1):
        cv2.imwrite(f"frames/{index}.png", 255 * np.eye(30, dtype=np.uint8))
    assert f"last {HISTORY} rendered scans" in run("frames -o a.yaml")


def test_frames_of_unequal_size(run):
    write_frames(2)
    cv2.imwrite("frames/2.png", np.full((9, 9), 255, np.uint8))
    assert "2.png: differs in size from 0.png" in run("frames -o a.yaml", code=1)


def test_a_saved_map_needs_no_heavy_import():
    script = (
        "import sys; from rpca_map_cleaner.cli.main import main;"
        "assert main(['clean', 'map.yaml', '-o', 'a.yaml']) == 0;"
        "assert not {'rosbags', 'tqdm', 'matplotlib'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script], check=True)


def test_the_yaml_of_a_bare_image_is_not_overwritten(run, room):
    assert "would overwrite the input map.yaml" in run("map.pgm -o map.png", code=1)
    assert load_map("map.yaml") == room
