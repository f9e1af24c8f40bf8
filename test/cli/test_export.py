import json
import os
import subprocess
import sys
from xml.etree import ElementTree

import cv2
import numpy as np
import pytest
from scenes import Scene

from rpca_map_cleaner import Settings, clean, load_map, save_map
from rpca_map_cleaner.cleaning.edits.entries import NO_EDITS
from rpca_map_cleaner.cleaning.masks import grow
from rpca_map_cleaner.cleaning.straighten import turned
from rpca_map_cleaner.cli.main import main
from rpca_map_cleaner.evidence.source import Source
from rpca_map_cleaner.formats.maps import Stage, stage_of
from rpca_map_cleaner.formats.shades import to_shades
from rpca_map_cleaner.gazebo.heightmap import sample_heights
from rpca_map_cleaner.gazebo.solids import interiors
from rpca_map_cleaner.grid import FREE, OCCUPIED, UNKNOWN, Grid, Pose
from rpca_map_cleaner.reports.changes import open_share
from rpca_map_cleaner.review.workbench import Workbench


def room(origin=(2, -3, 0.6)):
    """An L of walls with a speck beside it, and one unknown corner."""
    cells = np.full((60, 90), FREE)
    cells[5:7, 5:80] = cells[5:50, 5:7] = cells[30, 40] = OCCUPIED
    cells[45:, 70:] = UNKNOWN
    return Grid(cells, 0.05, origin)


@pytest.fixture
def export(tmp_path, capsys):
    """Run the command on a grid or a file, and return its message if it fails."""

    def run(source, *flags, folder=tmp_path / "out"):
        if isinstance(source, Grid):
            save_map(source, tmp_path / "room.yaml")
            source = tmp_path / "room.yaml"
        code = main(["export", str(source), "-o", str(folder), *flags])
        errors = capsys.readouterr().err
        assert errors or not code
        return errors if code else ""

    return run


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def terrain_heights(folder, points):
    """Read the heightmap's visual at map-frame points, as Gazebo lays it out."""
    shape = ElementTree.parse(folder / "world.sdf").find(".//visual//heightmap")
    size, place = (np.array(shape.findtext(key).split(), float) for key in ("size", "pos"))
    samples = cv2.imread(str(folder / shape.findtext("uri")), cv2.IMREAD_UNCHANGED)
    side = len(samples)
    assert samples.shape == (side, side)
    assert np.log2(side - 1).is_integer()
    shares = (points - place[:2]) / size[:2] * (1, -1) + 0.5
    columns, rows = np.rint(shares * (side - 1)).astype(int).clip(0, side - 1).T
    return samples[rows, columns] / samples.max() * size[2] + place[2]


def hall():
    """A room with a view out of it, a hollow pillar, a double wall, and a speck."""
    scene = Scene(side=16).room(-4, -3, 4, 3)
    scene.fan(4, 1)
    for box in ((-2, -1, -0.5, 0.5), (1.5, 1, 1.9, 3)):
        scene.room(*box).area([box[:2], (box[2], box[1]), box[2:], (box[0], box[3])], OCCUPIED)
    scene.area([(-1.95, -0.95), (-0.55, -0.95), (-0.55, 0.45), (-1.95, 0.45)], UNKNOWN)
    scene.area([(1.55, 1.05), (1.85, 1.05), (1.85, 3), (1.55, 3)], UNKNOWN)
    scene.dots([(2, -2)])
    return Grid(scene.cells, 0.05, (-8, -8, 0))


def start_of(folder):
    pose = ElementTree.parse(folder / "world.sdf").findtext(".//model[@name='robot']/pose")
    return [float(pose.split()[index]) for index in (0, 1, 5)]


def test_the_map_is_finished_unless_asked_otherwise(export, tmp_path):
    wanted = {
        (): clean(hall(), Settings(finish=True)).grid,
        ("--no-finish",): clean(hall()).grid,
        ("--no-clean",): hall(),
    }
    for flags, grid in wanted.items():
        assert not export(hall(), *flags)
        assert [load_map(tmp_path / "out/map.yaml") == each for each in wanted.values()].count(
            True
        ) == 1
        assert load_map(tmp_path / "out/map.yaml") == grid
        assert stage_of(tmp_path / "out/map.yaml").finished == (not flags)
    assert set(contents(tmp_path / "out")) == {"world.sdf", "walls.stl", "map.yaml", "map.pgm"}


@pytest.mark.parametrize(
    ("flags", "height"), [((), 1), (("--no-finish",), 1), (("--no-clean",), 0)]
)
def test_walls_and_pillars_are_solid_but_the_outdoors_is_not(export, tmp_path, flags, height):
    assert not export(hall(), "--format=heightmap", *flags)
    inner, outer = np.array([[-1.2, -0.2], [1.7, 2]]), np.array([[0, 3.3], [-4.2, 0], [0, -2]])
    assert terrain_heights(tmp_path / "out", inner) == pytest.approx(height, abs=0.01)
    assert terrain_heights(tmp_path / "out", outer) == pytest.approx(0, abs=0.01)


def test_no_yard_no_margin_and_no_shadow_on_the_floor_is_filled():
    scene = Scene(side=13).room(-6, -6, 6, 6).room(-5, -2, 0, 2)
    scene.area([(-4.95, -1.95), (-0.05, -1.95), (-0.05, 1.95), (-4.95, 1.95)], UNKNOWN)
    scene.area([(2, 0), (2.5, 0), (2.5, 0.5), (2, 0.5)], UNKNOWN)
    scene.line((2, 0), (2.5, 0))
    assert not interiors(scene.grid).any()


def test_it_takes_the_flags_of_clean_and_says_what_it_changed(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    save_map(turned(hall(), Pose(yaw=0.2)), "hall.yaml")
    mask = np.zeros(load_map("hall.yaml").cells.shape, np.uint8)
    cv2.imwrite("mask.png", cv2.rectangle(mask, (0, 0), (9, 9), 255, -1))
    flags = ["hall.yaml", "--straighten", "--protect=mask.png", "--max-gap=1", "--json"]
    assert main(["clean", *flags, "--finish", "-o", "map.yaml", "--report=a.png"]) == 0
    cleaned = json.loads(capsys.readouterr().out)
    assert main(["export", *flags, "-o", "out", "--report=b.png"]) == 0
    extra = {"output": "out/map.yaml", "sdf": "out/world.sdf", "start": None}
    assert json.loads(capsys.readouterr().out) == cleaned | extra
    assert load_map("out/map.yaml") == load_map("map.yaml")
    assert (tmp_path / "a.png").read_bytes() == (tmp_path / "b.png").read_bytes()
    assert main(["export", "hall.yaml", "-o", "out", "--start", "-1", "-2.5", "3"]) == 0
    printed = capsys.readouterr().out
    assert "m2 of floor removed" in printed
    assert "cells inside walls filled" in printed
    assert "starts at x -1, y -2.5, yaw 3" in printed
    assert start_of(tmp_path / "out") == [-1, -2.5, 3]


def test_the_summary_is_of_the_map_and_the_robot_of_the_world(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    save_map(hall(), "hall.yaml")
    assert not main(["export", "hall.yaml", "-o", "out", "--no-clean", "--json", "--robot"])
    summary, grid = json.loads(capsys.readouterr().out), load_map(tmp_path / "out/map.yaml")
    assert (summary["height"], summary["width"]) == grid.cells.shape
    assert [summary["start"][key] for key in ("x", "y", "yaw")] == pytest.approx(
        start_of(tmp_path / "out")
    )


@pytest.mark.parametrize(
    ("flag", "advice"),
    [
        ("--gazebo=classic", ["gazebo out/world.sdf"]),
        ("--robot", ["gz sim -r out/world.sdf", "ros2 launch rpca_map_cleaner gazebo.launch.py"]),
        ("--model", []),
    ],
)
def test_it_says_how_to_open_the_world(tmp_path, monkeypatch, capsys, flag, advice):
    monkeypatch.chdir(tmp_path)
    save_map(hall(), "hall.yaml")
    assert not main(["export", "hall.yaml", "-o", "out", "--no-clean", flag])
    for line, words in zip(capsys.readouterr().out.splitlines()[2:], advice, strict=True):
        assert words in line


def test_a_finished_map_stays_as_it_is_until_it_is_painted_on(export, tmp_path):
    save_map(hall(), tmp_path / "hall.yaml")
    (tmp_path / "speck.yaml").write_text("edits: [keep: [[1, -2.5], [3, -2.5], [2, -1]]]")
    final, flags = tmp_path / "final.yaml", [f"--edits={tmp_path}/speck.yaml", "--finish"]
    assert main(["clean", str(tmp_path / "hall.yaml"), "-o", str(final), *flags]) == 0
    for flags in ([], ["--finish", "--robot-radius=0.2"]):
        assert not export(final, *flags)
        assert load_map(tmp_path / "out/map.yaml") == load_map(final)
    assert not export(final, "--max-speck=0.2")
    assert load_map(tmp_path / "out/map.yaml") != load_map(final)
    cv2.imwrite(str(tmp_path / "final.pgm"), to_shades(hall().cells))
    assert not export(final)
    assert open_share(load_map(tmp_path / "out/map.yaml")) == 0


def test_a_finished_map_is_cleaned_again_only_for_a_report_or_edits(export, tmp_path):
    final = tmp_path / "final.yaml"
    save_map(hall(), final, stage=Stage(finished=True))
    script = (
        "import sys; from rpca_map_cleaner.cli.main import main;"
        "assert main(sys.argv[1:]) == 0;"
        "assert 'scipy' not in sys.modules"  # which no cleaning does without
    )
    subprocess.run(
        [sys.executable, "-c", script, "export", final, "-o", tmp_path / "a"], check=True
    )
    assert not export(final, f"--report={tmp_path}/report.png")
    assert contents(tmp_path / "out") == contents(tmp_path / "a")
    top = cv2.imread(str(tmp_path / "report.png"), cv2.IMREAD_GRAYSCALE)[50:300]
    assert np.array_split(top, 3, axis=1)[1][:, 50:-50].min() < 50  # L holds the walls
    (tmp_path / "edits.yaml").write_text("edits: [wall: [[0, -2], [1, -2]]]")
    assert not export(final, f"--edits={tmp_path}/edits.yaml")
    assert load_map(tmp_path / "out/map.yaml") != hall()


def test_a_reviewed_map_is_finished_with_its_edits(export, tmp_path):
    paths = tmp_path / "final.yaml", tmp_path / "final_edits.yaml"
    edits = [{"inside": [6, 0]}, {"keepout": [[0, 0], [1, 0], [1, 1]]}]
    Workbench("hall", Source(hall()), NO_EDITS, *paths).save(
        {"edits": edits, "settings": {}, "revision": ""}
    )
    assert not export(paths[0])
    exported = load_map(tmp_path / "out/map.yaml")
    assert (exported.cells[160, 280], open_share(exported)) == (FREE, 0)
    assert load_map(tmp_path / "out/map_keepout.yaml").cells.any()
    (tmp_path / "none.yaml").write_text("edits: []")
    assert not export(paths[0], f"--edits={tmp_path}/none.yaml")
    assert not load_map(tmp_path / "out/map_keepout.yaml").cells.any()
    save_map(hall(), paths[0])  # another map of that name, which those edits are not for
    assert not export(paths[0])
    assert load_map(tmp_path / "out/map.yaml").cells[160, 280] == UNKNOWN


@pytest.mark.parametrize("flags", [[], ["--edits=a_edits.yaml", "--straighten"]])
def test_edits_beside_a_map_that_are_not_its_own_are_left(export, tmp_path, monkeypatch, flags):
    monkeypatch.chdir(tmp_path)
    save_map(room(), "room.yaml")
    (tmp_path / "a_edits.yaml").write_text("edits: [keepout: [[2, -1], [3, -1], [3, 0]]]")
    assert not main(["clean", "room.yaml", "-o", "a.yaml", *flags])
    assert not export("a.yaml")
    assert not (tmp_path / "out/map_keepout.yaml").exists()


def test_a_review_that_erased_the_walls_it_began_with_still_applies(export, tmp_path):
    paths = tmp_path / "final.yaml", tmp_path / "final_edits.yaml"
    edits = [{"floor": [[-5, -4], [1, -4], [1, 4], [-5, 4]]}]
    Workbench("hall", Source(hall()), NO_EDITS, *paths).save(
        {"edits": edits, "settings": {}, "revision": ""}
    )
    assert not export(paths[0])


def test_the_map_of_a_turned_origin_has_no_yaw_and_lies_on_the_walls(export, tmp_path):
    assert not export(room(), "--no-clean", "--format=heightmap")
    grid = load_map(tmp_path / "out/map.yaml")
    walls = grid.cells == OCCUPIED
    cores, floor = (grid.to_world(np.argwhere(m)[:, ::-1] + 0.5) for m in (walls, ~grow(walls)))
    assert grid.origin.yaw == 0
    assert terrain_heights(tmp_path / "out", floor).max() < 0.01
    assert terrain_heights(tmp_path / "out", cores).mean() > 0.8  # the rest are cells on a face


def test_unknown_can_be_solid_and_the_map_follows(export, tmp_path):
    assert not export(room((2, -3, 0)), "--no-clean", "--unknown-solid")
    matching = load_map(tmp_path / "out/map.yaml").cells
    assert np.array_equal(matching, np.where(room().cells == FREE, FREE, OCCUPIED))


def test_a_heightmap_lands_on_the_map(export, tmp_path):
    grid = room()
    flags = "--no-clean", "--format=heightmap", "--wall-height=2"
    assert not export(grid, *flags)
    centres = grid.to_world(np.argwhere(np.ones_like(grid.cells))[:, ::-1] + 0.5)
    expected = 2 * (grid.cells == OCCUPIED).ravel()
    assert terrain_heights(tmp_path / "out", centres) == pytest.approx(expected, abs=0.01)


def test_no_turned_cell_falls_between_the_samples_of_a_wide_heightmap():
    """At this width there is one sample to a cell."""
    cells = np.zeros((1, 3000), np.uint8)
    cells[:, ::5] = 255
    heightmap = sample_heights(cells, Grid(cells // 255, 0.05, (0, 0, 0.7)), smooth=False)
    assert cv2.connectedComponents(heightmap.samples)[0] - 1 == np.count_nonzero(cells)


def test_a_relief_slopes_between_its_cells():
    cells = np.array([[200, 100]], np.uint8)
    samples = sample_heights(cells, Grid(cells // 2, 0.05), smooth=True).samples
    assert len(np.unique(samples)) > 3


def test_a_relief_keeps_grey_levels_with_dark_high(export, tmp_path):
    picture = np.full((40, 60), 255, np.uint8)
    picture[:20, :20], picture[20:, 40:] = 51, 153
    cv2.imwrite(str(tmp_path / "low rank.png"), picture)
    assert not export(tmp_path / "low rank.png", "--relief", "--resolution=0.1", "--robot")
    heights = terrain_heights(tmp_path / "out", np.array([[1, 3], [5, 1], [3, 2]]))
    assert heights == pytest.approx([0.8, 0.4, 0], abs=0.01)


def test_the_robot_starts_indoors_though_the_outdoors_is_free(export, tmp_path):
    cells = np.full((200, 200), FREE, np.uint8)
    cv2.rectangle(cells, (10, 10), (40, 40), OCCUPIED)
    assert not export(Grid(cells, 0.05), "--no-clean", "--robot")
    assert start_of(tmp_path / "out") == pytest.approx([1.275, 1.275, 0])


def test_a_model_folder_keeps_its_name_as_text(export, tmp_path):
    folder = tmp_path / "R&D <floor 2> é"
    assert not export(room(), "--model", folder=folder)
    config = ElementTree.parse(folder / "model.config")
    assert config.findtext("name") == folder.name
    assert (folder / ElementTree.parse(folder / config.findtext("sdf")).findtext(".//uri")).exists()


@pytest.mark.parametrize(
    ("grid", "flags", "cause"),
    [
        (Grid(np.full((9, 9), FREE), 0.05), ["--no-finish"], "room.yaml: the map has no walls"),
        (Grid(np.full((9, 9), OCCUPIED), 0.05), ["--robot"], "no free place"),
        (room((5e5, 4e6, 0)), [], "move its origin"),
        (room(), ["--format=heightmap", "--gazebo=classic"], "export a mesh"),
        (hall(), ["--start", "-4", "0"], "the nearest is at -3.775 "),
        (hall(), ["--start", "0", "-16"], "no free floor"),
        (hall(), ["--start", "-16", "0"], "no free floor"),
        (hall(), ["--start", "0", "0", "--model"], "only the walls"),
        (Grid(np.full((1, 4200), OCCUPIED), 0.05), ["--format=heightmap"], "4097 samples"),
        (hall(), ["--start", "1"], "start must be X Y YAW"),
        (hall(), ["--no-clean", "--straighten"], "part of cleaning"),
        (Grid(np.tile([[0, 100], [100, 0]], (900, 900)), 0.05), ["--no-clean"], "too many"),
        (room(), ["--relief"], "needs a bare image"),
        (room(), ["--format=heightmap", "--simplify=0.1"], "a mesh only"),
        (room(), ["--model", "--robot"], "only the walls"),
        (room(), ["--wall-height=nan"], "wall_height must be"),
    ],
)
def test_refusals_name_the_cause_and_write_nothing(export, tmp_path, grid, flags, cause):
    assert cause in export(grid, *flags)
    assert not (tmp_path / "out").exists()


def test_no_map_of_the_user_is_overwritten(export, tmp_path):
    folder = tmp_path / "out"
    save_map(room((0, 0, 0)), folder / "map.yaml")
    before = contents(folder)
    assert "would overwrite the input" in export(folder / "map.yaml")
    assert "not from an earlier export" in export(room())
    assert contents(folder) == before


def test_an_earlier_export_is_no_leave_to_replace_other_files(export, tmp_path):
    folder = tmp_path / "out"
    assert not export(room(), "--no-clean", "--gazebo=classic", "--simplify=0.1")
    assert "would overwrite the input" in export(folder / "map.yaml", "--no-clean")
    assert "two results" in export(room(), "--format=heightmap", f"--report={folder}/normal.png")
    (folder / "map.yaml").write_text("amcl: mine")
    assert "is not a map" in export(room(), "--no-clean")


def test_the_report_of_an_export_replaces_only_a_report(export, tmp_path):
    (tmp_path / "photo.png").write_text("mine")
    assert "is not a report" in export(room(), f"--report={tmp_path}/photo.png")


def test_an_export_that_was_killed_before_its_world_can_be_repeated(export, tmp_path):
    assert not export(room())
    (tmp_path / "out/world.sdf").unlink()
    assert not export(room())


def test_no_world_of_the_user_is_overwritten(export, tmp_path):
    (tmp_path / "world.sdf").write_text("mine")
    assert "not from an earlier export" in export(room(), folder=tmp_path)
    assert (tmp_path / "world.sdf").read_text() == "mine"


def test_a_terrain_of_the_user_is_no_earlier_export(export, tmp_path):
    for name in ("heightmap.png", "world.sdf"):
        (tmp_path / name).write_text("mine")
    assert "not from an earlier export" in export(room(), folder=tmp_path)
    assert (tmp_path / "world.sdf").read_text() == "mine"


def test_an_export_folder_may_change_its_walls_but_keeps_the_users_pictures(export, tmp_path):
    assert not export(room())
    (tmp_path / "out/normal.png").write_text("mine")
    assert "normal.png: is not from an earlier export" in export(room(), "--format=heightmap")
    (tmp_path / "out/normal.png").unlink()
    for x, format in enumerate(["heightmap", "mesh", "heightmap"]):
        assert not export(room((x, 0, x)), f"--format={format}")


@pytest.mark.parametrize("place", ["0 0", "1 -2", "3 2", "-3 1"])
def test_a_start_on_the_corner_of_four_cells_is_on_the_floor(export, place):
    assert not export(hall(), "--no-clean", "--start", *place.split())


def test_a_model_is_not_mixed_into_an_exported_world(export):
    assert not export(room())
    assert "another kind of export" in export(room((0, 0, 0)), "--model")


@pytest.mark.parametrize("files_that_fit", range(4))
def test_a_full_disk_leaves_the_earlier_world(export, tmp_path, monkeypatch, files_that_fit):
    assert not export(room((0, 0, 0)))
    (tmp_path / "out/notes.txt").write_text("mine")
    before = contents(tmp_path / "out")
    save_map(room(), tmp_path / "turned.yaml")
    flushes = iter(range(files_that_fit))

    def fsync(descriptor):
        if next(flushes, None) is None:
            raise OSError(28, "No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", fsync)
        assert "No space left" in export(tmp_path / "turned.yaml")
    assert contents(tmp_path / "out") == before
    assert not export(tmp_path / "turned.yaml")
    assert contents(tmp_path / "out").keys() == before.keys()
