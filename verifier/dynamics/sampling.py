"""Samples, each with a statement of what is known about their law."""

import math
from dataclasses import dataclass

import numpy as np

from verifier.dynamics import clusters, heat_bath
from verifier.dynamics.clusters import Graph, monochromatic
from verifier.dynamics.colouring import NO_COLOURING, find_colouring
from verifier.dynamics.envelope import MAX_CELLS
from verifier.dynamics.order import narrow_order
from verifier.dynamics.planning import BUDGET, log2_mean, plan
from verifier.dynamics.system import MAX_RATIO, System, activity, generator, rounded_activity, whole
from verifier.model.errors import Malformed, Unfinished
from verifier.model.numbers import Number

METHODS = ("auto", "exact", "glauber", "block", "swendsen-wang")
SWEEPS, AUTO_BUDGET = 200, 5
COLD = 0.1  # below this λ, what freezes single-site moves at λ = 0 still slows them
MAX_SPINS, MAX_UPDATES = 1 << 30, 10**12

EXACT = "independent exact samples"
ERGODIC = "the chain tends to the Gibbs measure, but no bound on its distance from it is claimed"
STUCK = "the chain may not reach every colouring here, so these samples may be far from the Gibbs measure"


@dataclass(frozen=True, eq=False)
class Samples:
    """spins[sample, cell] is in 1 … q. Unless `exact`, samples are `sweeps` apart in one chain."""

    spins: np.ndarray
    monochromatic: np.ndarray  # edges, in each sample
    method: str
    law: str
    sweeps: int | None = None

    @property
    def exact(self) -> bool:
        return self.law == EXACT


def state_of(spins: np.ndarray, q: int) -> np.ndarray:
    return np.concatenate([spins, np.arange(q + 1)]).astype(np.min_scalar_type(q))


def exact_spins(system: System, λ: float, count: int, rng: np.random.Generator, budget: int) -> np.ndarray:
    """A trial σ that is accepted with probability weight(σ)/(U·p(σ)) has the Gibbs law."""
    order = narrow_order(system, rows_only=True)
    envelope, expected = plan(system.reordered(order), λ, lambda w: math.log2(count) - log2_mean(w), rng, budget)
    if not expected:
        raise Malformed(NO_COLOURING)
    accepted, found, tried = [], 0, 0
    while found < count:
        if tried > 100 * expected + 1000:
            raise Unfinished("the trials took far longer than their pilot")
        spins, logs = envelope.trials(min(4096, 16 + expected * (count - found) // count), rng)
        accepted.append(spins[rng.random(len(logs)) < np.exp2(logs)])
        found, tried = found + len(accepted[-1]), tried + len(logs)
    return np.concatenate(accepted)[:count].take(np.argsort(order), axis=1)


def starting_spins(start: str | np.ndarray, size: int, q: int, rng: np.random.Generator) -> np.ndarray:
    if isinstance(start, str):
        if start not in ("random", "ordered"):
            raise Malformed(f"start: {start!r:.40} is neither random nor ordered")
        return rng.integers(1, q + 1, size) if start == "random" else np.ones(size, int)
    spins = np.asarray(start)
    if spins.shape != (size,) or spins.dtype.kind not in "iu" or spins.min() < 1 or spins.max() > q:
        raise Malformed(f"start: give {size} spins from 1 to {q}")
    return spins


def sample(
    system: System,
    λ: Number,
    count: int = 1,
    seed: int = 0,
    *,
    method: str = "auto",
    sweeps: int | None = None,
    radius: int | None = None,
    start: str | np.ndarray | None = None,
    budget: int | None = None,
) -> Samples:
    """`auto` is exact where that is affordable, and otherwise a chain that is proved to be ergodic.

    Giving `sweeps` or `start` asks for a chain, and `radius` for blocks. A sweep is one step for each cell.
    """
    n, q, weight, rng = len(system), system.q, rounded_activity(system, λ), generator(seed)
    count = whole(count, "count", 1, MAX_SPINS // n)
    if method not in METHODS:
        raise Malformed(f"method: {method!r:.40} is not one of {', '.join(METHODS)}")
    as_chain = sweeps is not None or start is not None or radius is not None
    if (method == "exact" and as_chain) or (radius is not None and method not in ("auto", "block")):
        raise Malformed("sweeps and start are for the chains, and radius is for block dynamics")
    ergodic = {"glauber": weight > 0 or q >= system.degree + 2, "block": weight > 0 or q > system.degree}
    colouring = None
    if not weight and (start is None or isinstance(start, str)):
        if start is not None:
            raise Malformed("start: at λ = 0 a chain starts from a proper colouring, which is found for it")
        try:
            if (colouring := find_colouring(system)) is None:
                raise Malformed(NO_COLOURING)
        except Unfinished:
            if as_chain or method not in ("auto", "exact"):
                raise
    if method == "exact" or (method == "auto" and not as_chain and n <= MAX_CELLS):
        try:
            default = AUTO_BUDGET if method == "auto" and ergodic["block"] else BUDGET
            spins = exact_spins(system, weight, count, rng, default if budget is None else budget)
            return Samples(
                spins, np.array([monochromatic(state_of(s, q), system.edges) for s in spins]), "exact", EXACT
            )
        except Unfinished:
            if method == "exact":
                raise
    if method == "auto":
        if not ergodic["block"]:
            raise Unfinished(
                f"no exact sample is at hand, and at λ = 0 and q ≤ {system.degree} a chain may not reach "
                "every colouring; `--method block` runs one without that assurance"
            )
        sticky = weight < COLD and q < system.degree + 2
        method = "block" if sticky or radius is not None else "swendsen-wang" if weight > 1 else "glauber"
    if method == "swendsen-wang":
        chain, steps = clusters.swendsen_wang(n, system.edges, q, ferromagnetic(λ)), 1
    elif method == "glauber":
        chain, steps = heat_bath.glauber(system, weight), n
    else:
        radius = whole(1 if radius is None else radius, "radius", 1, heat_bath.MAX_RADIUS)
        chain, steps = heat_bath.blocks(system, weight, radius), n
    spins = starting_spins("random" if start is None else start, n, q, rng) if colouring is None else colouring
    if not weight and monochromatic(state_of(spins, q), system.edges):
        raise Malformed("start: at λ = 0 a chain must start from a proper colouring")
    law = ERGODIC if ergodic.get(method, True) else STUCK
    return follow(chain, steps, spins, q, system.edges, count, sweeps, rng, method, law)


def ferromagnetic(B: Number) -> float:
    if not 1 <= (value := activity(B)) <= MAX_RATIO:
        raise Malformed("Swendsen–Wang is for the ferromagnet: give a weight B, or λ, from 1 to 10^12")
    return float(value)


def sample_graph(
    graph: Graph,
    q: int,
    B: Number,
    count: int = 1,
    seed: int = 0,
    *,
    sweeps: int | None = None,
    start: str | np.ndarray | None = None,
) -> Samples:
    """Swendsen–Wang, where a monochromatic edge weighs B ≥ 1. A sweep is one step."""
    q, count = whole(q, "q", 2, clusters.MAX_Q), whole(count, "count", 1, MAX_SPINS // graph.size)
    chain, rng = clusters.swendsen_wang(graph.size, graph.edges, q, ferromagnetic(B)), generator(seed)
    spins = starting_spins("random" if start is None else start, graph.size, q, rng)
    return follow(chain, 1, spins, q, graph.edges, count, sweeps, rng, "swendsen-wang", ERGODIC)


def follow(
    chain: heat_bath.Chain,
    steps: int,
    start: np.ndarray,
    q: int,
    edges: np.ndarray,
    count: int,
    sweeps: int | None,
    rng: np.random.Generator,
    method: str,
    law: str,
) -> Samples:
    """Run the chain, of `steps` to a sweep, and keep its state after every `sweeps`."""
    n, state = len(start), state_of(start, q)
    sweeps = whole(SWEEPS if sweeps is None else sweeps, "sweeps", 1, MAX_UPDATES // (n * count))
    spins, agreeing = np.empty((count, n), state.dtype), np.empty(count, np.int64)
    for k in range(count):
        chain(state, sweeps * steps, rng)
        spins[k], agreeing[k] = state[:n], monochromatic(state, edges)
    return Samples(spins, agreeing, method, law, sweeps)
