"""Solving a planning question for its unknown."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.special import expit

from grasscard.agreement.definitions import COEFFICIENTS, split
from grasscard.core.arrays import Floats, Interval
from grasscard.core.results import Note
from grasscard.models.reference.model import yes_rate
from grasscard.planning.power import chance_power, expected_coefficient, power_of
from grasscard.planning.question import MOST_PLANNED_RATERS, MOST_PLANNED_SUBJECTS, Question
from grasscard.planning.search import bisect, first_lasting, first_reaching

_RAREST = -23.0  # a logit: no study in range would expect one such subject


@dataclass(frozen=True)
class Option:
    """`k` raters need `n` subjects, which takes so many `ratings`. None if no size will do."""

    k: int
    n: int | None
    ratings: int | None


@dataclass(frozen=True, eq=False)
class Curve:
    """The `power` at each `x`, ascending, of the quantity `name`: n, k, q or prevalence."""

    name: str
    x: Floats
    power: Floats


class Solution(NamedTuple):
    """The unknown's `value`, or the `obstacle` to it. A prevalence is one end of its `span`."""

    value: float | None = None
    obstacle: Note | None = None
    span: Interval | None = None


def solve(question: Question) -> Solution:
    if not question.coherent:
        return Solution(obstacle=Note("plan_pi_hat", {"q": question.q, "pi_hat": question.pi_hat}))
    if question.power is None:
        return Solution(power_of(question.aim, question.setting()))
    if limit := beyond_any_size(question):
        return Solution(obstacle=limit)
    solver = {"n": _subjects, "k": _raters, "q": _quality, "prevalence": _prevalence}
    return solver[question.unknown](question, question.power)


def beyond_any_size(question: Question) -> Note | None:
    """Why more subjects would not bring the aim closer, if the givens show that they would not."""
    (metric, kind, value), q = question.aim, question.q
    if q is None:
        return None
    if kind == "q0" and q <= value:
        return Note("plan_quality_short", {"q": q, "q0": value})
    if question.unknown == "prevalence":
        return None
    prevalence = question.setting(k=2, n=2).prevalence
    if kind != "target":
        chance = q == 0.5 or min(prevalence, 1 - prevalence) < 1e-12
        return Note("plan_only_chance", {"q": q}) if chance else None
    if question.k is None and metric == "icc":  # the expected ICC moves with the raters
        return None
    expected = expected_coefficient(metric, q, prevalence, question.k or 2)
    if expected is None or (expected < value + 1e-9 and q < 1):
        found = {"metric": metric, "target": value, "expected": expected}
        return Note("plan_target_high", found | {"needed": _quality_settling_above(question, q)})
    return None


def _quality_settling_above(question: Question, short: float) -> float | None:
    """The quality from which the coefficient of a large study is above the target."""

    def above(q: float) -> bool:
        setting = question.setting(q=q, k=question.k or 2, n=2)
        return (expected_coefficient(question.aim.metric, *setting[:3]) or 0) > question.aim.value

    return bisect(above, short, 1.0, 1e-10) if above(1.0) else None


def power_along(question: Question, name: str) -> Callable[[float], float]:
    return lambda x: power_of(question.aim, question.setting(**{name: x}))


def _subjects(question: Question, goal: float) -> Solution:
    power, period = power_along(question, "n"), _sawtooth_period(question)
    if n := first_lasting(power, goal, 2, MOST_PLANNED_SUBJECTS, period):
        return Solution(n)
    return Solution(obstacle=Note("plan_too_many", {"most": MOST_PLANNED_SUBJECTS}))


def _sawtooth_period(question: Question) -> float:
    """About how many subjects it takes for the aim to allow one more dissenting rating."""
    (metric, kind, value), (q, prevalence, k, _) = question.aim, question.setting(n=2)
    allowed = split(value if kind == "q0" else q)
    if kind == "target" and metric in COEFFICIENTS:
        allowed = COEFFICIENTS[metric].implied_disagreement(value, yes_rate(q, prevalence))
    return 2 / (k * allowed) if q < 1 else 1.0


def _raters(question: Question, goal: float) -> Solution:
    power = power_along(question, "k")
    # No number of raters can beat chance in a study that holds no subject of the rarer kind.
    ceiling = chance_power(question.setting(k=MOST_PLANNED_RATERS))
    if question.aim.kind != "target" and ceiling < goal:
        return Solution(obstacle=Note("plan_no_raters", {"n": question.n, "best": ceiling}))
    few = range(2, 9)  # tried one by one, since a further rater can cost a little power
    k = next((k for k in few if power(k) >= goal), None)
    k = k or first_reaching(power, goal, few[-1], MOST_PLANNED_RATERS)
    if k is None:
        best = max(map(power, [*few, MOST_PLANNED_RATERS]))
        return Solution(obstacle=Note("plan_no_raters", {"n": question.n, "best": best}))
    return Solution(k)


def _quality(question: Question, goal: float) -> Solution:
    """Sought through the log of the error rate, which has digits to spare near quality 1."""
    power, least = power_along(question, "q"), question.least_quality

    def at(x: float) -> float:
        return 1 - (1 - least) * float(np.exp(x))

    if power(1.0) < goal:
        return Solution(obstacle=Note("plan_no_quality", {"best": power(1.0)}))
    if power(least) >= goal:
        return Solution(least)
    return Solution(at(bisect(lambda x: power(at(x)) >= goal, 0, -40, _precision(question))))


def _prevalence(question: Question, goal: float) -> Solution:
    """Yes and no play the same part, so the search runs up to one half, on the logit scale."""
    along = power_along(question, "prevalence")

    def power(x: float) -> float:
        return along(float(expit(x)))

    scan = [0, -0.5, -1, -1.5, -2, -3, -4, -6, -9, _RAREST]
    first = next((i for i, x in enumerate(scan) if power(x) >= goal), None)
    if first is None:
        best = max(scan, key=lambda x: round(power(x), 2))
        found = {"best": power(best), "prevalence": float(expit(best))}
        return Solution(obstacle=Note("plan_no_prevalence", found))
    past = next((i for i in range(first, len(scan)) if power(scan[i]) < goal), None)

    def end(short: int, enough: int) -> float:
        x = bisect(lambda x: power(x) >= goal, scan[short], scan[enough], _precision(question))
        return float(expit(x))

    low = 0.0 if past is None else end(past, past - 1)
    high = end(first - 1, first) if first else 1 - low
    return Solution(low or min(high, 0.5), span=(low, high))


def _precision(question: Question) -> float:
    return 0.02 / float(np.sqrt((question.n or 1) * (question.k or 1)))


def settled(question: Question, answer: float) -> Question:
    """The question with its answer written in."""
    return question.but(**{question.unknown: answer})


def trade(question: Question, answer: float) -> tuple[Option, ...]:
    """The subjects needed by one rater fewer, by as many, and by more."""
    full = settled(question, answer)
    assert full.k is not None
    assert full.power is not None
    if not 0.5 <= full.power <= 0.999 and question.power is None:
        return ()
    near = (1, 2, 3) if full.k == 2 else (-1, 1, full.k) if full.k < 10 else (-full.k // 2, full.k)
    options = []
    for k in sorted({min(full.k + more, MOST_PLANNED_RATERS) for more in (0, *near)}):
        # A whole number of raters overshoots the power, so fewer subjects may do.
        n = (
            full.n
            if k == full.k and question.unknown != "k"
            else solve(full.but(k=k, n=None)).value
        )
        options.append(Option(k, None, None) if n is None else Option(k, int(n), k * int(n)))
    return tuple(options)


def curve(question: Question, answer: float | None) -> Curve:
    name, centre = ("n", question.n) if question.power is None else (question.unknown, answer)
    x = _around(question, name, centre)
    x = np.unique(x if centre is None else np.append(x, centre))
    power = power_along(question, name)
    at = np.minimum(x, 1 - x).round(15) if name == "prevalence" else x
    return Curve(name, x, np.array([power(value) for value in at.tolist()]))


def _around(question: Question, name: str, centre: float | None) -> Floats:
    """Values of the quantity `name` over which the power rises, given its answer if it has one."""
    if name == "n":
        return np.rint(np.linspace(2, np.clip(2 * (centre or 500), 20, MOST_PLANNED_SUBJECTS), 41))
    if name == "k":
        return np.rint(np.linspace(2, np.clip(2 * (centre or 10), 10, MOST_PLANNED_RATERS), 21))
    if name == "prevalence":
        rare = np.append(np.linspace(0, 0.5, 21), (centre or 0.01) * 2 ** np.arange(-3, 2, 0.5))
        return np.append(rare[rare <= 0.5], 1 - rare[rare < 0.5])
    if centre is None:
        return np.linspace(question.least_quality, 1, 41)
    ratings = question.setting(q=centre).k * question.setting(q=centre).n
    arm = 6 * np.sqrt((1 - centre + 1 / ratings) / ratings) / max(2 * centre - 1, 0.1)
    return np.linspace(max(centre - arm, question.least_quality), min(centre + arm, 1), 41)
