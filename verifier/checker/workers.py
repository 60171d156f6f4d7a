"""Runs pure functions on as many processes as pay for their start. Results keep the order of the tasks."""

import signal
import threading
import time
import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import BrokenExecutor
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from math import inf
from typing import Any

from verifier.model.errors import Unfinished

WARM_UP = 3.0  # seconds of work that are not worth starting a process for


@dataclass
class Workers:
    """`count` None means one for each core. `progress(results, total, label)` may wrap the results."""

    count: int | None = None
    deadline: float = inf
    progress: Callable[[Iterable[Any], int, str], Iterable[Any]] | None = None
    part: tuple[int, int] = (0, 1)  # (i, n): a replay runs every n-th unit from the i-th
    spent: float = 0.0
    started: bool = False

    def map(self, function: Callable[..., Any], tasks: Sequence[tuple[Any, ...]], label: str = "") -> Iterator[Any]:
        results: Iterable[Any] = self.results(function, tasks)
        for result in self.progress(results, len(tasks), label) if self.progress and label else results:
            self.keep_time()
            yield result

    def keep_time(self) -> None:
        if time.time() > self.deadline:
            raise Unfinished("the time limit was reached")

    def results(self, function: Callable[..., Any], tasks: Sequence[tuple[Any, ...]]) -> Iterator[Any]:
        for n, task in enumerate(tasks):
            if self.count != 1 and self.spent > WARM_UP and n + 1 < len(tasks):
                yield from self._in_parallel(function, tasks[n:])
                return
            began = time.time()
            result = function(*task)
            self.spent += min(time.time() - began, WARM_UP * 0.6)  # one slow task may be the compiler
            yield result

    def _in_parallel(self, function: Callable[..., Any], tasks: Sequence[tuple[Any, ...]]) -> Iterator[Any]:
        from joblib import Parallel, delayed

        warnings.filterwarnings("ignore", ".*tasks.*", UserWarning, "joblib")  # a failure drops the rest
        warnings.filterwarnings("ignore", "A worker stopped while", UserWarning, "joblib")  # to free its memory
        options = {"return_as": "generator", "batch_size": 1, "pre_dispatch": "8*n_jobs", "max_nbytes": None}
        try:
            with _deaf_to_interrupts() if not self.started else nullcontext():
                self.started, results = (
                    True,
                    Parallel(self.count or -1, **options)(delayed(function)(*t) for t in tasks),
                )
            yield from results
        except BrokenExecutor:
            raise Unfinished("a worker was lost") from None


@contextmanager
def _deaf_to_interrupts() -> Iterator[None]:
    """Processes started meanwhile stay deaf, so that Ctrl-C is answered once and not by every worker."""
    main = threading.current_thread() is threading.main_thread()
    handler = signal.signal(signal.SIGINT, signal.SIG_IGN) if main else None
    try:
        yield
    finally:
        if main:
            signal.signal(signal.SIGINT, handler)
