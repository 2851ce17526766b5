"""Candidates on a card: what was asked of them, their figures, and their gate."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from grasscard.card.assessment import FEWEST_RARER_LABELS, is_confirmed
from grasscard.checks.candidates import DEFAULT_MARGIN, Candidate, Obstacle, ranked_candidates
from grasscard.core.errors import InputError, Remedy, number
from grasscard.core.results import Note

if TYPE_CHECKING:
    from grasscard.card.card import Card


@dataclass(frozen=True)
class Terms:
    """The `margin` that gates the candidates, and the `epsilon` of their annotator test."""

    margin: float | None = None
    epsilon: float | None = None

    @classmethod
    def checked(cls, any_named: bool, axis: str, margin: Any, epsilon: Any) -> "Terms":
        for name, value in (("margin", margin), ("epsilon", epsilon)):
            if value is not None and not any_named:
                raise InputError(
                    f"The {name} is for testing a candidate against the panel, and there is none.",
                    Remedy("Name one with {},", "candidate"),
                    Remedy("or leave out {}.", name),
                )
        if any_named and str(axis).strip().lower() == "intra":
            raise InputError(
                "A candidate is tested against other raters, and one rater's occasions are none.",
                Remedy("Leave out {},", "candidate"),
                Remedy("or else {} and", "axis"),
                Remedy("{}.", "occasion"),
            )
        if margin is not None:
            margin = number("The margin, a difference in kappa such as 0.1,", margin, 0, 1)
        if epsilon is not None:
            epsilon = number("Epsilon, a share of subjects such as 0.15,", epsilon, 0, 1)
        return cls(margin, epsilon)


def candidates_of(card: "Card") -> Mapping[str, Candidate] | None:
    named, terms = card._ratings.candidates, card._terms
    if named is None:
        return None
    scale = card.scale
    truly_rarer = np.isin(scale.labels, card.gold.rarer if card.gold else [])
    return ranked_candidates(
        named.joint,
        named.names,
        card.sample.raters,
        rarer=named.marked(scale, card._rarer.marked, cut=scale.ordinal),
        truly_rarer=named.marked(scale, truly_rarer, cut=scale.ordinal),
        chance_beaten=card.assessment.has_signal,
        margin=DEFAULT_MARGIN if terms.margin is None else terms.margin,
        epsilon=terms.epsilon,
    )


def gate_candidates(
    card: "Card", q: float | None, margin: float | None
) -> tuple[bool, tuple[Note, ...]]:
    """Whether every candidate stands in, if there is a `margin`, and shows a quality of any `q`."""
    assert card.candidates
    passed, why = True, []
    if margin is not None:
        passed = all(one.stands_in for one in card.candidates.values())
        why.append(Note("gate_margin", {"candidates": card.candidates}))
    if q is not None:
        for name in card.candidates:
            shown, note = shows_quality(card, name, q)
            passed = passed and shown
            why.append(note)
    return passed, tuple(why)


def shows_quality(card: "Card", name: str, q: float) -> tuple[bool, Note]:
    """The rule for a rater who must pass alone. True labels decide where there are any."""
    assert card.candidates
    one = card.candidates[name]
    if one.verdict is None or (card.gold and not one.gold):
        why = one.obstacle if one.verdict is None else None
        return False, Note("gate_candidate_unjudged", {"name": name, "obstacle": why})
    if card.gold and one.gold and one.gold.rarer_n >= FEWEST_RARER_LABELS:
        side, f1 = card.gold.rarer, one.gold.rarer_f1
    elif one.obstacle is Obstacle.PANEL_AT_CHANCE:
        return False, Note("gate_candidate_unjudged", {"name": name, "obstacle": one.obstacle})
    else:
        side, f1 = card._rarer.side, one.rarer_f1
    low = one.gold.accuracy_ci[0] if one.gold else one.agreement_low
    assert low is not None
    if low >= q and not is_confirmed(f1):
        fields = {"name": name, "side": side, "scale": card.scale, "f1": f1 or 0}
        return False, Note("gate_candidate_unconfirmed", fields)
    fields = {"name": name, "limit": low, "q": q, "by_truth": one.gold is not None}
    return low >= q, Note("gate_candidate", fields)
