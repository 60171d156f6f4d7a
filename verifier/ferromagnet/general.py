"""General interaction matrices: the test for ferromagnetism, fixpoints, and the matrix norm."""

from collections.abc import Sequence
from fractions import Fraction

from flint import arb, ctx, fmpq

from verifier.checker.ferro import inputs
from verifier.checker.ferro.exponent import read_phase
from verifier.checker.ferro.fixpoints import MAX_DIGITS, MAX_SPINS
from verifier.checker.ferro.matrix import Matrix, read_matrix
from verifier.checker.ferro.norm import MAX_TREE, apply, phi
from verifier.checker.ferro.reals import Real, greatest
from verifier.ferromagnet import subdivide, zeros
from verifier.ferromagnet.certified import (
    DIGITS,
    Certified,
    Json,
    arguments,
    certify,
    certify_finely,
    precision,
    spelled,
)
from verifier.ferromagnet.formats import Rows, matrix_data
from verifier.model.errors import Malformed
from verifier.model.numbers import MAX_DIGITS as MAX_CHARACTERS
from verifier.model.numbers import Number, rational

CELLS = 10_000


def definiteness(B: Matrix) -> Json:
    """L and the pivots of 𝐁 = L·diag(pivots)·Lᵀ; or, at the first pivot ≤ 0, the z with zᵀ𝐁z equal to it."""
    L: Matrix = []
    pivots: list[fmpq] = []
    for i, entries in enumerate(B):
        scaled: list[fmpq] = []
        for j in range(i):
            scaled.append(entries[j] - sum(a * b for a, b in zip(scaled, L[j], strict=True)))
        L.append([entry / pivot for entry, pivot in zip(scaled, pivots, strict=True)])
        pivots.append(entries[i] - sum(a * b for a, b in zip(scaled, L[i], strict=True)))
        if pivots[i] <= 0:
            z: list[Real] = [fmpq(int(j == i)) for j in range(len(B))]
            for j in reversed(range(i)):
                z[j] = -sum(L[k][j] * z[k] for k in range(j + 1, i + 1))
            return {"z": written(z)}
    return {"L": [written(row) for row in L], "pivots": written(pivots)}


def written(values: list[fmpq]) -> list[str]:
    words = [str(value) for value in values]
    if any(len(word) > MAX_CHARACTERS for word in words):
        raise Malformed(f"matrix: its witness needs numbers of over {MAX_CHARACTERS} characters; shorten the entries")
    return words


def is_ferromagnetic(matrix: Rows) -> Certified:
    """Whether the matrix is positive definite, with a witness either way: see `figures["ferromagnetic"]`."""
    claim = arguments("matrix", matrix=matrix_data(matrix))
    return certify(claim, {"witness": definiteness(read_matrix(claim["matrix"]))})


def fixpoints(
    matrix: Rows,
    degree: int,
    digits: int = DIGITS,
    *,
    cells: int = CELLS,
    gap: Number = Fraction(1, 10**9),
    complete: bool = True,
) -> Certified:
    """Fixpoints with their stability, and the free energy and matrix norm of a ferromagnetic matrix.

    If `complete`, up to `cells` cells go to proving that no fixpoint is missing, which gives the free
    energy to all digits. Failing that, up to `cells` cones enclose it, to within `gap` if they can.
    """
    claim = arguments("fixpoints", matrix=matrix_data(matrix), degree=degree, digits=digits)
    B, d = read_matrix(claim["matrix"], MAX_SPINS), inputs.degree(claim["degree"], inputs.MAX_DEGREE_AT_B) - 1
    (claim["digits"].integer(1, MAX_DIGITS), arguments("fixpoints", cells=cells)["cells"].integer(1, MAX_TREE // 3))
    target = fmpq(*rational(gap, "gap").as_integer_ratio())
    if not target > 0:
        raise Malformed("gap: must be positive")
    witness = definiteness(B)
    if "z" in witness:
        raise Malformed(
            "matrix: it is not positive definite, so the model is not ferromagnetic and the paper's results "
            "on norms and second moments can fail (Remark 2). `potts ferro matrix` gives the witness"
        )
    guesses = zeros.search(B, d)

    def witnesses(guard: int) -> Json:
        bits = precision(digits + 3 * guard)
        with ctx.workprec(bits):
            points, found = zeros.certifiable(B, d, guesses, digits + guard, guard)
            faces = subdivide.faces(B, d, found, cells) if complete else None
            if faces is None:
                values = [phi(B, d, [arb(entry) for entry in point]).mid() for point in points]
                best = greatest(values)
                cones = subdivide.cones(B, d, best + target, cells)
                maximum: Json = {"point": [*map(zeros.word, points[values.index(best)][:-1])], "cones": cones}
            else:
                maximum = {"faces": faces}
        return {"bits": bits, "witness": witness, "fixpoints": found, "maximum": maximum}

    spread = max(entry.height_bits() for row in B for entry in row)
    return certify_finely(claim, witnesses, 12 + spread // 3)


def exponent(matrix: Rows, degree: int, alpha: Sequence[Number], digits: int = DIGITS) -> Certified:
    """Ψ_1(α), from both sides. For a ferromagnetic matrix the two agree to all digits."""
    shares = [spelled(share, "alpha") for share in alpha]
    claim = arguments("exponent", matrix=matrix_data(matrix), degree=degree, alpha=shares, digits=digits)
    B = read_matrix(claim["matrix"], MAX_SPINS)
    phase, span = read_phase(claim["alpha"], len(B)), range(len(B))
    claim["digits"].integer(1, MAX_DIGITS)
    if any(B[i][i] == 0 < phase[i] for i in span):
        raise Malformed("matrix: the spins that α uses need positive entries on the diagonal")

    def witnesses(guard: int) -> Json:
        places = digits + guard
        with ctx.workprec(precision(places + guard)):
            # Scale until R_i·(𝐁R)_i = α_i. If 𝐁 is positive definite, a step halves the error or better.
            R: list[Real] = [arb(share) for share in phase]
            for _ in range(5 * places):
                R = [(r * a / s).sqrt().mid() if a else r for r, a, s in zip(R, phase, apply(B, R), strict=True)]
            # X must fit under α even where the scaling has not settled.
            excess = greatest([r * s / a for r, a, s in zip(R, phase, apply(B, R), strict=True) if a])
            X = [[zeros.nearby(B[i][j] * R[i] * R[j] / excess, places) for j in range(i)] for i in span]
            return {
                "bits": precision(places),
                "X": [[*map(zeros.word, row)] for row in X],
                "R": [zeros.word(zeros.nearby(r, places)) for r in R],
            }

    longest = max(value.height_bits() for row in (*B, phase) for value in row)
    return certify_finely(claim, witnesses, 12 + longest)
