"""Fixpoints, stability and the free energy of a general ferromagnetic matrix.

A fixpoint is written R = r^d with r_q = 1. It is then a positive zero of F_i = (𝐁R)_i − r_i·(𝐁R)_q, i < q.
"""

from dataclasses import dataclass
from itertools import combinations
from typing import Any

from flint import arb, arb_mat, ctx, fmpq, fmpq_mat

from verifier.checker.document import Node
from verifier.checker.ferro import inputs
from verifier.checker.ferro.matrix import Matrix, is_ferromagnetic, read_matrix, words
from verifier.checker.ferro.moments import constants, tensor_square
from verifier.checker.ferro.norm import Cones, apply, dot, leaves, phi, spectral_bound
from verifier.checker.ferro.outcome import Outcome
from verifier.checker.ferro.phases import FIRST_MOMENT, Counted, spectrum_data, stability
from verifier.checker.ferro.reals import (
    Digits,
    Real,
    between,
    bracket,
    exact_only,
    greatest,
    is_exact,
    number,
    power,
    sign,
)
from verifier.checker.ferro.reconstruction import verdict

MAX_SPINS, MAX_FIXPOINTS, MAX_DIGITS, MAX_BITS = 12, 256, 1000, 20_000
CELL_BITS = 64
Box = tuple[list[Real], list[Real]]  # the lower and upper corners


def residual(B: Matrix, d: int, r: list[Real]) -> list[Real]:
    BR = apply(B, [entry**d for entry in r])
    return [BR[i] - r[i] * BR[-1] for i in range(len(r) - 1)]


def jacobian(B: Matrix, d: int, r: list[Real]) -> arb_mat:
    free, last = range(len(r) - 1), dot(B[-1], [entry**d for entry in r])
    slopes = [d * entry ** (d - 1) for entry in r]
    return arb_mat([[slopes[j] * (B[i][j] - r[i] * B[-1][j]) - (i == j) * last for j in free] for i in free])


def around(centre: list[Real], radius: Real) -> list[Real]:
    """Each free entry within this share of the centre's."""
    return [between(c * (1 - radius), c * (1 + radius)) for c in centre[:-1]] + centre[-1:]


def krawczyk(B: Matrix, d: int, centre: list[Real], widths: list[Real]) -> list[Real]:
    """K = −Y·F(c) + (I − Y·F′(box))·(box − c), for the box of these half-widths around c.

    Whatever the matrix Y, every zero of F in the box lies in c + K, by the mean value theorem.
    """
    n, c = len(widths), [arb(entry) for entry in centre]
    identity = arb_mat([[int(i == j) for j in range(n)] for i in range(n)])
    Y = jacobian(B, d, c).solve(identity, nonstop=True, algorithm="approx").mid()
    offsets = [between(-width, width) for width in widths]
    box = [entry + offset for entry, offset in zip(c, [*offsets, 0], strict=True)]
    slack = (identity - Y * jacobian(B, d, box)) * arb_mat(n, 1, offsets)
    return (slack - Y * arb_mat(n, 1, residual(B, d, c))).entries()


def has_one_zero(B: Matrix, d: int, centre: list[Real], radius: Real) -> bool:
    """Krawczyk's theorem: if c + K lies strictly inside the box, then F has exactly one zero there."""
    widths = [entry * radius for entry in centre[:-1]]
    return all(abs(K) < width for K, width in zip(krawczyk(B, d, centre, widths), widths, strict=True))


def edge_law(B: Matrix, R: list[Real]) -> tuple[Matrix, list[Real]]:
    """X of (64), and its row sums α."""
    total = dot(R, apply(B, R))
    X = [[entry * a * b / total for entry, b in zip(row, R, strict=True)] for row, a in zip(B, R, strict=True)]
    return X, [sum(row) for row in X]


def multiplicity(X: Matrix, alpha: list[Real], low: Real, high: Real, node: Node) -> int:
    """How many eigenvalues of M lie in the bracket. X − s·diag(α) is congruent to M − s, so by
    Sylvester's law it has a negative pivot for each eigenvalue below s. Pivots may come
    in any order, and the largest loses least precision."""

    def shifted(s: Real) -> Matrix:
        return [[entry - (i == j) * s * alpha[i] for j, entry in enumerate(row)] for i, row in enumerate(X)]

    def below(s: Real) -> int:
        A, count = shifted(arb(s)), 0
        while A:
            k = max(range(len(A)), key=lambda i: abs(A[i][i].mid()))
            top = A.pop(k)
            pivot = top.pop(k)
            count += sign(pivot, node, "the spectrum") < 0
            shares = [row.pop(k) / pivot for row in A]
            A = [[a - share * b for a, b in zip(row, top, strict=True)] for row, share in zip(A, shares, strict=True)]
        return count

    if low < high:
        return below(high) - below(low)
    node.require(all(map(is_exact, alpha)), "an exact eigenvalue needs an exact fixpoint")
    return len(X) - int(fmpq_mat(shifted(low)).rank())


def read_point(node: Node, q: int) -> list[Real]:
    r = [number(entry) for entry in node.items(q - 1)] + [fmpq(1)]
    if any(entry.height_bits() > MAX_BITS for entry in r):
        node.malformed(f"an entry has more than {MAX_BITS} bits")
    node.require(all(entry > 0 for entry in r), "the entries must be positive")
    return r


@dataclass(frozen=True)
class Zero:
    r: list[Real]
    alone: Box | None  # it holds no other fixpoint
    alpha: list[Real]
    spectrum: Counted


def read_zero(B: Matrix, d: int, node: Node) -> Zero:
    """A fixpoint within `radius` of `r`, and no other within `alone`. A radius of 0 says that r is one.

    M has the eigenvalue 1, so q − 1 eigenvalues below 1 are all of the μ.
    """
    centre = read_point(node.fields("r", "radius", "alone", "spectrum")["r"], len(B))
    radius, alone = number(node["radius"]), number(node["alone"])
    node.require(0 <= radius <= alone < 1, "the radii must satisfy 0 ≤ radius ≤ alone < 1")
    if radius == 0:
        if max(entry.height_bits() for entry in centre) * d > MAX_BITS:
            node.malformed("an exact fixpoint this long must be given with a radius")
        node.require(all(value == 0 for value in residual(B, d, centre)), "this is not exactly a fixpoint")
    for name, size in (("radius", radius), ("alone", alone)):
        node[name].require(size == 0 or has_one_zero(B, d, centre, size), "Krawczyk's test fails")
    r = around(centre, radius)
    X, alpha = edge_law(B, [entry**d for entry in r])
    spectrum, ceiling = [], fmpq(1)
    for item in node["spectrum"].items():
        low, high = bracket(item)
        item.require(high < ceiling, "the brackets must be apart, and descend from below 1")
        count, ceiling = multiplicity(X, alpha, low, high, item), low
        item.require(count > 0, "the bracket holds no eigenvalue")
        spectrum.append((between(low, high), count))
    node["spectrum"].require(sum(n for _, n in spectrum) == len(B) - 1, "an eigenvalue is missing")
    box = ([c * (1 - alone) for c in centre[:-1]], [c * (1 + alone) for c in centre[:-1]])
    return Zero(r, box if alone else None, alpha, spectrum)


class Face:
    """The r ≥ 0 whose largest entry is r_k = 1. Up to scale, the q faces hold every fixpoint."""

    def __init__(self, B: Matrix, d: int, k: int, known: list[Box]) -> None:
        self.B, self.d, self.k = arb_mat(B), d, k
        self.order = [*range(k), *range(k + 1, len(B)), k]
        self.reordered = [[arb(B[i][j]) for j in self.order] for i in self.order]
        self.known = [([*map(arb, low)], [*map(arb, high)]) for low, high in known]
        self.whole: Box = ([arb(int(i == k)) for i in range(len(B))], [arb(1)] * len(B))

    def split(self, box: Box, i: int) -> list[Box]:
        low, high = box
        middle = (low[i] + high[i]) / 2  # a ball, if rounded: the tests then hold for each of its points
        return [(low, [*high[:i], middle, *high[i + 1 :]]), ([*low[:i], middle, *low[i + 1 :]], high)]

    def is_settled(self, box: Box) -> bool:
        """No fixpoint that is not listed lies here."""
        return self.is_unbalanced(box) or self.is_known(box) or self.is_missed(box)

    def is_unbalanced(self, box: Box) -> bool:
        """A fixpoint has (𝐁R)_i = r_i·(𝐁R)_k, and both sides grow with r."""
        (low, high), k = box, self.k
        least, most = ((self.B * arb_mat(len(r), 1, [x**self.d for x in r])).entries() for r in box)
        return any(least[i] > high[i] * most[k] or most[i] < low[i] * least[k] for i in range(len(low)))

    def is_known(self, box: Box) -> bool:
        """Scaled to r_q = 1, the box lies where a listed fixpoint is alone."""
        low, high = box
        return low[-1] > 0 and any(
            all(a[i] * high[-1] <= low[i] and high[i] <= b[i] * low[-1] for i in range(len(a))) for a, b in self.known
        )

    def is_missed(self, box: Box) -> bool:
        """With spin k put last, Krawczyk's c + K misses the box."""
        low, high = box
        centre = [((low[i] + high[i]) / 2).mid() for i in self.order[:-1]]
        widths = [(high[i] - c).max(c - low[i]).upper() for i, c in zip(self.order, centre, strict=False)]
        image = krawczyk(self.reordered, self.d, [*centre, 1], widths)
        return any(abs(K) > width for K, width in zip(image, widths, strict=True))


def maximum(B: Matrix, d: int, zeros: list[Zero], node: Node) -> tuple[list[list[Real]], Real]:
    """Points whose Φ_1 bounds max Φ_1 below, and a bound above.

    With `faces` the list of fixpoints is complete, and one of them is the maximum: as 𝐁 is irreducible,
    Φ_1 grows on leaving the boundary. Otherwise any point bounds it below, and cones bound it above.
    """
    q = len(B)
    if "faces" in node:
        with ctx.workprec(CELL_BITS):
            for k, tree in enumerate(node.fields("faces")["faces"].items(q)):
                face = Face(B, d, k, [zero.alone for zero in zeros if zero.alone])
                settled = all(map(face.is_settled, leaves(tree, face.whole, q, 1, face.split)))
                tree.require(settled, "a cell may hold a fixpoint that is not listed")
        return [zero.r for zero in zeros], greatest([phi(B, d, zero.r) for zero in zeros])
    point = [arb(entry) for entry in read_point(node.fields("point", "cones")["point"], q)]
    with ctx.workprec(CELL_BITS):
        cones = Cones(B, d)
        upper = greatest([cones.bound(cone) for cone in leaves(node["cones"], cones.whole, q, 2, cones.split)])
        return [point], upper.min(spectral_bound(B, d))


def describe(B: Matrix, d: int, zero: Zero, show: Digits, node: Node) -> dict[str, Any]:
    R = [entry**d for entry in zero.r]
    BR, total = apply(B, R), sum(R)
    T = [[entry * x / weight for entry, x in zip(row, R, strict=True)] for row, weight in zip(B, BR, strict=True)]
    kappa = greatest([sum(abs(a - b) for a, b in zip(s, t, strict=True)) / 2 for s, t in combinations(T, 2)])
    stable, shares = stability(d, zero.spectrum, node), [(share, 1) for share in zero.alpha]
    return {
        "R": [show(entry / total) for entry in R],
        "alpha": [show(share) for share in zero.alpha],
        "spectrum": spectrum_data(d, zero.spectrum, show),
        "stability": stable,
        "phi": show(phi(B, d, zero.r)),
        "exact": exact_only(exp_2phi=power(dot(R, BR), d + 1) / power(dot(R, zero.r), 2 * d)),
        "kappa": show(kappa),
        "reconstruction": verdict(d, kappa),
        "constants": constants(d, shares, zero.spectrum, show) if stable == "attractive" else None,
    }


def rule(claim: Node, proof: Node) -> Outcome:
    """Certifies distinct fixpoints, and encloses max Φ_1 = Δ·ln ‖B̂‖, the norm being from Δ/d to 2 (18)."""
    B, d = read_matrix(claim["matrix"], MAX_SPINS), inputs.degree(claim["degree"], inputs.MAX_DEGREE_AT_B) - 1
    show, listed = Digits(claim["digits"], MAX_DIGITS), proof["fixpoints"]
    proof["bits"].integer(32, MAX_BITS)
    if len(listed.items()) > MAX_FIXPOINTS:
        listed.malformed(f"at most {MAX_FIXPOINTS} fixpoints may be listed")
    claim["matrix"].require(is_ferromagnetic(B, proof["witness"]), "the matrix is not ferromagnetic")
    zeros = [read_zero(B, d, node) for node in listed.items()]
    for one, other in combinations(zeros, 2):
        listed.require(any(a < b or a > b for a, b in zip(one.r, other.r, strict=True)), "two are not apart")
    points, upper = maximum(B, d, zeros, proof["maximum"])
    lower, BB = greatest([phi(B, d, r) for r in points]), tensor_square(B)
    paired = greatest([phi(BB, d, tensor_square([r])[0]) for r in points])
    complete, rows = "faces" in proof["maximum"], [describe(B, d, zero, show, listed) for zero in zeros]
    energy, norm = show.span(lower, upper), show.span((lower / (d + 1)).exp(), (upper / (d + 1)).exp())
    second, stable = (
        show.span(paired.min(2 * lower), paired.max(2 * upper)),
        [row["stability"] for row in rows],
    )
    # A maximum is a fixpoint that is not unstable: with none marginal, it is attractive.
    hessian = complete and "marginal" not in stable
    return Outcome(
        f"for {words(B)} and Δ = {d + 1}, the number of fixpoints is {'exactly' if complete else 'at least'} "
        f"{len(zeros)}, and {energy.of('max Φ_1')}",
        {"fixpoint_count": str(len(zeros)), "complete": complete, "stability": stable}
        | {"free_energy": energy, "norm": norm, "second_moment": second},
        [
            "the matrix is positive definite",
            "the listed fixpoints: " + ", ".join(f"{stable.count(s)} {s}" for s in sorted(set(stable))),
            "there is no other fixpoint" if complete else "the list may be incomplete; the bounds do not need it",
            norm.of(f"‖B̂‖ from {fmpq(d + 1, d)} to 2"),
            f"the Φ_1 of 𝐁⊗𝐁 at R⊗R, for the best R, and 2·max Φ_1 both lie in {second}",
        ],
        [
            FIRST_MOMENT,
            "nothing in 𝐁⊗𝐁 does better, so max Ψ_2 = 2·max Ψ_1 (Theorem 6, by (25))",
            "if some dominant phase is Hessian, (1/n)·E ln Z tends to max Ψ_1 (Theorem 7)",
        ],
        ["on random Δ-regular graphs, (1/n)·E ln Z tends to max Φ_1"] * hessian,
        {"fixpoints": rows},
    )
