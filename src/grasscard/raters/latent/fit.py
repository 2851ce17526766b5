"""The maximum-likelihood fit of one connected set of raters."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from grasscard.arrays import Bools, Floats
from grasscard.raters.latent import em
from grasscard.tally import Tally


@dataclass(frozen=True, eq=False)
class Fit:
    """A fit in which yes is the rarer answer: `swapped` says that the study calls it no.

    Swapping the labels of a study therefore changes no step of any computation.
    """

    tally: Tally
    swapped: bool
    columns: Any
    cells: Floats
    converged: bool
    iterations: int

    @property
    def chance_of_yes(self) -> Floats:
        """For each pattern, the probability that such a subject is truly yes."""
        return np.asarray(em.expected_yes(self.columns, self.cells, 1.0), np.float64)

    @property
    def log_likelihood(self) -> float:
        return em.log_likelihood(self.columns, self.tally.count, self.cells)


def varies(tally: Tally) -> Bools:
    """Whether each rater used both answers."""
    return (tally.said_yes > 0) & (tally.said_yes < tally.rated)


def maximum_likelihood(tally: Tally) -> Fit:
    """Run EM from the vote shares."""
    swapped = tally.pi_hat > 0.5
    if swapped:
        tally = replace(tally, value=1 - tally.value)
    columns = em.incidence(tally)
    cells, converged, steps, _ = em.solve(
        columns,
        tally.count[:, None].astype(np.float64),
        tally.share[:, None],
        prior=1e-9 + 1e-14 * tally.n,  # these two stay above the rounding error of n subjects
        tolerance=1e-4 + 1e-8 * tally.n**0.5,
    )
    return Fit(tally, swapped, columns, cells[..., 0].astype(np.float64), bool(converged[0]), steps)
