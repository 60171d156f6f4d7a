"""The compiled loops. IEEE doubles without fast-math: docs/soundness.md bounds their error.

A boundary is a row of q bit sets, one for each spin; see classes.py.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import njit, types
from numba.core import cgutils
from numba.extending import intrinsic, overload

from verifier.model.contraction import FIELDS, LAMBDA, ONE, ZERO

LANES = 32  # boundaries contracted side by side; a power of 2, or LLVM pads the vector
MARGIN = 2.0**-30  # exceeds every relative rounding error
TINY = 2.0**-400  # exceeds every error from underflow
HARD = 13  # stands for the exponent of a weight that is 0; no cell has this many edges

kernel = njit(cache=True, nogil=True, error_model="numpy")


def gate(registers: np.ndarray, target: int, left: Any, right: Any, start: int, end: int) -> None:
    """One gate, in every lane. Compiled code runs `_gate`, which is this with the sum kept in SIMD registers."""
    registers[target] = (registers[left[start:end]] * registers[right[start:end]]).sum(axis=0)


@intrinsic
def _gate(typing: Any, registers: Any, target: Any, left: Any, right: Any, start: Any, end: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        def data(n: int) -> Any:
            return context.make_array(signature.args[n])(context, builder, args[n]).data

        lanes = ir.VectorType(ir.DoubleType(), LANES)
        rows = builder.bitcast(data(0), lanes.as_pointer())
        total = cgutils.alloca_once(builder, lanes)
        builder.store(lanes([0.0] * LANES), total)
        with cgutils.for_range(builder, args[5], start=args[4]) as term:
            sources = (builder.load(builder.gep(data(n), [term.index])) for n in (2, 3))
            a, b = (builder.load(builder.gep(rows, [source]), align=8) for source in sources)
            builder.store(builder.fadd(builder.load(total), builder.fmul(a, b)), total)
        builder.store(builder.load(total), builder.gep(rows, [args[1]]), align=8)

    return types.none(registers, types.int64, left, right, types.int64, types.int64), emit


@overload(gate, inline="always")
def _compile_gate(registers, target, left, right, start, end):  # type: ignore[no-untyped-def]
    return lambda registers, target, left, right, start, end: _gate(registers, target, left, right, start, end)


@kernel
def exponent(column: np.uint64, soft: np.uint64, hard: np.uint64) -> int:
    """How many of a cell's boundary edges carry a spin. LLVM turns the loop into one instruction."""
    bits, n = column & soft, 0
    while bits:
        bits &= bits - np.uint64(1)
        n += 1
    return HARD if column & hard else n


@kernel
def contract(
    rows: np.ndarray,
    masks: np.ndarray,
    powers: np.ndarray,
    program: tuple[np.ndarray, np.ndarray, np.ndarray],
    outputs: np.ndarray,
    registers: np.ndarray,
) -> np.ndarray:
    """values[node, output, row] of a circuit, where powers[node, n] is the n-th power of that node's λ."""
    (count, q), (ends, left, right) = rows.shape, program
    inputs = len(masks) * q
    values = np.empty((len(powers), len(outputs), -(-count // LANES) * LANES))
    exponents = np.zeros((inputs, LANES), np.uint8)
    for first in range(0, count, LANES):
        for lane in range(min(LANES, count - first)):
            for cell in range(len(masks)):
                soft, hard = masks[cell, 0], masks[cell, 1]
                for spin in range(q):
                    exponents[cell * q + spin, lane] = exponent(rows[first + lane, spin], soft, hard)
        for node in range(len(powers)):
            for lane in range(LANES):
                registers[ZERO, lane], registers[ONE, lane], registers[LAMBDA, lane] = 0, 1, powers[node, 1]
            for n in range(inputs):
                for lane in range(LANES):
                    registers[FIELDS + n, lane] = powers[node, exponents[n, lane]]
            start = 0
            for n in range(len(ends)):
                gate(registers, FIELDS + inputs + n, left, right, start, ends[n])
                start = ends[n]
            for n in range(len(outputs)):
                for lane in range(LANES):
                    values[node, n, np.uint64(first + lane)] = registers[outputs[n], lane]
    return values


@kernel
def control_points(values: np.ndarray, terms: np.ndarray, γ: np.ndarray, forms: int) -> np.ndarray:
    """upper[form, point, row]: see `Piece.weights`. A term is a (form, output) pair."""
    count = values.shape[2]
    upper = np.full((forms, 3, count), TINY)
    for n in range(len(terms)):
        form, output = np.uint64(terms[n, 0]), np.uint64(terms[n, 1])
        left, right, a, m, b, c = γ[n, 0], γ[n, 1], γ[n, 2], γ[n, 3], γ[n, 4], γ[n, 5]
        for row in range(count):
            upper[form, 0, row] += left * values[0, output, row]
        for row in range(count):
            upper[form, 2, row] += right * values[2, output, row]
        for row in range(count):
            near = a * values[0, output, row] + m * values[1, output, row]
            upper[form, 1, row] += near + b * values[2, output, row] + c * values[3, output, row]
    return upper


@kernel
def stems(rows: np.ndarray, keep: np.uint64) -> np.ndarray:
    """The distinct classes that remain when only the bits `keep` are kept, with spins 3 … q sorted."""
    count, q = rows.shape
    found, size, shift = np.empty_like(rows), 0, 63
    while 1 << (64 - shift) < 2 * count:
        shift -= 1
    table = np.full(1 << (64 - shift), -1, np.int32)
    for row in range(count):
        for spin in range(q):
            column, n = rows[row, spin] & keep, spin
            while n > 2 and found[size, n - 1] < column:
                found[size, n] = found[size, n - 1]
                n -= 1
            found[size, n] = column
        key = np.uint64(0)
        for spin in range(q):
            key = (key ^ (key >> np.uint64(29)) ^ found[size, spin]) * np.uint64(0x9E3779B97F4A7C15)
        slot, new = np.int64(key >> np.uint64(shift)), True
        while new and table[slot] >= 0:
            new = False
            for spin in range(q):
                new |= found[table[slot], spin] != found[size, spin]
            slot = (slot + 1) & (len(table) - 1)
        if new:
            table[slot] = size
            size += 1
    return found[:size]


@kernel
def extend(rows: np.ndarray, options: np.ndarray, excess: np.ndarray, mask: np.ndarray, λ: np.ndarray) -> Any:
    """Each row joined to each option, once for every class, less those that `excess` shows to hold.

    excess[point, row, spin] belongs to the row with the new cell at that spin, and is empty where there is
    nothing to go by. λ[0] and λ[1] bound the powers of λ from below and from above.
    """
    q = rows.shape[1]
    found, size = np.empty((len(rows) * len(options), q), np.uint64), 0
    for row in range(len(rows)):
        for option in range(len(options)):
            ordered = True
            for spin in range(3, q):
                tied = rows[row, spin - 1] == rows[row, spin]
                ordered &= not (tied and options[option, spin - 1] < options[option, spin])
            if not ordered:
                continue
            for spin in range(q):
                found[size, spin] = rows[row, spin] | options[option, spin]
            holds = len(excess) > 0
            for point in range(len(excess)):
                total = 0.0
                for spin in range(q):
                    g = excess[point, row, spin]
                    total += g * λ[int(g > 0), exponent(found[size, spin], mask[0], mask[1])]
                if not total < -TINY:
                    holds = False
                    break
            size += not holds
    return found[:size]
