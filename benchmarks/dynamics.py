"""Counting and sampling, each beside its peer, in CPU seconds on one core.

Two more peers need environments of their own: pass `--graph-tool PYTHON` or `--PottsPlayground PYTHON`.
"""

import argparse
import subprocess
import time
from collections.abc import Callable
from fractions import Fraction
from functools import partial
from typing import Any

import numpy as np
import opt_einsum
from numba import njit
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from benchmarks import two_step_baseline
from verifier import dynamics

PEERS = {  # each sets `run`, from side, q, weight and steps
    "graph-tool": """
import graph_tool.dynamics, graph_tool.generation
grid = graph_tool.generation.lattice([side, side])
chain = graph_tool.dynamics.PottsGlauberState(grid, numpy.eye(q) * numpy.log(weight))
run = lambda: chain.iterate_async(niter=steps)
""",
    "PottsPlayground": """
import networkx, PottsPlayground as peer
grid = networkx.convert_node_labels_to_integers(networkx.grid_2d_graph(side, side))
task, schedule = peer.Tasks.GraphColoring(q, G=grid), peer.Schedules.constTemp(steps, -1 / numpy.log(weight))
run = lambda: peer.Anneal(task, schedule, model="Potts", device="CPU")
""",
}


def peer_seconds(name: str, python: str, side: int, q: int, steps: int) -> float:
    setup = f"import numpy, time; side, q, weight, steps = {side}, {q}, 0.5, {steps}"
    timing = "start = time.process_time(); run(); print(time.process_time() - start)"
    return float(subprocess.check_output([python, "-c", setup + PEERS[name] + timing]).split()[-1])


def timed(work: Callable[[], Any]) -> tuple[float, Any]:
    """The best of up to five runs, in about half a second."""
    times: list[float] = []
    while len(times) < 5 and sum(times) < 0.5:
        start = time.process_time()
        result = work()
        times.append(time.process_time() - start)
    return min(times), result


def heading(title: str) -> None:
    print(f"\n{title:<62}{'ours':>10}{'peer':>10}{'ratio':>8}")


def row(label: str, ours: float, peer: float) -> None:
    print(f"{label:<62}{ours:>10.5f}{peer:>10.5f}{peer / ours:>8.1f}", flush=True)


def require(agree: bool, label: str) -> None:
    if not agree:
        raise SystemExit(f"the peer disagrees: {label}")


def einsum(system: dynamics.System, λ: Fraction) -> Callable[[], Fraction]:
    """The faster of two paths, neither of whose searches is timed: random-greedy's, and row by row."""
    q, count = system.q, len(system.edges)
    edge = np.where(np.eye(q, dtype=bool), λ.numerator, λ.denominator).astype(object)
    pairs = sorted(system.edges.tolist(), key=max)
    formula = ",".join("".join(map(opt_einsum.get_symbol, pair)) for pair in pairs) + "->"
    by_rows = [(0, 1), *((0, left) for left in range(count - 2, 0, -1))]
    paths = [opt_einsum.contract_path(formula, *[edge] * count, optimize="random-greedy-128")]
    paths.append(opt_einsum.contract_path(formula, *[edge] * count, optimize=by_rows))
    path, _ = min(paths, key=lambda found: found[1].opt_cost)
    contract = opt_einsum.contract_expression(formula, *[edge.shape] * count, optimize=path)
    return lambda: Fraction(int(contract(*[edge] * count, backend="numpy")), λ.denominator**count)


def exact_counts() -> None:
    heading("exact counts, beside opt_einsum with Python integers")
    for side, q, λ in [
        (3, 3, "0"),
        (4, 3, "1/2"),
        (6, 6, "0"),
        (7, 5, "1/2"),
        (9, 2, "1/2"),
        (9, 3, "0"),
        (9, 3, "1/2"),
        (9, 4, "1/2"),
    ]:
        system = dynamics.load_system(f"{side}x{side}", q)
        label = f"{side} × {side}, q = {q}, λ = {λ}"
        ours, value = timed(partial(dynamics.partition, system, λ))
        peer, expected = timed(einsum(system, Fraction(λ)))
        require(value == expected, label)
        row(label, ours, peer)


@njit(cache=True)
def plain_glauber(side: int, q: int, λ: float, steps: int) -> np.ndarray:
    np.random.seed(0)
    spins, weights = np.zeros((side + 2, side + 2), np.int64), np.empty(q + 1)
    spins[1:-1, 1:-1] = np.random.randint(1, q + 1, (side, side))
    for _ in range(steps):
        x, y = np.random.randint(side) + 1, np.random.randint(side) + 1
        weights[:] = 1.0
        for spin in (spins[x - 1, y], spins[x + 1, y], spins[x, y - 1], spins[x, y + 1]):
            weights[spin] *= λ
        left, spin = np.random.random() * (weights.sum() - weights[0]), 1
        while spin < q and left >= weights[spin]:
            left -= weights[spin]
            spin += 1
        spins[x, y] = spin
    return spins[1:-1, 1:-1].ravel()


def scipy_swendsen_wang(graph: dynamics.Graph, q: int, B: float, steps: int) -> np.ndarray:
    rng, n = np.random.default_rng(0), graph.size
    u, v = np.ascontiguousarray(graph.edges.T, np.int32)
    spins = rng.integers(q, size=n)
    for _ in range(steps):
        kept = np.flatnonzero((spins[u] == spins[v]) & (rng.random(len(u)) < 1 - 1 / B))
        count, labels = connected_components(coo_array((np.ones(len(kept)), (u[kept], v[kept])), (n, n)), False)
        spins = rng.integers(q, size=count)[labels]
    return spins


def require_density(samples: dynamics.Samples, spins: np.ndarray, edges: np.ndarray, label: str) -> None:
    theirs = np.equal(*spins[edges.T]).sum()
    require(abs(samples.monochromatic[0] - theirs) < 0.04 * len(edges), label)


def chains(pythons: dict[str, str | None]) -> None:
    heading("Glauber dynamics at λ = 1/2, about 10^7 steps")
    for side, q in [(32, 3), (32, 6), (32, 20), (512, 6)]:
        system, sweeps = dynamics.load_system(f"{side}x{side}", q), 10**7 // side**2
        label, steps = f"{side} × {side}, q = {q}", sweeps * side**2
        ours, samples = timed(partial(dynamics.sample, system, "1/2", method="glauber", sweeps=sweeps))
        peer, spins = timed(partial(plain_glauber, side, q, 0.5, steps))
        require_density(samples, spins, system.edges, label)
        row(f"{label}; a plain Numba loop", ours, peer)
        for name, python in pythons.items():
            if python and (side <= 32 or name == "graph-tool"):  # the other keeps a table of all pairs
                row(f"{label}; {name}", ours, peer_seconds(name, python, side, q, steps))
    heading("Swendsen–Wang, 100 steps, beside SciPy's connected_components")
    grid = dynamics.load_system("256x256", 3)
    for label, graph, q, B in [
        ("random 4-regular, 10,000 vertices", dynamics.random_regular(4, 10_000), 5, "3"),
        ("random 3-regular, 200,000 vertices", dynamics.random_regular(3, 200_000), 5, "5.107"),
        ("256 × 256", dynamics.Graph(len(grid), grid.edges), 3, "2.732"),
    ]:
        ours, samples = timed(partial(dynamics.sample_graph, graph, q, B, sweeps=100))
        peer, spins = timed(partial(scipy_swendsen_wang, graph, q, float(B), 100))
        require_density(samples, spins, graph.edges, label)
        row(f"{label}, q = {q}, B = {B}", ours, peer)


def estimates() -> None:
    heading("an estimate without a guarantee, beside two_step_baseline.py")
    ours, result = timed(partial(dynamics.estimate, dynamics.load_system("32x32", 6), 0, "0.1", confidence=None))
    row(f"32 × 32, q = 6, λ = 0, ε = 0.1: standard error {result.error:.1%}", ours, two_step_baseline.measure())
    sides = (6, 12, 24, 32, 40)
    print(f"\n{'guaranteed, ε = 0.1, confidence 0.95':<40}" + "".join(f"{f'{n} × {n}':>10}" for n in sides))
    for q, λ in [(6, "0"), (5, "0"), (3, "1/2")]:
        print(f"{f'q = {q}, λ = {λ}':<40}", end="")
        for side in sides:
            seconds, result = timed(partial(dynamics.estimate, dynamics.load_system(f"{side}x{side}", q), λ, "0.1"))
            print(f"{seconds:>10.3f}" if result.confidence else f"{'none':>10}", end="", flush=True)
        print()


def warm_up() -> None:
    system = dynamics.load_system("5x5", 3)
    dynamics.partition(system, 0), dynamics.estimate(system, 0, "0.1"), plain_glauber(2, 2, 0.5, 1)
    for method in ("glauber", "swendsen-wang"):
        dynamics.sample(system, 2, method=method)
    dynamics.sample_graph(dynamics.random_regular(3, 4), 3, 2)
    dynamics.sample(dynamics.load_system("2x2", 20), 0, method="glauber")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in PEERS:
        parser.add_argument(f"--{name}", dest=name, metavar="PYTHON")
    pythons = vars(parser.parse_args())
    warm_up()
    exact_counts()
    chains(pythons)
    estimates()


if __name__ == "__main__":
    main()
