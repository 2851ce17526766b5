"""Which of many studies have a band that meets the aim.

A closed-form band ranks the studies. The card's own sweep then corrects it at the few totals of
disagreement where the verdict turns.
"""

from typing import Any

import numpy as np

from grasscard.arrays import Bools, Floats
from grasscard.planning import icc
from grasscard.planning.points import POINTS
from grasscard.planning.question import Aim
from grasscard.planning.studies import Studies
from grasscard.raters.proportions import Z95
from grasscard.reference.model import cell_probability, disagreement, quality, split
from grasscard.reference.sweep import sweep
from grasscard.tally import Design

_ONE_SIDED_5 = 1.6448536269514722
_MOST_SWEEPS = 10
_NOTICEABLE = 0.003 * POINTS  # studies


def band_meets(aim: Aim, studies: Studies, banded: Bools) -> Bools:
    """`banded` are the studies whose card shows a band. No other can meet the aim."""
    if not banded.any():
        return banded
    design = Design.complete(studies.k, studies.n)
    d, widening = studies.d, _dispersion(studies)
    ordinary = widening == 1
    if aim.metric == "icc":  # with hard subjects the card reads PABAK's band in its place
        implied, ratio = icc.reading(studies, banded)
        d, widening = np.where(ordinary, implied, d), np.where(ordinary, ratio, widening)
    elif aim.metric == "mean_ac1":
        d = (1 - studies.coefficient(aim.metric)) * (1 - split(studies.pi_hat))
    step = _step(design)
    totals, kind = np.unique(np.rint(d / step), return_inverse=True)
    totals *= step
    rough = _spare(aim, *_rough_band(design, totals[kind], widening))
    # What one more dissenting rating does to a band is about how far off the rough one can be.
    dissent = 2 / design.ratings
    usual = float(np.median(widening))
    here, beyond = (_spare(aim, *_rough_band(design, totals + x, usual)) for x in (0, dissent))
    doubt = (np.abs(beyond - here) * (0.5 + 5 / (totals / dissent + 1)))[kind] + 1e-100

    errors: dict[int, float] = {}
    spare, moved = rough, True
    for _ in range(_MOST_SWEEPS):
        open_ = banded & ordinary & ~np.isin(kind, list(errors))
        weight = np.bincount(kind, open_ * np.maximum(1 - np.abs(spare) / doubt, 0) ** 3)
        if weight.max() > _NOTICEABLE:
            next_ = int(weight.argmax())
        elif moved and open_.any():
            next_ = int(kind[np.where(open_, np.abs(spare), np.inf).argmin()])
        else:
            break
        total, factor = float(totals[next_]), float(np.median(widening[open_ & (kind == next_)]))
        band = sweep(design, round(total, 14), factor, False).band
        exact = _spare(aim, band.low, band.high) if band else -1.0
        errors[next_] = exact - _spare(aim, *_rough_band(design, total, factor))
        known = sorted(errors)
        before = spare > 0
        spare = rough + np.interp(totals, totals[known], [errors[i] for i in known])[kind]
        moved = bool((banded & (before != (spare > 0))).sum() > _NOTICEABLE)
    return banded & (spare > 0)


def _spare(aim: Aim, low: Any, high: Any) -> Any:
    """By how much a band meets the aim."""
    return low - aim.value - 1e-12 if aim.kind == "q0" else aim.value - (high - low)


def _step(design: Design) -> float:
    """The least difference between two values of d."""
    (k,) = design.size
    return (1 + k % 2) * 2 / (design.ratings * (k - 1))


def _rough_band(design: Design, d: Any, widening: Any) -> tuple[Any, Any]:
    """Wilson's limits for e = e(q), whose variance is (a e - b e^2) / n, as qualities."""
    (k,) = design.size
    scale = Z95**2 * widening / design.n
    a, b = scale * 2 / k, scale * (4 * k - 6) / (k * (k - 1))

    def end(side: int) -> Any:
        edge = np.clip(d + side * _step(design) / 2, 0, 1)
        reach = np.sqrt(np.maximum(a * a / 4 + edge * (a - b * edge), 0))
        return quality((edge + a / 2 + side * reach) / (1 + b))

    return end(1), end(-1)


def _dispersion(studies: Studies) -> Floats:
    """The card's dispersion: above 1 in the few studies whose subjects look hard by chance."""
    k, n, d = studies.k, studies.n, studies.d
    if k <= 3 or not d.any():
        return np.ones(POINTS)
    nodes = np.unique(d[d > 0])
    nodes = nodes if len(nodes) <= 64 else np.geomspace(nodes[0], nodes[-1], 64)
    q, yes = quality(nodes)[:, None], np.arange(k + 1)
    away = disagreement(k, yes) - split(q)
    squared = cell_probability(k, yes, q, 0.5) * away * away
    second, third, fourth = ((squared * x).sum(axis=1) for x in (1, away, away * away))
    error = np.sqrt(np.maximum(fourth - second**2 - third**2 / second, 0) / n)
    seen = disagreement(k, studies.yes) ** 2 @ studies.counts / n - d * d
    found = seen > np.interp(d, nodes, second * (1 + 1e-9) + _ONE_SIDED_5 * error)
    return np.where(found, seen / np.interp(d, nodes, second), 1.0)
