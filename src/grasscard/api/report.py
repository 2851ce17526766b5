"""`grass_report` and `grass_report_by`: from a source of ratings to cards."""

from dataclasses import replace
from typing import Any, Unpack

from grasscard.agreement.definitions import ON_SCALES, needs_raters
from grasscard.api.reading import need_raters, need_yes_no, usable_ratings
from grasscard.card.build import Request
from grasscard.card.card import Card
from grasscard.card.cards import Cards
from grasscard.core import progress
from grasscard.core.errors import InputError, Remedy
from grasscard.data.ratings import Ratings
from grasscard.io import ReadOptions, asks_several, read_groups, read_questions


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
    """The GRASS Report Card for these ratings, at their own design.

    Parameters
    ----------
    ratings
        A path, a data frame, an array with subjects in rows, or `Ratings`.
    axis : {"inter", "intra"}
        With "intra" the columns are one rater's occasions.
    metric : str
        The coefficient to report, in place of the card's own choice.
    icc_method : {"quadrature", "laplace"}
        Maximum likelihood, or the approximation of `lme4::glmer`.
    bootstrap : int
        Resamples behind each rater's latent-class intervals; 0 for none.
    seed : int
        For every simulation.
    min_quality : float, optional
        Fills in the card's `gate`.
    **options
        `gold` and the other options of `read_ratings`.

    Returns
    -------
    Card

    References
    ----------
    Semmel A, Gidaro R (2026). grassr: Context-Conditioned Reporting for Binary Rater Reliability.

    Examples
    --------
    >>> from grasscard import simulate_panel
    >>> card = grass_report(simulate_panel(n=200, se=[0.85] * 5, prevalence=0.3))
    >>> card.primary, card.flag, card.band.low < 0.85 < card.band.high
    ('pabak', 'aligned', True)
    """
    request = Request(axis, metric, icc_method, bootstrap, seed, min_quality)
    progress.report("Reading the ratings")
    return _card(request, usable_ratings(ratings, lone=True, **options))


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
    """A card for each question, code or group. One that is unusable does not lose the others.

    Parameters
    ----------
    source
        A path or a data frame.
    by : str, optional
        The column of groups.
    occasion : str, optional
        A column of long data. Each rater then gets an intra-rater card.
    axis, metric, icc_method, bootstrap, seed, min_quality, **options
        As for `grass_report`, with three ways to many questions. `rating` may be a list or a glob
        of columns. `split="{rater}_{code}"` reads wide columns that cross raters with questions.
        `multi_label=True`, or a separator other than ";", reads cells that list codes.

    Returns
    -------
    Cards

    Examples
    --------
    >>> table = {"site": list("aabb"), "Ann": [1, 0, 1, 0], "Bo": [1, 0, 0, 0]}
    >>> grass_report_by(table, by="site")["b"].coefficients["pabak"].observed
    0.0
    """
    questions = asks_several(source, options)
    if by is None and occasion is None and not questions:
        raise InputError(
            "There is nothing to group by.",
            Remedy("Name the column of groups with {}.", "by"),
            Remedy("Or name that of the occasions with {}.", "occasion"),
            Remedy("Or list the columns of several questions in {}.", "rating"),
        )
    axis = axis if occasion is None else "intra"
    request = Request(axis, metric, icc_method, bootstrap, seed, min_quality)
    progress.report("Reading the ratings")
    if questions:
        kind, groups = read_questions(source, {**options, "by": by, "occasion": occasion})
    else:
        kind, groups = None, read_groups(source, by=by, occasion=occasion, **options)
    name = " / ".join(str(part) for part in (kind, by, occasion and "rater") if part is not None)
    cards, errors = {}, {}
    for done, (group, ratings) in enumerate(groups.items()):
        progress.report("Groups", done / len(groups))
        try:
            if isinstance(ratings, InputError):
                raise ratings
            card = _card(request, usable_ratings(ratings, lone=True))
            cards[group] = replace(card, _group=f"{name}: {group}")
        except InputError as error:
            errors[group] = error
    if not cards:
        first = list(errors.items())[:3]
        causes = "".join(f" {group}: {error.cause}" for group, error in first)
        remedies = next((error.remedies for _, error in first if error.remedies), ())
        raise InputError(f"No group can be used.{causes}", *remedies)
    messages = {group: str(error) for group, error in errors.items()}
    return Cards(name, cards, messages, request.min_quality, _refusals=errors)


def _card(request: Request, ratings: Ratings) -> Card:
    if request.metric not in ("auto", *ON_SCALES):
        need_yes_no(ratings, request.metric)
    if request.metric != "auto" and needs_raters(request.metric):
        need_raters(ratings, request.metric)
    return request.card(ratings)
