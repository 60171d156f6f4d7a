"""`potts explain`."""

from argparse import Namespace
from collections.abc import Iterator
from typing import Any

from verifier.cli.command import Answer, Parser, add_command, integer
from verifier.cli.running import add_running_options, running
from verifier.model.errors import Unfinished


def register(commands: Any) -> None:
    parser = add_command(commands, "explain", "a proof's outline, or one band, state or lemma", run)
    parser.add_argument("file", metavar="FILE")
    parser.add_argument("--band", type=integer, metavar="N", help="one band, counted from 1")
    part = parser.add_mutually_exclusive_group()
    part.add_argument("--state", metavar="NAME", help="one state, with its cases and their worst boundaries")
    part.add_argument("--lemma", metavar="NAME", help="one bound on μ, with its worst boundary")
    parser.add_argument("--case", type=integer, metavar="N", help="with --state: only this case")
    parser.add_argument("--prove-worst", action="store_true", help="prove a large lemma's worst boundary too")
    parser.add_argument("--all", action="store_true", help="shorten no list")
    add_unchecked_option(parser)
    add_running_options(parser)


def add_unchecked_option(parser: Parser) -> None:
    parser.add_argument(
        "--unchecked", action="store_true", help="skip the sweeps: quick, but it proves nothing and exits 3"
    )


def marked(args: Namespace, data: dict[str, Any], text: str) -> Iterator[Answer]:
    """What is unchecked still goes to standard output, but never with exit status 0."""
    code = 0 if data["status"] == "verified" else Unfinished.exit_code
    if args.json or not code:
        yield Answer(data, text, code)
    else:
        yield from (Answer(data, text), Answer(data, f"{data['status']}: {data['message']}", code))


def run(args: Namespace) -> Iterator[Answer]:
    with running(args) as (workers, _):
        from verifier.report.explanation import explain

        names = ("band", "state", "lemma", "case", "unchecked", "prove_worst")
        question = {name: getattr(args, name) for name in names}
        found = explain(args.file, everything=args.all, workers=workers, **question)
    return marked(args, found.data, found.text)
