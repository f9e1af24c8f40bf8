"""Exported worlds in the real simulator. Run by `make test-gazebo [GAZEBO=classic]`."""

import math
import os
import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pytest
from gazebo_rig import Gazebo
from scipy.spatial import KDTree

from rpca_map_cleaner import load_map, save_map
from rpca_map_cleaner.cleaning.masks import distance_to, grow
from rpca_map_cleaner.cli.main import main
from rpca_map_cleaner.gazebo.robot import BEAMS, RADIUS
from rpca_map_cleaner.grid import FREE, OCCUPIED, UNKNOWN, Grid, Pose
from rpca_map_cleaner.scan import Scan
from rpca_map_cleaner.sim.buildings import Plan, build
from rpca_map_cleaner.sim.world import World, cells_holding
from rpca_map_cleaner.transforms import Rigid, Transform

GAZEBO = os.environ.get("REAL_GAZEBO")
pytestmark = pytest.mark.skipif(not GAZEBO, reason="needs Gazebo; `make test-gazebo` sets it up")

FORMATS = ["mesh"] if GAZEBO == "classic" else ["mesh", "heightmap"]
CELL = 0.05
PUSHING = 2.0  # seconds for which the robot must keep driving against the wall
TURN = math.tau / BEAMS
ANGLES = -math.pi + TURN * np.arange(BEAMS)
ROOM = Plan(
    size=(7, 5),
    cut=1.2,
    radius=1.8,
    walls=[((0, 3.4), (1.5, 3.4))],
    pillars=[((1.2, 1.3), 0.4), ((5.6, 3.6), 0.25)],
)


@dataclass
class Drive:
    """What the lidar saw and where the robot was, from a standstill until it met a wall."""

    format: str
    grid: Grid
    scans: list
    track: np.ndarray  # rows of time, x, y, yaw
    errors: list
    footprint: list | None = None
    lowest: float = 0.0  # z of the frames

    def to_wall(self, points):
        """Return the distance of each point from the nearest occupied cell."""
        walls = np.argwhere(self.grid.cells == OCCUPIED)[:, ::-1] + 0.5
        places = self.grid.to_cells(points)
        nearest = walls[KDTree(walls).query(places, k=4)[1]]
        gaps = np.maximum(abs(places[:, None] - nearest) - 0.5, 0)
        return CELL * np.linalg.norm(gaps, axis=2).min(axis=1)

    def pose_at(self, stamp):
        return Pose(*(np.interp(stamp, self.track[:, 0], values) for values in self.track.T[1:]))

    def arrival(self):
        """Return the time at which the robot first came within a cell of a wall."""
        is_near = self.to_wall(self.track[:, 1:3]) < RADIUS + CELL
        return min(self.track[is_near, 0], default=math.inf)

    def is_over(self):
        return len(self.track) and self.track[-1, 0] > self.arrival() + PUSHING


def export(folder, *flags):
    """Export a lopsided room that is turned and far from the origin, then move the result."""
    building = build(ROOM)
    cells = building.truth(building.blank_map(CELL, margin=0.3)).cells
    cells[~grow(cells == FREE)] = UNKNOWN  # as in a SLAM map, walls are only their faces
    save_map(Grid(cells, CELL, (3.2, -7.1, 0.6)), folder / "room.yaml")
    arguments = [str(folder / "room.yaml"), "-o", str(folder / "first"), f"--gazebo={GAZEBO}"]
    assert main(["export", *arguments, "--no-clean", *flags]) == 0
    return (folder / "first").rename(folder / "R&D <floor 2>")


@pytest.fixture(scope="module", params=FORMATS)
def drive(request, tmp_path_factory):
    folder = export(tmp_path_factory.mktemp("world"), "--robot", f"--format={request.param}")
    drive = Drive(request.param, load_map(folder.parent / "room.yaml"), [], np.empty((0, 4)), [])
    with Gazebo(tmp_path_factory.mktemp("elsewhere")) as gazebo:
        (run_classic if GAZEBO == "classic" else run_harmonic)(gazebo, folder / "world.sdf", drive)
        drive.errors = gazebo.errors()
    return drive


def run_harmonic(gazebo, world, drive):
    scans, links = gazebo.listen("/scan"), gazebo.listen("/tf")
    gazebo.serve("gz", "sim", "-s", "-r", "--headless-rendering", world)

    def has_met_the_wall():
        drive.track = np.array(poses_of("base_link", links()))
        drive.lowest = min(each["pose"][0]["position"].get("z", 0) for each in links())
        drive.footprint = poses_of("base_footprint", links())
        if np.ptp(drive.track[:, 1]) < 0.01:  # a lone message can be lost to discovery
            twist = "linear: {x: 0.5} angular: {z: 0.15}"
            gazebo.run("gz", "topic", "-t", "/cmd_vel", "-m", "gz.msgs.Twist", "-p", twist)
        return drive.is_over()

    gazebo.wait("scans and poses", lambda: len(scans()) > 3 and links())
    gazebo.wait("the robot to meet a wall", has_met_the_wall)
    for message in scans():
        beams = np.array(message["ranges"], np.float32), message["angleMin"], message["angleStep"]
        drive.scans.append(Scan(seconds(message), message["frame"], *beams, 0.1, 12.0))


def seconds(message):
    stamp = message["header"]["stamp"]
    return int(stamp.get("sec", 0)) + stamp.get("nsec", 0) * 1e-9


def poses_of(frame, messages):
    links = (link for message in messages for link in message["pose"])
    named = {"key": "child_frame_id", "value": [frame]}
    return [timed_pose(link) for link in links if named in link["header"]["data"]]


def timed_pose(link):
    place, turn = link["position"], link["orientation"]
    return seconds(link), place["x"], place["y"], 2 * math.atan2(turn.get("z", 0), turn["w"])


def run_classic(gazebo, world, drive):
    """Without the ROS plugins the wheels are free, so a slanted gravity drives the robot."""
    gazebo.serve("gzserver", "--verbose", world)
    lines = gazebo.record_classic("/gazebo/map/robot/base_link/lidar/scan")

    def has_met_the_wall():
        drive.scans, track = [], []
        for line in (line for line in lines() if "ranges" in line):
            fields = re.findall(r"(\w+): (\S+)", line)
            sec, nsec, x, y, z, w = (
                [float(value) for key, value in fields if key == name]
                for name in ("sec", "nsec", "x", "y", "z", "w")
            )
            ranges = np.array([value for key, value in fields if key == "ranges"], np.float32)
            track.append((sec[0] + nsec[0] * 1e-9, x[0], y[0], 2 * math.atan2(z[1], w[0])))
            drive.scans.append(Scan(track[-1][0], "base_link", ranges, -math.pi, TURN, 0.1, 12.0))
        drive.track = np.reshape(track, (-1, 4))
        if len(track) > 3 and np.ptp(drive.track[:, 1]) < 0.01:
            gazebo.run("gz", "physics", "--gravity", "0.5,0,-9.8")
        return drive.is_over()

    gazebo.wait("the robot to meet a wall", has_met_the_wall)


def test_the_log_has_no_error(drive):
    assert drive.errors == []


@pytest.mark.skipif(GAZEBO == "classic", reason="its TF comes from gazebo_ros_pkgs")
def test_base_footprint_is_where_base_link_is_and_no_tilt_puts_returns_underground(drive):
    assert drive.lowest > 0.03
    both = set(drive.footprint) & set(map(tuple, drive.track.tolist()))
    assert len(both) > 0.9 * len(drive.track)


def test_ranges_agree_with_the_map(drive):
    scan = drive.scans[2]
    pose, world = drive.pose_at(scan.stamp), World.from_grid(drive.grid)
    starts = np.tile(pose[:2], (BEAMS, 1))
    # Harmonic renders its lidar in pixels, which turn a beam by up to half the step to the next.
    turns = pose.yaw + TURN * np.linspace(-0.5, 0.5, 9)
    expected = np.array([world.cast(starts, ANGLES + turn, 12)[0] for turn in turns])
    assert expected.max() < 5
    errors = np.maximum(expected.min(axis=0) - scan.ranges, scan.ranges - expected.max(axis=0))
    ends = pose.apply(np.column_stack([np.cos(ANGLES), np.sin(ANGLES)]) * scan.ranges[:, None])
    print(f"{drive.format}: range error {np.percentile(errors.clip(0), [50, 98, 100]).round(4)}")
    print(f"{np.mean(errors < CELL):.1%} of the ranges within a cell")
    print(f"beam ends at most {drive.to_wall(ends).max():.4f} m from a wall")
    if drive.format == "mesh":
        assert errors.max() < 0.01
    else:  # a beam that grazes a ramp, or a corner, can run on for longer than it is off
        assert drive.to_wall(ends).max() < 1.25 * CELL
        assert np.percentile(errors, 98) < CELL


def test_the_driven_robot_stops_at_the_wall(drive):
    room = drive.to_wall(drive.track[:, 1:3])
    print(f"{drive.format}: stopped {room.min() - RADIUS:.4f} m from the wall")
    assert room[0] > 1
    assert room.min() == pytest.approx(RADIUS, abs=0.01 if drive.format == "mesh" else CELL)


def test_the_node_maps_the_world_that_was_exported(drive, tmp_path):
    """The recorded messages stand in for ros_gz_bridge, which has no build outside ROS."""
    from ros_rig import Cleaner, Rig  # first, as it sets ROS up
    from sensor_msgs.msg import LaserScan
    from tf2_msgs.msg import TFMessage

    from rpca_map_cleaner.formats.messages import grid_from_message
    from rpca_map_cleaner.ros.messages import scan_message, tf_message

    scans = [s for s in drive.scans if drive.track[0, 0] < s.stamp < drive.arrival()][-80:]
    with Rig() as rig:
        cleaner = Cleaner(rig, tmp_path, input="scan")
        tf, lidar = cleaner.connect(TFMessage, "/tf", 100), cleaner.connect(LaserScan, "scan", 100)
        for scan in scans:
            x, y, yaw = drive.pose_at(scan.stamp)
            pose = Rigid.from_euler(x, y, yaw=yaw)
            tf.publish(tf_message(Transform(scan.stamp, "odom", "base_link", pose)))
            rig.spin(0.03)
            lidar.publish(scan_message(scan))
            rig.spin(0.03)
        # A tenth of the wall faces stays hidden from the robot's short drive.
        cleaner.wait_for_map(lambda mapped: min(agreement(mapped, drive)) > 0.85)
        rig.spin(2)
        shares = agreement(grid_from_message(cleaner.maps[-1]), drive)
    print(f"{drive.format}: walls right, floor right, faces found, floor found: {shares}")
    assert min(shares[:2]) > (0.99 if drive.format == "mesh" else 0.95)


def agreement(mapped, drive):
    """Return the shares of mapped walls and floor that are right, and of true ones found."""
    true_walls, true_floor = (drive.grid.cells == value for value in (OCCUPIED, FREE))
    walls, floor = (
        cells_holding(
            mapped.to_world(np.argwhere(mapped.cells == value)[:, ::-1] + 0.5), drive.grid
        )
        for value in (OCCUPIED, FREE)
    )
    pairs = (
        (walls, true_walls),
        (floor, true_floor),
        (true_walls & grow(true_floor, 1), walls),
        (true_floor, floor),
    )
    return [float((some & grow(others)).sum() / max(some.sum(), 1)) for some, others in pairs]


def roam(folder, metres):
    """Drive this far at random, as fast as Harmonic runs, and return the places on the way."""
    world, rng = folder / "world.sdf", np.random.default_rng(0)
    world.write_text(world.read_text().replace("real_time_factor>1<", "real_time_factor>0<"))
    with Gazebo(folder) as gazebo:
        poses = gazebo.listen("/odom")
        gazebo.serve("gz", "sim", "-s", "-r", "--headless-rendering", world)

        def steer():
            speed, turn = rng.choice([-0.8, 0.8]), rng.normal(0, 0.4)
            twist = f"linear: {{x: {speed}}} angular: {{z: {turn}}}"
            gazebo.run("gz", "topic", "-t", "/cmd_vel", "-m", "gz.msgs.Twist", "-p", twist)
            places = [[each["pose"]["position"].get(k, 0) for k in "xy"] for each in poses()]
            driven = abs(np.diff(np.reshape(places, (-1, 2)) @ [1, 1j])).sum()
            # Random steering can be slow to find the way out of a nook, so it gets ten minutes.
            is_late = places and seconds(poses()[-1]) > 600
            return driven > (metres / 6 if is_late else metres) and places

        places = gazebo.wait(f"the robot to drive {metres} m", steer)
        assert gazebo.errors() == []
    return np.array(places)


@pytest.mark.skipif(GAZEBO == "classic", reason="its wheels are driven by gazebo_ros_pkgs")
@pytest.mark.parametrize("name", ["simulated", "turtlebot_ctrl_room"])
def test_a_robot_that_drives_at_random_never_leaves_the_building(name, tmp_path, request):
    source = Path(__file__).parents[2] / "examples/office.yaml"
    if name != "simulated":
        source = next((request.getfixturevalue("shared_data") / "maps" / name).glob("*.yaml"))
    assert main(["export", str(source), "-o", str(tmp_path), "--robot"]) == 0
    places, grid = roam(tmp_path, metres=30), load_map(tmp_path / "map.yaml")
    columns, rows = grid.to_cells(places).astype(int).T
    assert (grid.cells[rows, columns] == FREE).all()
    # It did meet walls.
    assert distance_to(grid.cells != FREE)[rows, columns].min() * grid.resolution < RADIUS + CELL


@pytest.mark.parametrize("format", FORMATS)
def test_a_model_folder_loads_into_another_world(format, tmp_path):
    folder = export(tmp_path, "--model", f"--format={format}").rename(tmp_path / "room")
    (tmp_path / "own.sdf").write_text(
        f'<sdf version="1.6"><world name="own"><include><uri>{folder}</uri></include></world></sdf>'
    )
    with Gazebo(tmp_path) as gazebo:
        if GAZEBO == "classic":
            gazebo.serve("gzserver", "--verbose", "own.sdf")
            poses = gazebo.record_classic("/gazebo/own/world_stats")
            gazebo.wait("the world to run", lambda: len(poses()) > 5)
        else:
            poses = gazebo.listen("/world/own/pose/info")
            gazebo.serve("gz", "sim", "-s", "-r", "own.sdf")
            gazebo.wait("the world to run", lambda: len(poses()) > 5)
            assert "walls" in [pose["name"] for pose in poses()[-1]["pose"]]
        assert gazebo.errors() == []
