"""A boundary pair and its μ_X(λ), for people and for scripts."""

from collections.abc import Iterator
from fractions import Fraction
from typing import Any

from flint import fmpq_poly

from verifier.checker.workers import Workers
from verifier.model.numbers import Interval, decimal, exact, plain
from verifier.model.polynomials import polynomial_text, λ
from verifier.model.region import Region
from verifier.prover.mu import Pair, listed_classes, pairs

LINES = 3000  # about how many classes a worker lists at a time


def function_text(pair: Pair, interval: Interval) -> str:
    branches = ["({}) / ({})".format(*map(polynomial_text, pair.branch(spin))) for spin in pair.heavier(interval)]
    return branches[0] if len(branches) == 1 else f"max({', '.join(branches)})"


def class_list(region: Region, q: int, free: bool, interval: Interval, workers: Workers) -> Iterator[dict[str, str]]:
    """Each class's boundary and μ_X(λ) and, at a single λ, its value."""
    classes = listed_classes(region, q, free)
    parts = classes.estimate(classes.group_slots) // LINES + 1
    tasks = [(region, q, free, interval, part, parts, workers.deadline) for part in range(parts)]
    for lines in workers.map(_part_of_list, tasks):
        yield from lines


def _part_of_list(
    region: Region, q: int, free: bool, interval: Interval, part: int, parts: int, deadline: float
) -> list[dict[str, str]]:
    lines, (a, b), clock = [], interval, Workers(deadline=deadline)
    for found in pairs(region, q, free, part, parts):
        clock.keep_time()
        lines.append({"boundary": found.boundary, "function": function_text(found, interval)})
        if a == b:
            lines[-1]["mu"] = exact(found.mu(a)) if any(found.weights(a)) else "undefined"
    return lines


def coefficients(p: fmpq_poly) -> list[str]:
    return list(map(str, p.numer().coeffs()))


def pair_data(pair: Pair, at: Fraction | None = None) -> dict[str, Any]:
    """Polynomials are listed from the constant term up. μ_X is the largest of its `branches`."""
    interval = (Fraction(0), Fraction(1)) if at is None else (at, at)
    branches = [
        dict(zip(("numerator", "denominator"), map(coefficients, pair.branch(spin)), strict=True))
        for spin in pair.heavier(interval)
    ]
    data = {
        "boundary": pair.boundary,
        "polynomials": list(map(coefficients, pair.c)),
        "function": function_text(pair, interval),
        "branches": branches,
    }
    if at is None:
        return data | {"c": list(map(polynomial_text, pair.c)), "mu": data["function"], "nu": nu_text(pair)}
    return data | {"lambda": exact(at), "c": list(map(exact, pair.weights(at))), "mu": exact(pair.mu(at))}


def nu_text(pair: Pair) -> str:
    """ν = (1−λ)·c_a·((1+λ)c_b + r) / (D·E), with a the heavier spin of s."""
    (top_1, g_1), (top_2, g_2) = pair.branch(1), pair.branch(2)
    product = g_1 * g_2 + λ * (pair.c[0] - pair.c[1]) ** 2
    tops = [polynomial_text((top_1 * g_2, top_2 * g_1)[spin - 1]) for spin in pair.heavier()]
    return f"{'max' * (len(tops) - 1)}({', '.join(tops)}) / ({polynomial_text(product)})"


def value_text(x: Fraction) -> str:
    """The exact value, and beside it a decimal that is cut off, not rounded."""
    return plain(x) if "/" not in plain(x) else f"{exact(x)} = {decimal(x, 9, up=False)}…"
