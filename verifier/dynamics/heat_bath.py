"""Heat-bath dynamics on single cells and on blocks.

A state lists the cells' spins and then 0 … q, so that it also gives the spin of every boundary edge.
"""

from collections.abc import Callable

import numpy as np

from verifier.dynamics.system import System
from verifier.model.kernels import kernel

CHUNK = 1 << 15  # variates drawn at a time
MAX_TABLE = 1 << 20
MAX_RADIUS, MAX_ATTEMPTS = 3, 1000

Chain = Callable[[np.ndarray, int, np.random.Generator], None]  # moves a state by so many steps, in place


@kernel
def cumulate(spins: np.ndarray, λ: float, sums: np.ndarray) -> None:
    """sums[c] becomes the weight of the spins 1 … c, for a cell with neighbours of these spins."""
    sums[:] = 1.0
    for spin in spins:
        sums[spin] *= λ
    sums[0] = 0.0
    for c in range(1, len(sums)):
        sums[c] += sums[c - 1]


@kernel
def pick(sums: np.ndarray, uniform: float) -> int:
    target, spin = uniform * sums[-1], 1
    for c in range(1, len(sums) - 1):
        spin += sums[c] <= target
    return spin


@kernel
def tabulate(q: int, degree: int, λ: float) -> np.ndarray:
    """`cumulate` for every colouring of the neighbours, read as a number in base q + 1."""
    table, spins = np.empty(((q + 1) ** degree, q + 1)), np.empty(degree, np.uint8)
    for row in range(len(table)):
        for k in range(degree):
            spins[k] = row // (q + 1) ** k % (q + 1)
        cumulate(spins, λ, table[row])
    return table


@kernel
def site_steps(state: np.ndarray, neighbours: np.ndarray, λ: float, table: np.ndarray, uniforms: np.ndarray) -> None:
    """The whole part of n·uniform chooses the cell, and the rest its spin. `table` may have no rows."""
    (n, degree), base = neighbours.shape, np.uint64(table.shape[1])
    if len(table):
        for uniform in uniforms:
            v, row = np.uint32(uniform * n), np.uint64(0)
            for k in range(degree):
                row = row * base + state[neighbours[v, k]]
            state[v] = pick(table[row], uniform * n - v)
        return
    spins, sums = np.empty(degree, np.uint8), np.empty(table.shape[1])
    for uniform in uniforms:
        v = np.uint32(uniform * n)
        for k in range(degree):
            spins[k] = state[neighbours[v, k]]
        cumulate(spins, λ, sums)
        state[v] = pick(sums, uniform * n - v)


@kernel
def rejection_steps(
    state: np.ndarray, neighbours: np.ndarray, λ: float, v: int, steps: int, uniforms: np.ndarray
) -> tuple[int, int]:
    """The same step for λ ≤ 1, in a time that does not grow with q: try spins at v until one is accepted.

    One variate gives the next cell, a spin and the verdict. Returns the cell in hand, and the steps left.
    """
    n, degree = neighbours.shape
    q, powers = len(state) - n - 1, λ ** np.arange(degree + 1)
    cell = np.uint32(v)
    for uniform in uniforms:
        following = np.uint32(uniform * n)
        rest = (uniform * n - following) * q
        spin, agreeing = np.uint32(rest), 0
        for k in range(degree):
            agreeing += state[neighbours[cell, k]] == spin + 1
        if rest - spin < powers[np.uint8(agreeing)]:
            state[cell], cell, steps = spin + 1, following, steps - 1
            if not steps:
                break
    return int(cell), steps


def glauber(system: System, λ: float) -> Chain:
    """A step gives a uniformly random cell a spin from its law given all the others."""
    q, degree, neighbours = system.q, system.neighbours.shape[1], system.neighbours.astype(np.uint32)
    table = tabulate(q, degree, λ) if (q + 1) ** (degree + 1) <= MAX_TABLE else np.empty((0, q + 1))

    def run(state: np.ndarray, steps: int, rng: np.random.Generator) -> None:
        for done in range(0, steps, CHUNK):
            site_steps(state, neighbours, λ, table, rng.random(min(CHUNK, steps - done)))

    def run_by_rejection(state: np.ndarray, steps: int, rng: np.random.Generator) -> None:
        v = int(rng.integers(len(system)))
        while steps:
            v, steps = rejection_steps(state, neighbours, λ, v, steps, rng.random(min(CHUNK, 2 * steps)))

    return run_by_rejection if not len(table) and λ <= 1 and q > 2 * degree else run


@kernel
def block_steps(
    state: np.ndarray, neighbours: np.ndarray, λ: float, radius: int, steps: int, rng: np.random.Generator
) -> None:
    """Draw the block exactly on a spanning tree, and accept by the weight of its other edges.

    After MAX_ATTEMPTS the block stays as it is. The chance of that depends only on the spins outside the
    block, so detailed balance holds all the same.
    """
    n, degree = neighbours.shape
    q, room = len(state) - n - 1, min(n, (degree + 1) ** radius)
    block, parent, depth = np.zeros(room, np.int64), np.zeros(room, np.int64), np.zeros(room, np.int64)
    place = np.full(len(state), -1, np.int32)
    below, sums, spins = np.empty((room, q + 1)), np.zeros(q + 1), np.zeros(room, np.uint8)
    for _ in range(steps):
        block[0], size, i = int(rng.random() * n), 1, 0
        place[block[0]] = 0
        while i < size:
            below[i] = 1.0  # the weight of the subtree at i, by the spin of i
            for u in neighbours[block[i]]:
                if u < n and place[u] < 0 and depth[i] < radius:
                    block[size], parent[size], depth[size], place[u] = u, i, depth[i] + 1, size
                    size += 1
                if place[u] < 0:
                    below[i, state[u]] *= λ
            i += 1
        for i in range(size - 1, 0, -1):
            for c in range(1, q + 1):
                sums[c] = sums[c - 1] + below[i, c]
            scale, after = 1 / (sums[q] * max(λ, 1.0)), 0.0
            for c in range(q, 0, -1):
                below[parent[i], c] *= (sums[c - 1] + λ * below[i, c] + after) * scale
                after += below[i, c]
        for _ in range(MAX_ATTEMPTS):
            chance = 1.0
            for i in range(size):
                for c in range(1, q + 1):
                    sums[c] = sums[c - 1] + below[i, c] * (λ if i and c == spins[parent[i]] else 1.0)
                spins[i] = pick(sums, rng.random())
                for u in neighbours[block[i]]:
                    if 0 <= place[u] < i and place[u] != parent[i]:
                        chance *= (λ if spins[place[u]] == spins[i] else 1.0) / max(λ, 1.0)
            if chance == 1 or rng.random() < chance:
                for i in range(size):
                    state[block[i]] = spins[i]
                break
        for i in range(size):
            place[block[i]] = -1


def blocks(system: System, λ: float, radius: int) -> Chain:
    """A step redraws all cells within `radius` of a uniformly random cell, from their law given the rest."""
    neighbours = system.neighbours.astype(np.uint32)

    def run(state: np.ndarray, steps: int, rng: np.random.Generator) -> None:
        for done in range(0, steps, CHUNK):
            block_steps(state, neighbours, λ, radius, min(CHUNK, steps - done), rng)

    return run
