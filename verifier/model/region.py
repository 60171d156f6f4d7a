"""Regions with a distinguished edge, and the groups into which Definition 2 ties their boundary edges."""

from dataclasses import dataclass
from typing import NamedTuple

from verifier.model.lattice import Cell, Edge, Lattice, Motion
from verifier.model.numbers import require_q

FREE = 0
MAX_Q = 1000


class Group(NamedTuple):
    """The edges from one outside `vertex` to `cells`. All carry the same one of `spins`."""

    vertex: Cell
    cells: tuple[Cell, ...]
    spins: tuple[int, ...]
    lone: bool = False

    def reduced(self) -> "Group":
        """Lemma (free spin). Free on one edge is the sum of its q spins over q − 1 + λ, so it may be skipped."""
        if len(self.cells) > 1 or FREE not in self.spins:
            return self
        return self._replace(spins=self.spins[1:], lone=True)


@dataclass(frozen=True)
class Region:
    """`cells[0]` is f, and s = (w, f) carries the spins 1 and 2. A sweep takes the cells in this order."""

    lattice: Lattice
    w: Cell
    cells: tuple[Cell, ...]

    @property
    def f(self) -> Cell:
        return self.cells[0]

    @property
    def s(self) -> Edge:
        return self.w, self.f

    def mirrors(self) -> list[Motion]:
        """The symmetries that keep s and the cells, and exchange the two edges of w next to s."""
        ring = self.lattice.after((self.f, self.w))
        if set(ring) <= set(self.cells):  # they are then one group, and have no sides to exchange
            return []
        moves = filter(None, (self.lattice.motion(matrix, self.f, self.f) for matrix in self.lattice.symmetries))
        return [
            move
            for move in moves
            if move(self.w) == self.w and move(ring[0]) == ring[-1] != ring[0]
            if set(map(move, self.cells)) == set(self.cells)
        ]

    def groups(self, q: int) -> list[Group]:
        """Every boundary pair of the region is one choice of a spin for each group.

        On a planar lattice, edges that are neighbours in the order round an outside vertex agree, so
        those next to s carry 1 or 2. Without an order nothing is tied, and all of w's edges carry 1 or 2.
        """
        require_q(q, MAX_Q)
        lattice, inside = self.lattice, set(self.cells)
        rim = dict.fromkeys(u for cell in self.cells for u in lattice.neighbours(cell) if u not in inside)
        beside_s = lattice.after((self.f, self.w))
        if lattice.planar:
            beside_s = beside_s[0], beside_s[-1]
        groups = []
        for u in rim:
            for run in self._runs(u, inside - {self.f} if u == self.w else inside):
                tied_to_s = u == self.w and any(cell in run for cell in beside_s)
                groups.append(Group(u, run, (1, 2) if tied_to_s else tuple(range(FREE, q + 1))))
        return groups

    def _runs(self, u: Cell, inside: set[Cell]) -> list[tuple[Cell, ...]]:
        ring = self.lattice.neighbours(u)
        if not self.lattice.planar:
            return [(cell,) for cell in ring if cell in inside]
        runs: list[tuple[Cell, ...]] = [()]
        for cell in ring:
            if cell in inside:
                runs[-1] += (cell,)
            else:
                runs.append(())
        if len(runs) > 1:
            runs[0] = runs.pop() + runs[0]
        return [run for run in runs if run]
