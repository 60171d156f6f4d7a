"""Exact numbers, read from text and written to it. No value passes through a float."""

import re
from fractions import Fraction

from gmpy2 import mpq, mpz

from verifier.model.errors import Malformed

MAX_DIGITS = 4000
NUMBER = re.compile(r"[+-]?([0-9]+/0*[1-9][0-9]*|[0-9]+\.?[0-9]*|\.[0-9]+)")

Number = Fraction | int | str
Interval = tuple[Fraction, Fraction]


def rational(value: Number, place: str) -> Fraction:
    """`0.127` and `127/1000` both mean exactly that. A float is refused: it has already been rounded."""
    if isinstance(value, Fraction) or type(value) is int:
        return Fraction(value)
    if not isinstance(value, str):
        raise Malformed(f"{place}: give an exact number (a string, int or Fraction), not {value!r:.40}")
    if len(value) > MAX_DIGITS:
        raise Malformed(f"{place}: a number may have at most {MAX_DIGITS} characters")
    if not NUMBER.fullmatch(value.strip()):
        raise Malformed(f"{place}: {value!r:.40} is not a number like 0.127 or 127/1000")
    return Fraction(value)


def interval(value: Number | tuple[Number, Number], place: str) -> Interval:
    """A closed range of λ within [0, 1], from `A:B`, a pair, or one point."""
    ends = value.split(":", 1) if isinstance(value, str) else value if isinstance(value, tuple) else [value]
    a, b = rational(ends[0], place), rational(ends[-1], place)
    if not (0 <= a <= 1 and 0 <= b <= 1):
        raise Malformed(f"{place}: λ must lie in [0, 1], the antiferromagnetic range")
    if a > b:
        raise Malformed(f"{place}: the interval from {exact(a)} to {exact(b)} is empty")
    return a, b


def exact(value: Fraction | int) -> str:
    """`41/118`. GMP has no limit on the number of digits that it prints."""
    return str(mpq(value))


def decimal(value: Fraction | int, places: int, *, up: bool) -> str:
    """A decimal that is at least `value` if `up`, and at most `value` otherwise."""
    scaled = -(-value * 10**places // 1) if up else value * 10**places // 1
    digits = str(mpz(abs(scaled))).zfill(places + 1)
    point = len(digits) - places
    return ("-" * (scaled < 0) + digits[:point] + "." + digits[point:]).rstrip(".")


def plain(value: Fraction | int) -> str:
    """The exact value as people write it: `0.127` where a short decimal is exact, else `41/118`."""
    if 10**9 % value.denominator:
        return exact(value)
    return decimal(value, 9, up=True).rstrip("0").rstrip(".")


def require_q(q: int, most: int) -> int:
    if type(q) is not int or not 2 <= q <= most:
        raise Malformed(f"q: expected a whole number from 2 to {most:,}")
    return q
