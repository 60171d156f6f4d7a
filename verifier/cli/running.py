"""Options for long jobs: workers, a time limit and progress."""

import re
import sys
import time
from argparse import Namespace
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from math import inf
from typing import TYPE_CHECKING, Any

from verifier.cli.command import Parser, integer
from verifier.model.errors import Malformed

if TYPE_CHECKING:
    from verifier.checker.workers import Workers

QUIET_START = 2.0  # seconds before a job is long enough to show progress
MAX_WORKERS = 4096


def add_running_options(parser: Parser, time_limit: str | None = None) -> None:
    parser.add_argument("--workers", type=integer, metavar="N", help="processes to use (default: one a core)")
    parser.add_argument(
        "--time-limit",
        default=time_limit,
        metavar="SECONDS",
        help=f"stop after this long (default: {time_limit or 'never'})",
    )
    parser.add_argument("--scheduler", metavar="ADDRESS", help="run on the workers of this Dask scheduler")
    parser.add_argument("--quiet", action="store_true", help="show no progress")


def part(text: str) -> tuple[int, int]:
    match = re.fullmatch(r"([0-9]{1,9})/([0-9]{1,9})", text.strip())
    if not match or not 1 <= int(match[1]) <= int(match[2]):
        raise Malformed("--part: expected I/N with 1 ≤ I ≤ N")
    return int(match[1]) - 1, int(match[2])


class Progress:
    """Goes to standard error. A terminal gets it as it comes, and a log every few seconds."""

    def __init__(self, quiet: bool, deadline: float) -> None:
        self.quiet, self.deadline, self.began = quiet, deadline, time.time()
        self.interval = 0.5 if sys.stderr.isatty() else 5.0
        self.next = self.began + QUIET_START

    def say(self, line: str) -> None:
        now = time.time()
        if not self.quiet and now >= self.next:
            left = f", at most {max(self.deadline - now, 0):.0f} s left" if self.deadline < inf else ""
            print(f"[{now - self.began:.0f} s{left}] {line}", file=sys.stderr, flush=True)
            self.next = now + self.interval

    def bar(self, results: Iterable[Any], total: int, label: str) -> Iterable[Any]:
        from tqdm import tqdm

        options = {"delay": QUIET_START, "mininterval": self.interval, "smoothing": 0, "leave": False}
        return tqdm(results, label, total, unit=" units", disable=self.quiet, **options)


@contextmanager
def running(args: Namespace) -> Iterator[tuple["Workers", Progress]]:
    began = time.time()
    from verifier.checker.workers import Workers
    from verifier.model.numbers import rational

    limit = None if args.time_limit is None else rational(args.time_limit, "--time-limit")
    seconds = inf if limit is None or limit > 10**9 else float(limit)
    if seconds <= 0:
        raise Malformed("--time-limit: expected a positive number of seconds")
    if args.workers is not None and not 1 <= args.workers <= MAX_WORKERS:
        raise Malformed(f"--workers: expected a number from 1 to {MAX_WORKERS}")
    progress = Progress(args.quiet, began + seconds)
    workers = Workers(args.workers, progress.deadline, progress.bar)
    if args.scheduler is None:
        yield workers, progress
        return
    if not args.scheduler.strip():
        raise Malformed("--scheduler: expected an address like tcp://host:8786")
    from verifier.cluster import connect

    with connect(args.scheduler, workers) as cluster:
        yield cluster, progress
