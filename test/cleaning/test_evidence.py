"""What a recording knows beyond a map: what is sure, where glass is, and where the robot was."""

from dataclasses import replace

import numpy as np

from rpca_map_cleaner import Settings
from rpca_map_cleaner.cleaning.evidence import Evidence
from rpca_map_cleaner.cleaning.pipeline import decide
from rpca_map_cleaner.grid import FREE, OCCUPIED, UNKNOWN


def decided(scene, settings=Settings(), **places):  # noqa: B008 - it is frozen
    masks = {name: np.zeros(scene.cells.shape, bool) for name in places}
    for name, mask in masks.items():
        mask[tuple(scene.index(*places[name]).T[::-1])] = True
    return decide(replace(Evidence.of(scene.grid), **masks), settings)[0].trinary


def test_a_sure_speck_stays(fine):
    fine.dots([(-3, 1), (-4, -1)])
    assert list(fine.read(decided(fine, sure=[(-3, 1)]), (-3, 1), (-4, -1))) == [OCCUPIED, FREE]


def test_where_the_robot_drove_is_inside(fine):
    fine.fan(0, 0.8, depth=5)
    track = [(x, 0) for x in np.arange(-1, 4, 0.05)]
    assert fine.read(decided(fine, Settings(finish=True)), (3, 0)) == UNKNOWN
    assert fine.read(decided(fine, Settings(finish=True), driven=track), (3, 0)) == FREE


def test_returns_from_glass_are_no_noise(fine):
    panes = [(-3, -1.3), (-3, 0), (-3, 0.8)]
    fine.dots(panes)
    assert (fine.read(decided(fine), *panes) == FREE).all()
    assert (fine.read(decided(fine, glass=panes), *panes) == OCCUPIED).all()
