"""Proofs with no case system given. Each λ-band gets the cheapest rule that reaches it."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from fractions import Fraction
from math import inf

import numpy as np

from verifier.checker.sweeps import MAX_CORE
from verifier.formats.boundary import from_groups, write_pair
from verifier.formats.picture import draw
from verifier.model.errors import Malformed, Rejected, Unfinished
from verifier.model.lattice import Lattice
from verifier.model.numbers import Interval, plain
from verifier.model.region import Region
from verifier.prover.certify import certify
from verifier.prover.checkpoint import Journal
from verifier.prover.closed_form import with_closed_form
from verifier.prover.encode import Json, round_down, round_up
from verifier.prover.fit import ratio
from verifier.prover.growth import System
from verifier.prover.obstacles import known_obstacle
from verifier.prover.tuning import classes_of
from verifier.prover.values import shares

GOAL = 0.988  # the rate at which a system is swept: what is left up to 1 pays for pruning
CHEAP = 10**6  # boundary classes that the one-step rule gets before two steps take over
MAX_COST, MAX_CASES = 10**14, 8000  # where a search with no time limit gives up
CLOSED_FORM = Fraction(95, 100)  # the rate up to which Lemma 7 is used, if it cannot do everything
LONG = 10**9  # classes
STEP = Fraction(1, 1000)


@dataclass
class Search:
    """`lattice` lists its whole point group. `system` is the one at work, for the report of a failure."""

    lattice: Lattice
    q: int
    journal: Journal
    say: Callable[[str], None]
    careful: bool = False  # sweep every case, and leave none to the checker alone
    system: System | None = None

    def star_classes(self, steps: int, hard: bool) -> float:
        """The classes of f with all its children: what two steps cannot prune below."""
        stars = [Region(self.lattice, s[0], (s[1], *self.lattice.after(s))) for s in self.lattice.edges]
        try:
            return max(c.estimate(c.group_slots) for star in stars for c in [classes_of(steps, star, self.q, hard, 0)])
        except Malformed:
            return inf

    def start(self, steps: int, λ: Fraction) -> System:
        """Hard edges lose nothing at λ = 0, and elsewhere are worth their loss only on a lattice of high degree."""
        hard = self.q > self.lattice.degree and (λ == 0 or self.star_classes(steps, False) > 10**9)
        system = System(self.lattice, self.q, steps, hard, λ, self.journal, self.say)
        system.settle()
        self.system = system
        return system

    def two_step_cost(self) -> float:
        cost = self.star_classes(2, self.q > self.lattice.degree)
        return cost if cost <= MAX_CORE / 10 else inf

    def grow(self, system: System, budget: float, goal: float = GOAL) -> bool:
        recurrence = system.solve()
        while system.rate > goal and len(system.cases) < MAX_CASES and system.refine(recurrence, budget):
            recurrence = system.settle()
        return system.rate <= goal

    def polish(self, system: System) -> None:
        """Where the sweeps will be long, refining the cheap cases buys slack for the costly ones."""
        budget = 1.4 * system.cost
        rounds = 3 if self.two_step_cost() < CHEAP else 1  # each new case costs a sweep of its core
        for _ in range(rounds if system.cost > LONG else 0):
            if system.refine(system.solve(), budget):
                system.settle()

    def band(self, system: System, b: Fraction, budget: float) -> Json | None:
        """A band from the system's λ to b, if the budget reaches one."""
        goal = GOAL
        for _ in range(6):
            # The last refinements cost the most, so a rate just short of the goal gets its sweep too.
            if not self.grow(system, budget, goal) and system.rate > (1 + GOAL) / 2:
                break
            self.polish(system)
            if band := certify(system, (system.λ, b), GOAL, self.careful):
                return band
            goal -= 0.002
        return None

    def lowest_band(self, system: System, a: Fraction, b: Fraction, budget: float) -> Json | None:
        """A band that ends at b, and starts as near to a as the budget allows."""
        if self.grow(system, budget) and system.λ == a:
            return self.band(system, b, budget)
        slope, failed = 2.0 * system.steps, None
        for _ in range(12):
            λ, rate = system.λ, system.rate
            aim = min(max(round_up(λ + Fraction(np.log(rate / GOAL) / slope), 3), a), b)
            if rate > GOAL:
                failed, aim = λ, max(aim, λ + STEP)
            elif aim >= λ or (failed is not None and (aim := max(aim, failed + STEP)) >= λ):
                break
            if aim >= b:
                return None
            system.move_to(aim)
            slope = float(np.clip(np.log(rate / system.rate) / float(aim - λ), 1.0, 30.0))
            self.grow(system, budget)
        while system.λ < b and not (
            band := certify(system, (system.λ, b), GOAL, self.careful) if system.rate < 1 else None
        ):
            system.move_to(min(system.λ + max(STEP, round_up((system.rate - GOAL) / slope, 3)), b))
        return band if system.λ < b else None

    def prove(self, λ: Interval) -> list[Json]:
        bands, rest = with_closed_form(self.q, self.lattice.degree, λ, CLOSED_FORM)
        if rest is None:
            return bands
        (a, b), cost = rest, self.two_step_cost()
        try:
            system = self.start(1, a)
            if cost < inf and (band := self.lowest_band(system, a, b, CHEAP + 4 * cost)):
                bands, b = [*bands, band], system.λ
                if b == a:
                    return bands
            if band := self.band(self.start(2, a) if cost < inf else system, b, MAX_COST):
                return [*bands, band]
        except Unfinished as stop:
            raise self.blocked(Unfinished, str(stop)) from None
        raise self.blocked(Rejected, f"no proof was found within {MAX_CASES:,} cases and {MAX_COST:.0e} classes")

    def descend(self) -> Iterator[tuple[Fraction, list[Json]]]:
        """Ever lower left ends, each with its bands, for about four times the work of the one before."""
        bands, rest = with_closed_form(self.q, self.lattice.degree, (Fraction(0), Fraction(1)), CLOSED_FORM)
        b = rest[1] if rest else Fraction(0)
        yield b, bands
        a = next(x for n in range(1001) if not known_obstacle(self.lattice, self.q, x := n * STEP))
        cost = self.two_step_cost()
        for steps, budget, most in ((1, CHEAP, CHEAP + 4 * min(cost, MAX_COST)), (2, CHEAP + 4 * cost, MAX_COST)):
            system, settled, top = None, bands, b
            while b > a and budget <= most:
                system = system or self.start(steps, max(a, b - 20 * STEP))
                while system.λ > a and (system.λ >= b or self.grow(system, budget)):
                    gap = max(np.log(GOAL / system.rate), 0) / (2 * steps)
                    system.move_to(max(a, round_down(min(system.λ, b) - 3 * STEP - Fraction(gap), 3)))
                if (band := self.lowest_band(system, a, top, budget)) and system.λ < b:
                    b, bands = system.λ, [*settled, band]
                    yield b, bands
                budget *= 4 if cost < inf and steps == 2 else 30

    def blocked(self, failure: type[Rejected | Unfinished], cause: str) -> Rejected | Unfinished:
        """The best rate reached, and the state and boundary that carry most of it."""
        system = self.system
        if system is None or system.solved is None:
            return failure(cause)
        recurrence, cases, v = system.solved
        n = int((recurrence.flow(v) * [bool(case.jobs) for case in cases]).argmax())
        case = cases[n]
        w = shares(recurrence.weights(v))[n, : len(case.below), None]
        job, tuning = max(zip(case.jobs, case.tunings, strict=True), key=lambda pair: ratio(pair[1].terms, w).max())
        boundary = write_pair(from_groups(classes_of(*job[:5]).groups, tuning.spins[0]), job.window)
        state, ρ = draw(*case.pattern, unknown="?"), f"{system.rate ** (1 / system.steps):.4f}"
        return failure(
            f"{cause}. At λ = {plain(system.λ)} the best rate was ρ ≈ {ρ}, with {len(cases):,} cases. "
            f"The state that carries most of it:\n{state}\nand the worst boundary of its present cells: {boundary}",
            rate=ρ,
            state=state,
            boundary=boundary,
        )
