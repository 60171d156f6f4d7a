"""Random gadgets and the graphs of the two reductions."""

import random
from collections import Counter

from verifier.checker.document import Node
from verifier.checker.ferro import inputs
from verifier.checker.ferro.graphs import Graph, read_graph
from verifier.checker.ferro.reductions import build_gadget, colouring_count, compose, gadget_shape, is_hard, subdivide
from verifier.ferromagnet.certified import DIGITS, Certified, Json, arguments, certify, least
from verifier.ferromagnet.formats import NxGraph, graph_data
from verifier.ferromagnet.potts import at_point
from verifier.model.errors import Malformed
from verifier.model.numbers import Number


def gadget(
    q: int,
    degree: int,
    B: Number,
    graph: NxGraph | None = None,
    *,
    n: int = 1,
    k: int | None = None,
    depth: int = 1,
    seed: int | None = 0,
    count: bool = False,
    digits: int = DIGITS,
) -> Certified:
    """The gadget G(n, k, depth) and H^G, for H = `graph` with its edges directed as it lists them.

    k defaults to the least that H allows. With `seed=None` the matchings are cyclic shifts, not random.
    `count` adds the exact Z(G) and Z(H^G), which only small instances allow.
    """
    H: Json = {"vertices": 1, "edges": []} if graph is None else graph_data(graph)
    taken: Counter[tuple[int, int]] = Counter()
    slots = []
    for u, v in H["edges"]:
        slots.append((taken[u, 0], taken[v, 1]))
        taken.update([(u, 0), (v, 1)])
    needed = max(taken.values(), default=1)
    k = needed if k is None else k
    given = arguments("gadget", degree=degree, n=n, k=k, depth=depth)
    gadget_shape(given, inputs.degree(given["degree"], inputs.MAX_DEGREE_AT_B))
    if k < needed:
        raise Malformed(f"k: H has a vertex with {needed} edges in one direction, so k must be at least {needed}")
    half = n + k * (degree - 1) ** depth
    matchings = [[(u + shift) % half for u in range(half)] for shift in range(degree)]
    if seed is not None:
        source = random.Random(seed)
        for matching in matchings:
            source.shuffle(matching)
    shape = {"n": n, "k": k, "depth": depth, "matchings": matchings}
    # Z_H(B*) is wanted to a number of places, however large it is.
    spare = count * (H["vertices"] * len(str(q)) + len(H["edges"]) * len(str(B)))
    joins = [[a, k + b] for a, b in slots]
    return at_point("gadget", q, degree, B, digits, spare, gadget=shape, graph=H, joins=joins, count=count)


def multigraph(graph: Graph, sides: list[int]) -> NxGraph:
    import networkx

    result = networkx.MultiGraph()
    result.add_nodes_from((v, {"bipartite": side}) for v, side in enumerate(sides))
    result.add_edges_from(graph.edges)
    return result


def gadget_graphs(result: Certified) -> tuple[NxGraph, NxGraph]:
    """G and H^G, exactly as the checker built them. The terminals of G have `terminal` "+" or "-"."""
    claim = Node(result.theorem.claim, "claim")
    built, H = build_gadget(claim["gadget"], claim["degree"].value), read_graph(claim["graph"])
    G = multigraph(built.graph, built.sides)
    for v in built.terminals:
        G.nodes[v]["terminal"] = "+-"[built.sides[v]]
    return G, multigraph(compose(claim["joins"], H, built), built.sides * H.size)


def colourings(k: int, degree: int | None = None) -> Certified:
    """The least Δ from which the reduction shows k-colourings hard, and whether this degree is one."""
    claim = arguments("colourings", k=k, degree=degree)
    colouring_count(claim["k"])
    return certify(claim, {"least_degree": least(lambda n: is_hard(k, n))})


def subdivision(k: int, graph: NxGraph) -> Certified:
    """The proper k-colourings of the subdivided graph, beside the Potts sum that counts them."""
    return certify(arguments("subdivision", k=k, graph=graph_data(graph)), {})


def subdivided_graph(graph: NxGraph) -> NxGraph:
    """The graph with a new vertex on every edge."""
    plain = read_graph(Node(graph_data(graph), "graph"))
    return multigraph(subdivide(plain), [0] * plain.size + [1] * len(plain.edges))
