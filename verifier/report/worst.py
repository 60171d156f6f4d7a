"""The boundary at which an inequality is tightest. A search finds it, and its value is then exact."""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from itertools import product

import numpy as np
from gmpy2 import mpq

from verifier.checker.sweeps import Obligation
from verifier.checker.workers import Workers
from verifier.formats.boundary import from_groups, parse_pair, write_pair
from verifier.model.errors import Rejected
from verifier.model.lattice import Edge
from verifier.model.numbers import plain
from verifier.prover import mu
from verifier.prover.encode import round_up
from verifier.prover.tuning import Job, Tuner, Tuning

QUICK = 2 * 10**9  # classes × products up to which a lemma's maximum is proved without being asked
SEARCH = 5 * 10**7  # products for one round of a search, which sets its number of starts
SET_UP = 10**6  # the products that take as long as building one circuit


@dataclass(frozen=True)
class Worst:
    """`value` is μ, or N/D, of this boundary at λ = `at`. No boundary exceeds `upper`, if that is known."""

    obligation: Obligation
    spins: dict[Edge, int]
    at: Fraction
    value: Fraction
    upper: Fraction | None = None

    @property
    def boundary(self) -> str:
        return write_pair(self.spins, self.obligation.window)

    @cached_property
    def pair(self) -> mu.Pair:
        return mu.pair(self.obligation.window, self.obligation.q, self.boundary)

    @property
    def slack(self) -> Fraction:
        """At this boundary. The slack of the whole inequality is at most this."""
        return self.obligation.bound - self.value

    @property
    def standing(self) -> str:
        if self.upper is None:
            return "found by local search, not proved worst"
        return "proved worst" + f" to within {plain(round_up(self.upper - self.value, 7))}" * (self.upper > self.value)


class Probe:
    """Local search, with the prover's floating-point score. A lemma is searched over ordinary boundaries."""

    def __init__(self, obligation: Obligation) -> None:
        o, plan, none = obligation, obligation.plan, np.zeros(0, int)
        if plan is None:
            job, order, θ, w = Job(1, o.window, o.q, False, 0, 0.0), none, np.zeros(0), np.zeros(0)
        else:
            job = Job(2, o.window, o.q, o.hard, plan.side, 0.0)
            order = np.array(list(map(job.children.index, plan.order)))
            θ = np.append(np.array(plan.inner, float), np.array(plan.outer, float))
            w = np.array(o.W, float)[np.argsort(order)]
        self.obligation, self.tuner = o, Tuner(job, Tuning(order, θ, none, none, none), w, 0)
        self.climber, self.classes = self.tuner.climber, self.tuner.classes
        self.pool = self.climber.sample(0)
        self.best = -np.inf, none, o.λ[0]

    @property
    def cost(self) -> int:
        """Products in one round of a climb from one start."""
        return (self.tuner.circuit.terms + 100) * (len(self.climber.put) + 1)

    def starts(self, most: int, products: int) -> int:
        return max(2, min(most, products // self.cost))

    def score(self, rows: np.ndarray, λ: float) -> np.ndarray:
        with np.errstate(all="ignore"):
            return np.nan_to_num(self.tuner.score(rows, λ), nan=0.0, posinf=1e300)

    def hunt(self, λ: Fraction, starts: int) -> "Probe":
        """Climbs from random boundaries, and from the worst one so far."""
        known = [self.best[1]] * bool(len(self.pool))
        spins, scores = self.climber.climb(
            np.vstack([self.climber.sample(starts), *known]), lambda rows: self.score(rows, float(λ))
        )
        self.pool = np.vstack([self.pool, spins])
        if scores.max() > self.best[0]:
            self.best = scores.max(), spins[scores.argmax()], λ
        return self

    def curve(self, grid: Sequence[float]) -> list[tuple[float, float]]:
        """The largest value at each λ among the boundaries found, in floating point."""
        rows = self.climber.rows(self.pool)
        return [(x, float(self.score(rows, x).max())) for x in grid]

    def worst(self) -> Worst:
        o, (_, spins, at) = self.obligation, self.best
        boundary = from_groups(self.classes.groups, spins.tolist())
        outputs = self.classes.exact(self.tuner.circuit, self.climber.rows(spins[None]), mpq(at))[:, 0]
        if o.plan is None:
            heavy = max(outputs[:2])
            value = (1 - mpq(at)) * heavy / ((1 + mpq(at)) * heavy + sum(outputs[2:]))
        elif (value := two_step_ratio(o, outputs, mpq(at))) is None:
            where = f"the boundary {write_pair(boundary, o.window)} at λ = {plain(at)}"
            raise Rejected(f"{o.place}: E or some Z_a is not positive on {where}")
        return Worst(o, boundary, at, Fraction(int(value.numerator), int(value.denominator)))


def two_step_ratio(o: Obligation, outputs: np.ndarray, λ: mpq) -> mpq | None:
    """N/D from the exact values of the checker's own forms. None outside the cone where it is defined."""
    plan, q = o.plan, o.q
    forms = o.inequality().forms.at(outputs, λ)
    linear, outer, minus_E = forms[:3]
    inner = iter(zip(forms[q + 2 :: 2], forms[q + 3 :: 2], strict=True))
    if plan is None or max([minus_E, *forms[q + 3 :: 2]]) >= 0:
        return None
    Y = [mpq(0)] * q
    for j, i in product(range(1, q), (i for i, weight in enumerate(o.W) if weight)):
        Y[j] += mpq(o.W[i]) * max(
            mpq(s) * outputs[j] + max(t, 0) ** 2 / (-4 * mpq(β) * minus_Z)
            for (β, s, _), (t, minus_Z) in zip(plan.inner[i][j > 1], inner, strict=False)
        )
    square = max(outer + sum(Y), 0) ** 2 / (-4 * mpq(plan.outer[0]) * minus_E)
    D = outputs[0] + λ * outputs[1] + sum(outputs[2:q])
    return mpq(o.bound) + ((1 - λ) * (Y[1] + square) + linear) / D


def search(obligation: Obligation) -> Probe:
    """Most starts go to the band's left end, where an inequality is usually tightest."""
    probe, (a, b) = Probe(obligation), obligation.λ
    starts = probe.starts(256, SEARCH)
    for λ, share in {b: starts // 8, (a + b) / 2: starts // 8, a: starts}.items():
        probe.hunt(λ, share + 1)
    return probe


def survey(obligations: Sequence[Obligation], budget: float) -> list[Probe]:
    """A short search of each, in order, until the budget of products is spent. Tightest first."""
    probes = []
    for obligation in obligations:
        probe = Probe(obligation)
        starts = probe.starts(16, SEARCH // 8)
        probes.append(probe.hunt(obligation.λ[0], starts))
        if (budget := budget - SET_UP - starts * probe.cost) <= 0:
            break
    return sorted(probes, key=lambda probe: -probe.best[0] / float(probe.obligation.bound or 1))


def worst(obligation: Obligation, workers: Workers | None = None, prove: bool = False) -> Worst:
    """A lemma's worst boundary is proved worst if that is quick, or asked for. A two-step case's never is."""
    if obligation.plan is None:
        probe = Probe(obligation)
        if prove or probe.classes.estimate(probe.classes.group_slots) * probe.tuner.circuit.terms <= QUICK:
            found = mu.maximum(obligation.window, obligation.q, obligation.λ, workers=workers)
            spins = parse_pair(found.witness.boundary, obligation.window, obligation.q)
            return Worst(obligation, spins, found.at, found.lower, found.upper)
    return search(obligation).worst()
