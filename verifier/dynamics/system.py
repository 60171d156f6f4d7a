"""A region with its boundary, as the arrays that every counter and sampler reads."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from itertools import product
from numbers import Integral
from pathlib import Path

import numpy as np
from flint import fmpz_mat

from verifier.formats.boundary import boundary_edges, parse_spins
from verifier.formats.picture import MAX_CELLS, Picture, load_picture
from verifier.model.errors import Malformed
from verifier.model.lattice import Cell, Lattice
from verifier.model.lattice_file import load_lattice
from verifier.model.numbers import Number, rational
from verifier.model.region import FREE

MAX_Q, MAX_SAMPLED_Q = 10**18, 255
MAX_RATIO = 10**12  # of λ to 1, either way, so that a cell's weights stay within the range of doubles


@dataclass(frozen=True, eq=False)
class System:
    """`cells[v]` is a point, and `neighbours[v]` lists the far ends of its edges.

    With n cells, an entry n + j stands for a boundary edge of spin j. So n is a free edge, or none.
    """

    lattice: Lattice
    cells: np.ndarray
    neighbours: np.ndarray
    q: int

    def __len__(self) -> int:
        return len(self.cells)

    @cached_property
    def degree(self) -> int:
        """The most edges at one cell that are not free."""
        return int((self.neighbours != len(self)).sum(axis=1).max())

    @cached_property
    def edges(self) -> np.ndarray:
        """Each edge that is not free, once."""
        v, k = np.nonzero((self.neighbours > np.arange(len(self))[:, None]) & (self.neighbours != len(self)))
        return np.stack([v, self.neighbours[v, k]], axis=1)

    def reordered(self, order: np.ndarray) -> "System":
        n, neighbours = len(self), self.neighbours[order]
        inside = neighbours < n
        neighbours[inside] = np.argsort(order)[neighbours[inside]]
        return System(self.lattice, self.cells[order], neighbours, self.q)

    def grid(self, spins: np.ndarray) -> np.ndarray:
        """spins[..., cell] laid out as the picture is: [..., layer, row, column], with 0 where no cell is."""
        places = (self.cells * (1, -1, 1)[: self.cells.shape[1]])[:, ::-1]
        places = places - places.min(axis=0)
        grid = np.zeros((*spins.shape[:-1], *(places.max(axis=0) + 1)), spins.dtype)
        grid[(..., *places.T)] = spins
        return grid


def whole(value: int, place: str, low: int, high: int) -> int:
    if not isinstance(value, Integral) or isinstance(value, bool) or not low <= value <= high:
        raise Malformed(f"{place}: give a whole number from {low} to {high:,}, not {value!r:.40}")
    return int(value)


def activity(λ: Number) -> Fraction:
    """The weight of a monochromatic edge. Above 1 it is the ferromagnet's B."""
    if (value := rational(λ, "lambda")) < 0:
        raise Malformed("lambda: the weight of an edge cannot be negative")
    return value


def rounded_activity(system: System, λ: Number) -> float:
    """λ as a double, for the samplers, with their limits."""
    whole(system.q, "q, for sampling and estimates", 2, MAX_SAMPLED_Q)
    if (value := activity(λ)) and not Fraction(1, MAX_RATIO) <= value <= MAX_RATIO:
        raise Malformed("lambda: sampling and estimates take 0, or a number from 10^-12 to 10^12")
    return float(value)


def generator(seed: int | np.random.Generator) -> np.random.Generator:
    if isinstance(seed, np.random.Generator):
        return seed
    return np.random.default_rng(whole(seed, "seed", 0, 2**64 - 1))


def load_system(
    region: str | Path | Picture,
    q: int,
    lattice: Lattice | str | Path = "square",
    boundary: str | Sequence[int] | None = None,
) -> System:
    """`region` is a picture, its file, or a box like `32x32`. The boundary is free unless it is given."""
    q, s = whole(q, "q", 2, MAX_Q), None
    if re.fullmatch(r"[0-9]{1,9}([xX×][0-9]{1,9})*", name := str(region)[:99]) and not Path(name).exists():
        lattice = load_lattice(lattice)
        cells = box(lattice, list(map(int, re.split("[xX×]", name))))
    else:
        picture = region if isinstance(region, Picture) else load_picture(region, lattice)
        lattice, cells, s = picture.lattice, np.array(picture.present), picture.s
    system = free_system(lattice, cells, q)
    if boundary is not None:
        number = {cell: v for v, cell in enumerate(map(tuple, cells.tolist()))}
        edges = boundary_edges(lattice, list(number), s)
        try:
            spins = parse_spins(boundary, len(edges), q)
        except Malformed as without_s:
            if s is None:
                raise
            try:
                edges, spins = [s, *edges], parse_spins(boundary, len(edges) + 1, q)
            except Malformed:
                raise Malformed(f"{without_s}; a spin for s, below f, may go in front") from None
        for (u, cell), spin in zip(edges, spins, strict=True):
            system.neighbours[number[cell], lattice.neighbours(cell).index(u)] += spin
    return system


def box(lattice: Lattice, sides: Sequence[int]) -> np.ndarray:
    """The cells among the points 0 ≤ x < width, 0 ≤ y < height, …, in reading order."""
    d, name = len(lattice.periods), "x".join(map(str, sides))
    if len(sides) != d or not 0 < math.prod(sides) <= MAX_CELLS:
        raise Malformed(
            f"region {name}: a box of the {lattice.name} lattice is written like {'x'.join('8' * d)}, "
            f"and has 1 to {MAX_CELLS:,} points"
        )
    points = np.indices(sides[::-1]).reshape(d, -1).T[:, ::-1].copy()
    if d > 1:
        points[:, 1] = sides[1] - 1 - points[:, 1]
    cells = points[steps_from(lattice, points).any(axis=(1, 2))]
    if not len(cells):
        raise Malformed(f"region {name}: the box holds no cell of the {lattice.name} lattice")
    return cells


def steps_from(lattice: Lattice, points: np.ndarray) -> np.ndarray:
    """steps[point, k] leads to the k-th neighbour, or is zero. Steps repeat with the periods' determinant."""
    period = abs(int(fmpz_mat(lattice.periods).det()))
    corner = points.min(axis=0)
    residues = (points - corner) % period
    shape = residues.max(axis=0) + 1
    steps = np.zeros((*shape, lattice.degree, len(shape)), np.int32)
    for residue in product(*map(range, shape)):
        cell: Cell = tuple((corner + residue).tolist())
        if ring := lattice.neighbours(cell):
            steps[residue][: len(ring)] = np.subtract(ring, cell)
    return steps[tuple(residues.T)]


def free_system(lattice: Lattice, cells: np.ndarray, q: int) -> System:
    n, corner = len(cells), cells.min(axis=0)
    shape = cells.max(axis=0) - corner + 1
    number = np.full(shape, n + FREE)
    number[tuple((cells - corner).T)] = np.arange(n)
    steps = steps_from(lattice, cells)
    neighbours = np.full((n, lattice.degree), n + FREE)
    for k in range(lattice.degree):
        ends = cells - corner + steps[:, k]
        real = steps[:, k].any(axis=1) & ((ends >= 0) & (ends < shape)).all(axis=1)
        neighbours[real, k] = number[tuple(ends[real].T)]
    return System(lattice, cells, neighbours, q)
