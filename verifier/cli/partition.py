"""`potts partition`."""

from argparse import Namespace
from decimal import Decimal
from fractions import Fraction
from typing import TYPE_CHECKING, Any

from verifier.cli.command import Answer, Parser, add_command, integer
from verifier.model.errors import Malformed

if TYPE_CHECKING:
    from verifier.dynamics import System

DIGITS = 10  # rounding an estimate to these is within the room that its guarantee leaves


def add_system(parser: Parser, **region: Any) -> None:
    """The arguments that `system_of` reads."""
    parser.add_argument("region", metavar="REGION", help="a picture's file, or a box like 32x32", **region)
    parser.add_argument("--q", type=integer, required=True, help="the number of spins")
    parser.add_argument("--lattice", metavar="L", help="a name or a file (default: square)")
    parser.add_argument("--boundary", metavar="SPINS", help="a spin for each boundary edge (default: free)")


def system_of(args: Namespace) -> "System":
    from verifier.dynamics import load_system

    return load_system(args.region, args.q, args.lattice or "square", args.boundary)


def given(args: Namespace, *names: str) -> dict[str, Any]:
    return {name: getattr(args, name) for name in names if getattr(args, name) is not None}


def register(commands: Any) -> None:
    parser = add_command(commands, "partition", "the partition function of a region, exact or estimated", run)
    add_system(parser)
    parser.add_argument("--lambda", dest="λ", metavar="X", help="without it, the polynomial in λ")
    parser.add_argument("--method", choices=("auto", "contraction", "transfer"), help="of an exact count")
    parser.add_argument("--epsilon", metavar="E", help="estimate, within a factor 1 + E")
    promise = parser.add_mutually_exclusive_group()
    promise.add_argument("--confidence", metavar="P", help="the guaranteed chance of that (default: 0.95)")
    promise.add_argument("--no-guarantee", action="store_true", default=None, help="faster, for larger regions")
    parser.add_argument("--seed", type=integer, metavar="N", help="default: 0")
    parser.add_argument("--budget", type=integer, metavar="SECONDS", help="nominal, per stage (default: 60)")


def run(args: Namespace) -> Answer:
    from verifier.dynamics import partition, partition_polynomial
    from verifier.dynamics.colouring import NO_COLOURING
    from verifier.model.numbers import exact

    if args.epsilon is not None:
        if args.λ is None or args.method:
            raise Malformed("--epsilon needs --lambda, and takes no --method")
        return estimated(args)
    if given(args, "confidence", "no_guarantee", "budget"):
        raise Malformed("--confidence, --no-guarantee and --budget are for estimates: add --epsilon")
    system = system_of(args)
    data = {"cells": len(system), "q": args.q, "exact": True}
    if args.λ is None:
        counts = list(map(exact, partition_polynomial(system, **given(args, "method"))))
        terms = [
            "·".join([count] * (count != "1" or not m) + ["λ" + f"^{m}" * (m > 1)] * (m > 0))
            for m, count in enumerate(counts)
            if count != "0"
        ]
        return Answer(data | {"value": " + ".join(terms), "coefficients": counts}, "Z = " + " + ".join(terms))
    value = partition(system, args.λ, **given(args, "method"))
    text = f"Z = {exact(value)}"
    if not value:
        text += f": {NO_COLOURING}"
    elif value.denominator > 1 or value > 10**DIGITS:
        text += f"\n  ≈ {rounded(value):g}"
    return Answer(data | {"value": exact(value)}, text)


def rounded(value: Fraction) -> Decimal:
    from gmpy2 import mpfr

    return Decimal(f"{mpfr(value):.{DIGITS - 1}e}")


def estimated(args: Namespace) -> Answer:
    from verifier.dynamics import estimate
    from verifier.dynamics.colouring import NO_COLOURING
    from verifier.model.numbers import exact, plain

    options = given(args, "confidence", "seed", "budget")
    if args.no_guarantee:
        options["confidence"] = None
    system = system_of(args)
    result = estimate(system, args.λ, args.epsilon, **options)
    data = {"cells": len(system), "q": args.q, "exact": not result.value, "epsilon": exact(result.ε)}
    data |= {"guaranteed": bool(result.confidence), "confidence": result.confidence and exact(result.confidence)}
    if not result.value:
        return Answer(data | {"value": "0"}, f"Z = 0: {NO_COLOURING}")
    if result.confidence:
        factor, chance = plain(1 + result.ε), plain(result.confidence)
        claim = f"within a factor {factor} of Z, with probability at least {chance}"
    else:
        claim = "an estimate without a guarantee" + ("" if args.no_guarantee else ": none fits the budget")
    value = rounded(result.value)
    data |= {"value": exact(Fraction(value)), "scientific": f"{value:e}", "message": claim, "seed": args.seed or 0}
    data |= {"standard_error": result.error, "trials": result.trials, "width": result.width}
    measured = f"measured standard error {result.error:.2%}, from {result.trials:,} trials"
    if not result.trials:
        measured = "the region is narrow enough to be summed without trials, so the only error is rounding"
    return Answer(data, f"Z ≈ {value:g}\n{claim}\n{measured}")
