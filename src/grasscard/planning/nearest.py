"""When a plan is not feasible: a question close to it that gets past the obstacle."""

import math

from grasscard.core.results import Note
from grasscard.planning.power import expected_coefficient
from grasscard.planning.question import Question

_USUAL_RATERS, _USUAL_QUALITY, _USUAL_PREVALENCE = 3, 0.9, 0.1
_NEARLY_GUESSING = 0.6


def relaxed(question: Question, obstacle: Note) -> Question:
    """Prefer more subjects, then a lower aim, and only then other raters or other subjects."""
    aim = question.aim
    sized = question.but(n=None, k=question.k or _USUAL_RATERS)
    match obstacle.code:
        case "plan_pi_hat":
            return question.but(prevalence=question.pi_hat, pi_hat=None)
        case "plan_no_raters":
            return sized
        case "plan_no_prevalence":
            return sized.but(prevalence=max(obstacle.fields["prevalence"], 0.01))
        case "plan_no_quality" if {question.prevalence, question.pi_hat}.isdisjoint({0, 1}):
            floor = max(question.least_quality, aim.value if aim.kind == "q0" else 0)
            return sized.but(q=max(_USUAL_QUALITY, round((1 + floor) / 2, 12)))
        case "plan_quality_short" | "plan_target_high" | "plan_too_many":
            if (value := _easier_value(question)) and value != aim.value:
                return question.but(aim=aim._replace(value=value))
    if question.q is not None and question.q < _NEARLY_GUESSING:
        return question.but(q=_USUAL_QUALITY)
    return question.but(prevalence=_USUAL_PREVALENCE, pi_hat=None)


def _easier_value(question: Question) -> float | None:
    """A round value of the aim that a study of ordinary size can meet."""
    (metric, kind, value), q = question.aim, question.q or _USUAL_QUALITY
    if kind == "width":
        return max(value, 0.01)
    if kind == "q0":
        return min(max(_rounded_down(q - 0.025), 0.5), value) if q > 0.5 else None
    limit = expected_coefficient(metric, q, question.setting(k=2, n=2).prevalence, question.k or 2)
    return limit and min(_rounded_down(max(limit - 0.05, limit / 2)), value)


def _rounded_down(value: float) -> float:
    return math.floor(value * 100 + 1e-9) / 100
