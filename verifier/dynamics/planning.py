"""The envelope whose tables and trials together cost least.

Costs are counted, in nominal seconds, and never read from a clock: load cannot change a seed's answer.
"""

import math
from collections.abc import Callable

import numpy as np

from verifier.dynamics.envelope import MAX_CELLS, Envelope
from verifier.dynamics.system import System, whole
from verifier.model.errors import Malformed, Unfinished

BUDGET, MAX_BUDGET = 60, 3600
PILOT = 128
HOPELESS = 100  # log₂ trials; over several steps of width, that logarithm about halves at each
FIRST_TABLE, MAX_TABLE, MAX_STORED = 1500, 1 << 24, 1 << 27  # entries


def trial_cost(system: System) -> float:
    return len(system) * (20 + 4 * system.q) * 1e-9


def table_cost(system: System, width: int) -> float:
    return len(system) * (1e-4 + 3e-9 * system.q**width)


def log2_mean(logs: np.ndarray) -> float:
    return float(np.logaddexp2.reduce(logs)) - math.log2(len(logs))


def collect(envelope: Envelope, count: int, rng: np.random.Generator) -> np.ndarray:
    """The log-weights of exactly `count` trials."""
    batches = []
    while count > 0:
        batches.append(envelope.trials(count, rng)[1])
        count -= len(batches[-1])
    return np.concatenate(batches)


def plan(
    system: System,
    λ: float,
    log2_trials: Callable[[np.ndarray], float],
    rng: np.random.Generator,
    budget: int,
    width: int | None = None,
    pilots: dict[int, np.ndarray] | None = None,
    only_Z: bool = False,
) -> tuple[Envelope, int]:
    """An envelope, and about how many trials the job takes, which `log2_trials` tells from a pilot's weights.

    A pilot's trials are no part of the result, so the choice cannot bias it. `pilots` keeps them, by width.
    No trials are needed if U = 0, or if U = Z and that is all the job asks.
    """
    n, q, budget = len(system), system.q, whole(budget, "budget", 1, MAX_BUDGET)
    if n > MAX_CELLS:
        raise Malformed(f"estimates and exact samples take at most {MAX_CELLS:,} cells")
    widths = [w for w in range(1, 25) if q**w <= MAX_TABLE and n * q ** (w - 2) <= MAX_STORED]
    if width is None:
        widths = [w for w in widths if q ** (w + 1) > FIRST_TABLE and table_cost(system, w) < budget / 2]
    else:
        widths = [whole(width, "width", 1, widths[-1])]
    pilots = {} if pilots is None else pilots
    best, envelope, fewest = 0, None, math.log2(budget / trial_cost(system))
    for w in widths:
        if best and 2**fewest * trial_cost(system) < table_cost(system, w) + PILOT * trial_cost(system):
            break
        built = None
        if w not in pilots:
            try:
                built = Envelope(system, λ, w)
            except FloatingPointError:
                break
            if not built.mantissa or (only_Z and built.tight):
                return built, 0
            pilots[w] = collect(built, PILOT, rng)
        if (needed := log2_trials(pilots[w])) < fewest:
            best, envelope, fewest = w, built, needed
        if (built and built.tight) or math.inf > needed > HOPELESS * 2 ** (widths[-1] - w):
            break
    if not best:
        raise Unfinished(f"no way was found within the budget of {budget} s and the limit on memory")
    return envelope or Envelope(system, λ, best), math.ceil(2**fewest)
