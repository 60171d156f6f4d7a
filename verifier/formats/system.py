"""Case systems: an author's regions, sets and cases, written as the paper's are in regions/paper.system."""

import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from verifier.checker.schema import MAX_KNOWN, Pattern
from verifier.formats.picture import parse_picture
from verifier.model.errors import Malformed
from verifier.model.lattice import Lattice
from verifier.model.region import Region
from verifier.model.text import lines, read_text

KEYWORDS = ("title", "region", "set", "or", "case")
MAX_PICTURES = 5000


class AuthorCase(NamedTuple):
    """`region` is None where the case points to the one set in `sets`. No `sets` leaves the choice open."""

    place: str
    pattern: Pattern
    region: str | None
    sets: tuple[str, ...]


@dataclass
class AuthorSet:
    place: str
    patterns: list[Pattern] = field(default_factory=list)
    cases: list[AuthorCase] = field(default_factory=list)


@dataclass
class CaseSystem:
    lattice: Lattice
    place: str
    title: str = ""
    regions: dict[str, Region] = field(default_factory=dict)
    sets: dict[str, AuthorSet] = field(default_factory=dict)


def load_system(path: str | Path, lattice: Lattice) -> CaseSystem:
    return parse_system(read_text(path), lattice, str(path))


def parse_system(text: str, lattice: Lattice, place: str) -> CaseSystem:
    blocks: list[tuple[str, str, str, list[tuple[str, str]]]] = []
    for where, line in lines(text, place):
        keyword, *words = line.split()
        if keyword.lower() in KEYWORDS:
            blocks.append((where, keyword.lower(), " ".join(words), []))
        elif blocks and blocks[-1][1] != "title":
            blocks[-1][3].append((where, line))
        else:
            raise Malformed(f"{where}: expected one of {', '.join(KEYWORDS)}")
        if len(blocks) > MAX_PICTURES:
            raise Malformed(f"{where}: a system may have at most {MAX_PICTURES:,} pictures")
    system, names = CaseSystem(lattice, place), _names(blocks)
    for where, keyword, rest, rows in blocks:
        if keyword == "title":
            system.title = rest
            continue
        picture = parse_picture(rows, lattice, where, "#.fw" if keyword == "region" else "#.?fw")
        if len(picture.present) + len(picture.absent) > MAX_KNOWN:
            raise Malformed(f"{where}: a picture in a system may have at most {MAX_KNOWN} cells")
        pattern = Pattern(picture.edge(), frozenset(picture.present), frozenset({picture.edge()[0], *picture.absent}))
        if keyword == "region":
            system.regions[rest] = picture.region()
            continue
        if keyword == "set":
            system.sets[rest] = AuthorSet(where)
        if not system.sets:
            raise Malformed(f"{where}: '{keyword}' must follow a set")
        current = next(reversed(system.sets.values()))
        if keyword == "case":
            current.cases.append(_case(where, pattern, rest, names))
        else:
            current.patterns.append(pattern)
    if not system.sets:
        raise Malformed(f"{place}: the system has no set")
    return system


def _names(blocks: list[tuple[str, str, str, list[tuple[str, str]]]]) -> dict[tuple[str, str], str]:
    """Letter case does not tell names apart."""
    names = {}
    for where, keyword, name, _ in blocks:
        if not name.isprintable():
            raise Malformed(f"{where}: this line has a control character")
        if keyword in ("region", "set"):
            if not re.fullmatch(r"[^\s:,]{1,60}", name) or name.lower() == "see":
                raise Malformed(f"{where}: a {keyword} needs a name of one word, without ':' or ',', and not 'see'")
            if (keyword, name.casefold()) in names:
                raise Malformed(f"{where}: a second {keyword} named {name}")
            names[keyword, name.casefold()] = name
    return names


def _case(where: str, pattern: Pattern, text: str, names: dict[tuple[str, str], str]) -> AuthorCase:
    def name(kind: str, word: str) -> str:
        if (kind, word.casefold()) not in names:
            raise Malformed(f"{where}: there is no {kind} named {word:.60}")
        return names[kind, word.casefold()]

    words = re.sub("[:,]", " ", text).split()
    if not words or (words[0].lower() == "see" and len(words) != 2):
        raise Malformed(f"{where}: expected 'case REGION', 'case REGION: SET SET …' or 'case see SET'")
    region = None if words[0].lower() == "see" else name("region", words[0])
    return AuthorCase(where, pattern, region, tuple(name("set", word) for word in words[1:]))
