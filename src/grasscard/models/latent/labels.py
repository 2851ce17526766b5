"""Each subject's probable true category, on any scale."""

from dataclasses import replace

import numpy as np

from grasscard.core.arrays import Floats
from grasscard.core.scale import Scale
from grasscard.core.tally import Tally
from grasscard.models.latent import em

_PRIOR = 0.5  # subjects, spread over each row of a rater's table
# EM stops early, with three estimates of the raters' tables. By then it has nearly all of its gain
# over the vote, and further steps mostly fit noise, or mistakes that raters share. Run to its peak,
# it was 5 points less accurate in simulated crowds of 10 ratings a rater, and up to 1.6 points less
# on nine public crowds. It was 3 points better where most raters guess at yes or no.
_FURTHER_STEPS = 2


def class_probabilities(tally: Tally) -> Floats:
    """The probability of each true category, as [pattern, category], by Dawid and Skene (1979).

    The fit starts from the votes, which ties each class to a category. A category that no rater
    used gets no class, and probability 0.
    """
    used = np.flatnonzero(tally.shares)
    classes, labels = len(used), tuple(tally.scale.labels[c] for c in used)
    seen = replace(tally, value=np.searchsorted(used, tally.value), scale=Scale("nominal", labels))
    columns = em.incidence(seen)
    solved = em.solve(
        columns,
        tally.count[:, None].astype(np.float64),
        seen.votes.T / seen.size,
        answers=classes,
        prior=_PRIOR / classes,
        most_steps=_FURTHER_STEPS,
    )
    probability = np.zeros((len(tally.count), len(tally.scale)))
    probability[:, used] = em.posterior(columns, solved.cells[..., 0], classes).T
    return probability
