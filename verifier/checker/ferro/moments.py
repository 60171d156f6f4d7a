"""Moments of Z^α in the configuration model, and the constants of small subgraph conditioning."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from math import factorial, lcm, prod
from typing import Any

from flint import arb, fmpq, fmpq_poly, fmpz
from gmpy2 import double_fac

from verifier.checker.document import Node
from verifier.checker.ferro import inputs
from verifier.checker.ferro.graphs import Budget
from verifier.checker.ferro.matrix import Matrix, read_matrix, words
from verifier.checker.ferro.outcome import Outcome
from verifier.checker.ferro.phases import FIRST_MOMENT, Counted, diagram
from verifier.checker.ferro.reals import Digits, exact_only, ln, power

MAX_POINTS = 10_000
CYCLES = 6
Sizes = tuple[int, ...]


def multinomial(sizes: Sequence[int]) -> fmpz:
    return fmpz(factorial(sum(sizes)) // prod(map(factorial, sizes)))


def pairings(points: int) -> fmpz:
    """(points − 1)!!, for an even number of points."""
    return fmpz(int(double_fac(max(points - 1, 0))))


def matching_weight(B: Matrix, degree: int, classes: list[Sizes], budget: Budget) -> fmpq:
    """The sum, over assignments with any of these class sizes and over matchings, of Π B_ij.

    The first unmatched point is paired with each other one in turn. Only the number of unmatched
    points of each spin matters to what follows.
    """
    scale = lcm(*(int(entry.q) for row in B for entry in row))
    whole = [[int(entry * scale) for entry in row] for row in B]
    edges = degree * sum(classes[0]) // 2
    cost = len(B) * (1 + edges * (max(map(max, whole)) * edges).bit_length() // 3000)
    layer = {tuple(degree * n for n in sizes): int(multinomial(sizes)) for sizes in classes}
    for _ in range(edges):
        budget.spend(len(layer) * cost)
        following: dict[Sizes, int] = defaultdict(int)
        for state, weight in layer.items():
            left = list(state)
            i = next(i for i, n in enumerate(left) if n)
            left[i] -= 1
            for j, n in enumerate(left):
                if n and whole[i][j]:
                    left[j] -= 1
                    following[tuple(left)] += weight * (n * whole[i][j])
                    left[j] += 1
        layer = following
    return fmpq(sum(layer.values()), fmpz(scale) ** edges)


def potts_weight(B: fmpq, degree: int, sizes: Sizes) -> fmpq:
    """The same for a Potts matrix, in polynomial time. Write B_ij = 1 + (B−1)·[i = j] and expand:
    mark e pairs inside each class, at B − 1 a pair, and match the other points freely."""
    marked = fmpq_poly([1])
    for k in (degree * n for n in sizes):
        marked *= fmpq_poly([fmpz.bin_uiui(k, 2 * e) * pairings(2 * e) for e in range(k // 2 + 1)])
    total, points = fmpq(0), degree * sum(sizes)
    for e, ways in reversed(list(enumerate(marked.coeffs()))):
        total = total * (B - 1) + ways * pairings(points - 2 * e)
    return multinomial(sizes) * total


def overlaps(sizes: Sizes, budget: Budget) -> Iterator[Sizes]:
    """The tables of non-negative integers whose row and column sums are the sizes, row by row."""
    q = len(sizes)
    stack: list[Sizes] = [()]
    while stack:
        table = stack.pop()
        budget.spend(q)
        if len(table) == q * q:
            yield table
            continue
        i, k = divmod(len(table), q)
        row, column = sizes[i] - sum(table[i * q :]), sizes[k] - sum(table[k::q])
        least = max(row if k == q - 1 else 0, column if i == q - 1 else 0)
        stack += [(*table, n) for n in range(least, min(row, column) + 1)]


def tensor_square(B: Matrix) -> Matrix:
    return [[a * b for a in first for b in second] for first in B for second in B]


def rule(claim: Node, proof: Node) -> Outcome:
    """(8) and (10). A pair of assignments is one assignment of the model 𝐁⊗𝐁 (Remark 1)."""
    full, degree = read_matrix(claim["matrix"]), inputs.degree(claim["degree"])
    given = [node.integer(0, MAX_POINTS) for node in claim["sizes"].items(len(full))]
    order, points = claim["order"].integer(1, 2), degree * sum(given)
    if points % 2 or not 0 < points <= MAX_POINTS:
        claim["sizes"].malformed(f"Δn = {points} points cannot be matched: it must be even, from 2 to {MAX_POINTS}")
    used = [i for i, n in enumerate(given) if n]
    B, sizes = [[full[i][j] for j in used] for i in used], tuple(given[i] for i in used)
    budget = Budget(claim, "take smaller classes" + ", or the first moment alone (--order 1)" * (order - 1))
    if all(B[i][j] == (B[0][0] if i == j else 1) for i in range(len(B)) for j in range(len(B))):
        moments = {"first": potts_weight(B[0][0], degree, sizes)}
    else:
        moments = {"first": matching_weight(B, degree, [sizes], budget)}
    if order == 2:
        tables = list(overlaps(sizes, budget))
        moments["second"] = matching_weight(tensor_square(B), degree, tables, budget)
    results = {name: str(weight / pairings(points)) for name, weight in moments.items()}
    labels = {"first": "E[Z^α]", "second": "E[(Z^α)²]"}
    return Outcome(
        f"for {words(full)}, Δ = {degree} and class sizes {given}: "
        + " and ".join(f"{labels[name]} = {value}" for name, value in results.items()),
        results,
        [f"the exact average over all matchings of {points} points, with loops and parallel edges kept"],
    )


def constants(d: int, alpha: Counted, spectrum: Counted, show: Digits) -> dict[str, Any]:
    """At an attractive fixpoint: δ_ℓ = Σ μ^ℓ (Lemma 30), C^−2 = Π (1 − d·μ_i·μ_j) (Lemma 31) and
    K^−2 = Π α_i · Π (1 + μ_j) (74)."""
    C = prod(power(1 - d * mu * nu, m * n) for mu, m in spectrum for nu, n in spectrum)
    K = prod(power(share, n) for share, n in alpha) * prod(power(1 + mu, n) for mu, n in spectrum)
    return {
        "ln_C": show(-ln(C) / 2),
        "ln_K": show(-ln(K) / 2),
        "exact": exact_only(C_squared=1 / C, K_squared=1 / K),
        "approximate": {name: arb(value).rsqrt().str(12, radius=False) for name, value in (("C", C), ("K", K))},
        "cycles": [
            {"length": k, "mean": str(fmpq(d**k, 2 * k)), "delta": show(sum(n * prod([mu] * k) for mu, n in spectrum))}
            for k in range(1, CYCLES + 1)
        ],
    }


def conditioning_rule(claim: Node, proof: Node) -> Outcome:
    """The constants of each dominant Potts phase, once it is seen to be Hessian."""
    show, found = Digits(claim["digits"]), diagram(claim, proof)
    details, results, checked = {}, {}, []
    for name in found.dominant:
        phase = found.phases[name]
        claim.require(phase.stability == "attractive", f"the dominant {name} phase is not Hessian")
        values = details[name] = constants(found.model.d, phase.alpha, phase.spectrum, show)
        checked.append(f"the {name} phase is dominant and attractive")
        for letter in "CK":
            results[f"{name}_ln_{letter}"] = enclosure = values[f"ln_{letter}"]
            square = values["exact"].get(f"{letter}_squared")
            line = f"{name}: {letter} ≈ {values['approximate'][letter]}, {enclosure.of(f'ln {letter}')}"
            checked.append(line + (f", {letter}² = {square}" if square else ""))
    return Outcome(
        f"the constants of small subgraph conditioning at {found.where}: "
        + ", ".join(value.of(name.replace("_", " ")) for name, value in results.items()),
        results,
        checked,
        [
            FIRST_MOMENT,
            "in the configuration model, E[(Z^α)²]/E[Z^α]² → C (Lemma 32) and "
            "(2πn)^((q−1)/2)·E[Z^α]·exp(−nΨ_1) → K (74)",
            "Z^α ≥ E[Z^α]/n with probability tending to 1 (Lemma 11)",
        ],
        details={"phases": details},
    )
