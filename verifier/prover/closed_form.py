"""Certificates that need only Lemma 7: Theorems 2 and 8, Proposition 1, and all large q."""

from bisect import bisect_left
from fractions import Fraction

from flint import fmpq_poly

from verifier.checker.closed_form import MAX_DEGREE, MAX_Q, denominator, one_cell_bound
from verifier.files import certificate_bytes
from verifier.model import numbers
from verifier.model.errors import Malformed, Rejected
from verifier.model.numbers import Interval, Number, decimal, exact, plain
from verifier.model.polynomials import to_flint, λ
from verifier.prover.encode import Json, band_json, rate_above

CRITERIA = ("one-cell", "theorem-8", "dobrushin")


def holds(q: int, Δ: int, a: Fraction, rate: Fraction = Fraction(1)) -> bool:
    return (Δ - 1) * one_cell_bound(q, Δ, a) < rate and (a > 0 or q > Δ)


def one_cell_band(q: int, Δ: int, interval: Interval) -> Json:
    return band_json(interval, rate_above((Δ - 1) * one_cell_bound(q, Δ, interval[0])))


def with_closed_form(
    q: int, Δ: int, interval: Interval, rate: Fraction = Fraction(1)
) -> tuple[list[Json], Interval | None]:
    """A band for as much of the interval as Lemma 7 covers below that rate, and what is left."""
    a, b = interval
    if holds(q, Δ, a):
        return [one_cell_band(q, Δ, interval)], None
    start = next(x for n in range(1001) if holds(q, Δ, x := Fraction(n, 1000), rate))
    return ([one_cell_band(q, Δ, (start, b))], (a, start)) if start < b else ([], interval)


def graph_certificate(Δ: int, q: int | None, criterion: str, interval: Number | tuple[Number, Number] | None) -> bytes:
    """Without q, the least that serves at every λ. Without an interval, the whole range of the criterion."""
    if type(Δ) is not int or not 2 <= Δ <= MAX_DEGREE:
        raise Malformed(f"degree: expected a whole number from 2 to {MAX_DEGREE:,}")
    if criterion not in CRITERIA:
        raise Malformed(f"criterion: expected one of {', '.join(CRITERIA)}")
    factor = 2 * Δ if criterion == "dobrushin" else 2 * Δ - 1
    q = factor + 1 if q is None else numbers.require_q(q, MAX_Q)
    P = denominator(q, Δ) - (Δ - 1) * (1 - λ) if criterion == "one-cell" else q - factor * (1 - λ)
    claim: Json = {"kind": "mixing-any-graph", "degree": Δ, "q_min": q}
    if interval is None and P(0) <= 0:
        claim |= {
            "kind": "mixing-above-root",
            "polynomial": list(map(str, P.coeffs())),
            "root": list(map(exact, _root(P))),
        }
        return certificate_bytes(claim, {})
    a, b = numbers.interval("0:1" if interval is None else interval, "λ")
    if P(to_flint(a)) <= 0:
        raise Rejected(f"this criterion needs λ > {decimal(_root(P)[0], 6, up=False)}…, and fails at λ = {plain(a)}")
    return certificate_bytes(claim | {"lambda": [exact(a), exact(b)]}, {"rate": one_cell_band(q, Δ, (a, b))["rate"]})


def _root(P: fmpq_poly) -> Interval:
    """The root of an increasing polynomial: exactly if it is linear, and else to twelve places."""
    if P.degree() == 1:
        root = Fraction(-int(P[0]), int(P[1]))
        return root, root
    n = bisect_left(range(10**12), True, key=lambda n: P(to_flint(Fraction(n, 10**12))) > 0)
    return Fraction(n - 1, 10**12), Fraction(n, 10**12)
