"""Claim → prover → certificate → checker → theorem. No certificate is returned or written unreplayed."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from fractions import Fraction
from pathlib import Path
from typing import TYPE_CHECKING

from verifier.checker.closed_form import MAX_Q
from verifier.checker.replay import check_bytes
from verifier.checker.theorem import Theorem
from verifier.checker.workers import Workers
from verifier.files import require_writable, write_file
from verifier.formats.system import load_system
from verifier.model import numbers
from verifier.model.errors import Malformed, Rejected, Unfinished
from verifier.model.lattice import Lattice
from verifier.model.lattice_file import load_lattice
from verifier.model.numbers import Interval, Number
from verifier.prover import paper
from verifier.prover.closed_form import graph_certificate
from verifier.prover.encode import Json, mixing_certificate, mixing_claim, with_point_group
from verifier.prover.mu import Maximum
from verifier.prover.obstacles import refuse_known

if TYPE_CHECKING:
    from verifier.prover.search import Search

Say = Callable[[str], None]


@dataclass(frozen=True)
class Proof:
    """A certificate and its theorem. `maxima` are the prover's figures for a case system's regions."""

    theorem: Theorem
    certificate: bytes = field(repr=False)
    maxima: dict[str, Maximum] = field(default_factory=dict, repr=False)
    lemma: str = ""


def _replayed(data: bytes, output: str | Path | None, workers: Workers | None) -> Theorem:
    theorem = check_bytes(data, "the new certificate", workers)
    if output is not None:
        write_file(output, data)
    return theorem


def _search(lattice: Lattice, q: int, output: str | Path | None, workers: Workers, say: Say | None) -> "Search":
    """The checkpoint lies beside the output."""
    from verifier.prover.checkpoint import Journal
    from verifier.prover.search import Search

    checkpoint = None if output is None else Path(f"{require_writable(output)}.checkpoint")
    return Search(with_point_group(lattice), q, Journal(workers, checkpoint), say or (lambda line: None))


def prove(
    q: int,
    λ: Number | tuple[Number, Number] | None = None,
    *,
    lattice: Lattice | str | Path = "square",
    method: str = "search",
    system: str | Path | None = None,
    output: str | Path | None = None,
    workers: Workers | None = None,
    say: Say | None = None,
) -> Proof:
    """Strong spatial mixing on a closed interval of λ: by search, by the paper's method, or from a system file."""
    lattice, workers, q = load_lattice(lattice), workers or Workers(), numbers.require_q(q, MAX_Q)
    interval = numbers.interval("0:1" if λ is None else λ, "λ")
    if method not in ("search", "paper") or (method == "paper" and (lattice.name != "square" or system)):
        raise Malformed("method: expected 'search', or 'paper' with the square lattice and no system of your own")
    if output is not None:
        require_writable(output)
    if method == "paper" and λ is None:
        interval = paper.paper_range(q)
    cases = None if system is None else load_system(system, lattice)
    try:
        refuse_known(lattice, q, interval[0])
        if cases is None and method == "search":
            return _prove_by_search(_search(lattice, q, output, workers, say), interval, output)
        draft = paper.system_draft(cases, q, interval, workers) if cases else paper.paper_draft(q, interval, workers)
        return Proof(_replayed(draft.data, output, workers), draft.data, draft.maxima, draft.lemma)
    except (Rejected, Unfinished) as failure:
        failure.details["claim"] = mixing_claim(lattice, q, interval)
        raise


def _prove_by_search(search: "Search", interval: Interval, output: str | Path | None) -> Proof:
    """Only an unfinished search leaves its checkpoint behind."""
    a, b = interval
    try:
        _, proof = next(_proofs(search, lambda: iter([(a, search.prove(interval))]), b, output))
    except Rejected:
        search.journal.discard()
        raise
    search.journal.discard()
    return proof


def _proofs(
    search: "Search",
    drafts: Callable[[], Iterator[tuple[Fraction, list[Json]]]],
    b: Fraction,
    output: str | Path | None,
) -> Iterator[tuple[Fraction, Proof]]:
    """Each draft that lowers the left end, replayed. One that fails restarts the search in its careful mode."""
    lowest, found = b + 1, drafts()
    while draft := next(found, None):
        if (a := draft[0]) < lowest:
            data = mixing_certificate(search.lattice, search.q, (a, b), draft[1])
            try:
                proof, lowest = Proof(_replayed(data, output, search.journal.workers), data), a
            except Rejected:
                if search.careful:
                    raise
                search.say("the checker found a boundary that local search missed; sweeping every case")
                search.careful = True
                found = drafts()
            else:
                yield a, proof


def threshold(
    q: int,
    *,
    lattice: Lattice | str | Path = "square",
    output: str | Path | None = None,
    workers: Workers | None = None,
    say: Say | None = None,
) -> Proof:
    """The lowest left end that is certified before the workers' deadline, or before an interrupt."""
    workers, best = workers or Workers(), None
    search = _search(load_lattice(lattice), numbers.require_q(q, MAX_Q), output, workers, say)
    interrupted = False
    try:
        for a, proof in _proofs(search, search.descend, Fraction(1), None):
            best = proof
            search.say(f"certified for λ ≥ {numbers.plain(a)}")
    except (Unfinished, KeyboardInterrupt) as stop:
        if best is None:
            raise
        interrupted = isinstance(stop, KeyboardInterrupt)
    if best is None:
        raise Unfinished("nothing was certified")
    if output is not None:
        write_file(output, best.certificate)
    if not interrupted:
        search.journal.discard()
    return best


def closed_form(
    degree: int,
    q: int | None = None,
    λ: Number | tuple[Number, Number] | None = None,
    *,
    criterion: str = "one-cell",
    output: str | Path | None = None,
) -> Proof:
    """Strong spatial mixing on every graph of that maximum degree, for q and all larger q."""
    data = graph_certificate(degree, q, criterion, λ)
    return Proof(_replayed(data, output, None), data)


def whole_paper(folder: str | Path, workers: Workers | None = None) -> Iterator[tuple[str, Path, Proof]]:
    """Each result of the antiferromagnetic paper, proved from nothing and written to the folder."""
    for q in (6, 7, 5, 4, 3, 8):
        path = Path(folder, f"q{q}.json")
        yield "Theorem 3", path, prove(q, method="paper", output=path, workers=workers)
    results: list[tuple[str, str, int, int | None, str]] = [
        ("Theorem 3", "large-q", 4, None, "one-cell"),
        *(("Theorem 2", f"theorem2-q{q}", 4, q, "one-cell") for q in range(3, 8)),
        *(("Proposition 1", f"proposition1-q{q}", 4, q, "dobrushin") for q in range(3, 10)),
        *(("Theorem 8", f"theorem8-degree{Δ}", Δ, None, "theorem-8") for Δ in (3, 4, 6)),
    ]
    for result, name, degree, least, criterion in results:
        path = Path(folder, f"{name}.json")
        yield result, path, closed_form(degree, least, criterion=criterion, output=path)
