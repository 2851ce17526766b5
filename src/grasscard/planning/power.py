"""The power of one design: the share of its studies that meet the aim."""

from functools import lru_cache

from grasscard.agreement.definitions import COEFFICIENTS, split
from grasscard.core.results import defined
from grasscard.core.tally import Design
from grasscard.models.reference.icc_curve import expected_icc
from grasscard.models.reference.model import yes_rate
from grasscard.planning import icc
from grasscard.planning.bands import band_meets
from grasscard.planning.chance import beats_chance
from grasscard.planning.question import Aim, Setting
from grasscard.planning.studies import Studies


@lru_cache(maxsize=4096)
def power_of(aim: Aim, setting: Setting) -> float:
    studies = Studies(setting)
    if aim.kind != "target":
        return float(band_meets(aim, studies, beats_chance(studies)).mean())
    values = icc.fitted(studies) if aim.metric == "icc" else studies.coefficient(aim.metric)
    return float((values >= aim.value - 1e-12).mean())


def chance_power(setting: Setting) -> float:
    return float(beats_chance(Studies(setting)).mean())


def expected_coefficient(metric: str, q: float, prevalence: float, k: int) -> float | None:
    """What the coefficient settles at in a large study. None where it is undefined."""
    if metric == "icc":
        return defined(float(expected_icc(q, prevalence, Design.complete(k, 1), icc.METHOD)))
    scale = COEFFICIENTS[metric].scale(yes_rate(q, prevalence), float("inf"))
    return float(1 - split(q) / scale) if scale > 0 else None
