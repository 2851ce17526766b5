"""Nodes for integrating over a subject's latent logit.

Gauss-Hermite nodes spread with the normal curve, so at a high ICC they step over the narrow range
in which raters can disagree. The trapezoid rule on `reach * sinh(t)` keeps a fine step there and
still spans any variance with a few dozen nodes. It cannot resolve a normal curve far narrower
than its step, which is just where Gauss-Hermite is at its best.
"""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.polynomial.hermite_e import hermegauss

from grasscard.core.arrays import Floats

HERMITE_NODES, _weights = hermegauss(14)
HERMITE_WEIGHTS = _weights / _weights.sum()
_TAIL = 7.0  # standard deviations


class Lattice(NamedTuple):
    """Nodes evenly spaced within `reach` of zero, and geometrically beyond."""

    reach: float
    pitch: float
    bulk: float  # raters can disagree within about this distance of zero

    @classmethod
    def for_ratings(cls, most: int, spread: float = 0.0) -> "Lattice":
        """For subjects with at `most` so many ratings, by raters within `spread` logits of zero."""
        reach = 4 + 1.5 * spread
        step = max(min(0.5, 1.4 / math.sqrt(most)), spread / 200)  # to bound the number of nodes
        return cls(reach, step / reach, math.log(most) + spread)

    def resolves(self, mean: Any, sd: Any) -> Any:
        """Whether these normal curves are wide enough for the lattice, made up to 4 times finer."""
        return self._pitch_for(mean, sd) > self.pitch / 4

    def _pitch_for(self, mean: Any, sd: Any) -> Any:
        return sd / (1.3 * np.hypot(self.reach, mean))

    def nodes(self, mean: Any, sd: Any) -> tuple[Floats, Floats]:
        """The nodes that these normal curves need, and the width that each stands for."""
        low = (np.minimum(mean, -self.bulk) - _TAIL * sd).min()
        high = (np.maximum(mean, self.bulk) + _TAIL * sd).max()
        pitch = min(self.pitch, self._pitch_for(mean, sd).min())
        first, last = (math.asinh(end / self.reach) / pitch for end in (low, high))
        t = pitch * np.arange(math.floor(first), math.ceil(last) + 1)
        return self.reach * np.sinh(t), self.reach * pitch * np.cosh(t)
