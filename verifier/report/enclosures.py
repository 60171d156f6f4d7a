"""The results of a theorem about the ferromagnet, as tables of intervals that are rounded outward."""

import json
from collections.abc import Iterator
from decimal import ROUND_CEILING, ROUND_FLOOR, Context
from typing import Any

from gmpy2 import mpq

from verifier.checker.ferro.reals import Enclosure
from verifier.checker.theorem import Theorem
from verifier.report.blocks import Table
from verifier.report.reading import clipped

DIGITS, MAX_FIXPOINTS = 12, 200


def outward(enclosure: Enclosure) -> str:
    low, high = enclosure
    if low == high and len(low) <= 2 * DIGITS:
        return low
    ends = (
        Context(DIGITS, rounding).divide(int(x.numerator), int(x.denominator))
        for x, rounding in ((mpq(low), ROUND_FLOOR), (mpq(high), ROUND_CEILING))
    )
    return "[{}, {}]".format(*ends)


def written(value: Any) -> str:
    if isinstance(value, Enclosure):
        return outward(value)
    if isinstance(value, list):
        return clipped(", ".join(map(written, value)), 100)
    if isinstance(value, dict):
        return clipped("; ".join(f"{key}: {written(item)}" for key, item in value.items()), 100)
    return clipped(value if isinstance(value, str) else json.dumps(value), 100)


def ferro_tables(name: str, theorem: Theorem) -> Iterator[Table]:
    figures = theorem.finding.figures
    rounding = f"Intervals are rounded outward to {DIGITS} digits; the JSON of potts check has them whole."
    if rows := [[key, written(value)] for key, value in figures.items() if key != "fixpoints"]:
        yield Table(f"{name}-results", f"What the replay worked out. {rounding}", ["result", "value"], rows)
    if fixpoints := figures.get("fixpoints"):
        head = [key for key in ("phase", "t", "count", "a", "R", "phi", "stability") if key in fixpoints[0]]
        rows = [[written(one[key] or "") for key in head] for one in fixpoints[:MAX_FIXPOINTS]]
        which = f" The first {len(rows)} of {len(fixpoints):,} are shown." * (len(rows) < len(fixpoints))
        caption = f"Fixpoints of the tree recursion, where phi is Φ_1.{which} {rounding}"
        yield Table(f"{name}-fixpoints", caption, head, rows)
