"""A condition's accuracy, with each labelled subject standing for the others of its stratum.

The strata are the card's. But the subjects to label may have been picked by their ratings under
another condition, so a stratum is cut again where that one's strata show it.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from scipy.special import chdtrc, xlog1py, xlogy

from grasscard.checks.change.figures import Figure
from grasscard.checks.gold.figures import MOST_UNLABELLED
from grasscard.checks.gold.strata import calls_of, stratify
from grasscard.core.arrays import Floats, Ints
from grasscard.core.counting import Counted
from grasscard.core.tally import BLANK, Tally

_CUT_BELOW = 0.01  # p: random labels seldom part a condition's accuracy from that of its card
_PASSED_OVER_FROM = 5.5  # labels expected where none is: chance does that once in 250 times
_ABSENT = -1  # the stratum of subjects that the condition lacks


@dataclass(frozen=True, eq=False)
class Labelled:
    """One condition's subjects, and the `stratum` of each pattern of the `joint` tally."""

    joint: Tally
    own: Counted
    stratum: Ints

    @cached_property
    def _labels(self) -> Floats:
        """By pattern: the labelled subjects of its stratum."""
        return self._in_stratum(self.joint.by_truth[:, :-1].sum(axis=1))

    @cached_property
    def _weight(self) -> Floats:
        """By pattern: how many subjects a labelled one stands for."""
        weight = self._in_stratum(self.joint.count) / np.maximum(self._labels, 1)
        return np.where((self._labels > 0) & (self.stratum != _ABSENT), weight, 0.0)

    def _in_stratum(self, per_pattern: Floats | Ints) -> Floats:
        place = self.stratum - _ABSENT
        return np.asarray(np.bincount(place, per_pattern)[place], np.float64)

    def accuracy(self, rater: int | None = None) -> Figure | None:
        """The share of right ratings. None if the labels do not speak for the subjects."""
        tally, pattern, weight = self.own.tally, self.own.pattern, self._weight
        if rater is None:
            right = (tally.votes / tally.size[:, None])[pattern]
            rated = pattern >= 0
            k = tally.design.ratings / tally.n
        else:
            calls = calls_of(tally, rater)[pattern]
            right = np.eye(len(tally.scale))[calls]
            rated, k = (pattern >= 0) & (calls != BLANK), 1
        gold = self.joint.by_truth[:, :-1] * rated[:, None]
        total, count = weight @ gold.sum(axis=1), self.joint.count * rated
        unseen = float(count[weight == 0].sum() / count.sum())
        if total == 0 or unseen > MOST_UNLABELLED:
            return None
        value = float(weight @ (gold * right).sum(axis=1) / total)

        residual = (right - value) * rated[:, None]
        mean = self._in_stratum((gold * residual).sum(axis=1)) / np.maximum(self._labels, 1)
        # A stratum's mean fits its own few labels too well, so their spread about it is raised.
        unbiased = np.where(weight > 1, np.sqrt(self._labels / np.maximum(self._labels - 1, 1)), 1)
        of_labelled = mean[:, None] + (residual - mean[:, None]) * (weight * unbiased)[:, None]
        influence = np.column_stack([of_labelled, mean]) / total
        basis = np.column_stack([gold > 0, np.zeros(len(gold), np.bool_)])
        wrong = (k + 1) / (2 * k)  # the share of a subject's ratings, if from one to all are wrong
        step = float(wrong * weight[rated].max() / total)
        return Figure(value, influence, basis, step, (-value * unseen, (1 - value) * unseen))


def labelled(joint: Tally, conditions: Sequence[Counted]) -> list[Labelled]:
    """Each condition's subjects in strata. The tally has true labels."""
    each = []
    for tally, pattern, _ in conditions:
        strata: Ints = np.zeros(len(tally.count), np.int64)
        if tally.gold is not None:
            strata = stratify(tally, tally.gold.sum(axis=1)).of
        each.append(np.append(strata, _ABSENT)[pattern])
    found = []
    for own, strata in zip(conditions, each, strict=True):
        cut: Ints = strata
        for other in each:
            if other is not strata:
                cut = _cut_again(joint, cut, other)
        found.append(Labelled(joint, own, cut))
    return found


def _cut_again(joint: Tally, strata: Ints, other: Ints) -> Ints:
    """Split each stratum by the `other` strata, if their labelled shares clearly differ in it."""
    has_label = joint.count - joint.by_truth[:, -1]
    cut = strata.copy()
    for stratum in range(strata.max() + 1):
        rows = np.flatnonzero(strata == stratum)
        part = np.unique(other[rows], return_inverse=True)[1]
        labels, subjects = (np.bincount(part, each[rows]) for each in (has_label, joint.count))
        if len(labels) < 2:
            continue
        gain = _log_likelihood(labels, subjects) - _log_likelihood(labels.sum(), subjects.sum())
        if chdtrc(len(labels) - 1, max(2 * gain, 0)) > _CUT_BELOW:
            continue
        # A part with no labels may well be like the least labelled one, and then it joins that.
        rate = np.where(labels > 0, labels / subjects, np.inf)
        joins = (labels == 0) & (subjects * rate.min() < _PASSED_OVER_FROM)
        cut[rows] = cut.max() + 1 + np.where(joins[part], rate.argmin(), part)
    return cut


def _log_likelihood(labels: Any, subjects: Any) -> float:
    share = labels / subjects
    return float(np.sum(xlogy(labels, share) + xlog1py(subjects - labels, -share)))
