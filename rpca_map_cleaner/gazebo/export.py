"""Write a folder that Gazebo opens from anywhere, with the map that matches it."""

import logging
import os
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from ..arrays import Mask, Pixels
from ..cleaning.settings import DEFAULTS
from ..errors import InputError, OutputError
from ..formats.atomic import refuse_overwriting, write_files
from ..formats.edits import keepout_path
from ..formats.maps import map_files
from ..formats.pictures import encode_picture
from ..grid import FREE, OCCUPIED, Grid
from . import sdf
from .heightmap import PEAK, sample_heights
from .mesh import encode_stl, extrude
from .outline import exact_outline
from .robot import RADIUS, free_cell, robot_model
from .settings import EXPORT_DEFAULTS, ExportSettings
from .simplification import simplified_outline

WORLD, MODEL, MAP = "world.sdf", "model.sdf", "map.yaml"
FARTHEST = 16_000  # metres; STL and Gazebo's renderer hold floats, good to a millimetre up to here
GROUND_MARGIN = 20  # metres of ground beyond the map
TEXTURES = {sdf.DIFFUSE: (215, 195, 180), sdf.NORMAL: (255, 128, 128)}  # BGR; the normal is flat

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Exported:
    """The file to open, and a few words on its walls."""

    sdf: Path
    summary: str


@dataclass(frozen=True)
class _Walls:
    model: str
    files: dict[str, bytes]
    summary: str


def export_world(
    grid: Grid,
    folder: Path,
    settings: ExportSettings = EXPORT_DEFAULTS,
    *,
    robot_radius: float = DEFAULTS.robot_radius,
    keepout: Grid | None = None,
    relief: Pixels | None = None,
    inputs: Iterable[Path] = (),
) -> Exported:
    """Write the walls of `grid`, the SDF and map.yaml to `folder`, but over none of `inputs`.

    Simplifying closes no way that a robot of `robot_radius` could use. `relief` makes a heightmap
    of its own 8-bit height for each cell.
    """
    grid = grid.trinary()
    if relief is not None:
        settings = replace(settings, format="heightmap")
    if settings.unknown_solid:
        grid = grid.with_cells(np.where(grid.cells == FREE, np.int8(FREE), np.int8(OCCUPIED)))
    solid = grid.cells == OCCUPIED
    if not (solid if relief is None else relief).any():
        raise InputError("the map has no walls, so there is nothing to export")
    centre, size = _ground(grid)

    if settings.format == "mesh":
        walls = _mesh(solid, grid, settings, robot_radius)
    else:
        walls = _heightmap(solid, relief, grid, settings)
    if settings.model:
        top = {
            MODEL: sdf.model(walls.model),
            "model.config": sdf.model_config(folder.resolve().name),
        }
    else:
        robot = _robot(grid, relief, settings) if settings.robot else ""
        top = {WORLD: sdf.world(walls.model, robot, centre, size, settings)}

    # The SDF comes last: there is no world to open until all that it needs is in place.
    files = {folder / name: content for name, content in walls.files.items()}
    files |= map_files(grid, folder / MAP)
    if keepout:
        files |= map_files(keepout, keepout_path(folder / MAP))
    files |= {folder / name: content for name, content in top.items()}
    refuse_overwriting(files, inputs)
    _refuse_namesakes(files, folder)
    write_files(files)
    return Exported(folder / (MODEL if settings.model else WORLD), walls.summary)


def _mesh(solid: Mask, grid: Grid, settings: ExportSettings, robot_radius: float) -> _Walls:
    if settings.simplify:
        tolerance, robot_width = np.array([settings.simplify, 2 * robot_radius]) / grid.resolution
        outline = simplified_outline(solid, tolerance, robot_width)
    else:
        outline = exact_outline(solid)
    triangles = extrude(outline, grid, settings.wall_height)
    summary = f"a mesh of {len(triangles):,} triangles"
    return _Walls(sdf.mesh_walls(), {sdf.MESH: encode_stl(triangles)}, summary)


def _heightmap(solid: Mask, relief: Pixels | None, grid: Grid, settings: ExportSettings) -> _Walls:
    heights = solid * np.uint8(PEAK) if relief is None else relief
    if settings.is_classic:
        log.warning("Classic's lidars are slow and wrong on any heightmap; for one, export a mesh")
    # Classic ignores the place of a heightmap's collision.
    heightmap = sample_heights(
        heights, grid, around_zero=settings.is_classic, smooth=relief is not None
    )
    pictures = {name: np.full((8, 8, 3), colour, np.uint8) for name, colour in TEXTURES.items()}
    pictures[sdf.HEIGHTS] = heightmap.samples
    return _Walls(
        sdf.heightmap_walls(heightmap, settings.wall_height, settings.is_classic),
        {name: encode_picture(pixels, Path(name)) for name, pixels in pictures.items()},
        "a heightmap of {} x {} samples".format(*heightmap.samples.shape),
    )


def _robot(grid: Grid, relief: Pixels | None, settings: ExportSettings) -> str:
    row, column = free_cell(grid)
    x, y = grid.to_world(np.array([column, row]) + 0.5).tolist()
    z = 0.0
    if relief is not None:
        reach = int(RADIUS / grid.resolution)
        beneath = relief[row - reach : row + reach + 1, column - reach : column + reach + 1]
        z = settings.wall_height * int(beneath.max()) / PEAK
    return robot_model(x, y, z, settings.is_classic)


def _ground(grid: Grid) -> tuple[tuple[float, float], float]:
    """Return the centre and the side of a square that holds the map at any yaw."""
    extent = np.array(grid.cells.shape[::-1])
    x, y = grid.to_world(extent / 2).tolist()
    diagonal = float(np.hypot(*extent)) * grid.resolution
    if max(abs(x), abs(y)) + diagonal / 2 > FARTHEST:
        raise InputError(
            f"the map reaches over {FARTHEST:,} m from (0, 0), where Gazebo cannot place walls "
            "exactly; move its origin nearer"
        )
    return (x, y), diagonal + 2 * GROUND_MARGIN


def _refuse_namesakes(files: dict[Path, bytes], folder: Path) -> None:
    """An earlier export is replaced, but a map or a world that only shares a name is not."""
    exported = [
        path for path in (folder / WORLD, folder / MODEL) if _holds(path, sdf.SIGNATURE.encode())
    ]
    for path in exported:
        if path not in files:  # it would go on showing the earlier walls
            raise OutputError(f"{path}: is another kind of export; choose another folder")
    for path, content in files.items():
        if os.path.lexists(path) and not exported and not _holds(path, content):
            raise OutputError(f"{path}: is not from an earlier export; choose another folder")


def _holds(path: Path, content: bytes) -> bool:
    with suppress(OSError):
        return content in path.read_bytes()
    return False
