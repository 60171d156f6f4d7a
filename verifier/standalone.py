"""A second checker of mixing certificates, written from docs/certificate-format.md alone.

Usage: python standalone.py [--json] [--part I/N] FILE...
Exit status: 0 verified, 1 rejected, 2 malformed, 3 unfinished. Every number is an integer or a fraction.
"""

# ruff: noqa: B905  (zip has no `strict` in Python 3.9)
from __future__ import annotations

import argparse
import json
import re
import struct
import sys
from collections import namedtuple
from collections.abc import Callable, Sequence
from contextlib import suppress
from fractions import Fraction
from functools import cache, lru_cache, partial
from itertools import product, zip_longest
from math import ceil, comb, floor, lcm
from operator import add, mul, sub
from typing import Any

Point = tuple[int, ...]
Rows = tuple[int, ...]
Pattern = namedtuple("Pattern", "w f present absent")
MAX_BYTES = 64 * 2**20
FIELD, HARD = 5, 16  # a cell's field counts its at most 12 edges of one spin, plus HARD if the spin is barred
NAMED = {  # periods, then each site followed by its steps
    "square": "1,0 0,1; 0,0 0,1 1,0 0,-1 -1,0",
    "triangular": "1,0 0,1; 0,0 0,1 1,1 1,0 0,-1 -1,-1 -1,0",
    "honeycomb": "1,2 2,1; 0,0 1,1 0,-1 -1,0; 1,1 0,1 1,0 -1,-1",
    "kagome": "2,0 0,2; 0,0 0,1 1,0 0,-1 -1,0; 1,0 1,1 1,0 -1,-1 -1,0; 0,1 0,1 1,1 0,-1 -1,-1",
    "cubic": "1,0,0 0,1,0 0,0,1; 0,0,0 1,0,0 -1,0,0 0,1,0 0,-1,0 0,0,1 0,0,-1",
}


# ---- Refusals and syntax
class Refusal(Exception):
    """Raised with a status and its reason."""


def need(condition: object, reason: str, status: str = "rejected") -> None:
    if not condition:
        raise Refusal(status, reason)


form = partial(need, status="malformed")


def within(place: str, action: Callable[..., Any], *arguments: Any) -> Any:
    try:
        return action(*arguments)
    except Refusal as refusal:
        raise Refusal(refusal.args[0], f"{place}: {refusal.args[1]}") from None


def json_object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    form(len({typed(key, str) for key, _ in pairs}) == len(pairs), "a key is repeated")
    return dict(pairs)


def typed(x: Any, kind: type, least: int = 0, most: int = MAX_BYTES) -> Any:
    """x, if it has that type, and its value or length is in that range. No caller asks for a float."""
    form(type(x) is kind, f"expected {kind.__name__}, found {type(x).__name__}")
    size = x if isinstance(x, int) else len(x)
    form(least <= size <= most, f"a value or length ({kind.__name__}) is outside {least} to {most}")
    form(kind is not str or x.isprintable(), "a string is not printable")
    return x


def fields(x: Any, names: str) -> list[Any]:
    form(set(typed(x, dict)) == set(names.split()), f"expected fields {names.split()}, not {[*x]!s:.99}")
    return [x[name] for name in names.split()]


def number(x: Any) -> Fraction:
    shape = r" *[+-]?(\d+/0*[1-9]\d*|\d+(\.\d*)?|\.\d+) *"
    form(re.fullmatch(shape, typed(x, str, 0, 4000), re.ASCII), f"{x!r:.40} is not a number")
    return Fraction(x)


def interval(x: Any) -> tuple[Fraction, Fraction]:
    a, b = map(number, typed(x, list, 2, 2))
    form(0 <= a <= b <= 1, "an interval [a, b] needs 0 <= a <= b <= 1")
    return a, b


def points(x: Any, d: int, least: int = 0, most: int = 400) -> list[Point]:
    lists = [typed(p, list, d, d) for p in typed(x, list, least, most)]
    return [tuple(typed(c, int, -9999, 9999) for c in p) for p in lists]


# ---- Polynomials: lists from the constant term up, or packed as their value at 2^width
def pack(digits: Sequence[int], width: int) -> int:
    return sum(x << width * i for i, x in enumerate(digits))


def unpack(packed: int, width: int, count: int) -> Sequence[int]:
    if width == 32:  # the same, faster
        return struct.unpack(f"<{count}I", packed.to_bytes(4 * count, "little"))
    mask = (1 << width) - 1
    return [packed >> at & mask for at in range(0, width * count, width)]


def evaluate(poly: Sequence[Any], x: Fraction) -> Fraction:
    return sum((c * x**i for i, c in enumerate(poly) if c), Fraction(0))


def trim(poly: Sequence[Any]) -> list[Fraction]:
    return [Fraction(c) for c in poly[: max((i + 1 for i, c in enumerate(poly) if c), default=0)]]


def divide(poly: Sequence[Any], divisor: list[Fraction]) -> tuple[list[Fraction], list[Fraction]]:
    quotient, rest = list[Fraction](), trim(poly)
    while len(rest) >= len(divisor):
        quotient.insert(0, rest.pop() / divisor[-1])
        for i, c in enumerate(divisor[:-1], len(rest) + 1 - len(divisor)):
            rest[i] -= quotient[0] * c
    return quotient, trim(rest)


def odd_part(poly: list[Fraction]) -> list[Fraction]:
    """The polynomial with every square factor divided out."""
    common, rest = poly, [i * c for i, c in enumerate(poly)][1:]
    while rest:
        common, rest = rest, divide(common, rest)[1]
    return divide(divide(poly, common)[0], odd_part(common))[0] if len(common) > 1 else poly


@lru_cache(4096)
def bernstein(n: int, a: Fraction, b: Fraction) -> list[Sequence[int]]:
    """The matrix from a polynomial p of degree n to its control points on [a, b], up to a positive factor.

    Those are the coefficients of (1 + t)^n·p((a + bt)/(1 + t)). The two ends have the signs of p(a), p(b).
    """
    d = lcm(a.denominator, b.denominator)
    width = ((2 * d) ** n).bit_length()
    top, bottom = pack([int(a * d), int(b * d)], width), pack([d, d], width)
    return list(zip(*(unpack(top**i * bottom ** (n - i), width, n + 1) for i in range(n + 1))))


def nonnegative(poly: list[Any], a: Fraction, b: Fraction) -> bool:
    """Decide whether poly >= 0 on [a, b]. Once the squares are gone it cannot touch 0, so bisection ends."""
    pieces = [(poly, a, b, 0)]
    while pieces:
        poly, a, b, depth = pieces.pop()
        control = [sum(map(mul, poly, row)) for row in bernstein(len(poly) - 1, a, b)]
        if control[0] < 0 or control[-1] < 0:
            return False
        if min(control) < 0:
            poly = odd_part(trim(poly)) if depth == 8 else poly
            pieces += [(poly, (a + b) / 2, b, depth + 1), (poly, a, (a + b) / 2, depth + 1)]
    return True


# ---- Lattices
def det(m: Sequence[Point]) -> int:
    minors = ([row[:j] + row[j + 1 :] for row in m[1:]] for j in range(len(m)))
    return sum((-1) ** j * m[0][j] * det(minor) for j, minor in enumerate(minors)) if m else 1


class Lattice:
    def __init__(self, raw: Any, name: str) -> None:
        periods, sites, planar, symmetries = fields(raw, "periods sites planar symmetries")
        self.d = d = len(typed(periods, list, 1, 3))
        self.periods, self.planar = points(periods, d), typed(planar, bool)
        form(det(self.periods), "the periods are dependent")
        self.residue, self.carry = cache(self._residue), cache(self._carry)
        pairs = [fields(site, "cell steps") for site in typed(sites, list, 1, 64)]
        self.sites = {points([cell], d)[0]: points(steps, d, 2, 12) for cell, steps in pairs}
        self.steps = {self.residue(cell): steps for cell, steps in self.sites.items()}
        form(len(self.steps) == len(pairs), "two sites differ by periods")
        form(all(len(set(s) - {(0,) * d}) == len(s) for s in self.sites.values()), "a step is 0 or repeated")
        self.degree = max(map(len, self.sites.values()))
        self.edges = [(w, f) for f in self.sites for w in self.neighbours(f)]
        form(all(f in self.neighbours(w) for w, f in self.edges), "an edge has no reverse")
        if self.planar:
            faces = sum(Fraction(1, self.face_length(w, f)) for w, f in self.edges)
            form(d == 2 and len(pairs) - len(self.edges) // 2 + faces == 0, "it is not planar")
        self.matrices = [tuple(points(m, d, d, d)) for m in typed(symmetries, list, 0, 48)]
        for m in self.matrices:
            form(any(self.carry(m, self.edges[0][1], site) for site in self.sites), f"{m} is no symmetry")
        if name in NAMED:
            rows = [[tuple(map(int, p.split(","))) for p in row.split()] for row in NAMED[name].split(";")]
            same = {c: set(s) for c, s in self.sites.items()} == {row[0]: set(row[1:]) for row in rows[1:]}
            form(same and self.periods == rows[0], f"this is not the {name} lattice")

    def _residue(self, p: Point) -> Point:
        """The point modulo the periods, by Cramer's rule."""
        m = self.periods
        return tuple(det([*m[:i], p, *m[i + 1 :]]) % det(m) for i in range(self.d))

    def neighbours(self, p: Point) -> list[Point]:
        return [tuple(map(add, p, step)) for step in self.steps.get(self.residue(p), ())]

    def after(self, w: Point, f: Point) -> list[Point]:
        ring = self.neighbours(f)
        return ring[ring.index(w) + 1 :] + ring[: ring.index(w)]

    def face_length(self, w: Point, f: Point) -> int:
        """Walk to the first translate of the edge. Unless that is the edge itself, the walk never returns."""
        u, v, length = f, self.after(w, f)[0], 1
        while self.residue(v) != self.residue(f) or list(map(sub, v, u)) != list(map(sub, f, w)):
            u, v, length = v, self.after(u, v)[0], length + 1
        form(v == f, "a face does not close")
        return length

    def _carry(self, m: tuple[Point, ...], source: Point, target: Point) -> Any:
        """The map p -> Mp + t that takes source to target, or None if it is not a symmetry."""
        move = cache(lambda p: tuple(t + sum(map(mul, r, map(sub, p, source))) for r, t in zip(m, target)))
        periodic = not any(any(self.residue(tuple(sum(map(mul, r, p)) for r in m))) for p in self.periods)
        rings = [(list(map(move, self.neighbours(c))), self.neighbours(move(c))) for c in self.sites]
        onto = abs(det(m)) == 1 and periodic and all(set(x) == set(y) for x, y in rings)
        kept = (all(x[::way] in [y[i:] + y[:i] for i in range(len(y))] for x, y in rings) for way in (1, -1))
        return move if onto and (not self.planar or any(kept)) else None

    def cells(self, raw: Any) -> list[Point]:
        cells = points(raw, self.d)
        form(len(set(filter(self.neighbours, cells))) == len(cells), "a point is repeated or is not a cell")
        return cells

    def edge(self, raw: Any) -> tuple[Point, Point]:
        w, f = self.cells(typed(raw, list, 2, 2))
        form(w in self.neighbours(f), "the cells of the edge are not neighbours")
        return w, f


# ---- Windows and their weights
class Window:
    """The boundaries of a window, for a lemma (plan None), an only plan (0) or the n-th of two.

    A boundary is one integer for each spin 0 … q, its row. The low bits have a field for each cell, and are
    all that the weights depend on. The high bits count the groups of each kind that have that spin. So
    exchanging like groups changes nothing, and sorting the rows 3 … q undoes any permutation of those spins.
    """

    def __init__(self, band: Band, w: Point, cells: list[Point], hard: bool, plan: int | None) -> None:
        lattice, q, f = band.lattice, band.q, cells[0]
        self.q, self.cells, index = q, cells, {c: i for i, c in enumerate(cells)}
        self.links = [[index[u] for u in lattice.neighbours(c) if u in index] for c in cells]
        first, last, groups = lattice.after(f, w)[0], lattice.after(f, w)[-1], []
        for u in sorted({u for c in cells for u in lattice.neighbours(c)} - set(cells)):
            runs: list[list[Point]] = [[]]
            for c in lattice.neighbours(u):
                inside = c in index and (u, c) != (w, f)
                runs[-1] += [c] if inside else []
                runs += [] if inside and lattice.planar else [[]]
            runs[0] += runs.pop() if len(runs) > 1 else []  # the order is cyclic
            for run in filter(None, runs):
                spins = range(q + 1)
                if u == w and plan and (first in run or last in run):
                    spins = range(plan, plan + 1) if first in run else range(3 - plan, 4 - plan)
                elif u == w and (plan is not None or not lattice.planar or first in run or last in run):
                    spins = range(1, 3)
                lone = len(run) == 1 and 0 in spins and (plan is None or run != [f])
                groups.append(([index[c] for c in run], range(1, q + 1) if lone else spins, lone))
        lones = [run for run, _, lone in groups if lone]
        self.groups = [(run, spins, hard and lone and lones.count(run) < q) for run, spins, lone in groups]

    def moves(self, start: int) -> list[Any]:
        """How boundaries grow with the window. A cell not yet in it acts as a group with a spin from 1 … q.

        The move n tests the first n cells. Any other turns a group of one kind into another, where a kind is
        what the group adds to its row. The old kind is 0 when a group appears, the new when a cell joins.
        """
        size, kinds, moves = len(self.cells), dict[Any, int](), list[Any]()
        groups = [(size, *g) for g in self.groups]
        groups += [(i, link, range(1, self.q + 1), False) for i, link in enumerate(self.links)]
        before = [0] * len(groups)
        for n in range(start, size + 1):
            step = []
            for g, (joins, run, spins, hard) in enumerate(groups):
                low = sum((HARD if hard else 1) << FIELD * i for i in run if i < n <= joins)
                new = low and low + (1 << FIELD * (size + kinds.setdefault((low, spins), len(kinds))))
                step += [(before[g], new, spins, hard)] if new != before[g] else []
                before[g] = new
            moves += [*sorted(step, key=lambda move: (move[0] == 0, move[1] != 0)), n]
        return moves

    def search(self, start: int, holds: Callable[[int, Rows], bool]) -> None:
        """Refuse unless the inequality holds on every boundary of the whole window.

        Condition on the spin of the last cell: the weights become a non-negative, non-zero combination of
        those of the window without that cell. Both inequalities are convex and homogeneous in the weights.
        So a boundary can fail only if it extends a failure of the smaller window, and we follow only those.
        """
        moves, low, holds = self.moves(start), (1 << FIELD * len(self.cells)) - 1, lru_cache(2**18)(holds)
        stack, seen = [(0, (0,) * (self.q + 1))], set()
        while stack:
            at, rows = stack.pop()
            if isinstance(moves[at], int):
                effect = [row & low for row in rows]
                if not holds(moves[at], (*effect[1:3], *sorted(effect[3:]))):
                    if at + 1 == len(moves):
                        raise Refusal("rejected", f"the inequality is not met where {self.describe(rows)}")
                    stack.append((at + 1, rows))
                continue
            old, new, spins, hard = moves[at]
            count = 15 << (old or new).bit_length() - 1  # selects the count of that kind
            for s in spins:
                if (rows[s] & count) if old else not (hard and rows[s] & count):
                    grown = [*rows[:s], rows[s] - old + new, *rows[s + 1 :]]
                    if (node := (at + 1, (*grown[:3], *sorted(grown[3:])))) not in seen:
                        seen.add(node)
                        stack.append(node)
            if len(seen) > 2**22:  # forgetting only repeats work
                seen.clear()

    def describe(self, rows: Rows) -> str:
        counts = [[sum(divmod(row >> FIELD * i & 31, HARD)) for row in rows] for i in range(len(self.cells))]
        spins = [[s for s, count in enumerate(cell) for _ in range(count)] for cell in counts]
        return ", ".join(f"{cell} sees {s}" for cell, s in zip(self.cells, spins))


def weigher(links: list[list[int]], shift: int, start: int = 1, base: Any = None) -> Any:
    """A function from n and the rows 1 … q to the weights c_1 … c_q of the first n cells, at λ = 2^shift.

    It sums over the spin of the last cell until `start` cells are left, where `base` may give other weights.
    """
    bonds = [sum(1 << FIELD * j for j in link if j < i) for i, link in enumerate(links)]

    @lru_cache(2**15)
    def in_order(n: int, rows: Rows) -> list[int]:
        if n == start:
            return base(rows) if base else [1 << shift * row if row < HARD else 0 for row in rows]
        at = FIELD * (n - 1)
        inner, total = [row & (1 << at) - 1 for row in rows], [0] * len(rows)
        for s, row in enumerate(rows):
            if row >> at < HARD:
                part = weights(n - 1, [*inner[:s], inner[s] + bonds[n - 1], *inner[s + 1 :]])
                total = [x + (y << shift * (row >> at)) for x, y in zip(total, part)]
        return total

    def weights(n: int, rows: Sequence[int]) -> list[int]:
        rest = sorted(rows[2:])
        found = in_order(n, (rows[0], rows[1], *rest))
        return found[:2] + [found[2 + rest.index(row)] for row in rows[2:]]

    return weights


# ---- The two inequalities
def check_lemma(band: Band, window: Window, m: Fraction) -> None:
    """(1 - λ)·c_1 <= m·((1 + λ)·c_1 + r) on every boundary."""
    width = max(32, (band.q ** len(window.cells)).bit_length())  # a coefficient counts configurations
    weights, u, v = weigher(window.links, width), m.numerator, m.denominator

    def holds(n: int, rows: Rows) -> bool:
        c = weights(n, rows)
        c1, r = (unpack(x, width, max(c).bit_length() // width + 2) for x in (c[0], sum(c[2:])))
        slack = [(u - v) * x + (u + v) * y + u * z for x, y, z in zip(c1, [0, *c1], r)]
        return nonnegative(slack, band.a, band.b)

    window.search(1, holds)


@lru_cache(2**16)
def power(i: int, a: Fraction, b: Fraction, unit: int) -> tuple[list[int], list[int]]:
    """The control points of a cubic below unit·λ^i on [a, b], and of one above.

    In x = (λ - a)/(b - a) the power has no negative coefficient. Drop those after x³, or add them to x³.
    """
    taylor = [unit * comb(i, m) * a ** max(i - m, 0) * (b - a) ** m for m in range(4)]
    below = [sum(map(mul, taylor, row)) for row in bernstein(3, Fraction(0), Fraction(1))]
    return [floor(x) for x in below], [ceil(x) for x in [*below[:3], unit * b**i]]


def majorant(degree: int, width: int, a: Fraction, b: Fraction, unit: int, forms: list[list[Any]]) -> Any:
    """A function from four weights to the control points of a cubic above unit² times each form on [a, b].

    A form lists the coefficients of 1, λ, λ² times each weight. The weights arrive as their coefficients, in
    order of degree. None is negative, so it is enough to bound each power of λ in the right direction.
    """
    whole, size = [[ceil(unit * c) for c in f] for f in forms], 4 * len(forms)
    wide = width + (64 * unit * max(abs(c) for f in whole for c in f)).bit_length() + 1  # so nothing carries
    bounds = [[pack(x, wide) for x in power(i, a, b, unit)] for i in range(degree + 3)]
    columns = [
        pack([sum(c * bounds[i + e][c > 0] for e, c in enumerate(f[m : m + 3])) for f in whole], 4 * wide)
        for i, m in product(range(degree + 1), (0, 3, 6, 9))
    ]
    half, bias = 1 << wide - 1, pack([1 << wide - 1] * size, wide)
    return lambda weights: [x - half for x in unpack(sum(map(mul, weights, columns), bias), wide, size)]


def check_plan(band: Band, window: Window, v: Fraction, W: list[Fraction], inner: Any, outer: Any) -> None:
    """N <= ρ²·v·D on every boundary. The window starts f, e_1 … e_k.

    Each P is l + max(0, u)²/m for linear forms l, u and m. That is convex and homogeneous, and grows with l,
    u and -m. So on a piece of the band it is at most the cubic made of its values at their control points.
    """
    q, k, links, lanes = band.q, len(W), window.links, [i for i, weight in enumerate(W) if weight]
    width, nil = max(32, (q ** len(links)).bit_length()), [0, 0, 0]
    shift, orders = 4 * k * width, [[i, *range(1, i), *range(i + 1, k + 1)] for i in range(1, k + 1)]
    with_f = weigher(links[: k + 1], shift)
    without_f = [weigher([[o.index(u) for u in links[e] if u in o] for e in o], shift) for o in orders]

    def base(rows: Rows) -> list[int]:
        """Blocks of k interleaved lanes: (c_1, c_2, r), then for each j (c_j, p_1, p_j, rest) in lane i."""
        c = with_f(k + 1, rows)
        blocks = [pack([c[0], c[1], sum(c[2:])], k * width)] + [0] * (q - 1)
        for i, order in enumerate(orders):
            own = [pack([row >> FIELD * e & 31 for e in order], FIELD) for row in rows]
            own[0] += pack([0] * (i + 1) + [1] * (k - i - 1), FIELD)
            for j in range(1, q):
                p = without_f[i](k, [*own[:j], own[j] + pack([0] + [1] * i, FIELD), *own[j + 1 :]])
                blocks[j] += pack([c[j], p[0], p[j], sum(p) - p[0] - p[j]], k * width) << i * width
        return blocks

    def split(scale: Any, beta: Fraction, s: Fraction, *forms: list[Any]) -> Any:
        """The forms l, u and -m of scale·P(y, z, Z)."""
        terms = [(s * y, beta * y + z - s * Z, -4 * beta * Z) for y, z, Z in zip(*forms)]
        return [[scale * c for c in f] for f in zip(*terms)]

    def terms(i: int, way: int, beta: Fraction, s: Fraction, t: Fraction) -> Any:
        """The term of Y_j for a = 1 (way 1), or for a = j (way -1), where p_a and p_b change places."""
        z, Z = [[1, -1, 0], nil][::way], [[1, 1 + 2 * t, 0], [0, -2 * t - t * t, -t * t]][::way]
        return split(W[i], beta, s, [1] + [0] * 11, sum(z, nil) + nil, sum(Z, nil) + [1, -t * t, 0])

    x, D, E = [1, 0, 0, -1, 0, 0, 0, 0, 0], [1, 0, 0, 0, 1, 0, 1, 0, 0], [0, 1, 0, 1, 0, 0, 1, 0, 0]
    last = split(1, outer[0], outer[1], x, 3 * nil, E)
    last.append([outer[2] * x - band.rate**2 * v * D for x, D in zip(x, D)])
    first = [[terms(i, 1, *inner[i][j][0]) + terms(i, -1, *inner[i][j][1]) for i in lanes] for j in (0, 1)]
    weights = weigher(links, shift, k + 1, base)

    @lru_cache(1024)
    def majorants(a: Fraction, b: Fraction, depth: int) -> Any:
        bound = partial(majorant, band.lattice.degree * len(links), width, a, b, 2 ** (24 + 4 * depth))
        return bound(last), [list(map(bound, forms)) for forms in first]

    def P(f: list[int], at: int, z: int = 0) -> int:
        u = f[at + 4] + z
        return f[at] - u * u // f[at + 8] if u > 0 else f[at]  # rounded up

    def holds(n: int, rows: Rows, a: Fraction = band.a, b: Fraction = band.b, depth: int = 0) -> bool:
        bound, bounds = majorants(a, b, depth)
        digits = [unpack(x, width, x.bit_length() // width + 1) for x in weights(n, rows)]
        f = bound(digits[0][::k])
        found = [[g(digits[j][i::k]) for i, g in zip(lanes, bounds[j > 1])] for j in range(1, q)]
        if max(f[8:12]) < 0 and all(max(g[8:12] + g[20:]) < 0 for gs in found for g in gs):  # E, Z_a > 0
            Y = [[sum([max(P(g, m), P(g, m + 12)) for g in gs]) for gs in found] for m in range(4)]
            G = [y[0] + P(f, m, sum(y)) for m, y in enumerate(Y)]  # N = (1 - λ)·G + κx
            ratios = (1 - a).as_integer_ratio(), (1 - b).as_integer_ratio()
            left, right = ([-top * g // bottom - h for g, h in zip(G, f[12:])] for top, bottom in ratios)
            if min(map(add, [*left, 0], [0, *right])) >= 0:  # the control points of a quartic below ρ²vD - N
                return True
            if left[0] < 0 and n < len(links):
                return False
        if depth == (40 if n == len(links) else 3):  # giving up on a smaller window only costs time
            return False
        return holds(n, rows, a, (a + b) / 2, depth + 1) and holds(n, rows, (a + b) / 2, b, depth + 1)

    window.search(k + 1, holds)


# ---- Bands and states
def one_cell_bound(q: int, degree: int) -> list[int]:
    u, v = divmod(degree - 1, max(1, q - 2))
    return [x + y for x, y in zip_longest([1, 1], [0] * u + [q - 2 - v, v], fillvalue=0)]  # v = 0 if q = 2


def check_rate(q: int, degree: int, a: Fraction, rate: Fraction, one_cell: bool) -> None:
    need(0 < rate < 1, "the rate is not strictly between 0 and 1")
    need(a > 0 or q > degree, "lambda = 0 needs q above the degree")
    if one_cell:
        need((degree - 1) * (1 - a) <= rate * evaluate(one_cell_bound(q, degree), a), "one cell is too weak")


def parameters(raw: Any) -> tuple[Fraction, Fraction, Fraction]:
    beta, s, t = map(number, typed(raw, list, 3, 3))
    need(beta * 2**30 >= 1 and s >= 0 and max(beta, s, abs(t)) <= 2**30, "a parameter is out of range")
    return beta, s, t


class Band:
    """Checks a band, except for the enumerations of boundaries, which it leaves in `jobs`."""

    def __init__(self, raw: Any, lattice: Lattice, q: int) -> None:
        more = "" if typed(raw, dict).get("rule") == "one-cell" else " roots lemmas states"
        span, rate, rule, *_ = fields(raw, "lambda rate rule" + more)
        form(rule in ("one-cell", "states"), "unknown rule")
        self.lattice, self.q, self.rate, (self.a, self.b) = lattice, q, number(rate), interval(span)
        self.jobs: list[tuple[int, str, Callable[[], None]]] = []  # cells, place, work
        check_rate(q, lattice.degree, self.a, self.rate, rule == "one-cell")
        if rule == "states":
            lemmas, states = (typed(raw[key], dict, 0, 100_000).items() for key in ("lemmas", "states"))
            self.lemmas = {name: within(f"lemma {name}", self.read_lemma, name, x) for name, x in lemmas}
            self.states = {name: within(f"state {name}", self.read_state, x) for name, x in states}
            self.heights: dict[str, int] = {}
            for name, (_, _, proof) in self.states.items():
                within(f"state {name}", self.height, proof, 1)
            need(len(typed(raw["roots"], list)) == len(lattice.edges), "there is not one root for each edge")
            for (w, f), root in zip(lattice.edges, raw["roots"]):
                within("roots", self.turn, Pattern(w, f, {f}, {w}), root, self.states)
            for name, (pattern, _, proof) in self.states.items():
                within(f"state {name}", self.check_case, name, pattern, proof)

    def read_lemma(self, name: str, raw: Any) -> tuple[Pattern, Fraction]:
        edge, cells, hard, bound = fields(raw, "edge window hard bound")
        (w, f), cells, m = self.lattice.edge(edge), self.lattice.cells(cells), number(bound)
        need(cells[:1] == [f] and w not in cells, "the window must start with f and leave out w")
        need(0 <= m <= 1, "the bound is outside [0, 1]")
        window = Window(self, w, cells, typed(hard, bool), None)
        self.jobs.append((len(cells), f"lemma {name}", partial(check_lemma, self, window, m)))
        return Pattern(w, f, set(cells), {w}), m

    def read_state(self, raw: Any) -> tuple[Pattern, Fraction, Any]:
        edge, present, absent, value, proof = fields(raw, "edge present absent value proof")
        (w, f), v = self.lattice.edge(edge), number(value)
        p = Pattern(w, f, {f, *self.lattice.cells(present)}, {w, *self.lattice.cells(absent)})
        need(not p.present & p.absent, "a cell is both present and absent")
        need(Fraction(1, 2**30) <= v <= 2**30, "the value is out of range")
        return p, v, proof

    def height(self, case: Any, depth: int) -> int:
        """The longest chain from a case that is `depth` cases deep. Also checks the shapes it passes."""
        form(depth <= 200, "a chain of cases is longer than 200")
        if "split" in typed(case, dict):
            self.lattice.cells(fields(case, "split present absent")[:1])
            return 1 + max(self.height(case["present"], depth + 1), self.height(case["absent"], depth + 1))
        if "see" not in case:
            return 1
        name = typed(typed(fields(case, "see")[0], list, 2, 2)[0], str)
        need(name in self.states, f"{name} is not defined")
        if name not in self.heights:
            self.heights[name] = 0  # until it is known
            self.heights[name] = self.height(self.states[name][2], depth + 1)
        need(self.heights[name], "pointers between states form a cycle")
        form(depth + self.heights[name] <= 200, "a chain of cases is longer than 200")
        return 1 + self.heights[name]

    def turn(self, p: Pattern, reference: Any, table: dict[str, Any], fit: bool = True) -> Pattern:
        name, n = typed(reference, list, 2, 2)
        m = self.lattice.matrices[typed(n, int, 0, len(self.lattice.matrices) - 1)]
        need(typed(name, str) in table, f"{name} is not defined")
        w, f, present, absent = table[name][0]
        move = self.lattice.carry(m, p.f, f)
        need(move and move(p.w) == w, f"symmetry {n} does not take the edge to that of {name}")
        p = Pattern(w, f, frozenset(map(move, p.present)), frozenset(map(move, p.absent)))
        need(not fit or (p.present >= present and p.absent >= absent), f"a pattern does not fit {name}")
        return p

    def value(self, p: Pattern, reference: Any) -> Fraction:
        walks: list[Any] = [(self.turn(p, reference, self.states), *self.states[reference[0]][1:])]
        largest, seen = Fraction(0), set()
        while walks:
            p, v, case = walks.pop()
            if "split" in case:
                walks += [] if tuple(case["split"]) in p.absent else [(p, v, case["present"])]
                walks += [] if tuple(case["split"]) in p.present else [(p, v, case["absent"])]
            elif "see" in case:
                p, name = self.turn(p, case["see"], self.states, fit=False), case["see"][0]
                walks += [] if (p, name) in seen else [(p, *self.states[name][1:])]
                seen.add((p, name))
            else:
                largest = max(largest, v)
        return largest

    def children(self, p: Pattern) -> list[Pattern]:
        cells = [c for c in self.lattice.after(p.w, p.f) if c not in p.absent]
        return [Pattern(p.f, c, p.present - {p.f} | {c}, p.absent | {p.f}) for c in cells]

    def weight(self, p: Pattern, references: Any) -> Fraction:
        need(len(typed(references, list)) == len(self.children(p)), "each child needs one reference")
        return sum(map(self.value, self.children(p), references), Fraction(0))

    def check_case(self, name: str, p: Pattern, case: Any) -> None:
        v = self.states[name][1]
        if "split" in case:
            cell = tuple(case["split"])
            need(cell not in p.present | p.absent, f"the split cell {cell} is already known")
            self.check_case(name, p._replace(present=p.present | {cell}), case["present"])
            self.check_case(name, p._replace(absent=p.absent | {cell}), case["absent"])
        elif "see" in case:
            self.turn(p, case["see"], self.states)
            need(self.states[case["see"][0]][1] <= v, "a pointer leads to a larger value")
        elif "trivial" in case:
            form(fields(case, "trivial")[0] is True, "trivial must be true")
            need(not self.children(p) or p.present >= set(self.lattice.neighbours(p.w)), "it is not trivial")
        elif "lemma" in case:
            lemma, children = fields(case, "lemma children")
            self.turn(p, lemma, self.lemmas)
            need(self.lemmas[lemma[0]][1] * self.weight(p, children) <= self.rate * v, "the recurrence fails")
        else:
            self.read_two_steps(name, p, v, case)

    def read_two_steps(self, name: str, p: Pattern, v: Fraction, case: Any) -> None:
        cells, hard, references, plans = fields(case, "window hard grandchildren plans")
        cells, children = self.lattice.cells(cells), self.children(p)
        k, near = len(children), [child.f for child in children]
        need(k and cells[:1] == [p.f] and {*cells[1 : k + 1]} == {*near}, "f and its children are not first")
        need(p.present >= set(cells), "the window is not known to be present")
        need(len(typed(references, list)) == k, "there is not one list of grandchildren for each child")
        W = dict(zip(near, map(self.weight, children, references)))
        need(1 <= len(typed(plans, list)) <= (2 if self.lattice.planar else 1), "wrong number of plans")
        for n, plan in enumerate(plans, len(plans) - 1):
            order, inner, outer = fields(plan, "order inner outer")
            order, outer, two = self.lattice.cells(order), parameters(outer), partial(typed, least=2, most=2)
            inner = typed(inner, list, len(order), len(order))
            inner = [[list(map(parameters, two(x, list))) for x in two(entry, list)] for entry in inner]
            need(order in (near, near[::-1]) if self.lattice.planar else set(order) == set(near), "bad order")
            need(outer[2] >= 0, "kappa is negative")
            window = Window(self, p.w, [p.f, *order, *cells[k + 1 :]], typed(hard, bool), n)
            job = partial(check_plan, self, window, v, [W[e] for e in order], inner, outer)
            self.jobs.append((len(cells), f"state {name}", job))


# ---- Claims: each function checks all but the enumerations, and returns those
def all_graphs(claim: Any, proof: Any) -> list[Any]:
    last = "polynomial root" if claim["kind"] == "mixing-above-root" else "lambda"
    _, degree, q, *rest = fields(claim, "kind degree q_min " + last)
    degree, q, (a, b) = typed(degree, int, 2, 1000), typed(q, int, 2, 10**18), interval(rest[-1])
    if last == "lambda":
        check_rate(q, degree, a, number(fields(proof, "rate")[0]), True)
        return []
    fields(proof, "")
    poly = trim([number(c) for c in typed(rest[0], list, 0, 1001)])
    form(all(c.denominator == 1 and abs(c) <= 2 * 10**18 for c in poly), "a coefficient is out of range")
    need(poly[1:] and min(poly[1:]) >= 0, "the polynomial is not increasing")
    need(evaluate(poly, a) <= 0 <= evaluate(poly, b), "the interval holds no root")
    gap = [x + y for x, y in zip_longest(one_cell_bound(q, degree), [1 - degree, degree - 1], fillvalue=0)]
    need(all(c >= 0 for c in divide(gap, poly)[1]), "the remainder has a negative coefficient")
    return []


def on_lattice(claim: Any, proof: Any) -> list[Any]:
    (_, name, q, span), (raw, bands) = fields(claim, "kind lattice q lambda"), fields(proof, "lattice bands")
    form(re.fullmatch(r"[a-z0-9][a-z0-9_.-]{0,39}", typed(name, str)), "bad name for a lattice")
    q, (reached, end), covered = typed(q, int, 2, 10**18), interval(span), False
    lattice = within("lattice", Lattice, raw, name)
    bands = [within(f"band {i}", Band, x, lattice, q) for i, x in enumerate(typed(bands, list, 0, 1000))]
    for a, b in sorted((band.a, band.b) for band in bands):
        if a <= reached <= b:
            reached, covered = b, b >= end
    need(covered, "the bands do not cover the claim")
    jobs = [(n, f"band {i}: {place}", job) for i, band in enumerate(bands) for n, place, job in band.jobs]
    return [job[1:] for job in sorted(jobs, key=lambda job: job[0])]  # small windows find faults sooner


def check(data: bytes, part: tuple[int, int] | None = None) -> dict[str, Any]:
    """The `status`, `claim` and `message` of a certificate. Part (i, n) does every n-th enumeration."""
    status, claim, message, (i, n) = "verified", None, "every condition holds", part or (1, 1)
    try:
        form(1 <= i <= n, "a part I/N needs 1 <= I <= N")
        form(len(data) <= MAX_BYTES, "the file is larger than 64 MiB")
        raw = typed(json.loads(data.decode("utf-8-sig"), object_pairs_hook=json_object), dict)
        typed(raw.pop("title", ""), str)
        version, stated, proof = fields(raw, "format claim proof")
        form(within("format", typed, version, int) == 1, "only format 1 is known")
        kind = within("kind", typed, typed(stated, dict).get("kind"), str)
        form(not kind.startswith("ferro-"), "this checker knows the mixing claims, not the ferro-* kinds")
        form(kind in ("mixing", "mixing-any-graph", "mixing-above-root"), f"unknown kind {kind:.40}")
        jobs = (on_lattice if kind == "mixing" else all_graphs)(stated, proof)
        claim = {key: [str(number(c)) for c in x] if type(x) is list else x for key, x in stated.items()}
        for place, job in jobs[i - 1 :: n]:
            within(place, job)
        need(part is None, f"part {i}/{n} found no fault", "unfinished")
    except Refusal as refusal:
        status, message = refusal.args
    except (ValueError, RecursionError) as error:
        status, message = "malformed", f"cannot be read: {error}"
    except (MemoryError, OverflowError):
        status, message = "unfinished", "out of memory"
    return {"status": status, "claim": claim, "message": message}


def main(arguments: Sequence[str]) -> int:
    def report(name: str, status: str, message: str, claim: Any = None) -> int:
        line = f"{name}: {status}: {message}" + (f"; the claim is {json.dumps(claim)}" if claim else "")
        record = json.dumps({"file": name, "status": status, "claim": claim, "message": message})
        with suppress(OSError):  # a closed pipe
            print(record if "--json" in arguments else ascii(line)[1:-1], flush=True)
        return ("verified", "rejected", "malformed", "unfinished").index(status)

    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("files", nargs="+", metavar="FILE")
    parser.add_argument("--json", action="store_true", help="print one JSON object for each file")
    parser.add_argument("--part", metavar="I/N", help="do one of N shares of the work, and exit 3")
    parser.error = lambda message: sys.exit(report("usage", "malformed", message))  # type: ignore
    options, codes = parser.parse_args(arguments), list[int]()
    part = re.fullmatch(r"([0-9]{1,9})/([0-9]{1,9})", options.part or "")
    if options.part is not None and not part:
        parser.error("--part takes I/N, such as 1/4")
    for name in options.files:
        try:
            with open(name, "rb") as file:
                result = check(file.read(MAX_BYTES + 1), (int(part[1]), int(part[2])) if part else None)
        except OSError as error:
            result = {"status": "malformed", "message": f"cannot be read: {error.strerror}"}
        except KeyboardInterrupt:
            return min(filter(None, [*codes, report(name, "unfinished", "interrupted")]))
        codes.append(report(name, **result))
    return min(filter(None, codes), default=0)


if __name__ == "__main__":
    sys.setrecursionlimit(5000)  # a window may have 400 cells
    sys.exit(main(sys.argv[1:]))
