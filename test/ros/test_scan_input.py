import math
from array import array
from dataclasses import replace
from itertools import islice

import numpy as np
import pytest
from diagnostic_msgs.msg import DiagnosticStatus
from nav_msgs.msg import OccupancyGrid
from rclpy.qos import qos_profile_sensor_data
from ros_rig import Robot, drive, figure, record
from sensor_msgs.msg import LaserScan
from tf2_msgs.msg import TFMessage

from rpca_map_cleaner import Grid, load_map, save_map
from rpca_map_cleaner.cleaning.masks import grow, sample
from rpca_map_cleaner.cli.main import main
from rpca_map_cleaner.formats.messages import grid_from_message
from rpca_map_cleaner.ros.messages import scan_message, tf_message
from rpca_map_cleaner.ros.topics import TF
from rpca_map_cleaner.scan import stamp_seconds
from rpca_map_cleaner.sim.buildings import office
from rpca_map_cleaner.sim.lidar import Label, sweeps
from rpca_map_cleaner.sim.routes import Route, open_spot
from rpca_map_cleaner.transforms import Rigid, Transform


def moved(pairs, metres):
    for poses, scan in pairs:
        for link in poses.transforms:
            link.transform.translation.x += metres
        yield poses, scan


def test_replaying_a_bag_gives_the_map_of_the_command(start_cleaner, tmp_path):
    pairs = list(drive(400))
    bag, output = record(tmp_path / "bag", pairs), tmp_path / "map.yaml"
    assert main(["clean", str(bag), "-o", str(output)]) == 0
    expected = load_map(output)
    walls = expected.to_world(np.argwhere(expected.cells == 100)[:, ::-1] + 0.5)
    assert len(walls) > 500

    cleaner = start_cleaner(input="scan", publish_period=0.5, transform_wait=5.0)
    robot = Robot(cleaner)
    robot.mount_lidar()
    robot.play(pairs)
    grid = robot.wait_for_map("odom")
    # Not all: the command also closes loops, and the node's map may lack the last few scans.
    assert sample(grow(grid.cells == 100), grid.cells_at(walls @ (1, 1j))).mean() > 0.95
    assert [scan.header for scan in robot.cleaned] == [scan.header for scan in robot.sent]


def test_a_still_best_effort_lidar_needs_no_tf_and_loses_its_people(rig, start_cleaner):
    cleaner = start_cleaner(input="scan")
    robot = Robot(cleaner, qos_profile_sensor_data)
    recording = list(islice(sweeps(office(), Route.standing(open_spot(office()))), 300))
    messages = [
        scan_message(replace(sweep.scan, stamp=sweep.scan.stamp + 5)) for sweep in recording
    ]
    for message in messages:
        message.intensities = array("f", range(len(message.ranges)))
    robot.play((None, message) for message in messages)
    cleaner.wait_for_log("no motion")
    assert (
        cleaner.wait_for_map(lambda grid: (grid.cells == 100).sum() > 100).header.frame_id
        == "laser"
    )

    labels = np.array([sweep.labels for sweep in recording[150:]])
    before, after = (
        np.array([s.ranges for s in scans[150:]]) for scans in (messages, robot.cleaned)
    )
    removed = np.isnan(after)
    assert np.array_equal(after[~removed], before[~removed])
    # A person who pauses looks static, and a wall that a person has long hidden looks new.
    assert removed[labels == Label.MOVING].mean() > 0.9
    assert removed[labels == Label.STATIC].mean() < 0.01
    assert robot.cleaned[-1].intensities == messages[-1].intensities
    rig.wait("people on map_noise", lambda: cleaner.noise and 100 in cleaner.noise[-1].data)

    assert cleaner.call("reset").success
    assert "no map" in cleaner.call("save").message


def test_the_node_recovers_from_each_fault_of_tf(start_cleaner):
    cleaner = start_cleaner(input="scan", publish_period=0.1)
    robot, pairs = Robot(cleaner), drive(10**6)

    robot.play(islice(pairs, 40))
    cleaner.wait_for_log("does not link 'laser' to 'odom'")
    robot.mount_lidar()
    robot.play(islice(pairs, 40))
    robot.wait_for_map("odom")

    for broken in (Rigid((math.nan, 0, 0)), Rigid((1e9, 0, 0)), Rigid(rotation=(0, 0, 0, 0))):
        robot.tf.publish(tf_message(Transform(108, "odom", "base_link", broken)))
    cleaner.wait_for_log("NaN")
    robot.play((None, scan) for _, scan in islice(pairs, 150))
    cleaner.wait_for_log("stopped")

    robot.play(islice(pairs, 40))
    robot.wait_for_map("odom")

    robot.play(moved(islice(pairs, 40), 1e6))  # no map could hold both places
    robot.play(islice(pairs, 40))
    assert max(robot.wait_for_map("map_cleaner_map").cells.shape) < 1000

    robot.play(moved(drive(40), 50))  # time jumps back, so the old place is forgotten
    assert robot.wait_for_map("odom").origin.x > 30


def test_the_map_moves_to_the_map_frame_and_a_loop_closure_is_reported(start_cleaner):
    cleaner = start_cleaner(input="scan", publish_period=0.1)
    robot, pairs = Robot(cleaner), drive(10**6)
    robot.mount_lidar()
    robot.play(islice(pairs, 40))
    robot.wait_for_map("odom")

    def with_slam(correction):
        for poses, scan in islice(pairs, 120):
            stamp = stamp_seconds(poses.transforms[-1].header)
            poses.transforms += tf_message(Transform(stamp, "map", "odom", correction)).transforms
            yield poses, scan

    robot.play(with_slam(Rigid((50, 0, 0))))
    assert robot.wait_for_map("map").origin.x > 30
    assert "input: map" not in cleaner.log
    robot.play(with_slam(Rigid((51, 0, 0))))
    cleaner.wait_for_log("input: map")
    assert any("[WARN]" in line and "input: map" in line for line in cleaner.log.splitlines())
    robot.wait_for_map("map")


def test_a_carried_lidar_gets_one_link_to_a_leaf_frame(rig, start_cleaner):
    cleaner = start_cleaner(input="scan", publish_period=0.2)
    robot, heard = Robot(cleaner), rig.listen(TFMessage, "/tf", TF)
    robot.play((None, scan) for _, scan in drive(200))
    assert (robot.wait_for_map("map_cleaner_map").cells == 100).sum() > 400
    links = {(t.header.frame_id, t.child_frame_id) for tf in heard for t in tf.transforms}
    assert links == {("laser", "map_cleaner_map")}
    robot.play([(None, robot.sent[-1])])
    cleaner.next_report()
    stamps = [stamp_seconds(tf.transforms[0].header) for tf in heard]
    assert len(stamps) == len(set(stamps))  # tf2 warns of a stamp that it gets twice


def test_two_lidars_make_one_map_and_keep_their_own_topics(rig, start_cleaner):
    cleaner = start_cleaner(input="scan", publish_period=0.2)
    assert not cleaner.set(scan_topics="scan, rear").successful
    assert cleaner.set(scan_topics="scan rear").successful
    robot, behind = Robot(cleaner), rig.listen(LaserScan, "rear_clean", 100)
    rear = cleaner.connect(LaserScan, "rear", 100)
    turned = Rigid.from_euler(0, 0, yaw=math.pi)
    robot.static.publish(tf_message(Transform(0, "laser", "rear", turned)))
    cleaner.next_report()
    for sweep in islice(sweeps(office(), Route.standing(open_spot(office()))), 50):
        scan = replace(sweep.scan, stamp=sweep.scan.stamp + 5, angle_min=0.0)
        rear.publish(scan_message(replace(scan, frame="rear", ranges=scan.ranges[:180])))
        robot.scans.publish(scan_message(replace(scan, ranges=scan.ranges[180:])))
        rig.spin(0.02)
    rig.wait("both topics", lambda: len(behind) == len(robot.cleaned) == 50)
    assert {scan.header.frame_id for scan in behind} == {"rear"}

    def has_both_sides(grid):
        y = grid.to_world(np.argwhere(grid.cells == 100)[:, ::-1] + 0.5)[:, 1]
        return min((y > 1).sum(), (y < -1).sum()) > 50

    cleaner.wait_for_map(has_both_sides)


def test_odd_scans_and_live_changes_do_not_stop_the_node(rig, start_cleaner):
    cleaner = start_cleaner()
    assert cleaner.set(input="scan").successful
    robot, pairs = Robot(cleaner), drive(10**6)
    robot.mount_lidar()

    def spoiled(poses, scan, **fields):
        for name, value in fields.items():
            setattr(scan, name, value)
        return poses, scan

    robot.play(
        spoiled(*next(pairs), **fields)
        for fields in (
            {"ranges": []},
            {"ranges": [1.0] * 7},
            {"ranges": [math.inf, math.nan, 0.0, -1.0] * 90},
            {"angle_increment": 0.0},
            {"angle_min": math.nan},
            {"range_max": math.nan},
            {"time_increment": math.inf, "scan_time": math.nan},
        )
    )
    robot.play(islice(pairs, 30))
    assert robot.wait_for_map("odom").resolution == 0.05
    assert cleaner.set(cell_size=0.1).successful
    robot.play(islice(pairs, 30))
    assert robot.wait_for_map("odom").resolution == 0.1

    assert cleaner.set(input="map").successful
    rig.wait("the scans to be left", lambda: not robot.scans.get_subscription_count())


def test_cleaned_scans_remapped_onto_the_input_do_not_feed_back(start_cleaner):
    cleaner = start_cleaner("-r", "scan_clean:=scan", input="scan")
    publisher = cleaner.connect(LaserScan, "scan", 100)
    for _, scan in drive(10):
        publisher.publish(scan)
    cleaner.wait_for_warning("scan_clean is not published")
    cleaner.next_report()
    assert figure(cleaner.next_report(), "messages received") == "10"


def test_maps_of_the_simulated_lidar_come_no_faster_than_the_period(rig, start_cleaner):
    cleaner = start_cleaner(input="scan", publish_period=2.0)
    rig.start("sim_lidar", parameters={"time_factor": 2})
    rig.wait("a map", lambda: cleaner.maps)
    cleaner.maps.clear()
    rig.spin(3)
    assert len(cleaner.maps) <= 2
    rig.wait("another map", lambda: cleaner.maps)
    cleaner.next_report(lambda status: status.level == DiagnosticStatus.OK)


def test_the_simulated_lidar_drives_through_a_map_file(rig, start_cleaner, tmp_path):
    room = Grid(np.pad(np.zeros((80, 120), int), 2, constant_values=100), 0.05, (30, -20, 0))
    save_map(room, tmp_path / "my room.yaml")
    cleaner = start_cleaner(input="scan", publish_period=0.2)
    rig.start("sim_lidar", parameters={"world": str(tmp_path / "my room.yaml"), "time_factor": 3})
    found = grid_from_message(cleaner.wait_for_map(lambda grid: (grid.cells == 100).sum() > 350))
    walls = found.to_world(np.argwhere(found.cells == 100)[:, ::-1] + 0.5)
    corners = np.percentile(walls, [5, 95], axis=0)
    assert corners == pytest.approx(np.array([[30.1, -19.9], [36.1, -15.9]]), abs=0.2)


def test_the_simulated_lidar_drives_and_maps_also_in_slow_motion(rig):
    rig.start("sim_lidar", parameters={"publish_map": True, "time_factor": 0.2, "drift": 0})
    maps, heard = rig.listen(OccupancyGrid, "map"), rig.listen(TFMessage, "/tf", TF)
    assert rig.wait("a map", lambda: maps)[0].data.count(100) > 0
    assert heard[0].transforms[0].transform != heard[-1].transforms[0].transform
