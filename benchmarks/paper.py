"""Lemma 9 and `make verify q=6`, beside the paper's method (A) and a floating-point contraction (B)."""

import sys
import tempfile
import time
from fractions import Fraction

import numpy as np
import opt_einsum
from flint import fmpq, fmpz_poly

import verifier
from benchmarks.measure import command
from verifier.checker.one_step import pair_classes, weights

Q, BOUND, SAMPLE, BATCH = 6, Fraction(41, 118) + Fraction(1, 1000), 2000, 4096
Q1 = verifier.load_region("Q1")
CLASSES = pair_classes(Q1, Q)
ROWS = np.concatenate(list(CLASSES.walk(CLASSES.group_slots)))


def baseline_a() -> float:
    """One pair of flint polynomials for each class, bounded by its values at the ends of ever smaller intervals.

    It is timed on a sample, and gets its polynomials from our own contraction.
    """
    λ, m, circuit = fmpz_poly([0, 1]), fmpq(*BOUND.as_integer_ratio()), weights(Q1.lattice, Q1.cells, Q)
    sample = ROWS[np.random.default_rng(0).choice(len(ROWS), SAMPLE, replace=False)]
    began = time.perf_counter()
    for c in CLASSES.exact(circuit, sample, λ).T:
        top, bottom = ((1 - λ) * c[0]).coeffs(), (1 + λ) * c[0] + sum(c[2:])
        plus, minus = fmpz_poly([max(x, 0) for x in top]), fmpz_poly([min(x, 0) for x in top])
        pending = [(fmpq(0), fmpq(1))]
        for a, b in pending:
            if plus(b) + minus(a) > m * bottom(a):
                pending += [(a, (a + b) / 2), ((a + b) / 2, b)]
    return (time.perf_counter() - began) * len(ROWS) / SAMPLE


def baseline_b() -> float:
    """Every class of Q1 at λ = 0 alone, in floats, along opt_einsum's best path."""
    began, cells, top = time.perf_counter(), range(len(Q1.cells)), 0.0
    edges = list(weights(Q1.lattice, Q1.cells, Q).edges)
    terms = ["z" + "abcdefg"[n] for n in cells] + ["abcdefg"[m] + "abcdefg"[n] for m, n in edges]
    shapes = [(BATCH, Q)] * len(cells) + [(Q, Q)] * len(edges)
    contract = opt_einsum.contract_expression(",".join(terms) + "->za", *shapes, optimize="dp")
    for first in range(0, len(ROWS), BATCH):
        rows = ROWS[first : first + BATCH]
        fields = [0.0 ** np.bitwise_count(rows & CLASSES.masks[n, 0]) for n in cells]
        c = contract(*fields, *[1 - np.eye(Q)] * len(edges))
        top = max(top, (c[:, 0] / (c[:, 0] + c[:, 2:].sum(axis=1))).max())
    if abs(top - 41 / 118) > 1e-12:
        raise SystemExit(f"baseline B found {top}")
    return time.perf_counter() - began


def ours_on_q1() -> float:
    began = time.perf_counter()
    if verifier.counterexample(Q1, Q, BOUND, "0:1", verifier.Workers(1)):
        raise SystemExit("Lemma 9 fails")
    return time.perf_counter() - began


def main() -> None:
    a, b, ours = baseline_a(), baseline_b(), min(ours_on_q1(), ours_on_q1())
    print(f"Q1 has {len(ROWS):,} classes. A: {a:.0f} s (from {SAMPLE:,} of them). B: {b:.2f} s.")
    print(f"μ(Q1) ≤ 41/118 + 1/1000 on [0, 1], in a running process: {ours:.4f} s, {a / ours:,.0f}× faster than A")
    whole = command(sys.executable, "-m", "verifier", "mu", "Q1", "--q", Q, "--bound", BOUND)
    print(f"the same as a command: {whole.seconds:.2f} s, {a / whole.seconds:,.0f}× faster than A")
    with tempfile.TemporaryDirectory() as folder:
        for label in ("first run, which compiles", "warm"):
            run = command("make", "verify", "q=6", f"OUT={folder}", NUMBA_CACHE_DIR=folder)
            print(f"make verify q=6, {label}: {run.seconds:.2f} s = {run.seconds / b:.2f} B, {run.megabytes:.0f} MB")


if __name__ == "__main__":
    main()
