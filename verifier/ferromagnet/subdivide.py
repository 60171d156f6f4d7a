"""Subdivisions of the simplex, refined where the checker's own tests are not yet met."""

import heapq
from collections.abc import Iterator
from itertools import combinations
from string import ascii_lowercase

from flint import ctx

from verifier.checker.document import Node
from verifier.checker.ferro.fixpoints import CELL_BITS, Face, read_zero
from verifier.checker.ferro.matrix import Matrix
from verifier.checker.ferro.norm import Cones
from verifier.checker.ferro.reals import Real
from verifier.ferromagnet.certified import Json
from verifier.ferromagnet.zeros import MAX_SPINS_FOR_FACES


def faces(B: Matrix, d: int, found: list[Json], cells: int) -> list[str] | None:
    """For each face, boxes that hold no new fixpoint. None if so many cells do not suffice."""
    if len(B) > MAX_SPINS_FOR_FACES:
        return None
    known = [box for zero in found if (box := read_zero(B, d, Node(zero, "fixpoint")).alone)]
    trees = []
    with ctx.workprec(CELL_BITS):
        for k in range(len(B)):
            face = Face(B, d, k, known)
            stack, tree = [face.whole], []
            while stack:
                low, high = box = stack.pop()
                if face.is_settled(box):
                    tree.append(".")
                    continue
                # The tests compare ratios, so an entry's width counts in proportion to its size.
                widths = [float((b - a) / b.sqrt()) for a, b in zip(low, high, strict=True)]
                cells, i = cells - 1, widths.index(max(widths))
                if cells < 0 or widths[i] < 1e-16:
                    return None
                tree.append(ascii_lowercase[i])
                stack += reversed(face.split(box, i))
            trees.append("".join(tree))
    return trees


def cones(B: Matrix, d: int, target: Real, cells: int) -> str:
    """Halve the longest edge of the cone with the worst bound, until every bound meets the target."""
    q, splits = len(B), {}
    with ctx.workprec(CELL_BITS):
        bounds = Cones(B, d)
        heap = [(float(target - bounds.bound(bounds.whole)), "", bounds.whole)]
        # A cell of a large matrix costs more, and helps less.
        while heap[0][0] < 0 and len(heap) < cells * min(1, 9 / q**2):
            _, path, cone = heapq.heappop(heap)
            corners = [[float(entry) ** 0.5 for entry in v] for v, _ in cone]
            i, j = max(
                combinations(range(q), 2),
                key=lambda pair: sum((a - b) ** 2 for a, b in zip(*(corners[n] for n in pair), strict=True)),
            )
            splits[path] = ascii_lowercase[i] + ascii_lowercase[j]
            for side, half in zip("01", bounds.split(cone, i, j), strict=True):
                heapq.heappush(heap, (float(target - bounds.bound(half)), path + side, half))

    def preorder() -> Iterator[str]:
        stack = [""]
        while stack:
            path = stack.pop()
            yield splits.get(path, ".")
            stack += [path + "1", path + "0"] * (path in splits)

    return "".join(preorder())
