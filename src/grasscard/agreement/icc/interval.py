"""The 95% interval of form 1,1: Dirichlet draws over the cell counts, refitted."""

import numpy as np

from grasscard.agreement.icc.one_way import fit, fit_many, influence
from grasscard.arrays import Floats, Interval, Ints
from grasscard.tally import Cells, Design

_DRAWS = 2000
_TAIL = 0.025
_MOST_CELLS = 600


def pooled(design: Design) -> Design:
    """The design, with near sizes pooled if it has very many cells. Small sizes stay apart."""
    size, count = np.array(design.size), np.array(design.count)
    if (size + 1).sum() <= _MOST_CELLS:
        return design
    group = np.unique(np.floor(4 * np.log(size)), return_inverse=True)[1]
    subjects = np.bincount(group, count)
    typical = np.rint(np.bincount(group, count * size) / subjects)
    return Design(tuple(map(int, typical)), tuple(map(int, subjects)))


def interval(cells: Cells, design: Design, method: str, rng: np.random.Generator) -> Interval:
    """The 2.5% and 97.5% points of the ICC over the draws."""
    size, yes, alpha = _posterior(cells, design)
    draws = _DRAWS
    weights = rng.standard_gamma(alpha, (draws, len(alpha)))
    mu, tau2 = fit(size, yes, alpha[None], method)
    pull = weights @ influence(size, yes, alpha, mu[0], tau2[0], method) / weights.sum(axis=1)
    return _tails(size, yes, weights[np.argsort(pull)], method)


def _posterior(cells: Cells, design: Design) -> tuple[Ints, Ints, Floats]:
    """The cells with their Dirichlet parameters."""
    size, yes, subjects = pooled(design).outcomes()
    unanimous = (yes == 0) | (yes == size)
    prior = subjects / design.n * np.where(unanimous, 0.5, 0.5 / (size - 1))
    seen = cells.subjects > 0
    size, yes = np.append(size, cells.size[seen]), np.append(yes, cells.yes[seen])
    _, first, cell = np.unique(size * (size + 1) // 2 + yes, return_index=True, return_inverse=True)
    return size[first], yes[first], np.bincount(cell, np.append(prior, cells.subjects[seen]))


def _tails(size: Ints, yes: Ints, ranked: Floats, method: str) -> Interval:
    """Refit roughly ranked draws from both ends inwards, until the inner ones miss the tails."""
    draws = len(ranked)
    beyond = round(_TAIL * draws)
    inward = np.minimum(np.arange(draws), np.arange(draws)[::-1])
    values = np.full(draws, np.nan)
    done, depth = 0, 2 * beyond
    while True:
        fresh = (done <= inward) & (inward < depth)
        values[fresh] = fit_many(size, yes, ranked[fresh], method)
        found = np.sort(values[~np.isnan(values)])
        low, high = float(found[beyond - 1]), float(found[-beyond])
        inner = values[(0.75 * depth <= inward) & (inward < depth)]
        if 2 * depth >= draws or not ((inner < low) | (inner > high)).any():
            return low, high
        done, depth = depth, 2 * depth
