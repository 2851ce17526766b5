"""Finding where a power that rises, though not steadily, reaches a goal."""

import math
from collections.abc import Callable, Iterator
from statistics import NormalDist

from grasscard.planning.points import POINTS

_NORMAL = NormalDist()
_PERIODS_AHEAD, _FEWEST_AHEAD = 4, 24  # how far ahead a size must hold: in periods, and in subjects


def first_reaching(power: Callable[[int], float], goal: float, low: int, high: int) -> int | None:
    """A whole number from `low` to `high` that reaches the goal where the one before does not."""
    short, enough = low - 1, low
    while power(enough) < goal:
        if enough == high:
            return None
        short, enough = enough, min(enough * (2 if enough < 8 else 4), high)
    halving = False
    while enough - short > 1:
        # Power is nearly straight between its normal deviate and the root of the size.
        below, above = (_deviate(power(x)) - _deviate(goal) for x in (short, enough))
        share = 0.5 if halving or below == above else min(max(below / (below - above), 0.05), 0.95)
        guess = round((short**0.5 + share * (enough**0.5 - short**0.5)) ** 2)
        guess, before = min(max(guess, short + 1), enough - 1), enough - short
        short, enough = (guess, enough) if power(guess) < goal else (short, guess)
        halving = not halving and 2 * (enough - short) > before
    return enough


def first_lasting(
    power: Callable[[int], float], goal: float, low: int, high: int, period: float
) -> int | None:
    """The least size from which the goal stays reached.

    Power is a sawtooth. It jumps up each time that a study may hold one more dissent, about every
    `period` subjects, and sags in between. So a size counts only if the troughs ahead hold too.
    """
    if (start := first_reaching(power, goal, low, high)) is None:
        return None
    short, enough, leap = start - 1, None, 0
    while enough is None or enough - short > 1:
        trial = short + 1 + leap if enough is None else (short + enough + 1) // 2
        if trial > high:
            return None
        ahead = _troughs(power, goal, trial, enough or high + 1, period)
        failing = next((n for n in ahead if power(n) < goal), None)
        if failing is None:
            enough = trial
        else:
            short, leap = failing, 2 * leap + max(failing // 100, 2)
    return enough


def _troughs(
    power: Callable[[int], float], goal: float, first: int, stop: int, period: float
) -> Iterator[int]:
    """The sizes from `first` on where power could be short, until it is safely past the goal."""
    last = min(first + max(math.ceil(_PERIODS_AHEAD * period), _FEWEST_AHEAD), stop - 1)
    step = max(int(period / 3), 1)
    n = first
    yield n
    while n < last:
        # A tooth is no taller than the chance of one count of dissents.
        height = 1.5 * _NORMAL.pdf(_deviate(goal)) * math.sqrt(period / n)
        if power(n) > goal + height or height < 10 / POINTS:
            return
        before, n = n, min(n + step, last)
        yield n
        after = n
        while after - before > 1 and power(after) > power(before):  # close in on the jump
            yield (middle := (before + after) // 2)
            before, after = (before, middle) if power(middle) > power(before) else (middle, after)


def bisect(reached: Callable[[float], bool], short: float, enough: float, within: float) -> float:
    """A value that reaches the goal, `within` so much of one that does not."""
    while abs(enough - short) > within:
        middle = (short + enough) / 2
        short, enough = (short, middle) if reached(middle) else (middle, enough)
    return enough


def _deviate(power: float) -> float:
    return _NORMAL.inv_cdf(min(max(power, 1e-4), 1 - 1e-4))
