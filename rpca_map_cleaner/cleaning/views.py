"""Tell the honest views from the building, which stay, from the fans that leaked out of it."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Mask
from .evidence import NEAR, Evidence
from .marks import LONG
from .masks import DIAGONAL, Groups, draw_lines, grow, sample, shrink, spread
from .mending import DOOR
from .noise import Sorted
from .openings import Openings
from .outline import CLOSED, SMALLEST, Building, connected_ways, is_nook
from .settings import CRACK, Settings

WING = 3.0  # metres of wall that show floor out of reach to be part of a building
HALL = 40.0  # m2; so much floor is no fan, even out of reach


@dataclass(frozen=True)
class Views:
    """The floor, judged."""

    ways: Mask  # those of the building's ways that stay
    narrow: Mask  # the further ways of a robot that fits through cracks
    floor: Mask  # what stays around both
    rays: Mask  # all floor that was seen through a way, also where it is too frayed to stay
    fans: Mask  # what was seen from a closed room, through a crack or glass
    seals: Mask  # the walls that shut the fans out


def judge_views(evidence: Evidence, building: Building, marks: Sorted, settings: Settings) -> Views:
    """Judge the floor outside the building by how a robot would get there."""
    near, radius = evidence.span(NEAR), evidence.span(settings.robot_radius)
    small, closed = evidence.span(CRACK), _closed_sites(evidence, building, marks.walls)
    ways = _reachable(evidence, building, closed, small)
    glazed = _ending_in_scatter(evidence, ways, building, marks, settings)
    ways &= ~glazed
    glazed = grow(glazed, near + small + DIAGONAL)
    space = _space_around(ways, glazed, evidence, small)
    beyond = _with_own_walls(
        building.ways & space & ~ways, ways, marks.walls, small + near, evidence
    )
    ways |= beyond
    narrow = np.zeros_like(ways)
    if radius > small:  # the corners are not reached, but they are no fans
        reached = _reachable(evidence, building, closed, radius) & shrink(evidence.floor, radius)
        ways &= building.rooms | beyond | grow(reached, radius + small)
        space = _space_around(ways, glazed, evidence, radius)
    elif radius < small:
        narrow = connected_ways(shrink(evidence.floor, radius) & ~glazed, radius).joined_to(ways)
        space |= _space_around(narrow, glazed, evidence, radius)
    rays = evidence.floor & grow(space, max(radius, small) + 1)
    # A first scan may be all rays, and all the floor there is.
    floor = floor_around(ways, evidence, narrow) if ways.any() else evidence.floor
    floor = floor | evidence.floor & (evidence.sure | grow(narrow, radius + 1))
    fans = evidence.floor & closed & ~rays & ~floor

    mouths = _mouths(floor, fans, glazed, evidence, marks, settings)
    stubs = mouths.enclosed(floor.shape, mouths.at(0.5))
    seals = draw_lines(floor.shape, mouths.chords)
    return Views(ways, narrow, floor & ~stubs, rays, fans, seals)


def floor_around(ways: Mask, evidence: Evidence, narrow: Mask) -> Mask:
    """Return the floor that a robot on `ways` sweeps, with the corners and recesses beside it."""
    swept = grow(ways, evidence.span(CRACK)) & evidence.floor
    floor = spread(swept, evidence.floor, round(2 * evidence.grain))
    rest = evidence.floor & ~floor
    recesses = Groups.of(rest, connectivity=4)
    stays = is_nook(recesses, rest, evidence, roomy=recesses.touching(narrow))
    return floor | recesses.paint(stays & recesses.touching(rest & grow(floor, 1)))


def _closed_sites(evidence: Evidence, building: Building, walls: Mask) -> Mask:
    """Return the sites whose walls nearly all belong to closed rooms. Others are too patchy."""
    near, floor = evidence.span(NEAR), evidence.floor
    sites = Groups.of(grow(floor, near / 2) | evidence.obstacle & grow(floor, near))
    of_rooms = walls & grow(building.closed_rooms, 2 * near)
    return sites.paint(sites.tally(of_rooms) > CLOSED * sites.tally(walls))


def _reachable(evidence: Evidence, building: Building, closed: Mask, radius: float) -> Mask:
    """Return the places where a robot of `radius` fits, and that it can reach or has been on."""
    passable, area = shrink(evidence.floor, radius), evidence.resolution**2
    parts = connected_ways(passable, radius)
    # The cut may reach a patch past an opening, so it takes more than a touch to be in a room.
    sizes, in_rooms = parts.tally(passable), parts.tally(building.rooms)
    stays = in_rooms > np.minimum(sizes / 2, SMALLEST / area)
    stays |= sizes > max(int(in_rooms.sum()), HALL / 2 / area)  # a yard beside a shed
    stays |= parts.tally(building.inside) * area > HALL
    stays |= parts.touching(evidence.sure)  # seen through a door that has shut since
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
    inside, radius = grow(building.inside) & ways, evidence.span(CRACK)
    mouths = Openings.beside(inside, marks.standing(evidence), radius)
    owners, indices, _ = mouths.cells()
    widest = np.zeros(views.count)
    np.maximum.at(widest, sample(views.labels, mouths.loops[indices]), mouths.widths[owners])
    sizes = views.tally(outside)
    glazed = (2 * views.tally(marks.clouds) > sizes) & (widest <= evidence.span(settings.max_gap))
    glazed &= (widest < evidence.span(2 * NEAR)) | views.touching(marks.thickets)
    return views.paint(glazed & (sizes * evidence.resolution**2 < HALL))


def _space_around(ways: Mask, glazed: Mask, evidence: Evidence, radius: float) -> Mask:
    """Return where a robot could go from `ways`, if the unknown beside each ray were floor."""
    # Grown from all floor, it would jump a thin wall and run along it from a door to every fan.
    frontier = evidence.floor & grow(evidence.unknown, 1)
    space = evidence.floor | grow(frontier, evidence.span(NEAR))
    return Groups.of(space & ~grow(evidence.obstacle, radius) & ~glazed, 4).joined_to(ways)


def _with_own_walls(
    beyond: Mask, ways: Mask, walls: Mask, reach: float, evidence: Evidence
) -> Mask:
    """Return the rooms `beyond` a stretch that too few rays have covered for the robot to pass."""
    if np.count_nonzero(beyond) * evidence.resolution**2 < SMALLEST:
        return np.zeros_like(beyond)
    parts = Groups.of(grow(beyond, reach))
    lengths = parts.tally(walls & ~grow(ways, reach)) / evidence.grain
    return beyond & parts.paint(lengths > evidence.span(WING))


def _mouths(
    floor: Mask, fans: Mask, glazed: Mask, evidence: Evidence, marks: Sorted, settings: Settings
) -> Openings:
    """Return the cracks and the frosted windows through which `fans` left `floor`."""
    mouths = Openings.of(floor, marks.standing(evidence))
    mouths = mouths[(mouths.widths > 0) & (mouths.widths <= evidence.span(settings.max_gap))]
    mouths = mouths[mouths.lengths < 2 * mouths.widths + evidence.span(LONG)]
    cracks = mouths.touching(fans) & (mouths.widths < evidence.span(DOOR))
    return mouths[cracks | mouths.touching(fans & glazed)]
