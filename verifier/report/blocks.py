"""The parts of a report, before they become HTML or LaTeX. Every string in them is plain text."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from verifier.report.drawing import Drawing

# Our own symbols, which are typeset in sentences: a letter, and its subscript or its exponent.
SYMBOL = re.compile(r"\b([dΓΦΨBE])_(TV|rc|[d1uom])\b|(ρ)\^(d\(y,Λ\)|d\b)")


@dataclass(frozen=True)
class Heading:
    level: int
    text: str
    anchor: str = ""


@dataclass(frozen=True)
class Paragraph:
    """A quote is an author's words, in which nothing is typeset."""

    text: str
    style: Literal["plain", "note", "quote", "theorem", "warning"] = "plain"


@dataclass(frozen=True)
class Items:
    heading: str
    items: Sequence[str]


@dataclass(frozen=True)
class Link:
    text: str
    anchor: str


@dataclass(frozen=True)
class Table:
    """`name` is ours and never a user's: it becomes the name of a file. LaTeX leaves out the drawings."""

    name: str
    caption: str
    head: Sequence[str]
    rows: Sequence[Sequence[str | Link | Drawing]]


@dataclass(frozen=True)
class Gallery:
    """Drawings, each over a few lines of text. A `wide` one has room for sentences."""

    name: str
    caption: str
    panels: Sequence[tuple[Drawing, Sequence[str]]]
    wide: bool = False


@dataclass(frozen=True)
class Chart:
    """`svg` comes from chart.py, which has escaped its text."""

    name: str
    caption: str
    svg: str


Block = Heading | Paragraph | Items | Table | Gallery | Chart
