"""Witnesses that the prover would not choose, and the tests on boxes, against exact arithmetic."""

import math
import random
from fractions import Fraction as Fr
from itertools import product

import numpy as np
import pytest
import sympy
from ferro_edits import derived, saved
from flint import arb, fmpq

from verifier import ferromagnet as ferro
from verifier.checker.document import Node
from verifier.checker.ferro.fixpoints import Face, has_one_zero, krawczyk, read_zero
from verifier.checker.ferro.norm import spectral_bound
from verifier.checker.ferro.phases import Model
from verifier.checker.ferro.thresholds import above_B_o


def rationals(rows, scale=1):
    return [[fmpq(entry) * scale for entry in row] for row in rows]


TWO_SPINS = rationals([[6, 2], [2, 5]])  # at d = 2 its only fixpoint is r = (2, 1), where μ = 4/13
POTTS = [[4, 1, 1], [1, 4, 1], [1, 1, 4]]  # at d = 2 one fixpoint is r = (2, 1, 1), where μ = 4/9 and 1/3


@pytest.mark.parametrize(("t", "d", "y"), list(product((1, 3), (2, 5), (Fr(1), Fr(7, 4)))))
def test_G_and_its_slope_are_those_of_the_polynomial(t, d, y):
    z, model, point = sympy.Symbol("z"), Model(7, d, fmpq(9, 2)), fmpq(*y.as_integer_ratio())
    G = t * z**d + 7 - t - sympy.Rational(7, 2) * sum(z**k for k in range(1, d))
    assert [str(model.G(t, point)), str(model.slope(t, point))] == [str(g.subs(z, y)) for g in (G, G.diff(z))]


def test_a_rational_B_o_is_not_above_itself():
    assert [above_B_o(5, 4, 3 + fmpq(n, 10**9)) for n in (-1, 0, 1)] == [False, False, True]


def test_a_double_root_may_be_given_as_a_bracket():
    results = derived(
        "phases-q5-degree3-4", {"B": "5", "digits": 3}, last={"double": ["1.9999999", "2.0000001"]}
    ).results
    assert (results["regime"], results["stability"]["ordered"]) == ("B = B_u", "marginal")


def test_the_bound_on_psi_does_not_depend_on_the_scale_of_R():
    document = saved("exponent")
    scaled = [str(3 * Fr(entry)) for entry in document["proof"]["R"]]
    assert derived("exponent", R=scaled).results["psi"] == document["claim"]["psi"]


def test_a_pivot_may_be_small():
    assert ferro.is_ferromagnetic([["1/2", "1/3"], ["1/3", "1/4"]]).figures["ferromagnetic"]


@pytest.mark.parametrize("centre", ["1.999", "2.001"])
def test_a_fixpoint_need_not_be_at_the_centre_of_its_box(centre):
    witness = {"r": [centre], "radius": "0.001", "alone": "0.01", "spectrum": [["0.3", "0.32"]]}
    assert read_zero(TWO_SPINS, 2, Node(witness, "zero")).r[0].contains(2)


def test_wide_brackets_count_the_eigenvalues_and_the_box_has_the_given_radius():
    witness = {"r": ["2", "1"], "radius": "0", "alone": "1/64", "spectrum": [["0.41", "0.47"], ["0.31", "0.37"]]}
    zero = read_zero(rationals(POTTS), 2, Node(witness, "zero"))
    assert [count for _, count in zero.spectrum] == [1, 1]
    assert zero.alone == ([fmpq(63, 32), fmpq(63, 64)], [fmpq(65, 32), fmpq(65, 64)])


@pytest.mark.parametrize("offset", [fmpq(-1, 100), fmpq(1, 100)])
def test_krawczyks_image_holds_the_zero(offset):
    (K,) = krawczyk(TWO_SPINS, 2, [2 + offset, fmpq(1)], [fmpq(1, 50)])
    assert K.contains(arb(-offset))


def test_krawczyks_image_must_be_strictly_inside():
    """A box of one point is its own image."""
    assert not has_one_zero(TWO_SPINS, 2, [fmpq(2), fmpq(1)], fmpq(0))


@pytest.mark.parametrize("scale", [fmpq(1), fmpq(1, 1024)])
def test_a_cell_of_one_point_is_settled_unless_it_is_a_fixpoint(scale):
    face = Face(rationals([[6, 2], [2, 5]], scale), 2, 0, [])
    for r in (0.25, 0.5, 0.75):
        point = [arb(1), arb(r)]
        assert face.is_unbalanced((point, point)) == face.is_missed((point, point)) == (r != 0.5)


def test_a_rounded_end_of_a_cell_counts_for_all_its_points():
    """The upper end may lie beyond the fixpoint at 1/2."""
    assert not Face(TWO_SPINS, 2, 0, []).is_missed(([arb(1), arb(0.47)], [arb(1), arb(0.49, 0.015)]))


def test_a_cell_is_missed_if_one_coordinate_is():
    low, high = ([arb(1), arb(0.5 + end), arb(0.501 + end)] for end in (-0.0001, 0.0001))
    assert Face(rationals(POTTS), 2, 0, []).is_missed((low, high))


@pytest.mark.parametrize("k", range(3))
def test_a_cell_is_known_when_all_its_corners_are(k):
    source, seen = random.Random(k), set()
    face = Face(rationals(POTTS), 2, k, [([fmpq(1, 2), fmpq(3, 4)], [fmpq(3, 2), fmpq(2)])])
    for _ in range(400):
        sides = [(8, 8) if i == k else sorted(source.sample(range(9), 2)) for i in range(3)]
        inside = all(c and c <= 2 * a <= 3 * c and 3 * c <= 4 * b <= 8 * c for a, b, c in product(*sides))
        assert face.is_known(tuple([arb(end) / 8 for end in corner] for corner in zip(*sides, strict=True))) == inside
        seen.add(inside)
    assert seen == {False, True}


@pytest.mark.parametrize("degree", [3, 6])
def test_the_spectral_bound_is_the_top_eigenvalue(degree):
    matrix = [[9, 2, 1], [2, 4, 0], [1, 0, 3]]
    top = np.linalg.eigvalsh(np.array(matrix) ** (degree / 2))[-1]
    assert float(spectral_bound(matrix, degree - 1)) == pytest.approx(math.log(top), abs=1e-6)
