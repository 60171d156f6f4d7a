"""Moments, reductions, the chain and the broadcast, against brute force."""

import math
import random
from collections import Counter
from fractions import Fraction as Fr
from itertools import product

import mpmath
import networkx as nx
import numpy as np
import opt_einsum
import pytest

from verifier import ferromagnet as ferro
from verifier.model.errors import Malformed

TRIANGLE = nx.cycle_graph(3, create_using=nx.DiGraph)


def matchings(points):
    if not points:
        yield ()
    for k in range(1, len(points)):
        for rest in matchings(points[1:k] + points[k + 1 :]):
            yield ((points[0], points[k]), *rest)


def colourings(q, graph):
    """Each colouring, with its number of monochromatic edges."""
    edges = list(graph.edges())
    for colours in product(range(q), repeat=len(graph)):
        of = dict(zip(graph, colours, strict=True))
        yield of, sum(of[u] == of[v] for u, v in edges)


def Z(q, graph, B):
    return sum(B**same for _, same in colourings(q, graph))


def random_multigraph(seed, vertices, edges):
    source, graph = random.Random(seed), nx.empty_graph(vertices, create_using=nx.MultiDiGraph)
    graph.add_edges_from((source.randrange(vertices), source.randrange(vertices)) for _ in range(edges))
    return graph


@pytest.mark.parametrize(
    ("matrix", "degree", "sizes"),
    [
        (ferro.potts_matrix(3, 2), 3, (2, 1, 1)),
        (ferro.potts_matrix(3, "7/3"), 4, (1, 0, 2)),
        (ferro.potts_matrix(3, 0), 4, (1, 1, 1)),
        (ferro.potts_matrix(2, 3), 5, (2, 0)),
        ([[6, 2], [2, 5]], 3, (2, 2)),
        ([[Fr(1, 2), 1, 0], [1, 0, 3], [0, 3, Fr(7, 5)]], 3, (1, 2, 1)),
    ],
)
def test_moments_against_all_matchings(matrix, degree, sizes):
    n = sum(sizes)
    graphs = Counter(tuple(sorted(m)) for m in matchings([v for v in range(n) for _ in range(degree)]))
    spins = [s for s in product(range(len(sizes)), repeat=n) if all(s.count(i) == k for i, k in enumerate(sizes))]
    sums = {g: sum(math.prod(matrix[s[u]][s[v]] for u, v in g) for s in spins) for g in graphs}
    figures = ferro.moments(matrix, degree, sizes).figures
    for power, name in enumerate(("first", "second"), 1):
        assert Fr(figures[name]) == Fr(sum(graphs[g] * sums[g] ** power for g in graphs), graphs.total())


@pytest.mark.parametrize(
    ("sizes", "first", "second"), [((2, 1, 1), "4736/77", "2217856/385"), ((1, 1, 0), "28/5", "40")]
)
def test_moments_at_the_test_points(sizes, first, second):
    assert ferro.moments(ferro.potts_matrix(3, 2), 3, sizes).figures == {"first": first, "second": second}


def test_conditioning_constants():
    uniform = ferro.conditioning(3, 3, 2).figures["phases"]["uniform"]
    assert uniform["exact"] == {"C_squared": str(Fr(64, 49) ** 2), "K_squared": "432/25"}
    assert uniform["cycles"][2] == {"length": 3, "mean": "4/3", "delta": ["1/32", "1/32"]}
    assert ferro.conditioning(3, 3, 4).figures["phases"]["ordered"]["exact"]["C_squared"] == "531441/123823"
    assert list(ferro.conditioning(7, 5, "B_o").figures["phases"]) == ["uniform", "ordered"]


@pytest.mark.parametrize(("B", "phase", "sizes"), [(2, "uniform", (200, 200, 200)), (4, "ordered", (480, 60, 60))])
def test_K_is_the_limit_of_the_first_moment(B, phase, sizes):
    first, n = Fr(ferro.moments(ferro.potts_matrix(3, B), 3, sizes, 1).figures["first"]), sum(sizes)
    energy = float(ferro.phases(3, 3, B).interval("free_energy")[0])
    ratio = math.log(first.numerator) - math.log(first.denominator) - n * energy + math.log(2 * math.pi * n)
    assert ratio == pytest.approx(float(ferro.conditioning(3, 3, B).interval(f"{phase}_ln_K")[0]), abs=0.01)


def test_C_is_the_limit_of_the_ratio_of_moments():
    ising = ferro.potts_matrix(2, 2)
    small, large = (
        math.log(Fr(figures["second"]) / Fr(figures["first"]) ** 2)
        for figures in (ferro.moments(ising, 3, (n, n)).figures for n in (10, 20))
    )
    limit = ferro.fixpoints(ising, 3).interval("fixpoints", 0, "constants", "ln_C")[0]
    assert 2 * large - small == pytest.approx(float(limit), abs=0.002)  # the error is of order 1/n


def test_gadget_at_the_test_point():
    figures = ferro.gadget(3, 3, 4, TRIANGLE, seed=None, count=True).figures
    assert [row["weight"] for row in figures["table"]] == ["5673078", "1550583"]
    assert (figures["Z_G"], figures["Z_HG"]) == ("26322732", "149692595743000057275594")
    assert figures["ideal"] == ["6939/32"] * 2
    assert Fr(figures["Z_H"][0]) == Z(3, TRIANGLE, Fr(10, 7)) == Fr(6939, 32) / Fr(7, 4) ** 3


@pytest.mark.parametrize("seed", range(3))
def test_gadget_sums_by_brute_force(seed):
    result = ferro.gadget(3, 3, 5, nx.MultiDiGraph([(0, 0)]), seed=seed, count=True)
    G, HG = ferro.gadget_graphs(result)
    assert (int(result.figures["Z_G"]), int(result.figures["Z_HG"])) == (Z(3, G, 5), Z(3, HG, 5))


def test_gadget_with_several_terminals_by_tensor_contraction():
    result = ferro.gadget(3, 3, 5, nx.DiGraph([(0, 1), (0, 2), (1, 2), (2, 0)]), n=2, seed=5, count=True)
    matrix = np.ones((3, 3)) + 4 * np.eye(3)
    operands = [part for edge in ferro.gadget_graphs(result)[1].edges() for part in (matrix, edge)]
    assert opt_einsum.contract(*operands, (), optimize="greedy") == pytest.approx(int(result.figures["Z_HG"]))


@pytest.mark.parametrize(("degree", "depth"), [(3, 1), (3, 4), (5, 2), (4, 3)])
def test_gadget_shape(degree, depth, tmp_path):
    H = nx.petersen_graph()
    G, HG = ferro.gadget_graphs(ferro.gadget(4, degree, 9, H, n=40, k=3, depth=depth))
    terminals = nx.get_node_attributes(G, "terminal")
    assert Counter(terminals.values()) == {"+": 3, "-": 3}
    assert all(G.degree[v] == degree - (v in terminals) for v in G)
    assert len(G) == 2 * (40 + 3 * sum((degree - 1) ** level for level in range(depth + 1)))
    between = [(u // len(G), v // len(G)) for u, v in HG.edges() if u // len(G) != v // len(G)]
    assert sorted(between) == sorted(H.edges)
    readers = {
        "graphml": nx.read_graphml,
        "gml": nx.read_gml,
        "txt": lambda p: nx.read_edgelist(p, create_using=nx.MultiGraph),
    }
    for suffix, read in readers.items() if depth == 1 else [("txt", readers["txt"])]:
        ferro.write_graph(HG, tmp_path / f"graph.{suffix}")
        copy = read(tmp_path / f"graph.{suffix}")
        assert nx.is_bipartite(copy) and copy.size() == HG.size() and max(dict(copy.degree).values()) == degree


def test_too_few_terminals():
    with pytest.raises(Malformed, match="k must be at least 3"):
        ferro.gadget(3, 3, 4, nx.star_graph(3), k=2)


def test_subdivided_triangle():
    assert [ferro.subdivision(k, TRIANGLE).figures["colourings"] for k in (3, 5)] == ["66", "4100"]


@pytest.mark.parametrize("seed", range(6))
def test_subdivision_by_brute_force(seed):
    k, graph = 3 + seed % 2, random_multigraph(seed, 4 - seed % 2, 4)
    figures = ferro.subdivision(k, graph).figures
    assert int(figures["colourings"]) == Z(k, ferro.subdivided_graph(graph), 0)
    assert Fr(figures["Z"]) == Z(k, graph, Fr(k - 1, k - 2))


def test_least_degree_for_colourings():
    assert [ferro.colourings(k).figures["least_degree"] for k in (3, 4, 5)] == [5, 9, 14]
    assert not ferro.colourings(4, 8).figures["holds"] and not ferro.colourings(4, 8).theorem.finding.consequences
    for k in range(3, 40):
        least = ferro.colourings(k).figures["least_degree"]
        assert [(k - 1) / (k - 2) > (k - 2) / ((k - 1) ** (1 - 2 / D) - 1) for D in (least - 1, least)] == [
            False,
            True,
        ]
        assert (least - 1) / (2 * math.log(least - 1)) < k  # Corollary 3


def test_least_q_for_torpid_mixing():
    found = [ferro.torpid(degree).figures for degree in range(3, 11)]
    assert [one["least_q"] for one in found] == [5, 5, 5, 5, 6, 6, 6, 6]
    assert [one["theorem_5_q"] for one in found] == [6, 6, 7, 7, 8, 8, 9, 9]
    figures = ferro.torpid(4, 5).figures
    assert (figures["E_m"], figures["E_u"]) == (["51/35"] * 2, ["6/7"] * 2)


@pytest.mark.parametrize("degree", [3, 7, 25, 300])
def test_the_torpid_condition_is_claim_25(degree):
    least = ferro.torpid(degree).figures["least_q"]
    assert least <= 2 * degree / mpmath.log(degree)
    for q in (least - 1, least, 3 * least):
        result = ferro.torpid(degree, q)
        B, E_m, E_u = (result.interval(name)[0] for name in ("B_o", "E_m", "E_u"))
        assert ((1 - 1 / B) * E_m > E_u) == result.figures["holds"] == bool(result.theorem.finding.consequences)


def test_chain_on_the_triangle():
    figures = ferro.chain(3, 4, TRIANGLE).figures
    assert (figures["Z"], figures["stay"]) == ("270", "257/864")


def test_chain_against_the_random_cluster_form():
    graph, B = random_multigraph(3, 3, 5), Fr(5, 2)
    edges, states = list(graph.edges()), [of for of, _ in colourings(3, graph)]
    expected = [[0] * 27 for _ in states]
    for kept in product((False, True), repeat=len(edges)):
        chosen = [edge for edge, keep in zip(edges, kept, strict=True) if keep]
        clusters = nx.empty_graph(3)
        clusters.add_edges_from(chosen)
        fits = [n for n, of in enumerate(states) if all(of[u] == of[v] for u, v in chosen)]
        for i, j in product(fits, fits):
            same = sum(states[i][u] == states[i][v] for u, v in edges)
            expected[i][j] += (B - 1) ** len(chosen) / B**same / 3 ** nx.number_connected_components(clusters)
    assert ferro.chain(3, B, graph).figures["transitions"] == [[str(p) for p in row] for row in expected]


def test_reconstruction_and_lemma_41():
    figures = ferro.reconstruction(3, 3, 4).figures
    assert figures["verdict"] == {"uniform": "undecided", "ordered": "non-reconstruction"}
    ordered = figures["phases"]["ordered"]
    t = {name[2:]: Fr(value[0]) for name, value in ordered["channel"].items()}
    T = [[t["11"], t["1j"], t["1j"]], [t["i1"], t["ii"], t["ij"]], [t["i1"], t["ij"], t["ii"]]]
    assert [[Fr(n, 18) for n in row] for row in ((16, 1, 1), (8, 8, 2), (8, 2, 8))] == T
    assert ordered["kappa"] == ["4/9"] * 2

    tree, R = nx.balanced_tree(2, 2), (4, 1, 1)
    states = list(colourings(3, tree))
    gibbs = [4**same * math.prod(R[of[leaf]] for leaf in range(3, 7)) for of, same in states]
    broadcast = [Fr(R[of[0]], 6) * math.prod(T[of[u]][of[v]] for u, v in tree.edges) for of, _ in states]
    total = sum(gibbs)
    assert broadcast == [Fr(weight, total) for weight in gibbs]


@pytest.mark.parametrize(
    ("B", "verdict"),
    [
        (2, {"uniform": "non-reconstruction"}),
        ("B_u", {"uniform": "non-reconstruction", "ordered": "undecided"}),
        ("B_o", {"uniform": "non-reconstruction", "ordered": "non-reconstruction"}),
    ],
)
def test_reconstruction_by_regime(B, verdict):
    assert ferro.reconstruction(7, 4, B).figures["verdict"] == verdict
