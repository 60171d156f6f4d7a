"""One core against two, Dask against local workers, and the speed-up that the sizes of the units allow.

python -m benchmarks.scaling [LONG_CERTIFICATE]
"""

import heapq
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from distributed import LocalCluster

import verifier
from benchmarks.measure import ROOT, potts

Q5 = ROOT / "certificates" / "square-q5.json"


@dataclass
class Stopwatch(verifier.Workers):
    """Runs the units one by one, and keeps the processor time of each."""

    sizes: list[float] = field(default_factory=list)

    def results(self, function: Callable[..., Any], tasks: Sequence[tuple[Any, ...]]) -> Iterator[Any]:
        for task in tasks:
            began = time.process_time()
            yield function(*task)
            self.sizes.append(time.process_time() - began)


def speed_up(sizes: list[float], cores: int) -> float:
    """Each unit, in order, goes to the core that is free first."""
    free = [0.0] * cores
    for size in sizes:
        heapq.heappush(free, heapq.heappop(free) + size)
    return sum(sizes) / max(free)


def main() -> None:
    long = sys.argv[1] if sys.argv[1:] else ROOT / "certificates" / "cubic-q8.json"
    verifier.check(Q5, verifier.Workers(1))
    one, two = (potts("check", Q5, "--workers", n).seconds for n in (1, 2))
    print(f"q = 5: {one:.2f} s on one core, {two:.2f} s on two: {one / two:.2f}×", flush=True)
    watch, began = Stopwatch(), time.perf_counter()
    verifier.check(long, watch)
    one, sizes, local = time.perf_counter() - began, watch.sizes, potts("check", long, "--workers", 2)
    print(f"{Path(long).name}: {one:.1f} s on one core, {local.seconds:.1f} s on two: {one / local.seconds:.2f}×")
    print(f"{len(sizes):,} units, {sum(sizes):.0f} s in all, the largest {max(sizes):.2f} s")
    print(f"they allow {speed_up(sizes, 64):.0f}× on 64 cores and {speed_up(sizes, 1000):.0f}× on 1,000", flush=True)
    with LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address="127.0.0.1:0") as cluster:
        dask = potts("check", long, "--scheduler", cluster.scheduler_address).seconds
    print(f"Dask with two workers: {dask:.1f} s, {dask / local.seconds - 1:+.0%} against local workers")


if __name__ == "__main__":
    main()
