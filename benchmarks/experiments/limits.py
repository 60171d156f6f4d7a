"""Time and memory of the checker on large files, each under caps of 4 GiB and 60 s.

python -m benchmarks.experiments.limits [WORD]    only the files with that word in their name
"""

import sys
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.experiments.capped import capped
from tests.trust import trust_sizes as sizes
from tests.trust.trust_corpus import BAND, SEEDS, by_potts
from verifier.checker.replay import check
from verifier.checker.workers import Workers
from verifier.model.errors import Failure
from verifier.model.text import MAX_BYTES

HOLDS = {
    "a seed": lambda: SEEDS["square-one-step"],
    "1,000 states": lambda: sizes.states(1000),
    "10,000 states": lambda: sizes.states(10_000),
    "100 lemmas": lambda: sizes.lemmas(100),
    "1,000 lemmas": lambda: sizes.lemmas(1000),
    "100 bands": lambda: sizes.bands(100),
    "1,000 bands": lambda: sizes.bands(1000),
    "a tree of 128 leaves": lambda: sizes.bushy(7),
    "a tree of 1,024 leaves": lambda: sizes.bushy(10),
    "64 MiB of padding": lambda: sizes.padded(MAX_BYTES),
}
PAST = {
    **{f"{most + 1:,} {name}": partial(make, most + 1) for name, (make, most, _) in sizes.LIMITS.items()},
    "one byte over 64 MiB": lambda: sizes.padded(MAX_BYTES + 1),
    "100,001 states": lambda: sizes.states(100_001),
    "60 million brackets": lambda: b"[" * 60_000_000,
    "an integer of 60 million digits": lambda: sizes.long_integer(60_000_000),
    "a number of 60 million digits": lambda: sizes.digits(60_000_000),
    "a name of a million letters on 4,096 leaves": lambda: sizes.named(10**6, 12),
    "a list of 30 million entries": lambda: sizes.zeros(f"{BAND}/roots", 30_000_000),
    "65,536 leaves that know 800 cells": lambda: sizes.knowing(400, 16, {"see": ["any", 0]}),
    "a window of 400 cells": lambda: sizes.window(sizes.block(20, 20)),
    "a window of 10^26 classes": lambda: sizes.window(sizes.block(1, 24), 7),
}


def replay(path: Path) -> str:
    try:
        check(path, Workers(1))
    except Failure as failure:
        return failure.status
    return "verified"


def main(word: str = "") -> int:
    by_potts(SEEDS["square-one-step"])  # loads the kernels
    faults = 0
    with TemporaryDirectory() as folder:
        path = Path(folder) / "large.json"
        for files, expected in ((HOLDS, "verified"), (PAST, "malformed")):
            for name in (name for name in files if word in name):
                size = int(capped(lambda make=files[name]: str(path.write_bytes(make())), 60).answer)
                status, seconds, megabytes = capped(partial(replay, path), 60)
                print(f"{name:44} {size:>10,} B  {status:9} {seconds:6.2f} s {megabytes:5.0f} MiB", flush=True)
                faults += status != expected
    return int(faults > 0)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
