"""The one way to write a boundary: a spin for each boundary edge, in a fixed order."""

import re
from collections.abc import Mapping, Sequence

from verifier.model.errors import Malformed
from verifier.model.lattice import Cell, Edge, Lattice
from verifier.model.region import Group, Region


def boundary_edges(lattice: Lattice, cells: Sequence[Cell], s: Edge | None = None) -> list[Edge]:
    """Every boundary edge but s, as (outside vertex, cell).

    On a planar lattice they go clockwise round the region from s, or from the first cell's first boundary
    edge; holes and other pieces follow in the same way. Otherwise they go cell by cell in reading order.
    """
    inside = set(cells)
    reading = sorted(cells, key=lambda cell: (cell[2:], [-y for y in cell[1:2]], cell[0]))
    edges = [(u, cell) for cell in reading for u in lattice.neighbours(cell) if u not in inside]
    if lattice.planar:
        order: dict[Edge, None] = {}
        for edge in [s, *edges] if s else edges:
            while edge not in order:
                order[edge] = None
                while (onward := lattice.after(edge)[0]) in inside:
                    edge = edge[1], onward
                edge = onward, edge[1]
        edges = list(order)
    return [edge for edge in edges if edge != s]


def parse_spins(spins: str | Sequence[int], count: int, q: int) -> list[int]:
    """`1,2,0` or `1 2 0`, where 0 is the free spin and `1*12` is twelve ones."""
    runs: list[tuple[int, int]] = []
    for word in re.split(r"\s*,\s*|\s+", spins.strip()) if isinstance(spins, str) else map(str, spins):
        match = re.fullmatch(r"([0-9]{1,9})(?:\*([0-9]{1,9}))?", word)
        if not match or int(match[1]) > q:
            raise Malformed(f"boundary, entry {len(runs) + 1}: {word!r:.40} is not a spin from 0 to {q}")
        runs.append((int(match[1]), int(match[2] or 1)))
    if (given := sum(length for _, length in runs)) != count:
        raise Malformed(f"boundary: the region takes {count} spins, one for each boundary edge, not {given}")
    return [spin for spin, length in runs for _ in range(length)]


def parse_pair(spins: str | Sequence[int], region: Region, q: int) -> dict[Edge, int]:
    """The boundary of a boundary pair, which must obey Definition 2."""
    edges = boundary_edges(region.lattice, region.cells, region.s)
    boundary = dict(zip(edges, parse_spins(spins, len(edges), q), strict=True))
    for group in region.groups(q):
        members = [(group.vertex, cell) for cell in group.cells]
        found = {boundary[edge] for edge in members}
        if len(found) > 1 or not found <= set(group.spins):
            entries = " and ".join(map(str, sorted(edges.index(edge) + 1 for edge in members)))
            rule = "be equal, as their edges are side by side at one vertex" if len(found) > 1 else "be 1 or 2, like s"
            raise Malformed(f"boundary, entry {entries}: must {rule}")
    return boundary


def from_groups(groups: Sequence[Group], spins: Sequence[int]) -> dict[Edge, int]:
    return {(g.vertex, cell): int(spin) for g, spin in zip(groups, spins, strict=True) for cell in g.cells}


def write_pair(boundary: Mapping[Edge, int], region: Region) -> str:
    return ",".join(str(boundary[edge]) for edge in boundary_edges(region.lattice, region.cells, region.s))
