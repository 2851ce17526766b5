"""What a result says of its clusters."""

from dataclasses import dataclass

from grasscard.agreement.definitions import COEFFICIENTS
from grasscard.agreement.ratio_limits import coefficient_effect
from grasscard.data.ratings import Ratings


@dataclass(frozen=True)
class Cluster:
    """The `n` clusters that `column` names. They multiply kappa's variance by `design_effect`."""

    column: str | None
    n: int
    design_effect: float


def cluster_of(ratings: Ratings) -> Cluster | None:
    tally, kappa = ratings.tally, COEFFICIENTS["fleiss_kappa"]
    if tally.clusters is None:
        return None
    effect = 1.0
    if kappa.value(tally) is not None:
        effect = coefficient_effect(kappa, kappa.pooled(tally), allowance=False)
    return Cluster(ratings.record.cluster, tally.clusters.n, effect)
