"""Matrices and graphs as people write them, and as claims hold them."""

import io
import re
from collections.abc import Iterator, Sequence
from fractions import Fraction
from numbers import Integral
from pathlib import Path
from typing import Any

from verifier.ferromagnet.certified import Json, spelled
from verifier.files import write_file
from verifier.model.errors import Malformed
from verifier.model.numbers import Number, rational
from verifier.model.text import lines, read_text

Rows = Sequence[Sequence[Number]]
NxGraph = Any  # any of networkx's four graph classes
HEADERS = ({"source", "target"}, {"from", "to"})
COMMENT = re.compile(r"(^|\s)#(?![A-Z/0]+[!?]|N/A).*")  # a spreadsheet's #REF! is no comment


def cells(text: str, place: str) -> Iterator[tuple[str, list[str]]]:
    """The entries of each line. Beside semicolons or tabs, a comma is not a separator."""
    for where, line in lines(text, place):
        content = COMMENT.sub("", line).strip()
        separator = r"\s*;\s*" if ";" in content else r"\s+" if "\t" in content else r"\s*,\s*|\s+"
        row = [cell.strip("\"' ") for cell in re.split(separator, content)]
        while len(row) > 2 and not row[-1]:  # a spreadsheet's empty columns
            row.pop()
        if any(row):
            yield where, row


def entry(cell: str, place: str) -> str:
    """NumPy and spreadsheets write exponents, as in 2.5e+00."""
    match = re.fullmatch(r"([0-9.+-]+)[eE]([+-]?[0-9]{1,3})", cell)
    return spelled(rational(match[1], place) * Fraction(10) ** int(match[2]) if match else cell, place)


def read_matrix(source: str | Path) -> list[list[str]]:
    """From `[[6,2],[2,5]]`, or from a file that holds that, or one row to a line."""
    inline = isinstance(source, str) and source.lstrip().startswith("[")
    text, place = (str(source), "matrix") if inline else (read_text(source), str(source))
    text = "\n".join(COMMENT.sub("", line.partition("//")[0]) for line in text.splitlines())
    if text.count("[") != text.count("]"):
        raise Malformed(f"{place}: the brackets do not match; the matrix may be cut short")
    if "[" in text:
        text = re.sub(r"\[([^][]*)\]\s*,?", lambda row: " ".join(row[1].split()) + "\n", text)
        text = text.replace("[", "").replace("]", "")
    rows = [[entry(cell, where) for cell in row] for where, row in cells(text, place)]
    if not rows:
        raise Malformed(f"{place}: no numbers found; write one row of the matrix to a line")
    return rows


def matrix_data(rows: Rows) -> list[list[str]]:
    """NumPy's integers are as good as Python's."""
    return [[spelled(int(x) if isinstance(x, Integral) else x, "matrix") for x in row] for row in rows]


def read_graph(path: str | Path) -> NxGraph:
    """An edge list: `u v` to a line, or a lone name for a lone vertex. Each edge keeps its direction."""
    import networkx

    graph = networkx.MultiDiGraph()
    for number, (where, row) in enumerate(cells(read_text(path), str(path))):
        row = row[:-1] if row[-1] == "{}" else row  # as networkx writes an edge with no data
        if number == 0 and {cell.lower() for cell in row} in HEADERS:
            continue
        if not 0 < len(row) <= 2 or not all(re.fullmatch(r"[\w.+-]+", cell) for cell in row):
            raise Malformed(f"{where}: expected the names of two vertices and no weight, like `1 2`")
        if len(row) == 2:
            graph.add_edge(*row)
        else:
            graph.add_node(row[0])
    if not graph:
        raise Malformed(f"{path}: no vertices found; write one edge to a line, like `1 2`")
    numbered = [name.isascii() and name.isdigit() for name in graph]
    if any(numbered) and not all(numbered):
        name = list(graph)[numbered.index(False)]
        raise Malformed(f"{path}: {name!r:.40} is a word among numbered vertices; put # before a heading")
    return graph


def graph_data(graph: NxGraph) -> Json:
    """Vertices are numbered from 0, in the graph's own order."""
    index = {vertex: n for n, vertex in enumerate(graph)}
    return {"vertices": len(index), "edges": [[index[u], index[v]] for u, v in graph.edges()]}


def write_graph(graph: NxGraph, path: str | Path) -> None:
    """GraphML if the name ends in `.graphml`, GML for `.gml`, and otherwise an edge list.

    In an edge list a vertex without edges has a line to itself, which networkx skips.
    """
    import networkx

    buffer, suffix = io.BytesIO(), Path(path).suffix.lower()
    if suffix == ".graphml":
        networkx.write_graphml(graph, buffer)
    elif suffix == ".gml":
        networkx.write_gml(graph, buffer)
    else:
        networkx.write_edgelist(graph, buffer, data=False)
        buffer.writelines(f"{vertex}\n".encode() for vertex in networkx.isolates(graph))
    write_file(path, buffer.getvalue())
