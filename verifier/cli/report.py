"""`potts report`."""

from argparse import Namespace
from collections.abc import Iterator
from typing import Any

from verifier.cli.command import Answer, add_command
from verifier.cli.explain import add_unchecked_option, marked
from verifier.cli.running import add_running_options, running


def register(commands: Any) -> None:
    parser = add_command(commands, "report", "an HTML page, LaTeX tables and figures for certificates", run)
    parser.add_argument("files", nargs="+", metavar="FILE")
    parser.add_argument("-o", "--output", required=True, metavar="DIR", help="the folder for index.html")
    parser.add_argument("--title", help="the page's heading")
    parser.add_argument("--thorough", action="store_true", help="search every case for the tightest")
    parser.add_argument("--no-experiments", action="store_true", help="leave out the simulations")
    add_unchecked_option(parser)
    add_running_options(parser)


def run(args: Namespace) -> Iterator[Answer]:
    with running(args) as (workers, _):
        from verifier.report.assemble import TITLE, write_report
        from verifier.report.reading import UNCHECKED

        report = write_report(
            args.files,
            args.output,
            title=args.title or TITLE,
            unchecked=args.unchecked,
            thorough=args.thorough,
            experiments=not args.no_experiments,
            workers=workers,
        )
    pairs = list(zip(args.files, report.readings, strict=True))
    data: dict[str, Any] = {
        "status": "verified",
        "index": str(report.index),
        "files": report.files,
        "certificates": [{"file": f, "status": r.status, "claim": r.claim, "sha256": r.sha256} for f, r in pairs],
    }
    if not all(reading.theorem for reading in report.readings):
        data |= {"status": "unfinished", "message": UNCHECKED}
    lines = [f"{file}: {reading.status if reading.theorem else 'UNCHECKED'}" for file, reading in pairs]
    lines.append(f"wrote {report.index}, and beside it report.tex with its tables and figures")
    return marked(args, data, "\n".join(lines))
