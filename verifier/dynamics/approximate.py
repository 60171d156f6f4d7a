"""Estimates of the partition function. A trial's weight W lies in [0, 1], and has the mean Z/U."""

import math
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from verifier.dynamics.colouring import allows_no_colouring
from verifier.dynamics.envelope import SLACK, Envelope
from verifier.dynamics.order import narrow_order
from verifier.dynamics.planning import BUDGET, PILOT, collect, log2_mean, plan
from verifier.dynamics.system import System, generator, rounded_activity
from verifier.model.errors import Malformed, Unfinished
from verifier.model.numbers import Number, rational

MIN_EPSILON, MAX_CONFIDENCE = Fraction(1, 10_000), Fraction(999, 1000)
MAX_CHOICES = 1 << 38  # trials·cells·q, so that 53-bit variates move the run's law by less than GRAIN
GRAIN = 2.0**-12
MIN_TRIALS, MIN_EFFECTIVE = 512, 200


@dataclass(frozen=True)
class Estimate:
    """With a `confidence`, Z/(1 + ε) ≤ value ≤ (1 + ε)·Z fails with probability at most 1 − confidence.

    Without one there is no guarantee. `error`, the relative standard error, is measured and is never a bound.
    A `value` of 0 is exact.
    """

    value: Fraction
    ε: Fraction
    confidence: Fraction | None
    error: float = 0.0
    trials: int = 0
    width: int = 0


def failure_bound(k: int, ε: float) -> float:
    """Chernoff's bound on the chance that the mean weight is off by 1 + ε when the sum first reaches k."""
    early, late = (k + 1) / (1 + ε), k * (1 + ε) - 1
    if not early < k < late:
        return 1.0
    return sum(math.exp(k * (math.log1p(x) - x)) for x in (early / k - 1, late / k - 1))


def threshold(ε: Fraction, confidence: Fraction) -> int:
    """A sum of weights that is enough, with room for rounding."""
    k = 2
    while failure_bound(k, float(ε) - 8 * SLACK) > float(1 - confidence) - GRAIN:
        k += 1 + k // 100
    return k


def until_sum(envelope: Envelope, k: int, expected: int, rng: np.random.Generator) -> tuple[float, float, int]:
    """log₂ of the mean weight, its relative error and the count, when the sum first reaches k."""
    total, squares, count = 0.0, 0.0, 0
    while total < k:
        weights = np.exp2(envelope.trials(max(PILOT, min(expected - count, 4096)), rng)[1])
        weights = weights[: np.searchsorted(weights.cumsum(), k - total) + 1]
        total, squares, count = total + weights.sum(), squares + weights @ weights, count + len(weights)
        if count * len(envelope.system) * envelope.system.q > MAX_CHOICES or count > 20 * expected + PILOT:
            raise Unfinished("the trials took far longer than their pilot")
    return math.log2(total / count), math.sqrt(max(0, squares / total**2 - 1 / count)), count


def spread(logs: np.ndarray) -> float:
    """The variance of the weights over the square of their mean."""
    return max(0, 2 ** (log2_mean(2 * logs) - 2 * log2_mean(logs)) - 1) if logs.max() > -np.inf else math.inf


def until_settled(envelope: Envelope, ε: float, expected: int, rng: np.random.Generator) -> tuple[float, float, int]:
    """The same, once two measured standard errors are within ε and no few trials carry the mean."""
    logs = collect(envelope, expected, rng)
    while len(logs) < max(4 * spread(logs) / ε**2, MIN_EFFECTIVE * (1 + spread(logs))):
        if len(logs) > 4 * expected:
            raise Unfinished("the weights of the trials are too uneven for their mean to be trusted")
        logs = np.concatenate([logs, collect(envelope, len(logs) // 2, rng)])
    return log2_mean(logs), math.sqrt(spread(logs) / len(logs)), len(logs)


def estimate(
    system: System,
    λ: Number,
    ε: Number,
    seed: int = 0,
    *,
    confidence: Number | None = "0.95",
    budget: int = BUDGET,
    width: int | None = None,
) -> Estimate:
    """Z within a factor 1 + ε. `confidence=None` asks for no guarantee.

    The result also has none if none fits the `budget`, which is in nominal seconds.
    `width` fixes the size of the tables, which is otherwise chosen by cost.
    """
    weight, ε, rng = rounded_activity(system, λ), rational(ε, "epsilon"), generator(seed)
    if not MIN_EPSILON <= ε <= 1:
        raise Malformed("epsilon: give a relative error from 0.0001 to 1")
    promise = None if confidence is None else rational(confidence, "confidence")
    if promise is not None and not Fraction(1, 2) <= promise <= MAX_CONFIDENCE:
        raise Malformed("confidence: give a probability from 0.5 to 0.999")
    if not weight and allows_no_colouring(system):
        return Estimate(Fraction(0), ε, Fraction(1))
    system, tolerance = system.reordered(narrow_order(system, rows_only=True)), float(ε)

    def settling(logs: np.ndarray) -> float:
        """A short pilot misses heavy tails, so the weights are also taken to be log-normal."""
        if not (alive := logs[logs > -np.inf]).size:
            return math.inf
        if (variance := alive.var() * math.log(2) ** 2) > 20:
            return variance / math.log(2)
        uneven = max(spread(logs), math.expm1(variance))
        return math.log2(max(MIN_TRIALS, 5 * uneven / tolerance**2, 2 * MIN_EFFECTIVE * (1 + uneven)))

    pilots: dict[int, np.ndarray] = {}

    def attempt(promise: Fraction | None) -> Estimate:
        k = threshold(ε, promise) if promise else 0
        log2_trials = (lambda logs: math.log2(k) - log2_mean(logs)) if k else settling
        envelope, trials = plan(system, weight, log2_trials, rng, budget, width, pilots, only_Z=True)
        if not trials:
            return Estimate(envelope.bound / Fraction(1 + SLACK), ε, promise, 0.0, 0, envelope.width)
        log_mean, error, trials = (
            until_sum(envelope, k, trials, rng) if k else until_settled(envelope, tolerance, trials, rng)
        )
        power, rest = divmod(log_mean, 1)
        value = envelope.bound * Fraction(2**rest) * Fraction(2) ** int(power)
        return Estimate(value, ε, promise, error, trials, envelope.width)

    if promise:
        with suppress(Unfinished):
            return attempt(promise)
    return attempt(None)
