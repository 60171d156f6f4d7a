"""Two experiments for the report, each as (caption, inline SVG). They illustrate: no claim rests on them."""

from fractions import Fraction

from verifier import dynamics, ferromagnet
from verifier.checker.theorem import Theorem
from verifier.model.errors import Malformed
from verifier.model.numbers import decimal, plain
from verifier.report.chart import Marker, Series, line_chart

LENGTH = 8
EDGES, STEPS = 75_000, 250


def influence_figure(theorem: Theorem) -> tuple[str, str]:
    """The influence of one boundary spin, counted exactly, under the bound of a `mixing` theorem."""
    if theorem.claim["kind"] != "mixing":
        raise Malformed("the influence is measured on a lattice, so it needs a claim of the kind 'mixing'")
    proof = theorem.finding.proof
    lattice, q, λ = proof.lattice, proof.q, proof.λ[0]
    short = Fraction(decimal(λ, 4, up=True))
    λ = short if short <= proof.λ[1] else λ  # long fractions only slow the count
    bands = [a for a in proof.arguments if a.band.λ[0] <= λ <= a.band.λ[1]]
    ρ, η = min((argument.band.rate, argument.η) for argument in bands)
    radius = 2 if lattice.degree <= 4 and lattice.planar else 1 if lattice.degree <= 6 else 0
    y, path, cells = dynamics.corridor(lattice, LENGTH, radius)
    series = [Series("certified bound", [(d, float(η * ρ**d)) for d in range(1, len(path) + 1)], "dashed")]
    for label, rest in [("free boundary", 0), ("boundary of spin 3", 3)][: 1 + (q > 2)]:
        values = dynamics.influence(lattice, cells, y, path, q, λ, rest)
        points = [(d, float(value)) for d, value in enumerate(values, 1)]
        series += [
            Series(label, points, "points", len(series) // 2 + 1),
            Series("", points, "line", len(series) // 2 + 1),
        ]
    title = f"Influence of one boundary spin: {lattice.name} lattice, q = {q}, λ = {plain(λ)}"
    caption = (
        f"{title}. A boundary vertex y changes from spin 1 to spin 2 at the end of a corridor of "
        f"{len(cells)} cells. The points show how far that moves the law of one cell's spin, by exact "
        f"counts. The dashed line is the certified bound {decimal(η, 2, up=True)}·ρ^d with ρ = {plain(ρ)}, "
        "which holds for every region and boundary, and says nothing while it exceeds 1."
    ) + " At λ = 1 the spins are independent, so there is no influence to show." * (λ == 1)
    return caption, line_chart(title, series, "distance d from y", "total variation distance", log_y=True)


def swendsen_wang_figure(q: int, degree: int) -> tuple[str, str]:
    """Swendsen–Wang at B_o on one random regular graph, from a random colouring and from a constant one."""
    figures = ferromagnet.torpid(degree, q).figures
    B, E_u, E_m = (Fraction(figures[name][0]) for name in ("B_o", "E_u", "E_m"))
    graph = dynamics.random_regular(degree, 2 * max(1, EDGES // degree))
    series, crossed = [], []
    for seed, (start, label) in enumerate([("random", "from a random colouring"), ("ordered", "from one colour")]):
        run = dynamics.sample_graph(graph, q, B, STEPS, seed, sweeps=1, start=start)
        trace = run.monochromatic / graph.size
        series.append(Series(label, list(enumerate(trace.tolist(), 1))))
        if ((trace > float(E_u + E_m) / 2) != (start == "ordered")).any():
            crossed.append(label)
    title = f"Swendsen–Wang at B_o ≈ {float(B):.4f}: q = {q}, Δ = {degree}"
    outcome = (
        f"The run {' and the run '.join(crossed)} went past halfway: "
        "a graph of this size does not hold the phases apart."
        if crossed
        else "Each run stays in the phase in which it starts, although both phases are dominant."
    )
    caption = (
        f"{title}. Two seeded runs on one random {degree}-regular graph of {graph.size:,} vertices, beside "
        f"the disordered phase's E_u ≈ {float(E_u):.4f} and the ordered one's E_m ≈ {float(E_m):.4f}. " + outcome
    ) + " The paper's condition for torpid mixing fails at this q, which proves nothing." * (not figures["holds"])
    markers = [Marker("E_u", float(E_u), "y"), Marker("E_m", float(E_m), "y")]
    return caption, line_chart(title, series, "step", "monochromatic edges per vertex", markers=markers)
