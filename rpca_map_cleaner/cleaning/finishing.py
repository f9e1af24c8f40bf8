"""Finish a map: keep the building alone, and close its outline."""

from dataclasses import replace

import cv2
import numpy as np

from ..arrays import Integers, Mask
from .closing import square_off
from .evidence import NEAR, Evidence
from .marks import LONG
from .masks import Groups, fill_bays, grow
from .mending import DOOR
from .noise import Sorted
from .outline import SMALLEST, Building, connected_ways, wall_reach
from .settings import CRACK, Settings
from .structure import RUNS_ON, Structure
from .views import HALL, Views, floor_around

ALCOVE = 2.0  # m2; a smaller view that ends on a wall is part of the building
BAY = 3.0  # metres; what lies in a bay of the outline with a smaller radius is in the building


def finish(
    evidence: Evidence,
    building: Building,
    views: Views,
    marks: Sorted,
    structure: Structure,
    settings: Settings,
    rejected: Mask | None = None,
) -> Evidence:
    """Return `evidence` without the views from the building, and with a wall all round."""
    inner = replace(evidence, floor=evidence.floor.copy())
    inner.floor[[0, -1]] = inner.floor[:, [0, -1]] = False  # leaves room for a wall on the canvas
    ways, radius = views.ways, evidence.span(CRACK)
    if rejected is not None:  # the user's word; beside the rest, a straight wall may take some back
        ways = ways & ~rejected
        inner.floor[rejected & ~grow(ways, evidence.span(DOOR))] = False
    inside = _buildings(ways, building, evidence, radius)
    held = marks.walls & structure.above(RUNS_ON) & ~marks.clouds
    ways = inside | _more_than_views(ways & ~inside, inside, held, evidence, radius)
    if not ways.any():  # there is no building to tell from the rest
        return _walled_in(inner.floor, evidence.obstacle, evidence)
    floor = floor_around(ways, inner, views.narrow)
    floor = square_off(floor, ways, inner, structure, settings.robot_radius)

    dropped = (evidence.floor | views.fans | views.rays) & ~floor
    walls = evidence.obstacle & _built_up(floor, dropped, evidence, structure)
    walls |= evidence.obstacle & grow(Groups.of(marks.painted).joined_to(walls))
    return _walled_in(floor, walls, evidence)


def _walled_in(floor: Mask, walls: Mask, evidence: Evidence) -> Evidence:
    return replace(evidence, obstacle=walls | grow(floor, 1) & ~floor, floor=floor)


def _buildings(ways: Mask, building: Building, evidence: Evidence, radius: float) -> Mask:
    """Return the rooms and halls that the cut chose, and its main part of each set of `ways`."""
    inside = ways & building.inside
    parts, wholes = connected_ways(inside, radius), connected_ways(ways, radius)
    sizes = parts.tally(inside) * evidence.resolution**2
    is_main = parts.is_largest_in(wholes, inside) & (sizes > SMALLEST) | (sizes > HALL)
    return parts.paint(is_main | parts.touching(building.rooms))


def _more_than_views(
    outside: Mask, inside: Mask, walls: Mask, evidence: Evidence, radius: float
) -> Mask:
    """Return the ways `outside` that join two doors, are an alcove, or are open ground."""
    views, area = connected_ways(outside, radius), evidence.resolution**2
    sizes = views.tally(outside) * area
    doors = connected_ways(inside & grow(outside, evidence.span(LONG)), radius)
    mouths = outside & grow(inside)
    joined = _parts_beside(views, mouths, doors)
    far_walls = grow(walls, wall_reach(evidence)) & ~grow(inside, evidence.span(DOOR))
    # The cut rounds off the floor between shadows, but that leads nowhere out of the building.
    is_notch = ~views.touching(outside & ~fill_bays(inside, evidence.cells(LONG)))
    is_shallow = sizes < np.clip(views.tally(mouths) ** 2 * area, ALCOVE, 2 * ALCOVE)
    is_alcove = (joined > 0) & is_shallow & (views.touching(far_walls) | is_notch)
    # Floor that is seen from no building was seen from itself.
    is_apart = (joined == 0) & (sizes > min(HALL / 4, np.count_nonzero(inside) * area))
    return views.paint((joined > 1) | is_alcove | is_apart | (sizes > 2 * HALL))


def _parts_beside(views: Groups, border: Mask, parts: Groups) -> Integers:
    """Count the `parts` that each of the `views` meets at `border`."""
    beside = cv2.dilate(parts.labels.astype(np.float32), np.ones((3, 3), np.uint8))
    links = np.unique(np.column_stack([views.labels[border], beside[border].astype(int)]), axis=0)
    return np.bincount(links[:, 0], minlength=views.count)


def _built_up(floor: Mask, dropped: Mask, evidence: Evidence, structure: Structure) -> Mask:
    """Return where the building's own obstacles are. The rest are fuzz, or were seen in a view."""
    near = evidence.span(NEAR)
    parts = Groups.of(grow(dropped, near / 2))
    views = grow(parts.paint(parts.tally(dropped) * evidence.resolution**2 > 2 * ALCOVE), near)
    bays = grow(fill_bays(floor, evidence.cells(BAY)), near)
    outer_faces = grow(floor, evidence.span(LONG)) & structure.above(0)
    return grow(floor, near) | (bays | outer_faces) & ~views
