"""Two raters identify no sensitivity or specificity, but they do bound them."""

from dataclasses import dataclass

import numpy as np

from grasscard.core.arrays import Interval
from grasscard.core.proportions import lower_limit
from grasscard.core.tally import Tally

Table = tuple[tuple[int, ...], ...]


@dataclass(frozen=True)
class Bounds:
    """Hui and Walter's (1980) bounds and, where chance is beaten, sharper floors.

    A rater who errs independently says yes to a true yes at least as often as to the other rater's
    yes. Each floor has its one-sided 95% `limit`.
    """

    se_bounds: Interval
    sp_bounds: Interval
    se_floor: float | None = None
    se_floor_limit: float | None = None
    sp_floor: float | None = None
    sp_floor_limit: float | None = None


def two_by_two(tally: Tally) -> Table:
    """Subjects by the first rater's answer (rows) and the second's, in the scale's order.

    For yes and no: [[both no, only the second yes], [only the first yes, both yes]].
    """
    table = np.zeros((len(tally.scale),) * 2, np.int64)
    first, second = tally.value.reshape(-1, 2).T[tally.shown]
    table[first, second] = tally.count
    return tuple(map(tuple, table.tolist()))


def bounds(tally: Tally, chance_beaten: bool) -> dict[str, Bounds]:
    (neither, only_second), (only_first, both) = two_by_two(tally)

    def of_rater(alone: int, missed: int) -> Bounds:
        rate = (both + alone) / tally.n
        floors = [
            figure
            for agreed, not_agreed in ((both, missed), (neither, alone))
            if chance_beaten
            for figure in (agreed / (agreed + not_agreed), lower_limit(agreed, agreed + not_agreed))
        ]
        return Bounds((rate, 1.0), (1 - rate, 1.0), *floors)

    first, second = tally.raters
    return {first: of_rater(only_first, only_second), second: of_rater(only_second, only_first)}
