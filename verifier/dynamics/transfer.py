"""The exact sum, cell by cell, over the colourings of the frontier up to a change of names.

A spin is *named* while a boundary edge still to come carries it. The sum over the cells to come does not
change when the other spins are permuted, so frontiers that differ by such a permutation share one total.
A row of labels stands for them all. The first labels are the boundary's spins, and the rest
count up in order of first appearance. A total is a row of 32-bit limbs, as long as it needs to be.
"""

import math

import numpy as np

from verifier.dynamics.order import frontier, narrow_order
from verifier.dynamics.system import System
from verifier.model.errors import Malformed
from verifier.model.kernels import kernel

MAX_WORK, MAX_STEP = 600_000_000, 20_000_000  # in terms with short totals: in all, and at one cell
STINT = 5_000_000  # between chances for an interrupt
BITS_PER_WORK = 1000
MAX_NAMES, MAX_WIDTH = 200, 40  # so that a label fits a byte
SCATTER = np.random.default_rng(0).integers(1 << 40, size=MAX_WIDTH)  # hashes a row


@kernel
def extend(
    rows: np.ndarray, ends: np.ndarray, stay: np.ndarray, live: np.ndarray, spare: int, hard: bool
) -> tuple[np.ndarray, np.ndarray]:
    """Give the next cell every spin. Returns the next rows, and the terms that lead to them.

    `ends` are the columns of its neighbours, or −1 − label for the boundary. `stay` are the columns to keep,
    with the cell's own last. live[0] marks the labels named before, and live[1] those named after. `spare`
    spins have no name. A term is (old row, new row, agreeing edges, −1), or, for all the unnamed spins
    that the old row lacks, ends with the number that it has.
    """
    width, names = rows.shape[1], live.shape[1]
    most = len(rows) * (live[0].sum() + min(spare, width + 1))
    terms, found = np.empty((most, 4), np.int32), np.empty((most, len(stay)), np.uint8)
    mask = 1
    while mask < 2 * most:
        mask = 2 * mask + 1
    slots = np.zeros(mask + 1, np.int32)
    row, renamed = np.empty(width + 1, np.int64), np.empty(names + width + 1, np.int64)
    around, count, size = np.empty(len(ends), np.int64), 0, 0
    for old in range(len(rows)):
        fresh = names
        for k in range(width):
            row[k] = rows[old, k]
            fresh = max(fresh, row[k] + 1)
        for k in range(len(ends)):
            around[k] = row[ends[k]] if ends[k] >= 0 else -1 - ends[k]
        for label in range(fresh + (fresh - names < spare)):
            agreeing = 0
            for k in range(len(ends)):
                agreeing += around[k] == label
            if (hard and agreeing) or (label < names and not live[0, label]):
                continue
            row[width], following, key = label, names, 0
            for k in range(fresh + 1):
                renamed[k] = k if k < names and live[1, k] else -1
            for k in range(len(stay)):
                before = np.uint8(row[np.uint8(stay[k])])
                if renamed[before] < 0:
                    renamed[before] = following
                    following += 1
                found[size, k] = renamed[before]
                key += renamed[before] * SCATTER[k]
            slot = key >> 8 & mask
            while slots[slot]:
                k = 0
                while k < len(stay) and found[slots[slot] - 1, k] == found[size, k]:
                    k += 1
                if k == len(stay):
                    break
                slot = (slot + 1) & mask
            if not slots[slot]:
                size += 1
                slots[slot] = size
            terms[count, 0], terms[count, 1], terms[count, 2] = old, slots[slot] - 1, agreeing
            terms[count, 3] = fresh - names if label == fresh else -1
            count += 1
    return found[:size], terms[:count]


@kernel
def add_product(total: np.ndarray, x: np.ndarray, factor: np.ndarray) -> None:
    """total += x·factor, in 32-bit limbs. A limb's product, with a limb and a carry, is below 2^64."""
    for j in range(len(factor)):
        if factor[j]:
            carry, k = np.uint64(0), j
            for i in range(len(x)):
                carry += np.uint64(x[i]) * np.uint64(factor[j]) + np.uint64(total[np.uint64(k)])
                total[np.uint64(k)], carry, k = np.uint32(carry), carry >> np.uint64(32), k + 1
            while carry:
                carry += np.uint64(total[k])
                total[k], carry, k = np.uint32(carry), carry >> np.uint64(32), k + 1


@kernel
def gather(totals: np.ndarray, terms: np.ndarray, size: int, weights: np.ndarray, spare: int) -> np.ndarray:
    """The next totals. Beyond a weight's limbs they take two for a number of spins, and one for the sum."""
    limbs = totals.shape[1]
    sums = np.zeros((size, limbs + weights.shape[1] + 3), np.uint32)
    scaled, ways = np.empty(limbs + 2, np.uint32), np.empty(2, np.uint32)
    for k in range(len(terms)):
        old, new, agreeing, used = terms[k, 0], terms[k, 1], terms[k, 2], terms[k, 3]
        if used < 0 or spare - used == 1:
            add_product(sums[new], totals[old], weights[agreeing])
        else:
            scaled[:], ways[0], ways[1] = 0, (spare - used) & 0xFFFFFFFF, (spare - used) >> 32
            add_product(scaled, totals[old], ways)
            add_product(sums[new], scaled, weights[agreeing])
    limbs = sums.shape[1]
    while limbs > 1 and not sums[:, limbs - 1].any():
        limbs -= 1
    return sums[:, :limbs].copy()


@kernel
def advance(
    t: int,
    front: np.ndarray,
    rows: np.ndarray,
    totals: np.ndarray,
    neighbours: np.ndarray,
    last: np.ndarray,
    live: np.ndarray,
    q: int,
    weights: np.ndarray,
    cost: np.ndarray,
) -> tuple[int, np.ndarray, np.ndarray, np.ndarray, float]:
    """Take cells from the t-th on, for a stint of work. A step too large for memory is infinite work."""
    n, degree = neighbours.shape
    ends, work = np.empty(degree, np.int64), 0.0
    while t < n and work < STINT:
        count, named = 0, live[t].sum()
        if len(rows) * min(q, named + len(front) + 1) * cost[t] > 2 * MAX_STEP:
            return t, front, rows, totals, np.inf
        for u in neighbours[t]:
            if u < t:
                ends[count] = np.searchsorted(front, u) if u >= 0 else u
                count += 1
        front = np.append(front, t)
        stay = np.flatnonzero(last[front] > t)
        rows, terms = extend(rows, ends[:count], stay, live[t : t + 2], q - named, not weights[1, 1].any())
        totals = gather(totals, terms, len(rows), weights[count], q - named)
        t, front, work = t + 1, front[stay], work + (len(terms) + 50) * cost[t]
    return t, front, rows, totals, work


@kernel
def prepare(ends: np.ndarray, rank: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The neighbours by their rank, with −1 − label for a boundary spin, and each label's last cell."""
    n = len(rank)
    spins, last_use = np.empty(MAX_NAMES + 1, np.int64), np.empty(MAX_NAMES + 1, np.int64)
    names = 0
    for t in range(n):
        for k, u in enumerate(ends[t]):
            if u < n:
                ends[t, k] = rank[u]
            elif u > n and names <= MAX_NAMES:
                label, spins[names] = 0, u
                while spins[label] != u:
                    label += 1
                ends[t, k], last_use[label], names = -1 - label, t, max(names, label + 1)
    return ends, last_use[:names]


@kernel
def expected_terms(widths: np.ndarray, inner: np.ndarray, live: np.ndarray, q: int, hard: bool) -> np.ndarray:
    """About how many terms each step has. At λ = 0 each edge in the frontier rules out a q-th of the rows."""
    terms = np.empty(len(widths))
    for t, width in enumerate(widths):
        named = live[t + 1].sum()
        rows = np.zeros(width + 1)  # by the number of unnamed spins in use
        rows[0] = 1
        for _ in range(width):
            for used in range(min(width, q - named), -1, -1):
                rows[used] = rows[used] * (named + used) + (rows[used - 1] if used else 0)
        terms[t] = rows.sum() * min(q, width + named) * ((1 - 1 / q) ** (inner[t] + 1) if hard else 1)
    return terms


def transfer(system: System, a: int, b: int) -> int:
    """Σ a^(monochromatic edges)·b^(other edges that are not free). Too much work is Malformed."""
    (n, degree), q, order = system.neighbours.shape, system.q, narrow_order(system)
    last, widths, inner = frontier(system.neighbours, order)
    widest, length = int(widths.max()), max(a, b).bit_length()
    too_large = Malformed(f"at q = {q}, {n:,} cells with a width of {widest} are too many for an exact count")
    neighbours, last_use = prepare(system.neighbours[order], np.argsort(order))
    if len(last_use) > MAX_NAMES:
        raise Malformed(f"boundary: an exact count takes at most {MAX_NAMES} different spins")
    if widest > MAX_WIDTH:
        raise too_large
    live = np.arange(n + 1)[:, None] <= last_use

    per_cell = len(system.edges) / n
    bits = math.log2(q) + math.log2(max(a, b)) * per_cell  # that a cell adds to a total
    dense = 1 + length * per_cell / 32 * (a.bit_count() + b.bit_count() > 2)  # limbs of a weight, not 0
    cost = 1 + np.arange(1, n + 1) * (bits * dense / BITS_PER_WORK)
    expected = expected_terms(widths, inner, live, q, not a) * cost
    if expected.sum() > MAX_WORK or expected.max() > MAX_STEP:
        raise too_large

    size, edges = length * degree // 32 + 1, range(degree + 1)
    powers = (a**m * b ** (e - m) if m <= e else 0 for e in edges for m in edges)
    table = np.frombuffer(b"".join(x.to_bytes(4 * size, "little") for x in powers), "<u4")
    weights = table.reshape(degree + 1, degree + 1, size)
    t, front, rows, totals = 0, np.zeros(0, np.int64), np.zeros((1, 0), np.uint8), np.ones((1, 1), np.uint32)
    spent = 0.0
    while t < n:
        t, front, rows, totals, work = advance(t, front, rows, totals, neighbours, last, live, q, weights, cost)
        if (spent := spent + work) > 2 * MAX_WORK:
            raise too_large
    return int.from_bytes(totals.astype("<u4").tobytes(), "little")
