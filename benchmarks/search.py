"""Finding and checking proofs, beside the two-step baseline.

The proofs that take minutes to find are only checked. `--all` finds them too, and adds one that takes an hour.
"""

import sys
import tempfile
from pathlib import Path

from benchmarks import two_step_baseline
from benchmarks.measure import ROOT, potts

QUICK = [
    ("square", 5, "0"),
    ("square", 4, "0.131"),
    ("square", 3, "0.3"),
    ("honeycomb", 4, "0"),
    ("kagome", 5, "0"),
    ("triangular", 9, "0"),
    ("cubic", 9, "0"),
]
LONG = [("square", 4, "0.115"), ("square", 3, "0.29")]


def main() -> None:
    baseline, everything = two_step_baseline.measure(), "--all" in sys.argv
    print(f"baseline: {baseline:.1f} s, for q = 5 at λ = 0 alone. Finding a proof includes its replay.")
    potts("prove", "--q", 5)  # compiles the kernels, if need be
    with tempfile.TemporaryDirectory() as folder:
        for lattice, q, a in QUICK + LONG + [("triangular", 8, "0")] * everything:
            file, runs = ROOT / "certificates" / f"{lattice}-q{q}.json", {}
            if everything or (lattice, q, a) in QUICK:
                file = Path(folder, "proof.json")
                runs["find"] = potts("prove", "--lattice", lattice, "--q", q, "--lambda", f"{a}:1", "-o", file)
            runs["check"] = potts("check", file)
            times = ", ".join(f"{job} {s:.1f} s = {s / baseline:.2f}×" for job, (s, _) in runs.items())
            sizes = f"{runs['check'].megabytes:.0f} MB, file {file.stat().st_size / 1000:.0f} kB"
            print(f"{lattice} q = {q}, λ ≥ {a}: {times}, {sizes}", flush=True)


if __name__ == "__main__":
    main()
