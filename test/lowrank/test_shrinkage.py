import numpy as np
import pytest
from numpy.testing import assert_allclose

from rpca_map_cleaner.lowrank import subspace
from rpca_map_cleaner.lowrank.shrinkage import shrink_entries, shrink_singular_values

THRESHOLD = np.ones((1, 1, 1))


def with_singular_values(values, m, n):
    rng = np.random.default_rng(0)
    u, v = (np.linalg.qr(rng.standard_normal((side, len(values))))[0] for side in (m, n))
    return ((u * values) @ v.T)[None]


def test_entries_move_towards_zero_unless_unseen():
    entries, seen = np.array([[[-3.0, -0.5, 2.0, 2.0]]]), np.array([[[1.0, 1, 1, 0]]])
    assert_allclose(shrink_entries(entries, THRESHOLD, seen), [[[-2, 0, 1, 2]]])


@pytest.mark.parametrize("shape", [(8, 20), (20, 8)])
def test_singular_values_are_lowered(shape):
    shrunk = shrink_singular_values(with_singular_values([5, 2, 0.9], *shape), THRESHOLD)
    assert shrunk.rank == [2]
    assert_allclose(shrunk.matrices(), with_singular_values([4, 1, 0], *shape), atol=1e-12)


@pytest.mark.parametrize(("rank", "max_rank"), [(3, None), (20, None), (60, None), (3, 4)])
def test_a_followed_subspace_reaches_the_exact_shrinkage(rank, max_rank):
    stack = with_singular_values([*np.geomspace(20, 2, rank), *[0.3] * 10], 120, 100)
    follow, shrunk = subspace.follower(stack.shape, max_rank), subspace.start(stack, max_rank)
    for _ in range(15):
        shrunk = follow(stack, THRESHOLD, shrunk)
    assert_allclose(
        shrunk.matrices(), shrink_singular_values(stack, THRESHOLD).matrices(), atol=1e-8
    )


@pytest.mark.parametrize("shape", [(9, 6), (150, 200)])
def test_the_spectral_norm_test_is_sharp(shape):
    tops = [0.999, 1.001, 0.5, 3, 0.99]
    stack = np.concatenate([with_singular_values([top, 0.9], *shape) for top in tops])
    below = subspace.spectral_norms_below(stack.astype("f4"), np.ones((5, 1, 1), "f4"))
    assert list(below) == [top < 1 for top in tops]
