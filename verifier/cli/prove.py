"""`potts prove`, `potts threshold`, `potts closed-form` and `potts paper`."""

from argparse import Namespace
from dataclasses import replace
from typing import Any

from verifier.cli.command import Answer, Parser, add_command, add_lattice_option, integer, verified
from verifier.cli.running import add_running_options, running


def register(commands: Any) -> None:
    parser = add_command(commands, "prove", "prove strong spatial mixing on a lattice", run_prove)
    _add_claim_options(parser)
    parser.add_argument("--lambda", dest="interval", metavar="A:B", help="default: 0:1, or the paper's range")
    parser.add_argument("--method", choices=("search", "paper"), default="search", type=str.lower)
    parser.add_argument("--system", metavar="FILE", help="your own regions, sets and cases")
    add_running_options(parser)

    parser = add_command(commands, "threshold", "certify the smallest λ that the time allows", run_threshold)
    _add_claim_options(parser)
    add_running_options(parser, time_limit="60")

    parser = add_command(commands, "closed-form", "prove mixing on every graph of bounded degree", run_closed_form)
    parser.add_argument("--degree", type=integer, required=True, metavar="Δ")
    parser.add_argument("--q", type=integer, help="this q and all larger (default: the least for every λ)")
    parser.add_argument("--lambda", dest="interval", metavar="A:B", help="default: the criterion's whole range")
    parser.add_argument("--criterion", default="one-cell", help="one-cell (Theorem 2), theorem-8 or dobrushin")
    _add_output_option(parser)

    parser = add_command(commands, "paper", "prove every result of the antiferromagnetic paper", run_paper)
    parser.add_argument("-o", "--output", required=True, metavar="DIR", help="where to write the certificates")
    add_running_options(parser)


def _add_output_option(parser: Parser) -> None:
    parser.add_argument("-o", "--output", metavar="FILE", help="where to write the certificate")


def _add_claim_options(parser: Parser) -> None:
    parser.add_argument("--q", type=integer, required=True, help="the number of spins")
    add_lattice_option(parser)
    _add_output_option(parser)


def run_prove(args: Namespace) -> Answer:
    with running(args) as (workers, progress):
        from verifier.prover.api import prove
        from verifier.report.lemma_table import lemma_rows, lemma_table

        proof = prove(
            args.q,
            args.interval,
            lattice=args.lattice,
            method=args.method,
            system=args.system,
            output=args.output,
            workers=workers,
            say=progress.say,
        )
    answer = verified(proof.theorem, file=args.output, lemmas=lemma_rows(proof))
    return replace(answer, text=lemma_table(proof) + answer.text)


def run_threshold(args: Namespace) -> Answer:
    with running(args) as (workers, progress):
        from verifier.prover.api import threshold

        proof = threshold(args.q, lattice=args.lattice, output=args.output, workers=workers, say=progress.say)
    return verified(proof.theorem, file=args.output)


def run_closed_form(args: Namespace) -> Answer:
    from verifier.prover.api import closed_form

    proof = closed_form(args.degree, args.q, args.interval, criterion=args.criterion.lower(), output=args.output)
    return verified(proof.theorem, file=args.output)


def run_paper(args: Namespace) -> Answer:
    with running(args) as (workers, _):
        from verifier.prover.api import whole_paper
        from verifier.report.lemma_table import lemma_table

        proofs = list(whole_paper(args.output, workers))
    tables = "".join(lemma_table(proof) for _, _, proof in proofs)
    lines = [f"{result}, {path.name}\n  verified: {proof.theorem.finding.statement}" for result, path, proof in proofs]
    answers = [verified(proof.theorem, result=result, file=str(path)).data for result, path, proof in proofs]
    return Answer({"status": "verified", "certificates": answers}, tables + "\n".join(lines))
