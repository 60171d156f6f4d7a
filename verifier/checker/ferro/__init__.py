"""Trusted: the rules for the ferromagnet. They share nothing with the mixing rules but the JSON reader.

A rule reads the inputs of a claim and the witnesses of its proof, and works out every result itself.
`replay` then holds the claim to those results. Numbers of lemmas and equations are those of Galanis,
Štefankovič, Vigoda and Yang, "Ferromagnetic Potts Model: Refined #BIS-hardness and Related Results".
"""

import json
from collections.abc import Callable
from typing import Any

from flint import ctx

from verifier.checker.document import Node
from verifier.checker.ferro import (
    exponent,
    fixpoints,
    identities,
    matrix,
    moments,
    phases,
    reconstruction,
    reductions,
    swendsen_wang,
    thresholds,
)
from verifier.checker.ferro.outcome import Outcome
from verifier.checker.ferro.reals import MAX_BITS, Enclosure, number
from verifier.checker.theorem import Finding

POINT = ("q", "degree", "B", "digits")
ROOTS = ("bits", "rho", "roots", "last")

# For each kind: its rule, the inputs in its claim, and the fields of its proof.
RULES: dict[str, tuple[Callable[[Node, Node], Outcome], tuple[str, ...], tuple[str, ...]]] = {
    "ferro-thresholds": (thresholds.rule, ("q", "degree", "digits"), ("bits", "rho")),
    "ferro-phases": (phases.rule, POINT, ROOTS),
    "ferro-conditioning": (moments.conditioning_rule, POINT, ROOTS),
    "ferro-reconstruction": (reconstruction.rule, POINT, ROOTS),
    "ferro-hardness": (reductions.hardness_rule, POINT, ROOTS),
    "ferro-gadget": (reductions.gadget_rule, (*POINT, "gadget", "graph", "joins", "count"), ROOTS),
    "ferro-colourings": (reductions.colourings_rule, ("k", "degree"), ("least_degree",)),
    "ferro-subdivision": (reductions.subdivision_rule, ("k", "graph"), ()),
    "ferro-moments": (moments.rule, ("matrix", "degree", "sizes", "order"), ()),
    "ferro-torpid": (swendsen_wang.torpid_rule, ("q", "degree", "digits"), ("bits", "least_q")),
    "ferro-chain": (swendsen_wang.chain_rule, ("q", "B", "graph"), ("transitions",)),
    "ferro-matrix": (matrix.rule, ("matrix",), ("witness",)),
    "ferro-fixpoints": (fixpoints.rule, ("matrix", "degree", "digits"), ("bits", "witness", "fixpoints", "maximum")),
    "ferro-exponent": (exponent.rule, ("matrix", "degree", "alpha", "digits"), ("bits", "X", "R")),
    "ferro-identities": (identities.rule, (), ()),
}


def derive(claim: Node, proof: Node) -> Outcome:
    """What the inputs and the witnesses establish. Balls are rigorous at any precision `bits`."""
    kind = claim["kind"].text()
    if kind not in RULES:
        claim["kind"].malformed(f"unknown kind of claim {kind!r:.40}")
    rule, _, fields = RULES[kind]
    proof.fields(*fields)
    with ctx.workprec(proof["bits"].integer(32, MAX_BITS) if "bits" in fields else 128):
        return rule(claim, proof)


def agree(claimed: Node, result: Any) -> None:
    """A claimed interval must contain the one worked out. Anything else must be the same."""
    if isinstance(result, Enclosure):
        lower, upper = claimed.items(2)
        if claimed.value != result:
            low, high = (number(Node(end, claimed.place)) for end in result)
            holds = number(lower) <= low and high <= number(upper)
            claimed.require(holds, f"the interval does not contain the enclosure {result!s:.200}")
    else:
        found = json.dumps(result, sort_keys=True)
        claimed.require(json.dumps(claimed.value, sort_keys=True) == found, f"the replay gives {found:.200}")


def replay(claim: Node, proof: Node) -> Finding:
    outcome = derive(claim, proof)
    claim.fields("kind", *RULES[claim["kind"].text()][1], *outcome.results)
    for name, result in outcome.results.items():
        agree(claim[name], result)
    return Finding(
        outcome.statement,
        tuple(outcome.checked),
        tuple(outcome.cited),
        tuple(outcome.consequences),
        outcome.results | outcome.details,
        proof.value,
    )
