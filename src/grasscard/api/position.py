"""`position_on_surface`: place a coefficient, from ratings or from a published number."""

from dataclasses import replace
from typing import Any

import numpy as np

from grasscard.agreement.definitions import (
    COEFFICIENTS,
    ICC_FORMS,
    checked_metric,
    needs_raters,
    split,
)
from grasscard.api.reading import need_raters, usable_ratings
from grasscard.checks.screening import chance_beaten
from grasscard.core.errors import InputError, choice, number, whole
from grasscard.core.results import Note
from grasscard.core.tally import MOST_SUBJECTS, Design
from grasscard.data.ratings import Ratings
from grasscard.models import icc
from grasscard.models.reference.position import MOST_RATINGS_OF_A_SUBJECT, Position, Study, locate


def position_on_surface(
    observed: float | None = None,
    metric: str = "pabak",
    *,
    pi_hat: float | None = None,
    k: int | None = None,
    n: int | None = None,
    ratings: Any = None,
    dispersion: float | None = None,
    method: str = "exact",
    draws: Any = None,
    reference: str = "fitted",
    profile: tuple[float, float] | None = None,
    icc_method: str = "quadrature",
) -> Position:
    """Place a coefficient, from `ratings` or from a published number (Semmel and Gidaro).

    What is not passed is derived from `ratings`; what is passed wins. `method="delta"` uses a
    normal curve. `draws`, values of the coefficient from your own simulation, gives their plain
    percentile. For an ICC, `reference="oracle"` reads the quality from `profile=(mu, tau2)`.

    >>> found = position_on_surface(0.156, "pabak", pi_hat=0.304, k=5, n=200)
    >>> round(found.percentile, 1), round(found.band.low, 3), round(found.band.high, 3)
    (33.6, 0.658, 0.733)
    """
    metric = checked_metric(metric)
    method = choice("method", method, ("exact", "delta"))
    icc_method = choice("icc_method", icc_method, icc.METHODS)
    profile = _checked_profile(metric, reference, profile)
    read = None if ratings is None else usable_ratings(ratings)
    if read is None:
        given = {"the observed value": observed, "pi_hat": pi_hat, "k": k, "n": n}
        if lacking := [name for name, value in given.items() if value is None]:
            raise InputError(f"Give ratings=, or else also {', '.join(lacking)}.")
    study = _study(read, pi_hat, k, n, dispersion)
    if observed is not None:
        observed = number(metric, observed, 0 if metric in ICC_FORMS else -1, 1)
        if study.pi_hat in (0, 1) and not (observed == 1 and _has_scale(metric, study)):
            raise InputError(
                f"pi_hat = {study.pi_hat:g} means that all ratings are the same, which cannot "
                f"give {metric} = {observed:g}. pi_hat is the share of ratings that are yes."
            )
    elif read is not None:
        observed = _observed(read, metric, icc_method)
    found = locate(observed, metric, study, method, icc_method, profile)
    notes = (*(read.notes if read else ()), *found.notes, *_doubts(found, read))
    if draws is None:
        return replace(found, notes=notes)
    rank = _percentile_among(draws, observed)
    return replace(found, notes=notes, percentile=rank, band=None, method="draws", _sweep=None)


def _has_scale(metric: str, study: Study) -> bool:
    return metric in COEFFICIENTS and COEFFICIENTS[metric].scale(study.pi_hat, np.inf) > 0


def _study(read: Ratings | None, pi_hat: Any, k: Any, n: Any, dispersion: Any) -> Study:
    given: dict[str, Any] = {}
    if pi_hat is not None:
        given["pi_hat"] = number("pi_hat, the share of ratings that are yes,", pi_hat, 0, 1)
    if dispersion is not None:
        given["dispersion"] = number("dispersion", dispersion, 1, 10_000)
    if k is not None:
        k = whole("k, the number of raters,", k, 2, MOST_RATINGS_OF_A_SUBJECT)
    if n is not None:
        n = whole("n, the number of subjects,", n, 1, MOST_SUBJECTS)
    if read is None:
        return Study(Design.complete(k, n), k, **given)
    study = Study.of(read.tally)
    if k not in (None, read.k) or n not in (None, read.n):
        k = k or round(study.design.ratings / read.n)
        given |= {"design": Design.complete(k, n or read.n), "k": k, "tally": None}
    if given.get("pi_hat", read.pi_hat) != read.pi_hat:
        given["tally"] = None
    return replace(study, **given)


def _observed(read: Ratings, metric: str, icc_method: str) -> float | None:
    if needs_raters(metric):
        need_raters(read, metric)
    if metric in ICC_FORMS:
        return icc.point(read.tally, ICC_FORMS[metric], icc_method)
    return COEFFICIENTS[metric].value(read.tally)


def _doubts(found: Position, read: Ratings | None) -> list[Note]:
    """Reasons not to take the position at face value."""
    if read is not None:
        return [] if chance_beaten(read.tally, 0) else [Note("chance_not_beaten")]
    if found.q_hat is None:
        return []
    by_chance, k = split(found.pi_hat), found.k
    kappa = 1 - split(found.q_hat) / by_chance if by_chance else 0.0
    if kappa < -1 / (k - 1) - 0.05:
        return [Note("pi_hat_does_not_fit", {"pi_hat": found.pi_hat})]
    # Among raters who guess, kappa has a standard error near 1 / sqrt(pairs of ratings).
    beaten = kappa * np.sqrt(found.n * k * (k - 1) / 2) > 1.645
    return [] if beaten else [Note("chance_in_doubt", {"kappa": kappa})]


def _checked_profile(metric: str, reference: str, profile: Any) -> tuple[float, float] | None:
    if choice("reference", reference, ("fitted", "oracle")) == "fitted":
        if profile is not None:
            raise InputError('profile= is used only with reference="oracle".')
        return None
    if metric not in ICC_FORMS:
        raise InputError(f'reference="oracle" applies to the ICC only, not to {metric}.')
    if np.shape(profile) != (2,):
        raise InputError('reference="oracle" needs profile=(mu, tau2), on the logit scale.')
    return number("mu", profile[0], -50, 50), number("tau2", profile[1], 0, 10_000, ends=False)


def _percentile_among(draws: Any, observed: float | None) -> float | None:
    try:
        values = np.asarray(draws, np.float64)
    except (TypeError, ValueError):
        values = np.empty(0)
    if values.ndim != 1 or not len(values) or not np.isfinite(values).all():
        raise InputError("draws must be a list of finite values of the coefficient.")
    return None if observed is None else float(100 * np.mean(values <= observed + 1e-12))
