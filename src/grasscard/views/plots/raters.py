"""Each rater's sensitivity and specificity, beside those against the true labels."""

from typing import Any

from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from grasscard.card.card import Card
from grasscard.views.plots.forest import GOLD, LEAD, rows, whisker
from grasscard.views.plots.lettering import SIZE, labels
from grasscard.views.plots.page import PAGE, Chart
from grasscard.views.plots.style import PALE, RULE, dress, key, padded, scale
from grasscard.views.raters import shown_raters
from grasscard.views.reading import noun

MOST_ROWS = 40
_FLOOR: dict[str, Any] = {**LEAD, "marker": ">"}


def marked(card: Card, names: list[str], room: float, size: float = SIZE) -> list[str]:
    """The raters' labels, with a star on those who stand out."""
    shown = labels(names, card.sample.raters, room, size)
    return [
        text + " *" * (name in card.differences) for name, text in zip(names, shown, strict=True)
    ]


def per_rater(card: Card, most: int = MOST_ROWS) -> Chart:
    names, who = shown_raters(card, most), noun(card)
    estimated = bool(card.table or card.latent_class)

    def draw(ax: Axes, room: float) -> None:
        rows(ax, marked(card, names, 0.27 * room))
        ax.set_xticks([])
        ax.spines["bottom"].set_visible(False)
        for left, part, name in ((0, "se", "Sensitivity"), (0.53, "sp", "Specificity")):
            pane = ax.inset_axes((left, 0, 0.47, 1), gid=part)
            dress(pane)
            pane.set(facecolor="none", yticks=[], ylim=ax.get_ylim())
            pane.spines["left"].set_visible(False)
            pane.grid(True, axis="x", color=RULE, linewidth=0.5)
            scale(pane.xaxis, name)
            for y, rater in enumerate(names):
                _row(pane, card, rater, part, y, 0.19 * (estimated and card.gold is not None))
            drawn = pane.dataLim.intervalx.tolist() if pane.has_data() else [0]
            pane.set_xlim(padded([*drawn, 1], 0, 1))
        key(ax, 0.7 * room, _handles(card))

    row = (19 if card.gold and estimated else 15) - 2 * (len(names) > 12)
    title = f"Each {who}'s sensitivity and specificity"
    return Chart(title, _note(card, names), draw, PAGE, row * len(names) + 10 * bool(card.table))


def _row(pane: Axes, card: Card, name: str, part: str, y: int, apart: float) -> None:
    rater = vars(card.per_rater[name])
    if bounds := rater[f"{part}_bounds"]:
        look = {"color": PALE, "linewidth": 8, "solid_capstyle": "butt"}
        pane.plot(bounds, [y - apart] * 2, gid=f"{part}{y}-bounds", **look)
        if (floor := rater[f"{part}_floor"]) is not None:
            limit = rater[f"{part}_floor_limit"]
            whisker(pane, y - apart, floor, (limit, 1), f"{part}{y}", **_FLOOR)
    else:
        whisker(pane, y - apart, rater[part], rater[f"{part}_ci"], f"{part}{y}", **LEAD)
    if card.gold:
        true = vars(card.gold.per_rater[name])
        gid = f"{part}{y}-gold"
        whisker(pane, y + apart, true[part], true[f"{part}_ci"], gid, markersize=3.4, **GOLD)


def _handles(card: Card) -> list[Any]:
    def entry(named: str, look: dict[str, Any]) -> Line2D:
        return Line2D([], [], label=named, markersize=4, linewidth=1.3, **look)

    handles: list[Any] = []
    if card.table:
        handles.append(Patch(color=PALE, label="Hui-Walter bounds"))
        if card.chance_check.beaten:
            handles.append(entry("at least this, from its lower 95% limit", _FLOOR))
    elif card.latent_class:
        handles.append(entry("estimated from agreement", LEAD))
    return handles + [entry("against the true labels", GOLD)] * (card.gold is not None)


def _note(card: Card, names: list[str]) -> str:
    who, fit = noun(card), card.latent_class
    if card.table:
        said = [f"Two {who}s allow only bounds, and only if they err independently"]
    else:
        said = [f"{'Latent-class estimates' if fit else 'Shares'} with 95% intervals"]
        if fit and not fit.converged:
            said.append("the fit did not converge")
        if fit and card.linked_raters:
            said.append(f"some {who}s are linked, so a ranking by these estimates is unsafe")
        if fit and any(card.per_rater[name].se is None for name in names):
            said.append("a row with no estimate could not be fitted")
    if card.differences:
        said.append("* stands out from the rest")
    if len(names) < card.sample.k:
        said.append(f"of {card.sample.k:,} {who}s, these {len(names)} differ most from the rest")
    return "; ".join(said) + "."
