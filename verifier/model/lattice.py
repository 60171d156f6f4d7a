"""Periodic lattices. A cell is a point of Z^d; a site is a cell up to translation by the periods."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import product
from operator import add, mul, sub

from flint import fmpz_mat

from verifier.model.errors import Malformed

MAX_DIMENSION, MAX_SITES, MAX_DEGREE, MAX_SYMMETRIES = 3, 64, 12, 48

Cell = tuple[int, ...]
Edge = tuple[Cell, Cell]  # (w, f), directed from the boundary into the region
Matrix = tuple[Cell, ...]
Motion = Callable[[Cell], Cell]


def plus(a: Cell, b: Cell) -> Cell:
    return tuple(map(add, a, b))


def minus(a: Cell, b: Cell) -> Cell:
    return tuple(map(sub, a, b))


def times(matrix: Matrix, cell: Cell) -> Cell:
    return tuple(sum(map(mul, row, cell)) for row in matrix)


@dataclass(frozen=True)
class Lattice:
    """`sites` pairs a cell with the steps to its neighbours, clockwise if the lattice is `planar`."""

    name: str
    periods: Matrix
    sites: tuple[tuple[Cell, tuple[Cell, ...]], ...]
    planar: bool
    symmetries: tuple[Matrix, ...]

    @cached_property
    def degree(self) -> int:
        return max(len(steps) for _, steps in self.sites)

    @cached_property
    def edges(self) -> list[Edge]:
        """One directed edge of each kind, up to translation."""
        return [(plus(cell, step), cell) for cell, steps in self.sites for step in steps]

    def neighbours(self, cell: Cell) -> tuple[Cell, ...]:
        """Empty for a point that is no cell of the lattice."""
        return _neighbours(self, cell)

    def after(self, edge: Edge) -> tuple[Cell, ...]:
        """The neighbours of f other than w, in order from w."""
        ring = self.neighbours(edge[1])
        n = ring.index(edge[0])
        return ring[n + 1 :] + ring[:n]

    def motion(self, matrix: Matrix, source: Cell, target: Cell) -> Motion | None:
        """The map p ↦ matrix·p + t that takes source to target, if it is a symmetry of the lattice."""
        return _motion(self, matrix, minus(target, times(matrix, source)))

    def validate(self, place: Callable[[str, int], str]) -> "Lattice":
        """`place(part, n)` says where the n-th period, site or symmetry was written."""
        d = len(self.periods)
        if not 1 <= d <= MAX_DIMENSION or not _is_square(self.periods, d) or not fmpz_mat(self.periods).det():
            raise Malformed(f"{place('period', 0)}: give d independent periods of d numbers each, d ≤ 3")
        if not 1 <= len(self.sites) <= MAX_SITES or len(self.symmetries) > MAX_SYMMETRIES:
            limits = f"1 to {MAX_SITES} sites and at most {MAX_SYMMETRIES} symmetries"
            raise Malformed(f"{place('period', 0)}: a lattice has {limits}")
        for find_fault in (self._site_fault, self._edge_fault, self._face_fault):
            for n in range(len(self.sites)):
                if fault := find_fault(n):
                    raise Malformed(f"{place('site', n)}: {fault}")
        for n, matrix in enumerate(self.symmetries):
            start = self.sites[0][0]
            if not _is_square(matrix, d) or not any(self.motion(matrix, start, to) for to, _ in self.sites):
                raise Malformed(f"{place('symmetry', n)}: this matrix is no symmetry of the lattice")
        return self

    def _site_fault(self, n: int) -> str | None:
        cell, steps = self.sites[n]
        if any(len(point) != len(self.periods) for point in (cell, *steps)):
            return f"every point needs {len(self.periods)} coordinates"
        if not 2 <= len(steps) <= MAX_DEGREE or len(set(steps)) < len(steps) or not all(map(any, steps)):
            return f"a site needs 2 to {MAX_DEGREE} different steps, none of them zero"
        if any(_is_period(self.periods, minus(cell, other)) for other, _ in self.sites[:n]):
            return f"the site {cell} repeats an earlier one, up to the periods"
        return None

    def _edge_fault(self, n: int) -> str | None:
        cell = self.sites[n][0]
        for other in self.neighbours(cell):
            if cell not in self.neighbours(other):
                return f"the edge from {cell} to {other} has no reverse"
        return None

    def _face_fault(self, n: int) -> str | None:
        """In a drawing in the plane every face closes, and Euler's formula holds on the torus."""
        if not self.planar:
            return None
        if len(self.periods) != 2:
            return "a planar lattice has two periods"
        cell = self.sites[n][0]
        if not all(self._face((other, cell)) for other in self.neighbours(cell)):
            return f"the order of the steps is wrong: a face at {cell} does not close"
        if n == len(self.sites) - 1:
            faces = {frozenset(map(self.kind, self._face(edge))) for edge in self.edges}
            if 2 * (len(self.sites) + len(faces)) != len(self.edges):
                return "the order of the steps is wrong, at this site or an earlier one: the edges cross"
        return None

    def _face(self, edge: Edge) -> list[Edge]:
        walk = [edge]
        for _ in self.edges:
            step = (walk[-1][1], self.after(walk[-1])[0])
            if step == edge:
                return walk
            walk.append(step)
        return []

    def kind(self, edge: Edge) -> tuple[int | None, Cell]:
        """The same for two directed edges exactly when a period takes one to the other."""
        return _site(self, edge[1]), minus(*edge)


def _is_square(matrix: Matrix, d: int) -> bool:
    return len(matrix) == d and all(len(row) == d for row in matrix)


@lru_cache(maxsize=1 << 16)
def _is_period(periods: Matrix, vector: Cell) -> bool:
    multiples = fmpz_mat(periods).transpose().solve(fmpz_mat([[x] for x in vector]))
    return all(x.q == 1 for x in multiples.entries())


def _site(lattice: Lattice, cell: Cell) -> int | None:
    found = (n for n, (site, _) in enumerate(lattice.sites) if _is_period(lattice.periods, minus(cell, site)))
    return next(found, None)


@lru_cache(maxsize=1 << 16)
def _neighbours(lattice: Lattice, cell: Cell) -> tuple[Cell, ...]:
    n = _site(lattice, cell)
    return () if n is None else tuple(plus(cell, step) for step in lattice.sites[n][1])


@lru_cache(maxsize=1 << 12)
def _motion(lattice: Lattice, matrix: Matrix, shift: Cell) -> Motion | None:
    """A symmetry maps the periods onto themselves, and each site's neighbours onto its image's.

    It is then a bijection of the cells. On a planar lattice it keeps every order or reverses every order.
    """

    @lru_cache(maxsize=1 << 10)
    def move(cell: Cell) -> Cell:
        return plus(times(matrix, cell), shift)

    if abs(fmpz_mat(matrix).det()) != 1:
        return None
    if not all(_is_period(lattice.periods, times(matrix, period)) for period in lattice.periods):
        return None
    senses = {1, -1}
    for (cell, steps), sense in product(lattice.sites, (1, -1)):
        image, ring = tuple(map(move, lattice.neighbours(cell)))[::sense], lattice.neighbours(move(cell))
        if set(image) != set(ring):
            return None
        if lattice.planar and not any(image == ring[n:] + ring[:n] for n in range(len(steps))):
            senses.discard(sense)
    return move if senses else None
