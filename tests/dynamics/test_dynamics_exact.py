import random
from collections import Counter
from fractions import Fraction

import pytest
from dynamics_oracle import Case, random_case, rectangle

from verifier.dynamics import corridor, influence, load_system, partition, partition_polynomial
from verifier.dynamics.colouring import find_colouring
from verifier.model.errors import Malformed
from verifier.model.lattice_file import STANDARD, load_lattice

A182406 = {3: (18, 246, 7812), 4: (84, 9612, 6000732), 5: (260, 142820, 828850160)}
METHODS = ("auto", "transfer", "contraction")


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("q", A182406)
def test_published_counts(q, method):
    assert tuple(partition(load_system(f"{n}x{n}", q), 0, method) for n in (2, 3, 4)) == A182406[q]


@pytest.mark.parametrize("lattice", STANDARD)
def test_random_regions_against_brute_force(lattice):
    rng = random.Random(lattice)
    for q, size in [(2, 9), (3, 6), (4, 5), (6, 4), (3, 1)] * 3:
        case = random_case(rng, lattice, q, size)
        counts = Counter(case.energies().values())
        for method in METHODS[1:]:
            assert partition_polynomial(case.system, method) == [counts[m] for m in range(max(counts) + 1)]
            for λ in map(Fraction, (0, 1, "127/1000", "7/2")):
                assert partition(case.system, λ, method) == sum(c * λ**m for m, c in counts.items())


@pytest.mark.parametrize("lattice", STANDARD)
def test_both_methods_and_the_search_agree_on_larger_regions(lattice):
    rng, empty = random.Random(lattice), set()
    for q in (2, 3, 4, 5) * 8:
        system = random_case(rng, lattice, q, 16).system
        assert partition(system, "1/3", "transfer") == partition(system, "1/3", "contraction")
        count, spins = partition(system, 0), find_colouring(system)
        empty.add(count == 0)
        assert (spins is None) == (count == 0)
        if count:
            state = [*spins, *range(q + 1)]
            assert set(spins) <= set(range(1, q + 1)) and all(state[u] != state[v] for u, v in system.edges)
    assert empty == {True, False}


def test_a_ladder_at_a_huge_q_follows_its_chromatic_polynomial():
    q = 10**18
    assert partition(load_system("2x300", q), 0) == q * (q - 1) * (q * q - 3 * q + 3) ** 299


def test_long_numbers_on_a_cycle():
    ring = Case("square", [cell for cell in rectangle(9, 9) if set(cell) & {0, 8}], 2**33 + 1).system
    for λ in (Fraction(2**64 - 1, 2**96 - 3), Fraction(2**32), Fraction(3**200, 7)):
        assert partition(ring, λ) == (λ + 2**33) ** 32 + 2**33 * (λ - 1) ** 32


def test_a_winding_region_is_narrow():
    ring = [(x, y) for x, y in rectangle(40, 40) if {x, y} & {0, 39}]
    comb = [(x, y) for x, y in rectangle(41, 30) if y == 0 or x % 2 == 0]
    assert partition(Case("square", ring, 7).system, 0) == 6**156 + 6
    assert partition(Case("square", comb, 7).system, 0) == 7 * 6 ** (len(comb) - 1)


@pytest.mark.parametrize("lattice", STANDARD)
def test_a_box_has_the_lattices_cells_and_edges(lattice):
    system = load_system("4x3x2" if lattice == "cubic" else "7x5", 3, lattice)
    cells = list(map(tuple, system.cells.tolist()))
    pairs = {frozenset((c, u)) for c in cells for u in load_lattice(lattice).neighbours(c) if u in cells}
    assert {frozenset((cells[u], cells[v])) for u, v in system.edges} == pairs
    assert len(cells) == {"honeycomb": 23, "kagome": 29, "cubic": 24}.get(lattice, 35)


def test_too_wide_is_refused_unless_nothing_fits():
    with pytest.raises(Malformed, match="width of 30.*--epsilon"):
        partition(load_system("30x30", 6), 0)
    # Two corners of one side are forced to differ, and parity says that they agree.
    assert partition(load_system("61x61", 2, boundary="1,0*59,2,0*183"), 0) == 0


def test_influence_against_brute_force():
    lattice, λ = load_lattice("square"), Fraction(1, 3)
    y, path, cells = corridor(lattice, 2, 1)
    for rest in (0, 3):
        cases = [Case(lattice, cells, 3) for _ in range(2)]
        for spin, case in enumerate(cases, 1):
            case.boundary = {edge: spin if edge[0] == y else rest for edge in case.boundary}
        laws = [case.weights(λ) for case in cases]
        expected = []
        for v in map(cells.index, path):
            p, r = ([sum(w for σ, w in law.items() if σ[v] == j) for j in (1, 2, 3)] for law in laws)
            expected.append(sum(abs(a / sum(p) - b / sum(r)) for a, b in zip(p, r, strict=True)) / 2)
        assert influence(lattice, cells, y, path, 3, λ, rest) == expected
