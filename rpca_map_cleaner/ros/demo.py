"""`make demo`: run the simulated lidar into the real node, and show what comes out."""

import subprocess
import sys
import time
from pathlib import Path

import numpy as np
from nav_msgs.msg import OccupancyGrid
from std_srvs.srv import Trigger
from tqdm import tqdm

from ..arrays import Pixels
from ..errors import MapCleanerError
from ..formats.atomic import write_files
from ..formats.messages import grid_from_message
from ..formats.pictures import encode_picture
from ..formats.shades import to_shades
from ..grid import Grid
from ..reports.panels import panel_of, titled
from ..sim.buildings import office
from ..sim.routes import tour
from ..sim.survey import dead_reckoned, slam_map
from .sandbox import Sandbox, node_command
from .topics import LATCHED

TIME_FACTOR = 8.0  # a lap of the office then takes about 20 s


def demo(folder: Path) -> None:
    """Leave the cleaned map, a before and after picture and a Gazebo world in `folder`."""
    nodes: dict[str, dict[str, object]] = {
        "map_cleaner": {"input": "scan", "output_dir": str(folder)},
        "sim_lidar": {"time_factor": TIME_FACTOR},
    }
    with Sandbox() as sandbox:
        for name, parameters in nodes.items():
            sandbox.watch(subprocess.Popen(node_command(name, parameters)))
        after = _drive_one_lap(sandbox)
        saved, world = _ask(sandbox, "save"), _ask(sandbox, "export")
    before = slam_map(dead_reckoned(office()), office().blank_map())
    picture = folder / "before_after.png"
    write_files({picture: encode_picture(_side_by_side(before, after), picture)})
    print(f"Picture:      {picture.absolute()}\nCleaned map:  {saved}\nGazebo world: {world}")


def _drive_one_lap(sandbox: Sandbox) -> Grid:
    maps: list[OccupancyGrid] = []
    sandbox.node.create_subscription(OccupancyGrid, "map_clean", maps.append, LATCHED)
    sandbox.wait("the first map", lambda: maps)
    seconds = round(tour(office()).duration / TIME_FACTOR)
    for _ in tqdm(range(seconds), "Driving through the office", bar_format="{l_bar}{bar:30}|"):
        time.sleep(1)
    maps.clear()  # the subscription has kept only the newest since then
    return grid_from_message(sandbox.wait("the last map", lambda: maps)[-1])


def _ask(sandbox: Sandbox, service: str) -> str:
    client = sandbox.node.create_client(Trigger, f"map_cleaner/{service}")
    sandbox.wait(f"the service {service}", client.service_is_ready)
    answer = client.call_async(Trigger.Request())
    sandbox.wait(f"an answer from {service}", answer.done)
    response = answer.result()
    if not response.success:
        raise MapCleanerError(response.message)
    return str(response.message)


def _side_by_side(before: Grid, after: Grid) -> Pixels:
    """Draw both maps in the cells of `before`."""
    left, bottom = after.to_cells(np.array(before.origin[:2])).round().astype(int)
    height, width = before.cells.shape
    aligned = after.cut(bottom, left, bottom + height, left + width)
    maps = {"By odometry, uncleaned": before, "map_clean": aligned}
    return np.hstack([titled(panel_of(to_shades(each.cells)), name) for name, each in maps.items()])


if __name__ == "__main__":
    try:
        demo(Path(sys.argv[1]))
    except MapCleanerError as error:
        sys.exit(f"demo: {error}")
