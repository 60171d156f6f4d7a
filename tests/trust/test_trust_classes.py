"""Boundary classes against brute force: which there are, how many, and the limits on them."""

from collections import Counter
from fractions import Fraction
from itertools import combinations, product

import numpy as np
import pytest

from tests import oracle
from tests.trust.test_trust_edges import LINE, path
from verifier.checker import one_step
from verifier.checker.one_step import MuBound, pair_classes
from verifier.checker.two_step import tree_classes
from verifier.formats.boundary import from_groups
from verifier.model import classes as module
from verifier.model import contraction, kernels
from verifier.model.errors import Malformed
from verifier.model.lattice_file import standard
from verifier.model.region import Region

SQUARE = standard("square")
CELL, DOMINO = Region(SQUARE, (0, 1), ((0, 0),)), Region(SQUARE, (0, 1), ((0, 0), (0, -1)))


def seen(boundary: dict, q: int) -> tuple:
    """The cells that see each spin, up to permuting the spins 3 … q."""
    cells = [tuple(sorted(cell for (_, cell), spin in boundary.items() if spin == j)) for j in range(1, q + 1)]
    return *cells[:2], *sorted(cells[2:])


@pytest.mark.parametrize("parts", [1, 2, 5])
@pytest.mark.parametrize(("window", "q", "hard"), [(CELL, 6, False), (CELL, 5, True), (DOMINO, 3, False)])
def test_the_parts_of_a_walk_list_each_class_once(window, q, hard, parts):
    classes = pair_classes(window, q, hard)
    every = (oracle.hard_boundaries if hard else oracle.distinct_boundaries)(SQUARE, window.cells, window.s, q)
    rows = [row for part in range(parts) for rows in classes.walk(classes.group_slots, part, parts) for row in rows]
    listed = [seen(from_groups(classes.groups, spins), q) for spins in classes.spins(np.array(rows))]
    assert sorted(listed) == sorted({seen(B, q) for B in every if all(B.values())})


def test_a_cell_that_is_not_yet_taken_in_has_each_spin_but_the_free_one():
    bound, λ = MuBound(DOMINO, 3, Fraction(1)), Fraction(1, 2)
    rows = np.concatenate(list(bound.classes.walk(bound.classes.core_slots)))
    found = Counter(map(tuple, bound.classes.values(bound.circuit(1), rows, [float(λ)])[0].T[: len(rows)].tolist()))
    spins = [(*pair, j) for pair in product((1, 2, 3), repeat=2) if pair[0] <= pair[1] for j in (1, 2, 3)]
    assert found == Counter(tuple(λ ** B.count(j) for j in (1, 2, 3)) for B in spins)


@pytest.mark.parametrize("hard", [False, True])
@pytest.mark.parametrize("q", [2, 3, 4, 5])
def test_the_estimate_is_the_number_of_boundaries_over_the_number_of_permutations(q, hard):
    """To within 2. By Burnside's lemma that quotient is at most the number of classes."""
    classes = pair_classes(DOMINO, q, hard)
    permutations = {2: 1, 3: 1, 4: 2, 5: 6}[q]
    quotient = len(classes.options(classes.group_slots)) // permutations
    assert quotient <= classes.estimate(classes.group_slots) <= quotient + 2


@pytest.mark.parametrize(("name", "side"), [*product(("square", "triangular"), range(3)), ("cubic", 0)])
def test_the_edges_of_w_carry_what_their_side_allows(name, side):
    lattice = standard(name)
    w, f = lattice.edges[0]
    ring = oracle.after(lattice, f, w)
    for cells in (cells for size in (1, 2, 3) for cells in combinations(ring, size)):
        groups = [g for g in tree_classes(Region(lattice, w, (f, *cells)), 3, side, False).groups if g.vertex == w]
        found = [from_groups(groups, spins) for spins in product(*(group.spins for group in groups))]
        ways = (dict(zip(((w, cell) for cell in cells), x, strict=True)) for x in product((1, 2), repeat=len(cells)))
        allowed = [
            B for B in ways if oracle.is_boundary(lattice, (w, f), B) and oracle._on_side(lattice, (w, f), B, side)
        ]
        assert sorted(sorted(B.items()) for B in found) == sorted(sorted(B.items()) for B in allowed)


def test_weights_that_could_reach_2_to_the_301_are_refused_with_the_number_of_boundaries():
    """(32·2²)^43 = 2³⁰¹, and the one group has about 10^1.5 spins."""
    with pytest.raises(Malformed, match=r"43 cells and 1 groups of boundary edges, about 10\^2 boundaries"):
        pair_classes(path(LINE, 43), 32)


def test_the_options_of_a_cell_are_refused_before_they_pass_the_limit(monkeypatch):
    """Two like edges have 6 values, three have 10, and a row has 3 bit sets."""
    classes = pair_classes(DOMINO, 3)
    monkeypatch.setattr(module, "MAX_OPTIONS", 180)
    assert classes.options(classes.group_slots).shape == (60, 3)
    monkeypatch.setattr(module, "MAX_OPTIONS", 179)
    with pytest.raises(Malformed, match="over 60 boundaries"):
        classes.options(classes.group_slots)


def test_a_circuit_may_have_as_many_products_as_the_limit(monkeypatch):
    build, arguments = one_step.weights.__wrapped__, (SQUARE, DOMINO.cells, 3)
    products = len(build(*arguments).program[1])
    monkeypatch.setattr(contraction, "MAX_TERMS", products)
    build(*arguments)
    monkeypatch.setattr(contraction, "MAX_TERMS", products - 1)
    with pytest.raises(Malformed, match="products a boundary"):
        build(*arguments)


def test_a_walk_reads_nothing_out_of_bounds(monkeypatch):
    """Compiled code does not check its indices, but the interpreter does."""
    monkeypatch.setattr(kernels, "extend", getattr(kernels.extend, "py_func", kernels.extend))
    classes = pair_classes(CELL, 6)
    assert sum(map(len, classes.walk(classes.group_slots))) == 14
