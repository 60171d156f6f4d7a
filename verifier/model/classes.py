"""The boundaries of a window, up to permuting the spins 3 … q and exchanging like groups.

A boundary is a *row* of q bit sets: bit b of row[j − 1] says that variable b carries spin j. The variables
are the groups and, since a sweep starts on the first `core` cells and takes in the others one at a time,
the cells that it has not taken in yet. Permuting spins permutes the bit sets.
"""

from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache
from itertools import combinations, combinations_with_replacement
from math import comb, factorial, log10, prod
from typing import Any, NamedTuple

import numpy as np

from verifier.model import kernels
from verifier.model.contraction import Circuit
from verifier.model.errors import Malformed
from verifier.model.region import FREE, Group, Region

MAX_VARIABLES, MAX_OPTIONS = 64, 1 << 24
CHUNK = 1 << 20  # bit sets in one array of candidates
NO_EXCESS, NO_MASK, NO_POWERS = np.zeros((0, 0, 0)), np.zeros(2, np.uint64), np.zeros((2, 1))


class Slot(NamedTuple):
    """`width` variables that touch the same cells and take the same spins, from bit `first` on.

    Only the number of them that carry each spin matters, and it is kept in their lowest bits.
    Hard ones carry different spins, and give those the weight 0 in place of λ.
    """

    first: int
    width: int
    spins: tuple[int, ...]
    hard: bool

    @property
    def size(self) -> int:
        return comb(len(self.spins) + (0 if self.hard else self.width - 1), self.width)


class Classes:
    """If `hard`, lone groups are relaxed to hard ones, which cover them."""

    def __init__(self, window: Region, q: int, groups: Sequence[Group], core: int, hard: bool) -> None:
        cells, lattice, everything = window.cells, window.lattice, tuple(range(1, q + 1))
        variables = len(groups) + len(cells) - core
        if variables > MAX_VARIABLES or q ** len(cells) * 2 ** (lattice.degree * len(cells)) > 2**300:
            raise Malformed(
                f"too large to enumerate: {len(cells)} cells and {len(groups)} groups of boundary edges, about "
                f"10^{len(groups) * log10(q):.0f} boundaries; the limits are {MAX_VARIABLES} cells "
                f"and groups together, and (q·2^degree)^cells ≤ 2^300"
            )
        self.window, self.q, self.core = window, q, core
        self.used = min(q, 2 + variables)  # no class needs a higher spin
        number = {cell: n for n, cell in enumerate(cells)}
        alike: dict[tuple[frozenset[int], tuple[int, ...], bool], list[Group]] = {}
        for group in groups:
            touched = frozenset(map(number.__getitem__, group.cells))
            alike.setdefault((touched, group.spins, group.lone), []).append(group)
        self.groups = [group for like in alike.values() for group in like]  # in the order of their bits
        self.masks = np.zeros((len(cells), 2), np.uint64)  # each cell's soft and hard variables
        self.slots: list[Slot] = []
        self.arrivals: list[list[Slot]] = [[] for _ in cells]  # the slots that first touch each cell

        def add(touched: Any, count: int, spins: tuple[int, ...], is_hard: bool, arrival: int) -> None:
            slot = Slot(sum(slot.width for slot in self.slots), count, spins, is_hard)
            self.masks[list(touched), int(is_hard)] |= np.uint64((1 << count) - 1 << slot.first)
            self.slots.append(slot)
            self.arrivals[arrival].append(slot)

        for (touched, spins, lone), like in alike.items():
            add(touched, len(like), spins, hard and lone and len(like) < q, min(touched))
        self.group_slots = list(self.slots)
        for n in reversed(range(core, len(cells))):
            touched_cells = [number[u] for u in lattice.neighbours(cells[n]) if number.get(u, n) < n]
            add(touched_cells, 1, everything, False, min(touched_cells, default=n - 1))

    def bit(self, cell: int) -> np.uint64:
        return np.uint64(1 << len(self.groups) + len(self.window.cells) - 1 - cell)

    def estimate(self, slots: Sequence[Slot]) -> int:
        """Roughly how many classes the slots have. It only sizes and refuses work."""
        within = [slot._replace(spins=tuple(j for j in slot.spins if j <= self.used)) for slot in slots]
        return prod(slot.size for slot in within) // factorial(max(self.used - 2, 0)) + 1

    @cached_property
    def core_slots(self) -> list[Slot]:
        """Groups first, then the cells that come in last: rows that will merge then stay close together."""
        return sorted(slot for slots in self.arrivals[: self.core] for slot in slots)

    def options(self, slots: Sequence[Slot]) -> np.ndarray:
        """A row for each joint value of the slots."""
        rows = np.zeros((1, self.q), np.uint64)
        for slot in slots:
            slot = slot._replace(spins=tuple(j for j in slot.spins if j <= self.used))
            if len(rows) * slot.size * self.q > MAX_OPTIONS:
                raise Malformed(f"too large to enumerate: one cell has over {len(rows) * slot.size:,} boundaries")
            table = _options(slot._replace(first=0), self.q) << np.uint64(slot.first)
            rows = (rows[:, None] | table).reshape(-1, self.q)
        return rows

    def walk(self, slots: Sequence[Slot], part: int = 0, parts: int = 1) -> Iterator[np.ndarray]:
        """Every class of the slots once, depth first. The `parts` parts divide them between them."""

        def descend(rows: np.ndarray, rest: Sequence[Slot]) -> Iterator[np.ndarray]:
            if not rest:
                yield rows
                return
            options = self.options(rest[:1])
            for chunk in chunks(rows, CHUNK // options.size):
                yield from descend(kernels.extend(chunk, options, NO_EXCESS, NO_MASK, NO_POWERS), rest[1:])

        prefixes = self.options([])
        while slots and parts > 1 and len(prefixes) < 8 * parts:
            prefixes, slots = np.concatenate(list(descend(prefixes, slots[:1]))), slots[1:]
        return descend(prefixes[part::parts].copy(), slots)

    def spins(self, rows: np.ndarray) -> Any:
        """The spin of each of `groups` in one boundary of the class: a list for a row, and lists for rows."""
        spins = np.empty((*rows.shape[:-1], len(self.groups)), int)
        for first, width, _, _ in self.group_slots:
            up_to = np.bitwise_count(rows & np.uint64((1 << width) - 1 << first)).cumsum(axis=-1)
            for n in range(width):
                spins[..., first + n] = np.where(up_to[..., -1] > n, (up_to <= n).sum(axis=-1) + 1, FREE)
        return spins.tolist()

    def values(self, circuit: Circuit, rows: np.ndarray, nodes: Sequence[float]) -> np.ndarray:
        """values[node, output, row] in doubles, padded to a whole number of lanes."""
        masks = self.masks[: circuit.cell_count]
        scratch = _registers(circuit.size)
        return kernels.contract(rows, masks, powers(tuple(nodes)), circuit.program, circuit.outputs, scratch)

    def exact(self, circuit: Circuit, rows: np.ndarray, λ: Any) -> np.ndarray:
        """outputs[output, row] in the exact ring that λ lies in."""
        soft, hard = (self.masks[:, kind, None, None] & rows.T for kind in (0, 1))
        table = np.fromiter([λ**n for n in range(kernels.HARD)] + [λ * 0], object)
        return circuit.exact(table[np.where(hard, kernels.HARD, np.bitwise_count(soft))], λ)


def chunks(rows: np.ndarray, size: int) -> Iterator[np.ndarray]:
    size = max(size, 1)
    return (rows[first : first + size] for first in range(0, len(rows), size))


@lru_cache(maxsize=256)
def powers(nodes: tuple[float, ...]) -> np.ndarray:
    """powers[node, n] = λ^n by repeated products, and 0 for a hard edge."""
    factors = [[1.0] + [λ] * (kernels.HARD - 1) + [0.0] for λ in nodes]
    return np.cumprod(factors, axis=1)


@lru_cache(maxsize=256)
def _options(slot: Slot, q: int) -> np.ndarray:
    choices = np.array(list((combinations if slot.hard else combinations_with_replacement)(slot.spins, slot.width)))
    counts = (choices[:, :, None] == np.arange(1, q + 1)).sum(axis=1)
    return ((1 << counts) - 1).astype(np.uint64)


def _registers(size: int) -> np.ndarray:
    """Aligned to a cache line, which SIMD loads need for speed alone."""
    raw = np.empty(size * kernels.LANES + 8)
    skip = -raw.ctypes.data % 64 // 8
    return raw[skip : skip + size * kernels.LANES].reshape(size, kernels.LANES)
