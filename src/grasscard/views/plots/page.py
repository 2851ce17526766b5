"""Charts set on a page, each under its title and above its note."""

import io
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.layout_engine import LayoutEngine
from matplotlib.text import Annotation, Text
from matplotlib.transforms import Affine2D, Bbox, IdentityTransform

from grasscard.arrays import Floats
from grasscard.errors import InputError
from grasscard.views.plots.lettering import GREY, INK, SMALL, font, printable, wrapped
from grasscard.views.plots.style import dress

COLUMN, PAGE = 360.0, 504.0  # points: 5 and 7 inches
_TITLE, _HEADLINE, _LEADING, _MARGIN = 9.0, 11.0, 1.3, 6.0
_GAP, _TRIAL = 12.0, 720.0


@dataclass(frozen=True)
class Chart:
    """`draw(ax, room)` fills a plot that has `room` points across, its labels included.

    `note` says how to read it. `width` is the whole chart's, and `height` the plot's alone.
    """

    title: str
    note: str
    draw: Callable[[Axes, float], None]
    width: float
    height: float


class Picture(Figure):
    """A figure that a notebook shows even if pyplot was never imported."""

    def _repr_png_(self) -> bytes:
        out = io.BytesIO()
        self.savefig(out, format="png")
        return out.getvalue()


def show(chart: Chart, ax: Axes | None) -> Figure:
    """The chart on a figure of its own, or on the caller's axes."""
    if ax is None:
        return page([[chart]], chart.width)
    if not isinstance(ax, Axes):
        raise InputError(f"ax must be one matplotlib Axes, not {type(ax).__name__}.")
    figure, outline = ax.get_figure(root=True), ax.get_tightbbox() or ax.bbox
    assert figure
    cell = outline.transformed(ax.figure.transSubfigure.inverted())
    _set(chart, ax, outline.width * 72 / figure.dpi)
    if figure.get_layout_engine() is None:  # nothing else will make room for the words
        _fill(ax, cell)
    return figure


def page(
    rows: Sequence[Sequence[Chart]], width: float, headline: str = "", lead: str = ""
) -> Figure:
    """Rows of charts, under a `headline` and its `lead` if there are several."""
    figure = Picture((width / 72, _TRIAL / 72), dpi=150, facecolor="white")
    FigureCanvasAgg(figure)
    top = _MARGIN
    for text, size, bold in ((headline, _HEADLINE, True), (lead, SMALL + 1, False)):
        if lines := wrapped(text, 0.96 * (width - 2 * _MARGIN), size, bold):
            figure.add_artist(_heading(figure, lines, top, size, bold))
            top += _LEADING * size * len(lines) + (2 if bold else _GAP)
    slots: list[_Slot] = []
    for row in rows:
        room = (width - 2 * _MARGIN - _GAP * (len(row) - 1)) / len(row)
        drawn = [_measured(chart, figure, room) for chart in row]
        tall = max(height for _, _, height in drawn)
        top += tall + _GAP
        for column, (ax, margins, _) in enumerate(drawn):
            cell = Bbox.from_bounds(_MARGIN + column * (room + _GAP), _GAP - top, room, tall)
            slots.append(_Slot(ax, cell, margins))
    height = math.ceil((top - _GAP + _MARGIN) / 7.2) * 7.2
    figure.set_size_inches(round(width / 72, 2), round(height / 72, 2))
    shares = Affine2D().scale(1 / width, 1 / height).translate(0, 1)
    figure.set_layout_engine(_Layout([s._replace(cell=s.cell.transformed(shares)) for s in slots]))
    return figure


def _measured(chart: Chart, figure: Figure, room: float) -> tuple[Axes, Floats, float]:
    """Draw the chart, and find the margins that its words take and the height that it needs."""
    size = figure.get_size_inches() * 72
    ax = figure.add_subplot()
    ax.set_position((0, 0, 0.7 * room / size[0], chart.height / size[1]))
    _set(chart, ax, room)
    cell = Bbox.from_bounds(0, 0, room / size[0], (chart.height + 100) / size[1])
    _fill(ax, cell)
    margins = (ax.get_position().get_points() - cell.get_points()) * size
    return ax, margins, chart.height + margins[0, 1] - margins[1, 1]


def _heading(figure: Figure, lines: list[str], below: float, size: float, bold: bool) -> Text:
    text = "\n".join(lines)
    return Annotation(
        text,
        (0, 1),
        (_MARGIN, -below),
        xycoords=figure.transFigure,
        textcoords="offset points",
        va="top",
        color=INK,
        linespacing=_LEADING,
        **font(text, size, bold),
    )


def _set(chart: Chart, ax: Axes, room: float) -> None:
    dress(ax)
    chart.draw(ax, room)
    ax.add_artist(Prose(chart.title, above=True))
    ax.add_artist(Prose(chart.note, above=False))


class Prose(Text):
    """A title or a note. It spans its plot and the plot's labels, and wraps anew as they move."""

    def __init__(self, words: str, *, above: bool) -> None:
        self._words, self._above = printable(words), above
        super().__init__(
            text=self._words,
            color=INK if above else GREY,
            verticalalignment="bottom" if above else "top",
            linespacing=_LEADING,
            transform=IdentityTransform(),
            clip_on=False,
            **font(self._words, _TITLE if above else SMALL, above),
        )

    def get_window_extent(self, renderer: Any = None, dpi: float | None = None) -> Bbox:
        self._fit(renderer)
        return super().get_window_extent(renderer, dpi)

    def draw(self, renderer: Any) -> None:
        self._fit(renderer)
        super().draw(renderer)

    def _fit(self, renderer: Any) -> None:
        ax = self.axes
        assert isinstance(ax, Axes)
        others = [a for a in ax.get_default_bbox_extra_artists() if not isinstance(a, Prose)]
        box = ax.get_tightbbox(renderer, bbox_extra_artists=others, for_layout_only=True)
        if box is None:
            return
        point = ax.figure.dpi / 72
        size = _TITLE if self._above else SMALL
        self.set_text("\n".join(wrapped(self._words, 0.96 * box.width / point, size, self._above)))
        self.set_position((box.x0, box.y1 + 5 * point if self._above else box.y0 - 5 * point))


class _Slot(NamedTuple):
    """A plot, the part of the figure that it shares with its words, and their margins in points."""

    ax: Axes
    cell: Bbox
    margins: Floats


class _Layout(LayoutEngine):
    """Keeps each plot and its words in their own cell, at any size of figure.

    Unlike constrained layout, it gives the same result however often a figure is drawn.
    """

    _adjust_compatible = False
    _colorbar_gridspec = False

    def __init__(self, slots: list[_Slot]) -> None:
        super().__init__()
        self._slots = slots

    def execute(self, fig: Figure) -> None:
        for ax, cell, margins in self._slots:
            _move(ax, cell.get_points() + margins / (72 * fig.get_size_inches()), cell)
            _fill(ax, cell)


def _fill(ax: Axes, cell: Bbox) -> None:
    """Give the plot all of the cell that its words leave. Moving it changes how they wrap."""
    for attempt in range(8):
        box = ax.get_tightbbox(for_layout_only=True) or ax.bbox
        spare = cell.get_points() - ax.figure.transSubfigure.inverted().transform(box.get_points())
        if attempt > 2:  # only shrink from here on, so that it settles
            spare = np.array([np.maximum(spare[0], 0), np.minimum(spare[1], 0)])
        if np.abs(spare * ax.figure.bbox.size).max() < 1.5 * ax.figure.dpi / 72:
            return
        _move(ax, ax.get_position().get_points() + spare, cell)


def _move(ax: Axes, corners: Floats, cell: Bbox) -> None:
    """However many its words, a plot keeps some of its cell."""
    ax.set_position(
        Bbox([corners[0], np.maximum(corners[1], corners[0] + np.array(cell.size) / 10)])
    )
    ax.set_in_layout(True)
