import os
from xml.etree import ElementTree

import cv2
import numpy as np
import pytest

from rpca_map_cleaner import clean, load_map, save_map
from rpca_map_cleaner.cli.main import main
from rpca_map_cleaner.grid import FREE, OCCUPIED, UNKNOWN, Grid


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


def test_the_map_is_cleaned_unless_asked_otherwise(export, tmp_path):
    assert not export(room())
    assert load_map(tmp_path / "out/map.yaml") == clean(room()).grid != room()
    assert not export(room(), "--no-clean")
    assert load_map(tmp_path / "out/map.yaml") == room()
    assert set(contents(tmp_path / "out")) == {"world.sdf", "walls.stl", "map.yaml", "map.pgm"}


def test_unknown_can_be_solid_and_the_map_follows(export, tmp_path):
    assert not export(room(), "--no-clean", "--unknown-solid")
    matching = load_map(tmp_path / "out/map.yaml").cells
    assert np.array_equal(matching, np.where(room().cells == FREE, FREE, OCCUPIED))


@pytest.mark.parametrize("gazebo", ["harmonic", "classic"])
def test_a_heightmap_lands_on_the_map(export, tmp_path, gazebo):
    grid = room()
    flags = "--no-clean", "--format=heightmap", "--wall-height=2", f"--gazebo={gazebo}"
    assert not export(grid, *flags)
    centres = grid.to_world(np.argwhere(np.ones_like(grid.cells))[:, ::-1] + 0.5)
    expected = 2 * (grid.cells == OCCUPIED).ravel()
    assert terrain_heights(tmp_path / "out", centres) == pytest.approx(expected, abs=0.01)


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
    pose = ElementTree.parse(tmp_path / "out/world.sdf").findtext(".//model[@name='robot']/pose")
    assert [float(word) for word in pose.split()[:2]] == pytest.approx([1.275, 1.275])


def test_a_model_folder_keeps_its_name_as_text(export, tmp_path):
    folder = tmp_path / "R&D <floor 2> é"
    assert not export(room(), "--model", folder=folder)
    config = ElementTree.parse(folder / "model.config")
    assert config.findtext("name") == folder.name
    assert (folder / ElementTree.parse(folder / config.findtext("sdf")).findtext(".//uri")).exists()


@pytest.mark.parametrize(
    ("grid", "flags", "cause"),
    [
        (Grid(np.full((9, 9), FREE), 0.05), [], "room.yaml: the map has no walls"),
        (Grid(np.full((9, 9), OCCUPIED), 0.05), ["--robot"], "no free place"),
        (room((5e5, 4e6, 0)), [], "move its origin"),
        (room((900, 0, 0)), ["--format=heightmap", "--gazebo=classic"], "export a mesh"),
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


def test_no_world_of_the_user_is_overwritten(export, tmp_path):
    (tmp_path / "world.sdf").write_text("mine")
    assert "not from an earlier export" in export(room(), folder=tmp_path)
    assert (tmp_path / "world.sdf").read_text() == "mine"


def test_a_terrain_of_the_user_is_no_earlier_export(export, tmp_path):
    for name in ("heightmap.png", "world.sdf"):
        (tmp_path / name).write_text("mine")
    assert "not from an earlier export" in export(room(), folder=tmp_path)
    assert (tmp_path / "world.sdf").read_text() == "mine"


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
