"""A certificate opened for a reader: replayed, or on request read without its sweeps."""

import hashlib
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path
from typing import TYPE_CHECKING, Any

from verifier.checker.closed_form import range_words
from verifier.checker.replay import check_bytes, read_certificate
from verifier.checker.theorem import Theorem
from verifier.checker.workers import Workers
from verifier.model.lattice_file import STANDARD
from verifier.model.text import read_bytes

if TYPE_CHECKING:
    from verifier.checker.mixing import Outline

UNCHECKED = "UNCHECKED: the inequalities over all boundaries were not replayed, so this is not a theorem."
MAX_TITLE = 300


@dataclass(frozen=True)
class Reading:
    """`theorem` is the checker's, or None. Only a claim about a lattice has an `outline`."""

    name: str
    claim: dict[str, Any]
    sha256: str
    title: str
    theorem: Theorem | None
    outline: "Outline | None"

    @property
    def status(self) -> str:
        return "verified" if self.theorem else "unfinished"

    @property
    def statement(self) -> str:
        if self.theorem:
            return self.theorem.finding.statement
        λ = range_words((Fraction(self.claim["lambda"][0]), Fraction(self.claim["lambda"][1])))
        return f"strong spatial mixing on {self.subject}, for q = {self.claim['q']} and {λ}"

    @property
    def subject(self) -> str:
        """What a mixing claim is about."""
        if self.outline is None:
            return f"all graphs of degree ≤ {self.claim['degree']}"
        name = self.outline.lattice.name
        return f"the {name} lattice" if name in STANDARD else f"its own lattice {name!r}"

    @property
    def title_words(self) -> str:
        return f"The author's title, which is not checked: {clipped(self.title, MAX_TITLE)}"


def clipped(text: str, most: int = 40) -> str:
    return text if len(text) <= most else text[: most - 1] + "…"


def of_theorem(theorem: Theorem, name: str = "certificate") -> Reading:
    outline = theorem.finding.proof if theorem.claim["kind"] == "mixing" else None
    return Reading(name, theorem.claim, theorem.sha256, theorem.title, theorem, outline)


def read(source: Theorem | str | Path, workers: Workers | None = None, unchecked: bool = False) -> Reading:
    """Only a claim about a lattice has sweeps to skip. Every other kind is always replayed."""
    if isinstance(source, Theorem):
        return of_theorem(source)
    data, name = read_bytes(source), Path(source).name
    if unchecked and (root := read_certificate(data, str(source)))["claim"]["kind"].text() == "mixing":
        from verifier.checker.mixing import outline

        title = root["title"].text() if "title" in root else ""
        proof = outline(root["claim"], root["proof"], workers)
        return Reading(name, root["claim"].value, hashlib.sha256(data).hexdigest(), title, None, proof)
    return of_theorem(check_bytes(data, str(source), workers), name)
