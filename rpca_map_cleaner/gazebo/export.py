"""Write a folder that Gazebo opens from anywhere, with the map that matches it."""

import os
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from ..arrays import Mask, Pixels
from ..cleaning.settings import DEFAULTS
from ..cleaning.straighten import turned
from ..errors import InputError, OutputError
from ..formats.atomic import refuse_overwriting, write_files
from ..formats.edits import keepout_path
from ..formats.maps import Stage, map_files, refuse_replacing_other_files
from ..formats.pictures import WHITE, encode_picture
from ..grid import FREE, OCCUPIED, Grid, Pose
from . import sdf
from .heightmap import sample_heights
from .mesh import STL_HEADER, encode_stl, extrude
from .outline import exact_outline
from .robot import RADIUS, robot_model
from .settings import ExportSettings
from .solids import interiors
from .start import start_pose

WORLD, MODEL, MAP = "world.sdf", "model.sdf", "map.yaml"
FARTHEST = 16_000  # metres; STL and Gazebo's renderer hold floats, good to a millimetre up to here
GROUND_MARGIN = 20  # metres of ground beyond the map
TEXTURES = {sdf.DIFFUSE: (215, 195, 180), sdf.NORMAL: (255, 128, 128)}  # BGR; the normal is flat


@dataclass(frozen=True)
class Exported:
    """The file to open, a few words on what it holds, its map, and where its robot stands."""

    sdf: Path
    summary: str
    map: Grid
    start: Pose | None


@dataclass(frozen=True)
class _Walls:
    model: str
    files: dict[str, bytes]
    summary: str
    witness: tuple[str, bytes]  # a file, and what it holds after any export of such walls


def export_world(
    grid: Grid,
    folder: Path,
    settings: ExportSettings,
    *,
    robot_radius: float = DEFAULTS.robot_radius,
    fill: bool = False,
    finished: bool = False,
    keepout: Grid | None = None,
    relief: Pixels | None = None,
    inputs: Iterable[Path] = (),
    extra_files: dict[Path, bytes] | None = None,
) -> Exported:
    """Write the walls of `grid`, the SDF and map.yaml to `folder`, but over none of `inputs`.

    Simplifying closes no way that a robot of `robot_radius` could use. `fill` makes hollow walls
    solid. `relief` makes a heightmap of its own 8-bit height for each cell.
    """
    grid = grid.trinary()
    if relief is not None:
        settings = replace(settings, format="heightmap")
    if settings.is_classic and settings.format == "heightmap":
        raise InputError("Gazebo Classic's lidars misread any heightmap; export a mesh instead")
    if settings.unknown_solid:
        grid = grid.with_cells(np.where(grid.cells == FREE, np.int8(FREE), np.int8(OCCUPIED)))
    filled = fill and interiors(grid)
    solid = (grid.cells == OCCUPIED) | filled
    if not (solid if relief is None else relief).any():
        raise InputError("the map has no walls, so there is nothing to export")
    centre, size = _ground(grid)
    start = start_pose(grid, settings.start_pose) if settings.robot or settings.start_pose else None

    if settings.format == "mesh":
        walls = _mesh(solid, grid, settings, robot_radius)
    else:
        walls = _heightmap(solid, relief, grid, settings)
    if settings.model:
        top = {
            MODEL: sdf.document(walls.model),
            "model.config": sdf.model_config(folder.resolve().name),
        }
    else:
        robot = ""
        if start:
            ground = settings.wall_height * _ground_under(start, grid, relief)
            robot = robot_model(start, ground, settings.is_classic)
        top = {WORLD: sdf.world(walls.model, robot, centre, size, settings)}

    # The SDF comes last: there is no world to open until all that it needs is in place.
    files = {folder / name: content for name, content in walls.files.items()}
    upright = turned(grid, Pose())  # Nav2 ignores an origin's yaw
    files |= map_files(upright, folder / MAP, stage=Stage(finished))
    if keepout:
        files |= map_files(turned(keepout, Pose(), unknown=FREE), keepout_path(folder / MAP))
    files |= {folder / name: content for name, content in top.items()}
    refuse_overwriting([*files, *(extra_files or ())], inputs)
    _refuse_namesakes(files, folder, walls)
    refuse_replacing_other_files(folder / MAP)
    write_files((extra_files or {}) | files)
    summary = walls.summary
    if fill:
        summary += f", with {np.count_nonzero(filled):,} cells inside walls filled"
    if start:
        summary += "; the robot starts at x {:g}, y {:g}, yaw {:g}".format(*start)
    return Exported(folder / (MODEL if settings.model else WORLD), summary, upright, start)


def _mesh(solid: Mask, grid: Grid, settings: ExportSettings, robot_radius: float) -> _Walls:
    if settings.simplify:
        from .simplification import simplified_outline  # scipy takes long to import

        tolerance, robot_width = np.array([settings.simplify, 2 * robot_radius]) / grid.resolution
        outline = simplified_outline(solid, tolerance, robot_width)
    else:
        outline = exact_outline(solid)
    triangles = extrude(outline, grid, settings.wall_height)
    summary = f"a mesh of {len(triangles):,} triangles"
    return _Walls(
        sdf.mesh_walls(), {sdf.MESH: encode_stl(triangles)}, summary, (sdf.MESH, STL_HEADER)
    )


def _heightmap(solid: Mask, relief: Pixels | None, grid: Grid, settings: ExportSettings) -> _Walls:
    heights = solid * np.uint8(WHITE) if relief is None else relief
    heightmap = sample_heights(heights, grid, smooth=relief is not None)
    pictures = {name: np.full((8, 8, 3), colour, np.uint8) for name, colour in TEXTURES.items()}
    pictures[sdf.HEIGHTS] = heightmap.samples
    files = {name: encode_picture(pixels, Path(name)) for name, pixels in pictures.items()}
    return _Walls(
        sdf.heightmap_walls(heightmap, settings.wall_height),
        files,
        "a heightmap of {} x {} samples".format(*heightmap.samples.shape),
        (sdf.DIFFUSE, files[sdf.DIFFUSE]),
    )


def _ground_under(start: Pose, grid: Grid, relief: Pixels | None) -> float:
    """Return the highest ground beneath the robot, as a share of the walls' height."""
    if relief is None:
        return 0.0
    column, row = grid.to_cells(np.array(start[:2])).astype(int)
    reach = int(RADIUS / grid.resolution)
    beneath = relief[row - reach : row + reach + 1, column - reach : column + reach + 1]
    return int(beneath.max()) / WHITE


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


def _refuse_namesakes(files: dict[Path, bytes], folder: Path, walls: _Walls) -> None:
    """An earlier export is replaced, but a map or a world that only shares a name is not."""
    exported = [
        path for path in (folder / WORLD, folder / MODEL) if _holds(path, sdf.SIGNATURE.encode())
    ]
    for path in exported:
        if path not in files:  # it would go on showing the earlier walls
            raise OutputError(f"{path}: is another kind of export; choose another folder")
    # An earlier export may have had the other kind of walls, and then these names are the user's.
    had_such_walls = any(_holds(path, walls.witness[0].encode()) for path in exported)
    had_such_walls |= _holds(folder / walls.witness[0], walls.witness[1])
    for path, content in files.items():
        is_earlier = exported and (had_such_walls or path.name not in walls.files)
        if os.path.lexists(path) and not is_earlier and not _holds(path, content):
            raise OutputError(f"{path}: is not from an earlier export; choose another folder")


def _holds(path: Path, content: bytes) -> bool:
    with suppress(OSError):
        return content in path.read_bytes()
    return False
