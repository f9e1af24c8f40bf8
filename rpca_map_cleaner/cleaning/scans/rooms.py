"""Tell the rooms from what was only seen through their windows."""

import numpy as np

from ...arrays import Mask
from ..masks import Groups, distance_to, grow, spread
from .survey import GLASS_SHARE, Survey

FRONT_DEPTH, FRONTAGE = 0.5, 1.5  # a room has this many m2 within these metres of the floor
ROOM_AREA = 1.0  # m2; less behind a wall is a crack
WALL = 0.15  # metres from the floor within which an obstacle is its wall, whatever lies behind
NOOK = 0.7  # metres from the floor within which one look at an obstacle is enough
VIEW_AREA, VIEW_REACH = 1.5, 0.8  # m2 seen through glass; metres around it that go with it
SCATTER_GAP, SCATTER_CELLS = 0.15, 20  # half the metres between the cells of a cloud; their number
SCATTER_REACH = 3.0  # metres from a cloud within which lone returns are its outliers


def find_floor(survey: Survey, obstacles: Mask, panes: Mask) -> Mask:
    """Return the swept space, less what was only seen through a window."""
    swept = survey.passes > 0
    haze = (survey.looks > 2) & (survey.share > GLASS_SHARE) & grow(obstacles, 3 * survey.grain)
    barriers = grow(panes, 1.5 * survey.grain) | grow(obstacles, survey.grain) | haze
    spaces = Groups.of(swept & ~barriers | survey.track, connectivity=4)
    reached = spaces.joined_to(survey.track)
    depth = survey.cells(FRONT_DEPTH)
    front = spread(reached, swept, depth)
    # A room behind a railing or a glass front is seen from many sides, unlike a window's view.
    is_room = spaces.tally(front) * survey.resolution**2 > FRONTAGE
    # With no glass in its front, a space was seen through a door that has shut since.
    glazed = spaces.touching(grow(front & survey.glassy, depth))
    is_large = spaces.tally(swept) * survey.resolution**2 > ROOM_AREA
    is_room |= is_large & ~glazed & spaces.touching(grow(reached, depth))
    return spread(reached | spaces.paint(is_room), swept & ~obstacles, round(3 * survey.grain))


def indoors(survey: Survey, floor: Mask, obstacles: Mask) -> Mask:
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
