"""The parts of a mixing proof in words and exact numbers: its outline, a band, a state or a lemma."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from itertools import zip_longest
from textwrap import indent
from typing import Any

from verifier.checker.bands import children
from verifier.checker.closed_form import denominator, one_cell_bound, range_words
from verifier.checker.mixing import Argument, Outline, band_words
from verifier.checker.schema import OneStep, Pattern, See, TwoStep
from verifier.checker.sweeps import Obligation
from verifier.checker.workers import Workers
from verifier.formats.picture import draw
from verifier.model.errors import Malformed
from verifier.model.lattice import Cell
from verifier.model.numbers import decimal, exact, plain
from verifier.report import recurrence
from verifier.report.lemma_table import columns
from verifier.report.pairs import function_text, pair_data, polynomial_text, value_text
from verifier.report.reading import clipped
from verifier.report.recurrence import Row, bound, in_full
from verifier.report.worst import Worst, worst

Data = dict[str, Any]

LISTED, SEARCHED = 30, 8  # rows of a list, and inequalities searched for one state
KEY = "Pictures: # present, . absent, ? unknown; s is the edge from w to f."


def picture(pattern: Pattern) -> str:
    return draw(*pattern, unknown="?")


def point(cell: Cell) -> str:
    return f"({','.join(map(str, cell))})"


def number(x: Fraction) -> str:
    """Exact where that fits on a line. Otherwise cut off, and exact in the JSON."""
    if "/" not in (text := in_full(x)):
        return text
    return value_text(x) if len(text) <= 60 and x > 0 else "-" * (x < 0) + decimal(abs(x), 12, up=False) + "…"


def beside(drawing: str, lines: Sequence[str]) -> list[str]:
    rows = drawing.split("\n")
    width = max(map(len, rows))
    return [f"  {left:{width}}   {right}".rstrip() for left, right in zip_longest(rows, lines, fillvalue="")]


@dataclass
class Explainer:
    """Each method adds to `lines`, and returns the same facts as JSON values."""

    outline: Outline
    workers: Workers
    prove: bool = False
    everything: bool = False
    lines: list[str] = field(default_factory=list)

    def overview(self) -> Data:
        self.lines += [
            "Outline. Γ_d(X) bounds how far a disagreement on the edge s is felt at distance d.",
            "Each band shows Γ_d ≤ C·v·ρ^d by induction on d, and Lemma 4 turns that into d_TV ≤ η·ρ^d.",
            *(f"  band {n}: {band_words(a)}" for n, a in enumerate(self.outline.arguments, 1)),
            "Ask for more with --band N, --state NAME or --lemma NAME.",
        ]
        return {"bands": [self.constants(n, a) for n, a in enumerate(self.outline.arguments, 1)]}

    def constants(self, n: int, argument: Argument) -> Data:
        band = argument.band
        return {
            "band": n,
            "lambda": list(map(exact, band.λ)),
            "rule": band.rule,
            "rate": exact(band.rate),
            "C": exact(argument.C),
            "eta": exact(argument.η),
            "states": list(band.states),
            "lemmas": list(band.lemmas),
        }

    def table(self, heading: str, rows: list[Sequence[str]]) -> None:
        shown = rows if self.everything else rows[: LISTED + 1]
        if rows[1:]:
            self.lines += ["", heading, columns(shown).rstrip("\n")]
            self.lines += [f"  and {len(rows) - len(shown):,} more (--all lists them)"] * (shown != rows)

    def band(self, n: int) -> Data:
        argument = self.outline.arguments[n - 1]
        band, data = argument.band, self.constants(n, argument)
        self.lines += [f"Band {n}: {band_words(argument)}", f"  C = {number(argument.C)}; η = {number(argument.η)}"]
        if argument.induction is None:
            q, Δ = self.outline.q, self.outline.lattice.degree
            return {"band": data | one_cell(self.lines, q, Δ, band.λ[0], band.rate)}
        self.lines.append(f"  Every pair starts in the state {' or '.join({r.name: 0 for r in band.roots})}.")
        lemmas = [
            (clipped(name), str(len(lemma.window.cells)), bound(lemma.bound, up=True))
            for name, lemma in band.lemmas.items()
        ]
        self.table("Lemmas:", [("lemma", "cells", "μ ≤"), *lemmas])
        rows = recurrence.rows(argument)
        rules: dict[str, list[str]] = {name: [] for name in band.states}
        for row in rows:
            rules[row.leaf.state].append(row.rule.partition(":")[0])
        states = [
            (clipped(name), bound(state.value, up=True), clipped("; ".join(rules[name]), 70))
            for name, state in band.states.items()
        ]
        self.table("States:", [("state", "v", "cases"), *states])
        tightest = [
            (clipped(row.leaf.state), str(row.number), row.rule, decimal(have - need, 9, up=False))
            for row in recurrence.one_step_rows(rows)
            for need, have in [row.sides]
        ]
        self.table("One-step cases, tightest first:", [("state", "case", "region: children", "slack"), *tightest])
        return {"band": data | {"values": {name: exact(state.value) for name, state in band.states.items()}}}

    def state(self, n: int, name: str, case: int | None) -> Data:
        argument = self.outline.arguments[n - 1]
        band, state = argument.band, argument.band.states[name]
        rows = [row for row in recurrence.rows(argument) if row.leaf.state == name]
        if case is not None and not 1 <= case <= len(rows):
            raise Malformed(f"--case: the state {clipped(name)} has the cases 1 to {len(rows)}")
        self.lines += [
            f"State {name} of band {n}, for {range_words(band.λ)}",
            *beside(
                picture(state.pattern),
                [
                    f"Γ_d ≤ C·v·ρ^d for every pair that fits, with v = {in_full(state.value)}",
                    f"and ρ = {in_full(band.rate)}. It has {len(rows)} case{'s' * (len(rows) > 1)}.",
                ],
            ),
            KEY,
        ]
        rows = rows if case is None else [rows[case - 1]]
        cases = [self.case(row, self.everything or k < SEARCHED) for k, row in enumerate(rows)]
        used = list(dict.fromkeys(case["lemma"] for case in cases if "lemma" in case))
        lemmas = []
        for lemma in used if self.everything else used[:SEARCHED]:
            self.lines.append("")
            lemmas.append(self.lemma(n, lemma)["lemma"])
        self.lines += ["", "--all or --case N shows the other lemmas."] * (len(lemmas) < len(used))
        data = {"name": name, "band": n, "picture": picture(state.pattern), "value": exact(state.value)}
        return {"state": data | {"cases": cases, "lemmas": lemmas}}

    def case(self, row: Row, search: bool) -> Data:
        case, band, pattern = row.leaf.case, row.induction.band, row.leaf.pattern
        data: Data = {"case": row.number, "picture": picture(pattern)}
        self.lines += ["", f"Case {row.number}: {row.rule}"]
        if isinstance(case, See):
            v = band.states[case.state.name].value
            words = [f"It fits the state {case.state.name}, of value {in_full(v)} ≤ {in_full(row.value)}."]
            data |= {"rule": "see", "state": case.state.name, "slack": exact(row.value - v)}
        elif isinstance(case, OneStep):
            (need, have), m = row.sides, row.obligations[0].bound
            cells = [child.s[1] for child in children(self.outline.lattice, pattern)]
            below = list(zip(cells, case.children, row.children, strict=True))
            words = [
                *(f"child at {point(c)}: state {to.name}, value {in_full(v)}" for c, to, v in below),
                f"m·Σv = {in_full(m)}·({' + '.join(map(in_full, row.children)) or 0}) = {number(need)}",
                f"≤ ρ·v = {in_full(band.rate)}·{in_full(row.value)} = {number(have)}",
                f"slack {number(have - need)}",
            ]
            data |= {"rule": "one-step", "lemma": case.lemma.name, "bound": exact(m)}
            data |= {"children": [{"cell": c, "state": to.name, "value": exact(v)} for c, to, v in below]}
            data |= {"left": exact(need), "right": exact(have), "slack": exact(have - need)}
        elif isinstance(case, TwoStep):
            K = row.obligations[0].bound
            words = [
                "N ≤ ρ²·v·D on every boundary of the window below, where",
                f"ρ²·v = {in_full(band.rate)}²·{in_full(row.value)} = {number(K)}.",
                "docs/certificate-format.md defines N and D from each plan's numbers.",
            ]
            window = draw(row.obligations[0].window.s, case.window)
            self.lines += [*beside(picture(pattern), words), "  Window:", indent(window, "  ")]
            plans = [self.plan(k, o, search) for k, o in enumerate(row.obligations, 1)]
            if len(case.plans) > len(plans):
                self.lines.append("  Plan 2 is the mirror image of plan 1, and holds with it.")
            return data | {"rule": "two-step", "window": window, "bound": exact(K), "plans": plans}
        else:
            words, data = ["f has no child, or w has no absent neighbour."], data | {"rule": "trivial"}
        self.lines += beside(picture(pattern), words)
        return data

    def plan(self, k: int, o: Obligation, search: bool) -> Data:
        plan = o.plan
        if plan is None:
            return {}

        def triple(numbers: Sequence[Fraction]) -> str:
            return ", ".join(map(in_full, numbers))

        side = f", where w's edge after s has spin {plan.side}" * bool(plan.side)
        self.lines.append(f"  Plan {k}{side}. Outer (β, s, κ) = ({triple(plan.outer)}); inner (β, s, t):")
        rows: list[Sequence[str]] = [("child", "W", "j", "a = 1", "a = j")]
        for cell, W, inner in zip(plan.order, o.W, plan.inner, strict=True):
            rows += [(point(cell), in_full(W), "2", *map(triple, inner[0])), ("", "", ">2", *map(triple, inner[1]))]
        self.lines.append(indent(columns(rows).rstrip("\n"), "  "))
        data: Data = {"order": plan.order, "W": list(map(exact, o.W)), "outer": list(map(exact, plan.outer))}
        data["inner"] = [[[list(map(exact, a)) for a in j] for j in child] for child in plan.inner]
        if not search:
            self.lines.append("    --all or --case N searches for its worst boundary.")
            return data
        return data | {"worst": self.worst(worst(o), "N/D", "    ")}

    def lemma(self, n: int, name: str) -> Data:
        argument = self.outline.arguments[n - 1]
        o = recurrence.lemmas(argument)[name]
        users = dict.fromkeys(
            leaf.state
            for leaf in (argument.induction.leaves if argument.induction else ())
            if isinstance(leaf.case, OneStep) and leaf.case.lemma.name == name
        )
        drawing = draw(o.window.s, o.window.cells)
        words = [
            f"μ ≤ m = {number(o.bound)}, that is (1 − λ)·c_1 ≤ m·((1 + λ)·c_1 + c_3 + … + c_q),",
            f"for every boundary pair and {range_words(o.λ)}.",
            f"Used by: {clipped(', '.join(users), 80) or 'no state'}",
        ]
        words += ["The checker sweeps hard boundaries, which is stronger and has less slack."] * o.hard
        self.lines += [f"Lemma {name} of band {n}", *beside(drawing, words)]
        data = {"name": name, "band": n, "picture": drawing, "bound": exact(o.bound), "used_by": list(users)}
        return {"lemma": data | {"worst": self.worst(worst(o, self.workers, self.prove), "μ", "  ")}}

    def worst(self, found: Worst, quantity: str, margin: str) -> Data:
        o, pair = found.obligation, found.pair
        self.workers.keep_time()
        hard = o.hard and o.plan is not None
        slack = f"slack {number(found.slack)}"
        if found.upper is None:
            slack += " here; the least slack may be smaller"
        elif found.upper > found.value:
            slack += f" here, and everywhere at least {bound(o.bound - found.upper, up=False)}"
        lines = [
            f"Worst boundary ({found.standing}): {found.boundary} at λ = {plain(found.at)}",
            f"{quantity} = {number(found.value)}" + ", with lone edges hard" * hard,
            slack + ". THE INEQUALITY FAILS." * (found.slack < 0),
            f"c = {', '.join(map(number, pair.weights(found.at)))}" + ", as an ordinary pair" * hard,
            f"μ_X(λ) = {function_text(pair, o.λ)}",
        ]
        self.lines += [margin + line for line in lines]
        return pair_data(pair, found.at) | {
            "function": function_text(pair, o.λ),
            "value": exact(found.value),
            "slack": exact(found.slack),
            "upper": None if found.upper is None else exact(found.upper),
            "proved": found.upper == found.value,
            "standing": found.standing,
        }


def one_cell(lines: list[str], q: int, Δ: int, a: Fraction, ρ: Fraction | None) -> Data:
    """Without a rate, `a` is the upper end of the root's enclosure, and the growth need only reach 1."""
    B, growth = polynomial_text(denominator(q, Δ)), (Δ - 1) * one_cell_bound(q, Δ, a)
    limit = Fraction(1) if ρ is None else ρ
    lines += [
        f"Lemma 7: on the one cell f, μ ≤ (1 − λ)/B(λ) with B(λ) = {B} at q = {q}, Δ = {Δ}.",
        "The worst boundary spreads f's other edges evenly over the spins other than 1 and 2.",
        "B grows with λ and with q, and a pair has at most Δ − 1 children, so one inequality is enough:",
        f"  at λ = {plain(a)}, (Δ − 1)·μ ≤ {number(growth)} ≤ {'ρ = ' * bool(ρ)}{in_full(limit)}",
        f"  slack {number(limit - growth)}",
    ]
    return {"B": B, "left": exact(growth), "right": exact(limit), "slack": exact(limit - growth)}
