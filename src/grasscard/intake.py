"""The ratings that the statistics may use.

Every figure assumes that blanks have nothing to do with the answers. A tie-breaker, who rates only
what the others dispute, breaks that: each such rating sides with someone, so it can only raise
agreement. With two readers of quality 0.85 it takes PABAK from 0.49 to 0.66.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Unpack

import numpy as np
from scipy.special import bdtrc

from grasscard.agreement.definitions import mean_disagreement
from grasscard.arrays import Bools, Ints
from grasscard.errors import InputError
from grasscard.ratings import Ratings, SubjectIndex
from grasscard.reading import ReadOptions, as_ratings
from grasscard.reference.model import quality
from grasscard.results import Note
from grasscard.tally import Tally

_BEYOND_CHANCE = 1e-5
_NEARLY_ALL = 0.9


def usable_ratings(source: Any, **options: Unpack[ReadOptions]) -> Ratings:
    """Whatever a public function accepts as `ratings`, read, and with tie-breakers left aside."""
    ratings = as_ratings(source, **options)
    if len(ratings._tally.design.size) == 1:
        return ratings
    return ratings._once("usable", lambda: _without_tie_breakers(ratings))


def _without_tie_breakers(ratings: Ratings) -> Ratings:
    aside = _tie_breakers(ratings._tally)
    if aside.any() and (found := ratings._keeping(~aside)):
        rest, merged = found
        gold = None
        if (known := ratings._tally.gold) is not None:
            gold = np.zeros((len(rest._tally.count), 2), np.int64)
            np.add.at(gold, merged[merged >= 0], known[merged >= 0])
        kept = set(rest.raters)
        names = [name for name in ratings.raters if name not in kept]
        ratings = replace(
            rest,
            _tally=replace(rest._tally, gold=gold),
            _index=ratings._index and _MergedIndex(ratings._index, merged),
            _left_out=ratings._left_out + rest._left_out,
            _notes=(*ratings._notes, Note("tie_breakers", {"raters": names})),
            _files=ratings._files,
        )
    if _extra_ratings_follow_disputes(ratings._tally):
        raise InputError(
            "Only disputed subjects have more than "
            f"{ratings._tally.design.size[0]} ratings. Tie-breaking ratings make agreement look "
            "higher than it is, and here they cannot be told from the others. Remove them, and "
            "keep each subject's first, independent ratings."
        )
    return ratings


def _tie_breakers(tally: Tally) -> Bools:
    """Raters whose subjects are nearly all disputed by the others, far beyond the usual."""
    if tally.anonymous:
        return np.zeros(tally.k, np.bool_)
    others, their_yes = tally.size[tally.pattern] - 1, tally.yes[tally.pattern] - tally.value
    disputed = tally.by_rater((their_yes > 0) & (their_yes < others))
    split = tally.split
    elsewhere = tally.count @ split - tally.by_rater(split[tally.pattern])
    suspects = (disputed >= _NEARLY_ALL * tally.rated) & (disputed + elsewhere < 0.75 * tally.n)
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
    team = np.add.reduceat(colleague[tally.rater], tally.start[:-1], dtype=np.int64) == tally.size
    alike: Bools = team & ~present & np.isin(tally.size + 1, tally.size[present])
    return alike


def _extra_ratings_follow_disputes(tally: Tally) -> bool:
    """Whether the least rated subjects are all unanimous, and the same raters' others disputed."""
    least = tally.size == tally.size[0]
    split = tally.split
    more = tally.count[~least].sum()
    if not 0 < tally.size[-1] - tally.size[0] <= 2:
        return False
    if split[least].any() or tally.count @ split < _NEARLY_ALL * more:
        return False
    in_least, in_more = (tally.by_rater(part[tally.pattern]) > 0 for part in (least, ~least))
    q = quality(mean_disagreement(tally))
    unanimous = q ** tally.size[0] + (1 - q) ** tally.size[0]
    by_chance = unanimous ** float(tally.n - more)
    return bool((in_least & in_more).any() and by_chance < 10 * _BEYOND_CHANCE)


@dataclass(frozen=True, eq=False)
class _MergedIndex:
    """The way back to the subjects, once leaving raters aside has `merged` their patterns."""

    index: SubjectIndex
    merged: Ints

    def find(self, patterns: Ints, limit: int | None) -> tuple[list[str], Ints]:
        place = np.full(self.merged.max() + 2, -1)
        place[patterns] = np.arange(len(patterns))
        order = np.argsort(place[self.merged], kind="stable")
        ids, found = self.index.find(order[place[self.merged[order]] >= 0], limit)
        return ids, self.merged[found]

    def locate(self, ids: Sequence[str]) -> tuple[Ints, Ints]:
        subject, pattern = self.index.locate(ids)
        return subject, np.append(self.merged, -1)[pattern]
