"""`potts sample`."""

from argparse import Namespace
from typing import TYPE_CHECKING, Any

from verifier.cli.command import Answer, add_command, integer
from verifier.cli.partition import add_system, given, system_of
from verifier.model.errors import Malformed

if TYPE_CHECKING:
    from verifier.dynamics import Graph

METHODS = ("auto", "exact", "glauber", "block", "swendsen-wang")
MAX_PRINTED = 10_000


def register(commands: Any) -> None:
    parser = add_command(commands, "sample", "draw configurations of a region or a graph", run)
    add_system(parser, nargs="?")
    parser.add_argument("--graph", metavar="FILE", help="in place of a region: an edge list")
    parser.add_argument("--degree", type=integer, metavar="D", help="or a random regular graph of this degree")
    parser.add_argument("--vertices", type=integer, metavar="N", help="and this size")
    parser.add_argument("--simple", action="store_true", default=None, help="without loops or parallel edges")
    weight = "the weight of a monochromatic edge; with --degree also B_u, B_o or B_rc"
    parser.add_argument("--lambda", "--B", dest="λ", metavar="X", required=True, help=weight)
    parser.add_argument("--method", choices=METHODS, help="default: exact if affordable, else an ergodic chain")
    parser.add_argument("--count", type=integer, metavar="N", help="the number of samples (default: 1)")
    parser.add_argument("--sweeps", type=integer, metavar="N", help="of a chain, before each sample (default: 200)")
    parser.add_argument("--radius", type=integer, metavar="R", help="of a block (default: 1)")
    parser.add_argument("--start", choices=("random", "ordered"), help="of a chain (default: random)")
    parser.add_argument("--seed", type=integer, default=0, metavar="N", help="default: 0")
    parser.add_argument("--budget", type=integer, metavar="SECONDS", help="nominal, for exact samples")
    parser.add_argument(
        "-o", dest="files", action="append", default=[], metavar="FILE", help=".npy or .png; repeatable"
    )


def graph_of(args: Namespace) -> "tuple[Graph, list[str] | None]":
    """The graph, and the names that its file gave the vertices."""
    from verifier import dynamics

    if given(args, "lattice", "boundary", "radius", "budget") or args.method in ("exact", "glauber", "block"):
        raise Malformed("a graph takes only Swendsen–Wang, and no --lattice, --boundary, --radius or --budget")
    if args.graph is None:
        return dynamics.random_regular(args.degree, args.vertices, args.seed, bool(args.simple)), None
    from verifier.ferromagnet import read_graph

    graph = read_graph(args.graph)
    return dynamics.from_networkx(graph), list(graph)


def weight_of(args: Namespace) -> str:
    if args.degree is None or not args.λ.strip().lower().startswith("b"):
        return args.λ
    from verifier.ferromagnet.potts import activity, thresholds

    return thresholds(args.q, args.degree).figures[activity(args.λ)][0]


def run(args: Namespace) -> Answer:
    from verifier import dynamics
    from verifier.dynamics.output import require_output

    sources = set(given(args, "region", "graph", "degree", "vertices", "simple"))
    if sources not in ({"region"}, {"graph"}, {"degree", "vertices"}, {"degree", "vertices", "simple"}):
        raise Malformed("give one of: a REGION; --graph FILE; or --degree D --vertices N, perhaps with --simple")
    for file in args.files:
        require_output(file)
    options, names = given(args, "count", "seed", "sweeps", "start"), None
    if args.region is None:
        graph, names = graph_of(args)
        samples = dynamics.sample_graph(graph, args.q, weight_of(args), **options)
        spins = samples.spins
    else:
        system = system_of(args)
        samples = dynamics.sample(system, args.λ, **options, **given(args, "method", "radius", "budget"))
        spins = system.grid(samples.spins)
    for file in args.files:
        dynamics.save(file, spins)

    count, size = samples.spins.shape
    density = samples.monochromatic.mean() / size
    data = {"method": samples.method, "exact": samples.exact, "message": samples.law, "sweeps": samples.sweeps}
    data |= {"seed": args.seed, "shape": spins.shape, "monochromatic": samples.monochromatic.tolist()}
    data |= {"files": args.files} | ({"vertices": names} if names else {})
    lines = [
        samples.law if samples.exact else f"{samples.method}, {samples.sweeps:,} sweeps a sample: {samples.law}",
        f"{count:,} × {size:,} spins, with {density:.4f} monochromatic edges per vertex",
        *(f"wrote {file}" for file in args.files),
    ]
    if not args.files and spins.size > MAX_PRINTED:
        lines.append("too many to print: add -o FILE.npy or -o FILE.png")
    elif not args.files:
        data["spins"], width = spins.tolist(), len(str(args.q))
        lines += ["vertices: " + " ".join(names)] if names else []
        for table in spins.reshape(-1, *spins.shape[-2:]):
            lines += ["", *(" ".join(f"{spin or '.':>{width}}" for spin in row) for row in table.tolist())]
    return Answer(data, "\n".join(lines))
