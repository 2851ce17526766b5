"""The ICC of many studies at once, and how the card would read each on the quality scale."""

import math
from functools import lru_cache
from itertools import product

import numpy as np
from scipy.special import expit, logit

from grasscard.agreement.definitions import split
from grasscard.core.arrays import Bools, Floats
from grasscard.core.tally import Design
from grasscard.models.icc import Method, fit_many
from grasscard.models.reference.icc_curve import (
    RATIO_KAPPAS,
    at_kappa,
    expected_icc,
    variance_ratio,
)
from grasscard.models.reference.model import quality
from grasscard.planning.studies import Studies, distinct

METHOD: Method = "quadrature"
_PILOT = 300  # studies fitted exactly, from which the others are predicted
_CLOSE_ENOUGH = 0.04  # error on fresh studies, as a share of the spread between studies
_EDGE = 1e-9


def fitted(studies: Studies) -> Floats:
    """Each study's ICC. NaN where it is undefined."""
    example, kind = distinct(studies.counts)
    counts, size = studies.counts[:, example].T, np.full(len(studies.yes), studies.k)

    def fit(rows: slice) -> Floats:
        return fit_many(size, studies.yes, counts[rows], METHOD)

    # In a large study the ICC is a smooth function of the counts, which a few fits pin down.
    kappa, rarer = studies.coefficient("fleiss_kappa")[example], _rarer(studies)[example]
    common = counts[:, counts.mean(axis=0) > 0.2]
    every = len(example) // (_PILOT + 3 * common.shape[1])
    if every > 3 and np.isfinite(kappa).all():
        a, b = (_standard(x) for x in (kappa, np.log(rarer)))
        curved = [a**i * b**j for i in range(4) for j in range(4 - i)]
        features = np.column_stack([*curved, _standard(common)])
        pilot, trial = slice(0, None, every), slice(1, None, 2 * every)
        guess = features @ np.linalg.lstsq(features[pilot], fit(pilot), rcond=1e-4)[0]
        if np.std(guess[trial] - fit(trial)) < _CLOSE_ENOUGH * guess.std():
            guessed: Floats = np.where(kappa == 1, 1.0, np.clip(guess, 0, 1 - _EDGE))[kind]
            return guessed
    return fit(slice(None))[kind]


def reading(studies: Studies, wanted: Bools) -> tuple[Floats, Floats]:
    """The disagreement that each `wanted` study's ICC implies, and the factor on its variance."""
    design, rarer = Design.complete(studies.k, studies.n), _rarer(studies)
    icc, own_kappa = fitted(studies), studies.coefficient("fleiss_kappa")
    kappa = np.where(icc > 0, 1.0, 0.0)
    inside = wanted & (icc > 0) & (icc < 1)
    if inside.any():
        kappa[inside] = _implied_kappa(icc[inside], rarer[inside], own_kappa[inside], design)
    widening = np.ones(len(kappa))
    widening[wanted] = _variance_ratios(kappa[wanted], rarer[wanted], studies.k)
    return (1 - kappa) * split(rarer), widening


def _implied_kappa(icc: Floats, rarer: Floats, near: Floats, design: Design) -> Floats:
    """The kappa at which expected counts give each ICC, from a table that spans these studies."""
    low, high = logit(np.clip([near.min(), near.max()], 1e-4, 1 - _EDGE))
    margin = (high - low + 1 / design.n) / 4
    x = np.linspace(low - margin, high + margin, 41)
    rates = np.geomspace(rarer.min() * (1 - _EDGE), rarer.max(), 9)[:, None]
    q, prevalence = at_kappa(expit(x), rates)
    table = expected_icc(q, prevalence, design, METHOD)
    table = np.maximum.accumulate(logit(np.clip(table, _EDGE, 1 - _EDGE)), axis=1)
    by_row = np.array([np.interp(logit(icc), row, x) for row in table])
    place = np.interp(np.log(rarer), np.log(rates[:, 0]), np.arange(len(rates)))
    share = np.maximum(1 - np.abs(place - np.arange(len(rates))[:, None]), 0)
    kappa: Floats = expit((share * by_row).sum(axis=0))
    return kappa


def _variance_ratios(kappa: Floats, rarer: Floats, k: int) -> Floats:
    """Interpolated on a grid whose steps are powers of two, so that designs share its nodes."""
    at = np.array([logit(np.clip(kappa, *RATIO_KAPPAS)), np.log2(2 * rarer)])
    step = 2 ** np.floor(np.log2(np.clip(1.5 * at.std(axis=1, keepdims=True), 2**-8, 0.5)))
    corner = np.ceil(at / step)
    share = corner - at / step
    cells, which = np.unique(corner[0] + 1j * corner[1], return_inverse=True)
    log_ratio = np.zeros(len(kappa))
    for i, j in product((0, 1), repeat=2):
        nodes = zip((cells.real - i) * step[0], (cells.imag - j) * step[1], strict=True)
        weight = np.abs(1 - i - share[0]) * np.abs(1 - j - share[1])
        log_ratio += weight * np.array([_log_ratio(*node, k) for node in nodes])[which]
    return np.exp(log_ratio)


@lru_cache(maxsize=4096)
def _log_ratio(logit_kappa: float, halvings: float, k: int) -> float:
    rate = 2**halvings / 2
    q = float(quality(expit(-logit_kappa) * split(rate)))
    return math.log(variance_ratio(q, Design.complete(k, 1), rate, METHOD))


def _rarer(studies: Studies) -> Floats:
    return np.minimum(studies.pi_hat, 1 - studies.pi_hat)


def _standard(x: Floats) -> Floats:
    standard: Floats = (x - x.mean(axis=0)) / (x.std(axis=0) + 1e-100)
    return standard
