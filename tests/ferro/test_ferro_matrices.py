"""General matrices, against NumPy, sympy and the Potts rules."""

import math
from fractions import Fraction as Fr

import numpy as np
import pytest
import sympy
from flint import arb, ctx, fmpq

from verifier import ferromagnet as ferro
from verifier.checker.ferro.fixpoints import CELL_BITS, Face
from verifier.checker.ferro.norm import spectral_bound
from verifier.checker.ferro.reals import greatest
from verifier.model.errors import Malformed


def random_ferromagnet(seed, q):
    factor = np.random.default_rng(seed).integers(1, 3, (q, q))
    return (factor.T @ factor // 4 + np.diag(np.random.default_rng(seed).integers(4, 25, q))).tolist()


def sampled_maximum(matrix, degree):
    """Φ_1 along the recursion from many starts: a lower bound, and nearly the maximum."""
    B, R = np.array(matrix, dtype=float), np.random.default_rng(0).dirichlet([0.3] * len(matrix), 300)
    for _ in range(2000):
        R = (R @ B) ** (degree - 1)
        R /= R.sum(axis=1, keepdims=True)
    mass = (R ** (degree / (degree - 1))).sum(axis=1)
    return (degree / 2 * np.log((R @ B * R).sum(axis=1)) - (degree - 1) * np.log(mass)).max()


@pytest.mark.parametrize("seed", range(30))
def test_ferromagnetism_against_sympy(seed):
    q, source = 2 + seed % 5, np.random.default_rng(seed)
    upper = np.triu(source.integers(1, 4, (q, q)), 1)
    matrix = (upper + upper.T + np.diag(source.integers(0, 5, q) + seed % 4)).tolist()
    assert ferro.is_ferromagnetic(matrix).figures["ferromagnetic"] == sympy.Matrix(matrix).is_positive_definite


def test_a_singular_square_is_not_ferromagnetic():
    assert ferro.is_ferromagnetic([[1, 2], [2, 4]]).figures["witness"] == {"z": ["-2", "1"]}
    with pytest.raises(Malformed, match="potts ferro matrix"):
        ferro.fixpoints([[1, 2], [2, 4]], 3)


def test_the_only_fixpoint():
    result = ferro.fixpoints([[6, 2], [2, 5]], 3)
    (only,) = result.figures["fixpoints"]
    assert result.figures["complete"] and only["R"] == [["4/5"] * 2, ["1/5"] * 2]
    assert (only["spectrum"][0]["mu"], only["exact"]) == (["4/13"] * 2, {"exp_2phi": "2197/9"})
    low, high = result.interval("norm")
    assert low**6 < Fr(2197, 9) < high**6 and high - low <= Fr(2, 10**30)


@pytest.mark.parametrize(("q", "degree", "B"), [(3, 3, "3.9"), (3, 3, "3.84"), (3, 7, 5), (4, 3, 6), (4, 4, 2)])
def test_potts_matrices_agree_with_the_potts_rules(q, degree, B):
    general, special = (
        ferro.fixpoints(ferro.potts_matrix(q, B), degree).figures,
        ferro.phases(q, degree, B).figures,
    )
    assert general["complete"] and general["fixpoint_count"] == special["fixpoint_count"]
    assert general["free_energy"] == special["free_energy"]
    assert sorted(general["stability"]) == sorted(
        one["stability"] for one in special["fixpoints"] for _ in range(int(one["count"]))
    )


@pytest.mark.parametrize("seed", range(8))
def test_two_spins_against_a_root_count(seed):
    (a, b), (_, c) = matrix = [[5 + seed, 1], [1, 6 + seed // 2]]
    d, r = 2 + seed % 3, sympy.Symbol("r")
    figures = ferro.fixpoints(matrix, d + 1).figures
    assert figures["complete"]
    assert int(figures["fixpoint_count"]) == sympy.Poly(r * (b * r**d + c) - a * r**d - b).count_roots(0)


@pytest.mark.parametrize(("seed", "q", "degree"), [(0, 2, 3), (1, 3, 3), (2, 3, 5), (3, 4, 4), (4, 6, 3)])
def test_both_enclosures_hold_the_maximum(seed, q, degree):
    matrix = random_ferromagnet(seed, q)
    best = sampled_maximum(matrix, degree)
    for complete in (True, False):
        result = ferro.fixpoints(matrix, degree, 14, cells=3000, gap="0.000001", complete=complete)
        low, high = result.interval("free_energy")
        assert low == pytest.approx(best, abs=1e-9) and best <= high + 1e-12
        assert high - low < (1.1e-6 if q <= 3 else 1)
        assert math.log(result.interval("norm")[1]) * degree == pytest.approx(float(high))
    B = np.array(matrix)
    for one in result.figures["fixpoints"]:
        R = np.array([float(Fr(low)) for low, _ in one["R"]])
        X = B * np.outer(R, R) / (R @ B @ R)
        alpha = X.sum(axis=1)
        definite = np.linalg.eigvalsh(np.diag(alpha) - (degree - 1) * (X - np.outer(alpha, alpha)))[0] > 0
        assert definite == (one["stability"] == "attractive")


def test_the_second_moment_identity():
    matrix = np.array([[6, 2], [2, 5]])
    paired = ferro.fixpoints(np.kron(matrix, matrix), 3, 20).figures
    assert paired["complete"]
    assert paired["free_energy"] == ferro.fixpoints(matrix.tolist(), 3, 20).figures["second_moment"]


def test_a_marginal_fixpoint_leaves_the_list_open():
    result = ferro.fixpoints(ferro.potts_matrix(2, 3), 3)
    low, high = result.interval("free_energy")
    assert (result.figures["stability"], result.figures["complete"]) == (["marginal"], False)
    assert low - 1e-15 < math.log(32) / 2 < high < low + 2e-9 and not result.theorem.finding.consequences


@pytest.mark.parametrize("degree", [200, 1000])
def test_fixpoints_beyond_the_range_of_floats(degree):
    low, high = ferro.fixpoints([[101, 1, 0], [1, 7, 1], [0, 1, 2]], degree, cells=500).interval("free_energy")
    assert float(low) == pytest.approx(degree / 2 * math.log(101)) == float(high)


def test_psi_at_a_fixpoint_and_on_the_boundary():
    assert (
        ferro.exponent([[6, 2], [2, 5]], 3, ("8/9", "1/9")).figures["psi"]
        == (ferro.fixpoints([[6, 2], [2, 5]], 3).figures["free_energy"])
    )
    low, high = ferro.exponent([[6, 2], [2, 5]], 4, (0, 1)).interval("psi")
    assert float(low) == pytest.approx(2 * math.log(5)) and high - low <= Fr(2, 10**30)


@pytest.mark.parametrize("matrix", [[[6, 2], [2, 5]], [[1, 9], [9, 2]], [[10**9, 1], [1, Fr(1, 1000)]]])
def test_psi_against_a_scan_over_X(matrix):
    (a, b), (_, c) = np.array(matrix, dtype=float)
    x = np.linspace(0, 0.3, 10**6)[1:-1]
    inner = (0.3 - x) * np.log(a / (0.3 - x)) + 2 * x * np.log(b / x) + (0.7 - x) * np.log(c / (0.7 - x))
    expected = 4 * (0.3 * math.log(0.3) + 0.7 * math.log(0.7)) + 2.5 * inner.max()
    for end in ferro.exponent(matrix, 5, ("0.3", "0.7")).interval("psi"):
        assert float(end) == pytest.approx(expected, abs=1e-7)


def test_the_second_order_term_of_30_has_a_half():
    step, mu, matrix = Fr(1, 10**8), Fr(1, 4), ferro.potts_matrix(3, 2)
    flat, moved = (
        ferro.exponent(matrix, 3, (Fr(1, 3) + s, Fr(1, 3) - s, Fr(1, 3))).interval("psi")[0] for s in (0, step)
    )
    length = 3 * 2 * step**2 / (1 + mu) ** 2  # |ε·r|², since α_i moves by ε·√α_i·(1 + μ)·r_i
    assert float((moved - flat) / (length * (1 + mu) * (2 * mu - 1))) == pytest.approx(0.5)


def test_the_greatest_of_some_balls_loses_none():
    assert greatest([arb(1, 1), arb(1.5, 0.1)]).contains(2)
    assert not greatest([arb(1), arb("nan"), arb(2)]).is_finite()


@pytest.mark.parametrize("digits", [30, 300])
def test_an_eigenvalue_that_is_also_a_diagonal_entry(digits):
    """The first and last spins are twins that never meet, so M_11 is an eigenvalue of M."""
    matrix = [[14, 3, 2, 0], [3, 14, 1, 3], [2, 1, 13, 2], [0, 3, 2, 14]]
    figures = ferro.fixpoints(matrix, 3, digits).figures
    assert figures["complete"]
    for one in figures["fixpoints"]:
        weights = np.array(matrix) * [float(Fr(entry[0])) for entry in one["R"]]
        expected = np.sort(np.linalg.eigvals(weights / weights.sum(axis=1, keepdims=True)).real)[-2::-1]
        found = [float(Fr(mu["mu"][0])) for mu in one["spectrum"] for _ in range(mu["multiplicity"])]
        assert np.allclose(found, expected)


@pytest.mark.parametrize("seed", range(12))
def test_no_cell_that_holds_an_unlisted_fixpoint_is_settled(seed):
    """The diagonal is chosen to make r a fixpoint, and the cells close in on it."""
    source, q, d, k = np.random.default_rng(seed), 2 + seed % 3, 2 + seed % 4, seed % 2
    r = [fmpq(1) if i == k else fmpq(int(source.integers(1, 17)), 16) for i in range(q)]
    B = [[fmpq(0 if i == j else 1 + i * j % 3) for j in range(q)] for i in range(q)]
    for i, row in enumerate(B):
        row[i] = (200 * r[i] - sum(b * x**d for b, x in zip(row, r, strict=True))) / r[i] ** d
    with ctx.workprec(CELL_BITS):
        face = Face(B, d, k, [])
        box = face.whole
        for _ in range(55):
            assert not face.is_settled(box)
            i = int(source.choice([i for i in range(q) if i != k]))
            left, right = face.split(box, i)
            box = left if r[i] <= left[1][i] else right


@pytest.mark.parametrize(("seed", "q", "degree"), [(0, 2, 3), (1, 3, 4), (2, 6, 3), (3, 12, 7)])
def test_the_spectral_bound_is_above_the_maximum(seed, q, degree):
    matrix = random_ferromagnet(seed, q)
    assert spectral_bound(matrix, degree - 1) > sampled_maximum(matrix, degree)
