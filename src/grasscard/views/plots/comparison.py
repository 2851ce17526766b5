"""A forest of the differences between conditions."""

from dataclasses import replace

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from grasscard.card.comparison import Comparison
from grasscard.checks.change import MEASURES, Change, Changes, Measure
from grasscard.core.errors import InputError, choice
from grasscard.views.comparison.reading import signed
from grasscard.views.comparison.tables import by_rater, measure_name, p_cell
from grasscard.views.names import called, capital
from grasscard.views.numbers import UNKNOWN, decimal
from grasscard.views.plots.forest import LEAD, OTHER, ROW, Line, forest, reach
from grasscard.views.plots.lettering import GREY, labels, printable, shortened
from grasscard.views.plots.page import PAGE, Chart, show
from grasscard.views.plots.style import padded

KINDS = ("differences", "per_rater")
MOST_ROWS = 24  # of one measure


def plot_comparison(result: Comparison, kind: str, *, ax: Axes | None = None) -> Figure:
    return show(chart(result, kind), ax)


def chart(result: Comparison, kind: str) -> Chart:
    of_panel = choice("plot", kind, KINDS) == "differences"
    rows: dict[str, Changes] = dict(result.differences)
    if not of_panel:
        several = len(result.differences) > 1
        rows = {f"{r}, {name}" if several else r: one for name, r, one in by_rater(result)}
    shown = list(rows)[:MOST_ROWS]
    names = dict(zip(shown, labels(shown, list(rows), 130), strict=True))
    lines: list[Line] = []
    for measure in MEASURES:
        own = [_line(names[row], one) for row in shown if (one := getattr(rows[row], measure))]
        if own and of_panel and len(rows) == 1:
            lines.append(replace(own[0], name=_heading(result, measure, of_panel)))
        elif own:
            lines += [Line("", heading=_heading(result, measure, of_panel)), *own]
    if not lines:
        raise InputError(f"There is no {kind} plot: no two raters' figures can be compared.")
    base = shortened(printable(called(result.baseline, "condition")), 150)

    def draw(ax: Axes, room: float) -> None:
        header = ["difference (95% CI)", "p", "from, to"]
        forest(
            ax, room, lines, header, f"Difference from {base}", padded([*reach(lines), 0], -2, 2)
        )
        ax.axvline(0, color=GREY, linewidth=0.9, gid="no-change")

    note = (
        "Each difference with its 95% confidence interval; a point is filled if that leaves out 0. "
        "A difference of 0.05 in agreement or accuracy is 5 percentage points. Raters are fixed, "
        "and p is not corrected for the number of comparisons."
    )
    if len(shown) < len(rows):
        note += f" These are the first {len(shown)} of {len(rows):,}."
    title = f"Change from {base}"
    if len(result.differences) == 1:
        [other] = result.differences
        title += f" to {shortened(printable(called(other, 'condition')), 150)}"
    if not of_panel:
        title += ", by rater"
    return Chart(title, note, draw, PAGE, ROW * len(lines))


def _heading(result: Comparison, measure: Measure, of_panel: bool) -> str:
    return capital(measure_name(result, measure) if of_panel else measure)


def _line(name: str, change: Change) -> Line:
    difference, interval = signed(change, in_points=False)
    cells = [
        f"{difference} ({interval})" if interval else difference,
        UNKNOWN if change.p_value is None else p_cell(change.p_value),
        f"{decimal(change.baseline)}, {decimal(change.value)}",
    ]
    return Line(name, cells, change.difference, change.ci, LEAD if change.clear else OTHER)
