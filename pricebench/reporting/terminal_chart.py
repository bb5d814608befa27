"""Draws a chart in characters. Each line has its own mark, so it reads without colour too."""

from collections.abc import Iterator

import numpy as np
from rich.text import Text

from pricebench.reporting.document import Chart
from pricebench.reporting.wording import number, printable, shorten

HEIGHT = 13
MAX_WIDTH = 100
MARKS = ("*", "o", "+", "x", "#", "=", "@", "%", "~", "^")
COLOURS = ("blue", "red", "green", "magenta", "cyan") * 2


def draw_chart(chart: Chart, width: int) -> Iterator[Text]:
    lines = chart.lines
    xs, ys = (np.concatenate(axis) for axis in zip(*lines.values(), strict=True))
    low, high = min(ys.min(), 0), max(ys.max(), 0)
    high = high if high > low else 1
    levels = np.linspace(high, low, HEIGHT)
    ticks = {row: number(levels[row]) for row in range(0, HEIGHT, 4)}
    margin = max(map(len, ticks.values()))
    columns = max(min(width, MAX_WIDTH) - margin - 2, 10)

    scale = np.log if chart.is_log else np.asarray
    places = np.linspace(scale(xs.min()), scale(xs.max()), columns)
    canvas = np.full((HEIGHT, columns), -1)
    for index, (x, y) in enumerate(lines.values()):
        ends = np.searchsorted(places, scale(x[[0, -1]])).clip(max=columns - 1)
        drawn = np.arange(ends[0], ends[1] + 1)
        heights = (high - np.interp(places[drawn], scale(x), y)) / (high - low)
        rows = np.rint(heights * (HEIGHT - 1)).astype(int)
        # Lines that coincide take turns, so that none hides another.
        is_shown = (canvas[rows, drawn] < 0) | (drawn % len(lines) == index)
        canvas[rows[is_shown], drawn[is_shown]] = index

    for row, cells in enumerate(canvas.tolist()):
        marks = ((MARKS[index], COLOURS[index]) if index >= 0 else " " for index in cells)
        line = Text.assemble(f"{ticks.get(row, ''):>{margin}} |", *marks)
        line.rstrip()
        yield line
    first, last = f"{xs.min():,.10g}", f"{xs.max():,.10g}"
    yield Text(f"{'':{margin}} +{'-' * columns}")
    yield Text(f"{'':{margin}}  {first}{last:>{max(columns - len(first), 1)}}")
    yield from _legend(list(lines), margin, columns)


def _legend(labels: list[str], margin: int, columns: int) -> Iterator[Text]:
    keys = [
        Text.assemble((mark, colour), " ", shorten(printable(label), max(columns - 4, 10)))
        for mark, colour, label in zip(MARKS, COLOURS, labels, strict=False)
    ]
    line = Text(" " * margin)
    for key in keys:
        if line.cell_len + key.cell_len > margin + columns:
            yield line
            line = Text(" " * margin)
        line += Text("  ") + key
    yield line
