"""Stable principal component pursuit."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from rpca_map_cleaner import rpca
from rpca_map_cleaner.sim.matrices import gross_errors, with_noise


@pytest.mark.parametrize("shape", [(200, 200, 10), (1000, 40, 2), (50, 60, 2)])
@pytest.mark.parametrize("share", [1e-5, 1e-3, 0.05])
@pytest.mark.parametrize("estimated", [False, True])
def test_the_planted_rank_and_errors_are_found_under_noise(shape, share, estimated):
    planted = gross_errors(*shape)
    matrix, level = with_noise(planted, share)
    split = rpca(matrix, noise="auto" if estimated else level)
    assert (split.converged, split.rank) == (True, shape[2])
    assert planted.error_of(split.low_rank) < 1.5 * share
    assert split.sparse[planted.sparse != 0].all()
    assert np.mean(split.sparse != 0) < 0.08  # 5% were planted, and noise has tails
    assert split.noise == pytest.approx(level, rel=0.2 if estimated else 1e-6)


def test_the_result_is_the_optimum_of_the_stated_problem_unshrunk():
    matrix, level = with_noise(gross_errors(60, 50, 3), 0.1)
    weight, tau = 60**-0.5, 3 * 60**0.5 * level
    low_rank = np.zeros_like(matrix)
    for _ in range(1500):  # minimise over S and over L in turn
        rest = matrix - low_rank
        sparse = np.sign(rest) * np.maximum(np.abs(rest) - weight * tau, 0)
        u, values, vt = np.linalg.svd(matrix - sparse, full_matrices=False)
        low_rank = (u * np.maximum(values - tau, 0)) @ vt
    split = rpca(matrix, noise=level)
    assert_allclose(split.low_rank, (u * values * (values > tau)) @ vt, atol=level / 20)
    assert np.mean((split.sparse != 0) != (sparse != 0)) < 0.002  # entries right at the threshold


@pytest.mark.parametrize(("rank", "share"), [(10, 0.2), (30, 0.1)])
@pytest.mark.parametrize("estimated", [False, True])
def test_many_errors_neither_raise_the_rank_nor_run_the_estimate_up(rank, share, estimated):
    planted = gross_errors(200, 200, rank, share)
    matrix, level = with_noise(planted, 0.02)
    split = rpca(matrix, noise="auto" if estimated else level)
    assert split.rank == rank
    assert split.noise < 1.9 * level


@pytest.mark.parametrize("noise", [1, "auto"])
def test_noise_alone_is_neither_part(noise):
    split = rpca(np.random.default_rng(0).standard_normal((80, 70)), noise=noise)
    assert (split.converged, split.rank) == (True, 0)
    assert split.iterations < 30
    assert np.mean(split.sparse != 0) < 0.01


def test_noise_takes_few_iterations():
    matrix, level = with_noise(gross_errors(300, 300, 15), 0.01)
    assert rpca(matrix, noise=level, max_iterations=27).converged


def test_an_estimate_finds_no_noise_where_there_is_none():
    planted = gross_errors(100, 100, 4)
    split = rpca(planted.matrix, noise="auto")
    assert (split.converged, split.rank) == (True, 4)
    assert planted.error_of(split.low_rank) < 1e-4


def test_an_estimate_that_falls_to_the_rounding_still_converges():
    rng = np.random.default_rng(0)
    smooth = (rng.random((12, 16, 1)) + rng.random((12, 1, 28))) ** 3 + 1000
    assert rpca(smooth, noise="auto", max_iterations=300).converged.all()


def test_what_was_not_seen_is_no_evidence_of_quiet():
    seen = np.random.default_rng(0).random((80, 80)) < 0.4
    split = rpca(np.random.default_rng(1).standard_normal((80, 80)), mask=seen, noise="auto")
    assert split.noise == pytest.approx(1, rel=0.15)


def test_an_estimate_settles_on_data_of_two_values():
    dots = np.random.default_rng(0).random((20, 17, 30)) < np.linspace(0.02, 0.5, 20)[:, None, None]
    assert rpca(dots, noise="auto").converged.all()


def test_each_matrix_of_a_batch_gets_its_own_estimate_from_what_was_seen():
    planted = gross_errors(60, 60, 2)
    matrices, levels = zip(*(with_noise(planted, share) for share in (1e-3, 0.05)), strict=True)
    seen = np.random.default_rng(3).random((60, 60)) < 0.7
    split = rpca(np.where(seen, matrices, np.nan), mask=seen, noise="auto")
    assert list(split.rank) == [2, 2]
    assert_allclose(split.noise, levels, rtol=0.35)
    assert not split.sparse[:, ~seen].any()


@pytest.mark.parametrize("matrix", [np.zeros((5, 5)), np.ones((1, 1)), np.ones((70, 70))])
@pytest.mark.parametrize("mask", [True, False])
@pytest.mark.parametrize("noise", [0.1, 1e300, "auto"])
def test_degenerate_input_is_split_too(matrix, mask, noise):
    split = rpca(matrix, mask=mask, noise=noise)
    assert split.converged
    assert np.isfinite([split.low_rank, split.sparse]).all()
