"""The candidates in a paper's text, in a frame, and over many groups."""

from collections.abc import Collection
from typing import Any

from grasscard.card.card import Card
from grasscard.card.cards import Cards
from grasscard.checks.candidates import DEFAULT_MARGIN, Candidate, Obstacle, Verdict
from grasscard.checks.candidates.records import Accuracy, AltTest
from grasscard.core.results import plain
from grasscard.views import references as cite
from grasscard.views.blocks import Block, Heading, Table
from grasscard.views.candidates import VERDICTS, allowed, difference_cell, signed, subject_of
from grasscard.views.names import called
from grasscard.views.numbers import counted, decimal, span

_NO_VERDICT = {
    Obstacle.NO_SUBJECTS: "shared no subject with two members of the panel",
    Obstacle.DISPUTES_ONLY: "rated almost only subjects that the panel disputed",
    Obstacle.COPY: "gave the same answers as one member of the panel",
    Obstacle.MAJORITY: "never differed from the panel's majority",
    Obstacle.PANEL_AT_CHANCE: "faced a panel that was not shown to agree beyond chance",
}
_CONCLUSIONS = {
    Verdict.BETTER: "agreed with the panel better than its members agreed with each other",
    Verdict.AS_GOOD: "was non-inferior to a member of the panel",
    Verdict.NOT_SHOWN: "was shown to be neither non-inferior nor inferior to a member of the panel",
    Verdict.WORSE: "agreed with the panel less than its members agreed with each other",
}


def methods(cards: Collection[Card]) -> str:
    """Empty without candidates, as are the `results`."""
    first = next(iter(cards))
    if not first.candidates:
        return ""
    every = [one for card in cards for one in (card.candidates or {}).values()]
    names, terms = list(first.candidates), first._terms
    margin = DEFAULT_MARGIN if terms.margin is None else terms.margin
    weighted = " with the same weights" if first.scale.ordinal else ""
    text = (
        f"{called(names, 'Candidate')} {'were' if names[1:] else 'was'} kept out of the panel and "
        "tested against it, on the subjects that two or more of its members had also rated. A "
        f"candidate's kappa with the panel's members was compared with Fleiss' kappa "
        f"({cite.FLEISS}) among them{weighted}, with a paired 95% CI by linearisation. It was "
        f"non-inferior if the lower limit was at least -{margin:g} (or minus half of the panel's "
        "kappa, if that was nearer to 0). The comparison assumes that the panel and the candidate "
        "had not seen each other's answers."
    )
    if any(one.gold for one in every):
        text += " Its accuracy against the reference labels was paired with the panel's average."
    if any(one.alt_test for one in every):
        text += (
            f" The alternative annotator test ({cite.ALT_TEST}) used an epsilon of "
            f"{terms.epsilon:g} and a false discovery rate of 0.05 ({cite.FALSE_DISCOVERY})."
        )
    return text


def results(card: Card) -> list[str]:
    return [_result(name, one) for name, one in (card.candidates or {}).items()]


def results_by_group(cards: Cards) -> list[str]:
    return [
        f"For {cards.by} {group}: {' '.join(results(card))}"
        for group, card in cards.items()
        if card.candidates
    ]


def _result(name: str, one: Candidate) -> str:
    if one.obstacle or one.verdict is None:
        assert one.obstacle
        return f"{subject_of(name)} {_NO_VERDICT[one.obstacle]}, so no conclusion was drawn."
    difference, ci = signed(one.difference, one.ci, one.margin or 0)
    text = (
        f"{subject_of(name)} {_CONCLUSIONS[one.verdict]} (kappa {decimal(one.kappa)} against the "
        f"panel's {decimal(one.panel_kappa)} on {counted(one.n, 'subject')}; difference "
        f"{difference}, 95% CI {ci}; margin {allowed(one.margin)})."
    )
    if gold := one.gold:
        difference, ci = signed(gold.difference, gold.ci)
        text += (
            f" Its accuracy was {decimal(gold.accuracy)} (95% CI {span(gold.accuracy_ci)}) against "
            f"the panel's {decimal(gold.panel_accuracy)} (difference {difference}, 95% CI {ci})."
        )
    if test := one.alt_test:
        text += (
            f" It {'passed' if test.passed else 'did not pass'} the alternative annotator test "
            f"(winning rate {decimal(test.winning_rate)}, advantage probability "
            f"{decimal(test.advantage_probability)})."
        )
    return text


def candidate_records(result: Card | Cards) -> list[dict[str, Any]]:
    """One record a candidate, with the figures of `gold` and `alt_test` under those prefixes."""
    if isinstance(result, Cards):
        each = ((group, candidate_records(card)) for group, card in result.items())
        return [{"group": group, **row} for group, rows in each for row in rows]
    records = []
    for name, one in (result.candidates or {}).items():
        row = {"candidate": name, **plain(one)}
        del row["answers"]
        for part, kind in (("gold", Accuracy), ("alt_test", AltTest)):
            figures = row.pop(part) or dict.fromkeys(kind.__dataclass_fields__)
            row |= {f"{part}_{key}": value for key, value in figures.items()}
        records.append(row)
    return records


def overview_blocks(cards: Cards) -> list[Block]:
    rows = [
        [
            group,
            name,
            f"{one.n:,}",
            decimal(one.kappa),
            decimal(one.panel_kappa),
            difference_cell(one),
            VERDICTS[one.verdict],
        ]
        for group, card in cards.items()
        for name, one in (card.candidates or {}).items()
    ]
    header = [cards.by, "candidate", "n", "kappa", "panel", "difference (95% CI)", "verdict"]
    if not rows:
        return []
    return [Heading("Can each candidate stand in?"), Table(header, rows), Heading("The panel")]
