"""The gate for pipelines: pass only when the data show the quality that was asked for.

Three things must hold: the ratings carry signal, the panel is good enough and, where the card finds
that raters differ, each of them is. True labels decide where there are any.
"""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from grasscard.card.assessment import Case, Caveat, is_confirmed
from grasscard.card.candidates import gate_candidates
from grasscard.checks.gold import labels_needed
from grasscard.core.errors import number
from grasscard.core.results import Note

if TYPE_CHECKING:
    from grasscard.card.card import Card


@dataclass(frozen=True, repr=False)
class Gate:
    """A `margin` is asked of candidates only, and then `min_quality` may be None."""

    min_quality: float | None
    passed: bool
    _why: tuple[Note, ...]
    margin: float | None = None

    @property
    def reason(self) -> str:
        return " ".join(note.message for note in self._why)

    def to_dict(self) -> dict[str, Any]:
        return {"min_quality": self.min_quality, "passed": self.passed, "reason": self.reason}

    def __repr__(self) -> str:
        return f"Gate {'passed' if self.passed else 'not met'}. {self.reason}"

    def __bool__(self) -> bool:
        return self.passed


def checked_quality(q: object) -> float:
    return number("The minimum quality, a share of right calls such as 0.85,", q, 0, 1)


def judge(card: "Card", q: float | None, margin: float | None = None) -> Gate:
    """With candidates, it is they who are gated, and not the panel."""
    if card.candidates:
        return Gate(q, *gate_candidates(card, q, margin), margin)
    assert q is not None
    if lacking := _lack_of_signal(card):
        return Gate(q, False, (lacking,))
    labelled = card.gold.n if card.gold else None
    low = _limits(card)[0]
    panel = Note("gate_panel", {"limit": low, "q": q, "labelled": labelled})
    if low < q:
        return Gate(q, False, (panel, _what_would_settle(card, q)))
    if not card.assessment.raters_differ:
        return Gate(q, True, (panel,))
    if Caveat.LABELS_LACKING in card.assessment.caveats:  # no rater's accuracy is known
        return Gate(q, False, (panel, Note("gate_raters_unlabelled")))
    passed, each = _each_rater(card, q)
    return Gate(q, passed, (panel, each))


def _lack_of_signal(card: "Card") -> Note | None:
    found, gold = card.assessment, card.gold
    if gold and found._rarer_by_truth:
        fields = {"side": gold.rarer, "scale": card.scale, "f1": gold.rarer_f1}
        return None if found.rarer_confirmed else Note("gate_undetected", fields)
    if gold and found.case is Case.ONE_RATER:
        if gold.accuracy is None:
            return Note("gate_label_the_rest")
        return Note(
            "gate_few_rarer_labels", {"side": gold.rarer, "scale": card.scale, "n": gold.rarer_n}
        )
    if not found.has_signal:
        return Note("gate_chance", {"case": found.case})
    if Caveat.LINKED in found.caveats:
        return Note("gate_linked", {"groups": card.linked_raters})
    if not found.rarer_confirmed:
        fields = {"side": card._rarer.side, "scale": card.scale, "share": card._rarer.confirmed}
        return Note("gate_unconfirmed", fields)
    return None


def _limits(card: "Card") -> tuple[float, float]:
    if card.gold:
        return card.gold.accuracy_ci
    assert card.accuracy_range  # the ratings carry signal
    return card.accuracy_range.low, card.accuracy_range.high


def _what_would_settle(card: "Card", q: float) -> Note:
    gold, bounds, high = card.gold, card.accuracy_range, _limits(card)[1]
    if high <= q:
        return Note("gate_out_of_reach", {"limit": high})
    if gold and gold.accuracy is None:
        return Note("gate_label_the_rest")
    if gold and gold.n >= card.sample.n:
        return Note("gate_more_subjects")
    if gold and gold.accuracy is not None:
        likely = gold.accuracy
    else:
        assert bounds
        likely = (bounds.floor + bounds.ceiling) / 2
    # To count labels, suppose an accuracy that the data allow and that would pass.
    supposed = max(likely, (q + high) / 2)
    labels = labels_needed(card._ratings.tally, supposed, q)
    return Note("gate_collect", {"accuracy": supposed, "labels": labels, "n": card.sample.n})


def _each_rater(card: "Card", q: float) -> tuple[bool, Note]:
    low = {name: rater.agreement_low for name, rater in card._agreement.items()}
    f1 = {name: rater.rarer_f1 for name, rater in card._agreement.items()}
    side = card._rarer.side
    if gold := card.gold:
        low = {name: (rater.accuracy_ci or (0.0,))[0] for name, rater in gold.per_rater.items()}
        if card.assessment._rarer_by_truth:
            f1, side = {name: rater.rarer_f1 for name, rater in gold.per_rater.items()}, gold.rarer
    ranked = sorted(low, key=low.__getitem__)
    short = [name for name in ranked if low[name] < q]
    unconfirmed = [name for name in f1 if f1[name] is not None and not is_confirmed(f1[name])]
    if unconfirmed and not short:
        fields = {"raters": unconfirmed, "side": side, "scale": card.scale}
        return False, Note("gate_raters_unconfirmed", fields)
    lowest = {"rater": ranked[0], "limit": low[ranked[0]], "q": q, "short": short}
    return not short, Note("gate_raters", lowest | {"by_truth": gold is not None})
