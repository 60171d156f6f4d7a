"""The exact partition function, as a number or as a polynomial in λ."""

from fractions import Fraction

import numpy as np
from gmpy2 import mpq, mpz, unpack

from verifier.dynamics.colouring import allows_no_colouring
from verifier.dynamics.system import System, activity
from verifier.dynamics.transfer import transfer
from verifier.model.contraction import Circuit
from verifier.model.errors import Malformed
from verifier.model.numbers import Number

WINDOW = 12  # regions of this many cells, like the windows of a proof, go to the checker's contraction
MAX_CIRCUIT_CELLS, MAX_CIRCUIT_Q, MAX_CIRCUIT_BITS = 400, 100, 10**10


def contraction(system: System, a: int, b: int) -> int:
    """The same sum as `transfer`, by the circuit that the checker trusts."""
    n, q = len(system), system.q
    if n > MAX_CIRCUIT_CELLS or q > MAX_CIRCUIT_Q:
        raise Malformed(f"the contraction takes at most {MAX_CIRCUIT_CELLS} cells and q ≤ {MAX_CIRCUIT_Q}")
    circuit = Circuit(system.lattice, list(map(tuple, system.cells.tolist())), q)
    circuit.outputs = circuit.contract([*circuit.fields, *circuit.edges.values()], ()).table.reshape(1)
    if circuit.terms * len(system.edges) * max(a, b).bit_length() > MAX_CIRCUIT_BITS:
        raise Malformed("the region is too large for the contraction with numbers this long")
    λ = mpq(a, b) if b > 1 else mpz(a)
    counts = (system.neighbours[:, :, None] == n + np.arange(1, q + 1)).sum(axis=1)
    fields = np.array([λ**m for m in range(counts.max() + 1)], object)[counts]
    return int(circuit.exact(fields[:, :, None], λ)[0, 0] * mpz(b) ** len(system.edges))


def total(system: System, a: int, b: int, method: str) -> int:
    methods = {"contraction": contraction, "transfer": transfer}
    if method in methods:
        return methods[method](system, a, b)
    if method != "auto":
        raise Malformed(f"method: {method!r:.40} is not one of auto, {', '.join(methods)}")
    small = len(system) <= WINDOW and system.q <= WINDOW
    refusals = {}
    for attempt in (contraction, transfer) if small else (transfer, contraction):
        try:
            return attempt(system, a, b)
        except Malformed as refusal:
            refusals[attempt] = refusal
    if not a and allows_no_colouring(system):
        return 0
    raise Malformed(f"{refusals[transfer]}; ask for an estimate, with --lambda X --epsilon 0.1")


def partition(system: System, λ: Number, method: str = "auto") -> Fraction:
    """Z = Σ λ^(monochromatic edges), boundary edges included."""
    a, b = activity(λ).as_integer_ratio()
    return Fraction(total(system, a, b, method), b ** len(system.edges))


def partition_polynomial(system: System, method: str = "auto") -> list[int]:
    """Entry m counts the configurations with m monochromatic edges: a digit of Z at a power of 2."""
    bits = len(system) * (system.q - 1).bit_length() + 1  # no count exceeds q^n
    return list(map(int, unpack(mpz(total(system, 1 << bits, 1, method)), bits)))
