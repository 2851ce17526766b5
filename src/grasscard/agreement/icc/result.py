"""The intraclass correlation of yes/no ratings, on the latent logit scale."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from grasscard.agreement.icc import one_way
from grasscard.agreement.icc.interval import interval
from grasscard.agreement.icc.likelihood import LIKELIHOODS
from grasscard.arrays import Interval
from grasscard.errors import choice
from grasscard.randomness import checked_seed, stream
from grasscard.reading import as_ratings
from grasscard.results import Note, Result, defined
from grasscard.tally import Cells, Tally

if TYPE_CHECKING:
    from grasscard.views.blocks import Block

FORMS = ("1,1", "2,1", "3,1")
METHODS = tuple(LIKELIHOODS)


@dataclass(frozen=True, repr=False)
class Icc(Result):
    """An ICC with its 95% interval and the fitted model."""

    observed: float | None
    ci: Interval | None
    mu: float | None
    tau2: float | None
    s2: float | None
    form: str
    method: str
    notes: tuple[Note, ...]

    def _blocks(self) -> "list[Block]":
        from grasscard.views.icc import icc_blocks

        return icc_blocks(self)


def icc(ratings: Any, *, form: str = "1,1", method: str = "quadrature", seed: int = 0) -> Icc:
    form, method = choice("ICC form", form, FORMS), choice("ICC method", method, METHODS)
    return estimate(as_ratings(ratings)._tally, form, method, checked_seed(seed))


def point(tally: Tally, form: str, method: str) -> float | None:
    return estimate(tally, form, method, 0).observed


def estimate(tally: Tally, form: str, method: str, seed: int) -> Icc:
    size, yes, subjects = tally.cells
    mu, tau2 = (x[0] for x in one_way.fit(size, yes, subjects[None], method))
    if np.isnan(tau2) or tally.n < 2:
        return Icc(None, None, None, None, None, form, method, ())
    value = float(one_way.latent_share(tau2))
    low, high = interval(Cells(size, yes, subjects), tally.design, method, stream(seed, "icc"))
    ci = min(low, value), max(high, value)
    return Icc(value, ci, defined(mu), defined(tau2), None, form, method, ())
