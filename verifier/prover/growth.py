"""A system of states under one rule, refined where its bound is tight until it contracts."""

from collections.abc import Callable
from dataclasses import dataclass, field
from fractions import Fraction

import numpy as np

from verifier.checker.bands import children, is_trivial
from verifier.checker.schema import Pattern
from verifier.checker.sweeps import MAX_CLASSES
from verifier.model.errors import Malformed
from verifier.model.lattice import Cell, Lattice
from verifier.model.region import Region
from verifier.prover.checkpoint import Journal
from verifier.prover.states import Pointer, States, influence
from verifier.prover.tuning import Job, Tuning, classes_of, fresh, inherit, tune
from verifier.prover.values import Recurrence, shares

GROWTH = 6  # about how many times its own cost a split adds
OVERHEAD = 20_000  # the fixed cost of a case, in boundary classes


@dataclass
class Case:
    """A state that is not split. It has a job for each plan, and none if it is trivial."""

    pattern: Pattern
    value: float
    jobs: list[Job] = field(default_factory=list)
    tunings: list[Tuning] = field(default_factory=list)
    below: list[list[tuple[int, Pointer]]] = field(default_factory=list)  # the queries under each child
    both_orders: bool = True
    tuned_for: np.ndarray | None = None  # the shares of its children when it was last tuned
    next_cell: Cell | None = None
    gain: float = 0.0  # the next cell's influence
    cost: float = 0.0


class System:
    """`rate` estimates ρ, or ρ² under two steps, from the boundaries that local search has found."""

    def __init__(
        self,
        lattice: Lattice,
        q: int,
        steps: int,
        hard: bool,
        λ: Fraction,
        journal: Journal,
        say: Callable[[str], None],
    ) -> None:
        self.lattice, self.q, self.steps, self.hard, self.λ = lattice, q, steps, hard, λ
        self.journal, self.say, self.rate = journal, say, np.inf
        self.solved: tuple[Recurrence, list[Case], np.ndarray] | None = None  # what gave `rate`
        self.states = States(lattice)
        self.states.decide_children()
        self.cases = {n: self._case(s.pattern, 1.0) for n, s in enumerate(self.states.all) if not s.branches}
        for case in self.cases.values():
            case.tunings = list(map(fresh, case.jobs))

    @property
    def cost(self) -> float:
        return sum(case.cost for case in self.cases.values())

    def _case(self, pattern: Pattern, value: float, fallback: tuple[Cell, ...] | None = None) -> Case:
        """`fallback` is a smaller window, for when the present cells are more than can be enumerated."""
        lattice, (w, f), case = self.lattice, pattern.s, Case(pattern, value)
        if is_trivial(lattice, pattern):
            return case
        weight, near = influence(lattice, pattern), lattice.neighbours(f)
        ranked = sorted(weight, key=lambda cell: (cell != f, cell not in near, -weight[cell], cell))
        for cells in (tuple(cell for cell in ranked if cell in pattern.present), fallback):
            window, ring = Region(lattice, w, cells or (f,)), lattice.after((f, w))
            sided = self.steps == 2 and lattice.planar and bool({ring[0], ring[-1]} & set(window.cells))
            case.jobs = [
                Job(self.steps, window, self.q, self.hard, n, float(self.λ)) for n in ((1, 2) if sided else (0,))
            ]
            try:
                sizes = [c.estimate(c.group_slots) for job in case.jobs for c in [classes_of(*job[:5])]]
            except Malformed:
                if cells is fallback or fallback is None:
                    raise
                continue
            if max(sizes) <= MAX_CLASSES or fallback is None:
                break
        case.cost = sum(sizes) + OVERHEAD * len(sizes)
        for cell in [cell for cell in ranked if cell not in pattern.present][:1]:
            case.next_cell, case.gain = cell, weight[cell]
        for child in children(lattice, pattern):
            case.below.append(list(map(self.states.query, children(lattice, child) if self.steps == 2 else [child])))
        return case

    def recurrence(self) -> Recurrence:
        cases, k = list(self.cases.values()), self.lattice.degree - 1
        position = np.full(len(self.states.all), -1)
        position[list(self.cases)] = np.arange(len(cases))
        queries, terms, owners = np.full((len(cases), k, k), -1), [np.zeros((2 * k + 3, 0))], []
        for n, case in enumerate(cases):
            for i, below in enumerate(case.below):
                queries[n, i, : len(below)] = [query for query, _ in below]
            rows = [*range(len(case.below)), *range(k, k + len(case.below)), -3, -2, -1]
            for tuning in case.tunings:
                terms.append(np.zeros((2 * k + 3, tuning.terms.shape[1])))
                terms[-1][rows] = tuning.terms if tuning.terms.size else 0
                owners += [n] * tuning.terms.shape[1]
        query, state = (np.array(side) for side in self.states.links)
        live = np.flatnonzero((position[state] >= 0) & np.isin(query, queries))
        live = live[np.argsort(query[live], kind="stable")]
        return Recurrence(queries, query[live], position[state[live]], np.hstack(terms), np.array(owners, int))

    def values(self) -> np.ndarray:
        return np.array([case.value for case in self.cases.values()])

    def solve(self) -> Recurrence:
        recurrence = self.recurrence()
        values, self.rate = recurrence.solve(self.values())
        for case, value in zip(self.cases.values(), values, strict=True):
            case.value = value
        self.solved = recurrence, list(self.cases.values()), values
        return recurrence

    def retune(self, recurrence: Recurrence, chosen: np.ndarray, starts: int) -> Recurrence:
        cases, w = list(self.cases.values()), shares(recurrence.weights(self.values()))
        places, tasks = [], []
        for n in sorted(np.flatnonzero(chosen), key=lambda n: -cases[n].cost):
            case = cases[n]
            for plan, (job, tuning) in enumerate(zip(case.jobs, case.tunings, strict=True)):
                places.append((case, plan))
                tasks.append((job, tuning, w[n, : len(case.below)], case.both_orders, starts))
            case.tuned_for, case.both_orders = w[n], False
        for (case, plan), arrays in zip(places, self.journal.map(tune, tasks), strict=True):
            case.tunings[plan] = Tuning(*arrays)
        return self.solve()

    def settle(self) -> Recurrence:
        """Tunes the new cases, and then again those that matter and whose children have shifted."""
        cases = self.cases.values()
        recurrence = self.retune(self.recurrence(), np.array([case.tuned_for is None for case in cases]), 24)
        v = self.values()
        drift = abs(shares(recurrence.weights(v)) - np.array([case.tuned_for for case in cases])).max(axis=1)
        stale = (drift > 0.008) & (recurrence.flow(v) > 0.05 / len(v))
        recurrence = self.retune(recurrence, stale, 25) if stale.any() and self.steps == 2 else recurrence
        rule = "ρ²" if self.steps == 2 else "ρ"
        self.say(f"λ = {float(self.λ):.4f}: {rule} ≈ {self.rate:.4f} with {len(v)} cases, {self.cost:.1e} classes")
        return recurrence

    def move_to(self, λ: Fraction) -> Recurrence:
        self.λ = λ
        for case in self.cases.values():
            case.jobs, case.tuned_for = [job._replace(λ=float(λ)) for job in case.jobs], None
        return self.settle()

    def refine(self, recurrence: Recurrence, budget: float) -> bool:
        """Splits the cases that promise the most for their cost. False if none can be afforded."""
        numbers, cases, spare = list(self.cases), list(self.cases.values()), budget - self.cost
        promise = recurrence.flow(self.values()) * [case.gain for case in cases]
        cost = np.array([case.cost for case in cases])
        merit = promise / (cost + cost.mean()) ** 0.5
        best, done = merit[GROWTH * cost <= spare].max(initial=0), 0
        for n in np.argsort(-merit, kind="stable"):
            if merit[n] <= max(0.15 * best, 0.01 * merit.max()) or done >= 3 + len(cases) // 6:
                break
            if GROWTH * cost[n] <= spare:
                self._split(numbers[n])
                spare, done = spare - GROWTH * cost[n], done + 1
        return done > 0

    def _split(self, number: int) -> None:
        parent, known = self.cases.pop(number), len(self.states.all)
        self.states.split(number, parent.next_cell or ())
        for target, symmetry in self.states.all[number].branches:
            if target < known or target in self.cases:
                continue
            pattern = self.states.all[target].pattern
            w, f = pattern.s
            move = self.lattice.motion(self.lattice.symmetries[symmetry], f, f) or (lambda cell: cell)
            case = self.cases[target] = self._case(pattern, parent.value, tuple(map(move, parent.jobs[0].window.cells)))
            first = self.lattice.after((f, w))[0]
            for job in case.jobs:
                plan = (job.side == 2) != (move(first) != first) if len(parent.jobs) == 2 else 0
                case.tunings.append(inherit(job, parent.jobs[plan], parent.tunings[plan], move))
            case.both_orders = len(pattern.present) < 7 or parent.next_cell in self.lattice.neighbours(w)
