"""An order of the cells with a narrow frontier. The order affects only the time."""

from itertools import permutations

import numpy as np

from verifier.dynamics.system import System
from verifier.model.kernels import kernel

NARROW = 10


@kernel
def frontier(neighbours: np.ndarray, order: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """For each step: the last step at which its cell has a neighbour, and the frontier's cells and edges.

    The frontier holds the cells that are taken and have a neighbour that is not.
    """
    n = len(order)
    rank, last = np.empty(n, np.int64), np.arange(n)
    cells, edges = np.zeros(n, np.int64), np.zeros(n, np.int64)
    for t in range(n):
        rank[order[t]] = t
    for t in range(n):
        for u in neighbours[order[t]]:
            if u < n:
                last[t] = max(last[t], rank[u])
        cells[t] += 1
        cells[last[t]] -= 1
        for u in neighbours[order[t]]:
            if u < n and rank[u] < t:
                edges[t] += 1
                edges[min(last[t], last[rank[u]])] -= 1
    return last, cells.cumsum(), edges.cumsum()


def narrow_order(system: System, rows_only: bool = False) -> np.ndarray:
    """Row by row along the best axis or, for a winding region, breadth first."""

    def width(order: np.ndarray) -> tuple[int, int]:
        cells = frontier(system.neighbours, order)[1]
        return cells.max(), cells.sum()

    best = min(map(np.lexsort, permutations(system.cells.T)), key=width)
    if rows_only or width(best)[0] <= NARROW:
        return best
    from scipy.sparse import csr_array
    from scipy.sparse.csgraph import reverse_cuthill_mckee

    n = len(system)
    inner = system.edges[system.edges[:, 1] < n]
    graph = csr_array((np.ones(len(inner)), inner.T.astype(np.int32)), shape=(n, n))
    return min(best, reverse_cuthill_mckee(graph)[::-1].astype(np.int64), key=width)
