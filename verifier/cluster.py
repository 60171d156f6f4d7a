"""The same work units on a Dask cluster. Its workers are trusted, as local ones are."""

import ctypes
import logging
import platform
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache, partial
from operator import call
from typing import Any

from verifier.checker.workers import Workers
from verifier.model.errors import Malformed, Unfinished
from verifier.prover.checkpoint import fingerprint

CONNECT = 5.0  # seconds to wait for the scheduler
M_TRIM_THRESHOLD, M_MMAP_THRESHOLD = -1, -3


@cache
def _keep_memory() -> None:
    """Dask has glibc return each freed array to the system, which a sweep pays for in page faults."""
    if platform.libc_ver()[0] == "glibc":
        for option in (M_TRIM_THRESHOLD, M_MMAP_THRESHOLD):
            ctypes.CDLL(None).mallopt(option, 32 << 20)


def _on_worker(task: tuple[Any, ...], function: Callable[..., Any], code: bytes) -> Any:
    if fingerprint() != code:
        raise Unfinished("a worker runs another version of potts-verifier, NumPy, Numba or SciPy")
    _keep_memory()
    return function(*task)


@dataclass
class Cluster(Workers):
    """`client` is a `distributed.Client`. A cluster that has no worker for `patience` seconds is given up."""

    client: Any = None
    patience: float = 60.0

    def results(self, function: Callable[..., Any], tasks: Sequence[tuple[Any, ...]]) -> Iterator[Any]:
        from distributed import KilledWorker

        futures = []
        try:
            # Sealed in partials, the tasks reach the workers whole: Dask would rebuild tuples and lists.
            futures = self.client.map(
                call, [partial(_on_worker, t, function, fingerprint()) for t in tasks], pure=False
            )
            for future in futures:
                yield self._result(future)
        except (KilledWorker, CancelledError, OSError) as error:
            raise Unfinished(f"the cluster lost a work unit: {type(error).__name__}") from None
        finally:
            for future in futures:
                future.release()

    def _result(self, future: Any) -> Any:
        seen = time.time()
        while True:
            try:
                return future.result(timeout=1)
            except TimeoutError:
                self.keep_time()
                if self.client.status == "running" and self.client.nthreads():
                    seen = time.time()
                elif time.time() - seen > self.patience:
                    raise Unfinished(f"the cluster has had no worker for {self.patience:.0f} seconds") from None


@contextmanager
def connect(address: str, workers: Workers) -> Iterator[Cluster]:
    """Joins a running scheduler, and listens on no port."""
    try:
        from distributed import Client
    except ImportError:
        raise Malformed("--scheduler needs the dask extra: pip install '.[dask]'") from None
    logging.getLogger("distributed").setLevel(logging.CRITICAL)
    try:
        client = Client(address, timeout=CONNECT, set_as_default=False)
    except (OSError, ValueError) as error:
        raise Malformed(f"--scheduler {address}: cannot connect: {error}") from None
    with client:
        yield Cluster(deadline=workers.deadline, progress=workers.progress, client=client)
