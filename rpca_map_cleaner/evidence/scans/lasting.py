"""What time has shown of each cell, as `Evidence`. What it means is left to the cleaner."""

import cv2
import numpy as np

from ...arrays import Mask
from ...cleaning.evidence import NEAR, Evidence
from ...cleaning.marks import STANCE
from ...cleaning.masks import Groups, count_around, grow
from .survey import Survey

# Shares are of the beams that reached a cell, which ended there.
SURFACE_SHARE = 0.25  # with less, a cell is the noisy fringe of a surface
LONE_SHARE = 0.5  # asked of a cell that one look alone has hit
GLASS_SHARE = 0.015  # glass returns a few beams in a hundred, dust far fewer
GLINT_SHARE = 1 / 3  # of a cell's returns; on people and walls, lone ones are rarer

WALL_PIECE = 0.4  # metres; a walker's trail is dotted, and has no unbroken piece this long
TRAIL_CELLS = 2  # passing cells that a lone mark may have within a stance of it
PANE_GLINTS = 1.5  # within half of NEAR, that make glass
FRINGE = 0.4  # of the returns of the strongest cell beside it
MANY_BEAMS = 30  # through a cell, to prove that it is floor; the edge of a shadow has fewer


def evidence_of(survey: Survey) -> Evidence:
    """Return the cells in which something stays, the floor, and how sure each is."""
    firm = survey.stays & (survey.looks > 1)
    # A person may stand for most of a place's few looks. So does a post, but only from afar.
    visitors = survey.brief & (survey.cleared > 1)
    solid = _whole_surfaces(survey, firm, visitors)
    obstacle = (solid | _lone_marks(survey, firm) & ~visitors) & ~_fringe(survey) & ~survey.track
    floor = (survey.passes > 0) & ~obstacle
    # Returns also repeat by chance where they scatter, which is away from all floor.
    sure = obstacle & solid & grow(floor, survey.cells(NEAR))
    sure |= (survey.passes >= MANY_BEAMS) & ~grow(obstacle, survey.grain)
    return Evidence(survey.resolution, obstacle, floor, sure, _glass(survey), survey.track)


def _whole_surfaces(survey: Survey, firm: Mask, visitors: Mask) -> Mask:
    """Extend the firm cells along their surfaces, where pose error has spread the hits."""
    marks = (survey.stays | survey.lately & (survey.share > SURFACE_SHARE)) & ~visitors
    pieces = Groups.of(marks)
    is_long = pieces.tally(marks) >= survey.cells(WALL_PIECE) * survey.grain
    whole = pieces.paint(is_long & pieces.touching(survey.stays))
    return np.asarray(whole | marks & grow(firm, survey.cells(NEAR)))


def _lone_marks(survey: Survey, firm: Mask) -> Mask:
    """Find cells that one look hit and none contradicts, unless they are a walker's trail."""
    passing = (survey.looks > 0) & ~survey.stays & ~grow(firm, 2 * survey.grain)
    on_trail = count_around(passing, survey.cells(STANCE)) > TRAIL_CELLS * survey.grain
    return np.asarray(survey.stays & (survey.share > LONE_SHARE) & ~on_trail)


def _fringe(survey: Survey) -> Mask:
    """Find the stray returns on the seen-through side of a surface, which would thicken it."""
    side = 2 * round(survey.grain) + 1
    strongest = cv2.dilate(survey.returns, np.ones((side, side), np.uint8))
    return np.asarray((survey.returns < FRINGE * strongest) & (survey.share < SURFACE_SHARE))


def _glass(survey: Survey) -> Mask:
    """Find the cells whose returns stood alone, more often than dust does."""
    is_glinting = survey.glints > GLINT_SHARE * np.maximum(survey.returns, 1)
    glassy = is_glinting & (survey.share > GLASS_SHARE)
    size = (2 * survey.cells(NEAR / 2) + 1,) * 2
    nearby = cv2.boxFilter(survey.glints * glassy, -1, size, normalize=False)
    return np.asarray(glassy & (nearby >= PANE_GLINTS))
