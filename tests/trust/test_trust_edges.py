"""The bounds on rounding and overflow of docs/soundness.md at their edges, against exact arithmetic."""

from dataclasses import replace
from fractions import Fraction
from itertools import product
from random import Random

import numpy as np
import pytest
from gmpy2 import mpq

from tests import oracle
from tests.trust import trust_sizes as sizes
from tests.trust.trust_corpus import BAND, by_potts, by_standalone, edited
from verifier.checker.document import Node
from verifier.checker.one_step import MuBound
from verifier.checker.schema import Reader
from verifier.checker.sweeps import Obligation
from verifier.checker.two_step import Plan, TwoStepBound
from verifier.model import kernels
from verifier.model.enclosure import Piece
from verifier.model.errors import Malformed
from verifier.model.lattice import Lattice
from verifier.model.lattice_file import standard
from verifier.model.region import Region
from verifier.model.sweep import Sweep

SQUARE = standard("square")
LINE = Lattice("line", ((1,),), (((0,), ((1,), (-1,))),), False, ())
DENSE = Lattice("dense", ((1,),), (((0,), tuple((n,) for n in range(-6, 7) if n)),), False, ())
LARGE, SMALL, HAIR = Fraction(2**30), Fraction(1, 2**30), Fraction(1, 10**1900)
BANDS = {
    "whole": (Fraction(0), Fraction(1)),
    "zero": (Fraction(0), Fraction(0)),
    "tiny": (HAIR, 2 * HAIR),
    "grid": (SMALL, SMALL),
    "third": (Fraction(1, 3), Fraction(1, 3) + HAIR),
    "wide": (Fraction(1, 7), Fraction(2, 7)),
    "top": (1 - HAIR, Fraction(1)),
}


def square(cells: list) -> Region:
    return Region(SQUARE, (0, 1), tuple(map(tuple, cells)))


def path(lattice: Lattice, length: int) -> Region:
    return Region(lattice, (-1,), tuple((n,) for n in range(length)))


LEMMAS = {
    "q = 1000": (path(LINE, 1), 1000),
    "q = 100": (square(sizes.block(1, 2)), 100),
    "64 variables": (path(LINE, 64), 3),
    "weights near 2^300": (path(LINE, 60), 8),
    "degree 12": (path(DENSE, 4), 3),
    "a block": (square(sizes.block(4, 5)), 2),
}


def some_rows(classes, count: int = 3) -> np.ndarray:
    """Boundaries of the whole window. The first has the spin 1 everywhere, and so the smallest weights."""
    random, rows = Random(0), np.zeros((count, classes.q), np.uint64)
    for n, slot in product(range(count), classes.group_slots):
        options = classes.options([slot])
        rows[n] |= options[random.randrange(len(options)) if n else options[:, 0].argmax()]
    return rows


def curve(points, u: mpq) -> mpq:
    return (1 - u) ** 2 * mpq(points[0]) + 2 * u * (1 - u) * mpq(points[1]) + u * u * mpq(points[2])


def stations(piece: Piece) -> list[tuple[mpq, mpq]]:
    """(u, λ) at the ends of a piece, and where the error of its quadratic is largest."""
    a, b = map(mpq, piece)
    return [(u, a + u * (b - a)) for u in ([mpq(0), mpq(1, 4), mpq(3, 4), mpq(1)] if a < b else [mpq(0)])]


@pytest.mark.parametrize("band", BANDS)
def test_a_piece_contains_its_band_and_its_nodes_are_exact(band):
    a, b = BANDS[band]
    piece = Piece.around(a, b)
    assert a - SMALL < piece.a <= a <= b <= piece.b < b + SMALL
    for side in (0, 1) * 11:
        left, middle, right, beyond = map(Fraction, piece.nodes)
        assert middle - left == right - middle == beyond - right
        assert piece.halves() in ([], [(left, middle), (middle, right)])
        piece = (piece.halves() or [piece] * 2)[side]
    assert not piece.halves()


@pytest.mark.parametrize("band", ["whole", "zero", "tiny", "third", "wide"])
@pytest.mark.parametrize("name", LEMMAS)
def test_control_points_bound_a_lemma(name, band):
    """The bound is μ itself at the left end of the first row, so that the exact form cancels to 0."""
    (window, q), piece = LEMMAS[name], Piece.around(*BANDS[band])
    loose = MuBound(window, q, Fraction(1))
    classes, circuit, rows = loose.classes, loose.circuit(len(window.cells)), some_rows(loose.classes, 2)
    exact = [(u, λ, classes.exact(circuit, rows, λ).T) for u, λ in stations(piece)]
    _, λ, (c, _) = exact[0]
    m = (1 - λ) * c[0] / ((1 + λ) * c[0] + sum(c[2:])) if c[0] else mpq(1, 3)
    bound = MuBound(window, q, Fraction(int(m.numerator), int(m.denominator)))
    points = Sweep(bound).excess(len(window.cells), rows, piece, piece.weights(bound.forms))
    for u, λ, weights in exact:
        for c, column in zip(weights, points.T, strict=True):
            G = (1 - λ) * c[0] - m * ((1 + λ) * c[0] + sum(c[2:]))
            assert curve(column, u) >= G
            assert u or curve(column, u) <= G + sum(c) / 10**8 + mpq(1, 2**399)


def extreme_plan(random: Random, order: tuple, wild: float) -> Plan:
    def triple(least: Fraction) -> list[Fraction]:
        ends = (SMALL, LARGE), (Fraction(0), HAIR, LARGE), (least, HAIR, LARGE)
        return [random.choice(x) if random.random() < wild else Fraction(random.randint(1, 30), 101) for x in ends]

    return Plan(0, order, [[[triple(-LARGE), triple(-LARGE)] for _ in range(2)] for _ in order], triple(Fraction(0)))


TWO_STEPS = {
    "q = 40": (path(LINE, 2), 40, ((1,),)),
    "two children": (square([[0, 0], [0, -1], [1, 0], [1, 1]]), 3, ((1, 0), (0, -1))),
    "weights near 2^300": (path(LINE, 60), 8, ((1,),)),
}


def exact_excess(outputs, λ, q: int, plan: Plan, W, K) -> mpq | None:
    """N − K·D by the oracle, from the exact weights."""
    c, triples = outputs[:q], iter(outputs[q:].reshape(-1, 3))
    table = {None: [[x] for x in c]}
    for j, i in product(range(2, q + 1), range(len(W))):
        (p_1, p_j, rest), p = next(triples), [[0]] * q
        p[0], p[j - 1], p[2 if j == 2 else 1] = [p_1], [p_j], [rest]
        table[j, i] = p
    ratio = oracle.two_step_ratio(table, λ, W, plan.inner, plan.outer)
    return None if ratio is None else (ratio - K) * (c[0] + λ * c[1] + sum(c[2:]))


@pytest.mark.parametrize("band", ["wide", "zero", "grid", "third", "top"])
@pytest.mark.parametrize("name", TWO_STEPS)
def test_control_points_bound_two_steps_with_parameters_at_their_limits(name, band, monkeypatch):
    """Where the kernel gives a finite bound, every denominator is positive and the bound is one."""
    monkeypatch.setattr(oracle, "Fraction", mpq)
    (window, q, order), piece, random = TWO_STEPS[name], Piece.around(*BANDS[band]), Random(name + band)
    exact, finite = [], 0
    for wild in (0, 0.05, 0.1, 0.2):
        plan = extreme_plan(random, order, wild)
        W = [random.choice([SMALL, 11 * LARGE]) if wild else Fraction(7, 3) for _ in order]
        K = random.choice([HAIR, LARGE]) if wild else Fraction(5, 7)
        bound = TwoStepBound(window, q, False, plan, W, K)
        rows, size = some_rows(bound.classes, 2), len(window.cells)
        exact = exact or [(u, λ, bound.classes.exact(bound.circuit(size), rows, λ).T) for u, λ in stations(piece)]
        points = Sweep(bound).excess(size, rows, piece, piece.weights(bound.forms)).T
        for (u, λ, weights), row in product(exact, np.flatnonzero(np.isfinite(points).all(axis=1))):
            assert curve(points[row], u) >= exact_excess(weights[row], λ, q, plan, W, K)
            finite += 1
    assert finite


def test_control_points_cover_weights_that_underflow():
    values = np.zeros((4, 1, kernels.LANES))  # a weight of 2^-1100 is 0 as a double
    upper = kernels.control_points(values, np.array([[0, 0]]), np.full((1, 6), 2.0**120), 1)
    assert upper.min() > 2.0**-600


@pytest.mark.parametrize(("excess", "holds"), [(-1.0, True), (-(2.0**-410), False), (np.nan, False), (np.inf, False)])
def test_one_more_cell_needs_a_sum_that_is_clearly_negative(excess, holds):
    rows, mask = np.zeros((1, 3), np.uint64), np.zeros(2, np.uint64)
    for point in range(3):
        table = np.full((3, 1, 3), -1.0)
        table[point] = excess
        assert len(kernels.extend(rows, rows, table, mask, np.ones((2, 1)))) == (not holds)


@pytest.mark.parametrize("a", [Fraction(0), HAIR, SMALL, Fraction(1, 3) + HAIR, 1 - HAIR], ids=range(5))
@pytest.mark.parametrize("q", [6, 1000])
def test_a_lemma_is_decided_exactly_however_long_its_numbers(q, a):
    m = (1 - a) / (q - 4 + 4 * a)  # Lemma 7 is attained
    lemma = Obligation("", (a, Fraction(1)), square([[0, 0]]), q, False, m)
    assert lemma.run(0, 1)[0] is None
    assert replace(lemma, bound=m * (1 - HAIR)).run(0, 1)[0].λ == a


@pytest.mark.parametrize(
    ("last", "past"),
    [
        ((path(LINE, 1), 1000), (path(LINE, 1), 1001)),
        ((path(LINE, 64), 3), (path(LINE, 65), 3)),
        ((path(LINE, 60), 8), (path(LINE, 61), 8)),
    ],
    ids=["q", "variables", "weights"],
)
def test_a_window_past_the_edge_is_refused(last, past):
    assert MuBound(*last, Fraction(1)).classes.q == last[1]
    with pytest.raises(Malformed, match="from 2 to 1,000" if past[1] > 1000 else "too large to enumerate"):
        MuBound(*past, Fraction(1))


@pytest.mark.parametrize(("length", "q"), [(64, 3), (60, 8)])
def test_the_longest_window_is_decided_by_its_farthest_edge(length, q):
    """On a path μ is largest with spin 1 or 2 at the far end, and a free end falls short of that."""
    λ = Fraction(0)
    c = [int(j != 1 + length % 2) for j in range(1, q + 1)]
    for _ in range(length - 1):
        c = [sum(c) - x for x in c]
    most = max(oracle.mu(c, λ), oracle.mu(c[::-1], λ), oracle.mu([c[-1], c[-1], *c[:-2]], λ))
    lemma = Obligation("", (λ, λ), path(LINE, length), q, False, most)
    assert most > Fraction(1, q - 1)
    assert lemma.run(0, 1)[0] is None
    assert replace(lemma, bound=most - HAIR).run(0, 1)[0]


@pytest.mark.parametrize(
    ("cells", "q", "reason"),
    [
        (sizes.block(1, 1), 1001, "from 2 to 1,000"),
        (sizes.block(7, 7), 3, "64 cells"),
        (sizes.block(1, 20), 7, "boundary classes"),
        (sizes.block(2, 2), 200, "products a boundary"),
    ],
)
def test_too_much_work_is_refused(cells, q, reason):
    status, message = by_potts(sizes.window(cells, q, str(1 / Fraction(10**6))))
    assert status == "malformed"
    assert reason in message


@pytest.mark.parametrize("checker", [by_potts, by_standalone])
@pytest.mark.parametrize("a", ["0", "1/3"])
def test_the_largest_q_and_degree_are_exact(checker, a):
    q, Δ, a = 10**18, 1000, Fraction(a)
    ρ = (Δ - 1) * (1 - a) / (q - Δ * (1 - a))
    claim = {"claim/q_min": q, "claim/degree": Δ, "claim/lambda/0": str(a), "proof/rate": str(ρ)}
    assert checker(edited("any-graph", claim)).status == "verified"
    assert checker(edited("any-graph", claim | {"claim/q_min": q - 1})).status == "rejected"


@pytest.mark.parametrize("checker", [by_potts, by_standalone])
@pytest.mark.parametrize("scale", [LARGE, SMALL / Fraction("0.476")], ids=["2^30", "2^-30"])
def test_values_may_reach_both_ends_of_their_range(checker, scale):
    def scaled(by: Fraction) -> bytes:
        values = {"any": by, "narrow": by * Fraction("0.476")}
        plain = {f"{BAND}/states/narrow/proof": {"lemma": ["cell", 0], "children": [["any", 0], ["any", 2]]}}
        bounds = {f"{BAND}/lambda/0": "0.7", f"{BAND}/lambda/1": "0.7", f"{BAND}/lemmas/cell/bound": "0.18"}
        changes = {f"{BAND}/states/{name}/value": str(value) for name, value in values.items()}
        return edited("square-two-step", changes | plain | bounds | {"claim/lambda/0": "0.7"})

    assert checker(scaled(scale)).status == "verified"
    assert checker(scaled(scale * (1 + HAIR if scale > 1 else 1 - HAIR))).status == "rejected"


def test_a_plan_may_have_the_least_β():
    triple = [str(SMALL), "0", "0"]
    plan = Node({"order": [[1, 0]], "inner": [[[triple] * 2] * 2], "outer": triple}, "plan")
    assert Reader(SQUARE).plan(plan, 0).outer == (SMALL, 0, 0)
