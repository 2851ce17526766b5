"""EM for the two-class model of Dawid and Skene (1979), on many weightings of a tally at once.

A fit is held as its expected counts, `cells[class, column, fit]`. Of the 2k + 1 columns, the first
k are each rater's noes, the next k their yeses, and the last is the size of the class.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from grasscard.core.arrays import Bools, Floats
from grasscard.core.tally import Tally

Reals = NDArray[np.floating[Any]]


class Solved(NamedTuple):
    """`slowness` is 1 / (1 - rate) for the slowest rate of convergence seen in each fit."""

    cells: Reals
    converged: Bools
    steps: int
    slowness: Reals


def incidence(tally: Tally, dtype: type = np.float64) -> Any:
    """Patterns x columns, with 1 where a pattern counts. CSR for a sparse design."""
    shape = (len(tally.count), 2 * tally.k + 1)
    column = tally.rater + tally.k * tally.value.astype(np.int64)
    if shape[0] * shape[1] <= 12 * len(column) + 16384:
        dense: Reals = np.zeros(shape, dtype)
        dense.ravel()[tally.pattern * shape[1] + column] = 1
        dense[:, -1] = 1
        return dense
    from scipy.sparse import csr_array

    column = np.insert(column, tally.start[1:], shape[1] - 1)
    start = tally.start + np.arange(shape[0] + 1)
    return csr_array((np.ones(len(column), dtype), column, start), shape=shape)


def by_answer(cells: Reals) -> Reals:
    """The raters' cells as [class, answer, rater, ...]."""
    return cells[:, :-1].reshape(len(cells), 2, -1, *cells.shape[2:])


def yes_rates(cells: Reals) -> Reals:
    """How often each rater says yes, as [class, rater, ...]."""
    answers = by_answer(cells)
    rates: Reals = answers[:, 1] / answers.sum(axis=1)
    return rates


def evidence(cells: Reals) -> Reals:
    """What each column adds to the log odds that a subject is a no."""
    answers = by_answer(cells)
    seen = answers[:, 0] + answers[:, 1]
    odds: Reals = cells[0] / cells[1]
    odds[:-1].reshape(answers.shape[1:])[...] *= seen[1] / seen[0]
    np.log(odds, out=odds)
    return odds


def expected_yes(columns: Any, cells: Reals, weights: Any) -> Reals:
    """How many of each pattern's `weights` subjects are truly yes: the E step."""
    odds: Reals = columns @ evidence(cells)
    # Far tails change nothing, but would overflow or turn into slow subnormal numbers.
    odds.clip(-50, 50, out=odds)
    np.exp(odds, out=odds)
    odds += 1
    np.divide(weights, odds, out=odds)
    return odds


def solve(
    columns: Any,
    weights: Reals,
    start: Reals,
    *,
    prior: Any,
    tolerance: float,
    most_steps: int,
    slowness: float = 1,
    first_stride: float = 1,
) -> Solved:
    """Fit each column of `weights` (patterns x fits), from each pattern's chance of yes, `start`.

    `prior` subjects, above 0, are added to the cells at every step. A fit stops once no cell has
    more than about `tolerance` standard errors to go. (A cell's square root has `slowness` times
    its last step to go, and a standard error of half the square root of `slowness`.)

    The last one fit in 200 is cut off, since a few slow ones would cost as many steps as the rest.

    EM is sped up by squared extrapolation (Varadhan and Roland 2008) of those square roots, which
    keeps the cells positive and puts heavy and light raters on one scale. The stride doubles
    from `first_stride`, which should be 1 unless the start is near the peak.
    """
    transposed = columns.T
    totals = transposed @ weights

    def roots(yes: Reals) -> Reals:
        cells = np.empty((2, *totals.shape), weights.dtype)
        cells[1] = transposed @ yes
        np.subtract(totals, cells[1], out=cells[0])
        np.abs(cells, out=cells)
        cells += prior
        return np.sqrt(cells, out=cells)

    def step(cells: Reals) -> Reals:
        return roots(expected_yes(columns, cells, weights))

    prior = np.full((2, *totals.shape), prior, weights.dtype)
    root = roots(weights * start)
    found = np.empty_like(root)
    active = np.arange(weights.shape[1])
    longest = np.full(len(active), first_stride, weights.dtype)
    slowest = np.full(len(active), slowness, weights.dtype)
    steps = 0
    while True:
        once = step(root * root)
        twice = step(once * once)
        steps += 2
        first, second = once - root, twice - once
        bend = second - first
        stride = np.sqrt(_squared(first) / (_squared(bend) + 1e-30))
        # A leap that changes a class's size by much can land on another peak than EM would climb.
        reach = 0.03 * (root[:, -1] / (np.abs(first[:, -1]) + 1e-30)).min(axis=0)
        stride = np.minimum(stride, reach).clip(1, longest)
        slowest[active] = np.maximum(slowest[active], stride)
        going = np.abs(second).max(axis=(0, 1)) * np.sqrt(slowest[active]) > 0.5 * tolerance
        longest[stride == longest] *= 2
        bend *= stride
        bend += 2 * first
        bend *= stride
        root += bend
        if steps >= most_steps or not going.all():
            found[..., active] = twice
            active = active[going]
            if steps >= most_steps or len(active) <= found.shape[-1] // 200:
                break
            root, weights, totals, prior, longest = (
                held.compress(going, axis=-1) for held in (root, weights, totals, prior, longest)
            )
        root = step(np.maximum(root * root, prior))
        steps += 1
    converged = np.ones(found.shape[-1], np.bool_)
    converged[active] = False
    return Solved(oriented(found * found), converged, steps, slowest)


def _squared(change: Reals) -> Reals:
    length: Reals = np.einsum("ijk,ijk->k", change, change)
    return length


def oriented(cells: Reals) -> Reals:
    """Name the classes so that the rating-weighted mean of se + sp - 1 is positive."""
    says_yes, rated = yes_rates(cells), by_answer(cells).sum(axis=1).sum(axis=0)
    backwards = ((says_yes[1] - says_yes[0]) * rated).sum(axis=0) < 0
    return np.where(backwards, cells[::-1], cells)


def hits_and_trials(cells: Reals) -> tuple[Reals, Reals]:
    """The expected counts behind each rater's specificity, sensitivity and accuracy."""
    answers = by_answer(cells)
    seen = answers.sum(axis=1)
    hits = np.stack([answers[0, 0], answers[1, 1], answers[0, 0] + answers[1, 1]])
    return hits, np.stack([seen[0], seen[1], seen[0] + seen[1]])


def log_likelihood(columns: Any, count: Any, cells: Floats) -> float:
    """The log-likelihood of one fit."""
    answers = by_answer(cells)
    given_class = (answers / answers.sum(axis=1, keepdims=True)).reshape(2, -1)
    joint = columns @ np.log(np.vstack([given_class.T, cells[:, -1] / cells[:, -1].sum()]))
    return float(count @ np.logaddexp(joint[:, 0], joint[:, 1]))
