"""Sums over the subjects that two raters share."""

from typing import Any, NamedTuple

import numpy as np

from grasscard.core.arrays import Floats, Ints
from grasscard.core.tally import Tally, spans

_MOST_IN_MASK = 63  # raters, one to a bit of an integer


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


def squares_between(sums: Any) -> float:
    """The sum of the squared entries off the diagonal."""
    every, own = sums.ravel() if isinstance(sums, np.ndarray) else sums.data, sums.diagonal()
    return float(every @ every - own @ own)


def shared_sums(tally: Tally, per_pattern: Floats) -> tuple[Ints, Ints, Floats, Floats]:
    """For each ordered pair of raters, the sums of a positive value and of its square."""
    per_rating = per_pattern[tally.pattern]
    j, other, total = entries(pair_sums(tally, per_rating, 1.0))
    if per_pattern.min() == per_pattern.max():
        squares = total * per_pattern[0]
    else:  # the same entries are not zero, so they come in the same order
        squares = entries(pair_sums(tally, per_rating**2, 1.0))[2]
    pair = j != other
    return j[pair].astype(np.intp), other[pair].astype(np.intp), total[pair], squares[pair]


def _at(sums: Any, a: Ints, b: Ints) -> Floats:
    found: Floats = (sums if isinstance(sums, np.ndarray) else sums.tocsr().sorted_indices())[a, b]
    return found


def sharing(tally: Tally) -> tuple[Ints, Ints, Floats]:
    """Each pair a < b that shares a subject, and how many it shares."""
    a, b, n = entries(pair_sums(teams_of(tally).tally, 1.0, 1.0))
    upper = np.flatnonzero(a < b)
    upper = upper[np.lexsort((b[upper], a[upper]))]
    return a[upper], b[upper], n[upper]


def pair_counts(tally: Tally) -> PairCounts:
    a, b, n = sharing(tally)
    yes, both = pair_sums(tally, tally.value, 1.0), pair_sums(tally, tally.value, tally.value)
    return PairCounts(a, b, n, _at(yes, a, b), _at(yes, b, a), _at(both, a, b))


def pair_distances(tally: Tally, a: Ints, b: Ints, distances: list[Floats]) -> Floats:
    """Distances x pairs: the sum of each C x C distance over the subjects that a pair shares."""
    categories = len(tally.scale)
    if tally.complete and 0 < len(a) <= tally.k * categories:  # few pairs: cross-tabulate each
        calls = np.ascontiguousarray(tally.value.reshape(-1, tally.k).T, np.int16)
        count = tally.count.astype(np.float64)
        tables = [
            np.bincount(calls[j] * categories + calls[other], count, categories**2)
            for j, other in zip(a, b, strict=True)
        ]
        return np.reshape(distances, (len(distances), -1)) @ np.reshape(tables, (len(a), -1)).T
    totals = np.zeros((len(distances), len(a)))
    for c in np.flatnonzero(tally.shares)[:-1]:  # each disagreement once, from its lower answer
        said = tally.matrix(tally.weight * (tally.value == c))
        if not isinstance(said, np.ndarray):
            said = said.copy()
            said.eliminate_zeros()
        for total, distance in zip(totals, distances, strict=True):
            sums = said.T @ tally.matrix(np.triu(distance)[c][tally.value])
            total += _at(sums + sums.T, a, b)
    return totals


class Teams(NamedTuple):
    """A tally of who rated together, whose values mean nothing, and each pattern's place in it."""

    tally: Tally
    of_pattern: Ints


def teams_of(tally: Tally) -> Teams:
    """Patterns that have the same raters, merged. A crowd's seldom do, and are left as they are."""

    def merged() -> Teams:
        if tally.complete:
            example, team = np.zeros(1, np.int64), np.zeros(len(tally.count), np.int64)
        elif tally.k <= _MOST_IN_MASK:
            mask = tally.by_pattern(1 << tally.rater.astype(np.int64), np.int64)
            _, first, team = np.unique(mask, return_index=True, return_inverse=True)
            example, team = np.sort(first), np.argsort(np.argsort(first))[team]
        else:
            return Teams(tally, np.arange(len(tally.count)))
        held = spans(tally.start[example], tally.size[example])
        start = np.append(0, np.cumsum(tally.size[example]))
        count = np.bincount(team, tally.count).astype(np.int64)
        return Teams(Tally(tally.k, start, tally.rater[held], np.zeros_like(held), count), team)

    return tally.once("teams", merged)
