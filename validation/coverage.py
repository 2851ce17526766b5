"""Do the bands and intervals hold the truth as often as they say?"""

import numpy as np

import grasscard as gc
from grasscard.agreement.definitions import COEFFICIENTS
from grasscard.checks.screening import chance_beaten
from grasscard.core.tally import Design
from grasscard.models.icc import fit_many, point
from grasscard.models.reference.model import cell_probability, yes_rate
from grasscard.models.reference.position import Study, locate
from validation.grid import BLANK_SHARE, Cell, Graded, cells, survey

KNOWN_TO_BE_HARD = (
    Cell(2, 100, 0.9, 0.03),
    Cell(2, 100, 0.97, 0.03),
    Cell(3, 20, 0.97, 0.1),
    Cell(3, 50, 0.97, 0.03),
    Cell(14, 20, 0.995, 0.02),
    Cell(40, 20, 0.6, 0.5),
)


def band_trial(cell: Cell, rng: np.random.Generator) -> dict[str, float]:
    ratings = gc.read_ratings(cell.draw(rng))
    study, truth = Study.of(ratings.tally), cell.true_quality
    found = {}
    # The kappas, alpha and the pooled AC1 imply the same disagreement as PABAK, and so its band.
    values = {name: COEFFICIENTS[name].value(ratings.tally) for name in ("pabak", "mean_ac1")}
    if "hard" not in cell.condition:
        values["icc"] = point(ratings.tally, "1,1", "quadrature")
    for name, value in values.items():
        if value is None or (
            name == "icc" and (study.dispersion > 1 or not chance_beaten(ratings.tally, 0))
        ):
            continue
        band = locate(value, name, study).band
        where = "hard subjects" if "hard" in cell.condition else "reference model"
        found[f"Band covers, {where}: `{name}`"] = bool(band and band.low <= truth <= band.high)
    return found


def true_icc(cell: Cell) -> float:
    """What the estimator tends to as subjects are added."""
    sizes = tuple(range(2, cell.k + 1)) if "blanks" in cell.condition else (cell.k,)
    size, yes, _ = Design(sizes, (1,) * len(sizes)).outcomes()
    of_size = cell_probability(cell.k, size, 1 - BLANK_SHARE * ("blanks" in cell.condition), 1)
    chance = sum(share * cell_probability(size, yes, q, cell.prevalence) for share, q in cell.kinds)
    return float(fit_many(size, yes, 1e6 * (of_size * chance)[None], "quadrature")[0])


def interval_trial(cell: Cell, rng: np.random.Generator) -> dict[str, float]:
    ratings, rate = gc.read_ratings(cell.draw(rng)), yes_rate(cell.accuracy, cell.prevalence)
    truth = {name: one.curve(cell.disagreement, rate) for name, one in COEFFICIENTS.items()}
    intervals = {name: estimate.ci for name, estimate in gc.coefficients(ratings).items()}
    truth["icc"], intervals["icc"] = true_icc(cell), gc.icc(ratings).ci
    claim = {name: f"Coefficients covered: `{name}`" for name in intervals} | {"icc": "ICC covered"}
    return {claim[name]: ci[0] <= truth[name] <= ci[1] for name, ci in intervals.items() if ci}


def rater_trial(cell: Cell, rng: np.random.Generator) -> dict[str, float]:
    raters = gc.latent_class_fit(cell.draw(rng)).per_rater.values()
    where = "graded subjects" if isinstance(cell, Graded) else "reference model"
    if "hard" in cell.condition:
        where = "hard subjects" + ", three raters" * (cell.k == 3)
    found = {}
    for figure, name in (("se", "sensitivity"), ("sp", "specificity"), ("accuracy", "accuracy")):
        if intervals := [ci for rater in raters if (ci := getattr(rater, f"{figure}_ci"))]:
            covered = [low <= cell.accuracy <= high for low, high in intervals]
            found[f"Covered, {where}: {name}"] = np.mean(covered)
    return found


def bands(scale: float) -> str:
    return survey(band_trial, cells(136), round(100 * scale), lambda _: True)


def intervals(scale: float) -> str:
    grid = [*cells(112, lambda cell: cell.n >= 20), *KNOWN_TO_BE_HARD]
    return survey(interval_trial, grid, round(200 * scale), lambda _: True)


def raters(scale: float) -> str:
    graded = cells(22, lambda cell: cell.k > 3 and "hard" not in cell.condition)
    grid = [*cells(84, lambda cell: cell.k > 2), *(Graded(**vars(cell)) for cell in graded)]
    return survey(rater_trial, grid, round(60 * scale), lambda _: True)
