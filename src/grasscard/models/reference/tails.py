"""Both tails of the total disagreement, sum(d_i), under the reference model.

The total is a sum of independent terms on a lattice. Where its steps can be felt, the tails come
exactly from the generating function; elsewhere, and far out, from a saddlepoint approximation.
Raters' chance of error, 1 - q, is the argument throughout, to keep its digits near q = 1.
"""

import numpy as np
from scipy.special import log1p, ndtri, ndtri_exp

from grasscard.agreement.definitions import disagreement
from grasscard.core.arrays import Floats, Ints, clip
from grasscard.core.tally import Design
from grasscard.models.reference.lattice import Lattice, largest_total
from grasscard.models.reference.model import log_binomials

_EXACT_WITHIN = 5.0  # normal deviates; past them the exact tail drowns in rounding error
_ALIAS = 1e-10  # the weight left on totals that wrap around the circle
_TAYLOR_WITHIN = 6e-3  # of the saddlepoint, both in the tilt and in standard deviations


class Tails:
    """The tails at one place on the lattice, as normal deviates.

    Each method gives two rows, for P(sum >= total) and for P(sum > total), both as
    Phi^-1(probability). They rise with the error rate.
    """

    def __init__(self, design: Design, lattice: Lattice) -> None:
        self._lattice = lattice
        size, dissent, _ = design.outcomes()
        folded = 2 * dissent <= size
        self._size, self._dissent = size[folded], dissent[folded]
        self._d: Floats = disagreement(self._size, self._dissent)
        self._starts = np.flatnonzero(self._dissent == 0)
        self._group = np.cumsum(self._dissent == 0) - 1
        self._design, self._count = design, np.array(design.count, np.float64)
        self._most = largest_total(design)

    def approximate(self, error: Floats) -> Floats:
        lattice = self._lattice
        log_p = self._log_probability(error)
        edges = np.array([lattice.first - 0.5, lattice.last + 0.5]) / lattice.steps
        z = np.where(edges < 0, np.inf, -np.inf)[:, None] + np.zeros(len(error))
        inside = (edges > 0) & (edges < self._most)
        if lattice.first <= 0:
            inside[1] = False
            z[1] = -ndtri_exp(np.minimum(log_p[:, self._starts] @ self._count, -1e-300))
        if inside.any():
            z[inside] = self._saddlepoint(log_p, edges[inside], 1 / lattice.steps)
        return z

    def refine(self, error: Floats, z: Floats) -> Floats:
        """`z`, from `approximate`, with exact values wherever they differ and can be had."""
        if not self._lattice.coarse or self._lattice.first <= 0:
            return z
        near = (np.abs(z) < _EXACT_WITHIN + 1).any(axis=0)
        exact = -ndtri(clip(self._below(error[near]), 1e-12, 1 - 1e-12))
        refined = z.copy()
        refined[:, near] = np.where(np.abs(exact) < _EXACT_WITHIN, exact, z[:, near])
        return refined

    def _log_probability(self, error: Floats) -> Floats:
        """Log chance of each number of dissenters: that many raters err, or all but that many."""
        few, many = log_binomials(self._size, self._dissent, error[:, None])
        log_p: Floats = np.where(2 * self._dissent == self._size, few, np.logaddexp(few, many))
        return log_p

    def _below(self, error: Floats) -> Floats:
        """P(sum < first) and P(sum <= last), by inverting the generating function on a circle.

        The circle lies inside the unit one, which damps the totals that would wrap around.
        """
        lattice = self._lattice
        points = 2 * (lattice.last + 8) + 1
        turn = np.arange(points // 2 + 1)
        log_radius = np.log(_ALIAS) / points
        roots = np.exp(2j * np.pi * np.arange(points) / points)

        def power(exponent: Ints) -> np.ndarray:
            powers: np.ndarray = roots[np.outer(exponent, turn) % points]
            powers *= np.exp(log_radius * exponent)[:, None]
            return powers

        units = np.rint(self._d * lattice.steps).astype(np.int64)
        p = np.exp(self._log_probability(error))
        transform = np.ones((len(error), len(turn)), np.complex128)
        for group, count in enumerate(self._design.count):
            own = self._group == group
            kept = own & (units <= lattice.last)
            change = (p[:, kept] @ (power(units[kept]) - 1).view(np.float64)).view(np.complex128)
            change -= p[:, own & ~kept].sum(axis=1, keepdims=True)
            if count < 100:
                transform *= (1 + change) ** count
            else:
                transform *= np.exp(count * log1p(change * (1 - 1e-15)))
        inverse = power(-np.array([lattice.first, lattice.last + 1, 1]))
        kernel = (1 - inverse[:2]) / (1 - inverse[2]) * np.where(turn, 2, 1) / points
        below: Floats = (kernel @ transform.T).real
        return below

    def _saddlepoint(self, log_p: Floats, edges: Floats, step: float) -> Floats:
        """Barndorff-Nielsen's r*, with Daniels' (1987) correction for a lattice."""
        edge = np.repeat(edges, len(log_p))
        log_p = np.concatenate([log_p.T] * len(edges), axis=1)
        tilt = np.zeros(len(edge))
        low, high = np.full_like(tilt, -np.inf), np.full_like(tilt, np.inf)
        goal = np.log(edge / (self._most - edge))
        for _ in range(200):
            cgf, mean, variance, third = self._cumulants(log_p, tilt)
            variance = np.maximum(variance, 1e-100)
            short = edge - mean
            rest = short * (np.abs(short) > 1e-14 * edge) / variance  # less is rounding error
            if (np.abs(rest) * (1 + np.sqrt(variance)) <= _TAYLOR_WITHIN).all():
                break
            # Newton's method on the logit of the mean, which is nearly straight in the tilt.
            low, high = np.where(mean < edge, tilt, low), np.where(mean > edge, tilt, high)
            mean = clip(mean, 1e-100, self._most * (1 - 1e-15))
            slope = variance * self._most / (mean * (self._most - mean))
            longest = 4 * (1 + np.abs(tilt))
            move = clip((goal - np.log(mean / (self._most - mean))) / slope, -longest, longest)
            middle = (np.maximum(low, tilt - longest) + np.minimum(high, tilt + longest)) / 2
            tilt = np.where((tilt + move >= low) & (tilt + move <= high), tilt + move, middle)
        # Taylor's series goes the rest of the way.
        rest -= third / variance * rest**2 / 2
        cgf += rest * (mean + rest * (variance / 2 + rest * third / 6))
        tilt, spread = tilt + rest, np.sqrt(variance + rest * third)
        u = 2 / step * np.sinh(clip(tilt * step / 2, -300, 300)) * spread
        w = np.sign(tilt) * np.sqrt(np.maximum(2 * (tilt * edge - cgf), 0))
        # At the centre r* is 0/0, and in a huge study it loses its digits: use its expansion.
        central = (np.abs(u) < 0.02) & (np.abs(w) < 0.1) | (variance > 1e6) & (np.abs(u) < 30)
        expansion = u + third / spread**3 / 6 * (1 - np.minimum(np.abs(u), 30) ** 2)
        u, w = (np.where(central | (w == 0), 1.0, x) for x in (u, w))
        z: Floats = -np.where(central, expansion, w + np.log(u / w) / w)
        return z.reshape(len(edges), -1)

    def _cumulants(self, log_p: Floats, tilt: Floats) -> tuple[Floats, Floats, Floats, Floats]:
        """The total's cumulant generating function at `tilt`, and three derivatives."""
        d, starts = self._d[:, None], self._starts
        exponent = log_p + d * tilt
        top = np.maximum.reduceat(exponent, starts)
        weight = np.exp(exponent - top[self._group])
        mass = np.add.reduceat(weight, starts)
        mean = np.add.reduceat(weight * d, starts) / mass
        away = d - mean[self._group]
        weight *= away * away
        higher = np.add.reduceat([weight, weight * away], starts, axis=1) / mass
        cgf, mean, variance, third = self._count @ np.array([top + np.log(mass), mean, *higher])
        return cgf, mean, variance, third
