"""What the commands make of a bag. Its formats and its faults are tested with `formats`."""

import json
import sqlite3
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest

pytest.importorskip("rosbags")

from bench.recording import Entry, drive, header, write_bag
from rpca_map_cleaner import Grid, load_map, save_map
from rpca_map_cleaner.cli.main import main
from rpca_map_cleaner.formats.bags.reader import open_bag
from rpca_map_cleaner.sim import buildings, routes


@pytest.fixture(scope="module")
def entries():
    world = buildings.office(0.3)
    return list(drive(world, routes.tour(world), 2))


@pytest.fixture
def run(tmp_path, monkeypatch, capsys, entries):
    """Run a command in a folder that holds the bag `drive`, and return its summary."""
    monkeypatch.chdir(tmp_path)
    write_bag(Path("drive"), entries)

    def run_command(words, code=0):
        assert main([*words.split(), "--json"]) == code
        output = capsys.readouterr()
        return output.err if code else json.loads(output.out)

    return run_command


def write_grids(*values):
    info = {"width": 8, "height": 8, "resolution": 0.1}
    grids = ({"header": header(1, "map"), "info": info, "data": [value] * 64} for value in values)
    recorded = [Entry("/map", "nav_msgs/msg/OccupancyGrid", *grid) for grid in enumerate(grids)]
    write_bag(Path("grids"), recorded, "SQLITE3")


def test_the_last_grid_that_is_intact_is_used(run):
    def damage_from(number):
        with closing(sqlite3.connect("grids/grids.db3", isolation_level=None)) as database:
            database.execute(f"UPDATE messages SET data = substr(data, 1, 30) WHERE id >= {number}")

    write_grids(0, 100, 0, 0)
    damage_from(3)
    run("clean grids -o a.yaml")
    assert (load_map("a.yaml").cells == 100).all()
    damage_from(1)
    assert "grids: every message on /map is damaged" in run("clean grids -o a.yaml", 1)


def test_a_topic_that_is_named_twice_is_read_once(run):
    write_grids(0)
    assert "/map" in run("clean grids -o a.yaml --topic map --topic /map")["read_as"]


def test_only_scans_are_copied(run):
    write_grids(0)
    assert "--write-bag needs scans" in run("clean grids -o a.yaml --write-bag copy", 1)


def test_the_copy_has_the_last_scans_though_their_poses_never_came(run, entries):
    recorded = [entry for entry in entries if entry.topic != "/tf" or entry.seconds < 1.8]
    write_bag(Path("cut"), recorded)
    run("clean cut -o a.yaml --write-bag copy")
    with open_bag(Path("copy")) as copy:
        assert sum(topic.size for topic in copy.topics) == len(recorded)


@pytest.mark.parametrize("flags", ["--resolution 0.1", "--cell-size 0.1 --resolution 0.2"])
def test_the_cells_are_of_the_cell_size_or_else_the_resolution(run, flags):
    assert run(f"clean drive -o a.yaml {flags}")["resolution"] == 0.1


def test_the_trajectory_turns_with_a_straightened_map(run):
    run("clean drive -o a.yaml --trajectory a.tum")
    yaw = run("clean drive -o b.yaml --trajectory b.tum --straighten")["transform"]["yaw"]
    before, after = (np.loadtxt(name)[:, 1:3] @ (1, 1j) for name in ("a.tum", "b.tum"))
    assert abs(yaw) > 0.1
    assert after == pytest.approx(before * np.exp(1j * yaw), abs=1e-3)


def test_a_bag_is_no_base_for_an_update(run):
    assert "drive: the base must be a map" in run("update drive drive -o a.yaml", 1)


def test_a_bag_is_placed_in_a_base_of_another_frame(run):
    run("clean drive -o first.yaml")
    base = load_map("first.yaml")
    origin = base.origin._replace(x=base.origin.x + 20)
    save_map(Grid(base.cells, base.resolution, origin), "base.yaml")
    for hint in ("", "--pose 20.2 0 0"):
        (pose,) = run(f"update base.yaml drive -o a.yaml {hint}")["transforms"]
        assert list(pose.values()) == pytest.approx([20, 0, 0], abs=0.1)


def test_a_bag_that_fits_twice_needs_a_pose(run):
    run("clean drive -o first.yaml")
    room = load_map("first.yaml")
    save_map(Grid(np.tile(room.cells, 2), room.resolution, room.origin), "twins.yaml")
    assert "ambiguous" in run("update twins.yaml drive -o a.yaml", 1)


def test_a_bag_is_mapped_as_finely_as_its_base(run):
    run("clean drive -o base.yaml --cell-size 0.025")
    run("update base.yaml drive -o a.yaml")
    run("update base.yaml drive -o fine.yaml --cell-size 0.025")
    run("update base.yaml drive -o coarse.yaml --cell-size 0.05")
    assert load_map("a.yaml") == load_map("fine.yaml") != load_map("coarse.yaml")
