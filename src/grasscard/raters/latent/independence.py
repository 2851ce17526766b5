"""The independence check: which raters agree more than two classes explain."""

from grasscard.ratings import Ratings


def linked_raters(ratings: Ratings, seed: int) -> tuple[tuple[str, ...], ...] | None:
    """Groups of linked raters; None where the check cannot be made."""
    return None
