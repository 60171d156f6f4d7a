"""The claim that a script expects. A theorem meets it only if it implies it."""

import json
import re
from collections.abc import Mapping
from fractions import Fraction
from pathlib import Path
from typing import Any

from verifier.checker.closed_form import range_words
from verifier.checker.theorem import Theorem
from verifier.model.errors import Malformed, Rejected
from verifier.model.lattice import Lattice
from verifier.model.lattice_file import load_lattice, same_graph
from verifier.model.numbers import MAX_DIGITS, NUMBER, Number, interval, plain, rational


class Expectation:
    """What is left out is not pinned, except that q, λ or a rate alone mean mixing on the square lattice.

    With a `kind` of the ferromagnet, q, `degree` and `fields` must equal the claim's.
    """

    def __init__(
        self,
        *,
        q: int | None = None,
        λ: Number | tuple[Number, Number] | None = None,
        lattice: Lattice | str | Path | None = None,
        degree: int | None = None,
        rate: Number | None = None,
        kind: str | None = None,
        fields: Mapping[str, Any] | None = None,
        sha256: str | None = None,
    ) -> None:
        self.q, self.degree, self.fields = q, degree, dict(fields or {})
        self.λ = None if λ is None else interval(λ, "the expected λ")
        self.rate = None if rate is None else rational(rate, "the expected rate")
        self.sha256 = None if sha256 is None else sha256.strip().lower()
        if self.sha256 is not None and not re.fullmatch("[0-9a-f]{64}", self.sha256):
            raise Malformed("the expected SHA-256: give all 64 hexadecimal digits")
        if any(n is not None and n < 2 for n in (q, degree)):
            raise Malformed("the expected q and degree are at least 2")
        if lattice is not None and degree is not None:
            raise Malformed("expect one lattice, or all graphs of one degree, but not both")
        if kind is not None:
            self.fields["kind"] = kind = kind.strip().lower()
        if kind is not None and not kind.startswith("mixing"):
            if any(x is not None for x in (λ, lattice, rate)):
                raise Malformed(f"a claim of the kind {kind!r:.40} has no lattice, λ or rate to pin")
            self.fields |= {name: n for name, n in (("q", q), ("degree", degree)) if n is not None}
            self.mixing = False
        else:
            self.mixing = any(x is not None for x in (q, λ, lattice, degree, rate))
        named = "square" if lattice is None else lattice
        self.lattice = load_lattice(named) if self.mixing and degree is None else None

    def __str__(self) -> str:
        where = f"the {self.lattice.name} lattice" if self.lattice else f"all graphs of degree ≤ {self.degree}"
        words = [f"strong spatial mixing on {where}"] * self.mixing
        words += [f"q = {self.q}"] * (self.mixing and self.q is not None)
        words += [range_words(self.λ)] if self.λ else []
        words += [f"ρ ≤ {plain(self.rate)}"] if self.rate is not None else []
        words += [f"{name} = {_written(value)}" for name, value in self.fields.items()]
        return ", ".join(words + [f"SHA-256 {self.sha256}"] * bool(self.sha256))

    def require(self, theorem: Theorem) -> Theorem:
        """The theorem itself, or Rejected with every way in which it falls short."""
        claim = theorem.claim
        faults = self._mixing_faults(theorem) if self.mixing else []
        for name, value in self.fields.items():
            if name not in claim:
                faults.append(f"it has no field {name!r}")
            elif not _same(claim[name], value):
                faults.append(f"its {name} is {_written(claim[name]):.200}")
        if self.sha256 not in (None, theorem.sha256):
            faults.append(f"its SHA-256 is {theorem.sha256}")
        if faults:
            message = f"the certificate does not prove what is expected ({self}): {'; '.join(faults)}"
            raise Rejected(message, claim=claim, expected=str(self))
        return theorem

    def _mixing_faults(self, theorem: Theorem) -> list[str]:
        claim, faults = theorem.claim, []
        if not claim["kind"].startswith("mixing"):
            return [f"its kind is {claim['kind']}"]
        if claim["kind"] == "mixing":
            own = theorem.finding.proof.lattice
            if self.lattice is None or not same_graph(own, self.lattice):
                twin = self.lattice is not None and own.name == self.lattice.name
                faults.append(
                    "its lattice has that name, but other periods, sites or edges"
                    if twin
                    else f"it is about the lattice {own.name!r} alone"
                )
            if self.q not in (None, claim["q"]):
                faults.append(f"it has q = {claim['q']}")
        else:
            if claim["degree"] < (self.lattice.degree if self.lattice else self.degree):
                faults.append(f"it stops at degree {claim['degree']}")
            if self.q is not None and self.q < claim["q_min"]:
                faults.append(f"it needs q ≥ {claim['q_min']}")
        if self.λ and "lambda" in claim:
            a, b = map(Fraction, claim["lambda"])
            if not (a <= self.λ[0] and self.λ[1] <= b):
                faults.append(f"it covers only {range_words((a, b))}")
        elif self.λ and sum(Fraction(c) * self.λ[0] ** n for n, c in enumerate(claim["polynomial"])) <= 0:
            faults.append(f"it covers only λ above a root that is at least {plain(self.λ[0])}")
        if self.rate is not None:
            if (rate := theorem.finding.figures.get("rate")) is None:
                faults.append("it has no one rate for its whole range")
            elif Fraction(rate) > self.rate:
                faults.append(f"its rate is {plain(Fraction(rate))}")
        return faults


def _written(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, default=str)


def _same(found: Any, wanted: Any) -> bool:
    """Numbers are compared by value, however they are written, and `true` is not 1."""
    if isinstance(found, list) and isinstance(wanted, list | tuple):
        return len(found) == len(wanted) and all(map(_same, found, wanted))
    if isinstance(found, dict) and isinstance(wanted, dict):
        return found.keys() == wanted.keys() and all(_same(found[key], wanted[key]) for key in found)
    a, b = _written(found).strip(), _written(str(wanted) if isinstance(wanted, Fraction) else wanted).strip()
    numbers = all(len(x) <= MAX_DIGITS and NUMBER.fullmatch(x) for x in (a, b))
    return Fraction(a) == Fraction(b) if numbers else a == b
