"""From what stays in each cell to walls and floor."""

import cv2
import numpy as np

from ...arrays import Floats, Mask
from ...grid import FREE, OCCUPIED, UNKNOWN, Grid
from ..masks import Groups, count_around, distance_to, grow
from ..settings import Settings
from .evidence import Layers


def clean_grid(
    e: Layers,
    settings: Settings,
    thin=0.35,
    gl=0.015,
    near=14,
    sh=0.2,
    gn=1.5,
    wk=3,
    sb=0.5,
    pw=8,
    close=4,
    op_r=1,
) -> Grid:
    n, ret, stay, swept = e.looks, e.returns, e.stays, e.passes > 0
    share = ret / (ret + e.passes + 1e-9)
    sure = stay & (n >= 2)
    pane = (
        (e.glints > ret / 2)
        & (cv2.boxFilter(e.glints, -1, (5, 5), normalize=False) >= gn)
        & (share > gl)
        & ~stay
    )
    G = Groups.of(grow(pane, 1) | stay)
    pane &= G.paint(G.tally(sure) > 0)
    G = Groups.of(stay)
    wall = G.paint(G.tally(sure) > 0)
    wall |= stay & grow(sure, wk)
    passing = (n > 0) & ~stay & (e.glints < ret / 2)
    weak = stay & ~wall & (share > sb) & ~grow(passing, pw) & (count_around(swept, 2) < 22)
    wall |= pane
    wall &= ~((ret < thin * cv2.dilate(ret, np.ones((3, 3), "u1"))) & (share < sh))
    wall &= ~e.track
    op = swept & ~wall
    core = op & ~grow(pane, op_r + 0.5) & ~grow(wall, 1) | e.track
    G = Groups.of(core, 4)
    floor = G.paint(G.tally(e.track) > 0)
    for i in range(2):
        floor = grow(floor, 1) & op
    G = Groups.of(swept & ~floor & ~wall)
    outside = G.paint(G.tally(swept) >= 100)
    df = distance_to(floor)
    wall &= (df <= near) | (distance_to(outside) > 30) & (n >= 2)
    wall |= weak & (df <= 3)
    floor &= ~wall
    return _grid(e, wall, floor)


def uncleaned_grid(layers: Layers) -> Grid:
    """Return the map that slam_toolbox's cell rule gives, in which a hit counts as two passes."""
    occupied = layers.returns > 0.1 * (layers.passes + 2 * layers.returns)
    return _grid(layers, occupied, layers.passes > 0)


def noise_grid(layers: Layers, clean: Grid) -> Grid:
    """Return 100 where something was hit lately, away from the obstacles of `clean`."""
    noise = (layers.looks > 0) & ~grow(clean.cells == OCCUPIED)
    return clean.with_cells(noise.view(np.int8) * np.int8(OCCUPIED))


def _grid(layers: Layers, occupied: Mask, free: Mask) -> Grid:
    cells = np.full(occupied.shape, UNKNOWN, np.int8)
    cells[free], cells[occupied] = FREE, OCCUPIED
    return Grid(cells, layers.resolution, layers.origin)
