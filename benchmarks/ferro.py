"""The thresholds of the ferromagnet, beside what a reader would do with sympy and mpmath.

Our side finds the witnesses, writes the certificate and replays it. The baseline only computes.
"""

import time
from collections.abc import Callable, Sequence
from typing import Any

import mpmath
import sympy

from verifier import ferromagnet

DIGITS = 50
TABLE = [(q, degree) for q in range(3, 31) for degree in range(3, 31)]
Y = sympy.Symbol("y")


def sparse(terms: dict[int, Any]) -> Any:
    return sympy.Poly.from_dict({(power,): c for power, c in terms.items()}, Y)


def roots_by_mpmath(poly: Any) -> list[Any]:
    """The roots above 1: sympy isolates each, and mpmath refines it."""
    terms = [(power, mpmath.mpf(c.p) / c.q) for (power,), c in poly.terms()]

    def value(y: Any) -> Any:
        return sum(c * y**power for power, c in terms)

    found = []
    for (low, high), _ in poly.intervals(inf=1, eps=sympy.Rational(1, 1000)):
        low, high = (mpmath.mpf(end.p) / end.q for end in (low, high))
        if high > 1:
            found.append(low if low == high else mpmath.findroot(value, (low, high), verify=False))
    return found


def roots_by_sympy(poly: Any) -> list[Any]:
    """The roots above 1, in the one line that a reader would try first."""
    return [y for root in poly.real_roots() if (y := mpmath.mpf(root.evalf(DIGITS + 5))) > 1]


def thresholds(q: int, degree: int, roots: Callable[[Any], list[Any]]) -> list[Any]:
    d = degree - 1
    (y,) = roots(sparse({2 * d: 1, d + 1: -d, d: -(d - 1) * (q - 2), d - 1: d * (q - 1), 0: 1 - q}))
    return [
        1 + (y - 1) * (y**d + q - 1) / (y**d - y),
        (q - 2) / (mpmath.power(q - 1, 1 - mpmath.mpf(2) / degree) - 1),
        1 + mpmath.mpf(q) / (degree - 2),
    ]


def fixpoints(q: int, degree: int, B: int) -> list[Any]:
    """Only the roots of (y−1)·G_t: no spectra and no free energies."""
    d = degree - 1
    equations = (sparse({d + 1: t, d: 1 - B - t, 1: q - t + B - 1, 0: t - q}) for t in range(1, q))
    return [y for poly in equations for y in roots_by_mpmath(poly)]


def timed(work: Callable[..., Any], cases: Sequence[tuple[int, ...]]) -> tuple[float, list[Any]]:
    start = time.process_time()
    results = [work(*case) for case in cases]
    return time.process_time() - start, results


def compare(label: str, cases: Sequence[tuple[int, ...]], baseline: Callable[..., list[Any]]) -> None:
    at_B = len(cases[0]) == 3
    ours, results = timed(lambda *case: (ferromagnet.phases if at_B else ferromagnet.thresholds)(*case, DIGITS), cases)
    theirs, expected = timed(baseline, cases)
    for case, result, values in zip(cases, results, expected, strict=True):
        figures = result.figures
        ends = [one["y"] for one in figures["fixpoints"][1:]] if at_B else [figures[n] for n in ("B_u", "B_o", "B_rc")]
        if any(abs(mpmath.mpf(low) - value) > 10 ** (1 - DIGITS) for (low, _), value in zip(ends, values, strict=True)):
            raise SystemExit(f"the baseline disagrees at {case}")
    print(f"{label:<58}{ours:>10.4f}{theirs:>10.3f}{theirs / ours:>8.1f}", flush=True)


def main() -> None:
    mpmath.mp.dps = DIGITS + 5
    ferromagnet.thresholds(3, 3), thresholds(3, 3, roots_by_mpmath)  # load both before timing
    print(f"{f'ferromagnet, {DIGITS} digits (CPU seconds)':<58}{'ours':>10}{'baseline':>10}{'ratio':>8}")

    def refined(q: int, degree: int) -> list[Any]:
        return thresholds(q, degree, roots_by_mpmath)

    compare("thresholds, 3 ≤ q, Δ ≤ 30; intervals + findroot", TABLE, refined)
    compare(
        "thresholds, every 27th of those; real_roots + evalf",
        TABLE[::27],
        lambda *case: thresholds(*case, roots_by_sympy),
    )
    compare("thresholds, q = 1000, Δ = 100; intervals + findroot", [(1000, 100)], refined)
    compare("all fixpoints, q = 1000, Δ = 100, B = 20; the same", [(1000, 100, 20)], fixpoints)


if __name__ == "__main__":
    main()
