"""Studies that might have been: Dirichlet draws over the (k_i, r_i) cells."""

import numpy as np

from grasscard.arrays import Floats
from grasscard.tally import Cells


def cell_weights(
    cells: Cells, rng: np.random.Generator, draws: int, split_prior: float = 0.5
) -> Floats:
    """`draws` rows of shares over the cells, each row summing to 1.

    A Bayesian bootstrap (Rubin 1981) with a small prior, so that a kind of subject that was not
    seen can still turn up: half a subject in each unanimous cell and `split_prior` over the split
    ones, shared among the sizes by their number of subjects.
    """
    size, yes, subjects = cells
    unanimous = (yes == 0) | (yes == size)
    size_share = np.bincount(size, subjects)[size] / subjects.sum()
    shape = subjects + size_share * np.where(unanimous, 0.5, split_prior / (size - 1))
    order = np.arange(len(size))
    if subjects @ (yes / size) > subjects.sum() / 2:  # same draws when yes and no are swapped
        order = order + size - 2 * yes
    weights: Floats = rng.standard_gamma(shape[order], (draws, len(size)))[:, order]
    weights /= weights.sum(axis=1, keepdims=True)
    return weights
