"""The two-step rule: two levels of the coupling tree, bounded under one boundary."""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache
from itertools import product

import numpy as np
from gmpy2 import mpq

from verifier.model.classes import Classes
from verifier.model.contraction import ONE, ZERO, Circuit, Factor
from verifier.model.enclosure import Forms, Term
from verifier.model.kernels import MARGIN, kernel
from verifier.model.lattice import Cell, Lattice
from verifier.model.region import Region
from verifier.model.sweep import Inequality

SMALLEST = 2.0**-200  # a denominator below this counts as not positive


@dataclass(frozen=True)
class Plan:
    """How the pairs of one case are bounded.

    `side` is the spin of w's edge next after s, the edge before s having the other; 0 assumes nothing.
    `inner[i][j > 2][a = j]` is (β, s, t) for the i-th child in `order`, and `outer` is (β, s, κ).
    """

    side: int
    order: tuple[Cell, ...]
    inner: Sequence[Sequence[Sequence[Sequence[Fraction]]]]
    outer: Sequence[Fraction]


@lru_cache(maxsize=256)
def weights(lattice: Lattice, cells: tuple[Cell, ...], q: int, order: tuple[Cell, ...]) -> Circuit:
    """The outputs are c_1 … c_q and then, for each j > 1 and each child, (p_1, p_j, rest).

    p_a weighs the configurations without f in which the child has spin a, when f's edges to earlier
    children carry j, those to later ones carry 1, and the child's own is ignored.
    """
    circuit = Circuit(lattice, cells, q)
    children = [cells.index(child) for child in order]
    shared = [*circuit.fields[1:], *(factor for (m, _), factor in circuit.edges.items() if m)]
    at_j = [circuit.edges[0, child] for child in children]  # the axis of f stands for j
    at_1 = [Factor((child,), circuit.interaction[0]) for child in children]
    spins = np.arange(1, q)
    others = np.array([[a for a in spins if a != j] for j in spins])
    outputs, last = [], []
    for i, child in enumerate(children):
        p = circuit.contract(shared + at_j[:i] + at_1[i + 1 :], keep=[0, child])
        table, last = np.broadcast_to(p.table, (q, q)), [p, at_j[i]]
        rest = circuit.gates(table[spins[:, None], others], ONE) if q > 2 else np.array([ZERO])
        outputs.append([table[spins, 0], table[spins, spins], rest])
    c = circuit.contract([circuit.fields[0], *last], keep=[0])
    circuit.outputs = np.concatenate([c.table, np.transpose(outputs, (2, 0, 1)).ravel()])
    return circuit


def tree_classes(window: Region, q: int, side: int, hard: bool) -> Classes:
    """The boundaries that a tree pair induces on the window, which starts with f and its children.

    All of w's edges carry 1 or 2. c sees f's own boundary edges and p does not, so those keep the free spin.
    """
    w, f = window.s
    ring, groups = window.lattice.after((f, w)), []
    for group in window.groups(q):
        if group.vertex != w:
            groups.append(group if f in group.cells else group.reduced())
        elif side and (ring[0] in group.cells or ring[-1] in group.cells):
            groups.append(group._replace(spins=(side if ring[0] in group.cells else 3 - side,)))
        else:
            groups.append(group._replace(spins=(1, 2)))
    core = 1 + sum(cell in window.cells for cell in window.lattice.neighbours(f))
    return Classes(window, q, groups, core, hard)


class TwoStepBound(Inequality):
    """N ≤ K·D, with P(y, z, Z) = s·y + max(0, β·y + z − s·Z)² / (4βZ) ≥ y·z/Z and

        Z_a = g_a + λ(2t(p_a − p_b) − t²·g_b),  g_a = (1+λ)p_a + rest,  {a, b} = {1, j},
        Y_j = Σ_i W_i · max_a P(c_j, (1−λ)p_a, Z_a),
        N   = (1−λ)·(Y_2 + P(x, Σ_j Y_j, E)) + κ·x,
        x = c_1 − c_2,  D = c_1 + λc_2 + r,  E = λc_1 + c_2 + r,  r = c_3 + … + c_q.

    Lemma. If this holds, with E and every Z_a positive, on all of `tree_classes`, and the children of
    child i have Σ Γ_{d−2} ≤ W_i, then Γ_d ≤ K for every tree pair whose region contains the window.
    """

    def __init__(self, window: Region, q: int, hard: bool, plan: Plan, W: Sequence[Fraction], K: Fraction) -> None:
        self.order, self.classes = plan.order, tree_classes(window, q, plan.side, hard)
        β, s, κ = map(mpq, plan.outer)
        k, rest = mpq(K), range(2, q)
        forms: list[Sequence[Term]] = [
            # (1−λ)s·x + κ·x − K·D, then β·x − s·E, then −E
            [(0, (s + κ - k, -s)), (1, (-s - κ, s - k)), *((j, (-k,)) for j in rest)],
            [(0, (β, -s)), (1, (-β - s,)), *((j, (-s,)) for j in rest)],
            [(0, (0, -1)), (1, (-1,)), *((j, (-1,)) for j in rest)],
            *([(j, (1,))] for j in range(1, q)),
        ]
        self.β, active = β, [i for i, weight in enumerate(W) if weight]
        constants = []
        for j, i, a in product(range(1, q), active, (0, 1)):
            β, s, t = map(mpq, plan.inner[i][j > 1][a])
            first = q + 3 * ((j - 1) * len(W) + i)
            p = first + a, first + 1 - a, first + 2
            minus_Z = (-1, -1 - 2 * t), (0, 2 * t + t * t, t * t), (-1, t * t)
            minus_sZ = [[s * x for x in factor] for factor in minus_Z]
            minus_sZ[0] = [minus_sZ[0][0] + 1, minus_sZ[0][1] - 1]
            # β·c_j + (1−λ)p_a − s·Z_a, then −Z_a
            forms += [[(j, (β,)), *zip(p, minus_sZ, strict=True)], list(zip(p, minus_Z, strict=True))]
            constants.append((W[i] * s, W[i] / (4 * β)))
        self.forms = Forms(forms)
        self.constants = np.array(constants, float).reshape(q - 1, len(active), 2, 2)

    def circuit(self, size: int) -> Circuit:
        window = self.classes.window
        return weights(window.lattice, window.cells[:size], self.classes.q, self.order)

    def excess(self, forms: np.ndarray, a: float) -> np.ndarray:
        return _excess(forms, self.constants, float(4 * self.β), 1 - a)

    def trivial(self, a: Fraction) -> bool:
        return False

    def refute(self, rows: np.ndarray, a: Fraction, b: Fraction, near: float) -> tuple[np.ndarray, Fraction] | None:
        """A suspect is never waved through: the rule needs the slack that rounding takes."""
        return rows[0], min(max(Fraction(near), a), b)


@kernel
def _square(t: float, minus_Z: float) -> float:
    t = max(t, 0.0)
    return t * t / -minus_Z if minus_Z < -SMALLEST else np.inf


@kernel
def _excess(forms: np.ndarray, constants: np.ndarray, four_β: float, one_minus_a: float) -> np.ndarray:
    """N − K·D. What is not linear is a sum of non-negative terms, so a relative margin covers its rounding."""
    count = forms.shape[1]
    Y, total = np.zeros(count), np.empty(count)
    n = 3 + len(constants)
    for j in range(len(constants)):
        for i in range(constants.shape[1]):
            s_1, w_1 = constants[j, i, 0, 0], constants[j, i, 0, 1]
            s_j, w_j = constants[j, i, 1, 0], constants[j, i, 1, 1]
            c, t_1, Z_1, t_j, Z_j = forms[3 + j], forms[n], forms[n + 1], forms[n + 2], forms[n + 3]
            for row in range(count):
                y = max(c[row], 0.0)
                Y[row] += max(s_1 * y + w_1 * _square(t_1[row], Z_1[row]), s_j * y + w_j * _square(t_j[row], Z_j[row]))
            n += 4
        if j == 0:
            for row in range(count):
                total[row] = Y[row]
    for row in range(count):
        outer = _square(forms[1, row] + Y[row] * (1 + MARGIN), forms[2, row]) / four_β
        total[row] = one_minus_a * (total[row] + outer) * (1 + MARGIN) + forms[0, row]
    return total
