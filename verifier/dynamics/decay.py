"""How far the spin of one boundary vertex reaches into a region, by exact counting."""

from dataclasses import replace
from fractions import Fraction

import numpy as np

from verifier.dynamics.exact import partition
from verifier.dynamics.system import System, activity, free_system
from verifier.model.errors import Malformed
from verifier.model.lattice import Cell, Lattice
from verifier.model.numbers import Number


def distances(lattice: Lattice, sources: list[Cell], limit: int, within: set[Cell] | None = None) -> dict[Cell, int]:
    found, queue = dict.fromkeys(sources, 0), list(sources)
    for cell in queue:
        for u in lattice.neighbours(cell) if found[cell] < limit else ():
            if u not in found and (within is None or u in within):
                found[u] = found[cell] + 1
                queue.append(u)
    return found


def corridor(lattice: Lattice, length: int, radius: int) -> tuple[Cell, list[Cell], list[Cell]]:
    """A vertex y, a shortest path of `length` steps from it, and the other cells within `radius` of that."""
    y = lattice.sites[0][0]
    far = distances(lattice, [y], length)
    path = [max(far, key=lambda cell: (far[cell], cell[0], -sum(map(abs, cell))))]
    while far[path[-1]] > 1:
        path.append(next(u for u in lattice.neighbours(path[-1]) if far.get(u) == far[path[-1]] - 1))
    return y, path[::-1], [cell for cell in distances(lattice, path, radius) if cell != y]


def influence(
    lattice: Lattice, cells: list[Cell], y: Cell, targets: list[Cell], q: int, λ: Number, rest: int = 0
) -> list[Fraction]:
    """d_TV between the laws of each target's spin when y has the spin 1 and when it has 2.

    The other boundary vertices have the spin `rest`, which is neither. By symmetry the distance is
    |Pr(1) − Pr(2)|, and one more boundary edge of spin j at the target takes (1 − λ)·Pr(j)·Z from Z.
    """
    λ, n = activity(λ), len(cells)
    if rest in (1, 2) or not 0 <= rest <= q or y in cells:
        raise Malformed("influence: y lies outside the region, and the other boundary spins are 0 or 3 … q")
    system = free_system(lattice, np.array(cells), q)
    for v, cell in enumerate(cells):
        for k, u in enumerate(lattice.neighbours(cell)):
            if system.neighbours[v, k] == n:
                system.neighbours[v, k] += 1 if u == y else rest

    def probed(target: Cell, spin: int) -> System:
        extra = n + spin * (np.arange(n) == cells.index(target))
        return replace(system, neighbours=np.column_stack([system.neighbours, extra]))

    if not (Z := partition(system, λ, "transfer")):
        raise Malformed("influence: the boundary allows no colouring")
    gaps = (partition(probed(t, 1), λ, "transfer") - partition(probed(t, 2), λ, "transfer") for t in targets)
    return [gap and abs(gap / ((1 - λ) * Z)) for gap in gaps]
