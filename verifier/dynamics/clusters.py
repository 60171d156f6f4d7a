"""Swendsen–Wang on any graph. States are laid out as in heat_bath.py."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from verifier.dynamics.heat_bath import Chain
from verifier.dynamics.system import generator, whole
from verifier.model.errors import Malformed
from verifier.model.kernels import kernel

MAX_VERTICES, MAX_EDGES, MAX_Q = 10**7, 3 * 10**7, 65_535
MAX_SIMPLE_EDGES, MAX_SIMPLE_DEGREE = 10**6, 100


@dataclass(frozen=True, eq=False)
class Graph:
    """`edges[k]` are two of the vertices 0 … size − 1. Loops and parallel edges are allowed."""

    size: int
    edges: np.ndarray

    def __post_init__(self) -> None:
        whole(self.size, "the number of vertices", 1, MAX_VERTICES)
        edges = np.asarray(self.edges) if len(self.edges) else np.zeros((0, 2), int)
        if edges.shape[1:] != (2,) or edges.dtype.kind not in "iu" or ((edges < 0) | (edges >= self.size)).any():
            raise Malformed(f"graph: every edge is a pair of vertices from 0 to {self.size - 1}")
        object.__setattr__(self, "edges", edges.astype(np.uint32))

    def __len__(self) -> int:
        return self.size


def from_networkx(graph: Any) -> Graph:
    """Vertices are numbered in the graph's own order. Every arc of a directed graph is an edge."""
    from verifier.ferromagnet.formats import graph_data

    data = graph_data(graph)
    return Graph(data["vertices"], data["edges"])


def random_regular(degree: int, size: int, seed: int = 0, simple: bool = False) -> Graph:
    """A uniform matching of `degree` points at each vertex or, if `simple`, networkx's generator."""
    size = whole(size, "vertices", 1, MAX_VERTICES)
    degree = whole(degree, "degree", 1, min(size - 1, MAX_SIMPLE_DEGREE) if simple else MAX_EDGES)
    limit = MAX_SIMPLE_EDGES if simple else MAX_EDGES
    if degree * size % 2 or degree * size > 2 * limit:
        raise Malformed(f"a random regular graph needs degree × vertices to be even, and at most {2 * limit:,}")
    (rng,) = generator(seed).spawn(1)  # independent of a chain with the same seed
    if simple:
        import networkx

        return Graph(size, np.array(networkx.random_regular_graph(degree, size, int(rng.integers(1 << 62))).edges))
    return Graph(size, rng.permutation(degree * size).reshape(-1, 2) // degree)


@kernel
def monochromatic(state: np.ndarray, edges: np.ndarray) -> int:
    count = 0
    for k in range(len(edges)):
        count += state[edges[k, 0]] == state[edges[k, 1]]
    return count


@kernel
def cluster_step(state: np.ndarray, edges: np.ndarray, keep: float, uniforms: np.ndarray, fresh: np.ndarray) -> None:
    """A cluster takes the `fresh` spin of its last vertex. If that is a boundary spin, it stays as it is."""
    kept, count = np.empty(len(edges), np.uint32), 0
    for k in range(len(edges)):  # without a branch, which could not be predicted
        kept[np.uint64(count)] = k
        count += (state[edges[k, 0]] == state[edges[k, 1]]) & (uniforms[k] < keep)
    later = np.arange(len(state)).astype(np.uint32)
    for k in kept[:count]:
        u, v = edges[k, 0], edges[k, 1]
        a, b = later[later[u]], later[later[v]]
        while (later[a] != a) | (later[b] != b):
            later[a], later[b] = later[later[a]], later[later[b]]
            a, b = later[a], later[b]
        later[u] = later[v] = later[min(a, b)] = max(a, b)
    state[: len(fresh)] = fresh
    for v in range(len(fresh) - 1, -1, -1):
        state[v] = state[later[v]]


def swendsen_wang(size: int, edges: np.ndarray, q: int, B: float) -> Chain:
    """A step keeps each monochromatic edge with probability 1 − 1/B, and recolours each component."""
    edges = edges.astype(np.uint32)
    edges = np.sort(edges, axis=1)[np.argsort(edges.min(axis=1), kind="stable")]  # to walk memory in order

    def run(state: np.ndarray, steps: int, rng: np.random.Generator) -> None:
        for _ in range(steps):
            fresh = rng.integers(1, q + 1, size, np.uint32)
            cluster_step(state, edges, 1 - 1 / B, rng.random(len(edges)), fresh)

    return run
