"""Hard subjects: does disagreement vary between subjects more than the model allows?"""

import numpy as np
from scipy.special import stdtrit

from grasscard.agreement.definitions import disagreement, mean_disagreement, split
from grasscard.core.proportions import Z95, Z_ONE_SIDED
from grasscard.core.tally import Tally
from grasscard.models.reference.model import cell_probability, quality

_FEW_SUBJECTS = 30


def dispersion(tally: Tally) -> float:
    """var(d_i) over the model's variance, if a one-sided 5% score test finds it above 1; else 1.

    Under 30 subjects it includes an `allowance`.
    """
    d = mean_disagreement(tally)
    # With one size of up to three ratings d_i has two values, so its mean fixes its variance.
    if d == 0 or tally.design.size in ((2,), (3,)):
        return 1.0
    q = quality(d)
    size, yes, of_size = tally.design.outcomes()
    d_i = disagreement(size, yes)
    chance, away = cell_probability(size, yes, q, 0.5), d_i - split(q)
    share = chance * of_size / tally.n
    second, third = share @ away**2, share @ away**3
    # The variance of a squared deviation within its size, less what d itself explains of it.
    unexplained = share @ (away**2 - np.bincount(size, chance * away**2)[size]) ** 2
    unexplained -= third**2 / second
    seen = tally.cells.subjects @ (d_i - d) ** 2 / tally.n
    error = np.sqrt(max(unexplained, 0) / tally.n)
    if seen - second <= Z_ONE_SIDED * error + 1e-12 * second:
        return 1.0
    return float(seen / second) * allowance(tally.n)


def allowance(n: int) -> float:
    """Few subjects measure their variance badly, so turn the normal band into Student's."""
    if not 1 < n < _FEW_SUBJECTS:
        return 1.0
    return float(stdtrit(n - 1, 0.975) / Z95) ** 2 * n / (n - 1)
