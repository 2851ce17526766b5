"""The line that opens a card: how good the raters are, and whether they differ."""

from grasscard.card.assessment import FEW_SUBJECTS, Case, Caveat
from grasscard.card.card import Card
from grasscard.views.names import answer, called, noun
from grasscard.views.numbers import (
    coefficient,
    counted,
    decimal,
    outer,
    percent,
    span,
)

MOST_NAMED = 4
_SMALL_PANEL = 12  # raters; in a crowd, its worst and best are no headline


def verdict(card: Card) -> str:
    found = card.assessment
    if flipped := reversed_raters(card):
        looks = "look" if flipped[1:] else "looks"
        return f"{called(flipped, noun(card).title(), MOST_NAMED)} {looks} reverse-coded."
    if card.gold and (found.has_signal or found._rarer_by_truth):
        return _by_truth(card)
    if not found.has_signal:
        return _without_signal(card)
    if not found.rarer_confirmed:
        return f"{_unconfirmed(card)}, so a quality {_between(card)} says little."
    if Caveat.LINKED in found.caveats and not found.raters_differ:
        return f"Quality {quality(card)}, but some {noun(card)}s are linked, so it may be lower."
    return f"Quality {quality(card)}{_on_raters(card)}"


def quality(card: Card) -> str:
    """The best and the worst case or, where no band can stand for the best, the range."""
    assert card.accuracy_range
    if not gives_best_case(card):
        return _between(card) + (" on average" if card.assessment.raters_differ else "")
    assert card.band
    best = (card.band.low, card.band.high)
    return f"{span(best)} at best and {outer((card.accuracy_range.low, 1))[0]} at worst"


def gives_best_case(card: Card) -> bool:
    found = card.assessment
    return bool(card.band) and not (found.raters_differ or Caveat.BAND_ABOVE_RANGE in found.caveats)


def reversed_raters(card: Card) -> list[str]:
    return [name for name, how in card.differences.items() if how.kind == "reversed"]


def _between(card: Card) -> str:
    assert card.accuracy_range
    low, high = outer((card.accuracy_range.low, card.accuracy_range.high))
    return f"between {low} and {high}"


def _unconfirmed(card: Card) -> str:
    rarer = card._rarer
    return f"A {answer(rarer.side)} is confirmed only {percent(rarer.confirmed)} of the time"


def _without_signal(card: Card) -> str:
    case = card.assessment.case
    if case is Case.ONE_ANSWER:
        return f"Every rating is {answer(card._rarer.rest)}: quality cannot be judged."
    if case is Case.TOO_FEW:
        few = (
            "subjects" if card.sample.n < FEW_SUBJECTS else f"ratings of {answer(card._rarer.side)}"
        )
        return f"Too few {few} to tell whether agreement is better than chance."
    if case is Case.BELOW_CHANCE:
        return "Agreement is worse than chance."
    return "Agreement is not shown to be better than chance."


def _by_truth(card: Card) -> str:
    gold, found = card.gold, card.assessment
    assert gold
    if gold.accuracy is None:
        low, high = outer(gold.accuracy_ci)
        return f"Accuracy between {low} and {high}: some kinds of subject have no true labels."
    if not found.rarer_confirmed:
        weak = _unconfirmed(card)
        if found._rarer_by_truth:
            weak = f"A true {answer(gold.rarer)} is poorly detected (F1 {decimal(gold.rarer_f1)})"
        return f"{weak}, so an accuracy of {decimal(gold.accuracy)} says little."
    accuracy = f"Accuracy {coefficient(gold.accuracy, gold.accuracy_ci)} against the true labels"
    if Caveat.SHARED_ERROR in found.caveats:
        return f"{accuracy}: the ratings agree more than they are right."
    if gold.raters_differ:
        who, worst = noun(card), least_accurate(card)
        if not (worst and gold.best and card.sample.k <= _SMALL_PANEL):
            return f"{accuracy}. The {who}s differ in accuracy."
        return (
            f"{accuracy}. {called(worst, who.title())} is less accurate than "
            f"{called(gold.best, who)}."
        )
    return accuracy + _on_raters(card)


def least_accurate(card: Card) -> str | None:
    """The rater who is most surely behind the best one, by the true labels."""
    assert card.gold
    behind = {
        name: rater.behind_best.ci[1]
        for name, rater in card.gold.per_rater.items()
        if rater.behind_best and rater.behind_best.ci[1] < 0
    }
    return min(behind, key=behind.__getitem__, default=None)


def _on_raters(card: Card) -> str:
    """The end of the opening line."""
    who, case = noun(card), card.assessment.case
    if case is Case.STAND_OUT:
        assert card.rater_check
        names = card.rater_check.stand_out
        few = len(names) <= MOST_NAMED
        named = called(names, who.title()) if few else counted(len(names), who)
        return f". {named} {'stand' if names[1:] else 'stands'} out from the other {who}s."
    if case is Case.TWO_DIFFER:
        low, high = sorted(card.sample.raters, key=card._rate_of_yes.__getitem__)
        return f". {called(high, who.title())} says yes more often than {called(low, who)}."
    return {
        Case.DIFFER: f". The {who}s differ throughout.",
        Case.TEAMS: ". Agreement depends on who rated.",
        Case.TRIVIAL: f". The {who}s differ, but none clearly by enough to matter.",
        Case.CAUTION: f", with a hint that the {who}s differ.",
        Case.ALIGNED: f", with no sign that the {who}s differ.",
    }.get(case, ".")
