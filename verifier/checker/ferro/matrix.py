"""Interaction matrices, and the test for ferromagnetism."""

from flint import fmpq_mat

from verifier.checker.document import Node
from verifier.checker.ferro.outcome import Outcome
from verifier.checker.ferro.reals import Real, number, rational

MAX_SPINS = 64
MAX_ENTRY_BITS = 400
Matrix = list[list[Real]]


def read_matrix(node: Node, most: int = MAX_SPINS) -> Matrix:
    """Symmetric, non-negative and irreducible."""
    rows = node.items()
    q = len(rows)
    if not 2 <= q <= most:
        node.malformed(f"the matrix must have from 2 to {most} rows, not {q}")
    for i, row in enumerate(rows, 1):
        if len(row.items()) != q:
            node.malformed(f"the matrix is not square: it has {q} rows, and row {i} has {len(row.value)} entries")
    B = [[rational(entry) for entry in row.items()] for row in rows]
    for i in range(q):
        for j in range(q):
            entry = f"entry ({i + 1}, {j + 1})"
            if B[i][j].height_bits() > MAX_ENTRY_BITS:
                node.malformed(f"{entry} has a numerator or denominator of more than {MAX_ENTRY_BITS} bits")
            if B[i][j] < 0:
                node.malformed(f"{entry} is negative: give the weights exp(−βJ), not the energies")
            if B[i][j] != B[j][i]:
                node.malformed(f"the matrix is not symmetric: {entry} is {B[i][j]}, its mirror {B[j][i]}")
    reached = [0]
    for i in reached:
        reached += [j for j in range(q) if B[i][j] > 0 and j not in reached]
    if len(reached) < q:
        block = ", ".join(str(i + 1) for i in sorted(reached))
        node.malformed(
            f"the matrix is reducible: the spins {{{block}}} never meet the others. "
            "Give each block to `potts ferro matrix` by itself"
        )
    return B


def words(B: Matrix) -> str:
    text = str(B).replace("'", "")
    return text if len(text) <= 200 else f"the {len(B)}×{len(B)} matrix of the claim"


def is_ferromagnetic(B: Matrix, witness: Node) -> bool:
    """Definition 1: 𝐁 is positive definite.

    Yes if 𝐁 = L·diag(pivots)·Lᵀ with L unit lower triangular and every pivot positive.
    No if zᵀ𝐁z ≤ 0 for some z ≠ 0.
    """
    q = len(B)
    if "z" in witness:
        z = fmpq_mat([[number(entry) for entry in witness.fields("z")["z"].items(q)]])
        witness.require(z != fmpq_mat(1, q), "z is zero")
        witness.require((z * fmpq_mat(B) * z.transpose())[0, 0] <= 0, "zᵀ𝐁z is positive")
        return False
    pivots = [number(entry) for entry in witness.fields("L", "pivots")["pivots"].items(q)]
    witness.require(all(pivot > 0 for pivot in pivots), "a pivot is not positive")
    L: Matrix = [[*map(number, row.items(i)), 1, *[0] * (q - i - 1)] for i, row in enumerate(witness["L"].items(q))]
    scaled = fmpq_mat([[entry * pivot for entry, pivot in zip(row, pivots, strict=True)] for row in L])
    witness.require(scaled * fmpq_mat(L).transpose() == fmpq_mat(B), "L·diag(pivots)·Lᵀ is not the matrix")
    return True


def rule(claim: Node, proof: Node) -> Outcome:
    """Decides whether a matrix is ferromagnetic."""
    B, witness = read_matrix(claim["matrix"]), proof["witness"]
    answer = is_ferromagnetic(B, witness)
    vector = words([[number(entry) for entry in witness["pivots" if answer else "z"].items()]])
    shown = f" {vector[1:-1]}" if vector.startswith("[") else " of the certificate"
    return Outcome(
        f"{words(B)} is {'' if answer else 'not '}ferromagnetic",
        {"ferromagnetic": answer},
        [
            "the matrix is symmetric, non-negative and irreducible",
            f"𝐁 = L·diag(p)·Lᵀ with the positive pivots{shown}" if answer else f"zᵀ𝐁z ≤ 0 for the vector{shown}",
        ],
        details={"witness": witness.value},
    )
