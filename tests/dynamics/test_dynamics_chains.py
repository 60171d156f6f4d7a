"""Transition matrices are read from the samplers' own loops, by giving them every outcome of the variates."""

import math
import random
from collections import Counter
from fractions import Fraction
from itertools import product

import networkx
import numpy as np
import pytest
from dynamics_oracle import Case, fit, random_case, rectangle
from flint import fmpq

from verifier.checker.ferro import graphs
from verifier.checker.ferro.swendsen_wang import transitions
from verifier.dynamics import Graph, from_networkx, heat_bath, load_system, random_regular, sample, sample_graph
from verifier.dynamics.clusters import cluster_step
from verifier.dynamics.sampling import ERGODIC, STUCK, state_of
from verifier.model.errors import Malformed, Unfinished
from verifier.model.lattice_file import STANDARD

# On the 2 × 2 square at q = 5, each cell of FROZEN sees all four other spins.
FROZEN, FREEZING = np.array([1, 2, 3, 4]), [3, 4, 5, 1, 5, 2, 5, 5]


def require_balance(P, weights):
    for σ, row in P.items():
        assert sum(row.values()) == 1
        assert all(weights[σ] * p == weights[τ] * P[τ][σ] for τ, p in row.items())


@pytest.mark.parametrize("tabulated", [True, False])
@pytest.mark.parametrize("λ", ["0", "1/2", "2"])
def test_glauber_has_the_heat_bath_matrix(λ, tabulated):
    case = Case("triangular", [(0, 0), (1, 0), (1, 1)], 3, [1] + [0] * 10 + [2])
    weights, weight, P = case.weights(λ), float(Fraction(λ)), {}
    table = heat_bath.tabulate(3, 6, weight) if tabulated else np.empty((0, 4))
    neighbours = case.system.neighbours.astype(np.uint32)
    for σ in weights:
        P[σ], expected = Counter(), Counter()
        for v in range(3):
            options = [τ for c in (1, 2, 3) if (τ := (*σ[:v], c, *σ[v + 1 :])) in weights]
            law = {τ: weights[τ] / sum(map(weights.get, options)) for τ in options}
            expected.update({τ: p / 3 for τ, p in law.items()})
            grid = 5 * math.lcm(*(p.denominator for p in law.values()))
            for k in range(grid):
                state = state_of(np.array(σ), 3)
                heat_bath.site_steps(state, neighbours, weight, table, np.array([(v + (k + 0.5) / grid) / 3]))
                P[σ][tuple(state[:3].tolist())] += Fraction(1, 3 * grid)
        assert P[σ] == expected
    require_balance(P, weights)


@pytest.mark.parametrize(("q", "λ"), [(3, "0"), (2, "1/3"), (2, "2")])
def test_block_dynamics_has_the_heat_bath_matrix(q, λ):
    """A block's step takes any number of variates, so the exact matrix is compared with frequencies."""
    case = Case("triangular", rectangle(2, 2) + [(2, 1)], q, lambda count: [1] + [0] * (count - 1))
    weights, P, rng = case.weights(λ), {}, np.random.default_rng(3)
    for σ in weights:
        P[σ] = Counter()
        for cell in case.cells:
            fixed = [v for v, u in enumerate(case.cells) if u not in (cell, *case.lattice.neighbours(cell))]
            options = [τ for τ in weights if all(τ[v] == σ[v] for v in fixed)]
            P[σ].update({τ: weights[τ] / sum(map(weights.get, options)) / 5 for τ in options})
    require_balance(P, weights)
    chain = heat_bath.blocks(case.system, float(Fraction(λ)), 1)
    for σ in list(weights)[::9]:
        states = np.tile(state_of(np.array(σ), q), (4000, 1))
        for state in states:
            chain(state, 1, rng)
        assert fit(states[:, :5], P[σ]) > 1e-3


def test_swendsen_wang_has_the_checkers_matrix():
    edges, q, B = [(0, 1), (1, 2), (2, 0), (2, 3), (3, 2), (1, 1)], 2, 3
    states, P = list(product((1, 2), repeat=4)), {}
    for σ in states:
        P[σ] = Counter()
        for kept, fresh in product(product((True, False), repeat=6), states):
            state, uniforms = state_of(np.array(σ), q), np.where(kept, 0.66, 0.67)
            cluster_step(state, np.array(edges, np.uint32), 1 - 1 / B, uniforms, np.array(fresh, np.uint32))
            P[σ][tuple(state[:4].tolist())] += Fraction(2 ** sum(kept), 3**6 * 16)
    expected = transitions(q, fmpq(B), graphs.Graph(4, edges))
    assert [[str(P[σ][τ]) for τ in states] for σ in states] == [list(map(str, row)) for row in expected]
    require_balance(P, {σ: B ** sum(σ[u] == σ[v] for u, v in edges) for σ in states})


def test_clusters_are_the_connected_components():
    graph, rng = random_regular(3, 2000, 1), np.random.default_rng(4)
    for keep in (0.3, 0.5, 0.8):
        state, uniforms = np.ones(2000, np.uint16), rng.random(3000)
        cluster_step(state, graph.edges, keep, uniforms, np.arange(2000, dtype=np.uint32))
        kept = networkx.empty_graph(2000)
        kept.add_edges_from(graph.edges[uniforms < keep].tolist())
        assert all(set(state[list(part)]) == {max(part)} for part in networkx.connected_components(kept))


@pytest.mark.parametrize("lattice", STANDARD)
@pytest.mark.parametrize(
    ("λ", "options"),
    [
        ("1/3", {}),
        ("1/3", {"method": "glauber", "sweeps": 15}),
        ("1/3", {"method": "block", "sweeps": 4}),
        ("1/3", {"radius": 3, "sweeps": 3}),
        ("3/2", {"method": "swendsen-wang", "sweeps": 6}),
    ],
)
def test_samples_fit_the_exact_law(lattice, λ, options):
    case = random_case(random.Random(lattice), lattice, 3, 5)
    samples = sample(case.system, λ, 5000, 1, **options)
    assert fit(samples.spins, case.weights(λ)) > 1e-3
    assert fit(samples.spins, case.weights(Fraction(λ) * 4 / 3)) < 1e-3
    energies = case.energies()
    assert samples.monochromatic.tolist() == [energies[tuple(σ)] for σ in samples.spins.tolist()]


@pytest.mark.parametrize("λ", ["0", "1/4"])
def test_glauber_fits_the_exact_law_with_many_spins(λ):
    case = Case("cubic", [(0, 0, 0), (1, 0, 0)], 13, [1, 1, 2, 13, 0, 13, 5, 5, 5, 6])
    assert fit(sample(case.system, λ, 8000, method="glauber", sweeps=8).spins, case.weights(λ)) > 1e-3


def test_swendsen_wang_fits_the_exact_law_on_a_graph():
    graph = from_networkx(networkx.house_graph())
    weights = {σ: 2 ** sum(σ[u] == σ[v] for u, v in graph.edges) for σ in product((1, 2, 3), repeat=5)}
    assert fit(sample_graph(graph, 3, 2, 5000, sweeps=6).spins, weights) > 1e-3


def test_the_default_is_right_where_glauber_freezes():
    ring = [(0, 1), (1, 1), (1, 0), (0, 0)]
    case = Case("square", ring, 5, FREEZING)
    weights = case.weights(0)
    stuck = sample(case.system, 0, 50, method="glauber", start=FROZEN)
    assert stuck.law == STUCK and (stuck.spins == FROZEN).all() and len(weights) > 1
    default, chain = sample(case.system, 0, 4000), sample(case.system, 0, 4000, start=FROZEN, sweeps=10)
    assert default.exact and (chain.method, chain.law) == ("block", ERGODIC)
    assert fit(default.spins, weights) > 1e-3 and fit(chain.spins, weights) > 1e-3


def test_the_default_never_runs_a_chain_that_may_be_stuck():
    with pytest.raises(Unfinished, match="may not reach"):
        sample(load_system("30x30", 4), 0, sweeps=5)
    assert sample(load_system("30x30", 4), 0, sweeps=5, method="block").law == STUCK
    assert sample(load_system("30x30", 6), 0, sweeps=5).method == "glauber"


@pytest.mark.parametrize("method", ["auto", "exact", "glauber", "block"])
def test_no_colouring_and_seeds(method):
    with pytest.raises(Malformed, match="no proper colouring"):
        sample(load_system("1x1", 4, boundary="1,2,3,4"), 0, method=method)
    a, b, c = (sample(load_system("8x8", 6), 0, 2, seed, method=method).spins for seed in (1, 1, 2))
    assert (a == b).all() and (a != c).any()


@pytest.mark.parametrize("simple", [False, True])
def test_random_regular_graphs(simple):
    graph = random_regular(5, 30, 2, simple)
    assert (np.bincount(graph.edges.ravel()) == 5).all()
    assert (graph.edges == random_regular(5, 30, 2, simple).edges).all()
    assert (len({frozenset(edge) for edge in graph.edges.tolist() if edge[0] != edge[1]}) == 75) == simple


def test_a_graph_with_an_unknown_vertex_is_refused():
    with pytest.raises(Malformed):
        Graph(2, np.array([[0, 2]]))
