"""Finding and checking proofs, beside the two-step baseline. `--all` adds the proofs that take minutes."""

import sys
import tempfile
from pathlib import Path

from benchmarks import two_step_baseline
from benchmarks.measure import potts

CLAIMS = [
    ("square", 5, "0"),
    ("square", 4, "0.131"),
    ("square", 3, "0.3"),
    ("honeycomb", 4, "0"),
    ("kagome", 5, "0"),
    ("triangular", 9, "0"),
    ("cubic", 9, "0"),
]
LONG = [("square", 4, "0.115"), ("square", 3, "0.29"), ("triangular", 8, "0")]


def main() -> None:
    baseline = two_step_baseline.measure()
    print(f"baseline: {baseline:.1f} s, for q = 5 at λ = 0 alone. Finding a proof includes its replay.")
    potts("prove", "--q", 5)  # compiles the kernels, if need be
    with tempfile.TemporaryDirectory() as folder:
        for lattice, q, a in CLAIMS + LONG * ("--all" in sys.argv):
            file = Path(folder, "proof.json")
            find = potts("prove", "--lattice", lattice, "--q", q, "--lambda", f"{a}:1", "-o", file)
            check = potts("check", file)
            print(
                f"{lattice} q = {q}, λ ≥ {a}: find {find.seconds:.1f} s = {find.seconds / baseline:.2f}×, "
                f"check {check.seconds:.1f} s = {check.seconds / baseline:.2f}×, "
                f"{check.megabytes:.0f} MB, file {file.stat().st_size / 1000:.0f} kB",
                flush=True,
            )


if __name__ == "__main__":
    main()
