"""The node in the test's own process, where a solve can be held up or made to fail."""

from itertools import count
from threading import Event
from types import SimpleNamespace

import numpy as np
import pytest
import rclpy
from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus
from nav_msgs.msg import OccupancyGrid
from rclpy.parameter import Parameter
from ros_rig import MOUNT, drive, figure
from scenes import Scene
from sensor_msgs.msg import Image, LaserScan
from tf2_msgs.msg import TFMessage

from rpca_map_cleaner import Grid, Settings, save_map
from rpca_map_cleaner.cleaning.pipeline import clean
from rpca_map_cleaner.formats.messages import grid_from_message
from rpca_map_cleaner.ros import input as inputs
from rpca_map_cleaner.ros import map_input, status, worker
from rpca_map_cleaner.ros.cleaner import MapCleaner
from rpca_map_cleaner.ros.messages import grid_message, header_message, image_message
from rpca_map_cleaner.ros.sandbox import TIMEOUT
from rpca_map_cleaner.ros.topics import STATIC_TF, TF
from rpca_map_cleaner.sim.buildings import office
from rpca_map_cleaner.sim.lidar import NO_FAULTS
from rpca_map_cleaner.sim.routes import tour
from rpca_map_cleaner.sim.survey import surveyed_map

DOTS = 255 * np.eye(30, dtype=np.uint8)
PAUSE = inputs.Input.pause  # between solves; most tests here do without it


def room(half_width=1.0, specks=()):
    scene = Scene(0.0625, side=5).room(-half_width, -1, half_width, 1)  # exact in a float32
    for speck in specks:
        scene.dots([speck])
    return scene.grid


class Node:
    """The cleaner, and the grids that it has solved and published. Clear `may_solve` to hold it."""

    def __init__(self, rig, monkeypatch):
        self.rig, self.solved, self.may_solve = rig, [], Event()
        self.may_solve.set()
        monkeypatch.setattr(map_input, "clean", self._clean)
        monkeypatch.setattr(status, "REPORT_PERIOD", 0)
        monkeypatch.setattr("rpca_map_cleaner.ros.cleaner.TICK", 0.02)
        monkeypatch.setattr(inputs.Input, "pause", lambda *_: 0)
        self._reports = rig.listen(DiagnosticArray, "/diagnostics", 1)
        self.maps, self.noise, self.masks = (
            rig.listen(OccupancyGrid, f"map_{name}", 10) for name in ("clean", "noise", "keepout")
        )
        self.publisher = rig.node.create_publisher(OccupancyGrid, "map", 1)
        self._scans = rig.node.create_publisher(LaserScan, "scan", 100)
        self._poses = rig.node.create_publisher(TFMessage, "/tf", TF)
        rig.node.create_publisher(TFMessage, "/tf_static", STATIC_TF).publish(MOUNT)
        MapCleaner(rig.node)

    def _clean(self, grid, settings, edits):
        self.solved.append(grid)
        self.may_solve.wait(TIMEOUT)
        return clean(grid, settings, edits=edits)

    def report(self, accept=lambda status: figure(status, "solving") == "False"):
        """Return the next status that is accepted: by default, the first when all is solved."""
        self.rig.spin(0.05)
        self._reports.clear()
        statuses = lambda: (report.status[0] for report in self._reports)  # noqa: E731
        return self.rig.wait("a report", lambda: next(filter(accept, statuses()), None))

    def deliver(self, publisher, *messages):
        wanted = int(figure(self.report(bool), "messages received")) + len(messages)
        self.rig.wait("the node to listen", publisher.get_subscription_count)
        for message in messages:
            publisher.publish(message)
        self.report(lambda status: int(figure(status, "messages received")) == wanted)

    def play(self, poses, scans):
        self.rig.wait("the node to listen", self._poses.get_subscription_count)
        for message in poses:
            self._poses.publish(message)
        self.deliver(self._scans, *scans)
        self.report()

    def send(self, grid, frame="map"):
        self.deliver(self.publisher, grid_message(grid, header_message(frame, 1)))
        if self.may_solve.is_set():
            self.report()

    def set(self, **values):
        wanted = [Parameter(name, value=value) for name, value in values.items()]
        return self.rig.node.set_parameters_atomically(wanted).successful

    def published(self):
        """Let the solves end, and return the cleaned grids."""
        self.may_solve.set()
        self.report()
        self.report()  # an abandoned solve is followed only at the next tick
        return list(map(grid_from_message, self.maps))


@pytest.fixture
def node(rig, monkeypatch):
    started = Node(rig, monkeypatch)
    yield started
    started.may_solve.set()


def test_of_the_maps_that_come_during_a_solve_only_the_newest_is_solved(node):
    node.may_solve.clear()
    for half_width in (1, 1.5, 2):
        node.send(room(half_width))
    assert node.published() == node.solved == [room(1), room(2)]


def test_a_solve_from_before_a_reset_is_not_published(node, rig):
    node.may_solve.clear()
    node.send(room())
    assert rig.call("~/reset").success
    assert node.published() == []


def test_a_solve_by_the_old_settings_is_not_published(node):
    node.may_solve.clear()
    node.send(dirty := room(specks=[(0, 0)]))
    assert node.set(max_speck=0.0)
    assert node.published() == [clean(dirty, Settings(max_speck=0)).grid] != [clean(dirty).grid]


def test_a_change_that_does_not_bear_on_the_map_keeps_it(node):
    node.send(room())
    assert node.set(max_speck=Settings().max_speck)
    node.published()
    assert len(node.solved) == 1
    assert node.set(scan_topics="front rear")
    assert node.published() == [room()]
    assert len(node.solved) == 2  # the node still had the map to solve it again
    assert not node.set(scan_topics=" ")


@pytest.mark.parametrize("source", ["map", "scan", "image"])
def test_settings_may_change_before_the_first_input(node, source):
    assert node.set(input=source)
    assert node.set(max_speck=0.1)
    assert node.report().message.startswith("waiting for /")


def test_a_solve_that_fails_is_reported_and_the_next_map_is_cleaned(node, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(map_input, "clean", lambda *_, edits: np.empty(2**60, np.uint8))
        node.send(room(2))
        assert "cleaning failed: MemoryError" in node.report().message
    node.send(room())
    assert node.published() == [room()]
    assert node.report().message == "cleaning /map"


def test_a_map_that_came_once_is_not_missed(node, monkeypatch):
    node.send(room())
    monkeypatch.setattr(inputs, "PATIENCE", 0)
    assert node.report().level == DiagnosticStatus.OK


def test_each_grid_goes_out_only_when_it_changes(node, tmp_path, capfd):
    (tmp_path / "edits.yaml").write_text("edits: [inside: [50, 0]]")
    assert node.set(edits=str(tmp_path / "edits.yaml"))

    def counts_after(*sent):
        node.send(*sent)
        return len(node.published()), len(node.noise), len(node.masks)

    assert counts_after(room()) == (1, 1, 1)
    assert counts_after(room(2)) == (2, 1, 1)
    assert counts_after(room(2, specks=[(0, 0)])) == (2, 2, 1)
    assert capfd.readouterr().err.count("edit 1, inside") == 1
    assert counts_after(room(2, specks=[(0, 0)]), "site") == (3, 3, 2)


def test_a_malformed_map_is_a_problem_until_the_next_one(node, monkeypatch):
    monkeypatch.setattr(status, "WARNING_LIFE", 0)
    node.deliver(node.publisher, OccupancyGrid())
    node.report()
    assert "skipped a message on /map" in node.report().message
    node.send(room())
    assert node.report().level == DiagnosticStatus.OK


def test_a_map_without_a_frame_gets_a_warning(node):
    node.send(room(), frame="")
    assert "has no frame_id" in node.report().message


@pytest.mark.parametrize(
    ("stamps", "second", "is_new"),
    [
        pytest.param((5, 5), DOTS, False, id="one frame by two subscriptions"),
        pytest.param((5, 6), DOTS, True, id="a still view"),
        pytest.param((0, 0), DOTS, True, id="no stamps"),
        pytest.param((5, 5), DOTS[::-1], True, id="a coarse clock"),
        pytest.param((5, 4.9), DOTS, True, id="out of order"),
    ],
)
def test_a_picture_counts_once(node, rig, capfd, stamps, second, is_new):
    assert node.set(input="image")
    publisher = rig.node.create_publisher(Image, "scan_image", 1)
    for stamp, picture in zip(stamps, (DOTS, second), strict=True):
        node.deliver(publisher, image_message(picture, header_message("laser", stamp)))
        solved = figure(node.report(), "maps solved")
    assert solved == str(1 + is_new)
    assert "starting over" not in capfd.readouterr().err


def test_a_slow_solve_is_followed_by_a_long_rest(node, rig, monkeypatch):
    monkeypatch.setattr(inputs.Input, "pause", PAUSE)
    monkeypatch.setattr(worker, "time", SimpleNamespace(thread_time=count(step=1000).__next__))
    assert node.set(input="image", publish_period=0.1)
    publisher = rig.node.create_publisher(Image, "scan_image", 1)
    for stamp in (1, 2):
        node.deliver(publisher, image_message(DOTS, header_message("laser", stamp)))
        rig.spin(0.2)
        assert figure(node.report(), "maps solved") == "1"


def test_a_scan_waits_for_its_pose_until_the_lidar_stops(node, rig, monkeypatch):
    monkeypatch.setattr(inputs.Input, "silence", lambda _: 0.5)
    assert node.set(input="scan", transform_wait=5.0)
    cleaned = rig.listen(LaserScan, "scan_clean", 10)
    poses, scans = zip(*drive(5), strict=True)
    node.play(poses[:-1], scans)
    assert len(cleaned) < 5
    monkeypatch.setattr(inputs.Input, "silence", lambda _: 1.5)
    rig.wait("the last scan", lambda: len(cleaned) == 5)


def test_scans_that_are_left_out_are_a_problem_while_they_come(node, monkeypatch):
    monkeypatch.setattr(status, "WARNING_LIFE", 0)
    monkeypatch.setattr(inputs.Input, "silence", lambda _: 0)
    assert node.set(input="scan")
    node.play([], [LaserScan(header=header_message("laser", 1), ranges=[1.0, 1.0])])
    assert "not a fan of beams" in node.report().message


def test_scans_are_mapped_as_finely_as_the_base_map(node, tmp_path, monkeypatch):
    monkeypatch.setattr(
        inputs.Input, "silence", lambda _: 0
    )  # so that both times the same scans count
    base = surveyed_map(office(), NO_FAULTS)
    column, row = base.to_cells(tour(office()).at(np.zeros(1))[0, :2]).astype(int)
    base.cells[row - 15 : row + 15, column - 15 : column + 15] = -1
    save_map(base, tmp_path / "base.yaml")
    grids = []
    for cell_size in (0.05, 0.5):
        assert node.set(input="map", base_map="")
        assert node.set(
            input="scan",
            base_map=str(tmp_path / "base.yaml"),
            grid_frame="odom",
            cell_size=cell_size,
        )
        node.play(*zip(*drive(30), strict=True))
        grids.append(node.published()[-1].cells)
        assert node.maps[-1].header.stamp.sec >= 100  # of a scan
    assert np.array_equal(*grids)


def test_a_base_map_is_served_in_the_grid_frame_while_scans_are_missed(node, tmp_path, monkeypatch):
    save_map(base := Grid([[0, 100]], 0.5), tmp_path / "base.yaml")
    assert node.set(input="scan", base_map=str(tmp_path / "base.yaml"), grid_frame="site")
    node.rig.wait("the base", lambda: node.maps and node.noise)
    assert (grid_from_message(node.maps[0]), node.maps[0].header.frame_id) == (base, "site")
    assert not any(node.noise[0].data)
    monkeypatch.setattr(inputs, "PATIENCE", 0)
    assert "no input on /scan" in node.report().message


def test_a_solve_that_outlives_its_node_ends_in_silence(rig, caplog):
    node = rclpy.create_node("brief", context=rig.node.context)
    solver, may_end, has_ended = worker.Worker(node, print), Event(), Event()
    solver.start(may_end.wait)
    node.destroy_node()
    may_end.set()
    solver.start(has_ended.set)  # on the same thread, so after all of the first
    assert has_ended.wait(TIMEOUT)
    assert not caplog.records
