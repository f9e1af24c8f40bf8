import numpy as np
import pytest
from scenes import Scene, regions

from rpca_map_cleaner import Grid
from rpca_map_cleaner.cleaning.masks import grow, points_of
from rpca_map_cleaner.cleaning.straighten import straighten
from rpca_map_cleaner.grid import FREE, OCCUPIED, UNKNOWN


@pytest.mark.parametrize(("degrees", "yaw"), [(17, 0), (40, 0), (-31, 0), (10, 20), (62, -7)])
def test_walls_end_up_on_the_axes_and_stay_shut(degrees, yaw):
    scene = Scene(degrees=degrees).room(-6, -2.5, 2, 2.5)
    scene.dots([(-1, 1)])
    grid = Grid(scene.cells, 0.05, (3.0, -4.0, np.radians(yaw)))
    straight, transform = straighten(grid)

    assert straight.origin.yaw == 0
    assert abs((np.degrees(transform.yaw) + degrees + yaw + 45) % 90 - 45) < 0.3
    assert abs(transform.yaw) <= np.pi / 4
    labels = regions(straight.cells != OCCUPIED, 0)
    assert len(np.unique(labels[labels > 0])) == 2  # inside and outside

    walls = points_of(grid.cells == OCCUPIED)
    moved = transform.apply(grid.to_world(np.column_stack([walls.real, walls.imag]) + 0.5))
    columns, rows = straight.to_cells(moved).astype(int).T
    assert (straight.cells[rows, columns] == OCCUPIED).all()
    assert not (grow(straight.cells == FREE, 1) & (labels == labels[0, 0])).any()


@pytest.mark.parametrize("cells", [Scene().room(-3, -2, 3, 2).cells, np.full((5, 8), UNKNOWN)])
def test_a_straight_or_empty_map_is_left_alone(cells):
    grid = Grid(cells, 0.05, (1.0, 2.0, 0.0))
    assert straighten(grid) == (grid, (0, 0, 0))
