"""How good the raters are: the accuracy range, the best case, and each rater's agreement."""

from grasscard.card.card import Card
from grasscard.views.names import noun
from grasscard.views.numbers import at_worst, band_text, coefficient, decimal, outer
from grasscard.views.plots.forest import GOLD, LEAD, OTHER, RANGE, Line, forest, reach
from grasscard.views.plots.page import Chart
from grasscard.views.plots.raters import MOST_ROWS, marked, who_is_shown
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
        note += who_is_shown(card, names)
    for name, shown in zip(names, marked(card, names, 110), strict=True):
        own = card._agreement[name]
        cell = f"{decimal(own.agreement)} (at least {at_worst(own.agreement_low, 2)})"
        lines.append(Line(shown, [cell], own.agreement, (own.agreement_low, own.agreement), OTHER))
    title, said = "Quality: the share of calls that are right", "; ".join(note) + "."
    limits = padded(reach(lines), 0, 1)
    return forest(title, said, lines, [""], "Share of calls", limits, fewest_rows=2)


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
