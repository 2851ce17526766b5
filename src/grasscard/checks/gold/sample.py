"""The labelled subjects as a stratified sample, and the one source of intervals against them.

Every figure is a ratio of weighted sums, sum(w y) / sum(w x): `x` is how far a subject counts, and
`y`, from 0 to `x`, how far it is right. Subjects or their clusters are the independent units,
and limits are for subjects like the study's, so they keep a width when every subject is labelled.
"""

from bisect import bisect_left
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from scipy.special import betaincinv

from grasscard.core.arrays import Bools, Floats, Interval, Ints, clip
from grasscard.core.design_effects import design_effect, effects, group_sums, members, members_by
from grasscard.core.proportions import wilson
from grasscard.core.tally import Tally, spans

_TAIL = 0.025


class Figure(NamedTuple):
    estimate: float | None
    ci: Interval | None


class Rows(NamedTuple):
    """What a figure is summed over: each row's `cell`, and which of the `groups` it adds to."""

    cell: Ints
    group: Ints
    groups: int


class _Sums(NamedTuple):
    """Unweighted sums over labelled subjects, by group (row) and stratum (column)."""

    x: Floats
    y: Floats
    xx: Floats
    xy: Floats
    yy: Floats

    def squares(self, ratio: Floats) -> Floats:
        """The sum of (y - ratio x)^2."""
        return self.yy - 2 * ratio * self.xy + ratio**2 * self.xx


@dataclass(frozen=True, eq=False)
class Sample:
    """Labelled subjects in cells: `count` of them show `pattern` and have the label `truth`.

    They speak for `subjects` of each pattern, which lies in `stratum`.
    """

    tally: Tally
    pattern: Ints
    truth: Ints
    count: Ints
    subjects: Ints
    stratum: Ints

    @classmethod
    def of(cls, tally: Tally, subjects: Ints, stratum: Ints) -> "Sample":
        assert tally.gold is not None
        pattern, truth = np.nonzero(tally.gold)
        return cls(tally, pattern, truth, tally.gold[pattern, truth], subjects, stratum)

    @cached_property
    def _sizes(self) -> Floats:
        return np.asarray(np.bincount(self.stratum, self.subjects), np.float64)

    @cached_property
    def _labels(self) -> Floats:
        labels = np.bincount(self.stratum[self.pattern], self.count, len(self._sizes))
        return np.asarray(labels, np.float64)

    @cached_property
    def rate(self) -> Floats:
        """By pattern: the labelled share of its stratum."""
        return (self._labels / self._sizes)[self.stratum]

    @cached_property
    def weight(self) -> Floats:
        """By cell: how many subjects it stands for."""
        return self.count / self.rate[self.pattern]

    @cached_property
    def unseen(self) -> Ints:
        """By pattern: its subjects, if its stratum has no labels."""
        return np.where(self.rate == 0, self.subjects, 0)

    @property
    def imbalance(self) -> float:
        """The share of labels that must change stratum to put the sample in proportion."""
        gaps = self._labels / self._labels.sum() - self._sizes / self._sizes.sum()
        return float(np.abs(gaps).sum() / 2)

    @cached_property
    def whole(self) -> Rows:
        """Each cell once, for a figure of the whole panel."""
        return Rows(np.arange(len(self.count)), np.zeros(len(self.count), np.int64), 1)

    @cached_property
    def ratings(self) -> tuple[Rows, Ints]:
        """Each cell's ratings, grouped by rater, and their values."""
        tally, size = self.tally, self.tally.size[self.pattern]
        held = spans(tally.start[self.pattern], size)
        return Rows(np.repeat(self.whole.cell, size), tally.rater[held], tally.k), tally.value[held]

    def ratios(
        self,
        rows: Rows,
        y: Any,
        x: Any = 1.0,
        *,
        unseen: Any,
        most_trials: float = np.inf,
        in_doubt: Bools | None = None,
    ) -> list[Figure]:
        """Each group's ratio, with 95% limits. `y` and `x` are by row.

        `unseen` is the most that unlabelled strata could add to each group's sum of `x`.
        `most_trials` is the number of ratings behind the figure, where that is known to cap it.
        `in_doubt` marks the patterns whose true label bears on `y`, where not all do.
        """
        strata = len(self._sizes)
        place = rows.group.astype(np.int64) * strata + self.stratum[self.pattern[rows.cell]]
        count, has_labels = self.count[rows.cell].astype(np.float64), self._labels > 0
        # One product at a time: in a large study, each takes hundreds of megabytes.
        terms = (count * a * b for a, b in ((x, 1), (y, 1), (x, x), (x, y), (y, y)))
        tables = (np.bincount(place, t, rows.groups * strata).reshape(-1, strata) for t in terms)
        sums = _Sums(*(np.asarray(table[:, has_labels], float) for table in tables))
        sizes, labels = self._sizes[has_labels], self._labels[has_labels]
        total = sums.x @ (sizes / labels)
        estimate = clip(sums.y @ (sizes / labels) / np.where(total > 0, total, 1), 0, 1)
        doubted: Any = True
        if in_doubt is not None:
            doubted = np.bincount(self.stratum, in_doubt)[has_labels] > 0

        def limits(effect: Floats) -> Any:
            """When so many subjects count as one, in each group."""
            each = effect[:, None]
            fewer = _Sums(*(table / each for table in sums))
            if strata == 1 and sizes[0] == labels[0]:
                return _census_limits(fewer, estimate, most_trials / effect)
            return _stratified_limits(fewer, sizes / each, labels / each, unseen / effect, doubted)

        low, high = limits(np.ones(1))
        if self.tally.clusters:
            wider = limits(self._design_effects(rows, y - estimate[rows.group] * x, x))
            low, high = np.minimum(low, wider[0]), np.maximum(high, wider[1])
        low, high = np.minimum(low, estimate), np.maximum(high, estimate)
        return [
            Figure(value, (a, b)) if counted else Figure(None, None)
            for counted, value, a, b in np.column_stack([total, estimate, low, high]).tolist()
        ]

    @cached_property
    def cell_of(self) -> Ints:
        """The cell that each of the clusters' cells is part of, or -1 if it has no label."""
        clusters = self.tally.clusters
        assert clusters
        cell = np.full((len(self.subjects), len(self.tally.scale) + 1), -1)
        cell[self.pattern, self.truth] = np.arange(len(self.count))
        return cell[clusters.pattern, clusters.truth]

    @cached_property
    def _members(self) -> tuple[Any, Floats]:
        """Units x cells; and strata x units, the subjects that no label there stands for."""
        labelled = members_by(self.tally, self.cell_of, len(self.count))
        strata, patterns = len(self._sizes), np.arange(len(self.subjects))
        if (self._labels == self._sizes).all():
            return labelled, np.zeros((strata, labelled.shape[0]))
        subjects = group_sums(
            members(self.tally), patterns, self.stratum, strata, np.sign(self.rate)
        )
        weight, stratum = self.weight / self.count, self.stratum[self.pattern]
        return labelled, subjects - group_sums(labelled, self.whole.cell, stratum, strata, weight)

    def _design_effects(self, rows: Rows, residual: Floats, x: Any) -> Floats:
        """By group. `residual` is y - ratio x, by row.

        Every subject bears on a ratio through its stratum's mean residual, and a labelled one also
        through its weighted departure from that mean.
        """
        (labelled, beyond), strata = self._members, len(self._sizes)
        pattern, count = self.pattern[rows.cell], self.count[rows.cell]
        weight, stand_for = 1 / self.rate[pattern], self._sizes / np.maximum(self._labels, 1)
        place = rows.group.astype(np.int64) * strata + self.stratum[pattern]
        total = np.bincount(place, count * residual, rows.groups * strata).reshape(-1, strata)
        mean = total / np.maximum(self._labels, 1)

        def squares(per_row: Floats) -> Any:
            return np.bincount(rows.group, count * (weight * per_row) ** 2, rows.groups)

        sums, sizes = (group_sums(labelled, *rows, weight * part) for part in (residual, x))
        variance = squares(residual) - mean**2 @ (self._sizes * (stand_for - 1))
        return effects(sums + mean @ beyond, sizes, variance, squares(x))


def _census_limits(sums: _Sums, ratio: Floats, most_trials: Any) -> tuple[Floats, Floats]:
    """Wilson's limits, when every subject has a label.

    Ratings of one subject err together. So the trials are the independent ratings that would vary
    as much, allowing for half a subject all wrong and half all right, and at least the subjects.
    """
    n = sums.x[:, 0]
    spread = sums.squares(ratio[:, None])[:, 0] + (ratio**2 + (1 - ratio) ** 2) / 2
    return wilson(ratio, clip(n * n * ratio * (1 - ratio) / spread, n, most_trials))


def _stratified_limits(
    sums: _Sums, sizes: Floats, labels: Floats, unseen: Any = 0, doubted: Any = True
) -> Floats:
    """A row of lower limits and a row of upper ones, when some subjects have no label.

    One prior subject joins the sample, wrong for the lower limit and right for the upper, as do all
    the unseen. It is shared among the `doubted` strata by how far it would move the figure in each,
    so a large stratum with few labels, all alike, still widens the interval. Each stratum then has
    a Dirichlet posterior. The limit is that of the beta distribution with their mean and variance,
    as Fay and Feuer (1997) use a gamma for weighted rates. For a proportion in one stratum of a
    large study it is Clopper and Pearson's.
    """
    unseen = np.reshape(unseen, (-1, 1))
    extreme = np.reshape([0, 1], (2, 1, 1))  # axes: limit, group, stratum

    def total(per_stratum: Floats) -> Floats:
        return np.asarray(per_stratum.sum(axis=-1, keepdims=True))

    def ratio_with(prior: Any) -> tuple[Floats, Floats]:
        weight = sizes / (labels + prior)
        x = total(weight * (sums.x + prior)) + unseen
        return (total(weight * (sums.y + extreme * prior)) + extreme * unseen) / x, x

    ratio, _ = ratio_with(1 / sizes.shape[-1])
    pull = sizes / (labels + 1) * np.abs(extreme - ratio - (sums.y - ratio * sums.x) / labels)
    pull = pull * doubted + 1e-12  # shared out evenly where it would move nothing
    prior = pull / total(pull)

    ratio, x = ratio_with(prior)
    n, residual = labels + prior, extreme - ratio
    mean = (sums.y - ratio * sums.x + prior * residual) / n
    spread = np.maximum((sums.squares(ratio) + prior * residual**2) / n - mean**2, 0)
    # The Dirichlet's divisor, n + 1, would understate the variance of many small strata. So it runs
    # from that, with the whole prior subject, to the unbiased n - 1, with none of it.
    within = sizes**2 * spread / np.maximum(n - 1 + 2 * prior, 1)
    between = total(sizes * mean**2) + unseen * residual**2
    return _beta_quantile(ratio, (total(within) + between) / x**2, np.abs(extreme - _TAIL))[..., 0]


def _beta_quantile(mean: Floats, variance: Floats, level: Floats) -> Floats:
    mean = clip(mean, 1e-15, 1 - 1e-15)
    trials = np.maximum(mean * (1 - mean) / np.maximum(variance, 1e-30) - 1, 1)
    limit: Floats = betaincinv(mean * trials, (1 - mean) * trials, level)
    return limit


def labels_needed(tally: Tally, accuracy: float, q: float) -> int | None:
    """About how many random subjects need a true label for accuracy's lower limit to reach `q`.

    That is if the labels show this `accuracy`. None if labelling the whole study would not do.
    """
    if accuracy <= q:
        return None
    # A subject's share of right ratings, y, has E[y^2] = E[y] - E[y (1 - y)]. The last term is in
    # the votes: exactly for yes and no, and otherwise where the winner is right.
    top = tally.votes.max(axis=1) / tally.size
    binomial = accuracy * (1 - accuracy)
    variance = binomial - tally.count @ (top * (1 - top)) / tally.n
    square = accuracy**2 + max(variance, binomial / tally.size.max())

    of_study = design_effect(tally, top)

    def enough(n: int) -> bool:
        effect = 1 + (of_study - 1) * n / tally.n  # few labels seldom share a cluster
        means = (1.0, accuracy, 1.0, accuracy, square)
        sums = _Sums(*(np.full((1, 1), n / effect * mean) for mean in means))
        if n == tally.n:
            low, _ = _census_limits(sums, np.array([accuracy]), tally.design.ratings / effect)
        else:
            low, _ = _stratified_limits(sums, np.array([tally.n / effect]), np.array([n / effect]))
        return bool(low[0] >= q)

    needed = bisect_left(range(1, tally.n + 1), True, key=enough) + 1
    return needed if needed <= tally.n else None
