"""Parse, call, print."""

import io
import json
import os
import sys
from collections.abc import Iterator

from verifier.cli import check, explain, ferro, mu, partition, prove, report, sample
from verifier.cli.command import Answer, Parser, failed
from verifier.model.errors import Failure, Unfinished

COMMANDS = (prove, check, explain, report, mu, ferro, partition, sample)


def answers(argv: list[str]) -> Iterator[Answer]:
    parser = Parser(prog="potts", description="Find and check proofs about the Potts model.")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for module in COMMANDS:
        module.register(commands)
    try:
        args = parser.parse_args(argv)
        result = args.handler(args)
        yield from [result] if isinstance(result, Answer) else result
    except Failure as failure:
        yield failed(failure)
    except KeyboardInterrupt:
        yield failed(Unfinished("interrupted"))
    except MemoryError:
        yield failed(Unfinished("out of memory"))


def main(argv: list[str] | None = None) -> int:
    argv = sys.argv[1:] if argv is None else argv
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    codes = {0}
    try:
        for answer in answers(argv):
            codes.add(answer.exit_code)
            if "--json" in argv:
                print(json.dumps(answer.data), flush=True)
            else:
                print(answer.text, file=sys.stderr if answer.exit_code > 1 else sys.stdout, flush=True)
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        codes.add(Unfinished.exit_code)
    return min(codes - {0}, default=0)
