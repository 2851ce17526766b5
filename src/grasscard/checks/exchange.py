"""The test of whether raters are interchangeable, and the size of their differences.

With w_i = (1, 1 - 2 p_i), each rater has a score S_j = sum (y_ij - p_i) w_i, which sees both a
bias towards yes and a habit of dissent. The null shuffles each subject's ratings among its own
raters, so it holds however hard the subjects are and whatever bias the raters share.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from scipy.special import betainc, chdtrc, ndtri

from grasscard.core.arrays import Bools, Floats
from grasscard.core.pairs import entries
from grasscard.core.randomness import stream
from grasscard.core.shuffles import CAUTION_P, shuffled_p_value
from grasscard.core.tally import Tally

_SMOOTH_BELOW = 0.25  # the most that one rating may add to its rater's term, for the curve to hold
_MOST_SHUFFLED = 60_000  # ratings of split subjects
_BEYOND_DOUBT = 32  # standard deviations: by Cantelli's inequality, p < 0.001 whatever the shape
_UNUSUAL = 3  # standard deviations above the null's mean, which equal raters seldom reach
_ROUNDING = 1e-9  # of a statistic whose terms have variance 1
# A gap matters from 5 points or, for a rare finding, from a fifth of the rarer answer's share.
_GAP_MATTERS, _SHARE_OF_RARER = 0.05, 0.2


@dataclass(frozen=True, eq=False)
class Exchange:
    """The test on one tally. Arrays are by rater."""

    tally: Tally

    @cached_property
    def _residual(self) -> Floats:
        """y_ij - p_i for each stored rating."""
        return self.tally.value - self.tally.share[self.tally.pattern]

    @cached_property
    def _variance(self) -> Floats:
        """p_i (1 - p_i) for each stored rating."""
        return (self.tally.share * (1 - self.tally.share))[self.tally.pattern]

    @cached_property
    def _axes(self) -> tuple[Floats, Floats]:
        """w_i for each stored rating, on axes that make its rater's V_j the identity."""
        tally, variance = self.tally, self._variance
        slope = (1 - 2 * tally.share)[tally.pattern]
        total = tally.by_rater(variance)
        slope -= _ratio(tally.by_rater(variance * slope), total)[tally.rater]
        rest = tally.by_rater(variance * slope**2)
        rest[rest < _ROUNDING**2 * total] = 0
        return _ratio(1, np.sqrt(total))[tally.rater], slope * _ratio(1, np.sqrt(rest))[tally.rater]

    @cached_property
    def terms(self) -> Floats:
        """S_j' pinv(V_j) S_j."""
        first, second = (self.tally.by_rater(self._residual * axis) for axis in self._axes)
        return first**2 + second**2

    @property
    def statistic(self) -> float:
        return float(self.terms.sum())

    def p_value(self, seed: int) -> float:
        tally = self.tally
        split = tally.split
        if tally.k == 2:  # McNemar's exact test
            fewer = (tally.count[split].sum() - abs(np.diff(tally.said_yes)[0])) / 2
            more = tally.count[split].sum() - fewer
            return float(min(1, 2 * betainc(more, fewer + 1, 0.5))) if more else 1.0
        mean, variance, largest = self._null
        if variance < _ROUNDING:
            return 1.0
        ratings = int(tally.count[split] @ tally.size[split])
        in_doubt = self.statistic < mean + _BEYOND_DOUBT * np.sqrt(variance)
        if largest > _SMOOTH_BELOW and ratings <= _MOST_SHUFFLED and in_doubt:
            return self._shuffled(split, ratings, seed)
        return self.curve_p_value

    @property
    def curve_p_value(self) -> float:
        """From the scaled chi-square that has the shuffle's exact mean and variance."""
        mean, variance, _ = self._null
        if variance < _ROUNDING:
            return 1.0
        return float(chdtrc(2 * mean**2 / variance, 2 * mean * self.statistic / variance))

    @property
    def excess(self) -> float:
        """How far the statistic lies above the most that equal raters are likely to give."""
        mean, variance, _ = self._null
        return self.statistic - mean - _UNUSUAL * float(np.sqrt(max(variance, 0)))

    @cached_property
    def _null(self) -> tuple[float, float, float]:
        """The statistic's mean and variance under the shuffle, and one rating's largest term."""
        tally, variance, (first, second) = self.tally, self._variance, self._axes
        size, share = tally.size, tally.share
        leverage = first**2 + second**2
        own = tally.weight @ (variance * leverage)

        # Squares: (y - p)^2 is linear in y, so each subject adds a linear permutation statistic.
        v = share * (1 - share)
        squares = tally.by_pattern(leverage**2)
        uneven = squares - tally.by_pattern(leverage) ** 2 / size
        spread = tally.count @ (v * (1 - 2 * share) ** 2 * size / (size - 1) * uneven)
        # Products of two subjects: twice the squared covariance of the scores, less its terms that
        # pair a subject with itself. Within a subject, two raters covary by -v / (k_i - 1).
        across = -(variance * tally.weight) / (size - 1)[tally.pattern]
        squared = own
        columns = [tally.matrix(axis) for axis in (first, second)]
        for a, b, times in ((first, 0, 1), (first, 1, 2), (second, 1, 1)):
            j, other, value = entries(tally.matrix(across * a).T @ columns[b])
            squared += times * value[j != other] @ value[j != other]
        itself = squares + (tally.by_pattern(leverage) ** 2 - squares) / (size - 1) ** 2
        spread += 2 * (squared - tally.count @ (v**2 * itself))
        dissent = np.where(v > 0, np.maximum(share, 1 - share) ** 2, 0)[tally.pattern]
        return float(own), float(spread), float((dissent * leverage).max())

    def _shuffled(self, split: Bools, ratings: int, seed: int) -> float:
        tally, rng = self.tally, stream(seed, "raters")
        subjects = np.repeat(np.flatnonzero(split), tally.count[split])
        held = [
            tally.start[subjects[tally.size[subjects] == size], None] + np.arange(size)
            for size in np.unique(tally.size[subjects])
        ]
        every = np.concatenate([block.ravel() for block in held])
        order = np.argsort(tally.rater[every], kind="stable")
        starts = np.flatnonzero(np.diff(tally.rater[every[order]], prepend=-1))
        axes = [axis[every[order]] for axis in self._axes]

        def as_extreme(draws: int) -> Bools:
            blocks = [np.tile(self._residual[block], (draws, 1)) for block in held]
            shuffled = np.hstack(
                [rng.permuted(b, axis=1, out=b).reshape(draws, -1) for b in blocks]
            )
            shuffled = shuffled[:, order]
            scores = np.hstack([np.add.reduceat(shuffled * a, starts, axis=1) for a in axes])
            statistic: Floats = (scores**2).sum(axis=1)
            return statistic >= self.statistic - _ROUNDING

        return shuffled_p_value("Rater check", as_extreme, ratings)

    @cached_property
    def yes_gap(self) -> Floats:
        """How much more often each rater says yes than the others who rated the same subjects."""
        return self._mean(self._gap_weights[0])

    @cached_property
    def error_gap(self) -> Floats:
        """How much more each rater disagrees with the others than they do among themselves."""
        return self._mean(self._gap_weights[1])

    @cached_property
    def _gap_weights(self) -> tuple[Floats, Floats]:
        """Both gaps are means of (y_ij - p_i) times a weight of the subject."""
        size, share = self.tally.size, self.tally.share
        to_others = size / (size - 1)
        return to_others, to_others * (1 - 2 * share) * size / np.maximum(size - 2, 1)

    def _mean(self, weight: Floats) -> Floats:
        return self.tally.by_rater(self._residual * weight[self.tally.pattern]) / self.tally.rated

    @cached_property
    def gaps(self) -> Floats:
        """Each rater's larger gap. A light rater's counts only where it is clearly not zero."""
        tally = self.tally
        clear_from = -ndtri(CAUTION_P / (4 * tally.k))  # Bonferroni: two gaps, two sides
        heavy = tally.rated >= tally.n / 2
        counted = []
        for gap, weight in zip((self.yes_gap, self.error_gap), self._gap_weights, strict=True):
            error = np.sqrt(tally.by_rater(self._variance * weight[tally.pattern] ** 2))
            counted.append(np.abs(gap) * (heavy | (np.abs(gap) * tally.rated > clear_from * error)))
        gaps: Floats = np.maximum(*counted)
        return gaps

    @property
    def matters_from(self) -> float:
        return min(_GAP_MATTERS, _SHARE_OF_RARER * min(self.tally.pi_hat, 1 - self.tally.pi_hat))

    @property
    def matters(self) -> Bools:
        return (self.gaps >= self.matters_from - 1e-12) & (self.gaps > 0)


def _ratio(top: Any, bottom: Floats) -> Floats:
    """top / bottom, and 0 where there is nothing to divide by."""
    ratio: Floats = np.divide(top, bottom, out=np.zeros(len(bottom)), where=bottom > 0)
    return ratio
