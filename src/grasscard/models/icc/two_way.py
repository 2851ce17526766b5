"""Forms 2,1 and 3,1, in which each rater has a logit of their own.

An outer search moves the mean and the standard deviations; at each of its points an inner one
finds the likeliest rater effects.
"""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from grasscard.core import progress
from grasscard.core.arrays import Bools, Floats
from grasscard.core.tally import Tally
from grasscard.models.icc.climb import Summit, climb
from grasscard.models.icc.one_way import LOGISTIC_VARIANCE
from grasscard.models.icc.patterns import SURFACES

# The outer search runs over mu / sqrt(tau2 + L) and the arcsinh of each standard deviation.
_HIGH = np.array([50.0, math.asinh(1000), math.asinh(100)])
_FAR = math.asinh(60)  # an ICC of 0.999


class Fit(NamedTuple):
    mu: float
    tau2: float
    s2: float | None = None
    converged: bool = True


class _Local(NamedTuple):
    """What the inner search sees at one set of rater effects."""

    value: float
    gradient: Floats
    information: Floats
    volume: float = 0.0


def random_raters(tally: Tally, mu: float, tau2: float, method: str) -> Fit:
    """Form 2,1, starting from form 1,1's fit. The raters are integrated out by Laplace."""
    if not _varies(tally).any():  # the raters' variance is infinite and explains every rating
        return Fit(math.nan, 0.0)
    rough = _rough_effects(tally)
    start = np.append(_position(mu, tau2), math.asinh(max(float(rough.std()), 0.2)))
    scores = np.zeros(tally.k)  # the rater effects, in standard deviations

    def height(at: Floats) -> float:
        nonlocal scores
        (mean, sd), s = _natural(at), math.sinh(at[2])

        def local(z: Floats) -> _Local:
            value, gradient, information, volume, _ = SURFACES[method](tally, mean + s * z, sd)
            information = np.eye(tally.k) + s * s * information
            return _Local(value - float(z @ z) / 2, s * gradient - z, information, volume)

        scores, top = _likeliest(local, scores, 3.0)
        return top.value - top.volume - float(np.linalg.slogdet(top.information)[1]) / 2

    summit = climb(height, start, -_HIGH, _HIGH)
    return _fit(summit)._replace(s2=_variance(summit.at[2]))


def fixed_raters(tally: Tally, mu: float, tau2: float, method: str) -> Fit:
    """Form 3,1, starting from form 1,1's fit. `mu` is the mean of the raters' logits.

    Raters who differ only in how readily they say yes are fitted best with no noise: an ICC of 1.
    """
    ordered = method == "quadrature" and _ordered(tally)
    if (ordered and tally.complete) or not (tally.yes * (tally.size - tally.yes)).any():
        return Fit(math.nan, math.inf)
    effects = _rough_effects(tally) / math.sqrt(LOGISTIC_VARIANCE)  # in latent deviations

    def height(at: Floats) -> float:
        nonlocal effects
        mean, sd = _natural(at)
        unit = math.sqrt(sd * sd + LOGISTIC_VARIANCE)

        def local(z: Floats) -> _Local:
            surface = SURFACES[method](tally, mean + unit * z, sd)
            gradient = unit * (surface.gradient - surface.volume_gradient)
            # Centring keeps every step's sum at zero.
            information = unit**2 * (surface.information - surface.information.mean(axis=0))
            information -= information.mean(axis=1, keepdims=True)
            information += np.trace(information) / tally.k**2 + 1e-9 * np.eye(tally.k)
            return _Local(surface.value - surface.volume, gradient - gradient.mean(), information)

        effects, top = _likeliest(local, effects, 1.0)
        return top.value

    summit = climb(height, _position(mu, tau2), -_HIGH[:2], _HIGH[:2])
    if ordered:
        # With blanks that is not certain, and the likelihood may rise too gently to be followed.
        far = np.array([-_HIGH[0], _FAR])
        if climb(height, summit.at, far, _HIGH[:2]).value > summit.value - 1e-3:
            return Fit(math.nan, math.inf)
    return _fit(summit)


def without_constant_raters(tally: Tally) -> Tally | None:
    """The ratings that inform form 3,1, or None if no subject keeps two of them.

    A rater who never varies has an infinite logit and is fitted perfectly at any ICC. Subjects left
    with a single rating stay, since they tell of that rater's logit.
    """
    varies = _varies(tally)
    held = varies[tally.rater]
    size = np.bincount(tally.pattern[held], minlength=len(tally.count))
    if size.max() < 2:
        return None
    start = np.append(0, np.cumsum(size[size > 0]))
    rater = (np.cumsum(varies) - 1)[tally.rater[held]]
    return Tally(int(varies.sum()), start, rater, tally.value[held], tally.count[size > 0])


def _varies(tally: Tally) -> Bools:
    return (tally.said_yes > 0) & (tally.said_yes < tally.rated)


def _ordered(tally: Tally) -> bool:
    """Whether the raters can be ranked so that none says yes where a readier one says no."""
    from scipy.sparse.csgraph import connected_components

    readier = tally.matrix(tally.value).T @ tally.matrix(1 - tally.value) > 0
    return bool(connected_components(readier, connection="strong")[0] == tally.k)


def _likeliest(
    local: Callable[[Floats], _Local], at: Floats, stride: float
) -> tuple[Floats, _Local]:
    """Newton's method with step halving, no step longer than `stride`.

    The information is approximate, so each step is rescaled by the curvature met on the last one.
    """
    progress.report("Fitting the ICC")
    here, scale = local(at), 1.0
    for _ in range(40):
        step = scale * np.linalg.solve(here.information, here.gradient)
        longest = np.abs(step).max()
        if longest < 1e-7 or step @ here.gradient < 1e-13:
            break
        step *= min(stride / longest, 1)
        while (there := local(at + step)).value < here.value - 1e-13 * abs(here.value):
            step /= 4
            if np.abs(step).max() < 1e-6:
                return at, here
        expected = float(step @ here.information @ step)
        met = float(step @ (here.gradient - there.gradient))
        at, here, scale = at + step, there, expected / max(met, expected / 100, 1e-300)
    return at, here


def _rough_effects(tally: Tally) -> Floats:
    logits = np.log((tally.said_yes + 1) / (tally.rated - tally.said_yes + 1))
    return np.asarray(logits - logits.mean())


def _position(mu: float, tau2: float) -> Floats:
    """Where to start. Not at no variance, where the slope is zero whatever the ratings."""
    return np.array([mu / math.sqrt(tau2 + LOGISTIC_VARIANCE), math.asinh(max(tau2**0.5, 0.5))])


def _natural(at: Floats) -> tuple[float, float]:
    """The mean logit and the subjects' standard deviation."""
    sd = abs(math.sinh(at[1]))
    return float(at[0]) * math.sqrt(sd * sd + LOGISTIC_VARIANCE), sd


def _variance(arcsinh_sd: float) -> float:
    return math.sinh(arcsinh_sd) ** 2 if abs(arcsinh_sd) > 1e-4 else 0.0


def _fit(summit: Summit) -> Fit:
    return Fit(_natural(summit.at)[0], _variance(summit.at[1]), converged=summit.converged)
