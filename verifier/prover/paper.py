"""Proofs from a given case system: the paper's, or an author's own."""

import json
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cache
from importlib.resources import files
from typing import Any

from verifier.checker.workers import Workers
from verifier.formats.system import CaseSystem, parse_system
from verifier.model.lattice_file import standard
from verifier.model.numbers import Interval
from verifier.prover import mu
from verifier.prover.cases import Trees
from verifier.prover.closed_form import with_closed_form
from verifier.prover.encode import mixing_certificate, round_up, with_point_group
from verifier.prover.weights import broken, solve, system_band


@dataclass(frozen=True)
class Draft:
    """A certificate that has not been replayed, and the maxima of μ that were computed on the way to it."""

    data: bytes
    maxima: dict[str, mu.Maximum] = field(default_factory=dict)
    lemma: str = ""  # the paper's name for these bounds, where they are its own


@cache
def published() -> dict[str, Any]:
    """The intervals and bounds that Lemmas 10–12 state."""
    return json.loads((files("verifier.regions") / "paper-lemmas.json").read_text("utf-8"))


def paper_system() -> CaseSystem:
    text = (files("verifier.regions") / "paper.system").read_text("utf-8")
    return parse_system(text, standard("square"), "paper.system")


def paper_range(q: int) -> Interval:
    return Fraction(published().get(str(q), {"lambda": ["0"]})["lambda"][0]), Fraction(1)


def paper_draft(q: int, λ: Interval, workers: Workers) -> Draft:
    """Theorem 3. The paper takes its seven regions over all of [0, 1] for q = 6, and so do we for q = 7."""
    stated = published().get(str(q)) if λ[0] >= paper_range(q)[0] else None
    δ = Fraction(published()["delta"])
    bounds = stated and {name: Fraction(p) + δ for name, p in stated["p"].items()}
    draft = system_draft(paper_system(), q, λ, workers, bounds, closed_form=q not in (6, 7))
    return replace(draft, lemma=stated["name"] if stated else "Lemma 9" * (q == 6 and λ[0] == 0))


def system_draft(
    system: CaseSystem,
    q: int,
    λ: Interval,
    workers: Workers,
    bounds: dict[str, Fraction] | None = None,
    closed_form: bool = False,
) -> Draft:
    """Each region's bound is its maximum plus the paper's δ or, where that does not contract, barely more."""
    lattice = with_point_group(system.lattice)
    bands, rest = with_closed_form(q, lattice.degree, λ) if closed_form else ([], λ)
    maxima = {}
    if rest is not None:
        trees = Trees(replace(system, lattice=lattice))
        used = {inequality.region for inequality in trees.inequalities}
        maxima = {
            name: mu.maximum(region, q, rest, workers=workers)
            for name, region in system.regions.items()
            if name in used
        }
        roomy = bounds or {name: _roomy(found) for name, found in maxima.items()}
        for attempt in (roomy, {name: round_up(found.upper, 7) for name, found in maxima.items()}):
            v, rate = solve(trees, attempt)
            if rate < 1:
                break
        else:
            raise broken(trees, attempt, v, rate)
        bands.append(system_band(trees, attempt, rest, v, rate))
    return Draft(mixing_certificate(lattice, q, λ, bands, system.title if maxima else ""), maxima)


def _roomy(found: mu.Maximum) -> Fraction:
    p = found.upper if found.upper.denominator < 10**6 else round_up(found.upper, 6)
    return min(p + Fraction(published()["delta"]), Fraction(1))
