"""What all figures share: style, panels, legends and saving."""

import io
import math
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from textwrap import fill
from typing import Any, NamedTuple

import matplotlib.style
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, MaxNLocator, NullLocator

from pricebench.arrays import Floats
from pricebench.reporting.panels import wants_log_axis
from pricebench.reporting.wording import printable, shorten

MAX_LABEL_LENGTH = 72
MAX_TICKS = 8
# Okabe and Ito's colours, which colour-blind readers tell apart, and four more.
COLOURS = (
    "#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00",
    "#56b4e9", "#6a3d9a", "#8c564b", "#7f7f7f", "#9aa500",
)  # fmt: skip
DASHES = ("-", "--", ":", "-.")
STYLE: dict[Any, Any] = {
    "text.parse_math": False,  # a label may hold dollar signs
    "font.size": 9.5,
    "axes.titlesize": 9.5,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "axes.axisbelow": True,
    "grid.color": "#e6e9ed",
    "legend.frameon": False,
    "savefig.dpi": 150,
    "svg.fonttype": "none",  # the viewer's fonts cover more scripts than Matplotlib's
    "svg.hashsalt": "pricebench",
    "pdf.fonttype": 42,
}
_UNDATED = {"svg": {"Date": None}, "pdf": {"CreationDate": None}}


class Drawing(NamedTuple):
    name: str  # of its file
    caption: str
    figure: Figure

    def render(self, file_format: str) -> bytes:
        content = io.BytesIO()
        with styled():
            self.figure.savefig(content, format=file_format, metadata=_UNDATED.get(file_format))
        return content.getvalue()


class Palette:
    """Keeps each label's colour the same in every figure."""

    def __init__(self, labels: Sequence[str] = ()) -> None:
        # Where there are too few colours, they go to the labels that are drawn first.
        self._places = {x: n for n, x in enumerate(labels)} if len(labels) <= len(COLOURS) else {}

    def line(self, label: str) -> dict[str, Any]:
        turn, place = divmod(self._places.setdefault(label, len(self._places)), len(COLOURS))
        return {"color": COLOURS[place], "linestyle": DASHES[turn % len(DASHES)]}


@contextmanager
def styled() -> Iterator[None]:
    with matplotlib.style.context(["default", STYLE]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from")
        yield


def new_figure(titles: Sequence[str], x_label: str, y_label: str) -> tuple[Figure, list[Axes]]:
    """One panel for each title, two abreast."""
    columns = min(len(titles), 2)
    rows = math.ceil(len(titles) / columns)
    size = (7.0, 4.2) if len(titles) == 1 else (9.5, 3.1 * rows)
    figure = Figure(size, layout="constrained")
    axes = [figure.add_subplot(rows, columns, index + 1) for index in range(len(titles))]
    for panel, title in zip(axes, titles, strict=True):
        panel.set(title=fill(printable(title), 55), xlabel=brief(x_label), ylabel=y_label)
        panel.xaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 2.5, 5, 10]))
        panel.xaxis.set_major_formatter(plain_numbers())
        panel.yaxis.set_major_formatter(plain_numbers())
    return figure, axes


def scale_x_axis(panel: Axes, values: Floats) -> None:
    """Suit it to these ascending values."""
    is_log = wants_log_axis(values)
    if is_log:
        panel.set_xscale("log")
        panel.xaxis.set_minor_locator(NullLocator())
        panel.xaxis.set_major_formatter(plain_numbers())
    places = np.log(values) if is_log else values
    if len(values) <= MAX_TICKS and (np.diff(places) > np.ptp(places) / 12).all():
        panel.set_xticks(values)


def plain_numbers() -> FuncFormatter:
    return FuncFormatter(lambda value, _: f"{value + 0.0:,.9g}")


def percentages() -> FuncFormatter:
    return FuncFormatter(lambda value, _: f"{round(100 * value, 7) + 0.0:,.9g}%")


def brief(label: str, length: int = MAX_LABEL_LENGTH) -> str:
    return shorten(printable(label), length)


def add_legend(figure: Figure, handles: dict[str, Any]) -> None:
    """Below the panels, where it hides nothing."""
    labels = [brief(label) for label in handles]
    fitting = max(int(figure.get_figwidth() / (0.65 + 0.075 * max(map(len, labels)))), 1)
    rows = math.ceil(len(labels) / fitting)
    figure.set_figheight(figure.get_figheight() + 0.1 + 0.2 * rows)
    legend = figure.legend(
        list(handles.values()),
        ["-"] * len(labels),
        loc="outside lower center",
        ncols=math.ceil(len(labels) / rows),
    )
    # Set afterwards, since a legend drops the labels that begin with an underscore.
    for text, label in zip(legend.get_texts(), labels, strict=True):
        text.set_text(label)
