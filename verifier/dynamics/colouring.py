"""A proper colouring that fits the boundary, or an exhaustive search that shows there is none."""

from heapq import heapify, heappop, heappush

import numpy as np

from verifier.dynamics.system import System
from verifier.model.errors import Unfinished
from verifier.model.kernels import kernel

MAX_DEAD_ENDS = 30_000
NO_COLOURING = "no proper colouring of the region fits this boundary"


@kernel
def greedy(neighbours: np.ndarray) -> np.ndarray:
    n = len(neighbours)
    spins = np.zeros(n, np.int64)
    for v in range(n):
        clash = True
        while clash:
            spins[v] += 1
            clash = False
            for u in neighbours[v]:
                clash |= (spins[u] if u < n else u - n) == spins[v]
    return spins


def find_colouring(system: System) -> np.ndarray | None:
    """None only if there is none. The problem is NP-hard when q ≤ Δ, so this may raise Unfinished."""
    spins, n = greedy(system.neighbours), len(system)
    if spins.max() <= system.q:
        return spins
    rings = system.neighbours.tolist()
    lists = [frozenset(range(1, system.q + 1)).difference(u - n for u in ring) for ring in rings]
    rings = [[u for u in ring if u < n] for ring in rings]
    blame, patience = [1] * n, 30
    while patience < MAX_DEAD_ENDS:
        try:
            return _search(rings, list(lists), blame, patience)
        except TimeoutError:
            patience *= 3
    raise Unfinished("the search found no proper colouring that fits this boundary, and could not rule one out")


def _search(rings: list[list[int]], lists: list[frozenset[int]], blame: list[int], patience: int) -> np.ndarray | None:
    """Backtracking. Cells with few spins left go first, and so do those at which earlier searches failed."""

    def entry(v: int) -> tuple[float, int]:
        return (len(lists[v]) - 1) / blame[v], v

    spins, queue = [0] * len(rings), list(map(entry, range(len(rings))))
    heapify(queue)
    stack: list[tuple[int, list[int], list[int]]] = []  # a cell, its untried spins, and whose lists it cut
    while queue:
        if spins[v := heappop(queue)[1]]:
            continue
        stack.append((v, sorted(lists[v], reverse=True), []))
        if not lists[v]:
            blame[v] += 1
            if (patience := patience - 1) < 0:
                raise TimeoutError
        while True:
            if not stack:
                return None
            v, untried, cut = stack[-1]
            while cut:
                lists[cut.pop()] |= {spins[v]}
            if untried:
                break
            spins[v] = 0
            heappush(queue, entry(stack.pop()[0]))
        spins[v] = untried.pop()
        for u in rings[v]:
            if not spins[u] and spins[v] in lists[u]:
                lists[u] -= {spins[v]}
                cut.append(u)
                heappush(queue, entry(u))
    return np.array(spins)


def allows_no_colouring(system: System) -> bool:
    """True only if that is proved."""
    try:
        return system.q <= system.degree and find_colouring(system) is None
    except Unfinished:
        return False
