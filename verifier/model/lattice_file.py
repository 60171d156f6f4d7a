"""Lattice files, and the standard lattices, which alone may carry the standard names."""

import re
from functools import cache
from importlib.resources import files
from pathlib import Path

from verifier.model.errors import Malformed
from verifier.model.lattice import Cell, Lattice
from verifier.model.text import lines, read_text

STANDARD = ("square", "honeycomb", "kagome", "triangular", "cubic")
MAX_COORDINATE = 9999
KEYWORDS = ("name", "planar", "period", "site", "symmetry")


def load_lattice(source: Lattice | str | Path) -> Lattice:
    """A standard lattice by name, or the user's own from its file."""
    if isinstance(source, Lattice):
        return source
    if str(source).lower() in STANDARD:
        return standard(str(source).lower())
    if re.fullmatch(r"\w{0,40}", str(source)) and not Path(source).exists():
        raise Malformed(f"lattice {source}: neither a file nor one of {', '.join(STANDARD)}")
    return require_own_name(parse_lattice(read_text(source), str(source)), str(source))


@cache
def standard(name: str) -> Lattice:
    return parse_lattice((files("verifier.regions") / "lattices" / f"{name}.lattice").read_text("utf-8"), name)


def same_graph(one: Lattice, other: Lattice) -> bool:
    """The same periods, sites and edges. Names, orders and symmetries are no part of a claim."""

    def graph(of: Lattice) -> object:
        return of.periods, {cell: set(steps) for cell, steps in of.sites}

    return graph(one) == graph(other)


def require_own_name(lattice: Lattice, place: str) -> Lattice:
    if not re.fullmatch(r"[a-z0-9][a-z0-9_.-]{0,39}", lattice.name):
        raise Malformed(f"{place}: a lattice's name is up to 40 of a-z, 0-9, '.', '_' and '-'")
    if lattice.name in STANDARD and not same_graph(lattice, standard(lattice.name)):
        raise Malformed(f"{place}: this is not the standard {lattice.name} lattice, so it needs another name")
    return lattice


def points(text: str, place: str) -> tuple[Cell, ...]:
    """`0,1 1,0` or `(0, 1) (1, 0)`."""
    words = re.sub(r"\s*,\s*", ",", re.sub(r"\)\s*,?|[(:]", " ", text)).split()
    for word in words:
        if not re.fullmatch(r"[+-]?[0-9]{1,4}(,[+-]?[0-9]{1,4})*", word):
            raise Malformed(f"{place}: {word!r:.40} is not a point like 0,-1, within ±{MAX_COORDINATE}")
    return tuple(tuple(map(int, word.split(","))) for word in words)


def parse_lattice(text: str, place: str) -> Lattice:
    found: dict[str, list[tuple[str, str]]] = {keyword: [] for keyword in KEYWORDS}
    for where, line in lines(text.lower(), place):
        keyword, *rest = line.split(maxsplit=1)
        if keyword not in found or not rest:
            raise Malformed(f"{where}: expected one of {', '.join(KEYWORDS)}, and its value")
        found[keyword].append((where, rest[0]))
    for keyword in KEYWORDS[:4]:
        if not found[keyword]:
            raise Malformed(f"{place}: no '{keyword}' line")
        if keyword in KEYWORDS[:2] and len(found[keyword]) > 1:
            raise Malformed(f"{found[keyword][1][0]}: a second '{keyword}' line")
    where, planar = found["planar"][0]
    if planar not in ("yes", "no"):
        raise Malformed(f"{where}: 'planar' is yes or no")
    periods, sites, symmetries = ([points(rest, at) for at, rest in found[part]] for part in KEYWORDS[2:])
    lattice = Lattice(
        name=found["name"][0][1],
        periods=sum(periods, ()),
        sites=tuple((site[0] if site else (), site[1:]) for site in sites),
        planar=planar == "yes",
        symmetries=tuple(symmetries),
    )
    return lattice.validate(lambda part, n: found[part][n][0])
