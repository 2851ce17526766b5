"""Hard subjects: does disagreement vary between subjects more than the model allows?"""

import numpy as np

from grasscard.agreement.definitions import mean_disagreement
from grasscard.reference.model import cell_probability, disagreement, quality, split
from grasscard.tally import Tally

_ONE_SIDED_5 = 1.6448536269514722


def dispersion(tally: Tally) -> float:
    """var(d_i) over the model's variance, if a one-sided 5% score test finds it above 1; else 1."""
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
    return float(seen / second) if seen - second > _ONE_SIDED_5 * error + 1e-12 * second else 1.0
