"""A referee's question about a certificate, and its answer."""

from dataclasses import dataclass
from difflib import get_close_matches
from fractions import Fraction
from pathlib import Path
from typing import Any

from verifier.checker.theorem import Theorem
from verifier.checker.workers import Workers
from verifier.model.errors import Malformed, Rejected
from verifier.report.reading import UNCHECKED, Reading, clipped, read
from verifier.report.theorem import theorem_data, theorem_text


@dataclass(frozen=True)
class Explanation:
    """`data` holds the facts of `text` as JSON values, with every number exact."""

    text: str
    data: dict[str, Any]

    def __repr__(self) -> str:
        return self.text


def explain(
    source: Theorem | str | Path,
    *,
    band: int | None = None,
    state: str | None = None,
    lemma: str | None = None,
    case: int | None = None,
    unchecked: bool = False,
    prove_worst: bool = False,
    everything: bool = False,
    workers: Workers | None = None,
) -> Explanation:
    """A file is replayed first, unless `unchecked`. A theorem has been replayed already."""
    if (state is not None and lemma is not None) or (case is not None and state is None):
        raise Malformed("ask for a state, perhaps with one of its cases, or for a lemma")
    workers, asked = workers or Workers(), (band, state, lemma) != (None, None, None)
    try:
        reading = read(source, workers, unchecked)
    except Rejected as failure:
        hint = "\n--unchecked shows the proof all the same." * ("counterexample" in failure.details)
        raise Rejected(f"{failure}{hint}", **failure.details) from None
    lines, data = _heading(reading, brief=asked)
    if reading.outline is None:
        if asked:
            raise Malformed(f"a claim of the kind {reading.claim['kind']} has no bands, states or lemmas")
        return Explanation("\n".join([*lines, *_other_kind(reading, data)]).rstrip(), data)
    from verifier.report.parts import Explainer

    parts = Explainer(reading.outline, workers, prove_worst, everything, lines)
    bands = dict(enumerate((argument.band for argument in reading.outline.arguments), 1))
    if band is not None:
        if band not in bands:
            raise Malformed(f"--band: this proof has the bands 1 to {len(bands)}")
        bands = {band: bands[band]}
    if state is not None:
        data |= parts.state(*_find("state", state, {n: list(b.states) for n, b in bands.items()}, lines), case)
    elif lemma is not None:
        data |= parts.lemma(*_find("lemma", lemma, {n: list(b.lemmas) for n, b in bands.items()}, lines))
    else:
        data |= parts.overview() if band is None else parts.band(band)
    return Explanation("\n".join(lines), data)


def _heading(reading: Reading, brief: bool) -> tuple[list[str], dict[str, Any]]:
    if reading.theorem is None:
        data = {"status": reading.status, "claim": reading.claim, "message": UNCHECKED, "sha256": reading.sha256}
        lines = [UNCHECKED, f"The file claims {reading.statement}.", ""]
    else:
        data, text = theorem_data(reading.theorem), theorem_text(reading.theorem)
        lines = [text.partition("\n")[0], ""] if brief else [text]
    return lines + [reading.title_words, ""] * (bool(reading.title) and not brief), data


def _find(kind: str, wanted: str, names: dict[int, list[str]], lines: list[str]) -> tuple[int, str]:
    """The first band that has the name. Letter case matters only where it tells two names apart."""
    every = [(n, name) for n, listed in names.items() for name in listed]
    found = [entry for entry in every if entry[1] == wanted]
    found = found or [entry for entry in every if entry[1].casefold() == wanted.casefold()]
    if not found:
        known = list(dict.fromkeys(name for _, name in every))
        near = ", ".join(map(clipped, get_close_matches(wanted[:80], known, 8, 0.4) or known[:8]))
        raise Malformed(f"there is no {kind} {wanted!r:.40}; " + (f"try {near}" if near else "there are none"))
    if others := [str(n) for n, _ in found if n != found[0][0]]:
        lines += [f"There is a {kind} of this name in band {', '.join(others)} too: choose with --band.", ""]
    return found[0]


def _other_kind(reading: Reading, data: dict[str, Any]) -> list[str]:
    claim, lines = reading.claim, list[str]()
    if reading.theorem and claim["kind"].startswith("ferro-"):
        from verifier.report.enclosures import ferro_tables
        from verifier.report.lemma_table import columns

        for table in ferro_tables("", reading.theorem):
            lines += [table.caption, columns([table.head, *([*map(str, row)] for row in table.rows)])]
        return lines
    from verifier.report.parts import one_cell
    from verifier.report.ranges import own_range

    ρ = Fraction(data["rate"]) if "rate" in data else None
    data["inequality"] = one_cell(lines, claim["q_min"], claim["degree"], own_range(reading).a, ρ)
    return lines + ["That λ is the upper end of λ₀'s enclosure; the checker works at λ₀ itself."] * (ρ is None)
