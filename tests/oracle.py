"""Brute force from the definitions: every boundary, every configuration, and exact arithmetic.

Of the package it uses a lattice's `neighbours`, `edges` and `planar`, and nothing else. A *boundary* maps
each edge (outside vertex, cell) other than s = (w, f) to a spin, where 0 is the free spin.
"""

from collections.abc import Iterator
from fractions import Fraction
from functools import lru_cache
from itertools import permutations, product
from random import Random
from typing import NamedTuple

import numpy as np


def after(lattice, w, f) -> list:
    """The neighbours of f other than w, in cyclic order from the one after w."""
    ring = list(lattice.neighbours(f))
    n = ring.index(w)
    return ring[n + 1 :] + ring[:n]


def boundary_edges(lattice, cells, s=None) -> list:
    return [(u, cell) for cell in cells for u in lattice.neighbours(cell) if u not in cells and (u, cell) != s]


def random_cells(random: Random, lattice, size: int, start=None, w=None) -> tuple:
    """(w, cells): a connected region that grows from the cells `start`, or from f of a random edge."""
    if start is None:
        w, f = random.choice(lattice.edges)
        start = [f]
    cells = list(start)
    while len(cells) < size:
        cells.append(random.choice([u for u, _ in boundary_edges(lattice, cells) if u != w]))
    return w, tuple(cells)


# Boundaries


def _lawful(lattice, s, u, spins: dict) -> bool:
    """Definition 2 at u: consecutive edges agree in at least one of the two configurations."""
    if not lattice.planar:
        return u != s[0] or set(spins.values()) <= {1, 2}
    ring = [(u, cell) for cell in lattice.neighbours(u)]
    both = [{**spins, s: spin} for spin in (1, 2)]
    return all(
        any(B[one] == B[other] for B in both)
        for one, other in zip(ring, ring[1:] + ring[:1], strict=True)
        if one in both[0] and other in both[0]
    )


def is_boundary(lattice, s, boundary: dict) -> bool:
    """Whether it makes a boundary pair, with the spins 1 and 2 on s."""
    vertices = {u for u, _ in boundary}
    return all(_lawful(lattice, s, u, {e: j for e, j in boundary.items() if e[0] == u}) for u in vertices)


def _on_side(lattice, s, spins: dict, side: int) -> bool:
    """What the two-step rule asks of w's edges, for the plan `side` of two, or 0 for the only plan."""
    w, f = s
    ring = [spins.get((w, cell)) for cell in after(lattice, f, w)]
    if not set(spins.values()) <= {1, 2}:
        return False
    return not side or (ring[0] in (None, side) and (ring[-1] in (None, 3 - side) or None not in ring))


def choices(lattice, cells, s, q: int, side: int | None = None) -> list[list[dict]]:
    """For each outside vertex, all the ways to give its edges spins. A `side` is for the two-step rule."""
    edges, found = boundary_edges(lattice, cells, s), []
    for u in dict.fromkeys(u for u, _ in edges):
        own = [edge for edge in edges if edge[0] == u]
        ways = (dict(zip(own, spins, strict=True)) for spins in product(range(q + 1), repeat=len(own)))
        found.append([spins for spins in ways if _lawful(lattice, s, u, spins)])
        if side is not None and u == s[0]:
            found[-1] = [spins for spins in found[-1] if _on_side(lattice, s, spins, side)]
    return found


def boundaries(lattice, cells, s, q: int, side: int | None = None) -> Iterator[dict]:
    """Every boundary pair of the region, or with a `side` every boundary of that two-step plan."""
    for parts in product(*choices(lattice, cells, s, q, side)):
        yield {edge: spin for part in parts for edge, spin in part.items()}


def distinct_boundaries(lattice, cells, s, q: int, side: int | None = None) -> list[dict]:
    """`boundaries`, less those in which every cell sees the same spins as in an earlier one."""
    found: list[dict] = [{}]
    for ways in choices(lattice, cells, s, q, side):
        longer = ({**boundary, **spins} for boundary in found for spins in ways)
        found = list({_seen(boundary.items()): boundary for boundary in longer}.values())
    return found


def _seen(edges) -> tuple:
    return tuple(sorted((cell, spin) for (_, cell), spin in edges if spin))


def lone_edges(lattice, cells, s, two_step: bool = False) -> list:
    """The edges that make a lone group: tied to no other edge, nor to the spins of s."""
    edges, lone = boundary_edges(lattice, cells, s), []
    for u, cell in edges:
        beside = after(lattice, cell, u)
        tied = any(other in cells for other in (beside[0], beside[-1])) if lattice.planar else u == s[0]
        if not tied and not (two_step and (u == s[0] or cell == s[1])):
            lone.append((u, cell))
    return lone


def hard_edges(lattice, cells, s, q: int, two_step: bool = False) -> frozenset:
    """The lone edges of the cells that have fewer than q of them."""
    lone = lone_edges(lattice, cells, s, two_step)
    return frozenset(edge for edge in lone if sum(other[1] == edge[1] for other in lone) < q)


def hard_boundaries(lattice, cells, s, q: int, side: int | None = None) -> list[dict]:
    """The boundaries in which each cell's `hard_edges` have different spins from 1 … q."""
    hard, found = hard_edges(lattice, cells, s, q, side is not None), [{}]
    for ways in choices(lattice, cells, s, q, side):
        longer = {}
        for boundary in ({**boundary, **spins} for boundary in found for spins in ways):
            seen = _seen(item for item in boundary.items() if item[0] in hard)
            if len(set(seen)) == len(hard & boundary.keys()):
                longer[seen, _seen(boundary.items())] = boundary
        found = list(longer.values())
    return found


# Weights


@lru_cache(maxsize=256)
def _configurations(lattice, cells: tuple, q: int) -> tuple[np.ndarray, np.ndarray]:
    """Every configuration, and its number of monochromatic edges within the region."""
    spins = np.array(list(product(range(1, q + 1), repeat=len(cells)))).T.copy()
    inner = np.zeros(spins.shape[1], int)
    for m, cell in enumerate(cells):
        for n in range(m):
            if cells[n] in lattice.neighbours(cell):
                inner += spins[m] == spins[n]
    return spins, inner


def counts(lattice, cells, q: int, boundary: dict, keep, hard=frozenset()) -> list[list[int]]:
    """For each assignment to the cells `keep`, how many configurations have 0, 1, … monochromatic edges."""
    cells = tuple(cells)
    spins, monochromatic = _configurations(lattice, cells, q)
    allowed, index = np.ones(len(monochromatic), bool), 0
    for edge, spin in boundary.items():
        agrees = spins[cells.index(edge[1])] == spin
        monochromatic = monochromatic + agrees
        if edge in hard:
            allowed &= ~agrees
    for cell in keep:
        index = index * q + spins[cells.index(cell)] - 1
    width = int(monochromatic.max()) + 1
    table = np.bincount((index * width + monochromatic)[allowed], minlength=q ** len(keep) * width)
    return table.reshape(-1, width).tolist()


def evaluate(polynomial: list[int], λ) -> Fraction:
    total, scale = 0, 1
    for coefficient in reversed(polynomial):
        total, scale = total * λ.numerator + coefficient * scale, scale * λ.denominator
    return Fraction(total * λ.denominator, scale)


def weights(lattice, cells, q: int, boundary: dict, λ, cell=None, hard=frozenset()) -> list[Fraction]:
    """The weight of the configurations with each spin at `cell`, by default the first: c_1 … c_q."""
    return [evaluate(row, λ) for row in counts(lattice, cells, q, boundary, [cell or cells[0]], hard)]


def law(lattice, cells, q: int, boundary: dict, λ, keep) -> list[Fraction]:
    """The Gibbs measure on the cells `keep`."""
    masses = [evaluate(row, λ) for row in counts(lattice, cells, q, boundary, keep)]
    total = sum(masses)
    return [mass / total for mass in masses]


def total_variation(lattice, cells, q: int, one: dict, other: dict, λ, keep) -> Fraction:
    laws = (law(lattice, cells, q, boundary, λ, keep) for boundary in (one, other))
    return sum(abs(x - y) for x, y in zip(*laws, strict=True)) / 2


def distances(lattice, cells, starts) -> dict:
    """Within the region, with the cells `starts` at distance 1."""
    found, queue = dict.fromkeys(starts, 1), list(starts)
    for cell in queue:
        for other in lattice.neighbours(cell):
            if other in cells and other not in found:
                found[other] = found[cell] + 1
                queue.append(other)
    return found


# One step


def mu(c: list[Fraction], λ) -> Fraction:
    """A spin of weight 0 contributes nothing."""
    return max((1 - λ) * x / ((1 + λ) * x + sum(c[2:])) if x else Fraction(0) for x in c[:2])


def max_mu(lattice, cells, s, q: int, λ, hard: bool = False) -> tuple[Fraction, dict]:
    """The largest μ over all boundary pairs, or over the hard boundaries, and one that attains it."""
    edges = hard_edges(lattice, cells, s, q) if hard else frozenset()
    every = (hard_boundaries if hard else distinct_boundaries)(lattice, cells, s, q)
    scored = ((mu(weights(lattice, cells, q, B, λ, s[1], edges), λ), B) for B in every)
    return max(scored, key=lambda entry: entry[0])


# Two steps


def two_step_counts(lattice, cells, q: int, boundary: dict, order, hard=frozenset()) -> dict:
    """The polynomials c under the key None, and p under (j, i). f is the first cell."""
    f = cells[0]
    found = {None: counts(lattice, cells, q, boundary, [f], hard)}
    for j, (i, child) in product(range(2, q + 1), enumerate(order)):
        edges = {edge: spin for edge, spin in boundary.items() if edge[1] != f}
        edges |= {(f, cell): j for cell in order[:i]} | {(f, cell): 1 for cell in order[i + 1 :]}
        found[j, i] = counts(lattice, cells[1:], q, edges, [child], hard)
    return found


def two_step_ratio(polynomials: dict, λ, W, inner, outer) -> Fraction | None:
    """N/D from `two_step_counts`, or None where E or some Z_a is not positive."""

    def P(y, z, Z, β, s):
        return s * y + max(0, β * y + z - s * Z) ** 2 / (4 * β * Z)

    c = [None, *(evaluate(row, λ) for row in polynomials[None])]
    Y = dict.fromkeys(range(2, len(c)), Fraction(0))
    for j, (i, weight) in product(list(Y), enumerate(W)):
        if not weight:
            continue
        p = [None, *(evaluate(row, λ) for row in polynomials[j, i])]
        rest, terms = sum(p[1:]) - p[1] - p[j], []
        for (a, b), (β, s, t) in zip([(1, j), (j, 1)], inner[i][j > 2], strict=True):
            g_a, g_b = (1 + λ) * p[a] + rest, (1 + λ) * p[b] + rest
            Z = g_a + λ * (2 * t * (p[a] - p[b]) - t * t * g_b)
            if Z <= 0:
                return None
            terms.append(P(c[j], (1 - λ) * p[a], Z, β, s))
        Y[j] += weight * max(terms)
    (β, s, κ), x, r = outer, c[1] - c[2], sum(c[3:])
    D, E = c[1] + λ * c[2] + r, λ * c[1] + c[2] + r
    if E <= 0 or D <= 0:
        return None
    return ((1 - λ) * (Y[2] + P(x, sum(Y.values()), E, β, s)) + κ * x) / D


# The coupling tree


class TreePair(NamedTuple):
    """The first cell is f. The two boundaries are `boundary` with each of `spins` on s = (w, f)."""

    lattice: object
    q: int
    w: tuple
    cells: tuple
    boundary: dict
    spins: tuple[int, int]

    @property
    def s(self) -> tuple:
        return self.w, self.cells[0]

    def both(self) -> list[dict]:
        return [{**self.boundary, self.s: spin} for spin in self.spins]

    def is_tree_pair(self) -> bool:
        lattice, (w, f) = self.lattice, self.s
        ring = [self.boundary.get((w, cell)) for cell in after(lattice, f, w)]
        if None not in ring or not set(ring) <= {None, *self.spins}:
            return False
        if not lattice.planar:
            return True
        sides = any(
            set(ring[:g]) <= {None, before} and set(ring[g:]) <= {None, beyond}
            for g in range(len(ring))
            for before, beyond in (self.spins, self.spins[::-1])
            if ring[g] is None
        )
        return sides and is_boundary(lattice, self.s, {e: j for e, j in self.boundary.items() if e[0] != w})

    def orders(self) -> list[tuple]:
        cells = tuple(cell for cell in after(self.lattice, *self.s) if cell in self.cells)
        return [cells, cells[::-1]] if self.lattice.planar else list(permutations(cells))

    def child(self, earlier, cell, c: int, other: int) -> "TreePair":
        """X_i(c, other): f's edges to the `earlier` cells have `other`, and its later ones have c."""
        f, rest = self.cells[0], [u for u in self.cells[1:] if u != cell]
        boundary = {edge: spin for edge, spin in self.boundary.items() if edge[1] != f}
        boundary |= {(f, u): other if u in earlier else c for u in rest if u in self.lattice.neighbours(f)}
        return TreePair(self.lattice, self.q, f, (cell, *rest), boundary, (c, other))

    def disagreements(self, λ) -> dict[tuple[int, int], Fraction]:
        """p(c, c′) in an optimal coupling at f. It is the only one, as surplus or deficit has one spin."""
        one, other = (law(self.lattice, self.cells, self.q, B, λ, self.cells[:1]) for B in self.both())
        gaps = {j: x - y for j, (x, y) in enumerate(zip(one, other, strict=True), 1)}
        surplus, deficit = ({j: sign * x for j, x in gaps.items() if sign * x > 0} for sign in (1, -1))
        assert min(len(surplus), len(deficit)) <= 1
        return {(c, j): x * y / sum(surplus.values()) for c, x in surplus.items() for j, y in deficit.items()}

    def gamma(self, λ, d: int, memo: dict | None = None) -> Fraction:
        """Γ_d. A `memo` serves one lattice, q and λ."""
        memo = {} if memo is None else memo
        key = self.w, self.cells[0], frozenset(self.cells), _seen(self.boundary.items()), self.spins
        if d > len(self.cells):
            return Fraction(0)
        if key not in memo:
            memo[key] = self.disagreements(λ)
        if (key, d) not in memo:
            memo[key, d] = sum(
                p * (1 if d == 1 else min(self._below(λ, d, memo, order, *spins) for order in self.orders()))
                for spins, p in memo[key].items()
            )
        return memo[key, d]

    def _below(self, λ, d: int, memo: dict, order, c: int, other: int) -> Fraction:
        return sum(self.child(order[:i], u, c, other).gamma(λ, d - 1, memo) for i, u in enumerate(order))


def random_tree_pair(random: Random, lattice, q: int, w, cells, palette=None) -> TreePair:
    """With the spins 1 and 2 on s, and elsewhere spins from the `palette`. w needs an absent neighbour."""
    cells, palette = tuple(cells), palette or range(q + 1)
    ring, boundary = after(lattice, cells[0], w), {}
    g, side = random.choice([n for n, u in enumerate(ring) if u not in cells]), random.choice([1, 2])
    for n, u in enumerate(ring):
        if u in cells:
            boundary[w, u] = (side if n < g else 3 - side) if lattice.planar else random.choice([1, 2])
    edges = boundary_edges(lattice, cells)
    for u in dict.fromkeys(u for u, _ in edges if u != w):
        around = list(lattice.neighbours(u))
        first, spin = next((n for n, x in enumerate(around) if x not in cells), 0), random.choice(palette)
        for x in around[first:] + around[:first]:
            if x not in cells or not lattice.planar:
                spin = random.choice(palette)
            if x in cells:
                boundary[u, x] = spin
    return TreePair(lattice, q, w, cells, boundary, (1, 2))
