"""What a result says of its clusters."""

from dataclasses import dataclass

from grasscard.agreement.definitions import COEFFICIENTS
from grasscard.agreement.ratio_limits import coefficient_effect
from grasscard.core.design_effects import effects
from grasscard.data.ratings import Ratings


@dataclass(frozen=True)
class Cluster:
    """The `n` clusters that `column` names. They multiply kappa's variance by `design_effect`.

    For one rater, it is the variance of their accuracy on the labelled subjects.
    """

    column: str | None
    n: int
    design_effect: float


def cluster_of(ratings: Ratings) -> Cluster | None:
    tally, kappa = ratings.tally, COEFFICIENTS["fleiss_kappa"]
    if tally.clusters is None:
        return None
    effect = 1.0
    if tally.k == 1:
        cells = tally.clusters
        labelled = cells.truth < len(tally.scale)
        right = cells.truth == tally.value[cells.pattern]
        sizes = cells.sums(labelled)
        n, accuracy = sizes.sum(), cells.sums(right).sum() / sizes.sum()
        sums, variance = cells.sums(right) - accuracy * sizes, n * accuracy * (1 - accuracy)
        effect = float(effects(sums, sizes, variance, n, allowance=False))
    elif kappa.value(tally) is not None:
        effect = coefficient_effect(kappa, kappa.pooled(tally), allowance=False)
    return Cluster(ratings.record.cluster, tally.clusters.n, effect)
