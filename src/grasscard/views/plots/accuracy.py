"""How good the raters are: the accuracy range, the best case, and each rater's agreement."""

from matplotlib.axes import Axes

from grasscard.card.card import Card
from grasscard.views.names import noun
from grasscard.views.numbers import coefficient, decimal, outer
from grasscard.views.parts import band_text
from grasscard.views.plots.forest import GOLD, LEAD, OTHER, RANGE, ROW, Line, forest, reach
from grasscard.views.plots.page import PAGE, Chart
from grasscard.views.plots.raters import MOST_ROWS, marked
from grasscard.views.plots.style import padded
from grasscard.views.raters import shown_raters
from grasscard.views.verdict import gives_best_case


def accuracy(card: Card, most: int = MOST_ROWS) -> Chart:
    who, lines = noun(card), _panel(card)
    # Two raters have one agreement, which is the floor of the range.
    names = [] if card.table else shown_raters(card, most)
    note = ["The pale bar runs from the plain agreement to the most that any truth would allow"]
    note.append("its line adds the 95% limits")
    if names:
        lines.append(Line("", heading=f"Each {who}'s agreement with the others"))
        note.append(f"each {who}'s line reaches down to their lower 95% limit")
    for name, shown in zip(names, marked(card, names, 110), strict=True):
        own = card._agreement[name]
        cell = f"{decimal(own.agreement)} (at least {outer((own.agreement_low, 1), 2)[0]})"
        lines.append(Line(shown, [cell], own.agreement, (own.agreement_low, own.agreement), OTHER))
    if names and card.differences:
        note.append("* stands out from the rest")
    if 0 < len(names) < card.sample.k:
        note.append(f"of {card.sample.k:,} {who}s, these {len(names)} differ most from the rest")

    def draw(ax: Axes, room: float) -> None:
        forest(ax, room, lines, [""], "Share of calls", padded(reach(lines), 0, 1))

    title = "Quality: the share of calls that are right"
    return Chart(title, "; ".join(note) + ".", draw, PAGE, ROW * max(len(lines), 2))


def range_line(name: str, card: Card, cells: list[str]) -> Line:
    bounds = card.accuracy_range
    assert bounds
    limits = (bounds.low, bounds.high)
    bar = (bounds.floor, bounds.ceiling)
    return Line(name, ["-".join(outer(limits)), *cells], None, limits, RANGE, bar=bar)


def _panel(card: Card) -> list[Line]:
    lines = [range_line("Range, from agreement", card, [])]
    if card.band:
        q_hat, band = card._read_from(card.coefficients).q_hat, (card.band.low, card.band.high)
        look = LEAD if gives_best_case(card) else OTHER
        lines.append(Line("Best case (GRASS band)", [band_text(card.band)], q_hat, band, look))
    if gold := card.gold:
        cell = coefficient(gold.accuracy, gold.accuracy_ci)
        lines.append(Line("Against true labels", [cell], gold.accuracy, gold.accuracy_ci, GOLD))
    return lines
