"""Drop the fans with their debris. What may be a far wall or post in an honest view stays."""

import numpy as np

from ..arrays import Floats, Mask, Points
from .evidence import NEAR, Evidence
from .marks import Marks
from .masks import Groups, distance_to, grow, reduced, sample
from .noise import Sorted
from .outline import SMALLEST
from .settings import Settings
from .views import Views

SIGHT = 8.0  # metres past the last free cell at which a ray may still have ended
BEARINGS = 48  # in which a mark looks for the floor
BATCH = 2048  # marks in memory at once


def drop_fans(evidence: Evidence, views: Views, kinds: Sorted, settings: Settings) -> Evidence:
    """Return `evidence` with only the floor of `views`, sealed, and the marks that go with it."""
    evidence = evidence.with_obstacles(views.seals)
    marks, near, sight = Marks.of(evidence.obstacle), evidence.span(NEAR), evidence.span(SIGHT)
    attached = marks.touching(_around(views.floor, views.fans & ~kinds.clouds, evidence))
    attached |= marks.touching(kinds.painted)
    to_fan, to_ray = (
        _distances(marks.centres, seen, evidence) for seen in (views.fans, views.rays)
    )
    of_fan = ~attached & (to_fan < np.minimum(to_ray, sight))
    debris = of_fan & ((to_fan < near) | marks.touching(kinds.clouds))

    # Finishing closes every line of sight, so it judges the specks by where they are.
    strays = marks.touching(kinds.specks) & (not settings.finish)
    asked = ~attached & ~debris & (of_fan | strays)
    debris[asked] = ~_in_sight(marks.centres[asked], views.floor, marks.paint(attached), sight)
    return evidence.without(marks.paint(debris) | evidence.floor & ~views.floor)


def _distances(points: Points, mask: Mask, evidence: Evidence) -> Floats:
    """Return roughly how many cells lie between each point and `mask`."""
    side = evidence.block
    blocks = (points + (1 + 1j) * (1 - side) / 2) / side
    return np.asarray(sample(distance_to(reduced(mask, side)), blocks).astype(float) * side)


def _around(floor: Mask, fans: Mask, evidence: Evidence) -> Mask:
    """Return where the walls of `floor` are, and those of the recesses among the `fans`."""
    near = evidence.span(NEAR)
    around = grow(floor, near)
    if not fans.any():
        return around
    glimpses = Groups.of(grow(fans, near / 2))
    is_recess = glimpses.tally(fans) * evidence.resolution**2 < SMALLEST
    return around | grow(glimpses.paint(is_recess & glimpses.touching(fans & around)), near / 2)


def _in_sight(points: Points, floor: Mask, walls: Mask, sight: float) -> Mask:
    """Tell from which `points` a ray meets the floor before a wall."""
    seen, walls = np.zeros(len(points), bool), grow(walls)
    if not len(points):
        return seen
    clearance = distance_to(floor | walls)
    bearings = np.exp(2j * np.pi * np.arange(BEARINGS) / BEARINGS)
    for batch in np.array_split(np.arange(len(points)), len(points) // BATCH + 1):
        owners, headings = batch.repeat(BEARINGS), np.tile(bearings, len(batch))
        flown = np.zeros(len(owners))
        while len(owners):
            places = points[owners] + flown * headings
            room = sample(clearance, places)
            seen[owners[(room == 0) & ~sample(walls, places)]] = True
            flown += np.maximum(room - 1, 1)
            flying = (room > 0) & (flown < sight) & ~seen[owners]
            owners, headings, flown = owners[flying], headings[flying], flown[flying]
    return seen
