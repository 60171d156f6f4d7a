"""Claims that are known to be false, or out of the rules' reach, so that no time is spent on them."""

from fractions import Fraction

from verifier.model.errors import Rejected
from verifier.model.lattice import Lattice


def known_obstacle(lattice: Lattice, q: int, λ: Fraction) -> str | None:
    name = lattice.name
    if q == 2 and name == "square" and (λ + 1) ** 2 <= 2:
        return "the claim is false: for λ ≤ √2 − 1 the Ising model on the square lattice is ordered or critical"
    if q == 2 and name in ("honeycomb", "triangular") and (2 - λ) ** 2 >= 3:
        return "the claim is false: for λ ≤ 2 − √3 the Ising model on a honeycomb-shaped region is ordered or critical"
    if q == 2 and name == "cubic" and Fraction(64, 100) >= λ:
        return "the claim is false: the cubic Ising model orders below λ ≈ 0.6419 (a numerical estimate)"
    if λ == 0 and (name, q) in (("square", 3), ("square", 4), ("honeycomb", 3)):
        return "the claim is false: at λ = 0 a corridor's boundary can leave two spins, which alternate for ever"
    if λ == 0 and q <= lattice.degree:
        return f"at λ = 0 some boundary allows no colouring unless q ≥ Δ + 1 = {lattice.degree + 1}"
    return None


def refuse_known(lattice: Lattice, q: int, λ: Fraction) -> None:
    if reason := known_obstacle(lattice, q, λ):
        raise Rejected(reason)
