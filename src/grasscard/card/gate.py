"""The gate for pipelines: pass only when the data show the quality that was asked for."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from grasscard.checks.screening import DIVERGENT
from grasscard.core.errors import number
from grasscard.core.results import Note

if TYPE_CHECKING:
    from grasscard.card.card import Card


@dataclass(frozen=True)
class Gate:
    min_quality: float
    passed: bool
    _why: Note

    @property
    def reason(self) -> str:
        return self._why.message

    def to_dict(self) -> dict[str, Any]:
        return {"min_quality": self.min_quality, "passed": self.passed, "reason": self.reason}

    def __bool__(self) -> bool:
        return self.passed


def checked_quality(q: object) -> float:
    return number("The minimum quality, a share of right calls such as 0.85,", q, 0, 1)


def judge(card: "Card", q: float) -> Gate:
    def by_limit(code: str, limit: float, **fields: Any) -> Gate:
        return Gate(q, limit >= q, Note(code, {"limit": limit, "q": q, **fields}))

    if card.gold:
        if card.gold.sample == "less_disputed":
            return Gate(q, False, Note("gate_easy_gold"))
        harder = card.gold.sample == "more_disputed"
        return by_limit("gate_gold", card.gold.accuracy_ci[0], n=card.gold.n, harder=harder)
    if not card.chance_check.beaten:
        return Gate(q, False, Note("gate_chance"))
    if card.linked_raters:
        return Gate(q, False, Note("gate_linked", {"groups": card.linked_raters}))
    if card.rater_check and DIVERGENT in (card.delta.flag, card.rater_check.flag):
        limits = _lower_limits(card)
        known = {name: limit for name, limit in limits.items() if limit is not None}
        short = sorted((name for name in known if known[name] < q), key=known.__getitem__)
        unknown = [name for name in limits if name not in known]
        if unknown and not short:
            return Gate(q, False, Note("gate_unknown", {"raters": unknown}))
        lowest = min(known, key=known.__getitem__)
        code = "gate_floors" if card.table else "gate_raters"
        return by_limit(code, known[lowest], rater=lowest, short=short)
    if card.band is None:
        return Gate(q, False, Note("gate_no_band"))
    if low := card.low_agreement:
        lowest = min(low, key=lambda name: low[name].quality_low)
        return by_limit("gate_team", min(low[lowest].quality_low, card.band.low), rater=lowest)
    return by_limit("gate_band", card.band.low, hard=card.dispersion > 1)


def _lower_limits(card: "Card") -> dict[str, float | None]:
    """Each rater's lower accuracy limit. Accuracy lies between sensitivity and specificity."""
    if card.table:
        return {
            name: min(rater.se_floor_limit or 0.0, rater.sp_floor_limit or 0.0)
            for name, rater in card.per_rater.items()
        }
    sound = bool(card.latent_class and card.latent_class.converged)
    return {
        name: rater.accuracy_ci[0] if sound and rater.accuracy_ci else None
        for name, rater in card.per_rater.items()
    }
