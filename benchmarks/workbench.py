"""What `explain` and `report` add to checking, on the largest certificate or on the files named.

    python -m benchmarks.workbench [FILE...]

What they add does not depend on the sweeps, which can take minutes, so those are skipped: each job gets a
stand-in for the theorem, and its output is thrown away. It runs in a new process, so its CPU time includes
its imports and the loading of compiled kernels, some of which a replay would already have paid for.
"""

import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import verifier
from verifier.checker.theorem import Finding, Theorem
from verifier.report.reading import read

CERTIFICATES = Path(__file__).parents[1] / "certificates"
TARGET = 2.0


def added(job: str, path: Path) -> tuple[float, str]:
    reading = read(path, unchecked=True)
    outline = reading.outline
    theorem = Theorem(reading.claim, reading.sha256, Finding("nothing: this is a timing", (), proof=outline))
    _, band, state = max(
        (len(leaf.pattern.present) * hasattr(leaf.case, "window"), n, leaf.state)
        for n, argument in enumerate(outline.arguments, 1)
        for leaf in (argument.induction.leaves if argument.induction else ())
        if hasattr(leaf.case, "window") or hasattr(leaf.case, "lemma")
    )
    with tempfile.TemporaryDirectory() as folder:
        began = time.process_time()
        if job == "explain":
            verifier.explain(theorem, band=band, state=state, workers=verifier.Workers(1))
            note = f"state {state}"
        else:
            note = f"{verifier.write_report([theorem], folder).index.stat().st_size / 1e6:.1f} MB"
        return time.process_time() - began, note


def main() -> None:
    largest = max(CERTIFICATES.glob("*.json"), key=lambda path: path.stat().st_size)
    for path in list(map(Path, sys.argv[1:])) or [largest]:
        states = sum(len(argument.band.states) for argument in read(path, unchecked=True).outline.arguments)
        print(f"{path.name}: {states:,} states", flush=True)
        for job in ("explain", "report"):
            with ProcessPoolExecutor(1, get_context("spawn")) as pool:
                seconds, note = pool.submit(added, job, path).result()
            print(f"  {job} adds {seconds:.2f} s ({note}); the target is {TARGET:g} s", flush=True)


if __name__ == "__main__":
    main()
