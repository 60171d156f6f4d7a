"""Both checkers and the oracle on seeded mutants of the small certificates.

python -m benchmarks.experiments.mutants [COUNT [FIRST]]
"""

import sys
import time
from collections import Counter

from tests.trust.trust_mutants import judge, mutant, target


def main(count: int = 10_000, start: int = 0) -> int:
    statuses: Counter[tuple[str, str]] = Counter()
    groups: dict[str, Counter[str]] = {}
    files, faults = set(), 0
    for number in range(start, sys.maxsize):
        seed, paths, data = mutant(number)
        if data in files:
            continue
        files.add(data)
        try:
            answers = judge(data)
        except Exception as error:
            print(f"FAULT in mutant {number} of {seed}, at {paths}: {error!r}", flush=True)
            faults += 1
        else:
            statuses[answers] += 1
            for name in (f"seed {seed}", f"target {target(paths[0])}"):
                groups.setdefault(name, Counter())[answers[0]] += 1
        if len(files) % 500 == 0:
            print(f"{len(files)} mutants, {time.process_time():.0f} s", file=sys.stderr, flush=True)
        if len(files) == count:
            break
    for name, counts in sorted(groups.items()):
        print(f"{name:28}", *(f"{counts[s]:5} {s}" for s in ("verified", "rejected", "malformed")))
    for (one, other), n in sorted(statuses.items()):
        print(f"{n:6} {one} by potts check and {other} by the standalone checker")
    print(f"{len(files)} different mutants, {faults} faults, {time.process_time():.0f} CPU seconds")
    return int(faults > 0)


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
