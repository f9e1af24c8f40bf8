"""What each cell has shown lately, kept in tiles so that memory follows the area mapped."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, fields
from functools import cached_property
from sys import maxsize

import numpy as np

from ...arrays import Floats, Integers, Mask
from ...cleaning.evidence import NEAR
from ...cleaning.masks import Groups
from ...cleaning.windows import Window
from ...grid import Pose, check_size
from .looks import Look
from .split import LOOKS, Persistence, split
from .survey import Survey

TILE = 96  # cells along a side
FULL_LOOK = 16  # beams; the counts span `LOOKS` such looks, or more from afar
OPEN_RATIO = 0.1  # returns for each beam that passes, below which a cell is open space
NEAR_FIELD = 5  # cells; softens the density of beams at the lidar itself
BEAM_GAP = 0.04  # metres between beams, past which a post slimmer than NEAR may hide among them
FURTHER = 1.3  # times the range from which such a post was seen
CONFIRMED = 0b111  # a history that ends in three hits

Box = tuple[int, int, int, int]  # bottom, left, top and right, in cells
NO_BOX = maxsize, maxsize, -maxsize, -maxsize  # inside out, so the first look replaces it


@dataclass(frozen=True, eq=False)
class Tile:
    """Never changed once stored, so that a solver on another thread can share it.

    A cell ages only while it is in view: places out of view are not forgotten.
    """

    history: Integers  # a bit for each look, newest lowest; 1 is a hit
    depth: Integers  # looks in the history
    returns: Floats  # these three are fading counts of beams
    glints: Floats
    passes: Floats
    closest: Floats  # the least range of a hit, in metres
    cleared: Integers  # looks that saw through it from so near that no post could hide
    track: Mask

    @classmethod
    def blank(cls) -> "Tile":
        """Return a tile that nothing has seen."""
        shape = TILE, TILE
        returns, glints, passes = np.zeros((3, *shape), np.float32)
        history, depth = np.zeros(shape, np.uint32), np.zeros(shape, np.uint8)
        closest, track = np.full(shape, np.inf, np.float32), np.zeros(shape, bool)
        return cls(history, depth, returns, glints, passes, closest, depth.copy(), track)

    @cached_property
    def verdict(self) -> Persistence:
        """The split of the cells that were hit, in the order of `history != 0`."""
        hit = self.history != 0
        return split(self.history[hit], self.depth[hit])

    def after(self, look: Look, part: Window, at: Window, resolution: float) -> "Tile":
        """Return this tile with `part` of `look` added to its cells `at`."""
        new = Tile(*(getattr(self, layer.name).copy() for layer in fields(self)))
        history, depth, closest = new.history[at], new.depth[at], new.closest[at]
        hit, distance = look.hits[part], _distances(look, part)
        crossings = look.crossings[part]
        # Only a cell that may be a surface is owed the margin: at the rim of a view, people count.
        is_open = self.returns[at] < OPEN_RATIO * self.passes[at]
        through = look.seen_through[part] | is_open & (crossings > 0)
        suspects = through & (history & CONFIRMED == CONFIRMED)
        if suspects.any():
            ranges = distance * resolution
            suspects &= (ranges * look.spacing > BEAM_GAP) & (ranges > FURTHER * closest)
            shown = ~(suspects & self._slender(resolution)[at])
            through, crossings = through & shown, crossings * shown

        seen = hit | through
        history <<= seen
        history |= hit
        depth += seen & (depth < LOOKS)
        closest[hit] = np.minimum(closest[hit], distance[hit] * resolution)
        closest[history == 0] = np.inf

        passes = crossings / (distance * look.spacing)
        fade = 1 - np.minimum(passes + look.returns[part], FULL_LOOK) / (FULL_LOOK * LOOKS)
        new.passes[at] = new.passes[at] * fade + passes
        new.returns[at] = new.returns[at] * fade + look.returns[part]
        new.glints[at] = new.glints[at] * fade + look.glints[part]
        is_near = distance * (resolution * look.spacing) < BEAM_GAP
        new.cleared[at] += through & is_near & (new.cleared[at] < LOOKS)
        new.track[at] &= ~hit | (history & CONFIRMED != CONFIRMED)  # unless it was put down later
        new.track[at] |= look.track[part] > 0
        return new

    def _slender(self, resolution: float) -> Mask:
        confirmed = self.history & CONFIRMED == CONFIRMED
        things = Groups.of(confirmed)
        return things.paint(things.tally(confirmed) <= max(NEAR / resolution, 2) ** 2 / 2)


@dataclass(frozen=True)
class History:
    """All that has been seen. Cell (0, 0) of tile (0, 0) has its corner at the frame's origin."""

    resolution: float
    tiles: Mapping[tuple[int, int], Tile] = field(default_factory=dict)  # by row and column
    extent: Box = NO_BOX

    def check_room(self, place: complex, reach: float) -> None:
        """Refuse a view of `reach` metres around `place` that would make the map too large."""
        x, y, cells = (round(v / self.resolution) for v in (place.real, place.imag, reach))
        bottom, left, top, right = self._extended((y - cells, x - cells, y + cells, x + cells))
        check_size(top - bottom, right - left)

    def after(self, look: Look) -> "History":
        """Return the evidence with `look` added."""
        height, width = look.returns.shape
        box = look.bottom, look.left, look.bottom + height, look.left + width
        tiles = dict(self.tiles)
        for key, part, at in _cut(*box):
            if look.crossings[part].any() or look.returns[part].any():
                tiles[key] = (tiles.get(key) or Tile.blank()).after(look, part, at, self.resolution)
        return History(self.resolution, tiles, self._extended(box))

    def survey(self) -> Survey:
        """Split each tile that is new since the last call, and join them all."""
        bottom, left, top, right = self.extent
        origin = Pose(round(left * self.resolution, 9), round(bottom * self.resolution, 9))
        survey = Survey.blank((top - bottom, right - left), self.resolution, origin)
        for key, part, at in _cut(bottom, left, top, right):
            if tile := self.tiles.get(key):
                for name in ("returns", "glints", "passes", "cleared", "track"):
                    getattr(survey, name)[part] = getattr(tile, name)[at]
                hit = tile.history[at] != 0
                for name, values in tile.verdict._asdict().items():
                    getattr(survey, name)[part][hit] = values
        return survey

    def _extended(self, box: Box) -> Box:
        old = self.extent
        return min(old[0], box[0]), min(old[1], box[1]), max(old[2], box[2]), max(old[3], box[3])


def _cut(
    bottom: int, left: int, top: int, right: int
) -> Iterator[tuple[tuple[int, int], Window, Window]]:
    """Yield each tile that a box overlaps, and the overlap in the box and in the tile."""
    for row, box_rows, tile_rows in _spans(bottom, top):
        for column, box_columns, tile_columns in _spans(left, right):
            yield (row, column), (box_rows, box_columns), (tile_rows, tile_columns)


def _spans(low: int, high: int) -> Iterator[tuple[int, slice, slice]]:
    for number in range(low // TILE, (high - 1) // TILE + 1):
        edge = number * TILE
        start, stop = max(low, edge), min(high, edge + TILE)
        yield number, slice(start - low, stop - low), slice(start - edge, stop - edge)


def _distances(look: Look, part: Window) -> Floats:
    """Return each cell's distance from the lidar, in cells."""
    offset = complex(look.left + 0.5, look.bottom + 0.5) - look.viewpoint
    y = np.arange(part[0].start, part[0].stop, dtype=np.float32) + offset.imag
    x = np.arange(part[1].start, part[1].stop, dtype=np.float32) + offset.real
    return np.asarray(np.sqrt(x * x + (y * y + NEAR_FIELD**2)[:, None]))
