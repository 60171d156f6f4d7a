"""The one-step rule's lemma: a bound on μ over every boundary pair of a window."""

from fractions import Fraction
from functools import lru_cache

import numpy as np
from flint import fmpq_poly

from verifier.model.classes import Classes, chunks
from verifier.model.contraction import Circuit
from verifier.model.enclosure import Forms
from verifier.model.lattice import Cell, Lattice
from verifier.model.polynomials import negative_point, to_flint, λ
from verifier.model.region import Region
from verifier.model.sweep import Inequality


@lru_cache(maxsize=512)
def weights(lattice: Lattice, cells: tuple[Cell, ...], q: int) -> Circuit:
    """The outputs are c_1 … c_q: the weight of the configurations with f = j, ignoring s."""
    circuit = Circuit(lattice, cells, q)
    circuit.outputs = circuit.contract([*circuit.fields, *circuit.edges.values()], keep=[0]).table
    return circuit


def pair_classes(window: Region, q: int, hard: bool = False) -> Classes:
    return Classes(window, q, [group.reduced() for group in window.groups(q)], 1, hard)


class MuBound(Inequality):
    """μ(X) ≤ m, where μ = max over i = 1, 2 of (1−λ)c_i / ((1+λ)c_i + c_3 + … + c_q).

    Exchanging the spins 1 and 2 permutes the boundary pairs, so i = 1 is enough. With the denominator
    cleared the inequality is linear in c, and so passes to every region that contains the window (Lemma 6).
    """

    def __init__(self, window: Region, q: int, m: Fraction, hard: bool = False) -> None:
        self.m, self.classes = m, pair_classes(window, q, hard)
        self.forms = Forms([[(0, (1 - m, -1 - m)), *((j, (-m,)) for j in range(2, q))]])

    def circuit(self, size: int) -> Circuit:
        window = self.classes.window
        return weights(window.lattice, window.cells[:size], self.classes.q)

    def excess(self, forms: np.ndarray, a: float) -> np.ndarray:
        return forms[0]

    def trivial(self, a: Fraction) -> bool:
        return self.m * (1 + a) >= 1 - a

    def refute(self, rows: np.ndarray, a: Fraction, b: Fraction, near: float) -> tuple[np.ndarray, Fraction] | None:
        """Suspects are settled exactly, so a bound that is attained still holds."""
        circuit, m = self.circuit(len(self.classes.window.cells)), to_flint(self.m)
        for chunk in chunks(rows, 16):
            for row, c in zip(chunk, self.classes.exact(circuit, chunk, λ).T, strict=True):
                slack = m * ((1 + λ) * c[0] + sum(c[2:], fmpq_poly())) - (1 - λ) * c[0]
                if (point := negative_point(slack, a, b)) is not None:
                    return row, point
        return None
