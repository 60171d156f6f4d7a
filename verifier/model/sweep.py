"""The enumerator: every boundary class of a window at which an inequality may fail."""

import time
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from fractions import Fraction
from math import inf

import numpy as np

from verifier.model import kernels
from verifier.model.classes import CHUNK, Classes, chunks, powers
from verifier.model.contraction import Circuit
from verifier.model.enclosure import Forms, Piece
from verifier.model.errors import Unfinished

BLOCK = 256  # rows evaluated at a time, to stay in cache
BATCH = 1 << 22  # bit sets held at one depth of the search
LOOSE = 64  # a piece is halved if one failure in this many holds at its left end


class Inequality(ABC):
    """G(forms) ≤ 0, where G is convex, homogeneous of degree 1, and non-decreasing in every form.

    A rule supplies the classes (and with them the spins that may be skipped), the weights and G.
    """

    classes: Classes
    forms: Forms

    @abstractmethod
    def circuit(self, size: int) -> Circuit:
        """The weights on the first `size` cells of the window."""

    @abstractmethod
    def excess(self, forms: np.ndarray, a: float) -> np.ndarray:
        """For each column of `forms`, an upper bound on a G that serves for all λ ≥ a."""


@dataclass
class Sweep:
    """Lemma (one more cell). The weights of a window with a cell x are Σ_j field[x, j] times those of the
    window without x, where x is a boundary vertex of spin j. So G on the former is at most Σ_j field[x, j]·G
    on the latter, and can be positive only if one of those is. The sweep therefore evaluates every class
    of the core, and then follows only the failures outward, one cell at a time.
    """

    inequality: Inequality
    deadline: float = inf
    budget: float = inf
    evaluations: int = 0

    def suspects(self, a: Fraction, b: Fraction, part: int = 0, parts: int = 1) -> Iterator[tuple[np.ndarray, float]]:
        """Rows that include every class that fails somewhere on [a, b], each with a λ at which it seems to."""
        classes = self.inequality.classes
        return self._visit(classes.core, classes.walk(classes.core_slots, part, parts), Piece.around(a, b))

    def excess(self, size: int, rows: np.ndarray, piece: Piece, γ: np.ndarray) -> np.ndarray:
        """excess[point, row]: on the piece, G is at most the Bézier curve with these control points."""
        inequality, forms, nodes = self.inequality, self.inequality.forms, piece.nodes
        circuit, found = inequality.circuit(size), [np.zeros((3, 0))]
        for block in chunks(rows, BLOCK):
            self.evaluations += len(block)
            if time.time() > self.deadline:
                raise Unfinished("the time limit was reached")
            if self.evaluations > self.budget:
                raise Unfinished(f"one sweep needs more than {self.budget:,.0f} evaluations")
            values = inequality.classes.values(circuit, block, nodes)
            upper = kernels.control_points(values, forms.terms, γ, len(forms.exact))
            found.append(inequality.excess(upper.reshape(len(upper), -1), piece.a).reshape(3, -1)[:, : len(block)])
        return np.concatenate(found, axis=1)

    def _visit(self, size: int, candidates: Iterable[np.ndarray], piece: Piece) -> Iterator[tuple[np.ndarray, float]]:
        γ = piece.weights(self.inequality.forms)
        whole = size == len(self.inequality.classes.window.cells)
        for rows, loose in self._failures(size, candidates, piece, γ, 1 if whole else BATCH):
            # Rows that hold at the left end may fail only because the piece is too wide.
            split = bool(piece.halves()) and (whole or LOOSE * loose.sum() > len(rows))
            if whole:
                settled = ~loose if split else np.ones_like(loose)
                if settled.any():
                    yield rows[settled], piece.a
                rows = rows[~settled]
            if split and len(rows):
                for half in piece.halves():
                    yield from self._visit(size, [rows], half)
            elif not whole:
                yield from self._visit(size + 1, self._grow(size, rows, piece, γ), piece)

    def _failures(
        self, size: int, candidates: Iterable[np.ndarray], piece: Piece, γ: np.ndarray, batch: int
    ) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """The candidates that are not shown to hold, in batches, and which of them hold at the left end."""
        failing, loose, held = [], [], 0
        for rows in candidates:
            holds = self.excess(size, rows, piece, γ) <= 0  # false for NaN
            fails = ~holds.all(axis=0)
            failing.append(rows[fails])
            loose.append(holds[0, fails])
            held += failing[-1].size
            if held >= batch:
                yield np.concatenate(failing), np.concatenate(loose)
                failing, loose, held = [], [], 0
        if held:
            yield np.concatenate(failing), np.concatenate(loose)

    def _grow(self, cell: int, rows: np.ndarray, piece: Piece, γ: np.ndarray) -> Iterator[np.ndarray]:
        """The classes of the window with one more cell that the failures `rows` leave in doubt."""
        classes = self.inequality.classes
        q, bit = classes.q, classes.bit(cell)
        options = classes.options(classes.arrivals[cell])
        λ = powers((piece.a, piece.b)) * [[1 - kernels.MARGIN], [1 + kernels.MARGIN]]
        for stems in chunks(kernels.stems(rows, ~bit), CHUNK // max(options.size, q * q)):
            pinned = (stems[:, None, :] | np.eye(q, dtype=np.uint64) * bit).reshape(-1, q)
            excess = self.excess(cell, pinned, piece, γ).reshape(3, -1, q)
            yield kernels.extend(stems, options, excess, classes.masks[cell], λ)
