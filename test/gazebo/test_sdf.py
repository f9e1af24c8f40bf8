"""What each simulator needs of a world. test_simulator.py shows that it then works."""

from xml.etree import ElementTree

import cv2
import numpy as np
import pytest

from rpca_map_cleaner.gazebo import sdf
from rpca_map_cleaner.gazebo.export import export_world
from rpca_map_cleaner.gazebo.robot import robot_model
from rpca_map_cleaner.gazebo.settings import ExportSettings
from rpca_map_cleaner.grid import FREE, OCCUPIED, Grid, Pose

ROOM = Grid(np.pad(np.full((20, 20), FREE), 1, constant_values=OCCUPIED), 0.1)


def world_of(folder, **settings):
    export_world(ROOM, folder, ExportSettings(**settings))
    return ElementTree.parse(folder / "world.sdf").find("world")


def numbers(element, path):
    return [float(word) for word in element.findtext(path).split()]


@pytest.mark.parametrize(("gazebo", "has_systems"), [("harmonic", True), ("classic", False)])
def test_only_harmonic_is_given_systems(tmp_path, gazebo, has_systems):
    assert bool(world_of(tmp_path, gazebo=gazebo).findall("plugin")) == has_systems


@pytest.mark.parametrize(
    ("classic", "prefix", "sensor"),
    [
        (False, "gz-sim", "sensor[@type='gpu_lidar'][topic='scan']/lidar"),
        (True, "libgazebo_ros", "sensor[@type='ray'][plugin]/ray"),
    ],
)
def test_the_robot_has_the_lidar_and_the_plugins_of_its_simulator(classic, prefix, sensor):
    robot = ElementTree.fromstring(robot_model(Pose(), 0, classic))
    assert robot.find(f"link/{sensor}") is not None
    assert {plugin.get("filename")[: len(prefix)] for plugin in robot.iter("plugin")} == {prefix}


def test_a_heightmap_makes_up_for_gazebos_quirks(tmp_path):
    world = world_of(tmp_path, format="heightmap")
    walls = world.find("model[@name='walls']/link")
    collision, visual = (numbers(walls, f"{part}//size")[0] for part in ("collision", "visual"))
    samples = len(cv2.imread(str(tmp_path / sdf.HEIGHTS)))
    assert collision - collision / samples == pytest.approx(visual)  # Harmonic shrinks it so
    assert world.findtext("physics/dart/collision_detector") == "bullet"
    assert numbers(walls, "pose")[2] < 0  # level with the ground, its floor would flicker


def test_any_folder_name_gives_a_valid_model_config():
    assert ElementTree.fromstring(sdf.model_config("R&D\x1b <2>")).findtext("name") == "R&D <2>"
