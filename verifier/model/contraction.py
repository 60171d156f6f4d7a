"""Sums over a region's configurations, as a circuit of sums of products.

The boundary enters only through the *field* of each cell: field[cell, spin] = λ^n, where n of the cell's
boundary edges carry that spin. Every gate adds products of earlier registers, so every register is a
polynomial in λ with non-negative integer coefficients, and is of degree 0 or 1 in each cell's field.
"""

from collections.abc import Sequence
from functools import cached_property
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np

from verifier.model.errors import Malformed
from verifier.model.lattice import Cell, Lattice

MAX_TERMS = 4_000_000
ZERO, ONE, LAMBDA, FIELDS = range(4)


class Factor(NamedTuple):
    """A function of the spins of some cells, as a table of registers with an axis for each."""

    cells: tuple[int, ...]
    table: np.ndarray


class Circuit:
    """Cells are numbered as they are listed, and spin j has the index j − 1."""

    def __init__(self, lattice: Lattice, cells: Sequence[Cell], q: int) -> None:
        self.q, self.cell_count, self.terms = q, len(cells), 0
        self.size = FIELDS + len(cells) * q
        self.blocks: list[tuple[np.ndarray, np.ndarray]] = []
        self.outputs = np.zeros(0, np.int64)
        number = {cell: n for n, cell in enumerate(cells)}
        self.fields = [Factor((n,), FIELDS + n * q + np.arange(q)) for n in number.values()]
        self.interaction = np.where(np.eye(q, dtype=bool), LAMBDA, ONE)
        pairs = [(n, number[u]) for cell, n in number.items() for u in lattice.neighbours(cell) if u in number]
        self.edges = {(m, n): Factor((m, n), self.interaction) for m, n in pairs if m < n}
        self._products: dict[tuple[int, int, int | None], tuple[Factor, Factor, Factor]] = {}

    def gates(self, left: np.ndarray, right: np.ndarray | int) -> np.ndarray:
        """New registers that hold the sums of left·right along the last axis."""
        shape = np.broadcast_shapes(left.shape, np.shape(right))
        self.terms += int(np.prod(shape, dtype=object))
        if self.terms > MAX_TERMS:
            raise Malformed(f"the region is too wide for q = {self.q}: over {MAX_TERMS:,} products a boundary")
        both = np.empty((2, *shape), np.int32)
        both[0], both[1] = left, right
        self.blocks.append((both[0].reshape(-1, shape[-1]), both[1].reshape(-1, shape[-1])))
        first, self.size = self.size, self.size + len(self.blocks[-1][0])
        return np.arange(first, self.size).reshape(shape[:-1])

    def product(self, a: Factor, b: Factor, over: int | None = None) -> Factor:
        """a·b, summed over the spin of the cell `over`. Networks that share a product share its gates."""
        key = id(a), id(b), over
        if key not in self._products:
            cells = tuple(sorted({*a.cells, *b.cells} - {over}))

            def aligned(factor: Factor) -> np.ndarray:
                axes = [factor.cells.index(cell) for cell in (*cells, over) if cell in factor.cells]
                shape = [self.q if cell in factor.cells else 1 for cell in (*cells, over)]
                return factor.table.transpose(axes).reshape(shape)

            self._products[key] = a, b, Factor(cells, self.gates(aligned(a), aligned(b)))
        return self._products[key][2]

    def contract(self, factors: Sequence[Factor], keep: Sequence[int]) -> Factor:
        """The product of the factors, summed over the spins of all cells but those in `keep`."""
        while True:
            scopes: dict[int, set[int]] = {}
            for factor in factors:
                for cell in factor.cells:
                    scopes.setdefault(cell, set()).update(factor.cells)
            over = min(scopes.keys() - set(keep), key=lambda cell: (len(scopes[cell]), -cell), default=None)
            if over is None:
                return self._multiply(list(factors), None)
            bucket = [factor for factor in factors if over in factor.cells]
            factors = [factor for factor in factors if over not in factor.cells] + [self._multiply(bucket, over)]

    def _multiply(self, factors: list[Factor], over: int | None) -> Factor:
        while len(factors) > 2:
            a, b = min(combinations(factors, 2), key=lambda pair: len({*pair[0].cells, *pair[1].cells}))
            factors = [factor for factor in factors if factor is not a and factor is not b]
            factors.append(self.product(a, b))
        if len(factors) == 1 and over is None:
            return factors[0]
        return self.product(factors[0], factors[1] if factors[1:] else Factor((), np.array(ONE)), over)

    @cached_property
    def program(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """For the compiled kernel: where each gate's terms end, and the two registers of each term."""
        blocks = self.blocks or [(np.zeros((0, 1), np.int32),) * 2]
        ends = np.cumsum(np.concatenate([np.full(len(left), left.shape[1]) for left, _ in blocks]))
        left, right = (np.concatenate([block[side].ravel() for block in blocks]) for side in (0, 1))
        return ends, left, right

    def exact(self, fields: np.ndarray, λ: Any) -> np.ndarray:
        """outputs[output, boundary] from fields[cell, spin, boundary], in the exact ring that λ lies in."""
        registers = np.empty((self.size, fields.shape[-1]), object)
        for register, constant in ((ZERO, λ * 0), (ONE, λ**0), (LAMBDA, λ)):
            registers[register].fill(constant)
        n = FIELDS + self.cell_count * self.q
        registers[FIELDS:n] = fields.reshape(n - FIELDS, -1)
        for left, right in self.blocks:
            registers[n : n + len(left)] = (registers[left] * registers[right]).sum(axis=1)
            n += len(left)
        return registers[self.outputs]
