"""The edits file, through the commands."""

import json
import os
from pathlib import Path

import cv2
import numpy as np
import pytest
from scenes import Scene

from rpca_map_cleaner import Grid, Settings, clean, load_map, save_map
from rpca_map_cleaner.cleaning.edits.entries import Edits
from rpca_map_cleaner.cleaning.edits.fingerprint import fingerprint_of
from rpca_map_cleaner.cli.main import main
from rpca_map_cleaner.formats.edits import encode_edits, load_edits
from rpca_map_cleaner.grid import FREE, OCCUPIED, UNKNOWN
from rpca_map_cleaner.sim import buildings, pictures, routes
from rpca_map_cleaner.sim.lidar import Faults, sweeps

EDITS = """\
version: 1
edits:
  - wall: [[-1.0, -1.0], [-1.0, 1e0]]  # glass
  - keepout: [[0, 0], [1, 0], [1, 1]]
"""


@pytest.fixture(autouse=True)
def room(tmp_path, monkeypatch):
    """Work in a folder with map.yaml, a turned room with a fan, and edits.yaml."""
    monkeypatch.chdir(tmp_path)
    scene = Scene(0.05, 20, side=14).room(-3, -2.5, 3, 2.5)
    scene.fan(3, 1)
    save_map(Grid(scene.cells, 0.05, (-7, -7, 0)), "map.yaml")
    Path("edits.yaml").write_text(EDITS)
    return load_map("map.yaml")


@pytest.fixture
def run(capsys):
    def run_command(words, code=0):
        assert main(words.split()) == code
        output = capsys.readouterr()
        return output.err if code else output.out

    return run_command


def at(grid, x, y):
    column, row = grid.to_cells(np.array([x, y])).astype(int)
    return grid.cells[row, column]


def test_the_command_the_export_and_python_agree(run, room):
    assert "2 edits; keep-outs in a_keepout.yaml" in run(
        "clean map.yaml -o a.yaml --edits edits.yaml"
    )
    run("export map.yaml -o world --edits edits.yaml --no-finish")
    result = clean(room, edits="edits.yaml")
    assert load_map("a.yaml") == load_map("world/map.yaml") == result.grid != clean(room).grid
    assert load_map("a_keepout.yaml") == load_map("world/map_keepout.yaml") == result.keepout
    assert set(np.unique(cv2.imread("a_keepout.pgm"))) == {0, 254}
    assert "--no-clean" in run("export map.yaml -o world --edits edits.yaml --no-clean", 1)


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("--edits edits.yaml", "a_keepout.yaml: is not a map"),
        ("--trajectory a_keepout.yaml", "is no trajectory"),
        ("--report other.png", "other.png: is not a report"),
    ],
)
def test_no_side_output_replaces_a_file_of_another_kind(run, room, flags, cause):
    Path("a_keepout.yaml").write_text("amcl: 1")
    save_map(room, "other.png")
    before = {path: path.read_bytes() for path in Path().iterdir()}
    assert cause in run(f"clean map.yaml -o a.yaml {flags}", 1)
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


def test_a_pipe_as_the_trajectory_is_not_read(run):
    os.mkfifo("pipe")
    assert "needs a bag" in run("clean map.yaml -o a.yaml --trajectory pipe", 1)


def test_a_mask_is_written_only_for_keepouts_and_never_left_stale(run):
    Path("none.yaml").write_text("version: 1\nedits:\n")
    run("clean map.yaml -o a.yaml --edits none.yaml")
    assert not Path("a_keepout.yaml").exists()
    for _ in range(2):
        run("clean map.yaml -o a.yaml --edits edits.yaml")
        assert load_map("a_keepout.yaml").cells.any()
    run("clean map.yaml -o a.yaml --edits none.yaml")
    assert not load_map("a_keepout.yaml").cells.any()


def test_an_export_touches_an_earlier_mask_only_if_it_is_given_edits(run):
    Path("none.yaml").write_text("edits: []")
    run("export map.yaml -o world --edits edits.yaml")
    run("export map.yaml -o world")
    assert load_map("world/map_keepout.yaml").cells.any()
    run("export map.yaml -o world --edits none.yaml")
    assert not load_map("world/map_keepout.yaml").cells.any()


def test_straightening_turns_the_edits_and_the_mask_with_the_map(run):
    summary = json.loads(run("clean map.yaml -o a.yaml --edits edits.yaml --straighten --json"))
    grid, mask = load_map("a.yaml"), load_map(summary["keepout"])
    assert (mask.origin, mask.cells.shape) == (grid.origin, grid.cells.shape)
    assert set(np.unique(mask.cells)) == {FREE, OCCUPIED}
    centre = mask.to_world(np.argwhere(mask.cells)[:, ::-1].mean(axis=0) + 0.5) @ (1, 1j)
    turn = np.exp(1j * summary["transform"]["yaw"])
    assert centre == pytest.approx((2 + 1j) / 3 * turn, abs=0.05)
    on_wall = (-0.975 + 0.025j) * turn
    assert at(grid, on_wall.real, on_wall.imag) == OCCUPIED


def test_stored_settings_apply_unless_a_flag_says_otherwise(run, room):
    Path("edits.yaml").write_text(EDITS + "settings: {finish: true}\n")
    run("clean map.yaml -o a.yaml --edits edits.yaml")
    run("clean map.yaml -o b.yaml --edits edits.yaml --no-finish")
    finished, plain = (clean(room, s, edits="edits.yaml").grid for s in (None, Settings()))
    assert load_map("a.yaml") == finished != plain == load_map("b.yaml")


def test_edits_of_another_frame_are_refused(run, room):
    Path("edits.yaml").write_bytes(encode_edits(Edits(fingerprint=fingerprint_of(room))))
    save_map(Grid(room.cells, 0.05, (-6, -7.5, 0)), "again.yaml")
    run("clean map.yaml -o a.yaml --edits edits.yaml")
    for command in ("clean", "review"):
        assert "do not fit" in run(f"{command} again.yaml -o b.yaml --edits edits.yaml", 1)
    assert not Path("b.yaml").exists()


def test_an_edit_off_the_map_is_noted(run, caplog):
    Path("edits.yaml").write_text(EDITS + "  - outside: [90, 0]\n")
    run("clean map.yaml -o a.yaml --edits edits.yaml")
    assert "edit 3, outside at [90.0, 0.0], covers no cell" in caplog.text


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (EDITS + "  - floor: [[0, 0], [1, 0]]\n", "edit 3"),
        (EDITS + "  - floor: [[0, 0], [1, 0]\n", "in line"),
        (EDITS.replace("version: 1", "version: 2"), "version 2"),
        (EDITS + "edit: []\n", "'edit' is no key"),
        (EDITS + "edits: []\n", "'edits' twice"),
        (EDITS + "    keepout: [[2, 2], [3, 2], [3, 3]]\n", "'keepout' twice"),
        (EDITS + "settings: {radius: 1}\n", "'radius' is no setting"),
        (EDITS + "settings: {robot_radius: 9}\n", "robot_radius must be"),
        (EDITS + "fingerprint: 7\n", "'fingerprint'"),
        (EDITS + "fingerprint: [[0, 0]]\n", "lost a point"),
        (EDITS + "  - inside: 2026-13-45\n", "not valid YAML"),
        (EDITS + "  - inside: !!python/name:os.system\n", "not valid YAML"),
        ("edits: {wall: []}", "must be a list"),
        ("image: map.pgm", "not an edits file"),
        ("", "not an edits file"),
    ],
)
def test_a_wrong_file_is_named_with_its_fault(run, text, words):
    Path("edits.yaml").write_text(text)
    message = run("clean map.yaml -o a.yaml --edits edits.yaml", 1)
    assert "edits.yaml: " in message
    assert words in message
    assert not Path("a.yaml").exists()


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_as_windows_saves_it_reads_the_same(encoding):
    Path("windows.yaml").write_text(EDITS.replace("  -", "\t-"), encoding, newline="\r\n")
    assert load_edits("windows.yaml") == load_edits("edits.yaml")


def test_edits_make_the_round_trip(room):
    edits = Edits(load_edits("edits.yaml").entries, Settings(0.25), ((1e-7, -2.5), (0, 1)))
    Path("again.yaml").write_bytes(encode_edits(edits))
    assert load_edits("again.yaml") == edits
    assert b"\n  - keepout: [[" in encode_edits(edits)  # a line for each, to be edited by hand
    assert b"\nedits: []\n" in encode_edits(Edits())


def test_no_output_replaces_the_edits_or_the_input(run, room):
    save_map(room, "b_keepout.yaml")
    assert "overwrite" in run("clean map.yaml -o edits.yaml --edits edits.yaml", 1)
    assert "overwrite" in run("clean b_keepout.yaml -o b.yaml --edits edits.yaml", 1)
    assert "overwrite" in run("review map.yaml -o map.yaml", 1)
    assert "overwrite" in run("review map.yaml -o c.yaml --edits map.yaml", 1)
    assert Path("edits.yaml").read_text() == EDITS


def test_for_a_recording_keep_means_the_uncleaned_map(run):
    pytest.importorskip("rosbags")
    from bench.recording import drive, write_bag

    world = buildings.office()
    write_bag(Path("bag"), drive(world, routes.tour(world), 6))
    Path("edits.yaml").write_text("edits: [keep: [[-99, -99], [99, -99], [99, 99], [-99, 99]]]")
    run("clean bag -o kept.yaml --edits edits.yaml")
    run("clean bag -o plain.yaml")
    run("export bag -o world --no-clean")
    assert load_map("kept.yaml") == load_map("world/map.yaml") != load_map("plain.yaml")


def test_a_rendered_scan_takes_edits(run):
    world = buildings.office()
    stream = sweeps(world, routes.Route.standing(routes.open_spot(world)), faults=Faults(0))
    cv2.imwrite("scan.png", pictures.render(next(stream).scan))
    Path("edits.yaml").write_text("edits: [unknown: [[0, 0], [1, 0], [0, 1]]]")
    run("clean scan.png -o a.yaml --edits edits.yaml")
    assert [at(load_map("a.yaml"), x, 0.2) for x in (0.2, -0.2)] == [UNKNOWN, FREE]
