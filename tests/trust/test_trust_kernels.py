"""Each compiled loop against its definition, on inputs small enough to run with NUMBA_DISABLE_JIT=1 too."""

from fractions import Fraction
from itertools import product
from random import Random

import numpy as np
import pytest
from llvmlite import binding, ir

from tests import oracle
from tests.trust.test_trust_edges import DENSE
from verifier.checker import two_step
from verifier.checker.one_step import MuBound
from verifier.formats.boundary import from_groups
from verifier.model import kernels
from verifier.model.lattice_file import standard
from verifier.model.region import Region


def canonical(row) -> tuple[int, ...]:
    """The same for two boundaries that differ by a permutation of the spins 3 … q."""
    return *map(int, row[:2]), *sorted(map(int, row[2:]), reverse=True)


@pytest.mark.parametrize("count", [1, kernels.LANES, kernels.LANES + 1])
@pytest.mark.parametrize("hard", [False, True])
def test_the_weights_in_doubles_are_the_oracles(hard, count):
    """These λ are short binary fractions, so nothing is rounded."""
    window, q, nodes = Region(standard("square"), (0, 1), ((0, 0), (0, -1))), 4, (0.5, 0.75)
    bound, where = MuBound(window, q, Fraction(1), hard), (window.lattice, window.cells)
    classes, edges = bound.classes, oracle.hard_edges(*where, window.s, q) if hard else frozenset()
    rows = np.array(Random(0).choices(classes.options(classes.group_slots), k=count))
    values = classes.values(bound.circuit(2), rows, nodes)
    for (node, λ), (n, row) in product(enumerate(nodes), enumerate(rows)):
        boundary = from_groups(classes.groups, classes.spins(row))
        assert values[node, :, n].tolist() == oracle.weights(*where, q, boundary, Fraction(λ), hard=edges)


def test_twelve_edges_of_one_spin_are_not_taken_for_a_hard_edge():
    window, λ = Region(DENSE, (-1,), ((0,), (100,))), Fraction(1, 2)
    bound = MuBound(window, 2, Fraction(1))
    rows = np.array([[2 ** len(bound.classes.groups) - 1, 0]], np.uint64)
    assert bound.classes.values(bound.circuit(2), rows, [0.5])[0, :, 0].tolist() == [λ**11 * (1 + λ**12), 1 + λ**12]


def test_a_register_is_as_long_in_llvm_as_in_numpy():
    """LLVM pads a vector to a power of two, and the compiled gate steps through the registers by that size."""
    lanes = ir.VectorType(ir.DoubleType(), kernels.LANES)
    assert lanes.get_abi_size(binding.create_target_data("")) == np.empty(kernels.LANES).nbytes


def test_with_two_spins_a_child_has_no_weight_at_the_rest():
    lattice, cells = standard("honeycomb"), ((0, 0), (1, 1))
    classes = two_step.tree_classes(Region(lattice, (0, -1), cells), 2, 0, False)
    rows = classes.options(classes.group_slots)
    (values,) = classes.values(two_step.weights(lattice, cells, 2, cells[1:]), rows, [0.5])
    for n, row in enumerate(rows):
        counts = oracle.two_step_counts(lattice, cells, 2, from_groups(classes.groups, classes.spins(row)), cells[1:])
        assert values[:, n].tolist() == [
            oracle.evaluate(x, Fraction(1, 2)) for x in [*counts[None], *counts[2, 0], [0]]
        ]


def test_control_points_are_weighted_sums_of_the_values_at_the_nodes():
    random, terms = np.random.default_rng(0), np.array([[0, 2], [1, 0], [1, 1], [0, 1]])
    values, γ = random.uniform(1, 2, (4, 3, 2)), random.uniform(-1, 1, (4, 6))
    expected = np.zeros((2, 3, 2))
    for (form, output), weights in zip(terms, γ, strict=True):
        at = values[:, output]
        expected[form] += [weights[0] * at[0], weights[2:] @ at, weights[1] * at[2]]
    assert kernels.control_points(values, terms, γ, 2) == pytest.approx(expected)


@pytest.mark.parametrize(("count", "q"), [(0, 3), (1, 2), (2, 3), (16, 3), (64, 2), (128, 5), (129, 4)])
def test_stems_lists_each_class_that_remains_once(count, q):
    rows, keep = np.random.default_rng(count).integers(0, 8, (count, q)).astype(np.uint64), np.uint64(5)
    with np.errstate(over="ignore"):  # the hash wraps
        found = kernels.stems(rows, keep)
    assert sorted(map(tuple, found.tolist())) == sorted(set(map(canonical, rows & keep)))


@pytest.mark.parametrize("q", [2, 3, 5])
@pytest.mark.parametrize("points", [0, 1, 3])
def test_extend_keeps_each_class_whose_sum_may_be_positive_once(points, q):
    """Two new variables, one soft and one hard, join rows in which the spins 3 … q are tied or not."""
    random, unit = np.random.default_rng(q), np.eye(q, dtype=np.uint64)
    rows = np.array([canonical(a + 2 * b) for a, b in unit[[[0, 1], [-1, 0], [-1, -1], [0, 0]]]], np.uint64)
    options = np.array([4 * a + 8 * b for a, b in product(unit, repeat=2)])
    by_column = random.uniform(-1, 0.6, (points, len(rows), 3, 4))
    excess = np.zeros((points, len(rows), q))
    for n, spin in product(range(len(rows)), range(q)):
        excess[:, n, spin] = by_column[:, n, min(spin, 2), int(rows[n, spin])]
    a, b = 0.25, 0.75
    λ = np.array([[x**n for n in range(kernels.HARD)] + [0.0] for x in (a, b)])

    def largest(G: np.ndarray, row: np.ndarray) -> float:
        fields = [[0 if column & 8 else x ** (column & 5).bit_count() for x in (a, b)] for column in row.tolist()]
        return sum(max(g * x for x in field) for g, field in zip(G, fields, strict=True))

    for n, row in enumerate(rows):
        joined = [x for x in row | options if not points or any(largest(G, x) >= 0 for G in excess[:, n])]
        found = kernels.extend(rows[n : n + 1], options, excess[:, n : n + 1].copy(), np.array([5, 8], np.uint64), λ)
        assert sorted(map(canonical, found)) == sorted(set(map(canonical, joined)))


@pytest.mark.parametrize(("total", "kept"), [(-(2.0**-400), 1), (-(2.0**-399), 0)])
def test_extend_drops_a_class_only_if_its_sum_is_below_the_bound_on_underflow(total, kept):
    rows, mask = np.zeros((1, 2), np.uint64), np.zeros(2, np.uint64)
    assert len(kernels.extend(rows, rows, np.full((3, 1, 2), total / 2), mask, np.ones((2, 1)))) == kept


def two_step_excess(forms: list[float], constants: np.ndarray, four_β: float, one_minus_a: float) -> Fraction:
    """N − K·D in exact arithmetic, from the forms in the order in which `TwoStepBound` lists them."""
    linear, t, minus_E, *rest = map(Fraction, forms)
    c, pairs, Y = rest[: len(constants)], iter(rest[len(constants) :]), []
    for y, children in zip(c, constants.tolist(), strict=True):
        P = (
            [Fraction(s) * max(y, 0) + Fraction(w) * max(next(pairs), 0) ** 2 / -next(pairs) for s, w in child]
            for child in children
        )
        Y.append(sum(map(max, P)))
    return Fraction(one_minus_a) * (Y[0] + max(t + sum(Y), 0) ** 2 / (-minus_E * Fraction(four_β))) + linear


@pytest.mark.parametrize(("q", "children"), [(2, 2), (3, 1), (4, 2)])
def test_the_two_step_excess_is_rounded_up_and_by_little(q, children):
    random = np.random.default_rng(q)
    constants = random.uniform(0.1, 1, (q - 1, children, 2, 2))
    forms = random.uniform(-0.5, 1, (2 + q + 4 * (q - 1) * children, 24))
    for minus_denominator in (forms[2], forms[3 + q :: 2]):
        minus_denominator[:] = -0.6 - minus_denominator
    for found, column in zip(two_step._excess(forms, constants, 0.7, 0.3), forms.T, strict=True):
        exact = two_step_excess(column.tolist(), constants, 0.7, 0.3)
        assert exact <= found + 2**-52 * abs(found)  # the last sum is rounded to nearest
        assert found <= exact + (1 + abs(exact)) / 10**7


def test_the_two_step_excess_is_rounded_up_where_the_outer_square_cancels():
    """Y is 1/3, which doubles round down, and a small E magnifies what is lost."""
    forms, constants = [0, -1 / 3, -(2.0**-150), 0, 1, -3, 1, -3], np.ones((1, 1, 2, 2))
    (found,) = two_step._excess(np.array(forms)[:, None], constants, 1.0, 1.0)
    assert 2**30 < two_step_excess(forms, constants, 1.0, 1.0) <= found


@pytest.mark.parametrize("denominator", [2, 5, 7])
@pytest.mark.parametrize("value", [-1.0, 0.0, 0.999 * 2.0**-200, np.nan])
def test_a_denominator_that_is_not_clearly_positive_never_holds(value, denominator):
    forms, constants = np.full((8, 1), -1.0), np.ones((1, 1, 2, 2))
    assert two_step._excess(forms, constants, 1.0, 1.0) <= 0
    forms[denominator] = -value
    with np.errstate(invalid="ignore"):
        assert not two_step._excess(forms, constants, 1.0, 1.0) <= 0
