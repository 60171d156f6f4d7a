"""What the certificates cover, beside what Goldberg, Jalsenius, Martin and Paterson prove."""

from collections.abc import Sequence
from fractions import Fraction
from typing import NamedTuple

from gmpy2 import mpq

from verifier.model.numbers import decimal
from verifier.report import chart
from verifier.report.blocks import Block, Chart, Link, Table
from verifier.report.reading import Reading, clipped
from verifier.report.recurrence import bound

LEFT, RIGHT, ROW = 150, 462, 30


class Range(NamedTuple):
    a: Fraction
    b: Fraction
    words: str


def interval_words(a: Fraction, b: Fraction) -> str:
    """Rounded inward, if at all."""
    return f"[{bound(a, up=True)}, {bound(b, up=False)}]"


def own_range(reading: Reading) -> Range:
    if "lambda" in reading.claim:
        a, b = map(Fraction, reading.claim["lambda"])
        return Range(a, b, interval_words(a, b))
    root = Fraction(reading.claim["root"][1])
    return Range(root, Fraction(1), f"({bound(root, up=True)}, 1]")


def published_range(reading: Reading) -> Range:
    """Theorem 3 on the square lattice, and elsewhere Theorem 8: q > (1 − λ)(2Δ − 1)."""
    outline, one = reading.outline, Fraction(1)
    if outline and outline.lattice.name == "square" and outline.q > 2:
        from verifier.prover.paper import paper_range

        a, b = paper_range(outline.q)
        return Range(a, b, f"{interval_words(a, b)}, Theorem 3")
    q, Δ = (outline.q, outline.lattice.degree) if outline else (reading.claim["q_min"], reading.claim["degree"])
    a = 1 - Fraction(q, 2 * Δ - 1)
    return Range(max(a, 0 * a), one, ("[0, 1]" if a < 0 else f"({bound(a, up=True)}, 1]") + ", Theorem 8")


def spins(reading: Reading) -> str:
    return f"= {reading.claim['q']}" if reading.outline else f"≥ {reading.claim['q_min']}"


def bars(readings: Sequence[Reading]) -> str:
    axis, bottom = chart.Axis(0, 1, LEFT, RIGHT, False), 8 + ROW * len(readings)
    parts = []
    for value, label in axis.ticks():
        x = axis.pixel(value)
        parts += [chart.stroke([(x, 4), (x, bottom)], "#e4e4e4"), chart.text(x, bottom + 15, label)]

    def bar(a: float, b: float, y: float, colour: int) -> str:
        return chart.stroke([(a, y), (max(b, a + 2), y)], chart.COLOURS[colour], ' stroke-width="9"')

    for n, reading in enumerate(readings):
        y, outline = 14 + ROW * n, reading.outline
        name = clipped(outline.lattice.name, 12) if outline else f"Δ ≤ {reading.claim['degree']}"
        parts.append(chart.text(LEFT - 8, y + 9, clipped(f"{name}, q {spins(reading)}", 20), "end"))
        for span, shift, colour in (
            (own_range(reading), 0, 0 if reading.theorem else 1),
            (published_range(reading), 10, 6),
        ):
            parts.append(bar(axis.pixel(float(span.a)), axis.pixel(float(span.b)), y + shift, colour))
    keys = {("proved here", 0) if reading.theorem else ("unchecked", 1): 0 for reading in readings}
    for n, (label, colour) in enumerate([*keys, ("the paper", 6)]):
        x = 60 + 130 * n
        parts += [bar(x, x + 24, bottom + 36, colour), chart.text(x + 30, bottom + 40, label, "start")]
    parts.append(chart.text(LEFT - 20, bottom + 15, "λ"))
    return chart.frame("Ranges of λ", parts, bottom + 52)


def range_blocks(readings: Sequence[tuple[str, Reading]]) -> list[Block]:
    """Each reading comes with the anchor of its section."""
    rows = [
        [
            Link(clipped(reading.name), anchor),
            "verified" if reading.theorem else "UNCHECKED",
            reading.subject.removeprefix("the "),
            spins(reading).removeprefix("= "),
            own_range(reading).words,
            published_range(reading).words,
            *_constants(reading),
        ]
        for anchor, reading in readings
    ]
    head = ["certificate", "status", "graph", "q", "λ", "λ in the paper", "ρ", "η"]
    caption = (
        "Strong spatial mixing, with d_TV ≤ η·ρ^d. The paper is Goldberg, Jalsenius, Martin and Paterson's; "
        "its ranges are cited, not checked. Ranges are rounded inward, and ρ and η up."
    )
    figure = Chart("ranges", "Each range of λ, over the paper's.", bars([r for _, r in readings]))
    return [Table("ranges", caption, head, rows), figure]


def _constants(reading: Reading) -> list[str]:
    figures = reading.theorem.finding.figures if reading.theorem else {}
    if "rate" not in figures:
        return ["", ""]
    return [bound(fraction(figures["rate"]), up=True), decimal(fraction(figures["eta"]), 2, up=True)]


def fraction(text: str) -> Fraction:
    """The checker's own figures may have more digits than Python converts."""
    value = mpq(text)
    return Fraction(int(value.numerator), int(value.denominator))
