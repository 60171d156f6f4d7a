"""The work on one case of a growing proof: find its bad boundaries, fit to them, and sweep it.

Every function here depends on its arguments alone, so it may run on any worker or come from a checkpoint.
"""

from collections.abc import Sequence
from fractions import Fraction
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from verifier.checker import one_step, two_step
from verifier.checker.sweeps import Obligation
from verifier.model.classes import Classes, chunks
from verifier.model.lattice import Cell, Motion
from verifier.model.numbers import Interval
from verifier.model.region import Region
from verifier.model.sweep import Sweep
from verifier.prover import fit
from verifier.prover.climb import Climber, one_step_ratio
from verifier.prover.encode import round_up

POOL, KEPT = 160, 24  # boundaries that are fitted to, and that stand for the case between fits
SETTLED = 1.001  # a fit is done once the boundaries that it missed are no worse than this


class Job(NamedTuple):
    """One lemma (`steps` = 1) or one plan of a two-step case. λ is where it is tuned."""

    steps: int
    window: Region
    q: int
    hard: bool
    side: int
    λ: float

    @property
    def children(self) -> tuple[Cell, ...]:
        return tuple(filter(self.window.cells.__contains__, self.window.lattice.after(self.window.s)))


class Tuning(NamedTuple):
    """`order` indexes the job's children. The pool `spins` is sorted worst first; a λ below 0 is the job's."""

    order: np.ndarray
    θ: np.ndarray
    spins: np.ndarray
    λ: np.ndarray
    terms: np.ndarray  # for fit.ratio, with the children in the job's order


@lru_cache(maxsize=4096)
def classes_of(steps: int, window: Region, q: int, hard: bool, side: int) -> Classes:
    return one_step.pair_classes(window, q, hard) if steps == 1 else two_step.tree_classes(window, q, side, hard)


def fresh(job: Job) -> Tuning:
    k, spins = len(job.children), Climber(classes_of(*job[:5])).sample(32)
    return Tuning(np.arange(k), fit.first_guess(k), spins, np.full(len(spins), -1.0), np.zeros((0, 0)))


def inherit(job: Job, parent: Job, tuning: Tuning, move: Motion) -> Tuning:
    """The parent's parameters, and its boundaries completed at random, in the frame that `move` leads to."""
    classes = classes_of(*job[:5])
    old = {(move(g.vertex), move(c)): n for n, g in enumerate(classes_of(*parent[:5]).groups) for c in g.cells}
    spins = Climber(classes).sample(len(tuning.spins))
    for n, group in enumerate(classes.groups):
        for column in [old[group.vertex, cell] for cell in group.cells if (group.vertex, cell) in old][:1]:
            allowed = np.isin(tuning.spins[:, column], group.spins)
            spins[allowed, n] = tuning.spins[allowed, column]
    order = np.array([job.children.index(move(parent.children[i])) for i in tuning.order])
    return tuning._replace(order=order, spins=spins, terms=np.zeros((0, 0)))


class Tuner:
    def __init__(self, job: Job, tuning: Tuning, w: np.ndarray, seed: int) -> None:
        self.job, self.tuning, self.classes = job, tuning, classes_of(*job[:5])
        self.climber, self.w = Climber(self.classes, seed), w[tuning.order]
        lattice, cells = job.window.lattice, job.window.cells
        self.order = tuple(job.children[i] for i in tuning.order)
        self.circuit = (
            one_step.weights(lattice, cells, job.q)
            if job.steps == 1
            else two_step.weights(lattice, cells, job.q, self.order)
        )

    def terms(self, values: np.ndarray, λ: np.ndarray) -> np.ndarray:
        if self.job.steps == 2:
            return fit.summary(values, λ, self.tuning.θ, self.job.q)
        terms = np.zeros((2 * len(self.w) + 3, len(λ)))
        terms[-3] = one_step_ratio(values[:, : len(λ)], λ)
        return terms

    def score(self, rows: np.ndarray, λ: float | None = None) -> np.ndarray:
        λ = self.job.λ if λ is None else λ
        blocks = [
            self.terms(self.classes.values(self.circuit, block, [λ])[0], np.full(len(block), λ))
            for block in chunks(rows, 1024)
        ]
        return fit.ratio(np.hstack(blocks), self.w[:, None])

    def pool(self) -> tuple[np.ndarray, np.ndarray]:
        rows, λ = self.climber.rows(self.tuning.spins), np.where(self.tuning.λ < 0, self.job.λ, self.tuning.λ)
        values = np.empty((len(self.circuit.outputs), len(rows)))
        for x in np.unique(λ):
            values[:, λ == x] = self.classes.values(self.circuit, rows[λ == x], [x])[0, :, : sum(λ == x)]
        return values, λ

    def add(self, spins: np.ndarray, λ: float = -1.0) -> float:
        """Keeps the worst of the pool and these, one for each ratio. Returns the worst ratio."""
        old = self.tuning
        self.tuning = new = old._replace(spins=np.vstack([old.spins, spins]), λ=np.append(old.λ, [λ] * len(spins)))
        terms = self.terms(*self.pool())
        ratios = fit.ratio(terms, self.w[:, None])
        keep = np.unique(-ratios.round(11), return_index=True)[1][:POOL]
        back = np.argsort(new.order)
        rows = [*back, *back + len(back), -3, -2, -1]
        self.tuning = new._replace(spins=new.spins[keep], λ=new.λ[keep], terms=terms[rows][:, keep[:KEPT]])
        return float(ratios.max())

    def hunt(self, starts: int) -> float:
        """Climbs from random boundaries, and from bad ones with some of their spins changed."""
        pool, random = self.tuning.spins, self.climber.random
        spins = self.climber.sample(starts)
        known = pool[random.integers(min(len(pool), 64), size=starts)]
        keep = random.random(spins.shape) < random.choice([0, 0.6, 0.8, 1], size=(starts, 1))
        return self.add(self.climber.climb(np.where(keep, known, spins), self.score)[0])

    def refit(self, reach: float) -> float:
        if self.job.steps == 2:
            values, λ = self.pool()
            self.tuning = self.tuning._replace(θ=fit.fit(self.tuning.θ, values, λ, self.w, self.job.q, reach))
        return self.add(self.tuning.spins[:0])

    def settle(self, starts: int, rounds: int) -> float:
        worst = self.hunt(starts)
        for n in range(rounds if self.job.steps == 2 else 0):
            fitted = self.refit(0.15 * 0.75**n)
            if (worst := self.hunt(starts)) <= fitted * SETTLED:
                break
        return worst


def tune(job: Job, tuning: Tuning, w: np.ndarray, both_orders: bool, starts: int) -> Tuning:
    tuners = [Tuner(job, tuning, w, starts)]
    if both_orders and job.steps == 2 and len(w) > 1 and job.window.lattice.planar:
        tuners.append(Tuner(job, tuning._replace(order=tuning.order[::-1]), w, starts))
    return min(tuners, key=lambda tuner: tuner.settle(starts, 12 if both_orders else 6)).tuning


def obligation(job: Job, tuning: Tuning, λ: Interval, W: Sequence[Fraction], limit: Fraction) -> Obligation:
    """What the checker will ask of this job: Γ ≤ `limit`, where W are the weights of the job's children."""
    if job.steps == 1:
        bound = min(Fraction(limit * 10**6 // sum(W), 10**6), Fraction(1))
        return Obligation("", λ, job.window, job.q, job.hard, bound)
    θ = [Fraction(round(x * 10**4), 10**4) for x in tuning.θ.tolist()]
    inner = np.array(θ[:-3], object).reshape(-1, 2, 2, 3).tolist()
    outer = [round_up(x * (sum(W) or 1), 6) for x in θ[-3:]]
    plan = two_step.Plan(job.side, tuple(job.children[i] for i in tuning.order), inner, outer)
    return Obligation("", λ, job.window, job.q, job.hard, limit, plan, [W[i] for i in tuning.order])


def sweep(task: Obligation, part: int, parts: int, deadline: float) -> tuple[np.ndarray, np.ndarray]:
    """Some boundaries at which the checker would stop, and their λ."""
    inequality = task.inequality()
    run, classes = Sweep(inequality, deadline), inequality.classes
    for rows, near in () if inequality.trivial(task.λ[0]) else run.suspects(*task.λ, part, parts):
        return np.array(classes.spins(rows[:: len(rows) // 64 + 1]), np.int16), np.array(near)
    return np.zeros((0, len(classes.groups)), np.int16), np.array(0.0)


def repair(job: Job, tuning: Tuning, w: np.ndarray, spins: np.ndarray, λ: float) -> Tuning:
    """Fits to the boundaries that a sweep found at λ, and to the worse ones near them."""
    tuner, elsewhere = Tuner(job, tuning, w, len(spins)), λ > job.λ + 1e-6
    climbed = tuner.climber.climb(spins, lambda rows: tuner.score(rows, λ))[0]
    tuner.add(np.vstack([spins, climbed]), λ if elsewhere else -1.0)
    tuner.settle(128, 6)
    return tuner.tuning
