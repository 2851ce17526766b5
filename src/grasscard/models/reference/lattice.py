"""The totals of disagreement, sum(d_i), that a design can produce."""

from fractions import Fraction
from functools import lru_cache
from math import ceil, floor, gcd, lcm, log2
from typing import NamedTuple

import numpy as np

from grasscard.agreement.definitions import disagreement
from grasscard.core.tally import Design
from grasscard.models.reference.model import disagreement_variance, quality

_LONGEST_LATTICE = 16384  # steps up to the observed total; the exact tails cost a point for each
# The saddlepoint is as good as exact with this many split subjects, given that enough of them are
# of other sizes to fill in the commonest size's steps, or that those steps are small.
_SMOOTH_FROM = 100
_MIXED_FROM = 12  # split subjects of another size
_FINE_FROM = 40  # steps in a standard deviation
_MOST_ROUNDED = 30  # split subjects whose d_i may be rounded to a coarser lattice


class Lattice(NamedTuple):
    """Totals in `steps` a unit. Those from `first` to `last` count as equal to the observed.

    `coarse` is set where the steps can be felt, so that no smooth curve will do.
    """

    steps: float
    first: int
    last: int
    coarse: bool


def largest_total(design: Design) -> float:
    return float(sum(count * disagreement(size, size // 2) for size, count in design.groups))


@lru_cache(maxsize=16)  # a card's coefficients mostly share one total
def place(design: Design, total: float) -> Lattice:
    """Move `total` to the nearest that the design can produce.

    The sizes are taken in, commonest first, while their common lattice stays short.
    """
    total = min(max(total, 0.0), largest_total(design))
    q = quality(total / design.n)
    groups = sorted(design.groups, key=lambda group: -group[1])
    extent = max(total, 1 / design.size[-1])
    kept: list[int] = []
    splits = [count * (1 - q**size - (1 - q) ** size) for size, count in groups]
    off_lattice = 0.0
    for (size, _), split in zip(groups, splits, strict=True):
        if lattice_steps((*kept, size)) <= _LONGEST_LATTICE / extent:
            kept.append(size)
        else:
            off_lattice += split + 1e-9
    spread = design.n * np.sqrt(disagreement_variance(design, q))
    mixed = sum(splits) > _SMOOTH_FROM and max(min(splits), off_lattice) > _MIXED_FROM
    fine = (
        design.n >= 5
        and design.ratings * (1 - q) > 2 * _SMOOTH_FROM
        and spread * lattice_steps((groups[0][0],)) > _FINE_FROM
    )
    if mixed or fine or total > _LONGEST_LATTICE or off_lattice > _MOST_ROUNDED:
        steps = float(min(lattice_steps(design.size), Fraction(2**44 / extent)))
        return Lattice(steps, _nearest(total * steps), _nearest(total * steps), False)
    steps, slack = float(lattice_steps(tuple(kept) or (2,))), 0
    if off_lattice:
        steps *= 2 ** max(floor(log2(_LONGEST_LATTICE / (steps * extent))), 0)
        slack = min(ceil(off_lattice / 2), 1 if sum(splits) > _SMOOTH_FROM else 4)
    index = _attainable(design, steps, total * steps)
    slack = slack if index else 0
    return Lattice(steps, index - slack, index + slack, True)


def _attainable(design: Design, steps: float, target: float) -> int:
    """The nearest total that the design can produce. Bit t of `possible` is set if t can be."""
    limit = (1 << (2 * ceil(target) + 2)) - 1
    possible = 1
    for size, count in design.groups:
        units = {round(disagreement(size, r) * steps) for r in range(1, size // 2 + 1)}
        shifts = [unit for unit in units if unit <= 2 * target + 1]
        for _ in range(count):
            wider = possible
            for shift in shifts:
                wider |= possible << shift
            if wider & limit == possible:
                break
            possible = wider & limit
    whole = floor(target)
    below = (possible & ((2 << whole) - 1)).bit_length() - 1
    higher = possible >> (whole + 1)
    above = whole + (higher & -higher).bit_length()
    return above if higher and above - target < target - below - 1e-6 else below


@lru_cache(maxsize=16)
def lattice_steps(sizes: tuple[int, ...]) -> Fraction:
    """The fewest steps a unit that put the d_i of all these sizes on one lattice."""
    # r (k - r) is always a multiple of the divisor that it has in common at r = 1 and r = 2.
    each = [Fraction(k * (k - 1) // 2, gcd(k - 1, 2 * (k - 2))) for k in sizes]
    return Fraction(lcm(*(one.numerator for one in each)), gcd(*(one.denominator for one in each)))


def _nearest(value: float) -> int:
    """Rounding with halves going down, however the last digits fell."""
    return ceil(value - 0.5 - 1e-6)
