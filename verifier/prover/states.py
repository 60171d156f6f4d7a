"""States that grow by splitting on one cell at a time. Patterns that a symmetry exchanges share a state."""

from array import array
from dataclasses import dataclass, field
from functools import lru_cache

from verifier.checker.bands import is_trivial, turn
from verifier.checker.schema import Pattern
from verifier.model.lattice import Cell, Lattice
from verifier.prover.encode import images

DECAY = 0.3  # about how much of a cell's influence on f survives one more step

Pointer = tuple[int, int]  # a state, and the symmetry that leads to it


@dataclass
class State:
    pattern: Pattern
    cell: Cell | None = None
    branches: tuple[Pointer, ...] = ()  # present, then absent
    visitors: set[tuple[int, Pattern]] = field(default_factory=set)  # queries that reach it, in its frame


class States:
    """A *query* is a pair below some case. It is linked to every state that it can reach from its root."""

    def __init__(self, lattice: Lattice) -> None:
        self.lattice = lattice
        self.all: list[State] = []
        self.numbers: dict[Pattern, int] = {}
        self.queries: dict[Pattern, int] = {}
        self.links = array("i"), array("i")  # queries, and the states that they reach
        self.turn = lru_cache(maxsize=1 << 16)(lambda pattern, n, s: turn(lattice, pattern, lattice.symmetries[n], s))
        blanks = [Pattern(s, frozenset(s[1:]), frozenset(s[:1])) for s in lattice.edges]
        edges = sorted(lattice.edges, key=lambda s: s[0][:2] != (s[1][0], *(y - 1 for y in s[1][1:2])))  # w below f
        self.frames = {lattice.kind(p.s): next(s for s in edges if any(images(lattice, p, s))) for p in blanks}
        self.roots = {lattice.kind(blank.s): self.state(blank) for blank in blanks}

    def canonical(self, pattern: Pattern) -> tuple[int, Pattern]:
        found = images(self.lattice, pattern, self.frames[self.lattice.kind(pattern.s)])
        return min(found, key=lambda image: (sorted(image[1].present), sorted(image[1].absent)))

    def state(self, pattern: Pattern) -> Pointer:
        symmetry, pattern = self.canonical(pattern)
        if pattern not in self.numbers:
            self.numbers[pattern] = len(self.all)
            self.all.append(State(pattern))
        return self.numbers[pattern], symmetry

    def query(self, pattern: Pattern) -> tuple[int, Pointer]:
        """The query's number, and the reference to its root."""
        symmetry, known = self.canonical(pattern)
        root = self.roots[self.lattice.kind(pattern.s)][0]
        if known not in self.queries:
            self.queries[known] = len(self.queries)
            self._visit(root, self.queries[known], known)
        return self.queries[known], (root, symmetry)

    def _visit(self, number: int, query: int, known: Pattern) -> None:
        state = self.all[number]
        if state.branches:
            for (target, symmetry), closed in zip(state.branches, (known.absent, known.present), strict=True):
                if state.cell not in closed:
                    self._visit(target, query, (self.turn(known, symmetry, known.s) if symmetry else None) or known)
        elif (query, known) not in state.visitors:
            state.visitors.add((query, known))
            self.links[0].append(query)
            self.links[1].append(number)

    def split(self, number: int, cell: Cell) -> None:
        state = self.all[number]
        s, present, absent = state.pattern
        state.cell = cell
        state.branches = (
            self.state(Pattern(s, present | {cell}, absent)),
            self.state(Pattern(s, present, absent | {cell})),
        )
        for query, known in sorted(state.visitors, key=lambda visitor: visitor[0]):
            self._visit(number, query, known)
        state.visitors.clear()

    def decide_children(self) -> None:
        """Splits until every state knows all of f's neighbours."""
        for number, state in enumerate(self.all):
            s, present, absent = state.pattern
            unknown = [cell for cell in self.lattice.after(s) if cell not in present | absent]
            if unknown and not is_trivial(self.lattice, state.pattern):
                self.split(number, unknown[0])


def influence(lattice: Lattice, pattern: Pattern) -> dict[Cell, float]:
    """For each cell that is not absent, a sum over short walks to it from f through present cells."""
    f = pattern.s[1]
    total, front = {f: 1.0}, {(f, cell): 1.0 for cell in lattice.neighbours(f) if cell not in pattern.absent}
    for _ in range(12):
        onward: dict[tuple[Cell, Cell], float] = {}
        for (previous, cell), weight in front.items():
            total[cell] = total.get(cell, 0.0) + weight
            if cell in pattern.present:
                for u in lattice.neighbours(cell):
                    if u not in (previous, f) and u not in pattern.absent:
                        onward[cell, u] = onward.get((cell, u), 0.0) + weight * DECAY * 3 / max(lattice.degree - 1, 3)
        front = onward
    return {cell: round(weight, 9) for cell, weight in total.items()}
