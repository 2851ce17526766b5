"""A card's tables on its raters: one by one, in pairs, and against true labels."""

from collections.abc import Mapping, Sequence

from grasscard.card.card import Card
from grasscard.card.records import Rater
from grasscard.checks.gold import AgainstGold
from grasscard.checks.pairwise import AgainstMajority, Pair
from grasscard.core.results import Note
from grasscard.views.blocks import Block, Heading, Paragraph, Table
from grasscard.views.numbers import UNKNOWN, counted, decimal, estimate, ordinal, percent, span
from grasscard.views.reading import noun

MOST_RATERS = 12
_MOST_IN_MATRIX = 8
_EXTREME_PAIRS = 4


def shown_raters(card: Card, most: int | None = MOST_RATERS) -> list[str]:
    """All the raters in their own order or, of a crowd, those who matter most, first."""
    names = list(card.per_rater)
    if len(names) <= MOST_RATERS:
        return names
    named = {name: place for place, name in enumerate(card.differences)}
    return sorted(names, key=lambda n: (named.get(n, len(named)), -card.per_rater[n].term))[:most]


def rater_blocks(card: Card, most: int | None = MOST_RATERS) -> list[Block]:
    if not card.per_rater:
        return []
    if card.table:
        return _two_raters(card)
    who, names = noun(card), shown_raters(card, most)
    raters = {name: card.per_rater[name] for name in names}
    marked = card.rater_check.stand_out if card.rater_check else ()
    fitted, uneven = card.latent_class is not None, not card._ratings.tally.complete
    header = [who, *["subjects"] * uneven, "says yes"]
    header += ["sensitivity", "specificity", "accuracy"] * fitted
    rows = [
        [
            name + " *" * (name in marked),
            *[f"{r.n:,}"] * uneven,
            percent(r.positive_rate),
            *[estimate(r.se, r.se_ci), estimate(r.sp, r.sp_ci), estimate(r.accuracy, r.accuracy_ci)]
            * fitted,
        ]
        for name, r in raters.items()
    ]
    remarks = ["* stands out."] * bool(marked)
    if card.latent_class:
        remarks.append(
            "Estimated from agreement (latent-class fit, 95% intervals), with "
            f"{percent(card.latent_class.prevalence)} of subjects truly yes."
            + _on_hard_subjects(card)
            + " Linked raters make this ranking unsafe." * bool(card.linked_raters)
        )
    if len(names) < card.sample.k:
        remarks.append(
            f"These {len(names)} differ most from the rest; --summary and --json list all "
            f"{card.sample.k:,}."
        )
    blocks: list[Block] = [Heading(f"Each {who}"), Table(header, rows)]
    return [*blocks, *[Paragraph(" ".join(remarks))] * bool(remarks)]


def _on_hard_subjects(card: Card) -> str:
    if card.latent_class and card.latent_class._doubtful:
        return f" {Note('latent_doubtful_subjects').message}"
    if card.sample.k == 3 or card.dispersion > 1:  # three raters cannot show hard subjects
        return " Hard subjects, if there are any, put these figures off, most often too high."
    return ""


def card_majority_blocks(card: Card, most: int | None = MOST_RATERS) -> list[Block]:
    if len(card.per_rater) < 3:
        return []
    return majority_blocks({n: card.per_rater[n] for n in shown_raters(card, most)}, noun(card))


def majority_blocks(raters: Mapping[str, Rater | AgainstMajority], who: str) -> list[Block]:
    def cell(share: float | None, of: int | None) -> str:
        return f"{decimal(share)} of {of:,}" if of else UNKNOWN

    rows = [
        [name, cell(r.se_tilde, r.n_pos), cell(r.sp_tilde, r.n_neg), f"{r.n_excl:,}"]
        for name, r in raters.items()
    ]
    return [
        Heading("Against the majority of the others (reads backwards when the minority is right)"),
        Table([who, "agrees with their yes", "agrees with their no", "ties left out"], rows),
    ]


def _two_raters(card: Card) -> list[Block]:
    assert card.table
    (first, second), who = card.sample.raters, noun(card)
    counts = [
        [f"{first} {said}", *(f"{count:,}" for count in reversed(row))]
        for said, row in (("yes", card.table[1]), ("no", card.table[0]))
    ]
    floors = card.chance_check.beaten

    def floor(value: float | None, limit: float | None) -> list[str]:
        return [f"{decimal(value)} ({decimal(limit)})"] * floors

    rows = [
        [
            name,
            percent(r.positive_rate),
            span(r.se_bounds),
            *floor(r.se_floor, r.se_floor_limit),
            span(r.sp_bounds),
            *floor(r.sp_floor, r.sp_floor_limit),
        ]
        for name, r in card.per_rater.items()
    ]
    at_least = ["at least"] * floors
    remark = f"Two {who}s allow only bounds (Hui and Walter), and only if they err independently."
    if floors:
        remark += ' "At least" is the floor that their agreement sets, with its lower 95% limit.'
    return [
        Heading("Their calls"),
        Table(["", f"{second} yes", f"{second} no"], counts),
        Heading(f"Each {who}"),
        Table([who, "says yes", "sensitivity", *at_least, "specificity", *at_least], rows),
        Paragraph(remark),
    ]


def card_pair_blocks(card: Card, everything: bool = False) -> list[Block]:
    """Two raters have one pair, and its PABAK is the card's."""
    if len(card.sample.raters) < 3:
        return []
    placed = card.chance_check.beaten
    return pair_blocks(card.pairwise, card.sample.raters, card.pairs_omitted, placed, everything)


def pair_blocks(
    pairs: Sequence[Pair],
    raters: Sequence[str],
    omitted: int = 0,
    placed: bool = True,
    everything: bool = False,
) -> list[Block]:
    """A matrix for a few raters, and otherwise the extremes. `placed` adds the percentiles."""
    if len(raters) <= _MOST_IN_MATRIX and not everything:
        cells = {
            (p.b, p.a): decimal(p.pabak) + f" ({ordinal(p.percentile)})" * placed for p in pairs
        }
        matrix = [
            [b, *(cells.get((b, a), UNKNOWN * (j <= i)) for j, a in enumerate(raters[:-1]))]
            for i, b in enumerate(raters[1:])
        ]
        heading = Heading("Each pair: PABAK" + " (percentile)" * placed)
        return [heading, Table(["", *raters[:-1]], matrix)]
    shown, total, remarks = list(pairs), len(pairs) + omitted, []
    if not everything and len(pairs) > 2 * _EXTREME_PAIRS:
        enough = min(30, max(pair.n for pair in pairs))
        ranked = sorted((p for p in pairs if p.n >= enough), key=lambda p: p.pabak)
        shown = ranked[:_EXTREME_PAIRS] + ranked[_EXTREME_PAIRS:][-_EXTREME_PAIRS:]
        remarks.append(
            f"The lowest and highest of the pairs that share {counted(enough, 'subject')} or more."
        )
    if len(shown) < total:
        remarks.append(f"In Python, pairwise_agreement() has all {total:,} pairs.")
    rows = [
        [f"{p.a} and {p.b}", f"{p.n:,}", decimal(p.pabak), *[ordinal(p.percentile)] * placed]
        for p in shown
    ]
    return [
        Heading("Pairs"),
        Table(["pair", "subjects", "PABAK", *["percentile"] * placed], rows),
        *[Paragraph(" ".join(remarks))] * bool(remarks),
    ]


def gold_blocks(card: Card, most: int | None = MOST_RATERS) -> list[Block]:
    if not (gold := card.gold):
        return []

    def row(name: str, r: AgainstGold) -> list[str]:
        figures = ((r.se, r.se_ci), (r.sp, r.sp_ci), (r.accuracy, r.accuracy_ci))
        return [name, f"{r.n:,}", *(estimate(*figure) for figure in figures)]

    rows = [row(name, gold.per_rater[name]) for name in shown_raters(card, most)]
    rows.append(row("majority vote", gold.majority))
    rows.append(["all ratings", f"{gold.n:,}", "", "", estimate(gold.accuracy, gold.accuracy_ci)])
    ties = f" The majority vote leaves out {counted(gold.majority_ties, 'tie')}."
    return [
        Heading("Against the true labels (95% intervals)"),
        Table([noun(card), "subjects", "sensitivity", "specificity", "accuracy"], rows),
        Paragraph(
            f"{gold.n_yes:,} of the {gold.n:,} are truly yes.{ties * bool(gold.majority_ties)}"
        ),
    ]
