"""A report on some certificates: what goes in it, and its files."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from math import inf
from pathlib import Path
from typing import TYPE_CHECKING

from verifier.checker.theorem import Theorem
from verifier.checker.workers import Workers
from verifier.files import require_writable, write_file
from verifier.model.errors import Malformed
from verifier.model.numbers import decimal
from verifier.report import chart, latex, page
from verifier.report.blocks import Block, Chart, Gallery, Heading, Items, Link, Paragraph, Table
from verifier.report.ranges import interval_words, own_range, range_blocks
from verifier.report.reading import MAX_TITLE, UNCHECKED, Reading, clipped, read
from verifier.report.recurrence import bound

if TYPE_CHECKING:
    from verifier.checker.mixing import Outline

TITLE = "Computer-assisted proofs about the Potts model"
BUDGET = 2 * 10**8  # products that one certificate's search for tight cases may spend
MAX_BANDS = 12  # of one certificate that are shown in full without `thorough`


@dataclass(frozen=True)
class Report:
    """`files` are relative to the folder, and `readings` say which claims are theorems."""

    index: Path
    files: list[str]
    readings: list[Reading]


def theorem_blocks(reading: Reading) -> Iterator[Block]:
    if reading.theorem is None:
        yield Paragraph(f"{UNCHECKED} The file claims {reading.statement}.", "warning")
    else:
        finding = reading.theorem.finding
        yield Paragraph(f"Verified: {finding.statement}.", "theorem")
        yield Items("Checked by machine", finding.checked)
        yield Items("Not checked by machine", finding.cited)
        yield Items("What follows", finding.consequences)
    if reading.title:
        yield Paragraph(reading.title_words, "quote")
    yield Paragraph(f"Certificate SHA-256: {reading.sha256}", "note")


def stamped(block: Block) -> Block:
    """A table or a figure may be copied out alone, so each says that it is unchecked."""
    if isinstance(block, Chart):
        stamp = chart.text(chart.RIGHT, 14, "UNCHECKED", "end", ' fill="#c23b00"')
        block = replace(block, svg=f"{block.svg.removesuffix('</svg>')}{stamp}</svg>")
    if isinstance(block, Table | Gallery | Chart):
        block = replace(block, caption=f"UNCHECKED. {block.caption}")
    return block


def band_table(name: str, outline: "Outline") -> Table:
    rows = [
        [
            str(n),
            interval_words(*a.band.λ),
            a.band.rule,
            *(f"{len(items):,}" for items in (a.band.states, a.obligations)),
            bound(a.band.rate, up=True),
            *(decimal(x, 2, up=True) for x in (a.C, a.η)),
        ]
        for n, a in enumerate(outline.arguments, 1)
    ]
    caption = "The bands. In each, Γ_d ≤ C·v·ρ^d in a state of value v, and d_TV ≤ η·ρ^d. Constants are rounded up."
    return Table(f"{name}-bands", caption, ["band", "λ", "rule", "states", "sweeps", "ρ", "C", "η"], rows)


@dataclass
class Contents:
    thorough: bool
    experiments: bool
    workers: Workers
    shown: set[object] = field(default_factory=set)  # figures that several certificates share appear once

    def blocks(self, readings: Sequence[Reading]) -> Iterator[Block]:
        named = [(f"c{n}", reading) for n, reading in enumerate(readings, 1)]
        if unchecked := [clipped(reading.name) for reading in readings if reading.theorem is None]:
            yield Paragraph(f"{', '.join(unchecked)}: {UNCHECKED}", "warning")
        if mixing := [pair for pair in named if pair[1].claim["kind"].startswith("mixing")]:
            yield from range_blocks(mixing)
        if others := [pair for pair in named if not pair[1].claim["kind"].startswith("mixing")]:
            rows: list[list[str | Link]] = [
                [Link(clipped(r.name), name), r.status, r.claim["kind"]] for name, r in others
            ]
            yield Table("ferromagnet", "Results about the ferromagnet.", ["certificate", "status", "kind"], rows)
        for name, reading in named:
            yield Heading(2, clipped(reading.name, 80), name)
            yield from theorem_blocks(reading)
            for block in self.section(name, reading):
                self.workers.keep_time()
                yield block if reading.theorem else stamped(block)

    def section(self, name: str, reading: Reading) -> Iterator[Block]:
        if reading.outline:
            return self.lattice(name, reading, reading.outline)
        if reading.theorem and reading.claim["kind"].startswith("ferro-"):
            return self.ferromagnet(name, reading.theorem)
        return self.all_graphs(name, reading)

    def lattice(self, name: str, reading: Reading, outline: "Outline") -> Iterator[Block]:
        from verifier.report.band_blocks import BandReport
        from verifier.report.curves import closed_form_chart

        word = "certified" if reading.theorem else "claimed"
        arguments = outline.arguments if self.thorough else outline.arguments[:MAX_BANDS]
        sweeps = sum(len(argument.obligations) for argument in arguments)
        yield band_table(name, outline)
        for n, argument in enumerate(arguments, 1):
            band = argument.band
            yield Heading(3, f"Band {n}: λ in {interval_words(*band.λ)}")
            if argument.induction is None:
                curve = closed_form_chart(outline.q, outline.lattice.degree, band.λ, band.rate, word)
                yield Chart(f"{name}-band{n}-mu", *curve)
            else:
                budget = inf if self.thorough else BUDGET * len(argument.obligations) / max(sweeps, 1)
                yield from BandReport(f"{name}-band{n}", outline.lattice, argument, word, budget).blocks()
        if len(arguments) < len(outline.arguments):
            yield Paragraph(f"The other {len(outline.arguments) - MAX_BANDS} bands need --thorough.", "note")
        if self.experiments and reading.theorem:
            from verifier.report.experiments import influence_figure

            try:
                figure: Block = Chart(f"{name}-influence", *influence_figure(reading.theorem))
            except Malformed as limit:
                figure = Paragraph(f"The influence of one spin was not measured: {limit}", "note")
            yield from (Heading(3, "An experiment, on which nothing rests"), figure)

    def all_graphs(self, name: str, reading: Reading) -> Iterator[Block]:
        from verifier.report.curves import closed_form_chart
        from verifier.report.ranges import fraction

        claim, span = reading.claim, own_range(reading)
        rate = reading.theorem and reading.theorem.finding.figures.get("rate")
        ρ: Fraction | None = fraction(rate) if rate else None
        curve = closed_form_chart(claim["q_min"], claim["degree"], (span.a, span.b), ρ, "certified")
        yield Chart(f"{name}-mu", *curve)

    def ferromagnet(self, name: str, theorem: Theorem) -> Iterator[Block]:
        from verifier.report import ferro
        from verifier.report.enclosures import ferro_tables

        claim = theorem.claim
        yield from ferro_tables(name, theorem)
        for n, (caption, svg) in enumerate(ferro.pictures(theorem), 1):
            if self.first(svg):
                yield Chart(f"{name}-figure{n}", f"{caption} The curves are in floating point.", svg)
        if self.experiments and claim["kind"] in ("ferro-torpid", "ferro-phases"):
            from verifier.report.experiments import swendsen_wang_figure

            point = claim["q"] or claim["least_q"], claim["degree"]
            try:
                if self.first(point):
                    caption, svg = swendsen_wang_figure(*point)
                    yield Chart(f"{name}-swendsen-wang", f"An experiment, on which nothing rests. {caption}", svg)
            except Malformed as limit:
                yield Paragraph(f"Swendsen–Wang was not run: {limit}", "note")

    def first(self, key: object) -> bool:
        new = key not in self.shown
        self.shown.add(key)
        return new


def write_report(
    sources: Sequence[Theorem | str | Path],
    folder: str | Path,
    *,
    title: str = TITLE,
    unchecked: bool = False,
    thorough: bool = False,
    experiments: bool = True,
    workers: Workers | None = None,
) -> Report:
    """Replays each file first. If one fails, nothing is written."""
    if not title.isprintable() or len(title) > MAX_TITLE:
        raise Malformed(f"title: expected one line of at most {MAX_TITLE} printable characters")
    if not sources:
        raise Malformed("a report needs at least one certificate")
    index, workers = Path(folder, "index.html"), workers or Workers()
    require_writable(index)
    readings = [read(source, workers, unchecked) for source in sources]
    blocks = list(Contents(thorough, experiments, workers).blocks(readings))
    files = latex.documents(title, blocks) | {"index.html": page.page(title, blocks)}
    for path, text in files.items():
        write_file(Path(folder, path), text.encode(errors="backslashreplace"))
    return Report(index, list(files), readings)
