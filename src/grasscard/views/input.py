"""Words for what was read."""

from collections.abc import Callable

from grasscard.ratings import Ratings
from grasscard.views.blocks import Block, Facts, Title
from grasscard.views.numbers import counted, listed

NOTES: dict[str, Callable[..., str]] = {
    "subjects_left_out": lambda count: (
        f"{counted(count, 'subject')} with fewer than two ratings left out of every figure."
    ),
    "raters_left_out": lambda raters: (
        f"{counted(len(raters), 'rater')} with no usable rating left out: {listed(raters)}."
    ),
}


def what_was_read(ratings: Ratings) -> str:
    """One or two sentences for the card: layout, raters, labels and what was left aside."""
    return f"{ratings._record.layout}; raters {listed(ratings.raters)}"


def ratings_blocks(ratings: Ratings) -> list[Block]:
    design = f"{counted(ratings.k, 'rater')}, {counted(ratings.n, 'subject')}"
    return [Title("Ratings", design), Facts([("Read", what_was_read(ratings))])]
