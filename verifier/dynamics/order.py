"""An order of the cells with a narrow frontier. The order affects only the time."""

from itertools import permutations

import numpy as np

from verifier.dynamics.system import System
from verifier.model.kernels import kernel

FEW, CHEAP = 16, 15.0  # cells, and `log_colourings`, at which a better order would not repay its search
MAX_GREEDY = 30_000  # cells, in all the greedy orders together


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


@kernel
def log_colourings(widths: np.ndarray, q: int) -> float:
    """ln Σ q^width."""
    return widths.max() * np.log(q) + np.log((float(q) ** (widths - widths.max())).sum())


@kernel
def greedy_order(neighbours: np.ndarray, start: int) -> np.ndarray:
    """Take the cell beside the frontier that widens it least, and of those the oldest."""
    n = len(neighbours)
    lacking = (neighbours < n).sum(axis=1)  # neighbours not yet taken
    order, seen, taken = np.empty(n, np.int64), np.zeros(n, np.bool_), np.zeros(n, np.bool_)
    waiting = [start][:0]
    for t in range(n):
        if not waiting:
            while seen[start]:
                start = (start + 1) % n
            seen[start] = True
            waiting.append(start)
        best, least = 0, 2
        for k, v in enumerate(waiting):
            growth = int(lacking[v] > 0)
            for u in neighbours[v]:
                growth -= u < n and taken[u] and lacking[u] == 1
            if growth < least:
                best, least = k, growth
        order[t] = waiting.pop(best)
        taken[order[t]] = True
        for u in neighbours[order[t]]:
            if u < n:
                lacking[u] -= 1
                if not seen[u]:
                    seen[u] = True
                    waiting.append(u)
    return order


def narrow_order(system: System, rows_only: bool = False) -> np.ndarray:
    """Row by row along the best axis, or the best of some greedy orders."""

    def cost(order: np.ndarray) -> float:
        return log_colourings(frontier(system.neighbours, order)[1], min(system.q, 8))

    n = len(system)
    if n <= FEW and not rows_only:
        return np.arange(n)
    orders = list(map(np.lexsort, permutations(system.cells.T)))
    if not rows_only and n <= MAX_GREEDY:
        orders.append(greedy_order(system.neighbours, 0))
    best = min(orders, key=cost)
    if rows_only or n > MAX_GREEDY or cost(best) <= CHEAP:
        return best
    starts = range(0, n, 1 + n * n // MAX_GREEDY)
    return min([best, *(greedy_order(system.neighbours, start) for start in starts)], key=cost)
