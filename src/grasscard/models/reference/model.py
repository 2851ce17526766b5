"""The reference model: every rater is right with probability q, the quality, independently."""

from typing import Any

import numpy as np
from scipy.special import gammaln, xlog1py, xlogy

from grasscard.core.arrays import clip
from grasscard.core.tally import Design


def quality(disagreement: Any) -> Any:
    """The q from 0.5 up whose expected disagreement e(q) this is; 0.5 past one half."""
    return (1 + np.sqrt(clip(1 - 2 * disagreement, 0, 1))) / 2


def yes_rate(q: Any, prevalence: Any) -> Any:
    """The share of yes that pi_hat estimates."""
    return prevalence * q + (1 - prevalence) * (1 - q)


def implied_prevalence(q: float, pi_hat: float) -> float:
    return min(max((pi_hat - 1 + q) / (2 * q - 1), 0.0), 1.0) if q > 0.5 else 0.5


def log_binomials(size: Any, some: Any, p: Any) -> Any:
    """The log chance of `some` successes in `size` trials, and that of `some` failures."""
    rest = size - some
    ways = gammaln(size + 1) - gammaln(some + 1) - gammaln(rest + 1)
    return ways + xlogy(some, p) + xlog1py(rest, -p), ways + xlogy(rest, p) + xlog1py(some, -p)


def cell_probability(size: Any, yes: Any, q: Any, prevalence: Any) -> Any:
    """P(`yes` of a subject's `size` ratings are yes). Arguments broadcast."""
    if_yes, if_no = np.exp(log_binomials(size, yes, q))
    return prevalence * if_yes + (1 - prevalence) * if_no


def subject_variance(size: Any, q: Any) -> Any:
    """Var(d_i), from the variance of a U-statistic of order two."""
    e = 2 * q * (1 - q)
    return (2 * e * (1 - e) + 2 * (size - 2) * e * (1 - 2 * e)) / (size * (size - 1))


def disagreement_variance(design: Design, q: Any) -> Any:
    """Var(d), the variance of the study's mean disagreement."""
    return sum(count * subject_variance(size, q) for size, count in design.groups) / design.n**2
