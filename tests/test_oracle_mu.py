"""The one-step enumerator, and the questions about μ, against brute force over Definition 2."""

from fractions import Fraction
from functools import cache
from math import prod
from pathlib import Path
from random import Random

import numpy as np
import pytest
from flint import fmpq_poly

import verifier
from tests import oracle
from verifier.checker.sweeps import Obligation
from verifier.formats.boundary import boundary_edges, from_groups, write_pair
from verifier.model.classes import Classes
from verifier.model.enclosure import Piece
from verifier.model.lattice_file import STANDARD
from verifier.model.region import Region
from verifier.model.sweep import Sweep

EXAMPLES = sorted((Path(__file__).parent.parent / "regions" / "examples").glob("*.lattice"))
LATTICES = {lattice.name: lattice for lattice in map(verifier.load_lattice, [*STANDARD, *EXAMPLES])}
HAIR = Fraction(1, 10**30)  # far below what doubles can see

every_case = pytest.mark.parametrize(("name", "seed"), [(name, n) for name in LATTICES for n in range(4)])


@cache
def case(name: str, seed: int) -> tuple[Region, int, Fraction]:
    """As large a window as brute force can afford, with its cells in any order and perhaps a gap."""
    random, lattice = Random(f"{name} {seed}"), LATTICES[name]
    q = (3, 3, 4, lattice.degree + 1 if lattice.degree < 6 else 2)[seed % 4]
    w, (f, *rest) = oracle.random_cells(random, lattice, 7)
    if seed % 4 == 1:
        del rest[random.randrange(2)]
    while prod(map(len, oracle.choices(lattice, (f, *rest), (w, f), q))) > (5000 if lattice.planar else 3e5):
        rest.pop()
    random.shuffle(rest)
    λ = Fraction(random.randrange(1, 40), 61) if q <= lattice.degree else Fraction(seed // 4 % 3, 7)
    return Region(lattice, w, (f, *rest)), q, λ


@cache
def table(region: Region, q: int, hard: bool = False) -> list[tuple[dict, list[list[int]]]]:
    """Every boundary with its polynomials c_1 … c_q."""
    where = region.lattice, region.cells, region.s, q
    edges = oracle.hard_edges(*where) if hard else frozenset()
    every = (oracle.hard_boundaries if hard else oracle.distinct_boundaries)(*where)
    return [(B, oracle.counts(region.lattice, region.cells, q, B, [region.f], edges)) for B in every]


def mu(c: list[list[int]], λ: Fraction) -> Fraction:
    return oracle.mu([oracle.evaluate(row, λ) for row in c], λ)


@cache
def max_mu(region: Region, q: int, λ: Fraction, hard: bool = False) -> Fraction:
    return max(mu(c, λ) for c in {up_to_spins(c) for _, c in table(region, q, hard)})


def up_to_spins(c) -> tuple:
    rows = [tuple(map(int, fmpq_poly(row).coeffs())) for row in c]
    return *rows[:2], *sorted(rows[2:])


def mu_of(region: Region, q: int, boundary: dict, λ: Fraction) -> Fraction:
    assert oracle.is_boundary(region.lattice, region.s, boundary)
    return oracle.mu(oracle.weights(region.lattice, region.cells, q, boundary, λ), λ)


def read(pair: verifier.Pair) -> dict:
    edges = boundary_edges(pair.region.lattice, pair.region.cells, pair.region.s)
    return dict(zip(edges, map(int, pair.boundary.split(",")), strict=True))


def failures(obligation: Obligation, parts: int = 1) -> list:
    return [found for part in range(parts) if (found := obligation.run(part, parts)[0])]


def test_the_oracle_gives_the_papers_example():
    """Section 2.2 of the paper: ν is 30/91 on two cells, and 30/100 on f alone."""
    square, λ, f, y = LATTICES["square"], Fraction(1, 2), (0, 0), (0, 1)
    edges = [((-1, 0), f), ((-1, 1), y), ((0, 2), y), ((1, 1), y), ((1, 0), f)]
    boundary = dict(zip(edges, [1, 1, 1, 2, 2], strict=True))
    assert oracle.TreePair(square, 2, (0, -1), (f, y), boundary, (1, 2)).gamma(λ, 1) == Fraction(30, 91)
    for spin in (1, 2):
        boundary = {((-1, 0), f): 1, (y, f): spin, ((1, 0), f): 2}
        assert oracle.TreePair(square, 2, (0, -1), (f,), boundary, (1, 2)).gamma(λ, 1) == Fraction(30, 100)


@every_case
def test_one_pair(name, seed):
    (region, q, λ), random = case(name, seed), Random(seed)
    for boundary, c in random.choices(table(region, q), k=8):
        pair = verifier.pair(region, q, write_pair(boundary, region))
        assert list(pair.c) == list(map(fmpq_poly, c))
        assert pair.mu(λ) == mu(c, λ)
        X = oracle.TreePair(region.lattice, q, region.w, region.cells, boundary, (1, 2))
        assert pair.nu(λ) == X.gamma(λ, 1) <= pair.mu(λ)


@every_case
def test_a_pair_is_refused_exactly_when_it_breaks_definition_2(name, seed):
    (region, q, _), random = case(name, seed), Random(seed)
    for lawful, _ in random.choices(table(region, q), k=20):
        boundary = {**lawful, random.choice(list(lawful)): random.randint(0, q)}
        if oracle.is_boundary(region.lattice, region.s, boundary):
            assert read(verifier.pair(region, q, write_pair(boundary, region))) == boundary
        else:
            with pytest.raises(verifier.Malformed):
                verifier.pair(region, q, write_pair(boundary, region))


@every_case
def test_the_list_of_pairs_misses_none(name, seed):
    region, q, λ = case(name, seed)
    listed = {up_to_spins(pair.c) for pair in verifier.pairs(region, q, free=True)}
    assert listed == {up_to_spins(c) for _, c in table(region, q)}
    assert max(pair.mu(λ) for pair in verifier.pairs(region, q)) == max_mu(region, q, λ)


@every_case
def test_the_maximum_is_the_oracles(name, seed):
    region, q, λ = case(name, seed)
    m, found = max_mu(region, q, λ), verifier.maximum(region, q, λ, workers=verifier.Workers(1))
    assert found.lower == found.upper == m == mu_of(region, q, read(found.witness), λ)
    assert verifier.counterexample(region, q, m, λ, verifier.Workers(1)) is None
    witness, at = verifier.counterexample(region, q, m - HAIR, λ, verifier.Workers(1))
    assert mu_of(region, q, read(witness), at) == m


@every_case
def test_the_checker_accepts_the_maximum_and_nothing_less(name, seed):
    region, q, λ = case(name, seed)
    m = max_mu(region, q, λ)
    for parts in (1, 5):
        assert not failures(Obligation("", (λ, λ), region, q, False, m), parts)
        low = Obligation("", (λ, λ), region, q, False, m - HAIR)
        found = failures(low, parts)
        assert {mu_of(region, q, from_groups(low.classes().groups, x.spins), x.λ) for x in found} == {m}


@every_case
def test_hard_boundaries_cover_the_soft_ones(name, seed):
    region, q, λ = case(name, seed)
    m = max_mu(region, q, λ, True)
    assert m >= max_mu(region, q, λ)
    assert not failures(Obligation("", (λ, λ), region, q, True, m))
    assert failures(Obligation("", (λ, λ), region, q, True, m - HAIR))


@every_case
def test_a_band_is_bounded_at_every_point(name, seed):
    region, q, a = case(name, seed)
    b = a + Fraction(1, 3)
    found = verifier.maximum(region, q, (a, b), workers=verifier.Workers(1))
    assert a <= found.at <= b
    assert found.lower == max_mu(region, q, found.at)
    assert all(max_mu(region, q, a + (b - a) * n / 3) <= found.upper for n in range(4))
    assert not failures(Obligation("", (a, b), region, q, False, found.upper))
    assert failures(Obligation("", (a, b), region, q, False, found.lower - HAIR))


@every_case
def test_pruning_reaches_every_class_that_fails(name, seed):
    """A maximum could survive the loss of most classes. Here many fail, and the sweep must meet them all."""
    region, q, a = case(name, seed)
    b, lone = a + Fraction(1, 5), oracle.lone_edges(region.lattice, region.cells, region.s)
    ratios = {}
    for c in {up_to_spins(c) for B, c in table(region, q) if all(B[edge] for edge in lone)}:
        weights = {λ: [oracle.evaluate(row, λ) for row in c] for λ in (a, (a + b) / 2, b)}
        ratios[c] = max(oracle.mu([x[0], 0, *x[2:]], λ) for λ, x in weights.items())
    m = sorted(ratios.values())[len(ratios) * 2 // 3] - HAIR
    inequality, met = Obligation("", (a, b), region, q, False, m).inequality(), set()
    circuit = inequality.circuit(len(region.cells))
    for part in range(3):
        for rows, _ in Sweep(inequality).suspects(a, b, part, 3):
            met |= set(map(up_to_spins, inequality.classes.exact(circuit, rows, fmpq_poly([0, 1])).T))
    assert {c for c, ratio in ratios.items() if ratio > m} <= met


def test_a_maximum_that_only_a_free_spin_attains():
    """Such windows are rare. This one has 10⁸ boundaries, so the oracle weighs only the witness."""
    cells = (0, 0), (1, -1), (1, 0), (1, 1), (2, 0), (2, 1), (2, 2), (3, 1), (3, 2)
    region, q, λ = Region(LATTICES["triangular"], (0, 1), cells), 3, Fraction(2, 5)
    best = read(verifier.maximum(region, q, λ, workers=verifier.Workers(1)).witness)
    m = mu_of(region, q, best, λ)
    assert not failures(Obligation("", (λ, λ), region, q, False, m))
    low = Obligation("", (λ, λ), region, q, False, m * (1 - Fraction(1, 10**6)))
    (found,) = failures(low)
    assert 0 in found.spins
    assert mu_of(region, q, from_groups(low.classes().groups, found.spins), λ) > low.bound
    without_free, groups = low.inequality(), region.groups(q)
    groups = [group._replace(spins=tuple(filter(None, group.spins))) for group in groups]
    without_free.classes = Classes(region, q, groups, 1, False)
    assert not list(Sweep(without_free).suspects(λ, λ))


@pytest.mark.parametrize("name", LATTICES)
def test_a_class_that_fails_only_inside_the_band(name):
    """No window is known whose maximum rises with λ, but the μ of a single pair often does."""
    (region, q, _), grid = case(name, 0), [Fraction(n, 20) for n in range(1, 20)]
    lone = oracle.lone_edges(region.lattice, region.cells, region.s)
    curves = (
        (up_to_spins(c), [mu([c[0], [0], *c[2:]], λ) for λ in grid])
        for B, c in table(region, q)
        if all(B[edge] for edge in lone)
    )
    c, curve = next((c, curve) for c, curve in curves if max(curve) > max(curve[0], curve[-1]))
    m, peak = max(curve) - HAIR, grid[curve.index(max(curve))]
    a, b = peak - Fraction(1, 20), peak + Fraction(1, 20)
    inequality = Obligation("", (a, b), region, q, False, m).inequality()
    circuit = inequality.circuit(len(region.cells))
    row = next(
        row
        for rows, _ in Sweep(inequality).suspects(a, b)
        for row, found in zip(rows, inequality.classes.exact(circuit, rows, fmpq_poly([0, 1])).T, strict=True)
        if up_to_spins(found) == c
    )
    _, at = inequality.refute(row[None], a, b, float(a))
    assert a < at < b
    assert mu([c[0], [0], *c[2:]], at) > m


@pytest.mark.parametrize("name", LATTICES)
def test_the_bezier_curve_lies_above_the_exact_form(name):
    (region, q, _), m = case(name, 0), Fraction(1, 3)
    inequality = Obligation("", (Fraction(0), Fraction(1)), region, q, False, m).inequality()
    classes = inequality.classes
    rows = np.concatenate(list(classes.walk(classes.group_slots)))
    rows = rows[:: len(rows) // 12 + 1]
    for piece in (Piece(0.0, 1.0), Piece(0.25, 0.5), Piece(0.5, 0.5 + 2**-20)):
        points = Sweep(inequality).excess(len(region.cells), rows, piece, piece.weights(inequality.forms))
        for row, control in zip(rows, points.T, strict=True):
            boundary, U = from_groups(classes.groups, classes.spins(row)), list(map(Fraction, control))
            for u in (Fraction(n, 4) for n in range(5)):
                λ = Fraction(piece.a) + u * Fraction(piece.b - piece.a)
                c = oracle.weights(region.lattice, region.cells, q, boundary, λ)
                curve = (1 - u) ** 2 * U[0] + 2 * u * (1 - u) * U[1] + u * u * U[2]
                assert (1 - λ) * c[0] - m * ((1 + λ) * c[0] + sum(c[2:])) <= curve
