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
    return decide(replace(Evidence.of(scene.grid), **masks), settings)[0]


def test_a_sure_speck_stays(fine):
    fine.dots([(-3, 1), (-4, -1)])
    assert list(fine.read(decided(fine, sure=[(-3, 1)]), (-3, 1), (-4, -1))) == [OCCUPIED, FREE]


def test_where_the_robot_drove_is_inside(fine):
    fine.fan(0, 0.8, depth=5)
    track = [(x, 0) for x in np.arange(-1, 4, 0.05)]
    assert fine.read(decided(fine, Settings(finish=True)), (3, 0)) == UNKNOWN
    assert fine.read(decided(fine, Settings(finish=True), driven=track), (3, 0)) == FREE


def recorded(scene, *panes):
    """Decide as for a robot that stood in the room, and saw its walls often."""
    evidence, glass, driven = Evidence.of(scene.grid), *np.zeros((2, *scene.cells.shape), bool)
    driven[tuple(scene.index((-3, 0))[0, ::-1])] = True
    for place in panes:
        glass[tuple(scene.index(place)[0, ::-1])] = True
    evidence = replace(evidence, sure=evidence.obstacle, glass=glass, driven=driven)
    return decide(evidence, Settings())[0]


def test_a_window_is_sealed_and_its_view_goes(fine):
    fine.fan(0, 0.9, depth=4, spread=2)
    fine.line((4, -2), (4, 2))
    assert fine.read(recorded(fine), (2, 0)) == FREE
    cells = recorded(fine, *((0, y) for y in np.arange(-0.4, 0.41, 0.1)))
    assert list(fine.read(cells, (-0.3, 0), (2, 0))) == [FREE, UNKNOWN]
    assert (cells == OCCUPIED).sum() < (fine.cells == OCCUPIED).sum() - 30
    assert not fine.connects(cells != OCCUPIED, (-1, 0), (1, 0), 0.1)


def test_a_room_behind_a_glass_front_stays(fine):
    fine.room(0, -2.5, 3, 2.5).opening(0, 4.8)
    cells = recorded(fine, *((0, y) for y in np.arange(-2.4, 2.41, 0.1)))
    assert fine.read(cells, (2, 0)) == FREE
    assert not fine.connects(cells != OCCUPIED, (-1, 0), (1, 0), 0.1)


def test_dust_in_the_open_is_no_pane(fine):
    assert np.array_equal(recorded(fine, (-2, 1), (-2, 1.1), (-2, 1.2)), fine.cells)


def test_a_wall_runs_on_where_sure_floor_stops_dead(fine):
    fine.area([(0, -2.5), (0.1, -2.5), (0.1, 2.5), (0, 2.5)], OCCUPIED)
    for x in (0, 0.1):
        fine.opening(x, 1, UNKNOWN)
    near_the_wall = [(-0.1, y) for y in np.arange(-0.5, 0.5, 0.05)]
    plain, sure = (decided(fine, **known) for known in ({}, {"sure": near_the_wall}))
    assert (sure == OCCUPIED).sum() > (plain == OCCUPIED).sum()
    assert fine.connects(sure != OCCUPIED, (-1, 0), (1, 0), 0.2)
