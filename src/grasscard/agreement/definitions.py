"""Each agreement coefficient in one place: name, label, value, curve and inverse.

All have the form 1 - disagreement / scale. In the pooled form the disagreement is d, the mean
share of a subject's rater pairs that differ, and the scale depends on pi_hat alone.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal, TypeVar

import numpy as np

from grasscard.core.arrays import Floats
from grasscard.core.errors import choice
from grasscard.core.pairs import entries, pair_sums
from grasscard.core.tally import Tally

X = TypeVar("X", float, Floats)


def split(x: X) -> X:
    """e(x) = 2x(1 - x): how often two independent calls differ, each yes with probability x."""
    return 2 * x * (1 - x)


def disagreement(size: Any, yes: Any) -> Any:
    """d_i: the share of a subject's rater pairs that disagree."""
    return 2 * yes * (size - yes) / (size * (size - 1))


def mean_disagreement(tally: Tally) -> float:
    """d."""
    size, yes, subjects = tally.cells
    return float(subjects @ disagreement(size, yes)) / tally.n


def pair_share(tally: Tally) -> Any:
    """1 / C(k_i, 2) for each pattern: the weight of one rater pair within its subject."""
    return 2 / (tally.size * (tally.size - 1))


def specific_agreement(tally: Tally) -> tuple[float | None, float | None]:
    """When one rater says yes, how often another does; and the same for no."""
    size, yes, subjects = tally.cells

    def given(said: Any) -> float | None:
        both = subjects @ (said * (said - 1) / (size * (size - 1)))
        return float(both / (subjects @ (said / size))) if subjects @ said else None

    return given(yes), given(size - yes)


def tau2_hat(tally: Tally) -> float | None:
    """The variance between subjects in their chance of a yes, by the method of moments."""
    if tally.n < 2:
        return None
    size, yes, subjects = tally.cells
    k, pi_hat = tally.n / (subjects @ (1 / size)), tally.pi_hat
    spread = subjects @ (yes / size - pi_hat) ** 2 / (tally.n - 1)
    return max(0.0, float((spread - pi_hat * (1 - pi_hat) / k) * k / (k - 1)))


def ac1_scale(rate: Any) -> Any:
    return 1 - split(rate)


def _mean_ac1(tally: Tally) -> float:
    """Gwet's (2008) AC1 of each rater pair, at that pair's own rate of yes, averaged."""
    said_yes = tally.value * pair_share(tally)[tally.pattern]
    j, other, share = entries(pair_sums(tally, said_yes, 1 - tally.value))
    return 1 - float(share @ (1 / ac1_scale((tally.margin[j] + tally.margin[other]) / 2))) / tally.n


def _conger_scale(tally: Tally) -> float:
    """Chance disagreement of raters who keep their own rates (Cohen 1960; Conger 1980)."""
    if tally.pi_hat in (0, 1):
        return 0.0
    return split(float(tally.margin.mean())) + 2 * float(tally.margin.var(ddof=1)) / tally.k


def _alpha(tally: Tally) -> float | None:
    """Krippendorff's alpha for nominal data, which weighs subjects by their ratings."""
    size, yes, subjects = tally.cells
    total, said_yes = tally.design.ratings, int(subjects @ yes)
    if said_yes in (0, total):
        return None
    differing = float(subjects @ (yes * (size - yes) / (size - 1)))
    return 1 - (total - 1) * differing / (said_yes * (total - said_yes))


@dataclass(frozen=True)
class Coefficient:
    """`scale(pi_hat, ratings)` is the pooled scale, for a study with that many ratings.

    A coefficient that is not the pooled form has its `own_value`, or its `own_scale` for d.
    """

    name: str
    label: str
    scale: Callable[[Any, Any], Any]
    own_value: Callable[[Tally], float | None] | None = None
    own_scale: Callable[[Tally], float] | None = None
    needs_raters: bool = False
    weighs_ratings: bool = False

    def value(self, tally: Tally) -> float | None:
        """None where the coefficient is 0/0, or needs names that the tally lacks."""
        if self.needs_raters and tally.anonymous:
            return None
        if self.own_value:
            return self.own_value(tally)
        pooled = self.scale(tally.pi_hat, tally.design.ratings)
        scale = self.own_scale(tally) if self.own_scale else pooled
        return float(1 - mean_disagreement(tally) / scale) if scale > 0 else None

    def curve(self, d: Any, pi_hat: Any, ratings: Any = np.inf) -> Any:
        """The pooled form at this disagreement and rate of yes."""
        return 1 - d / self.scale(pi_hat, ratings)

    def implied_disagreement(self, observed: Any, pi_hat: Any, ratings: Any = np.inf) -> Any:
        """The inverse of `curve`."""
        return (1 - observed) * self.scale(pi_hat, ratings)


COEFFICIENTS = {
    c.name: c
    for c in (
        Coefficient("pabak", "PABAK", lambda pi, _: 0.5),
        Coefficient("mean_ac1", "AC1", lambda pi, _: ac1_scale(pi), _mean_ac1, needs_raters=True),
        Coefficient("gwet_ac1", "pooled AC1", lambda pi, _: ac1_scale(pi)),
        Coefficient("fleiss_kappa", "Fleiss' kappa", lambda pi, _: split(pi)),
        Coefficient(
            "cohen_kappa",
            "Cohen's kappa",
            lambda pi, _: split(pi),
            own_scale=_conger_scale,
            needs_raters=True,
        ),
        Coefficient(
            "krippendorff_a",
            "Krippendorff's alpha",
            lambda pi, ratings: split(pi) / (1 - 1 / ratings),
            _alpha,
            weighs_ratings=True,
        ),
    )
}
IccForm = Literal["1,1", "2,1", "3,1"]
ICC_FORMS: dict[str, IccForm] = {"icc": "1,1", "icc_2_1": "2,1", "icc_3_1": "3,1"}
METRICS = (*COEFFICIENTS, *ICC_FORMS)


def checked_metric(metric: object) -> str:
    return choice("metric", metric, METRICS)


def label(metric: str, k: int = 2) -> str:
    """The name in print. Above two raters, Cohen's kappa is Conger's."""
    if metric in ICC_FORMS:
        return "ICC" if metric == "icc" else f"ICC({ICC_FORMS[metric]})"
    return "Conger's kappa" if metric == "cohen_kappa" and k > 2 else COEFFICIENTS[metric].label


def needs_raters(metric: str) -> bool:
    return metric != "icc" if metric in ICC_FORMS else COEFFICIENTS[metric].needs_raters
