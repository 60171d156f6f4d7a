"""Pictures of cells: rows from top to bottom, and in three dimensions layers between lines of dashes."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path

from verifier.model.errors import Malformed
from verifier.model.lattice import Cell, Edge, Lattice, minus, plus
from verifier.model.lattice_file import load_lattice, points
from verifier.model.region import Region
from verifier.model.text import lines, read_text

MAX_CELLS = 1 << 20


@dataclass(frozen=True)
class Picture:
    """`present` is in reading order and includes f. `s` is None where no cell is marked."""

    lattice: Lattice
    present: tuple[Cell, ...]
    absent: tuple[Cell, ...]
    s: Edge | None
    place: str

    def edge(self) -> Edge:
        if self.s is None:
            raise Malformed(f"{self.place}: no cell is marked f")
        return self.s

    def region(self) -> Region:
        w, f = self.edge()
        return Region(self.lattice, w, outward(self.lattice, f, self.present))


def outward(lattice: Lattice, f: Cell, cells: Iterable[Cell]) -> tuple[Cell, ...]:
    """f, and then the other cells by their distance from it, those with more ways to it first."""
    left, order, ways = dict.fromkeys(cells), [f], {f: 1}
    left.pop(f, None)
    while ways:
        reached: dict[Cell, int] = {}
        for cell, count in ways.items():
            for u in filter(left.__contains__, lattice.neighbours(cell)):
                reached[u] = reached.get(u, 0) + count
        for cell in sorted(reached, key=reached.__getitem__, reverse=True):
            order.append(cell)
            del left[cell]
        ways = reached
    return (*order, *left)


def load_picture(source: str | Path, lattice: Lattice | str | Path = "square") -> Picture:
    """A picture file, or one of the paper's regions Q1 … Q7 by name."""
    if re.fullmatch(r"[Qq][1-7]", str(source)) and not Path(source).exists():
        text = (files("verifier.regions") / f"{str(source).upper()}.region").read_text("utf-8")
    else:
        text = read_text(source)
    return parse_picture(list(lines(text, str(source))), load_lattice(lattice), str(source))


def load_region(source: str | Path, lattice: Lattice | str | Path = "square") -> Region:
    return load_picture(source, lattice).region()


def parse_region(text: str, lattice: Lattice | str | Path = "square") -> Region:
    return parse_picture(list(lines(text, "picture")), load_lattice(lattice), "picture").region()


def parse_picture(rows: Sequence[tuple[str, str]], lattice: Lattice, place: str, alphabet: str = "#.fw") -> Picture:
    """A line `at X,Y` puts f, or without one the bottom left corner, at that point and not at the origin."""
    d = len(lattice.periods)
    origin = (0,) * d
    if rows and (given := re.fullmatch(r"\s*at\s(.*)", rows[0][1], re.IGNORECASE)):
        at = points(given[1], rows[0][0])
        if [len(point) for point in at] != [d]:
            raise Malformed(f"{rows[0][0]}: 'at' takes one point with {d} coordinates")
        origin, rows = at[0], rows[1:]
    marks = _marks(rows, d, alphabet)
    special = {}
    for letter in "fw":
        found = [point for point, (mark, _) in marks.items() if mark == letter]
        if found[1:]:
            raise Malformed(f"{marks[found[1]][1]}: a second {letter}")
        special[letter] = found[0] if found else None
    if not any(mark in "#f" for mark, _ in marks.values()):
        raise Malformed(f"{place}: the picture has no cell")
    shift = minus(origin, special["f"] or tuple(map(min, zip(*marks, strict=True))))
    present, absent = [], []
    for point, (mark, where) in marks.items():
        cell = plus(point, shift)
        if mark in "#f":
            if not lattice.neighbours(cell):
                raise Malformed(f"{where}: {cell} is no vertex of the {lattice.name} lattice")
            present.append(cell)
        elif mark != "?" and lattice.neighbours(cell):
            absent.append(cell)
    if special["f"] is None:
        return Picture(lattice, tuple(present), tuple(absent), None, place)
    w = plus(special["w"], shift) if special["w"] else plus(origin, (0, -1, 0)[:d])
    if w in present or w not in lattice.neighbours(origin):
        cause = "must be absent" if w in present else "is no neighbour of f here: mark a neighbour with w"
        raise Malformed(f"{marks[special['f']][1]}: w, the cell {'marked' if special['w'] else 'below f'}, {cause}")
    return Picture(lattice, tuple(present), tuple(absent), (w, origin), place)


def _marks(rows: Sequence[tuple[str, str]], d: int, alphabet: str) -> dict[Cell, tuple[str, str]]:
    if sum(len(row) for _, row in rows) > 2 * MAX_CELLS or sum(len(row.strip()) for _, row in rows) > MAX_CELLS:
        raise Malformed(f"{rows[0][0]}: a picture may have at most {MAX_CELLS:,} characters")
    marks, y, heights = {}, 0, []
    first = rows[0][1] if rows else ""
    for where, line in rows:
        row = line.strip().lower()
        if d == 3 and set(row) == {"-"}:
            heights.append(y)
            y = 0
        elif strange := set(row) - set(alphabet):
            raise Malformed(f"{where}: {min(strange)!r} is not one of {' '.join(alphabet)}")
        elif (len(line), len(row)) != (len(first), len(first.strip())) or (y and d == 1):
            raise Malformed(f"{where}: this row does not line up with the first; write '.' for absent cells")
        else:
            marks.update({(x, -y, len(heights))[:d]: (mark, where) for x, mark in enumerate(row)})
            y += 1
    if set(heights) - {y}:
        raise Malformed(f"{rows[-1][0]}: every layer needs the same number of rows")
    return marks


def draw(s: Edge, present: Iterable[Cell], absent: Iterable[Cell] = (), unknown: str = ".") -> str:
    """The picture that `parse_picture` reads. Patterns pass `unknown="?"`."""
    w, f = s
    marks = dict.fromkeys(absent, ".") | dict.fromkeys(present, "#") | {f: "f", w: "w"}
    padded = {(*cell, 0, 0)[:3]: mark for cell, mark in marks.items()}
    xs, ys, zs = (range(min(axis), max(axis) + 1) for axis in zip(*padded, strict=True))
    layers = ["\n".join("".join(padded.get((x, y, z), unknown) for x in xs) for y in ys[::-1]) for z in zs]
    heading = f"at {','.join(map(str, f))}\n" if any(f) else ""
    return heading + f"\n{'-' * len(xs)}\n".join(layers)
