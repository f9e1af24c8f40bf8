"""A simulated room and a robot in it, wired to a ScanCleaner."""

import math
from dataclasses import replace
from itertools import islice

import numpy as np

from rpca_map_cleaner.cleaning.masks import grow
from rpca_map_cleaner.evidence.scans.cleaner import ScanCleaner
from rpca_map_cleaner.evidence.scans.recorded import map_recording
from rpca_map_cleaner.evidence.scans.settings import ScanSettings
from rpca_map_cleaner.grid import OCCUPIED, UNKNOWN, Grid, Pose
from rpca_map_cleaner.scan import Scan
from rpca_map_cleaner.sim.lidar import NO_FAULTS, Lidar, sweeps
from rpca_map_cleaner.sim.odometry import Odometer
from rpca_map_cleaner.sim.routes import Route
from rpca_map_cleaner.sim.world import World
from rpca_map_cleaner.transforms import Rigid, Transform

DETAIL = 0.01
LIDAR = Lidar(rate=5)
CENTRED = Rigid()
EAST_WALL = (7.9, 0.5, 8.1, 5.5)


def room(*boxes, width=8.0, depth=6.0):
    """Return a room from (0, 0) with solid boxes, each as left, bottom, right and top."""
    cells = np.zeros((round(depth / DETAIL), round(width / DETAIL)), np.int8)
    for box in boxes:
        left, bottom, right, top = (round(metres / DETAIL) for metres in box)
        cells[bottom:top, left:right] = OCCUPIED
    cells = np.pad(cells, 10, constant_values=OCCUPIED)
    return World.from_grid(Grid(cells, DETAIL, (-10 * DETAIL, -10 * DETAIL, 0)))


def standing(x=2.0, y=3.0, turn_rate=0.0):
    return Route.standing(Pose(x, y), turn_rate)


def shuttle(start, end, seconds):
    """Return a route that takes `seconds` from `start` to `end`, and then returns."""
    poses = np.array([(*start, 0), (*end, 0), (*start, 0)], float)
    return Route(np.array([0, seconds, 2.0 * seconds]), poses)


def flat(x, y, yaw=0.0):
    return Rigid.from_euler(x, y, yaw=yaw)


class Robot:
    """Feeds a cleaner with scans and odometry, on a clock that runs on from call to call.

    It also keeps the `messages`, as a bag would. If it is not `live`, it does only that.
    """

    def __init__(self, *, live=True, **settings):
        self.cleaned, self.sweeps, self.messages, self.time = [], [], [], 1000.0
        self.cleaner = ScanCleaner(ScanSettings(**settings), self.cleaned.append)
        self.live, self.truth = live, {}

    def send(self, message):
        self.messages.append(message)
        if self.live:
            is_scan = isinstance(message, Scan)
            (self.cleaner.add_scan if is_scan else self.cleaner.add_transform)(message)

    def mount(self, pose=CENTRED, frame="laser"):
        self.send(Transform(0, "base", frame, pose, static=True))
        return self

    def run(self, world, route, seconds, lidar=LIDAR, faults=NO_FAULTS, *, tf=None, edit=None):
        """`tf` turns a true pose into {(parent, child): pose}; `edit` changes each scan."""
        tf = tf or (lambda pose: {("odom", "base"): pose})
        for sweep in islice(sweeps(world, route, lidar, faults), round(seconds * lidar.rate)):
            for time in sweep.scan.stamp + np.arange(4) / 4 / lidar.rate:
                for frames, pose in tf(flat(*route.at(time).tolist())).items():
                    self.send(Transform(self.time + time, *frames, pose))
            scan = replace(sweep.scan, stamp=self.time + sweep.scan.stamp)
            edited = edit(scan) if edit else scan
            for each in edited if isinstance(edited, list) else [edited]:
                self.send(each)
            self.sweeps.append(sweep)
            self.truth[scan.stamp] = complex(*sweep.pose[:2])
        self.time += seconds
        return self

    def recorded(self):
        return map_recording(self.messages, self.cleaner.settings)

    def misses(self, track):
        """Return the metres from each pose of `track` to the truth."""
        return abs(track.poses.shift - [self.truth[stamp] for stamp in track.stamps])

    def solve(self):
        return self.cleaner.snapshot().solve()

    def notes(self):
        return "\n".join(note.text for note in self.cleaner.take_notes())

    def flagged(self, label, skip=0):
        """Return the share of the returns with `label` that scan_clean has lost."""
        pairs = list(zip(self.sweeps, self.cleaned, strict=True))[skip:]
        return np.concatenate([clean.moving[s.labels == label] for s, clean in pairs]).mean()


def no_tf(pose):
    return {}


def planar(pose):
    return *pose.translation[:2], 2 * math.atan2(*pose.rotation[2:])


def moved(pose, x, y=0.0, yaw=0.0):
    """Return `pose` in a frame in which its own frame lies at `x`, `y` and `yaw`."""
    return flat(*Pose(x, y, yaw).apply(np.array(pose.translation[:2])), planar(pose)[2] + yaw)


def drifting(drift=1.0):
    odometer = Odometer(drift)
    return lambda pose: {("odom", "base"): flat(*odometer.read(np.array([planar(pose)]))[0])}


def upside_down(scan):
    return replace(scan, angle_min=-scan.angle_min, angle_increment=-scan.angle_increment)


def straightness(grid, world, cells=2):
    """Return the share of the obstacle cells that lie within `cells` of a true obstacle."""
    return grow(world.truth(grid).cells == OCCUPIED, cells)[grid.cells == OCCUPIED].mean()


def cells_in(grid, box):
    """Return the cells within left, bottom, right and top; unknown outside the grid."""
    (left, low), (right, high) = np.rint(grid.to_cells(np.reshape(box, (2, 2)))).astype(int) + 400
    return np.pad(grid.cells, 400, constant_values=UNKNOWN)[low:high, left:right]


def covered(grid, box):
    """Return the share of the rows of `box` that hold an obstacle."""
    return (cells_in(grid, box) == OCCUPIED).any(axis=1).mean()
