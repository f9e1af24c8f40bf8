"""What an `inside` or `outside` point speaks for, and what a drawn wall shuts out."""

from dataclasses import replace
from typing import NamedTuple

import cv2
import numpy as np

from ...arrays import Floats, Integers, Mask
from ..debris import SIGHT
from ..evidence import NEAR, Evidence, Scale
from ..masks import DIAGONAL, Groups, corners_of, distance_to, grow, sample, spread
from ..noise import Sorted
from ..outline import Building, Claim, connected_ways, wall_reach
from ..settings import CRACK
from ..views import HALL, WING, Views
from .drawing import Drawing, Pin

BEARINGS = 720
FARTHEST = 2 * SIGHT  # metres that a point sees
STEEP = 0.4  # metres of room gained in a metre; out of a square corner it is 0.7
WIDENING = 1.2  # times its narrowest; a corridor gains more at a crossing


class Rejected(NamedTuple):
    """Floor that the user has put outside the building."""

    seeds: Mask  # the floor at the points, and behind drawn walls
    ways: Mask  # that go with them


def claim_of(pin: Pin, evidence: Evidence, marks: Sorted) -> Claim:
    """Return the floor at `pin`, which may have missed it by a streak, and all that it sees."""
    reach, row, column = evidence.cells(FARTHEST), int(pin.cell.imag), int(pin.cell.real)
    bottom, left = max(row - reach, 0), max(column - reach, 0)
    window = slice(bottom, row + reach), slice(left, column + reach)
    floor, walls = evidence.floor[window], marks.walls[window]
    seed = np.zeros_like(floor)
    seed[row - bottom, column - left] = not walls[row - bottom, column - left]
    seed = spread(seed, ~walls, evidence.cells(NEAR / 2)) & floor
    seed = spread(seed, floor, evidence.cells(NEAR))
    seen = _seen_from(pin._replace(cell=pin.cell - complex(left, bottom)), floor, walls, evidence)

    def flat(cells: Mask) -> Integers:
        rows, columns = np.nonzero(cells)
        return np.asarray((rows + bottom) * evidence.floor.shape[1] + columns + left)

    return Claim(flat(seed), flat(seen), pin.is_inside)


def rejected_floor(
    claims: list[Claim], drawn_walls: Mask, evidence: Evidence, building: Building, marks: Sorted
) -> Rejected | None:
    """Return the views that hold an `outside` point, or that a drawn wall parts from the rooms."""
    behind = _behind(drawn_walls, evidence, building, marks)
    seeds = behind.copy()
    for claim in claims:
        seeds.put(claim.seed, not claim.is_inside)
    if not seeds.any():
        return None
    # What lay beyond such a view goes with it, but not a wing, nor the room that it was seen from.
    radius, inside = evidence.span(CRACK), building.inside & ~behind
    parts, wholes = connected_ways(inside, radius), connected_ways(building.ways, radius)
    sizes = parts.tally(inside) * evidence.resolution**2
    is_shut = parts.touching(building.closed_rooms | grow(drawn_walls, radius + DIAGONAL))
    is_main = parts.is_largest_in(wholes, inside) & is_shut | (sizes > HALL)
    is_held = (sizes == sizes.max()) | parts.touching(evidence.driven)
    stays = parts.paint(is_held | is_main & parts.touching(building.rooms))
    return Rejected(seeds, connected_ways(building.ways & ~stays, radius).joined_to(seeds))


def without_views(
    evidence: Evidence, finished: Evidence, rejected: Rejected, views: Views, drawing: Drawing
) -> tuple[Evidence, Mask]:
    """Return `evidence` as `finished` has it in the `rejected` views, and their floor.

    What was painted there before their point goes too.
    """
    near = evidence.span(NEAR)
    dropped = (evidence.floor | views.fans | views.rays | rejected.seeds) & ~finished.floor
    # Rays belong together across their streaks, but two views not along the building's edge.
    apart = Groups.of(grow(dropped, near) & ~grow(finished.floor, near) | rejected.seeds)
    gone = spread(apart.joined_to(rejected.seeds) & dropped, dropped, round(2 * near))
    for pin in drawing.pins:
        if label := sample(apart.labels, np.array(pin.cell)) * (not pin.is_inside):
            drawing.erase(grow(apart.labels == label, near) & gone, pin.number)
    if not gone.any():
        return evidence, gone
    floor, to_gone = evidence.floor & ~gone, distance_to(gone)
    debris = (to_gone < np.minimum(distance_to(floor), evidence.span(SIGHT))) & ~finished.obstacle
    seals = grow(floor, 1) & ~floor & (gone | finished.obstacle & (to_gone <= near))
    return replace(evidence, obstacle=evidence.obstacle & ~debris | seals, floor=floor), gone


def _seen_from(pin: Pin, floor: Mask, walls: Mask, scale: Scale) -> Mask:
    """Return the floor in sight. An outside view ends at its opening, where the floor widens."""
    slack = scale.span(NEAR)
    room = distance_to(walls | ~grow(floor, slack / 2)).clip(max=scale.span(FARTHEST))
    centre = pin.cell if pin.is_inside else _middle(pin.cell, room)
    headings = np.exp(2j * np.pi * np.arange(BEARINGS) / BEARINGS)[:, None]
    rays = centre + headings * np.arange(scale.cells(FARTHEST) + 1)
    has_ended = sample(grow(walls, 1), rays)
    has_ended[:, -1] = True
    lengths = has_ended.argmax(axis=1)
    if not pin.is_inside:
        lengths = _to_openings(sample(room, rays), lengths, slack)
    seen = np.zeros(floor.shape, np.uint8)
    cv2.fillPoly(seen, [corners_of(rays[np.arange(BEARINGS), lengths])], 1)
    return floor & (seen > 0)


def _to_openings(room: Floats, lengths: Integers, slack: float) -> Integers:
    """End each ray where the `room` around it was last at its least, if it then widens."""
    least, steps = np.minimum.accumulate(room, axis=1), np.arange(room.shape[1])
    has_widened = (room > WIDENING * least + slack) & (steps < lengths[:, None])
    narrowest = np.maximum.accumulate(steps * (room < least + slack / 4), axis=1)
    openings = narrowest[np.arange(len(room)), has_widened.argmax(axis=1)]
    return np.where(has_widened.any(axis=1), openings, lengths)


def _middle(place: complex, room: Floats) -> complex:
    """Climb away from the walls and out of corners, but not along a corridor or a fan."""
    steps = np.append(0, np.outer([1, 3, 8], np.exp(2j * np.pi * np.arange(32) / 32)).round())
    while True:
        allowed = steps[abs(steps) <= sample(room, np.array(place)).clip(DIAGONAL)]
        best = (sample(room, place + allowed) - STEEP * abs(allowed)).argmax()
        if best == 0:
            return place
        place += allowed[best]


def _behind(drawn_walls: Mask, evidence: Evidence, building: Building, marks: Sorted) -> Mask:
    """Return the ways behind `drawn_walls` that were seen only from their other side."""
    radius = evidence.span(CRACK)
    beside = building.ways & grow(drawn_walls, radius + DIAGONAL)
    if not beside.any():
        return beside
    parts = connected_ways(building.ways, radius)
    sizes, rim = parts.tally(building.ways), building.ways & grow(~building.ways, 1)
    walled = rim & grow(marks.walls & ~drawn_walls, wall_reach(evidence))
    # A room may have large fans of its own, so it is also judged by its outline near the door.
    near = grow(drawn_walls, evidence.span(WING)) & ~beside
    is_walled = 2 * parts.tally(walled) > parts.tally(rim)
    is_walled |= 2 * parts.tally(walled & near) > parts.tally(rim & near)
    has_rooms = 2 * parts.tally(building.rooms) > np.minimum(sizes, HALL / evidence.resolution**2)
    stays = is_walled | has_rooms | parts.touching(evidence.driven)
    # Every wall was seen from one side: where no side is a room, from the largest.
    sites = Groups.of(building.ways | grow(drawn_walls, radius + DIAGONAL))
    has_no_room = parts.touching(building.ways & ~sites.joined_to(parts.paint(stays)))
    stays |= has_no_room & parts.is_largest_in(sites, building.ways)
    return parts.paint(parts.touching(beside) & ~stays)
