"""`potts mu`."""

import sys
from argparse import Namespace
from typing import TYPE_CHECKING, Any

from verifier.cli.command import Answer, add_command, add_lattice_option, integer
from verifier.cli.running import add_running_options, running
from verifier.model.errors import Malformed, Rejected

if TYPE_CHECKING:
    from verifier.checker.workers import Workers
    from verifier.model.numbers import Interval
    from verifier.model.region import Region


def register(commands: Any) -> None:
    parser = add_command(commands, "mu", "μ on one region: its maximum, a bound, one pair or all", run)
    parser.add_argument("region", metavar="REGION", help="a picture file, or Q1 … Q7")
    parser.add_argument("--q", type=integer, required=True, help="the number of spins")
    parser.add_argument("--lambda", dest="interval", metavar="X|A:B", help="default: 0:1")
    add_lattice_option(parser)
    question = parser.add_mutually_exclusive_group()
    question.add_argument("--boundary", metavar="SPINS", help="one pair: its spins clockwise from s, like 1,2,2")
    question.add_argument("--list", action="store_true", help="one pair of every class, with its μ")
    question.add_argument("--bound", metavar="M", help="decide whether μ ≤ M")
    parser.add_argument("--free", action="store_true", help="with --list: the free spin on lone edges too")
    parser.add_argument("--tolerance", default="0.000001", help="of a maximum over an interval")
    add_running_options(parser)


def run(args: Namespace) -> Answer:
    with running(args) as (workers, _):
        from verifier.formats.picture import load_region
        from verifier.model.numbers import interval

        λ = interval("0:1" if args.interval is None else args.interval, "--lambda")
        region = load_region(args.region, args.lattice)
        if args.boundary is not None:
            return one_pair(args, region, λ)
        if args.list:
            return every_class(args, region, λ, workers)
        return (largest if args.bound is None else bound)(args, region, λ, workers)


def one_pair(args: Namespace, region: "Region", λ: "Interval") -> Answer:
    from verifier.model.numbers import exact, plain
    from verifier.prover.mu import pair
    from verifier.report.pairs import pair_data, value_text

    if args.interval is not None and λ[0] != λ[1]:
        raise Malformed("--lambda: one pair takes a single λ, or none for its functions of λ")
    found = pair(region, args.q, args.boundary)
    data = pair_data(found)
    lines = [*(f"c_{j} = {c}" for j, c in enumerate(data["c"], 1)), f"μ_X(λ) = {data['mu']}"]
    if args.interval is None:
        return Answer(data, "\n".join([*lines, f"ν_X(λ) = {data['nu']}"]))
    data = pair_data(found, λ[0]) | {"nu": exact(found.nu(λ[0]))}
    lines += [f"At λ = {plain(λ[0])}:", f"  c = {', '.join(data['c'])}"]
    return Answer(
        data, "\n".join([*lines, f"  ν = {value_text(found.nu(λ[0]))}", f"  μ = {value_text(found.mu(λ[0]))}"])
    )


def every_class(args: Namespace, region: "Region", λ: "Interval", workers: "Workers") -> Answer:
    """Text is streamed, since the list can be long."""
    from verifier.report.pairs import class_list

    classes, count = [], 0
    for row in class_list(region, args.q, args.free, λ, workers):
        count += 1
        if args.json:
            classes.append(row)
        else:
            sys.stdout.write("\t".join(row.values()) + "\n")
    return Answer({"count": count, "classes": classes}, f"{count:,} classes")


def largest(args: Namespace, region: "Region", λ: "Interval", workers: "Workers") -> Answer:
    from verifier.model.numbers import decimal, exact, plain
    from verifier.prover.mu import maximum
    from verifier.report.pairs import pair_data, value_text

    found = maximum(region, args.q, λ, args.tolerance, workers)
    data = {"lower": exact(found.lower), "upper": exact(found.upper), "witness": found.witness.boundary}
    data |= {"max": data["lower"]} if found.lower == found.upper else {}
    pair = pair_data(found.witness, found.at)
    first = f"max μ = {value_text(found.lower)}"
    if found.lower < found.upper:
        first = f"{decimal(found.lower, 12, up=False)} ≤ max μ ≤ {plain(found.upper)}"
    text = f"{first}\nwitness: {found.witness.boundary} at λ = {plain(found.at)}\nμ_X(λ) = {pair['function']}"
    return Answer(data | {"pair": pair}, text)


def bound(args: Namespace, region: "Region", λ: "Interval", workers: "Workers") -> Answer:
    from verifier.checker.closed_form import range_words
    from verifier.model.numbers import plain, rational
    from verifier.prover.mu import counterexample
    from verifier.report.pairs import pair_data, value_text

    m = plain(rational(args.bound, "--bound"))
    found = counterexample(region, args.q, args.bound, λ, workers)
    if found is None:
        return Answer({"holds": True}, f"holds: μ ≤ {m} for every boundary pair and {range_words(λ)}")
    witness, at = found
    pair = pair_data(witness, at)
    raise Rejected(
        f"μ ≤ {m} fails: the boundary {witness.boundary} has μ = {value_text(witness.mu(at))} at λ = {plain(at)}\n"
        f"μ_X(λ) = {pair['function']}",
        holds=False,
        witness=witness.boundary,
        pair=pair,
    )
