"""Blocks as one HTML page, which has no script and may load nothing."""

from collections.abc import Sequence
from html import escape
from importlib.resources import files
from itertools import groupby

from verifier.report.blocks import SYMBOL, Block, Chart, Gallery, Heading, Items, Link, Paragraph, Table
from verifier.report.drawing import Drawing

FOLD = 50  # rows of a long table that unfold together; a browser lays out only what is open
POLICY = "default-src 'none'; style-src 'unsafe-inline'; img-src data:"


def prose(text: str) -> str:
    return SYMBOL.sub(lambda m: f"{m[1]}<sub>{m[2]}</sub>" if m[1] else f"{m[3]}<sup>{m[4]}</sup>", escape(text))


def cell(content: str | Link | Drawing) -> str:
    if isinstance(content, Drawing):
        return content.svg("What is known in this case", 0.45)
    if isinstance(content, Link):
        return f'<a href="#{escape(content.anchor)}">{escape(content.text)}</a>'
    return escape(content)


def table(block: Table) -> str:
    head = "".join(f"<th>{escape(text)}</th>" for text in block.head)

    def part(rows: Sequence[Sequence[str | Link | Drawing]]) -> str:
        body = "".join(["<tr><td>" + "<td>".join(map(cell, row)) for row in rows])
        return f'<div class="scroll" tabindex="0"><table><thead><tr>{head}<tbody>{body}</table></div>'

    caption = f'<p class="note">{prose(block.caption)}</p>' * bool(block.caption)
    if len(block.rows) <= FOLD:
        return caption + part(block.rows)
    folds = [block.rows[n : n + FOLD] for n in range(0, len(block.rows), FOLD)]
    inner = "".join(
        f"<details><summary>{cell(rows[0][0])} to {cell(rows[-1][0])}</summary>{part(rows)}</details>" for rows in folds
    )
    return f'{caption}<div class="folds">{inner}</div>'


def html(block: Block) -> str:
    match block:
        case Heading(level, text, anchor):
            return f"<h{level}" + f' id="{escape(anchor)}"' * bool(anchor) + f">{escape(text)}</h{level}>"
        case Paragraph(text, style):
            return f'<p class="{style}">{escape(text) if style == "quote" else prose(text)}</p>'
        case Items(heading, items):
            points = "".join(f"<li>{prose(item)}</li>" for item in items)
            return f"<p><b>{escape(heading)}</b></p><ul>{points}</ul>" * bool(items)
        case Table():
            return table(block)
        case Gallery(_, caption, panels, wide):
            kind = "gallery wide" if wide else "gallery"
            figures = "".join(
                f"<figure><div>{drawing.svg(lines[0], 0.7)}</div><figcaption><b>{escape(lines[0])}</b>"
                f"{''.join(f'<br>{escape(line)}' for line in lines[1:])}</figcaption></figure>"
                for drawing, lines in panels
            )
            return f'<p class="note">{prose(caption)}</p><div class="{kind}">{figures}</div>'
        case Chart(_, caption, svg):
            return f"<figure>{svg}<figcaption>{prose(caption)}</figcaption></figure>"


def fragment(blocks: Sequence[Block]) -> str:
    """Charts that follow each other stand side by side where there is room."""
    runs = groupby(blocks, lambda block: isinstance(block, Chart))
    return "\n".join(
        ('<div class="charts">{}</div>' if charts else "{}").format("\n".join(map(html, run))) for charts, run in runs
    )


def page(title: str, blocks: Sequence[Block]) -> str:
    style = (files("verifier.report") / "page.css").read_text("utf-8")
    return (
        '<!doctype html>\n<html lang="en"><head><meta charset="utf-8">\n'
        f'<meta http-equiv="Content-Security-Policy" content="{POLICY}">\n'
        '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
        '<link rel="icon" href="data:,">\n'
        f"<title>{escape(title)}</title>\n<style>\n{style}</style></head>\n"
        f"<body><main><h1>{escape(title)}</h1>\n{fragment(blocks)}\n</main></body></html>\n"
    )
