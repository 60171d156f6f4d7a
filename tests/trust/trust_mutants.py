"""Seeded mutants of the small certificates. Most edits keep the syntax, so that they reach the rules."""

import json
from collections.abc import Iterator
from fractions import Fraction
from functools import cache
from random import Random
from typing import Any

from tests.trust.trust_audit import audit
from tests.trust.trust_corpus import SEEDS, by_potts, by_standalone, locate

TARGETS = {  # a place belongs to the first target that names a key on its path
    "lattice": ("lattice",),
    "claim": ("claim",),
    "intervals": ("lambda",),
    "values": ("value", "rate"),
    "bounds": ("bound", "inner", "outer"),
    "children": ("children", "grandchildren", "roots", "see", "lemma"),
    "windows": ("window", "hard", "order", "edge"),
    "cases": (),
}
COSTLY = ("square-two-step", "kagome-two-step", "triangular-two-step", "cubic-two-step")  # for the oracle
TURNS = [*SEEDS, *3 * [seed for seed in SEEDS if seed not in COSTLY]]
ODD = [True, 0, -1, "", "0", "1", "-1", [], {}, {"trivial": True}]


def places(value: Any, path: str = "") -> Iterator[tuple[str, Any]]:
    inside = value.items() if type(value) is dict else enumerate(value) if type(value) is list else ()
    for key, item in inside:
        yield f"{path}{key}", item
        yield from places(item, f"{path}{key}/")


@cache
def target(path: str) -> str:
    keys = set(path.split("/"))
    return next((name for name, own in TARGETS.items() if keys.intersection(own)), "cases")


def shape(value: Any) -> Any:
    """Equal for values that can plausibly stand in for each other."""
    if type(value) is dict:
        return bool(value.keys() & {"split", "see", "trivial", "lemma", "plans"}) or tuple(value)
    if type(value) is list:
        return [shape(item) for item in value[:1]]
    return type(value), type(value) is str and "/" not in value and value[:1].isalpha()


def nudged(random: Random, value: Any) -> Any:
    if type(value) is bool:
        return not value
    if type(value) is int:
        return value + random.choice([-2, -1, -1, 1, 1, 2])
    if type(value) is list and value:
        n, m = random.randrange(len(value)), random.randrange(len(value))
        dropped, turned = value[:n] + value[n + 1 :], value[n:] + value[:n]
        return random.choice([dropped, turned, value[::-1], [*value, nudged(random, value[m])]])
    if type(value) is dict and value:
        key = random.choice(list(value))
        return value[key] if "split" in value else {name: x for name, x in value.items() if name != key}
    try:
        x = Fraction(value)
    except (TypeError, ValueError):
        return random.choice(["square", "honeycomb", "kagome", "triangular", "cubic", "own", "any", "narrow"])
    step = Fraction(random.randint(-9, 9) or 1, 10 ** random.choice([1, 2, 2, 3, 3, 4, 30]))
    return str(random.choice([x + step, x * (1 + step)]))


def mutant(number: int) -> tuple[str, list[str], bytes]:
    """The seed's name, the paths of one to three edits, and the file, which differs from the seed."""
    random, seed = Random(number), TURNS[number % len(TURNS)]
    original, document, paths = json.loads(SEEDS[seed]), json.loads(SEEDS[seed]), []
    edits = random.choice([1, 1, 1, 1, 2, 3])
    while len(paths) < edits or json.dumps(document) == json.dumps(original):
        every = [(path, value) for path, value in places(document) if "/" in path]
        aim = random.choice(sorted({target(path) for path, _ in every}))
        path, value = random.choice([place for place in every if target(place[0]) == aim])
        alike = [other for at, other in every if target(at) == aim and shape(other) == shape(value)]
        ways = nudged(random, value), random.choice(alike), random.choice(ODD)
        new = json.dumps(random.choices(ways, [75, 21, 4])[0])
        if new != json.dumps(value):
            holder, key = locate(document, path)
            holder[key] = json.loads(new)
            paths.append(path)
    return seed, paths, json.dumps(document).encode()


def judge(data: bytes) -> tuple[str, str]:
    """The status from each checker. Raises AssertionError if they disagree, or if the oracle objects."""
    one, other = by_potts(data), by_standalone(data)
    assert (one.status == "verified") == (other.status == "verified"), (one, other)
    if one.status == "verified":
        audit(data)
    return one.status, other.status
