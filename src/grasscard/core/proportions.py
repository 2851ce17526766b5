"""95% limits for a proportion."""

from typing import Any

import numpy as np
from scipy.special import betaincinv

Z95, Z_ONE_SIDED = 1.959963984540054, 1.6448536269514722


def wilson(share: Any, trials: Any) -> tuple[Any, Any]:
    """Wilson's (1927) score interval; all of [0, 1] with no trials. Arguments broadcast."""
    z2 = Z95**2
    centre = (trials * share + z2 / 2) / (trials + z2)
    arm = Z95 * np.sqrt(np.maximum(trials * share * (1 - share), 0) + z2 / 4) / (trials + z2)
    return np.clip(centre - arm, 0, share), np.clip(centre + arm, share, 1)


def lower_limit(hits: float, trials: float) -> float:
    """The one-sided 95% Clopper-Pearson limit."""
    return float(betaincinv(hits, trials - hits + 1, 0.05)) if hits else 0.0
