"""`grass_report` and `grass_report_by`: from a source of ratings to cards."""

from typing import Any, Unpack

from grasscard.agreement.definitions import needs_raters
from grasscard.api.reading import need_raters, usable_ratings
from grasscard.card.build import Request
from grasscard.card.card import Card
from grasscard.card.groups import Cards
from grasscard.core import progress
from grasscard.core.errors import InputError
from grasscard.data.ratings import Ratings
from grasscard.io import ReadOptions, read_groups


def grass_report(
    ratings: Any,
    *,
    axis: str = "inter",
    metric: str = "auto",
    icc_method: str = "quadrature",
    bootstrap: int = 1000,
    seed: int = 0,
    min_quality: float | None = None,
    **options: Unpack[ReadOptions],
) -> Card:
    """The GRASS Report Card (Semmel and Gidaro) for these ratings, at their own design.

    `axis="intra"` reads the columns as one rater's occasions. `metric` overrides the coefficient
    to report. `bootstrap` is the number of resamples behind each rater's intervals. `min_quality`
    fills in the card's `gate`. `gold` and the other options are those of `read_ratings`.

    >>> from grasscard import simulate_panel
    >>> card = grass_report(simulate_panel(n=200, se=[0.85] * 5, prevalence=0.3))
    >>> card.primary, card.flag, card.band.low < 0.85 < card.band.high
    ('pabak', 'aligned', True)
    """
    request = Request(axis, metric, icc_method, bootstrap, seed, min_quality)
    progress.report("Reading the ratings")
    return _card(request, usable_ratings(ratings, **options))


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
            cards[group] = _card(request, usable_ratings(ratings))
        except InputError as error:
            errors[group] = str(error)
    if not cards:
        first = "".join(f" {group}: {message}" for group, message in list(errors.items())[:3])
        raise InputError(f"No group can be used.{first}")
    name = " / ".join(str(part) for part in (by, occasion and "rater") if part is not None)
    return Cards(name, cards, errors, request.min_quality)


def _card(request: Request, ratings: Ratings) -> Card:
    if request.metric != "auto" and needs_raters(request.metric):
        need_raters(ratings, request.metric)
    return request.card(ratings)
