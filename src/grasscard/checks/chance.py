"""The chance check: do raters agree more than independent raters with their own rates would?

The statistic is sum(d_i). The null shuffles each rater's calls over the subjects they rated.
"""

from typing import Any, NamedTuple

import numpy as np
from scipy.special import gammaincc, ndtr

from grasscard.agreement.definitions import mean_disagreement, pair_share
from grasscard.core.arrays import Bools, Floats
from grasscard.core.pairs import entries, pair_sums
from grasscard.core.randomness import stream
from grasscard.core.shuffles import shuffled_p_value
from grasscard.core.tally import Tally

_BEYOND_DOUBT = 10  # standard deviations: by Cantelli's inequality, p < 0.01 whatever the shape
_SMOOTH_FROM = 100  # subjects, and chance coincidences of the rarer answers, for a curve to hold
_NO_VARIANCE = 1e-18  # rounding error
_NORMAL_BELOW = 1e-3  # skewness, below which Pearson's curve is the normal one
# The hypergeometric terms beyond so many standard deviations, plus so many subjects, underflow.
_TAIL_DEVIATIONS, _TAIL_SUBJECTS = 40, 400
_SHUFFLE_COST = 20  # of placing one answer, in shuffled ratings: it takes two sorts and searches


class _Null(NamedTuple):
    """Moments of minus sum(d_i), and how many coincidences it is built from."""

    mean: float
    variance: float
    third: float
    coincidences: float


def chance_p_value(tally: Tally, seed: int) -> float:
    if tally.k == 2 and not tally.anonymous:
        return _fisher(tally)
    null = _null(tally)
    # With no subject shared by two raters who vary, there is no agreement to test.
    if null.variance <= _NO_VARIANCE or (not null.coincidences and tally.n >= _SMOOTH_FROM):
        return 1.0
    z = (-mean_disagreement(tally) * tally.n - null.mean) / np.sqrt(null.variance)
    if z < _BEYOND_DOUBT and min(null.coincidences, tally.n) < _SMOOTH_FROM:
        return _shuffled(tally, seed)
    skew = null.third / null.variance**1.5
    if skew < _NORMAL_BELOW:
        return float(ndtr(-z))
    shape = 4 / skew**2  # Pearson's type III curve
    return float(gammaincc(shape, max(shape + z * np.sqrt(shape), 0)))


def _fisher(tally: Tally) -> float:
    """Fisher's exact test, one-sided: the hypergeometric tail of the subjects both call yes."""
    n, (a, b), seen = tally.n, tally.said_yes, tally.count[tally.yes == 2].sum()
    mean = a * b / n
    reach = _TAIL_DEVIATIONS * np.sqrt(mean * (1 - a / n) * (1 - b / n)) + _TAIL_SUBJECTS
    both = np.arange(max(0, a + b - n, np.floor(mean - reach)), min(a, b, mean + reach) + 1)
    x = both[:-1]
    log_p = np.append(0, np.cumsum(np.log((a - x) * (b - x) / ((x + 1) * (n - a - b + x + 1)))))
    p = np.exp(log_p - log_p.max())
    return float(min(p[both >= seen].sum() / p.sum(), 1))


def _null(tally: Tally) -> _Null:
    """The exact mean and variance, and the leading terms of the third moment.

    A pair disagrees by y_j + y_l - 2 y_j y_l, so the statistic is a constant, a part that is linear
    in each call's departure from its rater's rate, and a part in the products of two departures.
    """
    rated, said_yes = tally.rated, tally.said_yes
    if tally.anonymous:  # all calls are shuffled together, as if one rater made them
        rated, said_yes = np.full(tally.k, rated.sum()), np.full(tally.k, said_yes.sum())
    rate = said_yes / rated
    spread = rate * (1 - rate) * rated / np.maximum(rated - 1, 1)
    weight = pair_share(tally)

    def per_subject(of_rater: Floats) -> Any:
        return tally.by_pattern(of_rater[tally.rater])

    yes = per_subject(rate)
    mean = tally.count @ (weight * (yes * (tally.size - yes) - per_subject(rate * (1 - rate))))
    v1, v2, v3 = (per_subject(spread**power) for power in (1, 2, 3))
    pairs, triples = (v1**2 - v2) / 2, (v1**3 - 3 * v1 * v2 + 2 * v3) / 6
    third_moment = spread * (1 - 2 * rate)
    skewed_pairs = (per_subject(third_moment) ** 2 - per_subject(third_moment**2)) / 2
    third = 8 * tally.count @ (weight**3 * (6 * triples + skewed_pairs))
    coincidences = float(tally.count @ pairs)
    if tally.anonymous:  # each subject's linear term is 2 (1 - 2 rate) p_i
        slope = 2 * (1 - 2 * rate[0]) / tally.size
        average = tally.count @ (slope * tally.size) / rated[0]
        linear = spread[0] * tally.count @ (tally.size * (slope - average) ** 2)
        variance = linear + 4 * tally.count @ (weight**2 * pairs)
        return _Null(-2 * tally.n * spread[0], variance, third, coincidences)

    others = (tally.size - 2 * yes)[tally.pattern] - (1 - 2 * rate)[tally.rater]
    slope = weight[tally.pattern] * others
    linear = spread @ tally.by_rater((slope - (tally.by_rater(slope) / rated)[tally.rater]) ** 2)
    products = 0.0
    for power in (1, 2):
        j, other, total = entries(pair_sums(tally, weight[tally.pattern] ** power, 1.0))
        if power == 1:
            shared = total**2 / (rated[j] * rated[other])
        else:
            shared = total * (1 - 1 / rated[j] - 1 / rated[other])
        products += 2 * (shared * (j != other)) @ (spread[j] * spread[other])
    return _Null(-mean, float(linear + products), third, coincidences)


def _shuffled(tally: Tally, seed: int) -> float:
    """Shuffle by moving each rater's rarer answers only, so that a rare finding costs little."""
    rng = stream(seed, "chance")
    owner = np.zeros_like(tally.rater) if tally.anonymous else tally.rater
    rated = np.bincount(owner, tally.weight).astype(np.int64)
    said_yes = np.bincount(owner, tally.weight * tally.value).astype(np.int64)
    rare = np.minimum(said_yes, rated - said_yes)
    mostly_yes = (2 * said_yes > rated) | ((2 * said_yes == rated) & (tally.pi_hat > 0.5))

    # Lay each rater's subjects end to end. A shuffle draws positions in that line.
    line = np.argsort(owner, kind="stable")
    line_end = np.cumsum(tally.count[tally.pattern[line]])
    subject_end = np.cumsum(tally.count)
    usual = tally.by_pattern(mostly_yes[owner], np.int64)
    weight = pair_share(tally)
    without_rare = tally.count @ (weight * usual * (tally.size - usual))
    rater_of_rare = np.repeat(np.arange(len(rated)), rare)
    first_position = (np.cumsum(rated) - rated)[rater_of_rare]
    seen = mean_disagreement(tally) * tally.n

    def as_extreme(draws: int) -> Bools:
        position = first_position + _distinct_places(rng, rated, rare, draws)
        entry = np.searchsorted(line_end, position, side="right")
        pattern = tally.pattern[line[entry]]
        subject = subject_end[pattern] - (line_end[entry] - position)
        key = np.sort(subject * 2 + mostly_yes[rater_of_rare], axis=1)
        subject = key >> 1
        new = np.ones(key.shape, np.bool_)
        new[:, 1:] = subject[:, 1:] != subject[:, :-1]
        starts = np.flatnonzero(new)
        moved = np.add.reduceat(1 - 2 * (key.ravel() & 1), starts)
        pattern = np.searchsorted(subject_end, subject.ravel()[starts], side="right")
        change = weight[pattern] * moved * (tally.size[pattern] - 2 * usual[pattern] - moved)
        total: Floats = without_rare + np.bincount(starts // len(rater_of_rare), change, draws)
        return total <= seen + 1e-9 * max(1, seen**0.5)

    return shuffled_p_value("Chance check", as_extreme, _SHUFFLE_COST * len(rater_of_rare))


def _distinct_places(
    rng: np.random.Generator, places: np.ndarray, wanted: np.ndarray, draws: int
) -> np.ndarray:
    """For each draw, `wanted[j]` different places below `places[j]`, rater after rater."""
    room = np.repeat(places, wanted)
    offset = np.repeat(np.cumsum(places) - places, wanted)
    chosen = offset + (rng.random((draws, len(room))) * room).astype(np.int64)
    unsettled = np.arange(draws)
    while len(unsettled):  # draw again for every place that was taken twice
        rows = np.sort(chosen[unsettled], axis=1)
        row, column = np.nonzero(rows[:, 1:] == rows[:, :-1])
        rows[row, column] = offset[column] + (rng.random(len(row)) * room[column]).astype(np.int64)
        chosen[unsettled] = rows
        unsettled = unsettled[np.unique(row)]
    places_taken: np.ndarray = chosen - offset
    return places_taken
