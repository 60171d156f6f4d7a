"""What brute force says about an accepted certificate. Every inequality is tried at a band's ends and middle.

The claim, the bands and the lemmas are read from the JSON. The two-step inequalities, and the constant C,
are those that the checker derived.
"""

import json
from fractions import Fraction
from functools import cache
from itertools import combinations_with_replacement, pairwise
from random import Random
from unittest.mock import patch

import numpy as np
from gmpy2 import mpq

from tests import oracle
from verifier.checker.mixing import outline
from verifier.checker.replay import read_certificate
from verifier.model.lattice import Lattice

LEVELS, TREES = 3, 3


def samples(interval) -> list[mpq]:
    a, b = (mpq(Fraction(x)) for x in interval)
    return sorted({a, (a + b) / 2, b})


def frozen(value):
    return tuple(map(frozen, value)) if isinstance(value, list | tuple) else value


@cache
def one_cell_growth(q: int, Δ: int, λ: Fraction) -> Fraction:
    """(Δ − 1)·max μ on one cell with Δ − 1 other edges. Spins above Δ + 1 can be renamed."""
    every = combinations_with_replacement(range(min(q, Δ + 1) + 1), Δ - 1)
    return (Δ - 1) * max(oracle.mu([λ ** B.count(j) for j in range(1, q + 1)], λ) for B in every)


@cache
def polynomials(lattice, cells, s, q: int, hard: bool, side=None, order=None) -> list:
    """The weights of every boundary: of a lemma or, given a side and an order, of a plan."""
    edges = oracle.hard_edges(lattice, cells, s, q, side is not None) if hard else frozenset()
    every = (oracle.hard_boundaries if hard else oracle.distinct_boundaries)(lattice, cells, s, q, side)
    if side is None:
        return list({frozen(oracle.counts(lattice, cells, q, B, cells[:1], edges)) for B in every})
    tables = (oracle.two_step_counts(lattice, cells, q, B, order, edges) for B in every)
    return list({repr(table): table for table in tables}.values())


@cache
def max_mu(window: tuple, λ: Fraction) -> Fraction:
    return max(oracle.mu([oracle.evaluate(row, λ) for row in c], λ) for c in polynomials(*window))


@cache
def max_ratio(window: tuple, λ: Fraction, W, inner, outer) -> Fraction | float:
    numbers = [np.vectorize(mpq, [object])(x).tolist() for x in (W, inner, outer)]
    ratios = [oracle.two_step_ratio(table, λ, *numbers) for table in polynomials(*window)]
    return float("inf") if None in ratios else max(ratios)


@cache
def max_gamma(lattice, q: int, λ: Fraction) -> list[Fraction]:
    """The largest Γ_1, Γ_2, … on a few random tree pairs."""
    random, trees, memo = Random(0), [], {}
    while len(trees) < TREES:
        w, cells = oracle.random_cells(random, lattice, LEVELS)
        if not set(lattice.neighbours(w)) <= set(cells):
            trees.append(oracle.random_tree_pair(random, lattice, q, w, cells))
    return [max(X.gamma(λ, d, memo) for X in trees) for d in range(1, LEVELS + 1)]


def audit_graphs(claim: dict, proof: dict) -> None:
    q, Δ = claim["q_min"], claim["degree"]
    if "lambda" in claim:
        assert all(one_cell_growth(q, Δ, λ) <= Fraction(proof["rate"]) < 1 for λ in samples(claim["lambda"]))
        return
    P, (a, b) = list(map(Fraction, claim["polynomial"])), map(Fraction, claim["root"])
    assert oracle.evaluate(P, a) <= 0 <= oracle.evaluate(P, b)
    for _ in range(60):
        a, b = (a, (a + b) / 2) if oracle.evaluate(P, (a + b) / 2) >= 0 else ((a + b) / 2, b)
    assert all(one_cell_growth(q, Δ, λ) < 1 for λ in samples((min(b + Fraction(1, 10**20), 1), 1)))


@patch.object(oracle, "Fraction", mpq)  # as exact, and several times faster
def audit(data: bytes) -> None:
    """Raises AssertionError if brute force contradicts the certificate."""
    claim, proof = (json.loads(data)[key] for key in ("claim", "proof"))
    if claim["kind"] != "mixing":
        return audit_graphs(claim, proof)
    (a, b), spans = map(Fraction, claim["lambda"]), [samples(band["lambda"]) for band in proof["bands"]]
    ends = sorted({a, b, *(x for span in spans for x in span if a < x < b)})
    for λ in [*ends, *((x + y) / 2 for x, y in pairwise(ends))]:
        assert any(span[0] <= λ <= span[-1] for span in spans)
    root, q = read_certificate(data, "file"), claim["q"]
    read = outline(root["claim"], root["proof"])
    lattice = Lattice("", read.lattice.periods, read.lattice.sites, read.lattice.planar, ())
    for band, span, argument in zip(proof["bands"], spans, read.arguments, strict=True):
        ρ = Fraction(band["rate"])
        assert ρ < 1
        if band["rule"] == "one-cell":
            assert all(one_cell_growth(q, lattice.degree, λ) <= ρ for λ in span)
            continue
        for lemma in band["lemmas"].values():
            window = lattice, frozen(lemma["window"]), frozen(lemma["edge"]), q, lemma["hard"]
            assert all(max_mu(window, λ) <= Fraction(lemma["bound"]) for λ in span)
        for o in argument.obligations:
            if plan := o.plan:
                window = lattice, o.window.cells, o.window.s, q, o.hard, plan.side, plan.order
                assert all(max_ratio(window, λ, *frozen((o.W, plan.inner, plan.outer))) <= o.bound for λ in span)
        K = argument.C * argument.induction.root_value()
        assert all(K * ρ**d >= Γ for d, Γ in enumerate(max_gamma(lattice, q, span[0]), 1))
