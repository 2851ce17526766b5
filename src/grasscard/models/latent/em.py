"""EM for the model of Dawid and Skene (1979): any classes and answers, many weightings at once.

A fit is held as its expected counts, `cells[class, column, fit]`. With k raters, column a k + j
counts the times that rater j gave answer a, and the last column is the size of the class.
"""

from typing import Any, NamedTuple

import numpy as np

from grasscard.core.arrays import Bools, Floats, Ints, Reals
from grasscard.core.tally import Tally

# Odds beyond this change nothing, but would overflow or turn into slow subnormal numbers.
_MOST_LOG_ODDS = 50
_STRAGGLERS = 200  # one fit in so many is cut off: the slowest cost as many steps as all the rest


class Solved(NamedTuple):
    """`time_constant` is 1 / (1 - rate), for the slowest rate of convergence seen in each fit."""

    cells: Reals
    converged: Bools
    steps: int
    time_constant: Reals


def column_of(tally: Tally) -> Ints:
    """The column that each stored rating counts in."""
    return tally.rater + tally.k * tally.value.astype(np.int64)


def incidence(tally: Tally) -> Any:
    """Patterns x columns, with 1 where a pattern counts. CSR for a sparse design."""
    shape, column = (len(tally.count), len(tally.scale) * tally.k + 1), column_of(tally)
    if shape[0] * shape[1] <= 12 * len(column) + 16384:  # dense products are then quicker
        dense = np.zeros(shape)
        dense.ravel()[tally.pattern * shape[1] + column] = 1
        dense[:, -1] = 1
        return dense
    from scipy.sparse import csr_array

    column = np.insert(column, tally.start[1:], shape[1] - 1)
    start = tally.start + np.arange(shape[0] + 1)
    return csr_array((np.ones(len(column)), column, start), shape=shape)


def by_answer(cells: Reals, answers: int = 2) -> Reals:
    """The raters' cells as [class, answer, rater, ...]."""
    return cells[:, :-1].reshape(len(cells), answers, -1, *cells.shape[2:])


def log_joint(columns: Any, cells: Reals, answers: int = 2) -> Reals:
    """The log probability of each class together with each pattern, as [class, pattern, ...]."""
    probability = cells / cells[:, -1:].sum(axis=0)
    said = by_answer(probability, answers)
    said /= said.sum(axis=1, keepdims=True)
    return _product(columns, np.log(probability, out=probability))


def posterior(columns: Any, cells: Reals, answers: int = 2) -> Reals:
    """The E step: the probability of each class given each pattern, as [class, pattern, ...]."""
    joint = log_joint(columns, cells, answers)
    chance: Reals = np.exp(np.maximum(joint - joint.max(axis=0), -_MOST_LOG_ODDS))
    chance /= chance.sum(axis=0)
    return chance


def expected_yes(columns: Any, cells: Reals, weights: Any = 1.0) -> Reals:
    """`weights` times `posterior(...)[1]` for yes and no, from one log odds and in place."""
    said = by_answer(cells)
    seen = said[:, 0] + said[:, 1]
    ratio = cells[0] / cells[1]
    ratio[:-1].reshape(said.shape[1:])[...] *= seen[1] / seen[0]
    odds: Reals = columns @ np.log(ratio, out=ratio)
    odds.clip(-_MOST_LOG_ODDS, _MOST_LOG_ODDS, out=odds)
    np.exp(odds, out=odds)
    odds += 1
    np.divide(weights, odds, out=odds)
    return odds


def solve(
    columns: Any,
    weights: Reals,
    start: Reals,
    *,
    answers: int = 2,
    prior: Any,
    most_steps: int,
    tolerance: float = 0,
    least_gain: float = 0,
    time_constant: float = 1,
    first_length: float = 1,
    most_shift: float = 0.03,
) -> Solved:
    """Fit each column of `weights` [pattern, fit] from the probabilities `start` [class, pattern].

    `prior` subjects, above 0, are added to the cells at every step. A fit stops once no cell has
    more than about `tolerance` standard errors to go. (A cell's square root has `time_constant`
    times its last step to go, and a standard error of half the square root of `time_constant`.)
    All stop once none has more than about `least_gain` of log-likelihood to gain.

    EM is sped up by SQUAREM (Varadhan and Roland 2008) on those square roots, which keeps the
    cells positive and puts heavy and light raters on one scale. The limit on its step length
    doubles from `first_length`, which should be 1 unless the start is near the peak. A leap that
    changes a class's size by much can land on another peak than plain EM would climb, so the
    length also keeps the change in that size's square root to about a share of `most_shift`.
    """
    transposed, yes_no = columns.T, len(start) == answers == 2
    totals = transposed @ weights

    def m_step(subjects: Reals) -> Reals:
        """The square roots of the cells. For yes and no, `subjects` holds only the yeses."""
        if yes_no:
            cells = np.empty((2, *totals.shape), weights.dtype)
            cells[1] = transposed @ subjects
            np.abs(np.subtract(totals, cells[1], out=cells[0]), out=cells[0])
        else:
            cells = _product(transposed, subjects)
        cells += prior
        return np.sqrt(cells, out=cells)

    def step(cells: Reals) -> Reals:
        if yes_no:
            return m_step(expected_yes(columns, cells, weights))
        return m_step(weights * posterior(columns, cells, answers))

    prior = np.full((len(start), *totals.shape), prior, weights.dtype)
    start = (start[1] if yes_no else start)[..., None].astype(weights.dtype)
    sqrt_cells = m_step(weights * start)
    found, fits = np.empty_like(sqrt_cells), weights.shape[1]
    active, steps = np.arange(fits), 0
    longest = np.full(fits, first_length, weights.dtype)
    slowest = np.full(fits, time_constant, weights.dtype)
    while True:
        once = step(sqrt_cells**2)
        twice = step(once**2)
        steps += 2
        first, second = once - sqrt_cells, twice - once
        curvature, moved = second - first, _squared_norm(first)
        length = np.sqrt(moved / (_squared_norm(curvature) + 1e-30))
        safe = most_shift * (sqrt_cells[:, -1] / (np.abs(first[:, -1]) + 1e-30)).min(axis=0)
        length = np.minimum(length, safe).clip(1, longest)
        longest[length == longest] *= 2
        slowest[active] = np.maximum(slowest[active], length)
        going = np.abs(second).max(axis=(0, 1)) * np.sqrt(slowest[active]) > 0.5 * tolerance
        level = least_gain and (moved * longest).max() < least_gain
        sqrt_cells += (curvature * length + 2 * first) * length
        if steps >= most_steps or not going.all():
            found.T[active] = twice.T
            active = active[going]
            if steps >= most_steps or len(active) <= fits // _STRAGGLERS:
                break
            sqrt_cells, weights, totals, prior, longest = (
                held.compress(going, axis=-1)
                for held in (sqrt_cells, weights, totals, prior, longest)
            )
        sqrt_cells = step(np.maximum(sqrt_cells**2, prior))
        steps += 1
        if level:
            found[..., active], active = sqrt_cells, active[:0]
            break
    converged = np.ones(fits, np.bool_)
    converged[active] = False
    return Solved(found**2, converged, steps, slowest)


def affordable_steps(tally: Tally, work: int, fewest: int, most: int) -> int:
    """As many steps as read `work` stored ratings in all, from `fewest` to `most`."""
    return min(max(work // len(tally.rater), fewest), most)


def log_likelihood(columns: Any, count: Any, cells: Floats) -> float:
    """The log-likelihood of one fit to yes and no."""
    return float(count @ np.logaddexp(*log_joint(columns, cells)))


def _product(matrix: Any, by_class: Reals) -> Reals:
    """`matrix` times each class's part of an array [class, row, ...], in one product."""
    side_by_side = by_class.swapaxes(0, 1)
    product = matrix @ side_by_side.reshape(len(side_by_side), -1)
    return np.ascontiguousarray(product.reshape(-1, *side_by_side.shape[1:]).swapaxes(0, 1))


def _squared_norm(change: Reals) -> Reals:
    norm: Reals = np.einsum("ijk,ijk->k", change, change)
    return norm
