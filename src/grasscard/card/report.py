"""`grass_report`: from ratings to a card."""

from dataclasses import replace
from typing import Any, Unpack

from grasscard import progress
from grasscard.agreement.definitions import METRICS, specific_agreement, tau2_hat
from grasscard.agreement.icc import METHODS
from grasscard.card.card import Card
from grasscard.card.gate import checked_quality
from grasscard.card.records import Sample, Settings
from grasscard.card.rows import primary_metric, row_metrics, rows
from grasscard.errors import choice
from grasscard.intake import usable_ratings
from grasscard.randomness import checked_seed
from grasscard.raters.assignment import low_agreement
from grasscard.raters.gold import against_gold
from grasscard.raters.latent.results import checked_bootstrap
from grasscard.raters.screening import (
    ALIGNED,
    CAUTION,
    DIVERGENT,
    NOT_APPLICABLE,
    RaterCheck,
    check_chance,
    check_raters,
)
from grasscard.ratings import Ratings
from grasscard.reading import ReadOptions
from grasscard.reference.asymmetry import Asymmetry, asymmetry
from grasscard.reference.position import Study, needs_raters
from grasscard.results import Note


def grass_report(
    ratings: Any,
    *,
    axis: str = "inter",
    metric: str = "auto",
    icc_method: str = "quadrature",
    bootstrap: int = 1000,
    seed: int = 0,
    min_quality: float | None = None,
    **options: Unpack[ReadOptions],
) -> Card:
    """The GRASS Report Card (Semmel and Gidaro) for these ratings, at their own design.

    `axis="intra"` reads the columns as one rater's occasions. `metric` overrides the coefficient
    to report. `bootstrap` is the number of resamples behind each rater's intervals. `min_quality`
    fills in the card's `gate`. `gold` and the other options are those of `read_ratings`.

    >>> from grasscard import simulate_panel
    >>> card = grass_report(simulate_panel(n=200, se=[0.85] * 5, prevalence=0.3))
    >>> card.primary, card.flag, card.band.low < 0.85 < card.band.high
    ('pabak', 'aligned', True)
    """
    request = Request(axis, metric, icc_method, bootstrap, seed, min_quality)
    progress.report("Reading the ratings")
    return request.card(usable_ratings(ratings, **options))


class Request:
    """What the caller asked for, checked before any file is read."""

    def __init__(
        self,
        axis: str,
        metric: str,
        icc_method: str,
        bootstrap: int,
        seed: int,
        min_quality: float | None,
    ) -> None:
        self.axis = choice("axis", axis, ("inter", "intra"))
        self.metric = choice("metric", metric, ("auto", *METRICS))
        self.settings = Settings(
            checked_seed(seed),
            checked_bootstrap(bootstrap),
            choice("icc_method", icc_method, METHODS),
        )
        self.min_quality = None if min_quality is None else checked_quality(min_quality)

    def card(self, ratings: Ratings) -> Card:
        tally, seed = ratings._tally, self.settings.seed
        primary = primary_metric(tally, self.axis) if self.metric == "auto" else self.metric
        if needs_raters(primary):
            ratings._need_raters(primary)
        progress.report("Checking the raters")
        rater_check = None if tally.anonymous else check_raters(ratings, seed=seed)
        chance, delta = check_chance(ratings, seed), asymmetry(tally, seed)
        progress.report("Placing the coefficients")
        study = Study.of(tally)
        metrics = row_metrics(tally, self.axis, primary)
        table, notes = rows(tally, metrics, self.settings, study if chance.beaten else None)
        for name in table.keys() & delta.panel.keys():
            table[name] = replace(table[name], in_delta_hat=delta.panel[name].in_delta_hat)
        if tally.anonymous:
            notes.append(Note("anonymous"))
        flag, low = _flag(delta, rater_check), {}
        if rater_check and chance.beaten and flag != DIVERGENT:
            low = low_agreement(ratings, study.dispersion, rater_check.matters_from)
        gold = against_gold(ratings)
        if tally.gold is not None and gold is None:
            notes.append(Note("gold_unused"))
        sample = Sample(
            tally.k,
            tally.n,
            tally.pi_hat,
            tau2_hat(tally),
            tally.design.ratings,
            ratings._left_out,
            ratings.raters,
            *specific_agreement(tally),
        )
        return Card(
            axis=self.axis,
            primary=primary,
            flag=CAUTION if low else flag,
            settings=self.settings,
            input=ratings._record,
            sample=sample,
            coefficients=table,
            delta=delta,
            rater_check=rater_check,
            chance_check=chance,
            dispersion=study.dispersion,
            low_agreement=low,
            gold=gold,
            _ratings=ratings,
            _notes=(*ratings._notes, *notes, *delta.notes),
            _min_quality=self.min_quality,
        )


def _flag(delta: Asymmetry, rater_check: RaterCheck | None) -> str:
    """The worse of the two tests, but only a caution where no rater's gap matters."""
    if rater_check is None:
        return NOT_APPLICABLE
    flags = (delta.flag, rater_check.flag)
    if DIVERGENT in flags and rater_check.matters:
        return DIVERGENT
    return CAUTION if DIVERGENT in flags or CAUTION in flags else ALIGNED
