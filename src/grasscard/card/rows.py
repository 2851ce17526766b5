"""Which coefficients a card shows, which one to report, and where each stands."""

from collections.abc import Sequence
from dataclasses import replace

from grasscard.agreement.categories import kappa_name
from grasscard.agreement.definitions import COEFFICIENTS, ICC_FORMS
from grasscard.agreement.estimates import Estimate, estimates, undefined_notes
from grasscard.card.records import Axis, Row, Settings
from grasscard.core.results import Note
from grasscard.core.tally import Tally
from grasscard.models import icc
from grasscard.models.reference.position import Study, locate


def _ac1(tally: Tally) -> str:
    return "mean_ac1" if tally.scale.binary and not tally.anonymous else "gwet_ac1"


def primary_metric(tally: Tally, axis: Axis) -> str:
    if not tally.scale.binary:  # PABAK and AC1 move with the number of categories, used or not
        return kappa_name(tally)
    if axis == "intra":
        return "icc"
    rarer = round(min(tally.pi_hat, 1 - tally.pi_hat), 12)
    return _ac1(tally) if rarer < (0.20 if tally.k == 2 else 0.15) else "pabak"


def row_metrics(tally: Tally, axis: Axis, primary: str) -> list[str]:
    usual = ["pabak", _ac1(tally), kappa_name(tally)]
    if not tally.scale.binary:
        usual.append("krippendorff_a")
    elif tally.k > 2 or axis == "intra":
        usual.append("icc")
    return usual if primary in usual else [*usual, primary]


def rows(
    tally: Tally, metrics: Sequence[str], settings: Settings, study: Study | None
) -> tuple[dict[str, Row], list[Note]]:
    """The coefficients and their notes, placed on the surface if there is a `study` to place."""
    found = estimates(tally, [name for name in metrics if name in COEFFICIENTS], settings.seed)
    notes = undefined_notes(tally, found)
    for name in metrics:
        if name in ICC_FORMS:
            fit = icc.estimate(tally, ICC_FORMS[name], settings.icc_method, settings.seed)
            found[name] = Estimate(fit.observed, fit.ci)
            notes += fit.notes
    table = {name: Row(*found[name]) for name in metrics}
    for name, row in table.items():
        if study and row.observed is not None:
            at = locate(row.observed, name, study, icc_method=settings.icc_method)
            table[name] = replace(
                row,
                q_hat=at.q_hat,
                q_hat_stderr=at.q_hat_stderr,
                percentile=at.percentile,
                band=at.band,
                clamped=at.clamped,
                _position=at,
            )
            notes += at.notes
    return table, notes
