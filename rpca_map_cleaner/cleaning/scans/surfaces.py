"""From what stays in each cell to walls and floor."""

import cv2
import numpy as np

from ...arrays import Cells, Floats, Mask
from ...grid import FREE, OCCUPIED, UNKNOWN, Grid
from ..masks import Groups, count_around, distance_to, grow, points_of
from ..pipeline import clean
from ..settings import Settings
from .survey import Survey

# Shares are of the beams that reached a cell, which ended there.
SLAM_SHARE = 1 / 9  # slam_toolbox's rule for an obstacle
SURFACE_SHARE = 0.25  # with less, a cell is the noisy fringe of a surface
LONE_SHARE = 0.5  # asked of a cell that one look alone has hit
GLASS_SHARE = 0.015  # glass returns a few beams in a hundred, dust far fewer

VISITOR_OUTLINE = 1.25  # metres of outline: two legs at most
STANCE = 0.1  # metres; half the gap between a person's legs
POST_RADIUS = 0.05  # metres; the hits on a table leg lie this close to their centre, on average
WALL_PIECE = 0.4  # metres; a walker's trail is dotted, and has no unbroken piece this long
JOINED = 0.2  # metres; a doubtful cell this near to a firm one is part of the same thing
TRAIL, TRAIL_CELLS = 0.3, 2  # metres around a lone mark, and passing cells that it may have there
PANE_REACH, PANE_GLINTS = 0.1, 1.5  # metres, and the glints within them that make glass
FRINGE = 0.4  # of the returns of the strongest cell beside it
FRONT_DEPTH, FRONTAGE = 0.5, 1.5  # a room has this many m2 within these metres of the floor
WALL = 0.15  # metres from the floor within which an obstacle is its wall, whatever lies behind
DARK_REACH, DARK_WALL = 0.15, 0.2  # metres from a dark edge, and the metres of wall within them
MANY_BEAMS = 30  # through a cell; the edge of a shadow has fewer
NOOK = 0.7  # metres from the floor within which one look at an obstacle is enough
SCATTER_GAP, SCATTER_CELLS = 0.15, 20  # half the metres between the cells of a cloud; their number
SCATTER_REACH = 3.0  # metres from a cloud within which lone returns are its outliers
VIEW_AREA, VIEW_REACH = 1.5, 0.8  # m2 seen through glass; metres around it that go with it


def clean_grid(survey: Survey, settings: Settings) -> Grid:
    """Return the map of what stays."""
    visitors = _visitors(survey)
    firm = survey.stays & (survey.looks > 1) & ~visitors
    solid = _surfaces(survey, firm, visitors)
    panes = _panes(survey, solid, firm)
    doubtful = _lone_marks(survey, firm) & ~(visitors | solid | panes)
    obstacles = (solid | panes | doubtful) & ~_fringe(survey) & ~survey.track
    floor = _floor(survey, obstacles, panes)
    obstacles &= _indoors(survey, floor, obstacles)
    # Wall structure mends the gaps, and judges only what time has left in doubt.
    mended = clean(_grid(survey, obstacles, floor), settings, protect=obstacles & ~doubtful).grid
    return mended.with_cells(np.where(_dark_edges(survey, mended.cells), OCCUPIED, mended.cells))


def uncleaned_grid(survey: Survey) -> Grid:
    """Return the map that SLAM would make of the same beams."""
    return _grid(survey, survey.share > SLAM_SHARE, survey.passes > 0)


def noise_grid(survey: Survey, cleaned: Grid) -> Grid:
    """Return 100 where something was hit lately, away from the obstacles of `cleaned`."""
    noise = survey.lately & ~grow(cleaned.cells == OCCUPIED)
    return cleaned.with_cells(noise.view(np.int8) * np.int8(OCCUPIED))


def _visitors(survey: Survey) -> Mask:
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


def _surfaces(survey: Survey, firm: Mask, visitors: Mask) -> Mask:
    """Extend the firm cells along their surfaces, where pose error has spread the hits."""
    marks = (survey.stays | survey.lately & (survey.share > SURFACE_SHARE)) & ~visitors
    pieces = Groups.of(marks)
    is_long = pieces.tally(marks) >= survey.outline_cells(WALL_PIECE)
    whole = pieces.paint(pieces.touching(firm) | is_long & pieces.touching(survey.stays))
    return np.asarray(whole | marks & grow(firm, survey.cells(JOINED)))


def _lone_marks(survey: Survey, firm: Mask) -> Mask:
    """Find cells that one look hit and none contradicts, unless they are a trail or dust."""
    passing = (survey.looks > 0) & ~survey.stays & ~survey.glinting
    passing &= ~grow(firm, 2 * survey.grain)
    on_trail = count_around(passing, survey.cells(TRAIL)) > TRAIL_CELLS * survey.grain
    is_dust = survey.glinting & (survey.returns <= 1)
    return np.asarray(survey.stays & (survey.share > LONE_SHARE) & ~on_trail & ~is_dust)


def _panes(survey: Survey, solid: Mask, firm: Mask) -> Mask:
    """Find glass: lone returns, rare but in a row, that continue a wall."""
    glinting = survey.glinting & (survey.share > GLASS_SHARE)
    reach = survey.cells(PANE_REACH)
    nearby = cv2.boxFilter(survey.glints * glinting, -1, (2 * reach + 1,) * 2, normalize=False)
    panes = glinting & (nearby >= PANE_GLINTS) & ~solid
    walls = Groups.of(grow(panes, reach) | solid)
    return np.asarray(panes & walls.paint(walls.touching(firm)))


def _fringe(survey: Survey) -> Mask:
    """Find the stray returns on the seen-through side of a surface, which would thicken it."""
    side = 2 * round(survey.grain) + 1
    strongest = cv2.dilate(survey.returns, np.ones((side, side), np.uint8))
    return np.asarray((survey.returns < FRINGE * strongest) & (survey.share < SURFACE_SHARE))


def _floor(survey: Survey, obstacles: Mask, panes: Mask) -> Mask:
    """Return the swept space that joins the lidar's track, other than through glass or a crack."""
    swept = survey.passes > 0
    haze = (survey.looks > 2) & (survey.share > GLASS_SHARE) & grow(obstacles, 3 * survey.grain)
    barriers = grow(panes, 1.5 * survey.grain) | grow(obstacles, survey.grain) | haze
    spaces = Groups.of(swept & ~barriers | survey.track, connectivity=4)
    reached = spaces.touching(survey.track)
    # A room behind a railing or a glass front is seen from many sides, unlike a window's view.
    frontage = spaces.tally(_spread(spaces.paint(reached), swept, survey.cells(FRONT_DEPTH)))
    is_room = frontage * survey.resolution**2 > FRONTAGE
    return _spread(spaces.paint(reached | is_room), swept & ~obstacles, round(3 * survey.grain))


def _spread(cells: Mask, within: Mask, steps: int) -> Mask:
    """Grow `cells` a step at a time, so that they do not jump a wall."""
    for _ in range(steps):
        cells = cells | grow(cells, 1) & within
    return cells


def _indoors(survey: Survey, floor: Mask, obstacles: Mask) -> Mask:
    """Return where obstacles belong to the map. The further from its floor, the more is asked."""
    to_floor = distance_to(floor) * survey.resolution
    beyond = (survey.passes > 0) & ~floor & ~obstacles
    views = Groups.of(beyond)
    outdoors = views.paint(views.tally(beyond) * survey.resolution**2 >= VIEW_AREA)
    # Foliage and frosted glass clear no space: they scatter lone returns over an area.
    scatter = survey.glinting & (to_floor > WALL)
    patches = Groups.of(grow(scatter, survey.cells(SCATTER_GAP)))
    clouds = patches.paint(patches.tally(scatter) >= SCATTER_CELLS)
    to_outdoors = distance_to(outdoors | clouds) * survey.resolution

    is_clear, repeats = to_outdoors > VIEW_REACH, survey.looks > 1
    in_nook = (to_floor <= NOOK) & (is_clear | repeats & ~clouds)
    apart = repeats & np.where(scatter, to_outdoors > SCATTER_REACH, is_clear)
    return np.asarray((to_floor <= WALL) | in_nook | apart)


def _dark_edges(survey: Survey, cells: Cells) -> Mask:
    """Find where a wall runs on without returns: floor that many beams crossed stops dead there."""
    obstacles = cells == OCCUPIED
    edge = (cells == UNKNOWN) & grow(cells == FREE, 1) & ~grow(obstacles, survey.grain)
    edge &= survey.passes == 0
    at_wall = count_around(obstacles, survey.cells(DARK_REACH)) >= survey.outline_cells(DARK_WALL)
    return np.asarray(edge & at_wall & grow(survey.passes >= MANY_BEAMS, 3 * survey.grain))


def _grid(survey: Survey, occupied: Mask, free: Mask) -> Grid:
    cells = free.view(np.int8) + np.int8(UNKNOWN)
    cells[occupied] = OCCUPIED
    return Grid(cells, survey.resolution, survey.origin)
