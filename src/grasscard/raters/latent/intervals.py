"""95% intervals for each rater's specificity, sensitivity and accuracy."""

from typing import Any, NamedTuple

import numpy as np

from grasscard import progress
from grasscard.arrays import Floats, Ints
from grasscard.raters.latent import em
from grasscard.raters.latent.fit import Fit
from grasscard.raters.proportions import wilson
from grasscard.tally import Tally

_PRIOR = 0.5  # subjects a cell: Jeffreys' prior
_BATCH_ENTRIES = 2**17


class Limits(NamedTuple):
    """`low` and `high` are [figure, rater]. They have `settled` unless many refits were cut off."""

    low: Floats
    high: Floats
    method: str
    settled: bool = True


def limits(fit: Fit, resamples: int, rng: np.random.Generator) -> Limits:
    """Limits that hold Wilson's interval on the expected counts, so that none has zero width."""
    tally = fit.tally
    large = tally.n >= 10_000 and len(tally.count) >= 500 and tally.k <= 500
    found = (large and normal_limits(fit)) or bootstrap_limits(fit, resamples, rng)
    hits, trials = em.hits_and_trials(fit.cells)
    low, high = wilson(hits / trials, trials)
    return found._replace(low=np.minimum(found.low, low), high=np.maximum(found.high, high))


def bootstrap_limits(fit: Fit, resamples: int, rng: np.random.Generator) -> Limits:
    """Percentile limits from refitting resamples of the subjects.

    A resample cannot show an error that the study happens to lack, so a rater fitted as flawless
    would stay so. Each refit therefore has a random share of a subject added to each cell: a
    Gamma(1/2) draw, as Jeffreys' prior adds in a Bayesian bootstrap.
    """
    tally = fit.tally
    slowness = float(_smoothed(fit).slowness[0])
    # Single precision is twice as quick, but a slow fit of many ratings magnifies its rounding.
    dtype: Any = np.float32 if slowness * tally.rated.max() < 1e5 else np.float64
    columns, votes = fit.columns.astype(dtype), tally.share.astype(dtype)[:, None]
    tail = (resamples + 1) // 40
    extremes = np.empty((3, tally.k, 0), dtype)
    cut_off = 0
    batch = max(_BATCH_ENTRIES // max(len(tally.count), tally.k), 32)
    for size in progress.batches("Resampling subjects", resamples, batch):
        solved = em.solve(
            columns,
            _resampled(tally, size, rng).T.astype(dtype, order="C"),
            votes,
            prior=0.01 + _PRIOR * rng.standard_normal((*fit.cells.shape, size), np.float32) ** 2,
            tolerance=0.05,
            slowness=slowness,
            most_steps=min(max(30_000_000 // len(tally.rater), 60), 5000),
        )
        cut_off += size - int(solved.converged.sum())
        hits, trials = em.hits_and_trials(solved.cells)
        ordered = np.sort(np.concatenate([extremes, hits / trials], axis=-1))
        extremes = np.delete(ordered, np.s_[tail:-tail], axis=-1)
    low, high = extremes[..., tail - 1].astype(np.float64), extremes[..., tail].astype(np.float64)
    return Limits(low, high, "bootstrap", settled=cut_off <= resamples / 4)


def normal_limits(fit: Fit) -> Limits | None:
    """What the bootstrap tends to in a large study; None if this one is not yet near that limit.

    The variance is the sandwich: that of the expected counts at fixed parameters, carried through
    the fixed point of EM. It sets the number of trials in Wilson's interval.
    """
    cells = _smoothed(fit).cells[..., 0].astype(np.float64)
    yes = em.expected_yes(fit.columns, cells, 1.0)
    count = fit.tally.count
    mixed = _gram(fit.columns, count * yes * (1 - yes))
    direct = np.block(
        [
            [_gram(fit.columns, count * (1 - yes) ** 2), mixed],
            [mixed, _gram(fit.columns, count * yes**2)],
        ]
    )
    pull = mixed @ _evidence_slopes(cells)
    response = np.linalg.inv(np.eye(cells.size) - np.vstack([pull, -pull]))
    response = response.reshape(*cells.shape, -1)

    def variance(slopes: Any) -> Floats:
        return np.asarray(np.sum((slopes @ direct) * slopes, axis=-1), np.float64)

    spread = variance(response)
    far_from_zero, nearly_counted = spread < (cells / 8) ** 2, spread < 1.5 * cells
    if not (far_from_zero | nearly_counted).all() or not far_from_zero[:, -1].all():
        return None
    hits, trials = em.hits_and_trials(cells)
    more_hits, more_trials = em.hits_and_trials(response)
    share = hits / trials
    design_effect = variance(more_hits - share[..., None] * more_trials) / (hits * (1 - share))
    hits, trials = em.hits_and_trials(fit.cells)
    return Limits(*wilson(hits / trials, trials / np.maximum(design_effect, 1)), "normal")


def _smoothed(fit: Fit) -> em.Solved:
    """The fit moved off the boundary by the prior, where its slopes are like a resample's."""
    weights, start = fit.tally.count[:, None].astype(np.float64), fit.chance_of_yes[:, None]
    return em.solve(fit.columns, weights, start, prior=_PRIOR, tolerance=1e-3)


def _resampled(tally: Tally, size: int, rng: np.random.Generator) -> Ints:
    """Pattern counts of `size` resamples, one a row, drawn in whichever way is quicker."""
    patterns = len(tally.count)
    if tally.n > 5 * patterns:
        return rng.multinomial(tally.n, tally.count / tally.n, size)
    subjects = np.repeat(np.arange(patterns), tally.count)
    drawn = subjects[rng.integers(tally.n, size=(size, tally.n))]
    drawn += patterns * np.arange(size)[:, None]
    return np.bincount(drawn.ravel(), minlength=size * patterns).reshape(size, patterns)


def _gram(columns: Any, weight: Any) -> Floats:
    product = (columns.T * weight) @ columns
    return np.asarray(product if isinstance(product, np.ndarray) else product.toarray())


def _evidence_slopes(cells: Floats) -> Floats:
    """The derivative of each column's `em.evidence` by each cell."""
    slopes = []
    for sign, counts, (no, yes) in zip((1, -1), cells, em.by_answer(cells), strict=True):
        slope = np.diag(1 / counts)
        slope[:-1, :-1] -= np.tile(np.diag(1 / (no + yes)), (2, 2))
        slopes.append(sign * slope)
    return np.hstack(slopes)
