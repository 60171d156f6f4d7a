"""Charts of max μ, and of the two-step ratio, against λ. The dashed lines are the certificate's bounds."""

from collections.abc import Sequence
from fractions import Fraction

from verifier.checker.closed_form import one_cell_bound
from verifier.checker.sweeps import Obligation
from verifier.model.numbers import Interval
from verifier.report.chart import Marker, Series, line_chart
from verifier.report.worst import SEARCH, Probe

POINTS = 25


def grid(a: Fraction, b: Fraction) -> list[float]:
    return list(dict.fromkeys(float(a + (b - a) * n / (POINTS - 1)) for n in range(POINTS)))


def largest(obligation: Obligation) -> list[tuple[float, float]]:
    """Floating-point lower bounds on the maximum over the band, by a search at three values of λ."""
    probe, (a, b) = Probe(obligation), obligation.λ
    for λ in dict.fromkeys([a, (3 * a + b) / 4, (a + 3 * b) / 4]):
        probe.hunt(λ, probe.starts(32, SEARCH // 16))
    return probe.curve(grid(a, b))


def lemma_7(q: int, Δ: int, λ: Interval) -> list[tuple[float, float]]:
    points = (Fraction(x).limit_denominator(10**6) for x in grid(*λ))
    return [(float(x), float(one_cell_bound(q, Δ, x))) for x in points]


def closed_form_chart(q: int, Δ: int, λ: Interval, ρ: Fraction | None, word: str) -> tuple[str, str]:
    """Without a rate, the bound is 1/(Δ − 1), and strict."""
    level = float((ρ or Fraction(1)) / (Δ - 1))
    label = f"{word} bound {'ρ' if ρ else '1'}/(Δ − 1)"
    series = [Series("Lemma 7's bound on μ", lemma_7(q, Δ, λ)), Series(label, [(float(x), level) for x in λ], "dashed")]
    caption = f"max μ against λ at q = {q}, Δ = {Δ}: Lemma 7's closed form, under the {label}."
    return caption, line_chart("max μ against λ", series, "λ", "μ")


def lemma_chart(lemmas: dict[str, Obligation], word: str) -> tuple[str, str]:
    series = []
    for n, (name, o) in enumerate(lemmas.items()):
        series.append(Series(name, largest(o), colour=n))
        series.append(Series("", [(float(x), float(o.bound)) for x in o.λ], "dashed", n))
    caption = (
        f"max μ against λ. Dashed lines are the {word} bounds. Solid curves are the largest μ that a local "
        "search found, in floating point, so the true maximum lies between the two."
    )
    return caption, line_chart("max μ against λ", series, "λ", "max μ")


def two_step_charts(cases: Sequence[tuple[str, Obligation]], Δ: int, ρ: Fraction, word: str) -> list[tuple[str, str]]:
    q, λ = cases[0][1].q, cases[0][1].λ
    μ = [Series(name, largest(Obligation("", λ, o.window, q, False, Fraction(1)))) for name, o in cases]
    μ.append(Series("Lemma 7's bound", lemma_7(q, Δ, λ), "dashed", 6))
    ratios = [Series(name, [(x, y * float(ρ**2 / o.bound)) for x, y in largest(o)]) for name, o in cases]
    ratios.append(Series(f"{word} bound ρ²", [(float(x), float(ρ**2)) for x in λ], "dashed", 6))
    return [
        (
            "max μ against λ on the windows of the tightest cases, by local search, under Lemma 7's bound. "
            "The two-step rule does not need μ to stay below 1/(Δ − 1).",
            line_chart("max μ against λ", μ, "λ", "max μ", markers=[Marker("1/(Δ − 1)", 1 / (Δ - 1), "y")]),
        ),
        (
            f"What the two-step rule bounds: the largest N/(v·D) that a local search found, under the {word} bound ρ².",
            line_chart("The two-step ratio against λ", ratios, "λ", "max N/(v·D)"),
        ),
    ]
