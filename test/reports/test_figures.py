from pathlib import Path

import numpy as np
import pytest

pytest.importorskip("matplotlib")

from rpca_map_cleaner import pca
from rpca_map_cleaner.loading.frames import Frames
from rpca_map_cleaner.lowrank.pursuit import Decomposition
from rpca_map_cleaner.reports.figures import (
    SHOWN_MODES,
    check_format,
    draw_components,
    draw_decomposition,
)

LOW_RANK = np.linspace(1, 2, 2400).reshape(400, 6)
SPARSE = np.zeros_like(LOW_RANK)
SPARSE[7, 4] = 50


def panels(low_rank=LOW_RANK, converged=True, residuals=((0.1, 0.1),), **kind):
    """Return the axes of X, L, S and the convergence."""
    split = Decomposition(low_rank, SPARSE, 2, len(residuals), converged, 0)
    return draw_decomposition(Frames(low_rank + SPARSE, **kind), split, residuals).axes


def test_of_many_pictures_the_busiest_is_shown():
    shown = panels(shape=(20, 20))[0]
    assert (shown.get_title(), shown.images[0].get_array().shape) == ("X, frame 5", (20, 20))


def test_what_was_not_seen_is_left_blank():
    seen = LOW_RANK < 1.5
    assert np.array_equal(panels(seen=seen)[0].images[0].get_array().mask, ~seen)


def test_pictures_keep_their_greys_and_an_outlier_does_not_wash_a_matrix_out():
    assert panels(is_grey=True)[0].images[0].get_clim() == (0, 255)
    assert panels(LOW_RANK + SPARSE)[1].images[0].get_clim() == pytest.approx((1, 2), abs=0.01)


def test_the_colours_of_s_span_its_few_entries():
    assert panels()[2].images[0].get_clim() == (-50, 50)


@pytest.mark.parametrize(("converged", "title"), [(True, "Converged"), (False, "Not converged")])
def test_the_chart_admits_an_unfinished_solve(converged, title):
    assert panels(converged=converged)[3].get_title() == title


@pytest.mark.parametrize(("last", "lowest"), [(1e-4, 1e-6), (0, 1e-12)])
def test_a_residual_of_zero_is_drawn_just_below_the_others(last, lowest):
    dual = panels(residuals=[(1, 0), (last, last)])[3].lines[1]
    assert dual.get_ydata()[0] == pytest.approx(lowest, rel=0.01, abs=0)


def test_the_mean_and_the_first_modes_of_pictures_are_pictures():
    samples = np.random.default_rng(0).random((9, 20))
    figure = draw_components(Frames(samples.T, (4, 5)), pca(samples))
    shapes = [image.get_array().shape for panel in figure.axes for image in panel.images]
    assert shapes == [(4, 5)] * (1 + SHOWN_MODES)


def test_a_suffix_may_be_in_capitals():
    assert check_format(Path("figure.SVG")) == "svg"
