"""Every command on a small and a large input, as a user meets it: cold, which compiles its kernels, and warm.

python -m benchmarks.commands [WORD]    only the calls with that word
"""

import sys
import tempfile
from pathlib import Path

from benchmarks.measure import ROOT, command

FILES = {
    "wide.region": "####\n#f#.\n",
    "tall.region": "###\n###\n#f#\n",
    "matrix.txt": "7 1 2 1\n1 6 1 1\n2 1 8 1\n1 1 1 5\n",
}
CALLS = """
--help
prove --method paper --q 7
prove --lattice kagome --q 6
prove --q 4 --lambda 0.17:1
closed-form --degree 1000
paper -o {here}/paper
check {shipped}/paper/q6.json
check {shipped}/cubic-q9.json
explain {shipped}/paper/q6.json --lemma Q1
explain {shipped}/kagome-q5.json --state 0 --band 1
report {shipped}/paper/q6.json -o {here}/report
report {shipped}/kagome-q5.json -o {here}/report
mu Q7 --q 6 --lambda 0
mu {here}/wide.region --q 7 --lambda 0.1:0.9
mu {here}/tall.region --q 5 --lambda 0.2
mu Q5 --q 6 --list
mu Q2 --q 6 --list
partition 3x3 --q 3
partition 10x10 --q 5 --lambda 1/3
partition 48x48 --q 7 --lambda 0.2 --epsilon 0.1
sample 8x8 --q 5 --lambda 0
sample 400x400 --lattice triangular --q 8 --lambda 0.3 -o {here}/spins.npy
sample --degree 5 --vertices 500000 --q 4 --B 2 -o {here}/spins.npy
ferro phases --q 5 --degree 4 --B B_o
ferro phases --q 3000 --degree 200 --B 9 --digits 200
ferro fixpoints {here}/matrix.txt --degree 4
ferro paper -o {here}/ferro
"""


def main(word: str = "") -> None:
    print(f"{'potts':<84}{'cold':>7}{'warm':>7}{'MB':>6}")
    with tempfile.TemporaryDirectory() as here:
        for name, text in FILES.items():
            Path(here, name).write_text(text, "utf-8")
        for n, call in enumerate(call for call in CALLS.strip().splitlines() if word in call):
            words = [part.format(here=here, shipped=ROOT / "certificates") for part in call.split()]
            cold, warm = (
                command(sys.executable, "-m", "verifier", *words, NUMBA_CACHE_DIR=f"{here}/cache{n}") for _ in range(2)
            )
            label = call.replace("{here}/", "").replace("{shipped}/", "")
            print(f"{label:<84}{cold.seconds:>7.1f}{warm.seconds:>7.2f}{warm.megabytes:>6.0f}", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
