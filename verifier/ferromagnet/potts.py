"""The Potts model on the Δ-regular tree: thresholds, phases, and the conditions that rest on them."""

from fractions import Fraction

from flint import ctx, fmpq

from verifier.checker.document import Node
from verifier.checker.ferro import inputs
from verifier.checker.ferro.matrix import MAX_SPINS
from verifier.checker.ferro.phases import limit_work
from verifier.checker.ferro.reals import MAX_DIGITS
from verifier.checker.ferro.swendsen_wang import is_torpid
from verifier.checker.ferro.thresholds import NAMES, above_B_o
from verifier.ferromagnet.certified import (
    DIGITS,
    Certified,
    Json,
    arguments,
    certify,
    certify_finely,
    least,
    precision,
    spelled,
)
from verifier.ferromagnet.roots import Roots
from verifier.model.errors import Malformed, Rejected
from verifier.model.numbers import Number, rational

SPELLINGS = {spelling: name for name in NAMES for spelling in (name.lower(), name.lower().replace("_", ""))}


def activity(B: Number) -> str:
    """A rational, or the name of a threshold."""
    if isinstance(B, str) and B.strip().lower().startswith("b"):
        if B.strip().lower() not in SPELLINGS:
            raise Malformed(f"B: {B!r:.40} is not a number, nor one of {', '.join(NAMES)}")
        return SPELLINGS[B.strip().lower()]
    return spelled(B, "B")


def spare_digits(q: int, degree: int) -> int:
    return 6 + len(str(q * degree**2))


def thresholds(q: int, degree: int, digits: int = DIGITS) -> Certified:
    """B_u, B_o and B_rc, to this many decimal places."""
    claim = arguments("thresholds", q=q, degree=degree, digits=digits)
    inputs.colours(claim["q"]), inputs.degree(claim["degree"]), claim["digits"].integer(1, MAX_DIGITS)
    return certify_finely(claim, lambda g: Roots(q, degree, digits + g, g).thresholds(), spare_digits(q, degree))


def at_point(kind: str, q: int, degree: int, B: Number, digits: int, spare: int = 0, **more: object) -> Certified:
    """Any claim whose witnesses are those of the phase diagram at B."""
    name = activity(B)
    claim = arguments(kind, q=q, degree=degree, B=name, digits=digits, **more)
    inputs.colours(claim["q"], inputs.MAX_Q_AT_B), inputs.degree(claim["degree"], inputs.MAX_DEGREE_AT_B)
    claim["digits"].integer(1, MAX_DIGITS)
    value: fmpq | str = name if name in NAMES else inputs.activity(claim["B"])
    if kind in ("hardness", "gadget") and not (
        above_B_o(q, degree, value) if isinstance(value, fmpq) else name == "B_rc"
    ):
        limit = thresholds(q, degree).figures["B_o"]
        raise Rejected(f"B: the reduction needs B > B_o, and {limit.of('B_o')}")

    def witnesses(guard: int) -> Json:
        roots = Roots(q, degree, digits + guard, guard)
        limit_work(claim, q, roots.bits)
        return roots.fixpoints(value)

    # A long B may be that close to a threshold.
    return certify_finely(claim, witnesses, spare + spare_digits(q, degree) + len(name.partition("/")[0]))


def phases(q: int, degree: int, B: Number, digits: int = DIGITS) -> Certified:
    """Every fixpoint at B, with spectra, stability, the dominant phases and the free energy.

    B is an exact number, or "B_u", "B_o" or "B_rc".
    """
    return at_point("phases", q, degree, B, digits)


def conditioning(q: int, degree: int, B: Number, digits: int = DIGITS) -> Certified:
    """The constants of small subgraph conditioning, for each dominant phase."""
    return at_point("conditioning", q, degree, B, digits)


def reconstruction(q: int, degree: int, B: Number, digits: int = DIGITS) -> Certified:
    """The channels of the uniform and ordered phases, and the test d·κ < 1."""
    return at_point("reconstruction", q, degree, B, digits)


def hardness(q: int, degree: int, B: Number, digits: int = DIGITS) -> Certified:
    """B > B_o, and the B* of the reduction. Raises Rejected if B ≤ B_o."""
    return at_point("hardness", q, degree, B, digits)


def torpid(degree: int, q: int | None = None, digits: int = DIGITS) -> Certified:
    """The least q at which Swendsen–Wang meets the condition for torpid mixing, and whether this q does."""
    claim = arguments("torpid", q=q, degree=degree, digits=digits)
    inputs.degree(claim["degree"]), claim["digits"].integer(1, MAX_DIGITS)
    with ctx.workprec(256):
        first = least(lambda n: is_torpid(n, degree, claim))
    return certify_finely(claim, lambda guard: {"bits": precision(digits + guard), "least_q": first}, 30)


def identities() -> Certified:
    """The algebra of the proofs, for symbolic q and Δ."""
    return certify(arguments("identities"), {})


def potts_matrix(q: int, B: Number) -> list[list[Fraction]]:
    """B on the diagonal, and 1 elsewhere."""
    value = rational(B, "B")
    size = range(Node(q, "the number of classes").integer(2, MAX_SPINS))
    return [[value if i == j else Fraction(1) for j in size] for i in size]
