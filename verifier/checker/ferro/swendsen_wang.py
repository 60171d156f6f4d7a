"""Swendsen–Wang: the condition for torpid mixing at B_o, and the exact chain on a tiny graph."""

from collections import defaultdict
from itertools import product

from flint import arb, fmpq

from verifier.checker.document import Node
from verifier.checker.ferro import inputs
from verifier.checker.ferro.graphs import Graph, Pattern, pattern, read_graph
from verifier.checker.ferro.matrix import MAX_ENTRY_BITS, Matrix
from verifier.checker.ferro.outcome import Outcome
from verifier.checker.ferro.reals import Digits, Real, number, root, sign
from verifier.checker.ferro.thresholds import B_o, ordered_y

MAX_STATES, MAX_EDGES = 256, 15


def monochromatic(q: Real, B: Real, x: Real) -> Real:
    """(59): the share of monochromatic edges at the fixpoint (x, 1, …, 1). The uniform one has x = 1."""
    return B * (x**2 + q - 1) / ((x + q - 1) ** 2 + (B - 1) * (x**2 + q - 1))


def margin(z: Real, Z: Real) -> Real:
    """(67): z^(2d) − z^(2d−2) − z^(d−1) − 1, given Z = z^Δ."""
    return (Z / z) ** 2 - (Z / z**2) ** 2 - Z / z**2 - 1


def is_torpid(q: int, degree: int, node: Node) -> bool:
    """Claim 25: at B_o, (1 − 1/B)·E_m − E_u has the sign of (67) at z = (q−1)^(1/Δ).

    That is never 0: a root of (67) is an algebraic unit, and q − 1 is not one.
    """
    return sign(margin(root(q - 1, degree), q - 1), node, "the condition (67)") > 0


def torpid_rule(claim: Node, proof: Node) -> Outcome:
    """(67) has one change of sign, so one positive root: the condition holds exactly from some least q on."""
    degree, show, node = inputs.degree(claim["degree"]), Digits(claim["digits"]), proof["least_q"]
    least = inputs.colours(node)
    node.require(is_torpid(least, degree, node), "the condition fails at this q")
    node.require(least == 3 or not is_torpid(least - 1, degree, node), "a smaller q will do")
    q = least if claim["q"].value is None else inputs.colours(claim["q"])
    B, holds = B_o(q, degree), q >= least
    E_m = degree * monochromatic(q, B, (q - 1) ** 2 / ordered_y(q, degree)) / 2
    E_u = degree * monochromatic(q, B, 1) / 2
    bound: Real = (2 * degree / arb(degree).log()).ceil().unique_fmpz()
    proof["bits"].require(bound is not None, "the precision is too low to round 2Δ/ln Δ")
    source = "Theorem 5" if q >= bound else "the proof of Theorem 5, which uses q only through Claim 25"
    edges = {"B_o": show(B), "E_m": show(E_m), "E_u": show(E_u)}
    return Outcome(
        f"for Δ = {degree} and B = B_o, (1 − 1/B)·E_m > E_u exactly when q ≥ {least}: "
        f"at q = {q} it {'holds' if holds else 'fails, which proves nothing'}",
        {"least_q": least, "holds": holds} | edges,
        [
            f"the polynomial (67) is positive at q = {least}, and at no smaller q ≥ 3",
            *(f"at q = {q}, {value.of(name)}" for name, value in edges.items()),
            f"Theorem 5 asks for q ≥ 2Δ/ln Δ, which is q ≥ {bound}",
        ],
        [f"the condition makes Swendsen–Wang torpid ({source})"] * holds,
        [f"at q = {q} and B_o, Swendsen–Wang mixes in time exp(Ω(n)) on almost all {degree}-regular graphs"] * holds,
        {"theorem_5_q": int(bound)},
    )


def read_chain(claim: Node) -> tuple[int, fmpq, Graph]:
    q, B, graph = claim["q"].integer(2, MAX_STATES), inputs.activity(claim["B"]), read_graph(claim["graph"])
    if q ** min(graph.size, 9) > MAX_STATES or len(graph.edges) > MAX_EDGES:
        claim["graph"].malformed(f"the exact chain takes at most {MAX_STATES} colourings and {MAX_EDGES} edges")
    if B.height_bits() > MAX_ENTRY_BITS // 10:
        claim["B"].malformed(f"the exact chain takes a B of at most {MAX_ENTRY_BITS // 10} bits")
    return q, B, graph


def transitions(q: int, B: fmpq, graph: Graph) -> Matrix:
    """Keep each monochromatic edge with probability 1 − 1/B, and colour each component uniformly.
    Colourings are in lexicographic order."""
    states = list(product(range(q), repeat=graph.size))
    index, rows = {state: n for n, state in enumerate(states)}, {}
    for state in set(map(pattern, states)):
        clusters: dict[Pattern, Real] = {tuple(range(graph.size)): fmpq(1)}
        for u, v in graph.edges:
            if state[u] == state[v]:
                following: dict[Pattern, Real] = defaultdict(int)
                for parts, chance in clusters.items():
                    following[parts] += chance / B
                    following[pattern(parts[u] if c == parts[v] else c for c in parts)] += chance * (1 - 1 / B)
                clusters = following
        row = rows[state] = [fmpq(0)] * len(states)
        for parts, chance in clusters.items():
            count = max(parts) + 1
            for colours in product(range(q), repeat=count):
                row[index[tuple(colours[c] for c in parts)]] += chance / q**count
    return [rows[pattern(state)] for state in states]


def chain_rule(claim: Node, proof: Node) -> Outcome:
    """The given matrix is stochastic, is in detailed balance with the Gibbs weights, and is the chain's."""
    q, B, graph = read_chain(claim)
    gibbs = [B ** sum(s[u] == s[v] for u, v in graph.edges) for s in product(range(q), repeat=graph.size)]
    n, node = len(gibbs), proof["transitions"]
    T = [[number(entry) for entry in row.items(n)] for row in node.items(n)]
    node.require(all(sum(row) == 1 for row in T), "a row does not sum to 1")
    balanced = all(gibbs[i] * T[i][j] == gibbs[j] * T[j][i] for i in range(n) for j in range(i))
    node.require(balanced, "detailed balance fails")
    node.require(transitions(q, B, graph) == T, "this is not the matrix of Swendsen–Wang")
    return Outcome(
        f"Swendsen–Wang at q = {q} and B = {B} on the claim's graph, of {graph}, is reversible for the Gibbs measure",
        {"Z": str(sum(gibbs)), "stay": str(T[0][0])},
        [
            f"all {n}×{n} transition probabilities, their row sums, and detailed balance",
            f"Z = {sum(gibbs)}, and a step leaves a constant colouring as it is with probability {T[0][0]}",
        ],
        details={"transitions": node.value},
    )
