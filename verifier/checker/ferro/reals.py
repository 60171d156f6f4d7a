"""Real numbers: exact rationals where a value is known to be one, and Arb's balls elsewhere.

A comparison with a ball is true only if it holds for every point of the ball. So `not x > 0` is never
read as `x <= 0`, and only a rational is ever found equal to anything.
"""

import re
from functools import reduce
from typing import Any, TypeAlias

from flint import arb, fmpq, fmpz
from gmpy2 import iroot, mpq

from verifier.checker.document import Node
from verifier.model.numbers import decimal

Real: TypeAlias = Any  # fmpq or arb: they mix, and the result is exact until a ball enters

MAX_DIGITS = 100_000
MAX_BITS = 500_000
SHORT = 200  # a rational of at most this many bits is reported as it is
LONG_DECIMAL = re.compile(r"(-?[0-9]{1,5000})\.([0-9]{1,150000})")


class Enclosure(list[str]):
    """[lower, upper], rounded outward. The ends are the same for an exact value."""

    def __str__(self) -> str:
        return self[0] if self[0] == self[1] else f"[{self[0]}, {self[1]}]"

    def of(self, name: str) -> str:
        return f"{name} {'=' if self[0] == self[1] else '∈'} {self}"


def number(node: Node) -> fmpq:
    """An exact number. A decimal may be longer here than in other certificates."""
    if isinstance(node.value, str) and (match := LONG_DECIMAL.fullmatch(node.value)):
        return fmpq(fmpz(match[1] + match[2]), fmpz(10) ** len(match[2]))
    return rational(node)


def rational(node: Node) -> fmpq:
    return fmpq(*node.rational().as_integer_ratio())


def bracket(node: Node) -> tuple[fmpq, fmpq]:
    low, high = map(number, node.items(2))
    node.require(low <= high, "the interval is empty")
    return low, high


def between(low: Real, high: Real) -> Real:
    return low if is_exact(low) and is_exact(high) and low == high else arb(low).union(arb(high))


def is_exact(value: Real) -> bool:
    return isinstance(value, fmpq)


def is_short(value: Real) -> bool:
    return is_exact(value) and value.height_bits() <= SHORT


def sign(value: Real, node: Node, what: str) -> int:
    """−1, 0 or 1. A ball that contains 0 decides nothing."""
    if value > 0:
        return 1
    if value < 0:
        return -1
    node.require(is_exact(value), f"the witnesses are too coarse to decide {what}")
    return 0


def greatest(values: list[Real]) -> Real:
    """`max` would pick one of two overlapping balls."""
    return reduce(lambda a, b: a if a >= b else b if b >= a else arb(a).max(arb(b)), values)


def root(n: int, k: int) -> Real:
    """n^(1/k). It is an integer or irrational."""
    whole, exact = iroot(n, k)
    return fmpq(int(whole)) if exact else (arb(n).log() / k).exp()


def ln(value: Real) -> Real:
    return arb(value).log()


def ends(ball: arb) -> tuple[Any, Any]:
    """The ends of a finite ball, as rationals."""
    centre, radius = (mpq(int(m)) * mpq(2) ** int(e) for m, e in (ball.mid().man_exp(), ball.rad().man_exp()))
    return centre - radius, centre + radius


class Digits:
    """Rounds results outward to the number of decimal places that a claim names."""

    def __init__(self, node: Node, most: int = MAX_DIGITS) -> None:
        self.node, self.places = node, node.integer(1, most)
        self.width = arb(10) ** -(self.places + 1)

    def __call__(self, value: Real) -> Enclosure:
        """At most two units of the last place wide."""
        if is_short(value):
            return Enclosure([str(value)] * 2)
        ball = arb(value)
        self.node.require(ball.rad() < self.width, "the witnesses are too coarse for this many digits")
        return self.span(ball, ball)

    def span(self, low: arb, high: arb) -> Enclosure:
        self.node.require(low.is_finite() and high.is_finite(), "the witnesses give no finite bound")
        below = ends(low)
        above = below if high is low else ends(high)
        return Enclosure([decimal(below[0], self.places, up=False), decimal(above[1], self.places, up=True)])


def exact_only(**values: Real) -> dict[str, str]:
    """Those of the values that are short rationals. The others may have thousands of digits."""
    return {name: str(value) for name, value in values.items() if is_short(value)}


def power(value: Real, exponent: int) -> Real:
    """Exact, unless the result would be far too long to print."""
    return (value if is_exact(value) and value.height_bits() * abs(exponent) < 10**4 else arb(value)) ** exponent
