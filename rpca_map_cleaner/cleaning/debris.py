"""Drop the fans with their debris. What may be a far wall or post in an honest view stays."""

import numpy as np

from ..arrays import Mask, Points
from .evidence import Evidence
from .marks import Marks
from .masks import Groups, distance_to, grow, sample
from .noise import Sorted
from .views import NEAR, Views

SIGHT = 8.0  # metres past the last free cell at which a ray may still have ended
BEARINGS = 48  # in which a mark looks for the floor
BATCH = 2048  # marks in memory at once
RECESS = 1.5  # m2; less floor that was cut off beside the building lay in a nook of it


def drop_fans(evidence: Evidence, views: Views, sorted_marks: Sorted) -> Evidence:
    """Return `evidence` with only the floor of `views`, sealed, and the marks that go with it."""
    evidence = evidence.with_obstacles(views.seals)
    marks, near = Marks.of(evidence.obstacle), evidence.span(NEAR)
    attached = marks.touching(
        around_floor(views.floor, views.fans & ~sorted_marks.clouds, evidence)
    )
    to_fan, to_ray = (sample(distance_to(seen), marks.centres) for seen in (views.fans, views.rays))
    of_fan = ~attached & (to_fan < np.minimum(to_ray, evidence.span(SIGHT)))
    debris = of_fan & ((to_fan < near) | marks.touching(sorted_marks.clouds))

    asked = ~attached & ~debris & (of_fan | marks.touching(sorted_marks.specks))
    walls = marks.paint(attached)
    debris[asked] = ~_in_sight(marks.centres[asked], views.floor, walls, evidence.span(SIGHT))
    return evidence.without(marks.paint(debris) | evidence.floor & ~views.floor)


def around_floor(floor: Mask, dropped: Mask, evidence: Evidence) -> Mask:
    """Return where the walls of `floor` are, and those of its recesses in the `dropped` floor."""
    near = evidence.span(NEAR)
    around, glimpses = grow(floor, near), Groups.of(grow(dropped, near / 2))
    is_recess = glimpses.tally(dropped) * evidence.resolution**2 < RECESS
    return around | grow(glimpses.paint(is_recess & glimpses.touching(dropped & around)), near / 2)


def _in_sight(points: Points, floor: Mask, walls: Mask, sight: float) -> Mask:
    """Tell from which `points` a ray meets the floor before a wall."""
    seen, walls = np.zeros(len(points), bool), grow(walls)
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
