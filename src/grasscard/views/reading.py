"""What a card says, in plain words, with what matters most first."""

from grasscard.agreement.definitions import label
from grasscard.card.assessment import Case, Caveat
from grasscard.card.card import Card
from grasscard.views.categories import where_raters_disagree
from grasscard.views.differences import described, how_raters_differ
from grasscard.views.names import (
    answer_noun,
    called,
    commoner,
    commonest,
    groups_called,
    noun,
    rarer,
)
from grasscard.views.numbers import band_text, counted, p_value, percent
from grasscard.views.truth import against_truth
from grasscard.views.verdict import gives_best_case, quality, reversed_raters


def reading(card: Card) -> list[str]:
    """The reading, a paragraph at a time."""
    found = card.assessment
    if found.case is Case.ONE_RATER:
        paragraphs = []
    elif found.case is Case.ONE_ANSWER:
        paragraphs = [_one_answer(card)]
    elif not found.has_signal:
        paragraphs = [_chance(card), described(card), _confirmation(card)]
    elif found.raters_differ:
        paragraphs = [*how_raters_differ(card), _quality(card), _linked(card), _confirmation(card)]
    else:
        paragraphs = [_quality(card), *how_raters_differ(card), _linked(card), _confirmation(card)]
    unconfirmed = Caveat.RARER_UNCONFIRMED in found.caveats and not found._rarer_by_truth
    if unconfirmed and not reversed_raters(card):
        paragraphs.insert(0, paragraphs.pop())
    aside = [note.message for note in card._notes if note.code == "tie_breakers"]
    pooled = [note.message for note in card._notes if note.code == "pooled_groups"]
    return [text for text in (*pooled, *against_truth(card), *paragraphs, *aside) if text]


def _one_answer(card: Card) -> str:
    said, other = commonest(card), rarer(card) if card.scale.binary else "any other answer"
    return (
        f"All {card.sample.ratings:,} ratings are {said}. The {noun(card)}s agree completely, but "
        f"no more than chance: so would any who always say {said}. Their agreement does not show "
        f"whether they can recognise {other}, so no quality is given."
    )


def _chance(card: Card) -> str:
    who, case = noun(card), card.assessment.case
    assert card.chance_check
    text = (
        f"The {who}s agree no more than chance can explain ({p_value(card.chance_check.p_value)}): "
        f"{who}s who give each answer as often as these, but at random, could agree as much."
    )
    if case is Case.TOO_FEW:
        text += f" In a study this small, even good {who}s may not show more."
    if constant := card._constant_raters:
        text += f" {called(constant, who.title())} gave the same answer every time."
    if case is Case.BELOW_CHANCE:
        text += " They disagree more than chance would: the answers may be reversed for some."
    return f"{text} A quality would only reflect the easy answers, so none is given."


def _quality(card: Card) -> str:
    """The percentile, and what the figures of quality mean and need."""
    caveats, sentences = card.assessment.caveats, []
    if not card.scale.binary:
        sentences.append(_same_answer(card))
    if card.gold or reversed_raters(card) or Caveat.RARER_UNCONFIRMED in caveats:
        sentences.append(f"From agreement alone, quality is {quality(card)}.")
    if card.band:
        sentences.append(_percentile(card))
    if card.gold and card.gold.accuracy is not None:  # the true labels have said what matters
        return " ".join(sentences)
    mistakes = (
        "the rater repeats no mistake" if card.axis == "intra" else "the raters share no mistakes"
    )
    if gives_best_case(card):
        assert card.band
        sentences.append(
            "Quality is the share of calls that are right. The best case needs every call to be "
            f"equally easy; the worst, that {mistakes}."
        )
        if card.band.open_low:
            sentences.append("Even the best case may be no better than a coin.")
        if Caveat.CLUSTERED_DISAGREEMENT in caveats:
            sentences.append(
                "Disagreement clusters on some subjects, so the best case is unlikely."
            )
        return " ".join(sentences)
    sentences.append(
        f"Quality is the share of calls that are {'exactly ' if card.scale.ordinal else ''}right. "
        f"No truth could put it above that range, and the lower end needs only that {mistakes}."
    )
    if card.band:
        best = f"The GRASS band, {band_text(card.band)}, is the best case"
        if Caveat.BAND_ABOVE_RANGE in caveats:
            sentences.append(
                f"{best} of calls that are all equally easy. These are not: too many of them are "
                "outvoted for it to be true."
            )
        else:
            sentences.append(f"{best}, for {noun(card)}s who are alike.")
    if Caveat.NO_QUALITY_FITS in caveats:
        sentences.append(
            f"No GRASS band fits, as the {noun(card)}s disagree more than coins would."
        )
    return " ".join(sentences)


def _same_answer(card: Card) -> str:
    text = (
        f"Two {noun(card)}s give the same {answer_noun(card)} {percent(card._exact_agreement)} of "
        "the time"
    )
    if card.within_one is not None and len(card.scale) > 2:
        return f"{text}, and are within one grade {percent(card.within_one)}."
    return f"{text}."


def _percentile(card: Card) -> str:
    metric = card._reads_metric(card.coefficients)
    percentile = card.coefficients[metric].percentile
    assert percentile is not None
    text = (
        f"Agreement is higher than {min(percentile, 99):.0f}% of what a study like this can produce"
    )
    if metric != card.primary:
        return f"{text} (read from PABAK, as {label(card.primary)} has no band here)."
    return f"{text}."


def _linked(card: Card) -> str:
    if not card.linked_raters:
        return ""
    linked = (
        f"Some {noun(card)}s are linked ({groups_called(card.linked_raters)}): they agree with "
        "each other more than a simple yes or no truth explains. They may share a view, the "
        "subjects may come in grades, or it may be the others who depend on each other."
    )
    if card.gold:  # the raters are then ranked by the true labels
        return linked
    return (
        f"{linked} So the ranking by estimated accuracy is unsafe: call no one better or worse on "
        "its strength."
    )


def _confirmation(card: Card) -> str:
    """How often each answer is confirmed, and what follows if the rarer one is not."""
    sample, caveats = card.sample, card.assessment.caveats
    if not card.scale.binary:
        text = where_raters_disagree(card)
    else:
        again = "the rater says yes, they say so again" if card.axis == "intra" else None
        text = (
            f"When {again or 'one rater says yes, another agrees'} "
            f"{percent(sample.positive_agreement)} of the time; on a no, "
            f"{percent(sample.negative_agreement)}."
        )
    if Caveat.RARER_UNCONFIRMED in caveats and not card.assessment._rarer_by_truth:
        if not card.scale.binary:
            text += (
                f" Even on the scale's most even split, {rarer(card)} is confirmed only "
                f"{percent(card._rarer.confirmed)} of the time."
            )
        return (
            f"{text} Always saying {commoner(card)} would agree with these {noun(card)}s as well "
            "as they do with each other. So the quality does not show that they can recognise "
            f"{rarer(card)}, and even its worst case may be too high."
        ).strip()
    if Caveat.RARE_ANSWER in caveats:
        given = counted(round(card._rarer.share * sample.n), "subject")
        return (
            f"{text} With {rarer(card)} so rare (about {given}), quality mostly reflects the rest."
        )
    return text
