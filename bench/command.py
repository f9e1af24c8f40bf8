"""The whole command, from process start to exit: start-up, bags and large maps.

With --large: maps of up to 20,000 x 20,000 cells and a two-hour bag, in about five minutes.
"""

import os
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from rpca_map_cleaner import clean, save_map
from rpca_map_cleaner.sim import buildings, routes
from rpca_map_cleaner.sim.lidar import Lidar
from rpca_map_cleaner.sim.matrices import gross_errors, with_noise
from rpca_map_cleaner.sim.survey import surveyed_map

from .measure import best_seconds, print_table
from .recording import drive, write_bag

ROUNDS = 15
USUAL_MAPS = [(1000, "all over"), (4000, "one"), (4000, "all over")]
LARGE_MAPS = [(10_000, "all over"), (20_000, "one")]
COMMAND = "import sys; from rpca_map_cleaner.cli.main import main; assert main(sys.argv[1:]) == 0"
# The process reports its own peak: the one that its parent is told includes the parent's.
PEAK = "; print(open('/proc/self/status').read().split('VmHWM:')[1].split()[0])"


def run(code: str, *words: object) -> tuple[float, str]:
    """Return the seconds that a new Python takes for `code`, and what it prints."""
    start = time.perf_counter()
    output = subprocess.check_output([sys.executable, "-c", code, *map(str, words)], text=True)
    return time.perf_counter() - start, output


def seconds_and_mib(source: Path) -> tuple[float, int]:
    seconds, output = run(COMMAND + PEAK, "clean", source, "-o", source.with_name("clean.yaml"))
    return seconds, int(output.split()[-1]) // 1024


def start_up(folder: Path) -> Iterator[list[object]]:
    grid = surveyed_map(buildings.office())
    save_map(grid, folder / "small.yaml")
    commands = {
        "import numpy, cv2": ["import numpy, cv2"],
        "rpca-map --help": [COMMAND, "--help"],
        "rpca-map clean --help": [COMMAND, "clean", "--help"],
        "rpca-map clean, small map": [
            COMMAND,
            "clean",
            folder / "small.yaml",
            "-o",
            folder / "out",
        ],
    }
    # In turns, so that a busy moment does not fall on one command alone.
    times = np.min([[run(*words)[0] for words in commands.values()] for _ in range(ROUNDS)], axis=0)
    cleaning = [0.0, 0.0, 0.0, best_seconds(lambda: clean(grid))]
    for name, seconds, spent in zip(commands, times, cleaning, strict=True):
        yield [name, seconds, spent, (seconds - spent) / times[0]]


def bags(folder: Path, lengths: list[int]) -> Iterator[list[object]]:
    world = buildings.office()
    for minutes in lengths:
        entries = drive(world, routes.tour(world), 60 * minutes, Lidar(beams=720))
        seconds, mib = seconds_and_mib(write_bag(folder / f"bag{minutes}", entries))
        yield [minutes, seconds, 60 * minutes / seconds, mib]


def maps(folder: Path, cases: list[tuple[int, str]]) -> Iterator[list[object]]:
    grid = surveyed_map(buildings.office())
    for side, filling in cases:
        spare = [(0, side - length) for length in grid.cells.shape]
        options = {"constant_values": -1} if filling == "one" else {"mode": "wrap"}
        save_map(grid.with_cells(np.pad(grid.cells, spare, **options)), folder / "map.yaml")
        yield [f"{side:,} x {side:,}", filling, *seconds_and_mib(folder / "map.yaml")]


def decomposing(folder: Path) -> Iterator[list[object]]:
    matrix = with_noise(gross_errors(40_000, 100, 5), 1e-3)[0]
    np.save(folder / "matrix.npy", matrix)
    for flags in ([], ["--noise"]):
        words = ["decompose", folder / "matrix.npy", "-o", folder / "parts", *flags]
        seconds, output = run(COMMAND + PEAK, *words)
        yield [" ".join(flags), seconds, 1024 * int(output.split()[-1]) // matrix.size]


def main(folder: Path, is_large: bool) -> None:
    # Start from compiled modules, as an installed package does.
    os.environ.update(PYTHONDONTWRITEBYTECODE="", PYTHONPYCACHEPREFIX=str(folder / "compiled"))
    print_table(
        "Start-up",
        ["Command", "Seconds", "Of which cleaning", "The rest, times the imports"],
        start_up(folder),
    )
    print_table(
        "Bag to map: MCAP, 720 beams at 10 Hz, TF at 50 Hz",
        ["Minutes", "Seconds", "Times real time", "Peak MiB"],
        bags(folder, [12, 120] if is_large else [3, 12]),
    )
    print_table(
        "Map file to map file",
        ["Cells", "Buildings", "Seconds", "Peak MiB"],
        maps(folder, LARGE_MAPS if is_large else USUAL_MAPS),
    )
    print_table(
        "decompose, 40000 x 100 with 0.1% of noise",
        ["Flags", "Seconds", "Peak bytes an entry"],
        decomposing(folder),
    )


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        main(Path(scratch), "--large" in sys.argv)
