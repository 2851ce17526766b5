"""The card's conclusion, as data. It is decided here once; the gate and every view read it."""

from dataclasses import dataclass
from enum import StrEnum, auto
from typing import TYPE_CHECKING

from grasscard.checks.screening import CAUTION, DIVERGENT

if TYPE_CHECKING:
    from grasscard.card.card import Card

# Confirmed no more often than this, the rarer answer adds nothing: always giving the commoner one
# would agree with these raters as well as they do with each other.
CONFIRMED_ABOVE = 0.5
FEWEST_RARER_LABELS = 10  # true labels of the rarer kind, for their F1 to mean something
_RARE_BELOW = 0.15  # the share at which GRASS turns from PABAK to AC1
FEW_SUBJECTS = 20  # from which the intervals are validated
_FEW_RARER_SUBJECTS = 10
_REAL_AGREEMENT = 0.4  # a kappa that a reader would not take for chance


class Case(StrEnum):
    """The one thing that a card is about."""

    ONE_RATER = auto()  # against true labels
    ONE_ANSWER = auto()  # every rating is the same
    TOO_FEW = auto()  # chance is not beaten, in a study too small to tell
    CHANCE = auto()
    BELOW_CHANCE = auto()  # as when some raters code in reverse
    STAND_OUT = auto()
    TWO_DIFFER = auto()
    DIFFER = auto()  # throughout
    DIFFER_ON_TRUTH = auto()  # only the true labels show it
    TEAMS = auto()  # some raters' subjects are far more disputed
    TRIVIAL = auto()  # a test says divergent, but no gap matters
    CAUTION = auto()
    UNNAMED = auto()  # the raters cannot be compared
    ALIGNED = auto()


class Caveat(StrEnum):
    """Why a figure of the card may mislead, the gravest first."""

    SHARED_ERROR = auto()  # the ratings agree more often than they are right
    RARER_UNCONFIRMED = auto()
    LABELS_LACKING = auto()  # some kind of subject has no true labels
    LINKED = auto()
    BELOW_BEST_CASE = auto()  # by the true labels
    BAND_ABOVE_RANGE = auto()
    NO_QUALITY_FITS = auto()
    CLUSTERED_DISAGREEMENT = auto()  # a dispersion above 1
    RARE_ANSWER = auto()


_DIFFERING = (Case.STAND_OUT, Case.TWO_DIFFER, Case.DIFFER, Case.TEAMS)
_WITHOUT_SIGNAL = (Case.ONE_RATER, Case.ONE_ANSWER, Case.TOO_FEW, Case.CHANCE, Case.BELOW_CHANCE)


@dataclass(frozen=True)
class Assessment:
    """`rarer_confirmed` goes by the true labels if they hold enough of it, else by agreement."""

    case: Case
    raters_differ: bool
    rarer_confirmed: bool
    caveats: tuple[Caveat, ...]
    _rarer_by_truth: bool

    @property
    def has_signal(self) -> bool:
        """Whether the raters agree more than chance."""
        return self.case not in _WITHOUT_SIGNAL


def assess(card: "Card") -> Assessment:
    gold, case = card.gold, _case(card)
    # Without an accuracy, the labelled subjects do not speak for the study.
    by_truth = (
        gold is not None and gold.accuracy is not None and gold.rarer_n >= FEWEST_RARER_LABELS
    )
    confirmed = is_confirmed(gold.rarer_f1 if gold and by_truth else card._rarer.confirmed)
    found = _caveats_of_range(card)
    if not confirmed and (by_truth or case not in _WITHOUT_SIGNAL):
        found.add(Caveat.RARER_UNCONFIRMED)
    if gold and gold.accuracy is None:
        found.add(Caveat.LABELS_LACKING)
    differ = case in _DIFFERING or (gold is not None and gold.raters_differ)
    caveats = tuple(caveat for caveat in Caveat if caveat in found)
    return Assessment(case, differ, confirmed, caveats, by_truth)


def is_confirmed(f1: float | None) -> bool:
    return f1 is not None and f1 > CONFIRMED_ABOVE + 1e-12


def _case(card: "Card") -> Case:
    check = card.rater_check
    if card.sample.k == 1:
        return Case.ONE_RATER
    if not card._rarer.share:
        return Case.ONE_ANSWER
    if not card._beats_chance and card.chance_check:
        return _without_signal(card, card.chance_check.p_value)
    if check is None:
        return Case.UNNAMED
    if card.flag == DIVERGENT:
        if card.differences:
            return Case.STAND_OUT
        return Case.TWO_DIFFER if card.table else Case.DIFFER
    if card.gold and card.gold.raters_differ:
        return Case.DIFFER_ON_TRUTH
    if card.low_agreement:
        return Case.TEAMS
    if card.flag == CAUTION:
        flags = (check.flag, card.delta and card.delta.flag)
        return Case.TRIVIAL if DIVERGENT in flags else Case.CAUTION
    return Case.ALIGNED


def _without_signal(card: "Card", p_value: float) -> Case:
    """A small study is too small to tell only if its interval leaves room for real agreement."""
    low, high = card._kappa.ci or (-1.0, 1.0)
    if p_value > 0.99 and low < high < 0 and not card._constant_raters:
        return Case.BELOW_CHANCE
    n, units = card.sample.n, (card.cluster or card.sample).n
    small = units < FEW_SUBJECTS or n * card._rarer.share < _FEW_RARER_SUBJECTS
    return Case.TOO_FEW if small and high > _REAL_AGREEMENT else Case.CHANCE


def _caveats_of_range(card: "Card") -> set[Caveat]:
    bounds, band = card.accuracy_range, card.band
    if bounds is None:
        return set()
    best_case = band.low if band else card._read_from(card._rows).q_hat
    at_most = card.gold.accuracy_ci[1] if card.gold else 1.0
    holds = {
        Caveat.SHARED_ERROR: at_most < bounds.floor,
        Caveat.LINKED: bool(card.linked_raters),
        Caveat.BELOW_BEST_CASE: best_case is not None and bounds.floor <= at_most < best_case,
        Caveat.BAND_ABOVE_RANGE: band is not None and band.low > bounds.high,
        Caveat.NO_QUALITY_FITS: card.scale.binary and not band and card.flag != DIVERGENT,
        Caveat.CLUSTERED_DISAGREEMENT: (card.dispersion or 1) > 1,
        Caveat.RARE_ANSWER: card._ratings.tally.shares.max() > 1 - _RARE_BELOW,
    }
    return {caveat for caveat in holds if holds[caveat]}
