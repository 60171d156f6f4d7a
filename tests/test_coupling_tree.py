"""The coupling tree, computed from its definition, against the soundness page and accepted certificates."""

import json
from fractions import Fraction
from functools import cache
from math import log
from pathlib import Path
from random import Random

import pytest

import verifier
from tests import oracle
from tests.test_oracle_mu import LATTICES
from verifier.checker import mixing
from verifier.checker.replay import read_certificate
from verifier.checker.schema import OneStep, See, Split, Trivial

CERTIFICATES = Path(__file__).parent.parent / "certificates"
SHIPPED = [
    path.relative_to(CERTIFICATES).as_posix()
    for path in sorted([*CERTIFICATES.glob("*.json"), *CERTIFICATES.glob("paper/q[3-6].json")])
    if path.stat().st_size < 10**5 and json.loads(path.read_bytes())["claim"]["kind"] == "mixing"
]
SEARCHED = {  # the least λ that is proved for q = 3, low enough for two steps wherever they are cheap
    "square": "0.39",
    "honeycomb": "0.13",
    "kagome": "0.32",
    "triangular": "0.58",
    "cubic": "0.62",
    "diced": "0.4",
    "square-octagon": "0.13",
}

every_lattice = pytest.mark.parametrize("name", LATTICES)
every_certificate = pytest.mark.parametrize("source", [*SEARCHED, *SHIPPED])


@cache
def outline(source: str) -> mixing.Outline:
    if source in SEARCHED:
        proof = verifier.prove(3, (SEARCHED[source], 1), lattice=LATTICES[source], workers=verifier.Workers(1))
        return proof.theorem.finding.proof
    root = read_certificate((CERTIFICATES / source).read_bytes(), source)
    return mixing.outline(root["claim"], root["proof"])


def random_pair(random: Random, lattice, q: int, size: int) -> oracle.TreePair:
    """Half of the regions hold all the children, and half of the boundaries use few spins, as bad ones do."""
    while True:
        w, f = random.choice(lattice.edges)
        start = [f, *oracle.after(lattice, w, f)][: random.choice([1, size])]
        cells = oracle.random_cells(random, lattice, size, start, w)[1]
        if not set(lattice.neighbours(w)) <= set(cells):
            palette = random.choice([range(q + 1), random.choices(range(1, q + 1), k=3)])
            return oracle.random_tree_pair(random, lattice, q, w, cells, palette)


def children(X: oracle.TreePair, order, spins) -> list[oracle.TreePair]:
    return [X.child(order[:i], cell, *spins) for i, cell in enumerate(order)]


def turn(X: oracle.TreePair, matrix, s) -> oracle.TreePair:
    def move(cell):
        offset = [x - y for x, y in zip(cell, X.cells[0], strict=True)]
        return tuple(t + sum(map(int.__mul__, row, offset)) for t, row in zip(s[1], matrix, strict=True))

    boundary = {(move(u), move(cell)): spin for (u, cell), spin in X.boundary.items()}
    image = X._replace(w=move(X.w), cells=tuple(map(move, X.cells)), boundary=boundary)
    assert image.s == s
    return image


def follow(band, X: oracle.TreePair, reference) -> tuple:
    """Where the pair ends: its image in that frame, the case, the value, and the cells known absent."""
    state = band.states[reference.name]
    X, case = turn(X, reference.matrix, state.pattern.s), state.proof
    assert state.pattern.present <= set(X.cells)
    assert state.pattern.absent.isdisjoint(X.cells)
    known_absent = set(state.pattern.absent)
    while isinstance(case, Split):
        known_absent |= {case.cell} - set(X.cells)
        case = case.present if case.cell in X.cells else case.absent
    return follow(band, X, case.state) if isinstance(case, See) else (X, case, state.value, known_absent)


def possible(lattice, s, known_absent, entries) -> dict:
    """Which entry of a case's list belongs to which child."""
    return dict(zip([u for u in oracle.after(lattice, *s) if u not in known_absent], entries, strict=True))


def root(band, X: oracle.TreePair):
    return band.roots[X.lattice.edges.index(X.s)]


def samples(source: str, count: int, configurations: int):
    """(argument, λ, pair) for every band, mostly at its left end, where it is tightest."""
    read, random = outline(source), Random(source)
    most = int(log(configurations, read.q))
    for argument in read.arguments:
        a, b = argument.band.λ
        for n in range(count if argument.band.states else 2):
            λ = a if n % 3 < 2 else a + (b - a) * random.randint(1, 4) / 4
            yield (argument, λ, random_pair(random, read.lattice, read.q, random.randint(3, most) if n % 2 else most))


@every_lattice
def test_the_descendants_of_a_tree_pair_are_tree_pairs(name):
    random = Random(name)
    for _ in range(40):
        X = random_pair(random, LATTICES[name], 5, 25)
        while order := random.choice(X.orders()):
            X = random.choice(children(X, order, random.sample(range(1, 6), 2)))
            assert X.is_tree_pair()
            assert X.boundary.keys() == set(oracle.boundary_edges(X.lattice, X.cells, X.s))


@every_lattice
def test_the_tree_bounds_the_total_variation(name):
    """Lemma A, with all the cells at distance d or more for Λ."""
    random, lattice, sharpest = Random(name), LATTICES[name], 0
    for q, λ in [(2, Fraction(1, 3)), (3, Fraction(1, 9)), (4, Fraction(2, 5)), (lattice.degree + 1, Fraction(0))] * 2:
        X, memo = random_pair(random, lattice, q, min(6, int(log(3000, q)))), {}
        distance = oracle.distances(lattice, X.cells, X.cells[:1])
        for d in set(distance.values()):
            far = [cell for cell in X.cells if distance[cell] >= d]
            influence = oracle.total_variation(lattice, X.cells, q, *X.both(), λ, far)
            assert influence <= X.gamma(λ, d, memo)
            sharpest = max(sharpest, influence / X.gamma(λ, d, memo) if d > 1 and influence else 0)
    assert sharpest > 0.7


def test_the_searched_certificates_use_every_rule():
    arguments = [argument for source in SEARCHED for argument in outline(source).arguments]
    assert {o.plan is None for argument in arguments for o in argument.obligations} == {True, False}
    assert "one-cell" in {argument.band.rule for argument in arguments}


@every_certificate
def test_the_tree_obeys_the_certified_bound(source):
    """Γ_d ≤ C·v·ρ^d, with the value of the state at which the pair ends."""
    for argument, λ, X in samples(source, 3, 7000):
        band, memo = argument.band, {}
        v = follow(band, X, root(band, X))[2] if band.states else 1
        assert argument.η * band.rate >= 2 * (X.lattice.degree - 1) * argument.C * v
        for d in (1, 2, 3):
            assert X.gamma(λ, d, memo) <= argument.C * v * band.rate**d


@every_certificate
def test_the_induction_step_holds_on_the_tree_itself(source):
    """C makes the last test slack. This one has no constant: the values that a pair's descendants really
    end at, weighted by the probabilities of the tree, are at most ρ or ρ² times its own.
    """
    for argument, λ, start in samples(source, 10, 20000):
        band, lattice = argument.band, start.lattice
        if not band.states:
            assert start.gamma(λ, 1) * (lattice.degree - 1) <= band.rate
            continue
        X, case, v, absent = follow(band, start, root(band, start))
        if isinstance(case, Trivial):
            assert not X.orders()[0]
        elif isinstance(case, OneStep):
            references, below = (possible(lattice, X.s, absent, case.children), children(X, X.orders()[0], (1, 2)))
            total = sum(follow(band, Y, references[Y.cells[0]])[2] for Y in below)
            assert X.gamma(λ, 1) <= band.lemmas[case.lemma.name].bound
            assert X.gamma(λ, 1) * total <= band.rate * v
        else:
            lists, W = possible(lattice, X.s, absent, case.grandchildren), {}
            for Y in children(X, X.orders()[0], (1, 2)):
                references = possible(lattice, Y.s, absent, lists[Y.cells[0]])
                below = children(Y, Y.orders()[0], (1, 2))
                W[Y.cells[0]] = sum(follow(band, Z, references[Z.cells[0]])[2] for Z in below)
            orders, memo = {order for plan in case.plans for order in (plan.order, plan.order[::-1])}, {}
            assert all(order in X.orders() for order in orders)
            level = sum(
                p * min(sum(Y.gamma(λ, 1, memo) * W[Y.cells[0]] for Y in children(X, order, spins)) for order in orders)
                for spins, p in X.disagreements(λ).items()
            )
            assert level <= band.rate**2 * v
