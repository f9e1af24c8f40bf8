"""Finish a map: keep the building alone, and close its outline."""

from dataclasses import replace

import cv2
import numpy as np

from ..arrays import Mask
from .closing import straighten_outline
from .evidence import Evidence
from .masks import Groups, closed, grow, wide_parts
from .outline import SMALLEST, Building, connected_ways
from .settings import Settings
from .structure import Structure
from .views import HALL, NEAR, Views, floor_around

ALCOVE = 3.0  # metres, and m2; a view that is smaller and no deeper shows the building's own walls


def finish(
    evidence: Evidence, building: Building, views: Views, structure: Structure, settings: Settings
) -> Evidence:
    """Return `evidence` without the views from the building, and with a wall all round."""
    inner = replace(evidence, floor=evidence.floor.copy())
    inner.floor[[0, -1]] = inner.floor[:, [0, -1]] = False  # leaves room for a wall on the canvas
    ways = _visited(views.ways & inner.floor, building, evidence, settings)
    if not ways.any():
        return evidence
    floor = floor_around(ways, inner, settings)
    floor = straighten_outline(floor, ways, inner, structure, settings.robot_radius)
    dropped = (evidence.floor | views.fans | views.rays) & ~floor
    walls = _walls_of(floor, dropped, evidence, structure)
    return replace(evidence, obstacle=walls | grow(floor, 1) & ~floor, floor=floor)


def _walls_of(floor: Mask, dropped: Mask, evidence: Evidence, structure: Structure) -> Mask:
    """Return the obstacles beside `floor`, between its wings, and in its alcoves."""
    near, depth = evidence.span(NEAR), evidence.cells(ALCOVE)
    parts = Groups.of(grow(dropped, near / 2))
    views = grow(parts.paint(parts.tally(dropped) * evidence.resolution**2 > ALCOVE), near)
    built = grow(closed(floor, depth), near) | grow(floor, depth) & structure.above(0)
    walls = evidence.obstacle & (grow(floor, near) | built & ~views)
    # What is thicker than any face that a lidar draws was painted, and is no fuzz.
    painted = wide_parts(evidence.obstacle, evidence.cells(NEAR) + 1)
    return walls | grow(Groups.of(painted).joined_to(painted & walls)) & evidence.obstacle


def _visited(ways: Mask, building: Building, evidence: Evidence, settings: Settings) -> Mask:
    """Return the `ways` that are no mere view: each building, what joins them, and open ground."""
    radius, area = evidence.span(settings.crack_radius), evidence.resolution**2
    inside = ways & building.inside
    parts, wholes = connected_ways(inside, radius), connected_ways(ways, radius)
    sizes, whole_of = parts.tally(inside) * area, parts.within(wholes, inside)
    largest = np.zeros(wholes.count)
    np.maximum.at(largest, whole_of, sizes)
    is_main = (sizes == largest[whole_of]) & (sizes > SMALLEST) | (sizes > HALL)
    inside = parts.paint(is_main | parts.touching(building.rooms))

    outside = ways & ~inside
    views, border = connected_ways(outside, radius), outside & grow(inside)
    beside = cv2.dilate((parts.labels * inside).astype(np.float32), np.ones((3, 3), np.uint8))
    links = np.unique(np.column_stack([views.labels[border], beside[border].astype(int)]), axis=0)
    joined, sizes = np.bincount(links[:, 0], minlength=views.count), views.tally(outside) * area
    # Floor that is seen from no building was seen from itself.
    apart = (joined == 0) & (sizes > min(HALL / 4, np.count_nonzero(inside) * area))
    return inside | views.paint(apart | (joined > 1) | (sizes > 2 * HALL))
