"""Which of the cells that were hit are obstacles."""

import cv2
import numpy as np

from ...arrays import Cells, Floats, Mask
from ...grid import FREE, OCCUPIED, UNKNOWN
from ..masks import Groups, count_around, grow, points_of
from .survey import Survey

# Shares are of the beams that reached a cell, which ended there.
SURFACE_SHARE = 0.25  # with less, a cell is the noisy fringe of a surface
LONE_SHARE = 0.5  # asked of a cell that one look alone has hit

VISITOR_OUTLINE = 1.25  # metres of outline: two legs at most
STANCE = 0.1  # metres; half the gap between a person's legs
POST_RADIUS = 0.05  # metres; the hits on a table leg lie this close to their centre, on average
WALL_PIECE = 0.4  # metres; a walker's trail is dotted, and has no unbroken piece this long
JOINED = 0.2  # metres; a doubtful cell this near to a firm one is part of the same thing
TRAIL, TRAIL_CELLS = 0.3, 2  # metres around a lone mark, and passing cells that it may have there
PANE_REACH, PANE_GLINTS = 0.1, 1.5  # metres, and the glints within them that make glass
FRINGE = 0.4  # of the returns of the strongest cell beside it
DARK_REACH, DARK_WALL = 0.15, 0.2  # metres from a dark edge, and the metres of wall within them
MANY_BEAMS = 30  # through a cell; the edge of a shadow has fewer


def find_visitors(survey: Survey) -> Mask:
    """Find people who stood for most of the few looks that their place has had."""
    cells = survey.stays
    things = Groups.of(grow(cells, survey.cells(STANCE)))
    labels, returns = things.labels[cells], survey.returns[cells].astype(float)
    totals = np.bincount(labels, returns, things.count) + 1e-9

    def mean(values: Floats | Mask) -> Floats:
        return np.asarray(np.bincount(labels, returns * values, things.count) / totals)

    places = points_of(cells) * survey.resolution
    centres = mean(places.real) + 1j * mean(places.imag)
    # A post looks brief too: it hides between the beams until the lidar comes near.
    is_post = mean(abs(places - centres[labels])) < POST_RADIUS
    is_post &= mean(survey.present[cells]) > 0.5
    is_small = things.tally(cells) <= survey.outline_cells(VISITOR_OUTLINE)
    return things.paint(is_small & ~is_post & (mean(survey.brief[cells]) > 0.5))


def whole_surfaces(survey: Survey, firm: Mask, visitors: Mask) -> Mask:
    """Extend the firm cells along their surfaces, where pose error has spread the hits."""
    marks = (survey.stays | survey.lately & (survey.share > SURFACE_SHARE)) & ~visitors
    pieces = Groups.of(marks)
    is_long = pieces.tally(marks) >= survey.outline_cells(WALL_PIECE)
    whole = pieces.paint(pieces.touching(firm) | is_long & pieces.touching(survey.stays))
    return np.asarray(whole | marks & grow(firm, survey.cells(JOINED)))


def lone_marks(survey: Survey, firm: Mask) -> Mask:
    """Find cells that one look hit and none contradicts, unless they are a trail or dust."""
    passing = (survey.looks > 0) & ~survey.stays & ~survey.glinting
    passing &= ~grow(firm, 2 * survey.grain)
    on_trail = count_around(passing, survey.cells(TRAIL)) > TRAIL_CELLS * survey.grain
    is_dust = survey.glinting & (survey.returns <= 1)
    return np.asarray(survey.stays & (survey.share > LONE_SHARE) & ~on_trail & ~is_dust)


def find_panes(survey: Survey, solid: Mask, firm: Mask) -> Mask:
    """Find glass: lone returns, rare but in a row, that continue a wall."""
    glinting = survey.glassy
    reach = survey.cells(PANE_REACH)
    nearby = cv2.boxFilter(survey.glints * glinting, -1, (2 * reach + 1,) * 2, normalize=False)
    panes = glinting & (nearby >= PANE_GLINTS) & ~solid
    walls = Groups.of(grow(panes, reach) | solid)
    return np.asarray(panes & walls.joined_to(firm))


def fringe(survey: Survey) -> Mask:
    """Find the stray returns on the seen-through side of a surface, which would thicken it."""
    side = 2 * round(survey.grain) + 1
    strongest = cv2.dilate(survey.returns, np.ones((side, side), np.uint8))
    return np.asarray((survey.returns < FRINGE * strongest) & (survey.share < SURFACE_SHARE))


def dark_edges(survey: Survey, cells: Cells) -> Mask:
    """Find where a wall runs on without returns: floor that many beams crossed stops dead there."""
    obstacles = cells == OCCUPIED
    edge = (cells == UNKNOWN) & grow(cells == FREE, 1) & ~grow(obstacles, survey.grain)
    edge &= survey.passes == 0
    at_wall = count_around(obstacles, survey.cells(DARK_REACH)) >= survey.outline_cells(DARK_WALL)
    return np.asarray(edge & at_wall & grow(survey.passes >= MANY_BEAMS, 3 * survey.grain))
