"""Lemma 7, the one-cell bound, and the claims about all graphs of bounded degree that follow from it."""

from fractions import Fraction

from flint import fmpq_poly

from verifier.checker.document import Node
from verifier.checker.theorem import Finding
from verifier.model.numbers import Interval, decimal, exact, plain
from verifier.model.polynomials import polynomial_text, to_flint, to_fraction, λ

MAX_Q, MAX_DEGREE = 10**18, 1000
SOUNDNESS = "the argument from these checks to Definition 1, which docs/soundness.md proves in full"
UNIQUENESS = "a unique infinite-volume Gibbs measure (cited: Goldberg, Jalsenius, Martin and Paterson, §1.3)"


def denominator(q: int, Δ: int) -> fmpq_poly:
    """Lemma 7: on one cell of degree at most Δ, μ ≤ (1 − λ)/this. It grows with λ and with q."""
    if q == 2:
        return 1 + λ
    u, v = divmod(Δ - 1, q - 2)
    return 1 + λ + v * λ ** (u + 1) + (q - 2 - v) * λ**u


def one_cell_bound(q: int, Δ: int, a: Fraction) -> Fraction:
    """The bound at a, which serves for all λ ≥ a."""
    return (1 - a) / to_fraction(denominator(q, Δ)(to_flint(a)))


def require_measures(node: Node, q: int, Δ: int, a: Fraction) -> None:
    node.require(a > 0 or q > Δ, f"at λ = 0 some boundary allows no colouring unless q ≥ Δ + 1 = {Δ + 1}")


def require_one_cell(node: Node, q: int, Δ: int, a: Fraction, ρ: Fraction) -> None:
    """A pair has at most Δ − 1 children, so (Δ − 1)·μ ≤ ρ gives Γ_d ≤ ρ^(d−1)."""
    require_measures(node, q, Δ, a)
    growth = (Δ - 1) * (1 - to_flint(a)) / denominator(q, Δ)(to_flint(a))
    if growth > to_flint(ρ):
        node.reject(
            f"by Lemma 7 (Δ − 1)·μ can be {plain(Fraction(int((growth * 10**6).floor()), 10**6))}, above the rate"
        )


def decay_constant(Δ: int, C: Fraction, ρ: Fraction) -> Fraction:
    """Lemma 4: if Γ_d ≤ C·ρ^d on all tree pairs, changing y moves Λ by at most this times ρ^d(y, Λ)."""
    return 2 * (Δ - 1) * C / ρ


def decay_words(η: Fraction, ρ: Fraction) -> str:
    return f"d_TV ≤ {decimal(η, 2, up=True)}·ρ^d(y,Λ) with ρ = {plain(ρ)}"


def range_words(interval: Interval) -> str:
    a, b = interval
    return f"λ = {plain(a)}" if a == b else f"every λ in [{plain(a)}, {plain(b)}]"


def graphs(claim: Node) -> tuple[int, int, str]:
    Δ, q = claim["degree"].integer(2, MAX_DEGREE), claim["q_min"].integer(2, MAX_Q)
    return Δ, q, f"strong spatial mixing on every graph of maximum degree {Δ}, for every q ≥ {q}"


def replay_interval(claim: Node, proof: Node) -> Finding:
    claim.fields("kind", "degree", "q_min", "lambda")
    (Δ, q, subject), interval, ρ = graphs(claim), claim["lambda"].interval(), proof.fields("rate")["rate"].rational()
    proof.require(0 < ρ < 1, "the rate must lie strictly between 0 and 1")
    require_one_cell(proof, q, Δ, interval[0], ρ)
    η = decay_constant(Δ, 1 / ρ, ρ)
    return Finding(
        f"{subject} and {range_words(interval)}: {decay_words(η, ρ)}",
        (f"(Δ − 1) times Lemma 7's bound is at most ρ at q = {q} and λ = {plain(interval[0])}",),
        (SOUNDNESS,),
        (f"on a graph of subexponential growth, {UNIQUENESS}",),
        {"rate": exact(ρ), "eta": exact(η)},
    )


def replay_root(claim: Node, proof: Node) -> Finding:
    """H = denominator − (Δ − 1)(1 − λ) increases strictly, so H(λ₀) ≥ 0 gives (Δ − 1)·μ < 1 above λ₀.

    At the root λ₀ of P, H equals its remainder modulo P.
    """
    claim.fields("kind", "degree", "q_min", "polynomial", "root")
    proof.fields()
    (Δ, q, subject), (a, b), node = graphs(claim), claim["root"].interval(), claim["polynomial"]
    coefficients = [x.rational() for x in node.at_most(MAX_DEGREE + 1, "coefficients").items()]
    if any(x.denominator > 1 or abs(x) > 2 * MAX_Q for x in coefficients):
        node.malformed("expected whole numbers of at most 2·10^18")
    P = fmpq_poly(list(map(to_flint, coefficients)))
    node.require(P.degree() > 0 and min(coefficients[1:]) >= 0, "the polynomial is not seen to increase")
    claim.require(P(to_flint(a)) <= 0 <= P(to_flint(b)), "the interval does not contain the polynomial's root")
    remainder = (denominator(q, Δ) - (Δ - 1) * (1 - λ)) % P
    claim.require(all(x >= 0 for x in remainder.coeffs()), "Lemma 7 does not reach down to this root")
    where = f"{decimal(a, 12, up=False)} ≤ λ₀ ≤ {decimal(b, 12, up=True)}"
    root = f"= {plain(a)}" if a == b else f"is the root of {polynomial_text(P)} with {where}"
    return Finding(
        f"{subject} and every λ in (λ₀, 1], where λ₀ {root}",
        ("the polynomial has one root in [0, 1], and there (Δ − 1) times Lemma 7's bound is at most 1",),
        (SOUNDNESS,),
        (f"on a graph of subexponential growth, {UNIQUENESS}",),
    )
