"""Regions and patterns in the lattice's true shape, as SVG and as TikZ."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import lru_cache
from html import escape
from math import dist

import numpy as np

from verifier.model.lattice import Cell, Edge, Lattice, minus
from verifier.model.region import Region

Point = tuple[int, int]

UNIT = 36  # the length of the shortest edge
DEPTH = np.array([[1, 0, 0.56], [0, 1, 0.31]]) * 1.7  # an oblique view, in which few cells hide others
MARGIN = 20

# For each kind of cell: its fill and its outline.
PAINT = {
    "absent": ("ffffff", "b4b4b4"),
    "present": ("dcdcdc", "555555"),
    "window": ("a9d3f0", "33566e"),
    "f": ("f5c65d", "33566e"),
}
EDGE, FAINT, S = "555555", "c4c4c4", "c23b00"
KEY = (
    "Yellow is f, and the red stroke is its edge s from w. Blue cells are the window on which the inequality "
    "is checked, grey cells are also known to be present, and crossed cells are known to be absent. "
    "Nothing is known of the rest."
)


class Frame:
    """Where the cells lie on the page when f is at the origin and w is below it."""

    def __init__(self, lattice: Lattice, s: Edge) -> None:
        d = len(lattice.periods)
        matrices, metric = np.array([np.eye(d), *lattice.symmetries], float), np.eye(d)
        for _ in range(200):  # averaging over generators tends to the average of MᵀM over their group
            metric = (matrices.transpose(0, 2, 1) @ metric @ matrices).mean(axis=0)
        shape = np.linalg.cholesky(metric).T
        steps = [shape @ minus(*edge) for edge in lattice.edges]
        shape *= UNIT / min(map(np.linalg.norm, steps))
        view = DEPTH @ shape if d == 3 else np.eye(2, d) @ shape
        if d < 3:
            x, y = (down := view @ minus(*s)) / np.linalg.norm(down)
            view = np.array([[-y, x], [-x, -y]]) @ view
        self.view, self.f, self.lattice = view, s[1], lattice
        self.places: dict[Cell, tuple[Point, tuple[Cell, ...]]] = {}
        # The square lattice is drawn in tiles, as the paper draws it.
        grid = {(0, UNIT), (UNIT, 0), (0, -UNIT), (-UNIT, 0)}
        self.tiles = len(lattice.sites) == 1 and {self[u][0] for u in lattice.neighbours(s[1])} == grid

    def __getitem__(self, cell: Cell) -> tuple[Point, tuple[Cell, ...]]:
        """The cell's place, with y upward, and its neighbours."""
        if cell not in self.places:
            x, y = self.view @ minus(cell, self.f)
            self.places[cell] = (round(x), round(y)), self.lattice.neighbours(cell)
        return self.places[cell]


frame = lru_cache(maxsize=64)(Frame)


@dataclass(frozen=True)
class Drawing:
    """`spins` labels boundary edges. The pictures hold no text but digits, f and w."""

    lattice: Lattice
    s: Edge
    window: Iterable[Cell] = ()
    present: Iterable[Cell] = ()
    absent: Iterable[Cell] = ()
    spins: Mapping[Edge, int] | None = None

    def shapes(self) -> "Shapes":
        at, (w, f) = frame(self.lattice, self.s), self.s
        kinds = dict.fromkeys(sorted({w, *self.absent}), "absent")
        kinds |= dict.fromkeys(sorted(self.present), "present") | dict.fromkeys(self.window, "window")
        kinds[f] = "f"
        if self.spins:
            kinds = {cell: kind for cell, kind in kinds.items() if kind != "absent"}
        cells: dict[str, list[Point]] = {kind: [] for kind in PAINT}
        lines: dict[str, list[tuple[Point, Point]]] = {FAINT: [], EDGE: []}
        for cell, kind in kinds.items():
            here, ring = at[cell]
            cells[kind].append(here)
            for u in () if at.tiles else ring:
                if u > cell and u in kinds:
                    lines[FAINT if "absent" in (kind, kinds[u]) else EDGE].append((here, at[u][0]))
        labels = [((0, 0), "f")]
        for (u, cell), spin in (self.spins or {}).items():
            lines[FAINT] += [(at[cell][0], _along(at[cell][0], at[u][0], 0.4))] * (not at.tiles)
            labels.append((_along(at[cell][0], at[u][0], 0.68 if at.tiles else 0.56), str(spin)))
        below = at[w][0]
        ends = (0.3, 0.7) if at.tiles else (8 / max(dist(below, (0, 0)), 16), 0.75)
        s = _along((0, 0), below, ends[0]), _along((0, 0), below, ends[1])
        return Shapes(at.tiles, cells, lines, s, labels)

    def svg(self, label: str = "A region", scale: float = 1.0) -> str:
        """`scale` is in pixels to a unit of the drawing."""
        shapes = self.shapes()
        scale *= 1.5 if self.spins else 1
        xs, ys = zip(*shapes.points(), strict=True)
        left, top = min(xs) - MARGIN, -max(ys) - MARGIN
        width, height = max(xs) + MARGIN - left, MARGIN - min(ys) - top
        half = UNIT // 2
        outline = f"m-{half}-{half}h{UNIT}v{UNIT}h-{UNIT}z" if shapes.tiles else "m-8 0a8 8 0 0 0 16 0a8 8 0 0 0-16 0"

        def path(d: str, stroke: str, extra: str = "") -> str:
            return f'<path d="{d}" stroke="#{stroke}"{extra}/>' if d else ""

        def strokes(lines: list[tuple[Point, Point]]) -> str:
            return "".join([f"M{a[0]} {-a[1]}L{b[0]} {-b[1]}" for a, b in lines])

        parts = [path(strokes(lines), colour) for colour, lines in shapes.lines.items()]
        for kind, (fill, stroke) in PAINT.items():
            mark = outline
            if kind == "absent":
                mark = "m-6-6l12 12m0-12l-12 12"
            d = "".join([f"M{x} {-y}{mark}" for x, y in shapes.cells[kind]])
            parts.append(path(d, stroke, ' stroke-width="2"' if kind == "absent" else f' fill="#{fill}"'))
        parts.append(path(strokes([shapes.s]), S, ' stroke-width="3"'))
        size = 14 if shapes.tiles and not self.spins else 10
        parts += [f'<text x="{x}" y="{size // 3 - y}">{text}</text>' for (x, y), text in shapes.labels]
        return (
            f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="{left} {top} {width} {height}" '
            f'width="{width * scale:.0f}" role="img" aria-label="{escape(label)}" font-size="{size}" '
            f'font-family="sans-serif" text-anchor="middle">{"".join(parts)}</svg>'
        )

    def tikz(self) -> str:
        shapes, half = self.shapes(), UNIT // 2

        def colour(hexadecimal: str) -> str:
            return "{{rgb,255:red,{};green,{};blue,{}}}".format(*bytes.fromhex(hexadecimal))

        def strokes(lines: list[tuple[Point, Point]]) -> str:
            return " ".join(f"({a[0]},{a[1]})--({b[0]},{b[1]})" for a, b in lines)

        outline = f"+(-{half},-{half}) rectangle +({half},{half})" if shapes.tiles else "circle[radius=8]"
        paths = [(f"draw={colour(paint)}", strokes(lines)) for paint, lines in shapes.lines.items()]
        for kind, (fill, stroke) in PAINT.items():
            mark, options = outline, f"draw={colour(stroke)},fill={colour(fill)}"
            if kind == "absent":
                mark, options = "+(-6,-6)--+(6,6) +(-6,6)--+(6,-6)", f"draw={colour(stroke)},thick"
            paths.append((options, " ".join(f"({x},{y}) {mark}" for x, y in shapes.cells[kind])))
        paths.append((f"draw={colour(S)},very thick", strokes([shapes.s])))
        unit = 0.7 if self.spins else 0.42
        return "\n".join(
            [
                rf"\begin{{tikzpicture}}[x={unit}pt,y={unit}pt,inner sep=0pt,font=\scriptsize]",
                *(rf"\path[{options}] {d};" for options, d in paths if d),
                *(rf"\node at ({x},{y}) {{${text}$}};" for (x, y), text in shapes.labels),
                r"\end{tikzpicture}",
            ]
        )


@dataclass(frozen=True)
class Shapes:
    tiles: bool
    cells: dict[str, list[Point]]
    lines: dict[str, list[tuple[Point, Point]]]
    s: tuple[Point, Point]
    labels: list[tuple[Point, str]]

    def points(self) -> list[Point]:
        cells = [point for points in self.cells.values() for point in points]
        return [*cells, *self.s, *(point for point, _ in self.labels)]


def _along(a: Point, b: Point, share: float) -> Point:
    return round(a[0] + share * (b[0] - a[0])), round(a[1] + share * (b[1] - a[1]))


def of_region(region: Region, spins: Mapping[Edge, int] | None = None) -> Drawing:
    return Drawing(region.lattice, region.s, region.cells, spins=spins)
