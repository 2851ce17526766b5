"""The studies that a setting can produce, as counts: many at once, and at any size."""

from collections import deque
from functools import cached_property

import numpy as np

from grasscard.agreement.definitions import COEFFICIENTS, ac1_scale, split
from grasscard.core.arrays import Floats, Ints
from grasscard.models.reference.model import cell_probability
from grasscard.planning.points import POINTS, Points
from grasscard.planning.question import Setting

MOST_FOLLOWED = 10  # raters whose own rates are drawn; for more, only how they spread
_NEGLIGIBLE = 1e-5  # expected subjects in a cell


class Studies:
    """`counts[c, s]` subjects of study `s` have `yes[c]` of their k ratings yes."""

    def __init__(self, setting: Setting) -> None:
        q, prevalence, k, n = setting
        self.k, self.n = k, n
        self._points = Points()
        chance = cell_probability(k, np.arange(k + 1), q, prevalence)
        self.yes: Ints = np.flatnonzero(chance * n > _NEGLIGIBLE)
        self.counts = self._deal(chance[self.yes])
        self.said_yes: Floats = self.yes @ self.counts
        self.differing: Floats = (self.yes * (k - self.yes)) @ self.counts  # pairs of ratings
        self.pi_hat: Floats = self.said_yes / (k * n)
        self.d: Floats = self.differing / (n * k * (k - 1) / 2)

    def _deal(self, chance: Floats) -> Floats:
        """Halve the cells again and again, so that the first axes decide what matters most."""
        yes, k = self.yes, self.k
        counts = np.empty((len(yes), POINTS))
        waiting = deque([(np.arange(len(yes)), np.full(POINTS, float(self.n)))])
        while waiting:
            cells, subjects = waiting.popleft()
            if len(cells) == 1:
                counts[cells[0]] = subjects
                continue
            own = chance[cells]
            lighter = np.cumsum(own) - own / 2 < own.sum() / 2
            ways = (yes[cells] % k > 0, 2 * yes[cells] > k, lighter, cells == cells[0])
            part = next(way for way in ways if 0 < way.sum() < len(cells))
            taken = self._points.binomial(subjects, own[part].sum() / own.sum())
            waiting += [(cells[part], taken), (cells[~part], subjects - taken)]
        return counts

    @cached_property
    def margins(self) -> Floats:
        """Each rater's rate of yes, one a row.

        Past `MOST_FOLLOWED` raters, two rows stand for half of the raters each, as far apart as
        gives the rates their variance.
        """
        k, n = self.k, self.n
        if k <= MOST_FOLLOWED:
            return self._said_yes_by_rater() / n
        variance = self.d / (2 * n) * self._points.chi_square(k - 1) / k
        away = np.minimum(np.sqrt(variance), np.sqrt(split(self.pi_hat) / 2))
        return np.array([self.pi_hat - away, self.pi_hat + away])

    def _said_yes_by_rater(self) -> Floats:
        """Hand out each subject's yeses rater by rater. `left[r]` subjects have r still to give."""
        left, said = np.zeros((self.k + 1, POINTS)), np.zeros((self.k, POINTS))
        left[self.yes] = self.counts
        for raters in range(self.k, 0, -1):
            for r in range(1, raters + 1):
                given = (
                    left[r].copy() if r == raters else self._points.binomial(left[r], r / raters)
                )
                said[raters - 1] += given
                left[r - 1] += given
                left[r] -= given
        return said

    def coefficient(self, metric: str) -> Floats:
        """An agreement coefficient in each study. NaN where it is undefined."""
        if metric == "mean_ac1":
            return self._mean_ac1()
        scale = COEFFICIENTS[metric].scale(self.pi_hat, self.k * self.n)
        if metric == "cohen_kappa":
            scale = scale + 2 * self.margins.var(axis=0) / (self.k - 1)
        return 1 - self.d / np.where(scale > 0, scale, np.nan)

    def _mean_ac1(self) -> Floats:
        """Pooled AC1, and the second-order effect of each pair's having its own rate of yes."""
        k, yes, scale = self.k, self.yes, ac1_scale(self.pi_hat)
        variance = self.margins.var(axis=0)
        # A further yes adds `cost` to its rater's disagreements, so that these and the raters'
        # rates covary: by the average cost, and by chance.
        cost, pairs = (k - 2 * yes) / (k - 1), yes * (k - yes)
        first, second = ((pairs * cost**i) @ self.counts for i in (1, 2))
        slope = first / np.maximum(self.differing, 1)
        residual_sd = np.sqrt(np.maximum(second - slope * first, 0) * variance / (k - 1)) / (
            k * self.n
        )
        covariance = slope * variance + residual_sd * self._points.normal()
        gradient = (2 - 4 * self.pi_hat) / scale
        curvature = self.d * (gradient * gradient / 2 - 1 / scale) * (k - 2) / (k - 1)
        value: Floats = 1 - (self.d + gradient * covariance + curvature * variance) / scale
        return value


def distinct(rows: Floats) -> tuple[Ints, Ints]:
    """For counts with one study a column: a study of each kind, and each study's kind."""
    key = np.zeros(rows.shape[1], np.uint64)
    for row in rows:
        key = key * np.uint64(0x9E3779B97F4A7C15) + row.astype(np.uint64)
    _, example, kind = np.unique(key, return_index=True, return_inverse=True)
    return example, kind
