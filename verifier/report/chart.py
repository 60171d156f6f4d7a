"""Line charts as inline SVG. They illustrate: no claim rests on their floats."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from html import escape
from typing import Literal

WIDTH, LEFT, RIGHT, TOP, BOTTOM = 480, 74, 464, 24, 284
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#777777")  # Okabe–Ito, and grey
LETTER = 7  # the width allowed for a character of 13px text

Point = tuple[float, float]


@dataclass(frozen=True)
class Series:
    """A step keeps each y until the next x. An empty label stays out of the legend."""

    label: str
    points: Sequence[Point]
    style: Literal["line", "dashed", "step", "points"] = "line"
    colour: int | None = None  # an index into COLOURS; by default, the series' place in the chart


@dataclass(frozen=True)
class Marker:
    """A labelled line across the chart, at this x or at this y."""

    label: str
    at: float
    axis: Literal["x", "y"] = "x"


@dataclass(frozen=True)
class Axis:
    """Maps values to pixels. On a logarithmic axis, `low` and `high` are exponents."""

    low: float
    high: float
    start: int
    end: int
    log: bool

    def pixel(self, value: float) -> float:
        share = ((math.log10(value) if self.log else value) - self.low) / (self.high - self.low)
        return round(self.start + share * (self.end - self.start), 1)

    def ticks(self) -> list[tuple[float, str]]:
        rough = (self.high - self.low) / 6
        unit = 10.0 ** math.floor(math.log10(rough))
        step = next(unit * n for n in (1, 2, 5, 10) if unit * n >= rough)
        step = max(step, 1) if self.log else step
        values = [n * step for n in range(math.ceil(self.low / step), math.floor(self.high / step) + 1)]
        if self.log:
            return [(10.0**value, f"{10.0**value:g}") for value in values]
        return [(value, f"{value:.12g}" if abs(value) < 1e6 else f"{value:.4g}") for value in values]


def fit(values: Sequence[float], start: int, end: int, log: bool = False) -> Axis:
    low, high = min(values, default=1.0), max(values, default=1.0)
    if log:
        low, high = math.floor(math.log10(low)), math.ceil(math.log10(high))
    margin = (high - low) * 0.03 if high - low > 1e-9 * abs(high) else max(abs(high) * 0.1, 0.5)
    return Axis(low - margin, high + margin, start, end, log)


def text(x: float, y: float, words: str, anchor: str = "middle", extra: str = "") -> str:
    return f'<text x="{x:g}" y="{y:g}" text-anchor="{anchor}"{extra}>{escape(words)}</text>'


def stroke(points: Sequence[Point], colour: str, extra: str = "") -> str:
    path = " ".join(f"{x:g},{y:g}" for x, y in points)
    return f'<polyline points="{path}" fill="none" stroke="{colour}"{extra}/>'


def draw(points: Sequence[Point], style: str, colour: str) -> str:
    if style == "points" or len(points) == 1:
        return "".join(f'<circle cx="{x:g}" cy="{y:g}" r="3.5" fill="{colour}"/>' for x, y in points)
    if style == "step":
        points = [(x, points[max(n - k, 0)][1]) for n, (x, _) in enumerate(points) for k in (1, 0)]
    return stroke(points, colour, ' stroke-width="2"' + ' stroke-dasharray="6 4"' * (style == "dashed"))


def line_chart(
    title: str,
    series: Sequence[Series],
    x_label: str,
    y_label: str,
    *,
    markers: Sequence[Marker] = (),
    log_y: bool = False,
) -> str:
    """One `<svg>` as wide as its container. Points that the axes cannot show are left out."""

    def visible(x: float, y: float) -> bool:
        return math.isfinite(x) and math.isfinite(y) and (y > 0 or not log_y)

    shown = [[point for point in one.points if visible(*point)] for one in series]
    upright = sorted((m for m in markers if m.axis == "x" and visible(m.at, 1)), key=lambda m: m.at)
    level = [m for m in markers if m.axis == "y" and visible(0, m.at)]
    xs = fit([x for points in shown for x, _ in points] + [m.at for m in upright], LEFT, RIGHT)
    ys = fit([y for points in shown for _, y in points] + [m.at for m in level], BOTTOM, TOP, log_y)

    parts = []
    for value, label in xs.ticks():
        x = xs.pixel(value)
        parts += [stroke([(x, TOP), (x, BOTTOM + 4)], "#e4e4e4"), text(x, BOTTOM + 18, label)]
    for value, label in ys.ticks():
        y = ys.pixel(value)
        parts += [stroke([(LEFT - 4, y), (RIGHT, y)], "#e4e4e4"), text(LEFT - 6, y + 4, label, "end")]
    parts += [
        stroke([(LEFT, TOP), (LEFT, BOTTOM), (RIGHT, BOTTOM)], "#444444"),
        text((LEFT + RIGHT) / 2, BOTTOM + 36, x_label),
        text(-(TOP + BOTTOM) / 2, 13, y_label, extra=' transform="rotate(-90)"'),
    ]
    dotted, free = ' stroke-dasharray="2 3"', 0.0
    for marker in upright:
        x, half = xs.pixel(marker.at), LETTER * len(marker.label) / 2
        centre = max(x, free + half)  # close markers push their labels aside
        parts += [
            stroke([(x, TOP), (x, BOTTOM)], "#444444", dotted),
            text(min(centre, WIDTH - half), TOP - 7, marker.label),
        ]
        free = centre + half + 9
    for marker in level:
        y = ys.pixel(marker.at)
        parts += [stroke([(LEFT, y), (RIGHT, y)], "#444444", dotted), text(RIGHT, y - 4, marker.label, "end")]

    x, y = 16, BOTTOM + 58
    for n, (one, points) in enumerate(zip(series, shown, strict=True)):
        colour = COLOURS[(n if one.colour is None else one.colour) % len(COLOURS)]
        parts.append(draw([(xs.pixel(a), ys.pixel(b)) for a, b in points], one.style, colour))
        if one.label:
            width = 42 + LETTER * len(one.label)
            if x > 16 and x + width > WIDTH:
                x, y = 16, y + 20
            key = [(x + 12, y - 4)] if one.style == "points" else [(x, y - 4), (x + 24, y - 4)]
            parts += [draw(key, one.style, colour), text(x + 30, y, one.label, "start")]
            x += width
    return frame(title, parts, y + 12)


def frame(title: str, parts: Sequence[str], height: int) -> str:
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {height}" role="img" '
        f'style="width:100%;max-width:720px" font-family="sans-serif" font-size="13" fill="#222222">'
        f'<title>{escape(title)}</title><rect width="{WIDTH}" height="{height}" fill="#ffffff"/>'
        f"{''.join(parts)}</svg>"
    )
