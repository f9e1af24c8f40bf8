import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from rpca_map_cleaner import rpca
from rpca_map_cleaner.errors import InputError
from rpca_map_cleaner.lowrank import subspace
from rpca_map_cleaner.lowrank.pursuit import SOLVERS
from rpca_map_cleaner.lowrank.schedule import Schedule
from rpca_map_cleaner.lowrank.solver import Residuals
from rpca_map_cleaner.sim.matrices import coherent, gross_errors, with_noise


def plain_pursuit(matrix, mask, iterations=1500):
    """The textbook iteration with a full SVD and a fixed penalty, run for long."""
    matrix = matrix * mask
    weight, threshold = max(matrix.shape) ** -0.5, 2 * np.abs(matrix).mean() or 1
    sparse = multiplier = np.zeros_like(matrix)
    for _ in range(iterations):
        u, values, vt = np.linalg.svd(matrix - sparse + multiplier, full_matrices=False)
        low_rank = (u * np.maximum(values - threshold, 0)) @ vt
        rest = matrix - low_rank + multiplier
        sparse = np.sign(rest) * np.maximum(np.abs(rest) - mask * weight * threshold, 0)
        multiplier = rest - sparse
    return low_rank


def objective(low_rank, matrix, mask=True):
    errors = np.abs(mask * (matrix - low_rank)).sum()
    return np.linalg.norm(low_rank, "nuc") + errors / max(matrix.shape) ** 0.5


def noise(*shape):
    return np.random.default_rng(1).standard_normal(shape)


def wall_tiles(count):
    """Tiles of -1 with a wall of +1 across each, and the same with 3% of the cells flipped."""
    rng = np.random.default_rng(0)
    walls = -np.ones((count, 32, 32), np.float32)
    for tile, row in zip(walls, rng.integers(30, size=count), strict=True):
        tile[row : row + 2] = 1
    return walls, np.where(rng.random(walls.shape) < 0.03, -walls, walls)


@pytest.mark.parametrize("share", [0.05, 0.10])
def test_exact_recovery_of_candes_li_ma_and_wright(share):
    planted = gross_errors(500, 500, 25, share)
    split = rpca(planted.matrix)
    assert split.converged is True
    assert split.rank == np.linalg.matrix_rank(split.low_rank) == 25
    assert_array_equal(split.sparse != 0, planted.sparse != 0)
    assert planted.error_of(split.low_rank) < 1e-5


@pytest.mark.parametrize(
    ("matrix", "mask"),
    [
        pytest.param(gross_errors(300, 20, 2).matrix, True, id="tall"),
        pytest.param(gross_errors(20, 300, 2).matrix, True, id="wide"),
        pytest.param(gross_errors(60, 50, 2).matrix, noise(60, 50) < 0.7, id="masked"),
        pytest.param(np.zeros((9, 7)), True, id="zero"),
        pytest.param(noise(30, 24), True, id="full rank"),
        pytest.param(noise(70, 66), True, id="full rank, too large to start with a full SVD"),
    ],
)
def test_agrees_with_a_plain_full_svd_solver(matrix, mask):
    expected = plain_pursuit(matrix, mask)
    split = rpca(matrix, mask=mask)
    assert split.converged
    assert objective(split.low_rank, matrix, mask) <= objective(expected, matrix, mask) * (1 + 1e-5)
    assert np.linalg.norm(split.low_rank - expected) <= 5e-3 * np.linalg.norm(expected)


HARD = {
    "noisy": with_noise(gross_errors(90, 90, 4), 1e-3)[0],
    "noisier": with_noise(gross_errors(90, 90, 4), 0.05)[0],
    "noisy and tall": with_noise(gross_errors(900, 20, 2), 1e-3)[0],
    "coherent": coherent(90, 90, 4),
    "past recovery": gross_errors(90, 90, 18, 0.2).matrix,
}


@pytest.mark.parametrize(
    ("name", "iterations"), list(zip(HARD, [45, 60, 60, 150, 70], strict=True))
)
def test_a_matrix_that_is_not_low_rank_plus_sparse_is_solved_too(name, iterations):
    matrix = HARD[name]
    split = rpca(matrix, max_iterations=iterations)
    assert split.converged
    assert np.linalg.norm(matrix - split.low_rank - split.sparse) <= 1e-7 * np.linalg.norm(matrix)
    best = min(objective(plain_pursuit(matrix, True, 600), matrix), best_objective(matrix))
    assert objective(split.low_rank, matrix) <= best * (1 + 2e-5)


def best_objective(matrix):
    return objective(rpca(matrix, tol=1e-10, max_iterations=1500).low_rank, matrix)


def test_the_penalty_does_not_swing_for_ever_on_small_matrices():
    rng = np.random.default_rng(0)
    batches = rng.standard_cauchy((60, 60, 4)), rng.random((60, 9, 9)) < 0.3, noise(200, 30, 6)
    for batch, iterations in zip(batches, (600, 200, 300), strict=True):
        assert rpca(batch, max_iterations=iterations).converged.all()


def test_a_residual_of_zero_does_not_collapse_the_threshold():
    schedule, ones = Schedule.start(1e-7, 1), np.ones((1, 1, 1))
    schedule.settling[:] = True
    assert schedule.decay(Residuals(ones, 0 * ones), ones, ones < 0) > 0.5


def test_a_high_rank_is_followed_as_it_grows():
    assert rpca(gross_errors(300, 300, 60, 0.2).matrix, max_iterations=65).converged


def test_no_convergence_without_proof_that_no_singular_value_was_missed(monkeypatch):
    monkeypatch.setattr(subspace, "spectral_norms_below", lambda stack, limit: limit.ravel() < 0)
    assert not rpca(HARD["noisy"], max_iterations=150).converged


def test_convergence_needs_both_residuals_small_at_once():
    history = []
    split = rpca(HARD["coherent"], progress=lambda *residuals: history.append(residuals))
    assert split.converged
    assert min(max(residuals) for residuals in history) <= 1e-7**0.5
    assert history[-1][0] <= 1e-7


@pytest.mark.parametrize(
    ("side", "rank", "share"), [(200, 30, 0.1), (200, 40, 0.08), (100, 5, 0.25)]
)
def test_recovery_stays_exact_where_it_is_slow(side, rank, share):
    planted = gross_errors(side, side, rank, share)
    split = rpca(planted.matrix)
    assert (split.converged, split.rank) == (True, rank)
    assert planted.error_of(split.low_rank) < 1e-5


def test_a_batch_of_hard_matrices_is_solved_as_each_alone():
    batch = np.array([with_noise(gross_errors(30, 30, 2), s)[0] for s in (0, 1e-3, 0.1, 1)])
    together = rpca(batch)
    assert together.converged.all()
    for matrix, low_rank in zip(batch, together.low_rank, strict=True):
        alone = objective(rpca(matrix).low_rank, matrix)
        assert objective(low_rank, matrix) == pytest.approx(alone, rel=1e-5)


def test_a_large_matrix_needs_no_full_decomposition(monkeypatch):
    sides = []
    for function in (np.linalg.svd, np.linalg.eigh):

        def spy(matrix, *, original=function, **options):
            sides.append(min(matrix.shape[-2:]))
            return original(matrix, **options)

        monkeypatch.setattr(np.linalg, function.__name__, spy)
    assert rpca(gross_errors(300, 300, 15).matrix).rank == 15
    assert 0 < max(sides) <= 40


@pytest.mark.parametrize("solver", SOLVERS)
@pytest.mark.parametrize("mask", [None, noise(60, 60) < 1.3], ids=["whole", "masked"])
def test_each_solver_recovers_the_planted_parts(solver, mask):
    planted = gross_errors(60, 60, 2)
    seen = True if mask is None else mask
    split = rpca(np.where(seen, planted.matrix, np.nan), mask=mask, solver=solver)
    assert (split.converged, split.rank) == (True, 2)
    assert planted.error_of(split.low_rank) < 1e-4
    assert_allclose(split.sparse, planted.sparse * seen, atol=1e-4)


@pytest.mark.parametrize("solver", SOLVERS)
def test_no_solver_claims_convergence_when_cut_short(solver):
    split = rpca(gross_errors(40, 40, 2).matrix, solver=solver, max_iterations=2)
    assert (split.converged, split.iterations) == (False, 2)


@pytest.mark.parametrize("solver", SOLVERS)
def test_converged_means_optimal(solver):
    matrix = noise(200, 8) + 3
    split = rpca(matrix, solver=solver, tol=1e-5, max_iterations=5000)
    assert split.converged
    assert np.linalg.norm(matrix - split.low_rank - split.sparse) <= 1e-5 * np.linalg.norm(matrix)
    best = objective(plain_pursuit(matrix, True), matrix)
    assert objective(split.low_rank, matrix) <= best * (1 + 1e-3)


def test_a_small_misfit_alone_is_not_convergence():
    primals = []
    matrix = gross_errors(2000, 20, 2).matrix
    split = rpca(matrix, solver="adm", tol=1e-3, progress=lambda primal, _: primals.append(primal))
    assert len(primals) == split.iterations
    assert min(primals[:-1]) <= 1e-3


def test_a_rank_cap_that_binds_is_not_convergence():
    planted = gross_errors(60, 60, 3)
    assert rpca(planted.matrix, max_rank=4, tol=1e-4).converged
    capped = rpca(planted.matrix, max_rank=2, tol=1e-4)
    assert (capped.converged, capped.rank) == (False, 2)


def test_a_rank_cap_that_binds_still_gives_a_good_fit():
    planted = gross_errors(60, 60, 6)
    u, values, vt = np.linalg.svd(planted.low_rank)
    truncated = objective((u[:, :3] * values[:3]) @ vt[:3], planted.matrix)
    assert objective(rpca(planted.matrix, max_rank=3).low_rank, planted.matrix) < 1.02 * truncated


@pytest.mark.parametrize("side", [50, 90])
def test_a_tolerance_beyond_float32_is_reached(side):
    planted = gross_errors(side, side, 2)
    split = rpca(planted.matrix, tol=1e-11)
    assert split.converged
    assert planted.error_of(split.low_rank) < 1e-9


@pytest.mark.parametrize("side", [50, 90])
@pytest.mark.parametrize("outlier", [1e4, 1e12, 3e38])
def test_a_huge_outlier_hides_nothing(side, outlier):
    planted = gross_errors(side, side, 2)
    matrix = planted.matrix
    matrix[3, 4] = outlier
    split = rpca(matrix)
    assert split.converged
    assert planted.error_of(split.low_rank) < 1e-4


@pytest.mark.parametrize("unit", [1e-200, 1e200])
def test_the_unit_does_not_matter(unit):
    planted = gross_errors(50, 50, 2)
    assert planted.error_of(rpca(planted.matrix * unit).low_rank / unit) < 1e-5


def test_is_deterministic_and_leaves_its_input_alone():
    matrix = gross_errors(90, 80, 3).matrix
    matrix.flags.writeable = False
    assert_array_equal(rpca(matrix).low_rank, rpca(matrix).low_rank)


@pytest.mark.parametrize(("given", "returned"), [("f4", "f4"), ("f8", "f8"), ("u1", "f8")])
def test_float32_stays_float32(given, returned):
    split = rpca(np.outer(np.arange(12), np.arange(9)).astype(given))
    assert split.converged
    assert split.low_rank.dtype == split.sparse.dtype == returned


def test_a_larger_sparsity_weight_leaves_less_in_the_sparse_part():
    counts = [
        np.count_nonzero(rpca(noise(20, 20), sparsity_weight=w).sparse) for w in (0.1, 0.3, 2)
    ]
    assert counts[0] > counts[1] > counts[2] == 0


@pytest.mark.parametrize("solver", SOLVERS)
def test_a_batch_equals_its_matrices_solved_one_by_one(solver):
    matrices = [gross_errors(24, 30, 1, seed=seed).matrix * 10.0**seed for seed in range(5)]
    batch = np.reshape([*matrices, np.zeros((24, 30))], (2, 3, 24, 30))
    mask = noise(24, 30) < 1.5
    together = rpca(batch, mask=mask, solver=solver, tol=1e-4)
    assert together.rank.shape == together.converged.shape == (2, 3)
    for index in np.ndindex(2, 3):
        alone = rpca(batch[index], mask=mask, solver=solver, tol=1e-4)
        assert (together.iterations[index], together.rank[index]) == (alone.iterations, alone.rank)
        assert_allclose(together.low_rank[index], alone.low_rank, atol=1e-5 * batch[index].max())


def test_a_cap_above_the_rank_changes_little():
    tiles = -np.ones((2, 24, 24), np.float32)
    tiles[0, 12, :10] = tiles[0, 12, 12:] = tiles[1, 12, ::2] = 1
    for max_iterations in (6, 10, 40):
        options = {"sparsity_weight": 0.27, "tol": 1e-3, "max_iterations": max_iterations}
        expected = rpca(tiles, **options).low_rank
        assert_allclose(rpca(tiles, max_rank=4, **options).low_rank, expected, atol=0.1)


def test_capped_tiles_lose_their_clutter_in_a_few_iterations():
    walls, tiles = wall_tiles(400)
    split = rpca(tiles, tol=1e-3, max_iterations=10, max_rank=4)
    assert np.mean(np.sign(split.low_rank) != walls) < 0.001
    alone = rpca(tiles[-1], tol=1e-3, max_iterations=10, max_rank=4)
    assert_allclose(split.low_rank[-1], alone.low_rank, atol=1e-3)


@pytest.mark.parametrize("precision", ["f4", "f8"])
@pytest.mark.parametrize(("side", "max_rank"), [(24, 4), (24, 8), (72, None)])
@pytest.mark.parametrize("masked", [False, True])
def test_faultless_tiles_of_lower_rank_than_the_subspace_stay(precision, side, max_rank, masked):
    tiles = -np.ones((4, side, side), precision)
    tiles[1:, : side // 3] = 1
    tiles[2:, :, : side // 3] = 1
    tiles[3, :, ::2] = -1
    mask = noise(side, side) < 1.5 if masked else None
    for max_iterations, error in ((10, 0.2), (200, 1e-3)):
        split = rpca(tiles, mask=mask, max_rank=max_rank, max_iterations=max_iterations)
        assert_allclose(split.low_rank, tiles, atol=error)


@pytest.mark.parametrize("max_rank", [None, 4])
@pytest.mark.parametrize("shape", [(0, 5, 5), (1, 1), (1, 9), (9, 1), (70, 70)])
@pytest.mark.parametrize("mask", [True, False])
def test_degenerate_input_is_split_too(shape, mask, max_rank):
    split = rpca(np.ones(shape), mask=mask, max_rank=max_rank)
    assert np.all(split.converged)
    assert_allclose(split.low_rank + split.sparse, np.full(shape, mask), atol=1e-5)


@pytest.mark.parametrize(
    ("matrix", "options", "cause"),
    [
        ([[1, np.nan]], {}, "NaN"),
        ([[1, -np.inf]], {}, "infinity"),
        ([1, 2], {}, "rows and columns"),
        (np.zeros((3, 0)), {}, "rows and columns"),
        ([[1j]], {}, "real numbers"),
        (np.eye(2), {"mask": np.ones((3, 3))}, "mask"),
        (np.eye(2), {"solver": "svd"}, "one of ialm"),
        (np.eye(2), {"tol": 0}, "tol"),
        (np.eye(2), {"sparsity_weight": np.nan}, "sparsity_weight"),
        (np.eye(2), {"max_iterations": 0}, "max_iterations"),
        (np.eye(2), {"noise": -1}, "noise must be"),
        (np.eye(2), {"noise": "loud"}, "noise must be"),
        (np.eye(2), {"noise": True}, "noise must be"),
        (np.eye(2), {"noise": None}, "noise must be"),
        (np.eye(2), {"noise": 1, "solver": "apg"}, "noise needs"),
        (np.eye(2), {"max_rank": 0}, "max_rank"),
        (np.eye(2), {"max_rank": 1, "solver": "apg"}, "max_rank needs"),
    ],
)
def test_bad_input_names_the_cause(matrix, options, cause):
    with pytest.raises(InputError, match=cause):
        rpca(matrix, **options)
