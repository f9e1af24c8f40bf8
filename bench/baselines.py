"""What a user would do without this package. Each takes a trinary grid and returns one."""

import math

import cv2
import numpy as np

from rpca_map_cleaner.arrays import Mask, Pixels
from rpca_map_cleaner.cleaning.masks import Groups, count_around, grow, shrink
from rpca_map_cleaner.grid import FREE, OCCUPIED, UNKNOWN, Grid

# The filter chain's sizes in metres, from a search for the fewest errors that does little harm.
JOIN = 0.1  # marks this near each other form a group
WALL = 0.4  # a group this long is a wall
BESIDE = 0.15  # a mark this near a wall belongs to it
STUB = 0.25  # shortest straight piece that a bridge starts from
GAP = 0.9  # longest bridge
PINHOLE = 0.1  # side of the largest unknown speck that is filled
ROOM = 0.15  # clearance of open floor
DOOR = 0.25  # open floor this near on both sides makes a doorway
ROBOT = 0.1  # radius of what must be able to reach the floor
AREA = 1.0  # square metres of open floor that make a room
RIM = 0.2  # floor lies within this of the robot's reach
NEAR = 0.4  # obstacles lie within this of the floor
DIRECTIONS = 24


def denoise_rule(grid: Grid) -> Grid:
    """The default of nav2's denoise layer: an obstacle cell with no neighbour becomes free."""
    occupied = grid.cells == OCCUPIED
    return grid.with_cells(np.where(occupied & (count_around(occupied, 1) == 1), FREE, grid.cells))


def median(grid: Grid) -> Grid:
    """A 3 x 3 median of the map's picture, in which unknown lies between free and occupied."""
    shades = np.where(grid.cells == UNKNOWN, OCCUPIED // 2, grid.cells).astype(np.uint8)
    filtered = cv2.medianBlur(shades, 3).astype(np.int8)
    return grid.with_cells(np.where(filtered == OCCUPIED // 2, UNKNOWN, filtered))


def filter_chain(grid: Grid) -> Grid:
    """Morphology alone: keep large or solid marks, close walls along lines, regrow the floor."""
    cell = grid.resolution
    occupied, free = grid.cells == OCCUPIED, grid.cells == FREE
    walls = occupied & _larger(grow(occupied, JOIN / cell), occupied, WALL / cell)
    blocks = cv2.erode(occupied.view(np.uint8), np.ones((2, 2), np.uint8)).view(np.bool_)
    kept = _joined(occupied, blocks) | (occupied & grow(walls, BESIDE / cell))

    passable = (free | occupied) & ~kept
    passable |= ~passable & ~kept & ~_larger(~passable, ~passable, (PINHOLE / cell) ** 2)
    rooms = shrink(passable, ROOM / cell)
    # A line that runs through open floor is in a doorway, and is no bridge.
    lines = _closed_along_lines(walls, STUB / cell, GAP / cell) & ~kept
    open_floor = shrink(grow(rooms, DOOR / cell), (DOOR - ROOM / 2) / cell)
    bridges = lines & ~_joined(lines, lines & open_floor & passable)

    passable &= ~bridges
    reach = _larger(shrink(passable, ROBOT / cell), rooms, AREA / cell**2)
    floor = _joined(passable & grow(reach, RIM / cell), reach, connectivity=4)
    solid = (kept | bridges) & grow(floor, NEAR / cell) | _joined(walls, grow(floor))
    return grid.with_cells(np.where(solid, OCCUPIED, np.where(floor, FREE, UNKNOWN)))


def _closed_along_lines(walls: Mask, stub: float, gap: float) -> Mask:
    """Join straight pieces at least `stub` cells long that lie in line and within `gap` cells."""
    closed = np.zeros_like(walls)
    for angle in np.linspace(0, math.pi, DIRECTIONS, endpoint=False):
        pieces = cv2.morphologyEx(walls.view(np.uint8), cv2.MORPH_OPEN, _line(stub, angle))
        closed |= cv2.morphologyEx(pieces, cv2.MORPH_CLOSE, _line(gap, angle)) > 0
    return closed


def _line(length: float, angle: float) -> Pixels:
    half = max(round(length / 2), 1)
    offsets = np.outer(np.linspace(-half, half, 2 * half + 1), [math.sin(angle), math.cos(angle)])
    kernel = np.zeros((2 * half + 1,) * 2, np.uint8)
    kernel[tuple(half + np.rint(offsets).astype(int).T)] = 1
    return kernel


def _larger(mask: Mask, counted: Mask, least: float) -> Mask:
    groups = Groups.of(mask)
    return groups.paint(groups.tally(counted) >= least)


def _joined(mask: Mask, seeds: Mask, connectivity: int = 8) -> Mask:
    groups = Groups.of(mask, connectivity)
    return groups.joined_to(seeds)
