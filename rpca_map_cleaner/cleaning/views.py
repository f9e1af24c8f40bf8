"""Tell the honest views from the building, which stay, from the fans that leaked out of it."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Mask
from .evidence import NEAR, Evidence
from .masks import DIAGONAL, Groups, draw_lines, grow, sample, shrink, spread
from .mending import DOOR
from .noise import LONG, Sorted
from .openings import Openings
from .outline import SMALLEST, Building, connected_ways
from .settings import Settings

HALL = 40.0  # m2; so much floor is no fan, even out of reach
SCATTER_SHARE = 0.25  # of a view lies in a cloud if it ends in scatter


@dataclass(frozen=True)
class Views:
    """The floor, judged."""

    ways: Mask  # those of the building's ways that stay
    floor: Mask  # what stays around them
    rays: Mask  # all floor that was seen through a way, also where it is too frayed to stay
    fans: Mask  # what was seen from a closed room, through a crack or glass
    seals: Mask  # the walls that shut the fans out


def judge_views(evidence: Evidence, building: Building, marks: Sorted, settings: Settings) -> Views:
    """Judge the floor outside the building by how a robot would get there."""
    near, radius = evidence.span(NEAR), evidence.span(settings.robot_radius)
    # Only a closed room shows where the outside is. Where there is none, all floor is kept.
    sites = Groups.of(
        grow(evidence.floor, near / 2) | evidence.obstacle & grow(evidence.floor, near)
    )
    rooms, others = sites.tally(building.rooms), sites.tally(building.inside & ~building.rooms)
    closed = sites.paint(rooms > others)
    del sites
    small = evidence.span(settings.crack_radius)
    ways = building.ways & _reachable(evidence, building, closed, small)
    if radius > small:  # the corners are not reached, but they are no fans
        reached = _reachable(evidence, building, closed, radius) & shrink(evidence.floor, radius)
        ways &= building.rooms | grow(reached, radius + small)
    glazed = _ending_in_scatter(evidence, ways, building, marks, settings)
    ways &= ~glazed

    glazed = grow(glazed, near + small + DIAGONAL)
    space = grow(evidence.floor, near) & ~grow(evidence.obstacle, radius) & ~glazed
    rays = evidence.floor & grow(Groups.of(space, 4).joined_to(ways), radius + 1)
    floor = floor_around(ways, evidence, settings) | evidence.floor & evidence.sure
    floor |= (
        evidence.floor & ~ways.any()
    )  # a first scan may be all rays, and all the floor there is
    fans = evidence.floor & closed & ~rays & ~floor

    mouths = Openings.of(floor, marks.standing(evidence))
    mouths = mouths[(mouths.widths > 0) & (mouths.widths <= evidence.span(settings.max_gap))]
    mouths = mouths[mouths.lengths < 2 * mouths.widths + evidence.span(LONG)]
    cracks = mouths.touching(fans) & (mouths.widths < evidence.span(DOOR))
    mouths = mouths[cracks | mouths.touching(fans & glazed)]
    seals = draw_lines(floor.shape, mouths.chords)
    stubs = floor & mouths.enclosed(floor.shape, mouths.at(0.5))
    return Views(ways & ~stubs, floor & ~stubs, rays & ~stubs, fans | stubs, seals)


def floor_around(ways: Mask, evidence: Evidence, settings: Settings) -> Mask:
    """Return the floor that a robot on `ways` sweeps, with the corners and recesses beside it."""
    swept = grow(ways, evidence.span(settings.crack_radius)) & evidence.floor
    floor = spread(swept, evidence.floor, round(2 * evidence.grain))
    rest = evidence.floor & ~floor
    recesses = Groups.of(rest, connectivity=4)
    frontier = (
        rest & grow(evidence.unknown, 1) & ~grow(evidence.obstacle, DIAGONAL * evidence.grain)
    )
    is_walled = recesses.tally(rest & grow(evidence.obstacle, 1)) > recesses.tally(frontier)
    is_small = recesses.tally(rest) * evidence.resolution**2 <= SMALLEST / 2
    is_walled &= recesses.touching(rest & grow(floor, 1))
    return floor | recesses.paint(is_walled & is_small)


def _reachable(evidence: Evidence, building: Building, closed: Mask, radius: float) -> Mask:
    """Return the places where a robot of `radius` fits, and that it can reach or has been on."""
    passable, area = shrink(evidence.floor, radius), evidence.resolution**2
    parts = connected_ways(passable, radius)
    # The cut may reach a patch past an opening, so it takes more than a touch to be in a room.
    stays = parts.tally(building.rooms) > np.minimum(parts.tally(passable) / 2, SMALLEST / area)
    stays |= parts.tally(building.inside) * area > HALL
    stays |= parts.tally(passable & ~closed) * area > NEAR**2
    return parts.paint(stays) | building.rooms & ~passable


def _ending_in_scatter(
    evidence: Evidence, ways: Mask, building: Building, marks: Sorted, settings: Settings
) -> Mask:
    """Return the ways behind frosted glass. Walkers and chairs seen through a door scatter too."""
    outside = ways & ~building.inside
    if not (outside & marks.clouds).any():
        return np.zeros_like(ways)
    views = Groups.of(outside)
    inside, radius = grow(building.inside) & ways, evidence.span(settings.crack_radius)
    mouths = Openings.beside(inside, marks.standing(evidence), radius)
    owners, indices, _ = mouths.cells()
    widest = np.zeros(views.count)
    np.maximum.at(widest, sample(views.labels, mouths.loops[indices]), mouths.widths[owners])
    sizes = views.tally(outside)
    glazed = (views.tally(marks.clouds) > SCATTER_SHARE * sizes) & (
        widest <= evidence.span(settings.max_gap)
    )
    glazed &= (widest < evidence.span(2 * NEAR)) | views.touching(marks.thickets)
    return views.paint(glazed & (sizes * evidence.resolution**2 < HALL))
