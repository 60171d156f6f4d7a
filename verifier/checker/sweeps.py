"""The inequalities over all boundaries, split into work units, every one of which must report back."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from math import inf
from random import Random
from typing import NamedTuple

from verifier.checker.one_step import MuBound, pair_classes
from verifier.checker.two_step import Plan, TwoStepBound, tree_classes
from verifier.checker.workers import Workers
from verifier.model.classes import Classes
from verifier.model.errors import Malformed, Rejected, Unfinished
from verifier.model.lattice import Motion
from verifier.model.numbers import Interval, exact, plain
from verifier.model.region import Region
from verifier.model.sweep import Sweep

UNIT = 1 << 18  # classes in one work unit, where the window is all core
MAX_CORE, MAX_CLASSES, MAX_EVALUATIONS, MAX_UNITS = 10**10, 10**20, 10**10, 10**6


class Counterexample(NamedTuple):
    """The spin of each of the inequality's `classes.groups`."""

    spins: list[int]
    λ: Fraction


@dataclass(frozen=True)
class Obligation:
    """For all λ in the band: μ ≤ `bound` on the window or, given a plan, N ≤ `bound`·D."""

    place: str
    λ: Interval
    window: Region
    q: int
    hard: bool
    bound: Fraction
    plan: Plan | None = None
    W: Sequence[Fraction] = ()

    def inequality(self) -> MuBound | TwoStepBound:
        if self.plan is None:
            return MuBound(self.window, self.q, self.bound, self.hard)
        return TwoStepBound(self.window, self.q, self.hard, self.plan, self.W, self.bound)

    def mirrored(self, move: Motion) -> "Obligation":
        """The same inequality for the other side: a mirror of the window maps one's boundaries onto the other's."""
        plan = self.plan and replace(self.plan, side=3 - self.plan.side, order=tuple(map(move, self.plan.order)))
        return replace(self, plan=plan)

    def parts(self) -> int:
        """Depends on the obligation alone, and never on the number of workers."""
        try:
            classes = self.classes()
        except Malformed as error:
            raise Malformed(f"{self.place}: {error}") from None
        core, whole = classes.estimate(classes.core_slots), classes.estimate(classes.group_slots)
        if core > MAX_CORE or whole > MAX_CLASSES:
            raise Malformed(f"{self.place}: too large to enumerate: about {whole:.0e} boundary classes")
        # Each further cell adds work unevenly. A small core stays whole, since its parts would repeat each other.
        return core // UNIT * (1 + 2 * (len(self.window.cells) - classes.core)) + 1

    def classes(self) -> Classes:
        if self.plan is None:
            return pair_classes(self.window, self.q, self.hard)
        return tree_classes(self.window, self.q, self.plan.side, self.hard)

    def run(self, part: int, parts: int, deadline: float = inf) -> tuple[Counterexample | None, int]:
        """One unit: a counterexample if it has one, and the number of boundaries that it evaluated."""
        inequality = self.inequality()
        sweep = Sweep(inequality, deadline, MAX_EVALUATIONS)
        if not inequality.trivial(self.λ[0]):
            for rows, near in sweep.suspects(*self.λ, part, parts):
                if found := inequality.refute(rows, *self.λ, near):
                    return Counterexample(inequality.classes.spins(found[0]), found[1]), sweep.evaluations
        return None, sweep.evaluations


def run_unit(
    number: int, obligation: Obligation, part: int, parts: int, deadline: float
) -> tuple[int, Counterexample | None, int]:
    return number, *obligation.run(part, parts, deadline)


def discharge(obligations: Sequence[Obligation], workers: Workers) -> tuple[int, int]:
    """Returns the number of units and of evaluations, if every obligation holds."""
    sizes = [o.parts() for o in obligations]
    if sum(sizes) > MAX_UNITS:
        raise Malformed(f"too large to enumerate: {sum(sizes):,} work units; the limit is {MAX_UNITS:,}")
    units = [(o, part, parts) for o, parts in zip(obligations, sizes, strict=True) for part in range(parts)]
    Random(0).shuffle(units)  # mixes large and small, so that progress predicts the time left
    tasks = [(number, *unit, workers.deadline) for number, unit in enumerate(units)]
    outstanding, evaluations = set(range(len(units))), 0
    for number, found, count in workers.map(run_unit, tasks[workers.part[0] :: workers.part[1]], "checking"):
        if found is not None:
            o = units[number][0]
            inequality = f"the bound μ ≤ {plain(o.bound)} fails" if o.plan is None else "N ≤ ρ²·v·D is not established"
            raise Rejected(
                f"{o.place}: {inequality} at λ = {plain(found.λ)}",
                counterexample={
                    "lambda": exact(found.λ),
                    "groups": [[*group[:2], spin] for group, spin in zip(o.classes().groups, found.spins, strict=True)],
                },
            )
        outstanding.discard(number)
        evaluations += count
    if outstanding:
        done, why = (
            len(units) - len(outstanding),
            "were not asked for" if workers.part[1] > 1 else "did not report back",
        )
        raise Unfinished(f"{done:,} of {len(units):,} work units hold; the rest {why}", units=len(units), held=done)
    return len(units), evaluations
