"""What all figures share: style, panels, legends and saving."""

import io
import math
import warnings
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from textwrap import fill
from typing import Any, NamedTuple

import matplotlib.style
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, MaxNLocator

from pricebench.reporting.wording import printable, shorten

MAX_LINES = 10  # per panel
MAX_PANELS = 6
MAX_LABEL_LENGTH = 48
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

    def __init__(self, labels: Iterable[str] = ()) -> None:
        self._places = {label: index for index, label in enumerate(labels)}

    def line(self, label: str) -> dict[str, Any]:
        turn, place = divmod(self._places.setdefault(label, len(self._places)), len(COLOURS))
        return {"color": COLOURS[place], "linestyle": DASHES[turn % len(DASHES)]}


@contextmanager
def styled() -> Iterator[None]:
    with matplotlib.style.context(["default", STYLE]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from")
        yield


def panels(titles: Sequence[str], x_label: str, y_label: str) -> tuple[Figure, list[Axes]]:
    """One panel for each title, two abreast."""
    columns = min(len(titles), 2)
    rows = math.ceil(len(titles) / columns)
    size = (7.0, 4.4) if len(titles) == 1 else (9.5, 3.1 * rows + 0.6)
    figure = Figure(size, layout="constrained")
    axes = [figure.add_subplot(rows, columns, index + 1) for index in range(len(titles))]
    for panel, title in zip(axes, titles, strict=True):
        panel.set(title=fill(printable(title), 55), xlabel=brief(x_label), ylabel=y_label)
        panel.xaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 2.5, 5, 10]))
        panel.xaxis.set_major_formatter(plain_numbers())
        panel.yaxis.set_major_formatter(plain_numbers())
    return figure, axes


def plain_numbers() -> FuncFormatter:
    return FuncFormatter(lambda value, _: f"{value + 0.0:,.9g}")


def percentages() -> FuncFormatter:
    return FuncFormatter(lambda value, _: f"{round(100 * value, 7) + 0.0:,.9g}%")


def brief(label: str, length: int = MAX_LABEL_LENGTH) -> str:
    return shorten(printable(label), length)


def add_legend(figure: Figure, handles: dict[str, Any]) -> None:
    """Below the panels, where it hides nothing."""
    labels = [brief(label) for label in handles]
    fitting = int(figure.get_figwidth() / (0.7 + 0.08 * max(map(len, labels))))
    legend = figure.legend(
        list(handles.values()),
        ["-"] * len(labels),
        loc="outside lower center",
        ncols=max(min(fitting, len(labels)), 1),
    )
    # Set afterwards, since a legend drops the labels that begin with an underscore.
    for text, label in zip(legend.get_texts(), labels, strict=True):
        text.set_text(label)
