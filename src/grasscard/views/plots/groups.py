"""A forest over the cards of several groups."""

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from grasscard.card.card import Card
from grasscard.card.cards import Cards
from grasscard.core.errors import InputError, choice
from grasscard.views.caveats import doubts, what_is_wrong
from grasscard.views.names import origin
from grasscard.views.numbers import UNKNOWN, band_text, coefficient
from grasscard.views.plots.accuracy import range_line
from grasscard.views.plots.candidates import candidates_chart
from grasscard.views.plots.forest import LEAD, QUALITY, Line, forest, reach
from grasscard.views.plots.kinds import KINDS
from grasscard.views.plots.lettering import GREY, labels, shortened
from grasscard.views.plots.page import show
from grasscard.views.plots.style import padded

MOST_GROUPS = 60
_KAPPA = "kappa (95% CI)"


def plot_groups(cards: Cards, kind: str = "intervals", *, ax: Axes | None = None) -> Figure:
    """Each group's accuracy range or, if none has one, its kappa. Of many, the extremes."""
    found = {
        f"{group}: {name}": one
        for group, card in cards.items()
        for name, one in (card.candidates or {}).items()
    }
    if found and choice("plot", kind, KINDS) in ("candidates", "diagnostic"):
        return show(candidates_chart(found, "kappa"), ax)
    if choice("plot", kind, KINDS) not in ("accuracy", "intervals", "diagnostic"):
        raise InputError(
            f"The {kind} plot shows one card. Over groups there is the intervals plot; in Python, "
            f"cards[group].plot({kind!r}) draws one group's."
        )
    every = [*cards, *cards.errors]
    ranged = any(card.accuracy_range for card in cards.values())
    kept = every
    if len(every) > MOST_GROUPS:
        ranked = sorted(every, key=lambda name: _rank(cards.get(name), ranged))
        kept = ranked[: MOST_GROUPS // 2] + ranked[-(MOST_GROUPS // 2) :]
    shown = dict(zip(labels(kept, every, 100), map(cards.get, kept), strict=True))
    lines = [_line(name, card, ranged) for name, card in shown.items()]
    minimum = cards.gate.min_quality if cards.gate is not None and ranged and not found else None
    limits = padded([*reach(lines), *filter(None, [minimum])] or [0, 1], -1, 1)

    def guides(ax: Axes) -> None:
        if minimum:
            ax.axvline(minimum, color=GREY, linestyle="--", linewidth=0.9, gid="minimum")

    header, axis = ["remarks", _KAPPA], "Kappa"
    note = ["Each group's kappa, with its 95% confidence interval."]
    if ranged:
        header, axis = ["range", "at best", _KAPPA], QUALITY
        note = [
            "Each group's range of quality, from agreement alone. The pale bar runs from the "
            "plain agreement to the most that any truth would allow; its line adds the 95% limits."
        ]
        with_range = {name: card for name, card in shown.items() if card and card.accuracy_range}
        if doubted := doubts(with_range, 4):
            note.append(f"Take care: {doubted}.")
    if source := origin(next(iter(cards.values())), group=False):
        note.append(f"From {source}.")
    if minimum:
        note.append(f"The dashed line is the minimum quality, {minimum:g}.")
    if len(shown) < len(every):
        note.append(
            f"Of {len(every):,} groups, these are the {len(shown) // 2} lowest "
            f"(counting any with nothing to draw) and the {len(shown) // 2} highest."
        )
    title = f"{'Quality' if ranged else 'Agreement'} by {shortened(cards.by, 200)}"
    return show(forest(title, " ".join(note), lines, header, axis, limits, guides=guides), ax)


def _rank(card: Card | None, ranged: bool) -> tuple[bool, float]:
    """First those with nothing to draw, then the lowest."""
    line = _line("", card, ranged)
    lowest = line.interval[0] if line.bar and line.interval else line.value
    return lowest is not None, lowest or 0


def _line(name: str, card: Card | None, ranged: bool) -> Line:
    if card is None:
        return Line(name, instead="no card")
    row = card._kappa
    value = coefficient(row.observed, row.ci)
    wrong = ", ".join(what_is_wrong(card))
    if not ranged:
        return Line(name, [wrong, value], row.observed, row.ci, LEAD)
    if card.accuracy_range is None:
        return Line(name, [UNKNOWN, UNKNOWN, value], instead=wrong)
    return range_line(name, card, [band_text(card.band), value])
