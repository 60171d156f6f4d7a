"""The reductions of Section 9: to the Potts model on bipartite graphs of degree Δ, and on to colourings."""

from dataclasses import dataclass
from math import perm
from typing import Any

from flint import fmpq

from verifier.checker.document import Node
from verifier.checker.ferro import inputs
from verifier.checker.ferro.graphs import MAX_VERTICES, Budget, Factor, Graph, partition, read_graph, sweep
from verifier.checker.ferro.outcome import Outcome
from verifier.checker.ferro.phases import Diagram, diagram, regime
from verifier.checker.ferro.reals import Digits, Real
from verifier.checker.ferro.thresholds import above_B_o

MAX_K = 1000
MAX_EDGES = 2 * 10**6
THEOREM_2 = "for B > B_o the Potts partition function is #BIS-hard on bipartite graphs of degree ≤ Δ (Theorem 2)"


def edge_weights(q: Real, B: Real, p: Real) -> tuple[Real, Real]:
    """Lemma 21: A and D, the mean weight of an edge between terminals of the same and of different phases."""
    other = (1 - p) / (q - 1)
    return 1 + (B - 1) * (p**2 + (q - 1) * other**2), 1 + (B - 1) * (2 * p * other + (q - 2) * other**2)


def simulated(found: Diagram, claim: Node) -> dict[str, Real]:
    claim["B"].require(found.sides["B_o"] > 0, f"the reduction needs B > B_o, and here {regime(found.sides)}")
    p = found.phases["ordered"].p
    A, D = edge_weights(found.model.q, found.model.B, p)
    claim["B"].require(A / D > 1, "the witnesses are too coarse to show B* > 1")
    return {"p": p, "A": A, "D": D, "B_star": A / D}


def hardness_rule(claim: Node, proof: Node) -> Outcome:
    """The hypothesis of Theorem 2, and the activity B* = A/D that the gadgets simulate."""
    show, found = Digits(claim["digits"]), diagram(claim, proof)
    results = {name: show(value) for name, value in simulated(found, claim).items()}
    return Outcome(
        f"at {found.where}: B > B_o, and {results['B_star'].of('B*')}",
        results,
        ["B > B_o, so the ordered phases alone dominate", *(results[n].of(n) for n in "pAD"), "B* = A/D > 1"],
        [THEOREM_2],
        [f"approximating Z at {found.where} on bipartite graphs is #BIS-hard"],
    )


@dataclass(frozen=True)
class Gadget:
    graph: Graph
    sides: list[int]  # 0 for the part that holds the + terminals, 1 for the other
    terminals: list[int]  # k on the + side, then k on the − side


def gadget_shape(node: Node, degree: int) -> tuple[int, int, int]:
    n, k = node["n"].integer(1, MAX_VERTICES), node["k"].integer(1, MAX_VERTICES)
    depth = node["depth"].integer(1, 20)
    if (n + k * (degree - 1) ** depth) * degree > MAX_EDGES // 2:
        node.malformed(f"the gadget's matchings may have at most {MAX_EDGES // 2} edges")
    return n, k, depth


def build_gadget(node: Node, degree: int) -> Gadget:
    """Δ perfect matchings between two sides of n + m vertices, m = k·d^depth, less the first m edges of
    the first matching. The ends of those edges are the leaves of k complete d-ary trees on each side."""
    n, k, depth = gadget_shape(node.fields("n", "k", "depth", "matchings"), degree)
    d = degree - 1
    m = k * d**depth
    half, edges = n + m, []
    for matching in node["matchings"].items(degree):
        partners = [partner.integer(0, half - 1) for partner in matching.items(half)]
        matching.require(len(set(partners)) == half, "this is not a perfect matching")
        edges += [(u, half + v) for u, v in enumerate(partners)]
    removed, edges = edges[:m], edges[m:]
    sides = [0] * half + [1] * half
    terminals: list[int] = []
    for level in ([u for u, _ in removed], [v for _, v in removed]):
        for _ in range(depth):
            parents = list(range(len(sides), len(sides) + len(level) // d))
            edges += [(parents[i // d], child) for i, child in enumerate(level)]
            sides += [1 - sides[level[0]]] * len(parents)
            level = parents
        terminals += level
    return Gadget(Graph(len(sides), edges), [side ^ sides[terminals[0]] for side in sides], terminals)


def read_joins(node: Node, H: Graph, gadget: Gadget) -> list[tuple[int, int]]:
    """For each edge (u, v) of H, which terminal of u's copy is joined to which terminal of v's."""
    last = len(gadget.terminals) - 1
    pairs = (join.items(2) for join in node.items(len(H.edges)))
    return [(a.integer(0, last), b.integer(0, last)) for a, b in pairs]


def compose(node: Node, H: Graph, gadget: Gadget) -> Graph:
    """H^G. Vertex w of the copy at v is v·|G| + w."""
    size, ends = gadget.graph.size, gadget.terminals
    if H.size * len(gadget.graph.edges) > MAX_EDGES:
        node.malformed(f"H^G may have at most {MAX_EDGES} edges")
    edges = [(v * size + a, v * size + b) for v in range(H.size) for a, b in gadget.graph.edges]
    for (u, v), (a, b) in zip(H.edges, read_joins(node, H, gadget), strict=True):
        edges.append((u * size + ends[a], v * size + ends[b]))
    return Graph(H.size * size, edges)


def gadget_sums(claim: Node, found: Diagram, H: Graph, gadget: Gadget) -> dict[str, Any]:
    """Z(G) and Z(H^G), from G's weight for each colouring of its terminals. The weight of one colouring
    is that of its pattern, shared among the q(q−1)… colourings that have the pattern."""
    q, B, width = found.model.q, found.model.B, len(gadget.terminals)
    budget = Budget(claim, "take a smaller gadget or graph, or do not ask for the sums")
    totals = sweep(q, gadget.graph.size, gadget.graph.factors(B), budget, gadget.terminals)
    table = {colours: total / perm(q, max(colours) + 1) for colours, total in totals.items()}
    pairs = zip(H.edges, read_joins(claim["joins"], H, gadget), strict=True)
    joined = Graph(H.size * width, [(u * width + a, v * width + b) for (u, v), (a, b) in pairs])
    copies: list[Factor] = [(range(v * width, (v + 1) * width), table) for v in range(H.size)]
    values = simulated(found, claim)
    sums = {"Z_G": sum(totals.values()), "Z_HG": sweep(q, joined.size, copies + joined.factors(B), budget)[()]}
    sums["Z_H"] = partition(q, H, values["B_star"], budget)
    sums["ideal"] = sweep(q, H.size, H.factors(values["A"], values["D"]), budget)[()]
    sums["estimate"] = q**H.size * sums["Z_HG"] / (values["D"] ** len(H.edges) * sums["Z_G"] ** H.size)
    return sums | {"table": table}


def gadget_rule(claim: Node, proof: Node) -> Outcome:
    """Builds G and H^G, checks that H^G is bipartite with degrees ≤ Δ, and on request sums over them."""
    show, found = Digits(claim["digits"]), diagram(claim, proof)
    degree, B_star = found.model.d + 1, show(simulated(found, claim)["B_star"])
    gadget, H, joins = build_gadget(claim["gadget"], degree), read_graph(claim["graph"]), claim["joins"]
    whole, sides = compose(joins, H, gadget), gadget.sides * H.size
    joins.require(all(sides[u] != sides[v] for u, v in whole.edges), "an edge of H^G stays on one side")
    joins.require(whole.max_degree() <= degree, "a terminal is used twice: its degree exceeds Δ")
    results: dict[str, Any] = {"B_star": B_star, "vertices": whole.size, "edges": len(whole.edges)}
    checked = [f"the gadget G has {gadget.graph}", f"B > B_o, and {B_star.of('B*')}"]
    details: dict[str, Any] = {"terminals": gadget.terminals}
    if claim["count"].flag():
        sums = gadget_sums(claim, found, H, gadget)
        results |= {name: str(sums[name]) for name in ("Z_G", "Z_HG")}
        results |= {name: show(sums[name]) for name in ("Z_H", "ideal", "estimate")}
        details["table"] = [{"colours": list(c), "weight": str(w)} for c, w in sorted(sums["table"].items())]
        checked += [
            f"Z(G) = {results['Z_G']} and Z(H^G) = {results['Z_HG']}",
            f"over all phases, joining edges between ideal terminals (41) weigh {results['ideal']}",
            f"{results['Z_H'].of('Z_H(B*)')}, and its {results['estimate'].of('estimate from H^G')}",
        ]
    return Outcome(
        f"at {found.where}, H^G is bipartite with degrees ≤ {degree}, and has {whole}",
        results,
        checked,
        [
            "for a large random gadget, Z_H(B*) is close to q^|V|·Z(H^G)/(D^|E|·Z(G)^|V|) (Lemma 21). "
            "The constants are not explicit: nothing says that this gadget is close"
        ],
        details=details,
    )


def is_hard(k: int, degree: int) -> bool:
    """(58): (k−1)/(k−2) > B_o."""
    return above_B_o(k, degree, fmpq(k - 1, k - 2))


def colouring_count(node: Node) -> int:
    if type(node.value) is int and node.value < 3:
        node.malformed("the reduction needs k ≥ 3 colours: 2-colourings are easy to count")
    return node.integer(3, MAX_K)


def colourings_rule(claim: Node, proof: Node) -> Outcome:
    """B_o falls as Δ grows, so (58) holds exactly from some least Δ on."""
    k, node = colouring_count(claim["k"]), proof["least_degree"]
    least = inputs.degree(node)
    node.require(is_hard(k, least), "(k−1)/(k−2) is not above B_o at this degree")
    node.require(least == 3 or not is_hard(k, least - 1), "a smaller degree will do")
    degree = least if claim["degree"].value is None else inputs.degree(claim["degree"])
    holds = degree >= least
    return Outcome(
        f"for k = {k}, (k−1)/(k−2) > B_o exactly when Δ ≥ {least}: "
        f"at Δ = {degree} it {'holds' if holds else 'fails, which proves nothing'}",
        {"least_degree": least, "holds": holds},
        [f"(k−1)^(2Δ−2) > (k²−3k+3)^Δ is true at Δ = {least}, and at no smaller Δ ≥ 3"],
        [THEOREM_2, "subdividing each edge turns Z at B = (k−1)/(k−2) into a count of colourings (57)"],
        [f"approximately counting {k}-colourings of bipartite graphs of degree ≤ {degree} is #BIS-hard"] * holds,
    )


def subdivide(graph: Graph) -> Graph:
    """Edge number e becomes the vertex size + e."""
    halves = [(end, graph.size + e) for e, edge in enumerate(graph.edges) for end in edge]
    return Graph(graph.size + len(graph.edges), halves)


def subdivision_rule(claim: Node, proof: Node) -> Outcome:
    """(57), with both sides counted: the subdivision has (k−2)^|E|·Z_G((k−1)/(k−2)) proper k-colourings."""
    k, graph = colouring_count(claim["k"]), read_graph(claim["graph"])
    budget, B = Budget(claim, "take a smaller or narrower graph"), fmpq(k - 1, k - 2)
    Z, count = partition(k, graph, B, budget), partition(k, subdivide(graph), 0, budget)
    claim.require(count == (k - 2) ** len(graph.edges) * Z, "the two sides of (57) differ")
    return Outcome(
        f"the subdivision of the claim's graph, of {graph}, has {count} proper {k}-colourings",
        {"colourings": str(count), "Z": str(Z)},
        [f"Z_G({B}) = {Z}", f"the colourings, counted by themselves, number {k - 2}^{len(graph.edges)}·Z_G({B})"],
    )
