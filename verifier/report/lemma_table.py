"""The table of a case system's bounds on μ: Lemma 9's, for the paper."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from verifier.checker.closed_form import range_words
from verifier.formats.picture import draw
from verifier.model.numbers import decimal, exact, plain

if TYPE_CHECKING:
    from verifier.prover.api import Proof


def columns(rows: Sequence[Sequence[str]]) -> str:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "".join("  " + "  ".join(map(str.ljust, row, widths)).rstrip() + "\n" for row in rows)


def lemma_rows(proof: "Proof") -> list[dict[str, str]]:
    """`bound` is the checker's. `attained` is the prover's: the exact μ of the witness at `lambda`."""
    lemmas = {
        n: lemma for argument in proof.theorem.finding.proof.arguments for n, lemma in argument.band.lemmas.items()
    }
    return [
        {
            "region": name,
            "picture": draw(found.witness.region.s, found.witness.region.cells),
            "attained": exact(found.lower),
            "lambda": exact(found.at),
            "witness": found.witness.boundary,
            "bound": exact(lemmas[name].bound),
        }
        for name, found in proof.maxima.items()
    ]


def lemma_table(proof: "Proof") -> str:
    if not proof.maxima:
        return ""
    band = next(argument.band for argument in proof.theorem.finding.proof.arguments if argument.band.lemmas)
    rows = [("region", "cells", "max μ", "at λ", "checked bound", "a worst boundary")]
    for name, found in proof.maxima.items():
        top = exact(found.lower) if found.lower.denominator < 10**6 else decimal(found.lower, 6, up=False) + "…"
        if found.upper != found.lower:
            top = f"{decimal(found.lower, 6, up=False)} to {decimal(found.upper, 6, up=True)}"
        cells = draw(found.witness.region.s, found.witness.region.cells).replace("\n", " / ")
        rows.append(
            (name, cells, top, plain(found.at), decimal(band.lemmas[name].bound, 6, up=True), found.witness.boundary)
        )
    weights = dict.fromkeys(f"{name.split()[0]} = {plain(state.value)}" for name, state in band.states.items())
    heading = f"{proof.lemma or 'Bounds on μ'}: q = {proof.theorem.claim['q']}, {range_words(band.λ)}"
    return f"{heading}\n{columns(rows)}Weights, which contract at ρ = {plain(band.rate)}:\n  {', '.join(weights)}\n\n"
