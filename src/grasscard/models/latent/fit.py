"""The maximum-likelihood fit of one connected set of raters."""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from grasscard.core.arrays import Bools, Floats
from grasscard.core.tally import Tally
from grasscard.models.latent import em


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
    slowness: float

    @property
    def chance_of_yes(self) -> Floats:
        """For each pattern, the probability that such a subject is truly yes."""
        return np.asarray(em.expected_yes(self.columns, self.cells, 1.0), np.float64)

    @cached_property
    def figures(self) -> tuple[Floats, Floats]:
        """Specificity, sensitivity and accuracy as [figure, rater], and their denominators."""
        hits, trials = (part.astype(np.float64) for part in em.hits_and_trials(self.cells))
        share = hits / trials
        # EM only ever approaches 0 or 1.
        at_an_end = np.minimum(share, 1 - share) < np.minimum(0.01 / trials, 5e-4)
        return np.where(at_an_end, share.round(), share), trials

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
    solved, converged, steps, slowness = _climb(tally, columns, tally.share, 10_000)
    cells = solved[..., 0].astype(np.float64)
    return Fit(tally, swapped, columns, cells, bool(converged[0]), steps, float(slowness[0]))


def on_a_ridge(fit: Fit) -> bool:
    """Whether a clearly different prevalence fits exactly as well.

    Some patterns of blanks leave it free, as when a third rater sees only the disputed subjects.
    """
    if fit.tally.complete:
        return False
    rival = (
        _climb(fit.tally, fit.columns, fit.tally.share / 2, 200).cells[..., 0].astype(np.float64)
    )
    height = em.log_likelihood(fit.columns, fit.tally.count, rival)
    apart = abs(rival[1, -1] - fit.cells[1, -1]) > 0.03 * fit.cells[:, -1].min()
    return bool(apart) and math.isclose(height, fit.log_likelihood, rel_tol=1e-12, abs_tol=1e-5)


def _climb(tally: Tally, columns: Any, start: Floats, most_steps: int) -> em.Solved:
    # In a large crowd, some rater is always still creeping towards a figure of 0 or 1.
    tolerance = max(5e-5, 1e-8 * tally.n**0.5, min(2e-9 * tally.k**2, 0.02))
    return em.solve(
        columns,
        tally.count[:, None].astype(np.float64),
        start[:, None],
        prior=1e-9 + 1e-14 * tally.n,  # stays above the rounding error of n subjects
        tolerance=tolerance,
        most_steps=min(most_steps, max(10**9 // len(tally.rater), 500)),
    )
