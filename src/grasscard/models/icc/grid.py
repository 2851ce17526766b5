"""Nodes for integrating over a subject's latent logit.

Gauss-Hermite nodes spread with the normal curve, so at a high ICC they step over the narrow range
in which raters can disagree. The trapezoid rule on `scale * sinh(t)` keeps a fine step there and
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
_TAIL = 7.0  # standard deviations, past which a normal curve has no mass to speak of
_MOST_REFINED = 4  # times finer; for a still narrower curve, Gauss-Hermite is the better rule
_NODES_AN_SD = 1.3


class SinhGrid(NamedTuple):
    """Nodes evenly spaced within `scale` of zero, and geometrically beyond."""

    scale: float
    spacing: float
    half_width: float  # raters can disagree within about this distance of zero

    @classmethod
    def for_ratings(cls, most: int, spread: float = 0.0) -> "SinhGrid":
        """For subjects with at `most` so many ratings, by raters within `spread` logits of zero."""
        scale = 4 + 1.5 * spread
        # The binomial's peak narrows with the root of the number of ratings.
        step = max(min(0.5, 1.4 / math.sqrt(most)), spread / 200)  # to bound the number of nodes
        return cls(scale, step / scale, math.log(most) + spread)

    def resolves(self, mean: Any, sd: Any) -> Any:
        """Whether these normal curves are wide enough for the grid, once it is refined."""
        return self._spacing_for(mean, sd) > self.spacing / _MOST_REFINED

    def _spacing_for(self, mean: Any, sd: Any) -> Any:
        return sd / (_NODES_AN_SD * np.hypot(self.scale, mean))

    def nodes(self, mean: Any, sd: Any) -> tuple[Floats, Floats]:
        """The nodes that these normal curves need, and the width that each stands for."""
        ends = (np.maximum([-mean, mean], self.half_width) + _TAIL * sd).reshape(2, -1).max(axis=1)
        spacing = min(self.spacing, self._spacing_for(mean, sd).min())
        below, above = (math.ceil(math.asinh(end / self.scale) / spacing) for end in ends.tolist())
        t = spacing * np.arange(-below, above + 1.0)
        return self.scale * np.sinh(t), self.scale * spacing * np.cosh(t)
