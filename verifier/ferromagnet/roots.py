"""Brackets for the roots of P and of each G_t, found in floating point."""

from collections.abc import Callable
from functools import partial
from typing import Any

import gmpy2
from flint import arb, ctx, fmpq
from gmpy2 import mpfr, mpq

from verifier.checker.ferro.phases import Model
from verifier.checker.ferro.reals import Real, ends, is_exact
from verifier.checker.ferro.thresholds import MAX_POWER_BITS, B_o, B_rc, P, f
from verifier.ferromagnet.certified import Json, precision
from verifier.model.errors import Rejected

Float = Any  # float or mpfr


def solve(h: Callable[[Float], Float], low: Float, high: Float, y: Float, error: Float, delta: Float) -> Float:
    """The zero of h, which is negative at `low` and positive at `high`, starting from y between them.

    Newton's method with a difference quotient, and bisection whenever that strays or crawls.
    """
    last = high - low
    while True:
        value = h(y)
        low, high = (y, high) if value < 0 else (low, y)
        rise = h(y + delta * y) - value
        step = value * delta * y / rise if rise else high - low
        if abs(step) < error:
            return y - step
        if not low < y - step < high or abs(step) > 0.9 * last:
            step, last = y - (low + high) / 2, high - low
        else:
            last = abs(step)
        y -= step
        if high - low < error:
            return y


def bracket(y: Float, places: int) -> list[str]:
    """Two decimals with y well inside."""
    centre = round(y * gmpy2.mpz(10) ** places)
    return [f"{digits[:-places]}.{digits[-places:]}" for digits in (str(centre - 1), str(centre + 1))]


class Roots:
    """Works to `places` decimal places, with `guard` more against cancellation near y = 1."""

    def __init__(self, q: int, degree: int, places: int, guard: int) -> None:
        self.q, self.d, self.places, self.bits = q, degree - 1, places, precision(places + 2 * guard)
        with gmpy2.context(precision=self.bits):
            self.error, self.delta = mpfr(10) ** -(places + 1), mpfr(2) ** -(self.bits // 2)
            self.rho = self.find_rho()

    def find_rho(self) -> Float:
        q, d = self.q, self.d

        def h(y: Float) -> Float:
            return P(q, d, y, y**d)

        # P > 0 once y^d > d·y + d·q. Machine floats do the first steps.
        high = (4 * d * q) ** (1 / d) + (d == 2)
        start = solve(h, 1.0, high, (d * q) ** (1 / d), 1e-13 * high, 1e-9)
        return solve(h, 1, high, mpfr(start), self.error, self.delta)

    def witness(self, y: Float, scale: int, polynomial: Callable[[Real], Real]) -> list[str]:
        """Exact if y is a rational root. Its denominator would divide `scale`, the leading coefficient."""
        whole = round(y * scale)
        if scale and whole > scale and abs(y * scale - whole) < 100 * self.error * scale:
            guess = fmpq(int(whole), scale)
            if guess.height_bits() * self.d <= MAX_POWER_BITS and polynomial(guess) == 0:
                return [str(guess)] * 2
        return bracket(y, self.places)

    def thresholds(self) -> Json:
        with gmpy2.context(precision=self.bits):
            return {"bits": self.bits, "rho": self.witness(self.rho, 1, lambda y: P(self.q, self.d, y, y**self.d))}

    def fixpoints(self, B: fmpq | str) -> Json:
        """All the witnesses that a phase diagram needs at B."""
        q, degree = self.q, self.d + 1
        if B == "B_u":
            return self.thresholds() | {"roots": [], "last": {}}
        with ctx.workprec(self.bits), gmpy2.context(precision=self.bits):
            value: Real = B if isinstance(B, fmpq) else B_o(q, degree) if B == "B_o" else B_rc(q, degree)
            return self.thresholds() | self.of_G(Model(q, self.d, value))

    def of_G(self, model: Model) -> Json:
        q, d, B, limit = self.q, self.d, model.B, B_rc(self.q, self.d + 1)
        near = Model(q, d, mpfr(mpq(ends(arb(B))[0])))
        denominator = int(B.q) if is_exact(B) else 0

        def root(t: int, low: Float, high: Float, sign: int, start: Float = None) -> Float:
            def h(y: Float) -> Float:
                return sign * (f(q, t, y, y**d) - (near.B - 1))

            start = start if start is not None and low < start < high else (low + high) / 2
            return solve(h, low, high, start, self.error, self.delta)

        def top(t: int) -> Float:
            return 2 + (near.B - 1) / t  # f > t(y − 1)

        def written(t: int, y: Float) -> list[str]:
            return self.witness(y, t * denominator, partial(model.G, t))

        rows, y, one = [], None, mpfr(1)
        if not limit > B:
            for t in range(1, q if limit < B else (q + 1) // 2):
                y = root(t, one, top(t), 1, y)
                rows.append([written(t, y)])
            return {"roots": rows, "last": {}}
        for t in range(1, q):
            if near.slope(t, one) >= 0:
                return {"roots": rows, "last": {"minimum": ["1", "1"]}}

            def rising(y: Float, t: int = t) -> Float:
                return near.slope(t, y) / y ** (d - 1)

            bottom = solve(rising, one, top(t), (1 + top(t)) / 2, self.error, self.delta)
            depth = near.G(t, bottom) / (q * bottom**d)
            if abs(depth) < self.error and denominator and model.repeated(t).degree() > 0:
                return {"roots": rows, "last": {"double": written(t, bottom)}}
            if depth > 0:
                return {"roots": rows, "last": {"minimum": bracket(bottom, self.places)}}
            # Two close roots lie where the parabola through the minimum has them.
            bend = (near.slope(t, bottom + self.error) - near.slope(t, bottom)) / self.error
            reach = gmpy2.sqrt(abs(2 * near.G(t, bottom) / bend))
            pair = root(t, one, bottom, -1, bottom - reach), root(t, bottom, top(t), 1, bottom + reach)
            rows.append([written(t, y) for y in pair])
        raise Rejected("the precision is too low to tell B from B_rc")
