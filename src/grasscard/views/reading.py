"""What a card says, in plain words, with what matters most first."""

from collections.abc import Mapping
from enum import Enum, auto

from grasscard.agreement.definitions import label
from grasscard.card.card import Card
from grasscard.card.records import Rater, Row
from grasscard.checks.contrast import Contrast
from grasscard.checks.screening import CAUTION, DIVERGENT
from grasscard.views.notes import groups_listed
from grasscard.views.numbers import (
    counted,
    decimal,
    listed,
    p_value,
    percent,
    percent_span,
    percents,
    points,
    span,
)

_MOST_DESCRIBED = 4


class Case(Enum):
    """The one thing that a card is about, as far as agreement goes."""

    ONE_ANSWER = auto()
    CHANCE = auto()
    STAND_OUT = auto()
    TWO_DIFFER = auto()
    DIFFER = auto()
    NO_BAND = auto()
    TEAMS = auto()  # some raters' subjects are far more disputed
    TRIVIAL = auto()  # a test says divergent, but no gap matters
    CAUTION = auto()
    ALIGNED = auto()


def case(card: Card) -> Case:
    check = card.rater_check
    if card.sample.pi_hat in (0, 1):
        return Case.ONE_ANSWER
    if not card.chance_check.beaten:
        return Case.CHANCE
    if card.flag == DIVERGENT:
        return (
            Case.STAND_OUT if card.differences else Case.TWO_DIFFER if card.table else Case.DIFFER
        )
    if card.band is None:
        return Case.NO_BAND
    if card.low_agreement:
        return Case.TEAMS
    if check and card.flag == CAUTION:
        return Case.TRIVIAL if DIVERGENT in (check.flag, card.delta.flag) else Case.CAUTION
    return Case.ALIGNED


def noun(card: Card) -> str:
    """What a column is: a rater, or one rater's occasion."""
    return "occasion" if card.axis == "intra" else "rater"


def reversed_raters(card: Card) -> list[str]:
    return [name for name, how in card.differences.items() if how.kind == "reversed"]


def constant_raters(card: Card) -> list[str]:
    return [name for name, r in card.per_rater.items() if r.positive_rate in (0, 1) and r.n > 1]


def verdict(card: Card) -> str:
    if card._below_agreement:
        also = f" {_on_agreement(card)}" * (card.flag == DIVERGENT)
        return f"The ratings agree more than they are right.{also}"
    return _on_agreement(card)


def _on_agreement(card: Card) -> str:
    who, found = noun(card), case(card)
    if found is Case.ONE_ANSWER:
        return f"Every rating is {'yes' if card.sample.pi_hat else 'no'}: quality cannot be judged."
    if found is Case.CHANCE:
        return "Agreement is not shown to be better than chance."
    if found is Case.STAND_OUT:
        names = card.rater_check.stand_out if card.rater_check else ()
        if list(names) == reversed_raters(card):
            return f"{listed(names, 4)} {'looks' if len(names) == 1 else 'look'} reverse-coded."
        named = listed(names) if len(names) <= _MOST_DESCRIBED else counted(len(names), who)
        return f"{named} {'stands' if len(names) == 1 else 'stand'} out from the other {who}s."
    if found is Case.TWO_DIFFER:
        low, high = sorted(card.per_rater, key=lambda name: card.per_rater[name].positive_rate)
        return f"{high} says yes more often than {low}."
    if found is Case.DIFFER:
        return f"No single quality describes these {who}s."
    if card.band is None:
        return "No quality fits these ratings."
    quality = f"Quality {span((card.band.low, card.band.high))}"
    if card.linked_raters:
        return f"{quality}, but some {who}s are linked, so it may be too high."
    if card.rater_check is None:
        return f"{quality}, if the {who}s are alike."
    return {
        Case.TEAMS: f"{quality} on average, but agreement depends on who rated.",
        Case.TRIVIAL: f"{quality}. The {who}s differ, but none clearly by enough to matter.",
        Case.CAUTION: f"{quality}, with a hint that the {who}s differ.",
        Case.ALIGNED: f"{quality}, with no sign that the {who}s differ.",
    }[found]


def reading(card: Card) -> list[str]:
    """The reading, a paragraph at a time."""
    found = case(card)
    body = {
        Case.ONE_ANSWER: _one_answer,
        Case.CHANCE: _chance,
        Case.STAND_OUT: _stand_out,
        Case.TWO_DIFFER: _two_differ,
        Case.DIFFER: _differ,
        Case.NO_BAND: _no_band,
    }.get(found, _banded)(card)
    gold = [_gold(card)] if card.gold else []
    paragraphs = [*gold, *body] if card._below_agreement else [*body, *gold]
    if card.linked_raters:
        paragraphs.append(_linked(card))
    aside = [note.message for note in card._notes if note.code == "tie_breakers"]
    return [*paragraphs, *aside, _limits(card, found)]


def _one_answer(card: Card) -> list[str]:
    said, other = ("yes", "no") if card.sample.pi_hat else ("no", "yes")
    return [
        f"All {card.sample.ratings:,} ratings are {said}. The {noun(card)}s agree completely, but "
        f"no more than chance: so would any who always say {said}. Nothing shows whether they can "
        f"recognise a {other}, so there is no quality, percentile or band."
    ]


def _chance(card: Card) -> list[str]:
    who, n = noun(card), card.sample.n
    text = (
        f"The {who}s agree no more than chance can explain ({p_value(card.chance_check.p_value)}): "
        f"{who}s who say yes as often as these, but at random, could agree as much."
    )
    if n < 20:
        text += f" With only {counted(n, 'subject')}, even good {who}s may not show more."
    if constant := constant_raters(card):
        text += f" {listed(constant)} gave the same answer every time."
    if seems_reversed(card):
        text += (
            " They disagree more than chance would: yes and no may be reversed for some of them."
        )
    text += " A quality would only reflect the easy answers, so none is given."
    return [text, *_described(card)]


def seems_reversed(card: Card) -> bool:
    """Whether agreement is clearly below chance, as when yes and no are swapped for some."""
    kappa = card.coefficients.get("cohen_kappa" if card.table else "fleiss_kappa")
    below = card.chance_check.p_value > 0.99 and not constant_raters(card)
    return bool(below and kappa and kappa.ci and kappa.ci[1] < 0)


def _no_band(card: Card) -> list[str]:
    return [
        f"The {noun(card)}s disagree more than coin flips would, so no quality fits them. "
        "Yes and no may be reversed for some of them."
    ]


def _banded(card: Card) -> list[str]:
    who, check, found = noun(card), card.rater_check, case(card)
    metric = card._reads_metric(card.coefficients)
    paragraphs = [_position(card, card.coefficients[metric])]
    if metric != card.primary:
        paragraphs[0] += f" This is read from PABAK, as {label(card.primary)} has no band here."
    if found is Case.TEAMS:
        paragraphs.insert(0, _teams(card))
    elif check and found is Case.TRIVIAL:
        size = (
            f"the largest clear gap between one and the rest is {points(check.gap)}, and gaps "
            f"matter from {points(check.matters_from)}"
            if check.gap
            else "none has rated enough subjects to show a clear gap from the rest"
        )
        paragraphs.append(f"A test detects that the {who}s differ, but {size}. The band stands.")
    elif check and found is Case.CAUTION:
        name, rater = max(card.per_rater.items(), key=lambda item: item[1].term)
        paragraphs.append(
            f"There is weak evidence that the {who}s differ: up to 1 in 10 panels of equal "
            f"{who}s look like this. {_two_rates(card) if card.table else _furthest(name, rater)} "
            + (
                "A gap of that size would matter if it is real."
                if check.matters
                else "That is small."
            )
        )
    return paragraphs


def _teams(card: Card) -> str:
    (name, worst), *others = card.low_agreement.items()
    here, elsewhere = percents(worst.disagreement, worst.disagreement_elsewhere)
    also = f" The same goes for {listed([name for name, _ in others])}." * bool(others)
    return (
        f"On the {counted(worst.n, 'subject')} that {name} rated, two {noun(card)}s disagree "
        f"{here} of the time, against {elsewhere} elsewhere.{also} They may be less accurate, or "
        "their subjects harder."
    )


def _position(card: Card, row: Row) -> str:
    assert row.band
    assert row.percentile is not None
    subject = "the rater is" if card.axis == "intra" else "each rater is"
    if card.low_agreement:
        subject = "on average a rating is"
    above = f"{min(row.percentile, 99):.0f}%"
    text = (
        f"Agreement is higher than {above} of what a study like this can produce. It suggests that "
        f"{subject} right on {percent_span((row.band.low, row.band.high))} of subjects."
    )
    if row.band.open_low:
        text += " That range reaches down to 50%, which is no better than a coin."
    if card.dispersion > 1:
        text += " Some subjects are hard for everyone, so take that as an upper estimate."
    return text


def _furthest(name: str, rater: Rater) -> str:
    if abs(rater.yes_gap) >= abs(rater.error_gap):
        how = f"says yes {'more' if rater.yes_gap > 0 else 'less'} often than the others"
    else:
        how = f"disagrees with the others {'more' if rater.error_gap > 0 else 'less'} than is usual"
    gap = max(abs(rater.yes_gap), abs(rater.error_gap))
    return f"The furthest out is {name}, who {how}, by {points(gap)}."


def _two_rates(card: Card) -> str:
    (low, fewer), (high, more) = sorted(card.per_rater.items(), key=lambda r: r[1].positive_rate)
    rates = percents(more.positive_rate, fewer.positive_rate)
    return (
        f"{high} says yes on {rates[0]} of subjects and {low} on {rates[1]}, a gap of "
        f"{points(more.yes_gap)}."
    )


def _two_differ(card: Card) -> list[str]:
    assert card.table
    assert card.rater_check
    fewer, more = sorted((card.table[0][1], card.table[1][0]))
    return [
        f"The two {noun(card)}s differ ({p_value(card.rater_check.p_value)}). {_two_rates(card)} "
        f"Of their {more + fewer:,} disagreements, {more:,} go that way. No single quality "
        f"describes both, and two {noun(card)}s alone cannot show which is right."
    ]


def _stand_out(card: Card) -> list[str]:
    who, rest = noun(card), card.without_stand_out
    assert card.rater_check
    assert rest
    named = card.rater_check.stand_out
    them = named[0] if len(named) == 1 else "them"
    metric = card._reads_metric(rest)
    text = (
        f"Without {them}, the other {card.sample.k - len(named):,} {who}s show no clear difference "
        f"that matters, and {label(metric, card.sample.k)} goes from "
        f"{decimal(card.coefficients[metric].observed)} to {decimal(rest[metric].observed)}"
    )
    if band := rest[metric].band:
        position = rest[metric]._position
        upper = ", an upper estimate" if position and position.dispersion > 1 else ""
        text += f" (quality {span((band.low, band.high))}{upper})."
    else:
        text += ", but they are not shown to agree more than chance."
    text += (
        " That group was chosen after the fact, which flatters it. To stand out is to differ from "
        "the rest, not always to be wrong."
    )
    return [*_described(card), text]


def _described(card: Card) -> list[str]:
    shown = list(card.differences.items())
    if not shown:
        return []
    text = " ".join(_contrast(name, how) for name, how in shown[:_MOST_DESCRIBED])
    if more := [name for name, _ in shown[_MOST_DESCRIBED:]]:
        text += f" Also standing out: {listed(more)}."
    return [text]


def _contrast(name: str, how: Contrast) -> str:
    if how.kind in ("more_yes", "less_yes"):
        own, rest = percents(how.yes_rate, how.rest_yes_rate)
        often = "more" if how.kind == "more_yes" else "less"
        text = f"{name} says yes {often} often than the rest: on {own} of subjects against {rest}"
    else:
        own, rest = percents(how.disagreement, how.rest_disagreement)
        kind = {
            "reversed": "looks reverse-coded",
            "both_ways": "errs both ways",
            "agrees_better": "agrees better than the rest",
        }[how.kind]
        text = (
            f"{name} {kind}, disagreeing with the others {own} of the time where they disagree "
            f"among themselves {rest} of the time"
        )
    return text + (", and follows them no better than guessing would." if how.unrelated else ".")


def _differ(card: Card) -> list[str]:
    who = noun(card)
    raters = {
        name: r for name, r in card.per_rater.items() if r.matters or r.n * 2 >= card.sample.n
    }
    low, high = (pick(raters, key=lambda name: raters[name].yes_gap) for pick in (min, max))
    text = f"The {who}s differ throughout, not just one or two of them."
    if low != high:
        rates = percents(raters[high].positive_rate, raters[low].positive_rate)
        text += (
            f" {high} says yes most readily ({rates[0]} of subjects) and {low} least ({rates[1]})."
        )
    return [text + _accuracy_range(card, raters)]


def _accuracy_range(card: Card, raters: Mapping[str, Rater]) -> str:
    if card.gold:
        source = "Against the true labels"
        scores = {n: r.accuracy for n, r in card.gold.per_rater.items() if n in raters}
    elif card.linked_raters or not (card.latent_class and card.latent_class.converged):
        name, rater = max(raters.items(), key=lambda item: item[1].error_gap)
        more = (
            f" {name} disagrees with the others most, by {points(rater.error_gap)} over the usual."
        )
        return more if rater.error_gap >= 0.05 else ""
    else:
        source = "As estimated from agreement"
        scores = {name: rater.accuracy for name, rater in raters.items()}
    known = {name: score for name, score in scores.items() if score is not None}
    if len(known) < 2:
        return ""
    worst, best = (pick(known, key=known.__getitem__) for pick in (min, max))
    low, high = percents(known[worst], known[best])
    return f" {source}, accuracy runs from {low} ({worst}) to {high} ({best})."


def _linked(card: Card) -> str:
    assert card.linked_raters
    return (
        f"Some {noun(card)}s are linked ({groups_listed(card.linked_raters)}): they agree with "
        "each other more than a simple yes or no truth explains. They may share a view, the "
        "subjects may come in grades, or it may be the others who depend on each other. So the "
        "ranking by estimated accuracy is unsafe: call no one better or worse on its strength."
    )


def _gold(card: Card) -> str:
    gold = card.gold
    assert gold
    text = (
        f"Against the true labels of {counted(gold.n, 'subject')}, {percent(gold.accuracy)} of "
        f"ratings are right (95% CI {percent_span(gold.accuracy_ci)})"
    )
    if gold.majority.accuracy is not None:
        text += f", and the majority vote is right on {percent(gold.majority.accuracy)}"
    if not card._below_agreement:
        return f"{text}.{untypical_gold(card)}"
    return (
        f"{text}. Agreement alone suggests {percent(card._read_from(card.coefficients).q_hat)}. "
        f"The difference points to shared error: the {noun(card)}s tend to be wrong on the same "
        "subjects, which agreement cannot see."
    )


def untypical_gold(card: Card) -> str:
    if card.gold is None or card.gold.sample == "typical":
        return ""
    how, effect = ("more", "under") if card.gold.sample == "more_disputed" else ("less", "over")
    return (
        f" These subjects were {how} disputed than the rest, so that is likely to {effect}state "
        "accuracy in the whole study."
    )


def _limits(card: Card, found: Case) -> str:
    """Agreement on each answer, and what agreement cannot show."""
    sample, text = card.sample, ""
    if sample.positive_agreement is not None and sample.negative_agreement is not None:
        again = "one rater says yes, another agrees"
        if card.axis == "intra":
            again = "the rater says yes, they say so again"
        text = (
            f"When {again} {percent(sample.positive_agreement)} "
            f"of the time; on a no, {percent(sample.negative_agreement)}. "
        )
    rarer = "no" if sample.pi_hat > 0.5 else "yes"
    if card.band and min(sample.pi_hat, 1 - sample.pi_hat) < 0.15:
        text += f"With {rarer} so rare, a high quality comes mostly from the other subjects. "
    if found in (Case.ONE_ANSWER, Case.CHANCE):
        return text + "All this is judged from agreement alone." * (card.gold is None)
    blind = "is made every time" if card.axis == "intra" else "all raters make"
    return f"{text}Quality is judged from agreement alone, which cannot see a mistake that {blind}."
