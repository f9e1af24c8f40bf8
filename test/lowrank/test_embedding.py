import numpy as np
import pytest

from rpca_map_cleaner.errors import InputError
from rpca_map_cleaner.lowrank.embedding import embed

pytest.importorskip("sklearn")


def test_lle_unrolls_a_swiss_roll_that_pca_folds():
    rng = np.random.default_rng(0)
    turn, height = np.sort(rng.uniform(1.5, 4.5, 1000)) * np.pi, rng.uniform(0, 10, 1000)
    found = embed(np.column_stack([turn * np.cos(turn), height, turn * np.sin(turn)]))

    def explained(points):
        """How much of the place along the roll one straight axis of the plot tells."""
        axes = np.column_stack([points, np.ones(len(points))])
        return np.corrcoef(axes @ np.linalg.lstsq(axes, turn, rcond=None)[0], turn)[0, 1] ** 2

    assert explained(found.lle) > 0.95
    assert explained(found.pca) < 0.3


def test_samples_on_a_line_still_get_two_coordinates():
    found = embed(np.outer(np.arange(20.0), [1, 2, 3]), neighbours=4)
    assert found.pca.shape == found.lle.shape == (20, 2)
    assert np.isfinite(found.lle).all()


@pytest.mark.parametrize(
    ("count", "cause"), [(5, "fewer than the 5 samples"), (20, "all alike"), (6000, "limit")]
)
def test_samples_that_cannot_be_embedded_are_refused(count, cause):
    with pytest.raises(InputError, match=cause):
        embed(np.ones((count, 3)))
