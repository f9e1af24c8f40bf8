"""One visit, cleaned as any map is, and laid onto the cells of the map that it updates."""

import math
from dataclasses import dataclass, replace
from typing import NamedTuple

import cv2
import numpy as np

from ...arrays import Mask, Points
from ...cleaning.masks import linked_outline, mask_of, rims_of
from ...cleaning.settings import Settings
from ...grid import Grid
from ...tracking.bending import Placement
from ...tracking.reference import Reference
from ..source import Source

COARSE = 8  # cells between the points at which a placement is worked out; it is smooth in between


class Layers(NamedTuple):
    """Masks of a visit's cells."""

    obstacle: Mask  # these two are what cleaning left
    floor: Mask
    hit: Mask  # these two are what the lidar reported
    crossed: Mask
    sure: Mask  # proved by a recording
    driven: Mask


@dataclass(frozen=True)
class Visit:
    """`layers` have the cells of `cleaned`."""

    cleaned: Reference
    layers: Layers

    @classmethod
    def of(cls, source: Source, settings: Settings) -> "Visit":
        """Clean `source`. It is not finished, as that would draw walls across what it left out."""
        result = source.cleaned(settings := replace(settings, finish=False))
        cleaned, raw = Reference(result.grid), Reference(result.source)
        sure = driven = np.zeros_like(raw.floor)
        if source.evidence:
            evidence = source.evidence(settings)
            sure, driven = evidence.sure, evidence.driven
        hit = raw.obstacle | cleaned.obstacle & sure
        return cls(cleaned, Layers(cleaned.obstacle, cleaned.floor, hit, raw.floor, sure, driven))

    def outline(self, placement: Placement) -> Points:
        """Return points around all that it has seen, in the other frame."""
        cells = rims_of(self.layers.obstacle | self.layers.floor)[0].astype(complex)
        return placement.apply(self.cleaned.grid.places(cells))

    def laid_on(self, canvas: Grid, placement: Placement) -> Layers:
        """Resample the layers so that no obstacle is lost, and no wall is opened."""
        grid, (height, width) = self.cleaned.grid, canvas.cells.shape
        # One more coarse cell on each side, where `resize` would not interpolate.
        y, x = (
            COARSE * (np.arange(math.ceil(n / COARSE) + 2) - 0.5) - 0.5 for n in (height, width)
        )
        nodes = grid.cells_at(placement.undo(canvas.places(x + 1j * y[:, None])))
        pairs = np.dstack([nodes.real, nodes.imag]).astype(np.float32)
        table = cv2.resize(pairs, None, fx=COARSE, fy=COARSE)
        table = table[COARSE : COARSE + height, COARSE : COARSE + width]

        def sampled(layer: Mask) -> Mask:
            return cv2.remap(layer.view(np.uint8), table, None, cv2.INTER_NEAREST).view(np.bool_)

        def unbroken(layer: Mask) -> Mask:
            rim = canvas.cells_at(placement.apply(grid.places(linked_outline(layer))))
            return sampled(layer) | mask_of(rim, (height, width))

        own = self.layers
        obstacle, hit, driven = map(unbroken, (own.obstacle, own.hit, own.driven))
        floor, crossed, sure = map(sampled, (own.floor, own.crossed, own.sure))
        return Layers(obstacle, floor & ~obstacle, hit, crossed & ~hit, sure, driven)
