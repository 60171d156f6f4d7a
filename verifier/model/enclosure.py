"""Upper bounds, over an interval of λ, on linear forms in a circuit's outputs."""

from collections.abc import Sequence
from fractions import Fraction
from math import ceil, floor
from typing import Any, NamedTuple

import numpy as np

from verifier.model.kernels import MARGIN

GRID = 2**30
NARROWEST = 2.0**-20

Term = tuple[int, Sequence[Any]]  # an output, and the exact coefficients of 1, λ, λ² that multiply it


class Forms:
    """Each form is a sum of terms. Coefficients are rounded once, to the nearest double."""

    def __init__(self, forms: Sequence[Sequence[Term]]) -> None:
        self.exact = forms
        self.terms = np.array([(n, output) for n, form in enumerate(forms) for output, _ in form])
        rows = [(*map(float, factor), 0.0, 0.0)[:3] for form in forms for _, factor in form]
        self.coefficients = np.array(rows)

    def at(self, outputs: np.ndarray, λ: Any) -> list[Any]:
        """The exact value of each form."""
        return [
            sum(outputs[output] * x * λ**n for output, factor in form for n, x in enumerate(factor))
            for form in self.exact
        ]


class Piece(NamedTuple):
    """An interval whose ends, and all points derived from them here, are doubles exactly."""

    a: float
    b: float

    @staticmethod
    def around(a: Fraction, b: Fraction) -> "Piece":
        return Piece(floor(a * GRID) / GRID, ceil(b * GRID) / GRID)

    @property
    def nodes(self) -> tuple[float, ...]:
        half = (self.b - self.a) / 2
        return self.a, self.a + half, self.b, self.b + half

    def halves(self) -> list["Piece"]:
        """Empty once the piece is too narrow to split."""
        a, m, b, _ = self.nodes
        return [Piece(a, m), Piece(m, b)] if b - a > NARROWEST else []

    def weights(self, forms: Forms) -> np.ndarray:
        """γ[term]: the weights that turn outputs at the nodes a, m, b, c into control points U₀, U₁, U₂.

        Lemma (enclosure). Let F be a polynomial, and M one whose coefficients are at least the absolute
        values of F's. For 0 ≤ u ≤ 1, F(a + u(b − a)) ≤ (1 − u)²·U₀ + 2u(1 − u)·U₁ + u²·U₂, where
        U₀ = F(a), U₂ = F(b), U₁ = 2F(m) − (F(a) + F(b))/2 + (M(c) − 3M(b) + 3M(m) − M(a))/3.

        The first two columns give U₀ and U₂, and the other four give U₁. Outputs are never negative,
        so raising each weight by a margin covers all rounding.
        """
        nodes = np.array(self.nodes)
        monomials = np.array([np.ones(4), nodes, nodes * nodes])
        signed, majorant = (
            (x[:, :, None] * monomials).sum(axis=1) for x in (forms.coefficients, abs(forms.coefficients))
        )
        middle = signed * [-1 / 2, 2, -1 / 2, 0] + majorant * [-1 / 3, 1, -1, 1 / 3]
        return np.hstack([(signed + MARGIN * majorant)[:, [0, 2]], middle + 3 * MARGIN * majorant])
