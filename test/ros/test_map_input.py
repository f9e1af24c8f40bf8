import math
import signal
import subprocess
import sys
from array import array
from functools import cache
from pathlib import Path

import numpy as np
import pytest
from builtin_interfaces.msg import Time
from diagnostic_msgs.msg import DiagnosticStatus
from geometry_msgs.msg import Quaternion
from nav_msgs.msg import OccupancyGrid
from rcl_interfaces.srv import DescribeParameters
from rclpy.qos import QoSProfile, ReliabilityPolicy
from ros_rig import figure
from rosgraph_msgs.msg import Clock
from std_srvs.srv import Trigger
from tf2_msgs.msg import TFMessage

from rpca_map_cleaner import Grid, Settings, clean, load_map, save_map
from rpca_map_cleaner.cleaning.straighten import turned
from rpca_map_cleaner.formats.maps import stage_of
from rpca_map_cleaner.formats.messages import grid_from_message
from rpca_map_cleaner.grid import Pose
from rpca_map_cleaner.reports.changes import open_share
from rpca_map_cleaner.ros.messages import grid_message, header_message
from rpca_map_cleaner.ros.sandbox import TIMEOUT, stop
from rpca_map_cleaner.ros.settings import CLEANER_GROUPS
from rpca_map_cleaner.ros.topics import LATCHED
from rpca_map_cleaner.sim.buildings import office
from rpca_map_cleaner.sim.survey import surveyed_map


@cache
def noisy_map():
    return surveyed_map(office(0.3))


def cropped(margin):
    """The map as it might have been earlier: of another size, and with another origin."""
    return Grid(noisy_map().cells[margin:, 2 * margin :], 0.05, (0.013 * margin, -2.0, 0.0))


def message_of(grid, stamp=7.25):
    return grid_message(grid, header_message("map", stamp))


def wait_until_cleaned(cleaner, grid, settings=Settings()):  # noqa: B008
    expected = clean(grid, settings).grid.cells
    return cleaner.wait_for_map(lambda found: np.array_equal(found.cells, expected))


def test_a_map_latched_before_the_start_is_cleaned_as_the_library_does(rig, start_cleaner):
    cells = noisy_map().cells
    as_probabilities = np.select([cells == 100, cells == 0], [80, 10], -1)
    sent = message_of(Grid(as_probabilities, np.float32(1 / 30), (1.5, -2.25, 0.7)))
    sent.info.origin.position.z = 3.0
    turn = sent.info.origin.orientation
    turn.z, turn.w = -turn.z, -turn.w  # the same heading
    rig.node.create_publisher(OccupancyGrid, "map", LATCHED).publish(sent)
    cleaner = start_cleaner()

    cleaned = wait_until_cleaned(cleaner, grid_from_message(sent))
    noise = rig.wait("map_noise", lambda: cleaner.noise)[-1]
    assert cleaned.header == noise.header == sent.header
    assert cleaned.info == noise.info == sent.info
    assert set(cleaned.data) == {-1, 0, 100}
    changed = grid_from_message(cleaned).cells != cells
    assert changed.any()
    assert np.array_equal(grid_from_message(noise).cells, 100 * changed)

    latecomer = rig.listen(OccupancyGrid, "map_clean")
    assert rig.wait("the latched map", lambda: latecomer) == [cleaned]


def test_publishers_of_every_kind_can_come_and_go(rig, start_cleaner):
    cleaner = start_cleaner()
    best_effort = QoSProfile(depth=1, reliability=ReliabilityPolicy.BEST_EFFORT)
    for margin, qos in ((1, QoSProfile(depth=1)), (2, LATCHED), (150, best_effort)):
        publisher = cleaner.connect(OccupancyGrid, "map", qos)
        publisher.publish(message_of(cropped(margin)))
        wait_until_cleaned(cleaner, cropped(margin))
        rig.node.destroy_publisher(publisher)


def test_the_newest_of_a_flood_of_maps_wins_and_a_repeat_is_not_published(rig, start_cleaner):
    cleaner = start_cleaner()
    publisher = cleaner.connect(OccupancyGrid, "map", LATCHED)
    for message in [message_of(cropped(margin)) for margin in range(60)]:
        publisher.publish(message)
    assert grid_from_message(wait_until_cleaned(cleaner, cropped(59))).origin == cropped(59).origin
    before = cleaner.next_report()
    assert int(figure(before, "maps solved")) < 60

    cleaner.maps.clear()
    publisher.publish(message_of(cropped(59), stamp=99))
    received = figure(before, "messages received")
    after = cleaner.next_report(lambda status: figure(status, "messages received") != received)
    assert figure(after, "maps solved") == figure(before, "maps solved")
    assert not cleaner.maps


def test_silence_and_malformed_grids_are_reported_and_survived(start_cleaner):
    cleaner = start_cleaner(use_sim_time=True)  # with no clock, which must not stop the reports
    cleaner.wait_for_warning("no input on /map")
    publisher = cleaner.connect(OccupancyGrid, "map", LATCHED)
    short, flat, lost, twisted, wild, good = (message_of(cropped(100)) for _ in range(6))
    short.data = short.data[:-1]
    empty = OccupancyGrid()
    empty.info.resolution = 0.05
    flat.info.resolution = 0.0
    lost.info.origin.position.x = math.nan
    twisted.info.origin.orientation.w = 3.0
    wild.data = array("b", [-7]) * len(wild.data)
    for message, cause in (
        (short, "but has"),
        (flat, "resolution 0"),
        (lost, "origin [nan"),
        (twisted, "quaternion"),
        (wild, "from -1 to 100"),
        (empty, "not empty"),
    ):
        publisher.publish(message)
        cleaner.wait_for_log(cause)
    cleaner.wait_for_warning("skipped a message on /map")
    assert not cleaner.maps

    good.info.origin.orientation = Quaternion(w=0.0)  # as ROS 1 bridges leave it
    publisher.publish(good)
    assert wait_until_cleaned(cleaner, cropped(100)).info.origin.orientation == Quaternion(w=1.0)


def test_reports_are_stamped_with_simulated_time(rig, start_cleaner):
    cleaner = start_cleaner(use_sim_time=True)
    cleaner.connect(Clock, "/clock", 1).publish(Clock(clock=Time(sec=42)))
    rig.wait("the time", lambda: cleaner.reports[-1].header.stamp.sec == 42)


def test_parameters_are_described_checked_and_applied_live(rig, start_cleaner):
    cleaner = start_cleaner(tile_size=3)  # a whole number is a fine length
    declared = {name: d for group in CLEANER_GROUPS for name, d in group.declarations().items()}
    described = rig.call("map_cleaner/describe_parameters", DescribeParameters, names=[*declared])
    for descriptor, declaration in zip(described.descriptors, declared.values(), strict=True):
        assert declaration.help in descriptor.description
        assert descriptor.description.endswith(f"({declaration.unit})") or not declaration.unit
        spans = [(span.from_value, span.to_value) for span in descriptor.floating_point_range]
        assert spans == ([declaration.limits] if isinstance(declaration.default, float) else [])

    cleaner.connect(OccupancyGrid, "map", LATCHED).publish(message_of(noisy_map()))
    first = wait_until_cleaned(cleaner, noisy_map(), Settings(tile_size=3))
    assert cleaner.next_report().level == DiagnosticStatus.OK
    for value in (-1.0, 99, math.nan, "wide"):
        verdict = cleaner.set(robot_radius=value)
        assert not verdict.successful
        assert "robot_radius" in verdict.reason
    assert "map, scan, image" in cleaner.set(input="sonar").reason

    assert cleaner.set(tile_size=1.0).successful
    assert wait_until_cleaned(cleaner, noisy_map(), Settings(tile_size=1.0)).data != first.data


def test_finishing_can_be_turned_on_when_mapping_is_over(start_cleaner):
    cleaner = start_cleaner(max_speck=0.1)
    cleaner.connect(OccupancyGrid, "map", LATCHED).publish(message_of(noisy_map()))
    live = wait_until_cleaned(cleaner, noisy_map(), Settings(max_speck=0.1))
    assert cleaner.set(finish=True).successful
    finished = wait_until_cleaned(cleaner, noisy_map(), Settings(max_speck=0.1, finish=True))
    assert open_share(grid_from_message(live)) > open_share(grid_from_message(finished)) == 0
    assert stage_of(Path(cleaner.call("save").message)).finished
    assert cleaner.call("export").success


@pytest.mark.parametrize(
    ("node", "wrong"),
    [
        ("map_cleaner", {"robot_radius": 50.0}),
        ("map_cleaner", {"input": "sonar"}),
        ("sim_lidar", {"world": "~worlds/a.yaml"}),
        ("world_map", {"map": "~maps/a.yaml"}),
    ],
)
def test_a_wrong_parameter_at_start_gets_one_line(rig, tmp_path, node, wrong):
    with (tmp_path / "log").open("wb") as log:
        assert rig.start(node, parameters=wrong, log=log).wait(60) == 1
    (line,) = (tmp_path / "log").read_text().splitlines()
    assert next(iter(wrong)) in line


@pytest.mark.usefixtures("rig")
def test_a_node_leaves_the_other_cores_alone(monkeypatch):
    monkeypatch.delenv("OMP_NUM_THREADS", raising=False)
    program = (
        "import atexit, cv2, os; cv2.setNumThreads(4);"
        "atexit.register(lambda: print(cv2.getNumThreads(), os.environ['OMP_NUM_THREADS']));"
        "from rpca_map_cleaner.ros.main import world_map; world_map()"  # which finds no map
    )
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert done.stdout.split() == ["1", "1"]


@pytest.mark.usefixtures("rig")
def test_without_ros_a_node_says_what_to_source(monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "2")  # so that it needs no OpenCV first
    program = (
        "import os, sys; from rpca_map_cleaner.ros.main import map_cleaner;"
        "sys.path = [each for each in sys.path if not os.path.isdir(each + '/rclpy')];"
        "map_cleaner()"
    )
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    (line,) = done.stderr.splitlines()
    assert "source its setup.bash" in line


def test_save_never_overwrites_and_survives_a_bad_folder(start_cleaner, tmp_path):
    cleaner = start_cleaner()
    assert "no map" in cleaner.call("save").message
    cleaner.connect(OccupancyGrid, "map", LATCHED).publish(message_of(noisy_map()))
    cleaned = grid_from_message(wait_until_cleaned(cleaner, noisy_map()))

    paths = {Path(cleaner.call("save").message) for _ in range(3)}
    assert len(paths) == 3
    assert all(path.parent == cleaner.output_dir and load_map(path) == cleaned for path in paths)

    (tmp_path / "a file").write_text("mine")
    cleaner.set(output_dir=str(tmp_path / "a file" / "maps"))
    refused = cleaner.call("save")
    assert not refused.success
    assert "a file" in refused.message
    cleaner.set(output_dir=str(tmp_path / "büro"))
    assert load_map(cleaner.call("save").message) == cleaned


def test_an_output_remapped_onto_the_input_does_not_feed_back(rig, start_cleaner):
    cleaner = start_cleaner("-r", "map_clean:=map")
    on_map = rig.listen(OccupancyGrid, "map")
    cleaner.connect(OccupancyGrid, "map", LATCHED).publish(message_of(noisy_map()))
    rig.wait("map_noise", lambda: cleaner.noise)
    cleaner.wait_for_warning("map_clean is not published", "/map")
    assert [grid_from_message(message) for message in on_map] == [noisy_map()]


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGTERM])
def test_the_node_answers_and_stops_in_the_middle_of_a_solve(start_cleaner, how):
    cleaner = start_cleaner()
    publisher = cleaner.connect(OccupancyGrid, "map", LATCHED)
    cells = np.tile(noisy_map().cells, (5, 5))

    def is_solving(status):
        cells[0, 0] = (cells[0, 0] + 1) % 100  # a new map each time, however fast the machine is
        publisher.publish(message_of(noisy_map().with_cells(cells)))
        return figure(status, "solving") == "True"

    cleaner.next_report(is_solving)
    cleaner.process.send_signal(how)
    assert cleaner.process.wait(TIMEOUT) == 0


def test_ctrl_c_lets_the_exports_finish(rig, start_cleaner):
    cleaner = start_cleaner()
    cleaner.connect(OccupancyGrid, "map", LATCHED).publish(message_of(noisy_map()))
    rig.wait("a map", lambda: cleaner.maps)
    client = rig.node.create_client(Trigger, "map_cleaner/export")
    rig.wait("the service", client.service_is_ready)
    answers = [client.call_async(Trigger.Request()) for _ in range(8)]
    rig.wait("the third world", answers[2].done)  # by now the node has heard them all
    assert stop(cleaner.process) == 0
    assert len(list(cleaner.output_dir.glob("*/world.sdf"))) == len(answers)


def test_a_misspelt_parameter_is_reported_with_the_name_that_was_meant(start_cleaner):
    cleaner = start_cleaner(robot_raduis=0.3, wheel_base=0.2, **{"qos_overrides.depth": 1})
    cleaner.connect(OccupancyGrid, "map", LATCHED).publish(message_of(noisy_map()))
    cleaner.wait_for_warning(
        "robot_raduis is unknown, so it has no effect; did you mean robot_radius"
    )
    assert "wheel_base is unknown, so it has no effect\n" in cleaner.log
    assert "qos_overrides" not in cleaner.log


def test_world_map_serves_an_upright_map_and_its_frame(rig, tmp_path):
    save_map(Grid(np.full((4, 9), 100), 0.05, (1, 2, np.pi / 2)), tmp_path / "map.yaml")
    rig.start("world_map", parameters={"map": str(tmp_path / "map.yaml")})
    maps, links = rig.listen(OccupancyGrid, "map"), rig.listen(TFMessage, "/tf_static")
    rig.wait("the map and its frame", lambda: maps and links)
    served, link = grid_from_message(maps[0]), links[0].transforms[0]
    assert (served.cells.shape, served.origin) == ((9, 4), pytest.approx((0.8, 2, 0)))
    assert (maps[0].header.frame_id, link.header.frame_id, link.child_frame_id) == (
        "map",
        "map",
        "odom",
    )


def test_export_writes_a_world_under_the_output_folder(start_cleaner):
    cleaner = start_cleaner()
    publisher = cleaner.connect(OccupancyGrid, "map", LATCHED)
    publisher.publish(message_of(no_walls := Grid(np.full((9, 9), -1), 0.05)))
    wait_until_cleaned(cleaner, no_walls)
    assert "no walls" in cleaner.call("export").message

    publisher.publish(message_of(noisy_map()))
    cleaned = grid_from_message(wait_until_cleaned(cleaner, noisy_map()))
    mesh = Path(cleaner.call("export").message)
    assert cleaner.set(format="heightmap", export_finish=False).successful
    heightmap = Path(cleaner.call("export").message)
    assert sorted(cleaner.output_dir.iterdir()) == sorted([mesh.parent, heightmap.parent])
    finished = clean(grid_from_message(message_of(noisy_map())), Settings(finish=True)).grid
    assert load_map(mesh.with_name("map.yaml")) == turned(finished, Pose())
    assert load_map(heightmap.with_name("map.yaml")) == turned(cleaned, Pose())
    assert finished != cleaned
    assert "walls.stl" in mesh.read_text()
    assert "<heightmap>" in heightmap.read_text()
