"""The launch files under the real launch and launch_ros, which only a sourced ROS has."""

import os
import re
import shutil
import subprocess
import sys
import uuid
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pytest
from ament_index_python import get_packages_with_prefixes
from diagnostic_msgs.msg import DiagnosticArray
from nav_msgs.msg import OccupancyGrid
from rcl_interfaces.srv import GetParameters
from ros_rig import drive, record
from sensor_msgs.msg import LaserScan

from rpca_map_cleaner import Grid, save_map
from rpca_map_cleaner.formats.messages import grid_from_message
from rpca_map_cleaner.gazebo.export import export_world
from rpca_map_cleaner.gazebo.settings import ExportSettings
from rpca_map_cleaner.ros.messages import grid_message, header_message
from rpca_map_cleaner.ros.sandbox import TIMEOUT, stop
from rpca_map_cleaner.ros.topics import LATCHED

pytest.importorskip("launch_ros", reason="needs the launch_ros of a sourced ROS")
pytest.importorskip("ros2launch")

PACKAGE = "rpca_map_cleaner"
CHECKOUT = Path(__file__).parents[2]
HAS_SLLIDAR = "AMENT_PREFIX_PATH" in os.environ and "sllidar_ros2" in get_packages_with_prefixes()


@pytest.fixture
def installed(tmp_path, monkeypatch):
    """This checkout, laid out as colcon would install it."""
    prefix = tmp_path / "install"
    index, programs = prefix / "share/ament_index/resource_index/packages", prefix / "lib" / PACKAGE
    for folder in (index, programs):
        folder.mkdir(parents=True)
    (index / PACKAGE).touch()
    for folder in ("launch", "config"):
        shutil.copytree(CHECKOUT / folder, prefix / "share" / PACKAGE / folder)
    for name in ("map_cleaner", "sim_lidar", "world_map"):
        (programs / name).write_text(
            f"#!{sys.executable}\nfrom {PACKAGE}.ros.main import {name}\n{name}()\n"
        )
        (programs / name).chmod(0o755)
    monkeypatch.setenv("AMENT_PREFIX_PATH", str(prefix), prepend=os.pathsep)
    monkeypatch.setenv("HOME", str(tmp_path))


@pytest.fixture
def launch(rig, installed, tmp_path):
    """Run `ros2 launch`, which must end without an error on Ctrl-C."""
    started = []

    def start(name, **arguments):
        words = [f"{key}:={value}" for key, value in arguments.items()]
        with (tmp_path / "log").open("wb") as log:
            started.append(rig.run(["ros2", "launch", "-n", PACKAGE, name, *words], log))

    yield start
    code, log = stop(*started), (tmp_path / "log").read_text()
    print(log)
    assert code == 0
    assert "[ERROR]" not in log


def parameter(rig, node, name):
    return rig.call(f"{node}/get_parameters", GetParameters, names=[name]).values[0]


def test_cleaner_takes_a_namespace_topics_a_parameter_file_and_sim_time(rig, launch, tmp_path):
    mine = tmp_path / "my parameters.yaml"
    mine.write_text("/**:\n  ros__parameters:\n    robot_radius: 0.3\n")
    topics = {"map_topic": "/slam/map", "map_clean_topic": "tidy"}
    launch(
        "cleaner.launch.py",
        namespace="robot1",
        params_file="~/my parameters.yaml",
        use_sim_time=True,
        **topics,
    )
    sent = grid_message(Grid([[0, 0], [-1, -1]], 0.05), header_message("map", 1))
    rig.node.create_publisher(OccupancyGrid, "/slam/map", LATCHED).publish(sent)
    maps = rig.listen(OccupancyGrid, "/robot1/tidy")
    assert rig.wait("a map", lambda: maps)[0].header == sent.header
    assert parameter(rig, "/robot1/map_cleaner", "robot_radius").double_value == 0.3
    assert parameter(rig, "/robot1/map_cleaner", "use_sim_time").bool_value


def test_cleaner_leaves_the_input_to_the_parameter_file(rig, launch, tmp_path):
    (tmp_path / "mine.yaml").write_text("/**:\n  ros__parameters:\n    input: image\n")
    launch("cleaner.launch.py", params_file=tmp_path / "mine.yaml")
    reports = rig.listen(DiagnosticArray, "/diagnostics", 10)
    assert "/scan_image" in rig.wait("a report", lambda: reports)[0].status[0].message


@pytest.mark.parametrize(
    ("source", "frame"), [("scan", "odom"), ("map", "odom"), ("image", "laser")]
)
def test_sim_feeds_each_input(rig, launch, source, frame):
    launch("sim.launch.py", namespace="robot1", input=source, speed=1, tf_topic="tf")
    maps = rig.listen(OccupancyGrid, "/robot1/map_clean")
    assert rig.wait("a map", lambda: maps)[0].header.frame_id == frame


def test_update_publishes_the_base_map_and_leaves_amcls_topic_alone(rig, launch, tmp_path):
    save_map(Grid([[0, 100], [-1, -1]], 0.05), tmp_path / "my base.yaml")
    launch("update.launch.py", base_map=tmp_path / "my base.yaml")
    maps = rig.listen(OccupancyGrid, "map_clean")
    assert list(rig.wait("a map", lambda: maps)[0].data) == [0, 100, -1, -1]
    assert rig.node.count_publishers("map") == 0


def test_lidar_starts_the_named_driver_and_cleans_its_scans(rig, launch):
    driver = {"driver_package": PACKAGE, "driver_executable": "sim_lidar"}
    launch("lidar.launch.py", scan_topic="front", serial_baudrate=256000, **driver)
    scans = rig.listen(LaserScan, "scan_clean", 10)
    rig.wait("a cleaned scan", lambda: scans)
    rig.wait("the driver on its topic", lambda: rig.node.count_publishers("front"))


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("lidar.launch.py driver_package:=absent_driver", "apt install ros-.*-absent-driver"),
        (f"lidar.launch.py driver_package:={PACKAGE}", "no executable rplidar_composition, only"),
        ("lidar.launch.py serial_baudrate:=fast", "serial_baudrate must be"),
        ("sim.launch.py rviz:=maybe", "rviz must be true or false"),
        # The namespace is checked with the arguments, not when its node starts after Nav2's.
        ("sim.launch.py namespace:=my-robot rviz:=maybe", "Invalid namespace"),
        ("sim.launch.py scan_topic:=my-scan", "topic name"),
        ("sim.launch.py input:=scans", "input must be one of"),
        ("sim.launch.py params_file:=~absent.yaml", "absent.yaml does not exist"),
        ("replay.launch.py bag:=absent", "absent does not exist"),
        ("update.launch.py base_map:=absent.yaml", "absent.yaml does not exist"),
        ("update.launch.py", "missing required argument 'base_map'"),
        ("gazebo.launch.py world:=~", "no such world"),
        pytest.param(
            "lidar.launch.py driver_package:=sllidar_ros2",
            "build .*Slamtec",
            marks=pytest.mark.skipif(HAS_SLLIDAR, reason="the driver is installed"),
        ),
        pytest.param(
            "sim.launch.py rviz:=true",
            "apt install ros-.*-rviz2",
            marks=pytest.mark.skipif(shutil.which("rviz2") is not None, reason="RViz is installed"),
        ),
    ],
)
@pytest.mark.usefixtures("rig", "installed")
def test_a_launch_that_cannot_work_names_the_cause_and_starts_nothing(words, cause):
    command = ["ros2", "launch", PACKAGE, *words.split()]
    done = subprocess.run(command, capture_output=True, text=True, timeout=TIMEOUT)
    assert done.returncode == 1
    assert re.search(cause, done.stdout + done.stderr)
    assert "process started" not in done.stdout


@pytest.mark.skipif(not find_spec("ros2bag") or not find_spec("rosbags"), reason="needs bag tools")
def test_replay_plays_a_bag_into_the_cleaner_on_its_time(rig, launch, tmp_path):
    launch("replay.launch.py", bag="~/" + Path(record(tmp_path / "my bag", drive(100))).name)
    maps = rig.listen(OccupancyGrid, "map_clean")
    rig.wait("a map", lambda: maps)
    assert parameter(rig, "map_cleaner", "use_sim_time").bool_value


def test_gazebo_runs_an_exported_world_into_the_cleaner(rig, tmp_path, monkeypatch, request):
    if not shutil.which("gz") or "ros_gz_bridge" not in get_packages_with_prefixes():
        pytest.skip("needs Gazebo and ros_gz_bridge")
    monkeypatch.setenv("GZ_IP", "127.0.0.1")
    monkeypatch.setenv("GZ_PARTITION", uuid.uuid4().hex)
    room = Grid(np.pad(np.zeros((40, 60), int), 1, constant_values=100), 0.05)
    export_world(room, tmp_path / "R&D <2>", ExportSettings(robot=True))
    launch = request.getfixturevalue("launch")
    launch(
        "gazebo.launch.py",
        world=tmp_path / "R&D <2>",
        gui=False,
        namespace="robot1",
        serve_map=True,
    )
    served = rig.listen(OccupancyGrid, "/robot1/map")
    assert grid_from_message(rig.wait("the map", lambda: served)[0]).cells.shape == room.cells.shape
    maps = rig.listen(OccupancyGrid, "/robot1/map_clean")
    rig.wait("the room's walls", lambda: maps and maps[-1].data.count(100) > 150)
    assert maps[-1].header.frame_id == "map"
