"""Several cards laid out for reading: one table over them, then what each one says."""

from grasscard.agreement.definitions import label
from grasscard.card.card import Card
from grasscard.card.cards import Cards
from grasscard.views import card as card_view
from grasscard.views.blocks import Block, Bullets, Heading, Paragraph, Table, Title
from grasscard.views.caveats import what_is_wrong
from grasscard.views.gate import gate_blocks
from grasscard.views.names import noun
from grasscard.views.numbers import UNKNOWN, coefficient, counted, ordinal, outer, percent
from grasscard.views.parts import band_text
from grasscard.views.text import render

_MOST_PRINTED_WHOLE = 12


def overview_blocks(cards: Cards) -> list[Block]:
    who = noun(next(iter(cards.values())))
    header = [cards.by, f"{who}s", "subjects", "yes", "coefficient (95% CI)", "percentile"]
    header += ["at best", "range", "remarks", *["gate"] * (cards.gate is not None)]
    blocks: list[Block] = [
        Title(
            f"GRASS Report Cards by {cards.by}", counted(len(cards) + len(cards.errors), "group")
        ),
        Table(header, [_row(group, card) for group, card in cards.items()]),
    ]
    if cards.errors:
        lines = [f"{group}: {message}" for group, message in cards.errors.items()]
        blocks += [Heading("No card"), Bullets(lines)]
    return blocks


def _row(group: str, card: Card) -> list[str]:
    row, sample, bounds = card.coefficients[card.primary], card.sample, card.accuracy_range
    return [
        group,
        f"{sample.k:,}",
        f"{sample.n:,}",
        percent(sample.pi_hat),
        f"{label(card.primary, sample.k)} {coefficient(row.observed, row.ci)}",
        ordinal(card._read_from(card.coefficients).percentile if card.band else None),
        band_text(card.band),
        "-".join(outer((bounds.low, bounds.high))) if bounds else UNKNOWN,
        ", ".join(what_is_wrong(card)) or UNKNOWN,
        *([] if card.gate is None else ["passed" if card.gate.passed else "not met"]),
    ]


def groups_blocks(cards: Cards) -> list[Block]:
    blocks = overview_blocks(cards)
    if len(cards) <= _MOST_PRINTED_WHOLE:
        for group, card in cards.items():
            blocks += [_title(cards, group), *card_view.card_blocks(card)[1:]]
    else:
        lines = [
            f"{group}: {card.verdict}" + ("" if card.gate is None else f" {card.gate.reason}")
            for group, card in cards.items()
        ]
        blocks += [
            Bullets(lines),
            Paragraph("The summary, the JSON and a saved report give every card."),
        ]
    return [*blocks, *gate_blocks(cards.gate)]


def summary(cards: Cards) -> str:
    blocks = overview_blocks(cards)
    for group, card in cards.items():
        blocks += [_title(cards, group), *card_view.audit_blocks(card)[1:]]
    stamp = card_view.stamp_blocks(next(iter(cards.values())))
    return render([*blocks, *gate_blocks(cards.gate), *stamp])


def _title(cards: Cards, group: str) -> Title:
    return Title(f"=== {cards.by}: {group}", card_view.design(cards[group]))
