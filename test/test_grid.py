import numpy as np
import pytest

from rpca_map_cleaner import Grid, MapCleanerError, Settings


def test_trinary_follows_the_map_savers_thresholds():
    grid = Grid([[-1, 0, 25, 26, 64, 65, 100]], 0.05)
    assert grid.trinary().cells.tolist() == [[-1, 0, 0, -1, -1, 100, 100]]


def test_cells_and_world_points_convert_through_a_turned_origin():
    grid = Grid([[0]], 0.5, (10, 20, np.pi / 2))
    assert grid.to_world(np.array([2.0, 4.0])) == pytest.approx([8, 21])
    assert grid.to_cells(np.array([8.0, 21.0])) == pytest.approx([2, 4])


@pytest.mark.parametrize(
    ("cells", "resolution", "origin", "cause"),
    [
        ([0, 0], 0.05, (0, 0, 0), "2D"),
        ([[0.5]], 0.05, (0, 0, 0), "integers"),
        ([[205]], 0.05, (0, 0, 0), "205"),
        ([[0]], 0, (0, 0, 0), "resolution"),
        ([[0]], float("nan"), (0, 0, 0), "resolution"),
        ([[0]], 0.05, (1e9, 0, 0), "origin"),
        ([[0]], 0.05, (0, 0, float("nan")), "origin"),
    ],
)
def test_an_impossible_grid_is_refused(cells, resolution, origin, cause):
    with pytest.raises(MapCleanerError, match=cause):
        Grid(cells, resolution, origin)


@pytest.mark.parametrize("value", [0, 99, float("nan"), "0.1", True])
def test_an_impossible_setting_is_refused_by_name(value):
    with pytest.raises(MapCleanerError, match="robot_radius must be"):
        Settings(robot_radius=value)
