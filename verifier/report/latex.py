"""Blocks as LaTeX: a file for each table and figure, and a document that inputs them all."""

import re
import unicodedata
from collections.abc import Sequence
from functools import cache
from string import ascii_letters

from verifier.report.blocks import SYMBOL, Block, Chart, Gallery, Heading, Items, Link, Paragraph, Table
from verifier.report.drawing import Drawing

PACKAGES = r"\usepackage{booktabs,longtable,tikz}"

# Brackets and stars are braced, since `\\` and `\item` would take them for arguments.
TEXT = {c: "\\" + c for c in "#$%&_{}"} | {c: f"{{{c}}}" for c in "[]*-`'"} | {"—": "---", "–": "--"}
TEXT |= {"\\": r"\textbackslash{}", "^": r"\textasciicircum{}", "~": r"\textasciitilde{}", "…": r"\ldots{}"}
TEXT |= {'"': r"\texttt{\char34}", "’": "'", "ß": r"\ss{}", "ø": r"\o{}", "ł": r"\l{}"}
MATHS = {"<": "<", ">": ">", "|": "|", "−": "-", "′": "'", "·": r"\cdot", "×": r"\times", "±": r"\pm"}
MATHS |= {"≤": r"\le", "≥": r"\ge", "≠": r"\ne", "≈": r"\approx", "∈": r"\in", "→": r"\to", "∞": r"\infty"}
MATHS |= {"√": r"\surd", "‖": r"\|", "⊆": r"\subseteq", "∑": r"\Sigma", "ᵀ": "{}^T"}
MATHS |= {c: f"{{}}^{n}" for n, c in enumerate("⁰¹²³⁴⁵⁶⁷⁸⁹")} | {c: f"{{}}_{n}" for n, c in enumerate("₀₁₂₃₄₅₆₇₈₉")}
for _letter in "αβγδεζηθικλμνξπρστυφχψωΓΔΘΛΞΠΣΥΦΨΩ":
    _name = unicodedata.name(_letter).split()[-1].lower().replace("lamda", "lambda")
    MATHS[_letter] = "\\" + (_name.title() if _letter.isupper() else _name)
ACCENTS = dict(zip("\u0300\u0301\u0302\u0303\u0308\u030c\u0327\u030b", "`'^~\"vcH", strict=True))


@cache
def _character(c: str) -> str:
    if c in TEXT or c in MATHS:
        return TEXT.get(c) or f"${MATHS[c]}$"
    if " " <= c <= "~":
        return c
    parts = unicodedata.normalize("NFD", c)
    if parts[0] in ascii_letters and parts[1:] in ACCENTS:
        return f"\\{ACCENTS[parts[1:]]}{{{parts[0]}}}"
    return f"{{[U+{ord(c):04X}]}}"


def text(words: str) -> str:
    """No character keeps a meaning to TeX. One that the standard fonts lack is named by its code point."""
    return "".join(map(_character, words))


def breakable(words: str) -> str:
    """Long numbers and lists may break across lines."""
    return "\\allowbreak{}%\n".join(map(text, re.findall(r".*?\S{32}(?=\S)|.+", words, re.DOTALL)))


def prose(words: str) -> str:
    parts, start = [], 0
    for m in SYMBOL.finditer(words):
        symbol = f"{m[1]}_{{{m[2]}}}" if m[1] else f"{m[3]}^{{{m[4]}}}"
        parts += [breakable(words[start : m.start()]), f"${''.join(MATHS.get(c, c) for c in symbol)}$"]
        start = m.end()
    return "".join([*parts, breakable(words[start:])])


def table(block: Table) -> str:
    kept = [n for n in range(len(block.head)) if not any(isinstance(row[n], Drawing) for row in block.rows[:1])]

    def line(row: Sequence[object]) -> str:
        cells = (row[n] for n in kept)
        return " & ".join(text(x.text if isinstance(x, Link) else str(x)) for x in cells) + r" \\"

    caption = rf"\caption{{{prose(block.caption)}}} \\" * bool(block.caption)
    head = rf"\toprule {line(block.head)} \midrule"
    return "\n".join(
        [
            rf"{{\scriptsize\setlength\tabcolsep{{3pt}}\begin{{longtable}}{{{'l' * len(kept)}}}",
            rf"{caption} {head} \endfirsthead {head} \endhead \bottomrule \endfoot",
            *map(line, block.rows),
            r"\end{longtable}}",
        ]
    )


def gallery(block: Gallery) -> str:
    width = 0.48 if block.wide else 0.23
    panels = [
        f"\\begin{{minipage}}[b]{{{width}\\linewidth}}\\centering\\scriptsize\n{drawing.tikz()}\\par\n"
        + "\\par\n".join(map(breakable, lines))
        + "\\par\\medskip\\end{minipage}"
        for drawing, lines in block.panels
    ]
    return "\n".join([r"\begin{center}", *panels, rf"\par\nopagebreak\small {prose(block.caption)}", r"\end{center}"])


def documents(title: str, blocks: Sequence[Block]) -> dict[str, str]:
    """The files by their paths."""
    found, body = {}, []
    for block in blocks:
        match block:
            case Heading(level, words, _):
                body.append(f"\\{'sub' * (level - 2)}section*{{{text(words)}}}")
            case Paragraph(words, "quote"):
                body.append(breakable(words))
            case Paragraph(words, style):
                body.append(rf"\textbf{{{prose(words)}}}" if style in ("theorem", "warning") else prose(words))
            case Items(heading, items) if items:
                points = "".join(f"\\item {prose(item)}\n" for item in items)
                body.append(f"{text(heading)}\n\\begin{{itemize}}\n{points}\\end{{itemize}}")
            case Table() | Gallery():
                path = f"{'tables' if isinstance(block, Table) else 'figures'}/{block.name}.tex"
                source = table(block) if isinstance(block, Table) else gallery(block)
                found[path] = f"% Needs {PACKAGES}\n{source}\n"
                body.append(f"\\input{{{path}}}")
            case Chart(name, caption, svg):
                found[f"figures/{name}.svg"] = svg + "\n"
                body.append(rf"{{\small\texttt{{figures/{name}.svg}}: {prose(caption)}\par}}")
    preamble = [
        r"\documentclass{article}",
        r"\usepackage[margin=18mm,includefoot]{geometry}",
        PACKAGES,
        r"\setlength\LTcapwidth{\linewidth}\setlength\parindent{0pt}\setlength\parskip{4pt}\raggedright",
        r"\begin{document}",
        rf"{{\Large {text(title)}}}",
    ]
    return found | {"report.tex": "\n\n".join([*preamble, *body, r"\end{document}"]) + "\n"}
