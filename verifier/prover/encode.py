"""The pieces of a mixing certificate, as JSON values."""

from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from math import ceil, floor
from typing import Any

from verifier.checker.bands import turn
from verifier.checker.schema import Pattern
from verifier.files import certificate_bytes
from verifier.model.errors import Malformed
from verifier.model.lattice import MAX_SYMMETRIES, Edge, Lattice, times
from verifier.model.numbers import Interval, exact, plain
from verifier.model.region import Region

Json = dict[str, Any]


def with_point_group(lattice: Lattice) -> Lattice:
    """The lattice with every product of its symmetries listed, the identity first."""
    d = len(lattice.periods)
    group = [tuple(tuple(int(m == n) for n in range(d)) for m in range(d))]
    for matrix in group:
        for generator in lattice.symmetries:
            product = tuple(times(tuple(zip(*matrix, strict=True)), row) for row in generator)
            group += [product] * (product not in group)
        if len(group) > MAX_SYMMETRIES:
            raise Malformed(f"lattice {lattice.name}: its symmetries generate over {MAX_SYMMETRIES} matrices")
    return replace(lattice, symmetries=tuple(group))


def images(lattice: Lattice, pattern: Pattern, s: Edge) -> Iterator[tuple[int, Pattern]]:
    """Each symmetry that takes the pattern's edge to s, by its number, and what it makes of the pattern."""
    for n, matrix in enumerate(lattice.symmetries):
        if image := turn(lattice, pattern, matrix, s):
            yield n, image


def round_up(x: Fraction | float, places: int) -> Fraction:
    return Fraction(ceil(Fraction(x) * 10**places), 10**places)


def round_down(x: Fraction | float, places: int) -> Fraction:
    return Fraction(floor(Fraction(x) * 10**places), 10**places)


def rate_above(x: Fraction | float) -> Fraction:
    """A short decimal in [x, 1), for x < 1."""
    places = 6
    while round_up(x, places) >= 1:
        places += 1
    return max(round_up(x, places), Fraction(1, 1000))


def lemma_json(window: Region, hard: bool, bound: Fraction) -> Json:
    return {"edge": window.s, "window": window.cells, "hard": hard, "bound": plain(bound)}


def state_json(pattern: Pattern, value: Fraction, proof: Json) -> Json:
    (w, f), present, absent = pattern
    known = {"present": sorted(present - {f}), "absent": sorted(absent - {w})}
    return {"edge": (w, f), **known, "value": plain(value), "proof": proof}


def band_json(λ: Interval, rate: Fraction, **states: Any) -> Json:
    return {"lambda": list(map(plain, λ)), "rate": plain(rate), "rule": "states" if states else "one-cell", **states}


def mixing_claim(lattice: Lattice, q: int, λ: Interval) -> Json:
    return {"kind": "mixing", "lattice": lattice.name, "q": q, "lambda": list(map(exact, λ))}


def mixing_certificate(lattice: Lattice, q: int, λ: Interval, bands: list[Json], title: str = "") -> bytes:
    graph = {
        "periods": lattice.periods,
        "sites": [{"cell": cell, "steps": steps} for cell, steps in lattice.sites],
        "planar": lattice.planar,
        "symmetries": lattice.symmetries,
    }
    ordered = sorted(bands, key=lambda band: Fraction(band["lambda"][0]))
    return certificate_bytes(mixing_claim(lattice, q, λ), {"lattice": graph, "bands": ordered}, title)
