"""PABAK for each pair of raters, as a heatmap in which raters who agree sit together."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import Normalize

from grasscard.card.card import Card
from grasscard.core.arrays import Floats, Ints
from grasscard.core.pairs import pair_counts
from grasscard.views.names import groups_called, noun
from grasscard.views.numbers import decimal, digits_for
from grasscard.views.plots.lettering import (
    INK,
    SIZE,
    SMALL,
    font,
    labels,
    printable,
    shortened,
    width,
)
from grasscard.views.plots.page import COLUMN, PAGE, Chart
from grasscard.views.plots.raters import marked
from grasscard.views.plots.style import BLUES, RULE, colour_bar, name_ticks, write

MOST_IN_HEATMAP, MOST_NAMED = 300, 45
_SMALLEST = 5.5  # points of type


def pairwise(card: Card, most_named: int = MOST_NAMED) -> Chart:
    if card.table:
        return _two_by_two(card)
    who, k = noun(card), min(card.sample.k, MOST_IN_HEATMAP)

    def draw(ax: Axes, room: float) -> None:
        names, pabak = matrix(card)
        names_room = min(0.27 * room, 100)
        longest = min(max(width(printable(name[:60])) for name in names), names_room)
        known = pabak[~np.isnan(pabak)]
        low = float(known.min()) if (known < 1).any() else 0.0
        norm = Normalize(max(low - 0.15 * (1 - low), -1), 1)
        cell = max(room - longest - 70, 0.3 * room) / k
        _cells(ax, pabak, norm, cell)
        colour_bar(ax, ax.collections[-1], "PABAK")
        size = min(SIZE, min(cell, ax.bbox.height * 72 / ax.figure.dpi / k) / 1.25)
        if k > most_named or size < _SMALLEST:
            ax.set(xticks=[], yticks=[])
            ax.set_xlabel(f"{k:,} {who}s", color=INK, **font(""))
            return
        shown = marked(card, names, names_room, size)
        name_ticks(ax.yaxis, range(k), shown, size)
        upright = max(width(name, size) for name in shown) < cell - 2
        turned = {"rotation": 90, "ha": "right", "va": "center", "rotation_mode": "anchor"}
        name_ticks(ax.xaxis, range(k), shown, size, **({} if upright else turned))
        digits = digits_for(max(known[known < 1], default=0))
        size = min(SMALL, SMALL * (0.9 * cell) / width(decimal(min(low, 0), digits), SMALL))
        if size >= _SMALLEST:
            for y, x in np.argwhere(~np.isnan(pabak)):
                _figure(ax, decimal(pabak[y, x], digits), x, y, float(norm(pabak[y, x])), size)

    said = [f"{who.title()}s who agree sit together"]
    if not card._ratings.tally.complete:
        said.append("each pair is judged on the subjects it shares, and blank if there are none")
    if k < card.sample.k:
        said.append(f"of {card.sample.k:,} {who}s, these {k} rated most")
    if card.differences and k <= most_named:
        said.append("* stands out from the rest")
    if card.linked_raters:
        said.append(f"linked: {shortened(printable(groups_called(card.linked_raters)), 600)}")
    large = k > 12 and most_named > 12
    title = f"Agreement of each pair of {who}s"
    return Chart(
        title, "; ".join(said) + ".", draw, PAGE if large else COLUMN, 400 if large else 200
    )


def matrix(card: Card) -> tuple[list[str], Floats]:
    """The raters in the order drawn, and each pair's PABAK. NaN where there is no pair."""
    ratings, tally = card._ratings, card._ratings.tally
    kept = np.sort(np.argsort(-tally.rated, kind="stable")[:MOST_IN_HEATMAP])
    place = np.full(tally.k, -1)
    place[kept] = np.arange(len(kept))
    counts = pair_counts(tally)
    a, b = place[counts.a], place[counts.b]
    both = (a >= 0) & (b >= 0)
    values = 1 - 2 * (counts.yes_a + counts.yes_b - 2 * counts.both_yes) / counts.n
    pabak = np.full((len(kept), len(kept)), np.nan)
    pabak[a[both], b[both]] = pabak[b[both], a[both]] = values[both]
    order, given = _clustered(pabak, float(values.mean())), np.argsort(ratings.tally.shown)
    if given[kept[order[0]]] > given[kept[order[-1]]]:
        order = order[::-1]
    return [ratings.raters[j] for j in given[kept[order]]], pabak[np.ix_(order, order)]


def _clustered(pabak: Floats, usual: float) -> Ints:
    """Average linkage, with neighbours made as alike as can be (Bar-Joseph et al. 2001)."""
    from scipy.cluster.hierarchy import leaves_list, linkage

    apart = 1 - np.nan_to_num(pabak, nan=usual)[np.triu_indices(len(pabak), 1)]
    return np.asarray(leaves_list(linkage(apart, "average", optimal_ordering=True)), np.int64)


def _cells(ax: Axes, values: Floats, norm: Normalize, cell: float) -> None:
    k = len(values)
    edges = np.arange(k + 1) - 0.5
    ax.pcolormesh(
        edges,
        edges,
        values,
        cmap=BLUES,
        norm=norm,
        edgecolors="white" if cell > 12 else "none",
        linewidth=0.5,
        rasterized=k > 20,
        gid="cells",
    )
    ax.set(xlim=(-0.5, k - 0.5), ylim=(k - 0.5, -0.5))
    ax.spines[:].set(visible=cell <= 12, color=RULE)


def _figure(ax: Axes, text: str, x: int, y: int, depth: float, size: float) -> None:
    write(ax, text, (x, y), size, ha="center", color="white" if depth > 0.68 else INK)


def _two_by_two(card: Card) -> Chart:
    """Two raters make one pair, so show their calls."""
    assert card.table
    counts = np.array(card.table)[::-1, ::-1]

    def draw(ax: Axes, room: float) -> None:
        _cells(ax, counts / card.sample.n, Normalize(0, 1), room / 3)
        for (y, x), count in np.ndenumerate(counts):
            _figure(ax, f"{count:,}", x, y, count / card.sample.n, SIZE + 1)
        names = labels(card.sample.raters, card.sample.raters, 100)
        for axis, name in zip((ax.yaxis, ax.xaxis), names, strict=True):
            name_ticks(axis, (0, 1), ("yes", "no"))
            axis.set_label_text(name, color=INK, **font(name))

    pabak = decimal(card.coefficients["pabak"].observed)
    title = f"The two {noun(card)}s' calls: PABAK {pabak}"
    return Chart(title, "The number of subjects with each pair of calls.", draw, 0.75 * COLUMN, 140)
