"""The node with a `base_map`."""

from pathlib import Path

import numpy as np
import pytest
from nav_msgs.msg import OccupancyGrid
from ros_rig import Robot, drive

from rpca_map_cleaner import Grid, clean, load_map, save_map
from rpca_map_cleaner.cleaning.edits.entries import Edits
from rpca_map_cleaner.cleaning.masks import grow
from rpca_map_cleaner.formats.edits import edits_path_of, own_edits, save_edited
from rpca_map_cleaner.formats.messages import grid_from_message
from rpca_map_cleaner.grid import FREE, OCCUPIED
from rpca_map_cleaner.ros.messages import tf_message
from rpca_map_cleaner.scan import stamp_seconds
from rpca_map_cleaner.sim.buildings import office
from rpca_map_cleaner.sim.lidar import NO_FAULTS
from rpca_map_cleaner.sim.routes import tour
from rpca_map_cleaner.sim.survey import surveyed_map
from rpca_map_cleaner.transforms import Rigid, Transform


def localised(pairs, error=(0, 0)):
    """Add the link that AMCL publishes."""
    for poses, scan in pairs:
        stamps = [stamp_seconds(link.header) for link in poses.transforms]
        links = (Transform(stamp, "map", "odom", Rigid((*error, 0))) for stamp in stamps)
        poses.transforms.extend(tf_message(*links).transforms)
        yield poses, scan


@pytest.fixture
def crate(tmp_path):
    """Saves base.yaml: the office, with a crate that has gone since. Gives the crate's cells."""
    base = clean(surveyed_map(office(), NO_FAULTS)).grid
    column, row = base.to_cells(tour(office()).at(np.array([3.0]))[0, :2]).astype(int)
    cells = np.zeros(base.cells.shape, bool)
    cells[row - 4 : row + 4, column - 4 : column + 4] = True
    save_map(base.with_cells(np.where(cells, OCCUPIED, base.cells)), tmp_path / "base.yaml")
    return cells


def test_the_node_keeps_its_base_current_until_localisation_is_lost(start_cleaner, crate, tmp_path):
    path = tmp_path / "base.yaml"
    base, files = load_map(path), {file: file.read_bytes() for file in tmp_path.glob("base.*")}
    cleaner = start_cleaner(input="scan", base_map=str(path), output_dir=str(tmp_path))
    first = cleaner.wait_for_map(lambda grid: np.array_equal(grid.cells, base.cells))
    assert first.header.frame_id == "map"

    robot, pairs = Robot(cleaner), list(drive(320))
    robot.mount_lidar()
    robot.play(localised(pairs[:200]))
    cleaner.wait_for_map(
        lambda grid: grid.cells.shape == crate.shape and (grid.cells[crate] == FREE).all(),
        "the crate to go",
    )

    robot.play(localised(pairs[200:], (2.5, 1.5)))
    cleaner.wait_for_log("localisation may be lost")
    saved, stood = load_map(Path(cleaner.call("save").message)), base.cells == OCCUPIED
    assert saved.origin == pytest.approx(base.origin)
    assert (saved.cells[crate] == FREE).all()
    assert (saved.cells[stood & ~crate] == OCCUPIED).all()
    # Someone may have stood still; a wall at the wrong pose would be hundreds of cells.
    assert ((saved.cells == OCCUPIED) & ~grow(stood, 3)).sum() < 50
    assert files == {file: file.read_bytes() for file in tmp_path.glob("base.*")}

    assert cleaner.call("reset").success
    cleaner.wait_for_map(lambda grid: np.array_equal(grid.cells, base.cells), "the base again")


@pytest.mark.parametrize("yaw", [0, 0.5])
def test_a_reviewed_base_keeps_its_drawn_wall_and_hands_it_on(start_cleaner, crate, tmp_path, yaw):
    plain, path = load_map(tmp_path / "base.yaml"), tmp_path / "final.yaml"
    turned = Grid(plain.cells, plain.resolution, plain.origin._replace(yaw=yaw))
    wall = turned.to_world(np.argwhere(crate)[[0, 7], ::-1] + 0.5).tolist()
    edits = Edits.of({"edits": [{"wall": wall}, {"keepout": [*wall, [0, 0]]}]})
    save_edited(turned, None, path, edits, finished=False, edits_path=edits_path_of(path))
    cleaner = start_cleaner(input="scan", base_map=str(path), output_dir=str(tmp_path))
    masks, robot = cleaner.rig.listen(OccupancyGrid, "map_keepout"), Robot(cleaner)
    robot.mount_lidar()
    robot.play(localised(drive(200)))
    cleaner.wait_for_map(
        lambda grid: grid.cells.shape == crate.shape and (grid.cells[crate] == FREE).sum() == 56,
        "the crate to go, but for its drawn side",
    )
    cleaner.rig.wait("the mask", lambda: masks)
    handed_on = own_edits(Path(cleaner.call("save").message))
    assert [edit.kind for edit in handed_on.entries] == ["wall", "keepout"]


def test_a_base_that_cannot_be_read_is_named_and_can_be_replaced(start_cleaner, tmp_path):
    cleaner = start_cleaner(input="scan", base_map="~nobody_here/lost.yaml")
    cleaner.wait_for_warning("base_map", "lost.yaml")
    assert not cleaner.maps
    assert "needs the parameter input" in cleaner.set(input="map").reason

    save_map(Grid([[0, 100]], 0.5, (1, 2, 0.5)), tmp_path / "turned.yaml")
    assert cleaner.set(base_map=str(tmp_path / "turned.yaml")).successful
    grid = grid_from_message(cleaner.wait_for_map(lambda grid: grid.cells.size == 2))
    assert grid.origin == (1, 2, 0)  # as Nav2 takes it
    cleaner.wait_for_log("ignore the yaw")
