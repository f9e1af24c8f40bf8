"""The figures of the low-rank toolbox."""

import io
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from ..arrays import Floats
from ..errors import OutputError, optional_import
from ..loading.frames import Frames
from ..lowrank.pca import Components
from ..lowrank.pursuit import Decomposition
from ..lowrank.recognition import Recognition

with optional_import("matplotlib", "drawing a figure"):
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure
    from matplotlib.ticker import MaxNLocator

PANEL_INCHES = 2.9
SHOWN_MODES = 4
SHOWN_SHARES = 30
SHOWN_PERCENTILES = (0.5, 99.5)  # so that a few gross errors do not wash a picture out


def draw_decomposition(
    frames: Frames, split: Decomposition, residuals: Sequence[tuple[float, float]]
) -> Figure:
    """Draw X, L, S and the convergence. Of many pictures, the one with most in S is shown."""
    figure, (*panels, chart) = _panels(1, 4)
    parts = [frames.matrix, split.low_rank, split.sparse]
    if frames.seen is not None:
        parts[0] = np.where(frames.seen, frames.matrix, np.nan)
    title = "X"
    if frames.shape:
        busiest = int(np.abs(split.sparse).sum(axis=0).argmax())
        parts = [part[:, busiest].reshape(frames.shape) for part in parts]
        title = f"X, frame {busiest + 1}"
    limits = (0, 255) if frames.is_grey else np.percentile(parts[1], SHOWN_PERCENTILES)
    _show(panels[0], parts[0], title, tuple(limits))
    _show(panels[1], parts[1], f"L, rank {split.rank}", tuple(limits))
    _show_signed(panels[2], parts[2], "S")
    curves = np.maximum(residuals, residuals[-1][0] / 100 or 1e-12)  # a log axis has no zero
    chart.semilogy(np.arange(len(curves)) + 1, curves, ".-", markersize=3, label=["primal", "dual"])
    chart.set(title="Converged" if split.converged else "Not converged", xlabel="iteration")
    chart.set_ylabel("relative residual")
    chart.xaxis.set_major_locator(MaxNLocator(5, integer=True))
    chart.legend()
    return figure


def draw_components(frames: Frames, found: Components) -> Figure:
    """Draw the mean, the leading modes and the Pareto chart."""
    modes = found.modes[:SHOWN_MODES]
    figure, (first, *panels, chart) = _panels(2, (len(modes) + 3) // 2, len(modes) + 2)
    titles = [f"Mode {index + 1}, {found.shares[index]:.1%}" for index in range(len(modes))]
    if frames.shape:
        _show(first, found.mean.reshape(frames.shape), "Mean")
        for panel, mode, title in zip(panels, modes, titles, strict=True):
            _show_signed(panel, mode.reshape(frames.shape), title)
    else:
        curves = zip([first, *panels], [found.mean, *modes], ["Mean", *titles], strict=True)
        for panel, curve, title in curves:
            panel.plot(curve, linewidth=1)
            panel.set(title=title, xlabel="row")
    percents = 100 * found.shares[:SHOWN_SHARES]
    numbers = np.arange(len(percents)) + 1
    chart.bar(numbers, percents)
    chart.plot(numbers, percents.cumsum(), ".-", color="C1")
    chart.set(title=f"Variance in %, {len(found.modes)} kept", xlabel="mode", ylim=(0, 103))
    chart.xaxis.set_major_locator(MaxNLocator(5, integer=True))
    return figure


def draw_matches(matches: Sequence[tuple[str, Recognition, Floats, Floats]]) -> Figure:
    """Draw each named query above the gallery picture nearest to it."""
    figure, panels = _panels(2, len(matches))
    for index, (name, match, query, nearest) in enumerate(matches):
        _show(panels[index], query, f"{name}: {match.verdict.value}")
        _show(panels[len(matches) + index], nearest, f"nearest: {match.label}")
    return figure


def draw_embeddings(by_pca: Floats, by_lle: Floats) -> Figure:
    """Draw the two embeddings side by side, coloured in the order of the frames."""
    figure, panels = _panels(1, 2)
    figure.set_size_inches(3 * PANEL_INCHES, 1.3 * PANEL_INCHES)
    titles = ("PCA", "Locally linear embedding")
    for panel, points, title in zip(panels, (by_pca, by_lle), titles, strict=True):
        dots = panel.scatter(points[:, 0], points[:, 1], c=np.arange(len(points)) + 1, s=8)
        panel.set(title=title, xticks=[], yticks=[])
    figure.colorbar(dots, ax=panels, label="frame")
    return figure


def check_format(path: Path) -> str:
    """Return the figure format that the suffix of `path` names."""
    if path.suffix.lower() not in (".png", ".svg", ".pdf"):
        raise OutputError(f"{path}: a figure is saved as .png, .svg or .pdf")
    return path.suffix[1:].lower()


def encode_figure(figure: Figure, path: Path) -> bytes:
    """Return the bytes of a file in the format that the suffix of `path` names."""
    file = io.BytesIO()
    figure.savefig(file, format=check_format(path), dpi=100)
    return file.getvalue()


def _panels(rows: int, columns: int, count: int | None = None) -> tuple[Figure, list[Axes]]:
    size = (columns * PANEL_INCHES, rows * PANEL_INCHES)
    figure = Figure(figsize=size, constrained_layout=True)
    indices = range(1, (count or rows * columns) + 1)
    return figure, [figure.add_subplot(rows, columns, index) for index in indices]


def _show(
    panel: Axes, values: Floats, title: str, limits: Sequence[float] = (), colours: str = "gray"
) -> None:
    is_strip = max(values.shape) > 2 * min(values.shape)
    image = panel.imshow(values, cmap=colours, aspect="auto" if is_strip else "equal")
    panel.set_facecolor("khaki")  # shows through where nothing was observed
    image.set_clim(*limits)
    panel.set(title=title.replace("$", r"\$"), xticks=[], yticks=[])  # $ would start a formula


def _show_signed(panel: Axes, values: Floats, title: str) -> None:
    magnitudes = np.abs(values[values != 0])
    reach = float(np.percentile(magnitudes, SHOWN_PERCENTILES[1])) if magnitudes.size else 1.0
    _show(panel, values, title, (-reach, reach), "RdBu_r")
