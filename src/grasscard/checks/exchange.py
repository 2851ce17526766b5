"""The test of whether raters are interchangeable, and the size of their differences.

Each rater has a score S_j, which sees both a bias towards some answers and a habit of dissent. The
null shuffles each subject's ratings among its own raters, so it holds however hard the subjects are
and whatever bias the raters share. With clusters, the null also turns the sign of each cluster's
scores at random, so it holds when each rater has a leaning of their own on each cluster.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import betainc, chdtrc, ndtri

from grasscard.checks.scores import ROUNDING, Null, ScaleScores, YesNoScores
from grasscard.core.arrays import Bools, Floats
from grasscard.core.design_effects import effects, rater_sums
from grasscard.core.randomness import stream
from grasscard.core.shuffles import CAUTION_P, shuffled_p_value
from grasscard.core.tally import Tally
from grasscard.core.votes import votes_of

_SMOOTH_BELOW = 0.25  # the most that one rating may add to its rater's term, for the curve to hold
_MOST_SHUFFLED = 60_000  # ratings of split subjects
# On a scale, with so many split subjects and a p-value this far above the cuts, the curve came as
# close to the shuffles in simulations as their own standard error of 0.011.
_MANY_SPLIT, _PLAINLY_ALIKE = 50, 0.2
_BEYOND_DOUBT = 32  # standard deviations: by Cantelli's inequality, p < 0.001 whatever the shape
_IN_CACHE = 2**14  # shuffled ratings that are scored at a time
_PRODUCTS_A_RATING = 30  # terms of a matrix product that take as long as shuffling one rating
_UNUSUAL = 3  # standard deviations above the null's mean, which equal raters seldom reach
# A gap matters from 5 points or, for a rare yes or no, from a fifth of the rarer answer's share.
_GAP_MATTERS, _SHARE_OF_RARER = 0.05, 0.2


@dataclass(frozen=True, eq=False)
class Exchange:
    """The test on one tally. Arrays are by rater."""

    tally: Tally

    @cached_property
    def _scores(self) -> YesNoScores | ScaleScores:
        return YesNoScores(self.tally) if len(self.tally.scale) == 2 else ScaleScores(self.tally)

    @property
    def terms(self) -> Floats:
        """S_j' pinv(V_j) S_j."""
        return self._scores.terms

    @property
    def statistic(self) -> float:
        return float(self.terms.sum())

    def p_value(self, seed: int) -> float:
        p = self._over_subjects(seed)
        return max(p, self._over_clusters(seed)) if self.tally.clusters else p

    @cached_property
    def _by_cluster(self) -> Floats:
        return self._scores.by_cluster()

    def _over_clusters(self, seed: int) -> float:
        scores = self._by_cluster.reshape(-1, self._by_cluster.shape[-1])
        rng, seen = stream(seed, "raters over clusters"), self.statistic * (1 - ROUNDING) - ROUNDING

        def as_extreme(draws: int) -> Bools:
            signs = 2.0 * rng.integers(2, size=(scores.shape[1], draws), dtype=np.int8) - 1
            return np.asarray(((scores @ signs) ** 2).sum(axis=0) >= seen)

        cost = sum(scores.shape) + scores.size // _PRODUCTS_A_RATING
        return shuffled_p_value("Rater check", as_extreme, cost)

    @cached_property
    def design_effect(self) -> float:
        """How much more the raters' scores vary over clusters than the shuffle allows for."""
        if self.tally.clusters is None:
            return 1.0
        scores, sizes = self._by_cluster, rater_sums(self.tally, 1.0)[:, None]
        centred = scores - scores.sum(axis=2, keepdims=True) * sizes / sizes.sum(2, keepdims=True)
        effect = effects(centred, sizes, np.float64(1), self.tally.rated[:, None])
        return float((self.tally.rated @ effect).max() / self.tally.rated.sum())

    def _over_subjects(self, seed: int) -> float:
        tally = self.tally
        split = tally.split
        if tally.k == 2 and len(tally.scale) == 2:  # McNemar's exact test
            fewer = (tally.count[split].sum() - abs(np.diff(tally.said_yes)[0])) / 2
            more = tally.count[split].sum() - fewer
            return float(min(1, 2 * betainc(more, fewer + 1, 0.5))) if more else 1.0
        mean, variance, largest = self._null
        if variance < ROUNDING:
            return 1.0
        ratings = int(tally.count[split] @ tally.size[split])
        in_doubt = self.statistic < mean + _BEYOND_DOUBT * np.sqrt(variance)
        if len(tally.scale) > 2 and tally.count[split].sum() >= _MANY_SPLIT:
            in_doubt &= self.curve_p_value < _PLAINLY_ALIKE
        if largest > _SMOOTH_BELOW and ratings <= _MOST_SHUFFLED and in_doubt:
            return self._shuffled(split, ratings, seed)
        return self.curve_p_value

    @property
    def curve_p_value(self) -> float:
        """From the scaled chi-square that has the shuffle's mean and variance."""
        mean, variance, _ = self._null
        if variance < ROUNDING:
            return 1.0
        return float(chdtrc(2 * mean**2 / variance, 2 * mean * self.statistic / variance))

    @property
    def excess(self) -> float:
        """How far the statistic lies above the most that equal raters are likely to give."""
        mean, variance, _ = self._null
        return self.statistic - mean - _UNUSUAL * float(np.sqrt(max(variance, 0)))

    @property
    def _null(self) -> Null:
        return self._scores.null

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
        statistic = self._scores.shuffled(every[order], starts)

        def as_extreme(draws: int) -> Bools:
            blocks = [np.tile(block, (draws, 1)) for block in held]
            source = np.hstack([rng.permuted(b, axis=1, out=b).reshape(draws, -1) for b in blocks])
            pieces = np.array_split(source, min(source.size // _IN_CACHE + 1, draws))
            found = np.concatenate([statistic(piece.take(order, axis=1)) for piece in pieces])
            return found >= self.statistic - ROUNDING

        return shuffled_p_value("Rater check", as_extreme, ratings)

    @cached_property
    def _marks(self) -> Floats:
        """Categories x the shares that are compared: of yes, of each cut, or of each category."""
        categories = len(self.tally.scale)
        if self.tally.scale.ordinal or self.tally.scale.binary:
            return np.tri(categories)[:, 1:]
        return np.eye(categories)

    @cached_property
    def _to_others(self) -> Floats:
        """Turns a departure from a subject's mean into one from the mean of its other raters."""
        size = votes_of(self.tally).size
        return size / (size - 1)

    @cached_property
    def _category_gaps(self) -> Floats:
        return votes_of(self.tally).excess(self._to_others) / self.tally.rated[:, None]

    @cached_property
    def share_gaps(self) -> Floats:
        """How much more often each rater gives an answer than the others on the same subjects.

        The columns are yes alone, each cut from the lowest, or each category.
        """
        return self._category_gaps @ self._marks

    @cached_property
    def grade_gap(self) -> Floats:
        """How much higher each rater scores than the others on the same subjects."""
        return self._category_gaps @ self.tally.scale.scores

    @cached_property
    def _dissent(self) -> Floats:
        """Vote vectors x categories: what such a rating adds to the gap in disagreement."""
        votes = votes_of(self.tally)
        weight = self._to_others * votes.size / np.maximum(votes.size - 2, 1)
        dissent: Floats = (votes.share**2).sum(axis=1, keepdims=True) - votes.share
        return dissent * weight[:, None]

    @cached_property
    def error_gap(self) -> Floats:
        """How much more each rater disagrees with the others than they do among themselves."""
        return votes_of(self.tally).by_answer(self._dissent) / self.tally.rated

    @cached_property
    def gaps(self) -> Floats:
        """Each rater's largest gap. A light rater's counts only where it is clearly not zero."""
        tally, votes = self.tally, votes_of(self.tally)
        gaps = np.abs(np.column_stack([self.share_gaps, self.error_gap]))
        rated = tally.rated[:, None]
        if (heavy := rated >= tally.n / 2).all():
            return np.asarray(gaps.max(axis=1))
        share = votes.counts @ self._marks / votes.size[:, None]
        of_shares = share * (1 - share) * self._to_others[:, None] ** 2
        of_dissent = (votes.share * self._dissent**2).sum(axis=1)
        error = np.sqrt(votes.by_rater(np.column_stack([of_shares, of_dissent])))
        error *= self.design_effect**0.5
        clear_from = -ndtri(CAUTION_P / (2 * gaps.size))  # Bonferroni, on two sides
        counted = heavy | (gaps * rated > clear_from * error)
        largest: Floats = (gaps * counted).max(axis=1)
        return largest

    @property
    def matters_from(self) -> float:
        if len(self.tally.scale) > 2:
            return _GAP_MATTERS
        return min(_GAP_MATTERS, _SHARE_OF_RARER * min(self.tally.pi_hat, 1 - self.tally.pi_hat))

    @property
    def matters(self) -> Bools:
        return (self.gaps >= self.matters_from - 1e-12) & (self.gaps > 0)
