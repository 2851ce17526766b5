"""Evenly spread points that stand in for random numbers.

They form a rank-one lattice (Sloan and Joe 1994, Lattice Methods for Multiple Integration). Each
draw is a quantile at these points, so power is deterministic, moves smoothly with the design, and
is several times more accurate than as many random draws would make it.
"""

from functools import lru_cache

import numpy as np
from scipy.special import ndtri

from grasscard.core.arrays import Floats, Ints
from grasscard.core.randomness import stream

POINTS = 8191
NOTICEABLE = 0.0015 * POINTS  # so many studies are worth an exact calculation
_GENERATOR = 4068  # Korobov's form; of full order, and among the best by the weighted P2 criterion
_UNIFORM = (np.arange(POINTS) + 0.5) / POINTS
_NORMAL = ndtri(_UNIFORM)
_EXPANDED_FROM = 8  # expected successes


@lru_cache(maxsize=512)
def _ranks(axis: int) -> Ints:
    shift = int(stream(axis, "planning").integers(POINTS))
    return (np.arange(POINTS) * pow(_GENERATOR, axis, POINTS) + shift) % POINTS


class Points:
    """Each call uses the next axis, and gives one value for each of the `POINTS` studies."""

    def __init__(self) -> None:
        self._used = 0

    def _next(self) -> Ints:
        self._used += 1
        return _ranks(self._used - 1)

    def binomial(self, trials: Floats, p: float) -> Floats:
        ranks = self._next()
        if p > 0.5:
            return trials - _binomial(trials, 1 - p, POINTS - 1 - ranks)
        return _binomial(trials, p, ranks)

    def normal(self) -> Floats:
        z: Floats = _NORMAL[self._next()]
        return z

    def chi_square(self, df: int) -> Floats:
        """By Wilson and Hilferty's (1931) cube."""
        spread = 2 / (9 * df)
        cube: Floats = np.maximum(1 - spread + self.normal() * spread**0.5, 0) ** 3
        return df * cube


def _binomial(trials: Floats, p: float, ranks: Ints) -> Floats:
    """Binomial quantiles, for p up to one half."""
    few = trials * p < _EXPANDED_FROM
    if few.all():
        return _by_summing(trials, p, _UNIFORM[ranks])
    # The Cornish-Fisher expansion with a continuity correction.
    z, mean, pq = _NORMAL[ranks], trials * p, p * (1 - p)
    spread = np.sqrt(np.maximum(mean * (1 - p), 1))
    third = z * (14 * pq - 2 - (1 + 2 * pq) * z * z) / (72 * spread)
    quantile = mean + spread * z + (2 + 2 * p + (1 - 2 * p) * z * z) / 6 + third
    drawn: Floats = np.clip(np.floor(quantile), 0, trials)
    if few.any():
        drawn[few] = _by_summing(trials[few], p, _UNIFORM[ranks[few]])
    return drawn


def _by_summing(trials: Floats, p: float, u: Floats) -> Floats:
    drawn = np.zeros(len(u))
    term = np.exp(trials * np.log1p(-p))
    going = np.flatnonzero(u > term)
    trials, term, left = trials[going], term[going], (u - term)[going]
    count = np.zeros(len(going))
    step = 0
    while (more := left > 0).any():
        count += more
        term *= (trials - step) * (p / (1 - p) / (step + 1))
        left -= term
        step += 1
    drawn[going] = count
    return drawn
