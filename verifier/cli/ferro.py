"""`potts ferro`."""

from argparse import ArgumentTypeError, Namespace
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from verifier.cli.command import Answer, Parser, add_command, integer, verified
from verifier.model.errors import Malformed

if TYPE_CHECKING:
    from verifier.ferromagnet import Certified

Finder = Callable[[Any, Namespace], "Certified"]  # given the package verifier.ferromagnet

MAX_TABLE = 10**5
MATRIX = "`[[6,2],[2,5]]`, or a file with one row to a line"
GRAPH = "a file with one edge `u v` to a line"
OPTIONS: dict[str, dict[str, Any]] = {
    "q": {"type": integer, "help": "the number of colours"},
    "degree": {"type": integer, "metavar": "D", "help": "the degree Δ"},
    "B": {"metavar": "X", "help": "the weight of a monochromatic edge: 3.9, 31/6, B_u, B_o or B_rc"},
    "digits": {"type": integer, "default": 30, "metavar": "N", "help": "decimal places (default 30)"},
}
POINT = ("q", "degree", "B")


def span(text: str) -> range:
    first, colon, last = text.partition(":")
    values = range(integer(first), integer(last if colon else first) + 1)
    if not values:
        raise ArgumentTypeError(f"the range {text} is empty")
    return values


def sizes(text: str) -> list[int]:
    return [integer(size) for size in text.split(",")]


def add_options(parser: Parser, required: tuple[str, ...], optional: tuple[str, ...]) -> Parser:
    for name in required + optional:
        parser.add_argument(f"--{name}", required=name in required, **OPTIONS[name])
    parser.add_argument("-o", "--output", metavar="FILE", help="save the certificate")
    return parser


def add_model(parser: Parser) -> None:
    model = parser.add_mutually_exclusive_group(required=True)
    model.add_argument("--B", metavar="X", help="the Potts model with this rational weight, above 1")
    model.add_argument("--matrix", help=MATRIX)


def register(commands: Any) -> None:
    summary = "certify results about the ferromagnet on regular graphs"
    group = commands.add_parser("ferro", help=summary, description=summary, allow_abbrev=False)
    ferro = group.add_subparsers(required=True, metavar="COMMAND")

    def add(name: str, summary: str, find: Finder, *required: str, optional: tuple[str, ...] = ("digits",)) -> Parser:
        return add_options(add_command(ferro, name, summary, lambda args: run(find, args)), required, optional)

    parser = add_command(ferro, "phases", "the three thresholds; with --B, every fixpoint and phase", phases)
    parser.add_argument("--q", type=span, required=True, help="the number of colours, or a range like 3:30")
    parser.add_argument("--degree", type=span, required=True, metavar="D", help="the degree Δ, or a range")
    add_options(parser, (), ("B", "digits"))

    parser = add("matrix", "test a matrix for ferromagnetism", matrix, optional=())
    parser.add_argument("matrix", metavar="MATRIX", help=MATRIX)

    parser = add("fixpoints", "fixpoints, norm and free energy of a ferromagnetic matrix", fixpoints, "degree")
    parser.add_argument("matrix", metavar="MATRIX", help=MATRIX)
    parser.add_argument("--cells", type=integer, metavar="N", help="the most cells to a subdivision")
    parser.add_argument("--gap", metavar="X", help="enclose the free energy by cones, to within this")

    parser = add("moments", "exact moments in the configuration model", moments, "degree", optional=("q",))
    parser.add_argument("--sizes", type=sizes, required=True, metavar="N,N,…", help="the vertices of each spin")
    add_model(parser)
    parser.add_argument("--order", type=integer, default=2, metavar="1|2", help="1 leaves out the second moment")

    parser = add("exponent", "Ψ_1(α), the exponent of the first moment", exponent, "degree")
    parser.add_argument("--alpha", required=True, metavar="X,X,…", help="the share of each spin")
    add_model(parser)

    add("conditioning", "the constants of small subgraph conditioning", at_point("conditioning"), *POINT)
    add("hardness", "the condition B > B_o of the reduction, and its B*", at_point("hardness"), *POINT)

    parser = add("gadget", "build the gadget G and the graph H^G", gadget, *POINT)
    parser.add_argument("graph", nargs="?", metavar="H", help=GRAPH + " (default: one vertex)")
    parser.add_argument("--n", type=integer, default=1, help="the vertices a side that are not leaves (default 1)")
    parser.add_argument("--k", type=integer, help="the terminals a side (default: as few as H allows)")
    parser.add_argument("--depth", type=integer, default=1, help="the depth of the trees (default 1)")
    matchings = parser.add_mutually_exclusive_group()
    matchings.add_argument("--seed", type=integer, default=0, help="for the random matchings (default 0)")
    matchings.add_argument("--cyclic", action="store_true", help="take cyclic shifts for the matchings")
    parser.add_argument("--count", action="store_true", help="also give Z(G) and Z(H^G), if they are small")
    parser.add_argument("--write-gadget", metavar="FILE", help="save G: .graphml, .gml, or else an edge list")
    parser.add_argument("--write-graph", metavar="FILE", help="save H^G, likewise")

    parser = add("colourings", "the degrees at which k-colourings are shown hard", colourings, optional=("degree",))
    parser.add_argument("--k", type=integer, required=True, help="the number of colours")

    parser = add("subdivide", "count the k-colourings of a subdivided graph, both ways", subdivide, optional=())
    parser.add_argument("graph", metavar="GRAPH", help=GRAPH)
    parser.add_argument("--k", type=integer, required=True, help="the number of colours")
    parser.add_argument("--write-graph", metavar="FILE", help="save the subdivision: .graphml, .gml or edges")

    add("torpid", "the least q that makes Swendsen–Wang torpid at B_o", torpid, "degree", optional=("q", "digits"))

    parser = add("chain", "the exact Swendsen–Wang chain on a tiny graph", chain, "q", optional=())
    parser.add_argument("graph", metavar="GRAPH", help=GRAPH)
    parser.add_argument("--B", required=True, metavar="X", help="the rational weight of a monochromatic edge")

    add("reconstruction", "non-reconstruction on the tree", at_point("reconstruction"), *POINT)
    add("identities", "the algebra of the proofs, for symbolic q and Δ", lambda api, _: api.identities(), optional=())

    parser = add_command(ferro, "paper", "certify every result of the paper at its test points", paper)
    parser.add_argument("-o", "--output", metavar="DIR", help="save the certificates in this folder")


def run(find: Finder, args: Namespace) -> Answer:
    from verifier import ferromagnet
    from verifier.files import require_writable
    from verifier.report.ferro import details_text

    paths = [getattr(args, name, None) for name in ("output", "write_gadget", "write_graph")]
    targets = [require_writable(path) for path in paths if path is not None]
    sources = [Path(path).resolve() for name in ("graph", "matrix") if (path := getattr(args, name, None))]
    if len({*targets} - {*sources}) < len(targets):
        raise Malformed("an output file is also an input, or another output")
    result = find(ferromagnet, args)
    if args.output:
        result.save(args.output)
    answer = verified(result.theorem)
    return replace(answer, text=answer.text + details_text(result.theorem))


def phases(args: Namespace) -> Iterator[Answer]:
    count = len(args.q) * len(args.degree)
    if count > MAX_TABLE:
        raise Malformed(f"a table may have at most {MAX_TABLE} entries")
    if count > 1 and args.output is not None:
        raise Malformed("-o saves one certificate: give one q and one degree")

    def find(api: Any, one: Namespace) -> "Certified":
        if one.B is None:
            return api.thresholds(one.q, one.degree, one.digits)
        return api.phases(one.q, one.degree, one.B, one.digits)

    for q in args.q:
        for degree in args.degree:
            answer = run(find, Namespace(**vars(args) | {"q": q, "degree": degree}))
            yield answer if count == 1 else replace(answer, text=answer.text.partition("\n")[0])


def at_point(name: str) -> Finder:
    return lambda api, args: getattr(api, name)(args.q, args.degree, args.B, args.digits)


def matrix(api: Any, args: Namespace) -> "Certified":
    return api.is_ferromagnetic(api.read_matrix(args.matrix))


def fixpoints(api: Any, args: Namespace) -> "Certified":
    limits = {name: getattr(args, name) for name in ("cells", "gap") if getattr(args, name) is not None}
    return api.fixpoints(api.read_matrix(args.matrix), args.degree, args.digits, complete=args.gap is None, **limits)


def moments(api: Any, args: Namespace) -> "Certified":
    if args.q not in (None, len(args.sizes)):
        raise Malformed(f"--sizes: give one size for each of the q = {args.q} colours")
    return api.moments(model(api, args, len(args.sizes)), args.degree, args.sizes, args.order)


def exponent(api: Any, args: Namespace) -> "Certified":
    alpha = args.alpha.split(",")
    return api.exponent(model(api, args, len(alpha)), args.degree, alpha, args.digits)


def model(api: Any, args: Namespace, q: int) -> Any:
    if args.matrix is not None:
        return api.read_matrix(args.matrix)
    matrix = api.potts_matrix(q, args.B)
    if matrix[0][0] <= 1:
        raise Malformed("B: the ferromagnet needs B > 1. For another model, give its matrix with --matrix")
    return matrix


def gadget(api: Any, args: Namespace) -> "Certified":
    H = None if args.graph is None else api.read_graph(args.graph)
    shape = {name: getattr(args, name) for name in ("n", "k", "depth", "count", "digits")}
    result = api.gadget(args.q, args.degree, args.B, H, seed=None if args.cyclic else args.seed, **shape)
    if args.write_gadget or args.write_graph:
        for graph, path in zip(api.gadget_graphs(result), (args.write_gadget, args.write_graph), strict=True):
            if path:
                api.write_graph(graph, path)
    return result


def colourings(api: Any, args: Namespace) -> "Certified":
    return api.colourings(args.k, args.degree)


def subdivide(api: Any, args: Namespace) -> "Certified":
    graph = api.read_graph(args.graph)
    result = api.subdivision(args.k, graph)
    if args.write_graph:
        api.write_graph(api.subdivided_graph(graph), args.write_graph)
    return result


def torpid(api: Any, args: Namespace) -> "Certified":
    return api.torpid(args.degree, args.q, args.digits)


def chain(api: Any, args: Namespace) -> "Certified":
    return api.chain(args.q, args.B, api.read_graph(args.graph))


def paper(args: Namespace) -> Iterator[Answer]:
    from verifier import ferromagnet

    for name, result in ferromagnet.paper():
        if args.output:
            result.save(Path(args.output, name))
        yield replace(verified(result.theorem, file=name), text=f"verified {name}: {result.theorem.finding.statement}")
