"""Seeded property tests of the walls, on the STL as it is written."""

from collections import Counter

import cv2
import numpy as np
import pytest
from scipy import ndimage

from rpca_map_cleaner import load_map
from rpca_map_cleaner.gazebo import simplification
from rpca_map_cleaner.gazebo.chords import SLACK
from rpca_map_cleaner.gazebo.export import export_world
from rpca_map_cleaner.gazebo.outline import exact_outline
from rpca_map_cleaner.gazebo.settings import ExportSettings
from rpca_map_cleaner.gazebo.simplification import simplified_outline
from rpca_map_cleaner.grid import FREE, OCCUPIED, Grid
from rpca_map_cleaner.sim.buildings import random_building
from rpca_map_cleaner.sim.survey import surveyed_map

FINE = 6  # samples along a cell
CELL = 0.05


def walls_of(grid, folder, **settings):
    """Export, check that the mesh is closed, and return its triangles in cells and metres up."""
    export_world(grid, folder, ExportSettings(**settings))
    data = (folder / "walls.stl").read_bytes()
    facets = np.frombuffer(data, np.dtype([("v", "<f4", (4, 3)), ("", "<u2")]), offset=84)["v"]
    assert len(facets) == int.from_bytes(data[80:84], "little")
    normals, triangles = facets[:, 0], facets[:, 1:].astype(float)
    wound = np.cross(triangles[:, 1] - triangles[:, 0], triangles[:, 2] - triangles[:, 0])
    assert ((wound * normals).sum(axis=1) > 0).all()
    edges = Counter((tuple(t[k - 1]), tuple(t[k])) for t in triangles.tolist() for k in range(3))
    assert all(edges[end, start] == count for (start, end), count in edges.items())
    plan = grid.to_cells(triangles[..., :2])
    assert abs(plan - plan.round()).max() < 1e-3
    return np.dstack([plan.round(), triangles[..., 2]])


def roof_count(triangles, shape):
    """Count the upward faces above FINE x FINE points of each cell."""
    count = np.zeros(np.multiply(shape, FINE), int)
    for corners in triangles[(triangles[..., 2] > 0).all(axis=1), :, :2] * FINE:
        (left, bottom), (right, top) = corners.min(0).astype(int), corners.max(0).astype(int)
        y, x = np.ogrid[bottom + 0.50013 : top, left + 0.4999071 : right]
        inside = True
        for (x0, y0), (x1, y1) in zip(corners, np.roll(corners, -1, axis=0), strict=True):
            inside = inside & ((x1 - x0) * (y - y0) > (y1 - y0) * (x - x0))
        count[bottom:top, left:right] += inside
    return count


def finely(mask):
    return mask.repeat(FINE, axis=0).repeat(FINE, axis=1)


def random_grid(seed):
    """From lone specks to a sponge, with many holes and diagonal touches."""
    rng = np.random.default_rng(seed)
    field = cv2.blur(rng.random(rng.integers(1, 40, 2)), (1 + seed % 4,) * 2)
    solid = field >= np.quantile(field, rng.uniform(0.2, 0.95))
    cells = np.where(solid, OCCUPIED, rng.integers(-1, 1, solid.shape))
    return Grid(cells, CELL, (*rng.uniform(-30, 30, 2), rng.uniform(-4, 4)))


@pytest.mark.parametrize("seed", range(40))
def test_the_footprint_is_exactly_the_occupied_cells(seed, tmp_path):
    grid = random_grid(seed)
    solid = grid.cells == OCCUPIED
    triangles = walls_of(grid, tmp_path, wall_height=2.0)
    assert np.array_equal(roof_count(triangles, solid.shape), finely(solid))
    assert np.linalg.det(triangles).sum() / 6 == pytest.approx(2 * solid.sum())  # wound outward
    sides = np.cross(triangles[:, 1] - triangles[:, 0], triangles[:, 2] - triangles[:, 0])
    perimeter = sum(np.diff(np.pad(solid, 1), axis=axis).sum() for axis in (0, 1))
    assert abs(sides[:, :2]).sum() / 2 == pytest.approx(2 * perimeter)  # so no face is inside


@pytest.mark.parametrize("height", [255, 256, 257, 512])
def test_a_tall_block_is_one_box(height, tmp_path):
    assert len(walls_of(Grid(np.full((height, 3), OCCUPIED), CELL), tmp_path)) == 12


def check_simplified(grid, folder, tolerance):
    solid = np.pad(finely(grid.cells == OCCUPIED), 4 * FINE)
    triangles = walls_of(grid, folder, simplify=tolerance)
    count = np.pad(roof_count(triangles, grid.cells.shape), 4 * FINE)
    assert count.max() == 1
    built, metres = count > 0, CELL / FINE
    room_before, room_after = (metres * ndimage.distance_transform_edt(~m) for m in (solid, built))
    assert room_before[built].max() <= tolerance + 1.5 * metres
    # Samples miss the tip of a sharp corner, so what seems too far is measured to the edges.
    far = (np.argwhere(solid & (room_after > tolerance)) + 0.5) @ [1j, 1] / FINE - (4 + 4j)
    corners = triangles[..., :2] @ [1, 1j]
    starts, steps = corners.ravel(), (np.roll(corners, 1, axis=1) - corners).ravel()
    offsets, steps = far[:, None] - starts[steps != 0], steps[steps != 0]
    gaps = abs(offsets - steps * (offsets / steps).real.clip(0, 1)).min(axis=1)
    assert (CELL * gaps <= tolerance).all()

    def stay_joined(earlier, later):
        parts, later_parts = ndimage.label(earlier)[0], ndimage.label(later, np.ones((3, 3)))[0]
        both = earlier & later & (np.minimum(room_before, room_after) > 0.12)
        pairs = np.unique(np.column_stack([parts[both], later_parts[both]]), axis=0)
        return len(pairs) == len(set(pairs[:, 0]))

    assert stay_joined(room_before > 0.1 + metres, room_after > 0.1 - metres), "a door closed"
    assert stay_joined(room_after > 2 * metres, ~solid), "a wall opened"
    return triangles


@pytest.mark.parametrize("seed", range(60))
def test_simplifying_keeps_the_tolerance_the_walls_and_the_doors(seed, tmp_path):
    check_simplified(random_grid(seed), tmp_path, (0.03, 0.05, 0.08, 0.15, 0.5)[seed % 5])


def simplified_sponge(seed, robot_width=4):
    """Return the cells, the tolerance in cells, and the start and the end of each edge."""
    solid, tolerance = random_grid(seed).cells == OCCUPIED, (0.6, 1, 1.6, 3, 8)[seed % 5]
    return solid, tolerance, *(simplified_outline(solid, tolerance, robot_width) @ [1, 1j]).T


@pytest.mark.parametrize("seed", [21, 81, 96, 156, 508, 758, 949])
def test_simplifying_keeps_to_the_tolerance_exactly_and_flattens_no_wall(seed):
    """In these sponges, a chord is just too far from the walls, or would lie on another."""
    solid, tolerance, tails, heads = simplified_sponge(seed)
    assert not set(zip(tails, heads, strict=True)) & set(zip(heads, tails, strict=True))
    offsets = np.linspace(tails, heads, 9).reshape(-1, 1) - (np.argwhere(solid) + 0.5) @ [1j, 1]
    gaps = np.hypot(*((abs(part) - 0.5).clip(0) for part in (offsets.real, offsets.imag)))
    assert gaps.min(axis=1).max() < tolerance + SLACK


@pytest.mark.parametrize("seed", [21, 96, 338, 508])
def test_every_corner_stays_within_the_tolerance_of_a_face(seed):
    """For so thin a robot no crack is sealed. In sponge 338, a run overshoots its chord's end."""
    solid, tolerance, tails, heads = simplified_sponge(seed, robot_width=1)
    offsets = (exact_outline(solid)[:, :1] @ [1, 1j]) - tails
    along = (offsets / (heads - tails)).real.clip(0, 1)
    assert abs(offsets - (heads - tails) * along).min(axis=1).max() < tolerance + SLACK


def test_simplifying_refuses_no_safe_edge():
    """The count is the one measured. Each needless caution about a chord raises it."""
    assert sum(len(simplified_sponge(seed)[2]) for seed in range(100)) <= 5020


def test_an_impatient_search_is_shorter_and_as_safe(tmp_path, monkeypatch):
    searches, search = Counter(), simplification._shortest_path

    def counted(*arguments):
        searches[simplification.PATIENCE] += 1
        return search(*arguments)

    monkeypatch.setattr(simplification, "_shortest_path", counted)
    for patience in (np.inf, 0):
        monkeypatch.setattr(simplification, "PATIENCE", patience)
        check_simplified(random_grid(19), tmp_path, 0.4)
    assert searches[0] < searches[np.inf]


def test_cracks_are_sealed_as_far_as_the_tolerance_reaches(tmp_path):
    """Where two cracks of one cell cross, the middle is 0.71 cells from the walls."""
    cells = np.full((21, 21), OCCUPIED)
    cells[10, 3:-3] = cells[3:-3, 10] = FREE
    built = roof_count(walls_of(Grid(cells, CELL), tmp_path, simplify=0.6 * CELL), cells.shape)
    assert np.argwhere(built[FINE // 2 :: FINE, 1::FINE] == 0).tolist() == [[10, 10]]


@pytest.mark.parametrize("tolerance", [0.05, 0.3])
def test_simplifying_a_building(tolerance, tmp_path):
    grid = surveyed_map(random_building(3, size=(8, 6), angle=0.5))
    assert len(check_simplified(grid, tmp_path, tolerance)) < len(walls_of(grid, tmp_path)) / 2


@pytest.mark.parametrize("end", [(90, 90), (90, 40), (90, 7), (90, 5)])
def test_a_thin_slanted_wall_becomes_straight_and_does_not_taper(end, tmp_path):
    cells = cv2.line(np.full((100, 100), FREE, np.uint8), (5, 5), end, OCCUPIED)
    triangles = walls_of(Grid(cells, CELL), tmp_path, simplify=CELL)
    assert len(triangles) <= 40
    thickness = roof_count(triangles, cells.shape).sum(axis=0)[12 * FINE : 83 * FINE]
    assert thickness.min() >= FINE / 2


def test_a_wide_tolerance_takes_at_most_a_cell_from_each_side_of_a_passage(tmp_path):
    """A bay of three cells lies opposite a post, so that the bay's mouth is the only way round."""
    cells = np.full((40, 80), FREE)
    cells[:10] = cells[19:] = OCCUPIED
    cells[7:10, 30:50] = FREE
    cells[13:19, 39:41] = OCCUPIED
    built = roof_count(walls_of(Grid(cells, CELL), tmp_path, simplify=0.2), cells.shape)
    assert not built[8 * FINE : 13 * FINE, 39 * FINE : 41 * FINE].any()


def test_triangle_counts_on_a_real_map(shared_data, tmp_path):
    grid = load_map(next((shared_data / "maps/nav2_warehouse").glob("*.yaml")))
    assert len(walls_of(grid, tmp_path, simplify=0.05)) < 6000
