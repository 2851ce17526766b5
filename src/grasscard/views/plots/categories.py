"""The pictures of a scale: which answers are confused, and how reliable each category or cut is."""

from collections.abc import Mapping

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import Normalize

from grasscard.agreement.categories import Split
from grasscard.card.card import Card
from grasscard.views.names import answer_noun, noun
from grasscard.views.numbers import coefficient, percent
from grasscard.views.plots.forest import LEAD, OTHER, ROW, Line, forest, reach
from grasscard.views.plots.heatmap import cells, name_cells, write_cells
from grasscard.views.plots.lettering import INK, font, labels
from grasscard.views.plots.page import COLUMN, PAGE, Chart
from grasscard.views.plots.style import padded

_MOST_DRAWN = 30  # categories; of more, the commonest
_FIT_A_COLUMN = 7  # categories


def confusion(card: Card) -> Chart:
    assert card.confusion
    kept = _commonest(card)
    pairs = np.array(card.confusion)[kept]
    given = (pairs / pairs.sum(axis=1, keepdims=True))[:, kept]
    names, who = [card.scale.labels[c] for c in kept], noun(card)

    def draw(ax: Axes, room: float) -> None:
        shown = labels(names, card.scale.labels, 0.25 * room)
        cell = 0.7 * room / len(kept)
        cells(ax, given, Normalize(0, 1), cell)
        name_cells(ax, shown, cell)
        texts = [[f"{100 * share:.0f}" if share else "" for share in row] for row in given]
        write_cells(ax, texts, given, cell)
        ax.set_ylabel(f"One {who} says", color=INK, **font(""))
        ax.set_xlabel("Another says (%)", color=INK, **font(""))

    note = "Each row sums to 100%. The diagonal is how often an answer is confirmed." + _left_off(
        card
    )
    small = len(kept) <= _FIT_A_COLUMN
    title = f"Which {answer_noun(card, 2)} are confused"
    return Chart(title, note, draw, COLUMN if small else PAGE, 150 if small else 330)


def categories(card: Card) -> Chart:
    assert card.categories
    shown = [card.scale.labels[c] for c in _commonest(card)]
    one = answer_noun(card)
    lines = [Line("", heading=f"Each {one} against the rest")] if card.cuts else []
    lines += _lines({label: card.categories[label] for label in shown}, "", lead=not card.cuts)
    if card.cuts:
        cuts = {label: card.cuts[label] for label in shown if label in card.cuts}
        lines += [Line("", heading="Each cut"), *_lines(cuts, " or above", lead=True)]

    def draw(ax: Axes, room: float) -> None:
        header, limits = ["kappa (95% CI)", "share", "confirmed"], padded([*reach(lines), 1], -1, 1)
        forest(ax, room, lines, header, "Kappa", limits)

    note = (
        f"Kappa of each {'split' if card.cuts else one} as a yes/no question, with its 95% "
        f"confidence interval. Confirmed is how often another {noun(card)} gives the same answer."
    )
    title = f"Agreement on each {one}{' and cut' if card.cuts else ''}"
    return Chart(title, note + _left_off(card), draw, PAGE, ROW * len(lines))


def _lines(splits: Mapping[str, Split], suffix: str, lead: bool) -> list[Line]:
    names = labels(list(splits), list(splits), 100)
    return [
        Line(
            name + suffix,
            [
                coefficient(one.kappa, one.kappa_ci),
                percent(one.share),
                percent(one.specific_agreement),
            ],
            one.kappa,
            one.kappa_ci,
            LEAD if lead else OTHER,
        )
        for name, one in zip(names, splits.values(), strict=True)
    ]


def _commonest(card: Card) -> list[int]:
    """The categories to draw, in the scale's order."""
    shares = card._ratings.tally.shares
    return sorted(c for c in np.argsort(-shares, kind="stable")[:_MOST_DRAWN].tolist() if shares[c])


def _left_off(card: Card) -> str:
    drawn, every = len(_commonest(card)), len(card.scale)
    if drawn == every:
        return ""
    why = "commonest" if drawn == _MOST_DRAWN else "that were used"
    return f" Of {every} {answer_noun(card, every)}, these are the {drawn} {why}."
