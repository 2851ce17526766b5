"""Reading the cells of a fit to yes and no."""

import numpy as np

from grasscard.core.arrays import Reals
from grasscard.models.latent.em import by_answer


def both_classes(chance_of_yes: Reals) -> Reals:
    """The probabilities of no and of yes, as [class, pattern]."""
    return np.array([1 - chance_of_yes, chance_of_yes])


def yes_rates(cells: Reals) -> Reals:
    """How often each rater says yes, as [class, rater, ...]."""
    answers = by_answer(cells)
    rates: Reals = answers[:, 1] / answers.sum(axis=1)
    return rates


def oriented(cells: Reals) -> Reals:
    """Name the classes so that the rating-weighted mean of se + sp - 1 is positive."""
    says_yes, rated = yes_rates(cells), by_answer(cells).sum(axis=1).sum(axis=0)
    backwards = ((says_yes[1] - says_yes[0]) * rated).sum(axis=0) < 0
    return np.where(backwards, cells[::-1], cells)


def hits_and_trials(cells: Reals) -> tuple[Reals, Reals]:
    """The expected counts behind each rater's specificity, sensitivity and accuracy."""
    answers = by_answer(cells)
    seen = answers.sum(axis=1)
    hits = np.array([answers[0, 0], answers[1, 1], answers[0, 0] + answers[1, 1]])
    return hits, np.array([seen[0], seen[1], seen[0] + seen[1]])
