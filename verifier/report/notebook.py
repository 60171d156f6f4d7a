"""How regions, pairs and theorems draw themselves in a notebook.

The trusted classes may import nothing of ours, so these methods are put on them from outside.
"""

import sys
from collections.abc import Callable
from typing import Any


def region_svg(region: Any) -> str:
    from verifier.report.drawing import of_region

    return of_region(region).svg()


def pair_svg(pair: Any) -> str:
    from verifier.formats.boundary import parse_pair
    from verifier.report.drawing import of_region

    spins = parse_pair(pair.boundary, pair.region, len(pair.c))
    return of_region(pair.region, spins).svg("A boundary pair")


def theorem_html(theorem: Any) -> str:
    from verifier.report.assemble import band_table, theorem_blocks
    from verifier.report.page import fragment
    from verifier.report.ranges import bars
    from verifier.report.reading import of_theorem

    reading = of_theorem(theorem)
    blocks = [*theorem_blocks(reading), *([band_table("", reading.outline)] if reading.outline else [])]
    return fragment(blocks) + (bars([reading]) if theorem.claim["kind"].startswith("mixing") else "")


METHODS: list[tuple[str, str, str, Callable[[Any], str]]] = [
    ("model.region", "Region", "_repr_svg_", region_svg),
    ("checker.theorem", "Theorem", "_repr_html_", theorem_html),
    ("prover.mu", "Pair", "_repr_svg_", pair_svg),
    ("prover.api", "Proof", "_repr_html_", lambda proof: theorem_html(proof.theorem)),
]


def attach() -> None:
    """To the classes that are loaded: none is imported just to be drawn."""
    for module, name, method, function in METHODS:
        if owner := getattr(sys.modules.get(f"verifier.{module}"), name, None):
            setattr(owner, method, function)
