"""A card's coefficients, one a row: their bands or intervals, and their percentiles."""

from collections.abc import Mapping
from dataclasses import replace

from matplotlib.axes import Axes

from grasscard.agreement.definitions import ICC_FORMS
from grasscard.card.card import Card
from grasscard.card.records import Row
from grasscard.views.names import called, metric_name, noun
from grasscard.views.numbers import coefficient, counted, digits_for, ordinal, span
from grasscard.views.parts import band_text
from grasscard.views.plots.forest import GOLD, LEAD, OTHER, QUALITY, ROW, Line, forest, reach
from grasscard.views.plots.lettering import SMALL, printable, width
from grasscard.views.plots.page import COLUMN, PAGE, Chart
from grasscard.views.plots.style import padded

VALUE = "value (95% CI)"


def intervals(card: Card) -> Chart:
    return _bands(card) if card.band else _values(card)


def panel(card: Card) -> Chart:
    lines = [
        replace(line, cells=[ordinal(row.percentile)], value=row.percentile, interval=None)
        for line, row in zip(_lines(card), card.coefficients.values(), strict=True)
    ]

    def draw(ax: Axes, room: float) -> None:
        forest(ax, room, lines, [""], "Percentile at this study's design", (-2, 102))

    read = card._reads_metric(card.coefficients)
    rank = ordinal(card.coefficients[read].percentile)
    return Chart(
        f"{metric_name(card, read)} is at the {rank} percentile",
        f"Where each coefficient stands among what a study like this can produce{_marks(card)}.",
        draw,
        COLUMN,
        ROW * len(lines),
    )


def _bands(card: Card) -> Chart:
    digits = _band_digits(card.coefficients)
    lines = [
        replace(
            line,
            cells=[band_text(row.band, digits), *line.cells, ordinal(row.percentile)],
            value=row.q_hat if row.band else None,
            interval=(row.band.low, row.band.high) if row.band else None,
            instead="" if row.band else "no band",
        )
        for line, row in zip(_lines(card), card.coefficients.values(), strict=True)
    ]
    if gold := card.gold:
        cells = [span(gold.accuracy_ci), "", ""]
        lines.append(Line("Against true labels", cells, gold.accuracy, gold.accuracy_ci, GOLD))

    def draw(ax: Axes, room: float) -> None:
        forest(
            ax,
            room,
            lines,
            ["at best", VALUE, "percentile"],
            QUALITY,
            padded(reach(lines), 0, 1, 0.6),
        )

    return Chart(
        "Quality at best, as each coefficient reads it",
        f"The quality that each coefficient implies, with its 95% band{_marks(card)}.",
        draw,
        PAGE,
        ROW * len(lines),
    )


def _values(card: Card) -> Chart:
    lines = _lines(card)
    note = f"Each coefficient with its 95% confidence interval{_marks(card)}."
    if card.rater_check and (rest := card.without_stand_out):
        named, who = card.rater_check.stand_out, noun(card)
        them = printable(called(named, who))
        if width(them, SMALL, True) > 85:
            them = counted(len(named), who)
        others = _rows(card, rest, card.sample.k - len(named), None)
        lines = [
            Line("", heading=f"All {counted(card.sample.k, who)}"),
            *lines,
            Line("", heading=f"Without {them} (chosen after the fact)"),
            *others,
        ]

    def draw(ax: Axes, room: float) -> None:
        forest(ax, room, lines, [VALUE], "Value of the coefficient", padded(reach(lines), -1, 1))

    return Chart("Agreement coefficients", note, draw, PAGE, ROW * len(lines))


def _lines(card: Card) -> list[Line]:
    lead = card.primary if card.assessment.has_signal else None
    return _rows(card, card.coefficients, card.sample.k, lead)


def _rows(card: Card, table: Mapping[str, Row], k: int, lead: str | None) -> list[Line]:
    return [
        Line(
            metric_name(card, name, k),
            [coefficient(row.observed, row.ci)],
            row.observed,
            row.ci,
            LEAD if name == lead else OTHER,
            "undefined" if row.observed is None else "",
        )
        for name, row in table.items()
    ]


def _band_digits(table: Mapping[str, Row]) -> int:
    return max((digits_for(r.band.low, r.band.high) for r in table.values() if r.band), default=2)


def _marks(card: Card) -> str:
    filled = "; the filled point is the one to report" if card.assessment.has_signal else ""
    has_icc = card.band is not None and any(name in ICC_FORMS for name in card.coefficients)
    return f"{filled}, and ICC is distribution-sensitive" if has_icc else filled
