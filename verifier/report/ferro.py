"""Tables and pictures for theorems about the ferromagnet. The curves are drawn in floats, unchecked."""

import math
from dataclasses import replace
from typing import Any

from flint import arb, ctx

from verifier.checker.document import Node
from verifier.checker.ferro.inputs import MAX_Q
from verifier.checker.ferro.phases import weights
from verifier.checker.ferro.reals import number
from verifier.checker.ferro.thresholds import NAMES, f
from verifier.checker.theorem import Theorem
from verifier.ferromagnet import thresholds
from verifier.report.chart import Marker, Series, line_chart

MAX_ROWS = 24
SAMPLES = 160
BRANCHES = 3

Picture = tuple[str, str]  # a caption, and an inline SVG


def middle(enclosure: list[str]) -> arb:
    low, high = (number(Node(end, "figure")) for end in enclosure)
    return arb((low + high) / 2)


def brief(enclosure: list[str]) -> str:
    """A short exact value as it is. Any other follows ≈, in no more digits than the enclosure fixes."""
    low, high = enclosure
    if low == high and len(low) <= 14:
        return low
    known = 10 if low == high else len(low.replace(".", "").lstrip("-0"))
    return "≈" + (middle(enclosure).str(min(10, known), radius=False) if known > 0 else "0")


def table(rows: list[list[str]]) -> str:
    shown = rows[: MAX_ROWS + 1]
    widths = [max(map(len, column)) for column in zip(*shown, strict=True)]
    lines = ["  " + "  ".join(map(str.ljust, row, widths)).rstrip() for row in shown]
    more = [f"  and {len(rows) - len(shown)} more rows"] * (len(rows) > len(shown))
    return "\n".join([*lines, *more, ""])


def jacobian(fixpoint: dict[str, Any]) -> str:
    return ", ".join(
        brief(one["jacobian"]) + f" (×{one['multiplicity']})" * (one["multiplicity"] > 1)
        for one in fixpoint["spectrum"]
    )


def details_text(theorem: Theorem) -> str:
    """The fixpoints of a theorem, as a table for the terminal; empty if it has none."""
    fixpoints, tail = theorem.finding.figures.get("fixpoints"), ["Φ_1", "stability", "Jacobian d·μ"]
    if not fixpoints:
        return ""
    if theorem.claim["kind"] == "ferro-phases":
        heading = "Fixpoints R with t entries y^d and the rest 1; a is the largest α_i, and p that of R/ΣR"
        head = ["phase", "t", "count", "y", "a", "p"]
        rows = [
            [one["phase"] or "", str(one["t"]), brief([one["count"]] * 2), *(brief(one[key]) for key in "yap")]
            for one in fixpoints
        ]
    else:
        heading, head = "Fixpoints, with R summing to 1", ["R"]
        rows = [[", ".join(map(brief, one["R"]))] for one in fixpoints]
    for row, one in zip(rows, fixpoints, strict=True):
        row += [brief(one["phi"]), one["stability"], jacobian(one)]
    return f"\n{heading} (--json has every enclosure):\n{table([head + tail, *rows])}"


def branch(q: int, d: int, t: int, right: float) -> list[tuple[float, float, float]]:
    """(B, a, Φ_1 less the uniform one's) along the fixpoints with t large entries, as far as B = right."""

    def at(y: arb) -> tuple[float, float, float]:
        x = y**d
        B = 1 + f(q, t, y, x)
        u, v = weights(q, B, t, x)
        mass = t * x * y + q - t
        gain = (d + 1) * ((t * x * u + (q - t) * v) / (q * (B + q - 1))).log() / 2 - d * (mass / q).log()
        return float(B), float(x * y / mass), float(gain)

    with ctx.workprec(128):
        # a does its moving while y^Δ is between 1 and about q², so half of the samples go there.
        top = math.log(1 + right / t)
        near = min(top, 3 * math.log(q) / d)
        logs = sorted({end * n / SAMPLES for end in (near, top) for n in range(1, SAMPLES + 1)} | {near * 1e-4})
        return [point for value in logs if (point := at(arb(value).exp()))[0] <= right]


def limits(q: int, degree: int) -> list[float]:
    figures = thresholds(q, degree, 15).figures
    return [float(middle(figures[name])) for name in NAMES]


def is_spread(marks: list[float]) -> bool:
    """For large q, B_rc is so far off that only a logarithm of B − 1 keeps B_u and B_o apart."""
    return marks[2] - 1 > 5 * (marks[1] - 1)


def phase_diagram(q: int, degree: int, marks: list[float], B: float | None) -> Picture:
    values = sorted({max(3, min(MAX_Q, max(2 * q, 12)) * n**2 // 900) for n in range(31)} | {q})
    rows, log = [limits(n, degree) for n in values], is_spread(marks)
    series = [
        Series(name, [(n, row[k] - log) for n, row in zip(values, rows, strict=True)], "line" if k == 1 else "dashed")
        for k, name in enumerate(NAMES)
    ]
    series += [Series("this B", [(q, B - log)], "points")] if B is not None else []
    return (
        f"The phase diagram at Δ = {degree}. Ordered fixpoints exist from B_u up and dominate from B_o up; "
        "the uniform one is attractive below B_rc.",
        line_chart("Phase diagram", series, "q", "B − 1" if log else "B", markers=[Marker(f"q = {q}", q)], log_y=log),
    )


def majority(q: int, degree: int, right: float, column: int) -> list[Series]:
    """The branch t = 1, which turns at B_u."""
    points = branch(q, degree - 1, 1, right)
    turn = min(range(len(points)), key=lambda n: points[n][0])
    curve = [(point[0], point[column]) for point in points]
    return [Series("ordered", curve[turn:], colour=1), Series("t = 1, unstable", curve[: turn + 1], "dashed", 1)]


def free_energies(q: int, degree: int, marks: list[float]) -> Picture:
    B_u, B_o, _ = marks
    left, right = B_u - (B_o - B_u) / 3, B_o + 2 * (B_o - B_u)
    series = [Series("uniform", [(left, 0), (right, 0)], colour=0), *majority(q, degree, right, 2)]
    markers = [Marker(name, at) for name, at in zip(NAMES, marks, strict=True) if at <= right]
    return (
        f"Free energies at q = {q}, Δ = {degree}, less that of the uniform phase. The highest dominates.",
        line_chart("Free energies", series, "B", "Φ_1 − Φ_1(uniform)", markers=markers),
    )


def branches(q: int, degree: int, marks: list[float], B: float | None, fixpoints: list[Any]) -> Picture:
    B_u, _, B_rc = marks
    left, right = max((1 + B_u) / 2, B_u - (B_rc - B_u) / 3), B_rc + (B_rc - B_u) / 3
    dots = []
    if B is not None:
        left, right = min(left, B), max(right, B + (B_rc - B_u) / 10)
        shares = [float(middle(one["a"])) for one in fixpoints if one["t"] <= BRANCHES or one["t"] == q]
        dots = [Series("certified", [(B, a) for a in shares], "points", 6)]
    series = [
        Series("uniform", [(left, 1 / q), (B_rc, 1 / q)], colour=0),
        Series("", [(B_rc, 1 / q), (right, 1 / q)], "dashed", 0),
        *majority(q, degree, right, 1),
        *(
            Series(f"t = {t}, unstable", [point[:2] for point in branch(q, degree - 1, t, right)], "dashed", t)
            for t in range(2, min(q, BRANCHES + 1))
        ),
        *dots,
    ]
    log = is_spread(marks)

    def place(B: float) -> float:
        return math.log10(B - 1) if log else B

    return (
        f"Branches of fixpoints at q = {q}, Δ = {degree}: the share a of each of the t large colours, "
        f"for t ≤ {BRANCHES}. Solid branches are attractive.",
        line_chart(
            "Branches of fixpoints",
            [replace(one, points=[(place(x), a) for x, a in one.points]) for one in series],
            "log₁₀(B − 1)" if log else "B",
            "a",
            markers=[Marker(name, place(at)) for name, at in zip(NAMES, marks, strict=True)],
        ),
    )


def pictures(theorem: Theorem) -> list[Picture]:
    """The phase diagram, the free energies and the branches of fixpoints, for the claims that have them."""
    claim, figures = theorem.claim, theorem.finding.figures
    if claim["kind"] not in ("ferro-thresholds", "ferro-phases"):
        return []
    q, degree = claim["q"], claim["degree"]
    B_u, _, B_rc = marks = limits(q, degree)
    B = float(middle(figures["B"])) if "B" in figures else None
    if B is not None and not 1 + (B_u - 1) / 100 < B < B_rc + 8 * (B_rc - B_u):
        B = None  # with so distant a point in view, the transition would shrink to a dot
    return [
        phase_diagram(q, degree, marks, B),
        free_energies(q, degree, marks),
        branches(q, degree, marks, B, figures.get("fixpoints", [])),
    ]
