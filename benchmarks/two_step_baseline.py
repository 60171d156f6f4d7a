"""The two-step baseline: the diamond window at q = 5 and λ = 0, in integers that round upward.

    python -m benchmarks.two_step_baseline

It knows one window, one q and one λ, and visits every boundary. Spins are 0 … 4 here, with 0 and 1 on s.
It uses three reductions. The spins 2 … 4 first appear in order. A state may borrow its mirror image's
proof. A lone boundary edge takes only spins that its cell still allows: otherwise it forbids nothing, and
the allowed set A is the sum over k in A of (A − k)/(|A| − 1), which convexity covers.
"""

import itertools
import json
import time
from fractions import Fraction
from pathlib import Path

import numpy as np
from numba import njit

Q, S = 5, 4096
PARAMETERS = Path(__file__).with_name("two-step-q5.json")
# Complex coordinates. f, then (child, its far cell, corner, low cell) on the left and right, then the top.
CELLS = [0, -1, -2, -1 + 1j, -1 - 1j, 1, 2, 1 + 1j, 1 - 1j, 1j, 2j]
STEPS, W = (1, 1j, -1, -1j), -1j


def connected(cells):
    seen = {0}
    for _ in cells:
        seen |= {c + d for c in seen for d in STEPS} & cells
    return seen == cells


def rim(state):
    return {c + d for c in state for d in STEPS} - state


def key(state):
    rows = [["#" if complex(x, y) in state else "." for x in range(-2, 3)] for y in (2, 1, 0, -1)]
    rows[2][2] = "f"
    return "/".join(map("".join, rows))


def child_weight(state, child, value):
    """A grandchild may be in state t unless t needs a cell known absent, or lacks one known present."""
    if child not in state:
        return 0
    absent = (rim(state) & set(CELLS)) | {0, W, child}
    present, total = state - absent, 0
    for d in STEPS:
        if child + d in present:
            no, yes = ({c for c in CELLS if child + d + c * d / 1j in known} for known in (absent, present))
            total += max(v for t, (v, edge) in value.items() if not t & no and not edge & yes)
    return total


def boundary(state):
    """Groups of cells sharing a spin, and table[cell, forbidden by groups] = list of final forbidden sets."""
    groups, lone = [], [0] * len(CELLS)
    for u in rim(state) - {W}:
        parts = [{d} for d in STEPS if u + d in state]
        for a, b in itertools.combinations(STEPS, 2):
            if a != -b and u + a in state and u + b in state:
                hit = [p for p in parts if p & {a, b}]
                parts = [p for p in parts if p not in hit] + [set().union(*hit)]
        for part in parts:
            cells = [CELLS.index(u + d) for d in part]
            if len(cells) == 1 and cells != [0]:
                lone[cells[0]] += 1
            else:
                groups.append(cells)
    table, sizes = np.zeros((len(CELLS), 32, 16), np.int64), np.ones((len(CELLS), 32), np.int64)
    for n, cell in enumerate(CELLS):
        for mask in range(32) if cell in state else ():
            masks = {mask | 1, mask | 2} if cell in (W - 1, W + 1) else {mask}
            for _ in range(lone[n]):
                masks = {m | 1 << k for m in masks for k in range(Q) if not m >> k & 1}
            sizes[n, mask], table[n, mask, : len(masks)] = len(masks), sorted(masks)
    rows = [((0,) * len(CELLS), 2)]
    for cells in groups:
        rows += [
            (tuple(m | 1 << k if n in cells else m for n, m in enumerate(row)), max(used, k + 1))
            for row, used in rows
            for k in range(min(used + 1, Q))
        ]
    return np.array(sorted({row for row, _ in rows})), table, sizes


@njit
def allowed(mask, k):
    return 1 - (mask >> k & 1)


@njit
def leaf(here, mask, a):
    """The ways to colour a leaf cell next to colour a."""
    if not here:
        return 1
    n = 0
    for k in range(Q):
        n += allowed(mask, k) * (k != a)
    return n


@njit
def half(row, table, sizes, here, n):
    """K[option, a, b]: ways to colour one side with its child = a, next to the top child = b.
    M[option, j, b]: the same, summed over a != j."""
    count = sizes[n, row[n]] * sizes[n + 1, row[n + 1]] * sizes[n + 2, row[n + 2]] * sizes[n + 3, row[n + 3]]
    K, M = np.zeros((count, Q, Q), np.int64), np.zeros((count, Q, Q), np.int64)
    m = np.zeros(4, np.int64)
    for o in range(count):
        rest = o
        for t in range(4):
            m[t] = table[n + t, row[n + t], rest % sizes[n + t, row[n + t]]]
            rest //= sizes[n + t, row[n + t]]
        for a in range(Q if here[n] else 1):
            h = allowed(m[0], a) * leaf(here[n + 1], m[1], a) * leaf(here[n + 3], m[3], a)
            for b in range(Q):
                K[o, a, b] = h * leaf(here[n + 2], m[2] | here[n] << a | here[9] << b, -1)
                for j in range(Q):
                    if j != a or not here[n]:
                        M[o, j, b] += K[o, a, b]
    return K, M


@njit(error_model="numpy")
def product(y, sz, big, beta, s):
    """An upper bound on S * P(y, sz / S, big). With beta, s < 2^16 and |y|, big < 2^23, nothing overflows."""
    assert big > 0
    t = beta * y + sz - s * big
    if t <= 0:
        return s * y
    assert t < 1 << 36
    u = np.int64(np.uint64(t << 20) // np.uint64(4 * beta * big)) + 1
    assert u < 1 << 26
    return s * y + (t * u >> 20) + 1


@njit(error_model="numpy")
def check(rows, table, sizes, here, weight, inner, outer):
    """The largest S*N/D, as a rounded-up integer over 2^10, and the number of boundaries."""
    worst, count = 0, 0
    h, c, p = np.zeros(Q, np.int64), np.zeros(Q, np.int64), np.zeros((3, Q), np.int64)
    for row in rows:
        KL, ML = half(row, table, sizes, here, 1)
        KR, MR = half(row, table, sizes, here, 5)
        for top in table[9, row[9], : sizes[9, row[9]]]:
            for far in table[10, row[10], : sizes[10, row[10]]]:
                for b in range(Q):
                    h[b] = allowed(top, b) * leaf(here[10], far, b) if here[9] else b == 0
                for left in range(len(KL)):
                    for right in range(len(KR)):
                        y2 = y = r = 0
                        for j in range(Q):
                            cj = 0
                            p[2] = 0
                            for b in range(Q):
                                hb = h[b] * (b != j or not here[9])
                                p[1, b] = ML[left, j, b] * h[b] * MR[right, 0, b]
                                cj += ML[left, j, b] * hb * MR[right, j, b]
                                for a in range(Q):
                                    p[2, a] += ML[left, j, b] * hb * KR[right, a, b]
                            c[j] = cj = cj * allowed(row[0], j)
                            if j == 0:
                                p[0] = 0
                                for b in range(1 if here[9] else 0, Q):
                                    for a in range(Q):
                                        p[0, a] += KL[left, a, b] * h[b] * MR[right, 0, b]
                                continue
                            for i in range(3):
                                if weight[i]:
                                    total, k = p[i, 0] + p[i, 1] + p[i, 2] + p[i, 3] + p[i, 4], int(j > 1)
                                    y += weight[i] * max(
                                        product(cj, S * p[i, 0], total - p[i, j], inner[i, k, 0, 0], inner[i, k, 0, 1]),
                                        product(cj, S * p[i, j], total - p[i, 0], inner[i, k, 1, 0], inner[i, k, 1, 1]),
                                    )
                            if j == 1:
                                y2 = y
                            else:
                                r += cj
                        x, d = c[0] - c[1], c[0] + r
                        assert d > 0
                        n = y2 // S + 1 + product(x, y // S + 1, c[1] + r, outer[0], outer[1]) + outer[2] * x
                        if n << 10 > worst * d:
                            worst = (n << 10) // d + 1
                            assert worst < 1 << 32
                        count += 1
    return worst, count


def measure(claim=Fraction(928, 1000)):
    """Checks ρ² ≤ claim, and returns the seconds taken, compiling included."""
    cert = json.loads(PARAMETERS.read_text())
    assert (cert["q"], cert["lambda"], cert["scale"]) == (Q, 0, S)
    choices = (frozenset(itertools.compress(CELLS, (1, *bits))) for bits in itertools.product((0, 1), repeat=10))
    states = [t for t in choices if connected(t)]
    value = {t: (cert["states"][key(t)]["value"], rim(t)) for t in states}
    began, total, ratios, gap = time.time(), 0, [], 0
    for t in states:
        entry, image = cert["states"][key(t)], frozenset(-c.conjugate() for c in t)
        assert 0 < entry["value"] == value[image][0] <= S
        if "mirror" in entry:
            assert "mirror" not in cert["states"][key(image)]
            continue
        weight = np.array([child_weight(t, c, value) for c in (-1, 1j, 1)])
        inner = np.array([c or [[[1, 0]] * 2] * 2 for c in entry["inner"]])
        outer = np.array(entry["outer"] + [entry["kappa"]])
        assert inner.dtype == outer.dtype == np.int64 and inner.shape == (3, 2, 2, 2)
        assert inner[..., 0].min() > 0 < outer[0] and all(a.min() >= 0 and a.max() < 1 << 16 for a in (inner, outer))
        worst, count = check(*boundary(t), np.array([int(c in t) for c in CELLS]), weight, inner, outer)
        ratios.append((Fraction(worst, entry["value"] << 10), key(t)))
        total += count
        if weight.any():
            gap = max(gap, abs(ratios[-1][0] - entry["ratio"]))
    ratio, where = max(ratios)
    assert ratio <= claim < 1
    print(f"baseline: {total:,} boundaries, ρ² ≤ {float(ratio):.6f} at {where}, {gap:.0e} from the stored ratios")
    return time.time() - began


if __name__ == "__main__":
    print(f"{measure():.1f} s")
