"""`potts check`."""

from argparse import Namespace
from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from verifier.cli.command import Answer, add_command, failed, integer, verified
from verifier.cli.running import add_running_options, part, running
from verifier.model.errors import Failure, Malformed

if TYPE_CHECKING:
    from verifier.report.expectation import Expectation


def register(commands: Any) -> None:
    parser = add_command(commands, "check", "replay certificates", run)
    parser.add_argument("files", nargs="+", metavar="FILE")
    pins = parser.add_argument_group("the expected claim", "Exit 1 unless each certificate proves this much.")
    pins.add_argument("--q", type=integer, help="this number of spins")
    pins.add_argument("--lambda", dest="interval", metavar="A:B", help="at least this range")
    pins.add_argument("--lattice", metavar="L", help="a standard name or a lattice file (default with a pin: square)")
    pins.add_argument("--degree", type=integer, metavar="Δ", help="all graphs of this maximum degree")
    pins.add_argument("--rate", metavar="R", help="a rate of decay ρ ≤ R")
    pins.add_argument("--kind", help="this kind of claim; needed to pin a result about the ferromagnet")
    pins.add_argument(
        "--field", action="append", default=[], metavar="NAME=VALUE", help="any field of the claim, like B=7"
    )
    pins.add_argument("--sha256", metavar="HEX", help="exactly this file")
    parser.add_argument(
        "--part", default="1/1", metavar="I/N", help="run the I-th of N shares of the work; exits 3 if any is left"
    )
    add_running_options(parser)


def expectation(args: Namespace) -> "Expectation":
    from verifier.checker.document import parse
    from verifier.report.expectation import Expectation

    fields = {}
    for pin in args.field:
        name, equals, value = (part.strip() for part in pin.partition("="))
        if not equals or name in fields or (name == "kind" and args.kind is not None):
            raise Malformed(f"--field {pin!r:.40}: expected NAME=VALUE, once for each name")
        fields[name] = parse(value, f"--field {name}").value if value.startswith(("[", "{", '"')) else value
    pins = {name: getattr(args, name) for name in ("q", "lattice", "degree", "rate", "kind", "sha256")}
    return Expectation(λ=args.interval, fields=fields, **pins)


def run(args: Namespace) -> Iterator[Answer]:
    from verifier.checker.replay import check

    expected = expectation(args)
    with running(args) as (workers, _):
        workers.part = part(args.part)
        for file in args.files:
            try:
                answer = verified(expected.require(check(file, workers)), file=file)
            except Failure as failure:
                answer = failed(failure, file=file)
            else:
                if words := str(expected):
                    text = f"{answer.text}As expected: {words}\n"
                    answer = replace(answer, data=answer.data | {"expected": words}, text=text)
            yield answer
