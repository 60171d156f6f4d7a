"""Multigraphs, and exact Potts sums on small ones."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from flint import ctx, fmpq

from verifier.checker.document import Node
from verifier.checker.ferro.reals import Real, is_exact

MAX_VERTICES = 10**6
MAX_STEPS = 6 * 10**6

Edge = tuple[int, int]
Pattern = tuple[int, ...]  # colours, renamed 0, 1, … in order of first appearance
Factor = tuple[Sequence[int], Mapping[Pattern, Real]]  # vertices, and a weight for each of their patterns


class Budget:
    """Refuses an exact sum that would take more than a few seconds."""

    def __init__(self, node: Node, advice: str) -> None:
        self.node, self.advice, self.left = node, advice, MAX_STEPS

    def spend(self, steps: int) -> None:
        self.left -= steps
        if self.left < 0:
            self.node.malformed(f"the exact sum needs more than {MAX_STEPS} steps: {self.advice}")


@dataclass(frozen=True)
class Graph:
    """The vertices are 0 … size − 1. Loops and parallel edges are allowed."""

    size: int
    edges: list[Edge]

    def max_degree(self) -> int:
        return max(Counter(end for edge in self.edges for end in edge).values(), default=0)

    def factors(self, equal: Real, unequal: Real = 1) -> list[Factor]:
        table: dict[Pattern, Real] = {(0, 0): equal, (0, 1): unequal}
        return [(edge, table) for edge in self.edges]

    def __str__(self) -> str:
        return f"{self.size} vertices and {len(self.edges)} edges"


def read_graph(node: Node) -> Graph:
    size = node.fields("vertices", "edges")["vertices"].integer(1, MAX_VERTICES)
    ends = (edge.items(2) for edge in node["edges"].items())
    return Graph(size, [(u.integer(0, size - 1), v.integer(0, size - 1)) for u, v in ends])


def pattern(colours: Iterable[int]) -> Pattern:
    names: dict[int, int] = {}
    return tuple([names.setdefault(colour, len(names)) for colour in colours])


def sweep(q: int, size: int, factors: list[Factor], budget: Budget, keep: Sequence[int] = ()) -> dict[Pattern, Real]:
    """The sum of Π factors over all q-colourings, split by the pattern on the vertices `keep`.

    Vertices are coloured one by one, in any order. Only the pattern on those that still wait for a
    factor is remembered: a vertex takes one of its k colours, or one of the q − k others.
    """
    budget.spend(size * (size + len(factors)) // 4)
    touching: list[list[Factor]] = [[] for _ in range(size)]
    for factor in factors:
        for v in set(factor[0]):
            touching[v].append(factor)
    waiting = [{u for scope, _ in touching[v] for u in scope} | {v} for v in range(size)]
    todo = set(range(size))
    front: list[int] = []
    layer: dict[Pattern, Real] = {(): fmpq(1)}
    while todo:
        # The order only affects the time: finish the vertex of the front that is nearest to done.
        near = min((waiting[u] for u in front if waiting[u]), key=len, default=todo)
        v = min(near, key=lambda u: (len(waiting[u]), u))
        todo.remove(v)
        front.append(v)
        for u in todo.union(front):
            waiting[u].discard(v)
        ready = [([front.index(u) for u in scope], table) for scope, table in touching[v] if todo.isdisjoint(scope)]
        stay = [n for n, u in enumerate(front) if waiting[u] or u in keep]
        following: dict[Pattern, Real] = defaultdict(int)
        for state, total in layer.items():
            k = max(state, default=-1) + 1
            bits = total.height_bits() if is_exact(total) else ctx.prec
            budget.spend(min(k + 1, q) * (3 + len(ready) + len(front) // 4) * (1 + bits // 2000))
            for colour in range(min(k + 1, q)):
                colours, weight = (*state, colour), total * (q - k if colour == k else 1)
                for places, table in ready:
                    weight *= table[pattern([colours[n] for n in places])]
                following[pattern([colours[n] for n in stay])] += weight
        layer, front = following, [front[n] for n in stay]
    return {pattern(state[front.index(v)] for v in keep): total for state, total in layer.items()}


def partition(q: int, graph: Graph, B: Real, budget: Budget) -> Real:
    """Z_G(B). At B = 0 it counts proper colourings."""
    return sweep(q, graph.size, graph.factors(B), budget)[()]
