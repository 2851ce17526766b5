"""What to do next about a card."""

from grasscard.agreement.definitions import label
from grasscard.card.card import Card
from grasscard.card.disputed import disputed_count
from grasscard.views.numbers import counted, listed
from grasscard.views.reading import (
    Case,
    case,
    constant_raters,
    noun,
    reversed_raters,
    seems_reversed,
)

_WIDE_BAND = 0.10


def next_step(card: Card) -> str:
    who, found = noun(card), case(card)
    disputed = f"the {counted(disputed_count(card._ratings), 'disputed subject')} (--disputed)"
    metric = label(card.primary, card.sample.k)
    if found is Case.ONE_ANSWER:
        other = "no" if card.sample.pi_hat else "yes"
        return f"Add subjects for which the answer is likely to be {other}, and rate again."
    if flipped := reversed_raters(card):
        return f"Check whether yes and no are swapped for {listed(flipped)}, correct it and rerun."
    if found is Case.NO_BAND or (found is Case.CHANCE and seems_reversed(card)):
        return f"Check that every {who} codes yes and no the same way, and rerun."
    if found is Case.CHANCE:
        return _after_chance(card)
    if card.gold and card._below_agreement:
        report = "Report accuracy against the true labels, not the quality."
        if found is Case.STAND_OUT:
            return f"{report} {_ask_why(card, disputed)}"
        return (
            f"{report} Study the subjects that most {who}s get wrong: more {who}s of the same kind "
            "will not mend those."
        )
    checked = (
        " True labels for a sample of subjects (--gold) would show who is right."
        if card.gold is None and (card.linked_raters or card.band is None)
        else ""
    )
    if card.band is None:
        source = "their results against the true labels" if card.gold else f"each {who}'s figures"
        if card.linked_raters and card.gold is None:
            source = "the pairwise agreement"
        if card.table:
            source = "the 2 x 2 table"
        report = f"Report {metric} with its interval and {source}, not one quality."
        if found is Case.STAND_OUT:
            return f"{report} {_ask_why(card, disputed)}{checked}"
        return f"{report} Go through {disputed} to agree on what counts as yes.{checked}"
    text = f"Report {metric} with its interval, percentile and quality band."
    if found is Case.TEAMS:
        named = listed(list(card.low_agreement), 4)
        text += f" Give the pairwise agreement too, and have others re-rate a sample from {named}."
    if found is Case.CAUTION:
        text += f" Mention the caution, and see whether it recurs in the {who}s' next batch."
    if card.band.high - card.band.low > _WIDE_BAND:
        text += (
            " The band is wide: `grasscard plan` gives the number of subjects that would narrow it."
        )
    if disputed_count(card._ratings):
        text += f" For final labels, adjudicate {disputed}."
    return text + checked


def _ask_why(card: Card, disputed: str) -> str:
    named = listed(list(card.differences), 4)
    return f"Find out why {named} rated differently, starting from {disputed}."


def _after_chance(card: Card) -> str:
    sample, start = card.sample, "Do not report these ratings as reliable."
    constant = constant_raters(card)
    if constant and sample.n >= 20:
        return f"{start} Find out why {listed(constant)} never varied, then rate again."
    if sample.n < 20 or sample.n * min(sample.pi_hat, 1 - sample.pi_hat) < 10:
        return (
            f"{start} Rate more subjects, with enough of both answers (`grasscard plan` says how "
            "many)."
        )
    return (
        f"{start} Check that each row holds the same subject for every {noun(card)}. If it does, "
        "sharpen the definition of yes, practise on examples, and rate a fresh sample."
    )
