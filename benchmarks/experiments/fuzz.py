"""atheris on the parsers. Any exception but a `Failure`, or 20 s on one input, ends the run as a fault.

python -m benchmarks.experiments.fuzz FOLDER [libFuzzer's options]

The first byte of an input chooses the parser. FOLDER keeps the inputs, and any that shows a fault.
"""

import sys
from collections import Counter
from contextlib import suppress
from pathlib import Path

import atheris

PARSERS = [
    *(f"verifier.checker.{name}" for name in ("bands", "closed_form", "document", "mixing", "replay", "schema")),
    *(f"verifier.formats.{name}" for name in ("boundary", "picture", "system")),
    *(f"verifier.model.{name}" for name in ("lattice", "lattice_file", "numbers", "text")),
    "verifier.ferromagnet.formats",
]

with atheris.instrument_imports(include=PARSERS):
    from verifier.checker import mixing, replay
    from verifier.ferromagnet.formats import read_graph, read_matrix
    from verifier.formats.boundary import parse_pair
    from verifier.formats.picture import load_region, parse_region
    from verifier.formats.system import load_system
    from verifier.model.errors import Failure
    from verifier.model.lattice_file import load_lattice
    from verifier.model.numbers import interval
    from verifier.model.text import read_text

ROOT = Path(__file__).parents[2]
REGION, SQUARE = parse_region("###\n#f#"), load_lattice("square")


def certificate(path: Path) -> None:
    """All but the sweeps, whose length a valid file may choose."""
    root = replay.read_certificate(path.read_bytes(), "file")
    if root["claim"]["kind"].value == "mixing":
        mixing.outline(root["claim"], root["proof"])
    else:
        replay.check(path)


def files(pattern: str) -> list[bytes]:
    return [path.read_bytes() for path in sorted(ROOT.glob(pattern))]


TARGETS = {
    "certificate": (certificate, files("tests/corpus/mixing/seeds/*.json")),
    "region": (load_region, [*files("regions/*.region"), b"at 1,2\n##\nf#\nw.\n"]),
    "cubic region": (lambda path: load_region(path, "cubic"), [b"##\nf#\n---\n##\n#.\n"]),
    "lattice": (load_lattice, files("regions/*/*.lattice")),
    "system": (lambda path: load_system(path, SQUARE), files("regions/*.system")),
    "boundary": (lambda path: parse_pair(read_text(path), REGION, 5), [b"1*9", b"1,2,0 3 4*2 5,0,1"]),
    "number": (lambda path: interval(read_text(path), "λ"), [b"0.127:41/118", b" +.5 "]),
    "matrix": (read_matrix, [b"[[6,2],[2,5]]", b"2.5e+00;1/2 # c\n1/2;3\n", b'"1"\t2\r\n2\t1']),
    "graph": (read_graph, [b"1 2\n2 3 {}\n4\n", b"source,target\na,b # c\n"]),
}


def main(folder: Path, options: list[str]) -> None:
    inputs, current, names = folder / "inputs", folder / "current", list(TARGETS)
    inputs.mkdir(parents=True, exist_ok=True)
    for number, (name, (_, seeds)) in enumerate(TARGETS.items()):
        for n, seed in enumerate(seeds):
            (inputs / f"{name}-{n}").write_bytes(bytes([number]) + seed)
    tried: Counter[str] = Counter()

    def attempt(data: bytes) -> None:
        name = names[sum(data[:1]) % len(names)]
        current.write_bytes(data[1:])
        with suppress(Failure):
            TARGETS[name][0](current)
        tried[name] += 1
        if tried.total() % 10_000 == 0:
            print(f"{tried.total():,} inputs:", dict(tried), flush=True)

    defaults = ["-seed=1", "-runs=100000", "-timeout=20", f"-artifact_prefix={folder}/"]
    atheris.Setup([sys.argv[0], str(inputs), *defaults, *options], attempt)
    atheris.Fuzz()


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2:])
