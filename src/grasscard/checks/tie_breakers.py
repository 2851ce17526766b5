"""Tie-breakers: raters, or extra ratings, that follow the others' disputes.

Every figure assumes that blanks have nothing to do with the answers. A tie-breaker, who rates only
what the others dispute, breaks that: each such rating sides with someone, so it can only raise
agreement. With two readers of quality 0.85 it takes PABAK from 0.49 to 0.66.
"""

import numpy as np
from scipy.special import bdtrc

from grasscard.agreement.definitions import mean_disagreement
from grasscard.core.arrays import Bools
from grasscard.core.tally import Tally
from grasscard.core.votes import votes_of
from grasscard.models.reference.model import quality

_BEYOND_CHANCE = 1e-5  # strict, because a finding changes which ratings are used
_NEARLY_ALL = 0.9  # leaves room for a few ratings made as spot checks
_MOSTLY_DISPUTED = 0.75  # of all subjects: from there, any rater's subjects are disputed ones
_MOST_EXTRA = 2  # ratings that settling a dispute adds to a subject


def tie_breakers(tally: Tally) -> Bools:
    """Raters whose subjects are nearly all disputed by the others, far beyond the usual."""
    if tally.anonymous or tally.complete:
        return np.zeros(tally.k, np.bool_)
    votes, split = votes_of(tally), tally.split
    # Without a rating, its subject has one answer fewer if no one else gave that answer.
    answers_left = np.count_nonzero(votes.counts, axis=1)[:, None] - (votes.counts == 1)
    disputed = votes.by_answer((answers_left > 1).astype(np.float64))
    elsewhere = tally.count @ split - tally.by_rater(split[tally.pattern])
    suspects = (disputed >= _NEARLY_ALL * tally.rated) & (
        disputed + elsewhere < _MOSTLY_DISPUTED * tally.n
    )
    for j in np.flatnonzero(suspects).tolist():
        passed_over = tally.count * _like_theirs(tally, j)
        usual = (disputed[j] + passed_over @ split) / (tally.rated[j] + passed_over.sum())
        suspects[j] = bdtrc(disputed[j] - 1, int(tally.rated[j]), usual) < _BEYOND_CHANCE
    return suspects


def _like_theirs(tally: Tally, rater: int) -> Bools:
    """The patterns that are like this rater's own without them: as many ratings, by colleagues."""
    present = np.zeros(len(tally.count), np.bool_)
    present[tally.pattern[tally.rater == rater]] = True
    colleague = np.bincount(tally.rater, present[tally.pattern], tally.k) > 0
    team = tally.by_pattern(colleague[tally.rater], np.int64) == tally.size
    alike: Bools = team & ~present & np.isin(tally.size + 1, tally.size[present])
    return alike


def extra_ratings_follow_disputes(tally: Tally) -> bool:
    """Whether the least rated subjects are all unanimous, and the same raters' others disputed."""
    least = tally.size == tally.size[0]
    split = tally.split
    more = tally.count[~least].sum()
    if not 0 < tally.size[-1] - tally.size[0] <= _MOST_EXTRA:
        return False
    if split[least].any() or tally.count @ split < _NEARLY_ALL * more:
        return False
    in_least, in_more = (tally.by_rater(part[tally.pattern]) > 0 for part in (least, ~least))
    d = mean_disagreement(tally)
    unanimous = 1 - d  # at most, since two of the ratings must agree
    if tally.scale.binary:
        unanimous = quality(d) ** tally.size[0] + (1 - quality(d)) ** tally.size[0]
    by_chance = unanimous ** float(tally.n - more)
    return bool((in_least & in_more).any() and by_chance < 10 * _BEYOND_CHANCE)
