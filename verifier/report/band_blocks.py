"""One band in a report: its regions, curves, tightest cases, sets and recurrences."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import groupby

from verifier.checker.mixing import Argument
from verifier.checker.schema import OneStep, Pattern, TwoStep
from verifier.model.lattice import Cell, Lattice
from verifier.model.numbers import decimal
from verifier.report import curves, recurrence, worst
from verifier.report.blocks import Block, Chart, Gallery, Heading, Paragraph, Table
from verifier.report.drawing import KEY, Drawing, of_region
from verifier.report.reading import clipped
from verifier.report.recurrence import Row, bound

MAX_REGIONS, MAX_CURVES, MAX_DRAWN, TIGHTEST = 24, 7, 80, 6


def window_of(row: Row) -> list[Cell]:
    """The cells that the case's rule looks at, in the frame of its state."""
    case, lattice, pattern = row.leaf.case, row.induction.lattice, row.leaf.pattern
    if not isinstance(case, OneStep):
        return list(case.window) if isinstance(case, TwoStep) else []
    window = row.obligations[0].window
    move = lattice.motion(case.lemma.matrix, pattern.s[1], window.f)
    return [cell for cell in sorted(pattern.present) if move and move(cell) in window.cells]


def of_pattern(lattice: Lattice, pattern: Pattern) -> Drawing:
    return Drawing(lattice, pattern.s, (), pattern.present, pattern.absent)


def of_row(row: Row) -> Drawing:
    return replace(of_pattern(row.induction.lattice, row.leaf.pattern), window=window_of(row))


@dataclass
class BandReport:
    """`word` is "certified" or "claimed". `budget` limits the search of two-step cases, in products."""

    name: str
    lattice: Lattice
    argument: Argument
    word: str
    budget: float

    @cached_property
    def rows(self) -> list[Row]:
        return recurrence.rows(self.argument)

    @cached_property
    def by_slack(self) -> list[Row]:
        return recurrence.one_step_rows(self.rows)

    @cached_property
    def cases(self) -> dict[str, int]:
        """How many cases each state has."""
        return {row.leaf.state: row.number for row in self.rows}

    def label(self, row: Row) -> str:
        return clipped(row.leaf.state) + f", case {row.number}" * (self.cases[row.leaf.state] > 1)

    def blocks(self) -> Iterator[Block]:
        yield Paragraph(KEY, "note")
        if self.argument.band.lemmas:
            yield from self.regions()
        if self.by_slack:
            yield from self.tightest_one_step()
        if any(isinstance(row.leaf.case, TwoStep) for row in self.rows):
            yield from self.tightest_two_step()
        if len(self.rows) <= MAX_DRAWN:
            yield from self.sets()
        yield from self.recurrences()

    def regions(self) -> Iterator[Block]:
        lemmas = recurrence.lemmas(self.argument)
        shown = list(lemmas.items())
        if len(shown) > MAX_REGIONS:
            names = (row.leaf.case.lemma.name for row in self.by_slack if isinstance(row.leaf.case, OneStep))
            shown = [(name, lemmas[name]) for name in dict.fromkeys([*names, *lemmas])][:MAX_REGIONS]
        panels = [
            (of_region(o.window), [clipped(name), f"μ ≤ {bound(o.bound, up=True)}"]) for name, o in shown
        ]
        which = f" These {len(shown)} of {len(lemmas):,} serve the tightest cases." * (
            len(shown) < len(lemmas)
        )
        yield Heading(4, "Regions")
        caption = f"The {self.word} bound on μ holds for every boundary pair and every λ in the band.{which}"
        yield Gallery(f"{self.name}-regions", caption, panels)
        rows = []
        for name, o in shown:
            probe = worst.Probe(o)
            found = probe.hunt(o.λ[0], probe.starts(64, worst.SEARCH // 8)).worst()
            cells = [str(len(o.window.cells)), bound(found.value, up=False), bound(o.bound, up=True)]
            rows.append([clipped(name), *cells, found.boundary])
        caption = (
            f"max μ lies between the μ of the boundary shown, at the band's left end, and the {self.word} "
            "bound. A local search found the boundary, which is written as potts mu reads it."
        )
        yield Table(
            f"{self.name}-regions", caption, ["region", "cells", "max μ ≥", "max μ ≤", "boundary"], rows
        )
        charted = {clipped(name, 12): o for name, o in shown[:MAX_CURVES]}
        yield Chart(f"{self.name}-mu", *curves.lemma_chart(charted, self.word))

    def tightest_one_step(self) -> Iterator[Block]:
        panels = []
        for row in self.by_slack[:TIGHTEST]:
            need, have = row.sides
            panels.append(
                (of_row(row), [self.label(row), row.rule, f"slack {decimal(have - need, 9, up=False)}"])
            )
        yield Heading(4, "Tightest one-step cases")
        caption = "The cases in which m·Σv comes closest to ρ·v. The slack is their difference, rounded down."
        yield Gallery(f"{self.name}-tightest", caption, panels)

    def tightest_two_step(self) -> Iterator[Block]:
        owners = {
            id(o): (row, o, n)
            for row in sorted(self.rows, key=lambda row: -row.value)
            if isinstance(row.leaf.case, TwoStep)
            for n, o in enumerate(row.obligations, 1)
        }
        probes = worst.survey([o for _, o, _ in owners.values()], self.budget)
        found, seen = [], set[int]()
        for probe in probes:
            row, o, n = owners[id(probe.obligation)]
            if id(row) not in seen and len(seen) < TIGHTEST:
                seen.add(id(row))
                probe.hunt(o.λ[0], probe.starts(128, worst.SEARCH // 4))
                found.append((self.label(row), n, probe.worst()))
        found.sort(key=lambda entry: entry[2].slack / entry[2].obligation.bound)
        panels = [
            (
                of_region(w.obligation.window, w.spins),
                [
                    f"State {label}, plan {n}",
                    f"N/D ≥ {decimal(w.value, 6, up=False)} here, at λ = {bound(w.at, up=False)}",
                    f"ρ²·v ≤ {decimal(w.obligation.bound, 6, up=True)}; slack ≤ {decimal(w.slack, 6, up=True)}"
                    + " (THE INEQUALITY FAILS)" * (w.slack < 0),
                ],
            )
            for label, n, w in found
        ]
        among = f"all {len(owners):,} inequalities"
        if len(probes) < len(owners):
            among = (
                f"the {len(probes):,} of {len(owners):,} inequalities whose states have the largest values "
                "(--thorough searches them all)"
            )
        yield Heading(4, "Tightest two-step cases")
        caption = (
            f"The tightest that a local search found among {among}. The digits are the spins on the boundary "
            "edges. These boundaries are not proved worst, so the true slack may be smaller."
        )
        yield Gallery(f"{self.name}-tightest-two-step", caption, panels, wide=True)
        cases = [(f"state {clipped(label, 16)}", w.obligation) for label, _, w in found[:3]]
        charts = curves.two_step_charts(cases, self.lattice.degree, self.argument.band.rate, self.word)
        for name, chart in zip(("mu-two-step", "ratio"), charts, strict=True):
            yield Chart(f"{self.name}-{name}", *chart)

    def sets(self) -> Iterator[Block]:
        yield Heading(4, "States and their cases")
        for n, (name, rows) in enumerate(groupby(self.rows, lambda row: row.leaf.state), 1):
            state = self.argument.band.states[name]
            first = (
                of_pattern(self.lattice, state.pattern),
                [clipped(name), f"v = {bound(state.value, up=True)}"],
            )
            panels = [first, *((of_row(row), [f"case {row.number}", row.rule]) for row in rows)]
            caption = f"The state {clipped(name)}, and the cases into which it splits."
            yield Gallery(f"{self.name}-state-{n}", caption, panels)

    def recurrences(self) -> Iterator[Block]:
        yield Heading(4, "Recurrences")
        rows: list[list[str | Drawing]] = []
        for row in self.rows:
            if isinstance(row.leaf.case, OneStep):
                (need, have), m = row.sides, bound(row.obligations[0].bound, up=True)
                total = " + ".join(bound(v, up=True) for v in row.children) or "0"
                sides = (
                    decimal(need, 9, up=True),
                    decimal(have, 9, up=False),
                    decimal(have - need, 9, up=False),
                )
                rows.append([self.label(row), of_row(row), row.rule, f"{m}·({total})", *sides])
        if rows:
            caption = (
                "One step: m·Σv ≤ ρ·v, where m bounds μ on the region and Σv adds the children's values. "
                "The left side is rounded up; the right side and the slack are rounded down."
            )
            head = ["state", "known", "region: children", "m·Σv", "left", "ρ·v", "slack"]
            yield Table(f"{self.name}-recurrences", caption, head, rows)
        rows = [
            [
                self.label(row),
                of_row(row),
                str(len(case.window)),
                bound(row.value, up=True),
                ", ".join(bound(W, up=True) for W in row.children),
                decimal(row.obligations[0].bound, 9, up=True),
            ]
            for row in self.rows
            if isinstance(case := row.leaf.case, TwoStep)
        ]
        if rows:
            caption = (
                f"Two steps, in {len(rows):,} cases: the {self.word} bound is N/D ≤ ρ²·v on every "
                "boundary of the window. W adds the values of each child's children. ρ²·v is rounded up."
            )
            head = ["state", "known", "cells", "v", "W", "N/D ≤"]
            yield Table(f"{self.name}-two-step", caption, head, rows)
