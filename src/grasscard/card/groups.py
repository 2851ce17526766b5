"""A card for each criterion, code, site or round, and one table over them."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from os import PathLike
from typing import TYPE_CHECKING, Any, Unpack

from grasscard import __version__, progress
from grasscard.card.card import Card
from grasscard.card.gate import Gate, checked_quality
from grasscard.card.records import FORMAT
from grasscard.card.report import Request
from grasscard.errors import InputError
from grasscard.intake import usable_ratings
from grasscard.reading import ReadOptions, read_groups
from grasscard.results import Note, Result, plain

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

    from grasscard.views.blocks import Block


@dataclass(frozen=True, repr=False, eq=False)
class Cards(Result, Mapping[str, Card]):
    """A mapping of each group to its card. `errors` says why a group has none."""

    by: str
    cards: Mapping[str, Card]
    errors: Mapping[str, str]
    _min_quality: float | None

    format = FORMAT
    version = __version__

    def __getitem__(self, group: str) -> Card:
        return self.cards[str(group)]

    def __iter__(self) -> Iterator[str]:
        return iter(self.cards)

    def __len__(self) -> int:
        return len(self.cards)

    @cached_property
    def gate(self) -> Gate | None:
        return None if self._min_quality is None else self.gate_at(self._min_quality)

    def gate_at(self, q: float) -> Gate:
        """Whether every group shows a quality of at least `q`. An unusable group fails."""
        q = checked_quality(q)
        failed = [group for group, card in self.items() if not card.meets(q)]
        why = {"q": q, "groups": len(self), "failed": failed, "unusable": list(self.errors)}
        return Gate(q, not failed and not self.errors, Note("gate_groups", why))

    def meets(self, q: float) -> bool:
        return self.gate_at(q).passed

    def summary(self) -> str:
        """The overview, then the audit view of every card."""
        from grasscard.views.groups import summary

        return summary(self)

    def disputed(self, *, limit: int | None = None) -> "pd.DataFrame":
        """Each group's disputed subjects, at most `limit` a group, under a `group` column."""
        from grasscard.views.frames import disputed_frame

        return disputed_frame(self, limit)

    def plot(self, kind: str = "intervals", *, ax: "Axes | None" = None) -> "Figure":
        """A forest of the groups' bands."""
        from grasscard.views.plots import plot_groups

        return plot_groups(self, kind, ax=ax)

    def save(self, path: str | PathLike[str]) -> None:
        """Write one report with an overview, as .html, .md, .csv, .json or .txt."""
        from grasscard.views.saving import save_report

        save_report(self, path)

    def to_dict(self) -> dict[str, Any]:
        keys = ("format", "version", "by", "cards", "errors", "gate")
        return {key: plain(getattr(self, key)) for key in keys}

    def to_frame(self) -> "pd.DataFrame":
        """Every card's `to_frame()`, stacked under a `group` column."""
        from grasscard.views.frames import card_frame

        return card_frame(self)

    def _blocks(self) -> "list[Block]":
        from grasscard.views.groups import groups_blocks

        return groups_blocks(self)


def grass_report_by(
    source: Any,
    *,
    by: str | None = None,
    occasion: str | None = None,
    axis: str = "inter",
    metric: str = "auto",
    icc_method: str = "quadrature",
    bootstrap: int = 1000,
    seed: int = 0,
    min_quality: float | None = None,
    **options: Unpack[ReadOptions],
) -> Cards:
    """A card for each value of the column `by`. One unusable group does not lose the others.

    With `occasion`, a column of long data, each rater gets an intra-rater card. The other options
    are those of `grass_report`.

    >>> table = {"site": list("aabb"), "Ann": [1, 0, 1, 0], "Bo": [1, 0, 0, 0]}
    >>> grass_report_by(table, by="site")["b"].coefficients["pabak"].observed
    0.0
    """
    if by is None and occasion is None:
        raise InputError("Name the column to group by (by=), or that of the occasions (occasion=).")
    axis = axis if occasion is None else "intra"
    request = Request(axis, metric, icc_method, bootstrap, seed, min_quality)
    progress.report("Reading the ratings")
    groups = read_groups(source, by=by, occasion=occasion, **options)
    cards, errors = {}, {}
    for done, (group, ratings) in enumerate(groups.items()):
        progress.report("Groups", done / len(groups))
        try:
            if isinstance(ratings, InputError):
                raise ratings
            cards[group] = request.card(usable_ratings(ratings))
        except InputError as error:
            errors[group] = str(error)
    if not cards:
        first = "".join(f" {group}: {message}" for group, message in list(errors.items())[:3])
        raise InputError(f"No group can be used.{first}")
    name = " / ".join(str(part) for part in (by, occasion and "rater") if part is not None)
    return Cards(name, cards, errors, request.min_quality)
