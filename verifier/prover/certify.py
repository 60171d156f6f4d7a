"""From a system that seems to contract to a band that the checker accepts."""

from fractions import Fraction

import numpy as np

from verifier.checker.sweeps import Obligation
from verifier.model.lattice import Motion
from verifier.model.numbers import Interval, plain
from verifier.prover import fit
from verifier.prover.encode import Json, band_json, lemma_json, rate_above, state_json
from verifier.prover.growth import System
from verifier.prover.states import Pointer
from verifier.prover.tuning import Tuning, obligation, repair, sweep
from verifier.prover.values import Recurrence, shares

GRID = 10**5
REPAIRS = 8
COSTLY = 10**7  # classes
AMPLE = 0.08, 0.01  # the slack with which a cheap case, and a costly one, is left for the checker to sweep

Place = tuple[int, int]  # a state, and one of its plans


def certify(system: System, λ: Interval, goal: float, careful: bool) -> Json | None:
    """None if a closer look shows the system's rate to be too hopeful. If `careful`, the band is sure to pass."""
    recurrence = system.solve()
    for starts in (64, 160 if system.cost > 100 * COSTLY else 65):
        v = system.values()
        recurrence = system.retune(recurrence, v > 0.9 * recurrence.raised(v), starts)
    if system.rate > (1 + 2 * goal) / 3:
        return None
    draft = Draft(system, recurrence, λ)
    places = [(n, plan) for n, case in system.cases.items() for plan in range(1 if draft.mirror(n) else len(case.jobs))]
    pending = [p for p in places if careful or draft.slack(p) < AMPLE[system.cases[p[0]].cost >= COSTLY]]
    for _ in range(REPAIRS):
        if not (pending := draft.sweep_and_repair(pending)):
            return draft.band()
        if min(map(draft.slack, pending)) < 1e-4:
            break
    return None


class Draft:
    """The system with exact values. If it is large, most of the rate's gap to 1 becomes slack, for pruning."""

    def __init__(self, system: System, recurrence: Recurrence, λ: Interval) -> None:
        self.system, self.λ = system, λ
        kept = 0.1 if system.cost > COSTLY / 3 else 0.9
        self.rate = rate_above((1 - (1 - system.rate) * kept) ** (1 / system.steps))
        self.factor = self.rate**system.steps
        cost = np.array([case.cost for case in system.cases.values()])
        v = recurrence.with_slack(system.values(), 0.1 + (cost / cost.max()) ** 0.35, float(self.factor))
        grid = recurrence.raised(np.ceil(v * GRID).astype(int))
        self.values = {n: Fraction(int(x), GRID) for n, x in zip(system.cases, grid, strict=True)}
        weights = zip(system.cases.items(), recurrence.weights(grid), strict=True)
        self.W = {n: row[: len(case.below)] for (n, case), row in weights}

    def mirror(self, n: int) -> Motion | None:
        """A symmetric case gets mirror images for its two plans, of which the checker sweeps one."""
        case = self.system.cases[n]
        moves = case.jobs[0].window.mirrors() if len(case.jobs) == 2 else []
        return next((m for m in moves if all(set(map(m, known)) == known for known in case.pattern[1:])), None)

    def obligation(self, place: Place) -> Obligation:
        n, plan = place
        if plan and (move := self.mirror(n)):
            return self.obligation((n, 0)).mirrored(move)
        case, W = self.system.cases[n], [Fraction(int(x), GRID) for x in self.W[n]]
        return obligation(case.jobs[plan], case.tunings[plan], self.λ, W, self.factor * self.values[n])

    def slack(self, place: Place) -> float:
        """Relative, at the worst boundary known."""
        n, plan = place
        worst = fit.ratio(self.system.cases[n].tunings[plan].terms, shares(self.W[n])[:, None]).max()
        return 1 - worst * self.W[n].sum() / GRID / float(self.factor * self.values[n])

    def sweep_and_repair(self, places: list[Place]) -> list[Place]:
        """Returns the places that failed, each fitted again to the boundaries at which it did."""
        cases, journal = self.system.cases, self.system.journal
        tasks = [self.obligation(place) for place in places]
        units = [
            (place, (task, part, parts))
            for place, task in zip(places, tasks, strict=True)
            for parts in [task.parts()]
            for part in range(parts)
        ]
        results = journal.map(sweep, [unit for _, unit in units], journal.workers.deadline, label="sweeping")
        failed = {place: found for (place, _), found in zip(units, results, strict=True) if len(found[0])}
        repairs = [
            (cases[n].jobs[plan], cases[n].tunings[plan], shares(self.W[n]), spins, float(near))
            for (n, plan), (spins, near) in failed.items()
        ]
        for (n, plan), arrays in zip(failed, journal.map(repair, repairs), strict=True):
            cases[n].tunings[plan] = Tuning(*arrays)
        return list(failed)

    def band(self) -> Json:
        states: Json = {}
        lemmas: Json = {}
        for n, state in enumerate(self.system.states.all):
            if state.branches:
                present, absent = ({"see": _reference(branch)} for branch in state.branches)
                proof: Json = {"split": state.cell, "present": present, "absent": absent}
            else:
                proof = self._rule(n, lemmas)
            states[str(n)] = state_json(state.pattern, self._value(n), proof)
        roots = list(map(_reference, self.system.states.roots.values()))
        return band_json(self.λ, self.rate, roots=roots, lemmas=lemmas, states=states)

    def _value(self, n: int) -> Fraction:
        if n not in self.values:
            self.values[n] = max(self._value(target) for target, _ in self.system.states.all[n].branches)
        return self.values[n]

    def _rule(self, n: int, lemmas: Json) -> Json:
        case = self.system.cases[n]
        if not case.jobs:
            return {"trivial": True}
        below = [[_reference(pointer) for _, pointer in queries] for queries in case.below]
        tasks = [self.obligation((n, plan)) for plan in range(len(case.jobs))]
        window, hard = tasks[0].window, tasks[0].hard
        if self.system.steps == 1:
            lemmas[str(n)] = lemma_json(window, hard, tasks[0].bound)
            return {"lemma": _reference((n, 0)), "children": [only for (only,) in below]}
        text = np.vectorize(plain, [object])
        plans = [
            {"order": plan.order, "inner": text(plan.inner).tolist(), "outer": text(plan.outer).tolist()}
            for task in tasks
            if (plan := task.plan)
        ]
        return {"window": window.cells, "hard": hard, "grandchildren": below, "plans": plans}


def _reference(pointer: Pointer) -> tuple[str, int]:
    return str(pointer[0]), pointer[1]
