"""Certificates of any size, up to the checker's limits and past them."""

import json
from fractions import Fraction
from itertools import product

from tests.trust.trust_corpus import BAND, SEEDS, edited

ONE_STEP = json.loads(SEEDS["square-one-step"])["proof"]["bands"][0]
STATE, LEMMA = ONE_STEP["states"]["any"], ONE_STEP["lemmas"]["cell"]
LEAF = STATE["proof"]["present"]  # holds whatever is known far from f
FAR = [[x, y] for x, y in product(range(10, 50), repeat=2)]


def with_states(states: dict) -> bytes:
    return edited("square-one-step", {f"{BAND}/states/{name}": state for name, state in states.items()})


def states(count: int) -> bytes:
    return with_states({f"s{n}": STATE | {"proof": LEAF} for n in range(count - 2)})


def lemmas(count: int) -> bytes:
    return edited("square-one-step", {f"{BAND}/lemmas/l{n}": LEMMA for n in range(count - 2)})


def bands(count: int, seed: str = "square-one-step") -> bytes:
    """The seed's first band in equal parts, and its second."""
    band, last = json.loads(SEEDS[seed])["proof"]["bands"]
    a, b = map(Fraction, band["lambda"])
    ends = [str(a + (b - a) * n / (count - 1)) for n in range(count)]
    return edited(seed, {"proof/bands": [band | {"lambda": ends[n : n + 2]} for n in range(count - 1)] + [last]})


def nested(depth: int) -> bytes:
    case = LEAF
    for cell in FAR[: depth - 1]:
        case = {"split": cell, "present": LEAF, "absent": case}
    return with_states({"deep": STATE | {"proof": case}})


def pointers(depth: int) -> bytes:
    cases = [LEAF, *({"see": [f"s{n}", 0]} for n in range(depth - 1))]
    return with_states({f"s{n}": STATE | {"proof": case} for n, case in enumerate(cases)})


def tree(height: int, leaf: dict = LEAF) -> dict:
    for cell in FAR[:height]:
        leaf = {"split": cell, "present": leaf, "absent": leaf}
    return leaf


def bushy(height: int) -> bytes:
    """The value of each child of each leaf walks the whole tree."""
    return with_states({"any": STATE | {"proof": tree(height)}})


def knowing(cells: int, height: int = 0, leaf: dict = LEAF) -> bytes:
    known = {"present": FAR[100 : 100 + cells], "absent": FAR[600 : 600 + cells]}
    return with_states({"wide": STATE | known | {"proof": tree(height, leaf)}})


def named(length: int, height: int = 0) -> bytes:
    return with_states({"x" * length: STATE | {"proof": tree(height)}})


def digits(length: int, seed: str = "square-one-step") -> bytes:
    """The rate is 0.99…9 in that many characters."""
    return edited(seed, {"proof/rate" if seed == "any-graph" else f"{BAND}/rate": "0.".ljust(length, "9")})


def coefficients(count: int) -> bytes:
    return edited("above-root", {"claim/polynomial": ["-2", "5", "1"] + ["0"] * (count - 3)})


def sites(count: int) -> bytes:
    steps = [[0, 1], [1, 0], [0, -1], [-1, 0]]
    lattice = {
        "periods": [[count, 0], [0, 1]],
        "sites": [{"cell": [x, 0], "steps": steps} for x in range(count)],
        "planar": False,
        "symmetries": [],
    }
    return edited("square-one-cell", {"claim/lattice": "own", "proof/lattice": lattice})


def window(cells: list, q: int = 3, bound: str = "1") -> bytes:
    return edited("square-one-step", {"claim/q": q, f"{BAND}/lemmas/large": LEMMA | {"window": cells, "bound": bound}})


def block(width: int, height: int) -> list:
    return [[x, -y] for y in range(height) for x in range(width)]


def padded(size: int) -> bytes:
    return SEEDS["square-one-cell"].ljust(size)


def zeros(path: str, count: int) -> bytes:
    """A long list at that place."""
    return edited("square-one-step", {path: "here"}).replace(b'"here"', b"[" + b"0," * count + b"0]")


def long_integer(length: int) -> bytes:
    return SEEDS["square-one-cell"].replace(b'"q":8', b'"q":' + b"8" * length)


# name: (file, the largest size accepted, what the refusal of the next size says)
LIMITS = {
    "nested cases": (nested, 200, "nested 200 deep"),
    "pointers in a chain": (pointers, 200, "pointers included"),
    "cells in a list": (knowing, 400, "at most 400 entries"),
    "characters in a key": (named, 200, "over 200 characters"),
    "characters in a number": (digits, 4000, "at most 4000 characters"),
    "coefficients": (coefficients, 1001, "at most 1,001 coefficients"),
    "sites": (sites, 64, "1 to 64 sites"),
    "bands": (lambda count: bands(count, "square-one-cell"), 1000, "at most 1,000 bands"),
}
