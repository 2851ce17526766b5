"""Solving a planning question for its unknown."""

from dataclasses import dataclass

from grasscard.arrays import Floats


@dataclass(frozen=True)
class Option:
    """`k` raters need `n` subjects, which takes so many `ratings`. None if no size will do."""

    k: int
    n: int | None
    ratings: int | None


@dataclass(frozen=True, eq=False)
class Curve:
    """The `power` at each `x`, rising, of the quantity `name`: n, k, q or prevalence."""

    name: str
    x: Floats
    power: Floats
