"""`grass_power`: from the arguments to a plan."""

import math

from grasscard.planning.power import chance_power, expected_coefficient, power_of
from grasscard.planning.question import Question, checked_aim, checked_question
from grasscard.planning.result import Plan
from grasscard.planning.solve import Solution, beyond_any_size, settled, solve
from grasscard.reference.model import yes_rate
from grasscard.results import Note

_FEW_YES = 10  # expected subjects of the rarer kind
_FEW_SUBJECTS = 20
_USUAL_RATERS, _USUAL_QUALITY, _USUAL_PREVALENCE = 3, 0.9, 0.1


def grass_power(
    metric: str = "pabak",
    *,
    q: float | None = None,
    q0: float | None = None,
    target: float | None = None,
    width: float | None = None,
    prevalence: float | None = None,
    pi_hat: float | None = None,
    k: int | None = None,
    n: int | None = None,
    power: float | None = None,
) -> Plan:
    """Plan a study under the reference model of Semmel and Gidaro.

    Set one aim: `q0` (the band of quality lies above it), `target` (`metric` reaches it) or
    `width` (the band is no wider). Then give all but one of `q` (the share of calls that each
    rater gets right), `prevalence` (or `pi_hat`, the share of ratings that are yes), `k` raters,
    `n` subjects and `power`. The one left out is solved for.

    >>> plan = grass_power(q=0.9, q0=0.8, prevalence=0.3, k=3, power=0.8)
    >>> plan.solved, plan.n
    ('n', 49)
    >>> round(grass_power("fleiss_kappa", q=0.95, target=0.45, pi_hat=0.1, k=3, n=80).power, 2)
    0.54
    """
    aim = checked_aim(metric, q0, target, width)
    return _plan(checked_question(aim, q, prevalence, pi_hat, k, n, power))


def _plan(question: Question, detours: int = 3) -> Plan:
    solution = solve(question)
    aim, answer = question.aim, solution.value
    full = question if answer is None else settled(question, answer)
    prevalence, pi_hat = full.prevalence, full.pi_hat
    if full.q is not None and full.coherent and "prevalence" not in full.unknowns:
        prevalence = full.setting(k=2, n=2).prevalence
        pi_hat = yes_rate(full.q, prevalence) if pi_hat is None else pi_hat
    setting = None if answer is None else full.setting()
    nearest = None
    if solution.obstacle and detours:
        nearest = _plan(_relaxed(question, solution.obstacle), detours - 1)
    span, chance = solution.span, setting and chance_power(setting)
    return Plan(
        metric=aim.metric,
        aim=aim.kind,
        q0=aim.value if aim.kind == "q0" else None,
        target=aim.value if aim.kind == "target" else None,
        width=aim.value if aim.kind == "width" else None,
        q=full.q,
        prevalence=span or prevalence,
        pi_hat=(yes_rate(full.q, span[0]), yes_rate(full.q, span[1])) if span else pi_hat,
        k=full.k,
        n=full.n,
        power=full.power,
        solved=question.unknown,
        feasible=answer is not None,
        achieved_power=setting and power_of(aim, setting),
        chance_power=chance,
        expected_yes=setting and setting.n * setting.prevalence,
        expected_coefficient=setting and expected_coefficient(aim.metric, *setting[:3]),
        nearest=nearest if nearest is None or nearest.feasible else nearest.nearest,
        notes=() if chance is None else _notes(question, solution, full, chance),
        _obstacle=solution.obstacle,
        _question=question,
        _answer=answer,
    )


def _relaxed(question: Question, obstacle: Note) -> Question:
    """A question close to this one that gets past the obstacle."""
    aim, found = question.aim, obstacle.fields
    sized = question.but(n=None, k=question.k or _USUAL_RATERS)
    rate = question.pi_hat if question.prevalence is None else question.prevalence
    match obstacle.code:
        case "plan_pi_hat":
            return question.but(prevalence=question.pi_hat, pi_hat=None)
        case "plan_no_raters":
            return sized
        case "plan_no_prevalence":
            return sized.but(prevalence=max(found["prevalence"], 0.01))
        case "plan_no_quality" if rate not in (0, 1):
            floor = max(question.least_quality, aim.value if aim.kind == "q0" else 0)
            return sized.but(q=max(_USUAL_QUALITY, round((1 + floor) / 2, 12)))
        case "plan_no_quality":
            return question.but(prevalence=_USUAL_PREVALENCE, pi_hat=None)
    q = question.q or _USUAL_QUALITY
    if aim.kind == "target":
        prevalence = 0.5 if rate is None else question.setting(k=2, n=2).prevalence
        expected = expected_coefficient(aim.metric, q, prevalence, sized.k or 2) or 0
        value = _round_below(expected, 1)
    else:
        value = _round_below(q, 0.5) if aim.kind == "q0" else 2 * aim.value
    if obstacle.code == "plan_only_chance" or q == 0.5 or value <= 0:
        if q == 0.5:
            return question.but(q=_USUAL_QUALITY)
        return question.but(prevalence=max(min(rate or 0, 0.9), _USUAL_PREVALENCE), pi_hat=None)
    if aim.kind == "width":
        value = max(value, 0.01)
    return question.but(aim=aim._replace(value=max(value, 0.5) if aim.kind == "q0" else value))


def _round_below(limit: float, span: float) -> float:
    """A round value under `limit`, by enough that a study of ordinary size can clear it."""
    return math.floor((limit - min(0.05 * span, limit / 2)) * 100 + 1e-9) / 100


def _notes(
    question: Question, solution: Solution, full: Question, chance: float
) -> tuple[Note, ...]:
    aim, setting = question.aim, full.setting()
    rarer = setting.n * min(setting.prevalence, 1 - setting.prevalence)
    notes = []
    if question.power is None and (limit := beyond_any_size(question)):
        notes.append(limit)
    if solution.span and solution.span[1] < 0.5:
        notes.append(Note("plan_mirrored", {"span": solution.span}))
    if aim.kind == "target" and chance < min(full.power or 0, 0.95):
        notes.append(Note("plan_chance_weak", {"chance": chance}))
    if setting.n < _FEW_SUBJECTS:
        notes.append(Note("plan_few_subjects", {"fewest": _FEW_SUBJECTS}))
    elif rarer < _FEW_YES:
        notes.append(Note("plan_few_yes", {"answer": "yes" if setting.prevalence <= 0.5 else "no"}))
    if aim.kind != "target":
        notes.append(Note("plan_flag"))
    return tuple(notes)
