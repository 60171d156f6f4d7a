"""The thresholds B_u < B_o < B_rc of the Potts model on the Δ-regular tree. Throughout, d = Δ − 1."""

from collections.abc import Callable
from dataclasses import dataclass

from flint import arb, fmpq, fmpz

from verifier.checker.document import Node
from verifier.checker.ferro import inputs
from verifier.checker.ferro.outcome import Outcome
from verifier.checker.ferro.reals import Digits, Real, between, bracket, is_exact, root

NAMES = ("B_u", "B_o", "B_rc")
MAX_POWER_BITS = 10**6
UNIQUENESS = "B_u is where the Gibbs measure of the Δ-regular tree stops being unique (Häggström)"


def S(y: Real, x: Real) -> Real:
    """y + y² + … + y^(d−1). Here and below x = y^d, so that the identities can take d as a symbol."""
    return (x - y) / (y - 1)


def f(q: Real, t: Real, y: Real, x: Real) -> Real:
    """(35): the B − 1 at which t entries x and q − t entries 1 make a fixpoint."""
    return (t * x + q - t) / S(y, x)


def P(q: Real, d: Real, y: Real, x: Real) -> Real:
    """(37): the numerator of f′ at t = 1."""
    return x * (x - d * y - (d - 1) * (q - 2) + d * (q - 1) / y) - (q - 1)


def B_o(q: int, degree: int) -> Real:
    """(3). It is returned as a rational exactly when it is one."""
    return (q - 2) / ((q - 1) / ordered_y(q, degree) - 1)


def above_B_o(q: int, degree: int, B: fmpq) -> bool:
    """B > B_o as a test in integers: (q−1)^(Δ−2)·B^Δ > (B+q−2)^Δ."""
    return bool(fmpz(q - 1) ** (degree - 2) * B.p**degree > (B.p + (q - 2) * B.q) ** degree)


def ordered_y(q: int, degree: int) -> Real:
    """(q−1)^(2/Δ), the ordered fixpoint at B_o."""
    return root((q - 1) ** 2, degree)


def B_rc(q: int, degree: int) -> fmpq:
    return 1 + fmpq(q, degree - 2)


def isolate(node: Node, polynomial: Callable[[Real], Real], d: int) -> Real:
    """A root above 1: a rational where the polynomial is exactly 0, or a bracket where it changes sign."""
    low, high = bracket(node)
    node.require(low > 1, "the root must lie above 1")
    if low == high:
        if low.height_bits() * d > MAX_POWER_BITS:
            node.malformed("an exact root this long must be given as a bracket")
        value = polynomial(low)
        node.require(is_exact(value) and value == 0, "this is not exactly a root")
    else:
        node.require(polynomial(arb(low)) * polynomial(arb(high)) < 0, "no change of sign")
    return between(low, high)


@dataclass(frozen=True)
class Thresholds:
    rho: Real
    values: dict[str, Real]


def thresholds(q: int, degree: int, witness: Node) -> Thresholds:
    """Lemma 17: B_u = 1 + min f = 1 + f(ρ), where ρ is the root of P above 1.

    P has three changes of sign and a double root at 1. By Descartes' rule it has no further
    positive root than the one that the witness isolates.
    """
    d = degree - 1
    rho = isolate(witness, lambda y: P(q, d, y, y**d), d)
    lower, middle, upper = 1 + f(q, 1, rho, rho**d), B_o(q, degree), B_rc(q, degree)
    witness.require(lower < middle < upper, "the witnesses are too coarse to show B_u < B_o < B_rc")
    return Thresholds(rho, {"B_u": lower, "B_o": middle, "B_rc": upper})


def formulas(q: int, degree: int) -> dict[str, str]:
    d = degree - 1
    general = (
        f"1 + (y−1)(y^{d}+{q - 1})/(y^{d}−y) at the root y > 1 of "
        f"y^{2 * d} − {d}·y^{d + 1} − {(d - 1) * (q - 2)}·y^{d} + {d * (q - 1)}·y^{d - 1} − {q - 1}"
    )
    return {
        "B_u": f"1 + 2·√{q - 1}" if degree == 3 else general,
        "B_o": f"{q - 2}/({q - 1}^({fmpq(degree - 2, degree)}) − 1)",
        "B_rc": f"1 + {q}/{degree - 2}",
    }


def rule(claim: Node, proof: Node) -> Outcome:
    """Encloses the three thresholds."""
    q, degree, show = inputs.colours(claim["q"]), inputs.degree(claim["degree"]), Digits(claim["digits"])
    results = {name: show(value) for name, value in thresholds(q, degree, proof["rho"]).values.items()}
    exact = formulas(q, degree)
    return Outcome(
        f"for q = {q} and Δ = {degree}, " + ", ".join(results[name].of(name) for name in NAMES),
        results,
        [*(f"{name} = {exact[name]}" for name in NAMES), "B_u < B_o < B_rc"],
        [UNIQUENESS, "at B_o the dominant phase changes, and at B_rc the uniform one turns unstable (Theorem 4)"],
        details={"exact": exact},
    )
