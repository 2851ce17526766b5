"""A candidate's kappa with the panel, less the panel's own, and its paired 95% interval.

Both kappas are 1 - (distance observed) / (distance by chance), and the difference is linearised.
That alone is too narrow where a kind of subject is rare or unseen: a candidate who has not yet
slipped would seem never to. So, as Agresti and Coull (1998) do for a proportion, each limit is
worked out with a made-up subject who pulls its way.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.special import stdtrit

from grasscard.core.arrays import Floats, Interval, Ints

# Made-up subjects, tuned to cover 93% from 30 subjects in validation/candidates.py. For the lower
# limit the candidate goes against a unanimous panel, and for the upper one a member dissents alone.
_CANDIDATE_SLIPS, _MEMBER_SLIPS = 1.0, 0.5
_NO_DISTANCE = 1e-12


class Kappas(NamedTuple):
    """`influence` is that of each kind of subject on `candidate - panel`."""

    candidate: float
    panel: float
    influence: Floats


@dataclass(frozen=True, eq=False)
class Trial:
    """So many `subjects` have these `votes` of the panel, and this `call` of the candidate."""

    votes: Ints
    call: Ints
    subjects: Floats
    distance: Floats

    @cached_property
    def size(self) -> Ints:
        size: Ints = self.votes.sum(axis=1)
        return size

    @cached_property
    def share(self) -> Floats:
        return self.votes / self.size[:, None]

    @cached_property
    def weight(self) -> Floats:
        weight: Floats = self.subjects / self.subjects.sum()
        return weight

    @cached_property
    def panel_shares(self) -> Floats:
        return self.weight @ self.share

    @cached_property
    def own_shares(self) -> Floats:
        return np.asarray(np.bincount(self.call, self.weight, len(self.distance)), np.float64)

    @cached_property
    def kappas(self) -> Kappas | None:
        """None if the panel gave only one answer."""
        share, call, pi = self.share, self.call, self.panel_shares
        from_panel, from_candidate = self.distance @ pi, self.distance @ self.own_shares
        if pi @ from_panel < _NO_DISTANCE:
            return None

        def kappa(observed: Floats, of_first: Floats, of_second: Floats) -> tuple[float, Floats]:
            """From each subject's distance, and its parts in the two sides of that by chance."""
            chance = self.weight @ of_first
            ratio = self.weight @ observed / chance
            return float(1 - ratio), (ratio * (of_first + of_second - chance) - observed) / chance

        apart = share @ self.distance
        within = np.einsum("sc,sc->s", apart, self.votes) / (self.size - 1)
        between = apart[np.arange(len(call)), call]
        panel, on_panel = kappa(within, share @ from_panel, share @ from_panel)
        candidate, on_candidate = kappa(between, from_panel[call], share @ from_candidate)
        return Kappas(candidate, panel, on_candidate - on_panel)

    def interval(self, worth: float, df: float) -> Interval:
        """If each subject is `worth` so many independent ones, with `df` degrees of freedom."""
        assert self.kappas
        difference, t = self.kappas.candidate - self.kappas.panel, stdtrit(max(df, 1), 0.975)
        limits = []
        for side, made_up in zip((-1, 1), self._made_up, strict=True):
            padded = Trial(
                np.vstack([self.votes, made_up.votes]),
                np.append(self.call, made_up.call),
                np.append(worth * self.subjects, made_up.subjects),
                self.distance,
            )
            assert padded.kappas
            candidate, panel, influence = padded.kappas
            error = np.sqrt(padded.weight @ influence**2 / padded.subjects.sum())
            limits.append(float(candidate - panel + side * t * error))
        return max(min(limits[0], difference), -2.0), min(max(limits[1], difference), 2.0)

    @cached_property
    def _made_up(self) -> tuple["Trial", "Trial"]:
        """For the lower and the upper limit. A slip mixes up two answers as chance does."""
        pi, k = self.panel_shares, round(float(self.weight @ self.size))
        one = np.eye(len(pi), dtype=np.int64)
        chance = np.outer(pi, pi) * (1 - one)
        right, wrong = np.nonzero(chance)
        often = chance[right, wrong] / chance.sum()
        dissent = (k - 1) * one[right] + one[wrong]
        return (
            Trial(k * one[right], wrong, _CANDIDATE_SLIPS * often, self.distance),
            Trial(dissent, right, _MEMBER_SLIPS * often, self.distance),
        )
