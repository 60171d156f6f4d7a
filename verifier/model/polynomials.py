"""Polynomials in λ: their sign on an interval, decided exactly, and their text."""

from fractions import Fraction

from flint import fmpq, fmpq_poly

λ = fmpq_poly([0, 1])


def to_flint(x: Fraction) -> fmpq:
    return fmpq(x.numerator, x.denominator)


def to_fraction(x: fmpq) -> Fraction:
    return Fraction(int(x.p), int(x.q))


def negative_point(polynomial: fmpq_poly, a: Fraction, b: Fraction) -> Fraction | None:
    """A point of [a, b] where the polynomial is negative, or None if there is none.

    Square factors cannot change the sign, and without them bisection ends: an interval is dropped when
    the Bernstein coefficients on it, up to positive factors, are all non-negative.
    """
    unit, factors = polynomial.factor_squarefree()
    odd = fmpq_poly([unit])
    for factor, multiplicity in factors:
        odd *= factor ** (multiplicity % 2)
    pending = [(to_flint(a), to_flint(b))]
    for low, high in pending:
        for point in (low, high):
            if polynomial(point) < 0:
                return to_fraction(point)
        reverse = fmpq_poly(odd(low + (high - low) * λ).coeffs()[::-1])
        if low < high and any(x < 0 for x in reverse(λ + 1).coeffs()):
            pending += [(low, (low + high) / 2), ((low + high) / 2, high)]
    return None


def polynomial_text(p: fmpq_poly) -> str:
    """For whole coefficients."""
    words = []
    for n, x in enumerate(p.numer().coeffs()):
        if x:
            power = "λ" * (n > 0) + f"^{n}" * (n > 1)
            words += ["-" if x < 0 else "+", ("" if abs(x) == 1 and n else str(abs(x))) + power]
    return " ".join(words).removeprefix("+ ").replace("- ", "-", words[:1] == ["-"]) or "0"
