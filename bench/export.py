"""Time and size of Gazebo exports: python -m bench.export [MAP.yaml].

The default map is a simulated building. map2sdf gets a row if it is on the Python path, and
`make bench-gazebo` adds how fast Harmonic runs each world.
"""

import os
import subprocess
import sys
import tempfile
import uuid
from collections.abc import Iterator
from importlib.util import find_spec
from pathlib import Path

import numpy as np

from rpca_map_cleaner import load_map, save_map
from rpca_map_cleaner.grid import OCCUPIED
from rpca_map_cleaner.sim.buildings import random_building
from rpca_map_cleaner.sim.survey import surveyed_map

from .measure import best_seconds, print_table

EXPORT = "import sys; from rpca_map_cleaner.cli.main import main; sys.exit(main())"
VARIANTS = ["--no-clean", "--no-clean --simplify 0.05", "--no-clean --format heightmap", ""]
STEP, STEPS = 0.002, 10_000  # seconds a physics step, as the exported world has it


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        path = Path(sys.argv[1]) if sys.argv[1:] else Path(scratch, "building.yaml")
        if not sys.argv[1:]:
            save_map(surveyed_map(random_building(0, size=(40, 28))), path)
        title = "Export of {}, {} x {} cells".format(path.name, *load_map(path).cells.shape[::-1])
        columns = ["Command", "Seconds", "Triangles", "Real-time factor"]
        print_table(title, columns, _rows(path, Path(scratch)))
        print_table("Export of 1000 x 1000 noisy cells", columns[:3], _noisy_rows(Path(scratch)))


def _noisy_rows(scratch: Path) -> Iterator[list[object]]:
    grid = surveyed_map(random_building(0, size=(44, 44), angle=0.1)).cut(0, 0, 1000, 1000)
    draws, path = np.random.default_rng(0).random(grid.cells.shape), scratch / "noisy.yaml"
    for share in (0.02, 0.05):
        save_map(grid.with_cells(np.where(draws < share, OCCUPIED, grid.cells)), path)
        for flags in ("--no-clean", "--no-clean --simplify 0.05", "--simplify 0.05"):
            words = [
                "-c",
                EXPORT,
                "export",
                str(path),
                "-o",
                str(scratch / "noisy"),
                *flags.split(),
            ]
            yield [
                f"{share:.0%} specks, {flags}",
                _seconds(sys.executable, *words),
                _triangles(scratch / "noisy"),
            ]


def _rows(path: Path, scratch: Path) -> Iterator[list[object]]:
    for number, flags in enumerate(VARIANTS):
        folder = scratch / str(number)
        words = ["-c", EXPORT, "export", str(path), "-o", str(folder), *flags.split()]
        seconds, factor = _seconds(sys.executable, *words), "-"
        if os.environ.get("REAL_GAZEBO") == "harmonic":
            _seconds(sys.executable, *words, "--robot", repeats=1)
            factor = f"{_real_time_factor(folder / 'world.sdf'):.1f}"
        yield [f"rpca-map export {flags}".strip(), seconds, _triangles(folder), factor]
    if find_spec("map2sdf"):
        folder = scratch / "peer"
        words = ["-m", "map2sdf.cli", "--map", str(path), "-o", str(folder)]
        yield ["map2sdf", _seconds(sys.executable, *words), _triangles(folder), "-"]


def _real_time_factor(world: Path) -> float:
    """Run flat out with the robot standing and no one reading its lidar; leave out the loading."""
    world.write_text(world.read_text().replace("real_time_factor>1<", "real_time_factor>0<"))
    os.environ.update(GZ_IP="127.0.0.1", GZ_PARTITION=uuid.uuid4().hex)
    command = ["gz", "sim", "-s", "-r", "--headless-rendering", str(world), "--iterations"]
    short, long = (_seconds(*command, str(steps), repeats=1) for steps in (500, 500 + STEPS))
    return STEP * STEPS / (long - short)


def _seconds(*command: str, repeats: int = 3) -> float:
    return best_seconds(lambda: subprocess.run(command, check=True, capture_output=True), repeats)


def _triangles(folder: Path) -> object:
    counts = [int.from_bytes(mesh.read_bytes()[80:84], "little") for mesh in folder.rglob("*.stl")]
    return sum(counts) or "-"


if __name__ == "__main__":
    main()
