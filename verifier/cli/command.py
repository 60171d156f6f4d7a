"""What every subcommand shares."""

import argparse
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NoReturn

from verifier.model.errors import Failure, Malformed

if TYPE_CHECKING:
    from verifier.checker.theorem import Theorem


@dataclass(frozen=True)
class Answer:
    """One result, for scripts (`--json`) and for people."""

    data: dict[str, Any]
    text: str
    exit_code: int = 0


Handler = Callable[[argparse.Namespace], Answer | Iterable[Answer]]


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise Malformed(f"{self.prog}: {message} (see `{self.prog} --help`)")


def add_command(commands: Any, name: str, summary: str, handler: Handler) -> Parser:
    parser: Parser = commands.add_parser(name, help=summary, description=summary, allow_abbrev=False)
    parser.add_argument("--json", action="store_true", help="print JSON and nothing else")
    parser.set_defaults(handler=handler)
    return parser


def add_lattice_option(parser: Parser) -> None:
    names = "square (default), honeycomb, kagome, triangular, cubic, or a lattice file"
    parser.add_argument("--lattice", default="square", metavar="L", help=names)


def integer(text: str) -> int:
    """`int` alone would also take `1_0`."""
    if not re.fullmatch(r"[+-]?[0-9]{1,18}", text.strip()):
        raise argparse.ArgumentTypeError(f"{text!r:.40} is not a whole number of at most 18 digits")
    return int(text)


def verified(theorem: "Theorem", **extra: Any) -> Answer:
    from verifier.report.theorem import theorem_data, theorem_text

    return Answer(theorem_data(theorem) | extra, theorem_text(theorem))


def failed(failure: Failure, **extra: Any) -> Answer:
    data = {"status": failure.status, "claim": None, "message": str(failure), **failure.details, **extra}
    return Answer(data, f"{failure.status}: {failure}", failure.exit_code)
