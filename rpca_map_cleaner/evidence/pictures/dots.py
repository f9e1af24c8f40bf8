"""Find the dots in a rendered scan, and turn dots into a grid."""

from dataclasses import dataclass

import cv2
import numpy as np

from ...arrays import Floats, Integers, Mask, Pixels
from ...cleaning.masks import Groups, corners_of, points_of
from ...grid import FREE, OCCUPIED, UNKNOWN, Grid

MIN_CONTRAST = 48  # shades; less is compression noise or a faint grid
PAPER_TOLERANCE, MIN_PAPER_SHARE = 8, 0.85  # a rendering has one background shade
MIN_PIECES = 10
HIDDEN_FROM, MAX_HIDDEN_SHARE = 1.25, 0.2  # times the nearest dot's range; share of the dots
SECTORS = 360  # of the view from the lidar: no wider than the step between beams


@dataclass(frozen=True)
class Rendering:
    """A picture, top row first, and which of its pixels are dots."""

    pixels: Pixels
    dots: Mask
    paper: Pixels  # the background's colour

    @classmethod
    def of(cls, pixels: Pixels) -> "Rendering":
        """Take the commonest colour as the background, so that dots may be dark or light."""
        pixels = pixels.reshape(*pixels.shape[:2], -1)
        paper = np.asarray(np.median(pixels[::7, ::7], axis=(0, 1)), np.uint8)
        contrast = _contrast(pixels, paper)
        return cls(pixels, contrast >= max(MIN_CONTRAST, int(contrast.max()) // 3), paper)

    def showing(self, dots: Mask) -> Pixels:
        """Return the picture with just `dots`, in its own colours."""
        picture = np.full_like(self.pixels, self.paper)
        if self.dots.any():
            picture[dots] = np.median(self.pixels[self.dots], axis=0)
        picture[dots & self.dots] = self.pixels[dots & self.dots]
        return picture[..., 0] if picture.shape[2] == 1 else picture

    def is_plain(self) -> bool:
        """Say whether this is a few marks on one background, as no photograph is."""
        is_paper = _contrast(self.pixels, self.paper) <= PAPER_TOLERANCE
        return bool(is_paper.mean() >= MIN_PAPER_SHARE)

    def is_surely_scan(self) -> bool:
        """Tell a scan from a drawn plan: its walls are in pieces, and none hides another."""
        if not self.is_plain():
            return False
        pieces = Groups.of(self.dots).tally(self.dots)[1:]
        if len(pieces) < MIN_PIECES or pieces.max() > pieces.sum() / 2:
            return False
        sectors, ranges, nearest = _nearest_by_sector(self.dots)
        return bool(np.mean(ranges > HIDDEN_FROM * nearest[sectors] + 3) <= MAX_HIDDEN_SHARE)


def to_grid(dots: Mask, resolution: float) -> Grid:
    """Return the grid in the frame of a lidar at the picture's centre, with x to the right."""
    height, width = dots.shape
    cells = np.where(_in_view(dots), np.int8(FREE), np.int8(UNKNOWN))
    cells[dots] = OCCUPIED
    return Grid(cells[::-1], resolution, (-width * resolution / 2, -height * resolution / 2, 0))


def _in_view(dots: Mask) -> Mask:
    """Return the floor between the centre and the nearest dots. A blank sector proves nothing."""
    _, _, nearest = _nearest_by_sector(dots)
    nearest = np.minimum.reduce([np.roll(nearest, step) for step in range(-2, 3)])
    reach = np.where(np.isfinite(nearest), np.maximum(nearest - 1, 0), 0)
    rim = _centre(dots) + reach * np.exp(2j * np.pi * np.arange(SECTORS) / SECTORS)
    view = np.zeros(dots.shape, np.uint8)
    if reach.any():
        cv2.fillPoly(view, [corners_of(rim)], (1,))
    return view.view(np.bool_)


def _nearest_by_sector(dots: Mask) -> tuple[Integers, Floats, Floats]:
    """Return each dot's sector and range from the centre, and each sector's shortest range."""
    offsets = points_of(dots) - _centre(dots)
    sectors = np.rint(np.angle(offsets) / (2 * np.pi) * SECTORS).astype(np.intp) % SECTORS
    nearest = np.full(SECTORS, np.inf)
    np.minimum.at(nearest, sectors, abs(offsets))
    return sectors, abs(offsets), nearest


def _centre(dots: Mask) -> complex:
    return complex(dots.shape[1] - 1, dots.shape[0] - 1) / 2


def _contrast(pixels: Pixels, paper: Pixels) -> Pixels:
    layers = zip(cv2.split(pixels), paper, strict=True)
    gaps = [cv2.absdiff(plane, np.full_like(plane, shade)) for plane, shade in layers]
    return np.asarray(np.maximum.reduce(gaps))
