import numpy as np
import pytest

from rpca_map_cleaner.reports.panels import MAGENTA, label


def ink(at):
    panel = np.zeros((100, 200, 3), np.uint8)
    label(panel, "(1.0, 2.0)", at, MAGENTA)
    return int(panel.sum())


@pytest.mark.parametrize("corner", [0j, 200 + 0j])
def test_a_label_at_the_edge_is_written_in_full(corner):
    assert ink(corner) == pytest.approx(ink(100 + 50j), rel=0.05)  # brackets overhang a little
