"""Questions about μ on one region: a single pair, every class, the maximum, and a bound."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from math import inf
from typing import Any

import numpy as np
from flint import fmpq_poly
from gmpy2 import mpq, mpz, unpack

from verifier.checker import one_step
from verifier.checker.sweeps import Obligation, run_unit
from verifier.checker.workers import Workers
from verifier.formats.boundary import from_groups, parse_pair, write_pair
from verifier.model import numbers
from verifier.model.classes import Classes, chunks
from verifier.model.errors import Malformed
from verifier.model.numbers import Interval, Number
from verifier.model.polynomials import negative_point, to_flint, to_fraction, λ
from verifier.model.region import Region
from verifier.model.sweep import Sweep
from verifier.prover.climb import Climber, one_step_ratio
from verifier.prover.encode import round_up

MAX_WORK, MAX_LISTED, MAX_CELLS = 3 * 10**14, 2 * 10**7, 1000  # classes × products; classes; cells of one pair


@dataclass(frozen=True)
class Pair:
    """A boundary pair and its weights c_1 … c_q, which are polynomials in λ with whole coefficients."""

    region: Region
    boundary: str
    c: tuple[fmpq_poly, ...]

    def branch(self, spin: int) -> tuple[fmpq_poly, fmpq_poly]:
        """The numerator and denominator of μ where that spin of s, 1 or 2, is the heavier."""
        c = self.c[spin - 1]
        return (1 - λ) * c, (1 + λ) * c + sum(self.c[2:], fmpq_poly())

    def heavier(self, interval: Interval = (Fraction(0), Fraction(1))) -> tuple[int, ...]:
        """The spin of s that is the heavier throughout the interval, or both where they cross."""
        for spin in (1, 2):
            if negative_point(self.c[spin - 1] - self.c[2 - spin], *interval) is None:
                return (spin,)
        return 1, 2

    def weights(self, at: Number) -> list[Fraction]:
        x = to_flint(numbers.interval(at, "λ")[0])
        return [to_fraction(c(x)) for c in self.c]

    def mu(self, at: Number) -> Fraction:
        x, c = numbers.interval(at, "λ")[0], self.weights(at)
        if not any(c):
            raise Malformed("μ is not defined: at λ = 0 this boundary allows no colouring")
        return (1 - x) * max(c[:2]) / ((1 + x) * max(c[:2]) + sum(c[2:]))

    def nu(self, at: Number) -> Fraction:
        """The least probability with which a coupling of the pair disagrees at f."""
        x, c = numbers.interval(at, "λ")[0], self.weights(at)
        light, heavy, r = *sorted(c[:2]), sum(c[2:])
        D, E = heavy + x * light + r, x * heavy + light + r
        if not E:
            raise Malformed("ν is not defined: at λ = 0 one of the pair's boundaries allows no colouring")
        return heavy / D - x * heavy / E

    def sympy(self) -> Any:
        """μ_X as a sympy expression in the symbol λ."""
        import sympy

        def expression(p: fmpq_poly) -> Any:
            return sympy.Poly([int(x) for x in p.coeffs()[::-1]] or [0], sympy.Symbol("λ")).as_expr()

        branches = (self.branch(spin) for spin in self.heavier())
        return sympy.Max(*(sympy.factor(expression(top)) / expression(bottom) for top, bottom in branches))


@dataclass(frozen=True)
class Maximum:
    """lower ≤ max μ ≤ upper, and `witness` attains `lower` at λ = `at`."""

    lower: Fraction
    upper: Fraction
    witness: Pair
    at: Fraction


def pair(region: Region, q: int, boundary: str | Sequence[int]) -> Pair:
    if len(region.cells) > MAX_CELLS:
        raise Malformed(f"region: {len(region.cells):,} cells, and one pair may have at most {MAX_CELLS:,}")
    spins, number = parse_pair(boundary, region, q), {cell: n for n, cell in enumerate(region.cells)}
    fields = np.empty((len(number), q, 1), object)
    fields.fill(λ**0)
    for (_, cell), spin in spins.items():
        if spin:
            fields[number[cell], spin - 1, 0] *= λ
    c = one_step.weights(region.lattice, region.cells, q).exact(fields, λ)
    return Pair(region, write_pair(spins, region), tuple(c[:, 0]))


def _witness(classes: Classes, spins: Sequence[int]) -> Pair:
    return pair(classes.window, classes.q, write_pair(from_groups(classes.groups, spins), classes.window))


def _affordable(region: Region, q: int, classes: Classes | None = None, most: float = inf) -> Classes:
    classes = classes or one_step.pair_classes(region, q)
    count = classes.estimate(classes.group_slots)
    terms = 1 if count > MAX_WORK else one_step.weights(region.lattice, region.cells, q).terms + len(region.cells) * q
    if count > most or count * terms > MAX_WORK:
        limit = f"{most:.0e} classes for a list" if count > most else f"{MAX_WORK:.0e} products"
        work = f" of {terms:,} products each" * (terms > 1)
        raise Malformed(f"region: too large to finish: about {count:.0e} boundary classes{work}; the limit is {limit}")
    return classes


def listed_classes(region: Region, q: int, free: bool) -> Classes:
    return _affordable(region, q, Classes(region, q, region.groups(q), 1, False) if free else None, MAX_LISTED)


def pairs(region: Region, q: int, free: bool = False, part: int = 0, parts: int = 1) -> Iterator[Pair]:
    """One pair of every class. The free spin on a lone edge is never the worst, and is left out unless `free`."""
    classes = listed_classes(region, q, free)
    circuit = one_step.weights(region.lattice, region.cells, q)
    width = (q ** len(region.cells)).bit_length()  # no coefficient is wider, so one integer holds a polynomial
    template = write_pair(from_groups(classes.groups, range(len(classes.groups))), region)
    columns = list(map(int, template.split(",")))
    for rows in classes.walk(classes.group_slots, part, parts):
        for chunk in chunks(rows, 1 + 2**17 // circuit.size):
            for spins, packed in zip(
                classes.spins(chunk), classes.exact(circuit, chunk, mpz(1) << width).T, strict=True
            ):
                c = tuple(fmpq_poly(list(map(int, unpack(x, width)))) for x in packed)
                yield Pair(region, ",".join(str(spins[n]) for n in columns), c)


def _guess(classes: Classes, interval: Interval) -> tuple[Pair, Fraction]:
    """A bad pair and a λ for it, by local search. The sweeps that follow start from its μ."""
    climber, (a, b), window = Climber(classes), interval, classes.window
    circuit, best = one_step.weights(window.lattice, window.cells, classes.q), []
    for at in dict.fromkeys([a, (a + b) / 2]):

        def score(rows: np.ndarray, x: float = float(at)) -> np.ndarray:
            return one_step_ratio(classes.values(circuit, rows, [x])[0, :, : len(rows)], x)

        spins, scores = climber.climb(climber.sample(2 + min(30, 10**7 // (circuit.terms + 1))), score)
        best.append((scores.max(), spins[scores.argmax()], at))
    _, spins, at = max(best, key=lambda entry: entry[0])
    return _witness(classes, spins), at


def counterexample(
    region: Region, q: int, bound: Number, interval: Number | tuple[Number, Number], workers: Workers | None = None
) -> tuple[Pair, Fraction] | None:
    """A pair and a λ at which μ exceeds the bound. None means that it holds, as the checker would find."""
    m, span, classes = numbers.rational(bound, "bound"), numbers.interval(interval, "λ"), _affordable(region, q)
    witness, at = _guess(classes, span)
    if witness.mu(at) > m:
        return witness, at
    task, workers = Obligation("region", span, region, q, False, m), workers or Workers()
    units = [(0, task, part, parts, workers.deadline) for parts in [task.parts()] for part in range(parts)]
    for _, found, _ in workers.map(run_unit, units):
        if found:
            return _witness(classes, found.spins), found.λ
    return None


def _exact_maximum(classes: Classes, witness: Pair, at: Fraction, deadline: float) -> Maximum:
    """Every class that the sweep cannot place below the witness is compared with it exactly."""
    best, x = witness.mu(at), mpq(at)
    inequality = one_step.MuBound(classes.window, classes.q, best)
    circuit = inequality.circuit(len(classes.window.cells))
    for rows, _ in () if inequality.trivial(at) else Sweep(inequality, deadline).suspects(at, at):
        for chunk in chunks(rows, 16):
            for row, c in zip(chunk, classes.exact(circuit, chunk, x).T, strict=True):
                if (1 - x) * c[0] > mpq(best) * ((1 + x) * c[0] + sum(c[2:])):
                    witness = _witness(classes, classes.spins(row))
                    best = witness.mu(at)
    return Maximum(best, best, witness, at)


def maximum(
    region: Region,
    q: int,
    interval: Number | tuple[Number, Number],
    tolerance: Number = "0.000001",
    workers: Workers | None = None,
) -> Maximum:
    """max μ over all boundary pairs and all λ in the interval: exact at one λ, and else within the tolerance.

    A boundary that allows no colouring at λ = 0 has no μ there, and is left out.
    """
    span, classes, workers = numbers.interval(interval, "λ"), _affordable(region, q), workers or Workers()
    if (gap := numbers.rational(tolerance, "tolerance")) <= 0:
        raise Malformed("tolerance: must be positive")
    witness, at = _guess(classes, span)
    while True:
        found = _exact_maximum(classes, witness, at, workers.deadline)
        if span[0] == span[1] or not (worse := counterexample(region, q, found.lower, span, workers)):
            return found
        upper = round_up(found.lower + gap / 2, len(str(2 * gap.denominator)))
        if not (worse := counterexample(region, q, upper, span, workers)):
            return Maximum(found.lower, upper, found.witness, at)
        witness, at = worse[0], _peak(worse[0], worse[1], span)


def _peak(witness: Pair, at: Fraction, span: Interval) -> Fraction:
    """Climbs in λ, so that each round of `maximum` gains as much as this pair allows."""
    for halvings in range(1, 24):
        step = (span[1] - span[0]) / 2**halvings
        near = [x for x in (at, at - step, at + step) if span[0] <= x <= span[1] and any(witness.weights(x))]
        at = max(near, key=witness.mu)
    return at
