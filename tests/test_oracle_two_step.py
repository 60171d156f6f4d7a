"""The two-step rule against brute force: the sweep against max N/D, and N/D against the coupling tree."""

from dataclasses import replace
from fractions import Fraction
from functools import cache
from random import Random
from typing import NamedTuple

import numpy as np
import pytest
from flint import fmpq_poly

from tests import oracle
from tests.test_oracle_mu import LATTICES, failures
from verifier.checker.sweeps import Obligation
from verifier.checker.two_step import Plan, tree_classes
from verifier.formats.boundary import from_groups
from verifier.model.region import Region
from verifier.model.sweep import Sweep
from verifier.prover import tuning

HAIR = Fraction(1, 10**30)
SLACK = Fraction(1, 10**5)  # what the format says that the checker needs


class Kind(NamedTuple):
    q: int
    side: int
    hard: bool
    fitted: bool


KINDS = Kind(3, 1, False, True), Kind(3, 2, False, False), Kind(5, 0, True, True), Kind(2, 0, False, False)
every_case = pytest.mark.parametrize(("name", "seed"), [(name, n) for name in LATTICES for n in range(4)])


def random_window(random: Random, lattice, kind: Kind, most: int) -> Region:
    """f, some of its children, and further cells in any order, for as long as brute force can afford them."""
    w, f = random.choice(lattice.edges)
    children = random.sample(oracle.after(lattice, w, f), min(random.choice([2, 3]), len(lattice.neighbours(f)) - 1))

    def affordable(cells) -> bool:
        classes = tree_classes(Region(lattice, w, cells), kind.q, kind.side, kind.hard)
        return classes.estimate(classes.group_slots) <= most

    while len(children) > 1 and not affordable((f, *children)):
        children.pop()
    cells = [f, *children]
    for _ in range(8):
        u, _ = random.choice(oracle.boundary_edges(lattice, cells))
        if u not in lattice.neighbours(f) and affordable((*cells, u)):
            cells.insert(random.randint(1 + len(children), len(cells)), u)
    return Region(lattice, w, tuple(cells))


def random_plan(random: Random, window: Region, side: int, t: Fraction) -> Plan:
    def triple(least: Fraction, most: Fraction) -> list[Fraction]:
        β, s, u = (Fraction(random.randint(*ends), 100) for ends in ((5, 60), (0, 40), (0, 100)))
        return [β, s, least + (most - least) * u]

    order = [cell for cell in oracle.after(window.lattice, *window.s) if cell in window.cells]
    order = order[:: random.choice([1, -1])] if window.lattice.planar else random.sample(order, len(order))
    inner = [[[triple(-t / 3, t) for _ in range(2)] for _ in range(2)] for _ in order]
    return Plan(side, tuple(order), inner, triple(0, Fraction(1, 5)))


@cache
def case(name: str, seed: int) -> Obligation:
    """At one λ, and with the bound still to be chosen."""
    random, lattice, (q, side, hard, fitted) = Random(f"{name} {seed}"), LATTICES[name], KINDS[seed % 4]
    if not lattice.planar:
        q, side = 2 + fitted, 0
    if hard:  # Z_a > 0 needs two spins left at every child
        q = {"cubic": 7, "diced": 6}.get(name, 5)
    window = random_window(random, lattice, Kind(q, side, hard, fitted), (100, 360, 100, 60)[seed % 4])
    λ = Fraction(random.randint(10, 40), 61)
    t = Fraction(1, 4) if q > 2 and lattice.degree < 6 else λ ** (lattice.degree - 2) / 3  # keeps Z_a > 0
    plan = random_plan(random, window, side, t)
    W = [Fraction(random.randint(50, 300), 100) for _ in plan.order]
    if not fitted:
        W[0] *= len(W) < 3  # a child without children
        return Obligation("", (λ, λ), window, q, hard, Fraction(1), plan, W)
    job = tuning.Job(2, window, q, hard, side, float(λ))
    tuned = tuning.tune(job, tuning.fresh(job), np.array(W, float) / float(sum(W)), True, 16)
    return tuning.obligation(job, tuned, (λ, λ), W, Fraction(1))


def hard_edges(window: Region, q: int, hard: bool) -> frozenset:
    return oracle.hard_edges(window.lattice, window.cells, window.s, q, True) if hard else frozenset()


def key(c, *p) -> tuple:
    """The same for two boundaries with the same weights, up to the spins 3 … q."""
    q, c = len(c), [tuple(fmpq_poly(x).coeffs()) for x in c]
    k = len(p) // (q - 1)
    rows = [(c[j + 1], *(tuple(x.coeffs()) for row in p[j * k : j * k + k] for x in row)) for j in range(q - 1)]
    return c[0], rows[0], *sorted(rows[1:])


@cache
def _table(window: Region, q: int, hard: bool, side: int, order: tuple) -> list[tuple]:
    every = oracle.hard_boundaries if hard else oracle.distinct_boundaries
    edges, found, unlike = hard_edges(window, q, hard), [], {}
    for boundary in every(window.lattice, window.cells, window.s, q, side):
        seen = [tuple(sorted((e[1], e in edges) for e in boundary if boundary[e] == j)) for j in range(1, q + 1)]
        unlike[*seen[:2], *sorted(seen[2:])] = boundary
    for boundary in unlike.values():
        counts = oracle.two_step_counts(window.lattice, window.cells, q, boundary, order, edges)
        p = [(j, list(map(fmpq_poly, counts[j, i]))) for j in range(2, q + 1) for i in range(len(order))]
        triples = [(x[0], x[j - 1], sum(x) - x[0] - x[j - 1]) for j, x in p]
        found.append((boundary, counts, key(counts[None], *triples)))
    return found


def table(o: Obligation) -> list[tuple]:
    """Every boundary of the plan up to the spins 3 … q, with its polynomials and their `key`."""
    return _table(o.window, o.q, o.hard, o.plan.side, o.plan.order)


def ratio(o: Obligation, counts: dict, λ: Fraction) -> Fraction:
    return oracle.two_step_ratio(counts, λ, o.W, o.plan.inner, o.plan.outer)


def ratios(o: Obligation, λ: Fraction) -> dict:
    return {key: ratio(o, counts, λ) for key, counts in {key: counts for _, counts, key in table(o)}.items()}


@cache
def case_ratios(name: str, seed: int) -> dict:
    return ratios(case(name, seed), case(name, seed).λ[0])


def ratio_at(o: Obligation, found) -> Fraction:
    """The oracle's N/D at a counterexample of the checker's."""
    window, boundary = o.window, from_groups(o.classes().groups, found.spins)
    assert oracle.is_boundary(window.lattice, window.s, boundary)
    edges = hard_edges(window, o.q, o.hard)
    counts = oracle.two_step_counts(window.lattice, window.cells, o.q, boundary, o.plan.order, edges)
    return ratio(o, counts, found.λ)


@every_case
def test_the_checker_accepts_just_above_the_maximum_and_rejects_just_below(name, seed):
    o, K = case(name, seed), max(case_ratios(name, seed).values())
    for parts in (1, 4):
        assert not failures(replace(o, bound=K * (1 + SLACK)), parts)
        found = failures(replace(o, bound=K - HAIR), parts)
        assert found
        assert all(ratio_at(o, x) >= K * (1 - SLACK) for x in found)


@every_case
def test_pruning_reaches_every_class_that_fails(name, seed):
    o, scores = case(name, seed), case_ratios(name, seed)
    lone = oracle.lone_edges(o.window.lattice, o.window.cells, o.window.s, True)
    needed = {key for boundary, _, key in table(o) if all(boundary[edge] for edge in lone)}
    K = sorted(scores[key] for key in needed)[len(needed) * 2 // 3] - HAIR
    inequality, met = replace(o, bound=K).inequality(), set()
    circuit, band = (inequality.circuit(len(o.window.cells)), (o.λ[0] - Fraction(1, 7), o.λ[0] + Fraction(1, 9)))
    for part in range(3):
        suspects = [rows for rows, _ in Sweep(inequality).suspects(*band, part, 3)]
        for rows in [np.unique(np.concatenate(suspects), axis=0)] if suspects else []:
            for outputs in inequality.classes.exact(circuit, rows, fmpq_poly([0, 1])).T:
                met.add(key(outputs[: o.q], *outputs[o.q :].reshape(-1, 3)))
    assert {key for key in needed if scores[key] > K} <= met


@every_case
def test_the_maximum_bounds_two_levels_of_the_tree_on_larger_regions(name, seed):
    """Section 4 of the soundness page, from the window to the region, with its sides and hard groups."""
    o, K, random = case(name, seed), max(case_ratios(name, seed).values()), Random(seed)
    (w, f), lattice, λ, order = o.window.s, o.window.lattice, o.λ[0], o.plan.order
    ring, levels = oracle.after(lattice, f, w), []
    for _ in range(25):
        cells = oracle.random_cells(random, lattice, len(o.window.cells) + 2, o.window.cells, w)[1]
        cells = [u for u in cells if u in o.window.cells or u not in lattice.neighbours(f)]
        if set(ring) <= set(cells):
            continue
        X = oracle.random_tree_pair(random, lattice, o.q, w, cells)
        c = oracle.weights(lattice, cells, o.q, X.boundary, λ)
        if c[0] < c[1]:
            X = X._replace(boundary={edge: {1: 2, 2: 1}.get(j, j) for edge, j in X.boundary.items()})
        first, last = (X.boundary.get((w, cell)) for cell in (ring[0], ring[-1]))
        if not o.plan.side or (first in (None, o.plan.side) and last != o.plan.side):
            levels.append(
                sum(
                    p * weight * X.child(order[:i], order[i], *spins).gamma(λ, 1)
                    for spins, p in X._replace(spins=(2, 1)).disagreements(λ).items()
                    for i, weight in enumerate(o.W)
                )
            )
    assert 0 < max(levels) <= K


def one_child(name: str, q: int, cells: tuple, λ: tuple, inner: list[str], outer: str) -> Obligation:
    """`inner` has the parameters for (j, a) = (2, 1), (2, j), (j, 1) and (j, j)."""
    *triples, last = (list(map(Fraction, text.split())) for text in (*inner, outer))
    plan = Plan(0, cells[1:], [[triples[:2], triples[2:]]], last)
    return Obligation("", λ, Region(LATTICES[name], (0, -1), cells), q, False, Fraction(1), plan, [Fraction(1)])


def test_a_worst_boundary_that_needs_the_free_spin():
    """f's own lone edges keep the free spin, as c sees them and p does not."""
    inner = ["0.1 0 0", "5 0 0", "5 0.25 0", "0.25 0.25 0"]
    o = one_child("honeycomb", 3, ((0, 0), (1, 1)), (Fraction(1, 2),) * 2, inner, "0.1 1 1")
    scores = ratios(o, o.λ[0])
    K = max(scores.values())
    assert max(scores[key] for boundary, _, key in table(o) if all(boundary.values())) < K * (1 - 100 * SLACK)
    (found,) = failures(replace(o, bound=K - HAIR))
    assert 0 in found.spins
    assert not failures(replace(o, bound=K * (1 + SLACK)))


def test_a_worst_λ_strictly_inside_the_band():
    a, b = Fraction(9, 20), Fraction(7, 10)
    o = one_child("square", 5, ((0, 0), (0, 1)), (a, b), ["20 0 0.62"] * 4, "0.5 0.25 0")
    worst = max((counts for _, counts, _ in table(o)), key=lambda counts: ratio(o, counts, Fraction(1, 2)))
    K = max(ratio(o, worst, a + (b - a) * n / 500) for n in range(501))
    assert max(max(ratios(o, λ).values()) for λ in (a, b, (a + b) / 2)) < K * (1 - 100 * SLACK)
    for parts in (1, 3):
        found = failures(replace(o, bound=K - HAIR), parts)
        assert found
        assert all(a < x.λ < b for x in found)
        assert not failures(replace(o, bound=K * (1 + 2 * SLACK)), parts)


@pytest.mark.parametrize("t", [5, 2**30, -(2**30)])
def test_a_denominator_that_is_not_positive_is_rejected_whatever_the_bound(t):
    o = case("square", 1)
    inner = [[[(β, s, Fraction(t)) for β, s, _ in pair] for pair in child] for child in o.plan.inner]
    for b in (o.λ[0], Fraction(1)):
        o = replace(o, λ=(o.λ[0], b), bound=Fraction(2**30), plan=replace(o.plan, inner=inner))
        assert ratio(o, table(o)[0][1], b) is None
        assert failures(o)
