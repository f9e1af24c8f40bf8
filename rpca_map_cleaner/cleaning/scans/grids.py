"""From what stays in each cell to the grids that are published."""

import numpy as np

from ...arrays import Mask
from ...grid import OCCUPIED, Grid, trinary_cells
from ..evidence import Evidence
from ..masks import grow
from ..pipeline import decide
from ..settings import Settings
from .obstacles import (
    JOINED,
    dark_edges,
    find_panes,
    find_visitors,
    fringe,
    lone_marks,
    whole_surfaces,
)
from .rooms import find_floor, indoors
from .survey import Survey

SLAM_SHARE = 1 / 9  # slam_toolbox's rule for an obstacle
ENOUGH_BEAMS = 10  # through a cell, to prove that it is floor


def clean_grid(survey: Survey, settings: Settings) -> Grid:
    """Return the map of what stays."""
    visitors = find_visitors(survey)
    firm = survey.stays & (survey.looks > 1) & ~visitors
    solid = whole_surfaces(survey, firm, visitors)
    panes = find_panes(survey, solid, firm)
    doubtful = lone_marks(survey, firm) & ~(visitors | solid | panes)
    obstacles = (solid | panes | doubtful) & ~fringe(survey) & ~survey.track
    floor = find_floor(survey, obstacles, panes)
    obstacles &= indoors(survey, floor, obstacles)
    # Wall structure mends the gaps, and judges only what time has left in doubt.
    open_floor = floor & (survey.passes >= ENOUGH_BEAMS) & ~grow(obstacles, survey.cells(JOINED))
    proved = obstacles & ~doubtful | open_floor
    floor &= ~obstacles
    evidence = Evidence(
        survey.resolution, obstacles, floor, proved, panes & obstacles, survey.track
    )
    decided, _ = decide(evidence, settings)
    return _grid(survey, decided.obstacle | dark_edges(survey, decided.trinary), decided.floor)


def uncleaned_grid(survey: Survey) -> Grid:
    """Return the map that SLAM would make of the same beams."""
    return _grid(survey, survey.share > SLAM_SHARE, survey.passes > 0)


def noise_grid(survey: Survey, cleaned: Grid) -> Grid:
    """Return 100 where something was hit lately, away from the obstacles of `cleaned`."""
    noise = survey.lately & ~grow(cleaned.cells == OCCUPIED)
    return cleaned.with_cells(noise.view(np.int8) * np.int8(OCCUPIED))


def _grid(survey: Survey, occupied: Mask, free: Mask) -> Grid:
    return Grid(trinary_cells(occupied, free), survey.resolution, survey.origin)
