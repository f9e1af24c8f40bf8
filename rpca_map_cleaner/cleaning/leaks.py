"""Tell rooms from the fans of rays that left them through a window or a crack.

Gates cut the free space into regions. A region that walls enclose is floor. What lies between and
beyond those stays too, unless no robot could get there or its rays end in scatter.
"""

from dataclasses import dataclass

import numpy as np

from ..arrays import Floats, Mask
from .layers import SLACK, Layers
from .marks import Marks
from .masks import Groups, grow, sample, shrink

ROOM_WALLS, ROOM_AREA = 0.7, 2.0  # a room has this share of wall on its rim, and these m2
HALL_AREA, HALL_CLEARANCE = 25.0, 0.5  # so many m2 this far from the unknown need no walls
NOOK_WALLS, NOOK_AREA = 0.6, 1.0  # a place out of reach stays if it is this walled or this small

# Sealing a window that a robot would fit through needs all of this evidence.
FAN_AREA, FAN_WALLS = 15.0, 0.8  # at most these m2 and this share of wall on the rim,
CALM_AREA, CALM_REACH = 2.5, 0.75  # at most these m2 lie these metres from any scatter,
SCATTER_COUNT = 14  # at least this many specks,
SCATTER_PER_AREA, SCATTER_PER_WALL = 2.5, 2.5  # and so many a m2 and a metre of wall,
SCATTER_CONTRAST = 3.0  # and so many times denser than in the main room, which may be speckled too
# Walkers seen through a door make scatter too. So a clear opening of this many metres is sealed
# only before this many marks a m2, between which no robot could drive.
DOOR_WIDTH, THICKET = 0.5, 16.0


@dataclass(frozen=True)
class Leaks:
    """The free space, judged."""

    fans: Mask  # seen only through glass or a crack
    glazed: Mask  # the fans that end in scatter
    ways: Mask  # where the robot's centre can go from a room
    rooms: Mask  # enclosed floor and the ways


@dataclass(frozen=True)
class Regions:
    """Parts of the free space, measured. The arrays have an entry per part."""

    groups: Groups
    area: Floats  # m2
    clear_area: Floats  # m2 away from the unknown
    calm_area: Floats  # m2 away from scatter
    wall_length: Floats  # metres of the rim
    wall_share: Floats
    specks: Floats  # of scatter
    marks: Floats  # short ones amid scatter, whether or not L holds them

    def glazed(self, usual_density: float) -> Mask:
        """Tell which regions end in scatter rather than on walls."""
        density = max(SCATTER_PER_AREA, SCATTER_CONTRAST * usual_density)
        needed = np.maximum(density * self.area, SCATTER_PER_WALL * self.wall_length)
        is_fan = (self.area < FAN_AREA) & (self.wall_share < FAN_WALLS)
        is_fan &= self.calm_area < CALM_AREA
        return np.asarray(is_fan & (self.specks >= np.maximum(needed, SCATTER_COUNT)))

    def entered(self, doorways: Mask) -> Mask:
        """Tell which regions a robot could drive into through one of the `doorways`."""
        return self.groups.touching(grow(doorways)) & (self.marks < THICKET * self.area)

    def shut_off(self, ways: Mask, mouths: Mask) -> Mask:
        """Tell which regions are out of reach, and neither a nook nor solid floor of their own."""
        is_nook = (self.wall_share >= NOOK_WALLS) | (self.area <= NOOK_AREA) & (self.specks == 0)
        is_apart = (self.clear_area >= NOOK_AREA) & ~self.groups.touching(grow(mouths))
        return np.asarray(~self.groups.touching(ways) & ~is_nook & ~is_apart)


class Survey:
    """Measures regions against a map's walls, frontiers and scatter."""

    def __init__(self, layers: Layers, marks: Marks, walls: Mask) -> None:
        self._resolution = layers.resolution
        # A stray return marks one cell; a chair leg is hit again and again.
        single = marks.outlines.sizes <= layers.grain
        self._specks = marks.outlines.anchors[marks.scattered & single]
        self._marks = marks.outlines.anchors[marks.clump]
        # Small cells split a mark into several, and large ones run marks together.
        self._weight = layers.coarseness / layers.grain
        near = 1.5 * layers.grain
        # Streaks between rays would count as frontier many times over.
        void = grow(shrink(layers.unexplored, near), near)
        self._walled = grow(walls)
        self._open = grow(void) & ~grow(walls, near)
        self._clear = ~grow(void, layers.cells(HALL_CLEARANCE))
        self._calm = ~grow(marks.outlines.paint(marks.scattered), layers.cells(CALM_REACH))

    def measure(self, space: Mask) -> Regions:
        groups = Groups.of(space, connectivity=4)
        walled, opened = groups.tally(self._walled & space), groups.tally(self._open & space)
        specks, marks = (
            np.bincount(sample(groups.labels, places), minlength=groups.count) * self._weight
            for places in (self._specks, self._marks)
        )
        return Regions(
            groups,
            area=groups.tally(space) * self._resolution**2,
            clear_area=groups.tally(self._clear & space) * self._resolution**2,
            calm_area=groups.tally(self._calm & space) * self._resolution**2,
            wall_length=walled * self._resolution,
            wall_share=walled / np.maximum(walled + opened, 1),
            specks=specks,
            marks=marks,
        )


def find_leaks(layers: Layers, marks: Marks, standing: Mask, gates: Mask) -> Leaks:
    """Judge the free space between the `standing` obstacles, cut at the cells of `gates`."""
    firm = marks.outlines.paint(marks.firm)
    space = ~layers.unexplored & ~firm
    walls = standing & ~marks.outlines.paint(marks.clump)
    survey = Survey(layers, marks, walls)
    parts = survey.measure(space & ~gates)
    if parts.groups.count == 1:
        nothing = np.zeros_like(space)
        return Leaks(nothing, nothing, nothing, space)

    main = 1 + (parts.wall_length + parts.clear_area)[1:].argmax()
    usual_density = parts.specks[main] / parts.area[main]
    is_enclosed = (parts.wall_share > ROOM_WALLS) & ~parts.glazed(usual_density)
    is_room = is_enclosed & (parts.area > ROOM_AREA) | (parts.clear_area > HALL_AREA)
    is_room[main] = True
    enclosed = parts.groups.paint(is_enclosed | is_room)
    ways = _ways_from(parts.groups.paint(is_room), space & ~standing, layers.robot_radius)

    mouths = gates & grow(enclosed)
    doorways = mouths & ~grow(firm | walls, DOOR_WIDTH / 2 / layers.resolution)
    rest = survey.measure(space & ~enclosed & ~mouths)
    # A lone patch far from any wall is the frayed end of an honest view.
    behind_wall = rest.groups.touching(grow(gates | firm))
    glazed = rest.groups.paint(behind_wall & rest.glazed(usual_density) & ~rest.entered(doorways))
    shut_off = rest.groups.paint(behind_wall & rest.shut_off(ways, mouths))
    fans = glazed | shut_off & ~grow(ways, layers.robot_radius + SLACK)
    return Leaks(fans, glazed, ways & ~fans, (enclosed | ways) & ~fans)


def _ways_from(rooms: Mask, passable: Mask, robot_radius: float) -> Mask:
    # A robot smaller than a cell must not slip between the corners of a diagonal wall.
    connectivity = 8 if robot_radius >= 1 else 4
    ways = Groups.of(shrink(passable, robot_radius + SLACK), connectivity)
    return ways.paint(ways.touching(rooms))
