"""Raters against true labels: the only way to see a mistake that they all make."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from grasscard.agreement.definitions import disagreement, mean_disagreement
from grasscard.core.arrays import Floats, Interval
from grasscard.core.proportions import wilson
from grasscard.core.tally import Tally

_CLEARLY = 3.3  # standard errors
_UNTYPICAL_FROM = 0.2  # of the study's disagreement


@dataclass(frozen=True)
class AgainstGold:
    """Sensitivity, specificity and accuracy on `n` subjects, with Wilson intervals."""

    n: int
    se: float | None
    se_ci: Interval | None
    sp: float | None
    sp_ci: Interval | None
    accuracy: float | None
    accuracy_ci: Interval | None


@dataclass(frozen=True)
class Gold:
    """`accuracy` is the share of right ratings, averaged over the `n` subjects with a true label.

    `majority` is the vote of each subject's raters, less the `majority_ties`. `sample` says how
    the raters' `disagreement` on these subjects compares with that on all: "typical",
    "more_disputed" or "less_disputed".
    """

    n: int
    n_yes: int
    accuracy: float
    accuracy_ci: Interval
    per_rater: Mapping[str, AgainstGold]
    majority: AgainstGold
    majority_ties: int
    disagreement: float
    sample: str


def against_gold(tally: Tally) -> Gold | None:
    if tally.gold is None or not (n := int(tally.gold.sum())):
        return None
    no, yes = tally.gold.T.astype(np.float64)

    def by_rater(per_pattern: Floats, said: Any) -> Floats:
        return np.asarray(
            np.bincount(tally.rater, per_pattern[tally.pattern] * said, tally.k), float
        )

    sums = np.stack(
        [
            by_rater(yes, tally.value),
            by_rater(yes, 1),
            by_rater(no, 1 - tally.value),
            by_rater(no, 1),
        ]
    ).T.tolist()
    for_yes, for_no = tally.share > 0.5, tally.share < 0.5
    decided = for_yes | for_no
    majority = _scored(yes @ for_yes, yes @ decided, no @ for_no, no @ decided)

    right, subjects = np.concatenate([1 - tally.share, tally.share]), np.concatenate([no, yes])
    accuracy = float(subjects @ right) / n
    # Ratings of one subject err together. Wilson's interval takes the number of independent
    # ratings that would vary as much, allowing for half a subject all wrong and half all right.
    spread = subjects @ (right - accuracy) ** 2 + (accuracy**2 + (1 - accuracy) ** 2) / 2
    effective = np.clip(n * n * accuracy * (1 - accuracy) / spread, n, (no + yes) @ tally.size)
    return Gold(
        n,
        int(yes.sum()),
        accuracy,
        _interval(accuracy, effective),
        {} if tally.anonymous else tally.by_name(lambda j: _scored(*sums[j])),
        majority,
        n - majority.n,
        *_sample(tally, no + yes),
    )


def _sample(tally: Tally, labelled: Floats) -> tuple[float, str]:
    """Labels from adjudication, say, are no random sample, and do not speak for the study."""
    d_i, n = disagreement(tally.size, tally.yes), labelled.sum()
    here, overall = float(labelled @ d_i / n), mean_disagreement(tally)
    error = np.sqrt(tally.count @ (d_i - overall) ** 2 / tally.n * (1 / n - 1 / tally.n))
    if abs(here - overall) <= max(_CLEARLY * error, _UNTYPICAL_FROM * overall):
        return here, "typical"
    return here, "more_disputed" if here > overall else "less_disputed"


def _scored(hits: float, positives: float, rejections: float, negatives: float) -> AgainstGold:
    def share(right: float, of: float) -> tuple[float | None, Interval | None]:
        return (float(right / of), _interval(right / of, of)) if of else (None, None)

    subjects = positives + negatives
    return AgainstGold(
        int(subjects),
        *share(hits, positives),
        *share(rejections, negatives),
        *share(hits + rejections, subjects),
    )


def _interval(share: float, trials: float) -> Interval:
    low, high = wilson(share, trials)
    return float(low), float(high)
