"""Draw the pictures of docs/toolbox.md from generated data: python docs/images/toolbox.py"""

import shutil
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from matplotlib.figure import Figure

from rpca_map_cleaner import pca, rpca
from rpca_map_cleaner.cli.main import main as rpca_map
from rpca_map_cleaner.formats.atomic import write_files
from rpca_map_cleaner.formats.pictures import encode_picture
from rpca_map_cleaner.grid import Pose
from rpca_map_cleaner.sim.buildings import office
from rpca_map_cleaner.sim.lidar import sweeps
from rpca_map_cleaner.sim.matrices import hidden_drawing
from rpca_map_cleaner.sim.pictures import render
from rpca_map_cleaner.sim.routes import Route

HERE = Path(__file__).parent
PLACES = {"kitchen": (-6, 3.2), "lab": (-5, -2), "hall": (3.3, -1.5), "store": (0.7, 3.2)}
NEW_PLACE = (-2.4, -3)
PARKING_ERROR = (0.1, 0.1, 0.05)  # metres, metres, radians


def run(*words: object) -> None:
    if rpca_map([str(word) for word in words]):
        raise SystemExit(1)


def save_picture(pixels: np.ndarray, path: Path) -> Path:
    write_files({path: encode_picture(pixels, path)})
    return path


def draw_decomposition(work: Path) -> None:
    np.save(work / "matrix.npy", hidden_drawing().matrix)
    run("decompose", work / "matrix.npy", "-o", work / "parts")
    shutil.copy(work / "parts/figure.png", HERE / "decompose.png")


def draw_turning_lidar(work: Path) -> None:
    turning = Route.standing(Pose(*PLACES["lab"], 0), turn_rate=np.pi / 10)
    for number, sweep in enumerate(islice(sweeps(office(), turning), 200)):
        save_picture(render(sweep.scan, size=160), work / f"turn/{number}.png")
    run("decompose", work / "turn", "--method", "pca", "--size", 32, "-o", work / "modes")
    shutil.copy(work / "modes/figure.png", HERE / "pca.png")
    run("embed", work / "turn", "--size", 32, "-o", HERE / "embed.png")


def draw_recognition(work: Path) -> None:
    world, rng = office(), np.random.default_rng(0)

    def visit(place: tuple[float, float], name: str) -> Path:
        parked = Route.standing(Pose(*rng.normal((*place, 0), PARKING_ERROR)))
        sweep = next(sweeps(world, parked, seed=int(rng.integers(1000))))
        return save_picture(render(sweep.scan, size=320), work / name)

    for label, place in PLACES.items():
        for number in range(8):
            visit(place, f"places/{label}/{number}.png")
    ramp = np.tile(np.linspace(0, 255, 320).astype(np.uint8), (320, 1))
    queries = [visit(PLACES["lab"], "a.png"), visit(NEW_PLACE, "b.png")]
    queries.append(save_picture(ramp, work / "c.png"))
    run("recognize", work / "places", *queries, "--figure", HERE / "recognize.png")


def draw_gross_error() -> None:
    along = np.linspace(-1, 1, 50)
    samples = np.outer(along, np.linspace(1, 0.5, 20))
    samples[45, 1] = -30
    figure = Figure(figsize=(4.5, 3), constrained_layout=True)
    panel = figure.add_subplot()
    for name, fitted in (("PCA", samples), ("RPCA, then PCA", rpca(samples).low_rank)):
        mode = pca(fitted).modes[0]
        panel.axline((0, 0), mode[:2], label=name, color="C3" if name == "PCA" else "C0")
    panel.scatter(*samples[:, :2].T, s=8, color="black", zorder=3)
    panel.annotate("one error, at -30", (0.84, -1.5), (0.5, -1.0), arrowprops={"arrowstyle": "->"})
    panel.set(xlim=(-1.5, 1.5), ylim=(-1.5, 1.5), xlabel="feature 1", ylabel="feature 2")
    panel.legend(loc="upper left")
    figure.savefig(HERE / "gross_error.png")


if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        for draw in (draw_decomposition, draw_turning_lidar, draw_recognition):
            draw(Path(folder))
    draw_gross_error()
