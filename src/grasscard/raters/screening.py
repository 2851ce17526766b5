"""Two questions for every study: are the raters interchangeable, and do they beat chance?"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np

from grasscard import progress
from grasscard.arrays import Ints
from grasscard.intake import usable_ratings
from grasscard.randomness import checked_seed
from grasscard.raters.chance import chance_p_value
from grasscard.raters.exchange import Exchange
from grasscard.raters.shuffles import CAUTION_P, DIVERGENT_P
from grasscard.ratings import Ratings
from grasscard.results import Result, plain

if TYPE_CHECKING:
    import pandas as pd

    from grasscard.views.blocks import Block

ALIGNED, CAUTION, DIVERGENT, NOT_APPLICABLE = "aligned", "caution", "divergent", "not_applicable"
_SURELY_DIFFERENT = 1e-6
_ONE_AT_A_TIME = 10**7  # raters x stored ratings, up to which the panel is retested after each


@dataclass(frozen=True)
class RaterGap:
    """How one rater differs from the others who rated the same subjects.

    `yes_gap`: how much more often they say yes. `error_gap`: how much more often they disagree
    with the others than the others do among themselves. `term`: their share of the statistic.
    """

    n: int
    yes_gap: float
    error_gap: float
    term: float
    matters: bool


@dataclass(frozen=True, repr=False)
class RaterCheck(Result):
    """Whether raters are interchangeable. `gap`, the largest difference, `matters` or does not."""

    statistic: float
    p_value: float
    flag: str
    gap: float
    matters_from: float
    matters: bool
    stand_out: tuple[str, ...]
    _ratings: Ratings = field(compare=False)
    _test: Exchange = field(compare=False)
    _rest: Ratings | None = field(compare=False)

    @property
    def per_rater(self) -> Mapping[str, RaterGap]:
        test, matters = self._test, self._test.matters
        return self._ratings._by_name(
            lambda j: RaterGap(
                int(test.tally.rated[j]),
                float(test.yes_gap[j]),
                float(test.error_gap[j]),
                float(test.terms[j]),
                bool(matters[j]),
            )
        )

    def to_frame(self) -> "pd.DataFrame":
        from grasscard.views.frames import keyed_frame

        return keyed_frame("rater", plain(self.per_rater))

    def _blocks(self) -> "list[Block]":
        from grasscard.views.parts import rater_check_blocks

        return rater_check_blocks(self)


@dataclass(frozen=True)
class ChanceCheck:
    """`p_value_of_rest` is set when the raters who stand out were left out for a second test."""

    p_value: float
    beaten: bool
    p_value_of_rest: float | None = None


def check_raters(ratings: Any, *, seed: int = 0) -> RaterCheck:
    """Test whether the raters are interchangeable, size their differences and name who stands out.

    >>> from grasscard import simulate_panel
    >>> check_raters(simulate_panel(n=200, se=[0.9, 0.9, 0.9, 0.9, 0.5], prevalence=0.5)).stand_out
    ('R5',)
    """
    read, seed = usable_ratings(ratings), checked_seed(seed)
    read._need_raters("The rater check")
    return read._once(("raters", seed), lambda: _rater_check(read, seed))


def check_chance(ratings: Ratings, seed: int) -> ChanceCheck:
    return ratings._once(("chance", seed), lambda: _chance_check(ratings, seed))


def chance_beaten(ratings: Ratings, seed: int) -> bool:
    return check_chance(ratings, seed).beaten


def _chance_check(ratings: Ratings, seed: int) -> ChanceCheck:
    p = chance_p_value(ratings._tally, seed)
    # One reverse-coded rater among three or four cancels the agreement of the others.
    if p <= CAUTION_P or not ratings.raters or not (rest := check_raters(ratings, seed=seed)._rest):
        return ChanceCheck(p, p <= CAUTION_P)
    p_of_rest = chance_p_value(rest._tally, seed)
    return ChanceCheck(p, p_of_rest <= DIVERGENT_P, p_of_rest)


def _rater_check(ratings: Ratings, seed: int) -> RaterCheck:
    test = Exchange(ratings._tally)
    p, matters = test.p_value(seed), bool(test.matters.any())
    flag = DIVERGENT if p <= DIVERGENT_P else CAUTION if p <= CAUTION_P else ALIGNED
    rest = _agreeing_rest(ratings, test, seed) if flag == DIVERGENT and matters else None
    kept = set((rest or ratings).raters)
    named = tuple(name for name in ratings.raters if name not in kept)
    gap = float(test.gaps.max())
    return RaterCheck(
        test.statistic, p, flag, gap, test.matters_from, matters, named, ratings, test, rest
    )


def _agreeing_rest(ratings: Ratings, test: Exchange, seed: int) -> Ratings | None:
    """Set the most different raters aside until the rest pass. None if that takes half of them."""
    fewest = ratings.k // 2 + 1
    rest = ratings
    while rest.k > fewest:
        progress.report("Finding who stands out", (ratings.k - rest.k) / (ratings.k - fewest))
        keep = np.ones(rest.k, np.bool_)
        keep[_next_aside(test)[: rest.k - fewest]] = False
        fewer = rest._only(keep)
        if fewer is None or fewer.k < fewest:
            return None
        rest, test = fewer, Exchange(fewer._tally)
        if not test.matters.any():
            return rest
        unsure = rest.k == 2 or test.curve_p_value > _SURELY_DIFFERENT
        if unsure and test.p_value(seed) > DIVERGENT_P:
            return rest
    return None


def _next_aside(test: Exchange) -> Ints:
    """The rater with the largest term or, in a large crowd, half of those who plainly must go."""
    order = np.argsort(-test.terms.round(9), kind="stable")
    if test.tally.k * len(test.tally.rater) <= _ONE_AT_A_TIME:
        return order[:1]
    order = order[test.matters[order]]
    needed = int((np.cumsum(test.terms[order]) < test.excess).sum())
    return order[: needed // 2 + 1]
