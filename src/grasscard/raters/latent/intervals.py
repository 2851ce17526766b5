"""95% intervals for each rater's specificity, sensitivity and accuracy."""

import numpy as np

from grasscard import progress
from grasscard.arrays import Floats
from grasscard.raters.latent import em
from grasscard.raters.latent.fit import Fit
from grasscard.raters.proportions import Z95, wilson
from grasscard.tally import Tally

RESAMPLE = em.Precision(prior=0.01, tolerance=0.03, most_steps=200)
_BATCH_ENTRIES = 2**17
_LARGE_STUDY = 10_000
_MOST_RATERS_FOR_NORMAL = 500
_LEAST_ERRORS_FROM_ZERO = 8


def limits(fit: Fit, resamples: int, rng: np.random.Generator) -> tuple[Floats, str]:
    """The limits as [end, figure, rater], and the method that gave them."""
    hits, trials = em.hits_and_trials(fit.cells)
    found, method = normal_limits(fit), "normal"
    if found is None:
        found, method = bootstrap_limits(fit, resamples, rng), "bootstrap"
    low, high = wilson(hits / trials, trials)
    return np.stack([np.minimum(found[0], low), np.maximum(found[1], high)]), method


def bootstrap_limits(fit: Fit, resamples: int, rng: np.random.Generator) -> Floats:
    """Percentile limits from refitting resamples of the subjects."""
    tally = fit.tally
    dtype = em.fast_type(tally)
    columns = fit.columns.astype(dtype)
    start = (0.9 * fit.chance_of_yes + 0.1 * tally.share).astype(dtype)[:, None]
    figures = []
    batch = max(_BATCH_ENTRIES // len(tally.count), 32)
    for size in progress.batches("Resampling subjects", resamples, batch):
        weights = _resampled(tally, size, rng).T.astype(dtype, order="C")
        hits, trials = em.hits_and_trials(em.solve(columns, weights, start, RESAMPLE).cells)
        figures.append(hits / trials)
    ordered = np.sort(np.concatenate(figures, axis=-1))
    tail = max((resamples + 1) // 40 - 1, 0)
    return np.array([ordered[..., tail], ordered[..., -1 - tail]], np.float64)


def _resampled(tally: Tally, size: int, rng: np.random.Generator) -> np.ndarray:
    """Pattern counts of `size` resamples, one a row."""
    patterns = len(tally.count)
    if tally.n > 5 * patterns:
        return rng.multinomial(tally.n, tally.count / tally.n, size)
    subjects = np.repeat(np.arange(patterns), tally.count)
    drawn = subjects[rng.integers(tally.n, size=(size, tally.n))]
    drawn += patterns * np.arange(size)[:, None]
    return np.bincount(drawn.ravel(), minlength=size * patterns).reshape(size, patterns)


def normal_limits(fit: Fit) -> Floats | None:
    return None
