"""The chance of `yes` in `size` ratings when a subject's logit is normal, with its derivatives.

Each method returns an array of terms x cells x fits. The six terms are the log-likelihood, its
slopes in mu and tau2, and its second derivatives in (mu, mu), (mu, tau2) and (tau2, tau2).
"""

import math
from collections.abc import Callable
from typing import Literal, get_args

import numpy as np
from scipy.special import expit, gammaln, log_expit

from grasscard.core.arrays import Floats, Ints
from grasscard.models.icc.grid import HERMITE_NODES, HERMITE_WEIGHTS, SinhGrid

Method = Literal["quadrature", "laplace"]
METHODS: tuple[Method, ...] = get_args(Method)
Terms = Callable[[Floats, Floats], Floats]
_LEAST_LOG = -340.0  # the product of two such numbers is still a normal float
# Row m has the coefficients of Hermite's polynomial of order m, with the normal curve's constant.
_HERMITE = np.array(
    [[1, 0, 0, 0, 0], [0, 1, 0, 0, 0], [-1, 0, 1, 0, 0], [0, -3, 0, 1, 0], [3, 0, -6, 0, 1]]
) / math.sqrt(2 * math.pi)
_ORDERS = -np.arange(1.0, 6.0)[:, None, None]


def softplus(x: Floats) -> Floats:
    """log(1 + exp(x))."""
    return np.maximum(x, 0) + np.log1p(np.exp(-np.minimum(np.abs(x), 700)))


class Quadrature:
    """The integral itself.

    The normal density obeys the heat equation, so a derivative in tau2 is half the second in mu,
    and the first four derivatives in mu give every term.
    """

    def __init__(self, size: Ints, yes: Ints) -> None:
        self.size, self.yes, self.no = np.array([size, yes, size - yes], float)[..., None]
        self.ways = gammaln(self.size + 1) - gammaln(self.yes + 1) - gammaln(self.no + 1)
        self.grid = SinhGrid.for_ratings(int(size.max()))

    def __call__(self, mu: Floats, tau2: Floats) -> Floats:
        sd = np.sqrt(tau2)
        wide = self.grid.resolves(mu, sd)
        if wide.all():
            moments = self._on_grid(mu, sd)
        else:
            moments = np.empty((5, len(self.size), len(mu)))
            moments[..., ~wide] = self._on_hermite(mu[~wide], sd[~wide])
            if wide.any():
                moments[..., wide] = self._on_grid(mu[wide], sd[wide])
        d1, d2, d3, d4 = moments[1:] / moments[0]
        second = d2 - d1 * d1, (d3 - d1 * d2) / 2, (d4 - d2 * d2) / 4
        return np.array([np.log(moments[0]), d1, d2 / 2, *second])

    def _binomial(self, logit: Floats) -> Floats:
        """As cells x logits."""
        log = self.ways + self.yes * log_expit(logit) + self.no * log_expit(-logit)
        chance: Floats = np.exp(np.maximum(log, _LEAST_LOG))
        return chance

    def _on_grid(self, mu: Floats, sd: Floats) -> Floats:
        """Differentiate the normal density, which multiplies it by Hermite's polynomials."""
        nodes, width = self.grid.nodes(mu, sd)
        z = (nodes[:, None] - mu) / sd
        powers = np.empty((5, *z.shape))
        np.exp(np.maximum(-0.5 * z * z, _LEAST_LOG), out=powers[0])
        for order in range(4):
            np.multiply(powers[order], z, out=powers[order + 1])
        chance = self._binomial(np.concatenate([nodes, mu]))
        sums = np.concatenate([chance[:, : len(nodes)] * width, width[None]]) @ powers
        sums = (_HERMITE @ sums.reshape(5, -1)).reshape(sums.shape) * sd**_ORDERS
        # Make the rule exact for a constant, or its error would swamp a very rare answer.
        sums[0, -1] -= 1
        moments: Floats = sums[:, :-1] - sums[:, -1:] * chance[:, len(nodes) :]
        moments[0] = np.maximum(moments[0], 1e-300)
        return moments

    def _on_hermite(self, mu: Floats, sd: Floats) -> Floats:
        """Differentiate the binomial instead, which stays sound down to tau2 = 0."""
        logit = (mu[:, None] + sd[:, None] * HERMITE_NODES).ravel()
        p = expit(logit)
        s = self.yes - self.size * p
        w = self.size * (p * (1 - p))
        w1, w2 = w * (1 - 2 * p), w * (1 - 6 * p * (1 - p))
        f = self._binomial(logit)
        d2 = s * s - w
        d3 = s * (d2 - 2 * w) - w1
        d4 = s * (d3 - 3 * w1) - 3 * w * d2 - w2
        parts = (f, f * s, f * d2, f * d3, f * d4)
        return np.array([part.reshape(len(f), len(mu), -1) @ HERMITE_WEIGHTS for part in parts])


class Laplace:
    """Laplace's approximation to the integral, less a constant for each cell."""

    def __init__(self, size: Ints, yes: Ints) -> None:
        self.size, self.yes = np.array([size, yes], float)[..., None]

    def __call__(self, mu: Floats, tau2: Floats) -> Floats:
        v = tau2  # as in the names of the derivatives below
        mode = conditional_mode(self.size, self.yes, mu, v)
        p, q = expit(mode), expit(-mode)
        s = self.yes * q - (self.size - self.yes) * p
        w = self.size * p * q
        shrink = 1 / (1 + v * w)
        fit = self.yes * mode - self.size * softplus(mode) - v * s * s / 2
        # With a = log(1 + v w) and m the mode, a suffix names a partial derivative.
        a_v = w * shrink
        a_m = v * a_v * (q - p)
        a_mm = v * a_v * (1 - 6 * p * q) - a_m * a_m
        a_mv = a_v * (q - p) * shrink
        m_v = s * shrink
        along_v = a_m * m_v + a_v
        return np.array(
            [
                fit + np.log(shrink) / 2,
                s - a_m * shrink / 2,
                (s * s - along_v) / 2,
                -a_v - (a_mm - a_m * a_m) * shrink * shrink / 2,
                -a_v * s - (a_mm * m_v + a_mv - a_m * along_v) * shrink / 2,
                -a_v * s * s - (m_v * (a_mm * m_v + 2 * a_mv - a_m * (along_v + a_v)) - a_v**2) / 2,
            ]
        )


def conditional_mode(size: Floats, yes: Floats, mu: Floats, tau2: Floats) -> Floats:
    """The likeliest logit of each cell's subjects: the root of m = mu + tau2 (yes - size p(m)).

    Mirrored so that the root is negative, the equation is convex and Newton's method cannot
    cycle. It starts from the root for p = exp(m), which Lambert's function gives.
    """
    scale = np.maximum(tau2, 1e-300) * size
    mirrored = mu + tau2 * yes > scale / 2
    target = np.where(mirrored, tau2 * (size - yes) - mu, tau2 * yes + mu)
    y = softplus(target + np.log(scale))
    mode = np.minimum(np.log(y * (1 - np.log1p(y) / (2 + y)) / scale), np.minimum(target, 0))
    for _ in range(50):
        p = expit(mode)
        step = (mode + scale * p - target) / (1 + scale * p * (1 - p))
        mode = np.minimum(mode - step, 0)
        if np.abs(step).max() < 1e-5:
            break
    return np.where(mirrored, -mode, mode)


LIKELIHOODS: dict[Method, Callable[[Ints, Ints], Terms]] = {
    "quadrature": Quadrature,
    "laplace": Laplace,
}
