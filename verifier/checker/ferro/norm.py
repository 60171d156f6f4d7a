"""Φ_1 of a general matrix, and an upper bound for it from a subdivision of the simplex."""

from collections.abc import Callable, Iterator
from string import ascii_lowercase
from typing import TypeVar

from flint import arb, arb_mat

from verifier.checker.document import Node
from verifier.checker.ferro.matrix import Matrix
from verifier.checker.ferro.reals import Real, greatest, ln

MAX_TREE, MAX_DEPTH = 10**6, 1000
Cell = TypeVar("Cell")
Cone = list[tuple[list[Real], Real]]  # each spanning vector v, with vᵀ𝐁v


def apply(B: Matrix, R: list[Real]) -> list[Real]:
    return [dot(row, R) for row in B]


def dot(a: list[Real], b: list[Real]) -> Real:
    return sum([x * y for x, y in zip(a, b, strict=True)])


def phi(B: Matrix, d: int, r: list[Real]) -> Real:
    """(15), at R = r^d."""
    R = [entry**d for entry in r]
    return (d + 1) * ln(dot(R, apply(B, R))) / 2 - d * ln(dot(R, r))


def spectral_bound(B: Matrix, d: int) -> Real:
    """Φ_1 ≤ ln λ, for the top eigenvalue λ of A_ij = B_ij^(Δ/2). It serves where q is too large for cones.

    Scale R so that α = R^(Δ/d) sums to 1. Then B_ij·R_i·R_j = (A_ij·√(α_i·α_j))^(2/Δ)·(α_i·α_j)^(1−2/Δ),
    so Hölder gives Rᵀ𝐁R ≤ λ^(2/Δ). And λ ≤ max (Av)_i/v_i for any v > 0, here A^20·1.
    """
    A = [[arb(entry).sqrt() ** (d + 1) for entry in row] for row in B]
    v: list[Real] = [1] * len(B)
    for _ in range(20):
        v = apply(A, v)
    return ln(greatest([a / b for a, b in zip(apply(A, v), v, strict=True)]))


def leaves(node: Node, whole: Cell, q: int, letters: int, split: Callable[..., list[Cell]]) -> Iterator[Cell]:
    """The cells of a subdivision written in preorder: `.` is a cell, and letters name the indices at
    which to halve one. Every half must be accounted for, so the cells cover the whole."""
    text = node.text()
    if len(text) > MAX_TREE:
        node.malformed(f"a subdivision may have at most {MAX_TREE} characters")
    stack, at = [whole], 0
    while stack:
        node.require(at < len(text), "the cells do not cover everything")
        cell = stack.pop()
        if text[at] == ".":
            at += 1
            yield cell
            continue
        indices = [ascii_lowercase[:q].find(letter) for letter in text[at : at + letters]]
        if len(set(indices) - {-1}) < letters or len(stack) > MAX_DEPTH:
            node.malformed(f"character {at + 1} does not begin a split, or the tree is too deep")
        at += letters
        stack += reversed(split(cell, *indices))
    node.require(at == len(text), "there are more cells than the splits make")


class Cones:
    """Bounds Φ_1 on cones of non-negative vectors, for a positive definite 𝐁."""

    def __init__(self, B: Matrix, d: int) -> None:
        q = len(B)
        self.B, self.d = [[arb(entry) for entry in row] for row in B], d
        self.whole: Cone = [([arb(int(i == j)) for j in range(q)], self.B[i][i]) for i in range(q)]

    def split(self, cone: Cone, i: int, j: int) -> list[Cone]:
        v = [(a + b) / 2 for a, b in zip(cone[i][0], cone[j][0], strict=True)]
        middle = (v, dot(v, apply(self.B, v)))
        return [[*cone[:k], middle, *cone[k + 1 :]] for k in (i, j)]

    def bound(self, cone: Cone) -> Real:
        """For any w > 0, Hölder gives ‖R‖_(Δ/d) ≥ ⟨w,R⟩/‖w‖_Δ. And √(Rᵀ𝐁R)/⟨w,R⟩, a convex function over a
        linear one, is greatest at a spanning vector. The bound is tight for w^d along the cone's axis."""
        vectors = [v for v, _ in cone]
        w = [arb(sum(column)).root(self.d).mid() for column in zip(*vectors, strict=True)]
        products = (arb_mat(vectors) * arb_mat(len(w), 1, w)).entries()
        worst = greatest([form / product**2 for (_, form), product in zip(cone, products, strict=True)])
        return (self.d + 1) * ln(worst) / 2 + ln(sum([entry ** (self.d + 1) for entry in w]))
