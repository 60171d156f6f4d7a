"""`potts check`."""

from argparse import Namespace
from collections.abc import Iterator
from typing import Any

from verifier.cli.command import Answer, add_command, failed, verified
from verifier.cli.running import add_running_options, running
from verifier.model.errors import Failure


def register(commands: Any) -> None:
    parser = add_command(commands, "check", "replay certificates", run)
    parser.add_argument("files", nargs="+", metavar="FILE")
    add_running_options(parser)


def run(args: Namespace) -> Iterator[Answer]:
    from verifier.checker.replay import check

    with running(args) as (workers, _):
        for file in args.files:
            try:
                yield verified(check(file, workers), file=file)
            except Failure as failure:
                yield failed(failure, file=file)
