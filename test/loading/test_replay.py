"""Which poses a bag gives, and on which clock. The bags hold a few messages each."""

import sqlite3
from contextlib import closing

import numpy as np
import pytest

pytest.importorskip("rosbags")

from bench.recording import START, Entry, header, link, write_bag
from rpca_map_cleaner.errors import InputError
from rpca_map_cleaner.formats.bags.reader import open_bag
from rpca_map_cleaner.loading.poses import FIRST_FEW
from rpca_map_cleaner.loading.replay import frame_of, replay
from rpca_map_cleaner.scan import Scan
from rpca_map_cleaner.transforms import Rigid, Transform, TransformBuffer

MOUNT = Rigid((0.2, 0.0, 0.0))


def scan(seconds=0, frame="laser", topic="/scan", stamp=None):
    fields = {"header": header(seconds if stamp is None else stamp, frame), "ranges": [1, 1]}
    return Entry(topic, "sensor_msgs/msg/LaserScan", seconds, fields)


def moving(parent, child, x=0, topic="/tf"):
    return link(topic, 0, parent, child, (x, 0, 0))


def fixed(parent, child, x=0):
    return moving(parent, child, x, "/tf_static")


def odometry(parent="odom", child="base_link", x=0, topic="/odom", w=1, stamp=0):
    pose = {"pose": {"position": {"x": x}, "orientation": {"w": w}}}
    fields = {"header": header(stamp, parent), "child_frame_id": child, "pose": pose}
    return Entry(topic, "nav_msgs/msg/Odometry", 0, fields)


def replayed(path, kind, topic="", mount=None):
    with open_bag(path) as bag:
        items = replay(bag, [bag.choose_topic(topic)], mount, None)
        return [item for item in items if isinstance(item, kind)]


@pytest.fixture
def links(tmp_path):
    """Replay a bag of the entries, and return each transform's parent, child and x."""

    def run(*entries, **options):
        found = replayed(write_bag(tmp_path / "bag", entries), Transform, **options)
        return [(each.parent, each.child, each.pose.translation[0]) for each in found]

    return run


@pytest.fixture
def stamps(tmp_path):
    """Replay a bag of the entries, and return the scans' stamps."""

    def run(*entries):
        found = replayed(write_bag(tmp_path / "bag", entries), Scan)
        return [round(each.stamp - START, 3) for each in found]

    return run


@pytest.mark.parametrize(
    "topics",
    [
        ["/odometry/filtered", "/odom", "/camera_pose"],
        ["/odom", "/camera_pose"],
        ["/wheels/pose", "/zed/pose"],
    ],
)
def test_the_best_odometry_topic_is_used(links, topics):
    recorded = [odometry(x=rank, topic=topic) for rank, topic in enumerate(topics)]
    assert links(scan(), *recorded) == [("odom", "base_link", 0)]


def test_a_robots_own_tf_outranks_the_fleets(links):
    own, fleet = moving("odom", "laser", 1, "/amy/tf"), moving("odom", "laser", 2)
    assert links(scan(topic="/amy/scan"), own, fleet) == [("odom", "laser", 1)]


def test_a_robot_without_poses_gets_none_of_another(links):
    scans = scan(topic="/amy/scan"), scan(topic="/bob/scan")
    assert not links(*scans, odometry(topic="/bob/odom"), topic="/amy/scan")


def test_only_tf_topics_of_the_usual_name_and_type_count(links):
    other = Entry("/tf", "geometry_msgs/msg/Pose", 0, {})
    assert not links(scan(), other, moving("odom", "laser", topic="/tf_old"))


def test_a_static_link_is_given_once_as_it_last_stood(links):
    recorded = fixed("base_link", "laser", 1), fixed("base_link", "laser", 2)
    assert links(scan(), *recorded) == [("base_link", "laser", 2)]


@pytest.mark.parametrize(
    ("tf", "topic", "is_used"),
    [
        ([moving("map", "odom")], odometry(), True),
        ([fixed("odom", "odom")], odometry(), True),
        ([moving("map", "laser")], odometry(), False),
        ([moving("base_link", "wheel"), moving("odom", "base_link")], odometry(), False),
        ([moving("wheel_odom", "base_link")], odometry("wheel_odom"), False),
    ],
    ids=["slam alone", "a loop", "the lidar moves", "the base moves", "an unusual name"],
)
def test_odometry_is_used_unless_tf_moves_the_robot(links, tf, topic, is_used):
    assert len(links(scan(), *tf, topic)) == len(tf) + is_used


def test_a_robot_may_be_named_like_a_map(links):
    assert links(scan(frame="mapper_laser"), odometry(child="mapper")) == [("odom", "mapper", 0)]


def test_odometry_without_frames_gets_the_usual_ones(links):
    assert links(scan(), odometry("", "")) == [("odom", "base_link", 0)]


def test_odometry_moves_the_top_of_the_robots_tree(links):
    found = links(scan(), fixed("base_footprint", "base_link", 1), odometry(x=5))
    assert found[-1] == ("odom", "base_footprint", 4)


@pytest.mark.parametrize("spoilt", [odometry(w=0), odometry(x=np.nan)], ids=["zeros", "NaN"])
def test_odometry_that_is_no_pose_is_left_for_tf_to_refuse(tmp_path, spoilt):
    bag = write_bag(tmp_path / "bag", [scan(), fixed("base_footprint", "base_link"), spoilt])
    _, pose = replayed(bag, Transform)
    with pytest.raises(InputError, match="NaN or is no rotation"):
        TransformBuffer().add(pose)


@pytest.mark.parametrize(
    ("poses", "base"),
    [
        ([moving("odom", "chassis"), fixed("chassis", "base_link")], "base_link"),
        ([moving("map", "odom"), moving("arm", "hand"), moving("odom", "chassis")], "chassis"),
        ([odometry(child="chassis")], "chassis"),
        ([], "laser_base"),
    ],
)
def test_a_mount_is_put_on_the_robots_base(links, poses, base):
    assert (base, "laser", 0.2) in links(scan(), *poses, mount=MOUNT)


def test_a_mount_is_put_on_the_lidars_own_robot(links):
    poses = moving("amy/odom", "amy/base"), moving("bob/odom", "bob/base")
    assert ("bob/base", "bob/laser", 0.2) in links(scan(frame="bob/laser"), *poses, mount=MOUNT)


def test_a_mount_replaces_one_that_tf_keeps_sending(links):
    found = links(scan(), moving("odom", "base_link"), moving("base_link", "/laser"), mount=MOUNT)
    assert found == [("base_link", "laser", 0.2), ("odom", "base_link", 0)]


@pytest.mark.parametrize("world", ["odom", "wheel_odom"])
def test_a_mount_is_refused_where_odometry_moves_the_lidar_itself(links, world):
    with pytest.raises(InputError, match="poses of 'laser' itself"):
        links(scan(), odometry(world, "laser"), mount=MOUNT)


def test_the_lidars_frame_is_that_of_most_scans(tmp_path):
    with open_bag(write_bag(tmp_path / "bag", [scan(0, ""), scan(1), scan(2)])) as bag:
        assert frame_of(bag, bag.choose_topic()) == "laser"


@pytest.mark.parametrize(
    ("stated", "used"),
    [
        ([9, 10.5, 11], [9, 10.5, 11]),
        ([9, -START, 11], [9, 10, 11]),
        ([5, 5, 5], [10, 11, 12]),
        ([9], [9]),
    ],
    ids=["late", "one is zero", "stuck", "too few to be stuck"],
)
def test_record_times_stand_in_for_missing_stamps(stamps, stated, used):
    assert stamps(*(scan(10 + index, stamp=stamp) for index, stamp in enumerate(stated))) == used


@pytest.mark.parametrize(
    ("pose", "used"),
    [
        (odometry(stamp=0), 0.5),
        (odometry(stamp=9), 1),
        (link("/tf", 9, "odom", "base_link", (0, 0, 0))._replace(seconds=0), 1),
        (link("/tf", 9, "base_link", "wheel", (0, 0, 0))._replace(seconds=0), 0.5),
        (link("/tf", 9, "map", "odom", (0, 0, 0))._replace(seconds=0), 0.5),
    ],
    ids=["one clock", "odometry", "tf", "a wheel", "slam"],
)
def test_record_times_are_used_if_the_robots_poses_are_on_another_clock(stamps, pose, used):
    assert stamps(pose, scan(1, stamp=0.5)) == [used]


def test_a_bag_may_begin_with_many_damaged_scans(tmp_path):
    bag = write_bag(tmp_path / "bag", map(scan, range(FIRST_FEW + 1)), "SQLITE3")
    with closing(sqlite3.connect(bag / "bag.db3", isolation_level=None)) as database:
        database.execute("UPDATE messages SET data = substr(data, 1, 9) WHERE id <= ?", [FIRST_FEW])
    assert len(replayed(bag, Scan)) == 1
