"""Design effects (Kish 1965): how many clustered subjects tell as much as one independent subject.

Counts divided by it go through the usual interval or test, whose prior then weighs against what the
study really knows (Korn and Graubard 1998). Without clusters, every effect is exactly 1.
"""

from typing import Any

import numpy as np
from scipy.special import stdtrit

from grasscard.core.arrays import Bools, Floats, Interval, Ints, dense
from grasscard.core.clusters import jackknife
from grasscard.core.proportions import Z95
from grasscard.core.randomness import stream
from grasscard.core.tally import Tally

# Tables of clusters x raters hold up to so many entries. Beyond that, clusters are merged at random
# into larger units, which are just as independent.
_MOST_ENTRIES, _FEWEST_UNITS, _MOST_UNITS = 10**6, 100, 1000
_DENSE_UP_TO = 10**5  # entries
_NO_VARIANCE = 1e-18  # rounding error


def students_allowance(df: Any) -> Any:
    """The factor on a variance that turns a normal 95% interval into Student's."""
    return (stdtrit(df, 0.975) / Z95) ** 2


def effects(
    sums: Floats, sizes: Floats, variance: Any, size_squares: Any, *, allowance: bool = True
) -> Floats:
    """The effect for each row of `sums` and `sizes`, which are as in `jackknife`.

    `variance` is the estimate's if subjects were independent, and `size_squares` the sum of their
    squared weights. Few clusters measure the effect badly, so it has Student's `allowance`. That
    stops where each cluster counts as one subject, which is the worst that can be.
    """
    between, df = jackknife(sums, sizes)
    worst = np.maximum((sizes**2).sum(axis=-1) / np.maximum(size_squares, 1e-300), 1)
    effect = np.maximum(between / np.where(variance > _NO_VARIANCE, variance, np.inf), 1)
    if allowance:
        # Where a few clusters hold most of the variance, as with a rare finding, they alone measure
        # it. Normal sums, whose kurtosis is 3, keep about their number.
        fourth = np.maximum(((sums**2) ** 2).sum(axis=-1), 1e-300)
        holding = np.where(between > _NO_VARIANCE, 3 * (sums**2).sum(axis=-1) ** 2 / fourth, df)
        df = np.minimum(df, holding)
        effect = np.maximum(effect, np.minimum(effect * students_allowance(df), worst))
    return np.where(np.count_nonzero(sizes, axis=-1) > 1, effect, worst)


def design_effect(
    tally: Tally, per_pattern: Any, among: Bools | None = None, *, allowance: bool = True
) -> float:
    """For the mean of a value over all subjects, or over those of the patterns `among`."""
    if (clusters := tally.clusters) is None:
        return 1.0
    counted = np.ones(len(tally.count)) if among is None else among
    subjects = tally.count * counted
    n = max(subjects.sum(), 1)
    centred = (per_pattern - subjects @ per_pattern / n) * counted
    sums, sizes = clusters.sums(centred[clusters.pattern]), clusters.sums(counted[clusters.pattern])
    return float(effects(sums, sizes, subjects @ centred**2, n, allowance=allowance))


def cluster_size(tally: Tally) -> float:
    """The size of a subject's cluster, on average over subjects."""
    return 1.0 if tally.clusters is None else float((tally.clusters.sizes**2).sum() / tally.n)


def correlation(tally: Tally, per_pattern: Any) -> float:
    """Between the values of two subjects in one cluster, with Student's allowance."""
    if (size := cluster_size(tally)) == 1:
        return 0.0
    return min((design_effect(tally, per_pattern) - 1) / (size - 1), 1.0)


def rater_effects(tally: Tally, per_rating: Any, weight: Any = 1.0) -> Floats:
    """For each rater's weighted mean of a value that is given for each stored rating."""
    if tally.clusters is None:
        return np.ones(tally.k)
    mean = tally.by_rater(weight * per_rating) / np.maximum(tally.by_rater(weight), 1e-300)
    centred = weight * (per_rating - mean[tally.rater])
    sums, sizes = rater_sums(tally, centred), rater_sums(tally, weight)
    return effects(sums, sizes, tally.by_rater(centred**2), tally.by_rater(weight**2))


def rater_sums(tally: Tally, per_rating: Any) -> Floats:
    """Raters x units: the sums of a value that is given for each stored rating."""
    return dense(members(tally) @ tally.matrix(per_rating)).T


def group_sums(of_units: Any, column: Ints, group: Ints, groups: int, values: Floats) -> Floats:
    """Groups x units: the sums of `values`, each of which belongs to a `column` of the members."""
    from scipy.sparse import csr_array

    shape = of_units.shape[1], groups
    if shape[0] * groups <= _DENSE_UP_TO:
        table = np.bincount(column * groups + group, values, shape[0] * groups).reshape(shape)
        return dense(of_units @ table).T
    return dense(of_units @ csr_array((values, (column, group)), shape=shape)).T


def members(tally: Tally) -> Any:
    """Units x patterns: how many subjects each has. The units are clusters, merged if very many."""
    clusters = tally.clusters
    assert clusters
    return tally.once("members", lambda: members_by(tally, clusters.pattern, len(tally.count)))


def members_by(tally: Tally, column: Ints, columns: int) -> Any:
    """Like `members`, for any `column` of each of the clusters' cells. -1 leaves a cell out."""
    from scipy.sparse import csr_array

    clusters = tally.clusters
    assert clusters
    units, unit = min(max(_MOST_ENTRIES // tally.k, _FEWEST_UNITS), _MOST_UNITS), clusters.cluster
    if clusters.n > units:
        unit = (stream(0, "units").permutation(clusters.n) % units)[unit]
    kept = column >= 0
    entries = clusters.count[kept].astype(np.float64), (unit[kept], column[kept])
    return csr_array(entries, shape=(min(clusters.n, units), columns))


def widest(one: Interval, other: Interval) -> Interval:
    """The interval that holds both, so that clusters never make one narrower."""
    return min(one[0], other[0]), max(one[1], other[1])
