"""Clean rendered scans: a stream across time, a single picture by its structure."""

from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

import numpy as np

from ...arrays import Integers, Mask, Pixels
from ...cleaning.edits.entries import NO_EDITS, Edits
from ...cleaning.evidence import Evidence, Scale
from ...cleaning.marks import LONG
from ...cleaning.masks import grow
from ...cleaning.settings import DEFAULTS, Settings
from ...errors import InputError
from ...grid import OCCUPIED, Grid
from ...lowrank.pursuit import rpca
from ..source import Source
from .dots import Rendering, to_grid
from .settings import IMAGE_DEFAULTS, ImageSettings
from .single import longest_wall, supported_dots

HISTORY = 160  # frames: 16 s at 10 Hz. What is in half of them stays.
MIN_FRAMES, SOLVED_FRAMES = 3, 32  # fewer make no majority; more add only time
MIN_INKED_SHARE = 0.25  # of the frames; rarer pixels would only thicken a wall
# The view has moved if the newest frame has this share of its dots, or a long wall, off the
# background. People make neither.
MOVED_SHARE = 0.4


class CleanImage(NamedTuple):
    """The grids are in the lidar's frame. `picture` has the input's size and colours."""

    grid: Grid
    uncleaned: Grid
    noise: Grid
    picture: Pixels
    is_across_time: bool


@dataclass(frozen=True)
class RecentPictures:
    """The newest picture, and the flat indices of the dots in a sample of the recent ones."""

    newest: Rendering
    recent: list[Integers]

    def source(self, settings: ImageSettings) -> tuple[Source, bool]:
        """Return the uncleaned map with its evidence, and whether that was found across time."""
        lasting = self._lasting_dots(settings.resolution)
        kept = partial(self._kept, lasting, settings.resolution)
        return self._source(settings.resolution, kept), lasting is not None

    def solve(
        self,
        settings: ImageSettings = IMAGE_DEFAULTS,
        cleaning: Settings = DEFAULTS,
        edits: Edits = NO_EDITS,
    ) -> CleanImage:
        """Return what stays."""
        dots, resolution = self.newest.dots, settings.resolution
        lasting = self._lasting_dots(resolution)
        kept = self._kept(lasting, resolution, cleaning)
        cleaned = self._source(resolution, lambda _: kept).cleaned(cleaning, edits=edits)
        noise = cleaned.grid.with_cells((dots & ~kept)[::-1] * np.int8(OCCUPIED))
        picture = self.newest.showing(kept)
        return CleanImage(cleaned.grid, cleaned.source, noise, picture, lasting is not None)

    def _source(self, resolution: float, kept: Callable[[Settings], Mask]) -> Source:
        uncleaned = to_grid(self.newest.dots, resolution)
        return Source(uncleaned, lambda cleaning: _evidence(to_grid(kept(cleaning), resolution)))

    def _kept(self, lasting: Mask | None, resolution: float, cleaning: Settings) -> Mask:
        """If the view moves, time says nothing, so structure alone decides."""
        if lasting is None:
            return supported_dots(self.newest.dots, resolution, cleaning)
        return lasting

    def _lasting_dots(self, resolution: float) -> Mask | None:
        if len(self.recent) < MIN_FRAMES:
            return None
        dots = self.newest.dots
        background, usual = _background(self.recent, dots.shape, Scale(resolution).wobble)
        new = dots & ~background
        if new.sum() > MOVED_SHARE * dots.sum() or longest_wall(new, resolution) >= LONG:
            return None
        return background & (usual | dots)


class ImageCleaner:
    """Feed it pictures in order, from one thread. Its memory does not grow."""

    def __init__(self) -> None:
        self._newest: Rendering | None = None
        self._history: deque[Integers] = deque(maxlen=HISTORY)

    def add(self, pixels: Pixels) -> None:
        """Take a uint8 grey, BGR or BGRA picture. One of another size starts the stream over."""
        rendering = Rendering.of(pixels)
        if not rendering.is_plain():
            raise InputError("the picture is not a rendered scan: dots on a plain background")
        if self._newest and self._newest.dots.shape != rendering.dots.shape:
            self._history.clear()
        self._newest = rendering
        self._history.append(np.flatnonzero(rendering.dots))

    def __len__(self) -> int:
        return len(self._history)

    def snapshot(self) -> RecentPictures:
        """Return a cheap copy that can be solved on any thread."""
        if self._newest is None:
            raise InputError("there is no picture to clean")
        count = len(self._history)
        chosen = np.linspace(0, count - 1, min(count, SOLVED_FRAMES)).round().astype(int)
        return RecentPictures(self._newest, [self._history[index] for index in chosen])


def _evidence(seen: Grid) -> Evidence:
    """Return a picture's dots as sure, around a lidar at its centre."""
    evidence, centre = Evidence.of(seen), np.zeros(seen.cells.shape, bool)
    centre[len(centre) // 2, len(centre[0]) // 2] = True
    return replace(evidence, sure=evidence.obstacle, driven=centre & evidence.floor)


def _background(frames: list[Integers], shape: tuple[int, ...], wobble: float) -> tuple[Mask, Mask]:
    """Return the pixels that L puts near a dot, and the pixels that are often a dot themselves.

    The matrix has a row for each pixel that ever is a dot, and a column for each frame.
    """
    background, usual = np.zeros(shape, bool), np.zeros(shape, bool)
    rows, counts = np.unique(np.concatenate(frames), return_counts=True)
    if not len(rows):
        return background, usual
    matrix = np.empty((len(rows), len(frames)), np.float32)
    for column, indices in enumerate(frames):
        dots = np.zeros(shape, bool)
        dots.put(indices, True)
        matrix[:, column] = grow(dots, wobble).take(rows)
    # A still view has one background: a second component would be someone who lingers.
    low_rank = rpca(2 * matrix - 1, max_rank=1, tol=1e-3, max_iterations=30).low_rank
    background.put(rows, low_rank.mean(axis=1) > 0)
    usual.put(rows, counts >= MIN_INKED_SHARE * len(frames))
    return background, usual
