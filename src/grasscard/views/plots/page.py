"""Charts set on a page, each under its title and above its note."""

import io
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine
from matplotlib.text import Annotation, Text
from matplotlib.transforms import Bbox, IdentityTransform

from grasscard.errors import InputError
from grasscard.views.plots.lettering import GREY, INK, SMALL, font, printable, wrapped
from grasscard.views.plots.style import dress

COLUMN, PAGE = 360.0, 504.0  # points: 5 and 7 inches
_TITLE, _HEADLINE, _LEADING, _MARGIN = 9.0, 11.0, 1.3, 6.0
_TICKS_AND_KEY = 58.0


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
    _set(chart, ax, ax.bbox.width * 72 / ax.figure.dpi)
    figure = ax.get_figure(root=True)
    assert figure
    return figure


def page(
    rows: Sequence[Sequence[Chart]], width: float, headline: str = "", lead: str = ""
) -> Figure:
    """Rows of charts, under a `headline` and its `lead` if there are several."""
    figure = Picture(dpi=150, facecolor="white")
    FigureCanvasAgg(figure)
    inside = width - 2 * _MARGIN
    top = 0.0
    for text, size, bold in ((headline, _HEADLINE, True), (lead, SMALL + 1, False)):
        if lines := wrapped(text, 0.97 * inside, size, bold):
            figure.add_artist(_heading(figure, lines, top + _MARGIN, size, bold))
            top += _LEADING * size * len(lines) + _MARGIN
    plots = [max(chart.height for chart in row) for row in rows]
    words = sum(max(_words_height(chart, inside / len(row)) for chart in row) for row in rows)
    height = top + sum(plots) + words
    figure.set_size_inches(round(width / 72, 2), round(height / 72, 2))
    figure.set_layout_engine(_Layout(top))
    grid = figure.add_gridspec(len(rows), 1, height_ratios=plots)
    for place, row in enumerate(rows):
        cells = grid[place].subgridspec(1, len(row))
        for column, chart in enumerate(row):
            _set(chart, figure.add_subplot(cells[column]), inside / len(row))
    return figure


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


def _words_height(chart: Chart, room: float) -> float:
    title, note = (
        wrapped(chart.title, 0.9 * room, _TITLE, True),
        wrapped(chart.note, 0.9 * room, SMALL),
    )
    return _LEADING * (_TITLE * len(title) + SMALL * len(note)) + _TICKS_AND_KEY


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


class _Layout(ConstrainedLayoutEngine):
    """Constrained layout below `top` points of heading, from the same start every time."""

    def __init__(self, top: float) -> None:
        super().__init__(h_pad=_MARGIN / 72, w_pad=_MARGIN / 72, hspace=0.02, wspace=0.03)
        self._top = top

    def execute(self, fig: Figure) -> Any:
        self.set(rect=(0, 0, 1, 1 - self._top / 72 / fig.get_figheight()))
        for ax in fig.axes:
            if ax.get_in_layout() and (cell := ax.get_subplotspec()):
                ax.set_subplotspec(cell)
        super().execute(fig)
        return super().execute(fig)
