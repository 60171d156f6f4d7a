"""Ψ_1(α), the exponent of the first moment, at any phase α."""

from verifier.checker.document import Node
from verifier.checker.ferro import inputs
from verifier.checker.ferro.fixpoints import MAX_BITS, MAX_DIGITS, MAX_SPINS
from verifier.checker.ferro.matrix import read_matrix, words
from verifier.checker.ferro.norm import apply, dot
from verifier.checker.ferro.outcome import Outcome
from verifier.checker.ferro.reals import Digits, Real, ln, number, rational


def read_phase(node: Node, q: int) -> list[Real]:
    alpha = [rational(share) for share in node.items()]
    if len(alpha) != q or min(alpha) < 0 or sum(alpha) != 1:
        node.malformed(f"expected {q} non-negative shares that add up to exactly 1")
    return alpha


def rule(claim: Node, proof: Node) -> Outcome:
    """(13): Ψ_1(α) = d·Σ α_i ln α_i + (Δ/2)·max Σ X_ij ln(B_ij/X_ij), over symmetric X ≥ 0 with row sums α.

    Any such X bounds the maximum below. By Jensen, any R > 0 bounds it above by ln(Rᵀ𝐁R) − 2·Σ α_i ln R_i;
    an R_i with α_i = 0 may be 0. The witness gives X below its diagonal, and the row sums give the rest.
    """
    B, degree = read_matrix(claim["matrix"], MAX_SPINS), inputs.degree(claim["degree"])
    q, show = len(B), Digits(claim["digits"], MAX_DIGITS)
    alpha, R = read_phase(claim["alpha"], q), [number(entry) for entry in proof["R"].items(q)]
    proof["bits"].integer(32, MAX_BITS)
    below = [[number(entry) for entry in row.items(i)] for i, row in enumerate(proof["X"].items(q))]
    X = [[below[max(i, j)][min(i, j)] if i != j else 0 for j in range(q)] for i in range(q)]
    for i in range(q):
        X[i][i] = alpha[i] - sum(X[i])
    used = [(X[i][j], B[i][j]) for i in range(q) for j in range(q) if X[i][j] != 0]
    proof["X"].require(all(x > 0 and b > 0 for x, b in used), "an entry is negative, or is on a forbidden edge")
    fits = all(r > 0 or r == share == 0 for r, share in zip(R, alpha, strict=True))
    proof["R"].require(fits, "the entries must be positive")

    entropy = (degree - 1) * sum(share * ln(share) for share in alpha if share)
    tilt = sum(share * ln(r) for r, share in zip(R, alpha, strict=True) if share)
    lower: Real = entropy + degree * sum(x * ln(b / x) for x, b in used) / 2
    upper = entropy + degree * (ln(dot(R, apply(B, R))) / 2 - tilt)
    psi = show.span(lower, upper)
    return Outcome(
        f"for {words(B)}, Δ = {degree} and α = {alpha}, {psi.of('Ψ_1(α)')}",
        {"psi": psi},
        ["a feasible X bounds the maximum in (13) below, and a vector R bounds it above"],
        ["Ψ_1(α) is the limit of (1/n)·ln E[Z^α] (Section 4)"],
    )
