"""The ICC that raters of a given quality produce, and the quality that a given ICC implies."""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from scipy.special import expit

from grasscard.agreement.definitions import split
from grasscard.core.arrays import Floats, Ints, clip
from grasscard.core.tally import Design
from grasscard.models.icc import Method, one_way
from grasscard.models.icc.interval import pooled
from grasscard.models.reference import model

# Logits of kappa, which runs from 0 to 1 over the qualities that can give a study's pi_hat.
_USUAL = np.linspace(-3, 4, 36)
_ALL = np.linspace(-16, 14, 16)
_RAREST = 1e-6  # a rarer answer has the variance ratio of this one
RATIO_KAPPAS = 0.01, 0.9999  # beyond these, the variance ratio is held at its last value


def expected_icc(q: Any, prevalence: Any, design: Design, method: Method) -> Floats:
    """The ICC fitted to the model's expected counts. NaN where every rating would be the same.

    >>> expected_icc([0.5, 0.85, 1], 0.3, Design.complete(5, 200), "quadrature").round(2)
    array([0.  , 0.61, 1.  ])
    """
    q, prevalence = np.broadcast_arrays(np.asarray(q, float), np.asarray(prevalence, float))
    expected = _expected(q.ravel(), prevalence.ravel(), design)
    return one_way.fit_many(*expected, method).reshape(q.shape)


class Implied(NamedTuple):
    """The quality that an ICC implies. `fit` is mu and tau2 for its expected counts, if known."""

    quality: float
    clamped: bool
    fit: tuple[float, float] | None = None


def implied_quality(observed: float, design: Design, pi_hat: float, method: Method) -> Implied:
    """The lowest quality whose expected counts reach this ICC."""
    rarer = min(pi_hat, 1 - pi_hat)
    if observed <= 0 or rarer <= 0:
        return Implied(1 - rarer, True)
    if observed >= 1:
        return Implied(1.0, False)
    wanted = one_way.LOGISTIC_VARIANCE * observed / (1 - observed)
    curve: list[Floats] = []

    def gap(x: Floats) -> Floats:
        mu, tau2 = one_way.fit(*_expected(*at_kappa(expit(x), rarer), design), method)
        curve[:] = x, mu
        return np.asarray(np.log(np.maximum(np.fmin(tau2, 1e30), 1e-30) / wanted))

    grids = [_USUAL, _ALL]
    if method == "quadrature":  # this curve only rises, so look first where it should cross
        guess = 1 - one_way.rough_disagreement(wanted, rarer) / split(rarer)
        near = int(np.searchsorted(expit(_USUAL), guess))
        if 5 <= near <= len(_USUAL) - 5:
            grids.insert(0, _USUAL[near - 5 : near + 5])
    for grid in grids:
        if (found := _crossing(gap, grid)) not in (grid[0], grid[-1]):
            break
    q = float(at_kappa(expit(found), rarer)[0])
    if grid is _ALL or rarer < _RAREST or method != "quadrature":
        return Implied(q, False)
    x, mu = curve
    nearest = np.argsort(np.abs(x - found))[:4]
    mu_found = _inverse_interpolation(mu[nearest], (x[nearest] - found).tolist())
    return Implied(q, False, (mu_found, wanted))


def oracle_quality(observed: float, profile: tuple[float, float]) -> Implied:
    """The quality at which the subjects' own logits of a yes call have this ICC.

    `profile` is the mean and variance of the logit of a subject's chance of being truly yes. Even
    perfect raters only pass that variance on, so a higher ICC is clamped to quality 1.
    """
    mu, tau2 = profile
    if observed <= 0:
        return Implied(0.5, True)
    if observed > (most := one_way.latent_share(tau2)) - 1e-12:
        return Implied(1.0, bool(observed > most + 1e-12))
    z = np.linspace(-8, 8, 2001)
    weight = np.exp(-z * z / 2)
    weight /= weight.sum()
    truly_yes, truly_no = (expit(sign * (mu + math.sqrt(tau2) * z)) for sign in (1, -1))
    low, high = 0.5, 1.0
    for _ in range(45):
        q = (low + high) / 2
        logits = np.log(model.yes_rate(q, truly_yes) / model.yes_rate(q, truly_no))
        variance = weight @ (logits - weight @ logits) ** 2
        low, high = (q, high) if one_way.latent_share(variance) < observed else (low, q)
    return Implied((low + high) / 2, False)


def variance_ratio(
    q_hat: float,
    design: Design,
    pi_hat: float,
    method: Method,
    fit: tuple[float, float] | None = None,
) -> float:
    """The model variance of the ICC's implied quality over that of PABAK's. At least 1."""
    design = pooled(design)
    rarer = max(min(pi_hat, 1 - pi_hat), _RAREST)
    kappa = clip(1 - split(q_hat) / split(rarer), *RATIO_KAPPAS)
    q, prevalence = at_kappa(kappa, rarer)
    size, yes, subjects = design.outcomes()
    group = subjects / design.n
    # The cells' shares, and their slopes in quality and in pi_hat with the other held still.
    right, wrong = np.exp(model.log_binomials(size, yes, q))
    weights = group * (prevalence * right + (1 - prevalence) * wrong)
    by_rate = group * (right - wrong) / (2 * q - 1)
    slopes = prevalence * right * (yes - size * q) + (1 - prevalence) * wrong * (
        size * (1 - q) - yes
    )
    by_quality = group * slopes / (q * (1 - q)) + (1 - 2 * prevalence) * by_rate
    mu, tau2 = fit or np.ravel(one_way.fit(size, yes, weights[None], method))
    influence = one_way.influence(size, yes, weights, mu, tau2, method)
    influence = (influence - (by_rate @ influence) * yes / size) / (by_quality @ influence)
    which = np.searchsorted(design.size, size)
    influence -= np.bincount(which, weights * influence)[which] / group
    of_pabak = model.disagreement_variance(design, q) / (2 * (2 * q - 1)) ** 2
    return max(float(weights @ influence**2 / design.n / of_pabak), 1.0)


def at_kappa(kappa: Any, rarer: Any) -> tuple[Any, Any]:
    """The quality and prevalence that give this kappa when the rarer answer has this share."""
    q = model.quality((1 - kappa) * split(rarer))
    return q, clip((rarer - 1 + q) / (2 * q - 1), 0, 1)


def _expected(q: Floats, prevalence: Floats, design: Design) -> tuple[Ints, Ints, Floats]:
    """The cells, and a row of their expected counts for each quality and prevalence."""
    size, yes, subjects = pooled(design).outcomes()
    return size, yes, subjects * model.cell_probability(size, yes, q[:, None], prevalence[:, None])


def _crossing(rising: Callable[[Floats], Floats], x: Floats) -> float:
    """Where a curve first reaches 0, or else the nearer end of the grid `x`.

    It closes in until interpolation can be trusted, which at a jump of the curve is never.
    """
    for _ in range(6):
        y = rising(x)
        above = int(np.argmax(y >= 0))
        if not above:
            return float(x[0] if y[0] >= 0 else x[-1])
        near = min(max(above - 2, 0), len(x) - 5)
        if (np.diff(y[near : near + 5]) > 0).all():
            rough, fine = (
                _inverse_interpolation(x[near : near + m], y[near : near + m].tolist())
                for m in (4, 5)
            )
            if abs(fine - rough) < 1e-4 and x[above - 1] <= fine <= x[above]:
                return fine
        x = np.linspace(x[above - 1], x[above], 9)
    return float(x.mean())


def _inverse_interpolation(x: Floats, y: list[float]) -> float:
    """Where y is 0, by Lagrange's polynomial for x in y."""
    return float(x @ [math.prod(b / (b - a) for b in y if b != a) for a in y])
