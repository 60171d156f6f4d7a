"""The sweep reports exactly the classes that fail, however its work is cut into batches."""

from fractions import Fraction
from functools import cache

import numpy as np
import pytest

from tests import oracle
from verifier.checker.one_step import MuBound
from verifier.formats.boundary import from_groups
from verifier.model import classes, kernels, sweep
from verifier.model.lattice_file import standard
from verifier.model.region import Region
from verifier.model.sweep import Sweep

SQUARE, HAIR = standard("square"), Fraction(1, 10**30)
WINDOWS = {
    "a path": Region(standard("honeycomb"), (0, -1), ((0, 0), (1, 1), (2, 1))),
    "one cell": Region(SQUARE, (0, 1), ((0, 0),)),
    "a cell apart": Region(SQUARE, (0, 1), ((0, 0), (3, 0))),
}


def weights(window: Region, q: int, boundary: dict, λ: Fraction) -> tuple[Fraction, ...]:
    c = oracle.weights(window.lattice, window.cells, q, boundary, λ)
    return *c[:2], *sorted(c[2:])


def mu_1(c: tuple[Fraction, ...], λ: Fraction) -> Fraction:
    return oracle.mu([c[0], 0, *c[2:]], λ)


@cache
def scores(window: Region, q: int, λ: Fraction) -> dict:
    """Every edge of these windows is lone, so the sweep may skip the free spin."""
    every = oracle.boundaries(window.lattice, window.cells, window.s, q)
    distinct = {tuple(sorted((e[1], j) for e, j in B.items())): B for B in every if all(B.values())}
    return {c: mu_1(c, λ) for c in (weights(window, q, B, λ) for B in distinct.values())}


def suspects(bound: MuBound, a: Fraction, b: Fraction) -> list[tuple[tuple, Fraction]]:
    """The oracle's weights of each suspect, at the λ that comes with it."""
    found = bound.classes
    return [
        (weights(found.window, found.q, from_groups(found.groups, found.spins(row)), Fraction(λ)), Fraction(λ))
        for rows, λ in Sweep(bound).suspects(a, b)
        for row in rows
    ]


@pytest.mark.parametrize("size", [None, 1, 7])
@pytest.mark.parametrize("rank", [0, 5, -1])
@pytest.mark.parametrize(("name", "q"), [("one cell", 4), ("a path", 3), ("a cell apart", 2)])
def test_the_suspects_at_one_point_are_the_classes_that_fail(name, q, rank, size, monkeypatch):
    for module, limit in [(classes, "CHUNK"), (sweep, "CHUNK"), (sweep, "BLOCK"), (sweep, "BATCH")] * bool(size):
        monkeypatch.setattr(module, limit, size)
    λ = Fraction(3, 8)
    table = scores(WINDOWS[name], q, λ)
    levels = sorted(set(table.values()), reverse=True)
    m = levels[min(rank, len(levels) - 1)] - HAIR
    found = {c for c, _ in suspects(MuBound(WINDOWS[name], q, m), λ, λ)}
    assert found == {c for c, score in table.items() if score > m}


def test_a_suspect_comes_with_a_point_at_which_it_fails_or_nearly_does():
    """With the boundary 1, 2, 2, μ rises from 0 and passes this bound inside the band."""
    m = Fraction(1, 30)
    found = suspects(MuBound(WINDOWS["one cell"], 6, m), Fraction(0), Fraction(1, 4))
    assert any(λ > 0 for _, λ in found)
    assert all(mu_1(c, λ) > m - Fraction(1, 10**5) for c, λ in found)


def test_the_fields_of_one_more_cell_are_moved_outward(monkeypatch):
    """By the factor 1 ± 2⁻³⁰ of docs/soundness.md, less their own rounding."""
    extend, tables, ends = kernels.extend, [], (Fraction(1, 4), Fraction(1, 4) + Fraction(1, 2**30))
    monkeypatch.setattr(kernels, "extend", lambda *given: tables.append(given[-1]) or extend(*given))
    assert suspects(MuBound(WINDOWS["a cell apart"], 2, Fraction(1, 2)), *ends)
    for powers, λ, sign in zip(tables[-1], ends, (-1, 1), strict=True):
        moved = [float(Fraction(x) / λ**n - 1) for n, x in enumerate(powers[: kernels.HARD])]
        assert np.array(moved) * 2**30 == pytest.approx(sign, rel=1e-4)
