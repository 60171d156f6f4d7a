"""Strong spatial mixing on a lattice: bands that cover the claim, each with a rate below 1."""

from dataclasses import dataclass
from fractions import Fraction
from typing import NamedTuple

from verifier.checker import closed_form
from verifier.checker.bands import Induction
from verifier.checker.document import Node
from verifier.checker.schema import MAX_BANDS, Band, Reader, read_lattice
from verifier.checker.sweeps import Obligation, discharge
from verifier.checker.theorem import Finding
from verifier.checker.workers import Workers
from verifier.model.lattice import Lattice
from verifier.model.lattice_file import STANDARD
from verifier.model.numbers import Interval, exact, plain


class Argument(NamedTuple):
    """A band with its constants: Γ_d ≤ C·v·ρ^d in a state of value v, and d_TV ≤ η·ρ^d."""

    band: Band
    induction: Induction | None
    obligations: list[Obligation]
    C: Fraction
    η: Fraction


@dataclass(frozen=True)
class Outline:
    """A proof in which everything holds but, perhaps, the obligations. It is not yet a theorem."""

    lattice: Lattice
    q: int
    λ: Interval
    arguments: list[Argument]


def outline(claim: Node, proof: Node, workers: Workers | None = None) -> Outline:
    claim.fields("kind", "lattice", "q", "lambda")
    proof.fields("lattice", "bands")
    q, λ = claim["q"].integer(2, closed_form.MAX_Q), claim["lambda"].interval()
    lattice = read_lattice(proof["lattice"], claim["lattice"])
    bands = list(map(Reader(lattice).band, proof["bands"].at_most(MAX_BANDS, "bands").items()))
    require_cover(proof["bands"], [band.λ for band in bands], λ)
    return Outline(lattice, q, λ, [argue(lattice, q, band, workers or Workers()) for band in bands])


def require_cover(node: Node, intervals: list[Interval], claimed: Interval) -> None:
    reached = claimed[0]
    for a, b in sorted(intervals):
        if a <= reached <= b:
            if b >= claimed[1]:
                return
            reached = b
    node.reject(f"the bands do not cover the claim: they stop at λ = {plain(reached)}")


def argue(lattice: Lattice, q: int, band: Band, workers: Workers) -> Argument:
    Δ, ρ = lattice.degree, band.rate
    workers.keep_time()
    if band.rule == "one-cell":
        closed_form.require_one_cell(band.node, q, Δ, band.λ[0], ρ)
        return Argument(band, None, [], 1 / ρ, closed_form.decay_constant(Δ, 1 / ρ, ρ))
    closed_form.require_measures(band.node, q, Δ, band.λ[0])
    induction = Induction(lattice, q, band, workers.keep_time)
    v, C = induction.root_value(), induction.constant()
    return Argument(band, induction, induction.obligations(), C, closed_form.decay_constant(Δ, C * v, ρ))


def replay(claim: Node, proof: Node, workers: Workers) -> Finding:
    read = outline(claim, proof, workers)
    obligations = [obligation for argument in read.arguments for obligation in argument.obligations]
    units, evaluations = discharge(obligations, workers)
    name, Δ = read.lattice.name, read.lattice.degree
    lattice = f"the {name} lattice" if name in STANDARD else f"the certificate's own lattice ({name!r}, degree {Δ})"
    ρ, η = max(a.band.rate for a in read.arguments), max(a.η for a in read.arguments)
    dynamics = "rapid mixing of block dynamics (cited: the same paper, §1.4, which argues it for the square lattice)"
    if read.λ[0] > 0 or read.q >= Δ + 2:
        dynamics += ", and of Glauber dynamics, since single-site moves connect all configurations"
    elif read.λ[1] > 0:
        dynamics += ", and for λ > 0 of Glauber dynamics; at λ = 0 single-site moves can freeze"
    counting = "an FPRAS for the partition function of a finite region, by fixing one spin at a time (cited: "
    return Finding(
        f"strong spatial mixing on {lattice}, for q = {read.q} and {closed_form.range_words(read.λ)}: "
        + closed_form.decay_words(η, ρ),
        (
            "the lattice, its symmetries, and that the bands cover the claim",
            *map(band_words, read.arguments),
            *[f"{len(obligations):,} inequalities over all boundaries, in {units:,} work units"] * bool(units),
        ),
        (closed_form.SOUNDNESS,),
        (closed_form.UNIQUENESS, dynamics, counting + "the same paper, §1.5)"),
        {"rate": exact(ρ), "eta": exact(η), "units": units, "evaluations": evaluations},
        read,
    )


def band_words(argument: Argument) -> str:
    band = argument.band
    steps = {1 + (obligation.plan is not None) for obligation in argument.obligations}
    rule = " and ".join(("one-step", "two-step")[n - 1] for n in sorted(steps))
    plural = "s" * (len(band.states) != 1)
    how = f"{len(band.states):,} state{plural}, {rule} rule" if band.states else "Lemma 7's closed form"
    return f"{closed_form.range_words(band.λ)}: {how}; {closed_form.decay_words(argument.η, band.rate)}"
