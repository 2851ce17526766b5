"""What a picture must say so that it claims no more than the printed card."""

from grasscard.card.card import Card
from grasscard.checks.screening import CAUTION, DIVERGENT
from grasscard.views.numbers import percent, percent_span
from grasscard.views.reading import noun

QUALITY = "Quality (share of calls that are right)"


def withheld(card: Card) -> str:
    """Why a card has no band, as a clause."""
    if card.sample.pi_hat in (0, 1):
        return f"every rating is {'yes' if card.sample.pi_hat else 'no'}"
    if not card.chance_check.beaten:
        return "chance is not beaten"
    return f"the {noun(card)}s differ" if card.flag == DIVERGENT else "no quality fits"


def doubts(card: Card) -> list[str]:
    """Why a band may mislead, in a word or two each."""
    found = {
        "shared error": card._below_agreement,
        "linked": card.linked_raters,
        "caution": card.flag == CAUTION,
        "upper estimate": card.dispersion > 1,
    }
    return [doubt for doubt, holds in found.items() if holds]


def caveat(card: Card) -> str:
    """What is withheld, or else what qualifies the band."""
    who, said = noun(card), []
    if card.band is None:
        said.append(f"The panel's quality and percentile are withheld: {withheld(card)}.")
    else:
        said.append("Quality is judged from agreement alone.")
        if card.dispersion > 1:
            said.append("Some subjects are hard for everyone, so it is an upper estimate.")
        if min(card.sample.pi_hat, 1 - card.sample.pi_hat) < 0.15:
            rarer = "no" if card.sample.pi_hat > 0.5 else "yes"
            said.append(f"With {rarer} so rare, it mostly reflects the other subjects.")
        if card.linked_raters:
            said.append(f"Some {who}s are linked, so it may be too high.")
        if card.flag == CAUTION:
            said.append(f"Caution: the {who}s may differ.")
    if card.gold and card._below_agreement:
        said.append(
            f"Against the true labels only {percent(card.gold.accuracy)} of ratings are right "
            f"({percent_span(card.gold.accuracy_ci)}), fewer than agreement suggests."
        )
    return " ".join(said)
