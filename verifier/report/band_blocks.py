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

MAX_REGIONS, MAX_CURVES, MAX_DRAWN, TIGHTEST = 24, 7, 200, 6
FAILS = ": THE INEQUALITY FAILS"


def among(searched: int, total: int, things: str) -> str:
    if searched == total:
        return f"all {total:,} {things}"
    return f"{searched:,} of {total:,} {things}, taken from the largest v down (--thorough searches them all)"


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
    """`word` is "certified" or "claimed". `budget` limits the search for tight cases, in products."""

    name: str
    lattice: Lattice
    argument: Argument
    word: str
    budget: float

    @cached_property
    def rows(self) -> list[Row]:
        return recurrence.rows(self.argument)

    @cached_property
    def one_step(self) -> list[Row]:
        """The states of the largest values come first, and are searched first."""
        return sorted((r for r in self.rows if isinstance(r.leaf.case, OneStep)), key=lambda row: -row.value)

    @cached_property
    def tightest(self) -> list[tuple[Row, worst.Probe]]:
        """A case's slack lies partly in its recurrence and partly in its lemma, so both count."""
        used = {id(row.obligations[0]): row.obligations[0] for row in self.one_step}
        probes = {id(probe.obligation): probe for probe in worst.survey(list(used.values()), self.budget)}
        found = [(row, probes[key]) for row in self.one_step if (key := id(row.obligations[0])) in probes]
        return sorted(found, key=lambda one: -one[1].best[0] * float(sum(one[0].children) / one[0].value))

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
        if self.one_step:
            yield from self.tightest_one_step()
        if any(isinstance(row.leaf.case, TwoStep) for row in self.rows):
            yield from self.tightest_two_step()
        yield from self.sets()
        yield from self.recurrences()

    def regions(self) -> Iterator[Block]:
        lemmas = recurrence.lemmas(self.argument)
        shown = list(lemmas.items())
        if len(shown) > MAX_REGIONS:
            cases = (row.leaf.case for row, _ in self.tightest)
            names = (case.lemma.name for case in cases if isinstance(case, OneStep))
            shown = [(name, lemmas[name]) for name in dict.fromkeys([*names, *lemmas])][:MAX_REGIONS]
        panels = [(of_region(o.window), [clipped(name), f"μ ≤ {bound(o.bound, up=True)}"]) for name, o in shown]
        which = f" These {len(shown)} of {len(lemmas):,} serve the tightest cases." * (len(shown) < len(lemmas))
        yield Heading(4, "Regions")
        caption = f"The {self.word} bound on μ holds for every boundary pair and every λ in the band.{which}"
        yield Gallery(f"{self.name}-regions", caption, panels)
        rows = []
        for name, o in shown:
            probe = worst.Probe(o)
            found = probe.hunt(o.λ[0], probe.starts(64, worst.SEARCH // 8)).worst()
            cells = [str(len(o.window.cells)), bound(found.value, up=False), bound(o.bound, up=True)]
            rows.append([clipped(name), *cells, found.boundary])
            if found.slack < 0:
                yield Paragraph(f"{clipped(name)}, on the boundary {found.boundary}{FAILS}.", "warning")
        caption = (
            f"max μ lies between the μ of the boundary shown, at the band's left end, and the {self.word} "
            "bound. A local search found the boundary, which is written as potts mu reads it."
        )
        yield Table(f"{self.name}-regions", caption, ["region", "cells", "max μ ≥", "max μ ≤", "boundary"], rows)
        charted = {clipped(name, 12): o for name, o in shown[:MAX_CURVES]}
        yield Chart(f"{self.name}-mu", *curves.lemma_chart(charted, self.word))

    def tightest_one_step(self) -> Iterator[Block]:
        panels = []
        for row, probe in self.tightest[:TIGHTEST]:
            (need, have), μ = row.sides, probe.worst().value
            slack = have - μ * sum(row.children)
            lines = [f"State {self.label(row)}", row.rule, f"slack ≥ {decimal(have - need, 7, up=False)}"]
            lines.append(f"and ≤ {decimal(slack, 7, up=True)}" + FAILS * (μ > row.obligations[0].bound))
            panels.append((of_row(row), lines))
        yield Heading(4, "Tightest one-step cases")
        caption = (
            f"The tightest among {among(len(self.tightest), len(self.one_step), 'cases')}. The slack is "
            f"ρ·v − max μ·Σv: from below by the {self.word} bound on μ, and from above by the worst boundary "
            "that a local search found. Under each state are its region and the states of its children."
        )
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
                    f"State {label}, plan {n}" + ", hard" * w.obligation.hard,
                    f"N/D ≥ {decimal(w.value, 6, up=False)} here, at λ = {bound(w.at, up=False)}",
                    f"ρ²·v ≤ {decimal(w.obligation.bound, 6, up=True)}",
                    f"slack ≤ {decimal(w.slack, 6, up=True)}" + FAILS * (w.slack < 0),
                ],
            )
            for label, n, w in found
        ]
        yield Heading(4, "Tightest two-step cases")
        caption = (
            f"The tightest that a search found among {among(len(probes), len(owners), 'inequalities')}. "
            "The digits are the spins on the boundary edges. These boundaries are not proved worst, so the "
            "true slack may be smaller. In a hard case a lone edge forbids its spin, which is stronger."
        )
        yield Gallery(f"{self.name}-tightest-two-step", caption, panels, wide=True)
        cases = [(f"state {clipped(label, 16)}", w.obligation) for label, _, w in found[:3]]
        charts = curves.two_step_charts(cases, self.lattice.degree, self.argument.band.rate, self.word)
        for name, chart in zip(("mu-two-step", "ratio"), charts, strict=True):
            yield Chart(f"{self.name}-{name}", *chart)

    def sets(self) -> Iterator[Block]:
        """A search's states either point on or have one case, which the table of recurrences draws."""
        split = {row.leaf.state for row in self.rows if row.obligations and self.cases[row.leaf.state] > 1}
        drawn = [row for row in self.rows if row.leaf.state in split]
        if not 0 < len(drawn) <= MAX_DRAWN:
            return
        yield Heading(4, "States and their cases")
        for n, (name, rows) in enumerate(groupby(drawn, lambda row: row.leaf.state), 1):
            state = self.argument.band.states[name]
            first = (of_pattern(self.lattice, state.pattern), [clipped(name), f"v = {bound(state.value, up=True)}"])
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
                sides = (decimal(need, 9, up=True), decimal(have, 9, up=False), decimal(have - need, 9, up=False))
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
