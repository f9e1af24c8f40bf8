"""`make demo`: run the simulated lidar into the real node, and show what comes out."""

import sys
from pathlib import Path

import cv2
import numpy as np
from nav_msgs.msg import OccupancyGrid
from tqdm import tqdm

from ..arrays import Pixels
from ..errors import MapCleanerError
from ..formats.atomic import write_files
from ..formats.messages import grid_from_message
from ..formats.pictures import encode_picture
from ..formats.shades import UNKNOWN_SHADE, to_shades
from ..grid import UNKNOWN, Grid
from ..sim.buildings import office
from ..sim.routes import tour
from ..sim.survey import dead_reckoned, slam_map
from .rig import Rig

TIME_FACTOR = 8.0  # a lap of the office then takes about 20 s
ZOOM, TITLE_ROWS = 2, 50


def demo(folder: Path) -> None:
    """Leave the cleaned map, a before and after picture and a Gazebo world in `folder`."""
    with Rig() as rig:
        rig.start("map_cleaner", parameters={"input": "scan", "output_dir": str(folder)})
        rig.start("sim_lidar", parameters={"time_factor": TIME_FACTOR})
        after = _drive_one_lap(rig)
        saved, world = _ask(rig, "save"), _ask(rig, "export")
    before = slam_map(dead_reckoned(office()), office().blank_map())
    picture = folder / "before_after.png"
    write_files({picture: encode_picture(_side_by_side(before, after), picture)})
    print(f"Picture:      {picture.absolute()}\nCleaned map:  {saved}\nGazebo world: {world}")


def _drive_one_lap(rig: Rig) -> Grid:
    cleaned = rig.listen(OccupancyGrid, "map_clean")
    rig.wait("the first map", lambda: cleaned)
    seconds = round(tour(office()).duration / TIME_FACTOR)
    for _ in tqdm(range(seconds), "Driving through the office", bar_format="{l_bar}{bar:30}|"):
        rig.spin(1)
    return grid_from_message(cleaned[-1])


def _ask(rig: Rig, service: str) -> str:
    response = rig.call(f"map_cleaner/{service}")
    if not response.success:
        raise MapCleanerError(response.message)
    return str(response.message)


def _side_by_side(before: Grid, after: Grid) -> Pixels:
    """Draw both maps in the cells of `before`."""
    x, y = before.to_cells(np.array(after.origin[:2])).round()
    shift, size = np.array([[1, 0, x], [0, 1, y]]), before.cells.shape[::-1]
    aligned = cv2.warpAffine(after.cells.astype(np.int16), shift, size, borderValue=(UNKNOWN,))
    panels = []
    for title, grid in (
        ("By odometry, uncleaned", before),
        ("map_clean", before.with_cells(aligned)),
    ):
        panel = to_shades(grid.cells).repeat(ZOOM, 0).repeat(ZOOM, 1)
        panel = np.pad(panel, ((TITLE_ROWS, 0), (0, 0)), constant_values=UNKNOWN_SHADE)
        cv2.putText(
            panel, title, (20, TITLE_ROWS - 10), cv2.FONT_HERSHEY_SIMPLEX, 1, (0,), 2, cv2.LINE_AA
        )
        panels.append(panel)
    return np.hstack(panels)


if __name__ == "__main__":
    try:
        demo(Path(sys.argv[1]))
    except MapCleanerError as error:
        sys.exit(f"demo: {error}")
