"""Bags as people have them give the tidy bag's map, or a message that names the cause."""

import errno
import importlib
import json
import os
import re
import resource
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import cv2
import numpy as np
import pytest

pytest.importorskip("rosbags")

from rosbags.highlevel import AnyReader

from bench.recording import CUSTOM_TYPE, LASER_AHEAD, START, Entry, drive, header, link, write_bag
from rpca_map_cleaner import MapCleanerError, load_map
from rpca_map_cleaner.cli.main import main
from rpca_map_cleaner.formats.bags import library
from rpca_map_cleaner.formats.bags.files import storage_files
from rpca_map_cleaner.formats.bags.reader import open_bag
from rpca_map_cleaner.formats.bags.splits import damage_reported
from rpca_map_cleaner.reports.changes import MAGENTA
from rpca_map_cleaner.sim import buildings, pictures, routes
from rpca_map_cleaner.sim.lidar import Faults, sweeps

WORLD = buildings.office()
SECONDS = 6
FILE_SIZE = resource.RLIMIT_FSIZE


@pytest.fixture(scope="module")
def entries():
    return list(drive(WORLD, routes.tour(WORLD), SECONDS))


@pytest.fixture(scope="module")
def tidy(tmp_path_factory, entries):
    return cleaned(write_bag(tmp_path_factory.mktemp("tidy") / "bag", entries))


def cleaned(bag, *flags):
    output = bag.parent / "out" / "clean.yaml"
    assert main(["clean", str(bag), "-o", str(output), *map(str, flags)]) == 0
    return load_map(output)


@pytest.fixture
def refusal(capsys):
    def run(bag, *flags):
        capsys.readouterr()
        assert main(["clean", str(bag), "-o", str(bag.parent / "no.yaml"), *map(str, flags)]) == 1
        assert not (bag.parent / "no.yaml").exists()
        (line,) = capsys.readouterr().err.splitlines()
        return line

    return run


def is_alike(grid, other):
    """Other poses or fewer scans move the cells and the rims of views, so compare only areas."""
    counts = [(each.cells == value).sum() for value in (0, 100) for each in (grid, other)]
    return counts[::2] == pytest.approx(counts[1::2], rel=0.15)


def restamped(entry, stamp):
    def change(fields):
        return fields | {"header": fields["header"] | {"stamp": stamp(fields["header"]["stamp"])}}

    if entry.topic == "/scan":
        return entry._replace(fields=change(entry.fields))
    return entry._replace(fields={"transforms": list(map(change, entry.fields["transforms"]))})


def renamed(entries, old, new):
    return [entry._replace(topic=new) if entry.topic == old else entry for entry in entries]


def without(entries, topic):
    return [entry for entry in entries if entry.topic != topic]


def as_odometry(entry):
    if entry.topic != "/tf":
        return entry
    (stamped,) = entry.fields["transforms"]
    motion = stamped["transform"]
    pose = {"pose": {"position": motion["translation"], "orientation": motion["rotation"]}}
    return Entry("/odom", "nav_msgs/msg/Odometry", entry.seconds, stamped | {"pose": pose})


def grid_entry(seconds, value):
    info = {"width": 8, "height": 8, "resolution": 0.1}
    fields = {"header": header(seconds, "map"), "info": info, "data": [value] * 64}
    return Entry("/map", "nav_msgs/msg/OccupancyGrid", seconds, fields)


def split_bag(folder, entries, storage):
    """Return a folder of twelve splits with no metadata.yaml, and the last split."""
    (folder / "bag").mkdir()
    size = -(-len(entries) // 12)
    for index in range(12):
        part = write_bag(folder / f"bag_{index}", entries[index * size :][:size], storage)
        last = shutil.move(next(part.glob("bag_*")), folder / "bag")
    return folder / "bag", last


def test_walls_are_where_the_world_has_them(tidy):
    rows, columns = np.nonzero(tidy.cells == 100)
    walls = WORLD.truth(tidy).cells == 100
    near = [walls[y - 2 : y + 3, x - 2 : x + 3].any() for y, x in zip(rows, columns, strict=True)]
    assert len(near) > 100
    assert np.mean(near) > 0.9  # most of the rest is foliage, seen through the windows


@pytest.mark.parametrize(
    ("name", "storage", "compression"),
    [
        ("bag", "SQLITE3", "NONE"),
        ("bag", "SQLITE3", "FILE"),
        ("bag", "SQLITE3", "MESSAGE"),
        ("bag", "MCAP", "STORAGE"),
        ("old.bag", "", ""),
    ],
)
def test_every_format_gives_the_same_map(tmp_path, entries, tidy, name, storage, compression):
    assert cleaned(write_bag(tmp_path / name, entries, storage, compression)) == tidy


@pytest.mark.parametrize("release", ["0.11.7+local", "0.11.10rc1", "0.12.dev3"])
def test_a_release_of_rosbags_may_have_a_suffix(monkeypatch, release):
    monkeypatch.setattr("importlib.metadata.version", lambda _: release)
    assert importlib.reload(library).installed == release


def test_lone_file_with_an_odd_name(tmp_path, entries, tidy):
    bag = write_bag(tmp_path / "bag", entries, "SQLITE3")
    assert cleaned((bag / "bag.db3").rename(tmp_path / "run #2 é 50%?.db3")) == tidy


def test_splits_without_metadata(tmp_path, entries, tidy):
    assert cleaned(split_bag(tmp_path, entries, "MCAP")[0]) == tidy


@pytest.mark.parametrize(("storage", "tool"), [("MCAP", "mcap recover"), ("SQLITE3", ".recover")])
def test_power_loss(tmp_path, entries, caplog, refusal, storage, tool):
    bag, last = split_bag(tmp_path, entries, storage)
    last = tmp_path / last
    last.write_bytes(last.read_bytes()[: last.stat().st_size * 2 // 3])
    assert tool in refusal(last)
    from_the_rest = cleaned(bag)
    assert last.name in caplog.text
    last.unlink()
    assert from_the_rest == cleaned(bag)


def test_hidden_files_and_the_packed_twin_of_a_split_are_passed_over(tmp_path):
    for name in ("a.db3", "a.db3.zstd", "b.db3.zstd", "._a.db3"):
        (tmp_path / name).touch()
    assert [file.name for file in storage_files(tmp_path)] == ["a.db3", "b.db3.zstd"]


def test_ros1_and_ros2_are_not_mixed(tmp_path, entries, refusal):
    bag = write_bag(tmp_path / "bag", entries[:9])
    assert "name a folder" in refusal(bag, "--write-bag", tmp_path / "copy.bag")
    write_bag(bag / "old.bag", entries[:9])
    assert "both ROS 1 and ROS 2" in refusal(bag)


@pytest.mark.parametrize(("code", "cause"), [(errno.ENOSPC, "set TMPDIR"), (errno.EIO, "damaged")])
def test_no_room_to_unpack_is_not_called_damage(code, cause):
    with pytest.raises(MapCleanerError, match=cause), damage_reported(Path("a.db3.zstd")):
        raise OSError(code, os.strerror(code))


def test_cut_off_ros1_bag(tmp_path, entries, refusal):
    bag = write_bag(tmp_path / "old.bag", entries)
    bag.write_bytes(bag.read_bytes()[:50_000])
    assert "rosbag reindex" in refusal(bag)


def test_clutter_odd_clocks_and_late_static_tf(tmp_path, entries, tidy):
    clutter = [
        Entry("/scan_rear", "sensor_msgs/msg/LaserScan", 0, None),
        Entry("/battery", CUSTOM_TYPE, 1, {"volts": 12.0}),
        grid_entry(1, 0),
    ]
    static, *rest = renamed(entries, "/scan", "/lidar")
    shifted = [entry._replace(seconds=entry.seconds + 9e6) for entry in rest]
    late = static._replace(seconds=9e6 + 600)
    assert cleaned(write_bag(tmp_path / "bag", [*clutter, *shifted, late])) == tidy


def test_poses_from_odometry_when_tf_only_turns_wheels(tmp_path, entries, tidy):
    wheel = [link("/tf", time, "base_link", "wheel", (0, 0.2, time)) for time in range(SECONDS)]
    footprint = link("/tf_static", 0, "base_footprint", "base_link", (0, 0, 0))
    assert (
        cleaned(write_bag(tmp_path / "bag", [footprint, *wheel, *map(as_odometry, entries)]))
        == tidy
    )


def test_tf_outranks_odometry(tmp_path, entries, tidy):
    stuck = [as_odometry(link("/tf", t, "odom", "base_link", (9, 9, 0))) for t in range(SECONDS)]
    assert cleaned(write_bag(tmp_path / "bag", entries + stuck)) == tidy


@pytest.mark.parametrize("convert", [lambda entry: entry, as_odometry], ids=["tf", "odometry"])
def test_missing_mount_is_named_and_can_be_given(tmp_path, entries, tidy, refusal, caplog, convert):
    bag = write_bag(tmp_path / "bag", map(convert, without(entries, "/tf_static")))
    assert is_alike(cleaned(bag), tidy)
    assert caplog.text.count("does not link 'laser'") == 1
    assert main(["clean", "--mount", "0.2", "-1e-9", "0", str(bag), "-o", str(tmp_path)]) == 0
    assert cleaned(bag, "--mount", LASER_AHEAD, 0, 0) == tidy
    assert "X Y YAW" in refusal(bag, "--mount", 1, 2)


def test_mount_replaces_a_wrong_one(tmp_path, entries, tidy):
    wrong = link("/tf_static", 0, "base_link", "laser", (0, 1, 2))
    bag = write_bag(tmp_path / "bag", [wrong, *entries[1:]])
    assert cleaned(bag, "--mount", LASER_AHEAD, 0, 0, 0, 0, 0) == tidy


def test_topic_choice(tmp_path, entries, refusal):
    scan = next(entry for entry in entries if entry.topic == "/scan")
    left, right = scan._replace(topic="/left"), scan._replace(topic="/right")
    for name, recorded in (("/scan", [left, scan]), ("/map", [left, right, grid_entry(1, 0)])):
        with open_bag(write_bag(tmp_path / name[1:], recorded)) as bag:
            assert bag.choose_topic().name == name
            assert bag.choose_topic("left").name == "/left"
    doubtful = write_bag(tmp_path / "two", [left, right])
    assert "--topic: /left (1 x LaserScan), /right" in refusal(doubtful)
    assert "on /rear" in refusal(doubtful, "--topic", "/rear")
    assert "its topics: /tf_static" in refusal(write_bag(tmp_path / "none", entries[:1]))


@pytest.mark.parametrize("topic", ["/scan", "/tf"])
@pytest.mark.parametrize("stamp", [lambda _: {}, lambda old: old | {"sec": old["sec"] - 10**8}])
def test_stamps_that_are_zero_or_on_another_clock(tmp_path, entries, tidy, caplog, topic, stamp):
    spoilt = [restamped(entry, stamp) if entry.topic == topic else entry for entry in entries]
    grid = cleaned(write_bag(tmp_path / "bag", spoilt))
    assert "record times" in caplog.text
    assert is_alike(grid, tidy)
    assert grid.origin == pytest.approx(tidy.origin, abs=0.5)


@pytest.mark.parametrize("convert", [lambda entry: entry, as_odometry], ids=["tf", "odometry"])
def test_each_robot_gets_its_own_poses(tmp_path, entries, tidy, convert):
    other = drive(WORLD, routes.Route.standing(routes.open_spot(WORLD), 1.0), SECONDS)
    fleet = [
        entry._replace(topic=robot + entry.topic)
        for robot, own in (("/fleet/amy", other), ("/fleet/bob", entries))
        for entry in map(convert, own)
    ]
    assert cleaned(write_bag(tmp_path / "bag", fleet), "--topic", "/fleet/bob/scan") == tidy


@pytest.mark.parametrize(("name", "storage"), [("a", "MCAP"), ("a", "SQLITE3"), ("a.bag", "")])
def test_a_recorder_whose_clock_steps_back_loses_nothing(
    tmp_path, entries, tidy, caplog, name, storage
):
    def stepped(entry):
        earlier = restamped(entry, lambda stamp: stamp | {"sec": stamp["sec"] - 2})
        return earlier._replace(seconds=entry.seconds - 2) if entry.seconds >= 3 else entry

    grid = cleaned(write_bag(tmp_path / name, map(stepped, entries), storage))
    assert (is_alike(grid, tidy), caplog.text) == (True, "")


def test_a_stray_first_scan_does_not_condemn_the_bag(tmp_path, entries, tidy, caplog):
    first = next(entry for entry in entries if entry.topic == "/scan")
    stray = first._replace(seconds=0, fields=first.fields | {"header": header(0, "")})
    assert is_alike(cleaned(write_bag(tmp_path / "bag", [stray, *entries])), tidy)
    assert "1 of 61 scans" in caplog.text


def test_mount_turns_a_carried_lidar_over(tmp_path, entries):
    bag = write_bag(tmp_path / "bag", [entry for entry in entries if entry.topic == "/scan"])
    upright, hanging = cleaned(bag), cleaned(bag, "--mount", 0, 0, 0, np.pi, 0, 0)
    top = upright.origin.y + len(upright.cells) * upright.resolution
    assert hanging.origin.y == pytest.approx(-top, abs=0.11) != upright.origin.y


def test_repeated_topics_make_one_map(tmp_path, entries, tidy, refusal):
    def half(entry, topic, first):
        ranges, step = entry.fields["ranges"], entry.fields["angle_increment"]
        part = {"ranges": ranges[first : first + 180], "angle_min": -np.pi + first * step}
        moment = header(entry.seconds - 0.081 + first / 3600, topic[1:])
        return entry._replace(topic=topic, fields=entry.fields | part | {"header": moment})

    scans = [entry for entry in entries if entry.topic == "/scan"]
    recorded = [link("/tf_static", 0, "laser", name, (0, 0, 0)) for name in ("left", "right")]
    recorded += [*without(entries, "/scan"), grid_entry(1, 0)]
    recorded += [half(scan, *side) for scan in scans for side in (("/right", 0), ("/left", 180))]
    bag = write_bag(tmp_path / "bag", recorded)
    assert is_alike(cleaned(bag, "--topic", "/left", "--topic", "/right"), tidy)
    assert "give one --topic" in refusal(bag, "--topic", "/left", "--topic", "/map")


def test_a_miss_that_reads_range_max_is_no_wall(tmp_path, entries):
    def capped(miss):
        for entry in entries:
            if entry.topic == "/scan":
                ranges = np.where(entry.fields["ranges"] < 3.3, entry.fields["ranges"], miss)
                entry = entry._replace(fields=entry.fields | {"ranges": ranges, "range_max": 3.3})
            yield entry

    assert cleaned(write_bag(tmp_path / "a", capped(3.3))) == cleaned(
        write_bag(tmp_path / "b", capped(np.inf))
    )


def test_no_valid_return_names_the_range_limits(tmp_path, entries, refusal):
    blind = [e._replace(fields=e.fields | {"range_max": 0.0}) for e in entries]
    assert "range_min 0.15 and range_max 0" in refusal(write_bag(tmp_path / "bag", blind))


def test_point_clouds_are_sent_to_their_converter(tmp_path, refusal):
    bag = write_bag(tmp_path / "bag", [Entry("/points", "sensor_msgs/msg/PointCloud2", 0, {})])
    assert "pointcloud_to_laserscan" in refusal(bag)


def test_the_write_ahead_log_of_a_killed_recorder_is_read(tmp_path, entries, tidy):
    bag = write_bag(tmp_path / "bag", entries, "SQLITE3")
    with closing(sqlite3.connect(bag / "bag.db3", isolation_level=None)) as database:
        rows = database.execute("SELECT * FROM messages WHERE id > 20").fetchall()
        database.executescript("DELETE FROM messages WHERE id > 20; PRAGMA journal_mode = WAL")
        database.execute("PRAGMA wal_autocheckpoint = 0")
        database.executemany("INSERT INTO messages VALUES (?, ?, ?, ?)", rows)
        killed = shutil.copytree(bag, tmp_path / "killed")
    before = {file: file.read_bytes() for file in killed.iterdir()}
    assert cleaned(killed) == tidy
    assert {file: file.read_bytes() for file in killed.iterdir()} == before


@pytest.mark.parametrize("storage", ["MCAP", "SQLITE3"])
def test_a_type_that_the_recorder_could_not_resolve(tmp_path, entries, tidy, storage):
    bag = write_bag(tmp_path / "bag", [Entry("/volts", CUSTOM_TYPE, 0, {}), *entries], storage)
    file = next(bag.glob("bag.*"))
    spoilt = re.sub(b"(Battery.{0,4})ros2msg", rb"\1unknown", file.read_bytes(), flags=re.DOTALL)
    assert spoilt != file.read_bytes()
    file.write_bytes(spoilt)
    assert cleaned(bag, "--write-bag", tmp_path / "copy") == tidy


def test_damaged_messages_are_left_out_and_counted(tmp_path, entries, tidy, caplog):
    bag = write_bag(tmp_path / "bag", entries, "SQLITE3")
    with closing(sqlite3.connect(bag / "bag.db3", isolation_level=None)) as database:
        database.execute("UPDATE messages SET data = substr(data, 1, 30) WHERE id IN (7, 9, 13)")
    assert is_alike(cleaned(bag, "--write-bag", tmp_path / "copy"), tidy)
    assert "2 damaged message(s) on /scan" in caplog.text
    assert "1 damaged message(s) on /tf" in caplog.text


@pytest.mark.parametrize("name", ["run #2", "what?/50%41"])
def test_a_copy_may_have_any_name(tmp_path, entries, tidy, name):
    cleaned(write_bag(tmp_path / "bag", entries, "SQLITE3"), "--write-bag", tmp_path / name)
    with open_bag(tmp_path / name) as copy:
        assert sum(topic.size for topic in copy.topics) == len(entries)


def test_the_trajectory_has_the_lidars_pose_at_each_stamp(tmp_path, entries, refusal):
    bag, poses, report = (
        write_bag(tmp_path / "bag", entries),
        tmp_path / "a.tum",
        tmp_path / "a.png",
    )
    cleaned(bag, "--trajectory", poses, "--report", report)
    stamps, x, y, z, _, _, qz, qw = np.loadtxt(poses).T
    truth = routes.tour(WORLD).at(np.arange(10 * SECONDS) / 10)
    assert stamps - START == pytest.approx(np.arange(10 * SECONDS) / 10, abs=1e-5)
    assert np.column_stack([x, y]) == pytest.approx(truth[:, :2], abs=0.08)
    assert np.median(abs(np.exp(2j * np.arctan2(qz, qw)) - np.exp(1j * truth[:, 2]))) < 0.02
    assert not z.any()
    picture = cv2.imread(str(report))
    assert (picture[:, : picture.shape[1] // 3] == MAGENTA).all(axis=2).sum() > 50
    assert "needs a bag of scans" in refusal(tmp_path / "out/clean.yaml", "--trajectory", poses)


def test_last_grid_is_used_and_named(tmp_path, capsys):
    grid = cleaned(write_bag(tmp_path / "bag", [grid_entry(1, 0), grid_entry(2, 100)]), "--json")
    assert (grid.cells == 100).all()
    assert "/map" in json.loads(capsys.readouterr().out)["read_as"]


def test_rendered_scans(tmp_path, capsys):
    stream = sweeps(WORLD, routes.Route.standing(routes.open_spot(WORLD)))
    layout = {"height": 480, "width": 480, "step": 480, "encoding": "mono8"}
    frames = [layout | {"data": pictures.render(next(stream).scan).ravel()} for _ in range(5)]
    recorded = [Entry("/view", "sensor_msgs/msg/Image", *frame) for frame in enumerate(frames)]
    assert (cleaned(write_bag(tmp_path / "bag", recorded)).cells == 100).sum() > 100
    assert "rendered scans on /view" in capsys.readouterr().out


@pytest.mark.parametrize(("name", "storage"), [("a", "MCAP"), ("a", "SQLITE3"), ("a.bag", "")])
def test_copy_differs_only_in_moving_returns(tmp_path, refusal, name, storage):
    still = routes.Route.standing(routes.open_spot(WORLD))
    recorded = [*drive(WORLD, still, SECONDS, faults=Faults(people=10))]
    bag = write_bag(tmp_path / name, [Entry("/volts", CUSTOM_TYPE, 0, {}), *recorded], storage)
    copy = bag.with_stem("copy")
    cleaned(bag, "--write-bag", copy)
    with AnyReader([bag]) as before, AnyReader([copy]) as after:
        removed = 0
        for topic in before.topics:
            (old,), (new,) = (side.topics[topic].connections for side in (before, after))
            assert old.msgdef == new.msgdef
            assert old.digest == new.digest or storage == "MCAP"  # rosbags reads no hash from those
            streams = [side.messages(side.topics[topic].connections) for side in (before, after)]
            for (connection, time, old), (_, new_time, new) in zip(*streams, strict=True):
                assert time == new_time
                if topic == "/scan":
                    old, new = (
                        before.deserialize(d, connection.msgtype).ranges for d in (old, new)
                    )
                    removed += np.isnan(new).sum()
                    old, new = old[~np.isnan(new)].tobytes(), new[~np.isnan(new)].tobytes()
                assert old == new
    assert 0 < removed < 0.3 * 360 * 10 * SECONDS
    assert "already exists" in refusal(bag, "--write-bag", copy)


@pytest.mark.parametrize(("name", "storage"), [("a", "MCAP"), ("a", "SQLITE3"), ("a.bag", "")])
def test_copy_on_a_full_disk_leaves_nothing(tmp_path, entries, refusal, name, storage):
    bag, limits = write_bag(tmp_path / name, entries, storage), resource.getrlimit(FILE_SIZE)
    resource.setrlimit(FILE_SIZE, (50_000, limits[1]))
    try:
        line = refusal(bag, "--write-bag", bag.with_stem("copy"))
    finally:
        resource.setrlimit(FILE_SIZE, limits)
    assert "cannot be written" in line
    assert list(tmp_path.iterdir()) == [bag]


def test_humble_bag_without_type_definitions_is_read_and_copied(tmp_path, entries, tidy):
    bag = write_bag(tmp_path / "bag", [Entry("/volts", CUSTOM_TYPE, 0, {}), *entries], "SQLITE3")
    database = sqlite3.connect(bag / "bag.db3")
    database.executescript("DROP TABLE message_definitions; UPDATE schema SET schema_version = 3")
    database.close()
    assert cleaned(bag, "--write-bag", tmp_path / "copy") == tidy
    with AnyReader([tmp_path / "copy"]) as copy:
        assert copy.message_count == len(entries) + 1
        assert "angle_min" in copy.topics["/scan"].msgdef.data


def test_outputs_never_replace_a_file_of_the_bag(tmp_path, entries, capsys):
    bag = write_bag(tmp_path / "bag", entries[:1])
    assert main(["clean", str(bag / "bag.mcap"), "-o", str(bag / "metadata.yaml")]) == 1
    assert "would overwrite the input" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("name", "lack"),
    [
        ("legtracker_one_walker", None),
        ("raspimouse_corridor", None),
        ("legtracker_three_lidars", "--topic"),
        ("rplidar_ros2_circle", "cannot be tracked"),
        ("tb3_pen_loop", None),
    ],
)
def test_public_bags_give_a_map_or_say_what_they_lack(shared_data, tmp_path, refusal, name, lack):
    bag = tmp_path / name
    bag.symlink_to(shared_data / "bags" / name)
    assert lack in refusal(bag) if lack else (cleaned(bag).cells == 100).sum() > 100


def test_mutated_bags_give_a_map_or_one_line(tmp_path, entries):
    rng, codes = np.random.default_rng(0), set()
    for name in ("bag/bag.mcap", "old.bag"):
        write_bag(tmp_path / name.split("/")[0], entries[:40])
        whole = np.fromfile(tmp_path / name, np.uint8)
        for _ in range(15):
            content = whole.copy()
            content[rng.integers(len(whole), size=8)] = rng.integers(256, size=8)
            content.tofile(tmp_path / name)
            codes.add(main(["clean", str(tmp_path / name), "-o", str(tmp_path / "out.yaml")]))
    assert codes == {0, 1}
