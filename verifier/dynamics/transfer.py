"""The exact sum, cell by cell, over the colourings of the frontier up to a change of names.

A spin is *named* while a boundary edge still to come carries it. The sum over the cells to come does not
change when the other spins are permuted, so frontiers that differ by such a permutation share one total.
A row of labels stands for them all. Labels below `len(named)` are the boundary's spins, and the rest
count up in order of first appearance. Totals are integers of any length; machine integers only index.
"""

import math
from functools import cache

import numpy as np
from gmpy2 import mpz

from verifier.dynamics.order import frontier, narrow_order
from verifier.dynamics.system import System
from verifier.model.errors import Malformed
from verifier.model.kernels import kernel

MAX_WORK = 400_000_000  # in products of short integers
MAX_TERMS = 20_000_000  # at one cell
BITS_PER_WORK = 1500
MAX_LABELS, MAX_WIDTH = 255, 40


@kernel
def extend(
    rows: np.ndarray, ends: np.ndarray, stay: np.ndarray, live: np.ndarray, spare: int, hard: bool
) -> tuple[np.ndarray, np.ndarray]:
    """Give the next cell every spin. Returns the next rows, and terms (old row, new row, weight's index).

    `ends` are the columns of its neighbours, or −1 − label for the boundary. `stay` are the columns to keep,
    with the cell's own last. live[0] marks the labels named before, and live[1] those named after. `spare`
    spins have no name. A weight's index is agreeing edges + (len(ends) + 1)·(0, or 1 + unnamed spins in use).
    """
    width, names = rows.shape[1], live.shape[1]
    most = len(rows) * (live[0].sum() + min(spare, width + 1))
    terms, found = np.empty((3, most), np.int32), np.empty((most, len(stay)), np.uint8)
    mask = 1
    while mask < 2 * most:
        mask = 2 * mask + 1
    slots = np.zeros(mask + 1, np.int32)
    row, renamed = np.empty(width + 1, np.int64), np.empty(names + width + 1, np.int64)
    count = size = 0
    for old in range(len(rows)):
        fresh = names
        for k in range(width):
            row[k] = rows[old, k]
            fresh = max(fresh, row[k] + 1)
        for label in range(fresh + (fresh - names < spare)):
            agreeing = 0
            for end in ends:
                agreeing += (row[end] if end >= 0 else -1 - end) == label
            if (hard and agreeing) or (label < names and not live[0, label]):
                continue
            row[width], following, key = label, names, 0
            for k in range(fresh + 1):
                renamed[k] = k if k < names and live[1, k] else -1
            for k in range(len(stay)):
                if renamed[row[stay[k]]] < 0:
                    renamed[row[stay[k]]] = following
                    following += 1
                found[size, k] = renamed[row[stay[k]]]
                key = (key + found[size, k]) * 1_000_003 & 0xFFFFFFFFFF
            slot = (key ^ key >> 17) & mask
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
            terms[0, count], terms[1, count] = old, slots[slot] - 1
            terms[2, count] = agreeing + (len(ends) + 1) * (1 + fresh - names if label == fresh else 0)
            count += 1
    return found[:size], terms[:, :count]


@cache
def row_count(width: int, named: int, spare: int) -> float:
    if not width:
        return 1.0
    return named * row_count(width - 1, named, spare) + (spare and row_count(width - 1, named + 1, spare - 1))


def transfer(system: System, a: int, b: int) -> int:
    """Σ a^(monochromatic edges)·b^(other edges that are not free). Too much work is Malformed."""
    n, q, order = len(system), system.q, narrow_order(system)
    last, widths, inner = frontier(system.neighbours, order)
    widest = int(widths.max())
    too_wide = Malformed(
        f"the region is too large for an exact count at q = {q}: its width is {widest} cells"
    )
    if widest > MAX_WIDTH:
        raise too_wide
    neighbours = system.reordered(order).neighbours.tolist()
    last_use = {u: t for t, ring in enumerate(neighbours) for u in ring if u > n}
    label = {u: k for k, u in enumerate(last_use)}
    if len(label) + widest >= MAX_LABELS:
        raise Malformed(
            f"boundary: an exact count takes at most {MAX_LABELS - MAX_WIDTH - 1} different spins"
        )
    live = np.arange(n + 1)[:, None] <= np.array(list(last_use.values()), np.int64)
    named = live.sum(axis=1).tolist()

    bits = math.log2(q) + math.log2(max(a, b)) * len(system.edges) / n  # that a cell adds to a total
    cost = (1 + bits * np.arange(n) / BITS_PER_WORK) * (1 + math.log2(max(a, b)) / 400) ** 0.5
    expected = np.array([row_count(w, k, q - k) for w, k in zip(widths.tolist(), named[1:], strict=True)])
    expected *= np.minimum(q, widths + named[1:]) * (1 if a else (1 - 1 / q) ** (inner + 1))
    if expected @ cost > MAX_WORK or (expected * cost).max() > 2 * MAX_TERMS:
        raise too_wide

    number = mpz if bits * n > 2000 else int  # GMP is the faster on long integers

    @cache
    def weights(edges: int, spare: int) -> np.ndarray:
        powers = [number(a) ** m * number(b) ** (edges - m) for m in range(edges + 1)]
        return np.array(
            [ways * x for ways in (1, *range(spare, spare - widest - 1, -1)) for x in powers], object
        )

    rows, totals, work = np.zeros((1, 0), np.uint8), np.ones(1, object), 0.0
    front: list[int] = []
    for t, ring in enumerate(neighbours):
        ends = [front.index(u) if u < t else -1 - label[u] for u in ring if u < t or u > n]
        front.append(t)
        stay = [k for k, u in enumerate(front) if last[u] > t]
        front, spare = [front[k] for k in stay], q - named[t]
        if work > 2 * MAX_WORK or len(rows) * min(q, named[t] + widest + 1) > 2 * MAX_TERMS:
            raise too_wide
        rows, (old, new, index) = extend(
            rows, np.array(ends, np.int64), np.array(stay, np.int64), live[t : t + 2], spare, not a
        )
        terms, totals = totals[old] * weights(len(ends), spare)[index], np.zeros(len(rows), object)
        np.add.at(totals, new, terms)
        work += len(terms) * cost[t]
    return int(totals.sum())
