"""The card laid out for reading, section by section."""

from collections.abc import Mapping
from datetime import UTC, datetime

from grasscard.agreement.definitions import ICC_FORMS, label
from grasscard.card.card import Card
from grasscard.card.gate import Gate
from grasscard.card.records import Row
from grasscard.checks.screening import CAUTION, DIVERGENT
from grasscard.views import raters
from grasscard.views.blocks import Block, Bullets, Facts, Heading, Paragraph, Table, Title
from grasscard.views.input import what_was_read
from grasscard.views.numbers import (
    UNKNOWN,
    coefficient_digits,
    counted,
    decimal,
    digits_for,
    listed,
    ordinal,
    p_value,
    percent,
    span,
)
from grasscard.views.parts import band_text, delta_text, rater_check_text
from grasscard.views.reading import noun, reading
from grasscard.views.text import render

# The printed card says these elsewhere: in its reading, its table or its checks.
_SAID_ELSEWHERE = (
    "hard_subjects",
    "icc_sensitive",
    "linked_raters",
    "latent_chance",
    "latent_doubtful_subjects",
    "tie_breakers",
)


def card_blocks(card: Card) -> list[Block]:
    details: list[Block] = []
    if shows_raters(card):
        details += raters.rater_blocks(card)
        details += [*raters.card_majority_blocks(card), *raters.card_pair_blocks(card)]
    return [
        title(card),
        *reading_blocks(card),
        *coefficient_blocks(card),
        *check_blocks(card),
        *raters.gold_blocks(card),
        *details,
        *note_blocks(card),
        *input_blocks(card),
        *gate_blocks(card.gate),
    ]


def summary(card: Card) -> str:
    return render([*audit_blocks(card), *stamp_blocks(card)])


def audit_blocks(card: Card) -> list[Block]:
    return [
        title(card),
        *reading_blocks(card),
        *coefficient_blocks(card),
        *_implied_blocks(card),
        *check_blocks(card),
        *raters.gold_blocks(card, None),
        *raters.rater_blocks(card, None),
        *raters.card_majority_blocks(card, None),
        *raters.card_pair_blocks(card, everything=True),
        *note_blocks(card, everything=True),
        *input_blocks(card),
        *gate_blocks(card.gate),
    ]


def stamp_blocks(card: Card) -> list[Block]:
    settings = card.settings
    chosen = f"seed {settings.seed}, {settings.bootstrap:,} resamples, ICC by {settings.icc_method}"
    made = f"{datetime.now(UTC):%Y-%m-%d %H:%M:%S} UTC by grasscard {card.version}"
    return [Heading("Run"), Facts([("Settings", f"axis {card.axis}, {chosen}"), ("Made", made)])]


def shows_raters(card: Card) -> bool:
    """Whether the raters one by one are part of this card's story."""
    return bool(card.flag in (CAUTION, DIVERGENT) or card.table or card.linked_raters)


def design(card: Card) -> str:
    sample, cells = card.sample, card.sample.k * card.sample.n
    who = counted(sample.k, noun(card))
    if not sample.raters:
        who = f"{'up to ' * (sample.ratings < cells)}{sample.k:,} ratings a subject"
    blank = f", {percent(1 - sample.ratings / cells)} blank" if sample.ratings < cells else ""
    subjects = counted(sample.n, "subject") + (blank if sample.raters else "")
    return f"{who}, {subjects}, {percent(sample.pi_hat)} of ratings yes"


def title(card: Card) -> Title:
    return Title("GRASS Report Card" + " (intra-rater)" * (card.axis == "intra"), design(card))


def reading_blocks(card: Card) -> list[Block]:
    return [
        Heading(card.verdict),
        *map(Paragraph, reading(card)),
        Heading("Next step"),
        Paragraph(card.next_step),
    ]


def coefficient_blocks(card: Card) -> list[Block]:
    blocks: list[Block] = [
        Heading("Agreement"),
        _coefficients(card, card.coefficients, card.sample.k, card.band is not None, True),
    ]
    if card.rater_check and (rest := card.without_stand_out):
        named = card.rater_check.stand_out
        placed = any(row.band for row in rest.values())
        blocks += [
            Heading(f"Without {listed(named, 5)} (chosen after the fact)"),
            _coefficients(card, rest, card.sample.k - len(named), placed, False),
        ]
    return blocks


def _coefficients(card: Card, rows: Mapping[str, Row], k: int, placed: bool, lead: bool) -> Table:
    bands = [(row.band.low, row.band.high) for row in rows.values() if row.band]
    band_digits = max((digits_for(*band) for band in bands), default=2)
    table = []
    for name, row in rows.items():
        digits = coefficient_digits(row.observed, row.ci)
        remark = "distribution-sensitive" if name in ICC_FORMS and row.observed is not None else ""
        if lead and name == card.primary and card.chance_check.beaten:
            remark = f"<- report; {remark}" if remark else "<- report this one"
        table.append(
            [
                label(name, k),
                "undefined" if row.observed is None else decimal(row.observed, digits),
                span(row.ci, digits),
                *[ordinal(row.percentile), band_text(row.band, band_digits)] * placed,
                remark,
            ]
        )
    marked = list(rows).index(card.primary) if lead and card.chance_check.beaten else None
    return Table(["", "value", "95% CI", *["percentile", "quality"] * placed, ""], table, marked)


def _implied_blocks(card: Card) -> list[Block]:
    sample = card.sample
    facts = [
        ("Ratings", f"{sample.ratings:,} used; {counted(sample.left_out, 'subject')} left out"),
        ("pi_hat", decimal(sample.pi_hat, 4)),
        ("tau2_hat", decimal(sample.tau2_hat, 4)),
        ("Positive agreement", decimal(sample.positive_agreement, 4)),
        ("Negative agreement", decimal(sample.negative_agreement, 4)),
    ]
    if fit := card.latent_class:
        outcome = "converged" if fit.converged else "not converged"
        facts.append(
            ("Latent-class fit", f"log-likelihood {decimal(fit.log_likelihood, 3)}, {outcome}")
        )
    rows = [
        [
            name,
            *(decimal(x, 4) for x in (row.observed, row.q_hat, row.q_hat_stderr)),
            decimal(row.percentile, 1),
            band_text(row.band, 4),
            *("yes" if flag else UNKNOWN for flag in (row.clamped, row.in_delta_hat)),
        ]
        for name, row in card.coefficients.items()
    ]
    header = ["metric", "observed", "q_hat", "stderr", "percentile", "band", "clamped", "in delta"]
    aside = " (the raters differ: not for reporting)" * (card.flag == DIVERGENT)
    return [Heading(f"Implied quality{aside}"), Table(header, rows), Facts(facts)]


def check_blocks(card: Card) -> list[Block]:
    chance, who = card.chance_check, noun(card)
    text = f"{'beaten' if chance.beaten else 'not beaten'} ({p_value(chance.p_value)}"
    if chance.p_value_of_rest is not None:
        text += f"; {p_value(chance.p_value_of_rest)} without those who stand out"
    facts = [("Chance", text + ")")]
    if card.rater_check:
        evidence = [f"{who} check {rater_check_text(card.rater_check)}"]
        if card.delta.delta_hat is not None:
            evidence.append(f"delta {delta_text(card.delta)}")
        if card.low_agreement:
            evidence.append(f"low agreement on the subjects of {listed(list(card.low_agreement))}")
        facts += [(f"{who.title()}s", card.flag), *(("", line) for line in evidence)]
    if card.dispersion > 1 and chance.beaten:
        widened = ", so the band is widened" * (card.band is not None)
        text = f"disagreement clusters on some (dispersion {card.dispersion:.2f}){widened}"
        facts.append(("Subjects", text))
    if card.linked_raters is not None:
        groups = counted(len(card.linked_raters), "group")
        facts.append(("Linked", groups if card.linked_raters else "none found"))
    return [Heading("Checks"), Facts(facts)]


def note_blocks(card: Card, everything: bool = False) -> list[Block]:
    # A card that prints no rater's intervals need not wait for their resamples.
    held = card.notes if everything or shows_raters(card) else card._notes_with(card._fit_with(0))
    notes = [n.message for n in held if everything or n.code not in _SAID_ELSEWHERE]
    return [Heading("Notes"), Bullets(notes)] if notes else []


def input_blocks(card: Card) -> list[Block]:
    return [Heading("What was read"), Paragraph(what_was_read(card._ratings))]


def gate_text(gate: Gate) -> str:
    return f"Minimum quality {gate.min_quality:g}: {'passed' if gate.passed else 'not met'}"


def gate_blocks(gate: Gate | None) -> list[Block]:
    return [] if gate is None else [Heading(gate_text(gate)), Paragraph(gate.reason)]
