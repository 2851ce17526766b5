"""Sums over the subjects that two raters share."""

from typing import Any, NamedTuple

import numpy as np

from grasscard.core.arrays import Floats, Ints
from grasscard.core.tally import Tally


class PairCounts(NamedTuple):
    """For each pair a < b that shares a subject: how many, and each one's yes among them."""

    a: Ints
    b: Ints
    n: Floats
    yes_a: Floats
    yes_b: Floats
    both_yes: Floats


def pair_sums(tally: Tally, first: Any, second: Any) -> Any:
    """The raters x raters sums of `first` at one rater times `second` at the other.

    Both are given for each stored rating. The result is sparse if the design is.
    """
    return tally.matrix(tally.weight * first).T @ tally.matrix(second)


def entries(sums: Any) -> tuple[Ints, Ints, Floats]:
    """Row, column and value of the entries that are not zero."""
    if isinstance(sums, np.ndarray):
        row, column = np.nonzero(sums)
        return row, column, sums[row, column]
    listed = sums.tocoo()
    return listed.row, listed.col, listed.data


def pair_counts(tally: Tally) -> PairCounts:
    a, b, n = entries(pair_sums(tally, 1.0, 1.0))
    upper = np.flatnonzero(a < b)
    upper = upper[np.lexsort((b[upper], a[upper]))]
    a, b = a[upper], b[upper]
    yes = pair_sums(tally, tally.value, 1.0)
    both = pair_sums(tally, tally.value, tally.value)
    if not isinstance(yes, np.ndarray):
        yes, both = (sums.tocsr().sorted_indices() for sums in (yes, both))
    return PairCounts(a, b, n[upper], yes[a, b], yes[b, a], both[a, b])
