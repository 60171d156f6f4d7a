"""From a system that seems to contract to a band that the checker accepts."""

from fractions import Fraction

import numpy as np

from verifier.checker.sweeps import Obligation
from verifier.model.numbers import Interval, plain
from verifier.prover import fit
from verifier.prover.encode import Json, band_json, lemma_json, rate_above, state_json
from verifier.prover.growth import Case, System
from verifier.prover.states import Pointer
from verifier.prover.tuning import Tuning, obligation, repair, sweep
from verifier.prover.values import shares

GRID = 10**5
REPAIRS = 8


def certify(system: System, λ: Interval, goal: float) -> Json | None:
    """Sweeps every case, and refits those that fail. None if that shows the system's rate to be too hopeful."""
    recurrence = system.solve()
    for starts in (64, 65):
        v = system.values()
        recurrence = system.retune(recurrence, v > 0.97 * recurrence.raised(v), starts)
    if system.rate > (1 + 2 * goal) / 3:
        return None
    # Most of the gap to 1 goes to slack, which is what lets a sweep prune.
    rate = rate_above((1 - (1 - system.rate) / 10) ** (1 / system.steps))
    grid = recurrence.raised(np.ceil(system.values() * GRID).astype(int))
    values = {number: Fraction(int(x), GRID) for number, x in zip(system.cases, grid, strict=True)}
    W = {
        number: row[: len(system.cases[number].below)]
        for number, row in zip(system.cases, recurrence.weights(grid), strict=True)
    }

    def task(number: int, plan: int) -> Obligation:
        case, weights = system.cases[number], [Fraction(int(x), GRID) for x in W[number]]
        return obligation(
            case.jobs[plan], case.tunings[plan], λ, weights, rate**system.steps * values[number]
        )

    pending = [(number, plan) for number, case in system.cases.items() for plan in range(len(case.jobs))]
    pending.sort(key=lambda place: -system.cases[place[0]].cost)
    for _ in range(REPAIRS):
        units = [
            (place, (t, part, parts))
            for place in pending
            for t in [task(*place)]
            for parts in [t.parts()]
            for part in range(parts)
        ]
        results = system.journal.map(
            sweep, [unit for _, unit in units], system.journal.workers.deadline, label="sweeping"
        )
        failed = {place: found for (place, _), found in zip(units, results, strict=True) if len(found[0])}
        system.say(
            f"{len(pending) - len(failed)} of {len(pending)} sweeps pass, in {sum(r[1][1] for r in results):.1e} evaluations"
        )
        if not failed:
            return encode(
                system,
                λ,
                rate,
                values,
                {n: [task(n, p) for p in range(len(c.jobs))] for n, c in system.cases.items()},
            )
        pending = list(failed)
        tasks = [
            (
                system.cases[n].jobs[plan],
                system.cases[n].tunings[plan],
                shares(W[n]),
                spins,
                float(figures[0]),
            )
            for (n, plan), (spins, figures) in failed.items()
        ]
        hopeless = False
        for (n, plan), arrays in zip(pending, system.journal.map(repair, tasks), strict=True):
            tuning = system.cases[n].tunings[plan] = Tuning(*arrays)
            worst = fit.ratio(tuning.terms, shares(W[n])[:, None]).max() * W[n].sum() / GRID
            hopeless |= worst > rate**system.steps * values[n] * (1 - 1e-4)
        if hopeless:
            break
    return None


def encode(
    system: System,
    λ: Interval,
    rate: Fraction,
    values: dict[int, Fraction],
    tasks: dict[int, list[Obligation]],
) -> Json:
    states, lemmas = {}, {}

    def reference(pointer: Pointer) -> tuple[str, int]:
        return str(pointer[0]), pointer[1]

    def value(number: int) -> Fraction:
        if number not in values:
            values[number] = max(value(target) for target, _ in system.states.all[number].branches)
        return values[number]

    def rule(number: int, case: Case) -> Json:
        below = [[reference(pointer) for _, pointer in queries] for queries in case.below]
        if not case.jobs:
            return {"trivial": True}
        first = tasks[number][0]
        if system.steps == 1:
            lemmas[str(number)] = lemma_json(first.window, first.hard, first.bound)
            return {"lemma": reference((number, 0)), "children": [only for (only,) in below]}
        text = np.vectorize(plain, [object])
        plans = [
            {"order": plan.order, "inner": text(plan.inner).tolist(), "outer": text(plan.outer).tolist()}
            for task in tasks[number]
            if (plan := task.plan)
        ]
        return {"window": first.window.cells, "hard": first.hard, "grandchildren": below, "plans": plans}

    for number, state in enumerate(system.states.all):
        if state.branches:
            present, absent = ({"see": reference(branch)} for branch in state.branches)
            proof: Json = {"split": state.cell, "present": present, "absent": absent}
        else:
            proof = rule(number, system.cases[number])
        states[str(number)] = state_json(state.pattern, value(number), proof)
    roots = list(map(reference, system.states.roots.values()))
    return band_json(λ, rate, roots=roots, lemmas=lemmas, states=states)
