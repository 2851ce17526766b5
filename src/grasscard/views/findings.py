"""The results of a card, as sentences for a paper. They claim no more than the card does."""

from collections.abc import Iterable

from grasscard.agreement.definitions import ICC_FORMS, label
from grasscard.card.card import Card
from grasscard.card.records import Row
from grasscard.checks.contrast import Contrast
from grasscard.checks.screening import ALIGNED
from grasscard.views.notes import groups_listed
from grasscard.views.numbers import (
    coefficient_digits,
    counted,
    decimal,
    digits_for,
    listed,
    ordinal,
    p_value,
    percent,
    percent_span,
    percents,
    points,
    span,
)
from grasscard.views.reading import Case, case, noun, seems_reversed, untypical_gold

_MOST_DESCRIBED = 3


def findings(card: Card) -> list[str]:
    found = case(card)
    if found is Case.ONE_ANSWER:
        return [_one_answer(card), _gold(card)]
    sentences = [_rates(card), _coefficients(card), _chance(card)]
    if found is Case.CHANCE:
        return [*sentences, _gold(card)]
    # True labels that contradict the band come before it.
    sentences.append(_gold(card) if card._below_agreement else "")
    if found is Case.NO_BAND:
        sentences.append("Disagreement exceeded that of coin flips, so no quality fits the data.")
    elif card.band:
        sentences.append(_position(card))
    sentences += [_differences(card, found), *_stand_out(card), _each_rater(card), _linked(card)]
    if card.gold:
        return sentences if card._below_agreement else [*sentences, _gold(card)]
    shared = "repeated on every occasion" if card.axis == "intra" else "that the raters share"
    return [
        *sentences,
        f"These figures rest on agreement alone, which cannot reveal errors {shared}.",
    ]


def reported_metrics(card: Card) -> list[str]:
    """The primary, then PABAK if the band is read from it, and the kappa that readers expect."""
    if case(card) is Case.ONE_ANSWER:
        return [card.primary]
    read = card._reads_metric(card.without_stand_out or card.coefficients)
    kappa = "cohen_kappa" if card.table else "fleiss_kappa"
    return list(dict.fromkeys([card.primary, *[read] * bool(placed_row(card)), kappa]))


def placed_row(card: Card) -> Row | None:
    """The row whose percentile and band are given: the panel's, or that of the remaining raters."""
    if card.band:
        return card._read_from(card.coefficients)
    rest = card.without_stand_out if case(card) is Case.STAND_OUT else None
    return card._read_from(rest) if rest and card._read_from(rest).band else None


def gives_latent_class(card: Card) -> bool:
    """Only where raters differ, true labels are lacking, and the fit can be trusted."""
    fit = card.latent_class if card.band is None and card.gold is None else None
    return bool(fit and fit.converged and not card.linked_raters)


def _one_answer(card: Card) -> str:
    said = "yes" if card.sample.pi_hat else "no"
    return (
        f"All {card.sample.ratings:,} ratings were {said}. Agreement was therefore complete but no "
        "better than chance, and reliability could not be assessed."
    )


def _rates(card: Card) -> str:
    sample = card.sample
    # With unequal numbers of ratings, pi_hat weighs subjects alike and is not the share of ratings.
    uneven = len(card._ratings.tally.design.size) > 1
    text = f"{'Averaged over subjects' if uneven else 'Overall'}, {percent(sample.pi_hat)} of "
    pabak = card.coefficients["pabak"].observed
    assert pabak is not None
    return (
        f"{text}ratings were yes. Observed {'pairwise ' * (sample.k > 2)}agreement was "
        f"{percent((1 + pabak) / 2)} (positive agreement {percent(sample.positive_agreement)}, "
        f"negative agreement {percent(sample.negative_agreement)})."
    )


def _coefficients(card: Card) -> str:
    names = reported_metrics(card)
    text = listed([_estimate(name, card.coefficients[name], card.sample.k) for name in names])
    return f"{_capital(text)}."


def _estimate(metric: str, row: Row, k: int) -> str:
    name = "the " * (metric in ICC_FORMS) + label(metric, k)
    if row.observed is None:
        return f"{name} was undefined"
    if row.ci is None:
        return f"{name} was {decimal(row.observed)}"
    digits = coefficient_digits(row.observed, row.ci)
    return f"{name} was {decimal(row.observed, digits)} (95% CI {span(row.ci, digits)})"


def _chance(card: Card) -> str:
    check, who = card.chance_check, noun(card)
    if not check.beaten:
        below = (
            f" It was below chance, which suggests that some {who}s coded yes and no in reverse."
        )
        return (
            f"Agreement was not shown to exceed chance ({p_value(check.p_value)})."
            f"{below * seems_reversed(card)} No percentile or quality is therefore given, and "
            "these data do not establish that the ratings are reliable."
        )
    if check.p_value_of_rest is None:
        return f"Agreement exceeded chance ({p_value(check.p_value)})."
    return (
        f"Agreement was not shown to exceed chance in the whole panel ({p_value(check.p_value)}), "
        f"but did so after the post hoc exclusion described below "
        f"({p_value(check.p_value_of_rest)})."
    )


def _position(card: Card) -> str:
    metric = card._reads_metric(card.coefficients)
    row = card.coefficients[metric]
    assert row.band
    band = (row.band.low, row.band.high)
    name = "The " * (metric in ICC_FORMS) + label(metric, card.sample.k)
    right = "the rater" if card.axis == "intra" else "each rater"
    right = "the average rating" if card.low_agreement else right
    meaning = f": under the model, {right} is correct on {percent_span(band)} of subjects"
    text = (
        f"{_capital(name)} lay {_at_percentile(row.percentile)} for this design, with a "
        f"consistency band of {span(band)}"
        f"{', which overstates accuracy' if card._below_agreement else meaning}."
    )
    if row.band.open_low:
        text += " The band reaches 0.5, the quality of guessing."
    if row._position and row._position.dispersion > 1:
        text += (
            f" Disagreement clustered on some subjects (dispersion {row._position.dispersion:.2f}),"
            " so the band was widened and is an upper estimate of accuracy."
        )
    if min(card.sample.pi_hat, 1 - card.sample.pi_hat) < 0.15:
        rare, common = ("no", "yes") if card.sample.pi_hat > 0.5 else ("yes", "no")
        text += f" As {rare} was rare, this quality mostly reflects the {common} ratings."
    return text


def _at_percentile(percentile: float | None) -> str:
    rank = ordinal(percentile)
    side = {">": "above", "<": "below"}.get(rank[0], "at")
    return f"{side} the {rank.lstrip('<>')} percentile"


def _differences(card: Card, found: Case) -> str:
    check, who = card.rater_check, noun(card)
    if check is None:
        return f"The {who}s could not be compared, and the band assumes that they are alike."
    evidence = f"{'McNemar' if card.table else 'interchangeability'} {p_value(check.p_value)}"
    if card.delta.delta_hat is not None:
        evidence += f"; delta-hat {_at_percentile(card.delta.percentile)}"
    evidence = f"({evidence})"
    if card.flag == ALIGNED:
        return f"There was no evidence that the {who}s differed {evidence}."
    if found is Case.TEAMS:
        name, worst = next(iter(card.low_agreement.items()))
        here, elsewhere = percents(worst.disagreement, worst.disagreement_elsewhere)
        return (
            f"Agreement depended on who rated: pairwise disagreement was {here} on the subjects of "
            f"{name} and {elsewhere} on the rest, so the band is only an average."
        )
    if found is Case.TRIVIAL:
        return (
            f"The {who}s differed detectably {evidence}, but none was clearly apart from the "
            f"others by {_points(check.matters_from)} or more, the software's threshold for "
            "withholding the band."
        )
    rates = f" {_yes_rates(card)}" if card.table or found is Case.DIFFER else ""
    if found in (Case.CAUTION, Case.NO_BAND):
        caution = ", so the band should be read with caution" * bool(card.band)
        return f"There was some evidence that the {who}s differed {evidence}{caution}.{rates}"
    return f"The {who}s differed {evidence}, so no single quality is given for them.{rates}"


def _points(gap: float) -> str:
    return points(gap).replace("points", "percentage points")


def _yes_rates(card: Card) -> str:
    """In a sparse design raters see different subjects, so their raw rates are not compared."""
    if 2 * card.sample.ratings <= card.sample.k * card.sample.n:
        return ""
    low, *_, high = sorted(card.per_rater, key=lambda name: card.per_rater[name].positive_rate)
    rates = percents(card.per_rater[low].positive_rate, card.per_rater[high].positive_rate)
    if card.table:
        return f"The share rated yes was {rates[0]} for {low} and {rates[1]} for {high}."
    return f"The share rated yes ranged from {rates[0]} ({low}) to {rates[1]} ({high})."


def _stand_out(card: Card) -> list[str]:
    rest, who = card.without_stand_out, noun(card)
    if not (rest and card.rater_check and case(card) is Case.STAND_OUT):
        return []
    named = card.rater_check.stand_out
    if len(named) > _MOST_DESCRIBED:
        them = f"the {len(named):,} {who}s who stood out most"
        described = []
    else:
        them = listed(named)
        described = [_contrast(name, how) for name, how in card.differences.items()]
    k, metric = card.sample.k - len(named), card._reads_metric(rest)
    text = f"In a post hoc analysis without {them}, {_estimate(metric, rest[metric], k)}"
    if row := placed_row(card):
        assert row.band
        upper = row._position and row._position.dispersion > 1
        text += (
            f", {_at_percentile(row.percentile)}, with a consistency band of "
            f"{span((row.band.low, row.band.high))}{' (an upper estimate)' if upper else ''}"
        )
    return [*described, f"{text}; selecting {who}s on the same data may make this optimistic."]


def _contrast(name: str, how: Contrast) -> str:
    if how.kind in ("more_yes", "less_yes"):
        own, rest = percents(how.yes_rate, how.rest_yes_rate)
        return f"The share rated yes was {own} for {name}, against {rest} for the rest."
    own, rest = percents(how.disagreement, how.rest_disagreement)
    return (
        f"Ratings from {name} disagreed with the rest in {own} of comparisons, against {rest} "
        f"among the rest{', which suggests reversed coding' * (how.kind == 'reversed')}."
    )


def _each_rater(card: Card) -> str:
    raters, who = card.per_rater.values(), noun(card)
    if card.table:
        bounds = [
            f"{_down(r.se_floor_limit)} and {_down(r.sp_floor_limit)} for {name}"
            for name, r in card.per_rater.items()
        ]
        return (
            "If errors are independent, sensitivity and specificity were at least "
            f"{', and '.join(bounds)} (one-sided 95% limits)."
        )
    if not gives_latent_class(card):
        return ""
    doubt = " These estimates may be biased, since errors clustered on some subjects."
    return (
        f"Across {who}s, estimated sensitivity ranged from {_range(r.se for r in raters)} and "
        f"specificity from {_range(r.sp for r in raters)}."
    ) + doubt * bool(card.latent_class and card.latent_class._doubtful)


def _down(limit: float | None) -> str:
    """A lower limit is rounded down, so that "at least" stays true."""
    assert limit is not None
    digits = digits_for(limit)
    return decimal(int(limit * 10**digits) / 10**digits, digits)


def _range(values: Iterable[float | None]) -> str:
    known = [value for value in values if value is not None]
    ends = min(known), max(known)
    return " to ".join(decimal(end, digits_for(*ends)) for end in ends)


def _linked(card: Card) -> str:
    who = noun(card)
    if not card.linked_raters:
        return f"The dependence check found no linked {who}s." * (card.linked_raters is not None)
    unsafe = (
        "the band may be too high" if placed_row(card) else "agreement cannot rank their accuracy"
    )
    return (
        f"Some {who}s agreed with each other more than independent errors would explain "
        f"({groups_listed(card.linked_raters)}), so {unsafe}."
    )


def _gold(card: Card) -> str:
    if not (gold := card.gold):
        return ""
    text = (
        f"Against reference labels for {counted(gold.n, 'subject')} ({gold.n_yes:,} yes), "
        f"{percent(gold.accuracy)} of ratings were correct "
        f"(95% CI {percent_span(gold.accuracy_ci)})"
    )
    vote = gold.majority
    if card.sample.k > 2 and vote.accuracy_ci:
        ties = f"; {counted(gold.majority_ties, 'tie')} excluded" * bool(gold.majority_ties)
        text += (
            f", and the majority vote was correct for {percent(vote.accuracy)} of subjects "
            f"(95% CI {percent_span(vote.accuracy_ci)}{ties})"
        )
    text += f".{untypical_gold(card)}"
    if card._below_agreement:
        text += (
            " The accuracy of the ratings was lower than their agreement implies "
            f"({percent(card._read_from(card.coefficients).q_hat)}), which suggests shared errors; "
            "the figures against the reference labels should be preferred."
        )
    return text


def _capital(text: str) -> str:
    return text[0].upper() + text[1:]
