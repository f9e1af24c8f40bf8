import numpy as np
import pytest
from numpy.testing import assert_allclose

from rpca_map_cleaner import rpca
from rpca_map_cleaner.errors import InputError
from rpca_map_cleaner.lowrank.pca import pca

ROUTES = ["auto", "covariance", "svd", "gram"]


def flat_cloud(samples, features, spreads=(8, 4, 1)):
    """Samples that vary along a few directions only, and those directions."""
    rng = np.random.default_rng(0)
    scores = rng.standard_normal((samples, len(spreads)))
    scores = np.linalg.qr(scores - scores.mean(axis=0))[0] * (samples - 1) ** 0.5
    directions = np.linalg.qr(rng.standard_normal((features, len(spreads))))[0].T
    return 100 + (scores * spreads) @ directions, directions


@pytest.mark.parametrize("route", ROUTES)
@pytest.mark.parametrize("shape", [(6, 40), (20, 12), (90, 5)])
def test_every_route_finds_the_same_modes_in_rank_deficient_data(route, shape):
    samples, directions = flat_cloud(*shape)
    found = pca(samples, route=route)
    assert_allclose(found.variances, [64, 16, 1])
    assert_allclose(np.abs(found.modes @ directions.T), np.eye(3), atol=1e-9)
    assert_allclose(found.modes, pca(samples).modes, atol=1e-9)
    assert_allclose(found.reconstruct(found.project(samples)), samples)


def test_few_samples_of_many_features_need_no_covariance_matrix():
    assert pca(flat_cloud(5, 300_000)[0]).modes.shape == (3, 300_000)


@pytest.mark.parametrize(
    ("options", "kept"),
    [({"components": 2}, 2), ({"components": 9}, 3), ({"share": 0.7}, 1), ({"share": 0.9}, 2)],
)
def test_keeps_a_count_or_a_share(options, kept):
    found = pca(flat_cloud(20, 9)[0], **options)
    assert len(found.modes) == len(found.variances) == kept
    assert_allclose(found.shares, np.array([64, 16, 1]) / 81)


def test_scaling_makes_units_irrelevant_and_ignores_constant_features():
    samples = np.column_stack([flat_cloud(21, 4)[0], np.full(21, 0.1)])
    in_other_units = samples * [1, 1000, 1, 0.01, 3]
    found = pca(in_other_units, scale=True)
    assert_allclose(found.modes, pca(samples, scale=True).modes, atol=1e-7)
    assert found.variances.sum() == pytest.approx(4)
    assert_allclose(found.reconstruct(found.project(in_other_units)), in_other_units)


@pytest.mark.parametrize("route", ROUTES)
@pytest.mark.parametrize("count", [1, 3])
def test_samples_that_are_all_alike_have_no_modes(route, count):
    samples = np.full((count, 4), 0.1)
    found = pca(samples, route=route, scale=True)
    assert found.modes.shape == (0, 4)
    assert_allclose(found.reconstruct(found.project(samples)), samples)


def test_one_gross_error_bends_pca_and_not_rpca():
    samples = np.outer(np.linspace(-1, 1, 50), np.linspace(1, 0.5, 20))
    true_mode = pca(samples).modes[0]
    samples[45, 1] = -30
    assert abs(pca(samples).modes[0] @ true_mode) < 0.3
    assert pca(rpca(samples).low_rank).modes[0] @ true_mode > 0.9999


@pytest.mark.parametrize(
    ("samples", "options", "cause"),
    [
        ([[1, np.nan], [0, 0]], {}, "NaN"),
        (np.ones((2, 2, 2)), {}, "samples by features"),
        (np.eye(3), {"components": 0}, "components"),
        (np.eye(3), {"share": 95}, "share"),
        (np.eye(3), {"route": "qr"}, "route"),
    ],
)
def test_bad_input_names_the_cause(samples, options, cause):
    with pytest.raises(InputError, match=cause):
        pca(samples, **options)
