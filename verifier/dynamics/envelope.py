"""A proposal p and a number U with weight(σ) ≤ U·p(σ) for every configuration σ.

Cells are summed out from last to first, in tables over at most `width` cells. A table f that would make the
one for the cell v too wide is replaced by a product near·far ≥ f, where `near` leaves out the cells furthest
from v, and `far` leaves out v. The sum of the model so enlarged is U, and p is its Gibbs measure, which can
be drawn cell by cell from first to last. docs/sampling.md has the proof and the bounds on rounding.
"""

import math
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from verifier.dynamics.system import System
from verifier.model.kernels import kernel

SLACK = 2.0**-20  # exceeds the relative rounding error of U and of a trial's weight
MAX_CELLS = 1 << 17
MAX_BATCH = 1 << 22  # spins drawn at a time


class Table(NamedTuple):
    """A function of the spins of `cells`, which are in descending order."""

    cells: tuple[int, ...]
    values: np.ndarray


def split(table: Table, kept: set[int]) -> tuple[Table, Table]:
    """(near, far), whose product is at least the table. `near` keeps the first cell, and `far` the rest."""
    cells, f = table
    dropped = tuple(k for k, u in enumerate(cells) if u not in kept)
    totals = f.sum(axis=0)
    near = (f / np.where(totals, totals, 1)).sum(axis=dropped, keepdims=True)
    far = (f / np.where(near, near, 1)).max(axis=0)
    return Table(tuple(u for u in cells if u in kept), near.squeeze(dropped)), Table(cells[1:], far)


def nearest(rings: list[list[int]], v: int, wanted: set[int], count: int) -> set[int]:
    """v, and the wanted cells closest to it along paths through later cells: those that sway it most."""
    kept, seen, queue = {v}, {v}, [v]
    for cell in queue:
        for u in rings[cell]:
            if len(kept) == count:
                return kept
            if u not in seen:
                seen.add(u)
                if u > v:
                    queue.append(u)
                elif u in wanted:
                    kept.add(u)
    return kept


class Envelope:
    """Raises FloatingPointError if a table leaves the range of doubles. `tight` says that U = Z."""

    def __init__(self, system: System, λ: float, width: int) -> None:
        n, q = len(system), system.q
        self.system, self.λ, self.width, self.tight = system, λ, width, True
        self.mantissa, self.exponent = 1 + SLACK, 0
        self._waiting: list[dict[tuple[int, ...], np.ndarray]] = [{} for _ in range(n)]
        rings = [[u for u in ring if u < n] for ring in system.neighbours.tolist()]
        interaction, spins = np.where(np.eye(q, dtype=bool), λ, 1.0), n + np.arange(1, q + 1)
        used = []
        with np.errstate(all="raise"):
            for v in reversed(range(n)):
                tables = [Table((v, u), interaction) for u in rings[v] if u < v]
                if not tables or system.neighbours[v].max() > n:
                    field = np.where(system.neighbours[v][:, None] == spins, λ, 1.0).prod(axis=0)
                    tables.append(Table((v,), field))
                tables += [Table(*item) for item in self._waiting.pop().items()]
                used.append(self._sum_out(v, tables, rings))
        used.reverse()
        flat = [table for tables in used for table in tables]
        self._program = (
            np.cumsum([0, *map(len, used)]),
            np.cumsum([0, *(len(table.cells) - 1 for table in flat)]),
            np.array([u for table in flat for u in table.cells[:0:-1]], np.int64),
            np.cumsum([0, *(table.values.size for table in flat)]),
            np.concatenate([table.values.T for table in flat], axis=None),
        )

    def _sum_out(self, v: int, tables: list[Table], rings: list[list[int]]) -> list[Table]:
        """Returns tables whose product, in this order, is proportional to p(spin of v | earlier spins)."""
        kept = {u for table in tables for u in table.cells}
        if len(kept) > self.width:
            kept, self.tight = nearest(rings, v, kept, self.width), False
        merged: dict[tuple[int, ...], np.ndarray] = {}
        for table in tables:
            if not kept.issuperset(table.cells):
                table, far = split(table, kept)
                self._post(far)
            merged[table.cells] = merged[table.cells] * table.values if table.cells in merged else table.values
        tables = sorted((Table(*item) for item in merged.items()), key=lambda table: len(table.cells))
        cells, product = sorted(kept, reverse=True), np.ones(())
        for table in tables:
            product = product * table.values.reshape([self.system.q if u in table.cells else 1 for u in cells])
        self._post(Table(tuple(cells[1:]), product.sum(axis=0)))
        return tables

    def _post(self, table: Table) -> None:
        """Leave the table with its last cell, less a power of 2 that goes into U."""
        cells, values = table
        if cells:
            waiting = self._waiting[cells[0]]
            values = values * waiting[cells] if cells in waiting else values
            shift = math.frexp(values.max())[1]
            waiting[cells] = values * np.ldexp(1.0, -shift)
        else:
            self.mantissa, shift = math.frexp(self.mantissa * values)
        self.exponent += shift

    @property
    def bound(self) -> Fraction:
        """U."""
        return Fraction(self.mantissa) * Fraction(2) ** self.exponent

    def trials(self, count: int, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
        """Up to `count` independent σ from p, as spins[trial, cell], and each log₂ weight(σ)/(U·p(σ))."""
        n = len(self.system)
        uniforms = rng.random((n, min(count, MAX_BATCH // n)))
        spins, mantissas, exponents = draw(self.system.neighbours, self.system.q, self.λ, *self._program, uniforms)
        with np.errstate(divide="ignore"):
            logs = np.log2(mantissas / self.mantissa) + (exponents - self.exponent)
        if not (logs <= 0).all():
            raise FloatingPointError("a trial weighs more than the envelope allows")
        return spins.T + 1, logs


@kernel
def draw(
    neighbours: np.ndarray,
    q: int,
    λ: float,
    first_table: np.ndarray,
    first_cell: np.ndarray,
    cells: np.ndarray,
    first_value: np.ndarray,
    values: np.ndarray,
    uniforms: np.ndarray,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Spins from 0, and weight(σ)/p(σ) as mantissa·2^exponent. The weight is the model's, not the tables'."""
    n, count = uniforms.shape
    spins = np.zeros((n, count), np.uint8)
    mantissas, exponents = np.ones(count), np.zeros(count, np.int64)
    weights, index = np.empty((count, q)), np.empty(count, np.int64)
    for v in range(n):
        weights[:] = 1.0
        for table in range(first_table[v], first_table[v + 1]):
            index[:] = 0
            for u in cells[first_cell[table] : first_cell[table + 1]]:
                for trial in range(count):
                    index[trial] = (index[trial] + spins[u, trial]) * q
            entries = values[first_value[table] :]
            for trial in range(count):
                for c in range(q):
                    weights[trial, c] *= entries[np.uint64(index[trial] + c)]
        for trial in range(count):
            total = 0.0
            for c in range(q):
                total += weights[trial, c]
            if total == 0:
                mantissas[trial] = 0
                continue
            target, below, spin = uniforms[v, trial] * total, 0.0, 0
            for c in range(q - 1):
                below += weights[trial, c]
                spin += below <= target
            spins[v, trial] = spin
            ratio = total / weights[trial, spin]
            for k in range(neighbours.shape[1]):
                u = neighbours[v, k]
                if (u < v and spins[u, trial] == spin) or u == n + 1 + spin:
                    ratio *= λ
            mantissas[trial] *= ratio
            if not 2.0**-100 < mantissas[trial] < 2.0**100:
                mantissas[trial], shift = math.frexp(mantissas[trial])
                exponents[trial] += shift
    return spins, mantissas, exponents
