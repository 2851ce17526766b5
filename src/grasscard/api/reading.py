"""The ratings that the statistics may use, from whatever a public function accepts."""

from dataclasses import replace
from typing import Any, Unpack

from grasscard.checks.tie_breakers import extra_ratings_follow_disputes, tie_breakers
from grasscard.core.errors import InputError, Remedy
from grasscard.core.results import Note
from grasscard.data.ratings import Ratings
from grasscard.io import ReadOptions, as_ratings


def usable_ratings(source: Any, **options: Unpack[ReadOptions]) -> Ratings:
    """The source read, and with tie-breakers left aside."""
    ratings = as_ratings(source, **options)
    if len(ratings.tally.design.size) == 1:
        return ratings
    return ratings.tally.once("usable", lambda: _without_tie_breakers(ratings))


def need_raters(ratings: Ratings, what: str) -> None:
    if ratings.tally.anonymous:
        raise InputError(
            f"{what} needs to know who gave each rating.",
            Remedy("Name the rater column with {}.", "rater"),
        )


def _without_tie_breakers(ratings: Ratings) -> Ratings:
    aside = tie_breakers(ratings.tally)
    if aside.any() and (rest := ratings.of_raters(~aside)):
        kept = set(rest.raters)
        names = [name for name in ratings.raters if name not in kept]
        ratings = replace(rest, notes=(*rest.notes, Note("tie_breakers", {"raters": names})))
    if extra_ratings_follow_disputes(ratings.tally):
        raise InputError(
            "Only disputed subjects have more than "
            f"{ratings.tally.design.size[0]} ratings. Tie-breaking ratings make agreement look "
            "higher than it is, and here they cannot be told from the others. Remove them, and "
            "keep each subject's first, independent ratings."
        )
    return ratings
