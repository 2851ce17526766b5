"""How the raters who stand out differ from the rest."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Literal

import numpy as np

from grasscard.agreement.definitions import disagreement
from grasscard.core.tally import Tally

Kind = Literal["more_yes", "less_yes", "both_ways", "agrees_better", "reversed"]
_CLEARLY = 3.0  # standard errors below zero, from which a correlation shows reversed coding
# A rater is unrelated to the rest if the correlation's 95% interval reaches 0 and stays weak.
_ARM, _WEAK = 2, 0.3
_LOPSIDED = 0.6  # of the excess disagreement, from which it counts as going one way


@dataclass(frozen=True)
class Contrast:
    """One rater beside the rest, on the `n` subjects that they share.

    `disagreement` is with one of the rest, and `rest_disagreement` between two of them. `unrelated`
    is set when the rater's calls follow the rest's no more than guesses would.
    """

    kind: Kind
    n: int
    yes_rate: float
    rest_yes_rate: float
    disagreement: float
    rest_disagreement: float
    unrelated: bool


def contrasts(tally: Tally, named: Collection[str]) -> dict[str, Contrast]:
    """For each named rater who shares a subject with the rest, the largest difference first."""
    in_rest = ~np.isin(tally.names, list(named))[tally.rater]
    size, yes = (tally.by_pattern(x, np.int64) for x in (in_rest, in_rest * tally.value))
    rest_d = disagreement(np.maximum(size, 2), yes) * (size > 1)
    overall_d = (tally.count @ rest_d) / max(tally.count @ (size > 1), 1)
    shared, y = (size > 0)[tally.pattern], tally.value
    rest = (yes / np.maximum(size, 1))[tally.pattern]
    n = tally.by_rater(shared)
    rate, rest_rate, apart, among, product, square = (
        tally.by_rater(shared * x) / np.maximum(n, 1)
        for x in (
            y,
            rest,
            np.abs(y - rest),
            np.where(size > 1, rest_d, overall_d)[tally.pattern],
            y * rest,
            rest**2,
        )
    )
    spread = np.sqrt(rate * (1 - rate) * np.maximum(square - rest_rate**2, 0))
    correlation = (product - rate * rest_rate) / np.maximum(spread, 1e-9)

    def of_rater(j: int) -> Contrast:
        bias, excess, z = rate[j] - rest_rate[j], apart[j] - among[j], correlation[j] * n[j] ** 0.5
        kind: Kind
        if z < -_CLEARLY:
            kind = "reversed"
        elif abs(bias) >= _LOPSIDED * abs(excess):
            kind = "more_yes" if bias > 0 else "less_yes"
        else:
            kind = "both_ways" if excess > 0 else "agrees_better"
        unrelated = kind != "reversed" and z < _ARM and correlation[j] + _ARM / n[j] ** 0.5 < _WEAK
        rates, disagreements = (
            (float(rate[j]), float(rest_rate[j])),
            (float(apart[j]), float(among[j])),
        )
        return Contrast(kind, int(n[j]), *rates, *disagreements, bool(unrelated))

    weight = n * np.maximum(np.abs(rate - rest_rate), np.abs(apart - among))
    order = tally.shown[np.argsort(-weight[tally.shown].round(9), kind="stable")].tolist()
    wanted = set(named)
    return {tally.names[j]: of_rater(j) for j in order if n[j] and tally.names[j] in wanted}
